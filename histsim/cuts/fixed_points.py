"""The Fixed Points Algorithm: the significant valleys of a histogram, by the paper's equation 1.

Reference: Ognjenovic, Brtka, Stojanov, Brtka and Berkovic (2022), doi:10.3390/e24050675.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import check_count
from histsim.cuts.candidates import sorted_values
from histsim.jit import kernel

TIE = 1e-9  # lengths or heights that differ by this share are equal but for rounding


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
    return list(map(Valley._make, deep_valleys(*smoothed_histogram(values, bins), k).tolist()))


def smoothed_histogram(values: ArrayLike, bins: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The bars' centres and heights, with the mean of each two neighbours set between them.

    This is the paper's smoothing. It moves no minimum or maximum, and removes none.

    >>> [part.tolist() for part in smoothed_histogram([0, 1, 1, 4], bins=2)]
    [[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]
    """
    if not len(ordered := sorted_values(values)):
        raise ValueError("A histogram needs a value that is not missing.")
    check_count(bins := bins or usual_bins(ordered), "bins")
    return smoothed(ordered, bins)


def usual_bins(ordered: np.ndarray) -> int:
    return len(ordered).bit_length()


@kernel()
def smoothed(ordered: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """``smoothed_histogram`` of known values in rising order."""
    points, counts = equal_bins(ordered, bins)
    heights = np.empty(2 * bins - 1)
    for i in range(len(heights)):
        heights[i] = (counts[i // 2] + counts[(i + 1) // 2]) / 2
    return points[1:-1], heights


@kernel()
def deep_valleys(centres: np.ndarray, g: np.ndarray, k: float) -> np.ndarray:
    """Equation 1 on a smoothed histogram. Each row is a ``Valley``."""
    turns, count = turning_points(g), 0
    found = np.empty((len(turns) // 2, 3))
    for at in range(1, len(turns), 2):
        left, i, right = turns[at - 1], turns[at], turns[at + 1]
        if (g[left] + g[right]) / 2 > k * g[i] * (1 + TIE):
            found[count, 0], found[count, 1] = centres[i], centres[left]
            found[count, 2] = centres[right]
            count += 1
    return found[:count]


@kernel()
def equal_bins(ordered: np.ndarray, bins: int) -> tuple[np.ndarray, np.ndarray]:
    """The edges and centres in turn, and the counts. A bin holds its lower edge."""
    unit = 4 if max(-ordered[0], ordered[-1]) > 1e300 else 1  # or the range could overflow
    low, high = ordered[0] / unit, ordered[-1] / unit
    points, counts = np.empty(2 * bins + 1), np.empty(bins, np.int64)
    for i in range(len(points)):
        points[i] = unit * min(low + i / (2 * bins) * (high - low), high)
    start = stop = 0
    for i in range(bins - 1):
        edge = points[2 * i + 2] - TIE * unit * (high - low)
        while stop < len(ordered) and ordered[stop] < edge:
            stop += 1
        counts[i], start = stop - start, stop
    counts[-1] = len(ordered) - start
    return points, counts


@kernel()
def turning_points(heights: np.ndarray) -> np.ndarray:
    """The positions of peak, valley, peak, ..., peak; of a flat stretch, its middle."""
    turns = np.empty(len(heights), np.int64)
    count = start = 0
    rose = True
    for i in range(len(heights)):
        following = heights[i + 1] if i + 1 < len(heights) else -1
        if following != heights[i]:
            turns[count] = (start + i) // 2
            count += rose != (following > heights[i])
            rose, start = following > heights[i], i + 1
    return turns[:count]
