"""The compiled loops. They share a file because numba's cache notices changes file by file."""

import numpy as np

from histsim.jit import kernel

ROUNDING = 1e-13  # shares that differ by less may differ by rounding alone

# Lets sums be reordered, and so vectorised. Only for checked, finite input.
VECTORISED = {"fastmath": {"reassoc", "nnan", "ninf", "nsz"}, "error_model": "numpy"}


@kernel(error_model="numpy")
def fill_profiles(counts: np.ndarray, bins: int, running: bool, out: np.ndarray) -> bool:
    """Shares, or running shares, of each ``bins`` counts in turn. False if any are invalid."""
    for start in range(0, len(counts), bins):
        row, profile = counts[start : start + bins], out[start : start + bins]
        total, negative = 0.0, False
        for k in range(bins):
            total += row[k]
            negative |= row[k] < 0
            profile[k] = total if running else row[k]
        if negative or not 0 < total < np.inf:
            return False
        for k in range(bins):
            profile[k] /= total  # dividing last keeps whole counts exact until here
    return True


@kernel()
def median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return values[order[np.searchsorted(running, running[-1] / 2)]]


@kernel()
def pair_cost(first: np.ndarray, second: np.ndarray, circular: bool) -> float:
    levels = first - second
    return np.abs(levels - (np.median(levels) if circular else 0.0)).sum()


@kernel(error_model="numpy")
def sample_cost(
    a: np.ndarray,
    a_shares: np.ndarray | None,
    b: np.ndarray,
    b_shares: np.ndarray | None,
    period: float,
) -> float:
    size = len(a) + len(b)
    levels, gaps = np.empty(size), np.empty(size)
    i = j = 0
    lowest = previous = min(a[0], b[0])
    for k in range(size):
        x = a[i] if i < len(a) else np.inf
        y = b[j] if j < len(b) else np.inf
        below_a = i / len(a) if a_shares is None else a_shares[i]
        below_b = j / len(b) if b_shares is None else b_shares[j]
        levels[k], gaps[k] = below_a - below_b, min(x, y) - previous
        previous = min(x, y)
        i, j = i + (x <= y), j + (x > y)
    if period:
        gaps[0] = period - previous + lowest
    return (gaps * np.abs(levels - (median(levels, gaps) if period else 0.0))).sum()
