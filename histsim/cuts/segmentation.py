"""The valleys of a column's histogram, by the paper's equation 1 and by a guarded form of it.

Reference: Ognjenovic, Brtka, Stojanov, Brtka and Berkovic (2022), doi:10.3390/e24050675.
"""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter1d

from histsim.checks import check_count
from histsim.cuts.candidates import midpoints, sorted_values
from histsim.cuts.fixed_points import TIE, Valley, equal_bins, fixed_points, turning_points

ValleyRule = str | Callable[[np.ndarray], Iterable[Valley]]

RULES = ("guarded", "printed")
MAX_BINS = 1_000

# The guarded rule's constants, settled on the generated samples of histogram-shapes alone.
_BIN_COUNTS = (4, 6, 9, 13)
_STANDARD_ERRORS = 2.25
_TAILS = (0.05, 0.005)  # a close view that outliers cannot squeeze, and a wide one for rare humps
_LARGEST_EDGE_PEAK = 0.25
_POINTS_PER_BIN = 16
_GRAIN = 2**20  # blurred heights are rounded to its inverse, so that equal ones tie


def valleys(
    values: ArrayLike, rule: ValleyRule = "printed", k: float = 1.2, bins: int | None = None
) -> list[Valley]:
    """The significant valleys of a column, from left to right. NaN is left out.

    ``rule="printed"`` is the paper's ``fixed_points``, which explains ``k`` and ``bins``. It takes
    most ripples of noise for valleys.

    ``rule="guarded"`` blurs the histogram by half a bin, or by the step between tied values if
    that is more, and asks the *lower* peak to exceed ``k g_i``, and ``g_i`` itself by more than
    counting noise. Far outliers and what clipping piled on an extreme are left out. Without
    ``bins`` it tries several, and keeps the finest that shows the most valleys.

    ``rule`` may also be a function that returns a list of ``Valley``. It is given the known values
    in rising order, if there are two that differ. ``k`` and ``bins`` do not concern it.

    >>> humps = np.repeat([1, 2, 3, 4, 5, 6, 7], [20, 60, 20, 2, 20, 60, 20])
    >>> [round(valley.threshold, 1) for valley in valleys(humps, "guarded")]
    [4.0]
    """
    if not callable(rule) and rule not in RULES:
        raise ValueError(f"rule must be one of {RULES} or a function, not {rule!r}")
    if not (isinstance(k, Real) and 1 <= k < np.inf):
        raise ValueError(f"k must be a number of at least 1, not {k!r}")
    if bins is not None:
        check_count(bins, "bins", MAX_BINS)
    ordered = sorted_values(values)
    if not len(ordered) or ordered[0] == ordered[-1]:
        return []
    if callable(rule):
        return _checked(rule(ordered))
    return fixed_points(ordered, k, bins) if rule == "printed" else _guarded(ordered, k, bins)


def valley_cuts(
    values: ArrayLike, rule: ValleyRule = "printed", k: float = 1.2, bins: int | None = None
) -> np.ndarray:
    """A cut for each valley, midway between the two values on either side of its threshold."""
    ordered = sorted_values(values)
    thresholds = [
        threshold - (TIE * min(high, ordered[-1]) - TIE * max(low, ordered[0]))
        for threshold, low, high in valleys(ordered, rule, k, bins)
        if ordered[0] <= threshold <= ordered[-1]
    ]
    above_least = np.searchsorted(ordered, ordered[:1], side="right")
    positions = np.maximum(np.searchsorted(ordered, thresholds), above_least)
    return midpoints(ordered, np.unique(positions))


def _checked(returned: Iterable[Valley]) -> list[Valley]:
    """What a user's rule returned, as valleys from left to right."""
    if isinstance(returned, Iterator):  # an error inside a generator is not ours to reword
        returned = list(returned)
    with suppress(TypeError, ValueError):
        found = sorted(Valley(*map(float, each)) for each in returned)
        if all(low <= threshold <= high and low < high for threshold, low, high in found):
            return found
    raise ValueError(
        "rule must return a list of Valley(threshold, low, high), each threshold lying between "
        f"its peaks low and high, or [] for no valley; it returned {reprlib.repr(returned)}"
    )


def _guarded(ordered: np.ndarray, k: float, bins: int | None) -> list[Valley]:
    distinct = np.unique(ordered)
    if len(distinct) == 2:  # a flag, whose two values no blur can tell from one hump
        return [Valley(*midpoints(distinct, np.array([1])).tolist(), *distinct.tolist())]
    views = {len(body := _without_outliers(ordered, tail)): body for tail in _TAILS}  # often one
    return max((_valleys_in_view(body, k, bins) for body in views.values()), key=len)


def _valleys_in_view(body: np.ndarray, k: float, bins: int | None) -> list[Valley]:
    halves = np.unique(body / 2)
    if len(halves) < 2:
        return []
    gaps = np.diff(halves) / (halves[-1] - halves[0])
    step = np.median(gaps)
    # Clipping piles rows on an extreme value. A pile that is large, or stands apart, is a hump.
    piles = np.array([np.sum(body == body[0]), np.sum(body == body[-1])])
    adjoining = gaps[[0, -1]] * (1 + TIE) < max(1.5 * step, 1 / _BIN_COUNTS[-1])
    start, stop = (piles - 1) * (adjoining & (piles < _LARGEST_EDGE_PEAK * len(body)))
    body = body[start : len(body) - stop]
    found = [_blurred_valleys(body, step, k, count) for count in ([bins] if bins else _BIN_COUNTS)]
    return max(reversed(found), key=len)


def _without_outliers(ordered: np.ndarray, tail: float) -> np.ndarray:
    """The values between the two tails, and a quarter of that range further on each side."""
    quarters, n_tail = ordered / 4, int(tail * len(ordered))
    low, high = quarters[n_tail], quarters[-1 - n_tail]
    margin = (high - low) / 4 * (1 + TIE)
    return ordered[(low - margin <= quarters) & (quarters <= high + margin)]


def _blurred_valleys(body: np.ndarray, step: float, k: float, bins: int) -> list[Valley]:
    """Merge the humps around the weakest valley until every valley left is significant."""
    points, counts = equal_bins(body, bins * _POINTS_PER_BIN)
    sigma = round(len(counts) * max(0.5 / bins, 0.6 * step), 6)
    # On this scale a height's variance equals its mean, like a count's.
    g = gaussian_filter1d(counts * 2 * np.sqrt(np.pi) * sigma, sigma, mode="constant")
    g = np.rint(g * _GRAIN) / _GRAIN
    turns = turning_points(g)
    while len(turns) > 1:
        peak, floor = np.minimum(g[turns[:-1:2]], g[turns[2::2]]), g[turns[1::2]]
        errors = np.sqrt(2) * (np.sqrt(peak) - np.sqrt(floor)) * (peak > k * floor * (1 + TIE))
        if errors.min() > _STANDARD_ERRORS:
            break
        # Of the failing valleys the shallowest goes first, which spares the lowest floor.
        at = 1 + 2 * np.argmin(np.where(errors > _STANDARD_ERRORS, np.inf, peak - floor))
        turns = np.delete(turns, [at, at - 1 if g[turns[at - 1]] < g[turns[at + 1]] else at + 1])
    where = points[1::2][turns].tolist()
    return list(map(Valley, where[1::2], where[:-1:2], where[2::2]))
