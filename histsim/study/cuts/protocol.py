"""How a run of a cuts bench was made, in words: for its captions, and for a methods section."""

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from histsim.settings import count
from histsim.study import datasets, show, statistics, trees
from histsim.study.cuts import contestants, estimators, fair, training
from histsim.study.pipeline import DecisionTable

MOST_NAMED = 12  # sets in a caption
COLLECTIONS = {"paper": "data sets of Ognjenovic et al. (2022)", "wider": "wider sets of histsim"}
SCORES = {
    "accuracy": "the share of test rows that get their class; a row without an answer is wrong",
    "balanced accuracy": "the mean of the accuracies within each class of the test rows",
    "accuracy with a default": "the accuracy when a row without an answer gets the commonest "
    "class of the training rows",
}
Tables = Mapping[str, pd.DataFrame]


def scored(score: str | Iterable[str], classifier: str | Iterable[str], sets: Iterable[str]) -> str:
    """The sentence that lets a table or figure stand alone.

    >>> scored("accuracy", ["rules", "tree"], ["iris", "mine.csv"])
    'Scored by accuracy, with rough-set rules or tree after the cuts, on iris and mine.csv.'
    """
    scores = [score] if isinstance(score, str) else list(score)
    return f"Scored by {_joined(scores)}{setting(classifier, sets)}."


def setting(classifier: str | Iterable[str], sets: Iterable[str]) -> str:
    """The end of that sentence: what follows the cuts, if anything does, and the sets."""
    classifiers = [classifier] if isinstance(classifier, str) else classifier
    after = _joined(["rough-set rules" if name == "rules" else name for name in classifiers], "or")
    return f", with {after} after the cuts," * bool(after) + f" on {named_sets(sets)}"


def named_sets(sets: Iterable[str]) -> str:
    """Whole collections by their name, and other sets one by one while they are few.

    >>> named_sets([*datasets.PAPER_SETS, "wine"])
    'the 10 data sets of Ognjenovic et al. (2022) and wine'
    """
    others, parts = list(sets), []
    for key, names in datasets.COLLECTIONS.items():
        if set(names) <= set(others):
            parts.append(f"the {len(names)} {COLLECTIONS[key]}")
            others = [name for name in others if name not in names]
    if len(others) > MOST_NAMED:
        others = [f"{len(others)} {'more ' * bool(parts)}data sets that the protocol lists"]
    return _joined(parts + others)


def show_protocol(
    name: str,
    tables: Tables,
    seeds: Sequence[int],
    methods: Mapping[str, Any],
    classifiers: Mapping[str, Any],
    scores: Iterable[str] = SCORES,
    more: Mapping[str, str] | None = None,
    libraries: bool = True,
    notes: Iterable[str] = (),
) -> None:
    """Show and save the table from which a methods section can be written.

    A method is the object that ran, or a sentence on it. ``classifiers`` followed the cuts, and
    ``more`` has further rows. Without ``libraries``, only histsim's own version is named.
    ``notes`` say how files were read.
    """
    ran = {key: estimators.fresh(m) for key, m in methods.items() if not isinstance(m, str)}
    packages = ["histsim", *["scikit-learn", "numpy", "scipy", "pandas"] * libraries]
    rows = {
        "data sets": " ".join([_sizes(tables), *map(_without_advice, notes)]),
        "folds": _folds(seeds),
        "missing values": _gaps(tables, ran),
        **_text(tables),
        **{f"method: {key}": _method(key, method) for key, method in methods.items()},
        **({"intervals": _INTERVALS} if classifiers else {}),
        **{f"after the cuts: {key}": _classifier(each) for key, each in classifiers.items()},
        "randomness": "A method's or classifier's seed is kept if it is set, and is otherwise "
        f"{estimators.SEED}. NumPy's and Python's global generators start from "
        f"{estimators.SEED} before each fit.",
        "scores": " ".join(f"{score.capitalize()} is {SCORES[score]}." for score in scores),
        "tests": _tests(len(tables)),
        **{step: " ".join(words.split()) for step, words in (more or {}).items()},
        "software": ", ".join(f"{package} {version(package)}" for package in packages) + ".",
    }
    table = pd.DataFrame({"description": rows}).rename_axis("step")
    show.table(table, name, caption=f"The protocol of the experiment on {named_sets(tables)}.")


def _sizes(tables: Tables) -> str:
    sizes = [
        f"{name} ({len(t):,} × {t.shape[1] - 1}, {t.iloc[:, -1].nunique()})"
        for name, t in tables.items()
    ]
    leaks = [
        f" Column {column} of {name} gives the class away, and is left out."
        for name, table in tables.items()
        for column in datasets.about(table).get("leaks", [])
        if column not in table
    ]
    return f"With their rows × columns, and classes: {'; '.join(sizes)}.{''.join(leaks)}"


def _without_advice(note: str) -> str:
    """What was done to a file, but not which option would change that.

    >>> _without_advice("a.csv: Column 'id' was left out; pass use=['id'] to keep it.")
    "a.csv: Column 'id' was left out."
    >>> _without_advice("a.csv: Read as cp1252; if letters look wrong, pass encoding.")
    'a.csv: Read as cp1252.'
    """
    return re.sub(r"[;.] ([Ii]f [^,]*, )?[Pp]ass .*", ".", note)


def _folds(seeds: Sequence[int]) -> str:
    each = _joined(list(map(str, seeds))) if len(seeds) < 4 else f"{seeds[0]} to {seeds[-1]}"
    return (
        f"{count(len(seeds), 'round')} of stratified {fair.N_FOLDS}-fold cross-validation, by "
        f"scikit-learn's StratifiedKFold with shuffle=True and random_state {each}. All methods "
        "get the same folds, and learn from the training rows alone. Classes are numbered in the "
        "order in which they first appear in the table."
    )


def _gaps(tables: Tables, methods: Mapping[str, Any]) -> str:
    if not (gappy := [name for name, table in tables.items() if table.isna().any(axis=None)]):
        return "There are none."
    whole = [name for name, method in methods.items() if hasattr(method, "predict")]
    # The majority class takes gaps too, but reads no number.
    spared = [n for n in whole if n != "majority class" and estimators.takes_gaps(methods[n])]
    return (
        f"They occur in {named_sets(gappy)}. A missing number becomes its column's median in the "
        f"training rows{f', except for {_joined(spared)}' * bool(spared)}. "
        "Missing text is a category of its own."
    )


def _text(tables: Tables) -> dict[str, str]:
    with_text = [name for name, t in tables.items() if DecisionTable.of(t).is_text.any()]
    words = (
        f"Columns of text occur in {named_sets(with_text)}, and are not cut. Rules and Naive Bayes "
        "take them as categories. Other classifiers get a 0/1 column for each category of the "
        "training rows."
    )
    return {"text": words} if with_text else {}


def _tests(n_sets: int) -> str:
    here = (
        "An interval in brackets, where one is given, is for the very sets used. It is Student's, "
        "over the folds, with Nadeau and Bengio's (2003) correction for overlapping training rows"
    )
    level = f"Intervals are {1 - statistics.LEVEL:.0%} ones."
    if n_sets == 1:
        return f"{level} {here}."
    return (
        f"{level} A gain is averaged over each set's folds, and then over the sets, which weigh "
        "alike. Its ± is Student's, across the sets. Its p is from Wilcoxon's two-sided "
        "signed-rank test across the sets, without those that are level. "
        f"{here}, and with Welch's degrees of freedom."
    )


def _method(name: str, method: Any) -> str:
    if isinstance(method, str):
        return method
    words = _BUILT_IN[name] if fair.METHODS.get(name) is method else ""
    method = estimators.fresh(method)
    if words and not (hasattr(method, "get_params") and method.get_params()):
        return words
    # scikit-learn's lists of parameters change between versions, so built-in ones name a few.
    if words and type(method).__module__.startswith("sklearn"):
        return words.format_map(method.get_params())
    kind = "A classifier:" if hasattr(method, "predict") else "A discretizer:"
    return f"{words or kind} {_spelt(method)}"


def _classifier(classifier: Any) -> str:
    if not isinstance(classifier, str) and classifier is not contestants.CLASSIFIERS["tree"]:
        return f"It gets each interval's number, from 0. {_spelt(estimators.fresh(classifier))}"
    return _AFTER_CUTS[classifier if isinstance(classifier, str) else "tree"]


def _spelt(value: Any) -> str:
    """An estimator or a function with each setting that is not None, and no address in memory.

    >>> from sklearn.naive_bayes import GaussianNB
    >>> _spelt([GaussianNB(), lambda values, classes, alpha=0.05: []])
    '[GaussianNB(var_smoothing=1e-09), <lambda>(alpha=0.05)]'
    """
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_spelt, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_spelt(each)}" for key, each in value.items()) + "}"
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, Pipeline):
        return f"Pipeline({', '.join(_spelt(step) for _, step in value.steps)})"
    if hasattr(value, "get_params"):
        name, settings = type(value).__name__, value.get_params(deep=False)
    elif inspect.isfunction(function := getattr(value, "func", value)):
        parameters = inspect.signature(value).parameters.values()
        name = function.__name__
        settings = {p.name: p.default for p in parameters if p.default is not p.empty}
    else:
        return re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))
    given = (f"{key}={_spelt(each)}" for key, each in settings.items() if each is not None)
    return f"{name}({', '.join(given)})"


def _joined(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


_INTERVALS = (
    "A value at a cut belongs to the interval above it. The lowest and the highest interval also "
    "hold the values beyond the training rows' range. A column without cuts is one interval."
)
_COUNTED = (
    f"Each count of a category within a class is raised by {fair.SMOOTHING} (Laplace's smoothing), "
    "and a category that no training row has is ignored."
)
_AFTER_CUTS = {
    "rules": "A reduct by Johnson's heuristic, and a rule for each distinct training row on its "
    "columns. A rule gives its commonest class, the first on a tie. A row that matches no rule "
    "gets no answer.",
    "Naive Bayes": f"Each interval is a category. {_COUNTED}",
    "tree": "scikit-learn's DecisionTreeClassifier on the intervals' numbers, with criterion="
    "{criterion!r} and random_state={random_state}, grown in full.".format_map(
        contestants.CLASSIFIERS["tree"].get_params()
    ),
}
_SELECTION = "The MD cut nearest to each valley of a column's histogram."
_PRINTED = (
    "The histogram of n rows has 1 + log2 n bins, rounded down. A valley is a minimum whose two "
    "nearest maxima are on average over k times as high."
)
_GUARDED = "A valley must be deeper than counting noise, and several numbers of bins are tried."
_BUILT_IN = {
    "MD": "Maximal discernibility: cuts are added until they part all the training rows of "
    "different classes that can be parted.",
    "entropy": "Fayyad and Irani's cuts, which stop by minimum description length.",
    "Cuts Selection": f"{_SELECTION} A column without such a cut keeps its MD cuts. {_PRINTED}",
    "Cuts Selection, dropping": f"{_SELECTION} A column without such a cut is dropped. {_PRINTED}",
    "Cuts Selection, guarded": f"{_SELECTION} {_GUARDED}",
    "Cuts Selection, tuned": f"Cuts Selection, for which a {training.INNER_FOLDS}-fold "
    "cross-validation within the training rows chooses the number of bins "
    f"({_joined(list(map(str, contestants.BIN_COUNTS)), 'or')}), whether a valley selects the "
    "nearest MD cut or all within a bin, and whether a column without a selected cut is dropped.",
    "Segmentation": f"A cut in each valley of a column's histogram. {_PRINTED}",
    "Segmentation, guarded": f"A cut in each valley of a column's histogram. {_GUARDED}",
    "Naive Bayes": "It takes the uncut numbers, by scikit-learn's GaussianNB with "
    f"var_smoothing={{var_smoothing}}, and text as categories. {_COUNTED}",
    "majority class": "The commonest class of the training rows.",
    "pruned tree": "scikit-learn's DecisionTreeClassifier on the uncut numbers. A cross-validation "
    f"within the training rows, of {trees.N_FOLDS} stratified folds, chooses max_leaf_nodes from "
    f"{_joined(list(map(str, trees.LEAVES)))}.",
    "random forest": "scikit-learn's RandomForestClassifier on the uncut numbers, with "
    "{n_estimators} trees and max_features={max_features!r}.",
    "RoughSetClassifier": "MD's cuts and the rough-set rules, but the most similar rules answer a "
    "row that matches none.",
    "RuleClassifier": "A few short rules that vote.",
}
