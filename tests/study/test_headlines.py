"""A headline under every choice."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from histsim.study import headlines

CHOICES = pd.MultiIndex.from_product([[4, 36], range(10)], names=["bins", "seed"])


def under(gains):
    return headlines.rows("A over B", pd.DataFrame(np.add.outer(gains, [-1, 0, 1]), CHOICES))


def test_each_choice_has_the_t_interval_of_its_own_units():
    gains = pd.DataFrame([[1, 4, 2, 9], [3, np.nan, 5, 10]], pd.Index([4, 36], name="bins"))
    found = headlines.rows("A over B", gains)
    assert list(found) == ["headline", "choice", "gain", "low", "high", "strongest", "without"]
    assert found.choice.tolist() == ["bins: 4", "bins: 36"]
    for row, (_, units) in zip(found.itertuples(), gains.iterrows(), strict=True):
        expected = stats.ttest_1samp(units.dropna(), 0).confidence_interval()
        assert (row.gain, row.low, row.high) == pytest.approx((units.mean(), *expected))


@pytest.mark.parametrize(
    ("gains", "ahead", "behind", "depends_on"),
    [
        ([-1, -1] + [3] * 18, "18 (18)", "2 (0)", ""),
        ([-1] * 8 + [3] * 12, "12 (12)", "8 (0)", "bins (−1.0 to 3.0)"),
        (([-4] * 2 + [3] * 8) * 2, "16 (16)", "4 (4)", "seed (−4.0 to 3.0)"),
    ],
)
def test_a_kind_of_choice_is_named_if_it_turns_the_typical_gain(gains, ahead, behind, depends_on):
    row = headlines.summary(under(gains)).loc["A over B"]
    assert row[["ahead", "behind", "depends on"]].tolist() == [ahead, behind, depends_on]


def test_an_even_split_is_counted_as_one_and_blames_no_choice_that_was_not_varied():
    choices = pd.MultiIndex.from_product([["all"], range(36)], names=["readings", "origin"])
    gains = pd.DataFrame(np.add.outer([1] * 17 + [-1] * 17 + [0] * 2, [-1, 1]), choices)
    row = headlines.summary(headlines.rows("A", gains)).loc["A"]
    assert row[["typical", "choices", "ahead", "behind"]].tolist() == [0, 36, "17 (0)", "17 (0)"]
    assert row["depends on"] == "origin (−1.0 to 1.0)"


@pytest.mark.parametrize("sign", [1, -1])
def test_the_unit_that_drives_a_headline_is_named_with_the_gain_without_it(sign):
    rng = np.random.default_rng(0)
    gains = pd.DataFrame(rng.normal(size=(9, 4)), columns=[*"abcd"]).rename_axis("seed")
    gains = sign * (gains + np.array([0, 40, -9, 0]))
    gains.loc[:2, "b"] = gains.loc[4:, "a"] = np.nan
    found, without = headlines.rows("A", gains), gains.drop(columns="b").mean(axis=1)
    assert found.without.tolist() == pytest.approx(without.tolist())
    shown = headlines.summary(found).at["A", "without one"]
    assert shown.replace("−", "-") == f"{without.median():.1f} (b)"


def test_the_figure_has_a_dot_for_each_choice_coloured_by_its_interval():
    (ax,) = headlines.figure(under([-9] * 3 + [1] * 12 + [9] * 5)).axes
    drawn = {line.get_label(): list(line.get_xdata()) for line in ax.lines[:4]}
    clear = {"clear gain": [9] * 5, "clear loss": [-9] * 3}
    assert drawn == clear | {"could be chance": [1] * 12, "typical": [1]}


def test_many_choices_are_thinned_to_dots_that_keep_their_range():
    gains = pd.DataFrame({"one": np.arange(1000.0)}).rename_axis("origin")
    (ax,) = headlines.figure(headlines.rows("A", gains)).axes
    assert [label.get_text() for label in ax.child_axes[0].get_yticklabels()] == ["150 of 1,000"]
    dots, _, _, typical = ax.lines[:4]
    drawn = dots.get_xdata()
    assert (len(drawn), min(drawn), max(drawn), *typical.get_xdata()) == (150, 0, 999, 499.5)


def test_the_strongest_unit_supports_the_sign_that_the_votes_give():
    # Five draws share a vote and gain a little; two choices with a vote each lose, through "a".
    gains = pd.DataFrame([[-3, 0, 6]] * 5 + [[-9, 0, 3]] * 2, columns=list("abc"))
    gains = gains.rename_axis("draw")
    assert headlines.rows("A over B", gains).strongest[0] == "c"
    found = headlines.rows("A over B", gains, np.array([0.2] * 5 + [1, 1]))
    assert headlines.summary(found).loc["A over B", ["typical", "without one"]].tolist() == [
        -2,
        "1.5 (a)",
    ]
