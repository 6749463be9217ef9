"""The cuts paper's own test, with its flaws undone one after another."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from histsim.cuts.entropy import entropy_cuts
from histsim.rules.bins import NOMINAL, ORDINAL
from histsim.rules.rough.similar import similar_votes
from histsim.study import rosetta
from histsim.study.cuts.experiment import Experiment
from histsim.study.cuts.selection_method import Reading
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, Outcome, intervals

STEPS = [
    "as the paper ran it",
    "cuts from training rows",
    "no CLASS column",
    "uncut columns dropped",
    "real entropy",
    "similar rules decide",
]
_, _NO_LEAK, _NO_CLASS, _NO_RAW, _NO_SLIPS, _NO_ABSTENTION = range(len(STEPS))


def undo_flaws(experiment: Experiment, seeds: Sequence[int]) -> Rows:
    """Accuracy on ROSETTA's halves at each step; a step keeps the mends of those before it."""
    stored = experiment.runs["MD"].table
    n_measurements = len(experiment.problem.is_text)  # CLASS, where there is one, comes last

    @cache
    def train_rows(seed: int) -> NDArray[np.intp]:
        return rosetta.training_rows(len(stored.y), seed)

    @cache
    def cuts(method: str, seed: int | None, width: int) -> Cuts:
        rows = slice(None) if seed is None else train_rows(seed)
        values, y = stored.numbers[rows, :width], stored.y[rows]
        if method == "Cuts Selection":
            md = cuts("MD", seed, width)
            selected = Reading().select(values, md)
            return [selected[j] if j in experiment.attributes else md[j] for j in range(width)]
        if method == "real entropy":
            return entropy_cuts(values, y)
        return rosetta.find_cuts(values, y, method.lower())

    def accuracy(method: str, seed: int, step: int) -> float:
        width = n_measurements if step >= _NO_CLASS else stored.values.shape[1]
        source = "real entropy" if method == "entropy" and step >= _NO_SLIPS else method
        keep_raw = (step < _NO_RAW) | ~stored.numeric[:width]
        found = cuts(source, seed if step >= _NO_LEAK else None, width)
        codes, train = intervals(stored.values[:, :width], found, keep_raw), train_rows(seed)
        outcome = Outcome.of(codes, stored.y, train)
        if step < _NO_ABSTENTION or not outcome.n_unmatched:
            return outcome.accuracy
        test = np.delete(codes, train, axis=0)[:, outcome.reduct]
        kinds = np.where(stored.numeric, ORDINAL, NOMINAL)
        scales = np.array([(kinds[j], len(found[j]) + 1) for j in outcome.reduct])
        predicted = similar_votes(outcome.rules, test, scales).argmax(axis=1)
        return float(np.mean(predicted == np.delete(stored.y, train)))

    return [
        {
            "method": method,
            "step": name,
            "seed": seed,
            "accuracy": 100 * accuracy(method, seed, step),
        }
        for method in ("MD", "entropy", "Cuts Selection")
        for step, name in enumerate(STEPS)
        for seed in seeds
    ]
