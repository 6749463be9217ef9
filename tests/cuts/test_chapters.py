"""The chapters on plums, shapes and sweeps, on other inputs than their own."""

import re

import numpy as np
import pandas as pd
import pytest

from histsim.study.pipeline import DecisionTable, Outcome


@pytest.fixture
def loans(tmp_path):
    rng = np.random.default_rng(0)
    repaid = np.arange(200) % 2
    table = {
        "income": (100 * repaid + rng.uniform(0, 10, 200)).round(),
        "term": np.where(np.arange(200) % 9, 12, np.nan),
        "town": rng.choice(["east", "west"], 200),
        "repaid": np.take(["no", "yes"], repaid),
    }
    pd.DataFrame(table).to_csv(tmp_path / "loans.csv", index=False)
    return str(tmp_path / "loans.csv")


@pytest.mark.parametrize("edit", [("plums", "[20, 26,", "[20, 27,"), ("new", "[24, ", "[25, ")])
def test_a_changed_plum_is_sent_to_your_turn(run_notebook, edit):
    with pytest.raises(AssertionError, match="Your turn"):
        run_notebook("cuts-by-hand", edit)


def plums_with(run_notebook, change, **how):
    """Run the chapter after a change to ``rows`` and ``tests``, the student's two lists."""
    end = '[58, 3, "sun", "ripe"],\n]'
    names = "rows, tests = your_training_rows, your_test_rows"
    return run_notebook("cuts-by-hand", ("your_columns", end, f"{end}\n{names}\n{change}"), **how)


def typed(run_notebook, columns, rows, tests):
    cell = f"your_columns, your_training_rows, your_test_rows = {columns}, {rows}, {tests}"
    return run_notebook("cuts-by-hand", ("your_columns", cell))


def test_the_student_meets_an_unmatched_row(run_notebook, capsys):
    run = plums_with(run_notebook, "tests += [[70, 1, 'sun', 'unripe'], [99, 4, 'x', 'ripe']]")
    assert run["answers"].MD.tolist() == ["unripe", "ripe", "no rule", "ripe", "no rule"]
    assert "MD: 2 right, 1 wrong and 2 unmatched, so the accuracy is 40%" in capsys.readouterr().out
    assert run["answers"]["Cuts Selection"].tolist() == run["test"]["class"].tolist()


def test_the_things_to_try_on_the_plums(run_notebook):
    unripe_h = plums_with(run_notebook, "rows[7][3] = 'unripe'")
    assert [cuts.tolist() for cuts in unripe_h["methods"]["MD"].cuts_] == [[32], [2.5]]
    assert "no rule" not in unripe_h["answers"].MD.tolist()
    heavier = plums_with(run_notebook, "rows[1][0], rows[2][0] = 33, 34")
    assert heavier["summary"]["weight"]["valleys"] == "none"


@pytest.mark.parametrize(("top", "winner"), [(0, "unripe"), (3, "ripe")])
def test_a_tied_rule_decides_as_the_papers_pipeline_does(run_notebook, top, winner):
    change = (
        f"del rows[6]; rows.insert(0, rows.pop({top})); tests[:] = [[50, 2, 'sun', {winner!r}]]"
    )
    run = plums_with(run_notebook, change)
    tied = run["rules_of"](run["table"]).loc["weight is >= 32 and softness is < 2.5"]
    assert " or " in tied.then and len(tied["from"].split(", ")) == 2
    assert run["answers"]["Cuts Selection"].tolist() == [tied.predicts] == [winner]
    table = DecisionTable.of(pd.concat([run["training"], run["test"]]).drop(columns="side"))
    codes = table.codes(run["methods"]["Cuts Selection"].cuts_)
    assert Outcome.of(codes, table.y, np.arange(8)).accuracy == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("rows[2].pop()", "Training row 3, [28, 1, 'shade'], has 3 values, but needs one for each"),
        ("tests.append([5])", "Test row 4, [5], has 1 value, but"),
        ("tests[0] = 24", "Test row 1, 24, is not a list"),
        ("rows[1][1] = None", "Training row 2, [26, None, 'shade', 'unripe'], lacks a value for"),
        ("tests[1][0] = '45 g'", "has '45 g' for 'weight', where training row 1 has 20."),
        ("your_columns.pop()", "the last one 'class', not ['weight', 'softness', 'side']"),
        ("tests.clear()", "at least one test row"),
    ],
)
def test_a_slip_in_a_typed_row_is_quoted(run_notebook, change, message):
    with pytest.raises(ValueError, match=re.escape(message)) as error:
        plums_with(run_notebook, change, only=["FIXED", "your_columns", "training"])
    assert error.traceback[-1].path.name == "typed_rows.py"  # so that no traceback is shown


@pytest.mark.parametrize("prices", [np.arange(1000001, 1000007), np.arange(1, 7) / 1e9])
def test_close_cuts_stay_apart(run_notebook, prices):
    rows = list(zip(prices.tolist(), [0, 0, 1, 1, 0, 0], strict=True))
    run = typed(run_notebook, ["price", "class"], rows, rows)
    shown = [float(label.removeprefix("price ")) for label in run["your_rounds"].idxmax()]
    assert shown == pytest.approx(run["methods"]["MD"].cuts_[0], rel=1e-12, abs=0)
    assert len(set(shown)) == 2
    listed = run["summary"]["price"]["cuts by MD"].split(", ")
    assert list(map(float, listed)) == pytest.approx(shown, rel=1e-12, abs=0)
    assert run["answers"].MD.tolist() == list("001100")


@pytest.mark.parametrize(
    ("rows", "md", "predicted"),
    [
        ([[1, 0], [2, 1], [3, 0]], [1.5, 2.5], ["0", "1", "0"]),
        ([[1, "b"], [1, "a or c"], [1, "a or c"]], [], ["a or c"] * 3),
        ([[1, "a"], [2, "a"]], [], ["a", "a"]),
        ([[1, 0.5]], [], ["0.5"]),
        ([[1, "u", True], [1, "v", False]], [], ["True", "False"]),
    ],
)
def test_your_turn_takes_any_small_table(run_notebook, rows, md, predicted):
    run = typed(run_notebook, [*["x", "text"][: len(rows[0]) - 1], "class"], rows, rows)
    assert run["methods"]["MD"].cuts_[0].tolist() == md
    assert run["answers"].MD.tolist() == predicted


def test_a_shape_of_ones_own_is_scored(run_notebook):
    flat = "SPARSE_TAILS", "TAILS = {", "TAILS = {'flat': lambda rng, n: np.linspace(0, 50, n),"
    far = "MIXTURES", "MIXTURES = {", "MIXTURES = {'far': humps([0, 20], [1, 1]),"
    names = run_notebook("histogram-shapes", flat, far, repeats=1, sizes=[500])
    assert "shapes" in names["changed"]  # so no check on the findings can turn red
    assert names["by_shape"].guarded[["flat", "far"]].tolist() == [100, 100]


def test_an_edited_shape_is_noticed(run_notebook):
    wider = "SECOND_TYPE", "humps([0, 4.5]", "humps([0, 4.6]"
    assert run_notebook("histogram-shapes", wider, until="sample")["changed"] == {"shapes"}
    assert not run_notebook("histogram-shapes", until="sample")["changed"]


def test_a_files_valleys_are_named_and_figure_1_scores_unseen_rows(run_notebook, loans):
    names = run_notebook(
        "histogram-shapes", sets=[loans], repeats=2, sizes=[50], rows=400, noise=2 / 3
    )
    assert names["chosen"] == ["income"]
    assert names["found"].guarded.map(list).to_dict() == {"income": [55], "term": []}
    # With two thirds of the labels changed, they say nothing; only a leak could beat chance.
    assert names["errors"]["C4.5-style"].mean() > 0.63


def test_the_sweeps_take_a_file_with_text_and_gaps(run_notebook, loans):
    names = run_notebook(
        "cuts-sweeps", sets=[loans], ks=[1.2], bin_counts=[5], k_splits=1, n_seeds=2
    )
    assert {*names["by_k"].accuracy, *names["by_seed"].accuracy} == {100}


def test_without_valleys_dropping_leaves_only_the_commonest_class(run_notebook):
    names = run_notebook(
        "cuts-sweeps", sets=["iris"], ks=[1e6], bin_counts=[2], k_splits=1, n_seeds=1
    )
    accuracy = names["by_k"].set_index("unmatched").accuracy
    assert accuracy["drop"] < 34 and accuracy["keep"] > 85


@pytest.mark.parametrize(
    ("chapter", "name", "value", "typed"),
    [
        ("cuts-sweeps", "ks", [0.5], "0.5"),
        ("cuts-sweeps", "bin_counts", [5, 2000], "2000"),
        ("cuts-sweeps", "bin_counts", [], "[]"),
        ("cuts-sweeps", "n_seeds", 0, "0"),
        ("histogram-shapes", "sizes", [], "[]"),
        ("histogram-shapes", "seed", -1, "-1"),
        ("matching-measures", "seed", 2**40, str(2**40)),
    ],
)
def test_a_bad_parameter_is_named_with_its_value(run_notebook, chapter, name, value, typed):
    with pytest.raises(ValueError, match=f"{name}.*{re.escape(typed)}"):
        run_notebook(chapter, **{name: value})
