"""The one reader behind every command and notebook."""

import csv
import os
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from histsim.files.cells import MISSING
from histsim.files.data_rows import Body
from histsim.files.formats import Sheet, open_sheets
from histsim.files.header import find_column, find_header, listing, rows_with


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
        source = _choose(open_sheets(Path(path), needed, encoding, separator, sheet), needed)
        if header_row is None:
            header_row = find_header(source.head, needed)
        elif not 0 <= header_row <= len(source.head):
            raise ValueError(f"--header-row must be from 0 to {len(source.head)}.")
        body = Body(source, header_row)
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
    fitting = [sheet for sheet in filled if rows_with(sheet.head, needed)]
    if len(choice := fitting or filled) > 1:
        raise ValueError(
            f"{'Several sheets have' if fitting else 'No sheet has'} the columns named. "
            f"Pass --sheet to choose among {listing([sheet.name for sheet in choice], 30)}."
        )
    return choice[0]
