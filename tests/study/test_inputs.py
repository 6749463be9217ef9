"""Parameters, prose and tables inside a notebook's kernel."""

import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from histsim.study import datasets, inputs, show, table_forms

LABEL = '[a]_b & 50% #1 $x^2$ \\input{c} ~<|> --"é" ≥ −1 ± 2'


@pytest.fixture
def shown(monkeypatch, tmp_path):
    """What the kernel displays, with reference values of its own and only the embedded sets."""
    outputs = []
    for module in (inputs, show):
        monkeypatch.setattr(module, "display", lambda views, **_: outputs.append(views))
    (tmp_path / "toy.toml").write_text('sets = ["iris", "wilt"]\nheader_row = -1')
    (tmp_path / "index.toml").touch()
    monkeypatch.setattr(inputs, "REFERENCES", tmp_path)
    monkeypatch.setattr(inputs, "changed", set())
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delenv("HISTSIM_DATA", raising=False)
    monkeypatch.setenv("HISTSIM_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return outputs


@pytest.mark.parametrize(
    ("given", "usual", "value"),
    [
        ("iris", [], ["iris"]),
        ("iris, glass", [], ["iris", "glass"]),
        ('["a,b.csv"]', [], ["a,b.csv"]),
        (0, [], ["0"]),
        (4, [1.5], [4.0]),
        ("[1, 2.5]", [1.0], [1.0, 2.5]),
        (np.arange(2), [5], [0, 1]),
        (range(2), [5], [0, 1]),
        (len, [], [len]),
        ("No", True, False),
        ("1e3", "", "1e3"),
        (21, "", "21"),
    ],
)
def test_a_value_takes_the_type_of_its_reference(given, usual, value):
    assert repr(inputs.convert("name", given, usual)) == repr(value)


@pytest.mark.parametrize(("given", "usual"), [(7.5, 1), ("nan", 1.0), (["a"], ""), (None, "")])
def test_a_value_of_another_kind_is_refused(given, usual):
    with pytest.raises(ValueError, match="The parameter name takes"):
        inputs.convert("name", given, usual)


def test_a_missing_set_is_a_change_and_findings_are_left_out(shown):
    inputs.settle("toy", {"sets": "iris,wilt", "header_row": "-1"})
    show.finding("All match.")
    assert inputs.are_reference("header_row") and not inputs.are_reference("sets")
    (notice,) = shown
    assert "Missing data sets: `wilt`" in notice["text/markdown"]
    assert "Changed" not in notice["text/markdown"]


def test_files_are_not_taken_for_missing_sets(shown, tmp_path):
    with pytest.raises(ValueError, match="looked for as") as error:
        inputs.settle("toy", {"sets": "wine.csv", "header_row": -1})
    assert str(tmp_path / "wine.csv") in str(error.value) and "wireless" in str(error.value)
    (tmp_path / "wine.csv").touch()
    inputs.settle("toy", {"sets": "wine.csv,wilt", "header_row": -1})
    assert "Missing data sets: `wilt`." in shown[0]["text/markdown"]
    with pytest.raises(datasets.DataUnavailableError):
        inputs.settle("toy", {"sets": "wilt", "header_row": -1})


def test_outside_a_run_the_index_reads_the_stored_results_from_any_folder(shown):
    inputs.settle("index", {})
    show.finding("All match.")
    assert [views["text/plain"] for views in shown] == ["All match."]
    assert show.result_path("ledger").is_file() and not show.result_path("absent").is_file()


def test_notes_name_parameters_and_stay_text(shown):
    inputs.settle("toy", {"sets": "iris", "header_row": -1})
    show.notes(["Column '--header-row' <b>: pass --header-row 3.", "Pass --sheet."])
    first, second = shown[-1]["text/plain"].splitlines()
    assert first == "Column '--header-row' <b>: pass `header_row` 3."
    assert "Only the commands have --sheet" in second and "<b>" not in shown[-1]["text/html"]


def test_a_table_has_one_label_for_each_row_and_marks_its_verdicts():
    columns = pd.MultiIndex.from_tuples([("a", "x"), ("a", "verdict")])
    cells = pd.DataFrame([["<1>", "holds"]], pd.MultiIndex.from_tuples([("p", "q")]), columns)
    markup = table_forms.as_html(cells, index=True)
    assert '<th colspan="2">a</th>' in markup
    assert '<tr><th>p, q</th><td>&lt;1&gt;</td><td class="verdict">holds</td></tr>' in markup


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and pdftotext")
def test_exported_tables_and_figures_compile_and_text_stays_text(shown, monkeypatch, tmp_path):
    from histsim.plots import roses

    monkeypatch.setenv("HISTSIM_OUTPUT", str(tmp_path))
    monkeypatch.setenv("HISTSIM_EXPORT", "1")
    show.table(pd.DataFrame({"v": [0.5, 1]}, index=["*", LABEL]), "t", caption="100% & more")
    show.figure(roses(pd.DataFrame([[1, 2, 3, 4]], index=["$x_1$"])), "f", "A rose")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{graphicx}\begin{document}"
        r"\input{tables/t}\includegraphics{figures/f}\end{document}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)
    text = subprocess.check_output(["pdftotext", "paper.pdf", "-"], encoding="utf-8")
    for words in ["100% & more", "[a]", "& 50% #1 $x", "\\input{c}", "<|> --", "0.500", "$x_1$"]:
        assert words in text
