"""The one reader behind every command and notebook."""

import csv
import io
import os
import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import repeat
from pathlib import Path

import pandas as pd

from histsim.files.cells import MISSING, decimal_mark, interpret, looks_numeric
from histsim.files.formats import Sheet, open_sheets
from histsim.files.header import column_names, find_column, find_header, listing, rows_with


def read_table(
    path: str | os.PathLike[str],
    needed: Sequence[str] = (),
    *,
    only: bool = False,
    text: Sequence[str] = (),
    missing: Collection[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook or ARFF, gzipped or not; ``docs/files.md`` has the forms.

    The ``needed`` columns locate the sheet and the header row, and come back spelt as given;
    ``only`` leaves out the others. ``text`` columns are kept as written, and ``missing`` adds codes
    for missing values. ``header_row`` counts from 1, and 0 means that there is no header.

    Each column holds numbers or text, with NaN where missing. The index is the row's number in the
    file, and ``attrs["notes"]`` lists what the user should be told. Whatever is ambiguous raises a
    ``ValueError`` that names the option which settles it.

    >>> import histsim as hs
    >>> read_table(hs.datasets.path("nyc_wind"), ["Origin", "wind dir"], only=True).head(2)
      Origin  wind dir
    2    EWR     270.0
    3    EWR     250.0
    """
    try:
        if decimal not in (None, ".", ","):
            raise ValueError("--decimal must be '.' or ','.")
        source = _choose(open_sheets(Path(path), encoding, separator, sheet), needed)
        if header_row is None:
            header_row = find_header(source.head, needed)
        elif not 0 <= header_row <= len(source.head):
            raise ValueError(f"--header-row must be from 0 to {len(source.head)}.")
        body = _Body(source, header_row)
        spelling = {find_column(body.names, name): name for name in needed}
        if len(spelling) < len(set(needed)):
            raise ValueError(f"Two of {listing(needed)} name the same column.")
        as_text = {find_column(body.names, name) for name in text} | set(source.text_columns)
        codes = MISSING | {str(code).strip() for code in missing}
        table = body.parse(spelling if only else body.names, as_text, codes, decimal)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{Path(path).name}: {error}") from None
    unused = [name for name in body.unnamed if name in table and name not in spelling]
    table = table.drop(columns=[name for name in unused if table[name].isna().all()])
    table = table.rename(columns=spelling)
    table.attrs["notes"] = [*source.notes, *body.notes]
    return table


def _choose(sheets: list[Sheet], needed: Sequence[str]) -> Sheet:
    filled = [sheet for sheet in sheets if any(map(any, sheet.head))]
    if not filled:
        raise ValueError("It is empty.")
    fitting = [sheet for sheet in filled if rows_with(sheet.head, needed)] or filled
    if len(fitting) > 1:
        raise ValueError(f"Pass --sheet to choose among {listing([s.name for s in fitting], 30)}.")
    return fitting[0]


class _Body:
    """The rows below a sheet's header, checked to line up with it."""

    def __init__(self, sheet: Sheet, header_row: int) -> None:
        self.sheet, self.first_row = sheet, header_row + 1
        self.sample = [row for row in sheet.head[header_row:] if any(row)]
        if not self.sample:
            raise ValueError("It has a header but no rows.")
        self.header = sheet.head[header_row - 1] if header_row else []
        named = max((k for k, cell in enumerate(self.header, 1) if cell), default=0)
        widths = Counter(map(len, self.sample))
        fits = not header_row or len(self.header) not in widths
        self.width = max(named, widths.most_common(1)[0][0]) if fits else len(self.header)
        cells = (self.header + [""] * self.width)[: self.width]
        self.names = column_names(cells)
        self.unnamed = [name for name, cell in zip(self.names, cells, strict=True) if not cell]

        self.notes = []
        if not header_row:
            self.notes.append(f"No header: the columns are column1 to column{self.width}.")
        elif any(map(any, sheet.head[: header_row - 1])):
            self.notes.append(f"Row {header_row} is the header; the rows above it were skipped.")
        stream = io.BytesIO(sheet.data)
        above = csv.reader(
            map(bytes.decode, stream), delimiter=sheet.separator, skipinitialspace=True
        )
        for _ in range(header_row):
            next(above)
        self.data = self._without_totals(stream.read())

    def _without_totals(self, data: bytes) -> bytes:
        end = len(data.rstrip(b" \n" + self.sheet.separator.encode()))
        start = data.rfind(b"\n", 0, end) + 1
        label = re.match(rb"\W*(grand )?(total|sum)s?[: \"]*[,;\t| ]", data[start:end], re.I)
        if label and start and b"\n" + label[0] not in b"\n" + data[:start]:
            self.notes.append("The last row holds totals and was left out.")
            return data[:start]
        return data[: data.find(b"\n", end) + 1 or None]

    def _empty_rows(self) -> list[int]:
        """Their numbers. Refuses a row of another width, which pandas would pad or cut."""
        separator = self.sheet.separator.encode()
        gaps = self.width - 1
        plain = separator != b" " and b'"' not in self.data
        if (
            plain
            and not re.search(rb"\n[ ,;\t|]*\n", b"\n" + self.data)
            and set(map(bytes.count, io.BytesIO(self.data), repeat(separator))) == {gaps}
        ):
            return []  # the usual case, seen without splitting any row
        empty, number = [], self.first_row - 1
        try:
            for number, row in enumerate(self.sheet.rows(self.data, strict=True), self.first_row):
                if not "".join(row).strip():
                    empty.append(number)
                elif len(row) != self.width:
                    raise ValueError(self._misfit(number, len(row), self.width))
        except csv.Error as error:
            raise ValueError(f"Row {number + 1} has a stray quotation mark ({error}).") from None
        return empty

    def _misfit(self, number: int, cells: int, expected: int) -> str:
        return (
            f"Row {number} has {cells} cell{'s' * (cells != 1)}, not {expected}. Mend or remove "
            f"it; or pass --separator if {self.sheet.separator!r} is wrong, or --header-row."
        )

    def parse(
        self, wanted: Collection[str], text: set[str], missing: Collection[str], mark: str | None
    ) -> pd.DataFrame:
        empty = self._empty_rows()
        mark = mark or decimal_mark(cell for row in self.sample for cell in row)
        beyond = self.names[len(self.header) :] if self.header else []
        # pandas reads plain numbers quickly; the rest, and 1.234 among semicolons, are ours.
        doubtful = mark is None and self.sheet.separator == ";"
        ours = set(text)
        for name, cells in zip(self.names, zip(*self.sample, strict=False), strict=False):
            filled = [cell for cell in cells if cell not in missing]
            if not all(map(looks_numeric, filled)) or (doubtful and "." in "".join(filled)):
                ours.add(name)
        # A first line of full width stops pandas from taking the width from an empty row.
        ruler = self.sheet.separator.join("x" * self.width).encode() + b"\n"
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            table = pd.read_csv(
                io.BytesIO(ruler + self.data),
                sep=self.sheet.separator,
                decimal=mark or ".",
                header=0,
                names=self.names,
                usecols=list({*wanted, *beyond}),
                index_col=False,
                dtype=dict.fromkeys(ours, object),
                na_values=list(missing),
                keep_default_na=False,
                skipinitialspace=True,
                skip_blank_lines=False,
            )
        table.index += self.first_row
        table = table.drop(index=empty) if empty else table
        for name in beyond:  # such as R's row names, which shift every column
            if (number := table[name].first_valid_index()) is not None:
                raise ValueError(self._misfit(number, self.width, len(self.header)))
        columns = {}
        for name in (name for name in self.names if name in wanted):
            columns[name] = table[name]
            if table[name].dtype.kind not in "if":
                values = interpret(table[name], name, missing, mark, name in text)
                columns[name] = pd.Series(values, table.index, values.dtype)
        return pd.DataFrame(columns, table.index, copy=False)
