"""Figures 1 to 3 of the circular histograms paper."""

from collections.abc import Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from histsim.comparison import assignment
from histsim.comparison.scales import Scale
from histsim.plots.style import BLUE, COLOURS, VERMILION, styled

MOST_PAIRS_DRAWN = 12


@styled
def on_line_and_circle(counts: pd.DataFrame) -> Figure:
    """Each row of counts, of the values 1 to m, as bars on a line and as bars round a circle."""
    n, m = counts.shape
    down, across = (1, 2) if n == 1 else (2, n)
    figure = Figure(figsize=(2.7 * across + 0.5, 2.5 * down))
    top = counts.to_numpy().max()
    ticks, angle = np.arange(m, 0, -ceil(m / 8)), 2 * np.pi / m
    for position, (name, row) in enumerate(counts.iterrows()):
        heights, colour = row[row > 0], COLOURS[position]
        look: dict[str, Any] = {"color": colour, "edgecolor": colour, "linewidth": 0.3}
        line = figure.add_subplot(down, across, position + 1, xlim=(0.3, m + 0.7))
        line.bar(heights.index, heights, **look)
        line.set(title=f"{name} on a line", xlabel="value", ylabel="count", ylim=(0, top))
        line.set_xticks(ticks)
        line.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        dial: Any = figure.add_subplot(down, across, n + position + 1, projection="polar")
        dial.bar(angle * (heights.index % m), heights, width=0.8 * angle, **look)
        dial.set(title=f"{name} on a circle", theta_zero_location="N", theta_direction=-1)
        dial.set(ylim=(0, top), rorigin=-top / 2, axisbelow=True)
        dial.set_xticks(angle * (ticks % m), ticks)
        dial.set_yticks(line.get_yticks()[line.get_yticks() <= top], labels=[])
        dial.tick_params(pad=-2)
        dial.grid(color="0.88")
        dial.spines[:].set_color("0.7")
    return figure


@styled
def pairings(a: list[int], b: list[int], scales: Mapping[str, Scale], names: str) -> Figure:
    """A best pairing of two samples on each scale: pair by pair, or as dots if that cannot be."""
    if not len(a) == len(b) <= MOST_PAIRS_DRAWN:
        return _pairings_as_dots(a, b, scales, names)
    figure = Figure(figsize=(min(2.5 + len(a) / 2, 6.4), 1.25 * len(scales)))
    for ax, (title, scale) in zip(figure.subplots(len(scales)), scales.items(), strict=True):
        moves = _moves(a, b, scale)
        pairs = moves.loc[moves.index.repeat((moves.mass * len(a)).round()), ["source", "target"]]
        pairs = pairs.astype(int).sort_values(["source", "target"])
        similarities = scale.similarity(pairs.source, pairs.target)
        for x, (values, similarity) in enumerate(zip(pairs.to_numpy(), similarities, strict=True)):
            colour = BLUE if similarity == 1 else VERMILION
            ax.plot([x, x], [1, 0], "o-", color=colour, markersize=15, markerfacecolor="white")
            for y, value in zip([1, 0], values, strict=True):
                ax.text(x, y, value, ha="center", va="center_baseline")
            ax.text(x + 0.08, 0.5, f"{similarity:.3g}", va="center", size=8, color=colour)
        ax.set(title=f"{title}: mean similarity {similarities.mean():.3f}", xticks=[])
        ax.set(xlim=(-0.5, len(a) - 0.3), ylim=(-0.3, 1.3))
        ax.set_yticks([1, 0], list(names))
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    return figure


def _pairings_as_dots(
    a: list[int], b: list[int], scales: Mapping[str, Scale], names: str
) -> Figure:
    figure = Figure(figsize=(8, 3))
    for ax, (title, scale) in zip(figure.subplots(1, len(scales)), scales.items(), strict=True):
        moves = _moves(a, b, scale)
        colours = np.where(moves.distance, VERMILION, BLUE)
        ax.scatter(moves.source, moves.target, 1000 * moves.mass, colours, alpha=0.7, lw=0)
        ax.set(title=f"{title}: {moves.mass @ scale.similarity(moves.source, moves.target):.3f}")
        ax.set(xlabel=f"value in {names[0]}", ylabel=f"its partner in {names[1]}")
    return figure


def _moves(a: list[int], b: list[int], scale: Scale) -> pd.DataFrame:
    """``assignment``, with the circle's 0 called m again, as in the samples."""
    return assignment(a, b, scale).replace({"source": 0, "target": 0}, max(*a, *b))
