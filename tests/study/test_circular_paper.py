import re
from itertools import chain, combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from histsim import compare
from histsim.study import inputs, ledger
from histsim.study.circular import resampling, sample_figures, theorems
from histsim.study.circular.samples import from_parameters, histograms, leaders, scales
from histsim.study.paths import ROOT

A, B, C = (
    [1, 1, 1, 1, 2, 3, 7, 7, 7, 8],
    [1, 2, 2, 2, 2, 3, 7, 7, 7, 8],
    [1, 1, 2, 3, 7, 7, 7, 8, 8, 8],
)
EQUAL = histograms({"A": A, "B": B, "C": C}, m=8)
GIVEN = inputs.reference("circular-tables")
UNEQUAL = from_parameters("unequal", GIVEN)


@pytest.fixture(scope="module")
def chapter(run_notebook):
    return run_notebook("circular-tables")


def judged(run):
    rows = run["rows"].query("verdict != 'not-run'")
    return {item for item in rows.item if item.startswith("Table")}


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
    assert (abs(runs.mean() - mean.modulo) < 4 * deviation.modulo / np.sqrt(2000)).all()
    assert runs.equals(resampling.simulate(EQUAL, procedure, 2000, seed=0))


def test_an_average_is_exact_if_it_can_be_and_otherwise_has_its_standard_error(chapter):
    few, many = (chapter["mean_mpac"](resampling.to_size(size)) for size in (10, 100))
    exact = resampling.exact(UNEQUAL, resampling.to_size(10))[0]
    np.testing.assert_allclose(few["mean"].modulo, exact.modulo)
    runs = resampling.simulate(UNEQUAL, resampling.to_size(100), 100, seed=1)
    np.testing.assert_allclose(many["mean"].modulo, runs.mean())
    np.testing.assert_allclose(many["standard error"].modulo, runs.std() / 10)


@given(samples(5), samples(3), st.integers(1, 7))
def test_no_unbiased_fill_or_deletion_has_a_mean_above_the_direct_mpac(large, small, size):
    counts = histograms({"A": large, "B": small}, m=6)
    mean, _ = resampling.exact(counts, resampling.to_size(size))
    for name, scale in scales(6).items():
        assert mean.at["AB", name] <= by_solver(3 * large, 5 * small, scale) + 1e-12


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
        ({"equal_b": [0, 1]}, "equal_b holds 0.*write 0 as 8"),
        ({"equal_c": [1.5]}, "equal_c holds 1.5"),
        ({"m": 7}, "equal_a holds 8.*from 1 to 7"),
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


@pytest.mark.parametrize(
    ("name", "panel", "counts", "divisions"),
    [
        ("circular-04-bins-equal-sizes", 0, EQUAL, 1),
        ("circular-05-bins-unequal-sizes", 0, UNEQUAL, 1),
        ("circular-05-bins-unequal-sizes", 1, UNEQUAL, 2),
    ],
)
def test_figures_4_and_5_draw_equation_7_over_the_first_bins(
    chapter, name, panel, counts, divisions
):
    lines = chapter.figures[name].axes[panel].lines
    assert len(lines) == 3
    for line, entry in zip(lines, chapter.figures[name].legends[0].get_texts(), strict=True):
        h, g = counts.loc[list(entry.get_text())].to_numpy()
        gaps = abs(h / h.sum() ** divisions - g / g.sum() ** divisions)
        np.testing.assert_allclose(
            line.get_xydata(), [(k, 1 - gaps[:k].mean()) for k in range(1, 9)]
        )


def test_pairs_that_tie_but_for_rounding_all_lead():
    assert leaders(pd.DataFrame({"AB": [0.1 + 0.2], "AC": [0.3], "BC": [0.2]}))[0] == "AB = AC"


def test_the_stored_ledger_rows_are_what_the_notebook_gives(chapter):
    stored = ledger.read(ROOT / ledger.PATH).query("paper == 'circular'").reset_index(drop=True)
    pd.testing.assert_frame_equal(chapter["rows"], stored)


@pytest.mark.parametrize(
    ("edit", "moved"),
    [
        (("delete", "min(h.sum(), g.sum())", "9"), {"Table 2"}),
        (("delete", "min(h.sum(), g.sum())", "40"), {"Table 2"}),  # too many outcomes to list
        (("bin_by_bin", "abs(differences)", "differences**2"), {"Table 4", "Table 5"}),
    ],
)
def test_an_edited_step_takes_the_verdicts_from_the_tables_that_use_it(run_notebook, edit, moved):
    run = run_notebook("circular-tables", edit, findings=True)
    assert judged(run) == {f"Table {n}" for n in range(1, 6)} - moved
    assert set(re.findall(r"Your edited version of (Table \d)", run.text)) == moved


@pytest.mark.parametrize(
    ("edit", "scale"),
    [
        (("best_pairing", "maximize=True", "maximize=False"), "ordinal"),
        (("similarities", "1 - abs(x - y) / m", "1 - abs(x - y) / 7"), "ordinal"),
        (("similarities", "= {", '= {"near": lambda x, y: abs(x - y) < 2,'), "near"),
    ],
)
def test_a_suggested_edit_gives_a_notice_and_no_verdicts(run_notebook, chapter, edit, scale):
    run = run_notebook("circular-tables", edit, findings=True)
    assert run["edited"] and not chapter["edited"]
    assert "was edited" in run.text and judged(run) == {"Table 4", "Table 5"}
    for name in "circular-table-1", "circular-table-2", "circular-table-3":
        assert not np.allclose(run.tables[name][scale], chapter.tables[name].get(scale, 0))


def test_own_samples_get_the_tables_without_verdicts(run_notebook):
    own = {"m": 24, "equal_a": [23, 24, 1], "equal_b": [2, 3], "equal_c": []}
    run = run_notebook("circular-tables", findings=True, **own)
    expected = by_solver(2 * own["equal_a"], 3 * own["equal_b"], scales(24)["modulo"])
    assert run.tables["circular-table-1"].modulo.to_dict() == {"AB": pytest.approx(expected)}
    assert not run["edited"] and not judged(run)
    assert "Circular paper," not in run.text and "{" not in run.text


def test_an_edit_reaches_own_samples_of_any_size_or_stops(run_notebook):
    near = "similarities", "= {", '= {"near": lambda x, y: abs(x - y) < 2,'
    own = {"equal_a": [1, 5], "equal_b": [2, 2, 8], "equal_c": [], "until": "table_1"}
    table = run_notebook("circular-tables", near, **own).tables["circular-table-1"]
    assert table.near.item() == 3 / 6  # in copies of six values, each 1 finds a 2
    with pytest.raises(ValueError, match="samples of 2 and 251 values"):
        run_notebook("circular-tables", near, **own | {"equal_b": [2] * 251})


@pytest.mark.parametrize(("name", "value"), [("seed", -1), ("repetitions", 0), ("m", 1)])
def test_a_bad_parameter_is_named_with_its_value(run_notebook, name, value):
    with pytest.raises(ValueError, match=f"^`?{name}\\b.*{value}"):
        run_notebook("circular-tables", **{name: value})


def test_sorted_pairing_is_a_best_one_on_a_line_but_not_on_a_circle(chapter):
    h, g = histograms({"A": [3, 5, 8], "B": [1, 3, 4]}, m=8).to_numpy()
    mpac, pair = chapter["mpac"], chapter["sorted_pairing"]
    assert mpac(h, g, "ordinal", pair) == pytest.approx(compare(h, g, "ordinal"))
    assert (mpac(h, g, "modulo", pair), mpac(h, g, "modulo")) == pytest.approx((2 / 3, 11 / 12))


def test_the_open_cells_above_the_bound_say_so(chapter):
    above = chapter["rows"][chapter["rows"].cause.str.contains("cannot exceed")]
    assert list(above.row + " " + above.column) == ["AB nominal", "BC nominal", "BC modulo"]


def verdicts(monkeypatch, chapter, published):
    monkeypatch.setattr(ledger, "published", lambda paper: published)
    paper, others = chapter["paper"], (chapter[f"compared_{n}"] for n in (1, 2, 3, 5))
    table_4 = paper.show("Table 4", "", chapter["table_4"])  # its cause looks at what is printed
    rows = ledger.build("circular", chain(*others, table_4, paper.in_the_text()))
    return rows.set_index(ledger.KEY).verdict


@pytest.mark.parametrize("sign", [1, -1])
def test_every_verdict_is_lost_when_its_published_number_is_changed(monkeypatch, chapter, sign):
    printed = ledger.published("circular")
    assert set(verdicts(monkeypatch, chapter, printed)) == {
        "match",
        "within-noise",
        "explained",
        "open",
    }
    changed = printed.copy()
    for key, text in printed.items():
        decimals = len(text.partition(".")[2])
        # One in the last printed digit; for a random result, more than its band of noise is wide.
        step = 0.06 if key[0] in ("Table 2", "Table 3") else 10.0**-decimals
        changed[key] = f"{float(text) + sign * step:.{decimals}f}"
    kept = verdicts(monkeypatch, chapter, changed).loc[lambda verdict: verdict != "open"]
    was_open = verdicts(monkeypatch, chapter, printed) == "open"
    assert [key for key in kept.index if not was_open[key]] == []


@pytest.mark.parametrize(("value", "verdict"), [("0.926", "open"), ("0.950", "match")])
def test_table_4s_misprint_is_explained_only_as_a_repeat_of_its_neighbours(
    monkeypatch, chapter, value, verdict
):
    changed, cell = ledger.published("circular").copy(), ("Table 4", "AC", "turunen")
    changed[cell] = value
    assert verdicts(monkeypatch, chapter, changed)[cell] == verdict


@pytest.mark.parametrize(
    "edit", [("A", "[3, 5, 8], [1, 3, 4]\n", "[3, 5, 7], [1, 3, 4]\n"), ("m", "m = 8", "m = 9")]
)
def test_a_changed_worked_example_points_to_your_turn(run_notebook, edit):
    with pytest.raises(AssertionError, match=r"fixed.*Your turn"):
        run_notebook("circular-by-hand", edit)


def your_turn(a, b, m=12):
    return "your_a", f"your_a, your_b, your_m = {a}, {b}, {m}"


@pytest.mark.parametrize(("a", "b"), [([12], [1, 6]), ([2, 2, 7, 9], [11, 3, 3, 4, 8, 12])])
def test_your_turn_prints_the_steps_to_the_right_answers(run_notebook, capsys, a, b):
    run_notebook("circular-by-hand", your_turn(a, b))
    lines = capsys.readouterr().out.splitlines()
    for name, scale in scales(12).items():
        (line,) = (line for line in lines if line.startswith(f"{name.title()}:"))
        assert line.endswith(f"{by_solver(a * len(b), b * len(a), scale):.3f}.")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (([0, 1], [2]), "your_a holds 0.*write 0 as 12"),
        (([1], []), "your_b needs"),
        (([1], [1], 0), "your_m must be"),
    ],
)
def test_your_turn_names_the_variable_that_is_wrong(run_notebook, typed, message):
    with pytest.raises(ValueError, match=message):
        run_notebook("circular-by-hand", your_turn(*typed))
