"""The paper's worked examples: named samples of the values 1 to m, compared in pairs."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from math import lcm
from textwrap import shorten
from typing import Any

import pandas as pd

from histsim.checks import check_count
from histsim.comparison import Circular, Nominal, Ordinal, compare, histogram
from histsim.comparison.scales import Scale
from histsim.settings import count

MAX_BINS = 100_000
MOST_PAIRED = 50  # values in a sample; the library's formula is quicker for more
MOST_PAIRED_IF_EDITED = 500

# The paper's name for each scale, and the library's for its measure.
MEASURES = {"nominal": "nominal", "ordinal": "ordinal", "modulo": "circular"}


def scales(m: int) -> dict[str, Scale]:
    return {"nominal": Nominal(), "ordinal": Ordinal(m), "modulo": Circular(m)}


def histograms(samples: Mapping[str, Sequence[int]], m: int) -> pd.DataFrame:
    """A row of counts for each sample, and a column for each of the values 1 to m.

    >>> histograms({"A": [1, 1, 3]}, m=3).loc["A"].tolist()
    [2, 0, 1]
    """
    check_count(m, "m", MAX_BINS, least=2)
    for name, sample in samples.items():
        if not len(sample):
            raise ValueError(f"{name} needs at least one value.")
        if strays := set(sample) - set(range(1, m + 1)):
            raise ValueError(
                f"{name} holds {strays.pop()!r}, but samples hold whole numbers from 1 to {m}, "
                f"the number of bins. (On a circle, write 0 as {m}.)"
            )
    counts = [histogram(sample, Ordinal(m), bins=m).to_numpy() for sample in samples.values()]
    return pd.DataFrame(counts, index=list(samples), columns=range(1, m + 1))


def from_parameters(kind: str, given: Mapping[str, Any]) -> pd.DataFrame:
    """Histograms A, B and C of the parameters ``KIND_a`` to ``KIND_c``; an empty C is left out."""
    names = [f"{kind}_{letter}" for letter in ("abc" if len(given[f"{kind}_c"]) else "ab")]
    counts = histograms({name: given[name] for name in names}, given["m"])
    return counts.rename(index=lambda name: name[-1].upper())


def in_words(counts: pd.DataFrame) -> str:
    """Each sample's size and first values, as a list in Markdown.

    >>> in_words(histograms({"A": [3, 1, 1]}, m=3))
    '- A has 3 values: 1, 1, 3'
    """
    lines = []
    for name, row in counts.iterrows():
        listed = shorten(", ".join(map(str, counts.columns.repeat(row))), 70, placeholder=" …")
        lines.append(f"- {name} has {count(int(row.sum()), 'value')}: {listed}")
    return "\n".join(lines)


def shares(counts: Any) -> Any:
    """Equation 2: each row of a DataFrame or an array divided by its total."""
    return (counts.T / counts.sum(axis=1)).T


def by_pair(counts: pd.DataFrame, function: Callable[[Any, Any], Any]) -> pd.DataFrame:
    """A row for each pair of histograms (AB, AC, BC), with what ``function`` says of it."""
    pairs = combinations(zip(counts.index, counts.to_numpy(), strict=True), 2)
    dash = "–" * any(len(name) > 1 for name in counts.index)
    results = {a + dash + b: function(h, g) for (a, h), (b, g) in pairs}
    return pd.DataFrame.from_dict(results, "index")


def mpac_table(counts: pd.DataFrame) -> pd.DataFrame:
    """Exact MPAC of each pair on each scale."""
    return by_pair(counts, lambda h, g: {s: compare(h, g, name) for s, name in MEASURES.items()})


def for_any_sizes(mpac: Callable[..., float], edited: bool) -> Callable[..., float]:
    """A notebook's ``mpac(h, g, scale)``, extended to samples that are long or differ in size.

    These get the library's formula. That would ignore an edit, so ``edited`` steps are given
    copies of the samples, enough to make them equally large.
    """

    def extended(h: Any, g: Any, scale: str, **how: Any) -> float:
        n_h, n_g = sum(h.tolist()), sum(g.tolist())  # for a few bins, far quicker than h.sum()
        if n_h == n_g <= MOST_PAIRED:
            return mpac(h, g, scale, **how)
        if not edited:
            return compare(h, g, MEASURES[scale])
        if (n := lcm(n_h, n_g)) > MOST_PAIRED_IF_EDITED:
            raise ValueError(
                f"Edited steps can make at most {MOST_PAIRED_IF_EDITED} pairs, but samples of "
                f"{n_h:,} and {n_g:,} values need {n:,}. Take smaller samples, or undo the edit."
            )
        return mpac(h * (n // n_h), g * (n // n_g), scale, **how)

    return extended


def leaders(similarities: pd.DataFrame) -> pd.Series:
    """In each row, the column with the highest similarity; columns that tie are all named."""
    best = similarities.ge(similarities.max(axis=1) - 1e-12, axis=0)
    return best.apply(lambda row: " = ".join(row.index[row]), axis=1)
