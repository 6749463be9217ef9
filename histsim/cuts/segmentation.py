"""The valleys of a column's histogram, by the paper's equation 1 and by a guarded form of it.

Reference: Ognjenovic, Brtka, Stojanov, Brtka and Berkovic (2022), doi:10.3390/e24050675.
"""

import reprlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import check_count
from histsim.cuts.candidates import midpoints, sorted_values
from histsim.cuts.fixed_points import TIE, Valley, deep_valleys, smoothed, usual_bins
from histsim.cuts.guarded import Finder, guarded_finder

ValleyRule = str | Callable[[np.ndarray], Iterable[Valley]]

RULES = ("guarded", "printed")
MAX_BINS = 1_000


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
    if bins is not None:
        check_count(bins, "bins", MAX_BINS)
    return list(map(Valley._make, valley_finder(values, rule, k)(bins).tolist()))


def valley_finder(values: ArrayLike, rule: ValleyRule = "printed", k: float = 1.2) -> Finder:
    """``valleys`` as a function of the bins, which it does not check. All else is done once."""
    if not callable(rule) and rule not in RULES:
        raise ValueError(f"rule must be one of {RULES} or a function, not {rule!r}")
    if not (isinstance(k, Real) and 1 <= k < np.inf):
        raise ValueError(f"k must be a number of at least 1, not {k!r}")
    ordered = sorted_values(values)
    if not len(ordered) or ordered[0] == ordered[-1]:
        return lambda _: np.empty((0, 3))
    if callable(rule):
        return lambda _: np.reshape(_checked(rule(ordered)), (-1, 3))
    if rule == "guarded":
        return guarded_finder(ordered, float(k))
    return lambda bins: deep_valleys(*smoothed(ordered, bins or usual_bins(ordered)), float(k))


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
