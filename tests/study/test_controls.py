"""The controls of the Cuts Selection Method, and of a user's own discretizer."""

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer

import histsim as hs
from histsim.study.cuts import fair
from histsim.study.cuts.rounds import FACTORS

IRIS, GLASS = hs.datasets.load("iris"), hs.datasets.load("glass")
QUICK = {"repeats": 2, "tuned_repeats": 1, "draws": 2, "generated": 2}


@pytest.fixture(scope="module")
def run(run_notebook):
    mine = [hs.CutSelectionDiscretizer(), KBinsDiscretizer(3, strategy="uniform"), GaussianNB()]
    return run_notebook("controls", sets=["iris", "glass", "wine"], methods=mine, **QUICK)


def test_each_fold_of_a_table_sorted_by_class_has_draws_of_its_own(run):
    folds = [fold for seed in (0, 1) for fold in fair.folds(IRIS, seed)]
    assert len({fold.training.classes.tobytes() for fold in folds}) == 1
    draws = []
    for fold in folds:
        run["drawn"](lambda pool, _, rng: draws.append(rng.random()) or pool, fold, [[]] * 4, [])
    assert len(set(draws)) == 10 * QUICK["draws"]


@pytest.mark.parametrize("seed", range(5))
def test_the_controls_keep_as_many_cuts_from_the_same_pool(defined_in, seed):
    chapter, rng = defined_in("controls"), np.random.default_rng(seed)
    pool = [rng.random(size) for size in (0, 1, 9, 9)]
    kept = [cuts[:size] for cuts, size in zip(pool, (0, 1, 4, 0), strict=True)]
    matched, blind = (control(pool, kept, rng) for control in chapter.CONTROLS.values())
    assert list(map(len, matched)) == [0, 1, 4, 0] and sum(map(len, blind)) == 5
    for drawn in (matched, blind):
        assert all(set(some) <= set(cuts) for some, cuts in zip(drawn, pool, strict=True))


def test_a_transformer_that_drops_columns_is_refused_by_name(run_notebook):
    first_two = FunctionTransformer(lambda X: X[:, :2].round())
    with pytest.raises(ValueError, match=r"'iris'.*'FunctionTransformer'.*each numeric column"):
        run_notebook("controls", sets=["iris"], methods=[first_two], **QUICK)


@pytest.mark.parametrize(
    "name", ["MD", "Cuts Selection", "Cuts Selection, guarded", "Cuts Selection, tuned"]
)
def test_sharing_mds_cuts_changes_no_score(run, name):
    shared = run["scores"].query("set == 'glass' and seed == 100 and method == @name")
    alone = pd.DataFrame(fair.cross_validate(GLASS, fair.METHODS[name], 100))
    np.testing.assert_allclose(shared[fair.SCORES], alone[fair.SCORES])


def test_a_users_copy_of_cuts_selection_gets_the_same_control(run):
    gains = run.tables["controls"].set_index(["method", "against", "sets"]).sort_index()
    yours = gains.loc["CutSelectionDiscretizer", "random cuts for CutSelectionDiscretizer"]
    pd.testing.assert_frame_equal(yours, gains.loc["Cuts Selection", "random cuts"])


def test_cuts_that_are_not_mds_get_as_many_random_ones(run):
    cuts = run.tables["controls-by-set"].cuts.droplevel(FACTORS).unstack()
    assert cuts["random cuts for KBinsDiscretizer"].equals(cuts.KBinsDiscretizer)
    assert cuts.KBinsDiscretizer["wider", "wine"] == 26 > cuts.MD["wider", "wine"]


def test_added_methods_wait_for_no_generated_table_and_a_classifier_gets_a_note(run):
    assert "controls-humps" not in run.tables and "controls-yours" in run.tables
    assert "GaussianNB is a classifier" in run.text


def test_a_headline_under_one_choice_is_that_choices_gain(run):
    found = run.tables["cuts-headlines"].set_index(["headline", "choice"]).gain
    choice = "valley rule: guarded; other columns: drop; "
    choice += "collection: paper; score: balanced accuracy; seed: 101"
    rows = run["scores"].query("sets == 'paper' and seed == 101")
    mean = rows.groupby("method")["balanced accuracy"].mean()
    expected = mean["Cuts Selection, guarded, dropping"] - mean["blind cuts, guarded, dropping"]
    name = "Cuts Selection over as few cuts by chance"
    assert found[name, f"control: blind cuts; {choice}"] == pytest.approx(expected)
    assert len(found[name]) == 2 * 2 * 2 * 2 * 3 * 2


def test_a_lone_table_of_text_is_compared(run_notebook, tmp_path):
    file = tmp_path / "words.csv"
    pd.DataFrame({"word": list("abc") * 10, "y": list("xyx") * 10}).to_csv(file, index=False)
    run = run_notebook("controls", sets=[str(file)], **QUICK)
    assert (run.tables["controls"].gain == 0).all() and "controls-humps" in run.tables
