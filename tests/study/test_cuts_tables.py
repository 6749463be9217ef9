"""The notebook of the cuts paper's tables: they come from its cells, and a verdict can be lost."""

import re
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient
from sklearn.datasets import load_wine

import histsim as hs
from histsim.settings import SettingError
from histsim.study import ledger
from histsim.study.cuts import by_eye, method_figures, selections
from histsim.study.paths import ROOT

STORED = ledger.read(ROOT / ledger.PATH).query("paper == 'cuts'").reset_index(drop=True)
# What the chapter suggests to its reader, and some other edits.
EVERY_ATTRIBUTE = (
    "pipeline",
    "johnson_reduct(codes[train], y[train])",
    "list(range(codes.shape[1]))",
)
EVERY_OTHER_ROW = "pipeline", "rosetta.training_rows(len(y), seed)", "np.arange(0, len(y), 2)"
THREE_CUTS = (
    "md",
    'rosetta.find_cuts(table.numbers, table.y, "md")',
    "md_cuts(table.numbers, table.y, max_cuts=3)",
)
NOT_RAW = "pipeline", "keep_raw=True", "keep_raw=False"
FIRST_CUTS = "pipeline", "cut(table)", "[found[:1] for found in cut(table)]"
NO_ATTRIBUTE = *EVERY_ATTRIBUTE[:2], "[]"
ALWAYS_FIRST_CLASS = "pipeline", "rules.predict(codes[test][:, reduct])", "0 * test"
DROPPING = "ways", "keep_unselected=True", "keep_unselected=False"
NEED_VERDICTS = "reduct-sizes", "distances", "near-misses", "verdicts"


def judged(run):
    return set(run["rows"].query("verdict != 'not-run'").item)


@pytest.fixture
def notebook(run_notebook):
    return partial(run_notebook, "cuts-tables")


@pytest.fixture
def verdicts(notebook, monkeypatch):
    """The verdicts on some sets, had the paper printed another number in one place."""

    def judge(sets, key, number):
        printed = ledger.published("cuts").copy()
        printed[key] = number
        monkeypatch.setattr(ledger, "published", lambda paper: printed)
        monkeypatch.setattr(method_figures, "histograms", lambda *_, **__: None)
        return notebook(sets=sets)["rows"].set_index(ledger.KEY).verdict

    return judge


def test_the_stored_ledger_is_what_the_cells_give_and_they_equal_the_library(notebook, ten_sets):
    names = notebook(findings=True)
    pd.testing.assert_frame_equal(names["rows"], STORED)
    assert not names["edited"]


@pytest.mark.parametrize(
    ("edit", "moved"),
    [
        *[(edit, "235") for edit in (EVERY_ATTRIBUTE, EVERY_OTHER_ROW, THREE_CUTS, FIRST_CUTS)],
        (NO_ATTRIBUTE, "235"),
        (NOT_RAW, "3"),
        (ALWAYS_FIRST_CLASS, "35"),
        (DROPPING, "5"),
    ],
)
def test_an_edited_step_changes_the_tables_and_gets_no_verdicts(notebook, ten_sets, edit, moved):
    sets = ["iris", "glass", "breast_cancer"]
    before, after = notebook(sets=sets), notebook(edit, sets=sets)
    for name in (f"cuts-table-{number}" for number in moved):
        assert not before.tables[name].equals(after.tables[name]), name
    assert before.tables["cuts-table-1"].equals(after.tables["cuts-table-1"])
    assert judged(after) == {"Table 1"}
    assert "edited" in after.text and "edited" not in before.text


@pytest.mark.parametrize("edit", [EVERY_ATTRIBUTE, EVERY_OTHER_ROW])
def test_a_suggested_edit_runs_to_the_end_but_is_no_reference_run(
    notebook, ten_sets, edit, monkeypatch, tmp_path
):
    names = notebook(edit, findings=True)
    assert {name[5:7] for name in names.figures} == {"07", "08", "09", "10", "11", "12"}
    monkeypatch.setenv("HISTSIM_OUTPUT", str(tmp_path))  # as under `histsim reproduce`
    for variable in "HISTSIM_SAVED", "HISTSIM_LEFT_OUT":
        monkeypatch.setenv(variable, str(tmp_path / variable))
    with pytest.raises(AssertionError, match="edited"):
        notebook(edit, findings=True)


@pytest.mark.parametrize(
    ("edit", "item"),
    [
        (("table_1_row", '"rows": len(frame)', '"rows": len(frame) // 2'), "Table 1"),
        (("table_2_row", "attributes & set(", "attributes - set("), "Table 2"),
        (("table_3_row", "runs[method].accuracy", "runs[method].training_accuracy"), "Table 3"),
        (("table_3_row", "row = {}", 'row = {"reduct": str(runs["MD"].reduct)}'), "Table 3"),
        (("table_3_row", '} rules"]', '} size"]'), "Table 3"),
        (("table_5_row", "100 * runs", "runs"), "Table 5"),
    ],
)
def test_an_edited_row_takes_the_verdicts_from_its_own_table_alone(notebook, edit, item):
    run = notebook(edit, findings=True, sets=["iris"])
    assert judged(run) == {"Table 1", "Table 2", "Table 3", "Table 5"} - {item}
    assert re.findall(r"Your edited version of (Table \d)", run.text) == [item]
    assert f"Cuts paper, {item}" not in run.text


def test_raw_values_ruin_wilt_when_md_stops_after_three_cuts(notebook, ten_sets):
    runs = (notebook(THREE_CUTS, *more, sets=["wilt"]) for more in ([], [NOT_RAW]))
    assert [round(run.tables["cuts-table-5"]["MD %"].item(), 1) for run in runs] == [0.8, 98.5]


def test_a_cause_that_two_tables_share_is_written_once(notebook, monkeypatch):
    shown = []
    monkeypatch.setattr("histsim.study.show._no_formulas", lambda html: shown.append(html) or html)
    causes = set(notebook(sets=["glass", "iris"])["rows"].query("row != 'data sets'").cause)
    ids, links = (
        re.findall(rf'{start}(cuts-[^"]*note-\d+)', "".join(shown)) for start in ('id="', "#")
    )
    assert sorted(ids) == sorted(set(links))
    assert len(ids) == len(causes - {"", "This run did not compute it."})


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
    monkeypatch.setattr(by_eye, "search", lambda md, *_: selections.outcomes(md, []))
    changed, other = (("Section 3.2", "data sets", f"mostly {n} type") for n in ("first", "second"))
    assert verdicts([], changed, "5")[[changed, other]].tolist() == ["open", "explained"]


def test_the_near_misses_that_pass_are_those_that_the_ledger_would_pass(notebook, verdicts):
    counted = notebook(sets=["iris"])["paper"].near_misses.loc[("cuts", "iris")]
    key = "Table 5", "iris", "Cuts Selection %"
    found = [verdicts(["iris"], key, str(n))[key] for n in range(91, 101) if n != 96]
    assert (len(found), len(found) - found.count("open")) == tuple(counted[:2])


def test_our_numbers_do_not_depend_on_the_published_ones(notebook, monkeypatch):
    before = notebook(sets=["iris"]).tables
    ones = ledger.published("cuts").map(lambda text: "1")
    monkeypatch.setattr(ledger, "published", lambda paper: ones)
    after = notebook(sets=["iris"]).tables
    assert all(before[f"cuts-table-{n}"].equals(after[f"cuts-table-{n}"]) for n in "1235")


def test_absent_sets_are_not_run_and_another_seed_gets_no_verdicts(notebook):
    rows = notebook(sets=["glass"])["rows"]
    assert (rows.verdict == "not-run").tolist() == (rows.row != "glass").tolist()
    assert set(notebook(sets=["glass"], seed=2)["rows"].verdict) == {"not-run"}


def test_a_files_name_changes_nothing_and_earns_no_verdict(notebook, tmp_path):
    table = hs.datasets.load("iris").rename(columns={"petal_width": "CLASS"})
    table.iloc[::7, 0] = np.nan
    files = [tmp_path / f"{name}.csv" for name in ("mine", "iris", "cardiotocography", "wireless")]
    for file in files:
        table.to_csv(file, index=False)
    (tmp_path / "list.toml").write_text('[australian]\nfile = "mine.csv"\n')
    names = notebook(sets=[*map(str, files), str(tmp_path / "list.toml")])
    assert set(names["rows"].verdict) == {"not-run"}
    for ours in (*(names.tables[f"cuts-table-{n}"] for n in "1235"), names["table_5_by_text"]):
        assert len(ours) == 5 and len(ours.drop_duplicates()) == 1


def test_wine_has_its_valleys_named_and_drawn_and_its_zero_explained(notebook, tmp_path):
    wine = load_wine(as_frame=True).frame
    wine.to_csv(tmp_path / "wine.csv", index=False)
    names = notebook(sets=[str(tmp_path / "wine.csv")])
    for number, column in {3: "MD accuracy", 5: "MD %"}.items():
        row = names.tables[f"cuts-table-{number}"].iloc[0]
        assert row[column:].tolist()[:2] == [0, "no test row has a rule"]
    named = names.tables["cuts-valleys"]["by equation 1"].item().split(", ")
    panels = names.figures["cuts-your-set-1"].axes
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
    tables = notebook(sets=[str(tmp_path / "loans.csv")], target="repaid").tables
    assert tables["cuts-table-1"].iloc[0, :2].tolist() == [2 * numbers, 120]
    assert tables["cuts-table-5"].iloc[0].tolist() == [100, 100, 100]


def test_in_a_kernel_an_edit_of_md_is_captioned_as_the_readers_own():
    book = nbformat.read(ROOT / "notebooks/07-cuts-tables.ipynb", 4)
    for cell in book.cells:
        cell.source = cell.source.replace(*THREE_CUTS[1:]).replace("sets = []", 'sets = ["iris"]')
    NotebookClient(book).execute()
    shown = [out.data["text/plain"] for cell in book.cells for out in cell.get("outputs", [])]
    assert [text.partition(".")[0] for text in shown if text.startswith("Cuts paper,")] == [
        "Cuts paper, Table 1",  # neither rests on the pipeline
        "Cuts paper, Figure 10",
    ]
    own = re.findall(r"Your edited version of (\w+ \d+)", " ".join(shown))
    assert own == ["Figure 9", "Table 2", "Table 3", "Table 5"]
    assert [text for text in shown if re.search("ROSETTA|our reading", text)] == []


@pytest.mark.parametrize(
    ("given", "absent"),
    [
        ({"sets": ["iris"]}, {"wilt", "wireless", "other-sets"}),
        ({"sets": ["iris"], "seed": 7}, {"wilt", "wireless", "other-sets", *NEED_VERDICTS}),
        ({"sets": ["wine"]}, {"wilt", "wireless", "iris", *NEED_VERDICTS}),
    ],
)
def test_a_report_leaves_out_the_sections_that_have_nothing(notebook, monkeypatch, given, absent):
    tags = set()
    monkeypatch.setattr("histsim.study.show.leave_out", tags.add)
    notebook(**given)
    assert tags == {"for-editors", *absent}


@pytest.mark.parametrize(
    ("name", "value"), [("seed", -1), ("seed", 0), ("seed", 2**31), ("k", 0.5)]
)
def test_a_bad_parameter_is_named_with_its_value(notebook, name, value):
    with pytest.raises(SettingError, match=f"^`{name}`.*{value}"):
        notebook(sets=["iris"], **{name: value})


def test_wilts_note_gives_the_plain_reason():
    note = STORED.set_index(ledger.KEY).cause["Table 5", "wilt", "Cuts Selection %"]
    assert note.startswith("The paper finds no valley in any attribute of Wilt")
