"""From a file's table to the examples that ``histsim rules`` and its notebook learn from."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from histsim.analyses.folds import bundles, grouping_column
from histsim.analyses.positions import Positions
from histsim.columns import Columns
from histsim.files.cells import numeric_codes
from histsim.files.header import is_among
from histsim.files.table import find_columns, read_table
from histsim.rules.voting.voting_rules import Source, VotingRules
from histsim.settings import SettingError, blame, setting, time_remedy
from histsim.time_columns import DURATION, century_doubt, fits, seconds, time_form

_MOST_NUMBERED_CLASSES = 100
_ROLES = ("ignore", "use", "group", "circular", "wrap")


class Examples:
    """The rows of a table that have a class, typed, and ``notes`` for the user about the rest.

    The options are the command's. ``X`` lacks the ``identifiers``, so a classifier need not look
    for them again in each fold. ``times`` says how each column of dates or durations was written.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        target: str,
        ignore: Sequence[str] = (),
        use: Sequence[str] = (),
        group: str | None = None,
        circular: Sequence[str] = (),
        wrap: bool = False,
        time_format: str | None = None,
    ) -> None:
        self.table, self.y, self.wrap = table, _classes(table[target]), wrap
        group = find_columns(table.columns, str(group), "group")[0] if group else None
        use = find_columns(table.columns, use, "use")
        unused = {group, *find_columns(table.columns, ignore, "ignore")}
        X = table.drop(columns=[target, *(unused - {None, *use})])
        if X.columns.empty:
            raise ValueError(f"There is no column besides {target!r} to learn from.")
        self.periods = _periods(circular, X.columns)
        X, self.notes = on_circles(X, self.periods, wrap)
        X, self.times = _with_times(X, table.attrs, time_format)
        # The reader has settled which columns are text, and the estimator must not guess again.
        X = X.astype({name: "category" for name, column in X.items() if column.dtype.kind == "O"})

        header_row = table.attrs.get("header_row")
        counted = X if header_row is None else X.set_axis(X.index - header_row - 1)  # from 0
        if header_row:  # pandas saves its index first, without a name
            counted = counted.rename(columns={"column1": "index"})
        found = X.columns[list(Columns.learn(X).identifiers(counted))]
        self.identifiers = [name for name in found if name not in (*use, *self.periods)]
        for name in self.identifiers:
            remedy = f"pass {setting('use', [name])} to keep it"
            self.notes.append(f"Column {name!r} was left out as an identifier; {remedy}.")
        known = table[target].notna()
        self.X, self.n_left_out = X[known].drop(columns=self.identifiers), int((~known).sum())
        self.groups = table[group][known] if group else None

    @classmethod
    def read(cls, file: str | os.PathLike[str], target: str, **options: Any) -> "Examples":
        """A file's examples, by these options and ``read_table``'s. No target is the last."""
        roles = {name: options.pop(name) for name in _ROLES if name in options}
        # As labels, a stray word among their numbers does not matter.
        unused = dict.fromkeys(roles.get("ignore", ()), "ignore")
        unused[roles.get("group") or ""] = "group"
        use = roles.get("use", ())
        labels = {name: role for name, role in unused.items() if not is_among(name, use)}
        needed = {target: "target"} if target else {}
        table = read_table(file, needed, target=target, labels=labels, **options)
        notes, target = table.attrs.pop("notes"), target or table.columns[-1]
        examples = cls(table, target, time_format=options.get("time_format"), **roles)
        for code in numeric_codes(map(str, np.ravel(options.get("missing", ())))):
            if (examples.y == code).any():
                remedy = setting("missing", [f"{target}={code:g}"])
                notes.append(f"The class {code:g} was kept. If it means no class, pass {remedy}.")
        examples.notes = notes + examples.notes
        return examples

    def doubts(self) -> list[str]:
        """A warning if the rows seem to come in groups, and none were named."""
        if self.groups is not None:
            return []
        once = np.unique(bundles(self.X), return_index=True)[1]  # copies share a fold anyway
        unused = self.table[self.table[self.y.name].notna()].drop(columns=[self.y.name, *self.X])
        rows = pd.concat([unused, self.X], axis=1).iloc[once]
        if not (name := grouping_column(rows, self.y.iloc[once], suspects=unused.columns)):
            return []
        return [
            f"Rows with the same {name!r} tend to have the same class. If they are records of one "
            "person or thing, the accuracy is too high for new ones: "
            f"pass {setting('group', name)}."
        ]

    def fit(self, model: Any) -> VotingRules:
        """The model fitted to all examples, and told how a file like theirs is to be read."""
        model.fit(self.X, self.y)
        facts = self.table.attrs
        read_as = {"missing": facts.get("missing", {}), "percent": facts.get("percent", [])}
        model.columns_ = replace(model.columns_, times=self.times, **read_as)
        model.source_ = Source(list(facts.get("text", [])), self.wrap)
        if facts.get("header_row") == 0:
            position = int(re.sub(r"\D", "", self.y.name))
            model.source_ = model.source_._replace(width=facts["width"], target_position=position)
        return model


@blame("target")
def _classes(column: pd.Series) -> pd.Series:
    y = column.dropna()
    if y.nunique() < 2:
        held = f"holds only {y.iloc[0]}, and rules need two classes" if len(y) else "is empty"
        raise ValueError(f"The column {y.name!r} {held}.")
    if y.dtype.kind == "f" and (y % 1 == 0).all() and y.abs().max() < 2**53:
        y = y.astype(int)  # they were floats only to make room for the empty cells
    most = max(20, len(y) / 2)
    if y.dtype.kind != "O":
        most = min(most, _MOST_NUMBERED_CLASSES)
    if y.dtype.kind == "f" or y.nunique() > most:
        raise ValueError(
            f"The column {y.name!r} looks continuous or like an identifier ({y.nunique():,} "
            f"distinct values), and rules need classes. Group its values first or, if they "
            f"are numbers that name classes, pass {setting('text', [y.name])}."
        )
    return y


def _with_times(
    X: pd.DataFrame, facts: dict[str, Any], pattern: str | None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table with its dates and durations read once for all folds, and the form of each."""
    X, forms, candidates = X.copy(), {}, X.drop(columns=facts.get("text", []), errors="ignore")
    # The pattern may be meant for a column that only chooses rows.
    patterned = written_as(candidates, pattern, optional=bool({*facts.get("times", ())} - {*X}))
    for name, column in candidates.items():
        remedy = f"{time_remedy()}, or {setting('text', [name])} for categories"
        if form := patterned.get(name) or time_form(column, remedy):
            forms[name] = form
            X[name], doubt = as_times(column, form, remedy)
            if doubt:
                raise ValueError(doubt)
    return X, forms


def written_as(X: pd.DataFrame, pattern: str | None, optional: bool = False) -> dict[str, str]:
    """A strftime pattern, for each column of text that it fits. Unless ``optional``, one must."""
    if not pattern:
        return {}
    texts = [name for name, column in X.items() if column.dtype.kind == "O"]
    if texts and "%y" not in pattern.lower():
        raise SettingError("time_format", "It must give a date with its year, as in %d/%m/%y.")
    if (found := {name: pattern for name in texts if fits(X[name], pattern)}) or optional:
        return found
    raise SettingError("time_format", f"No column of text is written as {pattern!r} says.")


def as_times(column: pd.Series, form: str, remedy: str) -> tuple[np.ndarray, str]:
    """The column as dates or durations, and any doubt about their century."""
    found = seconds(column, form, remedy)
    dtype = "timedelta64[us]" if form == DURATION else "datetime64[us]"
    return np.round(found * 1e6).astype(dtype), century_doubt(found, form, column.name)


def _periods(declarations: Sequence[str], columns: Sequence[str]) -> dict[str, float]:
    periods = {}
    for declaration in declarations:
        if not (parts := re.fullmatch(r"(.+)=(?=[^=]*[1-9])\s*(\d+\.?\d*)\s*", declaration)):
            raise SettingError("circular", f"Write it as in hour=24, not as {declaration!r}.")
        periods[find_columns(columns, parts[1], "circular")[0]] = float(parts[2])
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
            found = Positions(table[name], period, wrap, in_rules=True)
            table[name] = found.values
            notes += found.notes
    return table, notes
