"""What a user gives the fair test: choices, measures, and a file that is read as by ``compare``."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from histsim import settings
from histsim.analyses.split_table import read_groups
from histsim.checks import check_count
from histsim.study import inputs, table_list
from histsim.study.circular.resampling import Score
from histsim.study.circular.sampling import Samples

MAX_BINS = 360
MAX_SAMPLES = 2_500  # the work grows with their square
_FLAGS = ("wrap", "axial")


def read_task(
    file: str,
    value: str,
    period: float,
    unit: str,
    source: str,
    weight: str,
    reading: Sequence[str],
) -> tuple[Samples, list[str]]:
    """The file's samples, and notes on how it was read."""
    for name, column in {"value": value, "unit": unit, "source": source}.items():
        if not column:
            raise settings.SettingError(name, "Name a column of the file.")
    options = table_list.reading_options(reading, (*table_list.OF_ANY_FILE, "cycle", *_FLAGS))
    with settings.spelt(_spelling):
        options |= {flag: inputs.convert(flag, options.get(flag, False), False) for flag in _FLAGS}
        options |= {"within": [unit], "period": period or None, "weight": weight or None}
        groups = read_groups(file, value, [source], **options)
    samples = {(u, s): each for u, found in groups.strata.items() for s, each in found.items()}
    if len(groups.strata) < 2 or len(samples) > MAX_SAMPLES:
        raise ValueError(
            f"The test takes two units or more, and at most {MAX_SAMPLES:,} samples (a unit at a "
            f"source). Found at several sources: {settings.count(len(groups.strata), 'unit')}, "
            f"with {len(samples):,} samples."
        )
    parts = {
        key: pd.DataFrame({"place": each.values / groups.circle.period, "weight": each.weights})
        for key, each in samples.items()
    }
    readings = pd.concat(parts, names=["unit", "source", "row"]).dropna(axis=1)
    task = Samples(readings.reset_index())
    return task, [*groups.notes, groups.account, *_cautions(task, unit, source, weight)]


def _cautions(task: Samples, unit: str, source: str, weight: str) -> Iterator[str]:
    n_units = task.labels.get_level_values("source").value_counts(sort=False)
    lone = list(n_units.index[n_units == 1])
    if len(lone) == len(n_units):
        raise settings.SettingError(
            "source",
            f"Each {source} holds one {unit} only, so a search there could not fail. Name a "
            "column whose labels several units share, such as first and second visit.",
        )
    if lone:
        yield (
            f"Only one {unit} is at {source} {settings.listing(lone)}. A search there could not "
            "fail, so none is made; those samples are still sought elsewhere."
        )
    if weight and task.counted:
        yield f"All of {weight} is whole numbers, so a row stands for that many readings."
    elif weight:
        yield f"Not all of {weight} is whole numbers, so a row is one reading of that weight."


def _spelling(name: str, value: Any) -> str:
    name = {"by": "source", "within": "unit"}.get(name, name)
    own = name in ("value", "period", "unit", "source", "weight")
    return (settings.as_parameter if own else settings.as_reading)(name, value)


def check_choices(
    bins: Sequence[int], sizes: Sequence[int], origins: int, blurs: Sequence[float], seed: int
) -> None:
    """Stop at a choice that cannot be run."""
    if not bins:
        raise settings.SettingError("bins", "Give one number of bins or more, not [].")
    for name, numbers, least, most in [
        ("bins", bins, 2, MAX_BINS),
        ("sizes", sizes, 1, math.inf),
        ("origins", [origins], 1, MAX_BINS),
        ("seed", [seed], 0, math.inf),
    ]:
        for number in numbers:
            with settings.blame(name):
                check_count(number, "It", most, least)
    if not blurs or not 0 <= min(blurs) <= max(blurs) <= MAX_BINS:
        problem = f"Give one or more, each from 0 to {MAX_BINS} bins, not {blurs}."
        raise settings.SettingError("blurs", problem)


def check_described(file: str, *describing: object) -> None:
    """Stop if a file is described, but none is named."""
    if not file and any(describing):
        raise settings.SettingError("file", "Name the file that the other parameters describe.")


def line_up(
    built_in: Mapping[str, Score], contestants: Sequence[str], yours: Mapping[str, Score]
) -> dict[str, Score]:
    """The measures that take part: the user's, and the built-in ones that were asked for."""
    for name, measure in yours.items():
        if not callable(measure):
            problem = f"{name} must be a function of two tables of counts, H and G."
            raise settings.SettingError("measures", problem)
    if unknown := [name for name in contestants if name not in built_in]:
        problem = f"There is no {settings.listing(unknown)}. Choose from {', '.join(built_in)}."
        raise settings.SettingError("contestants", problem)
    field = {name: built_in[name] for name in built_in if name in (contestants or built_in)}
    if len(field) + len(yours) < 2:
        problem = "With your own `measures`, there must be two or more."
        raise settings.SettingError("contestants", problem)
    return {**yours, **field}
