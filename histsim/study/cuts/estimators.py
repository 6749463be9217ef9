"""What the benches need of anyone's method: a seeded copy, whether it takes gaps, and its size."""

# ruff: noqa: NPY002 (others' code may draw from the global generator)
import random
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from histsim.cuts.discretizers import Discretizer
from histsim.study.trees import tree_conditions

SEED = 0
_GENERATORS = RLock()  # the threads of a Dask worker share the global generators


def fresh(method: Any) -> Any:
    """An unfitted copy, or a class's instance. Each seed that was left open becomes `SEED`.

    A transformer is told to number its intervals, where it could give indicator columns instead.

    >>> from sklearn.tree import DecisionTreeClassifier as Tree
    >>> fresh(Tree), fresh(Tree(random_state=7))
    (DecisionTreeClassifier(random_state=0), DecisionTreeClassifier(random_state=7))
    """
    copy = method() if isinstance(method, type) else clone(method, safe=False)
    while isinstance(copy, Pipeline) and len(copy) == 1:
        copy = copy[0]
    for key, value in (copy.get_params() if hasattr(copy, "set_params") else {}).items():
        name = key.split("__")[-1]
        if name in ("random_state", "seed") and value is None:
            copy.set_params(**{key: SEED})
        elif name == "encode" and not hasattr(copy, "predict"):
            copy.set_params(**{key: "ordinal"})
    return copy


@contextmanager
def seeded_generators() -> Iterator[None]:
    """Start NumPy's and Python's global generators from `SEED`, and put them back afterwards."""
    with _GENERATORS:
        of_numpy, of_python = np.random.get_state(), random.getstate()
        np.random.seed(SEED)
        random.seed(SEED)
        try:
            yield
        finally:
            np.random.set_state(of_numpy)
            random.setstate(of_python)


def takes_gaps(method: Any) -> bool:
    """Whether a classifier gets missing numbers as they are. No discretizer does."""
    if isinstance(method, Pipeline):
        for _, step in method.steps:
            if hasattr(step, "missing_values"):  # an imputer, which leaves none for later steps
                return True
            if step not in (None, "passthrough") and not takes_gaps(step):
                return False
        return True
    if hasattr(method, "refit") and hasattr(method, "estimator"):  # a search over its settings
        return takes_gaps(method.estimator)
    if isinstance(method, Discretizer) or not isinstance(method, BaseEstimator):
        return False
    return get_tags(method).input_tags.allow_nan


def size(model: Any) -> dict[str, float]:
    """Rules and conditions, where the fitted model is made of rules or of trees."""
    if isinstance(model, Pipeline):
        return size(model[-1])
    if hasattr(model, "best_estimator_"):
        return size(model.best_estimator_)
    if hasattr(model, "n_conditions_"):
        n_rules = getattr(model, "n_rules_", 0) or len(model.rules_)
        return {"rules": n_rules, "conditions": model.n_conditions_}
    parts = getattr(model, "estimators_", [model])
    trees = list(getattr(parts, "flat", parts))
    if not all(hasattr(tree, "tree_") for tree in trees):
        return {}
    leaves = sum(tree.get_n_leaves() for tree in trees)
    return {"rules": leaves, "conditions": sum(map(tree_conditions, trees))}
