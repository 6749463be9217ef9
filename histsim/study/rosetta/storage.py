"""How ROSETTA stores a table: each number as an integer with a fixed count of decimals."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_ROWS_INSPECTED = 10
_MOST_DECIMALS = 5


@dataclass(frozen=True)
class StoredTable:
    """A decision table as the program sees it."""

    values: NDArray[np.float64]  # whole numbers, or NaN; text is numbered as it first appears
    decimals: list[int]
    names: list[Any]  # the decision's comes last
    categories: list[list[Any]]  # of each text column, in the order of their numbers
    numeric: NDArray[np.bool_]
    y: NDArray[np.intp]
    classes: pd.Index  # numbers in order, text as it first appears

    @classmethod
    def read(cls, table: pd.DataFrame) -> Self:
        """Store a table whose last column is the decision."""
        table = pd.DataFrame(table).infer_objects()
        if min(table.shape) < 2:
            raise ValueError("table needs two rows, and a column before the decision.")
        *columns, decision = (column for _, column in table.items())
        if decision.isna().any():
            raise ValueError(f"The decision, {decision.name!r}, has missing values.")
        if pd.api.types.is_float_dtype(decision) and (decision % 1 != 0).any():
            raise ValueError(f"The last column, {decision.name!r}, is continuous, not a decision.")
        y, classes = pd.factorize(decision, sort=pd.api.types.is_numeric_dtype(decision))
        values, decimals = zip(*map(_store, columns), strict=True)
        numeric = np.array([pd.api.types.is_numeric_dtype(column) for column in columns])
        categories: list[list[Any]] = [
            [] if is_number else column.dropna().unique().tolist()
            for column, is_number in zip(columns, numeric, strict=True)
        ]
        names = table.columns.tolist()
        return cls(np.column_stack(values), list(decimals), names, categories, numeric, y, classes)

    @property
    def numbers(self) -> NDArray[np.float64]:
        """The values that can be cut: text counts as missing."""
        return np.where(self.numeric, self.values, np.nan)


def _store(column: pd.Series) -> tuple[NDArray[np.float64], int]:
    if not pd.api.types.is_numeric_dtype(column):
        return np.where(column.isna(), np.nan, pd.factorize(column)[0]), 0
    values = column.to_numpy(float, na_value=np.nan)
    written = [np.format_float_positional(value, trim="-") for value in values[:_ROWS_INSPECTED]]
    decimals = min(_MOST_DECIMALS, max(len(text.partition(".")[2]) for text in written))
    with np.errstate(over="ignore"):
        scaled = (values.astype(np.float32) * np.float32(10**decimals)).astype(float)
    if np.isinf(scaled).any():
        raise ValueError(f"Column {column.name!r} has values too large for ROSETTA's float32.")
    return np.copysign(np.floor(np.abs(scaled) + 0.5), scaled), decimals
