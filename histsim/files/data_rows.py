"""The rows below a header: checked to line up with it, then parsed by pandas."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection
from itertools import repeat

import numpy as np
import pandas as pd

from histsim.files.cells import decimal_mark, doubts, interpret, looks_numeric
from histsim.files.formats import Sheet
from histsim.files.header import column_names

# Before pandas 3.1 the default parser can be off in the last digit.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


class Body:
    def __init__(self, sheet: Sheet, header_row: int) -> None:
        self.sheet, self.first_row = sheet, header_row + 1
        self.sample = [row for row in sheet.head[header_row:] if any(row)]
        if not self.sample:
            raise ValueError("It has a header but no rows.")
        self.header = sheet.head[header_row - 1] if header_row else []
        self.width = self._width()
        cells = (self.header + [""] * self.width)[: self.width]
        self.names = column_names(cells)
        self.unnamed = [name for name, cell in zip(self.names, cells, strict=True) if not cell]

        self.notes = []
        if not header_row:
            self.notes.append(f"No header: the columns are column1 to column{self.width}.")
        elif any(map(any, sheet.head[: header_row - 1])):
            self.notes.append(f"Row {header_row} is the header; the rows above it were skipped.")
        stream = io.BytesIO(sheet.data)
        above = sheet.rows(map(bytes.decode, stream))
        for _ in range(header_row):
            next(above)
        self.data = self._without_totals(stream.read())

    def parse(
        self, wanted: Collection[str], text: set[str], missing: Collection[str], mark: str | None
    ) -> pd.DataFrame:
        """The ``wanted`` columns, indexed by row number."""
        empty_rows = self._check_rows()
        cells = (cell for row in self.sample for cell in row)
        mark = mark or decimal_mark(cells, point_by_default=self.sheet.separator != ";")
        beyond = self.names[len(self.header) :] if self.header else []
        # pandas reads plain numbers quickly. Other columns come as strings, to be interpreted.
        strings = text | {
            name
            for row in self.sample
            for name, cell in zip(self.names, row, strict=False)
            if cell not in missing and (not looks_numeric(cell) or (not mark and "." in cell))
        }
        table = self._read({*wanted, *beyond}, strings, missing, mark)
        if surprises := {
            name
            for name, column in table.items()
            if name not in strings and (column.dtype.kind not in "if" or np.isinf(column).any())
        }:
            table[list(surprises)] = self._read(surprises, surprises, missing, mark)[
                list(surprises)
            ]
        if empty_rows:
            table = table.drop(index=empty_rows)
        for name in beyond:  # such as R's row names, which would shift every column
            if (number := table[name].first_valid_index()) is not None:
                raise self._misfit(number, self.width, len(self.header))
        for name in [name for name in table if name in strings | surprises]:
            values = interpret(table[name], name, missing, mark, name in text)
            table[name] = pd.Series(values, table.index, values.dtype)
            if values.dtype == object:
                self.notes += doubts(table[name], name in text)
        return table

    def _read(
        self, names: set[str], strings: set[str], missing: Collection[str], mark: str | None
    ) -> pd.DataFrame:
        # A first line of full width stops pandas from taking the width from an empty row.
        ruler = self.sheet.separator.join("x" * self.width).encode() + b"\n"
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                io.BytesIO(ruler + self.data),
                sep=self.sheet.separator,
                decimal=mark or ".",
                header=0,
                names=self.names,
                usecols=list(names),
                index_col=False,
                dtype=dict.fromkeys(strings, object),
                na_values=list(missing),
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                **_EXACT_FLOATS,
            )
        table.index += self.first_row
        return table

    def _width(self) -> int:
        """The header's, unless it or the rows alone end in spare separators."""
        widths = Counter(map(len, self.sample))
        if len(self.header) in widths:
            return len(self.header)
        last_named = max((k for k, cell in enumerate(self.header, 1) if cell), default=0)
        return max(last_named, widths.most_common(1)[0][0])

    def _without_totals(self, data: bytes) -> bytes:
        """Cut off the empty rows at the end, and a last row that alone is labelled Total."""
        separator = self.sheet.separator.encode()
        end = len(data.rstrip(b" \n" + separator))
        start = data.rfind(b"\n", 0, end) + 1
        totals = rb'(?i)\W*(grand )?(total|sum)s?[:" ]*' + re.escape(separator)
        label = re.match(totals, data[start:end])
        if label and start and not data.startswith(label[0]) and data.count(b"\n" + label[0]) == 1:
            self.notes.append("The last row holds totals and was left out.")
            return data[:start]
        return data[: data.find(b"\n", end) + 1 or None]

    def _check_rows(self) -> list[int]:
        """Refuse a row of another width, which pandas would pad or cut; number the empty ones."""
        separator = self.sheet.separator.encode()
        if separator != b" " and b'"' not in self.data:
            gaps = set(map(bytes.count, io.BytesIO(self.data), repeat(separator)))
            blank = rb"\n[ \t" + re.escape(separator) + rb"]*\n"
            if gaps == {self.width - 1} and not re.search(blank, b"\n" + self.data):
                return []  # the usual case, seen without splitting any row
        lines = io.TextIOWrapper(io.BytesIO(self.data), "utf-8", newline="")
        empty, number = [], self.first_row - 1
        try:
            for number, row in enumerate(self.sheet.rows(lines, strict=True), self.first_row):
                if not "".join(row).strip():
                    empty.append(number)
                elif len(row) != self.width:
                    raise self._misfit(number, len(row), self.width)
        except csv.Error as error:
            raise ValueError(
                f"Row {number + 1} has a stray quotation mark or a vast cell ({error})."
            ) from None
        return empty

    def _misfit(self, number: int, cells: int, expected: int) -> ValueError:
        return ValueError(
            f"Row {number} has {cells} cell{'s' * (cells != 1)}, not {expected}. Mend or remove "
            f"it; or pass --separator if {self.sheet.separator!r} is wrong, or --header-row."
        )
