"""Fitting rules that vote: from a table to bins, and from the chosen model to its rules."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np

from histsim.checks import as_floats, check_count, check_masses, check_positive
from histsim.columns import check_row_order
from histsim.rules.bins import NOMINAL, ORDINAL, CategoryBins, NumberBins
from histsim.rules.conditions import Condition, Interval, Rule
from histsim.rules.voting.arithmetic import log, total
from histsim.rules.voting.model_size import learn, merged
from histsim.rules.voting.order import columns_and_classes
from histsim.rules.voting.rule_search import Binned, BinSet, Box
from histsim.rules.voting.votes import Model, Vote
from histsim.rules.voting.voting_rules import VotingRules
from histsim.settings import count
from histsim.time_columns import round_times

MAX_RULE_LENGTH = 20
_USUAL_CAP, _CAP_PER_CLASS = 250, 5  # conditions, if max_conditions is None
_MOST_ROWS_COUNTED = 1e9  # larger totals of weights would overwhelm single precision
_COUNT_BITS = 40  # weights keep so many binary digits of their total, and so add up exactly


@dataclass(eq=False, repr=False)
class RuleLearner(VotingRules):
    """``RuleClassifier`` without scikit-learn, whose import takes longer than most fits."""

    max_conditions: int | None = None
    _: KW_ONLY
    max_rule_length: int = 4
    parsimony: float = 1.0
    circular: Any = None
    class_weight: Any = None
    ignore_identifiers: bool = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn the rules from a table X (rows x columns) and its classes y.

        A ``sample_weight`` of whole numbers says how many rows each row stands for. Any other
        weights are taken as proportions, whose scale plays no part. Rows of weight 0 are left out.
        """
        self._check_parameters()
        check_row_order(X, sample_weight, "sample_weight")
        matrix, y = self._read_training(X, y)
        counts = _as_counts(sample_weight, len(y))
        if not (kept := counts > 0).all():
            present, y = np.unique(y[kept], return_inverse=True)
            matrix, counts, self.classes_ = matrix[kept], counts[kept], self.classes_[present]
        matrix = np.asfortranarray(matrix)  # from here on it is read column by column
        head_start = list(map(log, self._class_weights(np.bincount(y, counts))))
        bins, table, rank = self._bin(matrix, y, counts)
        cap = self.max_conditions
        if cap is None:
            cap = max(_USUAL_CAP, _CAP_PER_CLASS * len(self.classes_))
        model = learn(table, int(cap), int(self.max_rule_length), self.parsimony)
        model = _face_the_minority(model, table)

        self.baseline_ = self._rule([], model.baseline[rank] + head_start, matrix, y, counts)
        self.rules_ = []
        for vote in model.votes:
            tests = [bins[j].condition(chosen.accepts) for j, chosen in vote.box.items()]
            self.rules_.append(self._rule(tests, vote.weights[rank], matrix, y, counts))
        self.rules_.sort(key=lambda r: -r.weight * r.weight * r.support * (len(y) - r.support))
        vars(self).pop("source_", None)
        return self

    def _check_parameters(self) -> None:
        if self.max_conditions is not None:
            check_count(self.max_conditions, "max_conditions", least=0)
        check_count(self.max_rule_length, "max_rule_length", most=MAX_RULE_LENGTH)
        if not (isinstance(self.parsimony, Real) and 0 <= float(self.parsimony) < np.inf):
            raise ValueError(f"parsimony must be a number from 0 up, not {self.parsimony!r}")

    def _class_weights(self, totals: np.ndarray) -> np.ndarray:
        """The factor on each class's odds, which is all that weighing its rows would change."""
        chosen, labels = self.class_weight, self.classes_.tolist()
        if chosen is None or (isinstance(chosen, str) and chosen == "balanced"):
            return 1 / totals if chosen else np.ones(len(labels))
        if not isinstance(chosen, Mapping):
            raise ValueError(f'class_weight must be None, "balanced" or a dict, not {chosen!r}')
        for label, weight in chosen.items():
            check_positive(weight, f"class_weight[{label!r}]")
            # A fold may lack a class, so a further label is a slip only if a class goes unnamed.
            if label not in labels and not all(each in chosen for each in labels):
                raise ValueError(f"class_weight names {label!r}, which is not a class of y")
        return np.array([chosen.get(label, 1) for label in labels], float)

    def _bin(self, matrix: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple:
        """The bins and codes of the columns that vary, and each class's number in the search."""
        columns = self.columns_
        # Rare classes get finer bins. In single precision the factors add up exactly, in any order.
        rarity = counts * (1 / np.sqrt(np.bincount(y, counts))).astype(np.float32)[y]
        bins: list[NumberBins | CategoryBins] = []
        codes = np.empty(matrix.shape[::-1], np.uint8)
        for j, (name, categories) in enumerate(zip(columns.names, columns.categories, strict=True)):
            values = matrix[:, j]
            if categories is None:
                bins.append(NumberBins(name, values, y, rarity, self.periods_[name]))
            else:
                bins.append(CategoryBins(name, values, categories))
            codes[j] = bins[j].encode(values)
        varied = np.flatnonzero(np.ptp(codes, axis=1)).tolist() or [0]
        column_order, class_order = columns_and_classes(codes[varied], y, counts)
        varied, rank = [varied[j] for j in column_order], np.argsort(class_order).astype(np.int32)
        sizes, kinds = np.array([(bins[j].size, bins[j].kind) for j in varied]).T.copy()
        reach = np.stack([bins[j].reach for j in varied], axis=1)
        table = Binned(codes[varied].T, rank[y], counts, sizes, kinds, reach)
        return [bins[j] for j in varied], table, rank

    def _rule(self, tests: list, weights: np.ndarray, *training: np.ndarray) -> Rule:
        """A rule as people read it. Only differences count, so its middle weight becomes zero."""
        matrix, y, counts = training
        tests = sorted(tests, key=lambda test: self.columns_.names.index(test.column))
        points = (weights - np.sort(weights)[(len(weights) - 1) // 2]).round(2) + 0.0
        by_class = dict(zip(self.classes_.tolist(), points.tolist(), strict=True))
        rule = Rule(tuple(self._worded(test, matrix) for test in tests), by_class, support=0)
        rows = np.flatnonzero(rule.holds(matrix, self.columns_))
        totals = np.bincount(y[rows], counts[rows], minlength=len(weights))
        share = totals[points.argmax()] / (totals.sum() or 1)
        return replace(rule, support=len(rows), share=float(share))

    def _worded(self, test: Condition, matrix: np.ndarray) -> Condition:
        """The same test of the training rows, in the terms of its column."""
        if not isinstance(test, Interval) or test.low == test.high:
            return test
        values = matrix[:, self.columns_.names.index(test.column)]
        if form := self.columns_.times.get(test.column):
            low, high = round_times([test.low, test.high], values, form).tolist()
            test = replace(test, low=low, high=high)
        return replace(test, form=self._form(test.column, values))


def _as_counts(sample_weight: Any, n_rows: int) -> np.ndarray:
    """How many rows' worth of evidence each row is."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = as_floats(sample_weight, "sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {count(n_rows)}")
    check_masses(weights, "sample_weight")
    if (weights % 1).any():
        shares = weights / total(weights)
        weights = shares / total(shares**2)  # they add up to Kish's effective number of rows
    weights = weights * min(1, _MOST_ROWS_COUNTED / total(weights))
    unit = math.ldexp(1, math.frexp(total(weights))[1] - _COUNT_BITS)
    return np.ceil(weights / unit) * unit


def _face_the_minority(model: Model, table: Binned) -> Model:
    """Turn round the rules that hold for most rows, so that each names an exception.

    "For, if a and b" becomes "against, if not a" and "against, if not b". A row that fails both
    then gets the vote twice, so this is done only if all such rows are of the class that gains.
    """
    baseline, votes, half = model.baseline, [], table.counts.sum() / 2
    for vote in model.votes:
        if table.counts @ table.covered(vote.box) > half:
            opposites = [_opposite(table, j, bins) for j, bins in vote.box.items()]
            twice = sum(map(table.covered, opposites)) > 1
            if all(opposites) and (table.y[twice] == vote.weights.argmin()).all():
                baseline = baseline + vote.weights
                votes += [Vote(box, -vote.weights) for box in opposites]
                continue
        votes.append(vote)
    return merged(Model(baseline, votes), [table.covered(vote.box) for vote in votes])


def _opposite(table: Binned, j: int, bins: BinSet) -> Box:
    """The condition for all other rows, or none if that would take two intervals.

    A missing value, where training had none, still fails it, and so goes with the majority.
    """
    accepts, missing = bins.accepts.copy(), table.sizes[j]
    if table.kinds[j] == ORDINAL and not (accepts[0] or accepts[missing - 1]):
        return {}
    accepts[:missing] ^= True
    accepts[missing] ^= (table.columns[j] == missing).any()
    accepts[missing + 1] ^= table.kinds[j] == NOMINAL  # the bin of all other categories
    return {j: bins._replace(accepts=accepts)}
