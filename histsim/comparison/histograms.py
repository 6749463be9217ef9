"""Compare histograms: one pair, all pairs, or one pair under every rotation."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from histsim.checks import check_positive
from histsim.comparison import kernels
from histsim.comparison.bin_labels import read_both
from histsim.comparison.measures import MEASURES, find_measure, profiles
from histsim.comparison.tiles import all_costs

MAX_PAIRS = 500_000_000  # a result of 4 GB
MAX_ROTATION_BINS = 100_000  # the work grows with the square


class Rotation(NamedTuple):
    shift: float
    similarity: float


def compare(h: ArrayLike, g: ArrayLike, measure: str = "circular") -> float:
    """The similarity, in [0, 1], of two histograms of shape (m,); their totals do not matter.

    With ``d`` the difference of the shares and ``c`` its running sum, the measures are::

        nominal   1 - sum|d| / 2        circular  1 - sum|c - median(c)| / m
        ordinal   1 - sum|c| / m        turunen   1 - sum|d| / m

    The first three are MPAC, equation 6 of Luukka and Collan (2017); Turunen's is equation 7.
    The bins of two Series are matched by label, and for the ordered measures ``h`` sets the order.

    >>> round(compare([4, 1, 1, 0, 0, 0, 3, 1], [4, 2, 2, 0, 0, 0, 6, 6], "circular"), 6)
    0.975
    """
    kind = find_measure(measure)
    h, g = read_both(h, g, kind, "hg", ndim=1)
    cost = kernels.counts_cost(h, g, kind.ordered, kind.circular, np.empty((3, len(h))))
    if math.isnan(cost):  # the slower way says what is wrong
        profiles(h, kind, "h")
        profiles(g, kind, "g")
    return max(1 - cost / (kind.divisor or len(h)), 0.0)


def pairwise(H: ArrayLike, G: ArrayLike | None = None, measure: str = "circular") -> Any:
    """`compare` for each row of ``H``, shape (n, m), with each of ``G``, shape (k, m).

    The result has shape (n, k), and is a labelled DataFrame if either argument is one.
    Without ``G``, the rows of ``H`` are compared with each other.

    >>> pairwise([[1, 0, 0, 0], [0, 0, 0, 1]], measure="ordinal")
    array([[1.  , 0.25],
           [0.25, 1.  ]])
    """
    return _all_pairs(H, G, measure, base=1.0, span=-1.0)


def pairwise_distances(
    H: ArrayLike, G: ArrayLike | None = None, measure: str = "circular", *, span: float = 1.0
) -> Any:
    """``span * (1 - pairwise(H, G, measure))``; a circle's period as ``span`` gives real units.

    Without ``G`` the result is exactly symmetric with a zero diagonal, as SciPy's ``squareform``
    and scikit-learn's ``metric="precomputed"`` ask.

    >>> pairwise_distances([[1, 0, 0, 0], [0, 0, 0, 1]], span=360)
    array([[ 0., 90.],
           [90.,  0.]])
    """
    check_positive(span, "span")
    return _all_pairs(H, G, measure, base=0.0, span=float(span))


def best_rotation(h: ArrayLike, g: ArrayLike, *, period: float | None = None) -> Rotation:
    """The turn of circular histogram ``h`` that matches ``g`` best, and their similarity then.

    The turn is a whole number of bins, and of equally good ones the smallest wins. ``shift`` is
    positive if ``g`` comes later, and counts bins unless ``period`` gives the unit.

    >>> best_rotation([5, 1, 0, 0, 0, 0, 0, 2], [2, 5, 1, 0, 0, 0, 0, 0], period=24)
    Rotation(shift=3.0, similarity=1.0)
    """
    kind = MEASURES["circular"]
    if period is not None:
        check_positive(period, "period")
    h, g = read_both(h, g, kind, "hg", ndim=1, span=period)
    bins = len(h)
    if bins > MAX_ROTATION_BINS:
        raise ValueError(f"h has {bins:,} bins; best_rotation takes at most {MAX_ROTATION_BINS:,}")
    shifts = np.arange(-((bins - 1) // 2), bins // 2 + 1)
    costs = _rotation_costs(profiles(h, kind, "h"), profiles(g, kind, "g"), shifts)
    best = shifts[costs <= costs.min() + kernels.ROUNDING * bins]
    shift = int(min(best, key=lambda turn: (abs(turn), -turn)))
    similarity = compare(np.roll(h, shift), g)
    return Rotation(shift if period is None else shift * period / bins, similarity)


def _rotation_costs(source: np.ndarray, target: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    """The cost after each shift, or infinity where it is certain not to be the least."""
    bins = len(source)
    two_laps, spare = np.concatenate([[0], target, target + 1]), np.empty((3, bins))
    costs, at_least = np.full(bins, np.inf), np.zeros(bins)
    least = np.inf
    while at_least[k := at_least.argmin()] <= least + 2 * kernels.ROUNDING * bins:
        start = shifts[k] % bins
        turned = two_laps[start + 1 : start + 1 + bins] - two_laps[start]
        costs[k] = kernels.pair_cost(source, turned, True, spare)
        least = min(least, costs[k])
        # One more bin of turn moves all the mass by one bin, so it saves a cost of at most 1.
        np.maximum(at_least, costs[k] - np.abs(shifts - shifts[k]), out=at_least)
        at_least[k] = np.inf
    return costs


def _all_pairs(H: ArrayLike, G: ArrayLike | None, measure: str, base: float, span: float) -> Any:
    """``base + span * (1 - similarity)`` for every pair."""
    if isinstance(G, str):
        raise ValueError(f"G must be a table or None; write measure={G!r}")
    kind = find_measure(measure)
    other = H if G is None else G
    rows, columns = read_both(H, other, kind, "HG", ndim=2, span=None if abs(span) == 1 else span)
    if (pairs := len(rows) * len(columns)) > MAX_PAIRS:
        raise ValueError(
            f"{len(rows):,} x {len(columns):,} pairs would take {pairs * 8 / 1e9:,.1f} GB; "
            "Index finds the nearest histograms without the whole matrix"
        )
    rows = profiles(rows, kind, "H")
    columns = rows if G is None else profiles(columns, kind, "G")
    result = all_costs(rows, columns, kind.circular, kind.divisor or rows.shape[1], base, span)
    labels = [table.index if isinstance(table, pd.DataFrame) else None for table in (H, other)]
    if labels[0] is None and labels[1] is None:
        return result
    return pd.DataFrame(result, *labels, copy=False)
