"""The four measures between histograms, and the form in which the kernels take histograms.

Each measure is a sum of absolute differences between two *profiles*: a histogram's shares, or
their running sums. The circular one first takes off the median difference.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import as_floats, check_masses
from histsim.comparison import kernels


class Measure(NamedTuple):
    ordered: bool  # profiles are running sums
    circular: bool
    divisor: int | None  # turns the sum into 1 - similarity; None is the number of bins


MEASURES = {
    "nominal": Measure(False, False, 2),
    "ordinal": Measure(True, False, None),
    "circular": Measure(True, True, None),
    "turunen": Measure(False, False, None),
}


def find_measure(name: str) -> Measure:
    if not isinstance(name, str) or name not in MEASURES:
        raise ValueError(f"measure must be one of {', '.join(map(repr, MEASURES))}, not {name!r}")
    return MEASURES[name]


def read_counts(counts: ArrayLike, name: str, ndim: int) -> np.ndarray:
    array = as_floats(counts, name)
    if array.ndim != ndim:
        expected = "one histogram" if ndim == 1 else "a table with a histogram in each row"
        raise ValueError(f"{name} must be {expected}, not of shape {array.shape}")
    if not array.size:
        raise ValueError(f"{name} is empty")
    return np.ascontiguousarray(array)


def profiles(counts: np.ndarray, measure: Measure, name: str) -> np.ndarray:
    """The profile of each histogram along the last axis."""
    result = np.empty(counts.shape)
    if not kernels.fill_profiles(np.atleast_2d(counts), measure.ordered, np.atleast_2d(result)):
        check_masses(counts, name)
        raise ValueError(f"{name} is too large to add up")
    return result
