"""A new file read as a saved model's own was, and the predictions for its rows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from histsim.analyses.learning import as_times, on_circles, written_as
from histsim.columns import UNSEEN, Columns
from histsim.files import read_table
from histsim.files.cells import MISSING
from histsim.rules.conditions import FLAG
from histsim.rules.voting.voting_rules import VotingRules
from histsim.settings import count, setting, time_remedy


def read_for(
    model: VotingRules, file: str, keep: Sequence[str], wrap: bool, **options: Any
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The table that the model expects, the columns to ``keep``, and notes for the user."""
    columns, source = model.columns_, model.source_
    notes: list[str] = []
    tests = {test.column: test for rule in model.rules_ for test in rule.conditions}
    in_file = {name: name for name in columns.names if name in tests}
    if source.width and not options["header_row"]:
        peek: Any = dict(options, header_row=0, missing=(), where=(), time_format=None)
        start = read_table(file, ["column1"], only=True, **peek | {"text": ["column1"]})
        if not re.fullmatch(r"column\d+", str(start.iloc[0, 0])):  # unless it has names after all
            options["header_row"] = 0
            in_file, notes = _by_position(list(in_file), start.attrs["width"], model)

    categories = dict(zip(columns.names, columns.categories, strict=True))
    labels = [in_file[name] for name in in_file if categories[name] or name in columns.times]
    labels += [name for name in keep if name not in in_file.values()]
    for name, there in in_file.items():
        if name in source.text or MISSING.intersection(categories[name] or ()):
            options["text"] += (there,)
    needed = dict.fromkeys(keep, "keep") | dict.fromkeys(in_file.values())
    codes = {there: columns.missing.get(name, []) for name, there in in_file.items()}
    table = read_table(file, needed, only=bool(needed), labels=labels, own_codes=codes, **options)
    for name, there in in_file.items():
        signs, known = there in table.attrs.get("percent", []), columns.percent
        if known is not None and signs != (name in known) and table[there].count():
            raise ValueError(
                f"Column {name!r} has % signs only in {'this' if signs else 'the training'} file, "
                "so the other may hold 20% as 20 or, as a workbook does, as 0.2. Write both alike: "
                "a workbook that is saved as CSV keeps its signs."
            )

    X = table[list(in_file.values())].set_axis(list(in_file), axis=1)
    X, doubts = on_circles(X, model.periods_, wrap or source.wrap)
    notes = [*table.attrs["notes"], *notes, *doubts]
    patterned = written_as(X, options["time_format"], optional="times" in table.attrs)
    for name in [name for name in X if name in columns.times]:
        form = patterned.get(name) or columns.times[name]
        X[name], doubt = as_times(X[name], form, time_remedy())
        if doubt:
            notes.append(f"{doubt} The later year was taken.")
    X = X.reindex(columns=columns.names)
    return X, table[list(keep)], [*notes, *_unforeseen(X, columns, tests)]


def _unforeseen(X: pd.DataFrame, columns: Columns, tests: dict[str, Any]) -> Iterator[str]:
    """Notes on the tested values that are missing, or unlike any in training."""
    values = pd.DataFrame(columns.encode(X), X.index, columns.names)
    if gaps := int(values[list(tests)].isna().any(axis=1).sum()):
        yield f"A tested value is missing in {count(gaps)}; it passes only 'or missing'."
    for name, categories in zip(columns.names, columns.categories, strict=True):
        if categories:
            kind, strange = "new categories", values[name] == UNSEEN
        elif getattr(tests.get(name), "form", None) == FLAG:
            kind, strange = "values other than 0 and 1", ~values[name].isin([0, 1])
        else:
            continue
        if new := X[name][strange].dropna().tolist():
            yield f"Column {name!r} has {kind} in {count(len(new))}, such as {new[0]!r}."


def _by_position(
    names: list[str], width: int, model: VotingRules
) -> tuple[dict[str, str], list[str]]:
    """What the named columns are called in a file without a header, which may lack the target."""
    target, expected = model.source_.target_position, model.source_.width
    if width == expected:
        return {name: name for name in names}, []
    if width != expected - 1:
        raise ValueError(
            f"The model knows its columns by position, and needs all {expected} of them, with or "
            f"without the target (column {target}). This file has {width}. If it has a header "
            f"with names such as column2, pass {setting('header_row')}."
        )
    positions = {name: int(re.sub(r"\D", "", name)) for name in names}
    note = f"One column fewer than in training: the absent one is taken for the target, {target}."
    return {name: f"column{k - (k > target)}" for name, k in positions.items()}, [note]


def predictions(
    model: VotingRules, X: pd.DataFrame, probabilities: bool = False, explain: bool = False
) -> pd.DataFrame:
    """Each row's class and its probability; on request, every class's, and the rules that hold."""
    chances = model.predict_proba(X)
    result = {
        "prediction": model.classes_[chances.argmax(axis=1)],
        "probability": chances.max(axis=1).round(4),
    }
    if probabilities:
        result |= {f"p_{label}": chances[:, k].round(6) for k, label in enumerate(model.classes_)}
    if explain:
        premises = {id(rule): rule.premise for rule in model.rules_}
        holding = (reasons[1:] for reasons in model.explain(X))
        result["rules"] = ["; ".join(premises[id(rule)] for rule in held) for held in holding]
    return pd.DataFrame(result, X.index)


def likeliest(result: pd.DataFrame, n: int, label: str) -> tuple[pd.DataFrame, list[str]]:
    """The ``n`` rows with the highest probability of a class, and a note if the last one ties."""
    ranked = result.iloc[np.argsort(-result[f"p_{label}"].to_numpy(), kind="stable")]
    chances = ranked[f"p_{label}"].to_numpy()
    tied = int((chances[n:] == chances[:n][-1]).sum())
    note = f"The list ends in a tie with {count(tied, 'more row')} from later in the file."
    return ranked[:n], [note] * bool(tied)
