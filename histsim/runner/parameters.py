"""A notebook's parameters, and the values that ``-p NAME VALUE`` gives them."""

import ast
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from nbformat import NotebookNode

from histsim.runner.cells import INJECTED, tags
from histsim.study import inputs


class Setting:
    """The parameters of one notebook in one run.

    Of all their ``values``, the ``injected`` ones are those that the notebook's own cell does not
    already give, and the ``changes`` are those that are not the reference run's.
    """

    def __init__(self, name: str, notebook: NotebookNode, given: dict[str, str]) -> None:
        # Values that an earlier run injected would override the notebook's own cell unnoticed.
        notebook.cells = [cell for cell in notebook.cells if INJECTED not in tags(cell)]
        self.notebook, cell = notebook, defaults(notebook)
        # `target` is a column of the user's table, and means nothing to a notebook without it.
        if (tables := {"file", "sets"} & set(given)) and tables.isdisjoint(cell):
            given.pop("target", None)
        try:
            reference = inputs.reference(name)
        except FileNotFoundError:  # a user's own notebook
            reference = {}
        usual = cell | reference
        self.values = dict(cell)
        for key in cell:
            if key in given or cell[key] != usual[key]:
                self.values[key] = inputs.convert(key, given.get(key, cell[key]), usual[key])
        inputs.check(self.values, reference)
        self.injected = {k: v for k, v in self.values.items() if k in given and v != cell[k]}
        self.changes = {k: v for k, v in self.values.items() if v != usual[k]}


def defaults(notebook: NotebookNode) -> dict[str, Any]:
    """The assignments in the cell tagged ``parameters``; any but a literal stays an expression."""
    cells = [cell for cell in notebook.cells if inputs.PARAMETERS_CELL in tags(cell)]
    try:
        statements = [statement for cell in cells for statement in ast.parse(cell.source).body]
    except SyntaxError as error:
        raise ValueError(f"A parameter is not Python ({error.msg}): {error.text}") from None
    return {
        ast.unparse(target): _literal(each.value)
        for each in statements
        if isinstance(each, ast.Assign | ast.AnnAssign) and each.value
        for target in (each.targets if isinstance(each, ast.Assign) else [each.target])
    }


def settings(notebooks: Mapping[str, NotebookNode], given: Mapping[str, str]) -> dict[str, Setting]:
    """Give each notebook those of the values that it declares."""
    known = sorted({key for notebook in notebooks.values() for key in defaults(notebook)})
    for key in given:
        if key not in known:
            near = get_close_matches(key, known)
            hint = f"Did you mean {' or '.join(near)}?" if near else f"They have: {known}."
            raise ValueError(f"None of these notebooks has a parameter {key!r}. {hint}")
    return {name: Setting(name, notebook, dict(given)) for name, notebook in notebooks.items()}


def _literal(expression: ast.expr) -> Any:
    try:
        return ast.literal_eval(expression)
    except ValueError:
        return expression
