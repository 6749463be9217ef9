"""RuleClassifier beside five peers on the tables of rule_tables.py, for docs/rule-learner.md.

python benchmarks/rule_report.py development    the tables to use while changing the learner
python benchmarks/rule_report.py report         those kept back; look at them once, at the end

The tables and the results of EBM and BOOMER are kept in the peers' environment for the next run.
"""

import argparse
import os
import pickle
import subprocess
import warnings

import numpy as np
import pandas as pd
from jobs import HERE
from run import python_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import histsim as hs
from histsim.study.trees import pruned_tree, tree_conditions


def tables_with_peers(part):
    python = python_of("bench-rules")
    kept = python.parents[1] / f"{part}.pickle"
    if not kept.exists():
        install = [os.environ.get("UV", "uv"), "pip", "install", "-q", "--python", python]
        pins = HERE / "requirements-bench-tables.txt"
        subprocess.run([*install, "--no-deps", "-r", pins], check=True)
        subprocess.run([python, HERE / "rule_peers.py", part, kept], check=True)
    return pickle.loads(kept.read_bytes())


def predictions(X, y, train, test):
    """Yield (method, probabilities, conditions). The peers get 0/1 columns and medians for gaps."""
    ours = hs.RuleClassifier().fit(X.iloc[train], y[train])
    yield "rules", ours.predict_proba(X.iloc[test]), ours.n_conditions_
    numbers = pd.get_dummies(X, dtype=float).to_numpy(float)
    numbers = SimpleImputer(strategy="median").fit(numbers[train]).transform(numbers)
    for method, model in {
        "tree": pruned_tree(),
        "forest": RandomForestClassifier(random_state=0),
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
    }.items():
        chances = model.fit(numbers[train], y[train]).predict_proba(numbers[test])
        yield method, chances, tree_conditions(model) if method == "tree" else np.nan


def scores(chances, y):
    """AUC and the top tenth are those of the rarest class."""
    rarest = np.bincount(y).argmin()
    promised, happened = chances[:, rarest], y == rarest
    top = promised >= np.quantile(promised, 0.9)
    accuracy = 100 * np.mean(chances.argmax(axis=1) == y)
    return {
        "accuracy": accuracy,
        "AUC": roc_auc_score(happened, promised),
        "confidence less accuracy": 100 * chances.max(axis=1).mean() - accuracy,
        "top tenth, promised less happened": 100 * (promised[top].mean() - happened[top].mean()),
    }


def measure(table):
    X = pd.DataFrame(table["X"]).astype(dict.fromkeys(table["text"], "category"))
    y = np.array(table["y"])
    for split, (train, test) in enumerate(table["splits"]):
        peers = [(name, np.array(each[split]), np.nan) for name, each in table["peers"].items()]
        for method, chances, conditions in [*predictions(X, y, train, test), *peers]:
            labels = {"kind": table["kind"], "table": table["name"], "method": method}
            yield labels | {"conditions": conditions} | scores(chances, y[test])


def report(results):
    """Means over the splits, then over the tables; for conditions both means are geometric."""
    results["conditions"] = np.log(results["conditions"].clip(lower=1))
    for kind, rows in results.groupby("kind"):
        means = rows.drop(columns="kind").groupby(["table", "method"]).mean().unstack()
        for title in results.columns[3:]:
            values = means[title].dropna(axis=1)
            values.loc["mean"] = values.mean()
            values = np.exp(values) if title == "conditions" else values
            print(f"{kind}: {title}", values.round(3).to_string(), "", sep="\n")
        title, peer = ("AUC", "forest") if kind == "rare" else ("accuracy", "tree")
        lead = means[title, "rules"] - means[title, peer]
        print(f"{title} above the {peer}: {lead.mean():.3f} (standard error {lead.sem():.3f})\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["development", "report"])
    tables = tables_with_peers(parser.parse_args().part)
    warnings.filterwarnings("ignore", "The least populated class")
    report(pd.DataFrame(row for table in tables for row in measure(table)))
