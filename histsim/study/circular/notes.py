"""What the ledger says of each number of the circular paper: our procedure, and why they differ."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from histsim.study import ledger
from histsim.study.circular import samples
from histsim.study.ledger import SEARCHED, Cause, Recomputed

ROUNDING = 0.0005  # of a printed mean

_SORTED = (
    "We pair equal values first, and then the rest in sorted order. The paper's definition asks "
    f"for the best pairing, and on a circle this one is not always the best. {SEARCHED}"
)
_DIVIDED_TWICE = (
    "We apply equation 8 as it is printed, which divides each count by the size of its sample "
    "twice. The histograms that the paper lists beside it are divided only once. We apply "
    "equation 9 to the second sample, which it must mean, although it names the first."
)
_DIVIDED_ONCE = (
    "We apply equation 8 to the counts, and so divide each by the size of its sample once. As "
    "printed, the equation is applied to shares, which have been divided once already."
)
_EXACT = "Our number is the exact mean over every way to"


def explain(one: Recomputed, ours: pd.DataFrame, unequal: pd.DataFrame) -> Recomputed:
    """Add its procedure and its cause to one cell of the table ``ours``."""
    match one.item:
        case "Table 2":
            return _after_deleting(one, unequal.sum(axis=1))
        case "Table 3":
            return _after_filling(one, samples.mpac_table(unequal))
        case "Table 4":
            return _bin_by_bin(one, ours["turunen"])
        case "Table 5":
            return replace(one, procedure=_DIVIDED_TWICE)
    return one


def in_the_text(equal: pd.DataFrame, unequal: pd.DataFrame) -> Iterator[Recomputed]:
    """The numbers that the paper prints outside its tables."""
    example = samples.histograms({"A": [1, 6, 5, 1, 1, 2, 5, 5, 1, 1]}, m=6)
    for item, symbol, table in [
        ("Example 1", "H", example),
        ("Example 1", "HP", samples.shares(example)),
        ("Section 3.1", "H", equal),
        ("Section 4.1", "HP", samples.shares(equal)),
    ]:
        for (name, value), height in table.stack().items():
            yield Recomputed(item, f"{symbol}({name})", f"bin {value}", height)
    for name, scale in samples.scales(8).items():
        yield Recomputed("Section 3.1", "s(1, 8)", name, float(scale.similarity(1, 8)))
    for (name, value), share in samples.shares(unequal).stack().items():
        place = "Section 4.2", f"HPN({name})", f"bin {value}"
        yield Recomputed(*place, share, share / unequal.loc[name].sum(), _DIVIDED_ONCE)


def _after_deleting(one: Recomputed, sizes: pd.Series) -> Recomputed:
    steps = []
    if (size := sizes[list(one.row)].min()) != sizes.min():
        steps.append(
            f"We delete values until both samples have {size}, the size of the smaller one, as the "
            f"paper's general description says. Its worked example says {sizes.min()}."
        )
    if one.column == "modulo":
        steps.append(_SORTED)
    pairing = ", with equal values paired first and the rest in sorted order"
    how = f"{_EXACT} delete values{pairing if one.column == 'modulo' else ''}."
    return replace(one, procedure=" ".join(steps), ours=how)


def _after_filling(one: Recomputed, bound: pd.DataFrame) -> Recomputed:
    above = (ledger.printed_table("circular", "Table 3") - bound).stack() > ROUNDING
    tried = ""
    if above[one.row, one.column]:
        tried = (
            "If the added values keep each sample's shares on average, as the paper's should, the "
            f"exact mean cannot exceed {bound.at[one.row, one.column]:.4f}; yet the printed number "
            "is higher."
        )
    return replace(one, tried=tried, ours=f"{_EXACT} add values as the paper describes.")


def _bin_by_bin(one: Recomputed, ours: pd.Series) -> Recomputed:
    printed = ledger.published("circular")["Table 4", "AC", "turunen"]
    repeats = all(ledger.agrees(ours[pair], printed) for pair in ("AB", "BC"))
    misprint = Cause(
        "The printed number must be a misprint. It repeats the value of the other two pairs, while "
        "the paper's text calls only those two equal, and finds A and C the most similar for most "
        "numbers of bins.",
        shows=one.row == "AC" and repeats and ours.idxmax() == "AC",
    )
    return replace(
        one, cause=misprint, ours="Our number comes from the paper's formula and histograms."
    )
