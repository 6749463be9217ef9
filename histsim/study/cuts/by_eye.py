"""The types and cuts that the cuts paper's authors chose, worked out from the numbers they print.

"By eye" is our name for these choices: the paper's text gives no rule that repeats them.
Published numbers are inputs here. So nothing that is found here is a match, and none of it
reaches a default or the fair test.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from histsim.study import ledger
from histsim.study.cuts.experiment import second_type
from histsim.study.cuts.selections import Assignment, search
from histsim.study.rosetta import Run

# Where a set's attributes are counted as first and second type, and of which method's reduct.
PAIRS = {
    "Table 1": ("Table 1", ""),
    "Table 2": ("Table 2", ""),
    "the entropy reduct": ("Table 2", "entropy"),
    "the MD reduct": ("Table 2", "MD"),
}

Runs = Mapping[str, Run]


@dataclass(frozen=True)
class Types:
    """The assignments that give all of a set's printed pairs of counts, or else all but one."""

    allowed: list[Assignment]
    odd: str  # the pair that they miss, if any
    n_rivals: int  # assignments that miss another pair in its place

    @classmethod
    def fit(cls, runs: Runs, counts: dict[str, list[int]]) -> Self:
        """If the odd pair could be either of two, the assignment nearer to equation 1 decides."""
        table = runs["MD"].table
        sizes = sorted({counts["Table 1"][1], counts["Table 2"][1]})
        choices = [second for size in sizes for second in combinations(table.attributes, size)]
        missed = np.empty((len(choices), len(PAIRS)), bool)
        for place, (pair, (_, method)) in enumerate(PAIRS.items()):
            among = set(table.attributes).intersection(*[runs[method].reduct] if method else [])
            n_second = np.array([len(among.intersection(second)) for second in choices])
            missed[:, place] = (n_second != counts[pair][1]) | (len(among) != sum(counts[pair]))
        if not len(best := np.flatnonzero(missed.sum(1) <= missed.any(1).all())):
            return cls([], "", 0)
        valleyed = second_type(table)
        odd = missed[min(best, key=lambda choice: len(set(choices[choice]) - valleyed))]
        allowed = [choices[choice] for choice in best if (missed[choice] == odd).all()]
        return cls(allowed, "".join(np.array(list(PAIRS))[odd]), len(best) - len(allowed))

    def gives(self, pair: str) -> bool:
        return bool(self.allowed) and pair != self.odd

    def summary(self, attributes: list[int]) -> dict[str, object]:
        """A table's row on these assignments, with the attributes numbered from 1."""
        times = {j + 1: sum(j in second for second in self.allowed) for j in attributes}
        row = {"that fit": f"{len(self.allowed)} of {2 ** len(attributes):,}"}
        for kind, n in {"surely second type": len(self.allowed), "surely first type": 0}.items():
            row[kind] = ", ".join(str(j) for j in times if times[j] == n and self.allowed)
        return {**row, "odd pair": self.odd, "rivals": self.n_rivals}


@dataclass(frozen=True)
class Witness:
    """The choices of types and cuts that give one set's printed numbers together."""

    name: str
    runs: Runs
    types: Types
    unmatched: str  # what became of the first-type attributes
    tried: pd.DataFrame  # selections of cuts...
    fits: pd.DataFrame  # ...and those that give the printed numbers

    @classmethod
    def find(cls, name: str, runs: Runs) -> Self:
        """First-type attributes keep their cuts, except in Section 7.1, which counts the cuts."""
        types, (numbers, n_cuts) = Types.fit(runs, printed_counts(name)), selection_numbers(name)
        unmatched = "drop" if n_cuts else "keep"
        tried = search(runs["MD"], types.allowed if numbers else [], unmatched, n_cuts)
        return cls(name, runs, types, unmatched, tried, fitting(tried, numbers))

    @cached_property
    def recovered(self) -> Run | None:
        """The run with the first selection that fits."""
        return self.runs["MD"].with_cuts(self.fits.cuts.iloc[0]) if len(self.fits) else None


def printed(item: str, row: str) -> dict[str, str]:
    """The numbers in one row of one of the paper's tables, by column."""
    cells = ledger.published("cuts").items()
    return {key[2]: text for key, text in cells if key[:2] == (item, row)}


def pair_columns(pair: str) -> list[str]:
    prefix = f"{PAIRS[pair][1]} reduct, " if PAIRS[pair][1] else ""
    return [f"{prefix}first type", f"{prefix}second type"]


def printed_counts(name: str) -> dict[str, list[int]]:
    return {
        pair: [int(printed(item, name)[column]) for column in pair_columns(pair)]
        for pair, (item, _) in PAIRS.items()
    }


def selection_numbers(name: str) -> tuple[dict[str, str], int | None]:
    """What the paper prints about a set's rules after selection, and its number of cuts if any."""
    if detail := printed("Section 7.1", name):
        figures = ("rules", "accuracy %", "consistency %")
        return {key: detail[f"selected {key}"] for key in figures}, int(detail["selected cuts"])
    accuracy = printed("Table 5", name).get("Cuts Selection %")
    return {"accuracy %": accuracy} if accuracy else {}, None


def fitting(tried: pd.DataFrame, numbers: dict[str, str]) -> pd.DataFrame:
    """The selections that give all of these printed numbers."""
    for figure, text in numbers.items():
        agreeing = [value for value in tried[figure].unique() if ledger.agrees(value, text)]
        tried = tried[tried[figure].isin(agreeing)]
    return tried
