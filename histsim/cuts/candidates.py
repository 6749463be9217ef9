"""Where a column is worth cutting, and the number that stands for a cut."""

import numpy as np
from numpy.typing import ArrayLike

from histsim.jit import kernel

_DIGITS = 12  # enough for any typed decimal, and few enough to shed rounding noise


def labelled_table(X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """``X`` as floats and ``y`` as class codes, checked, since the kernels check no index."""
    X, y = np.asarray(X, dtype=np.float64), np.asarray(y)
    if X.ndim != 2 or y.shape != X.shape[:1] or not len(y):
        raise ValueError(f"X must be a table with a row for each y; got {X.shape} and {y.shape}")
    if y.dtype.kind not in "iub" or y.min() < 0 or y.max() >= len(y):
        y = np.unique(y, return_inverse=True)[1]
    return X, y.astype(np.int32)


def class_codes(y: np.ndarray, n_rows: int) -> np.ndarray:
    """Classes that are already numbered from 0, checked, since the kernels check no index."""
    if y.shape != (n_rows,) or y.dtype.kind not in "iub" or not n_rows or y[y.argmin()] < 0:
        raise ValueError(f"y must number the class of each of the {n_rows} rows, from 0.")
    return y.astype(np.intp, copy=False)


def sorted_values(values: ArrayLike) -> np.ndarray:
    """The known values of a column, in rising order."""
    values = np.asarray(values, dtype=np.float64)
    if values.ndim != 1 or np.isinf(values).any():
        raise ValueError("values must be one column of finite numbers or NaN")
    ordered = np.sort(values)
    return ordered[: ordered.searchsorted(np.nan)]


def sort_column(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows whose value is known, in rising order, and those values."""
    values = np.ascontiguousarray(values)
    with np.errstate(invalid="ignore"):
        small = values.astype(np.int16)
    if np.array_equal(small, values):  # NumPy sorts such whole numbers by counting
        order = np.argsort(small, kind="stable")
    elif (missing := np.isnan(values)).any():  # a single NaN makes NumPy leave its vectorised sort
        known = np.flatnonzero(~missing)
        order = known[np.argsort(values[known])]
    else:
        order = np.argsort(values)
    return order, values[order]


@kernel()
def boundaries(sorted_values: np.ndarray, sorted_y: np.ndarray) -> np.ndarray:
    """The candidate cuts of a sorted column, each as the number of rows below it.

    A candidate lies between two neighbouring finite values, unless all rows with either value
    have one and the same class (Fayyad and Irani 1992, doi:10.1007/BF00994007).
    """
    n = len(sorted_values)
    positions = np.empty(n, np.int64)
    found = start = 0
    previous_mixed = False
    while start < n and sorted_values[start] < np.inf:
        stop, mixed = start + 1, False
        while stop < n and sorted_values[stop] == sorted_values[start]:
            mixed |= sorted_y[stop] != sorted_y[start]
            stop += 1
        if start and sorted_values[start - 1] > -np.inf:
            positions[found] = start
            found += mixed | previous_mixed | (sorted_y[start - 1] != sorted_y[start])
        start, previous_mixed = stop, mixed
    return positions[:found]


def midpoints(sorted_values: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The cut below each position: above the value before it, and at most the value at it.

    >>> midpoints(np.array([0.1, 0.2, 1.0, np.nextafter(1.0, 2.0)]), np.array([1, 3])).tolist()
    [0.15, 1.0000000000000002]
    """
    below, above = sorted_values[positions - 1], sorted_values[positions]
    middle = below / 2 + above / 2  # the sum could overflow
    # Print 0.15, not 0.15000000000000002, unless rounding moves the cut by 1/1000 of the gap.
    tidy = np.array([float(f"{cut:.{_DIGITS}g}") for cut in middle.tolist()])
    middle = np.where(np.abs(tidy - middle) < above / 1000 - below / 1000, tidy, middle)
    return np.where(middle > below, middle, above)
