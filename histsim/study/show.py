"""How notebooks show tables and figures, and hand them to ``histsim reproduce``.

A named table or figure is written to disk only under ``histsim reproduce``, which sets
``HISTSIM_OUTPUT``. So experiments in JupyterLab never touch the reference results.
"""

import os
import re
from html import escape
from inspect import cleandoc, getsource
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from histsim.atomic import write_atomically
from histsim.files import csv_text, printable
from histsim.plots.style import render
from histsim.study import inputs


def table(
    frame: pd.DataFrame,
    name: str | None = None,
    decimals: int = 3,
    caption: str = "",
    key: str = "",
) -> None:
    """Show every row, rounded, so that nbval sees each number; ``name`` also saves a CSV.

    ``key`` says, in Markdown, what the columns and any blank cells mean.
    """
    shown, index = _rounded(frame, decimals)
    with pd.option_context("display.max_colwidth", None):
        plain, markup = shown.to_string(index=index), shown.to_html(index=index, border=0)
    html_table(markup, plain, name, caption, key)
    if name:
        save_table(frame, name, decimals, caption)


def html_table(markup: str, plain: str, name: str | None, caption: str, key: str) -> None:
    """Show a table that is already HTML, between its caption and its key."""
    if caption:
        html(f"<p><strong>{escape(caption)}</strong></p>", caption)
    html(markup, plain)
    if key:
        text(key)


def save_table(frame: pd.DataFrame, name: str, decimals: int = 3, caption: str = "") -> None:
    """Add a table to this run's results."""
    shown, index = _rounded(frame, decimals)
    flat = [": ".join(label) if isinstance(label, tuple) else label for label in shown]
    saved = shown.set_axis(flat, axis=1).reset_index(drop=not index, allow_duplicates=True)
    save(f"data/results/{name}.csv", csv_text(saved))


def figure(drawing: Figure, name: str, caption: str, alt: str = "") -> None:
    """Show a figure with its caption, and save it as ``figures/NAME.svg``.

    ``alt`` describes it to a reader who cannot see it; by default the caption does.
    """
    svg = render(drawing).decode()
    display({"image/svg+xml": svg, "text/plain": f"figures/{name}.svg"}, raw=True)
    html(f"<p><em>{escape(caption)}</em></p>", caption)
    save(f"figures/{name}.svg", svg)


def text(markdown: str) -> None:
    """Show prose that is true of any run. Pass users' words through ``literal``."""
    markdown = cleandoc(markdown)
    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def finding(markdown: str) -> None:
    """Show prose about the reference run's results. A changed run leaves it out."""
    if inputs.are_reference():
        text(markdown)


def literal(label: object) -> str:
    """A user's label as Markdown that reads as the label itself."""
    return re.sub(r"[^\w\s]|_", lambda mark: f"&#{ord(mark[0])};", printable(label))


def html(markup: str, plain: str) -> None:
    display({"text/html": _no_formulas(markup), "text/plain": plain}, raw=True)


def source(*functions: Any) -> None:
    """Show the code of functions, as part of the story."""
    code = "\n\n".join(map(getsource, functions))
    display({"text/markdown": f"```python\n{code}```", "text/plain": code}, raw=True)


def save(relative_path: str, content: str) -> None:
    """Add a file to this run's results."""
    if output := os.environ.get("HISTSIM_OUTPUT"):
        path = Path(output, relative_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)


def result_path(name: str) -> Path:
    """The CSV that another notebook saved: this run's, or else the stored one."""
    return Path(os.environ.get("HISTSIM_OUTPUT", ".."), "data", "results", f"{name}.csv")


def _no_formulas(html: str) -> str:
    """JupyterLab typesets ``$x$`` in any output, but not across the elements that this adds."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html)


def _rounded(frame: pd.DataFrame, decimals: int) -> tuple[pd.DataFrame, bool]:
    """The cells as text, and whether the index is worth showing."""
    index = not isinstance(frame.index, pd.RangeIndex)
    shown = frame.map(lambda cell: _format(cell, decimals)).rename(columns=printable)
    return shown.rename(index=printable) if index else shown, index


def _format(cell: object, decimals: int) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:z.{decimals}f}" if isinstance(cell, float) else printable(cell)
