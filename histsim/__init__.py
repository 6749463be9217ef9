"""Compare circular histograms exactly, and learn readable rules from tables.

``__init__.pyi`` lists the names. Each is imported when first used, so that ``import histsim`` does
not wait for numba, scikit-learn or matplotlib.
"""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

_HOME = {
    alias.name: str(line.module)
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}

__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'histsim' has no attribute {name!r}")
    if _HOME[name] in ("histsim", "histsim.study"):  # these hold only modules
        globals()[name] = import_module(f"{_HOME[name]}.{name}")
    else:
        globals()[name] = getattr(import_module(_HOME[name]), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
