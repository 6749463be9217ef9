"""The cuts paper's tables beside those of a notebook's run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from histsim.settings import SettingError
from histsim.study import inputs, show
from histsim.study.cuts import by_eye, near_misses, notes
from histsim.study.cuts.experiment import rosetta_runs
from histsim.study.datasets import PAPER_SETS, about
from histsim.study.ledger import Recomputed
from histsim.study.paper_tables import Compared, Paper, announce_edit, needs
from histsim.study.rosetta.split import MAX_SEED

RunsBySet = Mapping[str, by_eye.Runs]


@dataclass(frozen=True)
class CutsPaper(Paper):
    """Knows what the unedited procedure gives on a run's sets, and so which tables get verdicts."""

    name, decimals = "cuts", 2
    sets: list[str]  # those of the run that are the paper's
    unedited: RunsBySet

    @classmethod
    def for_run(cls, frames: Mapping[str, pd.DataFrame], seed: int, k: float) -> Self:
        if not 1 <= seed <= MAX_SEED:
            raise SettingError("seed", f"It takes a number from 1 to {MAX_SEED:,}, not {seed}.")
        if k < 1:
            raise SettingError("k", f"It takes a number of 1 or more, not {k:g}.")
        usual = inputs.reference("cuts-tables")
        sets = [name for name, frame in frames.items() if "uci_id" in about(frame)]
        as_printed = sets == list(frames) and (seed, k) == (usual["seed"], usual["k"])
        return cls(as_printed, sets, {name: rosetta_runs(frames[name], seed, k) for name in frames})

    @cached_property
    def witnesses(self) -> dict[str, by_eye.Witness]:
        return {name: by_eye.Witness.find(name, self.unedited[name]) for name in self.sets}

    @cached_property
    def near_misses(self) -> pd.DataFrame:
        return near_misses.count(self.witnesses)

    def has(self, name: str) -> bool:
        """Whether the run has this set of the paper. If not, the cells tagged with it go."""
        return needs(name in self.sets, name, f"This run does not have {notes.title(name)}")

    def notice_edit(self, runs: RunsBySet) -> bool:
        """Whether the notebook's runs differ from the library's, which is then said."""
        if edited := self._differ(runs):
            announce_edit()
        return edited

    def show(
        self,
        item: str,
        words: str,
        ours: pd.DataFrame,
        by_text: pd.DataFrame,
        runs: RunsBySet | None = None,
        after: Compared | None = None,
    ) -> Compared:
        """Show and save ``ours``, with verdicts unless the inputs are others or it was edited.

        ``by_text`` is what the paper's text leads to, and ``runs`` are those behind ``ours``.
        """
        unprinted = {"MD cuts"} if item == "Section 7.1" else set()
        edited = not self.has_printed_columns(item, set(ours.columns) - unprinted)
        edited |= runs is not None and self._differ(runs)
        too_few = item == "Section 3.2" and len(self.sets) < len(PAPER_SETS)
        if self.as_printed and not (edited or too_few):
            compared = list(self._compare(item, ours, by_text))
            if not (edited := not self.is_stored(compared)):
                return self.show_verdicts(item, words, ours, compared, after or [])
        own = replace(self, as_printed=False) if too_few else self
        return own.show_plain(item, words, _with_silences(ours, runs or {}), edited)

    def show_near_misses(self) -> None:
        counts, caption = self.near_misses, "How many near misses would be consistent too."
        show.save_table(counts, "cuts-near-misses", 0, caption)
        in_words = counts["that pass"].astype(str) + " of " + counts["near misses"].astype(str)
        by_set = in_words.unstack("choice of").reindex(self.sets).rename_axis(columns=None)
        key = "A blank means that the paper did not apply its method to that set."
        show.table(by_set, caption=caption, key=key * bool(by_set.isna().any(axis=None)))
        totals = {
            ("cuts", "all but wireless"): "For the cuts, on the sets other than Wireless",
            ("types", "all"): "For the types, on all these sets",
        }
        for total, words in totals.items():
            if total in counts.index:
                show.text(f"{words}: {in_words[total]}, or {counts['share %'][total]:.0f}%.")

    def _differ(self, runs: RunsBySet) -> bool:
        return any(_steps(runs[name]) != _steps(self.unedited[name]) for name in self.unedited)

    def _compare(self, item: str, *tables: pd.DataFrame) -> Iterator[Recomputed]:
        explain = notes.Notes(self.witnesses, self.near_misses).explain
        numbers = [table.apply(pd.to_numeric, errors="coerce") for table in tables]
        for row in tables[0].index:
            for column in by_eye.printed(item, row):
                ours, by_text = (float(each.get(column, {}).get(row, np.nan)) for each in numbers)
                yield explain(
                    Recomputed(item, row, column, ours, by_text, notes.procedure(row, column))
                )


def _steps(runs: by_eye.Runs) -> dict[str, list[Any]]:
    """What each step of each run gave, in a form that can be compared."""
    return {
        method: [
            np.asarray(step, float).tobytes()
            for step in (*r.cuts, r.codes, r.train_rows, r.reduct, r.rules.supports, r.confusion)
        ]
        for method, r in runs.items()
    }


def _with_silences(ours: pd.DataFrame, runs: RunsBySet) -> pd.DataFrame:
    """With a remark beside each accuracy that is zero only for want of rules."""
    marked = ours.copy()
    for column in ours.columns:
        method = column.removesuffix(" accuracy").removesuffix(" %")
        found = [runs.get(name, {}).get(method) for name in ours.index]
        if any(silent := [run is not None and run.n_unmatched == run.n_test for run in found]):
            remarks = np.where(silent, "no test row has a rule", "")
            marked.insert(list(marked).index(column) + 1, f"{method} remark", remarks)
    return marked
