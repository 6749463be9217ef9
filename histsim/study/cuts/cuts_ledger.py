"""The cuts paper's rows of the ledger: our numbers, each with what is known of any difference."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from histsim.study import ledger
from histsim.study.cuts import by_eye, results
from histsim.study.cuts.experiment import Experiment
from histsim.study.datasets import PAPER_SETS
from histsim.study.ledger import Cause, Finding


def build_ledger(experiments: Mapping[str, Experiment]) -> pd.DataFrame:
    """Every published number; those of absent data sets are marked ``not-run``."""
    found: list[Finding] = []
    for name in filter(PAPER_SETS.__contains__, experiments):
        witness = by_eye.Witness.find(experiments[name])
        for one in results.findings(experiments[name]):
            # The paper leaves the method's cell blank where it did not apply the method.
            if one.column != "Cuts Selection %" or witness.selection_numbers:
                found.append(_with_cause(one, experiments[name], witness))
    if set(experiments) >= set(PAPER_SETS):
        found += map(_with_table_1, results.section_3_2(found))
    return ledger.build("cuts", found)


def _with_cause(one: Finding, experiment: Experiment, witness: by_eye.Witness) -> Finding:
    if one.column.endswith(" type"):
        return _with_types(one, experiment, witness)
    if one.column == "Cuts Selection %" or one.column.startswith("selected "):
        return _with_selection(one, witness)
    if one.column == "Naive Bayes %":
        tried = f"The text names no program or split. ROSETTA's halves give {one.as_described:.1f}."
        return replace(one, tried=tried)
    if one.item == "Table 3":
        method = one.column.split()[0]
        run = experiment.runs[method]
        tried = (
            f"Our run has {run.n_rules} rules, of which {run.n_imprecise} are imprecise. The "
            f"textbook algorithms give {experiment.described[method].n_rules} rules."
        )
        return replace(one, tried=tried)
    return one


def _with_types(one: Finding, experiment: Experiment, witness: by_eye.Witness) -> Finding:
    if witness.second is None:
        tried = "Types were judged by eye, and no choice of them gives Table 2's counts."
        return replace(one, tried=tried)
    counts = results.type_counts(experiment, set(witness.second))
    printed = by_eye.printed(one.item, one.row)
    # A count stands or falls with that of the other type among the same attributes.
    among = one.column.removesuffix("first type").removesuffix("second type")
    pair = [column for column in (f"{among}first type", f"{among}second type") if column in printed]
    names = ", ".join(experiment.table.columns[list(witness.second)]) or "none of them"
    text = (
        f"The types of {one.row}'s attributes were judged by eye. Table 2's three counts of "
        f"second-type attributes fit {witness.n_assignments} of the {witness.n_possible:,} "
        f"possible choices, such as calling {names} second type."
    )
    if any(
        str(counts[column]) != count for column, count in by_eye.printed("Table 2", one.row).items()
    ):
        text += " One count of that table's row is left, which no choice gives."
    tried = (
        f"Every choice of types that fits Table 2's counts of second-type attributes in {one.row} "
        f"gives {' and '.join(f'{counts[c]} of the {c.removeprefix(among)}' for c in pair)} here, "
        f"where {one.item} prints {' and '.join(printed[column] for column in pair)}."
    )
    shows = all(ledger.agrees(counts[column], printed[column]) for column in pair)
    return replace(one, cause=Cause(text, shows, "consistent"), tried=tried)


def _with_selection(one: Finding, witness: by_eye.Witness) -> Finding:
    fate = "keep their MD cuts" if witness.unmatched == "keep" else "are left out"
    text = (
        f"The cuts of {one.row} were chosen by eye. If its first-type attributes {fate}, what is "
        f"printed fits {len(witness.fits):,} of the {witness.n_tried:,} selections that we tried."
    )
    if witness.fits.empty:
        return replace(one, tried=text)
    chosen = witness.fits.iloc[0]
    cuts = (f"{n} at {', '.join(f'{c:g}' for c in at)}" for n, at in chosen.selection.items() if at)
    text += f" Such a selection is to cut {'; '.join(cuts)}."
    if not chosen.second:
        text = (
            f"The authors found no valley in {one.row}, and keeping every MD cut gives this number."
        )
    if "consistency %" in witness.selection_numbers:
        text += " Its consistency fits as a share of the training rows, not of the rules."
    # Table 5 repeats an accuracy that Section 7.1 has given, and must agree with it.
    printed = by_eye.printed(one.item, one.row)[one.column]
    shows = one.item != "Table 5" or ledger.agrees(chosen["accuracy %"], printed)
    return replace(one, cause=Cause(text, shows, "consistent"), tried=text)


def _with_table_1(one: Finding) -> Finding:
    count = results.leanings(by_eye.printed_table("Table 1"))[one.column]
    text = "It counts the types in Table 1, which were judged by eye. That table gives this number."
    shows = ledger.agrees(count, by_eye.printed(one.item, one.row)[one.column])
    return replace(one, cause=Cause(text, shows), tried=f"The printed Table 1 gives {count}.")
