import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import histsim as hs
from histsim.study import charts, statistics
from histsim.study.cuts import evidence, fair, flaws, method_figures, sweeps
from histsim.study.cuts.experiment import Experiment
from histsim.study.trees import tree_conditions

IRIS = hs.datasets.load("iris")


def noise(n_rows=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.random((n_rows, 2))).assign(y=rng.integers(2, size=n_rows))


def test_scores_equal_scikit_learns():
    glass = hs.datasets.load("glass")
    ours = pd.DataFrame(fair.cross_validate(glass, GaussianNB(), seed=3))
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    scoring = ["accuracy", "balanced_accuracy"]
    theirs = cross_validate(GaussianNB(), glass.iloc[:, :-1], glass.type, cv=folds, scoring=scoring)
    np.testing.assert_allclose(ours.accuracy, 100 * theirs["test_accuracy"])
    np.testing.assert_allclose(ours["balanced accuracy"], 100 * theirs["test_balanced_accuracy"])


def test_cuts_that_see_the_test_labels_are_never_wrong_but_ours_are():
    leaked = hs.rosetta.run(noise(1000))
    assert leaked.n_correct + leaked.n_unmatched == leaked.n_test
    honest = pd.DataFrame(fair.cross_validate(noise(1000), fair.METHODS["MD"], seed=0)).mean()
    assert honest.accuracy / honest.coverage == pytest.approx(0.5, abs=0.1)


def test_grouped_folds_keep_twins_together():
    twins, tree = pd.concat([noise()] * 3), DecisionTreeClassifier(random_state=0)
    apart, together = (pd.DataFrame(fair.cross_validate(twins, tree, 0, g)) for g in (False, True))
    assert apart.accuracy.mean() > 90
    assert together.accuracy.mean() < 62


def test_a_users_table_may_hold_text_and_gaps():
    table = IRIS.assign(sepal_width=["wide", None, "narrow"] * 50)
    for method in (fair.METHODS["MD"], DummyClassifier()):
        assert len(fair.cross_validate(table, method, seed=0)) == 5


def test_the_first_step_of_the_flaws_is_the_papers_run():
    experiment = Experiment("breast_cancer", hs.datasets.load("breast_cancer"))
    steps = pd.DataFrame(flaws.undo_flaws(experiment, [1])).set_index(["method", "step"]).accuracy
    seeds = pd.DataFrame(sweeps.split_seeds(experiment, [1])).set_index("method")["accuracy %"]
    for method, run in experiment.runs.items():
        assert steps[method, flaws.STEPS[0]] == seeds[method] == pytest.approx(100 * run.accuracy)
        assert steps[method, flaws.STEPS[-1]] > steps[method, flaws.STEPS[-2]]


def test_a_higher_k_drops_more_columns():
    rows = pd.DataFrame(sweeps.k_and_bins(IRIS, 1, ks=[1, 10**6], bin_counts=[5]))
    rules = rows.set_index(["unmatched", "K"]).rules
    assert rules["drop", 1] >= rules["drop", 10**6] and rules["keep", 10**6] > rules["drop", 10**6]


def test_irises_petal_length_has_a_cut_in_its_valley_and_one_on_a_rising_slope():
    rows = evidence.cut_locations(Experiment("iris", IRIS))
    rows = rows[(rows.algorithm == "MD") & (rows["valleys by"] == "our rule")]
    petal_length = rows.iloc[2][["valleys", "cuts", "at a valley", "or after a peak"]]
    assert petal_length.tolist() == [1, 2, 1, 1]


def test_tests_of_one_column_on_a_path_are_one_condition():
    tree = DecisionTreeClassifier().fit([[1], [2], [3]], [0, 1, 0])
    assert tree_conditions(tree) == 3


def grid_rows(gains):
    rows = [
        {"set": name, "method": method, "seed": seed, "fold": fold, "score": gain * fold + seed}
        for name in "abcdef"
        for method, gain in gains.items()
        for seed in range(2)
        for fold in range(5)
    ]
    return pd.DataFrame(rows)


def test_intervals_follow_nadeau_and_bengio():
    mean, margin = statistics.corrected_intervals(
        statistics.by_method(grid_rows({"m": 1}), "score")
    )
    scores = [fold + seed for fold in range(5) for seed in range(2)]
    expected = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 0.2 / 0.8) * np.var(scores, ddof=1))
    assert (mean.m.a, margin.m.a) == pytest.approx((2.5, expected))
    assert margin.m[statistics.ALL_SETS] == pytest.approx(expected / np.sqrt(6))


def test_rank_tests_on_a_clear_order():
    rows = grid_rows({"best": 3, "middle": 2, "worst": 1})
    pairs = [("best", "worst"), ("best", "best")]
    gain = statistics.paired(rows, "score", pairs).iloc[0]
    assert (gain.gain, gain["sets won"], gain["corrected p"]) == pytest.approx((4, 6, 4 / 2**6))
    assert statistics.paired(rows, "score", pairs, corrected=False).p.iloc[0] == 2 / 2**6


def test_figures_7_to_9_draw_the_cuts_in_the_datas_unit():
    figure = hs.plots.cut_histograms(IRIS.iloc[:, :-1], hs.rosetta.run(IRIS).cuts)
    drawn = [[line[0, 0] for line in ax.collections[0].get_segments()] for ax in figure.axes]
    assert drawn == [[6.05], [2.25, 3.05], [2.45, 4.95], [1.65, 1.75]]


def test_figure_10_joins_its_steps():
    texts = method_figures.method_flow().axes[0].texts
    boxes = {text.get_position() for text in texts if text.get_text()}
    assert {text.xy for text in texts if not text.get_text()} == boxes - {(0, 0)}


def test_figures_11_and_12_draw_the_counts():
    run = hs.rosetta.run(IRIS)
    ax = method_figures.confusion_matrix(run.confusion, run.table.classes, "species").axes[0]
    assert [int(text.get_text()) for text in ax.texts] == run.confusion.ravel().tolist()
    assert ax.get_title() == "72 of 75 test rows correct"


def test_charts_draw_their_numbers():
    table = pd.DataFrame({"a": [10.0, 20.0], "b": [30.0, 40.0]}, index=[1, 2])
    dots, marked = charts.strips({"": table}, "x", highlight=2).axes[0].collections
    assert dots.get_offsets()[:, 0].tolist() == [10, 30, 20, 40]
    assert marked.get_offsets().tolist() == [[20, 0], [40, 1]]
    points = charts.labelled_points(table).axes[0].collections
    assert [point.get_offsets().tolist() for point in points] == [[[10, 30]], [[20, 40]]]
