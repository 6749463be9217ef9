"""Figures 7 to 12 of the cuts selection paper."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from histsim.plots import cut_histograms
from histsim.plots.style import BLACK, BLUE, GREEN, VERMILION, styled
from histsim.study.pipeline import Cuts, DecisionTable
from histsim.study.rosetta import Run

MOST_PANELS = 24


def histograms(table: DecisionTable, strips: Mapping[str, Cuts], **how: Any) -> Figure:
    """The first attributes' histograms, each over a strip of marks for each kind of cuts."""
    shown = [table.columns.names[j] for j in table.attributes[:MOST_PANELS]]
    per_row = 2 if len(shown) == 4 else 3
    return cut_histograms(table.conditions, strips, columns=shown, per_row=per_row, **how)


@styled
def method_flow() -> Figure:
    """The steps of the Cuts Selection Method."""
    steps = {
        "table": (0, 0, "Decision\ntable", BLACK),
        "md": (1.5, 1, "MD algorithm,\nwith the classes", VERMILION),
        "cuts": (3, 1, "Cuts", VERMILION),
        "histogram": (1, -1, "Smoothed\nhistograms", BLUE),
        "valleys": (2.1, -1, "Fixed Points\nAlgorithm", BLUE),
        "thresholds": (3.2, -1, "Thresholds", BLUE),
        "selected": (4.2, 0, "Cuts that match\na threshold", GREEN),
        "rules": (5.4, 0, "Reduct\nand rules", GREEN),
    }
    routes = [
        ["table", "md", "cuts", "selected", "rules"],
        ["table", "histogram", "valleys", "thresholds", "selected"],
    ]
    figure = Figure(figsize=(8, 2.2))
    ax = figure.add_subplot(xlim=(-0.45, 5.85), ylim=(-1.5, 1.5))
    ax.set_axis_off()
    boxes = {}
    for name, (x, y, text, colour) in steps.items():
        frame = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": colour}
        boxes[name] = ax.text(x, y, text, ha="center", va="center", bbox=frame).get_bbox_patch()
    for route in routes:
        for start, end in pairwise(route):
            arrow = {"arrowstyle": "->", "patchA": boxes[start], "patchB": boxes[end]}
            ax.annotate("", steps[end][:2], steps[start][:2], arrowprops=arrow)
    return figure


@styled
def confusion_matrix(run: Run) -> Figure:
    """Test rows by actual and predicted class; the last column holds those without a rule."""
    counts, classes, noun = run.confusion, run.table.classes, run.table.frame.columns[-1]
    figure = Figure(figsize=(4.2, 3.1))
    ax = figure.add_subplot(xlabel=f"predicted {noun}", ylabel=f"actual {noun}")
    full = counts.sum(axis=1).max()
    blues = colormaps["Blues"].resampled(256)  # a matplotlibrc can change the number of shades
    ax.pcolormesh(counts, cmap=blues, vmin=0, vmax=full, edgecolors="white")
    for (row, column), count in np.ndenumerate(counts):
        ink = "white" if count > full / 2 else BLACK
        ax.text(column + 0.5, row + 0.5, str(count), ha="center", va="center", color=ink)
    centres, names = np.arange(len(classes) + 1) + 0.5, list(map(str, classes))
    ax.set_xticks(centres, [*names, "no rule"])
    ax.set_yticks(centres[:-1], names)
    ax.invert_yaxis()
    ax.set_title(f"{counts.trace():,} of {counts.sum():,} test rows correct")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return figure
