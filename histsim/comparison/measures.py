"""The four measures between histograms, and the form in which the kernels take histograms.

Each measure is a sum of absolute differences between two *profiles*: a histogram's shares, or
their running sums. The circular one first takes off the median difference.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype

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


def bin_labels(counts: ArrayLike, measure: Measure, name: str) -> pd.Index | None:
    """The labels of a Series' or DataFrame's bins, which must not contradict their positions."""
    if not isinstance(counts, pd.Series | pd.DataFrame):
        return None
    labels = counts.axes[-1]
    if measure.ordered and labels.dtype.kind in "iuf" and len(labels) > 2:
        numbers = labels.to_numpy(dtype=np.float64)
        if measure.circular:  # a circle may start anywhere
            first = numbers.argmin() if np.median(np.diff(numbers)) > 0 else numbers.argmax()
            numbers = np.roll(numbers, -first)
        steps = np.diff(numbers)
        if not np.ptp(steps) < np.abs(steps).max() / 4:  # room for rounded labels
            raise ValueError(
                f"the bins of {name} are out of order or have gaps, going by their labels; "
                "reindex them with fill_value=0, or pass a plain array"
            )
    return labels


def read_both(
    first: ArrayLike, second: ArrayLike, measure: Measure, names: str, ndim: int
) -> tuple[np.ndarray, np.ndarray]:
    """The counts of two arguments, named by the two letters of ``names``, over the same bins."""
    return align(
        read_counts(first, names[0], ndim),
        bin_labels(first, measure, names[0]),
        read_counts(second, names[1], ndim),
        bin_labels(second, measure, names[1]),
        measure,
        names,
    )


def align(
    ours: np.ndarray,
    labels: pd.Index | None,
    theirs: np.ndarray,
    others: pd.Index | None,
    measure: Measure,
    names: str,
) -> tuple[np.ndarray, np.ndarray]:
    """Both over the same bins. Unordered bins are matched by label; a name may be absent."""
    if labels is not None and others is not None and not labels.equals(others):
        if not measure.ordered and labels.is_unique and others.is_unique:
            union = labels.append(others[~others.isin(labels)])
            named = not is_numeric_dtype(labels) and not is_numeric_dtype(others)
            if named or len(union) == len(labels) == len(others):
                return _spread(ours, labels, union), _spread(theirs, others, union)
        if len(labels) == len(others):
            raise ValueError(f"{names[0]} and {names[1]} label their bins differently")
    if ours.shape[-1] != theirs.shape[-1]:
        raise ValueError(
            f"{names[0]} has {ours.shape[-1]} bins but {names[1]} has {theirs.shape[-1]}"
        )
    return ours, theirs


def _spread(counts: np.ndarray, labels: pd.Index, union: pd.Index) -> np.ndarray:
    spread = np.zeros((*counts.shape[:-1], len(union)))
    spread[..., union.get_indexer(labels)] = counts
    return spread
