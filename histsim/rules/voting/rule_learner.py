"""Fitting rules that vote: from a table to bins, and from the chosen model to its rules."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np

from histsim.rules.bins import CategoryBins, NumberBins
from histsim.rules.voting.model_size import learn
from histsim.rules.voting.rule_search import FREE, NOMINAL, ORDINAL, Binned, covered
from histsim.rules.voting.votes import Model
from histsim.rules.voting.voting_rules import VotingRules

MAX_RULE_LENGTH = 20


class RuleLearner(VotingRules):
    """``RuleClassifier`` without scikit-learn, whose import takes longer than most fits."""

    def __init__(
        self,
        max_conditions: int | None = None,
        *,
        max_rule_length: int = 4,
        parsimony: float = 1.0,
        circular: Any = None,
        ignore_identifiers: bool = True,
    ) -> None:
        self.max_conditions = max_conditions
        self.max_rule_length = max_rule_length
        self.parsimony = parsimony
        self.circular = circular
        self.ignore_identifiers = ignore_identifiers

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

        rules: list[Any] = [([], model.baseline)]
        for vote in model.votes:
            slots = zip(vote.box.columns, vote.box.accepts, strict=True)
            tests = [bins[j].condition(accepts) for j, accepts in slots if j != FREE]
            rules.append((tests, vote.weights))
        self._adopt(rules, matrix, y)
        return self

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
