"""Figures. Each function returns a ``matplotlib.figure.Figure`` and leaves pyplot alone.

Names are imported when first used, so that drawing a rose does not wait for scikit-learn.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "style": ["save"],
    "cuts": ["cut_histograms"],
    "rule_chart": ["rule_weights"],
    "circular": ["roses", "clocks", "moved_mass", "similarity_matrix"],
}
_HOME = {name: module for module, names in _EXPORTS.items() for name in names}

__all__ = [*_HOME]


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'histsim.plots' has no attribute {name!r}")
    return getattr(import_module(f"histsim.plots.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
