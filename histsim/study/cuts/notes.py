"""What the ledger says of each number of the cuts paper: our procedure, and why the two differ."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import eq, gt, lt

import pandas as pd

from histsim.columns import format_number
from histsim.settings import count
from histsim.study import ledger
from histsim.study.cuts import by_eye
from histsim.study.cuts.by_eye import Witness
from histsim.study.datasets import CATALOGUE
from histsim.study.ledger import SEARCHED, Cause, Recomputed

_TYPES = (
    "The paper gives no rule for the type of a histogram. We call an attribute second type if the "
    "paper's test for a valley, equation 1, finds one among floor(1 + log2 n) bins, for n rows."
)
_ROSETTA = (
    "We copy three habits of ROSETTA, the authors' program, that the paper does not describe: the "
    "way it draws its random halves, the way it rounds the values that it reads, and that in an "
    "attribute without cuts it treats each value as a category."
)
_ENTROPY = (
    f"{_ROSETTA} We also repeat four mistakes in ROSETTA's entropy algorithm, by which it differs "
    "from the textbook's, that of Fayyad and Irani."
)
_SELECTION = (
    f"{_ROSETTA} The paper does not say how near to a valley a cut must be. We let each valley "
    "that its equation 1 finds select the nearest MD cut, and an attribute in which no cut is "
    f"selected keeps them all. {SEARCHED}"
)
_BAYES = (
    "The paper names no program for Naive Bayes. We use scikit-learn's GaussianNB, on that "
    f"library's own random halves of the rows without gaps. {SEARCHED}"
)
_PROCEDURES = {  # for the columns that have these words
    "type": _TYPES,
    "evenly": _TYPES,
    "MD": _ROSETTA,
    "entropy": _ENTROPY,
    "Selection": _SELECTION,
    "selected": _SELECTION,
    "Bayes": _BAYES,
}
_COUNTS = {  # each pair of counts of first and second type
    "Table 1": "totals in Table 1",
    "Table 2": "totals in Table 2",
    "the entropy reduct": "counts for the entropy reduct",
    "the MD reduct": "counts for the MD reduct",
}
_LEAK = f"We count the column CLASS, a second diagnosis, among the attributes. {SEARCHED}"


def title(name: str) -> str:
    """A set's name as it stands in a sentence."""
    return name.replace("_", " ").capitalize()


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
            return replace(
                one,
                tried="The paper names no program for Naive Bayes, nor the rows of each half.",
                ours="Our number is for scikit-learn's random halves. For those of ROSETTA, the "
                f"authors' program for rules, it would be {one.described:.1f}.",
            )
        if one.row in self.witnesses and (
            run := self.witnesses[one.row].runs.get(one.column.split()[0])
        ):
            note = (
                f"Our run has {count(run.n_rules, 'rule')}, of which "
                f"{_so_many(run.n_imprecise, 'is', 'are')} imprecise (seen with several classes)."
            )
            return replace(one, ours=note)
        return one

    def _explain_types(self, one: Recomputed) -> Recomputed:
        """A count is consistent if some choice of types gives it, and the set's other counts."""
        ours = "For our number, the paper's test for a valley (equation 1) decides the types."
        one, witness = replace(one, ours=ours), self.witnesses[one.row]
        pairs = (pair for pair, (item, _) in by_eye.PAIRS.items() if item == one.item)
        pair = next((pair for pair in pairs if one.column in by_eye.pair_columns(pair)), "Table 1")
        if witness.types.gives(pair):
            return replace(one, cause=Cause(self._types_that_fit(witness), True, "consistent"))
        tried = (
            f"No choice of types for {title(one.row)} gives its {_COUNTS[pair]} together with its "
            "other printed counts."
        )
        return replace(one, tried=tried)

    def _explain_cuts(self, one: Recomputed) -> Recomputed:
        """A number is consistent if some selection of cuts gives it, and the set's others."""
        witness = self.witnesses[one.row]
        ours = "For our number, each valley that equation 1 finds selects its nearest MD cut."
        one = replace(one, ours=ours, tried=self._cuts_that_fit(witness))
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
        fit, table, name = witness.types, witness.runs["MD"].table, title(witness.name)
        second = next(each for each in fit.allowed if set(_cut_columns(witness)) <= set(each))
        but = f", except its {_COUNTS[fit.odd]}" if fit.odd else ""
        if len(second) in (0, len(table.attributes)):
            return (
                f"The paper calls every attribute of {name} {'second' if second else 'first'} "
                f"type, and that gives all its printed counts{but}. {self._worth('types', witness)}"
            )
        example = _and([table.columns.names[j] for j in second])
        n_choices, n_fitting = 2 ** len(table.attributes), len(fit.allowed)
        sentences = [
            f"The paper does not say which attributes of {name} have several humps (second type).",
            f"Choosing {example} gives the set's printed counts{but}.",
            f"Of the {n_choices:,} possible choices, {_so_many(n_fitting, 'does', 'do')} so.",
        ]
        if fit.n_rivals:
            rivals = count(fit.n_rivals, "other choice")
            sentences.append(f"With {rivals}, a different printed count would be missed instead.")
        return " ".join([*sentences, self._worth("types", witness)])

    def _cuts_that_fit(self, witness: Witness) -> str:
        name, run = title(witness.name), witness.recovered
        if run and witness.types.allowed == [()]:
            return (
                f"The paper finds no valley in any attribute of {name}, so its method has no cut "
                "to select. If all the MD cuts then stay, the accuracy is MD's, and that is the "
                "printed number."
            )
        opening = f"The paper does not say which MD cuts of {name} it selects."
        fate, target = "keep all their cuts", "the printed accuracy"
        if n_cuts := by_eye.selection_numbers(witness.name)[1]:
            opening = f"The paper marks {n_cuts} MD cuts of {name}, but our copy lacks the marks."
            fate, target = "are left out", "the printed number of rules, accuracy and consistency"
        search = (
            f"{opening} We tried {count(len(witness.tried), 'selection')} in which the first-type "
            f"attributes {fate}, and {_so_many(len(witness.fits), 'gives', 'give')} {target}."
        )
        if not run:
            return search
        cuts = "; ".join(
            f"{run.table.columns.names[j]} at {_and([*map(format_number, run.cuts[j])])}"
            for j in _cut_columns(witness)
        )
        sentences = [search, f"{'One of them' if len(witness.fits) > 1 else 'It'} cuts {cuts}."]
        if n_cuts:
            sentences.append(
                "For this we read consistency as the share of the training rows that the rules get "
                "right, where the paper defines it as a share of the rules."
            )
        return " ".join([*sentences, self._worth("cuts", witness)])

    def _worth(self, choice: str, witness: Witness) -> str:
        """How easily the same search would have accounted for a wrong number."""
        if (choice, witness.name) not in self.near_misses.index:
            return ""
        tried, passing, _ = self.near_misses.loc[choice, witness.name].astype(int).tolist()
        return (
            f"As a check we tried {count(tried, 'wrong value')} close to the printed ones, and "
            f"could account for {passing or 'none'} in the same way."
        )


def _explain_summary(one: Recomputed) -> Recomputed:
    """Section 3.2 counts sets, and is explained if the printed Table 1 gives its count."""
    table = ledger.printed_table("cuts", "Table 1")
    relation = {"mostly first type": gt, "mostly second type": lt, "evenly both": eq}[one.column]
    n_sets = relation(table["first type"], table["second type"]).sum()
    text = f"The printed number sums up the paper's own Table 1, which gives {n_sets}."
    ours = "Our number sums up our Table 1, whose types are not all the paper's."
    shows = ledger.agrees(n_sets, by_eye.printed(one.item, one.row)[one.column])
    return replace(one, cause=Cause(text, shows), tried=text, ours=ours)


def _so_many(n: int, singular: str, plural: str) -> str:
    """A number as the subject of a verb.

    >>> [_so_many(n, "fits", "fit") for n in (0, 1, 2)]
    ['none fits', 'only one fits', '2 fit']
    """
    return {0: f"none {singular}", 1: f"only one {singular}"}.get(n, f"{n:,} {plural}")


def _and(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _cut_columns(witness: Witness) -> list[int]:
    """The columns that keep a cut in the first selection that fits."""
    return [j for cuts in witness.fits.cuts.head(1) for j in sorted(cuts) if len(cuts[j])]
