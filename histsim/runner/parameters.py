"""A notebook's parameters, and the values that ``-p NAME VALUE`` gives them."""

import ast
import json
import math
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The literal assignments in the cell tagged ``parameters``."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    return {
        ast.unparse(statement.targets[0]): ast.literal_eval(statement.value)
        for cell in cells
        for statement in ast.parse(cell.source).body
        if isinstance(statement, ast.Assign)
    }


def changes(
    notebooks: Mapping[str, NotebookNode], given: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    """For each notebook, the given values that it declares and that are not its defaults."""
    declared = {name: defaults(notebook) for name, notebook in notebooks.items()}
    known = sorted({key for values in declared.values() for key in values})
    for key in given:
        if key not in known:
            near = get_close_matches(key, known)
            hint = f"Did you mean {' or '.join(near)}?" if near else f"They have: {known}."
            raise ValueError(f"None of these notebooks has a parameter {key!r}. {hint}")
    return {
        name: {
            key: value
            for key, text in given.items()
            if key in values and (value := parse(key, text, values[key])) != values[key]
        }
        for name, values in declared.items()
    }


def parse(key: str, text: str, default: Any) -> Any:
    """Read ``text`` as a value of the default's type; a list is comma-separated, or JSON.

    >>> parse("bins", "4, 8", [2]), parse("target", "007", ""), parse("k", "1.5", 1.2)
    ([4, 8], '007', 1.5)
    """
    if key in ("file", "resume") and text:
        if key == "file" and not Path(text).is_file():
            raise ValueError(f"There is no file {text!r}.")
        return str(Path(text).resolve())  # the notebook runs in another folder
    try:
        return _convert(text, default)
    except (ValueError, KeyError):
        message = f"The parameter {key} takes a value like {default!r}, not {text!r}."
        raise ValueError(message) from None


def _convert(text: str, default: Any) -> Any:
    if isinstance(default, list):
        items = json.loads(text) if text.startswith("[") else text.split(",") if text else []
        return [_convert(str(item).strip(), default[0] if default else "") for item in items]
    if isinstance(default, bool):
        return _TRUTH[text.lower()]
    value = type(default)(text)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(text)
    return value
