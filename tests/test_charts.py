"""Charts keep names apart, and a bar of the critical-difference diagram means just its group."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.text import Text

import histsim as hs
from histsim.plots.style import short, short_labels
from histsim.study import charts

ALIKE = [f"the_nearest_neighbours_with_k{k:02}_and_the_euclidean_distance" for k in range(1, 21)]
PAIR = ALIKE[:2]


@given(st.lists(st.text("ab", max_size=6), max_size=12), st.integers(0, 30), st.integers(4, 20))
def test_labels_are_equal_only_where_the_names_are(middles, padding, limit):
    names = ["a" * padding + ("a" * padding).join(middle) + "a" * padding for middle in middles]
    labels = short_labels(names, limit)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))
    if len({short(name, limit) for name in names}) == len(set(names)):
        assert labels == [short(name, limit) for name in names]


def rule_chart():
    return hs.plots.rule_weights(hs.RuleClassifier().fit([[0], [1]] * 30, PAIR * 30))


SQUARE = pd.DataFrame([[1, 0.5], [0.5, 1]], PAIR, PAIR)
CHARTS = {
    "roses": lambda: hs.plots.roses({name: [1, 2, 3] for name in PAIR}),
    "moves": lambda: hs.plots.moved_mass(hs.assignment([1], [9], hs.Circular(360)), labels=PAIR),
    "matrix": lambda: hs.plots.similarity_matrix(SQUARE),
    "columns": lambda: hs.plots.cut_histograms(SQUARE, [[], []]),
    "cuts": lambda: hs.plots.cut_histograms([[0], [1]], {name: [[0.5]] for name in PAIR}),
    "classes": rule_chart,
    "lines": lambda: charts.lines({"y": SQUARE.set_axis([1, 2])}, "x"),
    "strips": lambda: charts.strips({"": SQUARE}, "x", PAIR[0]),
    "points": lambda: charts.labelled_points(SQUARE.set_axis(["x", "y"], axis=1)),
    "ranks": lambda: charts.critical_difference(pd.Series([1.0, 2.0], PAIR), []),
}


@pytest.mark.parametrize("chart", CHARTS)
def test_a_chart_shows_where_two_long_names_differ(chart):
    words = " ".join(text.get_text() for text in CHARTS[chart]().findobj(Text))
    assert "k01" in words and "k02" in words


@pytest.mark.parametrize("names", [ALIKE, [f"Cuts Selection, variant {k}" for k in range(20)]])
@pytest.mark.parametrize("ranks", [np.full(20, 10.5), np.repeat([1.5, 1.51, 18, 19.5], 5)])
def test_twenty_methods_are_readable_and_each_bar_touches_only_its_group(names, ranks):
    groups = [names[:2], names[2:5], names[4:19]]
    figure = charts.critical_difference(pd.Series(ranks, names), groups)
    figure.draw_without_rendering()
    (ax,) = figure.axes
    for texts in ax.texts, ax.get_xticklabels():
        boxes = [text.get_window_extent() for text in texts]
        assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
        assert all(0 <= box.x0 < box.x1 <= figure.bbox.x1 for box in boxes)
    assert [line.get_xdata()[0] for line in ax.lines[:20]] == list(ranks)
    points = [ax.transData.transform(line.get_xydata()) * 72 / figure.dpi for line in ax.lines]
    hanging = pd.Series([line[2, 0] for line in points[:20]], names)
    for group, bar, line in zip(groups, points[20:], ax.lines[20:], strict=True):
        reach = line.get_markersize() / 2 + 2
        assert bar[-1, 0] - bar[0, 0] > reach
        assert list(hanging.index[hanging.between(bar[0, 0] - reach, bar[-1, 0] + reach)]) == group


@pytest.mark.parametrize("names", [ALIKE, [f"smoothed bin by bin {k}" for k in range(9)]])
def test_many_lines_each_have_their_own_look_and_a_place_in_the_legend(names):
    figure = charts.lines({"y": pd.DataFrame(np.eye(3, len(names)), columns=names)}, "x", mark=1)
    figure.draw_without_rendering()
    (legend,) = figure.legends
    looks = {(line.get_color(), line.get_marker()) for line in legend.get_lines()}
    box = legend.get_window_extent()
    assert len(looks) == len(names) and 0 <= box.x0 < box.x1 <= figure.bbox.x1
