"""A table of text cells as LaTeX that needs no package, and fits a page of the plain classes."""

import re
from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
import pandas as pd
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from numpy.typing import NDArray

# In the digits and lines of 8-point type, on the smallest page of `article`.
PAGE_WIDTH, PAGE_LINES, GAP = 80, 50, 1.42
WRAPS = 17  # a wider column may be broken into lines
_BREAK = "\N{ZERO WIDTH SPACE}"
_MARKS = {0.62: " .,:ilfj", 0.85: "cerstz_()", 1: "0123456789ago", 1.6: "mw%±→−-+<>=×"}
_WIDTHS = {mark: width for width, marks in _MARKS.items() for mark in marks}
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "-`'[*,"}  # else a ligature, or an argument of \\
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$"}
    | {'"': r"\texttt{\char34}", "∞": r"$\infty$", "→": r"$\to$", "★": r"$\star$", "′": "$'$"}
    | {"±": r"$\pm$", "×": r"$\times$", "⁻": "$^-$", _BREAK: r"\allowbreak{}"}
    | {mark: f"$^{digit}$" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
)
_NUMBER = re.compile(r"([<≤]? ?[-+−]?\d[\d,]*)([.\d]*(?:[%†]|×10\S+| ± [.\d]+)?)")
_CONTINUED = r"\emph{Continued from \tablename~\thetable}"
_TABLE = r"""\begin{table}[htbp]
\centering\fontsize{8}{9.5}\selectfont\tabcolsep=3pt
%s\par\smallskip
%s\par\smallskip
{\raggedright %s\par}
\end{table}
"""


def tables(cells: pd.DataFrame, name: str, caption: str, key: str) -> str:
    """One ``table`` for each part that fits a page. Each repeats the columns that name a row.

    Columns in which every cell is blank are left out.
    """
    if (filled := (cells != "").any().to_numpy()).any():
        cells = cells.loc[:, filled]
    heads, rows = np.array(cells.columns, str), np.array(cells, str)
    widths = np.array([_widths(head, rows[:, at]) for at, head in enumerate(heads)])
    lines = PAGE_LINES - max(len(head.split()) for head in heads) - len(caption + key) // 60
    sizes = widths[:, 0] + GAP
    naming = (n for n in (1, 2, 3) if not cells.iloc[:, :n].duplicated().any())
    n_labels = next((n for n in naming if sizes[:n].sum() < 60), 1)
    parts: list[str] = []
    for at in _fitting(sizes, PAGE_WIDTH, n_labels):
        some = rows[:, at]
        if parts:  # further columns need only the rows that have something in them
            some = some[(some[:, n_labels:] != "").any(axis=1)]
        parts += _tabulars(heads[at], some, widths[at], lines, n_labels - 1)
    label = re.sub(r"[^\w-]", "-", name, flags=re.ASCII)
    first = rf"\caption{{{_text(caption)}}}\label{{tab:{label}}}"
    return "".join(
        _TABLE % (_CONTINUED if later else first, part, _from_markdown(key))
        + "\\clearpage\n" * (later % 16 == 15)  # LaTeX can hold back only so many floats
        for later, part in enumerate(parts)
    )


def _tabulars(
    heads: NDArray, rows: NDArray, widths: NDArray, lines: int, n_grouping: int
) -> Iterator[str]:
    """These columns, on as many pages as they need. Those that wrap share the spare width.

    The first ``n_grouping`` name groups of rows. A page gives each group's name once.
    """
    least, most = widths.T
    spare = PAGE_WIDTH - (least + GAP).sum()
    given = least + (most - least) * np.clip(spare / ((most - least).sum() or 1), 0, 1)
    wraps = most - given > 0.01
    kinds, columns = zip(*map(_column, rows.T, np.where(wraps, given, 0)), strict=True)
    stacks = map(_stacked, heads, given)
    sides = ("r" if kind == "r" else "l" for kind in kinds)
    head = " & ".join(map(r"\shortstack[{}]{{\strut {}}}".format, sides, stacks))
    cells, wrapping = np.array(columns, object).T, np.flatnonzero(wraps)
    heights = [max([1, *(ceil(1.1 * _width(r[at]) / given[at]) for at in wrapping)]) for r in rows]
    pages = list(_fitting(heights, lines))
    evenly = list(
        _fitting(heights, min(lines, sum(heights) / len(pages) + max(heights, default=0)))
    )
    for page in min(evenly, pages, key=len):  # so that no page has just the last few rows
        shown, groups = cells[page], rows[page, :n_grouping]
        shown[1:, :n_grouping][np.logical_and.accumulate(groups[1:] == groups[:-1], axis=1)] = ""
        body = "".join(" & ".join(row) + " \\tabularnewline\n" for row in shown)
        ruled = "\\hline\n".join([f"{{{''.join(kinds)}}}\n", f"{head} \\\\\n", body, ""])
        yield rf"\begin{{tabular}}{ruled}\end{{tabular}}"


def _stacked(head: str, width: float) -> str:
    """A heading in as many lines as keep it from widening its column."""
    words = head.split()
    lines = _fitting([_width(word + " ") for word in words], width + _width(" "))
    return r"\\".join(_text(" ".join(words[at] for at in line)) for line in lines)


def _column(cells: NDArray, wrap_at: float) -> tuple[str, list[str]]:
    """A column's type and cells. Numbers line up at their decimal points."""
    if wrap_at:
        wrapped = [rf"\raggedright {_text(_broken(cell, _BREAK))}" for cell in cells]
        return f"p{{{wrap_at / 2:.1f}em}}", wrapped
    numbers = {cell: found.groups() for cell in cells if (found := _NUMBER.fullmatch(cell))}
    if 2 * len(numbers) <= len(set(cells) - {""}):
        return "l", list(map(_text, cells))
    longest, aligned = max((end for _, end in numbers.values()), key=_width), []
    for cell in cells:
        whole, end = numbers.get(cell, (cell, longest))
        padded = rf"{_text(whole)}\rlap{{{_text(end)}}}\phantom{{{_text(longest)}}}"
        aligned.append(padded if _width(end) < _width(longest) else _text(cell))
    return "r", aligned


def _text(words: str) -> str:
    """Escaped, and with a real minus where a hyphen opens a number."""
    return re.sub(r"(?<![^\s(\[])-(?=\.?\d)", "−", words).translate(_ESCAPES)


def _broken(words: str, mark: str) -> str:
    """With ``mark`` where a very long word, such as a path, may be broken."""
    return re.sub(r"\S{40,}", lambda word: re.sub(r"(?<=[-/#_(])", mark, word[0]), words)


def _widths(head: str, column: NDArray) -> tuple[float, float]:
    """The least width that a column can do with, and the most that it can use."""
    word = max(map(_width, ["", *head.split(), *_broken(" ".join(column), " ").split()]))
    parts = zip(*(found.groups() for found in map(_NUMBER.fullmatch, column) if found), strict=True)
    most = max([word, *map(_width, column), sum(max(map(_width, part)) for part in parts)])
    return min(most, max(1.1 * word, WRAPS)), most


def _width(text: str) -> float:
    return sum(1.55 if mark.isupper() else _WIDTHS.get(mark, 1.12) for mark in text)


def _fitting(
    sizes: Sequence[float] | NDArray, room: float, repeated: int = 0
) -> Iterator[list[int]]:
    """Runs of positions whose sizes fit the room. The first ``repeated`` stand in every run."""
    run = list(range(repeated))
    for at in range(repeated, len(sizes)):
        if len(run) > repeated and sum(sizes[each] for each in [*run, at]) > room:
            yield run
            run = list(range(repeated))
        run.append(at)
    yield run


def _from_markdown(key: str) -> str:
    """The words and formulas, without emphasis or links."""
    parser = MarkdownIt().use(dollarmath_plugin, allow_space=False, allow_digits=False)
    return "".join(
        f"${token.content}$" if token.type == "math_inline" else _text(token.content)
        for token in parser.parseInline(" ".join(key.split()))[0].children or []
    )
