"""The methods that take part in the fair test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from histsim.cuts import discretizers
from histsim.cuts.fixed_points import TIE
from histsim.cuts.md import md_sequence
from histsim.cuts.segmentation import valleys
from histsim.cuts.selection import KEEP_OR_DROP, select_cuts, settle_unmatched
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study import inputs
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.trees import pruned_tree

INNER_FOLDS = 3
BIN_COUNTS = (5, 7, 10, 14, 20, 30)  # each about √2 times the last


@dataclass
class Training:
    """Training rows without gaps. MD runs on them once, for all the methods that start from it."""

    values: np.ndarray
    classes: np.ndarray

    @cached_property
    def _sequence(self) -> tuple[np.ndarray, np.ndarray]:
        return md_sequence(self.values, self.classes)

    @cached_property
    def _parts(self) -> list[tuple[np.ndarray, "Training"]]:
        folds = KFold(INNER_FOLDS, shuffle=True, random_state=0).split(self.values)
        return [(rows, Training(self.values[rows], self.classes[rows])) for rows, _ in folds]

    def md(self, first: int | None = None) -> Cuts:
        """Each column's MD cuts, or those among the ``first`` that MD chooses."""
        columns, cuts = (each[:first] for each in self._sequence)
        return [np.sort(cuts[columns == j]) for j in range(self.values.shape[1])]

    def best(self, candidates: Callable[["Training"], list[Cuts]]) -> Cuts:
        """Of the cuts that ``candidates`` lists, those that give the best rules.

        A cross-validation within these rows chooses the place in that list, the first on a tie.
        """
        correct = [self._correct(candidates(part), rows) for rows, part in self._parts]
        return candidates(self)[np.sum(correct, axis=0).argmax()]

    def _correct(self, candidates: list[Cuts], train: np.ndarray) -> list[int]:
        @cache  # many candidates are the same cuts
        def correct(*cuts: tuple[float, ...]) -> int:
            used = [j for j, edges in enumerate(cuts) if edges]
            codes = intervals(self.values[:, used], [np.array(cuts[j]) for j in used])
            return Outcome.of(codes, self.classes, train).n_correct

        return [correct(*map(tuple, cuts)) for cuts in candidates]


def tuned_selection(training: Training, rule: str = "printed") -> Cuts:
    """The best of 24 variants of Cuts Selection, four for each number of bins.

    A valley selects the nearest cut or all within a bin of it, and a column without a selected
    cut is kept or dropped. Valleys need no classes, so the inner folds share the training rows'.
    """
    ordered = np.sort(training.values.T)
    valleys_of = cache(lambda j, bins: valleys(ordered[j], rule, bins=bins))

    def variants(part: Training) -> list[Cuts]:
        md, every = part.md(), []
        for bins in BIN_COUNTS:
            nearest, near = list(md), list(md)
            for j in np.flatnonzero(list(map(len, md))):
                found, width = valleys_of(j, bins), (ordered[j, -1] - ordered[j, 0]) / bins
                gaps = np.abs(md[j][:, None] - [valley.threshold for valley in found])
                nearest[j] = select_cuts(md[j], found)
                near[j] = md[j][(gaps <= width * (1 + TIE)).any(axis=1)]
            every += [settle_unmatched(md, *how) for how in product((nearest, near), KEEP_OR_DROP)]
        return every

    return training.best(variants)


def _selection(**options: Any) -> discretizers.Discretizer:
    return discretizers.CutSelectionDiscretizer(ignore_identifiers=False, **options)


METHODS: dict[str, Any] = {
    "MD": discretizers.MDDiscretizer(ignore_identifiers=False),
    "entropy": discretizers.EntropyDiscretizer(),
    "Cuts Selection": _selection(),
    "Cuts Selection, dropping": _selection(unmatched="drop"),
    "Cuts Selection, tuned": lambda values, classes: tuned_selection(Training(values, classes)),
    "Cuts Selection, guarded": _selection(rule="guarded"),
    "Segmentation": discretizers.SegmentationDiscretizer(),
    "Segmentation, guarded": discretizers.SegmentationDiscretizer(rule="guarded"),
    "Naive Bayes": GaussianNB(),
    "majority class": DummyClassifier(),
    "pruned tree": pruned_tree(),
    "random forest": RandomForestClassifier(random_state=0),
    "RoughSetClassifier": RoughSetClassifier(ignore_identifiers=False),
    "RuleClassifier": RuleClassifier(ignore_identifiers=False),
}
# What can follow a method's cuts. The fair test itself knows the two that are only named.
CLASSIFIERS: dict[str, Any] = {
    "rules": "rules",
    "Naive Bayes": "Naive Bayes",
    "tree": DecisionTreeClassifier(random_state=0),
}


def chosen(names: Sequence[str]) -> dict[str, Any]:
    """The named `METHODS`, or "all". A list that was split at a name's comma is mended.

    >>> list(chosen(["md", "Cuts Selection", "Cuts Selection", "tuned"]))
    ['MD', 'Cuts Selection', 'Cuts Selection, tuned']
    """
    known, found = {name.lower(): name for name in METHODS}, list[str]()
    for name in METHODS if list(names) == ["all"] else names:
        if found and (whole := f"{found[-1]}, {name}".lower()) in known:
            found[-1] = known[whole]
        elif name.lower() in known:
            found.append(known[name.lower()])
        else:
            raise SettingError("contestants", f"There is no {name!r}, only {'; '.join(METHODS)}.")
    return {name: METHODS[name] for name in found}


def chosen_classifier(given: Any) -> dict[str, Any]:
    """One of the `CLASSIFIERS`, or a user's own as ``module:name`` or as itself, under its name."""
    if isinstance(given, str) and ":" not in given:
        for name, one in CLASSIFIERS.items():
            if name.lower() == given.lower():
                return {name: one}
        fault = f"There is no {given!r}, only {'; '.join(CLASSIFIERS)}; or write module:name."
        raise SettingError("classifier", fault)
    found = inputs.named([given], "classifier", taken=CLASSIFIERS)
    if not all(hasattr(one, "predict") for one in found.values()):
        raise SettingError("classifier", f"{given!r} has no predict, so it is no classifier.")
    return found
