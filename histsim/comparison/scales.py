"""The three scales of measurement, and how similar two single values are on each.

Luukka and Collan (2017), equations 3 to 5, doi:10.2991/ijcis.2017.10.1.1.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from histsim.checks import as_finite, check_positive


class Scale(ABC):
    """A distance between values, and the ``span`` at which their similarity would reach 0."""

    span: float

    @abstractmethod
    def distance(self, x: ArrayLike, y: ArrayLike) -> Any:
        """How far apart values are, in their own unit; ``x`` and ``y`` broadcast."""

    def similarity(self, x: ArrayLike, y: ArrayLike) -> Any:
        """``1 - distance / span``, element by element; a float for two single values."""
        return _plain(np.maximum(1 - self.distance(x, y) / self.span, 0))


@dataclass(frozen=True)
class Nominal(Scale):
    """Names, which are either equal or not.

    >>> Nominal().similarity(["oak", "elm"], "oak")
    array([1., 0.])
    """

    span = 1.0

    def distance(self, x: ArrayLike, y: ArrayLike) -> Any:
        x, y = np.asarray(x, dtype=object), np.asarray(y, dtype=object)
        for name, values in ("x", x), ("y", y):
            if np.any(pd.isna(values)):
                raise ValueError(f"{name} holds NaN")
        return _plain(np.not_equal(x, y).astype(np.float64))


@dataclass(frozen=True)
class Ordinal(Scale):
    """Points on a line, at most ``span`` apart: similarity is ``1 - |x - y| / span``.

    >>> Ordinal(8).similarity(1, 8)
    0.125
    """

    span: float

    def __post_init__(self) -> None:
        check_positive(self.span, "span")

    def distance(self, x: ArrayLike, y: ArrayLike) -> Any:
        apart = np.abs(as_finite(x, "x") - as_finite(y, "y"))
        self.check_apart(apart.max(initial=0), "x and y")
        return _plain(apart)

    def check_apart(self, apart: float, names: str) -> None:
        """Refuse values that are further apart than the span, beyond rounding."""
        if apart > self.span * (1 + 1e-12):
            raise ValueError(f"{names} hold values {apart:g} apart, more than {self} allows")


@dataclass(frozen=True)
class Circular(Scale):
    """Points on a circle: similarity is ``1 - (the shorter arc) / period``, so at least 0.5.

    >>> Circular(24).distance(23, 1), Circular(24).similarity(21, 3)
    (2.0, 0.75)
    """

    period: float

    def __post_init__(self) -> None:
        check_positive(self.period, "period")
        object.__setattr__(self, "span", self.period)

    def distance(self, x: ArrayLike, y: ArrayLike) -> Any:
        apart = np.abs(self.wrap(as_finite(x, "x")) - self.wrap(as_finite(y, "y")))
        return _plain(np.minimum(apart, self.period - apart))

    def wrap(self, values: ArrayLike) -> np.ndarray:
        """The same points within [0, period).

        >>> Circular(360).wrap([-90, 360])
        array([270.,   0.])
        """
        wrapped = np.fmod(np.asarray(values, dtype=np.float64), self.period)
        wrapped = wrapped + self.period * (wrapped < 0)
        return wrapped * (wrapped < self.period)  # -1e-20 + 360 rounds to 360


def _plain(array: np.ndarray) -> Any:
    return array if array.ndim else float(array)
