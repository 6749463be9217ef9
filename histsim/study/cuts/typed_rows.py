"""A small table that a student types row by row, with one line of error for each kind of slip."""

from collections.abc import Sequence
from math import isfinite
from numbers import Real
from string import ascii_uppercase
from typing import Any

import pandas as pd

from histsim.columns import format_number
from histsim.settings import count, listing


def typed_tables(
    columns: Sequence[str], training_rows: Sequence[Any], test_rows: Sequence[Any]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The training rows, lettered, and the test rows, numbered. Classes become text.

    >>> training, test = typed_tables(["size", "class"], [[1, "a"], [2.5, "b"]], [[3, "b"]])
    >>> [*training.index, *test.index]
    ['A', 'B', 'test 1']
    """
    if list(columns[-1:]) != ["class"] or len(set(columns)) < len(columns):
        raise ValueError(f"The columns need different names, the last one 'class', not {columns}.")
    for kind, rows in ("Training", training_rows), ("Test", test_rows):
        if not rows:
            raise ValueError(f"There must be at least one {kind.lower()} row.")
        for number, row in enumerate(rows, 1):
            if problem := _problem(row, columns, training_rows[0]):
                raise ValueError(f"{kind} row {number}, {row!r}, {problem}.")
    if not any(map(_is_number, training_rows[0][:-1])):
        raise ValueError(f"None of {listing(columns[:-1])} holds numbers, so nothing can be cut.")
    n = len(training_rows)
    names = [*ascii_uppercase, *map(str, range(27, n + 1))][:n]
    names += [f"test {number}" for number in range(1, len(test_rows) + 1)]
    cells = [
        [cell if _is_number(cell) else str(cell) for cell in row[:-1]] + [str(row[-1])]
        for row in [*training_rows, *test_rows]
    ]
    table = pd.DataFrame(cells, pd.Index(names, name="row"), list(map(str, columns)))
    return table.iloc[:n], table.iloc[n:]


def as_typed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its numbers as text, so that none is shown rounded."""
    return table.map(lambda cell: format_number(cell) if _is_number(cell) else cell)


def _problem(row: Any, columns: Sequence[str], first_row: Any) -> str:
    if not isinstance(row, list | tuple):
        return "is not a list of values in square brackets"
    if len(row) != len(columns):
        return f"has {count(len(row), 'value')}, but needs one for each of {listing(columns)}"
    for name, cell, first in zip(columns, row, first_row, strict=True):
        if cell is None or not str(cell).strip() or (_is_number(cell) and not isfinite(cell)):
            return f"lacks a value for {name!r}"
        if name != "class" and _is_number(cell) != _is_number(first):
            mixed = f"has {cell!r} for {name!r}, where training row 1 has {first!r}"
            return f"{mixed}. A column holds only numbers or only text"
    return ""


def _is_number(cell: Any) -> bool:
    return isinstance(cell, Real) and not isinstance(cell, bool)
