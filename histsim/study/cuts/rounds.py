"""The bookkeeping of the controls: what a method is called, and its scores fold by fold."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd

from histsim.study.cuts import fair
from histsim.study.grid import Rows

FACTORS = ["family", "valley rule", "other columns"]
_ENDINGS = {"tuned": ", tuned", "guarded": ", guarded", "drop": ", dropping"}


class Method(NamedTuple):
    """A family of methods, and which version of it. One that seeks no valleys has one version."""

    family: str
    valley_rule: str = ""
    other_columns: str = ""

    @property
    def name(self) -> str:
        """The family, and how this version differs from the usual one.

        >>> Method("random cuts", "guarded", "drop").name
        'random cuts, guarded, dropping'
        """
        return self.family + "".join(end for word, end in _ENDINGS.items() if word in self[1:])


Contest = Callable[[fair.Fold], Iterable[tuple[Method, fair.Scores]]]


def one_round(table: pd.DataFrame, seed: int, contest: Contest) -> Rows:
    """A row for each method and scores that ``contest`` yields in each fold."""
    return [
        {"fold": number, "method": method.name, **dict(zip(FACTORS, method, strict=True)), **scores}
        for number, fold in enumerate(fair.folds(table, seed))
        for method, scores in contest(fold)
    ]
