import numpy as np
import pandas as pd
import pytest
from scipy import stats

from histsim.study import charts, statistics


def grid_rows(gains):
    rows = [
        {"set": name, "method": method, "seed": seed, "fold": fold, "score": gain * fold + seed}
        for name in "abcdef"
        for method, gain in gains.items()
        for seed in range(2)
        for fold in range(5)
    ]
    return pd.DataFrame(rows)


def test_intervals_follow_nadeau_and_bengio():
    mean, margin = statistics.corrected_intervals(
        statistics.by_method(grid_rows({"m": 1}), "score")
    )
    scores = [fold + seed for fold in range(5) for seed in range(2)]
    expected = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 0.2 / 0.8) * np.var(scores, ddof=1))
    assert (mean.m.a, margin.m.a) == pytest.approx((2.5, expected))
    pooled = expected / stats.t.ppf(0.975, 9) / np.sqrt(6) * stats.t.ppf(0.975, 6 * 9)
    assert margin.m[statistics.ALL_SETS] == pytest.approx(pooled)


def test_the_interval_for_these_very_sets_has_welchs_degrees_of_freedom():
    rows = grid_rows({"m": 1, "flat": 0}).query("set < 'c' and seed == 0")
    rows.loc[rows.set == "b", "score"] *= -3
    margin = statistics.corrected_intervals(statistics.by_method(rows, "score"))[1].iloc[-1]
    welch = stats.ttest_ind(np.arange(5), 3 * np.arange(5), equal_var=False).confidence_interval()
    assert margin.m == pytest.approx((welch.high - welch.low) / 4 * np.sqrt(1 + 5 / 4))
    assert margin.flat == 0


@pytest.mark.parametrize("n_sets", [2, 3, 5, 8, 9, 14, 34, 60])
def test_a_gain_across_sets_equals_scipys_with_ties_and_without(n_sets):
    rng = np.random.default_rng(n_sets)
    for gains in (rng.normal(0.5, 1, n_sets), rng.choice([-2.0, -1, 1, 2, 3], n_sets)):
        found = statistics.across_sets(pd.Series([*gains, np.nan]))
        high = stats.t.interval(0.95, n_sets - 1, gains.mean(), stats.sem(gains) + 1e-99)[1]
        assert found["gain"] + found["±"] == pytest.approx(high)
        assert found["p"] == pytest.approx(stats.wilcoxon(gains).pvalue)
        assert found["wins"] + found["losses"] == n_sets


def test_a_tie_among_few_sets_is_not_left_to_scipys_slow_search(monkeypatch):
    monkeypatch.delattr(stats, "wilcoxon")
    assert statistics.across_sets(pd.Series([1.0, *range(13)]))["p"] == 2 / 2**13


def test_a_comparison_is_shown_under_one_label_and_saved_in_its_parts(monkeypatch):
    calls = {}
    monkeypatch.setattr(statistics.show, "save_table", lambda t, *_: calls.update(saved=t))
    monkeypatch.setattr(statistics.show, "table", lambda t, _, **how: calls.update(shown=t, **how))
    rows = grid_rows({"a, tuned": 2, "b": 1})
    rows.loc[(rows.set == "a") & (rows.method == "b"), "score"] -= 60
    tables = {"all": rows, "one": rows[rows.set == "b"]}
    found = [statistics.paired(each, "score", [("a, tuned", "b")]) for each in tables.values()]
    found = pd.concat(found, keys=tables, names=["sets"]).reset_index("sets")
    statistics.show_gains(found, "gains", "")
    assert list(calls["saved"]) == ["sets", "method", "against", "gain", "±", "wins", "losses", "p"]
    assert calls["shown"].T.to_dict("list") == {
        "a, tuned, over b (all)": ["12.0 ± 25.7", 6, 0, "0.031†"],
        "a, tuned, over b (one)": ["2.0 (0.0 to 4.0)", 1, 0, "1.000"],
    }
    assert "†" in calls["key"] and "lone set" in calls["key"]


def test_one_table_gets_its_interval_alone_and_its_name_on_no_row(monkeypatch):
    calls = {}
    monkeypatch.setattr(statistics.show, "table", lambda t, _, **how: calls.update(shown=t, **how))
    rows = grid_rows({"a": 2, "b": 1, "c": 0}).query("set == 'a'")
    found = statistics.paired(rows, "score", [("a", "b"), ("b", "c")])
    found.insert(0, "sets", "mine.csv")
    statistics.show_gains(found, None, "")
    gains = dict.fromkeys(["a over b", "b over c"], "2.0 (0.0 to 4.0)")
    assert calls["shown"].to_dict() == {"gain": gains} and "Wilcoxon" not in calls["key"]


def test_no_interval_for_a_percentage_passes_what_is_possible():
    rows = grid_rows({"high": 0, "low": 0}).query("set == 'a'")
    rare = 20 * ((rows.fold == 0) & (rows.seed == 0))
    rows = rows.assign(accuracy=rare.where(rows.method == "low", 100 - rare))
    found = statistics.with_intervals(statistics.by_method(rows, "accuracy"), (0, 100)).loc["a"]
    assert found.tolist() == ["98.0 (89.5 to 100.0)", "2.0 (0.0 to 10.5)"]
    gain = statistics.paired(rows, "accuracy", [("high", "low")]).here.item()
    assert gain == "96.0 (79.1 to 100.0)"


@pytest.mark.parametrize(
    "ends", [(7, 7), (1, 1), (90, 93), (31, 190), (11, 99), (1.1, 1.4), (2, 1e6)]
)
def test_a_logarithmic_axis_has_several_ticks(ends):
    points = charts.labelled_points(pd.DataFrame({"size": ends, "score": [1, 2]}))
    line = charts.lines({"": pd.DataFrame({"y": 1}, np.geomspace(*ends, 20))}, "x", log_x=True)
    for ax in (points.axes[0], line.axes[0]):
        low, high = ax.get_xlim()
        seen = [t.get_text() for t in ax.get_xticklabels() if low <= t.get_position()[0] <= high]
        assert 3 <= len(set(seen)) == len(seen) <= 9


def test_charts_draw_their_numbers():
    table = pd.DataFrame({"a": [10.0, 20.0], "b": [30.0, 40.0]}, index=[1, 2])
    dots, marked = charts.strips({"": table}, "x", highlight=2).axes[0].collections
    assert dots.get_offsets()[:, 0].tolist() == [10, 30, 20, 40]
    assert marked.get_offsets().tolist() == [[20, 0], [40, 1]]
    points = charts.labelled_points(table).axes[0].collections
    assert [point.get_offsets().tolist() for point in points] == [[[10, 30]], [[20, 40]]]


def test_a_pair_has_its_gain_wins_and_p_and_an_absent_one_is_left_out():
    rows = grid_rows({"best": 3, "worst": 1})
    found = statistics.paired(rows, "score", [("best", "worst"), ("best", "x"), ("best", "best")])
    assert found.drop(columns=["±", "here"]).to_numpy().tolist() == [
        ["best", "worst", 4, 6, 0, 2 / 2**6],
        ["best", "best", 0, 0, 0, 1],
    ]


def test_a_gain_is_also_given_without_the_table_that_does_most_for_it(monkeypatch):
    calls = {}
    monkeypatch.setattr(statistics.show, "save_table", lambda t, *_: calls.update(saved=t))
    monkeypatch.setattr(statistics.show, "table", lambda t, _, **how: calls.update(shown=t))
    rows = grid_rows({"a": 1, "b": 2})
    rows.loc[(rows.set == "c") & (rows.method == "a"), "score"] += 60
    found = statistics.paired(rows, "score", [("a", "b"), ("b", "a")], sway=True)
    statistics.show_gains(found, "gains", "")
    assert calls["shown"]["without one"].tolist() == ["−2.0 (c)", "2.0 (c)"]
    assert calls["saved"][["gain", "without"]].to_numpy().tolist() == [[8, -2], [-8, 2]]


def ladder():
    """b is as often above a as below it; c and d are below both on every set."""
    noise = np.random.default_rng(0).normal(size=(12, 4))
    return pd.DataFrame(noise + np.array([50, 50, 40, 30]), columns=list("abcd"))


def test_ranks_and_the_groups_that_cannot_be_told_apart(defined_in):
    chapter = defined_in("fair-test")
    ranks = chapter.mean_ranks(ladder())
    assert ranks[["c", "d"]].tolist() == [3, 4] and ranks.a + ranks.b == 3
    assert list(map(sorted, chapter.level_groups(ladder()))) == [["a", "b"]]
    assert list(map(sorted, chapter.level_groups(ladder()[:5]))) == [list("abcd")]
    assert chapter.level_groups(ladder()[["a"]]) == []


def test_the_diagram_puts_each_method_at_its_rank_and_a_bar_over_each_group():
    ranks = pd.Series({"a": 1.25, "b": 1.75, "c": 3.0})
    ax = charts.critical_difference(ranks, [["a", "b"]]).axes[0]
    assert [line.get_xdata()[0] for line in ax.lines[:3]] == [1.25, 1.75, 3.0]
    assert list(ax.lines[3].get_xdata()) == [1.25, 1.75]


def test_the_chart_of_gains_draws_each_mean():
    figure = charts.gains({"": pd.DataFrame({"fewer": [1.0, 3.0], "valleys": [-1.0, 0.0]})}, "x")
    assert [bar.get_width() for bar in figure.axes[0].patches] == [2, -0.5]
