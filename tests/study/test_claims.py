"""The rule that gives each statement of the papers its verdict, and the chapter that applies it."""

from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from histsim.study import statistics
from histsim.study.statements import Record, Source
from histsim.study.verdict_rule import (
    Reading,
    by_count,
    calculation,
    in_general,
    on_these_sets,
    verdict,
)

ROOT = Path(__file__).parents[2]
NOISE = pd.Series([-2.0, -1, 0, 1, 2])  # the interval of its mean is ± 1.96
YES, NO, OPEN = (Reading("", (answer,)) for answer in (True, False, None))
ANSWERS = st.lists(st.sampled_from([True, False, None]), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("readings", "replies", "expected"),
    [
        ([YES, YES], [], "holds"),
        ([YES, OPEN], [], "undecided"),
        ([YES, NO], [NO], "undecided"),
        ([NO, NO], [NO, NO], "does not hold"),
        ([NO], [], "undecided"),
        ([NO], [NO, YES], "undecided"),
        ([NO], [OPEN], "undecided"),
        ([NO], None, "does not hold"),
        ([YES, NO.only_if(False)], [], "holds"),
        ([NO.only_if(False)], [NO], "undecided"),
        ([YES.only_if(False)], [], "undecided"),
    ],
)
def test_the_rule(readings, replies, expected):
    assert verdict(readings, replies) == expected


@given(ANSWERS, ANSWERS)
def test_a_verdict_does_not_depend_on_how_the_answers_are_grouped(some, others):
    apart = [Reading("", tuple(others)), Reading("", tuple(some))]
    assert verdict(apart, [NO]) == verdict([Reading("", (*some, *others))], [NO])


@pytest.mark.parametrize(
    ("mean", "bar", "answer"), [(2, 0, True), (1.9, 0, None), (-2, 0, False), (2, 50, False)]
)
def test_a_general_statement_needs_its_interval_on_one_side(mean, bar, answer):
    found = in_general("Gain", mean + NOISE, bar)
    assert found.answers == (answer,) and f"{abs(mean):.1f} ± 2.0" in found.evidence


@pytest.mark.parametrize(
    ("leads", "answer"),
    [([1, 1, 0, -1], True), ([1, 1, 1, -9], None), ([9, -1, 0, 0], None), ([1, -1, -1, 0], False)],
)
def test_exact_numbers_are_counted_set_by_set_and_their_mean_must_agree(leads, answer):
    assert by_count("More", pd.Series(leads, [*"abcd"]), 0).answers == (answer,)


def test_the_evidence_names_each_set_with_both_of_its_numbers():
    more, than = (
        pd.Series({"breast_cancer": 3, "iris": 1}),
        pd.Series({"iris": 2, "breast_cancer": 1}),
    )
    told = "Rules. For: Breast cancer (3 and 1). Against: Iris (1 and 2). On average: 2.0 and 1.5."
    assert by_count("Rules", more, than).evidence == told


def test_sets_that_disagree_still_decide_a_statement_about_those_very_sets():
    index = pd.MultiIndex.from_product([[*"ab"], range(3), range(5)], names=["set", "seed", "fold"])
    gains = pd.Series(np.repeat([1, 21], 15) + np.random.default_rng(0).normal(size=30), index)
    here = on_these_sets("Gain", gains)
    margin = statistics.corrected_intervals(gains.to_frame())[1].iloc[-1, 0]
    assert here.answers == (True,) and f"± {margin:.1f}" in here.evidence
    assert in_general("Gain", gains).answers == (None,)


def test_judging_a_statement_again_replaces_it():
    record = Record("cuts", other_data=False)
    with mock.patch("histsim.study.show.display"):
        for true in (False, True):
            record.judge("x", "It is so.", Source("Section 1", "Iris", ""), calculation(true, ""))
    assert [row["verdict"] for row in record.rows.values()] == ["holds"]


def test_every_stored_statement_has_a_scope_and_no_refuted_one_lacks_a_reply():
    claims = pd.read_csv(ROOT / "data/results/claims.csv")
    theirs = claims[claims.kind != "ours"]
    assert claims.scope.notna().all() and claims.link.notna().all()
    assert theirs["where"].notna().all() and claims["where"].drop(theirs.index).isna().all()
    assert theirs.evidence[theirs.verdict == "does not hold"].str.contains("could reply").all()
    undecided = theirs.evidence[theirs.verdict == "undecided"]
    assert undecided.str.contains("Answer: (?:yes|open|no in)|not counted").all(), (
        "it needs a reply"
    )


def own_table(folder, x):
    table = pd.DataFrame(x, columns=["u", "v"]).assign(y=["yes", "no", "no", "no"] * 20)
    table.to_csv(folder / "mine.csv", index=False)
    return [str(folder / "mine.csv")]


def test_a_lone_table_of_ones_own_cannot_overrule_the_authors(run_notebook, tmp_path):
    sets = own_table(tmp_path, np.random.default_rng(0).normal(size=(80, 2)).round(2))
    claims = run_notebook("claims", sets=sets).tables["claims"]
    verdicts = claims[claims.kind != "ours"].groupby("paper").verdict.agg(set)
    assert verdicts["cuts"] == {""} and "holds" in verdicts["circular"]
    assert not claims.evidence.str.contains(r"\bnan\b").any()
    assert claims.scope.str.startswith("1 table").any()


def test_the_sets_that_need_no_download_are_enough(run_notebook):
    claims = run_notebook("claims", sets=["iris", "glass", "breast_cancer"]).tables["claims"]
    (main,) = claims[claims.claim.str.startswith("The main claim")].itertuples()
    assert "on unseen rows" in main.evidence and "nine cuts" not in " ".join(claims.claim)


def test_tables_without_numbers_are_refused_by_name(run_notebook, tmp_path):
    sets = own_table(tmp_path, np.random.default_rng(0).choice([*"abc"], (80, 2)))
    with pytest.raises(ValueError, match="numeric column"):
        run_notebook("claims", sets=sets)
