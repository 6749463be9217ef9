import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import histsim as hs
from histsim.rules.rough import johnson
from histsim.rules.rough.rule_table import RuleTable, group_rows
from histsim.rules.rough.similar import MISSING
from histsim.study.pipeline import intervals


@pytest.mark.parametrize("method", ["md", "entropy"])
@pytest.mark.parametrize("name", hs.datasets.PAPER_SETS)
def test_equals_the_rosetta_program_on_table_3(shared, name, method):
    expected = json.loads((shared / "expected/rosetta.json").read_text())[name]
    run = hs.rosetta.run(pd.read_csv(shared / f"data/tables/{name}.csv"), method=method, seed=1)
    assert run.table.decimals == expected["decimals"]
    assert run.train_rows.tolist() == expected["train_rows"]
    assert expected[method] == {
        "cuts_stored_units": [cuts.tolist() for cuts in run.stored_cuts],
        "reduct": run.reduct,
        "rules": run.n_rules,
        "imprecise": run.n_imprecise,
        "correct": run.n_correct,
        "unclassified": run.n_unmatched,
        "n_test": run.n_test,
    }


@given(st.integers(2, 300), st.integers(1, 2**31 - 2))
def test_any_seed_trains_on_half_of_the_rows(n_rows, seed):
    rows = hs.rosetta.training_rows(n_rows, seed)
    assert len(set(rows)) == (n_rows + 1) // 2
    assert set(rows) <= set(range(n_rows))


def test_decimals_come_from_the_first_ten_rows():
    table = pd.DataFrame({"x": [0.5] * 10 + [0.25, -0.25, np.nan], "y": [*"ba" * 6, "b"]})
    stored = hs.rosetta.StoredTable.read(table)
    np.testing.assert_array_equal(stored.values[9:, 0], [5, 3, -3, np.nan])
    assert list(stored.classes) == ["b", "a"]


@pytest.mark.parametrize("method", ["md", "entropy"])
def test_text_columns_are_categories(method):
    table = pd.DataFrame({"colour": ["red", "blue", None] * 10, "class": [1, 2, 3] * 10})
    run = hs.rosetta.run(table, method)
    assert (run.n_rules, run.accuracy, len(run.cuts[0])) == (3, 1.0, 0)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": [1, 2], "y": [0, 1]}, {"method": "MD "}, "method"),
        ({"x": [1, 2], "y": [0, 1]}, {"seed": 0}, "seed"),
        ({"x": [1, 2], "y": [0, None]}, {}, "missing"),
        ({"x": [1, 2], "y": [0.5, 1]}, {}, "continuous"),
        ({"x": [1, 1e300], "y": [0, 1]}, {}, "too large"),
        ({"y": [0, 1]}, {}, "column before"),
    ],
)
def test_bad_input_is_named(columns, options, message):
    with pytest.raises(ValueError, match=message):
        hs.rosetta.run(pd.DataFrame(columns), **options)


def test_an_uncut_column_is_raw_only_on_request():
    values, cuts = np.array([[1, 7], [2, 8], [np.nan, 9]]), [np.array([2.0]), np.array([])]
    assert intervals(values, cuts).tolist() == [[0, 0], [1, 0], [MISSING, 0]]
    assert intervals(values, cuts, keep_raw=True).tolist() == [[0, 1], [1, 2], [MISSING, 3]]


def slow_johnson(codes, y):
    classes = {}
    for row, label in zip(map(tuple, codes), y, strict=True):
        classes.setdefault(row, set()).add(label)
    clauses = {
        frozenset(np.flatnonzero(np.not_equal(a, b)))
        for a, b in combinations(classes, 2)
        if classes[a] != classes[b]
    }
    clauses = [clause for clause in clauses if not any(other < clause for other in clauses)]
    chosen = []
    while clauses:
        chosen.append(max(range(codes.shape[1]), key=lambda j: sum(j in c for c in clauses)))
        clauses = [clause for clause in clauses if chosen[-1] not in clause]
    return sorted(chosen)


@given(st.integers(0, 10**6), st.integers(1, 25), st.sampled_from([1, 3, 6, 64, 70]))
def test_johnson_equals_the_definition(seed, n_rows, n_columns):
    rng = np.random.default_rng(seed)
    codes = rng.integers(3, size=(n_rows, n_columns)) * (rng.random((n_rows, n_columns)) < 0.3)
    y = rng.integers(3, size=n_rows)
    assert johnson.johnson_reduct(codes, y) == slow_johnson(codes, y)


def test_johnson_refuses_too_many_rows():
    rows = np.arange(johnson.MAX_DISTINCT_ROWS + 1)
    with pytest.raises(ValueError, match=r"histsim\.reduct"):
        johnson.johnson_reduct(rows[:, None], rows % 2)


@given(arrays(np.int64, (12, 9), elements=st.sampled_from([-1, 0, 1, 10**6])))
def test_rows_are_grouped_as_numpy_groups_them(codes):
    assert group_rows(codes).tolist() == np.unique(codes, axis=0, return_inverse=True)[1].tolist()
    rules = RuleTable.induce(codes, np.arange(12) % 3)
    np.testing.assert_array_equal(rules.conditions[rules.match(codes)], codes)
    assert rules.supports.sum(axis=0).tolist() == [4, 4, 4]
