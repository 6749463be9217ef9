"""Each command in the pages on extending, run as it is typed there, on files of our own."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

ROOT = Path(__file__).parents[1]
PAGE = "".join(page.read_text("utf-8") for page in sorted(ROOT.glob("docs/extending*.md")))
COMMANDS = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.S)).splitlines()
COMMANDS += re.findall(r"^papermill .*", (ROOT / "docs/reproduce.md").read_text("utf-8"), re.M)

# For words in a command, a file that it must write and words that the file must hold.
EXPECTED = {
    "seed 7": {"data/results/cuts-table-3.csv": ["iris", "glass"]},
    "ks 1,1.2,4": {"data/results/fixed-points.csv": ["\n4.0,"]},
    "iris,wine.csv": {
        **{f"data/results/cuts-table-{n}.csv": ["iris", "wine.csv"] for n in (1, 2, 3, 5)},
        "figures/cuts-your-set-1.svg": ["proline"],
        "data/results/split-seeds.csv": ["iris", "wine.csv"],
        "data/results/controls.csv": ["yours,Cuts Selection,random"],
    },
    "loans.csv": {"data/results/cuts-table-1.csv": ["loans.csv,1,90,"]},
    "mine.toml": {"data/results/fair-test-folds.csv": ["\nwines,MD,101,4,", "\nloans,entropy,"]},
    "--export --out thesis -p methods": {
        "data/results/fair-test-yours.csv": ["medians,entropy,", "at_gaps,MD,", "at_gaps,medians,"],
        "tables/fair-test-accuracy.tex": ["yeast", "In percent"],
        "figures/fair-test-ranks.svg": ["at_gaps", "medians"],
        "figures/fair-test-yours.svg": ["at_gaps over", "medians over"],
        "data/results/fair-test-classifiers.csv": ["rules,Naive Bayes,tree", "\nat_gaps,"],
        "tables/fair-test-yours.tex": ["Scored by accuracy", "rough", "the 24 wider sets"],
        "tables/fair-test-protocol.tex": ["StratifiedKFold", r"widest\_gap", "histsim 0."],
    },
    "controls -p methods mine:medians -p classifier": {
        "report.html": ["with Naive Bayes after the cuts", "random cuts for medians"],
    },
    "controls -p methods mine:at_gaps": {
        "data/results/controls.csv": [
            f"yours,{m},random cuts for {m}," for m in ("at_gaps", "medians")
        ],
    },
    "MD -p classifier": {
        "data/results/fair-test-yours.csv": ["medians,MD,"],
        "report.html": ["Scored by accuracy, with Naive Bayes after the cuts"],
    },
    "-p score": {"report.html": ["Scored by accuracy with a default", "medians over MD"]},
    "traps.csv": {
        "data/results/circular-fair-test.csv": ["traps.csv,overlap,36,"],
        "data/results/circular-headlines.csv": ["overlap over bin by bin"],
    },
    ":overlap --export": {
        "data/results/circular-fair-test.csv": ["wind,overlap,36,"],
        "tables/circular-fair-test-pairs.tex": ["overlap over MPAC"],
    },
    "m 24": {"data/results/circular-table-1.csv": ["AB,0.4000,"]},
    "papermill": {"out.ipynb": ["Cuts paper, Table 3.", "This is not the reference run"]},
}


@pytest.fixture
def desk(tmp_path):
    load_wine(as_frame=True).frame.to_csv(tmp_path / "wine.csv", index=False)
    rng = np.random.default_rng(0)
    loans = {
        "repaid": rng.choice(["yes", "no"], 90),
        "amount": rng.choice([999, *range(10, 30)], 90),
        "purpose": rng.choice(["car", "house", ""], 90),
        "branch": rng.integers(1, 9, 90),
    }
    pd.DataFrame(loans).to_csv(tmp_path / "loans.csv", index=False)
    species = rng.integers(5, size=300)
    traps = {"species": species, "year": rng.integers(2020, 2023, 300)}
    traps["time"] = rng.normal(species / 5, 0.1) % 1
    pd.DataFrame(traps).to_csv(tmp_path / "traps.csv", index=False)
    for name, text in re.findall(r"`(\w+\.\w+)`:\s+```\w+\n(.*?)```", PAGE, re.S):
        (tmp_path / name).write_text(text)
    (tmp_path / "notebooks").mkdir()
    shutil.copy(ROOT / "notebooks/07-cuts-tables.ipynb", tmp_path / "notebooks")
    return tmp_path


@pytest.mark.parametrize("command", COMMANDS, ids=range(len(COMMANDS)))
def test_a_recipe_gives_what_it_promises(desk, command):
    (expected,) = (files for words, files in EXPECTED.items() if words in command)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    run = subprocess.run(
        shlex.split(command), cwd=desk, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    folder = next((page.parent for page in desk.rglob("report.html")), desk)
    for name, words in expected.items():
        content = (folder / name).read_text("utf-8", errors="replace")
        assert [word for word in words if word not in content] == [], name
    if "--export --out thesis -p methods" in command and shutil.which("pdflatex"):
        (folder / "page.tex").write_text(re.search(r"```latex\n(.*?)```", PAGE, re.S)[1])
        latex = subprocess.run(
            ["pdflatex", "-halt-on-error", "page"], cwd=folder, capture_output=True
        )
        assert latex.returncode == 0 and b"Overfull" not in latex.stdout
    if folder != desk:
        for path in folder.glob("notebooks/*"):
            cells = nbformat.read(path, as_version=4).cells
            shown = str([cell.get("outputs") for cell in cells])
            assert "Changed parameters" in shown
            assert not re.search(r"Of the \d+ cells", shown)
            assert not any("finding" in cell.metadata.get("tags", []) for cell in cells)
