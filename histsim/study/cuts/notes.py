"""What the ledger says of each number of the cuts paper: our procedure, and why the two differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import eq, gt, lt

import pandas as pd

from histsim.columns import format_number
from histsim.study import ledger
from histsim.study.cuts import by_eye
from histsim.study.cuts.by_eye import Witness
from histsim.study.datasets import CATALOGUE
from histsim.study.ledger import SEARCHED, Cause, Recomputed

_TYPES = "Equation 1, at floor(1 + log2 n) bins, judges the types, where the authors judged by eye."
_ROSETTA = (
    "ROSETTA's own behaviour, which the text does not give: its seeded split, its rounding on "
    "import, and raw values in a column without cuts."
)
_SELECTION = (
    f"{_ROSETTA} Each valley of equation 1 selects its nearest MD cut, where the authors chose "
    f"by eye, and a column where none is selected keeps its MD cuts. {SEARCHED}"
)
_PROCEDURES = {  # for the columns that have these words
    "type": _TYPES,
    "evenly": _TYPES,
    "MD": _ROSETTA,
    "entropy": f"{_ROSETTA} Its entropy has four slips, and is not Fayyad and Irani's.",
    "Selection": _SELECTION,
    "selected": _SELECTION,
    "Bayes": f"scikit-learn's GaussianNB and its own seeded split of complete rows. {SEARCHED}",
}
_LEAK = f"The diagnosis CLASS is among the attributes. {SEARCHED}"


def procedure(row: str, column: str) -> str:
    """What we do for one cell that the paper's text does not say."""
    steps = [text for word, text in _PROCEDURES.items() if word in column.split()]
    if "leaks" in CATALOGUE.get(row, {}) and column != "rows":
        steps = [*(step.removesuffix(f" {SEARCHED}") for step in steps), _LEAK]
    return " ".join(steps)


@dataclass(frozen=True)
class Notes:
    """Adds to a number what is known of its difference from print."""

    witnesses: Mapping[str, Witness]
    near_misses: pd.DataFrame

    def explain(self, one: Recomputed) -> Recomputed:
        if one.item == "Section 3.2":
            return _explain_summary(one)
        if one.column.endswith(" type"):
            return self._explain_types(one)
        if one.column.startswith(("Cuts", "selected")):
            return self._explain_cuts(one)
        if one.column.startswith("Naive"):
            note = f"It is on scikit-learn's halves. ROSETTA's give {one.as_described:.1f}."
            return replace(one, tried="The text names no program or split.", ours=note)
        if one.row in self.witnesses and (
            run := self.witnesses[one.row].runs.get(one.column.split()[0])
        ):
            note = f"Of the run's {run.n_rules} rules, {run.n_imprecise} are imprecise."
            return replace(one, ours=note)
        return one

    def _explain_types(self, one: Recomputed) -> Recomputed:
        """A count is consistent if some choice of types gives it, and the set's other counts."""
        one, witness = replace(one, ours="Equation 1 judged the types."), self.witnesses[one.row]
        pairs = (pair for pair, (item, _) in by_eye.PAIRS.items() if item == one.item)
        pair = next((pair for pair in pairs if one.column in by_eye.pair_columns(pair)), "Table 1")
        if witness.types.gives(pair):
            return replace(one, cause=Cause(self._types_that_fit(witness), True, "consistent"))
        return replace(one, tried=f"The types that best fit {one.row} miss its counts for {pair}.")

    def _explain_cuts(self, one: Recomputed) -> Recomputed:
        """A number is consistent if some selection of cuts gives it, and the set's others."""
        witness = self.witnesses[one.row]
        one = replace(one, ours="Equation 1 chose the cuts.", tried=self._cuts_that_fit(witness))
        if not (run := witness.recovered):
            return one
        # Wireless's search did not use these two, but they follow from what it found.
        implied = {
            "Cuts Selection %": run.accuracy,
            "selected imprecise %": 1 - run.training_accuracy,
        }
        printed = by_eye.printed(one.item, one.row)[one.column]
        shows = one.column not in implied or ledger.agrees(100 * implied[one.column], printed)
        return replace(one, cause=Cause(one.tried, shows, "consistent"))

    def _types_that_fit(self, witness: Witness) -> str:
        fit, table, name = witness.types, witness.runs["MD"].table, witness.name
        second = next(each for each in fit.allowed if set(_cut_columns(witness)) <= set(each))
        example = ", ".join(table.columns.names[j] for j in second) or "no attribute"
        odd = f", except that for {fit.odd}," if fit.odd else ""
        rivals = (
            f" Of the others, {fit.n_rivals} would miss a different pair." if fit.n_rivals else ""
        )
        return (
            f"The types of {name} were judged by eye. Its pairs of counts{odd} fit "
            f"{len(fit.allowed)} of the {2 ** len(table.attributes):,} possible choices, such as "
            f"calling {example} second type; {self._worth('types', name)}.{rivals}"
        )

    def _cuts_that_fit(self, witness: Witness) -> str:
        name = witness.name
        fate = "keep their MD cuts" if witness.unmatched == "keep" else "are left out"
        text = (
            f"The cuts of {name} were chosen by eye. If its first-type attributes {fate}, what is "
            f"printed fits {len(witness.fits):,} of the {len(witness.tried):,} selections tried"
        )
        if not (run := witness.recovered):
            return f"{text}."
        names, columns = run.table.columns.names, _cut_columns(witness)
        cuts = "; ".join(
            f"{names[j]} at {', '.join(map(format_number, run.cuts[j]))}" for j in columns
        )
        text += f"; {self._worth('cuts', name)}. "
        text += f"One such is to cut {cuts}." if cuts else "It keeps every MD cut."
        if "consistency %" in by_eye.selection_numbers(name)[0]:
            text += " Its consistency fits as a share of the training rows, not of the rules."
        return text

    def _worth(self, choice: str, name: str) -> str:
        tried, passing = (
            self.near_misses[n].get((choice, name), 0) for n in ("near misses", "that pass")
        )
        return f"{passing} of {tried} near misses pass"


def _explain_summary(one: Recomputed) -> Recomputed:
    """Section 3.2 counts sets, and is explained if the printed Table 1 gives its count."""
    table = ledger.printed_table("cuts", "Table 1")
    relation = {"mostly first type": gt, "mostly second type": lt, "evenly both": eq}[one.column]
    n_sets = relation(table["first type"], table["second type"]).sum()
    text = f"The printed Table 1, whose types were judged by eye, gives {n_sets}."
    shows = ledger.agrees(n_sets, by_eye.printed(one.item, one.row)[one.column])
    return replace(one, cause=Cause(text, shows), tried=text, ours="It sums up our Table 1.")


def _cut_columns(witness: Witness) -> list[int]:
    """The columns that keep a cut in the first selection that fits."""
    return [j for cuts in witness.fits.cuts.head(1) for j in sorted(cuts) if len(cuts[j])]
