"""The tables of the circular fair test, each with a caption and a key that let it stand alone."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from histsim.comparison import holm
from histsim.plots.style import BLACK
from histsim.study import charts, headlines, show
from histsim.study.circular.trials import NO_DRAW, REPEATS
from histsim.study.statistics import intervals

SCORE = "the per cent of searches that find the right unit"
MARGIN = "± is half of a 95% interval across the units (Student's)."
BRACKETS = "In brackets is a 95% interval across the units (Student's, kept within 0 to 100)."
CHOSEN = """ Against a smoothed rival, each unit is scored on both sides with the bins, and any
blur, that suit the other units best."""
VOTES = " In a median, choices that differ only in the draw or the origin share one vote."
NOT_RUN = " A blank cell was not run, since the readings are too few or too coarse for it."


@dataclass(frozen=True)
class Tables:
    """``jobs`` says each task in words, and ``labels`` are shorter names for some measures.

    Where there is one task, the caption names it and the rows do not. A CSV always does.
    """

    jobs: Mapping[str, str]
    guessing: Mapping[str, float]
    labels: Mapping[str, str]

    @property
    def about(self) -> str:
        """The tasks, and the score of guessing on each."""
        each = (
            f"{job}, where guessing scores {self.guessing[task]:.1f}%"
            for task, job in self.jobs.items()
        )
        return f"Task{'s' * (len(self.jobs) > 1)}: {'; and '.join(each)}."

    def scores_by_bins(self, found: pd.DataFrame, name: str) -> None:
        """A column for each number of bins. Only the CSV has room for every interval."""
        each = intervals(found)
        shown = _side_by_side(each["mean"], "bins").rename(columns=str)
        shown["largest margin"] = _side_by_side(each.margin, "bins").max(axis=1)
        key = """A margin is half of a 95% interval across the units (Student's). The last column
        has the largest in its row."""
        saved = _side_by_side(within_bounds(found), "bins")
        self._scores(shown, name, "from all the readings, by the number of bins", key, saved)

    def scores_by_readings(self, found: pd.DataFrame, name: str) -> None:
        """Scores with chosen bins, and their intervals, with a column for each size of sample."""
        cells = _side_by_side(within_bounds(found), "readings")
        key = f"""{BRACKETS} Each unit is scored with the bins, and any blur, that suit the other
        units best."""
        self._scores(cells, name, "by the number of readings in a sample", key, cells)

    def lines(self, scores: pd.Series, name: str) -> None:
        """A figure of the scores by task, measure and bins, with a dotted line for guessing."""
        panels = {}
        for task in self.jobs:
            lines = scores[task].unstack("measure")[scores.index.unique("measure")]
            lines = lines.rename(columns=self.labels).assign(guessing=self.guessing[task])
            panels[task] = lines.loc[:, ~lines.columns.duplicated()]
        figure = charts.lines(panels, "bins", "per cent found", log_x=True)
        for drawn in [*(ax.get_lines() for ax in figure.axes), figure.legends[0].get_lines()]:
            drawn[-1].set(color=BLACK, linestyle=":", marker="")
        caption = f"How often each measure finds the right unit from all the readings. {self.about}"
        alt = "A panel for each task, with a line for each measure against the number of bins."
        show.figure(figure, name, caption, alt)

    def gains(self, gains: pd.DataFrame, across: str, name: str, how: str, key: str = "") -> None:
        """Gains with their margins, with a column for each value of the level ``across``."""
        cells = _side_by_side(with_margins(gains), across)
        shown = self._without_task(cells).rename(columns=dict.fromkeys(self._only_task, "gain"))
        self._show(shown, name, self._gain_caption(how), f"{MARGIN} {key}", saved=cells)

    def gains_by_bins(
        self, gains: pd.DataFrame, duels: Mapping[str, tuple[str, str, str]], name: str
    ) -> None:
        """A column for each rival, since one for each number of bins would not fit a page.

        ``duels`` has the measure, rival and task of each headline.
        """
        cells = with_margins(gains)
        rows = [(*duels[headline], str(n_bins)) for headline, n_bins in cells.index]
        index = pd.MultiIndex.from_tuples(rows, names=["measure", "rival", "task", "bins"])
        shown = _side_by_side(cells.set_axis(index).rename(self.labels, level="measure"), "rival")
        shown = shown.rename(columns=self.labels).add_prefix("over ").fillna("")
        caption = self._gain_caption("by the number of bins")
        self._show(shown, name, caption, MARGIN, saved=_side_by_side(cells, "bins"))

    def pairs(self, tests: pd.DataFrame, names: list[str], name: str) -> None:
        """``tests`` has a gain, margin, p and p_holm for each measure, task and rival."""
        forms = {"gain": "{:z.1f}", "margin": "{:.1f}", "p": "{:.2g}", "p_holm": "{:.2g}"}
        cells = pd.DataFrame({key: tests[key].map(form.format) for key, form in forms.items()})
        gain = (cells.gain + " ± " + cells.margin).str.replace("-", "−")
        shown = pd.DataFrame({"gain": gain, "p": cells.p, "corrected p": cells.p_holm})
        shown = shown.set_axis(pd.Index(names, name="comparison"))
        key = f"""{MARGIN} p is from a paired t test across the units. It is corrected by Holm's
        method for one measure's comparisons within one task."""
        shown = self._without_task(shown[~shown.index.duplicated()])
        self._show(shown, name, self._gain_caption("averaged over all the choices"), key, cells)

    def headlines(self, every: pd.DataFrame, name: str, figure: bool) -> None:
        """Save the gain under every choice, and show their summary, and perhaps their figure."""
        show.save_table(every.assign(weight=every.weight.map("{:.9g}".format)), name)
        every = self._without_task(every.set_index("headline")).reset_index()
        caption = self._gain_caption("across the choices")
        key = headlines.KEY + VOTES * bool((every.weight < 1).any())
        self._show(headlines.summary(every), f"{name}-summary", caption, key)
        if figure:
            alt = "A row of dots for each headline, with a dot for the gain under each choice."
            show.figure(headlines.figure(every), name, caption, alt)

    def losses(self, own: pd.DataFrame, theirs: pd.DataFrame, name: str) -> None:
        """What each unit loses under the measures on trial, and under bin by bin."""
        excess = intervals(own - theirs).rename(columns={"mean": "difference"})
        both = pd.DataFrame({"loss": own.mean(axis=1), "bin by bin's": theirs.mean(axis=1)})
        shown = both.assign(difference=with_margins(own - theirs))
        caption = f"Points of the score, {SCORE}, lost with fewer bins or readings. {self.about}"
        saved = both.join(excess).assign(p=excess.p.map("{:.2g}".format))
        key = f"""A loss is the score with the most bins or readings less that with the fewest,
        averaged over the other choices. A positive difference means that bin by bin loses less.
        {MARGIN}"""
        self._show(shown.rename(self.labels, level="measure"), name, caption, key, saved)

    @property
    def _only_task(self) -> list[str]:
        return list(self.jobs) if len(self.jobs) == 1 else []

    def _gain_caption(self, how: str) -> str:
        return f"Gain in points of the score, {SCORE}, {how}. {self.about}"

    def _without_task(self, table: pd.DataFrame) -> pd.DataFrame:
        """A lone task's name is taken off the end of each headline."""
        if self._only_task and table.index.nlevels == 1:
            return table.rename(lambda name: name.removesuffix(f", {self._only_task[0]}"))
        return table

    def _scores(
        self, shown: pd.DataFrame, name: str, how: str, key: str, saved: pd.DataFrame
    ) -> None:
        shown = shown.rename(self.labels, level="measure")
        caption = f"Score, {SCORE}, {how}. {self.about}"
        self._show(shown[~shown.index.duplicated()], name, caption, key, saved)

    def _show(
        self,
        shown: pd.DataFrame,
        name: str,
        caption: str,
        key: str,
        saved: pd.DataFrame | None = None,
    ) -> None:
        if self._only_task and "task" in shown.index.names:
            shown = shown.droplevel("task")
        key += CHOSEN * any(re.search(" over .*smoothed", str(row)) for row in shown.index)
        key += NOT_RUN * bool(shown.isna().to_numpy().any())
        show.table(shown, name, 1, caption, " ".join(key.split()))
        if saved is not None:
            show.save_table(saved, name, 1)


def under_every_choice(name: str, gains: pd.DataFrame) -> pd.DataFrame:
    """A headline's rows, with their ``weight``. A choice that was not varied is not named."""
    gains = gains.dropna(axis=1, how="all")
    choices = gains.index.to_frame(index=False)
    voters = choices.groupby([level for level in choices if level not in REPEATS]).readings
    fixed = [level for level in choices.drop(columns="readings") if choices[level].nunique() == 1]
    weights = 1 / voters.transform("size").to_numpy()
    rows = headlines.rows(name, gains.droplevel(fixed), weights).round(3)
    rows["choice"] = rows.choice.str.replace(f"; draw: {NO_DRAW}", "")
    return rows.assign(weight=weights)


def corrected(p: pd.Series, labels: Mapping[str, str]) -> pd.Series:
    """Holm's p-values within each measure and task. Rivals that share a label count as one."""
    named = p.rename(labels, level="against")
    once = named[~named.index.duplicated()].groupby(["measure", "task"]).transform(holm)
    return once.reindex(named.index).set_axis(p.index)


def with_margins(scores: pd.DataFrame) -> pd.Series:
    """Each row's mean and margin, as text such as ``68.1 ± 5.2``."""
    cells = intervals(scores).apply("{0[mean]:z.1f} ± {0[margin]:.1f}".format, axis=1)
    return cells.str.replace("-", "−")


def within_bounds(scores: pd.DataFrame) -> pd.Series:
    """Each row's mean per cent and its interval, as text such as ``95.0 (86–100)``."""
    mean, margin, _ = intervals(scores).to_numpy().T
    low, high = (mean - margin).clip(0), (mean + margin).clip(max=100)
    return pd.Series(map("{:.1f} ({:.0f}–{:.0f})".format, mean, low, high), scores.index)


def _side_by_side(cells: pd.Series, level: str) -> pd.DataFrame:
    """A column for each value of a level. Rows and columns keep their order."""
    table = cells.unstack(level).loc[cells.index.droplevel(level).unique()]
    return table[cells.index.unique(level)]
