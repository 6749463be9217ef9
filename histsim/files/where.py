"""Tests of one column against one value, such as ``speed>0.5``. They are never run as code."""

import operator
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from histsim.files.cells import Meaning, distinct_cells, is_list, looks_numeric, number_in
from histsim.files.header import find_column
from histsim.settings import blame, listing, setting, time_remedy
from histsim.time_columns import DAY, DURATION, century_doubt, seconds, time_form
from histsim.type_inference import TRUTHS, tidy

_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DAY_OR_CLOCK = r"\d{4}[-/.]\d\d?[-/.]\d|\d+:\d\d"
_EXACT = 2**53  # larger whole numbers, such as tags, differ in digits that a float loses


class RowTest:
    @blame("where")
    def __init__(self, written: str, names: list[str]) -> None:
        # A column's own name may hold a sign, as in "age>65=yes".
        own = max((name for name in names if written.startswith(name)), key=len, default="")
        pattern = (
            rf"({re.escape(own)}(?=\s*[!<>=]) | [^<>=]+?) \s* (!=|<=|>=|==|[=<>]) (?![<>=]) (.*)"
        )
        if not (parts := re.fullmatch(pattern, written, re.VERBOSE)):
            raise ValueError(f"{written!r} must be a column, = != < <= > or >=, a value.")
        self.written, self.column, self.sign = written, find_column(names, parts[1]), parts[2]
        self.value = tidy(re.sub(r"""^(['"])(.*)\1$""", r"\2", parts[3].strip()))
        self.quoted = bool(re.fullmatch(r"""'[^']*'|"[^"]*\"""", parts[3].strip()))

    @property
    def needs_text(self) -> bool:
        """Whether the cells are needed as written, even if all are numbers."""
        exact = "," not in self.value and abs(number_in(self.value, ".")) < _EXACT
        return bool(self.value) and not exact and self.sign not in _ORDER

    @blame("where")
    def check(self, column: pd.Series, mark: str | None) -> None:
        """Refuse a value that cannot mean what it seems to, in view of the whole column."""
        text = "".join(map(str, column.unique())) if {*"%,"} & {*self.value} else ""
        if "%" in self.value and "%" not in text and looks_numeric(self.value):
            raise ValueError(
                f"{self.written!r} has a % sign, but no cell has. Write the number as the file "
                f"stores it (a workbook's 20% is 0.2): {listing(column[:3].tolist())}."
            )
        mark = mark if "," in text else None  # among whole numbers, 1,2 is no fraction
        if self.sign not in _ORDER and not self.quoted and is_list(self.value, [column], mark):
            raise ValueError(
                f"{self.written!r} seems to list values, but a test takes one. Give a test with != "
                "for each value to leave out. If it is one value, put it in quotation marks."
            )

    @blame("where")
    def passes(self, column: pd.Series, meaning: Meaning, doubtful: list[str]) -> np.ndarray:
        """Which rows pass. It is an error if none does.

        The ``doubtful`` codes for missing values may have been meant for other columns only.
        """
        meaning = replace(meaning, keeps_numbers=False)
        passing = self._passes(column, meaning)
        heeds_gaps = self.sign in _ORDER or not self.value
        for code in doubtful if heeds_gaps else []:
            others = replace(meaning, codes=list(Counter(meaning.codes) - Counter([code])))
            if (self._passes(column, others) != passing).any():
                raise ValueError(
                    f"{setting('missing', [code])} would also hit {code} in {self.column!r}. "
                    f"In its place, pass {setting('missing', [f'COL={code}'])} for each column "
                    "where it is a code."
                )
        if not passing.any():
            seen = listing(column.dropna().unique().tolist())
            raise ValueError(f"No row is left after {self.written!r}; it met {seen}.")
        return passing

    def _passes(self, column: pd.Series, meaning: Meaning) -> np.ndarray:
        words = replace(meaning, as_text=True)
        if not self.value and self.sign not in _ORDER:
            return words.of(column).isna().to_numpy() != (self.sign == "!=")
        # In a file with decimal commas, a test's 1,200 could be either number.
        bound = np.nan if meaning.mark == "," and "," in self.value else number_in(self.value, ".")
        if self.sign in _ORDER:
            values = replace(meaning, as_text=False).of(column) if np.isfinite(bound) else None
            if values is not None and values.dtype != object:
                return _ORDER[self.sign](values.to_numpy(), bound)
            if times := self._times(column, words):
                return _ORDER[self.sign](*times)
            raise ValueError(
                f"In {self.written!r}, both sides of {self.sign} must be numbers, such as 0.5, or "
                f"times, such as 2024-06-30. The column holds {listing(column[:3].tolist())}."
            )
        return self._equal(column, words, bound) != (self.sign == "!=")

    def _equal(self, column: pd.Series, meaning: Meaning, bound: float) -> np.ndarray:
        """A code for no value is found like any other, and a stray word does no harm."""
        if column.dtype != object:
            return column.to_numpy() == bound
        rows, cells = distinct_cells(column)
        same = np.array([cell == self.value for cell in cells])
        if meaning.as_written:
            return same[rows]
        if times := self._times(column, meaning):
            return same[rows] | operator.eq(*times)
        if re.match(_DAY_OR_CLOCK, self.value) and not same.any():
            raise ValueError(
                f"{self.written!r} tests a time, but the column has {listing(cells, 3)}."
            )
        if truth := TRUTHS.get(self.value):
            same = np.array([TRUTHS.get(cell) == truth for cell in cells])
        elif abs(bound) < _EXACT and not meaning.time_format:
            same |= meaning.numbers(column, rows, cells, skip_words=True) == bound
        return same[rows]

    def _times(self, column: pd.Series, meaning: Meaning) -> tuple[np.ndarray, float] | None:
        """Both sides in seconds, if they are times. A date alone stands for its whole day."""
        value = pd.Series([self.value], name=self.column)
        if not re.match(_DAY_OR_CLOCK, self.value) or not (form := time_form(value)):
            return None
        column = meaning.of(column)
        own = meaning.time_format or time_form(column, time_remedy())
        if not own or (own == DURATION) != (form == DURATION):
            return None
        found = seconds(column, own, time_remedy())
        if doubt := century_doubt(found, own, self.column):
            raise ValueError(doubt)
        bound = seconds(value, form, "Mend the test")[0]
        return found if ":" in self.value else found // DAY * DAY, bound
