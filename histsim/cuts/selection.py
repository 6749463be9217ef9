"""The Cuts Selection Method: of the MD cuts, keep those that match a histogram's valleys."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from histsim.cuts.fixed_points import TIE, Valley
from histsim.cuts.segmentation import valleys
from histsim.jit import kernel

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

    The lower one wins a tie, and a valley without such a cut selects none. The paper does not
    say how near a cut must be (doi:10.3390/e24050675, Section 6.2), so this rule is ours.

    >>> select_cuts([1.5, 3.5, 4.5, 9.5], [Valley(4.2, 2, 6), Valley(7, 6, 9)]).tolist()
    [4.5]
    """
    places = np.array(list(found), np.float64).reshape(-1, len(Valley._fields))
    return nearest_cuts(np.unique(np.asarray(cuts, np.float64)), places)


@kernel()
def nearest_cuts(ordered: np.ndarray, found: np.ndarray) -> np.ndarray:
    """``select_cuts`` for distinct cuts in rising order. Each row of ``found`` is a ``Valley``."""
    selected = np.zeros(len(ordered), np.bool_)
    for i in range(len(found)):
        threshold, low, high = found[i, 0], found[i, 1], found[i, 2]
        at, nearest, least = np.searchsorted(ordered, threshold, "right"), -1, np.inf
        for j in range(max(at - 1, 0), min(at + 1, len(ordered))):
            offset = ordered[j] - threshold
            distance = max(-offset, offset * (1 + TIE))
            between = (low - threshold) * (1 - TIE) < offset <= (high - threshold) * (1 + TIE)
            if between and (nearest < 0 or distance < least):
                nearest, least = j, distance
        if nearest >= 0:
            selected[nearest] = True
    return ordered[selected]


@kernel()
def cuts_within(cuts: np.ndarray, found: np.ndarray, reach: float) -> np.ndarray:
    """The cuts that lie within ``reach`` of a valley. Each row of ``found`` is a ``Valley``."""
    selected = np.zeros(len(cuts), np.bool_)
    for j in range(len(cuts)):
        for i in range(len(found)):
            selected[j] |= abs(cuts[j] - found[i, 0]) <= reach * (1 + TIE)
    return cuts[selected]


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
