"""Calling anyone's measure, and learning its habits from made-up histograms before it is tried."""

from collections.abc import Collection
from itertools import product
from math import isqrt
from traceback import extract_tb

import numpy as np
from numpy.typing import NDArray

from histsim.settings import SettingError
from histsim.study.circular.resampling import Counts, Score
from histsim.study.circular.samples import shares

AT_ONCE = 2**24  # pairs times bins, since a measure may well make an array of that shape
Scores = NDArray[np.float64]


class Entrant:
    """A measure at one number of bins, which may be cut open at any of the edges ``origins``.

    ``symmetric`` and ``minds_origin`` say which work can be spared. Scores tie if they differ by
    at most ``relative`` times their size, plus ``absolute``.
    """

    def __init__(self, name: str, measure: Score, n_bins: int, origins: Collection[int]) -> None:
        self.name, self.measure = name, measure
        made_up = _made_up(n_bins)
        same = np.isclose(shares(made_up)[:, None], shares(made_up)).all(axis=2)
        with np.errstate(all="ignore"):
            scores = self._call(made_up, made_up)
            # Between equal histograms, a square root or a division may blow rounding up.
            usual = np.ma.masked_where(same | ~np.isfinite(scores), scores)
            self._lead = _usual_lead(usual)
            self.symmetric = self._agree(usual, scores.T)
            turned = (np.roll(made_up, -edge, axis=1) for edge in origins if edge)
            self.minds_origin = not all(self._agree(usual, self._call(H, H)) for H in turned)
            self._check_pairwise(usual, made_up)
        self._check_direction(scores)
        # A score that should be 0 may come out as 1e-16, or as the square of that. Scores in
        # between are no such noise: that measure keeps its digits however small, as exp(-x) does.
        sizes = abs(usual.compressed())
        graded = ((sizes > 1e-25 * self._lead) & (sizes < 1e-19 * self._lead)).any()
        graded |= self._lead < 1e-19 * sizes.max(initial=0)
        self.relative, self.absolute = (1e-10, 0.0) if graded else (1e-14, 1e-11 * self._lead)

    def scores(self, H: Counts, G: Counts) -> Scores:
        """``measure(H, G)``, in blocks that fit in memory."""
        scores, side = np.empty((len(H), len(G))), isqrt(AT_ONCE // H.shape[1])
        for i, j in product(range(0, len(H), side), range(0, len(G), side)):
            rows, columns = slice(i, i + side), slice(j, j + side)
            scores[rows, columns] = self._call(H[rows], G[columns])
        if np.isnan(scores).any():
            raise self._fault("gave NaN. Some bins may be empty, and two histograms may be equal.")
        return scores

    def _call(self, H: Counts, G: Counts) -> Scores:
        """The measure gets floats of its own, so it may smooth or divide them in place."""
        try:
            given = np.asarray(self.measure(H.astype(float), G.astype(float)))
            scores = given.astype(float, casting="same_kind", copy=False)
        except Exception as error:
            frames = extract_tb(error.__traceback__)[1:2]
            where = "".join(f" in line {frame.lineno}, `{frame.line}`" for frame in frames)
            problem = f"failed with {error!r}{where}. It gets two tables of counts, as floats."
            raise self._fault(problem) from None
        if scores.shape != (len(H), len(G)):
            raise self._fault(
                f"gave the shape {scores.shape}. A measure gives a number for every row of H with "
                f"every row of G, here in the shape {len(H), len(G)}."
            )
        if given.dtype.kind == "f" and given.dtype.itemsize < 8:
            raise self._fault(f"gave {given.dtype}, whose rounding would decide ties. Use float64.")
        return scores

    def _agree(self, usual: np.ma.MaskedArray, scores: Scores) -> bool:
        return bool(np.isclose(scores, usual.data, 1e-9, 1e-6 * self._lead)[~usual.mask].all())

    def _check_pairwise(self, usual: np.ma.MaskedArray, made_up: Counts) -> None:
        rows, columns = slice(None, 4, -1), slice(3, None)
        if not self._agree(usual[rows, columns], self._call(made_up[rows], made_up[columns])):
            raise self._fault(
                "gave two histograms another score when it was called again among other rows. "
                "A score must depend on its pair alone: not on chance, nor on the other rows."
            )

    def _check_direction(self, scores: Scores) -> None:
        own = scores.diagonal()[:, None]
        if (scores > own).sum() > 3 * (scores < own).sum() + len(scores):
            raise self._fault(
                "ranks a sample's own copy last or nearly so, as a distance does. A measure "
                "scores higher for histograms that are more alike, so return minus the distance."
            )

    def _fault(self, problem: str) -> SettingError:
        return SettingError("measures", f"{self.name} {problem}")


def _made_up(n_bins: int) -> Counts:
    """Histograms from sparse to full, and from flat to sharply peaked."""
    rng, angles = np.random.default_rng(0), 2 * np.pi * np.arange(n_bins) / n_bins
    rows = []
    for size, sharpness in product([2, 3, 5, 10, 30, 100, 1000], [0, 1, 4]):
        heights = np.exp(sharpness * np.cos(angles - rng.uniform(0, 2 * np.pi)))
        rows.append(np.bincount(rng.choice(n_bins, size, p=heights / heights.sum()), None, n_bins))
    return np.array(rows)


def _usual_lead(usual: np.ma.MaskedArray) -> float:
    """How far a row's best score usually lies above its middle one: the measure's own scale."""
    leads = (usual.max(axis=1) - np.ma.median(usual, axis=1)).compressed()
    return float(np.median(leads)) if len(leads) else 0.0
