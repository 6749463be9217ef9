"""The methods that take part in the fair test."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from histsim.cuts import discretizers
from histsim.cuts.segmentation import valley_finder
from histsim.cuts.selection import KEEP_OR_DROP, cuts_within, nearest_cuts, settle_unmatched
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study import inputs
from histsim.study.cuts.training import Training
from histsim.study.pipeline import Cuts
from histsim.study.trees import PrunedTree

BIN_COUNTS = (5, 7, 10, 14, 20, 30)  # each about √2 times the last


def tuned_selection(training: Training, rule: str = "printed") -> Cuts:
    """The best of 24 variants of Cuts Selection, four for each number of bins.

    A valley selects the nearest cut or all within a bin of it, and a column without a selected
    cut is kept or dropped. Each inner fold finds its own MD cuts and its own valleys.
    """
    return training.best(lambda part: _variants(part, rule))


def _variants(training: Training, rule: str) -> list[Cuts]:
    md, spans, every = training.md(), np.ptp(training.values, axis=0).tolist(), []
    finders = {j: valley_finder(training.values[:, j], rule) for j in range(len(md)) if len(md[j])}
    for bins in BIN_COUNTS:
        nearest, near = list(md), list(md)
        for j, find in finders.items():
            found = find(bins)
            nearest[j] = nearest_cuts(md[j], found)
            near[j] = cuts_within(md[j], found, spans[j] / bins)
        every += [settle_unmatched(md, *how) for how in product((nearest, near), KEEP_OR_DROP)]
    return every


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
    "pruned tree": PrunedTree(),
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
