"""A task's readings as numbered samples, and smaller samples drawn from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

# In turns. A reading that was rounded to just below a bin's edge, such as 0.083333, lies on it.
NUDGE = 2.0**-20


class Samples:
    """From a row for each reading, with its ``unit``, ``source``, ``place`` and any ``weight``.

    ``labels`` has the source and unit of each sample, and ``sizes`` its number of readings.
    ``readings`` has the ``sample``, ``place`` and ``weight`` of each row. If the weights are whole
    numbers (``counted``), a row stands for so many readings. If not, a row is one reading.
    """

    def __init__(self, readings: pd.DataFrame) -> None:
        by_sample = readings.groupby(["source", "unit"])
        self.labels = by_sample.size().index
        place, weight = (readings.place + NUDGE).round(9) % 1, 1.0 * readings.get("weight", 1)
        rows = pd.DataFrame({"sample": by_sample.ngroup(), "place": place, "weight": weight})
        self.counted = bool((rows.weight % 1 == 0).all() and rows.weight.sum() < 2**53)
        if self.counted:
            rows = rows.groupby(["sample", "place"], as_index=False).sum()
        self.readings = rows = rows.sort_values(list(rows), ignore_index=True)
        stands_for = rows.weight.to_numpy(np.int64) if self.counted else np.ones(len(rows), int)
        self._ends = np.cumsum(stands_for)
        self.sizes = np.bincount(rows["sample"], stands_for).astype(np.int64)
        self._order = self._by_content()

    @property
    def step(self) -> float:
        """The least way between two places, in turns."""
        return float(np.diff(np.unique(self.readings.place)).min(initial=1))

    def draw(self, size: int, seed: Sequence[int]) -> pd.DataFrame:
        """``size`` of each sample's readings, none of them twice; or all, if it has no more."""
        rng = np.random.default_rng([size, *seed])
        firsts = np.cumsum(self.sizes) - self.sizes
        chosen = [
            first
            + (rng.choice(n, size, replace=False, shuffle=False) if n > size else np.arange(n))
            for first, n in zip(firsts[self._order], self.sizes[self._order], strict=True)
        ]
        rows = self.readings.iloc[np.searchsorted(self._ends, np.concatenate(chosen), "right")]
        return rows.assign(weight=1.0) if self.counted else rows

    def _by_content(self) -> np.ndarray:
        """The samples in an order that no name affects, nor the order of the rows, nor the unit."""
        ranks = self.readings[["place", "weight"]].rank(method="dense")
        starts = np.flatnonzero(np.diff(self.readings["sample"])) + 1
        contents = [part.tobytes() for part in np.split(ranks.to_numpy(">i8"), starts)]
        rank = _ranks(contents)
        # Equal samples are told apart by the other samples of their source, and of their unit.
        keys = []
        for codes in self.labels.codes:
            kin = rank[np.lexsort([rank, codes])].astype(">i8")
            groups = np.split(kin, np.cumsum(np.bincount(codes))[:-1])
            keys.append(_ranks([group.tobytes() for group in groups])[codes])
        return np.lexsort([*keys, rank])


def _ranks(texts: list[bytes]) -> np.ndarray:
    return np.unique(np.array(texts, object), return_inverse=True)[1]
