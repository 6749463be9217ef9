from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import histsim as hs


def classes_of_equal_rows(X, y, columns):
    keys = [tuple(row) for row in X[:, list(columns)].astype(str)]
    seen = defaultdict(list)
    for key, label in zip(keys, y, strict=True):
        seen[key].append(label)
    return [seen[key] for key in keys]


def class_sets(X, y, columns):
    return list(map(frozenset, classes_of_equal_rows(X, y, columns)))


def gini(X, y, columns):
    groups = classes_of_equal_rows(X, y, columns)
    return sum(1 - sum(n**2 for n in Counter(g).values()) / len(g) ** 2 for g in groups)


@st.composite
def tables(draw):
    shape = draw(st.integers(1, 30)), draw(st.integers(1, 6))
    X = draw(arrays(float, shape, elements=st.sampled_from([0, 1, np.nan]), fill=st.nothing()))
    return X, draw(arrays(int, shape[0], elements=st.integers(0, 2), fill=st.nothing()))


@settings(max_examples=150)
@given(tables())
def test_reduct_and_core_meet_their_definitions(table):
    X, y = table
    every = set(range(X.shape[1]))
    full, found = class_sets(X, y, every), set(hs.reduct(X, y))
    assert class_sets(X, y, found) == full
    assert all(class_sets(X, y, found - {j}) != full for j in found)
    assert hs.core(X, y) == [j for j in sorted(every) if class_sets(X, y, every - {j}) != full]
    assert set(hs.reduct(X[::-1], y[::-1])) == found


@given(tables(), st.sampled_from([0.11, 0.47]))
def test_an_approximate_reduct_is_minimal_within_its_tolerance(table, tolerance):
    X, y = table
    labels = class_sets(X, y, range(X.shape[1]))
    found, allowed = set(hs.reduct(X, y, tolerance)), tolerance * gini(X, labels, [])
    assert gini(X, labels, found) <= allowed + 1e-9
    assert all(gini(X, labels, found - {j}) > allowed for j in found)


@given(tables(), st.sampled_from([None, [0], []]))
def test_approximations_meet_their_definitions(table, columns):
    X, y = table
    sets = class_sets(X, y, range(X.shape[1]) if columns is None else columns)
    result = hs.approximations(X, y, columns)
    assert set(result) == set(y)
    for label, (lower, upper) in result.items():
        assert lower.tolist() == [i for i, each in enumerate(sets) if each == {label}]
        assert upper.tolist() == [i for i, each in enumerate(sets) if label in each]


def test_the_columns_that_make_the_class_are_found_among_noise():
    X = np.random.default_rng(0).integers(0, 4, (3000, 12))
    assert hs.reduct(X, X[:, 3] + X[:, 8] > 3) == [3, 8]


@pytest.mark.filterwarnings("ignore:.*identifier")
@pytest.mark.parametrize("identifier", [np.arange(40), [f"row {i}" for i in range(40)]])
def test_an_identifier_is_not_the_reduct(identifier):
    table = pd.DataFrame({"who": identifier, "a": list("xy") * 20, "b": [0, 0, 1, 1] * 10})
    y = [0, 1, 1, 0] * 9 + [1, 1, 1, 0]  # only the identifier explains the odd row
    assert hs.reduct(table, y) == hs.core(table, y) == [1, 2]
    assert hs.reduct(table, y, ignore_identifiers=False) == [0]
    assert len(hs.approximations(table, y, ignore_identifiers=False)[1].lower) == sum(y)


def test_a_measurement_that_never_repeats_is_kept():
    table = pd.DataFrame({"age": [19, 26, 33, 41, 48, 57, 66, 80], "sex": list("fm") * 4})
    ill = table["age"] > 45
    assert hs.reduct(table, ill) == hs.core(table, ill) == [0]


def test_the_codes_of_categories_do_not_matter():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, [2, 3, 40, 40, 300, 5], (2000, 6)), rng.integers(0, 4, 2000)
    found = hs.reduct(X % 256, y)
    assert hs.reduct(-0.5 * (X % 256), y) == found
    assert class_sets(X % 256, y, found) == class_sets(X % 256, y, range(6))


def test_classes_in_another_order_than_the_rows_are_refused():
    table = pd.DataFrame({"a": [0, 0, 1, 1] * 2, "b": [0, 1, 0, 1] * 2})
    y = table["a"].loc[[0, 2, 1, 3, 4, 6, 5, 7]]  # by position, this is column b
    for function in (hs.reduct, hs.core, hs.approximations):
        with pytest.raises(ValueError, match="same order"):
            function(table, y)
    assert hs.reduct(table, y.loc[table.index]) == [0]
    assert hs.reduct(table, y.to_numpy()) == [1]


def test_bad_arguments():
    with pytest.raises(ValueError, match="tolerance"):
        hs.reduct([[0]], [0], tolerance=1)
    with pytest.raises(ValueError, match="positions from 0 to 0"):
        hs.approximations([[0]], [0], columns=[1])
    with pytest.raises(ValueError, match="continuous"):
        hs.reduct([[0], [1]], [0.5, 0.7])
