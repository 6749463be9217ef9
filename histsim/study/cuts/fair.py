"""A fair test of the cuts paper's methods and of anyone's: nothing is learnt from test rows."""

import warnings
from collections.abc import Callable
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
from histsim.rules.rough.rule_table import NO_RULE, Codes, confusion
from histsim.rules.voting.classifier import RuleClassifier
from histsim.settings import SettingError
from histsim.study.cuts.contestants import METHODS as METHODS
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, DecisionTable, Outcome, intervals
from histsim.study.trees import tree_conditions

N_FOLDS = 5
SCORES = [
    *("accuracy", "balanced accuracy", "coverage", "cuts", "rules", "conditions"),
    *("imprecise %", "training accuracy", "accuracy with a default"),
]

Values = NDArray[np.float64]
Positions = NDArray[np.intp]


def cross_validate(frame: pd.DataFrame, method: Any, seed: int, grouped: bool = False) -> Rows:
    """One round of stratified cross-validation, in which all is learnt from training rows.

    The decision is the last column. With ``grouped``, rows with equal conditions share a fold.
    """
    table = DecisionTable.of(frame)
    # Ties go to the lowest class. Numbered as they appear, classes win none by their names.
    table = replace(table, y=pd.factorize(table.y)[0])
    if np.bincount(table.y).max() < N_FOLDS:
        fault = f"No class of {frame.columns[-1]!r} has the {N_FOLDS} rows that the folds need."
        raise SettingError("target", fault)
    X = table.conditions
    groups = X.groupby(list(X), dropna=False, observed=True).ngroup() if grouped else None
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    folds = splitter(N_FOLDS, shuffle=True, random_state=seed).split(X, table.y, groups)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [
            {"fold": fold, **evaluate(method, table, train)}
            for fold, (train, _) in enumerate(folds)
        ]


def evaluate(method: Any, table: DecisionTable, train: Positions) -> dict[str, float]:
    """Learn from the rows ``train``, and score on all others.

    A method is a classifier, a transformer, or a function from values and classes to each
    column's cuts. The last two only discretize, and the paper's pipeline makes the rules.
    """
    if hasattr(method, "predict"):
        predicted, size = _classify(method, table, train)
        counts = confusion(np.delete(table.y, train), predicted, table.y.max() + 1)
    else:
        codes, n_cuts = _discretize(method, table, train)
        outcome = Outcome.of(codes, table.y, train)
        counts = outcome.confusion
        size = {
            "cuts": n_cuts,
            "rules": outcome.n_rules,
            "conditions": outcome.rules.conditions.size,
            "imprecise %": outcome.imprecise_percent,
            "training accuracy": 100 * outcome.training_accuracy,
        }
    rows_of_class, unanswered = counts.sum(axis=1), counts[:, -1]
    present, majority = rows_of_class > 0, np.bincount(table.y[train]).argmax()
    return size | {
        "accuracy": 100 * counts.trace() / counts.sum(),
        "balanced accuracy": 100 * (counts.diagonal()[present] / rows_of_class[present]).mean(),
        "coverage": 100 - 100 * unanswered.sum() / counts.sum(),
        "accuracy with a default": 100 * (counts.trace() + unanswered[majority]) / counts.sum(),
    }


def _classify(
    method: Any, table: DecisionTable, train: Positions
) -> tuple[Codes, dict[str, float]]:
    """The test rows' classes, and the model's size. An answer of None is no answer."""
    y, test = table.y[train], np.delete(np.arange(len(table.y)), train)
    X, text = table.values[:, ~table.is_text], table.values[:, table.is_text]
    if not (isinstance(method, BaseEstimator) and get_tags(method).input_tags.allow_nan):
        X = _filled(X, train)
    if isinstance(method, RuleClassifier | RoughSetClassifier):
        X = table.conditions.iloc
    elif text.size and isinstance(method, GaussianNB):
        return _naive_bayes(clone(method), X, text, y, train)[test], {}
    elif text.size:
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(text[train])
        X = np.hstack([X, encoder.transform(text)])
    model = clone(method).fit(X[train], y)
    predicted = np.nan_to_num(model.predict(X[test]).astype(float), nan=NO_RULE)
    return predicted.astype(np.intp), _size(model)


def _naive_bayes(bells: GaussianNB, X: Values, text: Values, y: Codes, train: Positions) -> Codes:
    """Numbers get bell curves, and the categories of text are counted, missing among them."""
    codes = np.nan_to_num(text + 1).astype(np.intp)
    counted = CategoricalNB(min_categories=codes.max(axis=0) + 1).fit(codes[train], y)
    evidence = counted.predict_joint_log_proba(codes)
    if np.ptp(X[train], axis=0).any():
        evidence += bells.fit(X[train], y).predict_joint_log_proba(X) - counted.class_log_prior_
    return counted.classes_[evidence.argmax(axis=1)]


def _discretize(method: Any, table: DecisionTable, train: Positions) -> tuple[Codes, int]:
    """All rows' codes, and how many cuts part training rows. Each method sees the same values."""
    codes = table.codes([np.empty(0)] * len(table.is_text))
    if table.is_text.all():
        return codes, 0
    numbers, y = _filled(table.values[:, ~table.is_text], train), table.y[train]
    if hasattr(method, "transform"):
        found = _transform(method, numbers, y, train)
    else:
        found = intervals(numbers, _cuts(method, numbers[train], y))
    n_cuts = int(np.count_nonzero(np.diff(np.sort(found[train].T))))
    if found.shape != numbers.shape:
        return np.hstack([found, codes[:, table.is_text]]), n_cuts
    codes[:, ~table.is_text] = found  # in the table's order, which settles the reduct's ties
    return codes, n_cuts


def _filled(numbers: Values, train: Positions) -> Values:
    if not np.isnan(numbers).any():
        return numbers
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    return imputer.fit(numbers[train]).transform(numbers)


def _transform(method: Any, numbers: Values, y: Positions, train: Positions) -> Codes:
    transformer = clone(method)
    # Rules test intervals, not indicator columns.
    encodings = [key for key in transformer.get_params() if key.split("__")[-1] == "encode"]
    transformer.set_params(**dict.fromkeys(encodings, "ordinal"))
    found = transformer.fit(numbers[train], y).transform(numbers)
    found = np.asarray(found.toarray() if issparse(found) else found, float)
    if (found != np.floor(found)).any():
        fault = f"{method} must number each value's interval, but it gives fractions."
        raise SettingError("methods", fault)
    return found.astype(np.intp)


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
