"""A fair test of the cuts paper's methods and of anyone's: nothing is learnt from test rows."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import get_tags

from histsim.checks import as_finite
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.rough.rule_table import NO_RULE, Codes, confusion, group_rows
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study.cuts.contestants import METHODS as METHODS
from histsim.study.cuts.contestants import Training
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, DecisionTable, Outcome, intervals
from histsim.study.trees import tree_conditions

N_FOLDS = 5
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
        self._scored: dict[tuple[tuple[float, ...], ...], Scores] = {}

    def score(self, method: Any, classifier: Any = "rules") -> Scores:
        """A method is a classifier, a transformer, or a function that gives each column's cuts.

        The last two only discretize, and ``classifier`` follows: the paper's rules, or any other.
        """
        if not hasattr(method, "predict"):
            return self.score_intervals(self.discretize(method), classifier)
        if isinstance(method, RuleClassifier | RoughSetClassifier):
            return self._classify(method, self.table.conditions.iloc)
        text = self._uncut[:, self.table.is_text]
        if text.size and isinstance(method, GaussianNB):
            return self._naive_bayes(text, self.numbers, clone(method))
        takes_gaps = isinstance(method, BaseEstimator) and get_tags(method).input_tags.allow_nan
        numbers = self.table.values[:, ~self.table.is_text] if takes_gaps else self.numbers
        return self._classify(method, self._with_text(numbers))

    def score_cuts(self, cuts: Cuts) -> Scores:
        """The paper's rules after these cuts of the numeric columns. Equal cuts are scored once."""
        cuts = [np.sort(each) for each in cuts]
        if (key := tuple(map(tuple, cuts))) not in self._scored:
            self._scored[key] = self.score_intervals(intervals(self.numbers, cuts))
        return self._scored[key]

    def discretize(self, method: Any) -> Codes:
        """Each number's interval, as a transformer or a function learns it from training rows."""
        values, y = self.numbers[self.train], self.table.y[self.train]
        if not values.size:
            return self.numbers.astype(np.intp)
        if not hasattr(method, "transform"):
            return intervals(self.numbers, _cuts(method, values, y))
        transformer = clone(method)
        # Rules test intervals, not indicator columns.
        encodings = [key for key in transformer.get_params() if key.split("__")[-1] == "encode"]
        transformer.set_params(**dict.fromkeys(encodings, "ordinal")).fit(values, y)
        parts = (transformer.transform(self.numbers[rows]) for rows in (self.train, self.test))
        found = np.vstack([np.asarray(p.toarray() if issparse(p) else p, float) for p in parts])
        if (found != np.floor(found)).any():
            fault = "A transformer must number each value's interval, but this gives fractions."
            raise SettingError("methods", fault)
        return found.astype(np.intp)[np.argsort(np.concatenate([self.train, self.test]))]

    def score_intervals(self, found: Codes, classifier: Any = "rules") -> Scores:
        """``classifier`` on the intervals ``found`` and the columns of text."""
        size = {"cuts": int(np.count_nonzero(np.diff(np.sort(found[self.train].T))))}
        if not isinstance(classifier, str):
            return size | self._classify(classifier, self._with_text(found))
        if found.shape == self.numbers.shape:
            codes = self._uncut.copy()
            codes[:, ~self.table.is_text] = found  # the table's order settles the reduct's ties
        else:
            codes = np.hstack([found, self._uncut[:, self.table.is_text]])
        if classifier == "Naive Bayes":
            return size | self._naive_bayes(codes, self.numbers[:, :0], GaussianNB())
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
        if not (text := self._uncut[:, self.table.is_text]).size:
            return numbers
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(text[self.train])
        return np.hstack([numbers, encoder.transform(text)])

    def _classify(self, method: Any, X: Any) -> Scores:
        """The method sees classes that are numbered without a gap. None is no answer."""
        classes, y = np.unique(self.table.y[self.train], return_inverse=True)
        kind = get_tags(method).estimator_type if isinstance(method, BaseEstimator) else None
        if kind not in (None, "classifier"):
            raise ValueError(f"It is a {kind}, not a classifier.")
        model = clone(method).fit(X[self.train], y)
        answers = np.ravel(model.predict(X[self.test])).astype(float)
        given = ~np.isnan(answers)
        if len(answers) != len(self.test) or not np.isin(answers[given], y).all():
            raise ValueError(
                "It is no classifier: predict must give one of the classes for each row."
            )
        predicted = np.full(len(answers), NO_RULE)
        predicted[given] = classes[answers[given].astype(np.intp)]
        return _size(model) | self._answered(predicted)

    def _naive_bayes(self, codes: Codes, numbers: Values, bells: GaussianNB) -> Scores:
        """Numbers get bell curves, and categories are counted, missing among them."""
        codes = np.column_stack([group_rows(column[:, None]) for column in codes.T])
        train, y = self.train, self.training.classes
        counted = CategoricalNB(min_categories=codes.max(axis=0) + 1).fit(codes[train], y)
        evidence = counted.predict_joint_log_proba(codes[self.test])
        if np.ptp(numbers[train], axis=0).any():
            evidence += bells.fit(numbers[train], y).predict_joint_log_proba(numbers[self.test])
            evidence -= counted.class_log_prior_
        return self._answered(counted.classes_[evidence.round(9).argmax(axis=1)])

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


def _cuts(function: Callable[[Values, Positions], Any], numbers: Values, y: Positions) -> Cuts:
    name, result = getattr(function, "__name__", "The function"), function(numbers, y)
    cuts = [as_finite(each, f"{name}'s result") for each in result] if np.iterable(result) else []
    if len(cuts) != numbers.shape[1] or any(each.ndim != 1 for each in cuts):
        fault = f"{name} must return a list of cuts for each of {numbers.shape[1]} columns."
        raise SettingError("methods", fault)
    return list(map(np.unique, cuts))


def _size(model: Any) -> dict[str, float]:
    """Rules and conditions, where the model is made of rules or of trees."""
    if isinstance(model, Pipeline):
        return _size(model[-1])
    if hasattr(model, "best_estimator_"):
        return _size(model.best_estimator_)
    if hasattr(model, "n_conditions_"):
        n_rules = getattr(model, "n_rules_", 0) or len(model.rules_)
        return {"rules": n_rules, "conditions": model.n_conditions_}
    parts = getattr(model, "estimators_", [model])
    trees = list(getattr(parts, "flat", parts))
    if not all(hasattr(tree, "tree_") for tree in trees):
        return {}
    leaves = sum(tree.get_n_leaves() for tree in trees)
    return {"rules": leaves, "conditions": sum(map(tree_conditions, trees))}
