"""The chapters on tests and on the reader's own data, run as they tell their reader to."""

import re
import shlex
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

EXAMPLES = re.compile("(?i)newark|airport|new york|biops|tumour|benign|malignant")


def cells(name):
    return nbformat.read(next(Path(__file__).parents[1].glob(f"notebooks/*-{name}.ipynb")), 4).cells


def suggested(name):
    """Every ``-p NAME VALUE`` that a chapter's prose suggests."""
    prose = " ".join(cell.source for cell in cells(name) if cell.cell_type == "markdown")
    return dict(shlex.split(pair) for pair in re.findall(r"-p (\w+ [^\s`]+)", prose))


pytestmark = pytest.mark.usefixtures("in_scratch")


@pytest.mark.parametrize("name", ["your-directions", "your-table"])
def test_a_template_has_no_finding(name):
    assert not any("finding" in cell.metadata.get("tags", []) for cell in cells(name))


def test_your_directions_runs_as_suggested(run_notebook):
    given, row = suggested("your-directions"), np.arange(120)
    hours = np.random.default_rng(0).integers(3, size=120) + 4 * (row % 3)
    pd.DataFrame(
        {
            given["value"]: [f"{hour}:00" for hour in hours],
            given["by"]: np.array(["fox", "owl", "fox, owl"])[row % 3],
            given["block"]: [f"CT{k // 15}" for k in row],
            "site": np.where(row < 60, "hill", "wood"),
        }
    ).to_csv(given["file"], index=False)
    run = run_notebook("your-directions", **given, within="site")
    assert run["pairs"].distance.tolist() == pytest.approx([8, 4, 4], abs=1)
    assert (run["pairs"].p_holm < 0.05).all()
    assert 'site hill: fox to "fox, owl"' in run.text
    prose = [cell.source for cell in cells("your-directions") if cell.cell_type == "markdown"]
    assert not EXAMPLES.search(" ".join([run.text, *prose]))


def test_your_table_runs_as_suggested(run_notebook):
    given, hour = suggested("your-table"), np.arange(240) % 24
    table = pd.DataFrame({"hour": hour, given["target"]: np.where(abs(hour - 12) > 8, "no", "yes")})
    table.to_excel(given["file"], index=False)
    run = run_notebook("your-table", until="percent", **given)
    assert [test.period for rule in run["model"].rules_ for test in rule.conditions] == [24]
    assert f"row {given['row']}." in run.text
    assert not EXAMPLES.search(run.text)


def test_more_effort_narrows_the_intervals(run_notebook):
    effort = int(suggested("testing-differences")["effort"])
    usual, more = (
        run_notebook("testing-differences", until="ties", effort=each)["ties"]["our test", "±"]
        for each in (1, effort)
    )
    assert more.mean() < 0.75 * usual.mean()


@pytest.mark.parametrize("group", ["Coast", "JFK"])
def test_only_names_the_group_that_was_typed(run_notebook, group):
    with pytest.raises(ValueError, match=f"^`only`: .*'{group}'"):
        run_notebook("your-directions", ("parameters", "only = []", f"only = ['{group}']"))


def test_one_rule_is_not_called_rules(run_notebook, capsys):
    pd.DataFrame({"x": [1, 5] * 20, "y": ["no", "yes"] * 20}).to_csv("one.csv", index=False)
    run = run_notebook("your-table", file="one.csv", target="y")
    printed = capsys.readouterr().out
    assert "1 rule with 1 condition:" in printed
    assert "with 1 usable column." in run.text
    assert "windy" not in printed
