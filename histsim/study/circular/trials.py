"""The loops of the circular fair test: every measure on every task, under every choice."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from itertools import cycle

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter

from histsim.study.circular.entrants import Entrant
from histsim.study.circular.resampling import Counts, Score
from histsim.study.circular.retrieval import Searches
from histsim.study.circular.sampling import Samples

CHOICES = ["task", "start", "readings", "draw", "bins", "edges"]
REPEATS = ["draw", "origin"]  # choices that differ only in these share one vote
NO_DRAW = "none"
Tasks = Mapping[str, Mapping[str, Samples]]
Found = dict[tuple[str, float], np.ndarray]  # for each measure and blur, origins by units


@dataclass(frozen=True)
class Results:
    """The per cent found of each unit (a column), by each measure under each choice (a row)."""

    tried: pd.DataFrame  # at each blur, and averaged over the origins
    by_origin: dict[str, pd.DataFrame]  # for the measures that mind it; an origin is in degrees
    is_copy: pd.Series  # for each choice, whether an earlier one gave the same histograms
    origins: int

    def once(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that are no copies. One with chosen bins is a copy if all its bins are."""
        shared = [level for level in CHOICES if level in table.index.names]
        copy = self.is_copy.groupby(shared).all()
        choices = pd.MultiIndex.from_frame(table.index.to_frame()[shared])
        return table[~copy.reindex(choices).to_numpy()]

    def gain(self, scores: pd.DataFrame, name: str, rival: str) -> pd.DataFrame:
        """One measure's ``scores`` less another's; at each origin, if either minds it.

        Scores with chosen bins are averages over the origins.
        """
        by_origin = self.by_origin if "bins" in scores.index.names else {}
        sides = [by_origin.get(each, scores.xs(each)) for each in (name, rival)]
        index = max((side.index for side in sides), key=lambda index: index.nlevels)
        ours, theirs = (
            side.reindex(index.droplevel(index.names[side.index.nlevels :])).set_axis(index)
            for side in sides
        )
        return self.once(ours - theirs)

    def at_origin(self, table: pd.DataFrame, task: str, origin: int) -> pd.DataFrame:
        """A task's rows for one of the equally spaced origins, moved back to its bin's edge."""
        bins, degrees, tasks = map(table.index.get_level_values, ("bins", "origin", "task"))
        wanted = _degrees(origin * bins.to_numpy() // self.origins, bins.to_numpy())
        return table[(tasks == task) & (degrees == wanted)]


def run(
    field: Mapping[str, Score],
    tasks: Tasks,
    under_each_choice: Callable[[Samples], Iterable[tuple[tuple, Counts]]],
    blurs: Mapping[str, Sequence[float]],
    origins: int,
) -> Results:
    """Make every search with every measure. Those named in ``blurs`` get smoothed histograms."""

    @cache
    def edges(n_bins: int) -> list[int]:
        return sorted({origin * n_bins // origins for origin in range(origins)})

    @cache
    def entrant(name: str, n_bins: int) -> Entrant:
        return Entrant(name, field[name], n_bins, edges(n_bins))

    def at_each_origin(name: str, counts: Counts, searches: Searches) -> np.ndarray:
        """A row for each origin, or one for all."""
        n_bins = counts.shape[1]
        each, twice = entrant(name, n_bins), np.hstack([counts, counts])
        starts = edges(n_bins) if each.minds_origin else [0]
        return np.array([searches.per_cent_found(each, twice[:, e : e + n_bins]) for e in starts])

    def every_measure(counts: Counts, searches: Searches) -> Found:
        smoothed = cache(lambda blur: gaussian_filter(counts, (0, blur), mode="wrap"))
        runs = ((name, blur) for name in field for blur in blurs.get(name, [0.0]))
        return {(name, blur): at_each_origin(name, smoothed(blur), searches) for name, blur in runs}

    found: dict[tuple, Found] = {}
    units, is_copy = {}, {}
    for task, starts in tasks.items():
        seen: dict[bytes, Found] = {}
        for start, samples in starts.items():
            searches = Searches(samples.labels)
            units[task] = searches.units
            for choice, counts in under_each_choice(samples):
                # Moved edges may only hand every reading on to the bin before.
                digest, turned = _digest(counts), _digest(np.roll(counts, 1, axis=1))
                earlier = seen.get(digest) or seen.get(turned)
                is_copy[task, start, *choice] = earlier is not None
                seen[digest] = earlier or every_measure(counts, searches)
                found[task, start, *choice] = seen[digest]

    means = {
        (*measure, *choice): rows.mean(axis=0)
        for choice, each in found.items()
        for measure, rows in each.items()
    }
    by_origin = {
        name: _table(_by_origin(found, name, edges), [*CHOICES, "origin"], units)
        for name in field
        if name not in blurs and any(len(each[name, 0.0]) > 1 for each in found.values())
    }
    tried = _table(means, ["measure", "blur", *CHOICES], units)
    return Results(tried, by_origin, pd.Series(is_copy).rename_axis(CHOICES), origins)


def _by_origin(
    found: dict[tuple, Found], name: str, edges: Callable[[int], list[int]]
) -> dict[tuple, np.ndarray]:
    """A measure's row for each choice and origin, also at bins where one row serves for all."""
    by_origin: dict[tuple, np.ndarray] = {}
    for choice, each in found.items():
        n_bins = choice[CHOICES.index("bins")]
        degrees = _degrees(np.array(edges(n_bins)), n_bins)
        by_origin |= {(*choice, at): row for at, row in zip(degrees, cycle(each[name, 0.0]))}
    return by_origin


def _degrees(edge: np.ndarray, n_bins: np.ndarray | int) -> np.ndarray:
    return np.round(360 * edge / n_bins, 2)


def _digest(counts: Counts) -> bytes:
    return sha256(counts.tobytes()).digest()


def _table(rows: dict[tuple, np.ndarray], levels: list[str], units: dict) -> pd.DataFrame:
    """Each task's rows, under its own units."""
    parts, at = [], levels.index("task")
    for task, columns in units.items():
        if own := {key: row for key, row in rows.items() if key[at] == task}:
            index = pd.MultiIndex.from_tuples(list(own), names=levels)
            parts.append(pd.DataFrame(np.array(list(own.values())), index, columns))
    return pd.concat(parts).rename_axis(columns=None)
