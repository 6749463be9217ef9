"""The one rule by which a statement gets its verdict, and the evidence in words.

A statement has one or more readings. Each answers True, False, or None if it leaves it open.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from histsim.study import statistics

Answer = bool | None
Scores: TypeAlias = pd.Series | pd.DataFrame  # a row for each set or fold, a column per version

HOLDS, FAILS, UNDECIDED = VERDICTS = ("holds", "does not hold", "undecided")
_WORDS = {True: "yes", False: "no", None: "open"}


@dataclass(frozen=True)
class Reading:
    """One meaning of a statement, with an answer for each version of our test of it."""

    evidence: str
    answers: tuple[Answer, ...]
    sets: tuple[str, ...] = ()
    counts: bool = True

    def only_if(self, accepts_the_example: bool) -> Self:
        """A reading that rejects the authors' own example is shown, but is not counted."""
        return replace(self, counts=bool(accepts_the_example))

    def __str__(self) -> str:
        given = Counter(_WORDS[answer] for answer in self.answers)
        mixed = ", ".join(f"{word} in {given[word]}" for word in _WORDS.values() if given[word])
        aside = (
            ""
            if self.counts
            else " This reading does not fit the paper's own cases, and is not counted."
        )
        return f"{self.evidence} Answer: {mixed if len(given) > 1 else ''.join(given)}.{aside}"


def verdict(readings: Iterable[Reading], replies: Sequence[Reading] | None = None) -> str:
    """``replies`` are the authors', and None for a question of ours, which needs none."""
    answers = {answer for each in readings if each.counts for answer in each.answers}
    if answers == {True}:
        return HOLDS
    if answers == {False} and (replies is None or verdict(replies) == FAILS):
        return FAILS
    return UNDECIDED


def calculation(true: bool, evidence: str) -> Reading:
    return Reading(evidence, (bool(true),))


def by_count(what: str, more: Scores, than: Scores | float, decimals: int = 0) -> Reading:
    """For exact numbers. A set is for the statement if its value in ``more`` is the greater.

    The count of sets decides, if the mean agrees with it.
    """
    lead = _lead(more, than)
    wins, losses, mean = (lead > 0).sum(), (lead < 0).sum(), lead.mean().round(9)
    agreed = np.sign(wins - losses) * mean > 0
    answers = tuple(bool(mean[k] > 0) if agreed[k] else None for k in lead)
    if list(lead) != [""]:
        each = (f"{wins[k]} for and {losses[k]} against{_but(agreed[k])} ({k})" for k in lead)
        told = f"Sets: {'; '.join(each)}."
        return Reading(f"{what}. {told}", answers, tuple(lead.index))
    compared = [each for each in (more, than) if isinstance(each, pd.Series)]
    values = pd.concat(compared, axis=1).loc[lead.index]
    sides = {"For": lead[""] > 0, "Against": lead[""] < 0, "Level": lead[""] == 0}
    parts = [f"{what}."]
    for side, chosen in sides.items():
        if named := [f"{set_name(k)} ({_both(x, decimals)})" for k, x in values[chosen].iterrows()]:
            parts.append(f"{side}: {', '.join(named)}.")
    return Reading(
        " ".join([*parts, f"On average: {_both(values.mean(), decimals + 1)}."]), answers
    )


def on_these_sets(what: str, effects: Scores, bar: float = 0) -> Reading:
    """For cross-validated ``effects``, by set, seed and fold. The interval is for these sets."""
    if (lead := _lead(effects, 0)).empty:
        return Reading(what, ())
    mean, margin = (each.iloc[-1] for each in statistics.corrected_intervals(lead))
    return replace(from_intervals(what, mean, margin, bar), sets=tuple(lead.index.unique("set")))


def in_general(what: str, effects: Scores, bar: float = 0, decimals: int = 1) -> Reading:
    """For an effect on each set. The interval is for other sets like these."""
    found = statistics.intervals(_lead(effects, 0).groupby(level=0).mean().T)
    return from_intervals(what, found["mean"], found.margin, bar, decimals)


def from_intervals(
    what: str, means: pd.Series, margins: pd.Series, bar: float = 0, decimals: int = 1
) -> Reading:
    """Each version answers if its interval lies wholly on one side of the bar."""
    answers, parts = [], []
    for version, mean, margin in zip(means.index, means, margins, strict=True):
        answers.append(bool(mean > bar) if round(abs(mean - bar) - margin, 9) > 0 else None)
        spread = "" if np.isnan(margin) else f" ± {margin:.{decimals}f}"
        parts.append(_number(mean, decimals) + spread + (f" ({version})" if version else ""))
    return Reading(f"{what}: {'; '.join(parts)}.", tuple(answers))


def set_name(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _lead(more: Scores, than: Scores | float) -> pd.DataFrame:
    """The differences, without the sets and versions that have none."""
    table = more.to_frame("") if isinstance(more, pd.Series) else more
    lead = table.sub(than, axis=0).astype(float).round(9)
    return lead.reindex(more.index).dropna(how="all").dropna(how="all", axis=1)


def _but(mean_agrees: bool) -> str:
    return "" if mean_agrees else ", which the mean does not confirm"


def _both(values: pd.Series, decimals: int) -> str:
    return " and ".join(_number(value, decimals) for value in values)


def _number(value: float, decimals: int) -> str:
    return f"{round(value, 9):z.{decimals}f}".replace("-", "−")
