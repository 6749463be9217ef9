"""The Łukasiewicz operations on truth values in [0, 1], element by element.

Luukka and Collan (2017), Definitions 5 and 6, doi:10.2991/ijcis.2017.10.1.1.
"""

import numpy as np
from numpy.typing import ArrayLike

from histsim.checks import as_finite


def conjunction(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """``max(a + b - 1, 0)``: how far both hold.

    >>> conjunction([0.75, 0.25], 0.5)
    array([0.25, 0.  ])
    """
    return np.maximum(_truth(a, "a") + _truth(b, "b") - 1, 0)


def implication(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """``min(1, 1 - a + b)``: how far ``b`` follows from ``a``.

    >>> implication([0.75, 0.25], 0.5)
    array([0.75, 1.  ])
    """
    return np.minimum(1 - (_truth(a, "a") - _truth(b, "b")), 1)


def equivalence(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """``1 - |a - b|``: how far each follows from the other.

    >>> equivalence([0.75, 0.5], 0.5)
    array([0.75, 1.  ])
    """
    return 1 - np.abs(_truth(a, "a") - _truth(b, "b"))


def _truth(values: ArrayLike, name: str) -> np.ndarray:
    array = as_finite(values, name)
    if ((array < 0) | (array > 1)).any():
        raise ValueError(f"{name} holds truth values outside [0, 1]")
    return array
