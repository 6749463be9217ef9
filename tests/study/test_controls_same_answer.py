"""However a method is written, it gets the same row in the controls, and so does its control."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, StandardScaler

import histsim as hs
from histsim.cuts.md import md_cuts
from histsim.study.cuts import fair


@pytest.fixture(scope="module")
def bench(run_notebook):
    """For each of the methods, its scores and then its control's."""

    def run(methods, sets=("iris", "glass"), **more):
        given = {"methods": methods, "sets": list(sets), "repeats": 1, "draws": 2} | more
        done = run_notebook("controls", until="scores", **given)
        scores = done["scores"].set_index("method")[fair.SCORES]
        return [scores.loc[[name, done["control_of"](name)]].to_numpy() for name in done["yours"]]

    return run


def bins(count):
    return KBinsDiscretizer(count, strategy="uniform")


def edges(values, classes, count=3):
    return [np.histogram_bin_edges(column, count) for column in values.T]


def inner_edges(values, classes):
    return [each[1:-1] for each in edges(values, classes)]


def two_columns(values, classes):
    return [[], *inner_edges(values, classes)[1:3], []]


def by_lot(values, classes):
    return [np.random.choice(column, 2) + 0.001 for column in values.T]  # noqa: NPY002


def part(columns, count=3):
    return f"of {columns}", bins(count), columns


SAME = {
    "equal bins": [
        inner_edges,
        edges,
        partial(edges, count=3),
        lambda X, y: [[*each[::-1], *each] for each in inner_edges(X, y)],
        lambda X, y: [[-np.inf, *each, np.inf] for each in inner_edges(X, y)],
        lambda X, y: np.array(inner_edges(X, y)),
        bins(3),
        make_pipeline(bins(3)),
        make_pipeline(StandardScaler(), bins(3)),
        make_pipeline(bins(3), FunctionTransformer(lambda codes: 7 - 2 * codes)),
        ColumnTransformer([part([3, 1]), part([0, 2])]),
    ],
    "columns left out": [
        two_columns,
        ColumnTransformer([part([1, 2])]),
        ColumnTransformer([part([2]), part([1])]),
        make_pipeline(FunctionTransformer(lambda X: X[:, [2, 1]]), bins(3)),
    ],
    "cuts among MD's": [
        lambda X, y: md_cuts(X, y, 3),
        hs.MDDiscretizer(max_cuts=3),
        hs.MDDiscretizer(max_cuts=3, encode="labels"),
    ],
}


def noise(path, seed, signal=0.0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(200) % 2)
    X = rng.normal(signal * y[:, None], size=(200, 4))
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(path, index=False)
    return str(path)


@pytest.mark.parametrize("classifier", ["rules", "Naive Bayes"])
@pytest.mark.parametrize("kind", SAME)
def test_two_ways_to_write_a_method_get_the_same_rows(bench, tmp_path, kind, classifier):
    sets = [noise(tmp_path / "mine.csv", len(kind), signal=1)]
    first, *others = bench(SAME[kind], sets, classifier=classifier)
    for other in others:
        np.testing.assert_array_equal(other, first)


def test_the_order_of_a_transformers_columns_changes_no_control(run_notebook):
    parts = [part([0, 1], 2), part([2, 3], 5)]
    methods = [ColumnTransformer(parts), ColumnTransformer(parts[::-1])]
    run = run_notebook("controls", until="steps", sets=["iris"], methods=methods, repeats=1)
    own, other = run["steps"].query("against != 'MD'").gain
    assert own == other and 0 < own < 15
    assert (run["scores"][run["scores"].method.str.contains("Column")].cuts == 10).all()


def test_a_methods_name_place_and_company_change_nothing_and_nor_does_a_second_run(bench):
    def MD(values, classes):
        return by_lot(values, classes)

    (alone,) = bench([by_lot])
    _, renamed, again = bench([bins(4), MD, by_lot])
    np.testing.assert_array_equal(renamed, alone)
    np.testing.assert_array_equal(again, alone)


def test_a_method_that_spoils_its_input_harms_no_control(bench):
    def spoiler(values, classes):
        cuts = inner_edges(values, classes)
        values[:], classes[:] = 0, 0
        return cuts

    np.testing.assert_array_equal(*bench([spoiler, inner_edges]))


def test_a_file_gets_the_rows_of_the_same_set_under_any_names(bench, tmp_path):
    glass = hs.datasets.load("glass")
    glass = glass.assign(type="kind " + (9 - glass["type"]).astype(str))
    glass.set_axis(list("zyxwvutsrq"), axis=1).to_csv(file := tmp_path / "a.csv", index=False)
    methods = [bins(3), hs.CutSelectionDiscretizer()]
    np.testing.assert_array_equal(bench(methods, [str(file)]), bench(methods, ["glass"]))


@pytest.mark.parametrize("name", ["glass", "hepatitis", "automobile", "hypothyroid"])
def test_a_control_has_as_many_cuts_in_each_column_as_its_method(run_notebook, monkeypatch, name):
    """The tables have ties, gaps and columns of text."""
    methods = [edges, by_lot, hs.EntropyDiscretizer(), hs.CutSelectionDiscretizer(), bins(9)]
    run = run_notebook("controls", until="with_its_control", sets=[name], methods=methods)
    counts = []

    def count(fold, found, classifier):
        counts.append([len(set(column)) - 1 for column in found[fold.train].T])

    monkeypatch.setattr(fair.Fold, "score_intervals", count)
    for method in run["yours"]:
        counts.clear()
        list(run["with_its_control"](method, next(fair.folds(run["tables"][name], 0))))
        assert len(counts) > 1 and sum(counts[0]) and all(each == counts[0] for each in counts)


@pytest.mark.parametrize(
    "methods", [[], [hs.EntropyDiscretizer(), hs.MDDiscretizer(max_cuts=4), edges]]
)
def test_on_pure_noise_nothing_beats_chance(run_notebook, tmp_path, methods):
    sets = [noise(tmp_path / f"{seed}.csv", seed) for seed in range(8)]
    run = run_notebook("controls", until="scores", sets=sets, methods=methods, repeats=1, draws=1)
    means = run["scores"].groupby("method")[fair.ACCURACIES].mean()
    assert means.max(axis=None) < 54  # three standard errors, for 1,600 rows
    assert means["accuracy with a default"].min() > 46
