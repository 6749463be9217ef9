"""What the ledger says of each number of the circular paper: our procedure, and why they differ."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from histsim.study import ledger
from histsim.study.circular import samples
from histsim.study.ledger import SEARCHED, Cause, Recomputed

ROUNDING = 0.0005  # of a printed mean

_SORTED = (
    "Equal values are paired first and the rest in sorted order. On a circle that is "
    f"not always the best pairing, which the definition asks for. {SEARCHED}"
)
_DIVIDED_TWICE = (
    "Equation 8 is taken as printed, which divides each count by the size of its sample twice, "
    "although the histograms that the text lists are divided once. Equation 9 is applied to "
    "the second sample, although it names the first."
)
_DIVIDED_ONCE = "Equation 8 is applied to counts, although as printed it takes shares."


def explain(one: Recomputed, ours: pd.DataFrame, unequal: pd.DataFrame) -> Recomputed:
    """Add its procedure and its cause to one cell of the table ``ours``."""
    match one.item:
        case "Table 2":
            return _after_deleting(one, unequal.sum(axis=1))
        case "Table 3":
            return _after_filling(one, samples.mpac_table(unequal))
        case "Table 4":
            return _bin_by_bin(one, ours["turunen"])
        case "Table 5":
            return replace(one, procedure=_DIVIDED_TWICE)
    return one


def in_the_text(equal: pd.DataFrame, unequal: pd.DataFrame) -> Iterator[Recomputed]:
    """The numbers that the paper prints outside its tables."""
    example = samples.histograms({"A": [1, 6, 5, 1, 1, 2, 5, 5, 1, 1]}, m=6)
    for item, symbol, table in [
        ("Example 1", "H", example),
        ("Example 1", "HP", samples.shares(example)),
        ("Section 3.1", "H", equal),
        ("Section 4.1", "HP", samples.shares(equal)),
    ]:
        for (name, value), height in table.stack().items():
            yield Recomputed(item, f"{symbol}({name})", f"bin {value}", height)
    for name, scale in samples.scales(8).items():
        yield Recomputed("Section 3.1", "s(1, 8)", name, float(scale.similarity(1, 8)))
    for (name, value), share in samples.shares(unequal).stack().items():
        place = "Section 4.2", f"HPN({name})", f"bin {value}"
        yield Recomputed(*place, share, share / unequal.loc[name].sum(), _DIVIDED_ONCE)


def _after_deleting(one: Recomputed, sizes: pd.Series) -> Recomputed:
    steps = []
    if (size := sizes[list(one.row)].min()) != sizes.min():
        steps.append(
            f"Values are deleted until both samples have {size}, the size of the smaller one, "
            f"although the worked example says {sizes.min()}."
        )
    if one.column == "modulo":
        steps.append(_SORTED)
    how = "The exact mean" + (", with sorted pairing." if one.column == "modulo" else ".")
    return replace(one, procedure=" ".join(steps), ours=how)


def _after_filling(one: Recomputed, bound: pd.DataFrame) -> Recomputed:
    above = (ledger.printed_table("circular", "Table 3") - bound).stack() > ROUNDING
    limit = "the highest exact mean of any fill that keeps the samples' shares on average"
    tried = f"The table has {above.sum()} other cells that exceed {limit}."
    if above[one.row, one.column]:
        tried = f"It exceeds {bound.at[one.row, one.column]:.4f}, {limit}."
    return replace(one, tried=tried, ours="The exact mean of the fill that the text describes.")


def _bin_by_bin(one: Recomputed, ours: pd.Series) -> Recomputed:
    printed = ledger.published("circular")["Table 4", "AC", "turunen"]
    repeats = all(ledger.agrees(ours[pair], printed) for pair in ("AB", "BC"))
    misprint = Cause(
        "A misprint. It is the right value for the other two pairs, and the paper's text calls "
        "A and C the most similar pair.",
        shows=one.row == "AC" and repeats and ours.idxmax() == "AC",
    )
    return replace(
        one, cause=misprint, ours="The paper's formula, on the histograms that it lists."
    )
