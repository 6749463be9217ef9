"""A drawing of one search: a histogram, and its likeness to every candidate."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from histsim.plots.style import BLUE, GREY, VERMILION, styled

BEST = 3  # candidates that are drawn, beside the worst


@styled
def search_figure(sought: pd.Series, candidates: pd.DataFrame, alike: pd.Series) -> Figure:
    """Above, wind roses of what is sought and of some candidates. Below, every candidate's score.

    ``sought`` is named as the right one of the ``candidates``, which have a row of counts each.
    """
    figure = Figure(figsize=(7.2, 3.9))
    above, below = figure.subfigures(2, squeeze=False)[:, 0]
    ranked = alike.sort_values(ascending=False, kind="stable")
    colours = pd.Series(np.where(alike.index == sought.name, VERMILION, GREY), alike.index)
    roses = [(f"sought:\n{sought.name}", sought, BLUE)]
    for place in [*range(BEST), len(ranked) - 1]:
        name = ranked.index[place]
        title = f"rank {place + 1}:\n{name}, {ranked[name]:.3f}"
        roses.append((title, candidates.loc[name], colours[name]))
    axes = above.subplots(1, len(roses), sharey=True, subplot_kw={"projection": "polar"})
    for ax, (title, counts, colour) in zip(axes, roses, strict=True):
        width = 2 * np.pi / len(counts)
        radii = np.sqrt(counts / counts.sum())  # so that a petal's area is its share
        ax.bar(width * np.arange(len(counts)), radii, width, align="edge", color=colour)
        ax.set(theta_zero_location="N", theta_direction=-1, xticks=[], yticks=[])
        ax.set_title(title, size=9)
        ax.spines["polar"].set_color("0.8")
    ax = below.add_subplot(xlabel="candidate week", ylabel="MPAC with the sought week")
    places, right = np.arange(1, len(alike) + 1), alike.index == sought.name
    ax.plot(places[~right], alike[~right], "o", ms=4, color=GREY, label="another week")
    ax.plot(places[right], alike[right], "D", ms=6, color=VERMILION, label="the same week")
    below.legend(loc="outside upper right", ncols=2)
    return figure
