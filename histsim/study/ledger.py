"""Every published number beside ours, with a verdict that code decides."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cache
from pathlib import Path

import pandas as pd

from histsim.settings import count
from histsim.study.paths import DATA

PATH = "data/results/ledger.csv"
KEY = ["item", "row", "column"]
MEANINGS = {
    "match": "our number is the printed one, to the printed number of digits.",
    "within-noise": (
        "the printed number comes from a random procedure, and lies within three standard errors "
        "of that procedure's exact mean."
    ),
    "explained": "the two differ, and a computation that could have come out otherwise shows why.",
    "consistent": (
        "the two differ, but the printed number rests on a choice that the paper's text does not "
        "give. We found a choice that gives it, together with the data set's other printed "
        "numbers (the note names any exception). That says little where wrong numbers can be "
        "accounted for as easily."
    ),
    "open": "the two differ, and we do not know why.",
    "not-run": "this run did not compute it, for instance because its data could not be had.",
}
_TOTALS = {
    "match": "We get {} exactly as printed.",
    "within-noise": "For {}, chance in a random procedure covers the difference.",
    "explained": "For {}, we can show why our number differs.",
    "consistent": "For {}, the paper leaves a choice unstated, and some choice gives its number.",
    "open": "For {}, our number differs and we do not know why.",
    "not-run": "This run left out {}.",
}
SEARCHED = "Found by a search: of the alternatives that we tried, this fits the paper best."
STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Cause:
    """What explains a printed number. It counts only where this run's computation ``shows`` it."""

    text: str
    shows: bool
    verdict: str = "explained"  # or "consistent", for a choice of the authors that we recovered


@dataclass(frozen=True)
class Recomputed:
    """What we computed for one published number."""

    item: str
    row: str
    column: str
    reproduced: float  # by what the authors evidently ran
    as_described: float | None = None  # by what their text says, where that is something else
    procedure: str = ""  # how the one departs from the other
    standard_error: float = 0.0  # of a random result, for the paper's number of runs
    cause: Cause | None = None
    tried: str = ""  # sentences on the printed number, should it differ with no cause shown
    ours: str = ""  # a sentence on how our number came about, should the two differ

    @property
    def described(self) -> float:
        return self.reproduced if self.as_described is None else self.as_described


@cache
def published(paper: str) -> pd.Series:
    """A paper's numbers by item, row and column, as text that keeps the printed precision."""
    return read(DATA / "published" / f"{paper}.csv").set_index(KEY).published


def printed_table(paper: str, item: str) -> pd.DataFrame:
    """One of a paper's tables, as numbers."""
    return published(paper).xs(item).astype(float).unstack(sort=False)


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def agrees(value: float, printed: str) -> bool:
    """Whether ``value``, rounded half up, is what was printed.

    >>> agrees(0.9625, "0.963"), agrees(0.9624, "0.963"), agrees(98.52, "98")
    (True, False, False)
    """
    if not (math.isfinite(value) and Decimal(printed).is_finite()):
        return False
    # Twelve digits undo binary noise, which would decide a tie such as 0.9625.
    return Decimal(f"{value:.12g}").quantize(Decimal(printed), ROUND_HALF_UP) == Decimal(printed)


def judge(number: Recomputed | None, printed: str) -> tuple[str, str]:
    """The verdict on one number, and a note on the printed number and then on ours."""
    if number is None:
        return "not-run", "This run did not compute it."
    if agrees(number.reproduced, printed):
        return "match", ""
    verdict, why = "open", f"We do not know why the two numbers differ. {number.tried}"
    if number.cause and number.cause.shows:
        verdict, why = number.cause.verdict, number.cause.text
    if number.standard_error:
        errors = abs(number.reproduced - float(printed)) / number.standard_error
        distance = f"The printed number lies {errors:.1f} standard errors from ours"
        if errors <= STANDARD_ERRORS:
            verdict, why = "within-noise", f"{distance}, which chance can explain."
        else:
            why = f"{distance}, too far for chance. {why}"
    return verdict, f"{why.strip()} {number.ours}".strip()


def build(paper: str, numbers: Iterable[Recomputed]) -> pd.DataFrame:
    """One row for each number that the paper prints."""
    found = {(number.item, number.row, number.column): number for number in numbers}
    if unknown := [key for key in found if key not in published(paper).index]:
        raise KeyError(f"The {paper} paper prints no number at {unknown[0]}.")
    rows = []
    for key, printed in published(paper).items():
        number = found.get(key)
        ours = {"as_described": "", "reproduced": "", "procedure": ""}
        if number:
            ours = {
                "as_described": f"{number.described:.6g}",
                "reproduced": f"{number.reproduced:.6g}",
                "procedure": number.procedure,
            }
        verdict, cause = judge(number, printed)
        place = {"paper": paper, **dict(zip(KEY, key, strict=True)), "published": printed}
        rows.append(place | ours | {"verdict": verdict, "cause": cause})
    return pd.DataFrame(rows)


def by_table(rows: pd.DataFrame) -> pd.DataFrame:
    """Counts of each verdict in each table."""
    cells = rows[rows.item.str.startswith("Table")]
    counts = pd.crosstab(cells.paper + ", " + cells.item, cells.verdict)
    return counts[[verdict for verdict in MEANINGS if verdict in counts]]


def headline(rows: pd.DataFrame) -> str:
    """The totals of the tables' cells, in a few sentences."""
    cells = rows[rows.item.str.startswith("Table")]
    counts = cells.verdict.value_counts().to_dict()
    outcomes = [text.format(count(counts[v], "cell")) for v, text in _TOTALS.items() if v in counts]
    sentences = [f"We checked {count(len(cells), 'cell')} of the printed tables.", *outcomes]
    steps = cells.procedure[(cells.verdict == "match") & (cells.procedure != "")]
    if len(steps):
        sentences.append(
            f"For {len(steps)} of the exact matches we use a step that the paper's text does not "
            "give, such as a habit of the authors' program; the ledger names each step."
        )
    if searched := steps.str.contains(SEARCHED, regex=False).sum():
        sentences.append(f"For {searched} of those we tried several steps and kept the best fit.")
    return " ".join(sentences)
