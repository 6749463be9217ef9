"""How notebooks show tables, figures and prose, and hand them to ``histsim reproduce``.

A named table or figure is written to disk only under ``histsim reproduce``, so experiments in
JupyterLab never touch the reference results. An output's metadata tells the report what it is.
"""

import io
import os
import re
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from inspect import cleandoc, getsource
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display
from matplotlib import rc_context
from matplotlib.figure import Figure
from PIL import Image

from histsim.atomic import write_atomically
from histsim.files import csv_text, printable
from histsim.plots.style import render
from histsim.study import latex, table_forms
from histsim.study.paths import ROOT, run_folder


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
        plain = shown.to_string(index=index)
    html_table(table_forms.as_html(shown.map(_with_powers), index), plain, name, caption, key)
    if name:
        save_table(frame, name, decimals, caption or name, key)


def html_table(markup: str, plain: str, name: str | None, caption: str, key: str) -> None:
    """Show a table that is already HTML, with its caption and key."""
    about = {"anchor": f"table-{name}" if name else "", "caption": printable(caption)}
    if caption:
        _caption(**about)
    _display("text/html", _no_formulas(markup), plain, kind="table", **about)
    if key:
        _display("text/markdown", cleandoc(key), cleandoc(key), kind="key")


def save_table(
    frame: pd.DataFrame, name: str, decimals: int = 3, caption: str = "", key: str = ""
) -> None:
    """Add a table to this run's results. Without a caption it is data, and is not for LaTeX."""
    shown, index = _rounded(frame, decimals)
    flat = [": ".join(label) if isinstance(label, tuple) else label for label in shown]
    saved = shown.set_axis(flat, axis=1).reset_index(drop=not index, allow_duplicates=True)
    save(f"data/results/{name}.csv", csv_text(saved))
    if caption and os.environ.get("HISTSIM_EXPORT"):
        labels = [label or "" for label in shown.index.names] if index else []
        cells = saved.set_axis(labels + flat, axis=1).map(_with_powers)
        save(f"tables/{name}.tex", latex.tables(cells, name, printable(caption), key))


def figure(drawing: Figure, name: str, caption: str, alt: str = "") -> None:
    """Show a figure with its caption, and save ``figures/NAME.svg``.

    ``alt`` describes it to a reader who cannot see it; by default the caption does.
    """
    save(f"figures/{name}.svg", render(drawing))
    about = {"anchor": f"figure-{name}", "caption": printable(caption)}
    views = {"image/png": _small_png(drawing), "text/plain": printable(alt or caption)}
    size = {"width": round(100 * drawing.get_figwidth())}
    display(views, metadata={"histsim": {"kind": "figure", **about}, "image/png": size}, raw=True)
    _caption(**about)
    if os.environ.get("HISTSIM_EXPORT"):
        save(f"figures/{name}.pdf", render(drawing, "pdf"))


def text(markdown: str) -> None:
    """Show computed prose. Pass users' words through ``literal``."""
    _display("text/markdown", cleandoc(markdown), cleandoc(markdown))


def literal(label: object) -> str:
    """A user's label as Markdown that reads as the label itself."""
    # JupyterLab would typeset even escaped dollars as a formula, but leaves code alone.
    marks = r"([$\\]+)|[^\w\s]|_"
    return re.sub(marks, lambda m: f"`{m[1]}`" if m[1] else f"&#{ord(m[0])};", printable(label))


def notes(messages: Iterable[str]) -> None:
    """Show the commands' notes as plain text."""
    if lines := [printable(message) for message in messages if message]:
        html("".join(f'<p class="note">{escape(line)}</p>' for line in lines), "\n".join(lines))


def html(markup: str, plain: str) -> None:
    _display("text/html", _no_formulas(markup), plain)


def source(*functions: Any) -> None:
    """Show the code of functions, as part of the story."""
    code = "\n\n".join(map(getsource, functions))
    _display("text/markdown", f"```python\n{code}```", code)


def save(relative_path: str, content: str | bytes) -> None:
    """Add a file to this run's results."""
    if folder := run_folder():
        (folder / relative_path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / relative_path, content)
        with Path(os.environ["HISTSIM_SAVED"]).open("a", encoding="utf-8") as saved:
            print(relative_path, file=saved)


def leave_out(*tags: str) -> None:
    """Leave the cells with any of these tags out of this run's report. They are still run.

    Outside ``histsim reproduce`` it does nothing.
    """
    if run_folder():
        with Path(os.environ["HISTSIM_LEFT_OUT"]).open("a", encoding="utf-8") as left_out:
            left_out.writelines(f"{tag}\n" for tag in tags)


def result_path(name: str) -> Path:
    """The CSV that another notebook saved in this run; outside a run, the stored reference."""
    return (run_folder() or ROOT) / "data" / "results" / f"{name}.csv"


def _display(form: str, content: str, plain: str, **about: str) -> None:
    display(
        {form: content, "text/plain": plain},
        metadata={"histsim": about} if about else None,
        raw=True,
    )


def _small_png(drawing: Figure) -> str:
    """JupyterLab draws no SVG in an untrusted notebook. A palette makes a PNG a third the size."""
    with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        drawing.set_layout_engine(None)  # it is laid out; with any engine it would be drawn twice
    picture, packed = Image.open(io.BytesIO(render(drawing, "tiff"))).convert("RGB"), io.BytesIO()
    picture.quantize(128, Image.Quantize.MAXCOVERAGE).save(packed, "png")
    return b64encode(packed.getvalue()).decode()


def _caption(anchor: str, caption: str) -> None:
    """For JupyterLab. The report sets a caption inside its table's or figure's own frame."""
    start = f'<p id="{escape(anchor)}">' if anchor else "<p>"
    markup = f"{start}<em>{_no_formulas(escape(caption))}</em></p>"
    _display("text/html", markup, caption, kind="caption")


def _no_formulas(html: str) -> str:
    """JupyterLab typesets ``$x$`` in any output, but not across the elements that this adds."""
    return re.sub(r"(<[^>]*>)|[$\\]", lambda found: found[1] or f"<span>{found[0]}</span>", html)


def _rounded(frame: pd.DataFrame, decimals: int) -> tuple[pd.DataFrame, bool]:
    """The cells as text, and whether the index is worth showing."""
    index = not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None
    shown = frame.map(lambda cell: _format(cell, decimals)).rename(columns=printable)
    return shown.rename(index=printable) if index else shown, index


def _format(cell: object, decimals: int) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:z.{decimals}f}" if isinstance(cell, float) else printable(cell)


def _with_powers(cell: object) -> str:
    """Python's ``2.4e-05`` as a book would print it; any other text as it is."""
    if not (found := re.fullmatch(r"(-?\d(?:\.\d+)?)e([-+]\d\d+)", str(cell))):
        return str(cell)
    raised = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
    return f"{found[1]}×10{str(int(found[2])).translate(raised)}"
