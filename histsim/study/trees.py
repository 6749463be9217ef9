"""The decision tree that rule learners are measured against, and its size."""

from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.tree import DecisionTreeClassifier


def pruned_tree(seed: int = 0) -> GridSearchCV:
    """A tree whose number of leaves, from 2, 4, ..., 256, is chosen by 5-fold cross-validation."""
    return GridSearchCV(
        DecisionTreeClassifier(random_state=seed),
        {"max_leaf_nodes": [2**power for power in range(1, 9)]},
        cv=StratifiedKFold(5, shuffle=True, random_state=seed),
    )


def tree_conditions(fitted: GridSearchCV | DecisionTreeClassifier) -> int:
    """Conditions when each leaf is a rule; tests of one column on a path make one interval."""
    tree = getattr(fitted, "best_estimator_", fitted).tree_
    left, right, column = tree.children_left, tree.children_right, tree.feature
    total, pending = 0, [(0, frozenset[int]())]
    while pending:
        node, tested = pending.pop()
        if left[node] < 0:
            total += len(tested)
        else:
            pending += [(child, tested | {column[node]}) for child in (left[node], right[node])]
    return total
