"""A fair test of the cuts paper's methods: nothing is learnt from test rows."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

from histsim.columns import Columns
from histsim.cuts.entropy import entropy_cuts
from histsim.cuts.md import md_cuts
from histsim.rules.rough.rough_set import RoughSetClassifier
from histsim.rules.rough.rule_table import confusion
from histsim.rules.voting.classifier import RuleClassifier
from histsim.study.cuts.selection_method import selected_cuts
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, Outcome, intervals
from histsim.study.trees import pruned_tree, tree_conditions

N_FOLDS = 5

Values = NDArray[np.float64]
Labels = NDArray[np.intp]


def cuts_selection(values: Values, y: Labels) -> Cuts:
    return selected_cuts(values, md_cuts(values, y))


def printed_cuts_selection(values: Values, y: Labels) -> Cuts:
    return selected_cuts(values, md_cuts(values, y), rule="printed")


# A method is a scikit-learn classifier, or a function that gives cuts to the paper's pipeline.
METHODS: dict[str, Any] = {
    "MD": md_cuts,
    "entropy": entropy_cuts,
    "Cuts Selection": cuts_selection,
    "Cuts Selection, eq. 1": printed_cuts_selection,
    "Naive Bayes": make_pipeline(SimpleImputer(strategy="median"), GaussianNB()),
    "majority class": DummyClassifier(),
    "pruned tree": pruned_tree(),
    "random forest": RandomForestClassifier(random_state=0),
    "RoughSetClassifier": RoughSetClassifier(),
    "RuleClassifier": RuleClassifier(),
}


def cross_validate(table: pd.DataFrame, method: Any, seed: int, grouped: bool = False) -> Rows:
    """One round of stratified cross-validation, in which all is learnt from training rows.

    The decision is the last column. With ``grouped``, rows with equal conditions share a fold.
    """
    conditions, y = table.iloc[:, :-1], pd.factorize(table.iloc[:, -1], sort=True)[0]
    if (y < 0).any():
        raise ValueError(f"The decision, {table.columns[-1]!r}, has missing values.")
    values = Columns.learn(conditions).encode(conditions)
    groups = conditions.groupby(list(conditions), dropna=False).ngroup() if grouped else None
    splitter = StratifiedGroupKFold if grouped else StratifiedKFold
    folds = splitter(N_FOLDS, shuffle=True, random_state=seed).split(values, y, groups)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class")
        return [
            {"fold": fold, **_evaluate(method, values, y, train, test)}
            for fold, (train, test) in enumerate(folds)
        ]


def _evaluate(
    method: Any, values: Values, y: Labels, train: Labels, test: Labels
) -> dict[str, Any]:
    size: dict[str, float]
    if isinstance(method, BaseEstimator):
        model = clone(method).fit(values[train], y[train])
        counts = confusion(y[test], model.predict(values[test]), y.max() + 1)
        size = _size(model)
    else:
        outcome = Outcome.of(intervals(values, method(values[train], y[train])), y, train)
        counts = outcome.confusion
        size = {
            "rules": outcome.n_rules,
            "conditions": outcome.rules.conditions.size,
            "imprecise %": outcome.imprecise_percent,
        }
    rows_of_class = counts.sum(axis=1)
    present = rows_of_class > 0
    return size | {
        "accuracy": 100 * counts.trace() / len(test),
        "balanced accuracy": 100 * (counts.diagonal()[present] / rows_of_class[present]).mean(),
        "coverage": 100 - 100 * counts[:, -1].sum() / len(test),
    }


def _size(model: Any) -> dict[str, float]:
    if hasattr(model, "n_conditions_"):
        return {
            "rules": getattr(model, "n_rules_", 0) or len(model.rules_),
            "conditions": model.n_conditions_,
        }
    model = getattr(model, "best_estimator_", model)
    trees = [tree for tree in getattr(model, "estimators_", [model]) if hasattr(tree, "tree_")]
    if not trees:
        return {}
    leaves = sum(tree.get_n_leaves() for tree in trees)
    return {"rules": leaves, "conditions": sum(map(tree_conditions, trees))}
