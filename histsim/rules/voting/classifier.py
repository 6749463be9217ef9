"""A classifier made of a few short rules that vote."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from histsim.rules.base import BaseRuleClassifier
from histsim.rules.bins import CategoryBins, NumberBins
from histsim.rules.conditions import Rule
from histsim.rules.voting.model_size import learn
from histsim.rules.voting.rule_search import FREE, NOMINAL, ORDINAL, Binned, covered
from histsim.rules.voting.votes import Model

MAX_RULE_LENGTH = 20


class RuleClassifier(BaseRuleClassifier):
    """A few short rules that vote, with their number chosen from the training rows.

    A row's score for class k is ``baseline[k] + sum(rule.weights[k])`` over the rules that hold
    for it, and the probabilities are the softmax of the scores. Weights have two decimals, so
    the rules shown are the model. Columns may hold numbers or text, with missing values;
    identifiers are left out. Fitting is deterministic.

    Parameters
    ----------
    max_conditions : the most conditions in all rules together. None means 250, or 5 per class if
        that is more; the chosen size is usually far smaller.
    max_rule_length : the most conditions in one rule.
    parsimony : how dearly a condition counts when the size is chosen. Above 1 gives fewer
        rules, and 0 the largest model that the search reaches.
    circular : maps columns (names or positions) to periods, such as ``{"hour": 24}``. Their
        conditions are arcs, which may cross zero.

    Attributes
    ----------
    rules_ : a list of ``Rule``, the most influential first.
    baseline_ : the ``Rule`` without conditions, which holds for every row.
    n_conditions_ : the intervals, arcs and sets of categories in all rules together.

    Examples
    --------
    >>> import pandas as pd
    >>> hours = pd.DataFrame({"hour": list(range(24)) * 5})
    >>> state = ["asleep" if hour >= 22 or hour < 4 else "awake" for hour in hours["hour"]]
    >>> model = RuleClassifier(circular={"hour": 24}).fit(hours, state)
    >>> model.rules_[0].premise, model.rules_[0].label, model.n_conditions_
    ('hour in [22, 4)', 'asleep', 1)

    References
    ----------
    The model is a rule ensemble, as in Friedman and Popescu (2008), "Predictive learning via
    rule ensembles". The search is described in ``histsim.rules.voting.model_size``.
    """

    def __init__(
        self,
        max_conditions: int | None = None,
        *,
        max_rule_length: int = 4,
        parsimony: float = 1.0,
        circular: Any = None,
    ) -> None:
        self.max_conditions = max_conditions
        self.max_rule_length = max_rule_length
        self.parsimony = parsimony
        self.circular = circular

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the rules from a table X (rows x columns) and its classes y."""
        self._check_parameters()
        matrix, y = self._read_training(X, y)
        bins, table = self._bin(matrix, y)
        budget = self.max_conditions
        if budget is None:
            budget = max(250, 5 * len(self.classes_))
        model = learn(table, y, int(budget), int(self.max_rule_length), self.parsimony)
        _face_the_minority(model, table)

        rules = []
        for vote in model.votes:
            slots = zip(vote.box.columns, vote.box.accepts, strict=True)
            tests = [bins[j].condition(accepts) for j, accepts in slots if j != FREE]
            tests.sort(key=lambda test: self.columns_.names.index(test.column))
            support = np.count_nonzero(covered(table.codes, vote.box))
            rules.append(Rule(tuple(tests), self._by_class(vote.weights), int(support)))
        rules.sort(key=lambda rule: -rule.weight * (rule.support * (len(y) - rule.support)) ** 0.5)
        self.rules_ = rules
        self.baseline_ = Rule((), self._by_class(model.baseline), len(y))
        return self

    @property
    def n_conditions_(self) -> int:
        return sum(len(rule.conditions) for rule in self.rules_)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each row's probability of each class (rows x classes), in the order of ``classes_``."""
        return softmax(self._scores(X), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class with the highest score."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def explain(self, X: Any) -> list[list[Rule]]:
        """For each row, the baseline and the rules that hold: their weights sum to its scores."""
        matrix = self._read(X)
        reasons = [[self.baseline_] for _ in matrix]
        for rule in self.rules_:
            for row in np.flatnonzero(rule.holds(matrix, self.columns_)):
                reasons[row].append(rule)
        return reasons

    def _all_rules(self) -> list[Rule]:
        return [self.baseline_, *self.rules_]

    def _check_parameters(self) -> None:
        budget, length = self.max_conditions, self.max_rule_length
        if budget is not None and not (isinstance(budget, Integral) and int(budget) >= 0):
            raise ValueError(f"max_conditions must be None or a count, not {budget!r}")
        if not (isinstance(length, Integral) and 1 <= int(length) <= MAX_RULE_LENGTH):
            raise ValueError(f"max_rule_length must be 1 to {MAX_RULE_LENGTH}, not {length!r}")
        if not (isinstance(self.parsimony, Real) and 0 <= float(self.parsimony) < np.inf):
            raise ValueError(f"parsimony must be a number from 0 up, not {self.parsimony!r}")

    def _bin(self, matrix: np.ndarray, y: np.ndarray) -> tuple[list[Any], Binned]:
        columns = self.columns_
        rarity = np.bincount(y)[y] ** -0.5  # rare classes get finer bins
        bins: list[NumberBins | CategoryBins] = []
        codes = np.empty(matrix.shape, np.uint8)
        for j, (name, categories) in enumerate(zip(columns.names, columns.categories, strict=True)):
            values = np.ascontiguousarray(matrix[:, j])
            if categories is None:
                bins.append(NumberBins.learn(name, values, rarity, self.periods_[name]))
            else:
                bins.append(CategoryBins.learn(name, values, categories))
            codes[:, j] = bins[j].encode(values)
        varied = [j for j in range(len(bins)) if codes[:, j].min() < codes[:, j].max()] or [0]
        varied.sort(key=columns.names.__getitem__)  # so that the table's own order plays no part
        sizes, kinds = np.array([(bins[j].size, bins[j].kind) for j in varied]).T.copy()
        return [bins[j] for j in varied], Binned(codes.take(varied, axis=1), sizes, kinds)

    def _by_class(self, weights: np.ndarray) -> dict[Any, float]:
        """Only differences between classes count, so the middle weight is shifted to zero."""
        shifted = weights - np.sort(weights)[(len(weights) - 1) // 2]
        return dict(zip(self.classes_.tolist(), (shifted.round(2) + 0.0).tolist(), strict=True))

    def _scores(self, X: Any) -> np.ndarray:
        matrix = self._read(X)
        rules = self._all_rules()
        # Whole hundredths add up exactly, so that ties fall alike on every machine.
        weights = np.rint(100 * np.array([list(rule.weights.values()) for rule in rules]))
        block = max(1, 2**23 // len(rules))
        parts = (matrix[start : start + block] for start in range(0, len(matrix), block))
        holding = (np.array([rule.holds(part, self.columns_) for rule in rules]) for part in parts)
        return np.concatenate([inside.T @ weights for inside in holding]) / 100


def _face_the_minority(model: Model, table: Binned) -> None:
    """Turn one-condition rules round where need be, so that each names the exception.

    A missing value, where training had none, then goes with the majority.
    """
    for vote in model.votes:
        if vote.box.length != 1 or covered(table.codes, vote.box).mean() <= 0.5:
            continue
        slot = vote.box.columns.argmax()
        j, accepts = vote.box.columns[slot], vote.box.accepts[slot]
        size = table.sizes[j]
        if table.kinds[j] != ORDINAL or accepts[0] or accepts[size - 1]:
            accepts[:size] ^= True
            accepts[size + 1] ^= table.kinds[j] == NOMINAL
            accepts[size] ^= (table.codes[:, j] == size).any()
            model.baseline += vote.weights
            vote.weights *= -1
