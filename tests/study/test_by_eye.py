"""What is recovered from the cuts paper's numbers, and that each verdict on them can be lost."""

from math import comb

import numpy as np
import pandas as pd
import pytest

import histsim as hs
from histsim.study import ledger
from histsim.study.cuts import by_eye, cuts_claims, cuts_ledger, results
from histsim.study.cuts.experiment import Experiment

IRIS = Experiment("iris", hs.datasets.load("iris"))
NINE = {
    "wifi1": [-54.5, -44.5],
    "wifi2": [],
    "wifi3": [],
    "wifi4": [-56.5, -46.5],
    "wifi5": [-69.5, -56.5],
    "wifi6": [-81.5],
    "wifi7": [-83.5, -78.5],
}


@pytest.fixture(scope="module")
def experiments(ten_sets):
    return {name: Experiment(name, table) for name, table in ten_sets.items()}


def misprint(monkeypatch, key, number):
    printed = ledger.published("cuts").copy()
    printed[key] = number
    monkeypatch.setattr(ledger, "published", lambda paper: printed)


def verdicts(experiments):
    return cuts_ledger.build_ledger(experiments).set_index(ledger.KEY).verdict


def test_nine_sets_admit_an_assignment_of_types(experiments):
    counts = [len(by_eye.assignments(each)) for each in experiments.values()]
    assert counts == [1, 3, 1, 15, 1, 6, 0, 10, 2, 10]


def test_the_nine_cuts_are_the_only_witness_and_can_be_picked_by_hand(experiments):
    wireless = experiments["wireless"]
    assert by_eye.Witness.find(wireless).fits.selection.tolist() == [NINE]
    run = hs.rosetta.run(wireless.table, cuts=NINE)
    assert (run.n_rules, run.n_correct, run.n_imprecise) == (72, 960, 14)
    assert run.training_accuracy == 0.975


def test_the_declared_reading_comes_within_six_points_of_table_5(experiments):
    printed = by_eye.printed_table("Table 5")["Cuts Selection %"].dropna()
    ours = [100 * experiments[name].runs["Cuts Selection"].accuracy for name in printed.index]
    assert len(printed) == 8 and np.abs(printed - ours).mean() < 6


@pytest.mark.parametrize(
    ("key", "verdict", "number"),
    [
        (("Table 3", "iris", "MD rules"), "match", "7"),
        (("Table 1", "glass", "first type"), "consistent", "3"),
        (("Table 1", "glass", "second type"), "consistent", "6"),
        (("Table 2", "glass", "second type"), "consistent", "6"),
        (("Table 2", "glass", "MD reduct, second type"), "consistent", "4"),
        (("Table 2", "iris", "entropy reduct, first type"), "consistent", "2"),
        (("Table 5", "iris", "Cuts Selection %"), "consistent", "97"),
        (("Table 5", "wilt", "Cuts Selection %"), "consistent", "95"),
        (("Table 5", "australian", "Cuts Selection %"), "consistent", "25"),
        (("Table 5", "wireless", "Cuts Selection %"), "consistent", "95"),
        (("Section 7.1", "wireless", "selected rules"), "consistent", "52"),
        (("Section 7.1", "wireless", "selected imprecise %"), "consistent", "2.6"),
    ],
)
def test_a_verdict_is_lost_with_its_published_number(
    experiments, monkeypatch, key, verdict, number
):
    one_set = {key[1]: experiments[key[1]]}
    stored = ledger.read(ledger.DATA.parent / ledger.PATH).query("paper == 'cuts'")
    assert stored.set_index(ledger.KEY).verdict[key] == verdict
    misprint(monkeypatch, key, number)
    assert verdicts(one_set)[key] == "open"


def test_section_3_2_is_explained_only_while_it_sums_up_table_1(experiments, monkeypatch):
    monkeypatch.setattr(by_eye, "search", lambda *_: pd.DataFrame())  # not needed, and slow
    changed, other = (("Section 3.2", "data sets", f"mostly {n} type") for n in ("first", "second"))
    misprint(monkeypatch, changed, "5")
    assert verdicts(experiments)[[changed, other]].tolist() == ["open", "explained"]


def test_our_numbers_do_not_depend_on_the_published_ones(monkeypatch):
    before = results.findings(IRIS)
    monkeypatch.setattr(ledger, "published", None)
    assert results.findings(Experiment("iris", IRIS.table)) == before


def test_a_claim_is_lost_with_its_published_numbers(monkeypatch):
    assert next(cuts_claims.on_published_tables()).verdict == "holds"
    misprint(monkeypatch, ("Table 2", "cardiotocography", "MD reduct, first type"), "60")
    assert next(cuts_claims.on_published_tables()).verdict == "does not hold"


def test_a_search_tries_each_allowed_selection_once(monkeypatch):
    every = by_eye.search(IRIS, "keep").selection.map(str)
    assert every.nunique() == len(every) == by_eye.count_selections(IRIS, [(1, 2, 3)]) == 27
    monkeypatch.setattr(by_eye, "MOST_SELECTIONS", 20)
    drawn = by_eye.search(IRIS, "keep").selection.map(str)
    assert drawn.nunique() == 20 and set(drawn) < set(every)


def test_parts_of_all_the_choices_make_up_the_whole():
    whole = by_eye.any_choice(IRIS.runs["MD"], 3, 0, 1)
    assert len(whole) == comb(7, 3)
    assert by_eye.any_choice(IRIS.runs["MD"], 3, 1, 2) == whole[1::2]


TINY = pd.DataFrame(
    {
        "dose": [0.9, 1.1, 1.3, None] * 5,
        "form": ["pill", "pill", "drops", "drops"] * 5,
        "result": ["ill", "well", "well", "well"] * 5,
    }
)


def test_a_cut_by_hand_lies_below_the_value_that_it_equals():
    rules = str(hs.rosetta.run(TINY, cuts={"dose": [1.1], "form": []})).splitlines()[1:]
    assert [rule.rpartition(" (")[0] for rule in rules] == [
        "if dose is missing then result is well",
        "if dose < 1.1 then result is ill",
        "if dose >= 1.1 then result is well",
    ]


def test_rules_name_categories_and_every_class_of_an_imprecise_rule():
    run = hs.rosetta.run(TINY, cuts={"dose": []})
    seen = TINY.iloc[run.train_rows].query("form == 'pill'").result.value_counts()
    assert len(seen) == 2 and run.n_imprecise == 1
    assert all(f"{name} ({count})" in str(run).splitlines()[1] for name, count in seen.items())
    assert "if form is drops then result is well" in str(run)


@pytest.mark.parametrize(
    ("cuts", "message"),
    [({"does": [1]}, "condition columns"), ({"form": [1]}, "text"), ({"dose": [np.nan]}, "NaN")],
)
def test_bad_cuts_are_refused(cuts, message):
    with pytest.raises(ValueError, match=message):
        hs.rosetta.run(TINY, cuts=cuts)
