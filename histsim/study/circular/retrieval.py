"""All the searches of a task at once: each sample, sought at every other source of its unit."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.jit import kernel
from histsim.study.circular.entrants import Entrant
from histsim.study.circular.resampling import Counts

FEWEST_COLUMNS = 64  # smaller sources share a call of the measure


class Searches:
    """The searches among samples with these ``labels``, which are sorted by source and unit.

    A source with one unit offers no choice, so nothing is sought there. ``units`` are those that
    are sought somewhere, and ``guessing`` is the per cent of them that a blind choice finds.
    """

    def __init__(self, labels: pd.MultiIndex) -> None:
        source, unit = labels.codes
        candidates = np.bincount(source)
        self._bounds = np.append(0, np.cumsum(candidates))
        sample_of = np.full(labels.levshape, -1)
        sample_of[source, unit] = np.arange(len(labels))
        # For each sample and source, the right answer there, or -1 if it is not sought there.
        self._right = np.ascontiguousarray(sample_of[:, unit].T)
        self._right[np.arange(len(labels)), source] = -1
        self._right[:, candidates == 1] = -1
        sought = self._right >= 0
        self.count, self._unit = int(sought.sum()), unit.astype(np.intp)
        self._searches = np.bincount(unit, sought.sum(axis=1))
        self.units = labels.levels[1][self._searches > 0]
        self.guessing = float(self._per_cent(sought @ (1 / candidates)).mean())
        needed = sought[:, source]
        self._calls = {False: self._plan(needed), True: self._plan(np.triu(needed | needed.T))}

    def per_cent_found(self, entrant: Entrant, counts: Counts) -> NDArray[np.float64]:
        """For each of the ``units``, over all the searches for it."""
        scores = np.empty((len(counts), len(counts)))
        for rows, columns in self._calls[entrant.symmetric]:
            scores[rows, columns] = block = entrant.scores(counts[rows], counts[columns])
            if entrant.symmetric:
                scores[columns, rows] = block.T
        ties = entrant.relative, entrant.absolute
        return self._per_cent(_credit(scores, self._right, self._bounds, *ties))

    def _per_cent(self, credit: NDArray) -> NDArray[np.float64]:
        sought = self._searches > 0
        return 100 * np.bincount(self._unit, credit)[sought] / self._searches[sought]

    def _plan(self, needed: NDArray) -> list[tuple[NDArray | slice, slice]]:
        """Rows and columns that cover the needed pairs, with the columns in whole sources."""
        calls, first = [], 0
        for end in self._bounds[1:]:
            columns = first + np.flatnonzero(needed[:, first:end].any(axis=0))
            if len(columns) >= FEWEST_COLUMNS or (len(columns) and end == len(needed)):
                rows = np.flatnonzero(needed[:, columns].any(axis=1))
                unbroken = rows[-1] - rows[0] < len(rows)  # a slice is faster to fill
                calls.append((_span(rows) if unbroken else rows, _span(columns)))
                first = end
        return calls


def _span(positions: NDArray) -> slice:
    return slice(positions[0], positions[-1] + 1)


@kernel(fastmath={"nnan", "nsz"})
def _credit(
    scores: np.ndarray, right: np.ndarray, bounds: np.ndarray, relative: float, absolute: float
) -> np.ndarray:
    """For each sample, the sum over its searches of 1/k, if k tie for the top and one is right."""
    credit = np.zeros(len(scores))
    for sample in range(len(scores)):
        for source in range(right.shape[1]):
            if right[sample, source] >= 0:
                candidates = scores[sample, bounds[source] : bounds[source + 1]]
                least = -np.inf
                for score in candidates:
                    least = max(least, score)
                if np.isfinite(least):
                    least -= relative * abs(least) + absolute
                if scores[sample, right[sample, source]] >= least:
                    credit[sample] += 1 / np.count_nonzero(candidates >= least)
    return credit
