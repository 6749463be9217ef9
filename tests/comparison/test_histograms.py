"""Measures between histograms, against their closed forms in plain NumPy."""

import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.neighbors import KNeighborsClassifier

import histsim as hs
from histsim.comparison import MEASURES

counts = st.one_of(st.integers(0, 3), st.floats(0, 1e6), st.floats(0, 1e-200))
pairs = st.lists(st.tuples(counts, counts), min_size=1, max_size=70).map(np.transpose)
pairs = pairs.filter(lambda pair: pair.any(axis=1).all())


def closed_form(h, g, measure):
    d = h / h.sum(axis=-1, keepdims=True) - g / g.sum(axis=-1, keepdims=True)
    c = d.cumsum(axis=-1)
    terms = {"ordinal": c, "circular": c - np.median(c, axis=-1, keepdims=True)}.get(measure, d)
    return 1 - np.abs(terms).sum(axis=-1) / (2 if measure == "nominal" else d.shape[-1])


def assorted(rows, bins, seed=0):
    """Flat noise, sparse counts, single spikes and sharp peaks with vanishing tails, in turn."""
    rng = np.random.default_rng(seed)
    table = rng.random((rows, bins))
    table[1::4] = rng.multinomial(5, np.ones(bins) / bins, rows)[1::4]
    table[2::4] = table[2::4] == table[2::4].max(axis=1, keepdims=True)
    table[3::4] = np.exp(300 * np.cos(2 * np.pi * (np.arange(bins) / bins - table[3::4, :1])))
    return table


@pytest.mark.parametrize("measure", MEASURES)
@given(pair=pairs)
def test_compare_equals_the_closed_form(measure, pair):
    assert hs.compare(*pair, measure) == pytest.approx(closed_form(*pair, measure), abs=1e-13)
    assert hs.compare(pair[0], pair[0], measure) == 1


@pytest.mark.parametrize("bins", [1001, 20_000])
def test_many_bins(bins):
    table = assorted(8, bins)
    for h in table[:4]:
        found = [hs.compare(h, g) for g in table[4:]]
        assert found == pytest.approx(closed_form(h, table[4:], "circular"), abs=1e-12)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("bins", [1, 2, 3, 7, 8, 16, 23, 24, 25, 36, 47, 64, 65, 97, 129, 360])
def test_pairwise_equals_the_closed_form(measure, bins):
    H, G = assorted(37, bins), assorted(150, bins, seed=1)
    expected = closed_form(H[:, None], G, measure)
    np.testing.assert_allclose(hs.pairwise(H, G, measure), expected, rtol=0, atol=1e-13)
    np.testing.assert_allclose(hs.pairwise(G, H, measure), expected.T, rtol=0, atol=1e-13)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("bins", [5, 24, 201])
def test_distances_within_one_table_are_symmetric_with_a_zero_diagonal(measure, bins):
    H = assorted(141, bins)
    distances = hs.pairwise_distances(H, measure=measure)
    assert (distances == distances.T).all()
    assert not distances.diagonal().any()
    assert (hs.pairwise(H, H.copy(), measure).diagonal() == 1).all()
    np.testing.assert_allclose(1 - distances, closed_form(H[:, None], H, measure), atol=1e-13)


@pytest.mark.parametrize("measure", ["ordinal", "circular"])
def test_threads_and_table_shapes_do_not_change_the_answer(measure, monkeypatch):
    H = assorted(1100, 13)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    whole = hs.pairwise(H, measure=measure)
    np.testing.assert_allclose(whole[:, :3], closed_form(H[:, None], H[:3], measure), atol=1e-13)
    np.testing.assert_allclose(whole[:, -3:], hs.pairwise(H, H[-3:], measure), atol=1e-13)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    assert (whole == hs.pairwise(H, measure=measure)).all()


@given(st.lists(st.integers(1, 7), min_size=1), st.lists(st.integers(1, 7), min_size=1))
def test_lossless_histograms_give_the_mpac_of_their_samples(a, b):
    scales = {"nominal": hs.Nominal(), "ordinal": hs.Ordinal(7), "circular": hs.Circular(7)}
    for measure, scale in scales.items():
        h, g = (hs.histogram(x, scale, None if measure == "nominal" else 7) for x in (a, b))
        assert hs.compare(h, g, measure) == pytest.approx(hs.mpac(a, b, scale))


def test_totals_do_not_matter():
    h = np.array([4, 1, 1, 0, 0, 0, 3, 1])
    assert hs.compare(h, [4, 2, 2, 0, 0, 0, 6, 6], "circular") == pytest.approx(0.975)
    assert [hs.compare(h, 49 * h, measure) for measure in MEASURES] == [1] * 4
    assert hs.compare(h * 5e-324, h * 2.0**1000) == 1


def test_tiny_distances_keep_their_digits():
    distance = hs.pairwise_distances([[1e9, 0, 1e9, 0]], [[1e9 - 1, 1, 1e9, 0]], span=4)
    assert distance[0, 0] == pytest.approx(0.5e-9, rel=1e-6)


def test_distances_feed_scipy_and_scikit_learn():
    H = pd.DataFrame(np.eye(24)[[23, 1, 11, 13]], index=["owl", "bat", "lark", "bee"])
    distances = hs.pairwise_distances(H, span=24)
    assert distances.loc["owl", "bat"] == pytest.approx(2)
    clusters = fcluster(linkage(squareform(distances)), 2, "maxclust")
    assert clusters[0] == clusters[1] != clusters[2] == clusters[3]
    model = KNeighborsClassifier(1, metric="precomputed").fit(distances.to_numpy(), H.index)
    assert model.predict(hs.pairwise_distances(np.eye(24)[[14]], H, span=24).to_numpy()) == ["bee"]


def test_named_bins_are_matched_by_label():
    h, g = pd.Series({"oak": 3, "elm": 1}), pd.Series({"ash": 1, "elm": 1, "oak": 2})
    assert hs.compare(h, g, "nominal") == 0.75
    assert hs.pairwise(h.to_frame().T, g.to_frame().T, "nominal").iloc[0, 0] == 0.75


@pytest.mark.parametrize("measure", MEASURES)
def test_numbered_bins_are_never_padded(measure):
    coarse, fine = (hs.histogram([10, 200], hs.Circular(360), bins) for bins in (8, 16))
    with pytest.raises(ValueError, match="h has 8 bins but g has 16"):
        hs.compare(coarse, fine, measure)
    with pytest.raises(ValueError, match="label their bins differently"):
        hs.compare(pd.Series([1, 2]), pd.Series({"oak": 1, "elm": 2}), measure)


def test_ordered_bins_must_agree_with_their_labels():
    def labelled(*labels):
        return pd.Series([4, 3, 2, 1], labels)

    for labels in (12, 18, 0, 6), (6, 0, 18, 12), (0, 23, 45, 68), "NESW":
        assert hs.compare(labelled(*labels), [4, 3, 2, 1]) == 1
    for labels in (0, 12, 6, 18), (0, 1, 2, 4):
        with pytest.raises(ValueError, match="bins of h are out of order or have gaps"):
            hs.compare(labelled(*labels), labelled(*labels))
    assert hs.compare(labelled(*"NESW"), labelled(*"NESW").sort_index()) == 1


@pytest.mark.parametrize(
    "labels",
    [["E", "N", "S", "W"], ["N", "E", "S"], ["Apr", "Jan", "Jul", "Oct"], ["0", "12", "18", "6"]],
)
def test_names_of_places_must_go_round_the_circle_in_order(labels):
    table = pd.crosstab(np.arange(len(labels)), pd.Series(labels, name="place"))[labels]
    for use in hs.pairwise, hs.Index, lambda H: hs.pairwise_distances(H, span=360):
        with pytest.raises(ValueError, match="out of order or have gaps"):
            use(table)


def test_a_crosstab_that_lacks_some_hours_is_not_taken_for_the_whole_day():
    table = pd.crosstab(pd.Series([*"abcd"]), pd.Series([8, 9, 10, 11], name="hour"))
    for use in hs.pairwise, lambda H: hs.pairwise_distances(H, measure="ordinal", span=24):
        with pytest.raises(ValueError, match="cover only 8 to 11"):
            use(table)
    with pytest.raises(ValueError, match="cover only 0 to 3"):
        hs.best_rotation(*[table.rename(columns=lambda hour: hour - 8).iloc[0]] * 2, period=24)
    whole = table.reindex(columns=range(24), fill_value=0)
    assert hs.pairwise_distances(whole, span=24).loc["a", "c"] == pytest.approx(2)
    assert hs.pairwise_distances(whole, span=1440).loc["a", "c"] == pytest.approx(120)


class Frame:
    """What histsim sees of a polars frame: its column names, and its cells as an array."""

    def __init__(self, **columns):
        self.columns, self.cells = list(columns), np.transpose(list(columns.values()))

    def __array__(self, dtype=None, copy=None):
        return self.cells


@pytest.mark.parametrize("measure", MEASURES)
def test_the_columns_of_other_frames_are_matched_by_name(measure):
    first, second = Frame(a=[5], b=[2], c=[1], d=[0]), Frame(c=[1], a=[5], d=[0], b=[2])
    assert hs.pairwise(first, second, measure).item() == 1
    assert hs.Index(first, measure).query(second, k=1)[0].item() == 1


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([1, np.nan, 1], "holds NaN"),
        ([1, np.inf, 1], "holds infinity"),
        ([3, -1, 1], "holds negative"),
        ([0, 0, 0], "is all zero"),
        ([1e308, 1e308, 1], "is too large"),
        ([], "is empty"),
        ([1, 2], "has 2"),
        ([[1, 2, 3]], "must be"),
        (["a", "b", "c"], "must hold plain numbers"),
    ],
)
def test_bad_histograms_are_named(bad, message):
    for measure in MEASURES:
        with pytest.raises(ValueError, match=f"g {message}"):
            hs.compare([1, 2, 3], bad, measure)
        with pytest.raises(ValueError, match=f"G {message}"):
            hs.pairwise([[1, 2, 3]], [bad], measure)
    with pytest.raises(ValueError, match=f"h {message}"):
        hs.best_rotation(bad, [1, 2, 3])


def test_an_unknown_or_misplaced_measure_is_refused():
    with pytest.raises(ValueError, match="measure must be one of"):
        hs.compare([1], [1], "modulo")
    with pytest.raises(ValueError, match="write measure='ordinal'"):
        hs.pairwise([[1]], "ordinal")


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"80\.0 GB; Index"):
        hs.pairwise(np.ones((100_000, 2)))


@given(pair=pairs)
def test_best_rotation_is_the_best_of_all(pair):
    h, g = pair
    best = max(closed_form(np.roll(h, shift), g, "circular") for shift in range(len(h)))
    rotation = hs.best_rotation(h, g)
    assert rotation.similarity == pytest.approx(best, abs=1e-12)
    assert closed_form(np.roll(h, rotation.shift), g, "circular") == pytest.approx(best, abs=1e-12)


@pytest.mark.parametrize("bins", [48, 86_400])
def test_best_rotation_recovers_a_turn(bins):
    angles = np.arange(bins) * 2 * np.pi / bins
    h = np.exp(np.cos(angles) + np.sin(2 * angles))
    assert hs.best_rotation(h, np.roll(h, -bins // 8), period=24) == (-3, 1)


def test_the_smallest_of_equally_good_turns_wins():
    assert hs.best_rotation([0.1] * 7, [0.3] * 7).shift == 0
    assert hs.best_rotation([1, 0, 0] * 3, [0, 0, 1] * 3).shift == -1
    with pytest.raises(ValueError, match="at most 100,000"):
        hs.best_rotation(np.ones(100_001), np.ones(100_001))
