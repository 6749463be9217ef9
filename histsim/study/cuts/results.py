"""Our numbers for each table and section of the cuts paper. No published number is read here."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from histsim.study.cuts.experiment import METHODS, Experiment
from histsim.study.cuts.selection_method import figures
from histsim.study.ledger import SEARCHED, Finding
from histsim.study.pipeline import Outcome

_TYPES = "Equation 1, at floor(1 + log2 n) bins, judges the types, where the authors judged by eye."
_ROSETTA = (
    "ROSETTA's own behaviour, which the text does not give: its seeded split, its rounding on "
    "import, and raw values in a column without cuts."
)
_PROCEDURES = {
    "MD": _ROSETTA,
    "entropy": f"{_ROSETTA} Its entropy has four slips, and is not Fayyad and Irani's.",
    "Cuts Selection": (
        f"{_ROSETTA} Each valley of equation 1 selects its nearest MD cut, where the authors chose "
        f"by eye, and a column where none is selected keeps its MD cuts. {SEARCHED}"
    ),
}
_CLASS = f"The diagnosis CLASS is among the attributes. {SEARCHED}"
_NAIVE_BAYES = f"scikit-learn's GaussianNB and its own seeded split of complete rows. {SEARCHED}"


def findings(experiment: Experiment) -> list[Finding]:
    """One data set's rows of Tables 1, 2, 3 and 5, and for Wireless Table 4 and Section 7.1."""
    found = [*_tables_1_and_2(experiment), *_table_3(experiment), *_table_5(experiment)]
    if experiment.name == "wireless":
        found += [*_table_4(experiment), *_section_7_1(experiment)]
    if experiment.name == "cardiotocography":
        return [
            replace(
                one, procedure=f"{one.procedure.removesuffix(SEARCHED).strip()} {_CLASS}".strip()
            )
            if one.column != "rows"
            else one
            for one in found
        ]
    return found


def table(found: Iterable[Finding], item: str) -> pd.DataFrame:
    """One of the tables in the paper's shape, with our numbers. Counts stay whole numbers."""
    rows: dict[str, dict[str, float]] = {}
    for one in found:
        if one.item == item:
            rows.setdefault(one.row, {})[one.column] = one.reproduced
    return pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)


def type_counts(experiment: Experiment, second: set[int]) -> dict[str, int]:
    """A set's row of Table 2, if the attributes ``second`` are those of the second type."""
    reducts = {method: experiment.reduct(method) for method in METHODS}
    return _count_types(set(experiment.attributes), reducts, second)


def leanings(table_1: pd.DataFrame) -> dict[str, int]:
    """Section 3.2's count of the sets by their commoner type, from a Table 1."""
    lean = np.sign(table_1["second type"].astype(int) - table_1["first type"].astype(int))
    signs = {"mostly first type": -1, "mostly second type": 1, "evenly both": 0}
    return {label: int((lean == sign).sum()) for label, sign in signs.items()}


def section_3_2(found: list[Finding]) -> Iterator[Finding]:
    for label, count in leanings(table(found, "Table 1")).items():
        yield Finding("Section 3.2", "data sets", label, count, procedure=_TYPES)


def _count_types(every: set[int], reducts: dict[str, set[int]], second: set[int]) -> dict[str, int]:
    groups = {"": every} | {f"{m} reduct, ": reducts[m] & every for m in ("entropy", "MD")}
    counts = {}
    for prefix, among in groups.items():
        counts[f"{prefix}first type"] = len(among - second)
        counts[f"{prefix}second type"] = len(among & second)
    return counts


def _tables_1_and_2(experiment: Experiment) -> Iterator[Finding]:
    name, second = experiment.name, experiment.second_type()
    measured = {j for j in experiment.attributes if j < len(experiment.problem.is_text)}
    reducts = {method: set(experiment.described[method].reduct) for method in METHODS}
    described = _count_types(measured, reducts, second)
    yield Finding("Table 1", name, "attributes", len(experiment.attributes), len(measured))
    yield Finding("Table 1", name, "rows", len(experiment.table))
    for column, count in type_counts(experiment, second).items():
        method = column.partition(" reduct")[0]
        procedure = f"{_TYPES} {_PROCEDURES[method]}" if method in METHODS else _TYPES
        for item in ["Table 2"] if method in METHODS else ["Table 1", "Table 2"]:
            yield Finding(item, name, column, count, described[column], procedure)


def _table_3(experiment: Experiment) -> Iterator[Finding]:
    def cells(outcome: Outcome) -> dict[str, float]:
        return {
            "rules": outcome.n_rules,
            "imprecise %": outcome.imprecise_percent,
            "accuracy": outcome.accuracy,
        }

    for method in METHODS:
        ours, described = cells(experiment.runs[method]), cells(experiment.described[method])
        for cell in ours:
            place = "Table 3", experiment.name, f"{method} {cell}"
            yield Finding(*place, ours[cell], described[cell], _PROCEDURES[method])


def _table_4(wireless: Experiment) -> Iterator[Finding]:
    both = zip(wireless.runs["MD"].cuts, wireless.textbook_cuts["MD"], strict=True)
    for attribute, (cuts, described) in enumerate(both, 1):
        for position, pair in enumerate(zip(cuts, described, strict=True), 1):
            yield Finding("Table 4", f"attribute {attribute}", f"cut {position}", *pair)


def _table_5(experiment: Experiment) -> Iterator[Finding]:
    place = "Table 5", experiment.name
    for method in ("MD", "Cuts Selection"):
        ours, described = experiment.runs[method].accuracy, experiment.described[method].accuracy
        yield Finding(*place, f"{method} %", 100 * ours, 100 * described, _PROCEDURES[method])
    ours, described = experiment.naive_bayes(), experiment.described_naive_bayes()
    yield Finding(*place, "Naive Bayes %", ours, described, _NAIVE_BAYES)


def _section_7_1(wireless: Experiment) -> Iterator[Finding]:
    place, selected = ("Section 7.1", "wireless"), "Cuts Selection"
    yield Finding(*place, "attributes", len(wireless.attributes))
    yield Finding(*place, "classes", len(wireless.runs["MD"].table.classes))
    yield Finding(*place, "rows", len(wireless.table))
    yield Finding(*place, "second type", len(wireless.second_type()), procedure=_TYPES)
    both = wireless.runs[selected].cuts, wireless.textbook_cuts[selected]
    n_ours, n_described = (sum(map(len, cuts)) for cuts in both)
    yield Finding(*place, "selected cuts", n_ours, n_described, _PROCEDURES[selected])
    for label, method in {"MD": "MD", "selected": selected}.items():
        ours, described = figures(wireless.runs[method]), figures(wireless.described[method])
        for name in ours:
            yield Finding(
                *place, f"{label} {name}", ours[name], described[name], _PROCEDURES[method]
            )
