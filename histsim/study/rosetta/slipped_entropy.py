"""What ROSETTA calls entropy cuts: Fayyad and Irani's recursion with four slips.

The real method is ``histsim.cuts.entropy``. Everything here is float32, as in the program.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from histsim.cuts.candidates import boundaries, midpoints

Floats = NDArray[np.float32]


def slipped_entropy_cuts(X: NDArray[np.float64], y: NDArray[np.intp]) -> list[NDArray[np.float64]]:
    """The cuts of each column; rows that miss its value are left out."""
    return [_column_cuts(column, y) for column in X.T]


def _column_cuts(column: NDArray[np.float64], y: NDArray[np.intp]) -> NDArray[np.float64]:
    order = np.argsort(column)[: np.count_nonzero(~np.isnan(column))]
    values, classes = column[order], y[order]
    candidates = boundaries(values, classes)
    # Slip 1: only the table's lowest class enters the entropy.
    lowest = np.concatenate([[0], np.cumsum(classes == y.min())])
    # Slip 2: k counts the classes of the whole table, not of the range.
    k = np.float32(len(np.unique(y)))
    accepted, ranges = [], [(0, len(values))]
    while ranges:
        start, stop = ranges.pop()
        inside = candidates[(candidates > start) & (candidates < stop)]
        if not len(inside):
            continue
        n, m = np.float32(stop - start), (inside - start).astype(np.float32)
        whole = _entropy(lowest[stop] - lowest[start], n)
        left = _entropy(lowest[inside] - lowest[start], m)
        right = _entropy(lowest[stop] - lowest[inside], n - m)
        # Slip 3: the weights should be m / n and (n - m) / n. The first is mostly negative.
        scores = (2 - m) / n * left + (n + m - 2) / n * right
        best = scores.argmin()
        cut = inside[best]
        k_left, k_right = (len(np.unique(side)) for side in (classes[start:cut], classes[cut:stop]))
        with np.errstate(over="ignore"):
            delta = _log(3**k - 2) - (k * whole - k_left * left[best] - k_right * right[best])
        if whole - scores[best] > (_log(n - 1) + delta) / n:
            accepted.append(cut)
            ranges += [(start, cut), (cut, stop)]
    return midpoints(values, np.array(sorted(accepted), np.intp))


def _log(x: ArrayLike) -> Floats:
    """Slip 4: meant as log2, but divides the natural logarithm by log10(2)."""
    return (np.log(np.asarray(x, np.float64)) / 0.301029995664).astype(np.float32)


def _entropy(count: ArrayLike, size: ArrayLike) -> Floats:
    share = np.asarray(count, np.float32) / np.asarray(size, np.float32)
    return np.asarray(-share * _log(np.where(share > 0, share, 1)), np.float32)
