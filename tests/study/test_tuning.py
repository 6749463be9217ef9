"""Tuning within the training rows, against a plain search."""

import numpy as np
import pytest
from sklearn.model_selection import KFold

import histsim as hs
from histsim.cuts.md import md_cuts
from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import at_valleys, settle_unmatched
from histsim.study.cuts.contestants import BIN_COUNTS, tuned_selection
from histsim.study.cuts.training import Training
from histsim.study.pipeline import DecisionTable, Outcome, intervals


def plain_best(X, y, candidates):
    correct = 0
    for rows, _ in KFold(3, shuffle=True, random_state=0).split(X):
        each = candidates(X[rows], y[rows])
        correct += np.array([Outcome.of(intervals(X, cuts), y, rows).n_correct for cuts in each])
    return list(map(list, list(candidates(X, y))[correct.argmax()]))


@pytest.mark.parametrize("name", ["glass", "wine", "ecoli"])
def test_tuning_equals_a_plain_search_that_learns_nothing_from_held_out_rows(defined_in, name):
    table = DecisionTable.of(hs.datasets.load(name))
    training = Training(table.values, table.y)  # one for all three, which share what they scored
    for rule in ("printed", "guarded"):

        def variants(X, y, rule=rule):
            md = md_cuts(X, y)
            for bins in BIN_COUNTS:
                near = []
                for cuts, column in zip(md, X.T, strict=True):
                    at = [valley.threshold for valley in valleys(column, rule, bins=bins)]
                    near.append(
                        cuts[(abs(cuts[:, None] - at) <= np.ptp(column) / bins + 1e-12).any(1)]
                    )
                yield from (
                    at_valleys(X, md, way, rule=rule, bins=bins) for way in ("keep", "drop")
                )
                yield from (settle_unmatched(md, near, way) for way in ("keep", "drop"))

        expected = plain_best(table.values, table.y, variants)
        assert list(map(list, tuned_selection(training, rule))) == expected
    expected = plain_best(
        table.values, table.y, lambda X, y: [md_cuts(X, y, n + 1) for n in range(24)]
    )
    assert list(map(list, defined_in("controls").stopped_early(training))) == expected


@pytest.mark.parametrize("first", [None, 1, 5])
def test_the_shared_md_cuts_are_mds(first):
    table = DecisionTable.of(hs.datasets.load("glass"))
    shared = Training(table.values, table.y).md(first)
    assert list(map(list, shared)) == list(map(list, md_cuts(table.values, table.y, first)))
