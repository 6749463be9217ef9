"""Plain charts of the sweeps, the simulations and the fair test."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from histsim.plots import style
from histsim.plots.style import BLACK, BLUE, GREY, SKY, VERMILION, short_labels, styled

_MARKERS = "os^Dv<P"  # seven, and eight colours, so that no look comes twice


@styled
def lines(
    panels: Mapping[str, pd.DataFrame],
    x_label: str,
    y_label: str = "",
    *,
    log_x: bool = False,
    mark: float | None = None,
) -> Figure:
    """A panel per table, with a line per column against the index; ``mark`` is an x to point out.

    With ``y_label`` the panels share their axis and have their keys as titles. Without it, each
    key labels its panel's own axis.
    """
    names = short_labels(next(iter(panels.values())), 36)
    width = max(5 if len(names) < 7 else 6.5, 2.9 * len(panels))
    across = int(np.clip(width // (0.65 + 0.065 * max(map(len, names))), 1, 4))
    figure = Figure(figsize=(width, 2.92 + 0.18 * np.ceil(len(names) / across)))
    axes = figure.subplots(1, len(panels), sharey=bool(y_label), squeeze=False)[0]
    for ax, (name, table) in zip(axes, panels.items(), strict=True):
        sparse = len(table) <= 12
        for position, (_, values) in enumerate(table.items()):
            # Ever smaller open markers keep lines that coincide apart.
            marker, size = _MARKERS[position % 7] if sparse else "", max(8 - 2 * position, 4)
            ax.plot(table.index, values, lw=1.3, marker=marker, ms=size, mfc="none")
        ax.set(xlabel=x_label, xscale="log" if log_x and len(table) > 1 else "linear")
        ax.set(**{"title" if y_label else "ylabel": name})
        if sparse or log_x:
            ticks = table.index if sparse else _log_ticks(*ax.get_xlim())
            ax.set_xticks(ticks, [f"{x:g}" for x in ticks])
        ax.minorticks_off()
        if mark is not None:
            ax.axvline(mark, color=GREY, linestyle=":", zorder=0)
    if y_label:
        axes[0].set_ylabel(y_label)
    figure.legend(axes[0].lines[: len(names)], names, loc="outside upper center", ncols=across)
    return figure


def _log_ticks(low: float, high: float) -> list[float]:
    """At least three round numbers in this range, and the roundest that there are."""
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high))
    evenly = MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high)
    choices = [powers, np.outer(powers, [1, 2, 5]).ravel(), np.asarray(evenly)]
    inside = ([x for x in ticks.tolist() if low <= x <= high] for ticks in choices)
    return next(ticks for ticks in inside if len(ticks) >= 3)


@styled
def strips(panels: Mapping[str, pd.DataFrame], x_label: str, highlight: Any) -> Figure:
    """Each table's columns as rows of dots, one per seed, with the seed ``highlight`` marked."""
    figure = Figure(figsize=(8, 1.1 + 0.28 * max(table.shape[1] for table in panels.values())))
    axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for ax, (title, table) in zip(axes, panels.items(), strict=True):
        rows = np.arange(table.shape[1])
        spread = np.linspace(-0.25, 0.25, len(table))[:, None]
        ax.scatter(table, rows + spread, s=6, color=BLUE, alpha=0.5, lw=0, label="one split")
        ax.scatter(
            table.loc[highlight], rows, 160, VERMILION, marker="|", label=f"seed {highlight}"
        )
        ax.set_yticks(rows, short_labels(table, 24))
        ax.set(title=title, xlabel=x_label, ylim=(len(rows) - 0.5, -0.5))
        ax.grid(axis="y", color="0.93")
        ax.set_axisbelow(True)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


@styled
def stacked_bars(counts: pd.DataFrame, x_label: str) -> Figure:
    """A bar for each row, in parts that are the columns, each a verdict with its count."""
    figure = Figure(figsize=(7.2, 3.3))
    ax = figure.add_subplot(xlabel=x_label)
    starts = counts.cumsum(axis=1) - counts
    for name in counts:
        colour = style.VERDICT_COLOURS[name]
        bars = ax.barh(counts.index, counts[name], left=starts[name], color=colour, label=name)
        ink = "white" if name in ("explained", "open") else BLACK
        numbers = [str(count or "") for count in counts[name]]
        ax.bar_label(bars, numbers, label_type="center", color=ink, size=8)
    ax.invert_yaxis()
    ax.tick_params(axis="y", length=0)
    figure.legend(loc="outside upper center", ncols=counts.shape[1])
    return figure


@styled
def labelled_points(points: pd.DataFrame) -> Figure:
    """The second column against the first, which is on a log scale; the index names each point."""
    figure = Figure(figsize=(7.2, 3.8))
    ax = figure.add_subplot()
    looks = zip(cycle(style.COLOURS), cycle(_MARKERS))
    names = short_labels(points.index)
    for name, (x, y), (colour, marker) in zip(names, points.to_numpy(), looks, strict=False):
        ax.scatter(x, y, 60, colour, marker=marker, edgecolors=BLACK, linewidths=0.4, label=name)
    ax.set(xscale="log", xlabel=points.columns[0], ylabel=points.columns[1])
    ax.set_xticks(_log_ticks(*ax.get_xlim()))
    ax.xaxis.set_major_formatter("{x:,.10g}")
    ax.minorticks_off()
    ax.grid(color="0.93")
    ax.set_axisbelow(True)
    figure.legend(loc="outside right center", labelspacing=0.6)
    return figure


@styled
def critical_difference(ranks: pd.Series, groups: list[list[str]]) -> Figure:
    """Each method hangs from its mean rank, and a bar joins each group that tests do not part."""
    from scipy.optimize import isotonic_regression

    count, top = len(ranks), 0.5 * len(groups) + 1.6
    names = short_labels(ranks.index, 44)
    # Long names all stand on the left, where they leave the axis its width.
    on_left = count if max(map(len, names)) > 26 else (count + 1) // 2
    # Close ranks fan out above the bars, so that each bar is seen, and touches only its own lines.
    steps = min(count / 36, 1) * np.arange(count)
    fanned = isotonic_regression(ranks - steps).x.clip(1, count - steps[-1]) + steps
    across = pd.Series(fanned.round(6), ranks.index)
    figure = Figure(figsize=(8, 0.7 + 0.22 * (top + on_left)))
    ax = figure.add_subplot(xlim=(0.7, count + 0.3), ylim=(top + on_left - 0.4, 0), yticks=[])
    for place, (name, rank, x) in enumerate(zip(names, ranks, across, strict=True)):
        left = place < on_left
        edge, depth = (0.7, top + place) if left else (count + 0.3, top + count - 1 - place)
        ax.plot([rank, x, x, edge], [0, 0.7, depth, depth], color=GREY, linewidth=0.9)
        ax.text(edge, depth, f" {name} ({rank:.2f}) ", ha="right" if left else "left", va="center")
    for place, group in enumerate(groups):
        ax.plot(across[group], [1.1 + place / 2] * len(group), "o-", color=BLUE, lw=2.5, ms=4)
    ax.set_xticks(range(1, count + 1, 1 + count // 16))
    ax.set_title("mean rank (1 is best)")
    ax.xaxis.tick_top()
    ax.spines[:].set_visible(False)
    ax.spines["top"].set_visible(True)
    return figure


@styled
def gains(panels: Mapping[str, pd.DataFrame], x_label: str) -> Figure:
    """For each table of sets by comparisons: a bar for each column's mean, and a dot per set.

    The rows close up, and then the panels stand side by side, so that the figure fits a page.
    """
    n_rows = max(table.shape[1] for table in panels.values())
    down = min(len(panels), max(1, int(8.3 // (0.3 + 0.17 * n_rows))))
    across = -(-len(panels) // down)
    down = -(-len(panels) // across)
    height = min(9, 0.7 + down * (0.3 + 0.38 * n_rows))
    figure = Figure(figsize=(max(7.2, 4.2 * across), height))
    axes = [figure.add_subplot(down, across, 1 + place) for place in range(len(panels))]
    for ax in axes[1:]:
        ax.sharex(axes[0])
    for ax in axes[:-across]:
        ax.tick_params(labelbottom=False)
    for ax in axes[-across:]:
        ax.set_xlabel(x_label)
    for ax, title, table in zip(axes, short_labels(panels, 60), panels.values(), strict=True):
        rows, spread = np.arange(table.shape[1]), np.linspace(-0.25, 0.25, len(table))[:, None]
        spread *= len(table) > 1
        ax.barh(rows, table.mean(), color=SKY, label="mean")
        ax.scatter(table, rows + spread, s=9, color=BLACK, lw=0, alpha=0.7, label="one data set")
        means = (f"{mean:+z.1f}".replace("-", "−") for mean in table.mean())
        ax.set_yticks(rows, list(map("{}: {}".format, short_labels(table), means)))
        ax.axvline(0, color=GREY, linewidth=0.8)
        ax.set(title=title, ylim=(len(rows) - 0.5, -0.5))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure
