"""A notebook's parameters as its user gave them, and whether they are the reference run's.

A user may edit the parameters' cell, so the reference values are kept apart from it, in
``notebooks/reference/``.
"""

import ast
import json
import math
import re
import sys
import tomllib
import warnings
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from traceback import walk_tb
from typing import Any

import numpy as np
from IPython import get_ipython

from histsim import settings
from histsim.settings import SettingError
from histsim.study import chapters, datasets, notices, table_list
from histsim.study.paths import ROOT, run_folder

REFERENCES = ROOT / "notebooks" / "reference"
PARAMETERS_CELL = "parameters"  # its tag, and in a stored notebook also its id
_LIBRARIES = {*sys.stdlib_module_names, "matplotlib", "numpy", "pandas", "scipy", "sklearn"}
# Here a comma may be part of one item, as in the code 99,9. Whoever reads the file can tell.
_UNSPLIT = {"only": ",", "missing": r"=|, |^-?\d+,\d\d?$"}
# Lists that may be emptied, although the reference run's are not.
_OPTIONAL = {"sets", "sizes", "equal_c", "unequal_c"}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def reference(notebook: str) -> dict[str, Any]:
    """The parameters of the reference run of a notebook, such as ``"cuts-tables"``."""
    return tomllib.loads((REFERENCES / f"{notebook}.toml").read_text("utf-8"))


def settle(notebook: str, namespace: dict[str, Any]) -> set[str]:
    """Give each parameter in ``namespace`` its reference value's type, and name those that differ.

    A missing data set is a change of ``sets``. A changed notebook whose results this one reads is
    named too. From here on errors are brief, and name parameters.
    """
    usual = reference(notebook)
    settings.spell(settings.in_notebook(usual))
    if shell := get_ipython():
        _prepare(shell, tuple(usual))
    if absent := [name for name in usual if name not in namespace]:
        name = absent[0]
        typed = [other for other in namespace if other.lower() == name]
        problem = f"It is spelt `{typed[-1]}`" if typed else "It is missing or misspelt"
        remedy = f"The usual line is `{name} = {usual[name]!r}`."
        raise SettingError(name, f"{problem} in the first code cell. {remedy}")
    values = {name: convert(name, namespace[name], usual[name]) for name in usual}
    check(values, usual)
    if "sets" in values and not names_sets(values):
        raise SettingError("sets", "It takes the names of data sets or of files, as text.")
    files_named(values)
    namespace |= values
    changes = {name: value for name, value in values.items() if value != usual[name]}
    missing = datasets.unavailable(values["sets"]) if "sets" in values else {}
    folder, read = run_folder(), chapters.READS.get(notebook, [])
    sources = [name for name in read if folder and (folder / "changed" / name).exists()]
    changed = {*changes, *sources, *(["sets"] if missing else [])}
    if changed:
        causes = {
            "Missing data sets": missing,
            "It reads changed results of": sources,
            "It reads the stored reference results of": [] if folder else read,
        }
        notices.announce(changes, causes)
        if folder:
            (folder / "changed" / notebook).mkdir(parents=True, exist_ok=True)
    return changed


def check(values: dict[str, Any], usual: dict[str, Any]) -> None:
    """Refuse an empty list or a negative number, where the reference run has none."""
    for name, value in values.items():
        if value == [] and usual.get(name) and name not in _OPTIONAL:
            raise SettingError(name, f"It takes one value or more, as in {usual[name]}, not [].")
        if _has_negative(value) and name in usual and not _has_negative(usual[name]):
            raise SettingError(name, f"It takes no negative number, but is {value!r}.")


def convert(name: str, value: Any, usual: Any) -> Any:
    """``value`` in the type of ``usual``. A list may be one value, comma-separated text or JSON.

    >>> convert("bins", "4, 8", [2]), convert("missing", 0, []), convert("k", 2, 1.2)
    ([4, 8], ['0'], 2.0)
    """
    if name in _UNSPLIT and isinstance(value, str) and not value.startswith("["):
        value = [value] if re.search(_UNSPLIT[name], value) else value
    try:
        return _convert(value, usual)
    except (ValueError, KeyError):
        raise SettingError(name, f"It takes a value like {usual!r}, not {value!r}.") from None


def named(given: Sequence[Any], parameter: str, taken: Collection[str] = ()) -> dict[str, Any]:
    """A user's objects, each given as ``module:name`` or as itself. A taken name gets a prime."""
    found = {}
    for item in given:
        name = ""
        if isinstance(item, str):
            module, _, name = item.strip().partition(":")
            try:
                item = getattr(import_module(module), name)
            except (ImportError, AttributeError, ValueError) as error:
                raise SettingError(
                    parameter,
                    f"{item!r} was not found ({error}). Write module:name, for a module that is "
                    "installed or in the current folder.",
                ) from None
        item = item() if isinstance(item, type) else item
        name = name or getattr(item, "__name__", type(item).__name__)
        while name in taken or name in found:
            name += "′"
        found[name] = item
    return found


def files_named(values: dict[str, Any]) -> list[Path]:
    """The files that the parameters ``file`` and ``sets`` lead to, all of which must exist."""
    file = values.get("file")
    own = [Path(file).resolve()] if file and isinstance(file, str) else []
    if own and not own[0].is_file():
        raise SettingError("file", f"There is no file {own[0]}. Give its path from {Path.cwd()}.")
    return own + (table_list.files(values["sets"]) if names_sets(values) else [])


def names_sets(values: dict[str, Any]) -> bool:
    """Whether ``sets`` is a list of names. Before a run it may still be an expression."""
    sets = values.get("sets")
    return isinstance(sets, list) and all(isinstance(name, str) for name in sets)


def _has_negative(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return any(isinstance(item, int | float) and item < 0 for item in items)


def _convert(value: Any, usual: Any) -> Any:
    if isinstance(usual, list | tuple):
        if isinstance(value, str):
            parts = [part.strip() for part in value.split(",")] if value else []
            value = json.loads(value) if value.startswith("[") else parts
        items = value if isinstance(value, list | tuple | range | np.ndarray) else [value]
        models = usual or [""]
        model = models[0] if len(set(map(type, models))) == 1 else None
        return type(usual)(_convert(item, model) for item in items)
    if not isinstance(usual, str | int | float):  # such as None, or an expression like 10**3
        value = _as_it_reads(value) if isinstance(value, str) else value
        if not (usual is None or isinstance(usual, ast.expr | type(value))):
            raise ValueError
        return value
    if value is None or isinstance(value, list | tuple | set | dict | range | np.ndarray):
        raise ValueError
    if not (np.isscalar(value) or isinstance(value, Path)):
        if not (isinstance(usual, str) or isinstance(value, ast.expr)):
            raise ValueError
        return value  # an object made in the parameters' cell, such as a classifier
    text = str(value)
    if isinstance(usual, bool):
        return _TRUTH[text.lower()]
    value = type(usual)(str(Path(text).expanduser()) if text.startswith("~/") else text)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    return value


def _as_it_reads(text: str) -> Any:
    """A number, True, False, None, or a list or dictionary in JSON; anything else stays text."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    if text.startswith(("[", "{")):
        return json.loads(text)
    return {"True": True, "False": False, "None": None}.get(text, text)


@cache
def _prepare(shell: Any, parameters: tuple[str, ...]) -> None:
    """Make errors brief, and have the parameters' cell start afresh whenever it is run again.

    Otherwise a parameter that was deleted or misspelt there would keep its earlier value.
    """

    def forget(cell: Any) -> None:
        if cell.cell_id == PARAMETERS_CELL:
            for name in parameters:
                shell.user_ns.pop(name, None)

    shell.events.register("pre_run_cell", forget)
    shell.set_custom_exc((ValueError, OSError), _answer_briefly)
    warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"


def _answer_briefly(shell: Any, kind: Any, error: Exception, trace: Any, tb_offset: Any) -> None:
    """Only the user's own code gets a traceback; not histsim, nor a library or worker under it."""
    packages = (frame.f_globals.get("__name__", "").split(".")[0] for frame, _ in walk_tb(trace))
    *_, last = (package for package in packages if package not in _LIBRARIES)
    brief = last in ("histsim", "joblib") or isinstance(error, SettingError)
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset, exception_only=brief)
