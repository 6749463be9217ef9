"""``--where``: tests of one column against one value. They are parsed, never run as code."""

import operator
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from histsim.files.cells import Meaning, distinct_cells, numeric_codes
from histsim.files.header import find_column, listing

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DATE = r"\d{4}[-/]\d\d[-/]\d\d"


@dataclass
class RowTest:
    written: str
    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, written: str, names: list[str]) -> "RowTest":
        # A column's own name may hold a sign, as in "age>65=yes".
        own = max((name for name in names if written.startswith(name)), key=len, default="")
        pattern = (
            rf"({re.escape(own)}(?=\s*[!<>=]) | [^<>=]+?) \s* (!=|<=|>=|==|[=<>]) (?![<>=]) (.*)"
        )
        if not (parts := re.fullmatch(pattern, written, re.VERBOSE)):
            raise ValueError(f"--where {written!r} must be a column, = != < <= > or >=, a value.")
        value = re.sub(r"""^(['"])(.*)\1$""", r"\2", parts[3].strip())
        return cls(written, find_column(names, parts[1]), parts[2], value)

    @property
    def is_ordering(self) -> bool:
        return self.sign in _ORDER

    def passes(self, column: pd.Series, meaning: Meaning, doubtful: list[float]) -> np.ndarray:
        """Which rows of the column, not yet interpreted, pass. It is an error if none does.

        The ``doubtful`` codes for missing values may have been meant for other columns only.
        """
        if self.is_ordering:
            values = replace(meaning, as_text=False, keeps_numbers=True).of(column)
            passing = self._in_order(values)
            if len(clashes := values[passing & values.isin(doubtful)]):
                code = f"{clashes.iloc[0]:.10g}"
                raise ValueError(
                    f"--missing {code} would also make {code} in {self.column!r} fail --where. In "
                    f"its place, pass --missing COL={code} for each column where it is a code."
                )
            passing &= ~values.isin(numeric_codes(meaning.codes)).to_numpy()
        else:
            passing = self._equal(column, meaning) != (self.sign == "!=")
        if not passing.any():
            seen = listing(column.dropna().unique().tolist())
            raise ValueError(f"No row is left after --where {self.written!r}; it met {seen}.")
        return passing

    def _equal(self, column: pd.Series, meaning: Meaning) -> np.ndarray:
        codes, cells = distinct_cells(column)
        same = np.isin(cells, [self.value] if self.value else list(meaning.blanks))
        if not meaning.as_written:  # month=1 also finds 01 and 1.0
            plain = pd.Series(cells).str.replace(meaning.mark or ".", ".")
            numbers = pd.to_numeric(plain, errors="coerce")
            same |= (numbers == pd.to_numeric(self.value, errors="coerce")).to_numpy()
        return same[codes]

    def _in_order(self, values: pd.Series) -> np.ndarray:
        compare = _ORDER[self.sign]
        if values.dtype != object and pd.notna(bound := pd.to_numeric(self.value, errors="coerce")):
            return compare(values.to_numpy(), bound)
        # Dates with the year first are in order as text. The time of day plays no part.
        codes, days = pd.factorize(values.astype("string").str[:10])
        if not all(re.fullmatch(_DATE, day) for day in [self.value, *days]):
            raise ValueError(
                f"--where {self.written!r}: both sides of {self.sign} must be numbers, such as "
                f"0.5, or dates, such as 2024-06-30. The column holds {listing(list(days), 3)}."
            )
        day = self.value.replace("/", "-")
        return np.array([*(compare(d.replace("/", "-"), day) for d in days), False])[codes]
