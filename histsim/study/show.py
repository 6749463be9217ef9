"""How notebooks show tables and figures, and hand them to ``histsim reproduce``.

A named table or figure is written to disk only under ``histsim reproduce``, which sets
``HISTSIM_OUTPUT``. So experiments in JupyterLab never touch the reference results.
"""

import os
import re
from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure

from histsim.atomic import write_atomically
from histsim.files import csv_text, printable
from histsim.plots.style import render


def table(frame: pd.DataFrame, name: str | None = None, decimals: int = 3) -> None:
    """Show every row, rounded, so that nbval sees each number; ``name`` also saves a CSV."""
    index = not isinstance(frame.index, pd.RangeIndex)
    shown = frame.map(lambda cell: _format(cell, decimals)).rename(columns=printable)
    shown = shown.rename(index=printable) if index else shown
    with pd.option_context("display.max_colwidth", None):
        views = {
            "text/plain": shown.to_string(index=index),
            "text/html": _no_formulas(shown.to_html(index=index, border=0)),
        }
    display(views, raw=True)
    if name:
        flat = [": ".join(label) if isinstance(label, tuple) else label for label in shown]
        saved = shown.set_axis(flat, axis=1).reset_index(drop=not index, allow_duplicates=True)
        save(f"data/results/{name}.csv", csv_text(saved))


def figure(drawing: Figure, name: str, caption: str) -> None:
    """Show a figure with its caption, and save it as ``figures/NAME.svg``."""
    svg = render(drawing).decode()
    display({"image/svg+xml": svg, "text/plain": f"figures/{name}.svg"}, raw=True)
    html = _no_formulas(f"<p><em>{escape(caption)}</em></p>")
    display({"text/html": html, "text/plain": caption}, raw=True)
    save(f"figures/{name}.svg", svg)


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


def _format(cell: object, decimals: int) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:z.{decimals}f}" if isinstance(cell, float) else printable(cell)
