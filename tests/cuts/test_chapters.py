"""The chapters on plums, shapes and sweeps, on other inputs than their own."""

import numpy as np
import pandas as pd
import pytest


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


def test_the_things_to_try_on_the_plums(run_notebook):
    def mine(change):
        return run_notebook("cuts-by-hand", ("mine", "\n)", f"\n)\n{change}"))

    unripe_h = mine("mine.loc[7, 'class'] = 'unripe'")
    assert [cuts.tolist() for cuts in unripe_h["methods"]["MD"].cuts_] == [[32], [2.5]]
    heavier = mine("mine.loc[[1, 2], 'weight'] = [33, 34]")
    assert not heavier["fixed_points"](heavier["mine"].weight)
    twins = mine("mine.loc[9] = [20, 4, 'sun', 'ripe']")
    assert any(" or " in then for then in twins["rules_of"](twins["table"]).then)


@pytest.mark.parametrize("prices", ["range(1000001, 1000007)", "np.arange(1, 7) / 1e9"])
def test_close_cuts_stay_apart(run_notebook, prices):
    table = f"mine = pd.DataFrame({{'price': {prices}, 'class': [0, 0, 1, 1, 0, 0]}})"
    names = run_notebook("cuts-by-hand", ("mine", table))
    winners = names["md_rounds"](names["X"], names["y"]).idxmax()
    shown = [float(label.removeprefix("price ")) for label in winners]
    assert shown == pytest.approx(names["methods"]["MD"].cuts_[0], rel=1e-12, abs=0)
    assert len(set(shown)) == 2
    assert list(map(float, names["summary"]["price"]["MD cuts"].split(", "))) == pytest.approx(
        shown, rel=1e-12, abs=0
    )


@pytest.mark.parametrize(
    ("table", "md", "rules"),
    [
        ({"x": [1, 2, 3], "class": [0, 1, 0]}, [1.5, 2.5], ["0", "1", "0"]),
        ({"x": [1, 1, 1], "class": ["b", "a", "a"]}, [], ["a or b"]),
        ({"x": [1, 2], "class": ["a", "a"]}, [], ["a"]),
        ({"x": [1, 1], "text": ["u", "v"], "class": [True, False]}, [], ["True", "False"]),
    ],
)
def test_your_turn_takes_any_small_table(run_notebook, table, md, rules):
    names = run_notebook("cuts-by-hand", ("mine", f"mine = pd.DataFrame({table})"))
    assert names["methods"]["MD"].cuts_[0].tolist() == md
    assert names["rules_of"](names["table"]).then.tolist() == rules


def test_a_shape_of_ones_own_is_scored(run_notebook):
    flat = "SPARSE_TAILS", "TAILS = {", "TAILS = {'flat': lambda rng, n: np.linspace(0, 50, n),"
    far = "MIXTURES", "MIXTURES = {", "MIXTURES = {'far': humps([0, 20], [1, 1]),"
    names = run_notebook("histogram-shapes", flat, far, repeats=1, sizes=[500])
    assert "shapes" in names["changed"]  # so no check on the findings can turn red
    assert names["by_shape"].guarded[["flat", "far"]].tolist() == [100, 100]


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
