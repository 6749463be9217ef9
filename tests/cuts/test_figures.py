"""The numbers behind the drawings, which nbval does not see."""

import numpy as np
import pandas as pd
import pytest
from scipy import ndimage, stats

import histsim as hs
from histsim.cuts.segmentation import valley_cuts
from histsim.plots.style import render
from histsim.study.cuts import shape_figures


@pytest.fixture(scope="module")
def shapes(defined_in):
    return defined_in("histogram-shapes")


def drawn(shapes, names):
    return pd.DataFrame({name: shapes.sample(name, 1000, 100) for name in names})


def lines(ax):
    return [[segment[0, 0] for segment in each.get_segments()] for each in ax.collections]


def bars(ax):
    return ax.patches[0].get_data().values


def test_cuts_are_drawn_over_their_own_columns():
    iris = hs.datasets.load("iris")
    fitted = hs.EntropyDiscretizer().fit(iris.iloc[:, :4], iris.iloc[:, 4])
    figure = hs.plots.cut_histograms(iris.iloc[:, ::-1], {"entropy": fitted})
    assert [ax.get_title() for ax in figure.axes] == list(iris.columns[3::-1])
    assert [lines(ax)[0] for ax in figure.axes] == [cuts.tolist() for cuts in fitted.cuts_[::-1]]
    assert [bars(ax).sum() for ax in figure.axes] == [150] * 4


def test_tied_values_make_no_false_peaks():
    figure = hs.plots.cut_histograms(np.arange(50).repeat(3)[:, None] / 10, [[]], bins=30)
    assert bars(figure.axes[0]).tolist() == [6] * 25


def test_odd_names_and_columns_are_drawn():
    table = pd.DataFrame({r"$\oops$": [1, np.nan], "\x1b<b>": np.nan, "constant": 3})
    figure = hs.plots.cut_histograms(table, {"_mine": [[1], [], []]})
    assert b"\x1b" not in render(figure)
    assert [ax.texts[0].get_text() for ax in figure.axes] == ["_mine: 1", *["_mine: none"] * 2]


def test_many_cuts_stay_below_the_bars_and_each_set_is_named_on_its_own_strip():
    sets = {"many": [np.arange(300) / 3], "one": [[50]], "the same one": [[50]]}
    (ax,) = hs.plots.cut_histograms(np.arange(100)[:, None], sets).axes
    spans = [each.get_segments()[0][:, 1] for each in ax.collections]
    assert 0 >= spans[0].max() > spans[0].min() > spans[1].max() > spans[1].min() > spans[2].max()
    assert [text.get_text() for text in ax.texts] == ["many: 300", "one: 1", "the same one: 1"]
    assert [line.get_xdata()[0] for line in ax.lines if max(line.get_ydata()) > 0] == [50, 50]


def test_a_date_column_has_dates_on_its_axis():
    table = pd.DataFrame({"day": pd.date_range("2021-01-01", periods=300)})
    figure = hs.plots.cut_histograms(table, [[]])
    labels = [label.get_text() for label in figure.axes[0].get_xticklabels()]
    assert labels == ["2021-01-01", "2021-10-27"]


def test_cuts_that_do_not_fit_the_table_are_refused():
    with pytest.raises(ValueError, match="cuts for 1"):
        hs.plots.cut_histograms([[1, 2]], [[1]])
    with pytest.raises(ValueError, match="fitted"):
        hs.plots.cut_histograms([[1, 2]], hs.MDDiscretizer())
    with pytest.raises(ValueError, match="numeric columns"):
        hs.plots.cut_histograms([[1, 2]], [[], []], columns=["x9"])


def test_figure_1():
    errors = pd.DataFrame(np.arange(12).reshape(2, 6) / 50, columns=list("abcdef"))
    drawn = {
        line.get_label(): line.get_ydata()
        for line in shape_figures.error_chart(errors, 0.1).axes[0].lines
    }
    assert all(drawn[method] == pytest.approx(100 * errors[method]) for method in errors)


def test_figure_2(shapes):
    image = shapes.cell_image()
    thresholds = valley_cuts(image.ravel(), "guarded")
    histogram, _, background, cell = shape_figures.segmented_image(image, thresholds).axes
    assert bars(histogram).sum() == image.size
    assert lines(histogram) == [thresholds.tolist()]
    mask = cell.images[0].get_array()
    assert np.array_equal(mask, image[::2, ::2] > thresholds[0])
    assert np.all(mask != background.images[0].get_array())
    assert ndimage.label(mask)[1] == 1


def test_figure_3(shapes):
    parts = drawn(shapes, ["exponential", "normal", "uniform"]) + np.array([0, 9, 14])
    values = parts.to_numpy().ravel()
    cuts = valley_cuts(values, "guarded")
    pieces = np.split(np.sort(values), np.sort(values).searchsorted(cuts))
    fits = list(map(shapes.closest_distribution, pieces))
    ax = shape_figures.fitted_segments(values, cuts, fits).axes[0]
    assert [line.get_label() for line in ax.lines] == ["exponential", "normal", "uniform"]
    width = np.diff(ax.patches[0].get_data().edges)[0]
    x, height = ax.lines[1].get_data()
    assert height == pytest.approx(1000 * width * stats.norm(9).pdf(x), abs=10)


@pytest.mark.parametrize("names", ["FIRST_TYPE", "SECOND_TYPE", None])
def test_figures_4_to_6(shapes, names):
    names = getattr(shapes, names) if names else ["gap", "no gap"]
    samples = drawn(shapes, names)
    for ax, name in zip(shapes.valley_gallery(samples, 1.2).axes, names, strict=True):
        expected = [valley_cuts(samples[name], rule).tolist() for rule in ("printed", "guarded")]
        assert (ax.get_title(), lines(ax), bars(ax).sum()) == (name, expected, 1000)
        if shapes.TRUE_VALLEYS[name]:
            assert list(map(len, expected)) == [shapes.TRUE_VALLEYS[name]] * 2
