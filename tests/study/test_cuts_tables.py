"""The notebook of the cuts paper's tables: they come from its cells, and a verdict can be lost."""

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

import histsim as hs
from histsim.study import ledger, show
from histsim.study.cuts import by_eye, method_figures
from histsim.study.cuts.experiment import rosetta_runs
from histsim.study.paths import ROOT

CELLS = nbformat.read(ROOT / "notebooks/07-cuts-tables.ipynb", as_version=4).cells
STORED = ledger.read(ROOT / ledger.PATH).query("paper == 'cuts'").reset_index(drop=True)
REDUCT = "reduct = johnson_reduct(codes[train], y[train])"
SPLIT = "train = rosetta.training_rows(len(y), seed)"


def is_finding(cell):
    return "finding" in cell.metadata.get("tags", [])


@pytest.fixture
def notebook(monkeypatch):
    """Runs the code with a line replaced, and gives its names, saved ``tables`` and ``figures``."""

    def run(old="", new="", **parameters):
        tables, figures = {}, {}
        monkeypatch.setattr(show, "save_table", lambda t, name, *_: tables.update({name: t}))
        monkeypatch.setattr(show, "figure", lambda f, name, *_: figures.update({name: f}))
        code = [cell for cell in CELLS if cell.cell_type == "code" and not is_finding(cell)]
        assert not old or sum(cell.source.count(old) for cell in code) == 1
        names = {}
        for cell in code:
            exec(cell.source.replace(old, new), names)
            if "parameters" in cell.metadata.get("tags", []):
                names |= parameters
        return names | {"tables": tables, "figures": figures}

    return run


@pytest.fixture
def verdicts(notebook, monkeypatch):
    """The verdicts on some sets, had the paper printed another number in one place."""

    def judge(sets, key, number):
        printed = ledger.published("cuts").copy()
        printed[key] = number
        monkeypatch.setattr(ledger, "published", lambda paper: printed)
        monkeypatch.setattr(method_figures, "histograms", lambda *_, **__: None)
        return notebook(sets=sets)["paper"].rows.set_index(ledger.KEY).verdict

    return judge


def test_the_stored_ledger_is_what_the_cells_give_and_they_equal_the_library(notebook, ten_sets):
    names = notebook()
    pd.testing.assert_frame_equal(names["paper"].rows, STORED)
    for name, frame in ten_sets.items():
        for method, run in rosetta_runs(frame).items():
            assert str(run) == str(names["with_rosetta"][name][method])


@pytest.mark.parametrize(
    ("old", "new", "moved"),
    [
        (REDUCT, "reduct = list(range(codes.shape[1]))", "235"),
        (SPLIT, "train = np.arange(0, len(y), 2)", "235"),
        ("cuts = cut(table)", "cuts = [found[:1] for found in cut(table)]", "235"),
        ("keep_raw=True):", "keep_raw=False):", "3"),
    ],
)
def test_an_edited_step_changes_the_tables(notebook, old, new, moved):
    sets = ["iris", "glass", "breast_cancer"]
    before, after = notebook(sets=sets), notebook(old, new, sets=sets)
    for name in (f"cuts-table-{number}" for number in moved):
        assert not before["tables"][name].equals(after["tables"][name]), name
    assert before["tables"]["cuts-table-1"].equals(after["tables"]["cuts-table-1"])
    assert "open" in set(after["paper"].rows.query("item == 'Table 3'").verdict)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (REDUCT, "reduct = [0, 3]"),
        (SPLIT, "train = np.arange(0, len(y), 3)"),
        ("cuts = cut(table)", "cuts = [found[:1] for found in cut(table)]"),
    ],
)
def test_an_edit_that_loses_the_nine_cuts_still_gives_every_figure(notebook, ten_sets, old, new):
    names = notebook(old, new, sets=["wireless"])
    assert names["nine"] is None
    assert {name[5:7] for name in names["figures"]} == {"08", "10", "11", "12"}


@pytest.mark.parametrize(
    ("key", "verdict", "number"),
    [
        (("Table 3", "iris", "MD rules"), "match", "7"),
        (("Table 1", "glass", "first type"), "consistent", "3"),
        (("Table 1", "glass", "second type"), "consistent", "6"),
        (("Table 2", "glass", "second type"), "consistent", "6"),
        (("Table 2", "glass", "MD reduct, second type"), "consistent", "4"),
        (("Table 2", "iris", "entropy reduct, first type"), "consistent", "2"),
        (("Table 5", "iris", "Cuts Selection %"), "consistent", "97"),
        (("Table 5", "wilt", "Cuts Selection %"), "consistent", "95"),
        (("Table 5", "australian", "Cuts Selection %"), "consistent", "25"),
        (("Table 5", "wireless", "Cuts Selection %"), "consistent", "95"),
        (("Section 7.1", "wireless", "selected rules"), "consistent", "52"),
        (("Section 7.1", "wireless", "selected imprecise %"), "consistent", "2.6"),
    ],
)
def test_a_verdict_is_lost_with_its_published_number(verdicts, ten_sets, key, verdict, number):
    assert STORED.set_index(ledger.KEY).verdict[key] == verdict
    assert verdicts([key[1]], key, number)[key] == "open"


def test_section_3_2_is_explained_only_while_it_sums_up_table_1(verdicts, ten_sets, monkeypatch):
    monkeypatch.setattr(by_eye, "search", lambda md, *_: by_eye.outcomes(md, []))  # it is slow
    changed, other = (("Section 3.2", "data sets", f"mostly {n} type") for n in ("first", "second"))
    assert verdicts([], changed, "5")[[changed, other]].tolist() == ["open", "explained"]


def test_the_near_misses_that_pass_are_those_that_the_ledger_would_pass(notebook, verdicts):
    counted = notebook(sets=["iris"])["worth"].loc[("cuts", "iris")]
    key = "Table 5", "iris", "Cuts Selection %"
    found = [verdicts(["iris"], key, str(n))[key] for n in range(91, 101) if n != 96]
    assert (len(found), len(found) - found.count("open")) == tuple(counted[:2])


def test_our_numbers_do_not_depend_on_the_published_ones(notebook, monkeypatch):
    before = notebook(sets=["iris"])["tables"]
    ones = ledger.published("cuts").map(lambda text: "1")
    monkeypatch.setattr(ledger, "published", lambda paper: ones)
    after = notebook(sets=["iris"])["tables"]
    assert all(before[f"cuts-table-{n}"].equals(after[f"cuts-table-{n}"]) for n in "1235")


def test_absent_sets_are_not_run_and_another_seed_gets_no_verdicts(notebook):
    rows = notebook(sets=["glass"])["paper"].rows
    assert (rows.verdict == "not-run").tolist() == (rows.row != "glass").tolist()
    assert set(notebook(sets=["glass"], seed=2)["paper"].rows.verdict) == {"not-run"}


def test_a_files_name_changes_nothing_and_earns_no_verdict(notebook, tmp_path):
    table = hs.datasets.load("iris").rename(columns={"petal_width": "CLASS"})
    table.iloc[::7, 0] = np.nan
    files = [tmp_path / f"{name}.csv" for name in ("mine", "iris", "cardiotocography", "wireless")]
    for file in files:
        table.to_csv(file, index=False)
    (tmp_path / "list.toml").write_text('[australian]\nfile = "mine.csv"\n')
    names = notebook(sets=[*map(str, files), str(tmp_path / "list.toml")])
    assert set(names["paper"].rows.verdict) == {"not-run"}
    for ours in (*(names["tables"][f"cuts-table-{n}"] for n in "1235"), names["same_halves"]):
        assert len(ours) == 5 and len(ours.drop_duplicates()) == 1


def test_wine_has_its_valleys_named_and_drawn_and_its_zero_explained(notebook, tmp_path):
    wine = load_wine(as_frame=True).frame
    wine.to_csv(tmp_path / "wine.csv", index=False)
    names = notebook(sets=[str(tmp_path / "wine.csv")])
    for number, column in {3: "MD accuracy", 5: "MD %"}.items():
        row = names["tables"][f"cuts-table-{number}"].iloc[0]
        assert row[column:].tolist()[:2] == [0, "no test row has a rule"]
    named = names["tables"]["cuts-valleys"]["by equation 1"].item().split(", ")
    panels = names["figures"]["cuts-your-set-1"].axes
    drawn = [ax.get_title() for ax in panels if ax.collections[-1].get_segments()]
    assert drawn == named and "flavanoids" in named and len(named) < len(panels)


@pytest.mark.parametrize("numbers", [True, False])
def test_a_file_may_hold_text_dates_and_gaps(notebook, tmp_path, numbers):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"repaid": ["yes", "no", "yes"] * 40, "colour": [*"bgr"] * 40})
    if numbers:
        table["amount"] = np.where(rng.random(120) < 0.1, np.nan, rng.integers(1, 4, 120))
        table["opened"] = rng.choice(["2021-01-05", "2022-03-01"], 120)
    table.to_csv(tmp_path / "loans.csv", index=False)
    tables = notebook(sets=[str(tmp_path / "loans.csv")], target="repaid")["tables"]
    assert tables["cuts-table-1"].iloc[0, :2].tolist() == [2 * numbers, 120]
    assert tables["cuts-table-5"].iloc[0].tolist() == [100, 100, 100]


def test_only_findings_speak_of_cardiotocography_or_of_matching():
    prose = " ".join(c.source for c in CELLS if c.cell_type == "markdown" and not is_finding(c))
    assert [word for word in ("Cardio", "CLASS", "our tests", "cells match") if word in prose] == []
