"""Turn arguments into arrays and numbers, or raise a ValueError that names the argument."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def as_floats(values: ArrayLike, name: str) -> np.ndarray:
    """A float64 array in which masked entries, None and pandas' NA are NaN."""
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":  # NumPy would cast complex numbers and times without a word
            raise TypeError(f"its type is {array.dtype}")
        if array.dtype.kind == "O":
            array = np.where(pd.isna(array), np.nan, array)
        array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold plain numbers: {error}") from None
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, array)
    return array


def as_finite(values: ArrayLike, name: str) -> np.ndarray:
    array = as_floats(values, name)
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds {'NaN' if np.isnan(array).any() else 'infinity'}")
    return array


def check_masses(masses: np.ndarray, name: str) -> None:
    """Counts or weights along the last axis must have a positive, finite total."""
    if (as_finite(masses, name) < 0).any():
        raise ValueError(f"{name} holds negative values")
    with np.errstate(over="ignore"):
        totals = masses.sum(axis=-1)
    if (totals == 0).any():
        where = f"row {np.argmin(totals)} of " if masses.ndim > 1 else ""
        raise ValueError(f"{where}{name} is all zero")
    if np.isinf(totals).any():
        raise ValueError(f"{name} is too large to add up")


def check_positive(number: Any, name: str) -> None:
    if not isinstance(number, Real) or not 0 < float(number) < math.inf:
        raise ValueError(f"{name} must be a positive number, not {number!r}")


def check_count(number: Any, name: str, most: float = math.inf, least: int = 1) -> None:
    if not isinstance(number, Integral) or not least <= int(number) <= most:
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise ValueError(f"{name} must be a whole number {span}, not {number!r}")
