"""Fitting RuleClassifier. Its accuracy is measured by rule_accuracy.py and rule_report.py."""

from functools import partial

from bench_cuts import LARGE, real, synthetic
from jobs import DATA, Case, Job, Peer


def rules(X, y):
    from histsim import RuleClassifier

    return lambda: RuleClassifier().fit(X, y).n_conditions_


def tree(X, y):
    from histsim.study.trees import pruned_tree

    return lambda: pruned_tree().fit(X, y).best_score_


JOBS = [
    Job(
        "rules",
        "`RuleClassifier.fit`",
        rules,
        [Peer("the cross-validated pruned tree", tree, environment=None, agrees=None)],
        [
            Case("1,000 × 20", "3 classes", partial(synthetic, 1000), 2),
            *(
                Case("four large tables", name, partial(real, name), 2, path)
                for name in LARGE
                for path in [DATA / f"large/{name}.csv.gz"]
            ),
        ],
    )
]
