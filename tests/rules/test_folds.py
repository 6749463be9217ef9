import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.neighbors import KNeighborsClassifier

from histsim.analyses import folds

NEAREST = KNeighborsClassifier(1)


def accuracy(X, y, **options):
    return folds.scores(folds.held_out(NEAREST, X, pd.Series(y), **options))["accuracy"]


def test_accuracy_comes_from_rows_that_the_model_did_not_see():
    assert accuracy(pd.DataFrame({"x": range(100)}), [0, 1] * 50) < 0.3


@pytest.mark.parametrize(("copies", "width"), [(2, 1), (3, 1), (3, 5), (20, 3)])
def test_copies_share_a_fold(copies, width):
    rng = np.random.default_rng(0)
    X, y = rng.random((200, width)).repeat(copies, 0), rng.integers(2, size=200).repeat(copies)
    assert accuracy(pd.DataFrame(X), y) < 0.6


@pytest.mark.parametrize("width", [1, 3, 5])
def test_rows_that_must_repeat_are_no_copies(width):
    """With few possible rows, new ones equal old ones, and the parity can be learnt by heart."""
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(1000, width)))
    assert accuracy(X, X.sum(axis=1) % 2) == 1


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3), st.integers(0, 2)), min_size=1))
def test_no_group_is_split(rows):
    table = pd.DataFrame([*rows, (31, 0, 0)], columns=["patient", "x", "y"])
    result = folds.held_out(DummyClassifier(), table[["x"]], table["y"], groups=table["patient"])
    assert result["fold"].groupby(table["patient"]).nunique().max() == 1


def test_a_copy_in_another_group_joins_the_two_and_a_row_without_a_group_is_alone():
    X = pd.DataFrame({"x": [*range(39), 0]})
    groups = pd.Series(np.arange(40) // 2).mask(X["x"].isin([2, 3]))
    bundle = folds.bundles(X, groups)
    assert len(set(bundle[[0, 1, 38, 39]])) == 1
    assert len(set(bundle)) == 20


def test_one_group_is_refused():
    with pytest.raises(ValueError, match="same 'ward'"):
        folds.bundles(pd.DataFrame({"x": [1, 2]}), pd.Series(["A", "A"], name="ward"))


@pytest.mark.parametrize("shares", [[0.95, 0.05], [0.6, 0.3, 0.1]])
def test_auc_and_recall_agree_with_scikit_learn(shares, monkeypatch):
    monkeypatch.setattr(folds, "_ROWS_FOR_THREADS", 0)
    rng = np.random.default_rng(0)
    y = pd.Series(rng.permutation(np.repeat(range(len(shares)), [int(500 * s) for s in shares])))
    result = folds.held_out(KNeighborsClassifier(), (y + rng.normal(size=500)).to_frame(), y)
    areas = [
        roc_auc_score(fold["actual"] == label, fold[f"p_{label}"])
        for _, fold in result.groupby("fold")
        for label in range(len(shares))
    ]
    scores = folds.scores(result)
    assert scores["auc"] == pytest.approx(np.mean(areas))
    recalls = recall_score(y, result["predicted"], average=None)
    assert list(scores["recall"].values()) == pytest.approx(recalls)


def test_a_single_class_has_no_auc():
    result = folds.held_out(NEAREST, pd.DataFrame({"x": range(9)}), pd.Series(["a"] * 9))
    assert folds.scores(result)["auc"] is None


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("share", [0.5, 0.15])
def test_a_patient_is_told_from_an_age_a_town_and_a_ticket(seed, share):
    rng = np.random.default_rng(seed)
    patient, age = rng.integers(100, size=800), rng.integers(100, size=800)
    tickets = rng.integers(200, size=800).astype(str)
    table = pd.DataFrame({"age": age, "ticket": tickets, "town": (age // 20).astype(str)})
    assert folds.grouping_column(table, pd.Series(age < 100 * share), []) is None
    ill = pd.Series(rng.random(100)[patient] < share)
    for names in patient, patient.astype(str):
        assert folds.grouping_column(table.assign(who=names), ill, []) == "who"
