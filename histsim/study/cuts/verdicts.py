"""The cuts paper's tables beside ours, and its rows of the ledger."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from histsim.study import ledger, show
from histsim.study.cuts import by_eye
from histsim.study.datasets import PAPER_SETS, about
from histsim.study.ledger import SEARCHED, Recomputed
from histsim.study.paper_tables import paper_table


@dataclass
class PaperTables:
    """Shows our tables, with verdicts if they are ``as_printed``, and keeps the ledger's rows."""

    runs: Mapping[str, by_eye.Runs]
    as_printed: bool  # whether the sets, the settings and the procedure are the paper's
    procedures: Mapping[str, str]  # how ours departs from the text, for columns with these words
    recomputed: dict[str, list[Recomputed]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def show(
        self,
        item: str,
        ours: pd.DataFrame,
        by_text: pd.DataFrame,
        title: str,
        explain: Callable[[Recomputed], Recomputed] = lambda one: one,
    ) -> None:
        """Show and save one item. ``explain`` adds to a number what is known of a difference.

        The ledger also gets ``by_text``, which is what the paper's text leads to.
        """
        name = "cuts-" + item.lower().replace(" ", "-").replace(".", "-")
        if not self.as_printed or (item == "Section 3.2" and len(self.runs) < len(PAPER_SETS)):
            show.table(self._with_silences(ours), name, 2, f"As {item} of the cuts paper. {title}")
            return
        self.recomputed[item] = [
            explain(self._recompute(item, row, column, ours, by_text))
            for row in ours.index
            for column in by_eye.printed(item, row)
        ]
        rows = self.rows.query("item == @item and verdict != 'not-run'")
        if item == "Section 7.1":
            rows = rows.rename(columns={"row": "column", "column": "row"})
        paper_table(ours, name, f"Cuts paper, {item}. {title}", rows, 2, self.notes)
        counts = ", ".join(f"{n} {verdict}" for verdict, n in rows.verdict.value_counts().items())
        print(f"Of the {len(rows)} cells: {counts}.")
        show.save("ledger/cuts.csv", self.rows.to_csv(index=False))

    @property
    def rows(self) -> pd.DataFrame:
        """The paper's rows of the ledger. What has not been shown is ``not-run``."""
        return ledger.build("cuts", (one for each in self.recomputed.values() for one in each))

    def _with_silences(self, ours: pd.DataFrame) -> pd.DataFrame:
        """With a remark beside each accuracy that is zero only for want of rules."""
        marked = ours.copy()
        for column in ours.columns:
            method = column.removesuffix(" accuracy").removesuffix(" %")
            runs = [self.runs.get(name, {}).get(method) for name in ours.index]
            if any(silent := [run is not None and run.n_unmatched == run.n_test for run in runs]):
                remarks = np.where(silent, "no test row has a rule", "")
                marked.insert(list(marked).index(column) + 1, f"{method} remark", remarks)
        return marked

    def _recompute(self, item: str, row: str, column: str, *tables: pd.DataFrame) -> Recomputed:
        ours, by_text = (float(table.get(column, {}).get(row, np.nan)) for table in tables)
        steps = [text for word, text in self.procedures.items() if word in column.split()]
        leaks = row in self.runs and about(self.runs[row]["MD"].table.frame).get("leaks")
        if leaks and column != "rows":
            steps = [step.removesuffix(f" {SEARCHED}") for step in steps]
            steps.append(f"The diagnosis CLASS is among the attributes. {SEARCHED}")
        return Recomputed(item, row, column, ours, by_text, " ".join(steps))
