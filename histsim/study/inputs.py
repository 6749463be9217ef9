"""A notebook's parameters as its user gave them, and whether they are the reference run's.

A user may edit the parameters' cell, so the reference values are kept apart from it, in
``notebooks/reference/``.
"""

import json
import math
import re
import sys
import tomllib
import warnings
from collections.abc import Collection, Sequence
from importlib import import_module
from pathlib import Path
from traceback import walk_tb
from typing import Any

import numpy as np
from IPython import get_ipython
from IPython.display import display

from histsim import settings
from histsim.settings import SettingError
from histsim.study import chapters, datasets, table_list
from histsim.study.paths import ROOT, run_folder

REFERENCES = ROOT / "notebooks" / "reference"
NOT_THE_REFERENCE = "> **This is not the reference run.**"
_LIBRARIES = {*sys.stdlib_module_names, "matplotlib", "numpy", "pandas", "scipy", "sklearn"}
# Here a comma may be part of one item, as in the code 99,9. Whoever reads the file can tell.
_UNSPLIT = {"only": ",", "missing": r"=|, |^-?\d+,\d\d?$"}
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
        shell.set_custom_exc((ValueError, OSError), _answer_briefly)
        warnings.formatwarning = lambda message, *_: f"Warning: {message}\n"
    values = {name: convert(name, namespace[name], usual[name]) for name in usual}
    files_named(values)
    namespace |= values
    differing = [name for name in usual if values[name] != usual[name]]
    missing = datasets.unavailable(values["sets"]) if "sets" in values else {}
    folder, read = run_folder(), chapters.READS.get(notebook, [])
    sources = [name for name in read if folder and (folder / "changed" / name).exists()]
    changed = {*differing, *sources, *(["sets"] if missing else [])}
    if changed:
        causes = {
            "Changed parameters": differing,
            "Missing data sets": missing,
            "It reads changed results of": sources,
            "It reads the stored reference results of": [] if folder else read,
        }
        listed = (f"{cause}: `{'`, `'.join(names)}`." for cause, names in causes.items() if names)
        notice = f"{NOT_THE_REFERENCE} {' '.join(listed)} The paragraphs marked *Finding* "
        notice += "are left out." if folder else "do not describe these results."
        display({"text/markdown": notice, "text/plain": notice}, raw=True)
        if folder:
            (folder / "changed" / notebook).mkdir(parents=True, exist_ok=True)
    return changed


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
    file, sets = values.get("file"), values.get("sets")
    own = [Path(file).resolve()] if file and isinstance(file, str) else []
    if own and not own[0].is_file():
        raise SettingError("file", f"There is no file {own[0]}. Give its path from {Path.cwd()}.")
    return own + (table_list.files(sets) if isinstance(sets, list) else [])


def _convert(value: Any, usual: Any) -> Any:
    if isinstance(usual, list):
        if isinstance(value, str):
            parts = [part.strip() for part in value.split(",")] if value else []
            value = json.loads(value) if value.startswith("[") else parts
        items = value if isinstance(value, list | tuple | range | np.ndarray) else [value]
        return [_convert(item, usual[0] if usual else "") for item in items]
    if value is None or isinstance(value, list | tuple | set | range | np.ndarray):
        raise ValueError
    if not (np.isscalar(value) or isinstance(value, Path)):
        return value  # an object made in the parameters' cell, such as a classifier
    text = str(value)
    if isinstance(usual, bool):
        return _TRUTH[text.lower()]
    value = type(usual)(str(Path(text).expanduser()) if text.startswith("~/") else text)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    return value


def _answer_briefly(shell: Any, kind: Any, error: Exception, trace: Any, tb_offset: Any) -> None:
    """Only the user's own code gets a traceback; not histsim, nor a library or worker under it."""
    packages = (frame.f_globals.get("__name__", "").split(".")[0] for frame, _ in walk_tb(trace))
    *_, last = (package for package in packages if package not in _LIBRARIES)
    brief = last in ("histsim", "joblib") or isinstance(error, SettingError)
    shell.showtraceback((kind, error, trace), tb_offset=tb_offset, exception_only=brief)
