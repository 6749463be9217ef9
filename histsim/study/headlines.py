"""A headline is a gain, computed under every defensible choice of what is arbitrary in it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from histsim.plots.style import BLACK, BLUE, GREY, VERMILION, short_labels, styled
from histsim.study.statistics import intervals

MOST_DOTS = 150
KEY = """Gains are in points. *Typical* is the median over the choices, and *same sign* counts those
that agree with it. Where that is under nine in ten, the last column names what turns the sign."""


def rows(name: str, gains: pd.DataFrame) -> pd.DataFrame:
    """The mean gain under each choice, with its 95% interval across the columns.

    The index has a named level for each kind of choice. A column is a table or another unit.
    """
    choices = gains.index.to_frame().to_dict("records")
    mean, margin, _ = intervals(gains).to_numpy().T
    found = pd.DataFrame({"gain": mean, "low": mean - margin, "high": mean + margin}).round(9)
    found.insert(0, "choice", ["; ".join(f"{k}: {v}" for k, v in c.items()) for c in choices])
    found.insert(0, "headline", name)
    return found.dropna(subset="gain").reset_index(drop=True)


def summary(found: pd.DataFrame) -> pd.DataFrame:
    """For each headline of ``rows``: its typical gain, its range, and whether its sign holds."""
    each = {name: _sum_up(some) for name, some in found.groupby("headline", sort=False)}
    return pd.DataFrame(list(each.values()), pd.Index(list(each), name="headline"))


def _sum_up(found: pd.DataFrame) -> dict[str, object]:
    gain = found.gain.reset_index(drop=True)
    agrees = np.sign(gain) == np.sign(typical := round(gain.median(), 9))
    kinds = pd.DataFrame(dict(p.split(": ", 1) for p in c.split("; ")) for c in found.choice)
    # How far knowing one kind of choice tells the sign. Any that tells half as much is named too.
    telling = kinds.apply(lambda k: agrees.groupby(k).transform("mean").var()).round(9)
    turning = telling.index[telling >= telling.max() / 2] if agrees.mean() < 0.9 else []
    return {
        "typical": typical,
        "lowest": gain.min(),
        "highest": gain.max(),
        "same sign": f"{agrees.sum()} of {len(gain)}",
        "depends on": ", ".join(turning),
    }


@styled
def figure(found: pd.DataFrame) -> Figure:
    """A row of dots for each headline, one dot for each choice, up to ``MOST_DOTS``."""
    typical = found.groupby("headline", sort=False).gain.median()
    found = pd.concat(_thinned(found[found.headline == name]) for name in typical.index)
    headlines = found.groupby("headline", sort=False)
    drawing = Figure(figsize=(7.2, 1.2 + 0.36 * len(headlines)))
    ax = drawing.add_subplot(xlabel="gain (points)", ylim=(len(headlines) - 0.5, -0.5))
    height = headlines.ngroup() + 0.6 * (headlines.cumcount() * 0.618 % 1 - 0.5)
    for label, colour, chosen in [
        ("could be chance", GREY, ~(found.low > 0) & ~(found.high < 0)),
        ("clear gain", BLUE, found.low > 0),
        ("clear loss", VERMILION, found.high < 0),
    ]:
        ax.plot(found.gain[chosen], height[chosen], "o", ms=3, mew=0, color=colour, label=label)
    places = np.arange(len(typical))
    ax.plot(typical, places, "|", ms=20, mew=2, color=BLACK, label="typical")
    ax.set_yticks(places, short_labels(typical.index, 56))
    ax.set_yticks(places[1:] - 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", color="0.9")
    ax.axvline(0, color=BLACK, linewidth=0.6, zorder=0)
    drawing.legend(loc="outside upper right", ncols=4, handletextpad=0.1)
    return drawing


def _thinned(found: pd.DataFrame) -> pd.DataFrame:
    """Rows that are evenly spaced from the lowest gain to the highest."""
    ranks = np.unique(np.arange(MOST_DOTS) * (len(found) - 1) // (MOST_DOTS - 1))
    return found.sort_values("gain", kind="stable").iloc[ranks]
