from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from histsim.study import charts, inputs, ledger
from histsim.study.circular import (
    circular_claims,
    circular_ledger,
    resampling,
    sample_figures,
    theorems,
    turunen,
)
from histsim.study.circular.samples import from_parameters, histograms, scales

A, B, C = (
    [1, 1, 1, 1, 2, 3, 7, 7, 7, 8],
    [1, 2, 2, 2, 2, 3, 7, 7, 7, 8],
    [1, 1, 2, 3, 7, 7, 7, 8, 8, 8],
)
EQUAL = histograms({"A": A, "B": B, "C": C}, m=8)
GIVEN = inputs.reference("circular-tables")
UNEQUAL = from_parameters("unequal", GIVEN)


def by_solver(a, b, scale):
    similarity = scale.similarity(np.array(a)[:, None], np.array(b))
    return similarity[linear_sum_assignment(similarity, maximize=True)].mean()


def samples(size):
    return st.lists(st.integers(1, 6), min_size=size, max_size=size)


@given(samples(5), samples(3))
def test_exact_moments_equal_those_over_every_deletion_and_every_fill(large, small):
    counts = histograms({"A": large, "B": small}, m=6)
    cases = {
        3: [(kept, small) for kept in combinations(large, 3)],
        5: [(large, [*small, *added]) for added in product(small, repeat=2)],
    }
    for (size, pairs), (name, scale) in product(cases.items(), scales(6).items()):
        mean, deviation = resampling.exact(counts, resampling.to_size(size))
        values = [by_solver(a, b, scale) for a, b in pairs]
        assert mean.at["AB", name] == pytest.approx(np.mean(values))
        assert deviation.at["AB", name] == pytest.approx(np.std(values), abs=1e-7)


@pytest.mark.parametrize("size", [7, 13])
def test_simulation_is_seeded_and_agrees_with_the_exact_mean(size):
    procedure = resampling.to_size(size)
    runs = resampling.simulate(EQUAL, procedure, 2000, seed=0)
    mean, deviation = resampling.exact(EQUAL, procedure)
    assert (abs(runs.mean() - mean.stack()) < 4 * deviation.stack() / np.sqrt(2000)).all()
    assert runs.equals(resampling.simulate(EQUAL, procedure, 2000, seed=0))


def test_too_many_outcomes_are_refused():
    with pytest.raises(ValueError, match="too many outcomes"):
        resampling.exact(EQUAL, resampling.to_size(100))


def test_listing_goes_by_the_occupied_bins_and_by_pairs_of_outcomes():
    wide = from_parameters("unequal", GIVEN | {"m": 360})
    narrow, broad = (resampling.exact(c, resampling.to_size())[0] for c in (UNEQUAL, wide))
    np.testing.assert_allclose((1 - broad.ordinal) * 360, (1 - narrow.ordinal) * 8)
    assert not resampling.can_list(EQUAL, resampling.to_size(22))  # 1,820 outcomes of each


def test_an_empty_third_sample_is_left_out():
    assert list(from_parameters("equal", GIVEN | {"equal_c": []}).index) == ["A", "B"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"equal_b": [0, 1]}, "equal_b holds 0.*write 0 as m"),
        ({"equal_c": [1.5]}, "equal_c holds 1.5"),
        ({"m": 7}, "equal_a holds 8.*m = 7"),
        ({"equal_a": []}, "equal_a needs at least one"),
        ({"m": 0}, "m must be"),
    ],
)
def test_bad_samples_are_refused_by_the_name_of_their_parameter(change, message):
    with pytest.raises(ValueError, match=message):
        from_parameters("equal", GIVEN | change)


def test_the_theorem_checker_sees_each_kind_of_violation():
    found = theorems.violations(np.array([[1, 1, -0.1], [1, 0.9, 1], [0, 1, 1]]))
    assert all(found.values())


def test_figures_1_and_2_draw_the_counts():
    axes = sample_figures.on_line_and_circle(EQUAL).axes
    for ax, counts in zip(axes, EQUAL.to_numpy().repeat(2, axis=0), strict=True):
        assert [bar.get_height() for bar in ax.patches] == counts[counts > 0].tolist()
    first_on_circle = axes[1].patches[0]
    assert first_on_circle.get_center()[0] == pytest.approx(2 * np.pi / 8)


def test_figure_3_pairs_every_value_as_well_as_a_solver():
    figure = sample_figures.pairings(A, C, scales(8), "AC")
    for ax, scale in zip(figure.axes, scales(8).values(), strict=True):
        top, bottom, similarity = np.reshape([float(t.get_text()) for t in ax.texts], (-1, 3)).T
        assert (sorted(top), sorted(bottom)) == (A, C)
        np.testing.assert_allclose(similarity, scale.similarity(top, bottom))
        assert similarity.mean() == pytest.approx(by_solver(A, C, scale))


@pytest.mark.parametrize("sizes", [(300, 300), (3, 5), (400, 1)])
def test_figure_3_shows_many_or_unequally_many_values_as_shares(sizes):
    a, b = ([360, *np.random.default_rng(n).integers(1, 361, n - 1)] for n in sizes)
    b = [value % 360 + 1 for value in b]
    figure = sample_figures.pairings(a, b, scales(360), "AB")
    for ax, scale in zip(figure.axes, scales(360).values(), strict=True):
        (x, y), mass = ax.collections[0].get_offsets().T, ax.collections[0].get_sizes()
        assert (set(x), set(y)) == (set(a), set(b))
        size = np.lcm(*sizes)
        best = by_solver(np.repeat(a, size // len(a)), np.repeat(b, size // len(b)), scale)
        assert np.average(scale.similarity(x, y), weights=mass) == pytest.approx(best)


@pytest.mark.parametrize(("reading", "divisor"), [("as meant", 10), ("8 as printed", 100)])
def test_figures_4_and_5_draw_equation_7_over_the_first_bins(reading, divisor):
    figure = charts.lines({"": turunen.turunen_of_first_bins(EQUAL, reading)}, "bins", "similarity")
    for line in figure.axes[0].lines:
        gaps = abs(np.diff(EQUAL.loc[list(line.get_label())], axis=0)[0]) / divisor
        np.testing.assert_allclose(
            line.get_xydata(), [(k, 1 - gaps[:k].mean()) for k in range(1, 9)]
        )


def test_merging_bins_keeps_all_the_data():
    merged = turunen.of_merged_bins(EQUAL, "turunen")
    assert merged.AC.to_dict() == pytest.approx({1: 1, 2: 0.8, 4: 0.9, 8: 0.95})
    with pytest.raises(ValueError, match="divide 8"):
        turunen.of_merged_bins(EQUAL, "turunen", [3])


def verdicts(monkeypatch, published):
    monkeypatch.setattr(ledger, "published", lambda paper: published)
    return circular_ledger.build_ledger(EQUAL, UNEQUAL).set_index(ledger.KEY).verdict


@pytest.mark.parametrize("sign", [1, -1])
def test_every_verdict_is_lost_when_its_published_number_is_changed(monkeypatch, sign):
    printed = ledger.published("circular")
    assert set(verdicts(monkeypatch, printed)) == {"match", "within-noise", "explained", "open"}
    changed = printed.copy()
    for key, text in printed.items():
        decimals = len(text.partition(".")[2])
        # One in the last printed digit; for a random result, more than its band of noise is wide.
        step = 0.06 if key[0] in ("Table 2", "Table 3") else 10.0**-decimals
        changed[key] = f"{float(text) + sign * step:.{decimals}f}"
    kept = verdicts(monkeypatch, changed).loc[lambda verdict: verdict != "open"]
    was_open = verdicts(monkeypatch, printed) == "open"
    assert [key for key in kept.index if not was_open[key]] == []


@pytest.mark.parametrize(("value", "verdict"), [("0.926", "open"), ("0.950", "match")])
def test_table_4s_misprint_is_explained_only_as_a_repeat_of_its_neighbours(
    monkeypatch, value, verdict
):
    changed, cell = ledger.published("circular").copy(), ("Table 4", "AC", "turunen")
    changed[cell] = value
    assert verdicts(monkeypatch, changed)[cell] == verdict


def test_the_claims_verdicts():
    found = [claim.verdict for claim in circular_claims.claims()]
    part, no = "holds in part", "does not hold"
    assert found == ["holds", "holds", part, no, no, "holds", part]


def test_the_claim_on_deletion_would_hold_if_modulo_mpac_ranked_as_ordinal_does(monkeypatch):
    monkeypatch.setitem(resampling.MPAC, "modulo", resampling.MPAC["ordinal"])
    assert next(circular_claims._unequal_sizes(UNEQUAL)).verdict == "holds"
