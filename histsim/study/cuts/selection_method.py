"""The Cuts Selection Method, under each reading that the paper's text allows."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import UNMATCHED, select_cuts, settle_unmatched
from histsim.study.pipeline import Cuts, Outcome

MATCHINGS = ("nearest cut", "all within a bin")


@dataclass(frozen=True)
class Reading:
    """What the text leaves open. The defaults are the one reading that the ledger declares."""

    rule: str = "printed"  # equation 1; "guarded" is our own rule
    k: float = 1.2
    bins: int | None = None  # by default floor(1 + log2 n)
    matching: str = "nearest cut"  # which MD cuts a valley selects
    unmatched: str = "keep"  # or "drop": what becomes of a column where no cut is selected

    def select(self, values: NDArray[np.float64], md: Cuts) -> Cuts:
        """Of each column's MD cuts, those that are left."""
        return settle_unmatched(md, map(self._at_valleys, values.T, md), self.unmatched)

    def _at_valleys(self, column: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        found = valleys(column, self.rule, self.k, self.bins) if len(cuts) else []
        if self.matching == "nearest cut" or not found:
            return select_cuts(cuts, found)
        known = column[~np.isnan(column)]
        width = np.ptp(known) / (self.bins or len(known).bit_length())
        thresholds = np.array([valley.threshold for valley in found])
        return cuts[np.abs(cuts[:, None] - thresholds).min(axis=1) <= width]


# What an inner cross-validation chooses from. The bin counts grow by about √2.
READINGS = [
    Reading(bins=bins, matching=matching, unmatched=unmatched)
    for bins, matching, unmatched in product((5, 7, 10, 14, 20, 30), MATCHINGS, UNMATCHED)
]


def figures(outcome: Outcome) -> dict[str, float]:
    """What the paper's Section 7.1 reports of a set of rules, as it defines each figure."""
    return {
        "rules": outcome.n_rules,
        "accuracy %": 100 * outcome.accuracy,
        "consistency %": 100 - outcome.imprecise_percent,
        "imprecise %": outcome.imprecise_percent,
    }
