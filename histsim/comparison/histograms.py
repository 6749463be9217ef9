"""Compare histograms: one pair, all pairs, or one pair under every rotation."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from histsim.comparison import kernels
from histsim.comparison.checks import check_positive
from histsim.comparison.measures import MEASURES, find_measure, profiles, read_both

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
    Nominal and Turunen match the bins of two Series by label; the others need equal labels.

    >>> round(compare([4, 1, 1, 0, 0, 0, 3, 1], [4, 2, 2, 0, 0, 0, 6, 6], "circular"), 6)
    0.975
    """
    kind = find_measure(measure)
    h, g = read_both(h, g, kind, "hg", ndim=1)
    cost = kernels.pair_cost(profiles(h, kind, "h"), profiles(g, kind, "g"), kind.circular)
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

    Every whole number of bins is tried, and of equally good turns the smallest wins. ``shift`` is
    positive if ``g`` comes later, and counts bins unless ``period`` gives the unit.

    >>> best_rotation([5, 1, 0, 0, 0, 0, 0, 2], [2, 5, 1, 0, 0, 0, 0, 0], period=24)
    Rotation(shift=3.0, similarity=1.0)
    """
    kind = MEASURES["circular"]
    h, g = read_both(h, g, kind, "hg", ndim=1)
    bins = len(h)
    if bins > MAX_ROTATION_BINS:
        raise ValueError(f"h has {bins:,} bins; best_rotation takes at most {MAX_ROTATION_BINS:,}")
    if period is not None:
        check_positive(period, "period")
    source, target = profiles(h, kind, "h"), profiles(g, kind, "g")
    # A turn changes the running sums by a constant, which the median takes off again.
    two_laps = np.append(target, target + 1)
    shifts = sorted(range(-((bins - 1) // 2), bins // 2 + 1), key=lambda s: (abs(s), -s))
    costs = np.array([kernels.pair_cost(source, two_laps[s % bins :][:bins], True) for s in shifts])
    shift = shifts[np.argmax(costs <= costs.min() + kernels.ROUNDING * bins)]
    return Rotation(
        shift if period is None else shift * period / bins, compare(np.roll(h, shift), g)
    )


def _all_pairs(H: ArrayLike, G: ArrayLike | None, measure: str, base: float, span: float) -> Any:
    """``base + span * (1 - similarity)`` for every pair."""
    if isinstance(G, str):
        raise ValueError(f"G must be a table or None; write measure={G!r}")
    kind = find_measure(measure)
    other = H if G is None else G
    rows, columns = read_both(H, other, kind, "HG", ndim=2)
    if (pairs := len(rows) * len(columns)) > MAX_PAIRS:
        raise ValueError(
            f"{len(rows):,} x {len(columns):,} pairs would take {pairs * 8 / 1e9:,.1f} GB; "
            "Index finds the nearest histograms without the whole matrix"
        )
    rows = profiles(rows, kind, "H")
    columns = rows if G is None else profiles(columns, kind, "G")
    result = np.array([[kernels.pair_cost(r, c, kind.circular) for c in columns] for r in rows])
    result = base + span * np.minimum(result / (kind.divisor or rows.shape[1]), 1)
    labels = [table.index if isinstance(table, pd.DataFrame) else None for table in (H, other)]
    if labels[0] is None and labels[1] is None:
        return result
    return pd.DataFrame(result, *labels, copy=False)
