"""Compare the groups of a table on a circle: the study behind ``histsim compare``."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations
from math import comb
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from histsim import comparison
from histsim.analyses.positions import UNITS, Labels, read_labels, read_positions, read_weights
from histsim.files import read_table
from histsim.files.cells import numeric_codes
from histsim.files.header import listing

MAX_GROUPS = 500
MAX_PAIRS = 125_000
ALPHA = 0.05
_COLUMNS = ("a", "b", "n_a", "n_b", "distance", "mpac", "blocks", "noise", "p", "p_holm")


class Group(NamedTuple):
    values: np.ndarray
    weights: np.ndarray | None
    blocks: np.ndarray | None
    places: np.ndarray  # of each row among the group's rows, those left out included


@dataclass
class Groups:
    """Readings by stratum (``""`` without ``within``) and by group, with what was left out."""

    strata: dict[str, dict[str, Group]]
    scale: comparison.Circular
    unit: str
    by: str
    within: str
    n_rows: int
    left_out: dict[str, int]
    notes: list[str]

    def account(self) -> str:
        """One sentence on the rows used and left out."""
        used = self.n_rows - sum(self.left_out.values())
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.left_out.items())
        return f"Used {used:,} of {self.n_rows:,} rows; left out {reasons or 'none'}."

    def histograms(self, bins: int | None = None) -> dict[str, pd.DataFrame]:
        """For each stratum, a row of counts for each group; default bins fit the data's step."""
        if bins is None:
            pooled = [group.values for groups in self.strata.values() for group in groups.values()]
            bins = comparison.default_bins(np.concatenate(pooled), self.scale)
        return {
            stratum: pd.DataFrame(
                {
                    label: comparison.histogram(g.values, self.scale, bins, weights=g.weights)
                    for label, g in groups.items()
                }
            ).T
            for stratum, groups in self.strata.items()
        }

    def compare(
        self,
        *,
        independent: bool = False,
        block_rows: int | None = None,
        resamples: int | None = None,
        seed: int = 0,
        track: Callable[[list[Any]], Iterable[Any]] = iter,
    ) -> pd.DataFrame:
        """A row for each pair of groups in a stratum, with its exact distance and MPAC.

        Pairs are tested only if the rows have blocks, or are declared ``independent``. Then
        ``noise`` is the mean distance after shuffling, and ``p_holm`` corrects for all the pairs.
        """
        pairs = [
            (stratum, *pair)
            for stratum, groups in self.strata.items()
            for pair in combinations(groups.items(), 2)
        ]
        has_blocks = pairs[0][1][1].blocks is not None
        designs = sum([independent, block_rows is not None, has_blocks])
        if designs > 1:
            raise ValueError("Choose one of --block, --block-rows and --independent.")
        if resamples and not designs:
            raise ValueError("--resamples needs --block, --block-rows or --independent.")
        if designs:
            resamples = resamples or comparison.resamples_for(len(pairs), ALPHA)

        rows, floors = [], []
        for stratum, (name_a, a), (name_b, b) in track(pairs):
            samples = a.values, b.values, self.scale
            weights: dict[str, Any] = {"a_weights": a.weights, "b_weights": b.weights}
            apart = comparison.distance(*samples, **weights)
            row = {"a": name_a, "b": name_b, "n_a": len(a.values), "n_b": len(b.values)}
            row |= {"distance": apart, "mpac": 1 - apart / self.scale.period}
            if resamples:
                blocks = _runs(a, b, block_rows) if block_rows else (a.blocks, b.blocks)
                test = comparison.permutation_test(
                    *samples,
                    n_resamples=resamples,
                    blocks=None if independent else blocks,
                    rng=seed,
                    **weights,
                )
                row |= {"blocks": test.n_blocks, "noise": test.noise, "p": test.pvalue}
                null = test.null_distribution
                floors.append(np.isclose(null, null.max()).mean())  # about the least p possible
            rows.append({self.within: stratum} | row if self.within else row)
        table = pd.DataFrame(rows)
        table.attrs["notes"] = []
        if designs:
            table["p_holm"] = comparison.holm(table["p"])
            if blind := ((np.array(floors) * len(pairs) >= ALPHA) & (table.p_holm >= ALPHA)).sum():
                table.attrs["notes"].append(
                    f"{blind:,} of {len(pairs):,} pairs have so few blocks or resamples that even "
                    f"a large difference may not bring p_holm under {ALPHA}."
                )
        return table


def read_groups(
    file: str | os.PathLike[str],
    value: str,
    by: Sequence[str],
    *,
    period: float | None = None,
    within: Sequence[str] = (),
    weight: str | None = None,
    block: Sequence[str] = (),
    only: Sequence[str] = (),
    missing: Sequence[str] = (),
    unit: str | None = None,
    wrap: bool = False,
    text: Sequence[str] = (),
    **reading: Any,
) -> Groups:
    """Read a file and split its ``value`` column into groups; the options are the command's.

    >>> import histsim as hs
    >>> file = hs.datasets.path("nyc_wind")
    >>> wind = read_groups(file, "wind_dir", ["origin"], period=360, missing=["0"])
    >>> wind.compare().round(2).head(1)
         a    b   n_a   n_b  distance  mpac
    0  EWR  JFK  7861  8342      7.09  0.98
    """
    labels, measured = [*by, *within, *block], [value, *filter(None, [weight])]
    if not by:
        raise ValueError("--by must name a column.")
    if len({*measured, *by, *within}) < len([*measured, *by, *within]) or {*measured} & {*block}:
        raise ValueError("--value, --weight, --by and --within must name different columns.")
    if unit not in (None, *UNITS):
        raise ValueError(f"--unit must be one of {', '.join(UNITS)}.")
    # A code such as 0 means "no reading" among the values, but is a fine label or weight.
    missing = [str(code).strip() for code in missing]
    words = [code for code in missing if not numeric_codes([code])]
    table = read_table(
        file, [*measured, *labels], only=True, text=[*labels, *text], missing=words, **reading
    )
    # The case of a compass point does not matter.
    notes = [note for note in table.attrs.pop("notes") if not note.startswith(f"Column {value!r}")]

    numbers = numeric_codes(missing)
    coded = table[value].isin([*missing, *numbers])
    readings = read_positions(table[value].mask(coded), period, wrap)
    unit = unit or next((u for u, p in UNITS.items() if abs(readings.period / p - 1) < 1e-3), "")
    scale = comparison.Circular(UNITS.get(unit, readings.period))
    values = readings.positions * (scale.period / readings.period)
    groups, strata = read_labels(table[list(by)]), read_labels(table[list(within)])
    blocks = table.groupby(list(block)).ngroup().to_numpy() if block else None

    faults = {f"without {' or '.join(by)}": groups.codes < 0}
    if only:
        chosen = [groups.names.index(_find_group(groups.names, name)) for name in only]
        faults["of other groups"] = ~np.isin(groups.codes, chosen)
    faults[f"with {value} coded {' or '.join(missing)}"] = coded.to_numpy()
    faults[f"without {value}"] = np.isnan(values)
    if within:
        faults[f"without {' or '.join(within)}"] = strata.codes < 0
    if blocks is not None:
        faults[f"without {' or '.join(block)}"] = np.isnan(blocks)
    weights = None
    if weight:
        weights = read_weights(
            table[weight].mask(table[weight].isin([n for n in numbers if n < 0]))
        )
        faults[f"with {weight} empty or 0"] = ~(weights > 0)
    usable, left_out = _sift(faults)

    _check_size(strata.codes[usable], groups.codes[usable], by)
    split = _split(values, weights, blocks, usable, strata, groups)
    present = {name for named in split.values() for name in named}
    if not only and (emptied := [name for name in groups.names if name not in present]):
        notes.append(f"No row is left for {listing(emptied)}.")
    if alone := [name for name, named in split.items() if len(named) < 2]:
        notes.append(f"Within {listing(alone)} there is one group only, and so no pair.")
        lone_groups = [group for name in alone for group in split.pop(name).values()]
        left_out["with no other group to compare"] = sum(len(g.values) for g in lone_groups)
    heading = " / ".join(within)
    heading = f"within {heading}" if heading in _COLUMNS else heading
    notes += readings.notes
    return Groups(split, scale, unit, " / ".join(by), heading, len(table), left_out, notes)


def _find_group(names: list[str], wanted: str) -> str:
    if wanted not in names:
        near = get_close_matches(wanted, names) or names
        raise ValueError(f"--only: there is no group {wanted!r}. Choose from {listing(near, 30)}.")
    return wanted


def _sift(faults: dict[str, np.ndarray]) -> tuple[np.ndarray, dict[str, int]]:
    """The rows without a fault, and the number of the others by their first fault."""
    usable, counts = np.array(True), {}
    for reason, fault in faults.items():
        if count := int((fault & usable).sum()):
            counts[reason] = count
        usable = usable & ~fault
    return usable, counts


def _split(
    values: np.ndarray,
    weights: np.ndarray | None,
    blocks: np.ndarray | None,
    usable: np.ndarray,
    strata: Labels,
    groups: Labels,
) -> dict[str, dict[str, Group]]:
    cells = strata.codes * len(groups.names) + groups.codes
    cells[(strata.codes < 0) | (groups.codes < 0)] = -1
    split: dict[str, dict[str, Group]] = {}
    for cell, members in sorted(pd.Series(cells).groupby(cells).indices.items()):
        places = np.flatnonzero(usable[members])
        if len(rows := members[places]):
            stratum, group = divmod(int(cell), len(groups.names))
            split.setdefault(strata.names[stratum], {})[groups.names[group]] = Group(
                values[rows],
                None if weights is None else weights[rows],
                None if blocks is None else blocks[rows],
                places,
            )
    return split


def _check_size(strata: np.ndarray, groups: np.ndarray, by: Sequence[str]) -> None:
    sizes = pd.Series(groups).groupby(strata).nunique()
    if sizes.empty or sizes.max() < 2:
        raise ValueError(
            f"There is nothing to compare: {listing(by)} must give two or more groups with values "
            "(inside one --within label, if that is used)."
        )
    if sizes.max() > MAX_GROUPS:
        raise ValueError(f"{listing(by)} gives {sizes.max():,} groups; the limit is {MAX_GROUPS}.")
    if (pairs := sum(comb(size, 2) for size in sizes)) > MAX_PAIRS:
        raise ValueError(f"That makes {pairs:,} pairs of groups; the limit is {MAX_PAIRS:,}.")


def _runs(a: Group, b: Group, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Blocks of consecutive rows. Series of one length may share their days, so they are paired."""
    first, second = a.places // length, b.places // length
    return first, second if abs(first[-1] - second[-1]) <= 1 else second + first[-1] + 1
