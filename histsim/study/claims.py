"""A conclusion of one of the papers, with the tests that decide whether it holds."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd


class Claim(NamedTuple):
    where: str  # such as "Section 5.1"
    statement: str  # in our own words
    tests: Sequence[Any]  # whether each part of it passed
    evidence: str  # what was asked and what was found, in whole sentences

    @property
    def verdict(self) -> str:
        """A claim holds if it passes all of its tests, and holds in part if it passes some."""
        if all(self.tests):
            return "holds"
        return "holds in part" if any(self.tests) else "does not hold"


def tabulate(claims: Iterable[Claim]) -> pd.DataFrame:
    """A row for each claim, labelled by its statement."""
    rows = [(c.statement, c.verdict, c.where, c.evidence) for c in claims]
    return pd.DataFrame(rows, columns=["claim", "verdict", "where", "evidence"]).set_index("claim")
