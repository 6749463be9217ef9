"""What the two rule classifiers share: reading tables, and showing their rules."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from histsim.checks import check_positive
from histsim.columns import Columns, encode_target
from histsim.rules.conditions import FLAG, Rule
from histsim.time_columns import DATE, DURATION

MAX_SCORES = 200_000_000  # training rows x classes


class RuleModel:
    """Once fitted, it prints as its rules."""

    circular: Any
    ignore_identifiers: bool
    columns_: Columns

    def export_text(self) -> str:
        """The rules in words, one to a line."""
        self._check_fitted()
        return "\n".join(map(str, self._all_rules()))

    def export_frame(self) -> pd.DataFrame:
        """A row per rule: its conditions in words, its support, and its weight for each class."""
        self._check_fitted()
        return pd.DataFrame(
            {"rule": rule.premise, "support": rule.support}
            | {f"weight {label}": weight for label, weight in rule.weights.items()}
            for rule in self._all_rules()
        )

    def __str__(self) -> str:
        return self.export_text() if hasattr(self, "classes_") else repr(self)

    def _check_fitted(self) -> None:
        if not hasattr(self, "classes_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"this {type(self).__name__} has no rules yet; call fit first")

    def _all_rules(self) -> Iterable[Rule]:
        raise NotImplementedError

    def _read_training(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray]:
        """The table as numbers, and each row's class counted from 0."""
        columns = Columns.learn(X, self.ignore_identifiers)
        matrix = columns.encode(X)
        classes, codes = encode_target(X, y, len(matrix))
        if len(codes) * len(classes) > MAX_SCORES:
            raise ValueError(
                f"{len(codes):,} rows times {len(classes):,} classes is past the limit of "
                f"{MAX_SCORES:,}; learn from a sample of the rows"
            )
        columns.describe(self)
        self._learn_periods()
        self.classes_ = classes
        return matrix, codes

    def _learn_periods(self) -> None:
        """``periods_`` has every column's period by its name, and None if it is not circular."""
        names = self.columns_.names
        if self.circular is not None and not hasattr(self.circular, "items"):
            raise ValueError('circular must map columns to their periods, such as {"hour": 24}')
        self.periods_: dict[str, float | None] = dict.fromkeys(names)
        for column, scale in dict(self.circular or {}).items():
            if str(column) in names:
                j = names.index(str(column))
            elif isinstance(column, int | np.integer) and 0 <= column < len(names):
                j = int(column)
            else:
                raise ValueError(f"circular names {column!r}, which is not a column of X")
            if self.columns_.categories[j] is not None or names[j] in self.columns_.times:
                raise ValueError(f"column {names[j]!r} holds text or times; a circle needs numbers")
            period = getattr(scale, "period", scale)  # a number, or a Circular scale
            check_positive(period, "period")
            self.periods_[names[j]] = float(period)

    def _form(self, name: str, values: np.ndarray) -> str | None:
        """How the intervals of a column with these training values are put into words."""
        if written := self.columns_.times.get(name):
            return DURATION if written == DURATION else DATE
        zero_or_one = ((values == 0) | (values == 1) | np.isnan(values)).all()
        return FLAG if zero_or_one and not self.periods_[name] else None

    def _read(self, X: Any) -> np.ndarray:
        self._check_fitted()
        return np.asfortranarray(self.columns_.encode(X, owner=type(self).__name__))
