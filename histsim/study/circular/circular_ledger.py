"""The circular paper's rows of the ledger."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from histsim.study import ledger
from histsim.study.circular import resampling, turunen
from histsim.study.circular.samples import histograms, mpac_table, scales, shares
from histsim.study.ledger import SEARCHED, Cause, Finding

PAPER_REPETITIONS = 100


def build_ledger(equal: pd.DataFrame, unequal: pd.DataFrame) -> pd.DataFrame:
    """From the histograms of the equally large samples, and of the unequal ones."""
    table_1 = mpac_table(equal).stack()
    findings = [Finding("Table 1", pair, scale, x) for (pair, scale), x in table_1.items()]
    findings += [*_table_2(unequal), *_table_3(unequal), *_table_4(equal), *_table_5(unequal)]
    return ledger.build("circular", [*findings, *_prose(equal, unequal)])


def errors_from_print(item: str, mean: pd.DataFrame, deviation: pd.DataFrame) -> pd.Series:
    """How many standard errors each printed cell lies from an exact mean."""
    printed = ledger.published("circular").xs(item).astype(float)
    return ((printed - mean.stack()) / _standard_error(deviation)).reindex(printed.index)


def fills_tried(counts: pd.DataFrame) -> pd.DataFrame:
    """How near each way to interpolate comes to Table 3."""
    rows = {}
    for name, way in resampling.ways_to_fill(counts.sum(axis=1).max()).items():
        errors = errors_from_print("Table 3", *resampling.exact(counts, *way)).abs()
        rows[name] = {
            "cells within the noise": (errors <= ledger.STANDARD_ERRORS).sum(),
            "worst cell": errors.max(),
        }
    return pd.DataFrame.from_dict(rows, "index")


def _standard_error(deviation: pd.DataFrame) -> pd.Series:
    return deviation.stack() / np.sqrt(PAPER_REPETITIONS)


def _table_2(counts: pd.DataFrame) -> Iterator[Finding]:
    sizes = counts.sum(axis=1)
    described, _ = resampling.exact(counts, resampling.to_size(sizes.min()))
    mean, deviation = resampling.exact(counts, resampling.to_size(), resampling.PAIRED_IN_ORDER)
    for (pair, scale), error in _standard_error(deviation).items():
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
        values = mean.at[pair, scale], described.at[pair, scale]
        yield Finding("Table 2", pair, scale, *values, " ".join(departures), error)


def _table_3(counts: pd.DataFrame) -> Iterator[Finding]:
    mean, deviation = resampling.exact(counts, resampling.to_size(counts.sum(axis=1).max()))
    fits = fills_tried(counts).iloc[:, 0]
    tried = (
        f"We tried {len(fits)} ways of adding values; none fits over {fits.max()} of the 9 cells."
    )
    for (pair, scale), error in _standard_error(deviation).items():
        yield Finding(
            "Table 3", pair, scale, mean.at[pair, scale], standard_error=error, tried=tried
        )


def _table_4(counts: pd.DataFrame) -> Iterator[Finding]:
    values = turunen.turunen_table(counts)["as meant"]
    printed = ledger.published("circular")["Table 4", "AC", "turunen"]
    repeats = all(ledger.agrees(values[pair], printed) for pair in ("AB", "BC"))
    misprint = Cause(
        "A misprint. The printed number is the right one for the other two pairs. The paper's own "
        "formula, on the histograms that it lists, makes A and C the most similar pair, and its "
        "text says so too.",
        shows=repeats and values.idxmax() == "AC",
    )
    for pair, value in values.items():
        yield Finding("Table 4", pair, "turunen", value, cause=misprint if pair == "AC" else None)


def _table_5(counts: pd.DataFrame) -> Iterator[Finding]:
    procedure = (
        "Equation 8 is taken as printed, which divides each count by the size of its sample twice, "
        "although the histograms that the text lists are divided once. Equation 9 is applied to "
        "the second sample, although it names the first."
    )
    for pair, row in turunen.turunen_table(counts).iterrows():
        yield Finding("Table 5", pair, "turunen", row["8 as printed"], row["as meant"], procedure)


def _prose(equal: pd.DataFrame, unequal: pd.DataFrame) -> Iterator[Finding]:
    example = histograms({"A": [1, 6, 5, 1, 1, 2, 5, 5, 1, 1]}, m=6)
    listed = [
        ("Example 1", "H", example),
        ("Example 1", "HP", shares(example)),
        ("Section 3.1", "H", equal),
        ("Section 4.1", "HP", shares(equal)),
    ]
    for item, symbol, table in listed:
        for (name, value), height in table.stack().items():
            yield Finding(item, f"{symbol}({name})", f"bin {value}", height)
    for name, scale in scales(equal.shape[1]).items():
        yield Finding("Section 3.1", "s(1, 8)", name, scale.similarity(1, equal.shape[1]))
    procedure = "Equation 8 is applied to counts, although as printed it takes shares."
    for name, counts in zip(unequal.index, unequal.to_numpy(), strict=True):
        # The partner's size cancels, so any partner will do.
        meant, printed = (
            turunen.common_multiplier(counts, counts, r)[0] for r in turunen.READINGS[:2]
        )
        for value, heights in enumerate(zip(meant, printed, strict=True), 1):
            yield Finding("Section 4.2", f"HPN({name})", f"bin {value}", *heights, procedure)
