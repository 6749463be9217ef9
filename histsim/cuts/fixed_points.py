"""The Fixed Points Algorithm: the significant valleys of a histogram, by the paper's equation 1.

Reference: Ognjenovic, Brtka, Stojanov, Brtka and Berkovic (2022), doi:10.3390/e24050675.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Valley(NamedTuple):
    """Where a valley is lowest, and where the peaks on its two sides are highest."""

    threshold: float
    low: float
    high: float


def fixed_points(values: ArrayLike, k: float = 1.2, bins: int | None = None) -> list[Valley]:
    """The valleys of the smoothed histogram that are deep enough, from left to right.

    A local minimum of height g_i, between its nearest local maxima g_j and g_k, counts when::

        (g_j + g_k) / 2 > K g_i

    The paper sets K to 1.2. It gives no number of bins, so the default is ``floor(1 + log2 n)``.

    >>> fixed_points([0, 0, 0, 3, 6, 6, 6], bins=3)
    [Valley(threshold=3.0, low=1.0, high=5.0)]
    """
    centres, g = smoothed_histogram(values, bins)
    turns = turning_points(g)
    peaks, minima = turns[::2], turns[1::2]
    return [
        Valley(*centres[[i, left, right]].tolist())
        for left, i, right in zip(peaks[:-1], minima, peaks[1:], strict=True)
        if (g[left] + g[right]) / 2 > k * g[i]
    ]


def smoothed_histogram(values: ArrayLike, bins: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The bars' centres and heights, with the mean of each two neighbours set between them.

    This is the paper's smoothing. It moves no minimum or maximum, and removes none.

    >>> [part.tolist() for part in smoothed_histogram([0, 1, 1, 4], bins=2)]
    [[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]
    """
    ordered = sorted_values(values)
    bins = bins or len(ordered).bit_length()
    points, counts = equal_bins(ordered, ordered[0], ordered[-1], bins)
    return points[1:-1], np.interp(np.arange(2 * bins - 1) / 2, np.arange(bins), counts)


def sorted_values(values: ArrayLike) -> np.ndarray:
    values = np.asarray(values, dtype=np.float64)
    if values.ndim != 1 or np.isinf(values).any():
        raise ValueError("values must be one column of finite numbers or NaN")
    return np.sort(values[~np.isnan(values)])


def equal_bins(
    ordered: np.ndarray, low: float, high: float, bins: int
) -> tuple[np.ndarray, np.ndarray]:
    """The edges and centres in turn, and the counts. Quartering keeps 1e308 from overflowing."""
    points = (4 * np.linspace(low / 4, high / 4, 2 * bins + 1)).clip(low, high)
    return points, np.diff(np.searchsorted(ordered, points[:-1:2]), append=len(ordered))


def turning_points(heights: np.ndarray) -> np.ndarray:
    """The positions of peak, valley, peak, ..., peak; of a flat stretch, its middle."""
    steps = np.diff(heights, prepend=-1, append=-1)
    moves = np.flatnonzero(steps)
    turns = np.flatnonzero(np.diff(np.sign(steps[moves])))
    return (moves[turns] + moves[turns + 1] - 1) // 2
