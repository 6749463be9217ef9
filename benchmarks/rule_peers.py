"""EBM and BOOMER on one part of rule_tables.py, in the peers' environment.

It writes the tables, their splits and the peers' probabilities as a pickle of plain lists, which
rule_report.py can open under its own versions of NumPy and pandas.
"""

import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from mlrl.boosting import BoomerClassifier
from rule_tables import tables
from scipy.special import expit
from sklearn.model_selection import StratifiedShuffleSplit

LONG_ROWS, LONG_SPLITS, SHORT_SPLITS = 2000, 3, 10


def ebm(X, y, train, test):
    """Cheaper than its defaults: 2 bags for 14, larger steps, and 10 pairs (two classes only)."""
    pairs = 10 if y.max() == 1 else 0
    model = ExplainableBoostingClassifier(
        outer_bags=2, learning_rate=0.04, interactions=pairs, n_jobs=1
    )
    return model.fit(X.iloc[train], y[train]).predict_proba(X.iloc[test])


def boomer(X, y, train, test):
    """It learns labels: one for two classes, or else one for each class. Gaps stay missing."""
    numbers, labels = pd.get_dummies(X, dtype=float).to_numpy(float), np.eye(y.max() + 1)[y]
    labels = labels[:, 1:] if y.max() == 1 else labels
    model = BoomerClassifier(random_state=1).fit(numbers[train], labels[train].astype(int))
    chances = expit(model.predict(numbers[test], predict_scores=True).reshape(len(test), -1))
    chances = np.hstack([1 - chances, chances]) if y.max() == 1 else chances
    return chances / chances.sum(axis=1, keepdims=True)


def measure(kind, name, X, y):
    print(name, file=sys.stderr, flush=True)
    n_splits = LONG_SPLITS if len(y) > LONG_ROWS else SHORT_SPLITS
    splits = list(StratifiedShuffleSplit(n_splits, test_size=0.5, random_state=0).split(X, y))
    peers = {"EBM": ebm, "BOOMER": boomer}
    return {
        "kind": kind,
        "name": name,
        "X": X.to_dict("list"),
        "text": list(X.select_dtypes("category")),
        "y": y.tolist(),
        "splits": [(train.tolist(), test.tolist()) for train, test in splits],
        "peers": {k: [fit(X, y, *split).tolist() for split in splits] for k, fit in peers.items()},
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    part, output = sys.argv[1:]
    Path(output).write_bytes(pickle.dumps([measure(*table) for table in tables(part)]))
