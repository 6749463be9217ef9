import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from histsim import definitions
from histsim.rules.rough import johnson
from histsim.rules.rough.rule_table import RuleTable, group_rows


@pytest.mark.parametrize("n_columns", [0, 1, 3, 6, 12, 64, 70, 130])
def test_the_reduct_is_that_of_the_definition(n_columns):
    rng = np.random.default_rng(n_columns)
    for _ in range(25):
        shape = rng.integers(1, 30), n_columns
        codes = rng.choice([-2, 1, 2, rng.choice([5, 10**12])], shape)
        codes *= rng.random(shape) < rng.choice([2, 4, 20]) / max(n_columns, 1)
        y = rng.integers(rng.integers(1, 5), size=len(codes))
        assert johnson.johnson_reduct(codes, y) == definitions.johnson_reduct(codes, y)


def test_a_table_with_a_core_and_more_to_choose():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 3, (400, 9), np.uint8)
    codes[:, 7:] = codes[:, 2:4]
    y = codes[:, :4].sum(axis=1, dtype=int) % 3
    assert johnson.johnson_reduct(codes, y) == definitions.johnson_reduct(codes, y) == [0, 1, 2, 3]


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


@pytest.mark.parametrize("y", [[0, 1], [0, 1, -7], [0, 1, 0.5], ["a", "b", "a"]])
@pytest.mark.parametrize("learn", [johnson.johnson_reduct, RuleTable.induce])
def test_classes_that_a_kernel_cannot_index_are_refused(learn, y):
    with pytest.raises(ValueError, match="each of the 3 rows"):
        learn(np.eye(3, dtype=int), np.array(y))
