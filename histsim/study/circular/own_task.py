"""A user's file as a task for the fair test, read as ``histsim compare`` reads it."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from histsim import settings
from histsim.analyses.split_table import read_groups
from histsim.study import inputs, table_list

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
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each reading, with its unit, source, place (in turns) and any weight; and notes."""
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
    return readings.reset_index(), [*groups.notes, groups.account]


def _spelling(name: str, value: Any) -> str:
    name = {"by": "source", "within": "unit"}.get(name, name)
    own = name in ("value", "period", "unit", "source", "weight")
    return (settings.as_parameter if own else settings.as_reading)(name, value)
