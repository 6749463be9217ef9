"""A fair test of the cuts paper's methods and of anyone's: nothing is learnt from test rows."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import KFold, StratifiedGroupKFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import get_tags

from histsim.checks import as_finite
from histsim.columns import Columns
from histsim.cuts import discretizers
from histsim.cuts.md import md_cuts
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.rough.rule_table import UNMATCHED, Codes, confusion
from histsim.rules.rough.similar import MISSING
from histsim.rules.voting.classifier import RuleClassifier
from histsim.study.cuts.selection_method import READINGS
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.trees import pruned_tree, tree_conditions

N_FOLDS = 5
INNER_FOLDS = 3

Values = NDArray[np.float64]
Positions = NDArray[np.intp]


@dataclass(frozen=True)
class Problem:
    """A decision table, also as numbers: each category of a text column has a code."""

    conditions: pd.DataFrame
    values: Values
    is_text: NDArray[np.bool_]
    y: Positions

    @classmethod
    def of(cls, table: pd.DataFrame, y: Positions | None = None) -> Self:
        """The decision is the last column; ``y`` may number its classes in another order."""
        conditions, decision = table.iloc[:, :-1], table.iloc[:, -1]
        if decision.isna().any():
            raise ValueError(f"The decision, {decision.name!r}, has missing values.")
        columns = Columns.learn(conditions)
        is_text = np.array([known is not None for known in columns.categories])
        y = pd.factorize(decision, sort=True)[0] if y is None else y
        return cls(conditions, columns.encode(conditions), is_text, y)

    @property
    def numbers(self) -> Values:
        """The values that can be cut: text counts as missing."""
        return np.where(self.is_text, np.nan, self.values)

    def codes(self, cuts: Cuts) -> Codes:
        """Each number's interval, and each text's category."""
        return intervals(self.values, cuts, keep_raw=self.is_text)


class TunedSelection(discretizers.MDDiscretizer):
    """Cuts Selection under the one of `READINGS` that does best in an inner cross-validation."""

    def _find_cuts(self, numbers: Values, y: Positions) -> Cuts:
        correct = np.zeros(len(READINGS))
        for train, _ in KFold(INNER_FOLDS, shuffle=True, random_state=0).split(numbers):
            md = md_cuts(numbers[train], y[train])
            for place, reading in enumerate(READINGS):
                codes = intervals(numbers, reading.select(numbers[train], md))
                correct[place] += Outcome.of(codes, y, train).n_correct
        return READINGS[correct.argmax()].select(numbers, md_cuts(numbers, y))


def _selection(**options: Any) -> BaseEstimator:
    return discretizers.CutSelectionDiscretizer(ignore_identifiers=False, **options)


METHODS: dict[str, Any] = {
    "MD": discretizers.MDDiscretizer(ignore_identifiers=False),
    "entropy": discretizers.EntropyDiscretizer(),
    "Cuts Selection": _selection(rule="printed"),
    "Cuts Selection, dropping": _selection(rule="printed", unmatched="drop"),
    "Cuts Selection, tuned": TunedSelection(ignore_identifiers=False),
    "Cuts Selection, our rule": _selection(),
    "Segmentation": discretizers.SegmentationDiscretizer(rule="printed"),
    "Segmentation, our rule": discretizers.SegmentationDiscretizer(),
    "Naive Bayes": GaussianNB(),
    "majority class": DummyClassifier(),
    "pruned tree": pruned_tree(),
    "random forest": RandomForestClassifier(random_state=0),
    "RoughSetClassifier": RoughSetClassifier(ignore_identifiers=False),
    "RuleClassifier": RuleClassifier(ignore_identifiers=False),
}


def more_methods(given: Sequence[Any]) -> dict[str, Any]:
    """Users' methods by name. Each is given as ``"module:name"``, or as the thing itself."""
    methods = {}
    for method in given:
        name = ""
        if isinstance(method, str):
            module, _, name = method.strip().partition(":")
            try:
                method = getattr(import_module(module), name)
            except (ImportError, AttributeError, ValueError) as error:
                raise ValueError(
                    f"methods: {method!r} was not found ({error}). Write module:name, for a module "
                    "that is installed or in the current folder."
                ) from None
        method = method() if isinstance(method, type) else method
        name = name or getattr(method, "__name__", type(method).__name__)
        while name in METHODS or name in methods:
            name += "′"
        methods[name] = method
    return methods


def cross_validate(table: pd.DataFrame, method: Any, seed: int, grouped: bool = False) -> Rows:
    """One round of stratified cross-validation, in which all is learnt from training rows.

    The decision is the last column. With ``grouped``, rows with equal conditions share a fold.
    """
    problem = Problem.of(table)
    X = problem.conditions
    groups = X.groupby(list(X), dropna=False, observed=True).ngroup() if grouped else None
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    folds = splitter(N_FOLDS, shuffle=True, random_state=seed).split(X, problem.y, groups)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [
            {"fold": fold, **evaluate(method, problem, train)}
            for fold, (train, _) in enumerate(folds)
        ]


def evaluate(method: Any, problem: Problem, train: Positions) -> dict[str, float]:
    """Learn from the rows ``train``, and score on all others.

    A method is a classifier, a transformer, or a function from values and classes to each
    column's cuts. The last two only discretize, and the paper's pipeline makes the rules.
    """
    if hasattr(method, "predict"):
        counts, size = _classify(method, problem, train)
    else:
        outcome = Outcome.of(_discretize(method, problem, train), problem.y, train)
        counts = outcome.confusion
        size = {
            "rules": outcome.n_rules,
            "conditions": outcome.rules.conditions.size,
            "imprecise %": outcome.imprecise_percent,
            "training accuracy": 100 * outcome.training_accuracy,
        }
    rows_of_class = counts.sum(axis=1)
    present = rows_of_class > 0
    return size | {
        "accuracy": 100 * counts.trace() / counts.sum(),
        "balanced accuracy": 100 * (counts.diagonal()[present] / rows_of_class[present]).mean(),
        "coverage": 100 - 100 * counts[:, -1].sum() / counts.sum(),
    }


def _classify(method: Any, problem: Problem, train: Positions) -> tuple[Codes, dict[str, float]]:
    """The confusion matrix, and the model's size. An answer of None is no answer."""
    y, test = problem.y, np.delete(np.arange(len(problem.y)), train)
    if isinstance(method, RuleClassifier | RoughSetClassifier):
        X = problem.conditions.iloc
    else:
        X = _numbers_for(method, problem, train)
        if problem.is_text.any():
            text = problem.values[:, problem.is_text]
            encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(text[train])
            X = np.hstack([X, encoder.transform(text)])
    model = clone(method).fit(X[train], y[train])
    predicted = np.nan_to_num(model.predict(X[test]).astype(float), nan=UNMATCHED)
    return confusion(y[test], predicted.astype(np.intp), y.max() + 1), _size(model)


def _discretize(method: Any, problem: Problem, train: Positions) -> Codes:
    codes = problem.codes([np.empty(0)] * len(problem.is_text))
    if problem.is_text.all():
        return codes
    numbers, y = _numbers_for(method, problem, train), problem.y[train]
    if hasattr(method, "transform"):
        found = _transform(method, numbers, y, train)
    else:
        found = intervals(problem.values[:, ~problem.is_text], _cuts(method, numbers[train], y))
    if found.shape != numbers.shape:
        return np.hstack([found, codes[:, problem.is_text]])
    codes[:, ~problem.is_text] = found  # in the table's order, which settles the reduct's ties
    return codes


def _numbers_for(method: Any, problem: Problem, train: Positions) -> Values:
    """The numeric columns. Gaps get the training median, unless the method says it takes NaN."""
    numbers = problem.values[:, ~problem.is_text]
    takes_nan = isinstance(method, BaseEstimator) and get_tags(method).input_tags.allow_nan
    if takes_nan or not np.isnan(numbers).any():
        return numbers
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return imputer.fit(numbers[train]).transform(numbers)


def _transform(method: Any, numbers: Values, y: Positions, train: Positions) -> Codes:
    transformer = clone(method)
    if "encode" in transformer.get_params():
        transformer.set_params(encode="ordinal")  # rules test intervals, not indicator columns
    found = transformer.fit(numbers[train], y).transform(numbers)
    found = np.nan_to_num(np.asarray(found.toarray() if issparse(found) else found), nan=MISSING)
    if (found % 1).any():
        raise ValueError(f"{method} must number each value's interval, but it gives fractions.")
    return found.astype(np.intp)


def _cuts(function: Callable[[Values, Positions], Any], numbers: Values, y: Positions) -> Cuts:
    name = getattr(function, "__name__", "The function")
    cuts = [as_finite(each, f"{name}'s result") for each in function(numbers, y)]
    if len(cuts) != numbers.shape[1] or any(each.ndim != 1 for each in cuts):
        raise ValueError(
            f"{name} must return a list of cuts for each of {numbers.shape[1]} columns."
        )
    return list(map(np.unique, cuts))


def _size(model: Any) -> dict[str, float]:
    if hasattr(model, "n_conditions_"):
        return {
            "rules": getattr(model, "n_rules_", 0) or len(model.rules_),
            "conditions": model.n_conditions_,
        }
    model = getattr(model, "best_estimator_", model)
    parts = np.ravel(getattr(model, "estimators_", [model]))
    if not (trees := [tree for tree in parts if hasattr(tree, "tree_")]):
        return {}
    leaves = sum(tree.get_n_leaves() for tree in trees)
    return {"rules": leaves, "conditions": sum(map(tree_conditions, trees))}
