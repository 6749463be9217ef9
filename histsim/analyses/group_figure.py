"""The figure of a comparison of groups."""

import math

import pandas as pd
from matplotlib.figure import Figure, FigureBase
from matplotlib.patches import Patch

from histsim.analyses.groups import Groups
from histsim.comparison import assignment
from histsim.plots.circular import moved_mass, roses, similarity_matrix
from histsim.plots.style import COLOURS, short, styled

MAX_OVERLAID = 4
MAX_ROSES = 12
MAX_PANELS = 60
MAX_DRAWN_BINS = 1440


def check_drawable(panels: int, bins: int | None) -> None:
    """Lets a command refuse before it starts on its tests."""
    if panels > MAX_PANELS:
        raise ValueError(f"The figure would have {panels:,} panels; the limit is {MAX_PANELS}.")
    if bins is not None and not 0 < bins <= MAX_DRAWN_BINS:
        raise ValueError(f"A figure has 1 to {MAX_DRAWN_BINS:,} bins.")


@styled
def overview(groups: Groups, pairs: pd.DataFrame, bins: int | None = None) -> Figure:
    """Roses beside the mass moved (two groups) or a matrix (more); with strata, a panel each."""
    check_drawable(len(groups.strata), bins)
    histograms, period = groups.histograms(bins), groups.scale.period
    if groups.within:
        return _strata(groups, histograms, pairs)
    counts = histograms[""]
    labels = list(counts.index)
    if len(labels) > MAX_ROSES:
        return similarity_matrix(_square(pairs, labels))
    overlaid = len(labels) <= MAX_OVERLAID
    figure = Figure(figsize=(8.4, 4.5) if overlaid else (11, 6.4))
    grid = figure.add_gridspec(1, 2, width_ratios=[1 if overlaid else 1.4, 1])
    left, right = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    left.suptitle(f"Share in each sector, by {short(groups.by)}", size=10)
    if overlaid:
        roses(counts, period, ax=left.add_subplot(polar=True))
    else:
        _rose_grid(left, [(short(label, 20), counts.loc[[label]]) for label in labels], period, 3)
    if len(labels) > 2:
        right.suptitle("Similarity of each pair", size=10)
        return similarity_matrix(_square(pairs, labels), ax=right.add_subplot())
    (name_a, a), (name_b, b) = counts.iterrows()
    moves = assignment(a.index, b.index, groups.scale, a_weights=a, b_weights=b)
    right.suptitle(
        f"What moves where: {pairs['distance'][0]:#.3g} {groups.unit} on average", size=10
    )
    return moved_mass(moves, period, labels=(name_a, name_b), ax=right.add_subplot(polar=True))


def _strata(groups: Groups, histograms: dict[str, pd.DataFrame], pairs: pd.DataFrame) -> Figure:
    """Overlaid roses for each stratum, or matrices if there are more groups than colours."""
    labels = list(dict.fromkeys(label for rows in histograms.values() for label in rows.index))
    titles = [f"{short(groups.within, 14)} {short(name, 14)}" for name in histograms]
    across = min(len(titles), max(4, math.isqrt(len(titles))))
    down, side = math.ceil(len(titles) / across), 2.3 if len(labels) <= len(COLOURS) else 5.0
    figure = Figure(figsize=(max(side * across, 4), (side + 0.2) * down + 0.5))
    if len(labels) > len(COLOURS):
        for place, (stratum, rows) in enumerate(histograms.items()):
            square = _square(pairs[pairs[groups.within] == stratum], list(rows.index))
            ax = figure.add_subplot(down, across, place + 1, title=titles[place])
            similarity_matrix(square, ax=ax)
            ax.images[0].set_clim(pairs["mpac"].min(), 1)  # one scale for all panels
        return figure
    tables = [rows.reindex(labels, fill_value=0) for rows in histograms.values()]
    _rose_grid(figure, list(zip(titles, tables, strict=True)), groups.scale.period, across)
    figure.legend(
        [Patch(facecolor=(colour, 0.15), edgecolor=colour) for colour in COLOURS[: len(labels)]],
        [short(label) for label in labels],
        loc="outside lower center",
        ncols=across,
        title=short(groups.by),
    )
    return figure


def _rose_grid(
    figure: FigureBase, panels: list[tuple[str, pd.DataFrame]], period: float, across: int
) -> None:
    """Small roses on one scale."""
    top = max((rows.max(axis=1) / rows.sum(axis=1)).max() for _, rows in panels)
    for place, (title, rows) in enumerate(panels, 1):
        ax = figure.add_subplot(math.ceil(len(panels) / across), across, place, polar=True)
        roses(rows, period, ax=ax, legend=False, top=top)
        ax.set_title(title, size=9, weight="bold")
        for label in ax.get_xticklabels()[1::2]:
            label.set_visible(False)


def _square(pairs: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    upper = pairs.pivot(index="a", columns="b", values="mpac").reindex(index=labels, columns=labels)
    return upper.fillna(upper.T).fillna(1.0)
