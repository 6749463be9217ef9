"""A table of text cells as HTML."""

import re
from html import escape
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex, to_rgb

from histsim.plots.style import VERDICT_COLOURS

SENTENCE_LENGTH = 40  # a longer cell is prose, which wraps
_MINUS = re.compile(r"^-(?=\d+\.\d+(?: ±|$))")  # of a result, not of a label such as -1 or -a


def as_html(cells: pd.DataFrame, index: bool) -> str:
    """Each row has one label, which the report keeps in view, and each cell names its column."""
    levels = [_parts(label) for label in cells.columns]
    corner = ", ".join(str(name) for name in cells.index.names if name is not None)
    head = []
    for depth in range(1, cells.columns.nlevels + 1):
        last = depth == cells.columns.nlevels
        row = f"<th>{escape(corner) if last else ''}</th>" if index else ""
        for label, span in groupby(levels, lambda parts: parts[:depth]):  # noqa: B023
            marks = f' colspan="{n}"' if (n := len(list(span))) > 1 else ""
            row += f"<th{marks}{_class(label[-1])}>{escape(label[-1])}</th>"
        head.append(f"<tr>{row}</tr>")
    prose = any(len(cell) > SENTENCE_LENGTH for cell in cells.to_numpy().flat)
    body, left = [], ' style="text-align: left"' * prose  # JupyterLab would set prose to the right
    for label, *values in cells.itertuples(name=None):
        row = f"<th{left}>{escape(', '.join(_parts(label)))}</th>" if index else ""
        for parts, value in zip(levels, values, strict=True):
            name = f' data-column="{escape(": ".join(parts))}"' if prose else ""
            tint = verdict_style(value) if parts[-1] == "verdict" else left
            row += f"<td{_class(parts[-1])}{tint}{name}>{escape(_MINUS.sub('−', value))}</td>"
        body.append(f"<tr>{row}</tr>\n")
    start = '<table class="prose">' if prose else "<table>"
    return f"{start}\n<thead>{''.join(head)}</thead>\n<tbody>\n{''.join(body)}</tbody></table>"


def verdict_style(verdict: str) -> str:
    """The attribute that tints a cell. JupyterLab keeps no style sheet of an untrusted notebook."""
    if verdict not in VERDICT_COLOURS:
        return ""
    tint = to_hex(tuple(0.78 + 0.22 * np.array(to_rgb(VERDICT_COLOURS[verdict]))))
    return f' style="background-color: {tint}; color: #1c2329"'


def _parts(label: object) -> list[str]:
    return [str(part) for part in label] if isinstance(label, tuple) else [str(label)]


def _class(column: str) -> str:
    return ' class="verdict"' if column == "verdict" else ""
