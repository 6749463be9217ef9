from functools import partial
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from histsim import Circular, compare, histogram, pairwise
from histsim.study.circular import own_task, retrieval, trials
from histsim.study.circular import rivals as fast
from histsim.study.circular.retrieval import all_scores, side_by_side
from histsim.study.statistics import intervals

BINS = 12
samples = st.lists(st.integers(0, BINS - 1), min_size=1, max_size=15).map(np.array)


@pytest.fixture(scope="module")
def rivals(defined_in):
    return defined_in("circular-fair-test")


def apart(measure, a, b):
    return 1 - measure(*(np.bincount(x, minlength=BINS)[None] for x in (a, b)))[0, 0]


@pytest.fixture
def credit(rivals):
    return lambda measure, H, G: rivals.found(all_scores("mine", measure, H, G), np.arange(len(H)))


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


def test_ties_are_those_of_whole_numbers_whatever_the_rounding_or_the_unit(credit):
    rng = np.random.default_rng(0)
    H, G = rng.multinomial(10, [0.25] * 4, (2, 60))
    steps = abs(H[:, None] - G).sum(axis=2)
    best = steps == steps.min(axis=1, keepdims=True)
    expected = best.diagonal() / best.sum(axis=1)
    assert ((expected > 0) & (expected < 1)).any()
    noise = rng.normal(0, 1e-15, steps.shape)
    for scores in [-steps + noise, (noise - steps) * 1e-20, np.where(best, 0, -np.inf)]:
        assert (credit(lambda *_, s=scores: s, H, G) == expected).all()
    assert (credit(partial(pairwise, measure="nominal"), H, G) == expected).all()


@pytest.mark.parametrize("value", [0, 1, np.inf, -np.inf])
def test_a_measure_that_says_nothing_scores_what_guessing_does(value, credit):
    assert (credit(lambda *_: np.full((4, 4), value), np.eye(4), np.eye(4)) == 0.25).all()


@pytest.mark.parametrize(
    ("measure", "fault"),
    [
        (lambda H, G: 1.0, r"gave the shape \(\)"),
        (lambda H, G: H * np.nan, "gave NaN"),
        (lambda H, G: H[5], "failed with IndexError.* in line .*H\\[5\\]"),
        (lambda H: H, "failed with TypeError"),
        (lambda H, G: "alike", "failed with ValueError"),
    ],
)
def test_a_faulty_measure_is_named(measure, fault, credit):
    with pytest.raises(ValueError, match=f"mine {fault}"):
        credit(measure, np.eye(2), np.eye(2))


def test_a_large_search_goes_in_parts_with_the_same_result(monkeypatch, credit):
    H, G = np.random.default_rng(0).multinomial(10, [0.25] * 4, (2, 10))
    whole, sizes = credit(pairwise, H, G), []
    monkeypatch.setattr(retrieval, "AT_ONCE", 6 * 6 * 4)
    assert (
        credit(lambda H, G: sizes.append((len(H), len(G))) or pairwise(H, G), H, G) == whole
    ).all()
    assert sizes == [(6, 6), (6, 4), (4, 6), (4, 4)]


def test_a_measure_cannot_change_the_histograms_of_the_others(credit):
    H = np.eye(2)
    credit(lambda H, G: np.add(H, G, out=H), H, H)
    assert (np.eye(2) == H).all()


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


def test_intervals_side_by_side_keep_their_order():
    index = pd.MultiIndex.from_product([["wind", "flights"], ["5", "30"]], names=["task", "size"])
    table = side_by_side(pd.DataFrame([[n, n] for n in range(4)], index), "size")
    assert (list(table.index), list(table)) == (["wind", "flights"], ["5", "30"])
    assert table.at["flights", "5"] == "2.0 ± 0.0"


def test_a_unit_is_scored_with_the_setting_that_suits_the_others(rivals):
    index = pd.MultiIndex.from_product([["wind"], [1, 2]], names=["task", "blur"])
    table = pd.DataFrame([[100, 0, 0, np.nan], [0, 50, 0, np.nan]], index)
    assert rivals.chosen(table, ["blur"]).loc["wind", :2].tolist() == [0, 0, 0]
    table = pd.DataFrame([[100, 50], [0, 50]], index)
    assert rivals.chosen(table, ["blur"]).loc["wind"].tolist() == [50, 50]


@pytest.fixture(scope="module")
def sightings():
    """Six species in three years, as fractions of a day. Species 0 is absent from one year."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"species": rng.integers(6, size=400), "year": rng.integers(3, size=400)})
    table["time"] = (rng.normal(table.species / 9, 0.15) % 1).round(4)
    table["animals"] = rng.integers(1, 9, 400)
    return table.query("species > 0 or year > 0")


@pytest.fixture
def on_file(run_notebook, tmp_path):
    def run(table, **given):
        table.to_csv(tmp_path / "traps.csv", index=False)
        task = {"value": "time", "period": 1, "unit": "species", "source": "year"}
        small = {"bins": [8], "origins": 4, "sizes": [], "blurs": [1.0]}
        file = str(tmp_path / "traps.csv")
        return run_notebook("circular-fair-test", file=file, **task | small | given)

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


def test_a_smaller_sample_of_weighted_rows_is_drawn_by_weight():
    rows = pd.DataFrame({"sample": [0, 0, 1], "place": [0.1, 0.2, 0.3], "weight": [1e-9, 5, 2]})
    drawn = trials.smaller_samples(rows, [30], np.random.default_rng(0))["30"]
    assert drawn.place.value_counts().to_dict() == {0.2: 30, 0.3: 30}
    assert "weight" not in drawn


@pytest.mark.parametrize(("step", "most"), [(1 / 12, 12), (1 / 24, 24), (1 / 100, 48)])
def test_the_bins_stop_at_the_readings_step(on_file, sightings, step, most):
    few = sightings.assign(time=(sightings.species % 3 * step).round(9))
    assert on_file(few, bins=[6, 12, 24, 48], until="about")["about"]["most bins"].item() == most


def test_the_unit_of_the_readings_changes_nothing(on_file, sightings):
    hours = sightings.assign(time=24 * sightings.time)
    runs = on_file(sightings), on_file(hours, period=24)
    pd.testing.assert_frame_equal(*(run.tables["circular-fair-test"] for run in runs))


def test_an_own_measure_gets_every_table_that_mpac_gets(on_file, sightings):
    def mine(H, G):
        return pairwise(H, G)

    run = on_file(sightings, measures=[mine], sizes=[5])
    for name, table in run.tables.items():
        rows = (
            table.to_csv(index=name != "circular-headlines")
            .replace("Circle over line", "MPAC over ordinal MPAC")
            .splitlines()
        )
        rows = [row.replace("modulo MPAC", "MPAC") for row in rows]
        own = [row for row in rows if "mine" in row and ",MPAC," not in f",{row}"]
        assert own and {row.replace("mine", "MPAC") for row in own} <= set(rows), name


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
        ({"blurs": [-1]}, "`blurs`"),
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
