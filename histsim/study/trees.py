"""The decision tree that rule learners are measured against, and its size."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Tags

LEAVES = [2**power for power in range(1, 9)]
N_FOLDS = 5


def pruned_tree(seed: int = 0) -> GridSearchCV:
    """A tree whose number of leaves, from 2, 4, ..., 256, is chosen by 5-fold cross-validation."""
    return GridSearchCV(
        DecisionTreeClassifier(random_state=seed),
        {"max_leaf_nodes": LEAVES},
        cv=StratifiedKFold(N_FOLDS, shuffle=True, random_state=seed),
    )


class PrunedTree(ClassifierMixin, BaseEstimator):
    """`pruned_tree` for arrays, with one tree grown in each fold instead of one for each size.

    A tree with a limit on its leaves makes its best split first, and numbers the nodes as they
    come. So the tree of k leaves is the first 2k - 1 nodes of any larger one.
    """

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        plain, accuracies = pruned_tree(), []
        tree = plain.estimator.set_params(max_leaf_nodes=LEAVES[-1])
        for train, test in plain.cv.split(X, y):
            tree.fit(X[train], y[train])
            answers = tree.classes_[tree.tree_.value[:, 0].argmax(axis=1)]
            accuracies.append((answers[_leaves(tree, X[test])] == y[test]).mean(axis=1))
        self.accuracies_ = np.mean(accuracies, axis=0)
        tree.set_params(max_leaf_nodes=LEAVES[self.accuracies_.round(9).argmax()])
        self.best_estimator_ = tree.fit(X, y)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.best_estimator_.predict(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _leaves(tree: DecisionTreeClassifier, X: np.ndarray) -> np.ndarray:
    """For each number of `LEAVES`, the node at which each row would end."""
    splits = np.flatnonzero(tree.tree_.children_left >= 0)
    parent = np.zeros(tree.tree_.node_count, np.intp)
    parent[tree.tree_.children_left[splits]] = parent[tree.tree_.children_right[splits]] = splits
    nodes = np.tile(tree.apply(X), (len(LEAVES), 1))
    while (too_deep := nodes >= 2 * np.array(LEAVES)[:, None] - 1).any():
        nodes[too_deep] = parent[nodes[too_deep]]
    return nodes


def tree_conditions(fitted: GridSearchCV | DecisionTreeClassifier) -> int:
    """Conditions when each leaf is a rule; tests of one column on a path make one interval."""
    tree = getattr(fitted, "best_estimator_", fitted).tree_
    left, right, column = tree.children_left, tree.children_right, tree.feature
    splits = np.flatnonzero(left >= 0)
    tested = [0] * tree.node_count  # a bit for each column on the way; parents precede children
    for node, a, b, j in np.array([splits, left[splits], right[splits], column[splits]]).T.tolist():
        tested[a] = tested[b] = tested[node] | 1 << j
    return sum(tested[leaf].bit_count() for leaf in np.flatnonzero(left < 0).tolist())
