"""One look for every figure, and files that are the same from run to run."""

import hashlib
import io
import logging
import os
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any, Literal

import matplotlib as mpl
import matplotlib.style
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names

from histsim.atomic import write_atomically
from histsim.files.output import printable

_log = logging.getLogger(__name__)

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK, GREY = COLOURS
PALE = "#C9D3DA"
VERDICT_COLOURS = {
    **{"match": GREEN, "within-noise": "#8FD4B0", "explained": BLUE, "consistent": SKY},
    **{"open": VERMILION, "not-run": PALE},
    **{"holds": GREEN, "does not hold": VERMILION, "undecided": GREY},
}

# For Chinese, Japanese and Korean labels, which matplotlib's own font cannot draw.
_WIDER_FONTS = {"Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"}

_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.family": ["DejaVu Sans", *sorted(_WIDER_FONTS & set(get_font_names()))],
    "font.size": 9,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "pdf.fonttype": 42,  # TrueType, since many journals refuse Type 3 fonts
    "savefig.dpi": 150,
    "svg.hashsalt": "histsim",
    "text.parse_math": False,  # a user's "$x$" is text, not a formula
}

# Decorates a function that draws. The caller's matplotlib settings are neither used nor changed.
styled = mpl.style.context(STYLE, after_reset=True)


def short(label: object, limit: int = 40) -> str:
    """A user's label, made printable and short enough to leave room for the plot."""
    text = printable(label)
    return text if len(text) <= limit else f"{text[: limit // 2]}…{text[1 - limit // 2 :]}"


def short_labels(labels: Iterable[object], limit: int = 40) -> list[str]:
    """`short` for labels that stand together. Those that it would confuse show where they differ.

    >>> short_labels([f"nearest_neighbours_k{k}_euclidean_distance" for k in (1, 15)], 24)
    ['nearest_neig…s_k1_euclidean_distance', 'nearest_neig…s_k15_euclidean_distance']
    """
    texts, half = list(map(printable, labels)), limit // 2
    shown = {text: short(text, limit) for text in texts}
    for label in {label for label, n in Counter(shown.values()).items() if n > 1}:
        alike = [text for text in shown if short(text, limit) == label]
        same = next(at for at in count() if len({text[at : at + 1] for text in alike}) > 1)
        start = max(half, min(same - 4, *(len(text) - half for text in alike)))
        ends = short_labels([text[start:] for text in alike], limit)
        for text, end in zip(alike, ends, strict=True):
            shown[text] = text[:half] + "…" * (start > half) + end
    return [shown[text] for text in texts]


@styled
def render(figure: Figure, file_format: str = "svg") -> bytes:
    """The figure as a file's bytes; an SVG or a PDF carries no date."""

    def draw(on_missing_letter: Literal["error", "ignore"]) -> bytes:
        buffer = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings(on_missing_letter, "Glyph .* missing|Matplotlib currently")
            figure.savefig(buffer, format=file_format, metadata=_UNDATED.get(file_format))
        return _with_stable_ids(buffer.getvalue()) if file_format == "svg" else buffer.getvalue()

    try:
        return draw("error")
    except UserWarning:
        if file_format != "svg":
            _log.warning("No installed font has all the labels' letters; an .svg will show them.")
        with mpl.rc_context({"svg.fonttype": "none"}):  # the viewer's fonts draw the text
            return draw("ignore")


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the figure in the format that the file's ending names."""
    write_atomically(path, render(figure, Path(path).suffix.lstrip(".").lower() or "png"))


def _with_stable_ids(svg: bytes) -> bytes:
    """Name each clip path after its printed outline, and define it once.

    matplotlib hashes the unrounded corners, whose last digits depend on the processor.
    """
    defined = set()
    for whole, old, outline in re.findall(rb'(?s)( *<clipPath id="(\w+)">(.*?)</clipPath>\n)', svg):
        new = b"p" + hashlib.sha256(outline).hexdigest()[:10].encode()
        svg = svg.replace(whole, b"" if new in defined else whole).replace(old, new)
        defined.add(new)
    return svg
