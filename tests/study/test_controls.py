"""The controls of the Cuts Selection Method, and what a run with other parameters shows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import KBinsDiscretizer

import histsim as hs
from histsim.study.cuts import fair
from histsim.study.cuts.rounds import FACTORS

IRIS, GLASS = hs.datasets.load("iris"), hs.datasets.load("glass")
QUICK = {"repeats": 2, "draws": 2, "generated": 2}
SETS = ["iris", "glass", "wine"]


@pytest.fixture(scope="module")
def run(run_notebook):
    return run_notebook("controls", sets=SETS, **QUICK)


@pytest.fixture(scope="module")
def own_run(run_notebook):
    mine = [hs.CutSelectionDiscretizer(), KBinsDiscretizer(3, strategy="uniform"), GaussianNB()]
    return run_notebook("controls", sets=SETS, methods=[*mine, hs.EntropyDiscretizer], **QUICK)


def test_each_fold_of_a_table_sorted_by_class_has_draws_of_its_own(run):
    folds = [fold for seed in (0, 1) for fold in fair.folds(IRIS, seed)]
    assert len({fold.training.classes.tobytes() for fold in folds}) == 1
    draws = []
    for fold in folds:
        run["drawn"](lambda pool, _, rng: draws.append(rng.random()) or pool, fold, [[]] * 4, [])
    assert len(set(draws)) == 10 * QUICK["draws"]


@pytest.mark.parametrize("seed", range(5))
def test_the_controls_keep_as_many_cuts_from_the_same_pool(run, seed):
    rng = np.random.default_rng(seed)
    pool = [rng.random(size) for size in (0, 1, 9, 9)]
    kept = [cuts[:size] for cuts, size in zip(pool, (0, 1, 4, 0), strict=True)]
    matched, blind = (control(pool, kept, rng) for control in run["CONTROLS"].values())
    assert list(map(len, matched)) == [0, 1, 4, 0] and sum(map(len, blind)) == 5
    for drawn in (matched, blind):
        assert all(set(some) <= set(cuts) for some, cuts in zip(drawn, pool, strict=True))


@pytest.mark.parametrize(
    "name", ["MD", "Cuts Selection", "Cuts Selection, guarded", "Cuts Selection, tuned"]
)
def test_sharing_mds_cuts_changes_no_score(run, name):
    shared = run["scores"].query("set == 'glass' and seed == 100 and method == @name")
    alone = pd.DataFrame(fair.cross_validate(GLASS, fair.METHODS[name], 100))
    np.testing.assert_allclose(shared[fair.SCORES], alone[fair.SCORES])


def test_every_method_takes_part_in_every_fold_under_its_factors(run):
    assert run.tables["controls-folds"].groupby(FACTORS).size().tolist() == [3 * 2 * 5] * 19
    factors = run.tables["controls-by-set"].reset_index(FACTORS).loc["yours", "iris"][FACTORS]
    assert [*factors.loc["blind cuts, guarded, dropping"]] == ["blind cuts", "guarded", "drop"]
    assert [*factors.loc["Cuts Selection, tuned"]] == ["Cuts Selection", "equation 1", "tuned"]
    assert [*factors.loc["MD stopped early"]] == ["MD stopped early", "", ""]


def test_a_headline_under_one_choice_is_that_choices_gain(run):
    found = run.tables["cuts-headlines"].set_index(["headline", "choice"]).gain
    choice = "valley rule: guarded; other columns: drop; "
    choice += "collection: yours; score: balanced accuracy; seed: 101"
    mean = run["scores"].query("seed == 101").groupby("method")["balanced accuracy"].mean()
    expected = mean["Cuts Selection, guarded, dropping"] - mean["blind cuts, guarded, dropping"]
    name = "Cuts Selection over as few cuts by chance"
    assert found[name, f"control: blind cuts; {choice}"] == pytest.approx(expected)
    assert len(found[name]) == 2 * 2 * 2 * 3 * 2


def test_a_users_copy_of_cuts_selection_gets_the_built_in_rows(run, own_run):
    built_in, copy = run.tables["controls"], own_run.tables["controls"]
    assert copy.against[2] == "random cuts for CutSelectionDiscretizer"
    pd.testing.assert_frame_equal(copy.iloc[:3, 3:], built_in.iloc[:3, 3:])


def test_a_run_with_methods_is_about_them_and_runs_nothing_else(own_run):
    names = ["CutSelectionDiscretizer", "KBinsDiscretizer", "EntropyDiscretizer"]
    assert len(own_run.tables["controls-yours"]) == 3 * 2 * 3
    assert [ax.get_title() for ax in own_run.figures["controls"].axes] == names
    ran = {*names, *(f"random cuts for {name}" for name in names), "MD", "Cuts Selection"}
    assert set(own_run["scores"].family) == ran
    assert "tuned" not in own_run.text and "controls-humps" not in own_run.tables
    assert "GaussianNB is a classifier" in own_run.text
    choices = own_run.tables["cuts-headlines-summary"].choices.filter(like="KBins")
    assert choices.tolist() == [3 * 2, 3 * 2, 4 * 3 * 2]  # only Cuts Selection has versions


def test_the_table_of_choices_lists_what_was_varied(own_run, run):
    assert list(own_run.tables["controls-choices"].index) == ["score", "seed", *FACTORS[1:]]
    assert run.tables["controls-choices"].tried[["seed", "control"]].tolist() == [
        "100; 101",
        "random cuts; blind cuts",
    ]


@pytest.mark.parametrize("classifier", ["Naive Bayes", "sklearn.tree:DecisionTreeClassifier"])
def test_the_classifier_follows_each_method_and_its_control(run_notebook, classifier):
    given = {"sets": ["glass"], "repeats": 1, "draws": 1, "generated": 2, "classifier": classifier}
    run = run_notebook("controls", **given)
    own = run_notebook("controls", methods=[hs.CutSelectionDiscretizer()], **given)
    accuracy = pd.concat([run["scores"], own["scores"]]).pivot_table("accuracy", "fold", "method")
    for name in ("MD", "entropy", "Cuts Selection", "Cuts Selection, tuned"):
        alone = fair.cross_validate(GLASS, fair.METHODS[name], 100, classifier=classifier)
        assert accuracy[name].tolist() == pytest.approx([row["accuracy"] for row in alone])
    assert accuracy["random cuts"].equals(accuracy["random cuts for CutSelectionDiscretizer"])
    for each in (run, own):
        assert (each["scores"].coverage == 100).all()
        assert "default" not in "".join(each.tables["cuts-headlines"].choice)
        assert f"with {classifier.split(':')[-1]} after the cuts, on glass." in each.text
        assert "rules after the cuts" not in each.text


def test_a_lone_table_of_text_is_compared(run_notebook, tmp_path):
    file = tmp_path / "words.csv"
    pd.DataFrame({"word": list("abc") * 10, "y": list("xyx") * 10}).to_csv(file, index=False)
    run = run_notebook("controls", sets=[str(file)], **QUICK)
    assert (run.tables["controls"].gain == 0).all() and "controls-humps" in run.tables
