"""The methods that take part in the fair test."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

from histsim.cuts import discretizers
from histsim.cuts.fixed_points import TIE
from histsim.cuts.md import md_cuts
from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import KEEP_OR_DROP, select_cuts, settle_unmatched
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.trees import pruned_tree

INNER_FOLDS = 3
BIN_COUNTS = (5, 7, 10, 14, 20, 30)  # each about √2 times the last


class Tuned(discretizers.Discretizer):
    """Of the cuts that ``candidates(values, classes)`` lists, those that give the best rules.

    A cross-validation within the training rows chooses the place in that list, the first on a tie.
    """

    def __init__(self, candidates: Callable[..., list[Cuts]], encode: str = "ordinal") -> None:
        self.candidates, self.encode = candidates, encode

    def _find_cuts(self, numbers: np.ndarray, y: np.ndarray) -> Cuts:
        folds = KFold(INNER_FOLDS, shuffle=True, random_state=0).split(numbers)
        correct = np.sum([self._correct(numbers, y, train) for train, _ in folds], axis=0)
        return self.candidates(numbers, y)[correct.argmax()]

    def _correct(self, numbers: np.ndarray, y: np.ndarray, train: np.ndarray) -> list[int]:
        @cache  # many candidates are the same cuts
        def correct(*cuts: tuple[float, ...]) -> int:
            used = [j for j, edges in enumerate(cuts) if edges]
            codes = intervals(numbers[:, used], [np.array(cuts[j]) for j in used])
            return Outcome.of(codes, y, train).n_correct

        return [correct(*map(tuple, cuts)) for cuts in self.candidates(numbers[train], y[train])]


def variants(values: np.ndarray, classes: np.ndarray) -> list[Cuts]:
    """The cuts of 24 variants of Cuts Selection, for a table without gaps.

    They differ in the bins, in whether a valley selects the nearest cut or all within a bin of
    it, and in whether a column without a selected cut is kept or dropped.
    """
    md, ordered, every = md_cuts(values, classes), np.sort(values.T), []
    for bins in BIN_COUNTS:
        nearest, near = [], []
        for column, cuts in zip(ordered, md, strict=True):
            found = valleys(column, bins=bins) if len(cuts) else []
            gaps = np.abs(cuts[:, None] - [valley.threshold for valley in found])
            nearest.append(select_cuts(cuts, found))
            width = (column[-1] - column[0]) / bins * (1 + TIE)
            near.append(cuts[(gaps <= width).any(axis=1)])
        every += [settle_unmatched(md, *how) for how in product((nearest, near), KEEP_OR_DROP)]
    return every


def _selection(**options: Any) -> discretizers.Discretizer:
    return discretizers.CutSelectionDiscretizer(ignore_identifiers=False, **options)


METHODS: dict[str, Any] = {
    "MD": discretizers.MDDiscretizer(ignore_identifiers=False),
    "entropy": discretizers.EntropyDiscretizer(),
    "Cuts Selection": _selection(),
    "Cuts Selection, dropping": _selection(unmatched="drop"),
    "Cuts Selection, tuned": Tuned(variants),
    "Cuts Selection, our rule": _selection(rule="guarded"),
    "Segmentation": discretizers.SegmentationDiscretizer(),
    "Segmentation, our rule": discretizers.SegmentationDiscretizer(rule="guarded"),
    "Naive Bayes": GaussianNB(),
    "majority class": DummyClassifier(),
    "pruned tree": pruned_tree(),
    "random forest": RandomForestClassifier(random_state=0),
    "RoughSetClassifier": RoughSetClassifier(ignore_identifiers=False),
    "RuleClassifier": RuleClassifier(ignore_identifiers=False),
}


def chosen(names: Sequence[str]) -> dict[str, Any]:
    """The named `METHODS`, or all of them. A list that was split at a name's comma is mended.

    >>> list(chosen(["md", "Cuts Selection", "Cuts Selection", "tuned"]))
    ['MD', 'Cuts Selection', 'Cuts Selection, tuned']
    """
    known, found = {name.lower(): name for name in METHODS}, list[str]()
    for name in names:
        if found and (whole := f"{found[-1]}, {name}".lower()) in known:
            found[-1] = known[whole]
        elif name.lower() in known:
            found.append(known[name.lower()])
        else:
            raise SettingError("contestants", f"There is no {name!r}, only {'; '.join(METHODS)}.")
    return {name: METHODS[name] for name in found or METHODS}
