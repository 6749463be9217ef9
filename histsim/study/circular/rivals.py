"""Kuiper's and Watson's statistics for all pairs of histograms at once, as similarities.

The notebook ``circular-fair-test`` defines both for one pair, and the tests hold these to it.
"""

import numpy as np
from numpy.typing import NDArray

from histsim.jit import kernel
from histsim.study.circular.resampling import Counts
from histsim.study.circular.samples import shares


def kuiper(H: Counts, G: Counts) -> NDArray[np.float64]:
    """One minus the range of the running difference between the shares."""
    return 1 - _ranges(_running(H), np.ascontiguousarray(_running(G).T))


def watson(H: Counts, G: Counts) -> NDArray[np.float64]:
    """One minus the variance of that running difference, over the readings of both samples."""
    a, b = _running(H), _running(G)
    readings = H.sum(axis=1)[:, None] + G.sum(axis=1)
    # The sums of (H + G)(a - b) and of (H + G)(a - b)², multiplied out into matrix products.
    gaps = (H * a).sum(axis=1)[:, None] - H @ b.T + a @ G.T - (G * b).sum(axis=1)
    over_h = (H * a**2).sum(axis=1)[:, None] - 2 * (H * a) @ b.T + H @ (b**2).T
    over_g = a**2 @ G.T - 2 * a @ (G * b).T + (G * b**2).sum(axis=1)
    return 1 - ((over_h + over_g) / readings - (gaps / readings) ** 2)


def _running(counts: Counts) -> NDArray[np.float64]:
    return np.ascontiguousarray(shares(counts).cumsum(axis=1))


@kernel(fastmath={"nnan", "nsz"})
def _ranges(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The greatest less the least of ``row - column``, for each pair. Both end at a gap of 0."""
    ranges = np.empty((len(rows), columns.shape[1]))
    for i in range(len(rows)):
        highest, lowest = np.zeros(columns.shape[1]), np.zeros(columns.shape[1])
        for k in range(len(columns)):
            own = rows[i, k]
            for j in range(columns.shape[1]):
                gap = own - columns[k, j]
                highest[j], lowest[j] = max(highest[j], gap), min(lowest[j], gap)
        ranges[i] = highest - lowest
    return ranges
