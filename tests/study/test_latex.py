"""Exported tables are compiled, and must be whole and within the page."""

import os
import re
import shutil
import subprocess
from contextlib import nullcontext
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import pytest

from histsim.plots import roses
from histsim.study import charts, datasets, latex, show
from histsim.study.paths import DATA, ROOT

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex and pdftotext")

LABEL = '[a]_b & 50% #1 $x^2$ \\input{c} ~<|> --"é" ≥ −1 ± 2'
METHODS = [f"CutSelectionDiscretizer tuned {n}" for n in range(16)]


@pytest.fixture(autouse=True)
def exporting(monkeypatch, tmp_path):
    monkeypatch.setattr(show, "display", lambda *_, **__: None)
    monkeypatch.setenv("HISTSIM_OUTPUT", str(tmp_path))
    monkeypatch.setenv("HISTSIM_SAVED", str(tmp_path / "saved"))
    monkeypatch.setenv("HISTSIM_EXPORT", "1")


def compiled(folder, body=r"\input{tables/t}", size=10, packages=r"\usepackage{graphicx}"):
    start = rf"\documentclass[{size}pt]{{article}}{packages}\begin{{document}}"
    (folder / "paper.tex").write_text(start + body + r"\end{document}")
    run = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=folder, capture_output=True)
    assert run.returncode == 0, run.stdout[-900:].decode(errors="replace")
    assert re.findall(rb"Overfull.*|Float too large.*", run.stdout) == []
    return subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=folder, encoding="utf-8")


def test_text_stays_text_and_the_key_is_kept(tmp_path):
    frame = pd.DataFrame({"v": [0.5, 1]}, index=["*", LABEL])
    show.table(frame, "t", caption="100% & more", key="In %, ± *half* of `a_b`;\n$p^2$ [is](x) so.")
    show.figure(roses(pd.DataFrame([[1, 2, 3, 4]], index=["$x_1$"])), "f", "A rose")
    text = compiled(tmp_path, r"\input{tables/t}\includegraphics[width=5cm]{figures/f}")
    for words in ["100% & more", "[a]", "& 50% #1 $x", "\\input{c}", "<|> --", "0.500", "$x_1$"]:
        assert words in text
    assert "In %, ± half of a" in text and "p2 is so." in text


@pytest.mark.parametrize("size", [10, 12])
@pytest.mark.parametrize("turned", [False, True])
def test_a_table_of_all_methods_by_all_sets_is_whole(tmp_path, size, turned):
    sets = datasets.PAPER_SETS + datasets.WIDER_SETS
    numbers = 10 + np.arange(len(METHODS) * len(sets)).reshape(len(METHODS), -1) / 100
    frame = pd.DataFrame(numbers, METHODS, sets)
    show.table(frame.T if turned else frame, "t", 2, "Accuracy", "In per cent.")
    text = compiled(tmp_path, size=size)
    assert sorted(re.findall(r"\d\d\.\d\d", text)) == [f"{n:.2f}" for n in numbers.flat]
    assert text.count("Table 1:") == 1
    assert text.count("In per cent.") == text.count("Continued from Table 1") + 1


@pytest.mark.parametrize("size", [10, 12])
def test_a_long_table_of_sentences_is_whole(tmp_path, size):
    rows = [("Cuts Selection beats MD " * 3, "does not hold", "it gains some points " * 14)] * 25
    frame = pd.DataFrame(rows, columns=["claim", "verdict", "evidence"]).set_index("claim")
    show.table(frame, "t", caption="The claims")
    assert compiled(tmp_path, size=size).count("gains") == 25 * 14


def test_a_table_without_rows_or_caption_compiles(tmp_path):
    show.table(pd.DataFrame(columns=["method", "gain"]), "t")
    assert "gain" in compiled(tmp_path)


def test_each_part_repeats_all_the_columns_that_name_a_row(tmp_path):
    frame = pd.DataFrame({"a": ["north", "north"], "b": ["east", "west"]})
    show.table(frame.join(pd.DataFrame(np.ones((2, 20)))), "t")
    text = compiled(tmp_path)
    assert text.count("west") == text.count("Continued") + 1 > 1


def test_a_table_can_be_referred_to_and_data_is_left_out(tmp_path):
    show.table(pd.DataFrame({"n": [1]}), "t")
    show.save_table(pd.DataFrame({"n": [1]}), "data")
    assert [file.name for file in tmp_path.glob("tables/*")] == ["t.tex"]
    assert (tmp_path / "data/results/data.csv").is_file()
    body = r"\input{tables/t} See table \ref{tab:t}."
    assert "See table 1." in [compiled(tmp_path, body) for _ in range(2)][1]


def test_numbers_line_up_at_the_point_with_real_minus_signs_and_powers(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr(show, "display", lambda views, **_: shown.append(views["text/html"]))
    cells = ["-117.25", "7.5", "<7.001", "7.4e-05", "27.0 ± 11.5", "-7.0 ± 1.5"]
    show.table(pd.DataFrame({"a long heading": cells}, [*"abcde", "a-b"]), "t")
    assert "7.4×10⁻⁵" in shown[0] and "7.4e-05" in (tmp_path / "data/results/t.csv").read_text()
    text = compiled(tmp_path)
    assert "−117.25" in text and "a-b" in text and "e-05" not in text and "10−5" in text
    page = subprocess.check_output(["pdftotext", "-bbox", "paper.pdf", "-"], cwd=tmp_path).decode()
    words = re.findall(r'xMax="([\d.]+)"[^>]*>[^<]*7\.(\d+)<', page)
    points = [float(right) - 4.235 * len(decimals) for right, decimals in words]  # a digit's width
    assert len(points) >= 5 and np.ptp(points) < 0.2


def test_a_table_of_sixty_pages_compiles(tmp_path):
    show.table(pd.DataFrame({"row": range(3000)}), "t")
    assert "2999" in compiled(tmp_path)


@pytest.mark.parametrize(
    ("letters", "package"), [("éüñçßøåłčőşż °µ×±²€", ""), ("ąęðþđ«»„", "fontenc"), ("α", None)]
)
def test_the_letters_that_need_a_package_are_those_that_the_docs_name(tmp_path, letters, package):
    show.table(pd.DataFrame({"word": [letters]}), "t")
    for start, works in ("", package == ""), (r"\usepackage[T1]{fontenc}", package is not None):
        with nullcontext() if works else pytest.raises(AssertionError, match="LaTeX Error"):
            compiled(tmp_path, packages=start)


def captions_and_keys():
    """By the table's name, as the stored notebooks show them."""
    for file in ROOT.glob("notebooks/*.ipynb"):
        outputs = [out for cell in nbformat.read(file, 4).cells for out in cell.get("outputs", [])]
        abouts = [out.get("metadata", {}).get("histsim", {}) for out in outputs]
        for at, (about, following) in enumerate(pairwise([*abouts, {}]), 1):
            if about.get("kind") == "table":
                key = outputs[at].data["text/plain"] if following.get("kind") == "key" else ""
                yield about["anchor"].removeprefix("table-"), (about["caption"], key)


def test_every_table_of_the_results_compiles(tmp_path):
    """Those of a real run if ``HISTSIM_EXPORTED`` names its folder, else the stored results."""
    if exported := os.environ.get("HISTSIM_EXPORTED"):
        shutil.copytree(f"{exported}/tables", tmp_path / "tables")
    else:
        words = dict(captions_and_keys())
        for file in DATA.glob("results/*.csv"):
            cells = pd.read_csv(file, dtype=str, keep_default_na=False)
            cells = cells.drop(columns="link", errors="ignore")  # addresses are not typeset
            show.save_table(cells.head(60), file.stem, 3, *words.get(file.stem, ["Not shown"]))
    names = sorted(file.stem for file in tmp_path.glob("tables/*.tex"))
    text = compiled(tmp_path, "\n".join(rf"\input{{tables/{name}}}\clearpage" for name in names))
    assert len(names) > 30 and f"Table {len(names)}:" in text
    assert not re.search(r"(?<!=)\de-\d\d", text)  # a setting in the protocol stays as it is typed


def test_a_group_of_rows_is_named_once_on_each_page():
    rows = [[name, f"method {n}", "1.0", ""] for name in ("a.csv", "b.csv") for n in range(30)]
    rows = rows[10:]
    pages = latex.tables(pd.DataFrame(rows, columns=["set", "method", "x", "blank"]), "t", "", "")
    assert "blank" not in pages
    pages = pages.split(r"\end{table}")[:-1]
    assert [(page.count("a.csv"), page.count("b.csv")) for page in pages] == [(1, 1), (0, 1)]
    assert sum(page.count("method ") for page in pages) == 50
    assert min(page.count("method ") for page in pages) > 20


def test_further_columns_leave_out_their_blank_rows():
    cells = pd.DataFrame([["north", *["1.000"] * 11, ""], ["south", *["1.000"] * 11, "far" * 9]])
    first, further = latex.tables(cells, "t", "", "").split("Continued")
    assert "north" in first and "south" in further and "north" not in further


@pytest.mark.parametrize(("n_methods", "n_rivals"), [(3, 10), (5, 18)])
def test_the_gains_of_many_methods_fit_a_page(tmp_path, n_methods, n_rivals):
    gains = pd.DataFrame(np.eye(6, n_rivals)).add_prefix("Cuts Selection, dropping ")
    show.figure(charts.gains(dict.fromkeys("abcde"[:n_methods], gains), "gain"), "f", "Gains")
    picture = r"\includegraphics[width=\linewidth]{figures/f}\caption{%s}" % ("Some words. " * 20)
    text = compiled(tmp_path, rf"\begin{{figure}}{picture}\end{{figure}}")
    assert text.count("dropping") == n_methods * n_rivals
