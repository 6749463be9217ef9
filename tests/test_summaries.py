"""Each number in the README's and the index's headlines is held to a named cell of the results."""

import csv
from pathlib import Path

import nbformat
import pytest

from histsim.runner import findings
from histsim.study import ledger

ROOT = Path(__file__).parents[1]
WIND, FLIGHTS = "MPAC over bin by bin, wind", "MPAC over bin by bin, flights"
SMOOTHED = "MPAC over the best smoothed rival, "
SELECTED = "Cuts Selection over MD, by "
CHANCE = "As few cuts by chance, over MD, by the paper's score"
VALLEYS, TUNED = "Cuts Selection over as few cuts by chance", "Tuned Cuts Selection over "
RANGE = ("typical", "lowest", "highest")


def cells(file, row, *columns):
    """From the one row of a result file that starts with the labels ``row``."""
    with (ROOT / f"data/results/{file}.csv").open(encoding="utf-8") as lines:
        (found,) = (each for each in csv.DictReader(lines) if [*each.values()][: len(row)] == row)
    each = ((name, n) for name in columns for n in findings.NUMBER.findall(found[name]))
    return [(f"{file}: {row}, {name}", findings.value_of(number)) for name, number in each]


def headline(name, *columns):
    return cells("headlines-summary", [name], *(columns or ["typical"]))


def as_loss(named):
    return [(name, -value) for name, value in named]


def section(page, heading):
    text = " ".join((ROOT / page).read_text("utf-8").split())
    return text.partition(f"# {heading} ")[2].partition(" ##")[0]


def readme():
    totals = ledger.headline(ledger.read(ROOT / ledger.PATH))
    text = section("README.md", "What we found")
    assert totals in text
    return (
        text.replace(totals, "").replace("95% interval", ""),
        [
            *headline(WIND, *RANGE),
            *as_loss(headline(FLIGHTS)),
            *headline("Circle over line, wind"),
            *headline("Circle over line, flights"),
            *as_loss(headline(SMOOTHED + "wind")),
            *as_loss(headline(SMOOTHED + "flights")),
            *headline(SELECTED + "the paper's score", *RANGE),
            *headline(SELECTED + "the paper's score", "ahead", "choices")[1:],
            headline(SELECTED + "any score", "depends on")[0],  # the lowest of the three scores
            *cells("controls-default", ["paper", "Cuts Selection", "MD"], "gain"),
            *cells("controls", ["paper", "Cuts Selection", "MD"], "gain"),
            *headline(CHANCE),
            *headline(VALLEYS),
            *headline(VALLEYS, "ahead", "choices")[1:],
            *as_loss(headline("Cuts Selection over Naive Bayes")),
            *as_loss(headline(TUNED + "Naive Bayes")),
            *cells("cuts-near-misses", ["cuts", "all but wireless"], "share %"),
        ],
    )


def index():
    ahead, clear = headline(VALLEYS, "ahead")
    book = nbformat.read(ROOT / "notebooks/00-index.ipynb", 4)
    return " ".join(prose for prose, _ in findings.with_evidence(book)), [
        *headline(WIND, *RANGE),
        *as_loss(headline(FLIGHTS)),
        *as_loss(headline(SMOOTHED + "wind")),
        *as_loss(headline(SMOOTHED + "flights")),
        *headline("Circle over line, wind"),
        *headline("Circle over line, flights"),
        *headline(SELECTED + "the paper's score", *RANGE),
        *headline(CHANCE),
        *headline(VALLEYS),
        ahead,
        *headline(VALLEYS, "choices"),
        clear,
        *headline(SELECTED + "any score"),
        *as_loss(headline(TUNED + "MD stopped early")),
        *as_loss(headline("Cuts Selection over Naive Bayes")),
        *as_loss(headline(TUNED + "Naive Bayes")),
        *headline(SELECTED + "the paper's score", "without one"),
    ]


@pytest.mark.parametrize("summary", [readme, index])
def test_each_number_in_turn_is_that_of_its_cell(summary):
    text, named = summary()
    quoted = findings.NUMBER.findall(findings.without_references(text))
    assert len(quoted) == len(named), quoted
    pairs = zip(quoted, named, strict=True)
    assert [(n, name, x) for n, (name, x) in pairs if not findings.rounds_to(x, n)] == []
