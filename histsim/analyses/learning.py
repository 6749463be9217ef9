"""The study behind ``histsim rules`` and its notebook: rules for a table, and how good they are."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from joblib import cpu_count
from sklearn.base import clone

from histsim.analyses.positions import read_positions
from histsim.files import find_column
from histsim.rules.voting.classifier import RuleClassifier

FOLDS = 5
_ROWS_FOR_THREADS = 50_000


@dataclass(frozen=True)
class Examples:
    """The rows of a table that have a class, and what to tell the user about the rest."""

    X: pd.DataFrame
    y: pd.Series
    periods: dict[str, float]
    n_left_out: int
    notes: list[str]

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        target: str,
        ignore: Sequence[str] = (),
        circular: Sequence[str] = (),
        wrap: bool = False,
    ) -> "Examples":
        """Split off the ``target``, drop the columns to ``ignore``, and read ``circular`` ones."""
        y = table[target].dropna()
        X = table.drop(columns=[target, *(find_column(table.columns, name) for name in ignore)])
        if y.empty:
            raise ValueError(f"The column {target!r} is empty.")
        if X.columns.empty:
            raise ValueError(f"There is no column besides {target!r} to learn from.")
        if y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
            y = y.astype(int)  # they were floats only to make room for the empty cells
        most = max(20, len(y) / 2)
        if y.dtype.kind == "f" or y.nunique() > (most if y.dtype.kind == "O" else min(most, 100)):
            raise ValueError(
                f"The column {target!r} looks continuous or like an identifier ({y.nunique():,} "
                f"distinct values), and rules need classes. Group its values first or, if they "
                f"are numbers that name classes, pass --text {target!r}."
            )
        periods = parse_periods(circular, X.columns)
        X, notes = on_circles(X.loc[y.index], periods, wrap)
        # The reader has settled which columns are text, and the estimator must not guess again.
        text = {name: "category" for name, column in X.items() if column.dtype.kind == "O"}
        return cls(X.astype(text), y, periods, len(table) - len(y), notes)


def parse_periods(declarations: Sequence[str], columns: Sequence[str]) -> dict[str, float]:
    """Circular columns from texts of the form COLUMN=PERIOD.

    >>> parse_periods(["wind_dir=360"], ["Wind Dir", "Speed"])
    {'Wind Dir': 360.0}
    """
    periods = {}
    for declaration in declarations:
        if not (parts := re.fullmatch(r"(.+)=\s*(\d+\.?\d*)\s*", declaration)):
            raise ValueError(f"Write a circular column as in hour=24, not as {declaration!r}.")
        periods[find_column(columns, parts[1])] = float(parts[2])
    return periods


def on_circles(
    table: pd.DataFrame, periods: dict[str, Any], wrap: bool = False
) -> tuple[pd.DataFrame, list[str]]:
    """The table with its circular columns checked and made numeric, and notes for the user.

    They are read as ``histsim compare`` reads them: numbers, clock times or compass points.
    """
    table, notes = table.copy(), []
    for name, period in periods.items():
        if period and name in table and table[name].notna().any():
            option = f"--circular {name}="
            try:
                table[name], _, doubts = read_positions(table[name], period, wrap)
            except ValueError as error:
                message = str(error).replace("--period ", option)
                raise ValueError(message.replace("--period", "--circular")) from None
            notes += [doubt.replace("--period ", option) for doubt in doubts]
    return table, notes


def held_out(model: Any, X: pd.DataFrame, y: pd.Series, seed: int = 0) -> pd.DataFrame:
    """Each row's class as predicted without its fold, by the model and by the majority class.

    Rows are shuffled and dealt to five folds class by class, which works for a class of any size.
    """
    if len(y) < 2:
        raise ValueError("Cross-validation needs at least two rows.")
    codes, classes = pd.factorize(y, sort=True)
    order = np.lexsort((np.random.default_rng(seed).random(len(y)), codes))
    predicted, majority = np.empty_like(codes), np.empty_like(codes)

    def predict_fold(fold: int) -> None:
        test = np.zeros(len(y), bool)
        test[order[fold::FOLDS]] = True
        predicted[test] = clone(model).fit(X[~test], codes[~test]).predict(X[test])
        majority[test] = np.bincount(codes[~test]).argmax()

    # On a short table the time goes to Python itself, where threads would only queue.
    with ThreadPoolExecutor(cpu_count() if len(y) >= _ROWS_FOR_THREADS else 1) as pool:
        list(pool.map(predict_fold, range(min(FOLDS, len(y)))))
    columns = {"actual": codes, "predicted": predicted, "majority": majority}
    return pd.DataFrame({name: classes[c] for name, c in columns.items()}, index=y.index)


def scores(predictions: pd.DataFrame) -> dict[str, float]:
    """The accuracies of ``held_out``'s result; the balanced one is the mean over the classes."""
    actual = predictions["actual"]
    right = predictions["predicted"] == actual
    return {
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(right.groupby(actual).mean().mean()),
        "majority_accuracy": float((predictions["majority"] == actual).mean()),
    }


def columns_in_use(model: RuleClassifier) -> list[str]:
    """The columns that the rules test, in the table's order."""
    tested = {condition.column for rule in model.rules_ for condition in rule.conditions}
    return [name for name in model.columns_.names if name in tested]
