"""The circular paper's conclusions, each tested on the paper's own samples."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from histsim import definitions
from histsim.comparison import compare
from histsim.study import datasets, inputs
from histsim.study.circular import resampling, theorems, turunen
from histsim.study.circular.samples import MEASURES, by_pair, from_parameters, mpac_table, scales
from histsim.study.claims import Claim


def claims() -> list[Claim]:
    """In the paper's order. No run's parameters change them."""
    given = inputs.reference("circular-tables")
    equal, unequal = (from_parameters(kind, given) for kind in ("equal", "unequal"))
    return [_theorems(), _circle(equal), *_unequal_sizes(unequal), *_bin_by_bin(equal)]


def _theorems() -> Claim:
    sizes = inputs.reference("circular-sweeps")
    values = theorems.check_modulo_similarity(sizes["largest_circle"]).sum()
    samples = theorems.check_mpac(sizes["largest_scale"], sizes["largest_sample"]).sum()
    broken = values.drop("triples").sum(), samples.drop(["triples", "not transitive"]).sum()
    return Claim(
        "Theorems 1 to 3",
        "Modulo similarity is a strict similarity; MPAC is non-negative, reflexive and symmetric.",
        [count == 0 for count in broken],
        f"We looked for exceptions among {values.triples:,} triples of values and "
        f"{samples.triples:,} triples of small samples, and found {sum(broken)}. The paper does "
        f"not claim that MPAC is transitive too, but {samples['not transitive']} of the triples "
        "break that condition.",
    )


def _circle(equal: pd.DataFrame) -> Claim:
    first, last, opposite = np.eye(equal.shape[1])[[0, -1, equal.shape[1] // 2]]
    measures = {f"{scale} MPAC": name for scale, name in MEASURES.items()} | {"Turunen": "turunen"}
    aware = [
        k for k, v in measures.items() if compare(first, last, v) > compare(first, opposite, v)
    ]
    return Claim(
        "Sections 3.1 and 5",
        "Modulo MPAC takes the circle into account, and the other three measures do not.",
        ["modulo MPAC" in aware, set(aware) <= {"modulo MPAC"}],
        "A measure that knows the circle must find the first bin more like the last, its "
        f"neighbour, than like the bin opposite. Of the four, {' and '.join(aware)} alone does so.",
    )


def _unequal_sizes(counts: pd.DataFrame) -> Iterator[Claim]:
    sizes = counts.sum(axis=1)
    ways = resampling.to_size(sizes.min()), resampling.to_size(sizes.max())
    deleted, filled = (resampling.exact(counts, way)[0].idxmax() for way in ways)
    yield Claim(
        "Section 3.2",
        "After random deletion, ordinal and modulo MPAC both find A and B the most similar pair.",
        list(deleted[["ordinal", "modulo"]] == "AB"),
        "Averaged over every possible deletion, and with the best pairing each time, the most "
        f"similar pair is {deleted.ordinal} on the ordinal scale and {deleted.modulo} on the "
        "modulo scale. The paper's modulo values fit a pairing that is not the best.",
    )
    changes = deleted != filled
    yield Claim(
        "Section 3.2",
        "When samples differ in size, modulo MPAC is less consistent than the other two.",
        [changes.modulo and not changes.drop("modulo").any()],
        "The paper's reason is that its most similar pair changes between deleting values and "
        f"adding them. With the best pairing, that pair is {deleted.modulo} after deleting and "
        f"{filled.modulo} after adding. The authors were too hard on their own measure.",
    )

    def by_copying(h: np.ndarray, g: np.ndarray) -> dict[str, float]:
        size = np.lcm(h.sum(), g.sum())
        a, b = (np.arange(len(h)).repeat(x * size // x.sum()).tolist() for x in (h, g))
        return {k: definitions.mpac(a, b, s.similarity) for k, s in scales(len(h)).items()}

    same = np.isclose(by_pair(counts, by_copying), mpac_table(counts))
    yield Claim(
        "Sections 4.2 and 5",
        "To compare samples of different sizes, MPAC needs random deletion or interpolation.",
        [not same.all()],
        "Copying two samples up to a common size changes neither histogram's shape, and needs no "
        f"chance. In {same.sum()} of {same.size} cases, the paper's definition applied to such "
        "copies gives what our formula gives for the samples as they stand.",
    )


def _bin_by_bin(equal: pd.DataFrame) -> Iterator[Claim]:
    first = turunen.turunen_of_first_bins(equal)
    leader = turunen.leaders(first)
    yield Claim(
        "Section 4.1",
        "Bin by bin, A and C are most alike for most numbers of bins, but B and C for one bin.",
        [(leader == "AC").mean() > 0.5, leader[1] == "BC"],
        f"We take k bins to mean the first k. Then AC leads for {(leader == 'AC').sum()} of the "
        f"{len(leader)} values of k, and {leader[1]} leads for one bin.",
    )
    wind = datasets.load("nyc_wind").query("wind_dir > 0")
    roses, values = pd.crosstab(wind.origin, wind.wind_dir), equal.to_numpy().ravel()
    one_value = np.eye(equal.size, dtype=int).repeat(values, axis=0).reshape(-1, *equal.shape)

    def unmoved(measure: str) -> tuple[pd.Series, pd.Series]:
        """Whether the most similar pair stays as bins are merged, and as one value is left out."""
        merged = turunen.leaders(turunen.of_merged_bins(roses, measure)).iloc[1:]
        tables = [equal, *(equal - left_out for left_out in one_value)]
        scores = [by_pair(table, lambda h, g: compare(h, g, measure))[0] for table in tables]
        thinned = turunen.leaders(pd.DataFrame(scores))
        return merged.iloc[:-1] == merged.iloc[-1], thinned.iloc[1:] == thinned.iloc[0]

    (bins, rows), (mpac_bins, mpac_rows) = unmoved("turunen"), unmoved("circular")
    yield Claim(
        "Section 4.1",
        "Comparing bin by bin (Turunen similarity) is more robust than MPAC.",
        [bins.sum() > mpac_bins.sum(), rows.sum() > mpac_rows.sum()],
        "The paper does not say robust against what, so we ask in two ways whether the most "
        "similar pair stays the same. When real wind directions are merged into fewer bins, it "
        f"does in {bins.sum()} of {len(bins)} cases for Turunen and {mpac_bins.sum()} for modulo "
        f"MPAC. When one value is left out of the paper's samples, it does in {rows.sum()} of "
        f"{len(rows)} cases for Turunen and {mpac_rows.sum()} for modulo MPAC.",
    )
