"""Simulations that show how far the permutation test and the distance can be trusted.

Directions are in degrees. Each function returns a table, and gives the same one for the same seed.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import signal, special

from histsim.comparison import Circular, distance, holm, permutation_test

COMPASS = Circular(360)
ALPHA = 0.05
RESAMPLES = 199  # so that a p-value can be exactly 0.05

# A mixture of von Mises peaks: (share, direction, concentration) for each.
Peaks = list[tuple[float, float, float]]
ONE_PEAK: Peaks = [(1, 0, 2)]
DIFFERENCES: dict[str, tuple[Peaks, Peaks]] = {
    "none": (ONE_PEAK, ONE_PEAK),
    "peak turned by 25°": (ONE_PEAK, [(1, 25, 2)]),
    "peak wider": (ONE_PEAK, [(1, 0, 1)]),
    "a fifth moved to the far side": (ONE_PEAK, [(0.8, 0, 2), (0.2, 180, 8)]),
    "a third drawn into a spike": (ONE_PEAK, [(2 / 3, 0, 2), (1 / 3, 0, 200)]),
    "opposite peaks turned by 30°": ([(0.5, 0, 8), (0.5, 180, 8)], [(0.5, 30, 8), (0.5, 210, 8)]),
    "flat against a faint peak": ([(1, 0, 0)], [(1, 0, 0.7)]),
}


def watson_u2(a: ArrayLike, b: ArrayLike, scale: Circular = COMPASS) -> tuple[float, float]:
    """Watson's two-sample U², and its p-value for large samples without ties.

    With d the difference of the cumulative shares at each of the N pooled values,
    ``U² = n_a n_b / N * var(d)``. Watson (1962), Biometrika 49, 57-63.

    >>> [round(x, 3) for x in watson_u2([10, 20, 30, 40], [100, 110, 120, 130])]
    [0.188, 0.049]
    """
    a, b = np.sort(scale.wrap(a)), np.sort(scale.wrap(b))
    pooled = np.append(a, b)
    levels = a.searchsorted(pooled, "right") / len(a) - b.searchsorted(pooled, "right") / len(b)
    statistic = float(len(a) * len(b) / len(pooled) * levels.var())
    return statistic, float(special.kolmogorov(np.pi * np.sqrt(statistic)))


def level_with_ties(trials: int, size: int, seed: int) -> pd.DataFrame:
    """False rejections, in %, of two samples from one peak, read ever more coarsely."""
    rng = np.random.default_rng(seed)

    def trial(step: float) -> dict[str, bool]:
        a, b = (np.round(_draw(ONE_PEAK, size, rng) / step) * step for _ in range(2))
        result = permutation_test(a, b, COMPASS, n_resamples=RESAMPLES, rng=rng)
        larger = int(np.sum(result.null_distribution > result.statistic + 1e-9))
        return {
            "permutation test": result.pvalue <= ALPHA,
            "if ties were not counted": (larger + 1) / (RESAMPLES + 1) <= ALPHA,
            "Watson's U²": watson_u2(a, b)[1] <= ALPHA,
        }

    return _percentages(trial, {f"steps of {step}°": step for step in (1, 10, 45, 90)}, trials)


def level_in_series(wind: pd.Series, trials: int, seed: int) -> pd.DataFrame:
    """False rejections, in %, on hourly series, by the length of the blocks that are permuted.

    The simulated series are unrelated, 60 days each. The real ones are ten six-day stretches
    each, drawn at random from ``wind``: one station's hourly directions, with NaN for no reading.
    """
    rng = np.random.default_rng(seed)
    stretches = wind.to_numpy()[: len(wind) // 144 * 144].reshape(-1, 144)

    def trial(hours: int) -> dict[str, bool]:
        blocks = np.arange(2 * 1440).reshape(2, -1) // hours
        simulated = _bearing(_weather(rng)), _bearing(_weather(rng))
        real = rng.choice(stretches, 20, replace=False).reshape(2, -1)
        return {
            name: _rejects(a, b, rng, blocks=tuple(blocks), nan_policy="omit")
            for name, (a, b) in (("simulated", simulated), ("real", real))
        }

    lengths = {"rows": 1, "6 hours": 6, "1 day": 24, "3 days": 72, "6 days": 144}
    return _percentages(trial, lengths, trials)


def shared_weather(trials: int, seed: int) -> pd.DataFrame:
    """Rejections, in %, for two stations under the same weather, with six-day blocks."""
    rng = np.random.default_rng(seed)
    days = np.arange(1440) // 144

    def trial(turn: float) -> dict[str, bool]:
        weather = _weather(rng)
        a, b = (_bearing(weather + 0.3 * _weather(rng, steady=0)) for _ in range(2))
        return {
            "swapped in pairs": _rejects(a, b + turn, rng, blocks=(days, days)),
            "shuffled freely": _rejects(a, b + turn, rng, blocks=(days, -1 - days)),
        }

    return _percentages(trial, {"no difference": 0, "one vane turned by 10°": 10}, trials)


def power(trials: int, size: int, seed: int) -> pd.DataFrame:
    """Rejections, in %, by both tests on the same samples, for each of `DIFFERENCES`."""
    rng = np.random.default_rng(seed)

    def trial(shapes: tuple[Peaks, Peaks]) -> dict[str, bool]:
        a, b = (_draw(peaks, size, rng) for peaks in shapes)
        return {"permutation test": _rejects(a, b, rng), "Watson's U²": watson_u2(a, b)[1] <= ALPHA}

    return _percentages(trial, DIFFERENCES, trials)


def bias(trials: int, seed: int) -> pd.DataFrame:
    """The true distance between a peak and its turned copy, its mean estimate, and mean noise."""
    rng = np.random.default_rng(seed)
    rows = []
    for turn in 0, 5, 20:
        for size in 25, 100, 400, 1600:
            pairs = [_turned_pair(turn, size, rng) for _ in range(trials)]
            tests = [permutation_test(*pair, COMPASS, n_resamples=9, rng=rng) for pair in pairs]
            estimate, noise = np.mean([(test.statistic, test.noise) for test in tests], axis=0)
            rows.append((turn, size, _true_distance(turn), estimate, noise))
    return pd.DataFrame(rows, columns=["turn", "size", "true", "estimate", "noise"])


def bootstrap_coverage(trials: int, size: int, seed: int) -> pd.DataFrame:
    """How often, in %, a 95% percentile bootstrap interval holds the true distance."""
    rng = np.random.default_rng(seed)

    def trial(turn: float) -> dict[str, bool]:
        a, b = _turned_pair(turn, size, rng)
        redrawn = zip(*(rng.choice(x, (RESAMPLES, size)) for x in (a, b)), strict=True)
        low, high = np.quantile([distance(x, y, COMPASS) for x, y in redrawn], [0.025, 0.975])
        truth = _true_distance(turn)
        return {"holds the truth": low <= truth <= high, "lies above it": truth < low}

    return _percentages(trial, {f"turned by {turn}°": turn for turn in (5, 40)}, trials)


def false_alarms(trials: int, seed: int) -> pd.DataFrame:
    """How often, in %, any pair among groups from one distribution is called different."""
    rng = np.random.default_rng(seed)

    def trial(groups: int) -> dict[str, bool]:
        pairs = combinations([_draw(ONE_PEAK, 20, rng) for _ in range(groups)], 2)
        tests = [permutation_test(*pair, COMPASS, n_resamples=599, rng=rng) for pair in pairs]
        pvalues = [test.pvalue for test in tests]
        return {"uncorrected": min(pvalues) <= ALPHA, "Holm": holm(pvalues).min() <= ALPHA}

    return _percentages(trial, {"3 groups, 3 pairs": 3, "6 groups, 15 pairs": 6}, trials)


def _percentages(trial: Callable[[Any], dict], settings: dict, trials: int) -> pd.DataFrame:
    rates = {
        label: pd.DataFrame([trial(setting) for _ in range(trials)]).mean()
        for label, setting in settings.items()
    }
    return 100 * pd.DataFrame(rates).T


def _rejects(a: np.ndarray, b: np.ndarray, rng: np.random.Generator, **options: Any) -> bool:
    result = permutation_test(a, b, COMPASS, n_resamples=RESAMPLES, rng=rng, **options)
    return result.pvalue <= ALPHA


def _draw(peaks: Peaks, size: int, rng: np.random.Generator) -> np.ndarray:
    shares, directions, concentrations = np.transpose(peaks)
    chosen = rng.choice(len(peaks), size, p=shares)
    return directions[chosen] + np.degrees(rng.vonmises(0, concentrations[chosen]))


def _turned_pair(turn: float, size: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return _draw(ONE_PEAK, size, rng), _draw(ONE_PEAK, size, rng) + turn


def _true_distance(turn: float) -> float:
    """A little under the turn, since some mass has a shorter way round the back."""
    grid = np.arange(3600) / 10
    density = np.exp(ONE_PEAK[0][2] * np.cos(np.radians(grid)))
    return distance(grid, grid + turn, COMPASS, a_weights=density, b_weights=density)


def _weather(rng: np.random.Generator, steady: float = 0.7, memory: float = 0.9) -> np.ndarray:
    """60 days of hourly wind vectors: a steady part, and gusts that keep ``memory`` of the last."""
    shocks = rng.normal(size=1440) + 1j * rng.normal(size=1440)
    shocks[1:] *= np.sqrt(1 - memory**2)
    return steady + signal.lfilter([1], [1, -memory], shocks)


def _bearing(vectors: np.ndarray) -> np.ndarray:
    return np.round(np.angle(vectors, deg=True), -1)
