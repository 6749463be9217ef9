"""The circular paper's rows of the ledger, from the tables that its notebook computes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from histsim.study import ledger, paper_tables, show
from histsim.study.circular.samples import histograms, scales, shares
from histsim.study.ledger import SEARCHED, Cause, Recomputed

PAPER_REPETITIONS = 100
ROUNDING = 0.0005  # of a printed mean

Average = dict[str, pd.DataFrame]  # as ``resampling.average`` gives it


@dataclass
class Tables:
    """Shows the five tables, with verdicts for the paper's samples, and keeps the findings."""

    as_in_paper: bool
    findings: dict[int, list[Recomputed]] = field(default_factory=dict)

    def title(self, item: str, words: str) -> str:
        whose = "Circular paper," if self.as_in_paper else "These samples, as in"
        return f"{whose} {item}. {words}"

    def show(self, number: int, ours: Any, words: str, found: Iterable[Recomputed]) -> None:
        """``ours`` has a row for each pair, or is a Series, which the paper prints as one row."""
        item, rows = f"Table {number}", None
        ours = ours.rename_axis("pair")
        if isinstance(ours, pd.Series):
            ours = ours.to_frame("Turunen similarity").T.rename_axis(index="measure", columns=None)
        if self.as_in_paper:
            self.findings[number] = list(found)
            rows = ledger.build("circular", self.findings[number]).query("item == @item")
        name, caption = f"circular-table-{number}", self.title(item, words)
        paper_tables.paper_table(ours, name, caption, rows, decimals=4)

    def save(self, equal: pd.DataFrame, unequal: pd.DataFrame) -> pd.DataFrame:
        """Add the numbers in the paper's text, and hand all the rows to the run's ledger."""
        cells = [finding for table in self.findings.values() for finding in table]
        rows = ledger.build("circular", [*cells, *_prose(equal, unequal)])
        show.save("ledger/circular.csv", rows.to_csv(index=False))
        return rows


def gaps(item: str, mean: pd.DataFrame, deviation: pd.DataFrame) -> pd.Series:
    """How many standard errors each printed cell lies above an exact mean."""
    return (ledger.printed_table("circular", item) - mean).stack() / _standard_error(deviation)


def table_1(ours: pd.DataFrame) -> Iterator[Recomputed]:
    return (Recomputed("Table 1", pair, scale, x) for (pair, scale), x in ours.stack().items())


def table_2(ours: Average, described: Average, sizes: pd.Series) -> Iterator[Recomputed]:
    for (pair, scale), error in _standard_error(ours["deviation"]).items():
        departures = []
        if (size := sizes[list(pair)].min()) != sizes.min():
            departures.append(
                f"Values are deleted until both samples have {size}, the size of the smaller one, "
                f"although the worked example says {sizes.min()}."
            )
        if scale == "modulo":
            departures.append(
                "Equal values are paired first and the rest in sorted order. On a circle that is "
                f"not always the best pairing, which the definition asks for. {SEARCHED}"
            )
        values = ours["mean"].at[pair, scale], described["mean"].at[pair, scale]
        how = "The exact mean" + (", with sorted pairing." if scale == "modulo" else ".")
        yield Recomputed("Table 2", pair, scale, *values, " ".join(departures), error, ours=how)


def table_3(ours: Average, bound: pd.DataFrame) -> Iterator[Recomputed]:
    """``bound`` is the MPAC of the samples as they stand."""
    above = (ledger.printed_table("circular", "Table 3") - bound).stack() > ROUNDING
    limit = "the highest exact mean of any fill that keeps the samples' shares on average"
    how = "The exact mean of the fill that the text describes."
    for (pair, scale), error in _standard_error(ours["deviation"]).items():
        tried = f"The table has {above.sum()} other cells that exceed {limit}."
        if above[pair, scale]:
            tried = f"It exceeds {bound.at[pair, scale]:.4f}, {limit}."
        value = ours["mean"].at[pair, scale]
        yield Recomputed("Table 3", pair, scale, value, standard_error=error, tried=tried, ours=how)


def table_4(ours: pd.Series) -> Iterator[Recomputed]:
    text = ledger.published("circular")["Table 4", "AC", "turunen"]
    repeats = all(ledger.agrees(ours[pair], text) for pair in ("AB", "BC"))
    misprint = Cause(
        "A misprint. It is the right value for the other two pairs, and the paper's text calls "
        "A and C the most similar pair.",
        shows=repeats and ours.idxmax() == "AC",
    )
    how = "The paper's formula, on the histograms that it lists."
    for pair, value in ours.items():
        cause = misprint if pair == "AC" else None
        yield Recomputed("Table 4", pair, "turunen", value, cause=cause, ours=how)


def table_5(ours: pd.Series, described: pd.Series) -> Iterator[Recomputed]:
    procedure = (
        "Equation 8 is taken as printed, which divides each count by the size of its sample twice, "
        "although the histograms that the text lists are divided once. Equation 9 is applied to "
        "the second sample, although it names the first."
    )
    for pair, value in ours.items():
        yield Recomputed("Table 5", pair, "turunen", value, described[pair], procedure)


def _standard_error(deviation: pd.DataFrame) -> pd.Series:
    return deviation.stack() / np.sqrt(PAPER_REPETITIONS)


def _prose(equal: pd.DataFrame, unequal: pd.DataFrame) -> Iterator[Recomputed]:
    example = histograms({"A": [1, 6, 5, 1, 1, 2, 5, 5, 1, 1]}, m=6)
    listed = [
        ("Example 1", "H", example),
        ("Example 1", "HP", shares(example)),
        ("Section 3.1", "H", equal),
        ("Section 4.1", "HP", shares(equal)),
    ]
    for item, symbol, table in listed:
        for (name, value), height in table.stack().items():
            yield Recomputed(item, f"{symbol}({name})", f"bin {value}", height)
    for name, scale in scales(equal.shape[1]).items():
        yield Recomputed("Section 3.1", "s(1, 8)", name, scale.similarity(1, equal.shape[1]))
    procedure = "Equation 8 is applied to counts, although as printed it takes shares."
    for (name, value), share in shares(unequal).stack().items():
        as_printed = share / unequal.loc[name].sum()
        yield Recomputed(
            "Section 4.2", f"HPN({name})", f"bin {value}", share, as_printed, procedure
        )
