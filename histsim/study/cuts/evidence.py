"""Where each algorithm's cuts lie on the histograms: evidence on the paper's Section 5."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import entropy

from histsim.cuts.segmentation import valleys
from histsim.study.cuts.experiment import Experiment


def cut_locations(experiment: Experiment) -> pd.DataFrame:
    """A row for each attribute and algorithm. *Near* means within half of a usual bin.

    ``by chance`` is how many of the cuts would be near a valley if each fell on a random row.
    ``evenness`` is the entropy of the intervals' sizes, as a share of that of equal sizes.
    """
    algorithms = {
        "MD": (experiment.runs["MD"].cuts, experiment.runs["MD"].reduct),
        "ROSETTA's entropy": (experiment.runs["entropy"].cuts, experiment.runs["entropy"].reduct),
        "real entropy": (
            experiment.textbook_cuts["entropy"],
            experiment.described["entropy"].reduct,
        ),
    }
    rows = []
    for position, (name, column) in enumerate(experiment.measurements.items()):
        if name in experiment.attributes:
            values = column.dropna().to_numpy(float)
            thresholds = np.array([valley.threshold for valley in valleys(values)])
            rows += [
                {"set": experiment.name, "algorithm": algorithm, "in reduct": position in reduct}
                | _locate(values, thresholds, cuts[position])
                for algorithm, (cuts, reduct) in algorithms.items()
            ]
    return pd.DataFrame(rows)


def _locate(
    values: NDArray[np.float64], thresholds: NDArray[np.float64], cuts: NDArray[np.float64]
) -> dict[str, Any]:
    reach = np.ptp(values) / len(values).bit_length() / 2
    near = np.abs(cuts[:, None] - thresholds) <= reach
    rows_near = (np.abs(values[:, None] - thresholds) <= reach).any(axis=1)
    sizes = np.bincount(cuts.searchsorted(values, "right"))
    return {
        "valleys": len(thresholds),
        "valleys with a cut": near.any(axis=0).sum(),
        "cuts": len(cuts),
        "cuts near a valley": near.any(axis=1).sum(),
        "by chance": len(cuts) * rows_near.mean(),
        "evenness": entropy(sizes) / np.log(len(cuts) + 1) if len(cuts) else np.nan,
    }
