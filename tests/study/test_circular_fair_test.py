from collections import Counter
from fractions import Fraction
from functools import partial
from importlib.metadata import version
from itertools import permutations, product
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from histsim import Circular, compare, histogram, pairwise
from histsim.study import latex
from histsim.study.circular import entrants, own_task, retrieval
from histsim.study.circular import rivals as fast
from histsim.study.circular.entrants import Entrant
from histsim.study.circular.fair_tables import corrected, within_bounds
from histsim.study.circular.retrieval import Searches
from histsim.study.circular.samples import shares
from histsim.study.circular.sampling import Samples
from histsim.study.statistics import intervals

BINS = 12
samples = st.lists(st.integers(0, BINS - 1), min_size=1, max_size=15).map(np.array)


@pytest.fixture(scope="module")
def rivals(defined_in):
    return defined_in("circular-fair-test")


def apart(measure, a, b):
    return 1 - measure(*(np.bincount(x, minlength=BINS)[None] for x in (a, b)))[0, 0]


@given(samples, samples)
def test_kuiper_is_the_greatest_difference_between_the_shares_of_an_arc(rivals, a, b):
    arcs = [(start + np.arange(n)) % BINS for start in range(BINS) for n in range(BINS)]
    greatest = max(np.isin(a, arc).mean() - np.isin(b, arc).mean() for arc in arcs)
    assert apart(fast.kuiper, a, b) == pytest.approx(greatest, abs=1e-9)


@given(samples, samples)
def test_watson_is_the_variance_of_the_gap_between_scipys_distribution_functions(rivals, a, b):
    first, second = (stats.ecdf(x).cdf.evaluate(np.append(a, b)) for x in (a, b))
    assert apart(fast.watson, a, b) == pytest.approx(np.var(first - second))


@given(st.lists(samples, min_size=2, max_size=5))
def test_the_fast_statistics_are_those_that_the_notebook_defines(rivals, some):
    H = np.array([np.bincount(x, minlength=BINS) for x in some])
    for name in "kuiper", "watson":
        plain = [[getattr(rivals, name)(h, g) for g in H[1:]] for h in H]
        assert 1 - getattr(fast, name)(H, H[1:]) == pytest.approx(np.array(plain), abs=1e-13)


@given(samples, samples)
def test_the_mean_directions_are_scipys_unless_a_sample_balances(rivals, a, b):
    turn = stats.circmean(a, high=BINS) - stats.circmean(b, high=BINS)
    balanced = max(stats.circvar(x, high=BINS) for x in (a, b)) > 1 - 1e-9
    expected = 0.25 if balanced else min(abs(turn), BINS - abs(turn)) / BINS
    assert apart(rivals.mean_direction, a, b) == pytest.approx(expected, abs=1e-9)


@given(samples, samples, st.integers(1, BINS))
def test_no_rival_depends_on_the_origin(rivals, a, b, turn):
    for measure in rivals.mean_direction, fast.kuiper, fast.watson:
        turned = apart(measure, (a + turn) % BINS, (b + turn) % BINS)
        assert turned == pytest.approx(apart(measure, a, b), abs=1e-9)


# One measure, and the searches that it makes


nominal = partial(pairwise, measure="nominal")


def grid(n_sources, n_units):
    return pd.MultiIndex.from_product([range(n_sources), range(n_units)], names=["source", "unit"])


def found(measure, counts, labels=None):
    """The per cent for each unit. By default the two halves of ``counts`` are two sources."""
    labels = grid(2, len(counts) // 2) if labels is None else labels
    entrant = Entrant("mine", measure, counts.shape[1], [0])
    return Searches(labels).per_cent_found(entrant, counts)


def sparse_counts(seed, n_bins=288, n_samples=24):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(3, 12, n_samples)
    return np.array([rng.multinomial(n, np.full(n_bins, 1 / n_bins)) for n in sizes], float)


def found_with_fractions(counts):
    exact = [
        Counter({at: Fraction(int(n), int(h.sum())) for at, n in enumerate(h) if n}) for h in counts
    ]
    half, credits = len(counts) // 2, np.zeros(len(counts))
    for i, own in enumerate(exact):
        others = exact[half:] if i < half else exact[:half]
        overlaps = [(own & other).total() for other in others]
        credits[i] = (overlaps[i % half] == max(overlaps)) / overlaps.count(max(overlaps))
    return 50 * (credits[:half] + credits[half:])


def nominal_by_scipy(H, G):
    return 1 - cdist(shares(H), shares(G), "cityblock") / 2


SAME_ORDER = {
    "as it is": lambda x: x,
    "plus 1": lambda x: x + 1,
    "minus 1": lambda x: x - 1,
    "plus a million": lambda x: x + 1e6,
    "tiny": lambda x: x * 1e-30,
    "huge": lambda x: x * 1e30 / 3,
    "squared": lambda x: x**2,
    "steep": lambda x: np.exp(-100 * (1 - x)),
    "steep the other way": lambda x: -np.exp(100 * (1 - x)),
    "inverse distance": lambda x: 1 / (1 - x + 1e-12),
}


@pytest.mark.parametrize(("seed", "n_bins"), [(0, 288), (1, 288), (2, 36), (3, 4)])
def test_measures_that_must_rank_alike_score_what_exact_fractions_give(seed, n_bins):
    counts = sparse_counts(seed, n_bins, 80)
    expected = found_with_fractions(counts)
    assert (expected % 50).any(), "some candidates tie"
    for measure in nominal, nominal_by_scipy, partial(pairwise, measure="turunen"):
        for name, change in SAME_ORDER.items():
            got = found(lambda H, G, f=change, m=measure: f(m(H, G)), counts)
            assert got == pytest.approx(expected), name


def test_a_likelihood_scores_as_its_logarithm_does():
    def logarithm(H, G):
        return H @ np.log(shares(G + 0.5)).T

    rng = np.random.default_rng(0)
    counts = rng.multinomial(100, np.tile(rng.dirichlet([8] * 9, 15), (2, 1)))
    assert 20 < (expected := found(logarithm, counts)).mean() < 95
    assert found(lambda H, G: np.exp(logarithm(H, G)), counts) == pytest.approx(expected)


@pytest.mark.parametrize("value", [0, 1, np.inf, -np.inf])
def test_a_measure_that_says_nothing_scores_what_guessing_does(value):
    assert (found(lambda H, G: np.full((len(H), len(G)), value), np.eye(8)) == 25).all()


def test_a_measure_gets_floats_that_it_may_change():
    def blurred(H, G):
        return pairwise(*(gaussian_filter1d(each, 2, mode="wrap") for each in (H, G)))

    def in_place(H, G):
        H /= H.sum(1, keepdims=True)
        G /= G.sum(1, keepdims=True)
        return H @ G.T

    counts = sparse_counts(0, 36).astype(int)
    assert (found(blurred, counts) == found(lambda H, G: blurred(1.0 * H, 1.0 * G), counts)).all()
    for table in counts, 1.0 * counts:
        assert (found(in_place, table) == found(lambda H, G: shares(H) @ shares(G).T, table)).all()
        assert (table == sparse_counts(0, 36)).all()


def of_shape(H, G):
    return len(H), len(G)


@pytest.mark.parametrize(
    ("measure", "fault"),
    [
        (lambda H, G: 1.0, r"gave the shape \(\)"),
        (lambda H, G: H @ G.T * np.nan, "gave NaN"),
        (lambda H, G: H[500], "failed with IndexError.* in line .*H\\[500\\]"),
        (lambda H: H, "failed with TypeError"),
        (lambda H, G: "alike", "failed with TypeError"),
        (lambda H, G: 1j * H @ G.T, "failed with TypeError"),
        (lambda H, G: pairwise(H, G).astype("float32"), "gave float32"),
        (lambda H, G: 1 - pairwise(H, G), "ranks a sample's own copy last"),
        (cdist, "ranks a sample's own copy last"),
        (lambda H, G: -shares(H) @ np.log(shares(G + 1)).T, "ranks a sample's own copy last"),
        (lambda H, G: np.eye(*of_shape(H, G)), "gave two histograms another score"),
        (
            lambda H, G: np.random.default_rng().random(of_shape(H, G)),
            "gave two histograms another",
        ),
        (lambda H, G: (H - H.mean(0)) @ (G - G.mean(0)).T, "gave two histograms another score"),
    ],
)
def test_a_faulty_measure_is_named(measure, fault):
    with pytest.raises(ValueError, match=f"mine {fault}"):
        found(measure, np.eye(8))


USUAL = {
    "cosine": lambda H, G: 1 - cdist(H, G, "cosine"),
    "angle": lambda H, G: -np.arccos(1 - cdist(H, G, "cosine")),
    "Hellinger": lambda H, G: -np.sqrt(1 - np.sqrt(shares(H)) @ np.sqrt(shares(G)).T),
    "Bhattacharyya": lambda H, G: np.log(np.sqrt(shares(H)) @ np.sqrt(shares(G)).T),
    "correlation": lambda H, G: 1 - cdist(H, G, "correlation"),
    "Jensen and Shannon": lambda H, G: -cdist(H, G, "jensenshannon"),
    "product": lambda H, G: H @ G.T,
    "shared bins": lambda H, G: (H > 0).astype(int) @ (G > 0).T,
    "cross-entropy": lambda H, G: shares(H) @ np.log(shares(G + 0.5)).T,
}


@pytest.mark.parametrize("n_bins", [2, 9, 36, 360])
def test_usual_measures_pass_the_checks_and_their_habits_are_found(n_bins):
    for name, measure in USUAL.items():
        entrant = Entrant(name, measure, n_bins, range(0, n_bins, 1 + n_bins // 9))
        assert not entrant.minds_origin, name
        assert entrant.symmetric == (name != "cross-entropy"), name


@pytest.mark.parametrize(
    "measure",
    [
        partial(pairwise, measure="ordinal"),
        lambda H, G: nominal(*(each.reshape(-1, 6, 2).sum(axis=2) for each in (H, G))),
        lambda H, G: H.argmax(axis=1)[:, None] == G.argmax(axis=1),
        lambda H, G: nominal(*(gaussian_filter1d(each, 1) for each in (H, G))),
    ],
)
def test_a_measure_that_depends_on_the_origin_is_found_out(measure):
    assert Entrant("mine", measure, 12, range(12)).minds_origin


@pytest.mark.parametrize("measure", [nominal, USUAL["cross-entropy"]])
@pytest.mark.parametrize("seed", range(4))
def test_all_searches_at_once_earn_the_notebooks_credit(rivals, monkeypatch, measure, seed):
    monkeypatch.setattr(retrieval, "FEWEST_COLUMNS", 1 + 3 * seed)
    monkeypatch.setattr(entrants, "AT_ONCE", 7 * 7 * 6)
    labels = grid(7, 6)[np.random.default_rng(seed).random(42) < 0.45].remove_unused_levels()
    counts = sparse_counts(seed, 6, len(labels))
    alike, credits = pd.DataFrame(measure(counts, counts), labels, labels), []
    for (here, unit), (there, other) in permutations(labels, 2):
        if other == unit and len(candidates := alike.loc[(here, unit)][there]) > 1:
            credits.append((unit, rivals.credit(candidates, unit), 1 / len(candidates)))
    expected = 100 * pd.DataFrame(credits).groupby(0).mean()
    searches = Searches(labels)
    assert (list(searches.units), searches.count) == (list(expected.index), len(credits))
    assert searches.guessing == pytest.approx(expected[2].mean())
    assert found(measure, counts, labels) == pytest.approx(expected[1].to_numpy())


def test_a_large_search_goes_in_parts(monkeypatch):
    sizes, H = [], sparse_counts(0, 4, 10)
    entrant = Entrant("mine", lambda H, G: sizes.append(of_shape(H, G)) or pairwise(H, G), 4, [0])
    monkeypatch.setattr(entrants, "AT_ONCE", 6 * 6 * 4)
    assert entrant.scores(H, H) == pytest.approx(pairwise(H))
    assert sizes[-4:] == [(6, 6), (6, 4), (4, 6), (4, 4)]


# Smaller samples


def test_whole_weights_are_drawn_as_so_many_readings_without_replacement():
    rows = pd.DataFrame({"source": 0, "unit": [0, 0, 1], "place": [0.1, 0.2, 0.3]})
    task = Samples(rows.assign(weight=[2, 4, 2]))
    draws = [task.draw(3, [seed]).place.round(1) for seed in range(400)]
    assert {(each == 0.3).sum() for each in draws} == {2}
    seen = Counter((each == 0.1).sum() for each in draws)
    expected = 400 * stats.hypergeom.pmf([0, 1, 2], 6, 2, 3)
    assert stats.chisquare([seen[n] for n in range(3)], expected).pvalue > 0.001


def test_a_row_with_a_fractional_weight_is_one_reading_and_keeps_its_weight():
    rows = pd.DataFrame({"source": 0, "unit": 0, "place": [0.1, 0.2, 0.3], "weight": [0.5, 7, 9]})
    drawn = {tuple(sorted(Samples(rows).draw(2, [seed]).weight)) for seed in range(30)}
    assert drawn == {(0.5, 7), (0.5, 9), (7, 9)}


def test_equal_samples_are_drawn_independently():
    rows = pd.DataFrame(
        product([0, 1], [0], np.arange(50) / 50), columns=["source", "unit", "place"]
    )
    first, second = Samples(rows).draw(10, [0]).groupby("sample").place.agg(set)
    assert len(first & second) < 7


# Averages and intervals


def test_intervals_are_scipys_over_the_units_that_a_row_has():
    scores = pd.DataFrame([[3, -1, 4, 1, 5], [2, 7, 1, np.nan, np.nan], [0, 0, 0, 0, 0]])
    table = intervals(scores)
    for row in 0, 1:
        test = stats.ttest_1samp(scores.loc[row].dropna(), 0)
        low, high = test.confidence_interval()
        assert list(table.loc[row]) == pytest.approx(
            [(low + high) / 2, (high - low) / 2, test.pvalue]
        )
    assert list(table.loc[2]) == [0, 0, 1]


def test_an_interval_for_a_percentage_stays_within_0_and_100():
    cells = within_bounds(pd.DataFrame([[100, 100, 70], [0, 0, 30], [49, 50, 51]]))
    assert list(cells) == ["90.0 (47–100)", "10.0 (0–53)", "50.0 (48–52)"]


def test_a_unit_is_scored_with_the_setting_that_suits_the_others(rivals):
    index = pd.MultiIndex.from_product([["wind"], [1, 2]], names=["task", "blur"])
    table = pd.DataFrame([[100, 0, 0, np.nan], [0, 50, 0, np.nan]], index)
    assert rivals.chosen(table, ["blur"]).loc["wind", :2].tolist() == [0, 0, 0]
    table = pd.DataFrame([[100, 50], [0, 50]], index)
    assert rivals.chosen(table, ["blur"]).loc["wind"].tolist() == [50, 50]


def test_the_draws_together_count_as_much_as_the_whole_samples(rivals):
    rows = [("wind", "10", draw) for draw in "12345"] + [("wind", "all", "none")]
    index = pd.MultiIndex.from_tuples(rows, names=["task", "readings", "draw"])
    assert rivals.mean_by(pd.DataFrame([0, 0, 0, 0, 50, 90], index), "task")[0].item() == 50


# A whole run on a file


@pytest.fixture(scope="module")
def sightings():
    """Six species in three years, as fractions of a day. Species 0 is absent from one year."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"species": rng.integers(6, size=400), "year": rng.integers(3, size=400)})
    table["time"] = (rng.normal(table.species / 9, 0.15) * 1440).round() % 1440 / 1440
    table["animals"] = rng.integers(1, 9, 400)
    return table.query("species > 0 or year > 0")


@pytest.fixture(scope="module")
def on_file(run_notebook, tmp_path_factory):
    def run(table, **given):
        file = tmp_path_factory.mktemp("task") / "traps.csv"
        table.to_csv(file, index=False)
        task = {"value": "time", "period": 1, "unit": "species", "source": "year"}
        small = {"bins": [8], "origins": 4, "sizes": [], "blurs": [1.0]}
        with mock.patch("histsim.study.show.leave_out") as leave_out:
            run = run_notebook("circular-fair-test", file=str(file), **task | small | given)
        run.left_out = {tag for call in leave_out.call_args_list for tag in call.args}
        return run

    return run


def slow_score(table, measure):
    """One search at a time, with the library's own histograms."""
    credits = []
    for shift, origin in product([0, 1 / 16], [0, 0.25, 0.5, 0.75]):
        edges = {"centered": False, "start": shift + origin}
        counts = {
            key: histogram(rows.time, Circular(1), 8, weights=rows.animals, **edges).to_numpy()
            for key, rows in table.groupby(["year", "species"])
        }
        for (here, there), unit in product(permutations(range(3), 2), range(6)):
            if {(here, unit), (there, unit)} <= set(counts):
                h = counts[here, unit]
                alike = {u: compare(h, g, measure) for (y, u), g in counts.items() if y == there}
                best = [u for u in alike if alike[u] > max(alike.values()) - 1e-10]
                credits.append((unit, (unit in best) / len(best)))
    return 100 * pd.DataFrame(credits).groupby(0)[1].mean().mean()


def test_an_own_task_with_weights_and_gaps_scores_as_the_slow_search_does(on_file, sightings):
    scores = on_file(sightings, weight="animals").tables["circular-fair-test"].score["traps.csv"]
    for name, measure in {"modulo MPAC": "circular", "ordinal MPAC": "ordinal"}.items():
        assert scores[name, 8] == pytest.approx(slow_score(sightings, measure))
    assert scores["modulo MPAC", 8] != scores["ordinal MPAC", 8]


def cosine(H, G):
    return 1 - cdist(H, G, "cosine")


@pytest.fixture(scope="module")
def scores_of(on_file):
    """Every score of every unit, with smaller samples and a measure of the user's."""

    def run(table, **given):
        usual = {"bins": [6, 24], "sizes": [5], "measures": [cosine], "until": "results"}
        return on_file(table, **usual | given)["results"].tried.droplevel("task")

    return run


def as_clock(table):
    minutes = (table.time * 1440).round().astype(int)
    return table.assign(time=[f"{each // 60:02}:{each % 60:02}" for each in minutes])


OTHER_WAYS = {
    "run twice": (lambda t: t, {}),
    "rows shuffled": (lambda t: t.sample(frac=1, random_state=1), {}),
    "columns reversed": (lambda t: t.iloc[:, ::-1], {}),
    "sources renamed": (lambda t: t.assign(year=t.year.map({0: "c", 1: "a", 2: "b"})), {}),
    "a column renamed": (lambda t: t.rename(columns={"species": "source"}), {"unit": "source"}),
    "hours": (lambda t: t.assign(time=24 * t.time), {"period": 24}),
    "radians": (lambda t: t.assign(time=(2 * np.pi * t.time).round(6)), {"period": 2 * np.pi}),
    "six decimals": (lambda t: t.round(6), {}),
    "clock times": (as_clock, {"period": 0}),
    "further turns": (lambda t: t.assign(time=t.time + t.animals), {"reading": ["wrap=True"]}),
    "weights of 1": (lambda t: t.assign(animals=1), {"weight": "animals"}),
    "weights of a third": (lambda t: t.assign(animals=1 / 3), {"weight": "animals"}),
    "rows of weight 0": (
        lambda t: pd.concat([t.assign(animals=1), t.assign(animals=0, time=0.5)]),
        {"weight": "animals"},
    ),
    "choices repeated": (lambda t: t, {"bins": [24, 6, 6], "sizes": [5, 5, 999], "blurs": [1, 1]}),
}


@pytest.fixture(scope="module")
def usual_scores(scores_of, sightings):
    return scores_of(sightings)


@pytest.mark.parametrize("way", OTHER_WAYS)
def test_another_way_to_write_a_task_changes_no_score(scores_of, sightings, usual_scores, way):
    rewrite, given = OTHER_WAYS[way]
    pd.testing.assert_frame_equal(scores_of(rewrite(sightings), **given), usual_scores)


def test_renamed_units_keep_their_scores(scores_of, sightings, usual_scores):
    names = dict(zip("012345", "dbfaec", strict=True))
    renamed = scores_of(sightings.assign(species=sightings.species.astype(str).map(names)))
    pd.testing.assert_frame_equal(renamed, usual_scores.rename(columns=names), check_like=True)


def test_a_weight_is_so_many_repeated_rows(scores_of, sightings):
    repeated = scores_of(sightings.loc[sightings.index.repeat(sightings.animals)])
    pd.testing.assert_frame_equal(scores_of(sightings, weight="animals"), repeated)


def test_the_unit_of_fractional_weights_changes_nothing(scores_of, sightings):
    runs = (sightings.assign(animals=sightings.animals * factor) for factor in (0.3, 0.007))
    pd.testing.assert_frame_equal(*(scores_of(each, weight="animals") for each in runs))


def test_a_score_does_not_depend_on_what_else_is_run(scores_of, sightings, usual_scores):
    def renamed(H, G):
        return cosine(H, G)

    more = {"sizes": [3, 5], "bins": [6, 12, 24], "contestants": ["Kuiper"]}
    other = scores_of(sightings, measures=[fast.watson, renamed], **more).xs("renamed")
    own = usual_scores.xs("cosine")
    pd.testing.assert_frame_equal(other.loc[own.index], own)


def test_the_seed_moves_the_draws_and_nothing_else(scores_of, sightings, usual_scores):
    same = (scores_of(sightings, seed=2) == usual_scores).all(axis=1).groupby("draw").all()
    assert same.to_dict() == {**dict.fromkeys("12345", False), "none": True}


@pytest.mark.parametrize("design", ["full", "with gaps and lone units"])
def test_on_pure_noise_nothing_beats_guessing(on_file, design):
    rng = np.random.default_rng(0)
    cells = pd.DataFrame(product(range(80), range(3)), columns=["species", "year"])
    if design != "full":
        lone = cells.query("year == 0").assign(year=lambda t: 10 + t.species)
        cells = pd.concat([cells.assign(year=cells.year + 3 * (cells.species % 2)), lone])
    noise = pd.concat([cells] * 12).assign(time=lambda t: rng.random(len(t)))
    run = on_file(noise, bins=[8, 72], sizes=[4], measures=[cosine], until="by_size")
    excess = intervals(run["by_size"] - run["about"].guessing.item())
    assert (excess["mean"] < 1.5 * excess.margin).all()
    assert abs(excess["mean"].mean()) < 1


def test_the_sparse_case_has_one_score_bin_by_bin(run_notebook, shared):
    task = {"value": "time", "unit": "species", "source": "year", "origins": 1, "bins": [288]}
    file = str(shared / "cases/sparse.csv")
    scores = run_notebook("circular-fair-test", file=file, until="summary", **task)["summary"].score
    assert set(scores["sparse.csv"].loc[["nominal MPAC", "Turunen"]].round(3)) == {15.365}


def test_sources_that_each_hold_one_unit_are_refused(on_file, sightings):
    with pytest.raises(ValueError, match="`source`: Each year holds one species only"):
        on_file(sightings.assign(year=10 * sightings.species + sightings.year))


def test_nothing_is_sought_at_a_source_with_one_unit(on_file, sightings):
    run = on_file(pd.concat([sightings, sightings.query("species == 1").assign(year=9)]))
    assert "Only one species is at year '9'" in run.text
    assert run["about"].searches.item() == (5 * 6 + 2) + 3


def test_few_units_at_many_sources_are_run(on_file):
    cells = pd.DataFrame(product(range(4), range(300)), columns=["species", "year"])
    run = on_file(cells.assign(time=cells.species / 4), contestants="modulo MPAC,Turunen")
    assert run["about"].searches.item() == 4 * 300 * 299
    assert (run["summary"].score == 100).all()


@pytest.mark.parametrize(("step", "most"), [(1 / 12, 12), (1 / 24, 24), (1 / 100, 48)])
def test_the_bins_stop_at_the_readings_step(on_file, sightings, step, most):
    few = sightings.assign(time=(sightings.species % 3 * step).round(9))
    run = on_file(few, bins=[6, 12, 24, 48], until="results")
    assert run["results"].tried.index.unique("bins").max() == most


def test_hours_get_24_bins_and_no_choice_counts_twice(on_file, sightings):
    hours = sightings.assign(time=(24 * sightings.time) // 1)
    usual = {"bins": [9, 18, 36, 72, 144, 288], "origins": 36, "sizes": [5, 999]}
    run = on_file(hours, period=24, contestants="modulo MPAC,ordinal MPAC,Turunen", **usual)
    rows = run.tables["circular-headlines"].astype({"weight": float}).groupby("headline")
    # At 24 bins the moved edges give the usual histograms. There are five draws and the whole.
    assert rows.size().to_dict() == {
        "MPAC over bin by bin, traps.csv": 6 * (2 + 2 + 1),
        "Circle over line, traps.csv": 6 * (2 * 9 + 2 * 18 + 24),
    }
    assert rows.weight.sum().tolist() == pytest.approx([2 * 5, 2 * 5])
    listed = run.tables["circular-fair-test-protocol"].at["choices", "description"]
    assert "sample: 5, all." in listed and "Bins: 9, 18, 24." in listed and "out: 6." in listed
    assert "Blur" not in listed and "week" not in listed


def test_the_gain_at_north_is_that_of_a_run_with_no_other_origin(on_file, sightings):
    by_origin = on_file(sightings, bins=[6, 8], sizes=[5]).tables["circular-fair-test-by-origin"]
    alone = on_file(sightings, bins=[6, 8], sizes=[5], origins=1)["pairs"].gain
    gains = by_origin.gain["modulo MPAC", "ordinal MPAC", "traps.csv"]
    assert list(gains.index) == ["north or midnight", "quietest", "busiest", "every origin"]
    assert gains.iloc[0] == pytest.approx(alone["modulo MPAC", "traps.csv", "ordinal MPAC"])
    assert gains.iloc[0] != pytest.approx(gains.iloc[-1])


def test_an_own_measure_gets_mpacs_tables_and_is_set_against_it(on_file, sightings):
    def mine(H, G):
        return pairwise(H, G)

    def lines(table):
        table = table.drop(columns="p_holm", errors="ignore")  # it has one comparison more
        text = table.to_csv(index=bool(table.index.names[0]))
        text = text.replace("Circle over line", "MPAC over ordinal MPAC")
        return set(text.replace("modulo MPAC", "MPAC").replace("mine", "MPAC").splitlines())

    ours, theirs = (on_file(sightings, measures=each, sizes=[5]) for each in ([], [mine]))
    for name in set(ours.tables) - {"circular-fair-test-protocol"}:
        assert lines(ours.tables[name]) <= lines(theirs.tables[name]), name
    against = theirs.tables["circular-headlines"].query("headline == 'mine over MPAC, traps.csv'")
    assert list(against.gain) == [0] * 12
    legend = theirs.figures["circular-fair-test"].legends[0]
    assert {"mine", "MPAC", "guessing"} <= {text.get_text() for text in legend.texts}
    assert "circular-headlines" in theirs.figures


def test_a_report_on_a_file_holds_only_what_applies(on_file, sightings):
    run = on_file(sightings, contestants="modulo MPAC,Turunen")
    assert run.left_out >= {"lesson", "our-tasks", "smoothed", "origin", "robust", "splits"}
    assert "circular-fair-test-losses" not in run.tables and "circular-search" not in run.figures
    assert [word for word in ("New York", "wind", "week", "smoothed") if word in run.text] == []
    protocol = run.tables["circular-fair-test-protocol"]["description"]
    assert protocol["software"] == f"histsim {version('histsim')}"
    assert protocol["seeds"].startswith("None")


def test_the_protocol_defines_each_measure_under_its_name_in_the_tables(on_file, sightings):
    def mine(H, G):
        """Minus the squared gap
        between the shares.

        Not this paragraph.
        """
        return -cdist(shares(H), shares(G), "sqeuclidean")

    three = "modulo MPAC,nominal MPAC,Turunen"
    run = on_file(sightings, measures=[mine, partial(cosine)], contestants=three)
    protocol = run.tables["circular-fair-test-protocol"]["description"].filter(like="measure, ")
    protocol = protocol.rename(lambda step: step.removeprefix("measure, "))
    assert list(protocol.index) == ["mine", "partial", "MPAC", "bin by bin"]
    assert protocol["mine"] == "Minus the squared gap between the shares."
    assert protocol["partial"] == "Supplied for this run."


def test_holm_counts_rivals_that_rank_alike_once():
    levels = [["mine"], ["wind", "flights"], ["nominal", "Turunen", "Kuiper"]]
    index = pd.MultiIndex.from_product(levels, names=["measure", "task", "against"])
    p = pd.Series([0.01, 0.01, 0.3, 0.04, 0.04, 0.001], index)
    found = corrected(p, {"nominal": "bin by bin", "Turunen": "bin by bin"})
    assert found.index.equals(index)
    assert found.tolist() == pytest.approx([0.02, 0.02, 0.3, 0.04, 0.04, 0.002])


def test_the_tables_by_bins_fit_across_a_page(on_file, sightings):
    with mock.patch("histsim.study.show.table") as shown:
        run = on_file(sightings, measures=[cosine], bins=[9, 18, 24, 36, 72, 144, 288])
    tables = {call.args[1]: call.args[0] for call in shown.call_args_list if len(call.args) == 5}
    for name in "circular-fair-test-bins", "circular-fair-test-gains-by-bins":
        cells = tables[name].round(1).reset_index().astype(str)
        assert "Continued" not in latex.tables(cells, name, "", ""), name
    gain = tables["circular-fair-test-gains-by-bins"].at[("cosine", "24"), "over MPAC"]
    assert gain == run.tables["circular-fair-test-gains-by-bins"].iloc[0][24]


def test_an_exported_table_names_its_task_once(on_file, sightings):
    with mock.patch("histsim.study.show.table") as shown:
        on_file(sightings, measures=[cosine], sizes=[5], bins=[6, 8])
    exported = [call.args for call in shown.call_args_list if len(call.args) == 5]
    assert len(exported) == 8
    for table, name, _, caption, _ in exported:
        assert "traps.csv" not in table.to_csv(), name
        for words in "per cent of searches", "each species at another year", "guessing scores 17.":
            assert words in caption, name


@pytest.mark.parametrize(
    "contestants", ["modulo MPAC,Turunen", "Kuiper,Watson", "ordinal MPAC,smoothed Hellinger"]
)
def test_only_the_contestants_take_part(on_file, sightings, contestants):
    run = on_file(sightings, contestants=contestants)
    assert list(run.tables["circular-fair-test"].index.unique("measure")) == contestants.split(",")
    assert len(run.tables["circular-headlines"])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"unit": ""}, "`unit`: Name a column"),
        ({"source": "yaer"}, "`source`.*year"),
        ({"period": 0}, "Pass `period`"),
        ({"period": 0.5}, "'wrap=True' in `reading`"),
        ({"reading": ["ignore=year"]}, "no option 'ignore'"),
        ({"reading": ["where=species=1"]}, "two units or more"),
        ({"reading": ["where=year=1"]}, "nothing to compare"),
        ({"contestants": ["MPAC"]}, "Choose from modulo MPAC"),
        ({"contestants": ["Kuiper"]}, "two or more"),
        ({"blurs": [-1]}, "`blurs`.*-1"),
        ({"bins": [8, 999]}, "`bins`.*999"),
        ({"sizes": [0]}, "`sizes`.*0"),
    ],
)
def test_a_task_that_cannot_run_says_why(on_file, sightings, given, message):
    with pytest.raises(ValueError, match=message):
        on_file(sightings, **given)


def test_columns_without_a_file_are_refused(run_notebook):
    with pytest.raises(ValueError, match="`file`"):
        run_notebook("circular-fair-test", unit="species")


def test_too_many_samples_are_refused(on_file, sightings, monkeypatch):
    monkeypatch.setattr(own_task, "MAX_SAMPLES", 16)
    with pytest.raises(ValueError, match=r"at most 16 samples.*6 units, with 17 samples"):
        on_file(sightings)


def test_units_that_are_all_alike_score_what_guessing_does(on_file, sightings):
    table = sightings.query("species > 0").assign(time=0.25)
    assert on_file(table).tables["circular-fair-test"].score.tolist() == pytest.approx([20] * 9)
