"""The rule that gives each statement of the papers its verdict."""

import numpy as np
import pandas as pd
import pytest

NOISE = pd.Series([-2.0, -1, 0, 1, 2])  # the interval of its mean is ± 1.96


@pytest.fixture(scope="module")
def chapter(run_notebook):
    return run_notebook("claims", until="in_its_tables")


@pytest.mark.parametrize(
    ("means", "bar", "verdict"),
    [
        ([2], 0, "holds"),
        ([1.9], 0, "undecided"),
        ([-2], 0, "does not hold"),
        ([2], 50, "does not hold"),
        ([2, 9], 0, "holds"),
        ([9, 1], 0, "undecided"),
        ([9, -9], 0, "undecided"),
    ],
)
def test_a_general_statement_needs_every_readings_interval_on_one_side(
    chapter, means, bar, verdict
):
    chapter["in_general"]("x", "", "", "Gain", {str(m): m + NOISE for m in means}, bar)
    assert chapter["claims"]["x"]["verdict"] == verdict
    assert f"{abs(means[0]):.1f} ± 2.0" in chapter["claims"]["x"]["evidence"]


@pytest.mark.parametrize(
    ("effects", "verdict"),
    [([1, 1, 1, -9], "holds"), ([1, 1, 0, 0], "undecided"), ([9, -1, -1, 0], "does not hold")],
)
def test_a_statement_on_the_papers_tables_is_counted_there(chapter, effects, verdict):
    chapter["in_its_tables"]("x", "", "", "More", pd.Series(effects))
    assert chapter["claims"]["x"]["verdict"] == verdict


def own_table(folder, x):
    table = pd.DataFrame(x, columns=["u", "v"]).assign(y=["yes", "no", "no", "no"] * 20)
    table.to_csv(folder / "mine.csv", index=False)
    return [str(folder / "mine.csv")]


def test_a_lone_table_of_ones_own_gets_evidence_but_no_verdict(run_notebook, tmp_path):
    sets = own_table(tmp_path, np.random.default_rng(0).normal(size=(80, 2)).round(2))
    claims = run_notebook("claims", sets=sets).tables["claims"]
    verdicts = claims.groupby("paper").verdict.agg(set)
    assert verdicts["cuts"] == {""} and "holds" in verdicts["circular"]
    assert not claims.evidence.str.contains("nan").any()


def test_tables_without_numbers_are_refused_by_name(run_notebook, tmp_path):
    sets = own_table(tmp_path, np.random.default_rng(0).choice([*"abc"], (80, 2)))
    with pytest.raises(ValueError, match="numeric column"):
        run_notebook("claims", sets=sets)
