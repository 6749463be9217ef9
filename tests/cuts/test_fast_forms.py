"""The kernels between a column and its intervals, each against a plain form of it."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from histsim.cuts.fixed_points import smoothed_histogram, turning_points
from histsim.cuts.md import label_by_class_sets
from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import select_cuts
from histsim.rules.rough.similar import MISSING
from histsim.study.pipeline import intervals


def plain_turns(heights):
    peaks = find_peaks([-1, *heights, -1])[0] - 1
    return sorted([*peaks, *find_peaks(-heights)[0]])


def plain_guarded(values, bins, k=1.2):
    """For values that are not tied."""
    found = []
    for tail in (0.05, 0.005):
        low, high = np.sort(values)[[int(tail * len(values)), -1 - int(tail * len(values))]]
        body = values[abs(values - (low + high) / 2) <= 0.75 * (high - low)]
        step = np.median(np.diff(np.sort(body))) / np.ptp(body)
        counts, edges = np.histogram(body, 16 * bins)
        sigma = round(16 * bins * max(0.5 / bins, 0.6 * step), 6)
        g = gaussian_filter1d(counts * 2 * np.sqrt(np.pi) * sigma, sigma, mode="constant")
        turns = plain_turns(g := np.rint(g * 2**20) / 2**20)
        while True:
            failing = []
            for left, floor, right in zip(turns[::2], turns[1::2], turns[2::2], strict=False):
                peak = left if g[left] < g[right] else right
                if g[peak] <= k * g[floor] or 2**0.5 * (g[peak] ** 0.5 - g[floor] ** 0.5) <= 2.25:
                    failing.append((g[peak] - g[floor], floor, peak))
            if not failing:
                break
            turns = [turn for turn in turns if turn not in min(failing)[1:]]
        at = (edges[:-1] + edges[1:])[turns] / 2
        found.append(np.column_stack([at[1::2], at[:-1:2], at[2::2]]))
    return max(found, key=len)


@pytest.mark.parametrize("bins", [4, 13, 30])
def test_the_guarded_rule_finds_the_valleys_of_its_plain_form(bins):
    rng, total = np.random.default_rng(bins), 0
    for size in rng.integers(10, 2000, 30):
        values = rng.choice(rng.normal(0, 8, 4), size) + rng.standard_t(4, size)
        found = np.reshape(valleys(values, "guarded", bins=bins), (-1, 3))
        np.testing.assert_allclose(found, plain_guarded(values, bins), atol=1e-9)
        total += len(found)
    assert total > 10


def test_histograms_and_their_turns_are_numpys_and_scipys():
    rng = np.random.default_rng(0)
    for bins in range(1, 40):
        values = rng.normal(size=50)
        heights = smoothed_histogram(values, bins)[1]
        assert heights[::2].tolist() == np.histogram(values, bins)[0].tolist()
        assert turning_points(heights).tolist() == plain_turns(heights)


@pytest.mark.parametrize(("values", "bins"), [([], 3), ([np.nan], None), ([1, 2], -1)])
def test_a_histogram_needs_values_and_bins(values, bins):
    with pytest.raises(ValueError, match=r"needs a value|bins must"):
        smoothed_histogram(values, bins)


def test_each_valley_selects_the_nearest_cut_between_its_peaks():
    rng = np.random.default_rng(0)
    for size in rng.integers(0, 12, 100):
        cuts, found = rng.random(size), np.sort(rng.random((3, 3)))[:, [1, 0, 2]]
        between = [(at, cuts[(low < cuts) & (cuts <= high)]) for at, low, high in found]
        expected = {some[abs(some - at).argmin()] for at, some in between if len(some)}
        assert select_cuts(cuts, found).tolist() == sorted(expected)


def test_groups_share_a_label_just_when_they_hold_the_same_classes():
    rng = np.random.default_rng(0)
    for n_classes, n_groups in rng.integers(1, [7, 30], (100, 2)):
        group = rng.permutation(np.append(range(n_groups), rng.integers(n_groups, size=40)))
        y = rng.integers(n_classes, size=len(group))
        leaders, labels = label_by_class_sets(y, group)
        held = [frozenset(y[group == each]) for each in range(n_groups)]
        assert group[leaders].tolist() == list(range(n_groups))
        assert len(set(held)) == len(set(labels)) == len(set(zip(held, labels, strict=True)))


def test_an_interval_is_the_number_of_cuts_at_or_below_a_value():
    rng = np.random.default_rng(0)
    values = rng.choice([*range(20), np.nan, np.inf, -np.inf], (200, 18))
    cuts = [np.sort(rng.permutation(20)[:count]) for count in range(18)]
    for column, some, codes in zip(values.T, cuts, intervals(values, cuts).T, strict=True):
        expected = [MISSING if np.isnan(x) and len(some) else sum(some <= x) for x in column]
        assert codes.tolist() == expected
