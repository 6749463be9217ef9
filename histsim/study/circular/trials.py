"""The loops of the circular fair test: every measure on every task, under every choice."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from histsim.study.circular.resampling import Counts, Score
from histsim.study.circular.retrieval import all_scores

CHOICES = ["task", "start", "readings", "bins", "edges"]
Tasks = Mapping[str, Mapping[str, pd.DataFrame]]


def numbered(readings: pd.DataFrame) -> pd.DataFrame:
    """The readings, each with the number of its ``sample``."""
    return readings.assign(sample=readings.groupby(["source", "unit"]).ngroup())


def smaller_samples(
    readings: pd.DataFrame, sizes: Sequence[int], rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """For each size, so many readings of each sample, drawn at random."""
    samples = readings.sample(frac=1, random_state=rng).groupby("sample")
    if "weight" not in readings:
        return {str(size): samples.head(size) for size in sizes if size < samples.size().max()}
    # A weighted row stands for many readings, so it may be drawn again.
    draw = partial(samples.sample, replace=True, weights="weight", random_state=rng)
    return {str(size): draw(size).drop(columns="weight") for size in sizes}


def run(
    field: Mapping[str, Score],
    tasks: Tasks,
    choices: Callable[[str, pd.DataFrame], Iterator[tuple[tuple, Counts]]],
    found: Callable[[NDArray, NDArray], NDArray],
    blurs: Mapping[str, Sequence[float]],
    origins: int,
    turned: Collection[str],
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The per cent ``found`` of each unit (a column) under each choice; and also by origin.

    Only the measures in ``turned`` are run at more than one origin.
    """
    results, by_origin = {}, {}
    for task, starts in tasks.items():
        for start, readings in starts.items():
            readings = numbered(readings)
            searches = list(_searches(readings))
            for choice, counts in choices(task, readings):
                for name, measure in field.items():
                    score = partial(_per_cent_found, name, measure, searches, found)
                    edges = [origin * counts.shape[1] // origins for origin in range(origins)]
                    edges = edges if name in turned else [0] * origins
                    for blur in blurs.get(name, [0]):
                        table = gaussian_filter(1.0 * counts, (0, blur), mode="wrap")
                        at = {edge: score(np.roll(table, -edge, axis=1)) for edge in set(edges)}
                        rows = np.array([at[edge] for edge in edges])
                        results[name, blur, task, start, *choice] = rows.mean(axis=0)
                    by_origin[name, task, start, *choice] = pd.DataFrame(rows)
    index = pd.MultiIndex.from_tuples(results, names=["measure", "blur", *CHOICES])
    tried = pd.DataFrame([dict(enumerate(units)) for units in results.values()], index)
    return tried, pd.concat(by_origin, names=["measure", *CHOICES, "origin"])


def _searches(readings: pd.DataFrame) -> Iterator[tuple[NDArray, ...]]:
    """For each source: the samples that are sought there, its own, and the right one for each."""
    samples = readings.groupby("sample")[["unit", "source"]].first()
    units, sources = (pd.factorize(samples[name], sort=True)[0] for name in samples)
    for here in (sources == each for each in np.unique(sources)):
        sought = ~here & np.isin(units, units[here])
        right = pd.Index(units[here]).get_indexer(units[sought])
        yield np.flatnonzero(sought), np.flatnonzero(here), right, units[sought]


def _per_cent_found(
    name: str, measure: Score, searches: list, found: Callable, counts: Counts
) -> NDArray:
    credit = [
        found(all_scores(name, measure, counts[sought], counts[candidates]), right)
        for sought, candidates, right, _ in searches
    ]
    units = np.concatenate([units for *_, units in searches])
    return 100 * np.bincount(units, np.concatenate(credit)) / np.bincount(units)
