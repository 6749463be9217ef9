"""The figure of a comparison of groups."""

import math
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch

from histsim.analyses.pairs import Group, Groups
from histsim.comparison import Circular, assignment, default_bins, histogram
from histsim.plots.circular import moved_mass, roses, similarity_matrix
from histsim.plots.style import COLOURS, short, short_labels, styled

MAX_OVERLAID = 4
MAX_PANELS = 60
MAX_DRAWN_BINS = 1440


def check_drawable(panels: int, bins: int | None) -> None:
    """Lets a command refuse before it starts on its tests."""
    if panels > MAX_PANELS:
        raise ValueError(f"The figure would have {panels:,} panels; the limit is {MAX_PANELS}.")
    if bins is not None and not 0 < bins <= MAX_DRAWN_BINS:
        raise ValueError(f"A figure has 1 to {MAX_DRAWN_BINS:,} bins.")


def histograms(groups: Groups, bins: int | None = None) -> dict[str, pd.DataFrame]:
    """For each stratum, a row of counts for each group. An axis counts at both of its ends."""
    scale = Circular(groups.circle.full_turn)
    ends = np.arange(0, scale.period, groups.circle.period)
    if bins is None:
        pooled = [group.values for named in groups.strata.values() for group in named.values()]
        bins = default_bins(np.add.outer(ends, np.concatenate(pooled)).ravel(), scale)

    def counts(group: Group) -> Any:
        return sum(histogram(group.values + e, scale, bins, weights=group.weights) for e in ends)

    return {
        stratum: pd.DataFrame({name: counts(group) for name, group in named.items()}).T
        for stratum, named in groups.strata.items()
    }


@styled
def overview(groups: Groups, pairs: pd.DataFrame, bins: int | None = None) -> Figure:
    """Roses beside the mass moved (two groups) or a matrix (more); with strata, a panel each."""
    check_drawable(len(groups.strata), bins)
    if groups.within:
        return _strata(groups, histograms(groups, bins), pairs)
    named, dial = groups.strata[""], dial_of(groups)
    if len(named) > MAX_PANELS:
        return similarity_matrix(_square(pairs, list(named)))
    counts = histograms(groups, bins)[""]
    across = math.ceil(math.sqrt(len(named)))
    widths = (4.8, 4.2) if len(named) <= MAX_OVERLAID else (2 * across, 3 + 0.75 * across)
    figure = Figure(figsize=(sum(widths), max(4.9, 2.2 * math.ceil(len(named) / across) + 0.5)))
    grid = figure.add_gridspec(1, 2, width_ratios=widths)
    left, right = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    left.suptitle(f"Share in each sector, by {short(groups.by)}", size=10)
    if len(named) <= MAX_OVERLAID:
        labels = [f"{name}, n = {group.n:,}" for name, group in named.items()]
        roses(counts.set_axis(labels), ax=left.add_subplot(polar=True), **dial)
    else:
        titles = [*map("{}\nn = {.n:,}".format, short_labels(named, 20), named.values())]
        _rose_grid(left, titles, [counts.loc[[name]] for name in named], across, dial)
    if len(named) > 2:
        right.suptitle("Similarity of each pair", size=10)
        return similarity_matrix(_square(pairs, list(named)), ax=right.add_subplot())
    apart = f"{groups.circle.length(pairs['distance'][0])} {groups.circle.unit}".strip()
    right.suptitle(f"What moves where: {apart} on average", size=10)
    return moves_between(counts, ax=right.add_subplot(polar=True), **dial)


def dial_of(groups: Groups) -> dict[str, Any]:
    """The options with which the plots label this circle."""
    return {"period": groups.circle.full_turn, "marks": groups.circle.marks}


def moves_between(counts: pd.DataFrame, period: float, **options: Any) -> Figure:
    """`moved_mass` from the first of two rows of counts to the second."""
    (name_a, a), (name_b, b) = counts.iterrows()
    moves = assignment(a.index, b.index, Circular(period), a_weights=a, b_weights=b)
    return moved_mass(moves, period, labels=(name_a, name_b), **options)


def _strata(groups: Groups, counts: dict[str, pd.DataFrame], pairs: pd.DataFrame) -> Figure:
    """Overlaid roses for each stratum, or matrices if there are more groups than colours."""
    labels = list(dict.fromkeys(label for rows in counts.values() for label in rows.index))
    titles = [f"{short(groups.within, 14)} {name}" for name in short_labels(counts, 14)]
    across = min(len(titles), max(4, math.isqrt(len(titles))))
    down, side = math.ceil(len(titles) / across), 2.3 if len(labels) <= len(COLOURS) else 5.0
    figure = Figure(figsize=(max(side * across, 4), (side + 0.3) * down + 0.7))
    if len(labels) > len(COLOURS):
        for place, (stratum, rows) in enumerate(counts.items()):
            square = _square(pairs[pairs[groups.within] == stratum], list(rows.index))
            ax = figure.add_subplot(down, across, place + 1, title=titles[place])
            similarity_matrix(square, ax=ax)
            ax.images[0].set_clim(pairs["mpac"].min(), 1)  # one scale for all panels
        return figure
    for place, named in enumerate(groups.strata.values()):
        sizes = " | ".join(f"{named[label].n if label in named else 0:,}" for label in labels)
        titles[place] += "\n" + fill(f"n = {sizes}", 30)
    tables = [rows.reindex(labels, fill_value=0) for rows in counts.values()]
    _rose_grid(figure, titles, tables, across, dial_of(groups))
    figure.legend(
        [Patch(facecolor=(colour, 0.15), edgecolor=colour) for colour in COLOURS[: len(labels)]],
        short_labels(labels),
        loc="outside upper center",
        ncols=max(across, 2),
        title=short(groups.by),
    )
    return figure


def _rose_grid(
    figure: FigureBase, titles: list[str], tables: list[pd.DataFrame], across: int, dial: dict
) -> None:
    """Small roses on one scale."""
    top = max((rows.max(axis=1) / rows.sum(axis=1)).max() for rows in tables)
    for place, (title, rows) in enumerate(zip(titles, tables, strict=True), 1):
        ax = figure.add_subplot(math.ceil(len(tables) / across), across, place, polar=True)
        roses(rows, ax=ax, legend=False, top=top, **dial)
        figure.supxlabel(ax.get_xlabel(), size=8, color="0.35")
        ax.set_xlabel("")
        ax.set_title(title, size=9)
        if len(marks := ax.get_xticklabels()) % 4 == 0:
            for mark in marks[1::2]:
                mark.set_visible(False)


def _square(pairs: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    upper = pairs.pivot(index="a", columns="b", values="mpac").reindex(index=labels, columns=labels)
    return upper.fillna(upper.T).fillna(1.0)
