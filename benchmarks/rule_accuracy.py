"""Accuracy and size of rules, trees and a forest on stratified 50:50 splits, for the docs.

python benchmarks/rule_accuracy.py            the ten sets
python benchmarks/rule_accuracy.py --large    the four large tables
"""

import argparse
import json
import pickle
import subprocess
import warnings

import numpy as np
import pandas as pd
from bench_cuts import LARGE, real
from jobs import HERE
from run import python_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import histsim as hs
from histsim.study.trees import pruned_tree, tree_conditions

FIRST_SEED = 1000  # the defaults were chosen on seeds below 100


def paper_set(name):
    table = hs.datasets.load(name).drop(columns="CLASS", errors="ignore")
    return table.iloc[:, :-1].to_numpy(float), pd.factorize(table.iloc[:, -1], sort=True)[0]


def measure(X, y, n_splits):
    """Yield (method, split, accuracy, conditions)."""
    seeds = range(FIRST_SEED, FIRST_SEED + n_splits)
    splits = [train_test_split(X, y, test_size=0.5, random_state=s, stratify=y) for s in seeds]
    for seed, (X, X_test, y, y_test) in zip(seeds, splits, strict=True):
        for method, model, size in [
            ("RuleClassifier", hs.RuleClassifier(), lambda model: model.n_conditions_),
            ("RoughSetClassifier", hs.RoughSetClassifier(), lambda model: model.n_conditions_),
            ("tree", pruned_tree(seed), tree_conditions),
            ("forest", RandomForestClassifier(random_state=seed), lambda model: np.nan),
        ]:
            yield method, seed, 100 * model.fit(X, y).score(X_test, y_test), size(model)
    command = [python_of("bench"), HERE / "figs_peer.py"]
    peer = subprocess.run(command, input=pickle.dumps(splits), stdout=subprocess.PIPE, check=True)
    for seed, (accuracy, conditions) in zip(seeds, json.loads(peer.stdout), strict=True):
        yield "FIGS", seed, 100 * accuracy, conditions


def report(results):
    accuracy, size = (
        results.pivot(index=["set", "split"], columns="method", values=values)
        for values in ("accuracy", "conditions")
    )
    for title, values in ("Accuracy (%)", accuracy), ("Conditions", size):
        means = values.groupby("set").mean()
        means.loc["mean"] = means.mean()
        print(title, means.round(2).to_string(), "", sep="\n")
    gain = accuracy.sub(accuracy["tree"], axis=0).groupby("split").mean()
    ratios = np.log(size.clip(lower=1).div(size["tree"], axis=0))
    summary = {
        "points above the tree": gain.mean(),
        "standard error over splits": gain.sem(),
        "conditions / the tree's (geometric mean)": np.exp(ratios.mean()),
    }
    print(pd.DataFrame(summary).round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true")
    large = parser.parse_args().large
    warnings.filterwarnings("ignore", "The least populated class")
    names, load, n_splits = (LARGE, real, 2) if large else (hs.datasets.PAPER_SETS, paper_set, 30)
    rows = [(name, *row) for name in names for row in measure(*load(name), n_splits)]
    report(pd.DataFrame(rows, columns=["set", "method", "split", "accuracy", "conditions"]))
