"""What is recovered from the cuts paper's printed numbers, and cuts that are given by hand."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import histsim as hs
from histsim.cuts.md import md_cuts
from histsim.study.cuts import by_eye, selections
from histsim.study.cuts.experiment import naive_bayes, rosetta_runs, selected_cuts
from histsim.study.pipeline import DecisionTable

IRIS = rosetta_runs(hs.datasets.load("iris"))
NINE = {
    "wifi1": [-54.5, -44.5],
    "wifi2": [],
    "wifi3": [],
    "wifi4": [-56.5, -46.5],
    "wifi5": [-69.5, -56.5],
    "wifi6": [-81.5],
    "wifi7": [-83.5, -78.5],
}


def test_each_set_admits_types_and_three_have_an_odd_pair(ten_sets):
    types = {
        name: by_eye.Types.fit(rosetta_runs(frame), by_eye.printed_counts(name))
        for name, frame in ten_sets.items()
    }
    assert [len(each.allowed) for each in types.values()] == [1, 3, 1, 15, 1, 6, 252, 10, 2, 10]
    assert {name: (each.odd, each.n_rivals) for name, each in types.items() if each.odd} == {
        "iris": ("Table 2", 1),
        "cardiotocography": ("the MD reduct", 171),
        "australian": ("the MD reduct", 0),
    }
    assert types["iris"].allowed == [(2, 3)]


def test_any_true_types_are_found_again_and_two_odd_pairs_are_too_many():
    runs = rosetta_runs(hs.datasets.load("glass"))
    groups = [range(9), range(9), runs["entropy"].reduct, runs["MD"].reduct]
    for second in list(combinations(range(9), 4))[::9]:
        pairs = [[len(set(js) - set(second)), len(set(js) & set(second))] for js in groups]
        counts = dict(zip(by_eye.PAIRS, pairs, strict=True))
        types = by_eye.Types.fit(runs, counts)
        assert second in types.allowed and not types.odd
    wrong = {"the entropy reduct": [9, 0], "the MD reduct": [9, 0]}
    assert not by_eye.Types.fit(runs, counts | wrong).gives("Table 1")


def test_the_nine_cuts_are_the_only_witness_and_can_be_picked_by_hand(ten_sets):
    witness = by_eye.Witness.find("wireless", rosetta_runs(ten_sets["wireless"]))
    assert len(witness.fits) == 1 and list(map(list, witness.recovered.cuts)) == [*NINE.values()]
    run = hs.rosetta.run(ten_sets["wireless"], cuts=NINE)
    assert (run.n_rules, run.n_correct, run.n_imprecise) == (72, 960, 14)
    assert run.training_accuracy == 0.975


def test_a_search_tries_each_allowed_selection_once(monkeypatch):
    md, allowed = IRIS["MD"], [(1, 2, 3)]
    every = selections.search(md, allowed, "keep").cuts.map(str)
    assert every.nunique() == len(every) == selections.count(md, allowed) == 27
    monkeypatch.setattr(selections, "MOST_SELECTIONS", 20)
    drawn = selections.search(md, allowed, "keep").cuts.map(str)
    assert drawn.nunique() == 20 and set(drawn) < set(every)


def assert_as_the_whole_pipeline(md, rng, n_selections):
    """Each column stays as it is, or keeps any number of its cuts."""
    tried = [
        {
            j: tuple(cuts[rng.random(len(cuts)) < rng.random()])
            for j, cuts in enumerate(md.stored_cuts)
            if rng.random() < 0.8
        }
        for _ in range(n_selections)
    ]
    for cuts, *figures in selections.outcomes(md, tried).itertuples(index=False):
        run = md.with_cuts(cuts)
        plain = [run.n_rules, 100 * run.accuracy, 100 * run.training_accuracy]
        assert figures == pytest.approx(plain, rel=1e-12)


def test_the_fast_scores_of_selections_are_the_pipelines_on_the_papers_sets(ten_sets):
    for name in set(ten_sets) - {"cardiotocography"}:  # too wide, and never searched
        assert_as_the_whole_pipeline(hs.rosetta.run(ten_sets[name]), np.random.default_rng(0), 40)


@pytest.mark.parametrize("seed", range(30))
def test_so_they_are_with_gaps_text_ties_and_rare_classes(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(4, 80), rng.integers(1, 7)
    table = pd.DataFrame(np.where(rng.random(shape) < 0.1, np.nan, rng.integers(0, 4, shape)))
    table = table.add_prefix("x").assign(text=rng.choice([*"abc"], len(table)))
    table["class"] = rng.choice(4, len(table), p=[0.6, 0.3, 0.07, 0.03])
    assert_as_the_whole_pipeline(hs.rosetta.run(table), rng, 10)


def test_a_selection_holds_only_md_cuts():
    with pytest.raises(ValueError, match="with_cuts"):
        selections.outcomes(IRIS["MD"], [{2: (30.0,)}])


def test_the_chapter_runs_on_one_set_or_none_of_the_papers(run_notebook):
    iris = run_notebook("cuts-by-eye", findings=True, sets=["iris"])
    assert iris["reach"].loc["iris", ["keep: fit", "drop: fit"]].tolist() == ["2 of 9", "2 of 9"]
    assert not run_notebook("cuts-by-eye", findings=True, sets=["yeast"]).tables


def test_the_discretizers_default_is_the_automatic_reading():
    table = DecisionTable.of(hs.datasets.load("glass"))
    md = md_cuts(table.numbers, table.y)
    automatic = list(map(list, selected_cuts(table, md)))
    fitted = hs.CutSelectionDiscretizer().fit(table.conditions, table.y)
    assert list(map(list, fitted.cuts_)) == automatic != list(map(list, md))


def test_naive_bayes_has_no_score_without_complete_rows():
    assert np.isnan(naive_bayes(hs.datasets.load("iris").assign(sepal_length=np.nan), [1])).all()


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
    assert all(f"{name} ({count})" in str(run).splitlines()[2] for name, count in seen.items())
    assert "if form is drops then result is well" in str(run)


@pytest.mark.parametrize(
    ("cuts", "message"),
    [({"does": [1]}, "condition columns"), ({"form": [1]}, "text"), ({"dose": [np.nan]}, "NaN")],
)
def test_bad_cuts_are_refused(cuts, message):
    with pytest.raises(ValueError, match=message):
        hs.rosetta.run(TINY, cuts=cuts)
