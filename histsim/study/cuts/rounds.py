"""The bookkeeping of the controls: what a method is called, and its scores fold by fold."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from histsim.cuts.candidates import midpoints, sort_column
from histsim.rules.rough.rule_table import Codes
from histsim.study import datasets, inputs, show, statistics
from histsim.study.cuts import fair
from histsim.study.grid import Rows
from histsim.study.pipeline import Cuts, DecisionTable

FACTORS = ["family", "valley rule", "other columns"]
_ENDINGS = {"tuned": ", tuned", "guarded": ", guarded", "drop": ", dropping"}
_BY_FOLD = ["accuracy", "training accuracy", "imprecise %", "rules", "conditions"]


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


def discretizers(methods: Sequence[Any], taken: Iterable[str]) -> dict[str, Any]:
    """A user's methods by name. Classifiers among them are left out, with a note."""
    added = inputs.named(methods, "methods", taken=[*fair.METHODS, *taken])
    whole = [name for name, method in added.items() if hasattr(method, "predict")]
    show.notes(f"{name} is a classifier, so it gets no control." for name in whole)
    return {name: method for name, method in added.items() if name not in whole}


def collections(sets: Sequence[str], names: Iterable[str]) -> dict[str, str]:
    """Each table's collection. Unless ``sets`` names only whole ones, all its tables make one.

    >>> collections(["paper", "wider"], ["iris", "wine"]), collections(["iris"], ["iris"])
    ({'iris': 'paper', 'wine': 'wider'}, {'iris': 'yours'})
    """
    if not set(sets) <= set(datasets.COLLECTIONS):
        return dict.fromkeys(names, "yours")
    of_set = {name: key for key, members in datasets.COLLECTIONS.items() for name in members}
    return {name: of_set[name] for name in names}


def sizes(tables: Mapping[str, pd.DataFrame], collection: Mapping[str, str]) -> pd.DataFrame:
    """A row for each table. Its columns do not include the classes."""
    rows = {}
    for name, frame in tables.items():
        table = DecisionTable.of(frame)
        rows[name] = {
            "collection": collection[name],
            "rows": len(frame),
            "columns": len(table.is_text),
            "of text": int(table.is_text.sum()),
            "classes": len(table.classes),
        }
    found = pd.DataFrame.from_dict(rows, orient="index").rename_axis("set")
    return found if found.collection.nunique() > 1 else found.drop(columns="collection")


def cuts_between(values: np.ndarray, codes: Codes | np.ndarray) -> Cuts:
    """For each column, the cuts that part its values as their codes do.

    >>> cuts_between(np.array([[1.0], [5], [2]]), np.array([[0], [1], [0]]))
    [array([3.5])]
    """
    cuts = []
    for column, its_codes in zip(values.T, codes.T, strict=True):
        order, ordered = sort_column(column)
        cuts.append(midpoints(ordered, 1 + np.flatnonzero(np.diff(its_codes[order]))))
    return cuts


def one_round(table: pd.DataFrame, seed: int, contest: Contest) -> Rows:
    """A row for each method and scores that ``contest`` yields in each fold."""
    return [
        {"fold": number, "method": method.name, **dict(zip(FACTORS, method, strict=True)), **scores}
        for number, fold in enumerate(fair.folds(table, seed))
        for method, scores in contest(fold)
    ]


def by_fold(rows: pd.DataFrame, collection: Mapping[str, str]) -> pd.DataFrame:
    """A grid of ``one_round`` with each control's draws averaged. ``sets`` is the collection."""
    keys = ["sets", "set", "seed", "fold", "method", *FACTORS]
    rows = rows.assign(sets=rows["set"].map(collection)).reindex(columns=keys + fair.SCORES)
    return rows.groupby(keys, sort=False, as_index=False).mean()


def save(scores: pd.DataFrame) -> None:
    """Write the scores of ``by_fold``, and their means on each table."""
    each_fold = scores.set_index(["set", "seed", "fold", *FACTORS])[_BY_FOLD]
    show.save_table(each_fold, "controls-folds", 2)
    each_set = scores.groupby(["sets", "set", "method", *FACTORS], sort=False)[fair.SCORES]
    show.save_table(each_set.mean(), "controls-by-set", 4)


def compare(
    scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], score: str = "accuracy"
) -> pd.DataFrame:
    """The gain of the first of each pair of methods: in each collection, and then in all."""
    scores = scores[scores.method.isin(np.ravel(pairs))]
    groups = dict(list(scores.groupby("sets", sort=False)))
    groups |= {"all": scores} if len(groups) > 1 else {}
    found = {group: statistics.paired(rows, score, pairs) for group, rows in groups.items()}
    return pd.concat(found, names=["sets"]).reset_index("sets").sort_index(kind="stable")


def compare_by_score(
    scores: pd.DataFrame, pairs: Sequence[tuple[str, str]], each: Iterable[str]
) -> pd.DataFrame:
    """``compare`` by ``each`` of several scores."""
    found = {score: compare(scores, pairs, score) for score in each}
    return pd.concat(found, names=["score"]).reset_index("score")


def overall(gains: pd.DataFrame) -> pd.DataFrame:
    """Those rows of ``compare`` that are about all the tables."""
    return gains[gains.sets == gains.sets.iloc[-1]]


def show_choices(choices: Mapping[str, tuple[Iterable[Any], str]], caption: str) -> None:
    """Each choice has its values, and what the main tables use. One with one value is left out."""
    words = {name: (list(map(str, values)), usual) for name, (values, usual) in choices.items()}
    varied = {name: ("; ".join(each), usual) for name, (each, usual) in words.items() if each[1:]}
    table = pd.DataFrame.from_dict(varied, "index", columns=["tried", "usual"])
    key = """A table or figure that does not name a choice uses the usual one. The valley rule and
    the other columns are choices of Cuts Selection. Equation 1 is the rule of Ognjenovic et al.
    (2022), and the other columns are those in which no cut is selected."""
    show.table(table.rename_axis("choice"), "controls-choices", caption=caption, key=key)
