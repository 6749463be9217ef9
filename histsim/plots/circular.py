"""Roses, clocks, the mass that moves between two samples, and a clustered similarity matrix."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from histsim.comparison.bin_labels import check_order, labels_of, positions_of
from histsim.comparison.measures import MEASURES
from histsim.comparison.scales import Circular
from histsim.plots.style import COLOURS, GREEN, PALE, PINK, short_labels, styled

MAX_ARROWS = 400
MAX_LABELS = 60  # rows of a matrix; more would overlap
RINGS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1]
COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]


@styled
def roses(
    histograms: Mapping[Any, ArrayLike] | pd.DataFrame,
    period: float = 360,
    *,
    ax: Axes | None = None,
    legend: bool = True,
    top: float | None = None,
    marks: Sequence[str] | None = None,
) -> Figure:
    """Overlay histograms on a circle, clockwise from the top. A sector's area shows its share.

    ``histograms`` maps labels to counts, or has a row for each. The labels of a Series place the
    bins; plain lists start at 0. ``ax`` must be polar, and ``top`` is the share at its rim. A
    period of 360 draws a compass, and 24 a clock; ``marks`` names other even steps from 0.
    ``legend=False`` leaves out the labels.

    >>> [text.get_text() for text in roses({"calm day": [3, 1, 0, 0]}).axes[0].get_xticklabels()]
    ['N', 'NE', 'E', 'SE', 'S', 'SW', 'W', 'NW']
    """
    rows = dict(histograms.iterrows() if isinstance(histograms, pd.DataFrame) else histograms)
    if not 0 < len(rows) <= len(COLOURS):
        raise ValueError(f"histograms must hold 1 to {len(COLOURS)} rows, one for each colour")
    figure, dial = _dial(ax, period, marks)
    outlines, largest = [], 0.0
    for label, name, colour in zip(rows, short_labels(rows), COLOURS, strict=False):
        shares = np.asarray(rows[label], dtype=float)
        if shares.ndim != 1 or not np.isfinite(shares).all() or (shares < 0).any():
            raise ValueError(f"histogram {label!r} must be a row of finite counts, none negative")
        if not shares.any():
            continue  # it keeps its colour, so that panels agree
        shares, bins = shares / shares.sum(), len(shares)
        centres = _centres(rows[label], period, repr(label))
        shares, centres = shares[np.argsort(centres)], np.sort(centres)
        arc = np.linspace(-0.5, 0.5, 2 + 72 // bins) / bins
        angles = 2 * np.pi * (centres[:, None] + arc).ravel()
        radii = np.repeat(np.sqrt(shares), len(arc))
        shape = {"facecolor": (colour, 0.15), "edgecolor": colour, "linewidth": 1.2}
        outlines += dial.fill(angles, radii, label=name, **shape)
        largest = max(largest, shares.max())
    top = top or largest or 1.0
    rings = [ring for ring in RINGS if ring <= top][-2:]
    # Named below the dial, where no outline can run through the words.
    dial.set_yticks(np.sqrt(rings), [""] * len(rings))
    named = " and ".join(f"{100 * ring:g}%" for ring in rings)
    dial.set_xlabel(f"rings at {named}" if rings else "", size=8, color="0.35")
    dial.set_ylim(0, np.sqrt(top) * 1.04)
    if legend:
        _legend(dial, outlines)
    return figure


def clocks(histograms: Mapping[Any, ArrayLike] | pd.DataFrame, **options: Any) -> Figure:
    """`roses` on a 24-hour clock, for histograms of hours."""
    return roses(histograms, 24, **options)


@styled
def moved_mass(
    moves: pd.DataFrame,
    period: float = 360,
    *,
    labels: tuple[str, str] = ("a", "b"),
    ax: Axes | None = None,
    marks: Sequence[str] | None = None,
) -> Figure:
    """Draw ``hs.assignment``: bands from the first sample, inside, to the second, outside.

    A band's width shows its mass. Very many moves are gathered into 48 sectors. ``labels`` names
    the samples, and the other arguments are those of `roses`.

    >>> import histsim as hs
    >>> figure = moved_mass(hs.assignment([23, 12], [1, 11], hs.Circular(24)), 24)
    """
    source, target, mass = moves[["source", "target", "mass"]].to_numpy(dtype=float).T
    if not np.allclose(Circular(period).distance(source, target), moves["distance"]):
        raise ValueError(f"moves were not measured on a circle of period {period:g}")
    source, target = source / period, target / period
    if len(moves) > MAX_ARROWS:
        ends = [np.round(48 * end) % 48 / 48 for end in (source, target)]
        source, target, mass = pd.Series(mass).groupby(ends).sum().reset_index().to_numpy().T
    turn = (target - source + 0.5) % 1 - 0.5
    order = np.argsort(turn != 0, kind="stable")  # what stays lies underneath
    outward = np.linspace(0, 1, 16)
    eased = (1 - np.cos(np.pi * outward)) / 2
    bands = [np.c_[2 * np.pi * (source[k] + turn[k] * eased), 0.5 + outward / 2] for k in order]
    # These colours are not those of the two samples' roses, which may stand beside the bands.
    kinds = {"stays": PALE, "clockwise": GREEN, "anticlockwise": PINK}
    colours = np.array(list(kinds.values()))[np.sign(turn[order]).astype(int)]

    figure, dial = _dial(ax, period, marks)
    widths = 7 * mass[order] / mass.max()
    dial.add_collection(LineCollection(bands, colors=list(colours), linewidths=widths))
    dial.set_yticks([0.5], [""])
    dial.set_ylim(0, 1)
    dial.xaxis.grid(False)
    inner, outer = short_labels(labels, 14)
    dial.text(0, 0, f"from {inner}\nout to {outer}", ha="center", va="center", size=8)
    _legend(dial, [Line2D([], [], color=c, lw=3, label=kind) for kind, c in kinds.items()])
    return figure


@styled
def similarity_matrix(similarities: ArrayLike, *, ax: Axes | None = None) -> Figure:
    """Draw a square result of ``hs.pairwise``, ordered by average linkage so that alike rows meet.

    Without ``ax``, it makes a figure of its own.

    >>> figure = similarity_matrix([[1, 0.6, 0.9], [0.6, 1, 0.5], [0.9, 0.5, 1]])
    >>> [text.get_text() for text in figure.axes[0].get_yticklabels()]
    ['1', '0', '2']
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    table = pd.DataFrame(similarities)
    values, size = table.to_numpy(dtype=float), len(table)
    if size < 2 or values.shape != (size, size) or not np.allclose(values, values.T):
        raise ValueError("similarities must be a symmetric matrix of two or more rows, without NaN")
    distances = np.maximum(1 - values[np.triu_indices(size, 1)], 0).round(12)  # ties stay ties
    order = leaves_list(linkage(distances, "average", optimal_ordering=size <= MAX_LABELS))
    values = values[np.ix_(order, order)]

    side = np.clip(2.5 + 0.16 * size, 3.6, 10)
    ax = ax or Figure(figsize=(side + 0.8, side)).add_subplot()
    greys = colormaps["Greys"].resampled(256)  # whatever `image.lut` was at matplotlib's import
    image = ax.imshow(values, interpolation="nearest", cmap=greys)  # colours are for groups
    names = short_labels(table.index[order], 18) if size <= MAX_LABELS else []
    ax.set_xticks(range(len(names)), names, rotation=90 if sum(map(len, names)) > 24 else 0)
    ax.set_yticks(range(len(names)), names)
    ax.spines[:].set(visible=True, color="0.7")
    ax.figure.colorbar(image, ax=ax, label="similarity (MPAC)", shrink=0.7)
    if size <= 4:
        for (row, column), value in np.ndenumerate(values):
            ink = "white" if 2 * value > values.min() + values.max() else "black"
            ax.text(column, row, f"{value:.3f}", ha="center", va="center", color=ink, size=8)
    return cast(Figure, ax.get_figure(root=True))


def _centres(counts: Any, period: float, name: str) -> np.ndarray:
    """The middle of each bin in turns: where its label says, or else in even steps from 0."""
    if (labels := labels_of(counts)) is not None:
        check_order(labels, MEASURES["circular"], name, period)
        positions, own_period = positions_of(labels)
        turns = positions / (own_period or period) % 1
        is_even = np.allclose(np.diff(np.sort(turns)), 1 / len(turns), rtol=0.02)
        if is_even and own_period in (None, 360):  # months and weekdays are placed by ``marks``
            return turns
        if labels.dtype.kind == "f":
            raise ValueError(f"the bins of {name} do not divide a period of {period:g} evenly")
    return np.arange(len(counts)) / len(counts)


def _dial(ax: Axes | None, period: float, marks: Sequence[str] | None) -> tuple[Figure, Any]:
    if not 0 < period < np.inf:
        raise ValueError("period must be a positive number")
    dial: Any = ax or Figure(figsize=(4, 4.3)).add_subplot(projection="polar")
    if dial.name != "polar":
        raise ValueError('ax must be made with projection="polar"')
    dial.set_theta_zero_location("N")
    dial.set_theta_direction(-1)
    count = int(period) if period in range(3, 13) else 8
    clock = [f"{hour}:00" for hour in range(0, 24, 3)]
    numbers = [f"{step * period / count:.4g}" for step in range(count)]
    marks = marks or {360.0: COMPASS, 24.0: clock, 1440.0: clock}.get(period, numbers)
    dial.set_xticks(2 * np.pi * np.arange(len(marks)) / len(marks), marks)
    dial.set_axisbelow(True)
    dial.tick_params(axis="x", labelsize=8, pad=3 if max(map(len, marks)) > 2 else -1)
    dial.grid(color="0.88", linewidth=0.6)
    dial.spines["polar"].set_color("0.7")
    return dial.get_figure(root=True), dial


def _legend(ax: Axes, handles: list[Any]) -> None:
    # Labels are passed as well, or those that begin with an underscore would be dropped.
    labels = [handle.get_label() for handle in handles]
    below = (0.5, -0.15 if ax.get_xlabel() else -0.08)
    columns = max(1, min(4, 60 // (6 + max(map(len, labels), default=0))))
    ax.legend(handles, labels, loc="upper center", bbox_to_anchor=below, ncols=columns)
