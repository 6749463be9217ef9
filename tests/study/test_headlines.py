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
    assert list(found) == ["headline", "choice", "gain", "low", "high"]
    assert found.choice.tolist() == ["bins: 4", "bins: 36"]
    for row, (_, units) in zip(found.itertuples(), gains.iterrows(), strict=True):
        expected = stats.ttest_1samp(units.dropna(), 0).confidence_interval()
        assert (row.gain, row.low, row.high) == pytest.approx((units.mean(), *expected))


@pytest.mark.parametrize(
    ("gains", "same_sign", "depends_on"),
    [
        ([-1, -1] + [3] * 18, "18 of 20", ""),
        ([-1] * 8 + [3] * 12, "12 of 20", "bins"),
        (([-1] * 2 + [3] * 8) * 2, "16 of 20", "seed"),
    ],
)
def test_a_sign_that_fails_in_over_a_tenth_of_the_choices_names_its_cause(
    gains, same_sign, depends_on
):
    row = headlines.summary(under(gains)).loc["A over B"]
    assert row.tolist() == [3, -1, 3, same_sign, depends_on]


def test_the_figure_has_a_dot_for_each_choice_coloured_by_its_interval():
    (ax,) = headlines.figure(under([-9] * 3 + [1] * 12 + [9] * 5)).axes
    drawn = {line.get_label(): list(line.get_xdata()) for line in ax.lines[:4]}
    clear = {"clear gain": [9] * 5, "clear loss": [-9] * 3}
    assert drawn == clear | {"could be chance": [1] * 12, "typical": [1]}


def test_many_choices_are_thinned_to_dots_that_keep_their_range():
    gains = pd.DataFrame({"one": np.arange(1000.0)}).rename_axis("origin")
    dots, _, _, typical = headlines.figure(headlines.rows("A", gains)).axes[0].lines[:4]
    drawn = dots.get_xdata()
    assert (len(drawn), min(drawn), max(drawn), *typical.get_xdata()) == (150, 0, 999, 499.5)
