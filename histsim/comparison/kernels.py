"""The cost of moving one distribution onto another, compiled.

If two cumulative distributions differ by ``levels`` over stretches of length ``gaps``, the cost is
``sum(gaps * |levels - t|)``. On a line t is 0. On a circle t is the mass sent once around, and the
cheapest t is the weighted median of the levels.

Kernels that call each other share a file, because numba's cache notices changes file by file.
"""

import numpy as np

from histsim.jit import kernel

ROUNDING = 1e-13  # shares that differ by less may differ by rounding alone
GUESSES = 6
BEYOND = 1e3  # beyond any level: they lie within [-1, 1], unless the test has stretched them

in_order = kernel(error_model="numpy")
# Lets sums be reordered, and so vectorised. Only for checked, finite input.
vectorised = kernel(error_model="numpy", fastmath={"reassoc", "nnan", "ninf"})


@vectorised
def median(levels: np.ndarray, gaps: np.ndarray | None, spare: np.ndarray) -> float:
    """A level with at most half the gaps on either side. ``spare`` is (2, n) working space.

    Weighing the levels below a guess is one vectorised pass, far quicker than moving them. So a
    few guesses close in on the median, and only the levels between the closest go to `_select`.
    """
    total = moment = 0.0
    for k in range(len(levels)):
        gap = 1.0 if gaps is None else gaps[k]
        total += gap
        moment += gap * levels[k]
    guess, half = moment / total, total / 2
    spread = cost_about(levels, gaps, guess) / total
    low, high, up_to_low, up_to_high = -BEYOND, BEYOND, 0.0, total
    for _ in range(GUESSES):
        up_to_guess = 0.0
        for k in range(len(levels)):
            gap = 1.0 if gaps is None else gaps[k]
            up_to_guess += gap if levels[k] <= guess else 0.0
        if up_to_guess == half or spread == 0:
            return guess
        if up_to_guess < half:
            low, up_to_low = guess, up_to_guess
        else:
            high, up_to_high = guess, up_to_guess
        if low == -BEYOND or high == BEYOND:  # evenly spread levels would be 4 spreads wide
            guess += 4 * spread * ((half - up_to_guess) / total)
        else:
            guess = low + (high - low) * ((half - up_to_low) / (up_to_high - up_to_low))
    size = _keep_between(levels, gaps, len(levels), low, high, spare)
    return _select(spare, size, half - up_to_low, guess)


@vectorised
def _select(spare: np.ndarray, size: int, wanted: float, pivot: float) -> float:
    """Quickselect: the level in ``spare[0]`` at which the gaps in ``spare[1]`` reach ``wanted``."""
    levels, gaps = spare[0], spare[1]
    place = 0
    while size:  # runs out only if rounding leaves the last pivot a hair short
        place = (place + 40503) & 0xFFFF  # golden-ratio steps, which no ordinary order resembles
        pivot = levels[place * size >> 16]
        below = up_to = 0.0
        for k in range(size):
            gap = gaps[k]
            below += gap if levels[k] < pivot else 0.0
            up_to += gap if levels[k] <= pivot else 0.0
        if below <= wanted <= up_to:
            break
        if up_to < wanted:
            low, high, wanted = pivot, BEYOND, wanted - up_to
        else:
            low, high = -BEYOND, np.nextafter(pivot, -BEYOND)
        size = _keep_between(levels, gaps, size, low, high, spare)
    return pivot


@in_order
def _keep_between(
    levels: np.ndarray, gaps: np.ndarray | None, size: int, low: float, high: float, out: np.ndarray
) -> np.int64:
    """Pack the levels in (low, high], with their gaps, at the front of ``out``; count them."""
    kept = np.uint64(0)  # unsigned, so that numba adds no check for a negative index
    for k in range(size):
        level = levels[k]
        out[0, kept], out[1, kept] = level, 1.0 if gaps is None else gaps[k]
        kept += np.uint64((low < level) & (level <= high))
    return np.int64(kept)


@vectorised
def cost_about(levels: np.ndarray, gaps: np.ndarray | None, centre: float) -> float:
    """``sum(gaps * |levels - centre|)``, where no gaps means gaps of 1."""
    total = 0.0
    for k in range(len(levels)):
        total += abs(levels[k] - centre) * (1.0 if gaps is None else gaps[k])
    return total


@in_order
def merge_samples(
    a: np.ndarray,
    a_running: np.ndarray | None,
    a_unit: float,
    b: np.ndarray,
    b_running: np.ndarray | None,
    b_unit: float,
    out: np.ndarray,
) -> None:
    """The level and the gap just below each value of two sorted samples, as the rows of ``out``.

    The mass below ``a[i]`` is ``a_running[i]`` units, or i units without weights.
    """
    levels, gaps = out[0], out[1]
    i = j = 0
    previous = min(a[0], b[0])
    for k in range(len(levels)):
        x = a[np.uint64(i)] if i < len(a) else np.inf
        y = b[np.uint64(j)] if j < len(b) else np.inf
        below_a = a_unit * (i if a_running is None else a_running[i])
        below_b = b_unit * (j if b_running is None else b_running[j])
        levels[k], gaps[k] = below_a - below_b, min(x, y) - previous
        previous = min(x, y)
        i, j = i + (x <= y), j + (x > y)


@in_order
def fill_profiles(table: np.ndarray, running: bool, out: np.ndarray) -> bool:
    """The shares, or running shares, of each histogram. False if any one's counts are invalid."""
    for row in range(len(table)):
        total, negative = 0.0, False
        for k in range(table.shape[1]):
            total += table[row, k]
            negative |= table[row, k] < 0
            out[row, k] = total if running else table[row, k]
        if negative or not 0 < total < np.inf:
            return False
        for k in range(table.shape[1]):
            out[row, k] /= total  # dividing last keeps whole counts exact until here
    return True


@vectorised
def pair_cost(first: np.ndarray, second: np.ndarray, circular: bool, spare: np.ndarray) -> float:
    """The cost between two profiles. ``spare`` is (3, bins) working space, and may hold them."""
    levels = spare[2]
    for k in range(len(first)):
        levels[k] = first[k] - second[k]
    return cost_about(levels, None, median(levels, None, spare) if circular else 0.0)


@in_order
def counts_cost(
    h: np.ndarray, g: np.ndarray, running: bool, circular: bool, spare: np.ndarray
) -> float:
    """`pair_cost` straight from counts; NaN if they are invalid."""
    if fill_profiles(h[None, :], running, spare) and fill_profiles(g[None, :], running, spare[1:]):
        return pair_cost(spare[0], spare[1], circular, spare)
    return np.nan


@in_order
def listed_costs(
    profiles: np.ndarray, table: np.ndarray, rows: np.ndarray, circular: bool
) -> np.ndarray:
    """The cost from each of ``profiles`` to each listed row of a table of profiles."""
    costs, spare = np.empty((len(profiles), len(rows))), np.empty((3, table.shape[1]))
    for i in range(len(profiles)):
        for k in range(len(rows)):
            costs[i, k] = pair_cost(profiles[i], table[rows[k]], circular, spare)
    return costs


@in_order
def batch_costs(
    differences: np.ndarray, gaps: np.ndarray, running: bool, circular: bool
) -> np.ndarray:
    """The cost of each row of differences between two histograms' shares, over the given gaps."""
    costs, spare = np.empty(len(differences)), np.empty((3, len(gaps)))
    levels = spare[2]
    for row in range(len(differences)):
        total = 0.0
        for k in range(len(gaps)):
            total += differences[row, k]
            levels[k] = total if running else differences[row, k]
        costs[row] = cost_about(levels, gaps, median(levels, gaps, spare) if circular else 0.0)
    return costs
