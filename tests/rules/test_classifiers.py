"""What both classifiers promise, for the tables that people bring."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import histsim as hs
from histsim.rules import base

pytestmark = pytest.mark.parametrize("kind", [hs.RuleClassifier, hs.RoughSetClassifier])
IRIS, SPECIES = load_iris(return_X_y=True, as_frame=True)


def test_scikit_learn_checks(kind):
    results = check_estimator(kind(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_in_a_pipeline_and_a_grid_search(kind):
    pipeline = make_pipeline(SimpleImputer(), kind())
    grid = {f"{pipeline.steps[1][0]}__circular": [None, {0: 360}]}
    assert GridSearchCV(pipeline, grid, cv=3).fit(IRIS, SPECIES).best_score_ > 0.9


def test_the_form_of_y_plays_no_part(kind):
    expected = kind().fit(IRIS, SPECIES.to_numpy()).predict_proba(IRIS)
    text = pd.Series(np.array(list("abc"))[SPECIES], index=range(150, 0, -1))
    assert np.array_equal(kind().fit(IRIS, text).predict_proba(IRIS), expected)


def test_the_order_of_the_rows_plays_no_part(kind):
    order = np.random.default_rng(0).permutation(150)
    assert str(kind().fit(IRIS.iloc[order], SPECIES[order])) == str(kind().fit(IRIS, SPECIES))


def test_many_classes(kind):
    y = np.arange(1200) % 60
    X = np.column_stack([y // 8, y % 8])
    assert kind().fit(X, y).score(X, y) == 1


def test_a_continuous_target_is_refused(kind):
    with pytest.raises(ValueError, match="continuous"):
        kind().fit(IRIS, IRIS.iloc[:, 0])


def test_missing_is_a_value_of_its_own(kind):
    X = pd.DataFrame({"dose": [1, 2, 3, np.nan] * 20})
    model = kind().fit(X, ["given", "given", "given", "none"] * 20)
    assert model.predict(X[2:4]).tolist() == ["given", "none"]
    assert "if dose is missing then" in str(model)


def test_new_categories_and_new_gaps_are_predicted(kind):
    X = pd.DataFrame({"colour": ["red", "green", "blue", "grey"] * 20, "size": [1.0] * 80})
    model = kind().fit(X, X["colour"] == "red")
    new = pd.DataFrame({"colour": ["red", "pink", None], "size": [np.nan, 1, 1]})
    assert model.predict(new).tolist() == [True, False, False]
    assert "size" not in str(model)


@pytest.mark.parametrize(
    "pair", [(1.0, np.nextafter(1, 2)), (1.7e308, 1.79e308), (-1.7e308, 1.7e308), (0.0, 5e-324)]
)
def test_extreme_neighbours_are_told_apart(kind, pair):
    X, y = np.repeat(pair, 20)[:, None], np.repeat([0, 1], 20)
    assert kind().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("identifier", [np.arange(150), [f"row {i}" for i in range(150)]])
def test_an_identifier_does_not_become_the_model(kind, identifier):
    with pytest.warns(UserWarning, match="left out as identifiers: .'who'"):
        model = kind().fit(IRIS.assign(who=identifier), SPECIES)
    assert str(model) == str(kind().fit(IRIS, SPECIES))


@pytest.mark.filterwarnings("error")
def test_an_identifier_is_used_on_request(kind):
    X = pd.DataFrame({"id": range(60), "other": [0, 1, 2] * 20})
    assert kind(ignore_identifiers=False).fit(X, X["id"] < 30).score(X, X["id"] < 30) == 1


DAYS = pd.date_range("2023-08-02", periods=60)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("values", "cuts"),
    [
        (np.arange(1921, 1981), ["1951", "1950.5"]),
        (1_700_000_000 + 3600 * np.arange(60), ["1700106200"]),
        (DAYS, ["2023-09-01"]),
        (DAYS.tz_localize("Asia/Tokyo"), ["2023-09-01"]),
        (DAYS.date, ["2023-09-01"]),
        (DAYS.strftime("%d.%m.%Y"), ["2023-09-01"]),
        (pd.date_range("2023-08-31 05:07", periods=60, freq="10min"), ["2023-08-31 10:00"]),
        (pd.to_timedelta(np.arange(60), "h"), ["1 day 06:00"]),
        ([f"{i // 4}:{i % 4 * 15:02}" for i in range(2, 62)], ["08:00"]),
    ],
)
def test_an_ordered_column_takes_one_cut_in_its_own_terms(kind, values, cuts):
    X, y = pd.DataFrame({"when": values, "other": [0, 1, 2] * 20}), np.arange(60) >= 30
    model = kind().fit(X, y)
    assert model.score(X, y) == 1
    assert {rule.premise for rule in model.rules_} <= {
        f"when {sign} {cut}" for sign in ("<", ">=") for cut in cuts
    }


def test_a_column_of_zeros_and_ones_reads_as_such(kind):
    X = pd.DataFrame({"sex": [0, 1, 1, 1] * 20})
    assert "if sex is 0 then" in str(kind().fit(X, X["sex"]))


def test_a_series_in_another_order_is_refused(kind):
    backwards = SPECIES[::-1]
    with pytest.raises(ValueError, match=r"y\.loc\[X\.index\]"):
        kind().fit(IRIS, backwards)
    with pytest.raises(ValueError, match="same order"):
        kind().fit(IRIS, backwards.loc[IRIS.index]).score(IRIS, backwards)


def test_columns_are_matched_by_name(kind):
    model = kind().fit(IRIS, SPECIES)
    assert np.array_equal(model.predict(IRIS.iloc[:, ::-1]), model.predict(IRIS))
    with pytest.raises(ValueError, match="petal width"):
        model.predict(IRIS.iloc[:, :3])


@pytest.mark.parametrize(
    ("X", "y", "expected"),
    [
        ([[1]], ["a"], ["a"]),
        ([[1], [2]], ["a", "a"], ["a", "a"]),
        ([[1], [1], [1]], ["a", "b", "b"], ["b", "b", "b"]),
        ([[np.nan], [np.nan], [np.nan]], ["a", "b", "b"], ["b", "b", "b"]),
        ([[1], [2], [8], [9]], list("aabb"), list("aabb")),
        ([[0, 0], [0, 1], [1, 0], [1, 1]] * 10, list("abba") * 10, list("abba") * 10),
    ],
)
def test_tiny_and_degenerate_tables(kind, X, y, expected):
    model = kind().fit(X, y)
    assert model.predict(X).tolist() == expected
    assert len(model.export_frame()) == len(model.export_text().splitlines()) >= 1


@pytest.mark.parametrize(
    ("circular", "message"),
    [
        ({"hours": 24}, "not a column"),
        ({"hour": 0}, "period"),
        ({"day": 7}, "text"),
        (["hour"], "map"),
    ],
)
def test_bad_circular_columns_are_refused(kind, circular, message):
    with pytest.raises(ValueError, match=message):
        kind(circular=circular).fit(pd.DataFrame({"hour": [1, 2], "day": ["a", "b"]}), [0, 1])


def test_too_many_scores_are_refused(kind, monkeypatch):
    monkeypatch.setattr(base, "MAX_SCORES", 400)
    with pytest.raises(ValueError, match="limit of 400"):
        kind().fit(IRIS, SPECIES)
