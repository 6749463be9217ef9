"""The guarded rule for valleys, which ``histsim.cuts.segmentation.valleys`` describes."""

from collections.abc import Callable

import numpy as np

from histsim.cuts.candidates import midpoints
from histsim.cuts.fixed_points import TIE, equal_bins, turning_points
from histsim.jit import kernel

# Settled on the generated samples of histogram-shapes alone.
_BIN_COUNTS = (4, 6, 9, 13)
_STANDARD_ERRORS = 2.25
_TAILS = (0.05, 0.005)  # a close view that outliers cannot squeeze, and a wide one for rare humps
_LARGEST_EDGE_PEAK = 0.25
_POINTS_PER_BIN = 16
_GRAIN = 2**20  # blurred heights are rounded to its inverse, so that equal ones tie

# Takes a number of bins, or None for the rule's own. Each row that it returns is a ``Valley``.
Finder = Callable[[int | None], np.ndarray]


def guarded_finder(ordered: np.ndarray, k: float) -> Finder:
    """For known values in rising order, of which two differ."""
    second = ordered.searchsorted(ordered[0], "right")
    if ordered[second] == ordered[-1]:  # a flag, whose two values no blur can tell from one hump
        valley = [*midpoints(ordered, np.array([second])), ordered[0], ordered[-1]]
        return lambda _: np.array([valley])
    bodies = {len(body := _without_outliers(ordered, tail)): body for tail in _TAILS}  # often one
    views = [_without_piles(body) for body in bodies.values() if body[0] / 2 < body[-1] / 2]

    def find(bins: int | None) -> np.ndarray:
        counts = [bins] if bins else _BIN_COUNTS[::-1]
        found = [_blurred_valleys(*view, k, count) for view in views for count in counts]
        return max(found, key=len) if found else np.empty((0, 3))

    return find


def _without_outliers(ordered: np.ndarray, tail: float) -> np.ndarray:
    """The values between the two tails, and a quarter of that range further on each side."""
    quarters, n_tail = ordered / 4, int(tail * len(ordered))
    low, high = quarters[n_tail], quarters[-1 - n_tail]
    margin = (high - low) / 4 * (1 + TIE)
    start, stop = quarters.searchsorted(low - margin), quarters.searchsorted(high + margin, "right")
    return ordered[start:stop]


def _without_piles(body: np.ndarray) -> tuple[np.ndarray, float]:
    """The values that clipping did not pile on an extreme, and the usual step between two.

    A pile that is large, or stands apart, is a hump and stays.
    """
    halves = body / 2
    gaps = halves[1:] - halves[:-1]
    gaps = gaps[gaps > 0] / (halves[-1] - halves[0])
    rising = np.sort(gaps)
    step = (rising[(len(gaps) - 1) // 2] + rising[len(gaps) // 2]) / 2  # the median
    piles = body.searchsorted(body[0], "right"), len(body) - body.searchsorted(body[-1])
    near, small = max(1.5 * step, 1 / _BIN_COUNTS[-1]), _LARGEST_EDGE_PEAK * len(body)
    start, stop = (
        pile - 1 if gap * (1 + TIE) < near and pile < small else 0
        for pile, gap in zip(piles, (gaps[0], gaps[-1]), strict=True)
    )
    return body[start : len(body) - stop], float(step)


def _blurred_valleys(body: np.ndarray, step: float, k: float, bins: int) -> np.ndarray:
    points, counts = equal_bins(body, bins * _POINTS_PER_BIN)
    g = _blurred(counts, round(len(counts) * max(0.5 / bins, 0.6 * step), 6))
    return _significant(points, g, turning_points(g), k)


@kernel()
def _blurred(counts: np.ndarray, sigma: float) -> np.ndarray:
    """Each count spread as a bell curve, on a scale where a height's variance equals its mean."""
    reach = int(4 * sigma + 0.5)
    bell, total = np.empty(2 * reach + 1), 0.0
    for i in range(reach + 1):
        bell[reach - i] = bell[reach + i] = np.exp(-0.5 * (i / sigma) ** 2)
        total += bell[reach + i] * (2 if i else 1)
    padded, scale = np.zeros(len(counts) + 2 * reach), 2 * np.sqrt(np.pi) * sigma / total
    for i, count in enumerate(counts):
        if count:
            around = padded[i : i + len(bell)]
            for j in range(len(bell)):
                around[j] += count * bell[j]
    g = padded[reach : reach + len(counts)]
    for i in range(len(g)):
        g[i] = np.rint(g[i] * scale * _GRAIN) / _GRAIN
    return g


@kernel()
def _significant(points: np.ndarray, g: np.ndarray, turns: np.ndarray, k: float) -> np.ndarray:
    """Merge the humps around the weakest valley until every valley left is significant."""
    while True:
        weakest, least = 0, np.inf
        for at in range(1, len(turns), 2):
            peak, floor = min(g[turns[at - 1]], g[turns[at + 1]]), g[turns[at]]
            errors = np.sqrt(2) * (np.sqrt(peak) - np.sqrt(floor))
            stands = peak > k * floor * (1 + TIE) and errors > _STANDARD_ERRORS
            # Of the failing valleys the shallowest goes first, which spares the lowest floor.
            if not stands and peak - floor < least:
                weakest, least = at, peak - floor
        if not weakest:
            break
        # It goes with the lower of its peaks.
        for at in range(weakest - (g[turns[weakest - 1]] < g[turns[weakest + 1]]), len(turns) - 2):
            turns[at] = turns[at + 2]
        turns = turns[:-2]
    found = np.empty((len(turns) // 2, 3))
    for i in range(len(found)):
        for field, at in enumerate((2 * i + 1, 2 * i, 2 * i + 2)):
            found[i, field] = points[2 * turns[at] + 1]
    return found
