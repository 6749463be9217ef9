"""A headline is a gain, computed under every defensible choice of what is arbitrary in it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from histsim.plots.style import BLACK, BLUE, GREY, VERMILION, short_labels, styled
from histsim.study.statistics import intervals

MOST_DOTS = 150
KEY = """Gains are in points, and *typical* is their median over the choices. *Ahead* and *behind*
count the choices with a gain and with a loss; any others are level. In brackets are the clear
ones, whose 95% interval leaves out 0. *Without one* is the typical gain when the table or other
unit that supports it most, on average over the choices, is left out. *Depends on* names each kind
of choice that moves the typical gain across 0, and says how far it moves."""


def rows(name: str, gains: pd.DataFrame, weights: np.ndarray | None = None) -> pd.DataFrame:
    """The mean gain under each choice, with its 95% interval across the columns.

    The index has a named level for each kind of choice. A column is a table or another unit.
    The ``strongest`` unit is the one that does most for the sign of the typical gain.
    A choice has one vote in that, unless ``weights`` gives it a part of one.
    """
    scored = gains.notna().any(axis=1).to_numpy()
    gains, votes = gains[scored], None if weights is None else weights[scored]
    choices = gains.index.to_frame().to_dict("records")
    mean, margin, _ = intervals(gains).to_numpy().T
    found = pd.DataFrame({"gain": mean, "low": mean - margin, "high": mean + margin}).round(9)
    found.insert(0, "choice", ["; ".join(f"{k}: {v}" for k, v in c.items()) for c in choices])
    found.insert(0, "headline", name)
    found = found.assign(strongest=None, without=np.nan)
    if votes is not None:
        found["weight"] = votes
    if gains.shape[1] < 2 or gains.empty:
        return found
    others = (gains.count(axis=1) - 1).replace(0, np.nan)
    pulls = gains.sub(mean, axis=0).div(others, axis=0).fillna(0)  # of each unit on each mean
    at = (np.average(pulls, 0, votes) * (np.sign(_median(found)) or 1)).round(9).argmax()
    without = (mean - pulls.iloc[:, at]).round(9).to_numpy()
    return found.assign(strongest=str(gains.columns[at]), without=without)


def summary(found: pd.DataFrame) -> pd.DataFrame:
    """For each headline of ``rows``: its typical gain, its range, and what it hangs on."""
    each = {name: _sum_up(some) for name, some in found.groupby("headline", sort=False)}
    return pd.DataFrame(list(each.values()), pd.Index(list(each), name="headline"))


def turning(found: pd.DataFrame) -> dict[str, pd.Series]:
    """For one headline: each kind of choice that turns its sign, with each value's typical gain."""
    kinds = pd.DataFrame(dict(p.split(": ", 1) for p in c.split("; ")) for c in found.choice)
    typical = {kind: _typical_by(found, kinds[kind].to_numpy()) for kind in kinds}
    return {kind: each for kind, each in typical.items() if each.min() < 0 < each.max()}


def _sum_up(found: pd.DataFrame) -> dict[str, object]:
    gain, strongest = found.gain, found.strongest.iloc[0]
    moves = (f"{k} ({_points(x.min())} to {_points(x.max())})" for k, x in turning(found).items())
    without = f"{_points(_median(found, 'without'))} ({strongest})" if pd.notna(strongest) else ""
    return {
        "typical": _median(found),
        "lowest": gain.min(),
        "highest": gain.max(),
        "choices": len(gain),
        "ahead": f"{sum(gain > 0)} ({sum(found.low > 0)})",
        "behind": f"{sum(gain < 0)} ({sum(found.high < 0)})",
        "without one": without,
        "depends on": ", ".join(moves),
    }


def _median(found: pd.DataFrame, column: str = "gain") -> float:
    """A choice has one vote, unless a column ``weight`` gives it a part of one."""
    found = found.dropna(subset=column)
    votes = found.reindex(columns=["weight"]).weight.fillna(1)
    middle = [0.5 - 1e-7, 0.5 + 1e-7]  # where the votes split evenly, both sides count
    return round(np.quantile(found[column], middle, weights=votes, method="inverted_cdf").mean(), 9)


def _typical_by(found: pd.DataFrame, groups: np.ndarray) -> pd.Series:
    return pd.Series({name: _median(some) for name, some in found.groupby(groups, sort=False)})


def _points(gain: float) -> str:
    return f"{round(gain, 9):z.1f}".replace("-", "−")


@styled
def figure(found: pd.DataFrame) -> Figure:
    """A row of dots for each headline. Its end says how many of the choices are drawn."""
    typical = _typical_by(found, found.headline.to_numpy())
    n_choices = found.groupby("headline", sort=False).size()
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
    counts = [f"{MOST_DOTS} of {n:,}" if n > MOST_DOTS else f"all {n}" for n in n_choices]
    right = ax.secondary_yaxis("right", ylabel="choices drawn")
    right.set_ticks(places, counts)
    right.tick_params(length=0, labelsize="small")
    right.spines["right"].set_visible(False)
    drawing.legend(loc="outside upper right", ncols=4, handletextpad=0.1)
    return drawing


def _thinned(found: pd.DataFrame) -> pd.DataFrame:
    """Rows that are evenly spaced from the lowest gain to the highest."""
    ranks = np.unique(np.arange(MOST_DOTS) * (len(found) - 1) // (MOST_DOTS - 1))
    return found.sort_values("gain", kind="stable").iloc[ranks]
