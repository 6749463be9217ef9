"""A small program: a workbook on standard input becomes JSON of each sheet's name and CSV.

It runs apart from histsim because calamine can abort the whole process on a damaged file.
"""

import csv
import datetime
import io
import json
import sys
from typing import Any

import python_calamine as calamine


def as_csv(rows: list[list[Any]]) -> str:
    """Typed cells as the text that a user would have typed."""
    # calamine gives a timestamp at midnight as a bare date.
    for k in {k for row in rows for k, cell in enumerate(row) if type(cell) is datetime.datetime}:
        for row in rows:
            if type(row[k]) is datetime.date:
                row[k] = f"{row[k]} 00:00:00"
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_plain, row) for row in rows)
    return buffer.getvalue()


def _plain(cell: object) -> object:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # the label 3 is stored as 3.0
    return cell.replace("\r", "").replace("\0", "") if isinstance(cell, str) else cell


if __name__ == "__main__":
    book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {
        sheet.name: as_csv(book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False))
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    }
    print(json.dumps(sheets))
