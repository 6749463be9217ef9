"""The cuts paper's pipeline as a classifier: discretize, reduce, and keep a rule per row."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from histsim.checks import check_count
from histsim.cuts.discretizers import MDDiscretizer
from histsim.cuts.fixed_points import TIE
from histsim.rules.base import RuleModel
from histsim.rules.bins import CIRCULAR, NOMINAL, ORDINAL
from histsim.rules.conditions import Categories, Condition, Interval, Rule, wrapped
from histsim.rules.estimator import Estimator
from histsim.rules.rough.reducts import reduct
from histsim.rules.rough.rule_table import NO_RULE, RuleTable
from histsim.rules.rough.similar import MISSING, similar_votes
from histsim.time_columns import round_times


@dataclass(kw_only=True, repr=False, eq=False)
class RoughSetClassifier(RuleModel, Estimator):
    """One rule for each distinct row of the discretized table, on the columns of a reduct.

    A row that no rule matches is decided by the most similar rules, the closer the stronger.
    Similarity is the mean over the reduct's columns of the ordinal similarity of intervals, the
    nominal one of categories, or the modulo one of a circular column's intervals.

    Parameters
    ----------
    discretizer : one of histsim's, or any estimator that learns ``cuts_`` or ``bin_edges_``.
        None means ``MDDiscretizer()``.
    tolerance : above 0 gives an approximate reduct; see ``histsim.reduct``.
    n_similar : how many rules decide an unmatched row; any that tie with the last count too.
    abstain : for a row that no rule matches, predict None and give NaN as its probabilities.
    circular : maps columns (names or positions) to periods, such as ``{"hour": 24}``.
    ignore_identifiers : leave out, with a warning, the columns that only name or count the rows.

    Attributes
    ----------
    reduct_ : the positions of the columns that the rules test.
    rules_ : a list of ``Rule``, the commonest first; weights are training rows per class.
    n_rules_, n_conditions_ : the model's size.

    Examples
    --------
    >>> model = RoughSetClassifier().fit([[1, 7], [2, 7], [5, 7]], ["low", "low", "high"])
    >>> print(model)
    if x0 < 3.5 then +2 for low (2 rows)
    if x0 >= 3.5 then +1 for high (1 row)

    References
    ----------
    Pawlak (1982), doi:10.1007/BF01001956; Luukka and Collan (2017), equations 3 to 5,
    doi:10.2991/ijcis.2017.10.1.1.
    """

    discretizer: Any = field(default=None, kw_only=False)
    tolerance: float = 0.0
    n_similar: int = 9
    abstain: bool = False
    circular: Any = None
    ignore_identifiers: bool = True

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the cuts, the reduct and the rules from a table X and its classes y."""
        check_count(self.n_similar, "n_similar")
        matrix, y = self._read_training(X, y)
        self._precedence = np.lexsort([np.unique(y, return_index=True)[1], -np.bincount(y)])
        names = self.columns_.names
        cuts = self._find_cuts(matrix, y)
        for name, form in self.columns_.times.items():
            j = names.index(name)
            cuts[j] = np.unique(round_times(cuts.get(j, []), matrix[:, j], form))
        self._cuts = [cuts.get(j, np.empty(0)) for j in range(len(names))]
        codes = self._codes(matrix, range(len(names)))
        self.reduct_ = reduct(codes, y, self.tolerance, ignore_identifiers=False)
        self._forms = {j: self._form(names[j], matrix[:, j]) for j in self.reduct_}
        self.table_ = RuleTable.induce(codes[:, self.reduct_], y)
        self.n_rules_ = len(self.table_)
        self.n_conditions_ = self.table_.conditions.size
        return self

    @property
    def rules_(self) -> list[Rule]:
        """Put into words on request, since there may be about as many rules as rows."""
        return list(self._all_rules())

    def covers(self, X: Any) -> np.ndarray:
        """Whether a rule matches each row exactly."""
        codes = self._codes(self._read(X), self.reduct_)
        return self.table_.match(codes) != NO_RULE

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the matching rule's rows, or of the similar rules' votes."""
        codes = self._codes(self._read(X), self.reduct_)
        rule = self.table_.match(codes)
        supports, unmatched = self.table_.supports[rule].astype(float), rule == NO_RULE
        if self.abstain:
            supports[unmatched] = np.nan
        elif unmatched.any():
            scales = np.array([self._scale(j) for j in self.reduct_])
            supports[unmatched] = similar_votes(
                self.table_, codes[unmatched], scales, int(self.n_similar)
            )
        return supports / supports.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """Each row's best supported class; on a tie, the commoner, or else the first in y."""
        shares = self.predict_proba(X)[:, self._precedence]
        best = shares >= shares.max(axis=1, keepdims=True) - TIE
        labels = self.classes_[self._precedence[best.argmax(axis=1)]]
        return np.where(np.isnan(shares[:, 0]), np.array(None), labels) if self.abstain else labels

    def _all_rules(self) -> Iterator[Rule]:
        tests, labels = [self._conditions(j) for j in self.reduct_], self.classes_.tolist()
        for row in np.argsort(-self.table_.supports.sum(axis=1), kind="stable"):
            codes = self.table_.conditions[row].tolist()
            supports = self.table_.supports[row].tolist()
            conditions = tuple(test[code] for test, code in zip(tests, codes, strict=True))
            yield Rule(conditions, dict(zip(labels, supports, strict=True)), sum(supports))

    def _conditions(self, j: int) -> dict[int, Condition]:
        """What each code of a column stands for."""
        name, categories = self.columns_.names[j], self.columns_.categories[j]
        if categories is not None:
            named = {code: Categories(name, (each,)) for code, each in enumerate(categories)}
            return {MISSING: Categories(name, (), missing=True), **named}
        period = self.periods_[name] if len(self._cuts[j]) else None
        first, last = (0.0, period) if period else (-np.inf, np.inf)
        intervals = (
            Interval(name, low, high, period=period, form=self._forms[j])
            for low, high in pairwise([first, *self._cuts[j].tolist(), last])
        )
        return {MISSING: Interval(name, 0.0, 0.0, missing=True), **dict(enumerate(intervals))}

    def _scale(self, j: int) -> tuple[int, int]:
        """A column's kind, and its number of codes."""
        if (categories := self.columns_.categories[j]) is not None:
            return NOMINAL, len(categories)
        kind = CIRCULAR if self.periods_[self.columns_.names[j]] else ORDINAL
        return kind, len(self._cuts[j]) + 1

    def _find_cuts(self, matrix: np.ndarray, y: np.ndarray) -> dict[int, np.ndarray]:
        periods = list(self.periods_.values())
        numeric = [
            j
            for j, known in enumerate(self.columns_.categories)
            if known is None and not np.isnan(matrix[:, j]).all()
        ]
        if not numeric:
            return {}
        discretizer = MDDiscretizer() if self.discretizer is None else clone(self.discretizer)
        if hasattr(discretizer, "ignore_identifiers"):
            discretizer.ignore_identifiers = False  # this classifier has settled that
        discretizer.fit(np.array([wrapped(matrix[:, j], periods[j]) for j in numeric]).T, y)
        if hasattr(discretizer, "cuts_"):
            return dict(zip(numeric, map(np.asarray, discretizer.cuts_), strict=True))
        if hasattr(discretizer, "bin_edges_"):
            return {j: e[1:-1] for j, e in zip(numeric, discretizer.bin_edges_, strict=True)}
        raise ValueError(f"the discretizer must learn cuts_ or bin_edges_; {discretizer} does not")

    def _codes(self, matrix: np.ndarray, columns: Any) -> np.ndarray:
        """Interval and category numbers. A new category gets a number that no rule holds."""
        codes = np.empty((len(matrix), len(columns)), np.int32, order="F")
        for place, j in enumerate(columns):
            values = known = matrix[:, j]
            if self.columns_.categories[j] is None:
                period = self.periods_[self.columns_.names[j]]
                known = self._cuts[j].searchsorted(wrapped(values, period), side="right")
            codes[:, place] = np.where(np.isnan(values), MISSING, known)
        return codes
