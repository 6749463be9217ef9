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
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(_plain, row) for row in rows)
    return buffer.getvalue()


def _mend_times(rows: list[list[Any]]) -> list[list[Any]]:
    """calamine gives midnight as a bare date, and the clock time 24:00 as 1 January 1900."""
    for k, column in enumerate(zip(*rows, strict=True)):
        kinds = set(map(type, column))
        for row, cell in zip(rows, column, strict=True):
            if type(cell) is datetime.date and kinds & {datetime.datetime, datetime.time}:
                row[k] = cell = datetime.datetime.combine(cell, datetime.time())
            if type(cell) is datetime.datetime and cell.year == 1900 and datetime.time in kinds:
                row[k] = cell - datetime.datetime(1899, 12, 31)
    return rows


def _plain(cell: object) -> object:
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # the label 3 is stored as 3.0
    return cell.replace("\r", "").replace("\0", "") if isinstance(cell, str) else cell


if __name__ == "__main__":
    book = calamine.load_workbook(io.BytesIO(sys.stdin.buffer.read()))
    sheets = {
        sheet.name: as_csv(
            _mend_times(book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False))
        )
        for sheet in book.sheets_metadata
        if sheet.typ == calamine.SheetTypeEnum.WorkSheet
    }
    print(json.dumps(sheets))
