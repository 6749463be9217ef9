"""FIGS with its defaults, in the peers' environment: pickled splits in, a JSON result out."""

import json
import pickle
import sys

from imodels import FIGSClassifier
from sklearn.impute import SimpleImputer


def conditions(node, tested=frozenset()):
    """Counted as for the pruned tree: each leaf is a rule, with one condition per column."""
    if node.left is None:
        return len(tested)
    return sum(conditions(child, tested | {node.feature}) for child in (node.left, node.right))


def measure(X, X_test, y, y_test):
    fill = SimpleImputer(strategy="median").fit(X)
    model = FIGSClassifier(random_state=0).fit(fill.transform(X), y)
    return float(model.score(fill.transform(X_test), y_test)), sum(map(conditions, model.trees_))


if __name__ == "__main__":
    print(json.dumps([measure(*split) for split in pickle.load(sys.stdin.buffer)]))
