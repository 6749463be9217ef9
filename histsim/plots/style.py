"""One look for every figure, and files that are the same from run to run."""

import io
import os
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from histsim.atomic import write_atomically

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK, GREY = COLOURS
PALE = "#C9D3DA"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "image.cmap": "cividis",
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.hashsalt": "histsim",
    "text.parse_math": False,  # a user's "$x$" is text, not a formula
}

# Decorates a function that draws, leaving the caller's own matplotlib settings alone.
styled = mpl.rc_context(STYLE)


@styled
def render(figure: Figure, file_format: str = "svg") -> bytes:
    """The figure as a file's bytes; an SVG carries no date or creator."""
    buffer = io.BytesIO()
    metadata = {"Date": None, "Creator": None} if file_format == "svg" else None
    figure.savefig(buffer, format=file_format, metadata=metadata)
    return buffer.getvalue()


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    """Write the figure in the format that the file's ending names."""
    write_atomically(path, render(figure, Path(path).suffix.lstrip(".").lower() or "png"))
