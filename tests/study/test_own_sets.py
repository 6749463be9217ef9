"""Users' files and methods, through the cuts paper's experiments."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler

import histsim as hs
from histsim.study.cuts import decision_tables, fair, flaws, results, sweeps
from histsim.study.cuts.experiment import Experiment

IRIS = hs.datasets.load("iris")


def accuracy(table, method):
    return pd.DataFrame(fair.cross_validate(table, method, seed=0)).accuracy.mean()


@pytest.fixture
def loans(tmp_path):
    """The colour decides, in an order that no single cut of its codes could give."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "loan id": np.arange(120) + 7,
            "repaid": ["yes", "no", "yes"] * 40,
            "amount": np.where(rng.random(120) < 0.1, np.nan, rng.integers(1, 4, 120)),
            "opened": rng.choice(["2021-01-05", "2022-03-01"], 120),
            "colour": ["blue", "green", "red"] * 40,
        }
    )
    table.to_csv(tmp_path / "loans.csv", index=False)
    return str(tmp_path / "loans.csv")


def test_a_file_stands_beside_the_papers_sets_with_its_decision_last(loans):
    tables, notes = decision_tables.load(["iris", loans], target="repaid")
    assert list(tables) == ["iris", "loans.csv"]
    assert list(tables["loans.csv"]) == ["amount", "opened", "colour", "repaid"]
    assert np.ptp(tables["loans.csv"].opened) == 420
    assert any("use='loan id'" in note for note in notes)
    assert (
        list(decision_tables.load([loans], reading=["ignore=amount"])[0]["loans.csv"])[-1]
        == "colour"
    )


def test_a_file_with_text_and_gaps_goes_through_every_experiment(loans):
    table = decision_tables.load([loans], "repaid")[0]["loans.csv"]
    experiment = Experiment("loans.csv", table)
    found = results.findings(experiment)
    assert results.table(found, "Table 1").iloc[0, :2].tolist() == [2, 120]
    assert results.table(found, "Table 5").iloc[0].tolist() == [100, 100, 100]
    for rows in (sweeps.k_and_bins(table, 1, [1.2], [5]), sweeps.split_seeds(experiment, [2])):
        assert {row["accuracy %"] for row in rows} == {100}
    assert {row["accuracy"] for row in flaws.undo_flaws(experiment, [1])} == {100}
    scores = {name: accuracy(table, method) for name, method in fair.METHODS.items()}
    assert [name for name in scores if scores[name] < 99] == ["majority class"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "amount", "reading": ["colour=red"]}, "no option 'colour'"),
        ({"target": "repaid", "reading": ["where=loan id<10"]}, "3 rows"),
        ({"target": "repayed"}, "repaid"),
    ],
)
def test_a_bad_file_is_named(loans, options, message):
    with pytest.raises(ValueError, match=f"loans.csv: .*{message}"):
        decision_tables.load([loans], **options)


def medians(values, classes):
    return [[np.median(column)] for column in values.T]


@pytest.mark.parametrize(
    "method",
    [
        KBinsDiscretizer(3, strategy="uniform"),
        hs.EntropyDiscretizer(encode="labels"),
        hs.RoughSetClassifier(abstain=True),
        make_pipeline(StandardScaler(), LogisticRegression()),
        medians,
    ],
)
def test_each_kind_of_method_takes_a_table_with_gaps(method):
    gappy = IRIS.assign(sepal_width=IRIS.sepal_width.mask(IRIS.index % 10 == 0))
    assert accuracy(gappy, method) > 65


def test_a_row_without_an_answer_is_wrong_and_uncovered():
    glass = hs.datasets.load("glass")
    scores = pd.DataFrame(fair.cross_validate(glass, hs.RoughSetClassifier(abstain=True), 0)).mean()
    assert scores.accuracy <= scores.coverage < 70


def test_cuts_may_come_unsorted_and_as_lists():
    def backwards(values, classes):
        return [[], [], [4.95, 2.45], []]

    assert accuracy(IRIS, backwards) == pytest.approx(100 * 142 / 150)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda values, classes: [1, 2, 3, 4], "list of cuts for each of 4"),
        (lambda values, classes: [[np.nan]] * 4, "NaN"),
        (StandardScaler(), "fractions"),
    ],
)
def test_what_gives_no_intervals_is_refused(method, message):
    with pytest.raises(ValueError, match=message):
        accuracy(IRIS, method)


def test_methods_are_found_by_name_and_replace_none():
    given = ["sklearn.preprocessing:KBinsDiscretizer", medians, "histsim:RuleClassifier"]
    assert list(fair.more_methods(given)) == ["KBinsDiscretizer", "medians", "RuleClassifier′"]
    for wrong in ("KBinsDiscretizer", "sklearn.preprocessing:Kbins", ":x"):
        with pytest.raises(ValueError, match="module:name"):
            fair.more_methods([wrong])


def test_tuning_learns_nothing_from_the_test_rows():
    problem, train = fair.Problem.of(IRIS), np.arange(0, 150, 2)
    relabelled = fair.Problem.of(IRIS, np.where(np.arange(150) % 2, 0, problem.y))
    tuned = fair.METHODS["Cuts Selection, tuned"]
    first, second = (fair.evaluate(tuned, each, train) for each in (problem, relabelled))
    assert first["conditions"] == second["conditions"] and first["coverage"] == second["coverage"]
    assert first["accuracy"] > 85 > second["accuracy"]
