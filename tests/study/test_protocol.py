"""The words in which a cuts bench says what it did."""

from functools import partial
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer
from sklearn.tree import DecisionTreeClassifier

import histsim as hs
from histsim.study.cuts import contestants, decision_tables, fair, protocol

IRIS = hs.datasets.load("iris")


@pytest.fixture
def stated(monkeypatch):
    def state(tables, methods, classifiers=contestants.CLASSIFIERS, seeds=range(7, 9), **more):
        shown = []
        monkeypatch.setattr(protocol.show, "table", lambda table, *_, **__: shown.append(table))
        protocol.show_protocol("protocol", tables, seeds, methods, classifiers, **more)
        return shown[0].iloc[:, 0]

    return state


def chi_merge(values, classes, alpha=0.05):
    return [[]] * values.shape[1]


def test_each_method_is_stated_as_it_ran(stated):
    methods = {
        "bins": KBinsDiscretizer,
        "merging": partial(chi_merge, alpha=0.1),
        "gaps": hs.CutSelectionDiscretizer(rule=chi_merge),
        "MD": make_pipeline(hs.MDDiscretizer(max_cuts=3), DecisionTreeClassifier(random_state=4)),
        "control": "As many cuts, at random.",
    }
    rows = stated({"iris": IRIS}, methods, {"deep": DecisionTreeClassifier(max_depth=9)})
    assert all(words in rows["method: bins"] for words in ("n_bins=5", "'ordinal'", "state=0"))
    assert rows["method: merging"] == "A discretizer: chi_merge(alpha=0.1)"
    assert "rule=chi_merge(alpha=0.05)" in rows["method: gaps"]
    assert (
        rows["method: MD"].startswith("A classifier: Pipeline(MDDiscretizer(")
        and "random_state=4" in rows["method: MD"]
    )
    assert rows["method: control"] == "As many cuts, at random."
    assert "max_depth=9" in rows["after the cuts: deep"] and "0x" not in rows.sum()
    assert f"scikit-learn {version('scikit-learn')}" in rows["software"]


def test_the_built_in_methods_are_stated_without_a_librarys_version(stated):
    rows = stated({"iris": IRIS}, fair.METHODS, libraries=False)
    assert rows["software"] == f"histsim {version('histsim')}."
    assert "k=1.2" in rows["method: Cuts Selection"] and "1e-09" in rows["method: Naive Bayes"]
    assert "100 trees" in rows["method: random forest"] and "{" not in rows.sum()


def test_gaps_text_and_tests_are_stated_where_they_apply(stated):
    methods = {"MD": fair.METHODS["MD"], "tree": DecisionTreeClassifier}
    plain = stated({"iris": IRIS}, methods)
    assert plain["missing values"] == "There are none." and "text" not in plain
    assert "iris (150 × 4, 3)" in plain["data sets"] and "Wilcoxon" not in plain["tests"]
    mixed = IRIS.assign(sepal_length=[1, 2, np.nan] * 50, sepal_width=["wide", "narrow"] * 75)
    rows = stated({"iris": IRIS, "mine": mixed}, methods)
    assert (
        "occur in mine." in rows["missing values"] and "except for tree" in rows["missing values"]
    )
    assert "occur in mine," in rows["text"] and "Wilcoxon" in rows["tests"]


def test_what_was_done_to_a_file_is_stated_without_the_advice(stated, tmp_path):
    IRIS.rename_axis("id").to_csv(tmp_path / "own.csv")
    tables, notes = decision_tables.load([str(tmp_path / "own.csv")])
    words = stated(tables, {}, notes=notes)["data sets"]
    assert "own.csv (150 × 4, 3)" in words and "column 'species'" in words
    assert words.endswith("'id' was left out as an identifier.")


def test_the_stated_splitter_and_smoothing_give_the_benchs_numbers(stated):
    rows = stated({"iris": IRIS}, {})
    assert "StratifiedKFold with shuffle=True and random_state 7 and 8" in rows["folds"]
    assert "raised by 1 " in rows["after the cuts: Naive Bayes"]
    model = make_pipeline(hs.MDDiscretizer(), CategoricalNB(alpha=1))
    folds = StratifiedKFold(5, shuffle=True, random_state=7)
    expected = cross_val_score(model, IRIS.iloc[:, :-1], IRIS.species, cv=folds)
    found = fair.cross_validate(IRIS, fair.METHODS["MD"], 7, classifier="Naive Bayes")
    np.testing.assert_allclose(pd.DataFrame(found).accuracy, 100 * expected)


def test_a_caption_counts_the_sets_that_are_too_many_to_name():
    files = [f"{n}.csv" for n in range(13)]
    assert protocol.named_sets(files[:3]) == "0.csv, 1.csv and 2.csv"
    assert protocol.named_sets([*files, *hs.datasets.WIDER_SETS]) == (
        "the 24 wider sets of histsim and 13 more data sets that the protocol lists"
    )
