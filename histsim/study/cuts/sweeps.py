"""Experiments around the cuts paper's settings, each a cell of a grid."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from histsim.cuts.md import md_cuts
from histsim.cuts.selection import UNMATCHED
from histsim.study import rosetta
from histsim.study.cuts.experiment import Experiment
from histsim.study.cuts.fair import Problem
from histsim.study.cuts.selection_method import Reading, figures
from histsim.study.grid import Rows
from histsim.study.pipeline import Outcome


def k_and_bins(
    table: pd.DataFrame, seed: int, ks: Sequence[float], bin_counts: Sequence[int]
) -> Rows:
    """Cuts Selection on one split, for each K and bin count, keeping or dropping other columns.

    Cuts and valleys are learnt from the training half alone.
    """
    problem = Problem.of(table)
    train = rosetta.training_rows(len(problem.y), seed)
    numbers = problem.numbers[train]
    md = md_cuts(numbers, problem.y[train])
    rows = []
    for k, bins, unmatched in product(ks, bin_counts, UNMATCHED):
        cuts = Reading(k=k, bins=bins, unmatched=unmatched).select(numbers, md)
        setting = {"K": k, "histogram": f"{bins} bins", "unmatched": unmatched}
        rows.append(setting | figures(Outcome.of(problem.codes(cuts), problem.y, train)))
    return rows


def split_seeds(experiment: Experiment, seeds: Sequence[int]) -> Rows:
    """The paper's own procedure for each seed. Its cuts see every row, so only the split moves."""
    y, rows = experiment.problem.y, []
    for seed in seeds:
        train = rosetta.training_rows(len(y), seed)
        accuracy = {
            method: 100 * Outcome.of(run.codes, y, train).accuracy
            for method, run in experiment.runs.items()
        }
        accuracy["Naive Bayes"] = experiment.naive_bayes(seed)
        rows += [{"seed": seed, "method": m, "accuracy %": a} for m, a in accuracy.items()]
    return rows
