"""Fitting RuleClassifier. Its accuracy is measured by rule_accuracy.py and rule_report.py."""

from functools import partial

import pandas as pd
from bench_cuts import LARGE, real, synthetic
from jobs import DATA, Case, Job, Peer


def rules(X, y):
    from histsim import RuleClassifier

    return lambda: RuleClassifier().fit(X, y).n_conditions_


def tree(X, y):
    from histsim.study.trees import pruned_tree

    return lambda: pruned_tree().fit(X, y).best_score_


def small(path):
    """At most 1,000 rows of a real table."""
    table = pd.read_csv(path)
    table = table.sample(min(len(table), 1000), random_state=0)
    return table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()


SMALL = [*sorted(DATA.glob("tables/*.csv")), *sorted(DATA.glob("large/*.csv.gz"))]
JOBS = [
    Job(
        "rules",
        "`RuleClassifier.fit`",
        rules,
        [Peer("the cross-validated pruned tree", tree, environment=None, agrees=None)],
        [
            Case("1,000 × 20", "3 classes", partial(synthetic, 1000), 2),
            *(
                Case("small real tables", path.name.split(".")[0], partial(small, path), 2)
                for path in SMALL
            ),
            *(
                Case("four large tables", name, partial(real, name), 2, path)
                for name in LARGE
                for path in [DATA / f"large/{name}.csv.gz"]
            ),
        ],
    )
]
