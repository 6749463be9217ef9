"""Every file format becomes delimited UTF-8 text, so that one parser serves them all."""

import csv
import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import chardet

from histsim.files import workbook
from histsim.files.arff import arff_rows
from histsim.files.header import rows_with
from histsim.settings import SettingError, listing, setting

MAX_BYTES = 1_000_000_000  # also after unpacking
MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_SHEET_CELLS = 50_000_000  # a sheet is held as a full rectangle, empty cells included

_HEAD_ROWS, _HEAD_BYTES, _SNIFF_CHARACTERS = 200, 4_000_000, 20_000
_GZIP, _ZIP, _XLS = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BARE_FORMULA = rb'<c (?![^>]*t="str")[^>]*><f[^<]*(</f>)?(<v ?/>|<v></v>)?</c>'
_PERCENT_STYLE = rb'formatCode="[^"]*%|<cellXfs.*<xf numFmtId="(9|10)"'


class SkippedRows:
    """The row numbers that ``skip_rows`` lists, as in ``1-8`` or ``1,3-4``."""

    def __init__(self, written: str) -> None:
        tight = re.sub(r"\s*([-,])\s*", r"\1", written.strip())
        self.parts = [part for part in tight.split(",") if part]
        matches = [re.fullmatch(r"([1-9]\d{0,8})(?:-(\d{1,9}))?", part) for part in self.parts]
        self.runs = [range(int(ends[1]), int(ends[2] or ends[1]) + 1) for ends in matches if ends]
        if len(self.runs) < len(self.parts) or not all(self.runs):
            raise SettingError("skip_rows", f"List rows from 1, as in 1-8 or 3,4; not {written!r}.")

    def __contains__(self, number: int) -> bool:
        return any(number in run for run in self.runs)

    def remedy(self, first: int, last: int) -> str:
        """The sentence that tells how to skip these rows too."""
        run = str(first) if first == last else f"{first}-{last}"
        rows = f"row {run} holds" if first == last else f"rows {run} hold"
        return f"If {rows} no data, pass {setting('skip_rows', ','.join([*self.parts, run]))}."


@dataclass
class Sheet:
    """One table of a file, with LF line ends."""

    data: bytes
    separator: str = ","
    name: str = ""
    text_columns: Sequence[str] = ()  # those that the format itself declares as categories
    notes: Sequence[str] = ()
    header_row: int | None = None  # if the format itself declares it

    def rows(self, lines: Iterable[str], strict: bool = False) -> Iterator[list[str]]:
        """Split some of this sheet's lines into cells."""
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)

    def without(self, skipped: SkippedRows) -> "Sheet":
        """The sheet with these rows emptied, so that the others keep their numbers."""
        if not skipped.runs:
            return self
        stream, kept, start = io.BytesIO(self.data), [], 0
        rows = islice(self.rows(map(bytes.decode, stream)), max(run[-1] for run in skipped.runs))
        for number, _ in enumerate(rows, 1):
            kept.append(b"\n" if number in skipped else self.data[start : stream.tell()])
            start = stream.tell()
        return replace(self, data=b"".join([*kept, stream.read()]))

    @cached_property
    def head(self) -> list[list[str]]:
        """The first rows, which settle the header and the decimal mark; empty lines are extra."""
        stream, rows, n_filled = io.BytesIO(self.data), [], 0
        for row in self.rows(map(bytes.decode, stream)):
            check_limit(len(row), MAX_COLUMNS, "columns")
            rows.append([cell.strip() for cell in row])
            n_filled += bool(row)
            if n_filled > _HEAD_ROWS or stream.tell() > _HEAD_BYTES:
                break
        return rows


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise ValueError(f"It has more than {limit:,} {what}, which is the limit.")


def open_sheets(
    path: Path,
    needed: Sequence[str],
    encoding: str | None,
    separator: str | None,
    sheet: str | None,
    skipped: SkippedRows,
) -> list[Sheet]:
    """The file's tables. Its content, not its name, tells the format."""
    check_limit(path.stat().st_size, MAX_BYTES, "bytes")
    with path.open("rb") as stream:
        data = stream.read(None if path.is_file() else MAX_BYTES + 1)  # a pipe has no known size
    check_limit(len(data), MAX_BYTES, "bytes")
    if data.startswith(_GZIP):
        data = _unpack(data)
    if data.startswith((_ZIP, _XLS)):
        return _workbook(data, sheet)
    if sheet is not None:
        raise SettingError("sheet", "The file is not a workbook.")
    codec = encoding or _detect_encoding(data)
    try:
        text = data.decode(codec).removeprefix("\ufeff")
    except (LookupError, UnicodeError) as error:
        raise SettingError("encoding", f"The file cannot be read as {codec} ({error}).") from None
    sure = encoding or text.isascii() or codec.lower().startswith("utf")
    notes = [] if sure else [f"Read as {codec}; if letters look wrong, pass {setting('encoding')}."]
    del data
    text = text.replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    check_limit(text.count("\n"), MAX_ROWS, "rows")
    if re.search(r"^[ \t]*@relation\s", text[:100_000], re.IGNORECASE | re.MULTILINE):
        rows, categories = arff_rows(text)
        header_row = next((number for number, row in enumerate(rows, 1) if row), None)
        return [Sheet(workbook.as_csv(rows).encode(), ",", "", categories, notes, header_row)]
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator)
    separator = separator or _find_separator(text, needed, skipped)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise SettingError("separator", "It must be one character, 'tab' or 'space'.")
    if separator == " ":
        text = "\n".join(line.strip() for line in text.split("\n"))
    return [Sheet(text.encode(), separator, notes=notes)]


def _unpack(data: bytes) -> bytes:
    try:
        size = gzip.GzipFile(fileobj=io.BytesIO(data)).seek(MAX_BYTES + 1)  # costs no memory
        check_limit(size, MAX_BYTES, "bytes when unpacked")
        return gzip.decompress(data)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"It is a damaged gzip file ({error}).") from None


def _detect_encoding(data: bytes) -> str:
    # Among all encodings, a few accents in a table of numbers are nearly always guessed wrongly.
    usual = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
    found = chardet.detect(data, max_bytes=MAX_BYTES, include_encodings=usual)["encoding"]
    if found is None:
        raise ValueError(
            "It is not a workbook, nor plain text in UTF-8, UTF-16 or Windows-1252. "
            f"If it is text, pass {setting('encoding')}."
        )
    return found


def _find_separator(text: str, needed: Sequence[str], skipped: SkippedRows) -> str:
    numbered = enumerate(io.StringIO(text[:_HEAD_BYTES]), 1)
    kept = (line for number, line in numbered if number not in skipped)
    lines = "".join(islice(kept, _HEAD_ROWS + 1))[:_SNIFF_CHARACTERS].split("\n")
    if len(text) > _SNIFF_CHARACTERS and len(lines) > 1:
        lines.pop()  # it may be cut short
    # Only a separator that sets the named columns apart can be right. Spaces come last, because
    # they set apart every word of a title.
    named = [name for name in needed if not name.isdigit()]
    header_rows = {
        separator: found[0]
        for separator in ",;\t|"
        if (found := rows_with([line.replace('"', "").split(separator) for line in lines], named))
    }
    if len(header_rows) == 1:
        return next(iter(header_rows))
    spaced = rows_with([line.replace('"', "").split() for line in lines], named)
    start = max(header_rows.values(), default=spaced[0] if spaced else 1) - 1

    import clevercsv  # slow to import, and seldom needed

    dialect = clevercsv.Detector().detect("\n".join(lines[start:]), list(",;\t| "))
    if dialect is None:
        raise ValueError(f"Its separator is unclear; pass {setting('separator')}.")
    return dialect.delimiter or ","  # a single column has none


def _workbook(data: bytes, name: str | None) -> list[Sheet]:
    try:
        notes = _inspect(zipfile.ZipFile(io.BytesIO(data))) if data.startswith(_ZIP) else []
        program = [sys.executable, "-P", workbook.__file__]
        sheets = json.loads(
            subprocess.run(program, input=data, capture_output=True, check=True).stdout
        )
    except (subprocess.CalledProcessError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise ValueError("It is damaged, protected by a password or not a workbook.") from None
    chosen = [n for n in sheets if name is None or n.strip().lower() == name.strip().lower()]
    if name and not chosen:
        raise SettingError("sheet", f"There is no sheet {name!r}, only {listing([*sheets], 30)}.")
    return [Sheet(sheets[n].encode(), name=n, notes=notes) for n in chosen]


def _inspect(archive: zipfile.ZipFile) -> list[str]:
    """Hold an xlsx file to the limits, and tell of cells that hold other than what they show."""
    size = sum(part.file_size for part in archive.infolist())
    check_limit(size, MAX_BYTES, "bytes when unpacked")
    notes = set()
    for xml in map(archive.read, archive.namelist()):
        if corner := re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', xml[:4096]):
            columns = sum((letter - 64) * 26**k for k, letter in enumerate(corner[1][::-1]))
            check_limit(columns * int(corner[2]), MAX_SHEET_CELLS, "cells in a sheet's used range")
        if b"<f" in xml and re.search(_BARE_FORMULA, xml):
            notes.add(
                "The workbook has formulas with no stored value, which are read as missing. "
                "Saving it from a spreadsheet program stores their values."
            )
        if b"<cellXfs" in xml and re.search(_PERCENT_STYLE, xml):
            notes.add("A workbook's percentages are read as they are stored: 20% is 0.2.")
    return sorted(notes)
