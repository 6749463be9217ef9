"""The one reader behind every command and notebook."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from histsim.checks import check_count
from histsim.files.cells import Meaning, decimal_mark, doubts, numeric_codes
from histsim.files.data_rows import Body
from histsim.files.formats import Sheet, SkippedRows, open_sheets
from histsim.files.header import find_column, find_header, listing, rows_with
from histsim.files.where import RowTest


def read_table(
    path: str | os.PathLike[str],
    needed: Sequence[str] = (),
    *,
    only: bool = False,
    text: Sequence[str] = (),
    labels: Sequence[str] = (),
    missing: Iterable[str] = (),
    keep_codes: Sequence[str] = (),
    skip_rows: str | None = None,
    where: Sequence[str] = (),
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook or ARFF, gzipped or not; ``docs/files.md`` has the forms.

    The ``needed`` columns locate the sheet and the header row, and come back spelt as given;
    ``only`` leaves out the others. ``labels`` come back as strings, and a number declared
    ``missing`` for all columns does not apply to them. In ``keep_codes`` such numbers stay, for the
    caller to count. The other keywords are the commands' options.

    Each column holds numbers or text, with NaN where missing. The index is the row's number in the
    file. ``attrs`` tells how it was read, and its ``notes`` are what the user should be told.
    Whatever is ambiguous raises a ``ValueError`` that names the option which settles it.

    >>> import histsim as hs
    >>> read_table(hs.datasets.path("nyc_wind"), ["Origin", "wind dir"], only=True).head(2)
      Origin  wind dir
    2    EWR     270.0
    3    EWR     250.0
    """
    missing = _strings(missing)
    try:
        skipped = SkippedRows(str(skip_rows or ""))
        sheets = open_sheets(Path(path), needed, encoding, separator, sheet, skipped)
        source = _choose([each.without(skipped) for each in sheets], needed)
        if header_row is None:
            header_row = source.header_row or find_header(source.head, needed)
        check_count(header_row, "--header-row", most=len(source.head), least=0)
        if header_row in skipped:
            raise ValueError("--header-row is among --skip-rows; both count from the file's top.")
        body = Body(source, header_row, skipped)
        spelling = {find_column(body.names, name): name for name in needed}
        if len(spelling) < len(set(needed)):
            raise ValueError(f"Two of {listing(needed)} name the same column.")
        meanings = _meanings(body, text, labels, missing, keep_codes, decimal)
        others = set() if only else set(body.names[body.has_row_names :])
        wanted = [name for name in body.names if name in spelling or name in others]
        table = _parse(body, wanted, meanings, _strings(where), missing)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{Path(path).name}: {error}") from None
    unused = [name for name in body.unnamed if name in table and name not in spelling]
    table = table.drop(columns=[name for name in unused if table[name].isna().all()])
    names = {name: spelling.get(name, name) for name in table}
    table = table.rename(columns=names)
    table.attrs = {
        "notes": [*source.notes, *body.notes],
        "header_row": header_row,
        "width": body.width,
        "missing": {names[name]: meanings[name].codes for name in names if meanings[name].codes},
        "text": [names[name] for name in names if meanings[name].as_written],
    }
    return table


def _strings(given: Any) -> list[str]:
    """In a notebook, one value is easily given in place of a list."""
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(each) for each in (given if several else [given]) if each != ""]


def _meanings(
    body: Body, text: Any, labels: Any, missing: Any, keep_codes: Any, decimal: str | None
) -> dict[str, Meaning]:
    """How the options, and the first rows, say that each column is to be read."""
    written, labelled, coded = (
        {find_column(body.names, name) for name in _strings(names)}
        for names in ([*_strings(text), *body.sheet.text_columns], labels, keep_codes)
    )
    as_text = written | labelled
    codes: dict[str, list[str]] = {name: [] for name in body.names}
    for code in map(str.strip, missing):
        if parts := re.fullmatch(r"(.*\w.*)=(.*)", code):
            codes[find_column(body.names, parts[1].strip())].append(parts[2].strip())
        else:  # a number such as 0 may mean "no reading", and yet be a fine label
            for name in codes.keys() - (labelled - coded) if numeric_codes([code]) else codes:
                codes[name].append(code)
    if decimal not in (None, ".", ","):
        raise ValueError("--decimal must be '.' or ','.")
    rows = (zip(body.names, row, strict=False) for row in body.sample.values())
    cells = (cell for row in rows for name, cell in row if name not in as_text)
    mark = decimal or decimal_mark(cells, point_by_default=body.sheet.separator != ";")
    remedies = body.remedies()
    return {
        name: Meaning(name in as_text, name in written, codes[name], name in coded, mark, remedies)
        for name in body.names
    }


def _parse(
    body: Body, wanted: list[str], meanings: dict[str, Meaning], where: Any, missing: Any
) -> pd.DataFrame:
    """The wanted columns of the rows that pass the tests."""
    tests = [RowTest.parse(test, body.names) for test in where]
    read = {name: meanings[name] for name in [*wanted, *(test.column for test in tests)]}
    raw = body.parse(read, strings={test.column for test in tests if not test.is_ordering})
    for test in tests:  # first, so that a word in a row that goes does not matter
        doubtful = [] if test.column in wanted else numeric_codes(missing)
        passing = test.passes(raw[test.column], meanings[test.column], doubtful)
        body.notes.append(
            f"--where {test.written!r} left out {(~passing).sum():,} of {len(raw):,} rows."
        )
        raw = raw[passing]
    table = pd.DataFrame({name: meanings[name].of(raw[name]) for name in wanted}, raw.index)
    with_na = []
    for name in [name for name in wanted if table[name].dtype == object]:
        body.notes += doubts(table[name], meanings[name].as_text)
        if "NA" not in meanings[name].codes and (raw[name][table[name].isna()] == "NA").any():
            with_na.append(name)
    if with_na:
        names = listing(with_na)
        body.notes.append(f"NA was read as missing in {names}; --text keeps it as a name.")
    return table


def _choose(sheets: list[Sheet], needed: Sequence[str]) -> Sheet:
    filled = [sheet for sheet in sheets if any(map(any, sheet.head))]
    if not filled:
        raise ValueError("It is empty.")
    fitting = [sheet for sheet in filled if rows_with(sheet.head, needed)]
    if len(choice := fitting or filled) > 1:
        raise ValueError(
            f"{'Several sheets have' if fitting else 'No sheet has'} the columns named. "
            f"Pass --sheet to choose among {listing([sheet.name for sheet in choice], 30)}."
        )
    return choice[0]
