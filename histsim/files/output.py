"""Users' text stays text on a terminal and in a spreadsheet, and no output replaces an input."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from histsim.atomic import check_writable
from histsim.settings import setting

# Control codes, the marks that reorder a line, and what XML forbids.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"[-+]\d*\.?\d+([eE][-+]?\d+)?")

Paths = Iterable[str | os.PathLike[str] | None]


def printable(text: object) -> str:
    r"""The text with its control codes spelt out, for a terminal or a plot label.

    >>> print(printable("\x1b[31mZürich\n"))
    \x1b[31mZürich\n
    """
    return _UNPRINTABLE.sub(lambda code: ascii(code[0])[1:-1], str(text))


def csv_text(frame: pd.DataFrame) -> str:
    """CSV without the index, in which an apostrophe stops any cell from running as a formula.

    >>> print(csv_text(pd.DataFrame({"group": ["=1+1", "-3"], "shift": [-1.5, 2]})), end="")
    group,shift
    '=1+1,-1.5
    -3,2.0
    """
    columns = [
        column
        if pd.api.types.is_numeric_dtype(column)
        else column.map({cell: _inert(cell) for cell in column.dropna().unique()})
        for _, column in frame.items()
    ]
    header = [_inert(name) for name in frame.columns]
    return pd.concat(columns, axis=1).to_csv(index=False, header=header, lineterminator="\n")


def _inert(cell: object) -> str:
    text = printable(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def check_outputs(inputs: Paths, outputs: Paths, plot: str | None = None) -> None:
    """Refuse, before any work, an output that cannot be written or would replace another file."""
    if plot and Path(plot).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise ValueError(f"{setting('plot')} {plot!r} must end in .png, .svg or .pdf.")
    taken = [Path(path) for path in inputs if path]
    for output in (Path(path) for path in (*outputs, plot) if path):
        if output.is_dir():
            raise ValueError(f"Cannot write {str(output)!r}: it is a folder.")
        if not output.parent.is_dir():
            raise ValueError(f"Cannot write {str(output)!r}: its folder does not exist.")
        check_writable(output)
        for other in taken:
            linked = output.exists() and other.exists() and output.samefile(other)
            if linked or output.resolve() == other.resolve():
                raise ValueError(f"Writing {str(output)!r} would replace {str(other)!r}.")
        taken.append(output)
