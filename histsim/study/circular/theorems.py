"""The paper's theorems, checked on every case of a small scale."""

from itertools import combinations_with_replacement
from math import comb

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from histsim.checks import check_count
from histsim.comparison import Circular, pairwise
from histsim.comparison.lukasiewicz import conjunction
from histsim.study.circular.samples import MEASURES

MAX_HISTOGRAMS = 1_500
_ROUNDING = 1e-12


def violations(similarity: NDArray[np.float64]) -> dict[str, int]:
    """How many cases of a square matrix break each axiom of the paper's Definition 6.

    >>> violations(np.array([[1, 1, 0], [1, 1, 1], [0, 1, 1]]))["not transitive"]
    2
    """
    truth = similarity.clip(0, 1)
    chains = (conjunction(truth[:, [y]], truth[[y]]) for y in range(len(truth)))
    return {
        "triples": len(similarity) ** 3,
        "negative": int((similarity < 0).sum()),
        "not reflexive": int((abs(similarity.diagonal() - 1) > _ROUNDING).sum()),
        "not symmetric": int((abs(similarity - similarity.T) > _ROUNDING).sum()),
        "not transitive": sum(int((chain > similarity + _ROUNDING).sum()) for chain in chains),
    }


def check_modulo_similarity(largest_m: int) -> pd.DataFrame:
    """Theorem 1, on all triples of values on each circle of up to ``largest_m`` values."""
    check_count(largest_m, "largest_circle", 360)
    circles = (np.arange(1, m + 1) for m in range(1, largest_m + 1))
    cases = [violations(Circular(len(x)).similarity(x[:, None], x)) for x in circles]
    return pd.DataFrame(cases).sum().to_frame("modulo similarity").T


def check_mpac(largest_m: int, largest_n: int) -> pd.DataFrame:
    """Theorems 2 and 3, and transitivity, on all samples of up to n values from up to m."""
    check_count(largest_m, "largest_scale")
    check_count(largest_n, "largest_sample")
    tables = [_all_histograms(m, largest_n) for m in range(largest_m, 0, -1)]
    totals = {
        f"{scale} MPAC": pd.DataFrame(
            [violations(pairwise(H, H.copy(), name)) for H in tables]
        ).sum()
        for scale, name in MEASURES.items()
    }
    return pd.DataFrame(totals).T


def _all_histograms(m: int, largest_n: int) -> NDArray[np.intp]:
    if comb(m + largest_n, m) > MAX_HISTOGRAMS:
        raise ValueError(
            f"Samples of up to {largest_n} values from {m} give over {MAX_HISTOGRAMS:,} "
            "histograms, too many to check in triples."
        )
    sizes = range(1, largest_n + 1)
    samples = (sample for n in sizes for sample in combinations_with_replacement(range(m), n))
    return np.array([np.bincount(sample, minlength=m) for sample in samples])
