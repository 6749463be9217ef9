"""The Cuts Selection Method: of the MD cuts, keep those that match a histogram's valleys."""

from bisect import bisect
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from histsim.cuts.fixed_points import TIE, Valley
from histsim.cuts.segmentation import valleys

KEEP_OR_DROP = ("keep", "drop")


def at_valleys(
    values: np.ndarray, md: list[np.ndarray], unmatched: str = "keep", **how: Any
) -> list[np.ndarray]:
    """What the method leaves of each column's MD cuts. ``how`` goes to ``valleys``."""
    columns = (each if len(cuts) else each[:0] for each, cuts in zip(values.T, md, strict=True))
    found = (valleys(column, **how) for column in columns)  # none are sought where no cut is
    return settle_unmatched(md, map(select_cuts, md, found), unmatched)


def select_cuts(cuts: ArrayLike, found: Iterable[Valley]) -> np.ndarray:
    """For each valley, the cut nearest to its threshold among those between its two peaks.

    The lower one wins a tie, and a valley without such a cut selects none. The paper matches
    cuts to thresholds by eye (doi:10.3390/e24050675, Section 6.2), so this rule is ours.

    >>> select_cuts([1.5, 3.5, 4.5, 9.5], [Valley(4.2, 2, 6), Valley(7, 6, 9)]).tolist()
    [4.5]
    """
    ordered = sorted(np.asarray(cuts, dtype=np.float64).tolist())
    selected = set()
    for threshold, low, high in found:
        at = bisect(ordered, threshold)
        distances = {
            cut: max(threshold - cut, (cut - threshold) * (1 + TIE))
            for cut in ordered[max(at - 1, 0) : at + 1]
            if (low - threshold) * (1 - TIE) < cut - threshold <= (high - threshold) * (1 + TIE)
        }
        selected.update(sorted(distances, key=distances.__getitem__)[:1])
    return np.array(sorted(selected))


def settle_unmatched(
    md: Iterable[np.ndarray], selected: Iterable[np.ndarray], unmatched: str = "keep"
) -> list[np.ndarray]:
    """Each column's selected cuts. One that has none keeps its MD cuts, or is dropped."""
    if unmatched not in KEEP_OR_DROP:
        raise ValueError(f"unmatched must be one of {KEEP_OR_DROP}, not {unmatched!r}")
    return [
        chosen if len(chosen) or unmatched == "drop" else every
        for every, chosen in zip(md, selected, strict=True)
    ]
