"""Cuts drawn over the histograms of their columns."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from histsim.columns import Columns
from histsim.plots import style
from histsim.plots.style import PALE, short, short_labels, styled
from histsim.settings import count
from histsim.time_columns import format_time

MAX_PANELS = 100

_STEPS_THAT_BLUR_TIES = 20  # in a bar of so many steps, one more or less does not show
_COLOURS = [style.VERMILION, style.BLUE, style.BLACK, style.GREEN, style.PINK]
_HISTOGRAM_INCHES, _STRIP_INCHES = 1.2, 0.3
_MOST_LINES_OVER_BARS = 10


@styled
def cut_histograms(
    table: Any,
    cuts: Any,
    *,
    columns: Sequence[str] | None = None,
    units: str | Mapping[str, str] = "",
    bins: int = 30,
    per_row: int = 3,
) -> Figure:
    """A histogram of each numeric column, or of the named ``columns``, with its cuts.

    ``cuts`` is a fitted discretizer or an array per column of the table, or a dictionary of
    several of these by name. Each set of cuts is marked on a labelled strip under the bars, and
    also as lines across them if it has at most ten in every column. ``units`` labels the
    horizontal axes, all alike or by column name. A histogram has at most ``bins`` bars, and
    ``per_row`` of them stand side by side.

    >>> import pandas as pd
    >>> table = pd.DataFrame({"length": [1.0, 1.2, 4.0, 4.4], "colour": list("rgrg")})
    >>> len(cut_histograms(table, {"mine": [[2.5], []]}).axes)
    1
    """
    learnt = Columns.learn(table)
    matrix = learnt.encode(table)
    named = cuts if isinstance(cuts, Mapping) else {"cuts": cuts}
    by_column = (_by_column(each, learnt) for each in named.values())
    sets = list(zip(short_labels(named, 30), by_column, strict=True))
    numeric = [n for n, known in zip(learnt.names, learnt.categories, strict=True) if known is None]
    shown = numeric if columns is None else list(map(str, columns))
    if not 0 < len(shown) <= MAX_PANELS or not set(shown) <= set(numeric):
        raise ValueError(f"columns must name 1 to {MAX_PANELS} of the table's numeric columns")
    per_row = min(per_row, len(shown))
    n_rows = -(-len(shown) // per_row)
    height = _HISTOGRAM_INCHES + _STRIP_INCHES * len(sets) + 0.7  # with title and axis
    figure = Figure(figsize=(max(4.5, 2.7 * per_row), height * n_rows))
    for panel, (name, title) in enumerate(zip(shown, short_labels(shown, 30), strict=True)):
        ax = figure.add_subplot(n_rows, per_row, panel + 1)
        values = matrix[:, learnt.names.index(name)]
        draw_histogram(ax, values, bins)
        _draw_strips(ax, sets, name)
        if name in learnt.times and not np.isnan(values).all():  # these are held as seconds
            ends = np.round([np.nanmin(values), np.nanmax(values)])
            ax.set_xticks(ends, [fill(format_time(end, learnt.times[name]), 12) for end in ends])
        unit = units if isinstance(units, str) else units.get(name, "")
        ax.set(title=title, xlabel=short(unit), ylabel="" if panel % per_row else "rows")
    return figure


def draw_histogram(ax: Axes, values: ArrayLike, bins: int = 30) -> None:
    """Up to ``bins`` bars, each a whole number of the data's steps, lest ties make false peaks."""
    values = np.asarray(values, dtype=np.float64)
    values = values[~np.isnan(values)]
    distinct = np.unique(values)
    if not len(distinct):
        return
    step = np.median(np.diff(distinct)) if len(distinct) > 1 else 1.0
    span = distinct[-1] - distinct[0] + step
    coarse = span < _STEPS_THAT_BLUR_TIES * bins * step
    width = step * np.ceil(round(span / step, 6) / bins) if coarse else span / bins
    edges = distinct[0] - step / 2 + width * np.arange(np.ceil(round(span / width, 6)) + 1)
    ax.stairs(np.histogram(values, edges)[0], edges, fill=True, color=PALE)
    ax.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def _draw_strips(ax: Axes, sets: list[tuple[str, dict[str, Any]]], column: str) -> None:
    """Make room below the bars for a strip per set, with its name, its size and its cuts."""
    top = max(ax.get_ylim()[1], 1)
    strip = top * _STRIP_INCHES / _HISTOGRAM_INCHES
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top])
    ax.set_ylim(-strip * len(sets), top)
    ax.spines.left.set_bounds(0, top)
    for place, ((label, by_column), colour) in enumerate(zip(sets, cycle(_COLOURS))):
        cuts, ceiling = by_column.get(column, []), -place * strip
        few = max(map(len, by_column.values())) <= _MOST_LINES_OVER_BARS
        ax.axhline(ceiling, color=PALE, linewidth=0.6)
        ax.vlines(cuts, ceiling - 0.42 * strip, ceiling, colour, linewidth=1.4 if few else 0.5)
        for cut in cuts if few else []:
            ax.plot([cut, cut], [0, top], ":", color=colour, linewidth=0.8)
        where = 0.01, ceiling - 0.83 * strip
        words = f"{label}: {len(cuts) or 'none'}"
        ax.text(*where, words, color=colour, size=7.5, transform=ax.get_yaxis_transform())


def _by_column(cuts: Any, columns: Columns) -> dict[str, Any]:
    """A discretizer that knows its columns' names is matched by them."""
    names = columns.names
    if hasattr(cuts, "fit"):
        if not hasattr(cuts, "cuts_"):
            raise ValueError("the discretizer must be fitted before its cuts can be drawn")
        if cuts.columns_.named and columns.named:
            names = cuts.columns_.names
        cuts = cuts.cuts_
    if len(cuts) != len(names):
        raise ValueError(
            f"the table has {count(len(names), 'column')}, but there are cuts for {len(cuts)}"
        )
    return dict(zip(names, cuts, strict=True))
