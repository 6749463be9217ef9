"""The one reader behind every command and notebook."""

import csv
import os
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from histsim.checks import check_count
from histsim.files.cells import MISSING, Meaning, decimal_mark, doubts, is_list, numeric_codes
from histsim.files.data_rows import Body
from histsim.files.formats import Sheet, SkippedRows, open_sheets
from histsim.files.header import find_column, find_header, rows_with
from histsim.files.where import RowTest
from histsim.settings import SettingError, blame, listing, setting
from histsim.time_columns import fits

_COLUMNS_CODE = re.compile(r"(.*\w.*)=(.*)")


def read_table(
    path: str | os.PathLike[str],
    needed: Sequence[str] | Mapping[str, str | None] = (),
    *,
    only: bool = False,
    target: str | None = None,
    text: Sequence[str] = (),
    labels: Collection[str] = (),
    missing: Iterable[str] = (),
    keep_codes: Sequence[str] = (),
    own_codes: Mapping[str, Sequence[str]] | None = None,
    skip_rows: str | None = None,
    where: Sequence[str] = (),
    time_format: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook or ARFF, gzipped or not; ``docs/files.md`` has the forms.

    The ``needed`` columns locate the sheet and the header row, and come back spelt as given; as a
    mapping, it has for each the setting to blame if it is absent. ``only`` leaves out the others.
    ``labels`` come back as strings. A number declared ``missing`` for all columns spares them and
    the ``target``, which is the column of classes, or ``""`` for the last. In ``keep_codes`` such
    numbers stay, for the caller to count. ``own_codes`` has more, for needed columns by name, which
    are taken on trust. The other keywords are the commands' options.

    Each column holds numbers or text, with NaN where missing, and times stay text. The index is
    the row's number in the file. ``attrs`` has the ``notes`` for the user, the ``header_row`` (0
    for none), the file's ``width`` in columns, each column's ``missing`` codes, and the ``text``
    columns, which were kept as written. If there are any, it lists the columns that had ``percent``
    signs, and the file's ``times``, which fit the ``time_format``. Whatever is ambiguous raises a
    ``ValueError`` that names the setting which settles it.

    >>> import histsim as hs
    >>> read_table(hs.datasets.path("nyc_wind"), ["Origin", "wind dir"], only=True).head(2)
      Origin  wind dir
    2    EWR     270.0
    3    EWR     250.0
    """
    named: dict[str, Any] = dict(needed) if isinstance(needed, Mapping) else dict.fromkeys(needed)
    needed, missing = list(named), [code.strip() for code in _strings(missing)]
    try:
        if decimal not in (None, ".", ","):
            raise SettingError("decimal", "It must be '.' or ','.")
        skipped = SkippedRows(str(skip_rows or ""))
        sheets = open_sheets(Path(path), needed, encoding, separator, sheet, skipped)
        source = _choose([each.without(skipped) for each in sheets], needed)
        if header_row is None:
            header_row = source.header_row or find_header(source.head, named)
        check_count(header_row, setting("header_row"), most=len(source.head), least=0)
        if header_row in skipped:
            problem = f"It is among {setting('skip_rows')}; both count from the file's top."
            raise SettingError("header_row", problem)
        body = Body(source, header_row, skipped)
        spelling = dict(zip(find_columns(body.names, named), needed, strict=True))
        if len(spelling) < len(needed):
            raise ValueError(f"Two of {listing(needed)} name the same column.")
        written = {*find_columns(body.names, [*_strings(text), *source.text_columns], "text")}
        labelled, coded = ({*find_columns(body.names, each)} for each in (labels, keep_codes))
        last = ([name for name in body.names if name not in body.unnamed] or body.names)[-1]
        classes = find_columns(body.names, last if target == "" else target, "target")
        codes = _codes(body.names, missing, spared={*labelled, *classes} - coded)
        for name, given in spelling.items():
            codes[name] += (own_codes or {}).get(given, [])
        times = _times(body, time_format, spelling) if time_format else {}
        as_text = written | labelled | {name for name in times if times[name]}
        cells = (cell for n in body.names if n not in as_text for cell in body.first_cells[n])
        mark = decimal or decimal_mark(cells, point_by_default=source.separator != ";")
        patterns = dict.fromkeys(times, time_format)
        meanings = {
            n: Meaning(
                n in as_text, n in written, codes[n], n in coded, mark, patterns.get(n), body.advice
            )
            for n in body.names
        }
        others = set() if only else set(body.names[body.has_row_names :])
        wanted = [name for name in body.names if name in spelling or name in others]
        table, percent = _parse(body, wanted, meanings, _strings(where), missing)
    except SettingError as error:
        error.message = f"{Path(path).name}: {error}"
        raise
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
    found = {"percent": [names[name] for name in percent], "times": list(times)}
    table.attrs |= {key: columns for key, columns in found.items() if columns}
    return table


def find_columns(columns: Iterable[str], names: Any, named_by: str | None = None) -> list[str]:
    """The columns that one name or several mean. A wrong one is the fault of ``named_by``."""
    if isinstance(names, Mapping):  # each name with its own setting
        return [found for name in names for found in find_columns(columns, name, names[name])]
    with blame(named_by):
        return [find_column(columns, name) for name in _strings(names)]


def _strings(given: Any) -> list[str]:
    """In a notebook, one value is easily given in place of a list."""
    if isinstance(given, Mapping):
        raise ValueError(f"Give a list, such as ['speed=99'], and not the mapping {given!r}.")
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return [str(each) for each in (given if several else [given]) if each not in ("", None)]


def _codes(names: list[str], missing: list[str], spared: set[str]) -> dict[str, list[str]]:
    """Each column's codes for no value. A 0 may mean "no reading", and yet be a fine label."""
    codes: dict[str, list[str]] = {name: [] for name in names}
    for code in missing:
        if parts := _COLUMNS_CODE.fullmatch(code):
            codes[find_columns(names, parts[1].strip(), "missing")[0]].append(parts[2].strip())
        else:
            for name in codes.keys() - spared if numeric_codes([code]) else codes:
                codes[name].append(code)
    return codes


def _refuse_lists(missing: list[str], raw: pd.DataFrame, meanings: dict[str, Meaning]) -> None:
    for written in missing:
        code = parts[2].strip() if (parts := _COLUMNS_CODE.fullmatch(written)) else written
        names = [name for name in raw if code in meanings[name].codes]
        if names and is_list(code, [raw[name] for name in names], meanings[names[0]].mark):
            remedy = f"Give each by itself, as in {setting('missing', ['99', '999'])}"
            problem = f"{written!r} is in no cell that is read, and seems to list codes. {remedy}."
            raise SettingError("missing", problem)


def _times(body: Body, pattern: str, needed: Collection[str]) -> dict[str, bool]:
    """The columns that the pattern fits, and whether each must not be read as numbers.

    As a number, 20.10 would lose its month. Clock times lose nothing, and look like much else.
    """
    times = {}
    for name, cells in body.first_cells.items():
        column = pd.Series([cell for cell in cells if cell not in MISSING], dtype=object)
        if fits(column, pattern):
            times[name] = bool(re.search("%[mj]", pattern)) and fits(column, pattern, share=0.5)
        if name in needed and times.get(name) and re.fullmatch("%.[.,]%[dm]", pattern):
            # A workbook holds the number, whatever it shows; a file with 5.01 would write 5.10.
            ends = {re.split("[.,]", cell)[-1][:2] for cell in column}
            if "1" in ends and (body.sheet.name or any(end.startswith("0") for end in ends)):
                problem = "may be .10 that lost its zero. Write such dates as text, with .01 or .10"
                raise ValueError(f"In column {name!r}, .1 {problem}.")
    return times


def _parse(
    body: Body, wanted: list[str], meanings: dict[str, Meaning], where: Any, missing: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The wanted columns of the rows that pass the tests, and which of them had % signs."""
    tests = [RowTest(test, body.names) for test in where]
    read = {name: meanings[name] for name in [*wanted, *(test.column for test in tests)]}
    raw = body.parse(read, strings={test.column for test in tests if test.needs_text})
    for test in tests:
        test.check(raw[test.column], read[test.column].mark)
    _refuse_lists(missing, raw, read)
    for test in tests:  # first, so that a word in a row that goes does not matter
        doubtful = [code for code in missing if numeric_codes([code]) and test.column not in wanted]
        passing = test.passes(raw[test.column], meanings[test.column], doubtful)
        option = setting("where", [test.written])
        body.notes.append(f"{option} left out {(~passing).sum():,} of {len(raw):,} rows.")
        raw = raw[passing]
    table = pd.DataFrame({name: meanings[name].of(raw[name]) for name in wanted}, raw.index)
    with_na, percent = [], []
    for name in [name for name in wanted if raw[name].dtype == object]:
        gaps = table[name].isna()
        if table[name].dtype != object:
            percent += [name for cell in raw[name][~gaps][:1] if "%" in cell]
            continue
        body.notes += doubts(table[name], meanings[name].as_text)
        if "NA" not in meanings[name].codes and (raw[name][gaps] == "NA").any():
            with_na.append(name)
    if with_na:
        remedy = f"{setting('text')} keeps it as a name"
        body.notes.append(f"NA was read as missing in {listing(with_na)}; {remedy}.")
    return table, percent


def _choose(sheets: list[Sheet], needed: Sequence[str]) -> Sheet:
    filled = [sheet for sheet in sheets if any(map(any, sheet.head))]
    if not filled:
        raise ValueError("It is empty.")
    fitting = [sheet for sheet in filled if rows_with(sheet.head, needed)]
    if len(choice := fitting or filled) > 1:
        raise ValueError(
            f"{'Several sheets have' if fitting else 'No sheet has'} the columns named. "
            f"Pass {setting('sheet')}: one of {listing([sheet.name for sheet in choice], 30)}."
        )
    return choice[0]
