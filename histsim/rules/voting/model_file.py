"""A fitted ``RuleClassifier`` as versioned JSON, which holds data only and so is safe to open."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from histsim.atomic import write_atomically
from histsim.columns import MAX_CLASSES, Columns
from histsim.rules.conditions import FLAG, Categories, Condition, Interval, Rule
from histsim.rules.voting.voting_rules import Source, VotingRules
from histsim.time_columns import DATE, DURATION

if TYPE_CHECKING:
    from histsim.rules.voting.classifier import RuleClassifier

FORMAT, VERSION = "histsim-rules", 2  # version 1 lacks the shares, the times and the source
MAX_MODEL_BYTES = 100_000_000
_MOST_SECONDS = 1e12  # 30,000 years; a later date could not be printed


def save_rules(model: VotingRules, path: str | os.PathLike[str]) -> None:
    """Write a fitted ``model`` to ``path``. An interruption leaves an earlier file whole."""
    write_atomically(path, model_text(model))


def model_text(model: VotingRules) -> str:
    if not isinstance(model, VotingRules):
        raise ValueError(f"only a RuleClassifier can be saved, not a {type(model).__name__}")
    model._check_fitted()
    if not _is_class_list(classes := model.classes_.tolist()):
        raise ValueError("only classes that are text, whole numbers or booleans can be saved")
    circular = {name: period for name, period in model.periods_.items() if period}
    parameters = {name: getattr(model, name) for name in signature(type(model)).parameters}
    if isinstance(weights := parameters.get("class_weight"), Mapping):
        parameters["class_weight"] = [weights.get(label, 1) for label in classes]
    content = {
        "parameters": parameters | {"circular": circular or None},
        "columns": asdict(model.columns_),
        "source": model.source_._asdict(),
        "classes": classes,
        "rules": [rule_to_dict(rule) for rule in [model.baseline_, *model.rules_]],
    }
    content = json.loads(json.dumps(content, default=np.generic.item))
    stored = {"format": FORMAT, "version": VERSION, "sha256": _digest(content), "model": content}
    text = json.dumps(stored, indent=1) + "\n"
    if len(text) > MAX_MODEL_BYTES:
        raise ValueError(f"the model is past the limit of {MAX_MODEL_BYTES:,} bytes")
    return text


def load_rules(path: str | os.PathLike[str]) -> "RuleClassifier":
    """Read what ``save_rules`` wrote to ``path``. Another or an edited file is a ``ValueError``."""
    from histsim.rules.voting.classifier import RuleClassifier

    load_into(model := RuleClassifier(), path)
    return model


def load_into(model: VotingRules, path: str | os.PathLike[str]) -> None:
    """Give a new model the saved rules, and those of the saved parameters that it has."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_MODEL_BYTES + 1)
    try:
        _require(len(data) <= MAX_MODEL_BYTES, f"it is past the limit of {MAX_MODEL_BYTES:,} bytes")
        stored = json.loads(data)
        _require(isinstance(stored, dict) and stored.get("format") == FORMAT, "it is other JSON")
        _require(
            stored.get("version") in range(1, VERSION + 1),
            f"its format is version {stored.get('version')!r:.20}, and this histsim reads "
            f"up to version {VERSION}; a newer histsim may open it",
        )
        intact = stored.get("sha256") == _digest(stored.get("model"))
        _require(intact, "it is damaged or was edited: its checksum does not match")
        return _restore(model, stored["model"])
    except (json.JSONDecodeError, UnicodeError, RecursionError):
        problem = "it is damaged, or is not JSON"
    except (ValueError, OverflowError) as error:
        problem = str(error)
    raise ValueError(f"{Path(path).name} is not a usable histsim model: {problem}.")


def rule_to_dict(rule: Rule) -> dict[str, Any]:
    """A rule in JSON's types. Weights are in the order of the classes; an open end is None."""
    conditions = [
        {key: None if value in (-np.inf, np.inf) else value for key, value in asdict(test).items()}
        for test in rule.conditions
    ]
    weights = list(rule.weights.values())
    return {"text": str(rule), **vars(rule), "conditions": conditions, "weights": weights}


def _digest(content: Any) -> str:
    """Of the values and not the bytes, so that indentation and line ends may change."""
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _restore(model: VotingRules, stored: Any) -> None:
    match stored:
        case {
            "parameters": {"circular": None | dict() as circular, **parameters},
            "columns": columns,
            "classes": list(classes),
            "rules": [baseline, *rules],
        } if _is_class_list(classes) and all(map(_is_number, (circular or {}).values())):
            if isinstance(weights := parameters.get("class_weight"), list):
                parameters["class_weight"] = dict(zip(classes, weights, strict=False))
            vars(model).update({str(k): v for k, v in parameters.items() if k in vars(model)})
            model.circular = circular
            Columns.from_dict(columns).describe(model)
            model._learn_periods()
            model.classes_ = np.array(classes, object if isinstance(classes[0], str) else None)
            model.baseline_, *model.rules_ = (_rule(rule, model) for rule in [baseline, *rules])
            model.source_ = _source(stored["source"]) if "source" in stored else Source()
        case _:
            raise ValueError("its parameters, classes or rules are damaged")


def _source(stored: Any) -> Source:
    match stored:
        case {"text": list(text), "wrap": bool(wrap), "width": int(n), "target_position": int(k)}:
            return Source(text, wrap, n, k)
    raise ValueError("the description of its training file is damaged")


def _rule(stored: Any, model: VotingRules) -> Rule:
    match stored:
        case {
            "conditions": list(conditions),
            "weights": list(weights),
            "support": int(support),
        } if len(weights) == len(model.classes_) and all(_is_number(w, 1e9) for w in weights):
            tests = tuple(_condition(test, model) for test in conditions)
            votes = dict(zip(model.classes_.tolist(), weights, strict=True))
            if (share := stored.get("share")) is None or _is_number(share, 1):
                return Rule(tests, votes, support, share)
    raise ValueError("a rule is damaged")


def _condition(stored: Any, model: VotingRules) -> Condition:
    match stored:
        case {"column": str(name), "missing": bool(missing), **rest} if name in model.periods_:
            known = model.columns_.categories[model.columns_.names.index(name)]
            form: Any = rest.get("form")
            limit = _MOST_SECONDS if form else sys.float_info.max
            match rest:
                case {"values": list(values), "negated": bool(negated)} if known and all(
                    value in known for value in values
                ):
                    return Categories(name, tuple(values), negated, missing)
                case {"low": low, "high": high, "period": period} if (
                    known is None
                    and period in (None, model.periods_[name])
                    and form in (None, FLAG, DATE, DURATION)
                    and all(end is None or _is_number(end, limit) for end in (low, high))
                ):
                    ends: Any = -np.inf if low is None else low, np.inf if high is None else high
                    return Interval(name, float(ends[0]), float(ends[1]), missing, period, form)
    raise ValueError("a condition is damaged")


def _is_number(value: Any, limit: float = sys.float_info.max) -> bool:
    return type(value) in (int, float) and abs(value) <= limit


def _is_class_list(classes: list[Any]) -> bool:
    types = set(map(type, classes))
    plain = types in ({str}, {bool}) or (len(types) == 1 and all(map(_is_number, classes)))
    return plain and len(set(classes)) == len(classes) <= MAX_CLASSES


def _require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)
