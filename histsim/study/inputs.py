"""A notebook's parameters as its user gave them, and whether they are the reference run's.

A user may edit the parameters' cell, so the reference values are kept apart from it, in
``notebooks/reference/``.
"""

import tomllib
from typing import Any

from histsim.study.paths import ROOT

changed: set[str] = set()  # what sets this kernel's run apart from the reference run


def reference(notebook: str) -> dict[str, Any]:
    """The parameters of the reference run of a notebook, such as ``"cuts-tables"``."""
    return tomllib.loads((ROOT / "notebooks" / "reference" / f"{notebook}.toml").read_text("utf-8"))


def settle(notebook: str, namespace: dict[str, Any]) -> None:
    """Give each parameter in ``namespace`` its reference value's type, and note which differ."""
    changed.clear()
    for name, usual in reference(notebook).items():
        value = namespace[name]
        if isinstance(usual, list) and not isinstance(value, list):
            value = (
                [part for part in value.split(",") if part] if isinstance(value, str) else [value]
            )
        namespace[name] = value
        if value != usual:
            changed.add(name)


def are_reference(*names: str) -> bool:
    """Whether these parameters, or by default all, are those of the reference run."""
    return changed.isdisjoint(names) if names else not changed
