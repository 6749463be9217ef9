"""The cuts paper's tables beside ours: each number's verdict, and what is known of a difference."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from histsim.columns import format_number
from histsim.study import ledger, show
from histsim.study.cuts import by_eye
from histsim.study.datasets import PAPER_SETS, about
from histsim.study.ledger import SEARCHED, Cause, Recomputed
from histsim.study.paper_tables import paper_table


@dataclass
class PaperTables:
    """Shows our tables, with verdicts if there are ``witnesses``, and keeps the ledger's rows."""

    runs: Mapping[str, by_eye.Runs]
    witnesses: Mapping[str, by_eye.Witness]
    procedures: Mapping[str, str]  # how ours departs from the text, for columns with these words
    passes: Mapping[tuple[str, str], list[bool]]  # of the near misses, by choice and set
    recomputed: dict[str, list[Recomputed]] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)

    def show(self, item: str, ours: pd.DataFrame, by_text: pd.DataFrame, title: str) -> None:
        """Show and save one item. The ledger also gets what the paper's text leads to."""
        name = "cuts-" + item.lower().replace(" ", "-").replace(".", "-")
        if not self.witnesses or (item == "Section 3.2" and len(self.runs) < len(PAPER_SETS)):
            show.table(self._with_silences(ours), name, 2, f"As {item} of the cuts paper. {title}")
            return
        self.recomputed[item] = [
            self._recompute(item, row, column, ours, by_text)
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
        witness = self.witnesses.get(row)
        if witness and column != "rows" and about(witness.runs["MD"].table.frame).get("leaks"):
            steps = [step.removesuffix(f" {SEARCHED}") for step in steps]
            steps.append(f"The diagnosis CLASS is among the attributes. {SEARCHED}")
        one = Recomputed(item, row, column, ours, by_text, " ".join(steps))
        if not witness:
            return _with_leanings(one) if item == "Section 3.2" else one
        if column.endswith(" type"):
            return _with_types(one, witness, self.passes["types", row])
        if column.startswith(("Cuts", "selected")):
            return _with_cuts(one, witness, self.passes["cuts", row])
        if column.startswith("Naive"):
            note = f"It is on scikit-learn's halves. ROSETTA's give {by_text:.1f}."
            return replace(one, tried="The text names no program or split.", ours=note)
        run = witness.runs.get(column.split()[0])
        note = f"Of the run's {run.n_rules} rules, {run.n_imprecise} are imprecise." if run else ""
        return replace(one, ours=note)


def leanings(table_1: pd.DataFrame) -> pd.DataFrame:
    """Section 3.2's count of the sets by their commoner type, from a Table 1."""
    lean = np.sign(table_1["second type"].astype(int) - table_1["first type"].astype(int))
    signs = {"mostly first type": -1, "mostly second type": 1, "evenly both": 0}
    return pd.DataFrame({key: (lean == sign).sum() for key, sign in signs.items()}, ["data sets"])


def _with_leanings(one: Recomputed) -> Recomputed:
    count = leanings(ledger.printed_table("cuts", "Table 1"))[one.column].item()
    text = f"The printed Table 1, whose types were judged by eye, gives {count}."
    shows = ledger.agrees(count, by_eye.printed(one.item, one.row)[one.column])
    return replace(one, cause=Cause(text, shows), tried=text, ours="It sums up our Table 1.")


def _with_types(one: Recomputed, witness: by_eye.Witness, passed: list[bool]) -> Recomputed:
    """A count stands or falls with that of the other type among the same attributes."""
    one = replace(one, ours="Equation 1 judged the types.")
    types, table = witness.types, witness.runs["MD"].table
    pairs = (pair for pair, (item, _) in by_eye.PAIRS.items() if item == one.item)
    pair = next((pair for pair in pairs if one.column in by_eye.pair_columns(pair)), "Table 1")
    if not types.gives(pair):
        return replace(one, tried=f"The types that best fit {one.row} miss its counts for {pair}.")
    cut = _cut_columns(witness)
    second = next(second for second in types.allowed if set(cut) <= set(second))
    text = (
        f"The types of {one.row} were judged by eye. Its pairs of counts"
        f"{f', except that for {types.odd},' * bool(types.odd)} fit {len(types.allowed)} of the "
        f"{2 ** len(table.attributes):,} possible choices, such as calling "
        f"{', '.join(table.columns.names[j] for j in second) or 'no attribute'} second type; "
        f"{_worth(passed)}."
    )
    rivals = f" Of the others, {types.n_rivals} would miss a different pair." * bool(types.n_rivals)
    return replace(one, cause=Cause(text + rivals, True, "consistent"))


def _with_cuts(one: Recomputed, witness: by_eye.Witness, passed: list[bool]) -> Recomputed:
    one = replace(one, ours="Equation 1 chose the cuts.")
    fate = "keep their MD cuts" if witness.unmatched == "keep" else "are left out"
    text = (
        f"The cuts of {one.row} were chosen by eye. If its first-type attributes {fate}, what is "
        f"printed fits {len(witness.fits):,} of the {len(witness.tried):,} selections tried"
    )
    if not (run := witness.recovered):
        return replace(one, tried=f"{text}.")
    names, columns = run.table.columns.names, _cut_columns(witness)
    cuts = "; ".join(f"{names[j]} at {', '.join(map(format_number, run.cuts[j]))}" for j in columns)
    text += f"; {_worth(passed)}. "
    text += f"One such is to cut {cuts}." if cuts else "It keeps every MD cut."
    if "consistency %" in by_eye.selection_numbers(one.row)[0]:
        text += " Its consistency fits as a share of the training rows, not of the rules."
    # Wireless's search did not use these two, but they follow from what it found.
    implied = {"Cuts Selection %": run.accuracy, "selected imprecise %": 1 - run.training_accuracy}
    printed = by_eye.printed(one.item, one.row)[one.column]
    shows = one.column not in implied or ledger.agrees(100 * implied[one.column], printed)
    return replace(one, cause=Cause(text, shows, "consistent"), tried=text)


def _worth(passed: list[bool]) -> str:
    return f"{sum(passed)} of {len(passed)} near misses pass"


def _cut_columns(witness: by_eye.Witness) -> list[int]:
    """The columns that keep a cut in the first selection that fits."""
    return [j for cuts in witness.fits.cuts.head(1) for j in sorted(cuts) if len(cuts[j])]
