"""Experiments around the cuts paper's settings, each a cell of a grid."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import pandas as pd

from histsim.cuts.md import md_cuts
from histsim.study import rosetta
from histsim.study.cuts import selection_method
from histsim.study.cuts.experiment import Experiment
from histsim.study.grid import Rows
from histsim.study.pipeline import Outcome, intervals


def fixed_points(
    table: pd.DataFrame, seed: int, ks: Sequence[float], bin_counts: Sequence[int]
) -> Rows:
    """Cuts Selection on one split, for each K, by equation 1 at each bin count and by our rule.

    Cuts and valleys are learnt from the training half alone.
    """
    values, y = table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]
    train = rosetta.training_rows(len(y), seed)
    md = md_cuts(values[train], y[train])
    readings = {f"{bins} bins": ("printed", bins) for bins in bin_counts}
    rows = []
    for k, (name, (rule, bins)) in product(
        ks, [*readings.items(), ("our rule", ("guarded", None))]
    ):
        cuts = selection_method.selected_cuts(values[train], md, rule, k, bins)
        figures = selection_method.figures(Outcome.of(intervals(values, cuts), y, train))
        rows.append({"K": k, "histogram": name, "cuts": sum(map(len, cuts)), **figures})
    return rows


def split_seeds(experiment: Experiment, seeds: Sequence[int]) -> Rows:
    """The paper's own procedure for each seed. Its cuts see every row, so only the split moves."""
    stored = experiment.runs["MD"].table
    codes = {method: run.codes for method, run in experiment.runs.items()}
    codes["Cuts Selection"] = intervals(stored.values, experiment.selected_cuts)
    rows = []
    for seed in seeds:
        train = rosetta.training_rows(len(stored.y), seed)
        accuracy = {
            name: Outcome.of(each, stored.y, train).accuracy for name, each in codes.items()
        }
        accuracy["Naive Bayes"] = replace(experiment, seed=seed).naive_bayes()
        rows += [{"seed": seed, "method": m, "accuracy %": 100 * a} for m, a in accuracy.items()]
    return rows
