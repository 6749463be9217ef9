"""Would a wrong number, close to a printed one, have been called consistent too?"""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import product

import pandas as pd

from histsim.study.cuts import by_eye
from histsim.study.cuts.by_eye import Witness


def of_types(witness: Witness) -> Iterator[bool]:
    """For each pair of counts, with one attribute moved to the other type: would it pass too?"""
    counts = by_eye.printed_counts(witness.name)
    for method, step in product(("", "entropy", "MD"), (-1, 1)):
        of_method = (pair for pair, (_, whose) in by_eye.PAIRS.items() if whose == method)
        pairs = list(filter(witness.types.gives, of_method))
        moved = {pair: [counts[pair][0] - step, counts[pair][1] + step] for pair in pairs}
        if moved and min(map(min, moved.values())) >= 0:
            yield by_eye.Types.fit(witness.runs, counts | moved).gives(pairs[0])


def of_cuts(witness: Witness) -> Iterator[bool]:
    """Likewise for each number after selection, moved by up to 5 in its last digit."""
    numbers = by_eye.selection_numbers(witness.name)[0]
    for figure, text in numbers.items():
        others = {key: numbers[key] for key in numbers if key != figure}
        rest = by_eye.fitting(witness.tried, others)
        digit = Decimal(1).scaleb(-len(text.partition(".")[2]))
        for wrong in (Decimal(text) + step * digit for step in range(-5, 6) if step):
            if wrong <= 100 or figure == "rules":
                yield len(by_eye.fitting(rest, {figure: str(wrong)})) > 0


def count(witnesses: Mapping[str, Witness]) -> pd.DataFrame:
    """How many near misses there are and how many pass, for each choice and set, and in total."""
    passes: dict[tuple[str, str], list[bool]] = {}
    cuts, types = list[bool](), list[bool]()
    for name, witness in witnesses.items():
        passes["types", name], passes["cuts", name] = [*of_types(witness)], [*of_cuts(witness)]
        types += passes["types", name]
        cuts += passes["cuts", name] if name != "wireless" else []
    passes |= {("cuts", "all but wireless"): cuts, ("types", "all"): types}
    counts = {key: (len(each), sum(each)) for key, each in passes.items() if each}
    table = pd.DataFrame(counts, ["near misses", "that pass"]).T.rename_axis(["choice of", "set"])
    return table.assign(**{"share %": 100 * table["that pass"] / table["near misses"]})
