import json
from dataclasses import asdict
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from histsim.columns import MAX_CLASSES, MAX_COLUMNS, Columns, encode_target

nan = np.nan
rng = np.random.default_rng(0)


def encoded(X):
    return Columns.learn(X).encode(X)


@pytest.mark.parametrize(
    "X",
    [
        [[1, "b"], [None, "a"], [3, None]],
        np.array([[1, "b"], [pd.NA, "a"], [Decimal(3), nan]], dtype=object),
        pd.DataFrame({"n": pd.array([1, None, 3], "Int64"), "t": pd.array(["b", "a", None])}),
        pd.DataFrame({"n": [1, nan, 3], "t": pd.Categorical([20, 10, None])}),
        pd.DataFrame({"n": [1, None, 3], "t": [True, False, None]}, dtype=object),
    ],
)
def test_every_form_of_a_table_gives_one_matrix(X):
    assert_array_equal(encoded(X), [[1, 1], [nan, 0], [3, nan]])


def test_masked_values_are_missing():
    assert_array_equal(encoded(np.ma.masked_equal([[1, -9]], -9)), [[1, nan]])


def test_floats_are_not_copied():
    X = rng.normal(size=(5, 3))
    assert np.shares_memory(encoded(X), X)


def test_a_category_is_known_whatever_its_type_later():
    columns = Columns.learn(pd.DataFrame({"a": pd.Categorical([1, 2]), "b": [False, True]}))
    later = pd.DataFrame({"a": [2.0, 3.0], "b": [1.0, 0.0]})
    assert_array_equal(columns.encode(later), [[1, 1], [-1, 0]])


@pytest.mark.parametrize("names", [["a", "b"], [0, 1]])
def test_columns_are_matched_by_name(names):
    table = pd.DataFrame([[1, 2]], columns=names)
    columns = Columns.learn(table)
    assert_array_equal(columns.encode(table.iloc[:, ::-1].assign(extra="x")), [[1, 2]])
    with pytest.raises(ValueError, match="lacks columns"):
        columns.encode(table.iloc[:, :1].assign(extra=2))


def test_a_frame_against_an_array_gets_the_warnings_of_scikit_learn():
    frame = pd.DataFrame({"a": [1, 2]})
    with pytest.warns(UserWarning, match="X does not have valid feature names, but M was fitted"):
        Columns.learn(frame).encode(frame.to_numpy(), "M")
    with pytest.warns(UserWarning, match="X has feature names, but M was fitted without"):
        Columns.learn(frame.to_numpy()).encode(frame, "M")


@pytest.mark.filterwarnings("error")
def test_the_default_names_of_pandas_are_no_names():
    X = np.eye(2)
    assert_array_equal(Columns.learn(pd.DataFrame(X)).encode(X), X)
    assert_array_equal(Columns.learn(X).encode(pd.DataFrame(X)), X)


def test_another_librarys_frame_is_matched_by_name_and_keeps_its_types():
    class Frame(dict):
        columns = property(list)

    day = np.array(["1970-01-02"], "M8[D]")
    columns = Columns.learn(Frame(day=day, size=[1.5]))
    assert_array_equal(columns.encode(Frame(size=[1.5], day=day)), [[86400, 1.5]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("n", [20, 30, 300])
@pytest.mark.parametrize("first", [1000, 90000])
def test_zip_codes_are_categories_however_many(n, first):
    codes = tuple(f"{first + 7 * i:05}" for i in range(n))
    assert Columns.learn(pd.DataFrame({"zip": codes * 5})).categories == (codes,)


def test_many_whole_numbers_as_text_are_categories_with_a_warning():
    with pytest.warns(UserWarning, match="'age' holds whole numbers as text.*to_numeric"):
        assert Columns.learn(pd.DataFrame({"age": [*map(str, range(60)), "?"]})).categories[0]


def test_a_columns_own_codes_are_missing():
    columns = Columns(("a", "b"), (None, None), named=True, missing={"a": ["999", "MM"]})
    assert_array_equal(columns.encode(pd.DataFrame({"a": [999.0], "b": 999})), [[nan, 999]])
    assert_array_equal(columns.encode(pd.DataFrame({"a": ["MM"], "b": 1})), [[nan, 1]])


def test_measurements_read_as_text_are_numbers_and_a_stray_word_is_named():
    texts = [f"{value}.5" for value in range(30)]
    assert_array_equal(encoded(pd.DataFrame({"a": texts})).ravel(), np.arange(30) + 0.5)
    with pytest.raises(ValueError, match=r"column 'a'.*'\?'"):
        encoded(pd.DataFrame({"a": [*texts, "?"]}))


@pytest.mark.parametrize(
    ("X", "message"),
    [
        ([[1, 2], [3]], "equal length"),
        ([1, 2], "Reshape"),
        (np.empty((0, 2)), "0 sample"),
        (pd.DataFrame({"a": [1, np.inf]}), "'a' holds infinity"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than one column named 'a'"),
        (np.zeros((1, MAX_COLUMNS + 1)), "limit"),
    ],
)
def test_bad_tables(X, message):
    with pytest.raises(ValueError, match=message):
        encoded(X)


@pytest.mark.parametrize(
    ("name", "values", "is_identifier"),
    [
        ("a", np.arange(100), True),
        ("a", 1 + rng.permutation(100), True),
        ("a", 5000.0 + 10 * rng.permutation(200)[:100], False),
        ("year", np.arange(1921, 2021), False),
        ("dose", 10 * np.arange(100), False),
        ("day", pd.date_range("2020-01-01", periods=100), False),
        ("day", pd.date_range("2020-01-01", periods=100).astype(str), False),
        ("EmployeeNumber", 5000 + np.arange(100), True),
        ("a", [f"p{i}" for i in range(100)], True),
        ("a", [f"p{i % 97}" for i in range(100)], True),
        ("patient_id", rng.integers(0, 10**9, 100), True),
        ("paid", rng.integers(0, 10**9, 100), False),
        ("a", rng.integers(0, 200, 100), False),
        ("a", rng.normal(size=100), False),
        ("store_id", np.arange(100) % 5, False),
    ],
)
def test_identifiers(name, values, is_identifier, recwarn):
    table = pd.DataFrame({name: values, "other": np.arange(100) % 2})
    columns = Columns.learn(table, ignore_identifiers=True)
    assert columns.ignored == ((0,) if is_identifier else ())
    assert len(recwarn) == is_identifier
    if is_identifier:
        assert f"['{name}']; pass ignore_identifiers=False" in str(recwarn[0].message)
        assert columns.categories[0] is None  # so a saved model lists nobody's name
        assert_array_equal(columns.encode(table[["other"]][:2]), [[nan, 0], [nan, 1]])


def test_a_count_of_the_rows_is_known_in_a_sample_of_them():
    table = pd.DataFrame({"n": range(1, 101), "year": range(1921, 2021)}).sample(60, random_state=0)
    assert Columns.learn(table).identifiers(table) == (0,)
    by_year = table.set_index("year", drop=False)
    assert Columns.learn(by_year).identifiers(by_year) == ()


def test_the_only_varying_column_is_no_identifier():
    assert Columns.learn(np.c_[np.arange(100), np.ones(100)], ignore_identifiers=True).ignored == ()


def test_json_round_trip_and_damage():
    columns = Columns(("id", "é"), (None, ("a", "b")), (0,), True, {"id": "date"}, {"é": ["9"]})
    stored = json.loads(json.dumps(asdict(columns)))
    assert Columns.from_dict(stored) == columns
    damages = [{"names": ["a", "a"]}, {"categories": [None]}, {"ignored": [2]}, {"named": 1}]
    damages += [{"times": {"id": "week"}}, {"missing": {"é": [9]}}]
    for damaged in [None, {}, *(stored | damage for damage in damages)]:
        with pytest.raises(ValueError, match="damaged"):
            Columns.from_dict(damaged)


@pytest.mark.parametrize(
    "y",
    [
        [7, 3, 7],
        [7.0, 3.0, 7.0],
        [True, False, True],
        pd.Series(["b", "a", "b"], index=[2, 0, 1]),
        pd.Series([7, 3, 7], dtype="Int64"),
        pd.Categorical(["b", "a", "b"]),
        np.array([7, 3, 7], dtype=object),
    ],
)
def test_forms_of_a_target(y):
    classes, codes = encode_target(np.zeros((3, 1)), y, 3)
    assert codes.tolist() == [1, 0, 1]
    assert classes[codes].tolist() == list(y)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0.5, 1.0], "continuous"),
        (np.array([0.5, 1], dtype=object), "continuous"),
        (["a", nan], "missing"),
        (pd.Series(["a", None]), "missing"),
        (np.arange(MAX_CLASSES + 1), "limit"),
    ],
)
def test_bad_targets(y, message):
    with pytest.raises(ValueError, match=message):
        encode_target(np.zeros((len(y), 1)), y, len(y))
