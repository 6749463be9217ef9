"""A fair test of the cuts paper's methods and of anyone's: nothing is learnt from test rows."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import get_tags

from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.rough.rule_table import NO_RULE, Codes, confusion
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study.cuts import discretizing, estimators
from histsim.study.cuts.contestants import CLASSIFIERS, chosen_classifier
from histsim.study.cuts.contestants import METHODS as METHODS
from histsim.study.cuts.training import Training
from histsim.study.grid import Rows, run_grid
from histsim.study.pipeline import Cuts, DecisionTable, Outcome, intervals

N_FOLDS = 5
SMOOTHING = 1  # what Naive Bayes adds to each count
ACCURACIES = ["accuracy", "balanced accuracy", "accuracy with a default"]
SCORES = [
    *("accuracy", "balanced accuracy", "coverage", "cuts", "rules", "conditions"),
    *("imprecise %", "training accuracy", "accuracy with a default"),
]

Values = NDArray[np.float64]
Positions = NDArray[np.intp]
Scores = dict[str, float]


def cross_validate(
    frame: pd.DataFrame, method: Any, seed: int, grouped: bool = False, classifier: Any = "rules"
) -> Rows:
    """One round of stratified cross-validation; see ``folds`` and ``Fold.score``."""
    each = enumerate(folds(frame, seed, grouped))
    return [{"fold": number, **fold.score(method, classifier)} for number, fold in each]


def check_repeatable(
    methods: Mapping[str, Any],
    classifiers: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    seed: int,
    scheduler: str = "",
) -> None:
    """Stop if a user's method or classifier gives two results on one fold of the smallest table.

    It then makes a random generator of its own, which no seed of the bench can reach.
    """
    own = {name: each for name, each in classifiers.items() if name not in CLASSIFIERS}
    pairs = {name: (method, "rules") for name, method in methods.items()}
    pairs |= {name: (METHODS["MD"], classifier) for name, classifier in own.items()}
    smallest = min(tables, key=lambda name: tables[name].size)
    axes = {"set": {smallest: tables[smallest]}, "method": pairs}
    if pairs:
        run_grid(partial(_twice, seed=seed), axes, scheduler)


def _twice(frame: pd.DataFrame, pair: tuple[Any, Any], seed: int) -> Rows:
    for fold in islice(folds(frame, seed), 1):
        if fold.score(*pair) != fold.score(*pair):
            raise ValueError("It gives other results each time. Give its random generator a seed.")
    return []


def evaluate(method: Any, table: DecisionTable, train: Positions) -> Scores:
    """Learn from the rows ``train``, and score on all others."""
    return Fold(table, train).score(method)


def folds(frame: pd.DataFrame, seed: int, grouped: bool = False) -> Iterator["Fold"]:
    """The decision is the last column. With ``grouped``, equal rows share a fold."""
    table = DecisionTable.of(frame)
    # Ties go to the lowest class. Numbered as they appear, classes win none by their names.
    table = replace(table, y=pd.factorize(table.y)[0])
    if np.bincount(table.y).max() < N_FOLDS:
        fault = f"No class of {frame.columns[-1]!r} has the {N_FOLDS} rows that the folds need."
        raise SettingError("target", fault)
    X = table.conditions
    groups = X.groupby(list(X), dropna=False, observed=True).ngroup() if grouped else None
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    with warnings.catch_warnings():  # also while a fold is scored, for a method's inner folds
        warnings.filterwarnings("ignore", "The least populated class")
        splits = splitter(N_FOLDS, shuffle=True, random_state=seed).split(X, table.y, groups)
        for train, _ in splits:
            yield Fold(table, train)


class Fold:
    """A table of which the rows ``train`` are learnt from, and all others are scored."""

    def __init__(self, table: DecisionTable, train: Positions) -> None:
        self.table, self.train = table, train
        self.test = np.delete(np.arange(len(table.y)), train)
        self.numbers = _filled(table.values[:, ~table.is_text], train)
        self.training = Training(self.numbers[train], table.y[train])
        self._uncut = table.codes([np.empty(0)] * len(table.is_text))
        self._scored: dict[tuple[Any, ...], tuple[Any, Scores]] = {}

    def score(self, method: Any, classifier: Any = "rules") -> Scores:
        """A method is a classifier, a transformer, or a function that gives each column's cuts.

        The last two only discretize, and ``classifier`` follows: the paper's rules, or any other.
        """
        method = estimators.fresh(method)
        if not hasattr(method, "predict"):
            return self.score_intervals(self.discretize(method), classifier)
        if isinstance(method, RuleClassifier | RoughSetClassifier):
            return self._classify(method, self.table.conditions.iloc)
        text = self._uncut[:, self.table.is_text]
        if text.size and isinstance(method, GaussianNB):
            return self._naive_bayes(text, method)
        gappy = self.table.values[:, ~self.table.is_text]
        numbers = gappy if estimators.takes_gaps(method) else self.numbers
        return self._classify(method, self._with_text(numbers))

    def score_cuts(self, cuts: Cuts, classifier: Any = "rules") -> Scores:
        """``classifier`` after these cuts of the numeric columns. Equal cuts are scored once."""
        cuts = [np.sort(each) for each in cuts]
        if (key := (id(classifier), *map(tuple, cuts))) not in self._scored:
            scores = self.score_intervals(intervals(self.numbers, cuts), classifier)
            self._scored[key] = classifier, scores  # while it is kept, no other gets its id
        return self._scored[key][1]

    def discretize(self, method: Any) -> Codes:
        """Each number's interval, as a transformer or a function learns it from training rows.

        The result has the shape and the order of ``numbers``; see `discretizing`.
        """
        if not self.numbers.size:
            return self.numbers.astype(np.intp)
        names = self.table.conditions.columns[~self.table.is_text].tolist()
        y = self.training.classes
        return discretizing.discretize(method, self.numbers, self.train, y, names)

    def score_intervals(self, found: Codes, classifier: Any = "rules") -> Scores:
        """``classifier`` on the intervals ``found`` and the columns of text."""
        size = {"cuts": int(np.count_nonzero(np.diff(np.sort(found[self.train].T))))}
        if isinstance(classifier, str):
            (classifier,) = chosen_classifier(classifier).values()
        if not isinstance(classifier, str):
            return size | self._classify(estimators.fresh(classifier), self._with_text(found))
        codes = self._uncut.copy()
        codes[:, ~self.table.is_text] = found  # the table's order settles the reduct's ties
        if classifier == "Naive Bayes":
            return size | self._naive_bayes(codes)
        outcome = Outcome.of(codes, self.table.y, self.train)
        return {
            **size,
            "rules": outcome.n_rules,
            "conditions": outcome.rules.conditions.size,
            "imprecise %": outcome.imprecise_percent,
            "training accuracy": 100 * outcome.training_accuracy,
            **self._shares(outcome.confusion),
        }

    def _with_text(self, numbers: Values | Codes) -> Values | Codes:
        """A 0/1 column for each category of the training rows, in an order that no name decides."""
        text = self._uncut[:, self.table.is_text].T
        return np.hstack(
            [numbers, *(each[:, None] == pd.unique(each[self.train]) for each in text)]
        )

    def _classify(self, model: Any, X: Any) -> Scores:
        """The unfitted model sees classes that are numbered without a gap. None is no answer."""
        classes, y = np.unique(self.table.y[self.train], return_inverse=True)
        kind = get_tags(model).estimator_type if isinstance(model, BaseEstimator) else None
        if kind not in (None, "classifier"):
            raise ValueError(f"It is a {kind}, not a classifier.")
        with estimators.seeded_generators():
            model.fit(X[self.train], y)
            answers = np.ravel(model.predict(X[self.test])).astype(float)
        given = ~np.isnan(answers)
        if len(answers) != len(self.test) or not set(answers[given]) <= set(range(len(classes))):
            raise ValueError(
                "It is no classifier: predict must give one of the classes for each row."
            )
        predicted = np.full(len(answers), NO_RULE)
        predicted[given] = classes[answers[given].astype(np.intp)]
        return estimators.size(model) | self._answered(predicted)

    def _naive_bayes(self, codes: Codes, bells: GaussianNB | None = None) -> Scores:
        """Categories are counted, missing among them. ``bells`` adds a curve for each number.

        A category that no training row has is evidence for no class.
        """
        classes, y, sizes = np.unique(
            self.training.classes, return_inverse=True, return_counts=True
        )
        evidence = np.zeros((len(self.test), len(classes)))
        for column in codes.T:
            known, seen = np.unique(column[self.train], return_inverse=True)
            counts = np.bincount(seen * len(classes) + y, minlength=len(known) * len(classes))
            shares = (counts.reshape(len(known), -1) + SMOOTHING) / (sizes + SMOOTHING * len(known))
            at = known.searchsorted(column[self.test]).clip(max=len(known) - 1)
            evidence += np.log(shares)[at] * (known[at] == column[self.test])[:, None]
        if bells and np.ptp(self.training.values, axis=0).any():
            bells.fit(self.training.values, y)
            evidence += bells.predict_joint_log_proba(self.numbers[self.test])
        else:
            evidence += np.log(sizes / sizes.sum())
        return self._answered(classes[evidence.round(9).argmax(axis=1)])

    def _answered(self, predicted: Codes) -> Scores:
        return self._shares(confusion(self.table.y[self.test], predicted, self.table.y.max() + 1))

    def _shares(self, counts: Codes) -> Scores:
        of_class, unanswered, right = counts.sum(axis=1), counts[:, -1], counts.diagonal()
        present, majority = of_class > 0, np.bincount(self.training.classes).argmax()
        return {
            "accuracy": 100 * right.sum() / counts.sum(),
            "balanced accuracy": 100 * (right[present] / of_class[present]).mean(),
            "coverage": 100 - 100 * unanswered.sum() / counts.sum(),
            "accuracy with a default": 100 * (right.sum() + unanswered[majority]) / counts.sum(),
        }


def _filled(numbers: Values, train: Positions) -> Values:
    if not np.isnan(numbers).any():
        return numbers
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return imputer.fit(numbers[train]).transform(numbers)
