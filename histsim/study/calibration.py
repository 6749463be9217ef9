"""The bookkeeping of simulated tests, and Watson's U² as a yardstick. Directions are in degrees.

A *design* draws the rows of two groups for one trial.
"""

import warnings
from collections.abc import Callable, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from histsim.comparison import Circular, permutation_test
from histsim.comparison.blocks import block_labels
from histsim.comparison.significance import TooFewBlocks

Rows = dict[str, np.ndarray]  # the column "direction", and perhaps "block" or "weight"
Design = Callable[[np.random.Generator], list[Rows]]


def outcomes(designs: Mapping[Any, Design], trials: int, seed: int) -> pd.DataFrame:
    """What `permutation_test` gives for each trial of each design, which the index names."""
    found = {}
    for number, (name, design) in enumerate(designs.items()):
        rng = np.random.default_rng([seed, number])  # so that two calls can test the same draws
        groups = [rows for _ in range(trials) for rows in design(rng)]
        if blocks := [rows["block"] for rows in groups if "block" in rows]:
            labels = block_labels(pd.DataFrame(np.concatenate(blocks)))  # once, as in the command
            each = np.split(labels, np.cumsum([*map(len, blocks)])[:-1])
            groups = [rows | {"block": own} for rows, own in zip(groups, each, strict=True)]
        with warnings.catch_warnings(action="ignore", category=TooFewBlocks):
            rows = [*map(_tested, groups[::2], groups[1::2], repeat(rng))]
        found[name] = pd.DataFrame(rows, columns=["distance", "noise", "p", "watson"])
    return pd.concat(found).droplevel(-1)


def _tested(a: Rows, b: Rows, rng: np.random.Generator) -> tuple[float, ...]:
    given: dict[str, Any] = {"a_weights": a.get("weight"), "b_weights": b.get("weight")}
    given |= {"blocks": (a["block"], b["block"]) if "block" in a else None, "nan_policy": "omit"}
    pair = a["direction"], b["direction"]
    test = permutation_test(*pair, Circular(360), n_resamples=199, rng=rng, **given)
    return test.statistic, test.noise, test.pvalue, watson_u2(*pair)[1] if len(a) == 1 else np.nan


def watson_u2(a: ArrayLike, b: ArrayLike) -> tuple[float, float]:
    """Watson's two-sample U², and its p-value for large samples without ties.

    With d the difference of the cumulative shares at each of the N pooled values,
    ``U² = n_a n_b / N * var(d)``. Watson (1962), Biometrika 49, 57-63.

    >>> [round(x, 3) for x in watson_u2([10, 20, 30, 40], [100, 110, 120, 130])]
    [0.188, 0.049]
    """
    a, b = (np.sort(Circular(360).wrap(sample)) for sample in (a, b))
    pooled = np.append(a, b)
    levels = a.searchsorted(pooled, "right") / len(a) - b.searchsorted(pooled, "right") / len(b)
    statistic = float(len(a) * len(b) / len(pooled) * levels.var())
    return statistic, float(special.kolmogorov(np.pi * np.sqrt(statistic)))
