"""The cuts paper's rows of the ledger."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from histsim.study import ledger
from histsim.study.cuts import selection_method
from histsim.study.cuts.experiment import METHODS, Experiment
from histsim.study.datasets import PAPER_SETS
from histsim.study.ledger import SEARCHED, Cause, Finding
from histsim.study.pipeline import Outcome

_TYPES = {"first type": 1, "second type": 2}
_BINS = f"{selection_method.BIN_COUNTS[0]} to {selection_method.BIN_COUNTS[-1]} bins"

_OUR_TYPES = "Our automatic rule judges the types, where the authors judged by eye."
_OUR_SELECTION = (
    "Our automatic rule selects the cuts, where the authors picked them by hand; a column left "
    "without cuts is dropped."
)
_ROSETTA = (
    "ROSETTA's own behaviour, which the text does not give: its seeded split, its rounding on "
    "import, and raw values in a column without cuts."
)
_SLIPS = "Its entropy has four slips, and is not Fayyad and Irani's."
_CLASS = f"The diagnosis CLASS is among the attributes. {SEARCHED}"
_NAIVE_BAYES = f"scikit-learn's GaussianNB and its own seeded split of complete rows. {SEARCHED}"


def build_ledger(experiments: Mapping[str, Experiment]) -> pd.DataFrame:
    """Every published number; those of absent data sets are marked ``not-run``."""
    findings: list[Finding] = []
    for experiment in experiments.values():
        found = [*_tables_1_and_2(experiment), *_table_3(experiment), *_table_5(experiment)]
        if "CLASS" in experiment.table:
            found = [
                replace(one, procedure=f"{one.procedure.removesuffix(SEARCHED)} {_CLASS}".strip())
                if one.column != "rows"
                else one
                for one in found
            ]
        findings += found
    if "wireless" in experiments:
        findings += [*_table_4(experiments["wireless"]), *_section_7_1(experiments["wireless"])]
    if set(experiments) == set(PAPER_SETS):
        findings += _section_3_2(list(experiments.values()))
    return ledger.build("cuts", findings)


def _printed(*key: str) -> str:
    return str(ledger.published("cuts").get(key, "nan"))


def _left_open(key: tuple[str, str, str], what: str, tried: pd.Series) -> dict[str, Any]:
    """A cause that holds if the choices which the paper leaves open span the printed value."""
    low, high, printed = min(tried), max(tried), _printed(*key)
    span = f"Our rule and equation 1 at {_BINS} give {low:.3g} to {high:.3g}."
    shows = low <= float(printed) <= high or any(ledger.agrees(x, printed) for x in (low, high))
    return {"cause": Cause(f"{what}, on bins that are not given. {span}", shows), "tried": span}


def _type_count(
    experiment: Experiment,
    key: tuple[str, str, str],
    kind: int,
    among: pd.Index,
    described: pd.Index,
    procedure: str = _OUR_TYPES,
) -> Finding:
    is_kind = experiment.types == kind
    counts, printed_rule = is_kind.loc[among].sum(), is_kind.printed[described].sum()
    reasons = _left_open(key, "Types were judged by eye", counts)
    return Finding(*key, counts.guarded, printed_rule, procedure, **reasons)


def _tables_1_and_2(experiment: Experiment) -> Iterator[Finding]:
    name, every = experiment.name, experiment.attributes.columns
    measured = every.intersection(experiment.measurements.columns)
    yield Finding("Table 1", name, "attributes", len(every), len(measured))
    yield Finding("Table 1", name, "rows", len(experiment.table))
    for item in ("Table 1", "Table 2"):
        for label, kind in _TYPES.items():
            yield _type_count(experiment, (item, name, label), kind, every, measured)
    for method in METHODS:
        reduct = experiment.reduct(method)
        described = experiment.measurements.columns[experiment.described[method].reduct]
        keys = {kind: ("Table 2", name, f"{method} reduct, {x}") for x, kind in _TYPES.items()}
        printed_size = sum(int(_printed(*key)) for key in keys.values())
        procedure = f"{_OUR_TYPES} {_procedure(method)}"
        for kind, key in keys.items():
            found = _type_count(
                experiment, key, kind, reduct, every.intersection(described), procedure
            )
            if len(reduct) == printed_size:
                yield replace(found, tried=f"The reduct has the printed size. {found.tried}")
            else:
                tried = (
                    f"The reduct has {len(reduct)} numeric attributes, not {printed_size}, which "
                    f"no choice of types can mend; the textbook algorithms give "
                    f"{len(every.intersection(described))}."
                )
                yield replace(found, cause=None, tried=tried)


def _procedure(method: str) -> str:
    return f"{_ROSETTA} {_SLIPS}" if method == "entropy" else _ROSETTA


def _table_3(experiment: Experiment) -> Iterator[Finding]:
    def cells(outcome: Outcome) -> dict[str, float]:
        return {
            "rules": outcome.n_rules,
            "imprecise %": outcome.imprecise_percent,
            "accuracy": outcome.accuracy,
        }

    for method, run in experiment.runs.items():
        ours, described = cells(run), cells(experiment.described[method])
        keys = {cell: ("Table 3", experiment.name, f"{method} {cell}") for cell in ours}
        matching = sum(ledger.agrees(ours[cell], _printed(*key)) for cell, key in keys.items())
        for cell, key in keys.items():
            tried = (
                f"The run matches {matching} of its 3 cells ({run.n_imprecise} of {run.n_rules} "
                f"rules are imprecise); the textbook algorithms give {described[cell]:.3g}."
            )
            yield Finding(*key, ours[cell], described[cell], _procedure(method), tried=tried)


def _table_4(wireless: Experiment) -> Iterator[Finding]:
    both = zip(wireless.runs["MD"].cuts, wireless.textbook_cuts["MD"], strict=True)
    for attribute, (cuts, described) in enumerate(both, 1):
        for position, pair in enumerate(zip(cuts, described, strict=True), 1):
            yield Finding("Table 4", f"attribute {attribute}", f"cut {position}", *pair)


def _selection(experiment: Experiment, key: tuple[str, str, str], figure: str) -> Finding:
    values = experiment.readings[figure]
    reasons = _left_open(key, "Cuts were picked by hand", values)
    return Finding(*key, values.guarded, values.printed, f"{_OUR_SELECTION} {_ROSETTA}", **reasons)


def _table_5(experiment: Experiment) -> Iterator[Finding]:
    name, md = experiment.name, 100 * experiment.runs["MD"].accuracy
    yield Finding("Table 5", name, "MD %", md, 100 * experiment.described["MD"].accuracy, _ROSETTA)

    key = ("Table 5", name, "Cuts Selection %")
    found = _selection(experiment, key, "accuracy %")
    if _printed("Table 1", name, "second type") == "0":
        unselected = (
            "The paper finds no valley in this set, and its value is that of MD with all cuts kept."
        )
        found = replace(found, cause=Cause(unselected, ledger.agrees(md, _printed(*key))))
    yield found

    ours, described = 100 * experiment.naive_bayes(), 100 * experiment.described_naive_bayes()
    tried = f"The text names no program or split; ROSETTA's halves give {described:.1f}."
    yield Finding("Table 5", name, "Naive Bayes %", ours, described, _NAIVE_BAYES, tried=tried)


def _section_3_2(experiments: list[Experiment]) -> Iterator[Finding]:
    leanings = pd.DataFrame([np.sign(each.types.mean() - 1.5) for each in experiments])
    for label, sign in {"mostly first type": -1, "mostly second type": 1, "evenly both": 0}.items():
        key, counts = ("Section 3.2", "data sets", label), (leanings == sign).sum()
        reasons = _left_open(key, "Types were judged by eye", counts)
        yield Finding(*key, counts.guarded, counts.printed, _OUR_TYPES, **reasons)


def _section_7_1(wireless: Experiment) -> Iterator[Finding]:
    place, every = ("Section 7.1", "wireless"), wireless.attributes.columns
    run, described = wireless.runs["MD"], wireless.described["MD"]
    yield Finding(*place, "attributes", len(every))
    yield Finding(*place, "classes", len(run.table.classes))
    yield Finding(*place, "rows", len(wireless.table))
    yield _type_count(wireless, (*place, "second type"), 2, every, every)
    ours, textbook = selection_method.figures(run), selection_method.figures(described)
    for figure in ours:
        yield Finding(*place, f"MD {figure}", ours[figure], textbook[figure], _ROSETTA)

    n_rules, share = (_printed(*place, f"selected {figure}") for figure in ("rules", "imprecise %"))
    whole = [100 * count / int(n_rules) for count in range(int(n_rules) + 1)]
    impossible = Cause(
        f"No whole number of {n_rules} rules is {share}% of them, so print contradicts itself.",
        shows=not any(ledger.agrees(percent, share) for percent in whole),
    )
    for figure in ["cuts", *ours]:
        found = _selection(wireless, (*place, f"selected {figure}"), figure)
        yield (
            replace(found, cause=impossible)
            if figure in ("imprecise %", "consistency %")
            else found
        )
