"""The fair test, on users' files and methods too."""

import re
from dataclasses import replace

import nbformat
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import histsim as hs
from histsim.cuts.md import md_cuts
from histsim.plots.style import render
from histsim.study import inputs, show, table_list, trees
from histsim.study.cuts import contestants, decision_tables, fair
from histsim.study.paths import ROOT
from histsim.study.pipeline import DecisionTable

IRIS = hs.datasets.load("iris")


def accuracy(table, method):
    return pd.DataFrame(fair.cross_validate(table, method, seed=0)).accuracy.mean()


@pytest.fixture
def loans(tmp_path):
    """The colour decides, in an order that no single cut of its codes could give."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "loan id": np.arange(120) + 7,
            "repaid": ["yes", "no", "yes"] * 40,
            "amount": np.where(rng.random(120) < 0.1, np.nan, rng.integers(1, 4, 120)),
            "opened": rng.choice(["2021-01-05", "2022-03-01"], 120),
            "colour": ["blue", "green", "red"] * 40,
        }
    )
    table.to_csv(tmp_path / "loans.csv", index=False)
    return str(tmp_path / "loans.csv")


def test_a_file_stands_beside_the_papers_sets_with_its_decision_last(loans):
    tables, notes = decision_tables.load(["iris", loans], target="repaid")
    assert list(tables) == ["iris", "loans.csv"]
    assert list(tables["loans.csv"]) == ["amount", "opened", "colour", "repaid"]
    assert np.ptp(tables["loans.csv"].opened) == 420
    assert any("'use=loan id' in `reading`" in note for note in notes)
    assert (
        list(decision_tables.load([loans], reading=["ignore=amount"])[0]["loans.csv"])[-1]
        == "colour"
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "repaid", "reading": ["where=loan id<10"]}, "3 rows"),
        ({"target": "repayed"}, "repaid"),
    ],
)
def test_a_bad_file_is_named(loans, options, message):
    with pytest.raises(ValueError, match=f"loans.csv: .*{message}"):
        decision_tables.load([loans], **options)


def medians(values, classes):
    return [[np.median(column)] for column in values.T]


@pytest.mark.parametrize(
    "method",
    [
        KBinsDiscretizer(3, strategy="uniform"),
        hs.EntropyDiscretizer(encode="labels"),
        hs.RoughSetClassifier(abstain=True),
        make_pipeline(StandardScaler(), LogisticRegression()),
        medians,
    ],
)
def test_each_kind_of_method_takes_a_table_with_gaps(method):
    gappy = IRIS.assign(sepal_width=IRIS.sepal_width.mask(IRIS.index % 10 == 0))
    assert accuracy(gappy, method) > 65


def test_a_row_without_an_answer_is_wrong_and_uncovered():
    glass = hs.datasets.load("glass")
    scores = pd.DataFrame(fair.cross_validate(glass, hs.RoughSetClassifier(abstain=True), 0)).mean()
    assert scores.accuracy <= scores.coverage < 70


def test_cuts_may_come_unsorted_and_as_lists():
    def backwards(values, classes):
        return [[], [], [4.95, 2.45], []]

    assert accuracy(IRIS, backwards) == pytest.approx(100 * 142 / 150)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda values, classes: [1, 2, 3, 4], "list of cuts for each of 4"),
        (lambda values, classes: [[np.nan]] * 4, "NaN"),
        (StandardScaler(), "fractions"),
    ],
)
def test_what_gives_no_intervals_is_refused(method, message):
    with pytest.raises(ValueError, match=message):
        accuracy(IRIS, method)


def test_methods_are_found_by_name_and_replace_none():
    given = ["sklearn.preprocessing:KBinsDiscretizer", medians, "histsim:RuleClassifier"]
    assert list(inputs.named(given, "methods", taken=fair.METHODS)) == [
        "KBinsDiscretizer",
        "medians",
        "RuleClassifier′",
    ]
    for wrong in ("KBinsDiscretizer", "sklearn.preprocessing:Kbins", ":x"):
        with pytest.raises(ValueError, match="module:name"):
            inputs.named([wrong], "methods")


def test_tuning_learns_nothing_from_the_test_rows():
    problem, train = DecisionTable.of(IRIS), np.arange(0, 150, 2)
    relabelled = replace(problem, y=np.where(np.arange(150) % 2, 0, problem.y))
    tuned = fair.METHODS["Cuts Selection, tuned"]
    first, second = (fair.evaluate(tuned, each, train) for each in (problem, relabelled))
    assert first["conditions"] == second["conditions"] and first["coverage"] == second["coverage"]
    assert first["accuracy"] > 85 > second["accuracy"]


def noise(n_rows=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.random((n_rows, 2))).assign(y=rng.integers(2, size=n_rows))


def test_scores_equal_scikit_learns():
    glass = hs.datasets.load("glass")
    ours = pd.DataFrame(fair.cross_validate(glass, GaussianNB(), seed=3))
    folds = StratifiedKFold(5, shuffle=True, random_state=3)
    scoring = ["accuracy", "balanced_accuracy"]
    theirs = cross_validate(GaussianNB(), glass.iloc[:, :-1], glass.type, cv=folds, scoring=scoring)
    np.testing.assert_allclose(ours.accuracy, 100 * theirs["test_accuracy"])
    np.testing.assert_allclose(ours["balanced accuracy"], 100 * theirs["test_balanced_accuracy"])


def test_cuts_that_see_the_test_labels_are_never_wrong_but_ours_are():
    leaked = hs.rosetta.run(noise(1000))
    assert leaked.n_correct + leaked.n_unmatched == leaked.n_test
    honest = pd.DataFrame(fair.cross_validate(noise(1000), fair.METHODS["MD"], seed=0)).mean()
    assert honest.accuracy / honest.coverage == pytest.approx(0.5, abs=0.1)


def test_grouped_folds_keep_twins_together():
    twins, tree = pd.concat([noise()] * 3), DecisionTreeClassifier(random_state=0)
    apart, together = (pd.DataFrame(fair.cross_validate(twins, tree, 0, g)) for g in (False, True))
    assert apart.accuracy.mean() > 90
    assert together.accuracy.mean() < 62


def test_a_users_table_may_hold_text_and_gaps():
    table = IRIS.assign(sepal_width=["wide", None, "narrow"] * 50)
    for method in (fair.METHODS["MD"], DummyClassifier()):
        assert len(fair.cross_validate(table, method, seed=0)) == 5


def test_every_contestant_reads_text_and_gaps(loans):
    table = decision_tables.load([loans], "repaid")[0]["loans.csv"]
    scores = {name: accuracy(table, method) for name, method in fair.METHODS.items()}
    assert [name for name in scores if scores[name] < 99] == ["majority class"]


def test_a_function_that_gives_mds_cuts_scores_as_md_on_a_table_with_gaps():
    gappy = IRIS.mask(
        (np.random.default_rng(0).random(IRIS.shape) < 0.3) & (IRIS.columns != "species")
    )
    ours, theirs = (fair.cross_validate(gappy, m, 0) for m in (fair.METHODS["MD"], md_cuts))
    assert ours == theirs


def test_naive_bayes_counts_the_categories_of_text():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 400)
    signs = np.where(rng.random((400, 4)) < 0.6, y[:, None], rng.integers(0, 12, (400, 4)))
    table = pd.DataFrame(signs).map("sign {}".format).add_prefix("s").assign(y=y)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    expected = cross_validate(CategoricalNB(min_categories=12), signs, y, cv=folds)["test_score"]
    assert accuracy(table, GaussianNB()) == pytest.approx(100 * expected.mean())
    measured = table.assign(s0=y + rng.normal(0, 0.1, 400))
    assert accuracy(measured, GaussianNB()) == 100 > 100 * expected.mean()


@pytest.mark.parametrize(
    ("last", "has_rules"),
    [
        (RandomForestClassifier(5, random_state=0), True),
        (GradientBoostingClassifier(n_estimators=3), True),
        (BaggingClassifier(make_pipeline(StandardScaler(), GaussianNB()), 3), False),
        (KBinsDiscretizer(3, strategy="uniform"), True),
    ],
)
def test_a_pipeline_is_scored(last, has_rules):
    scores = pd.DataFrame(fair.cross_validate(IRIS, make_pipeline(StandardScaler(), last), 0))
    assert scores.accuracy.mean() > 85 and ("rules" in scores) == has_rules


def test_cuts_are_counted_and_unanswered_rows_may_get_the_majority_class():
    table = pd.DataFrame({"x": [1, 2, 9, 9, 5, 5, 7, 1], "y": list("aabbaaba")})
    cuts = [[2.5, 6, 8]]
    scores = fair.evaluate(lambda values, classes: cuts, DecisionTable.of(table), np.arange(3))
    assert (scores["cuts"], scores["accuracy"], scores["coverage"]) == (1, 40, 40)
    assert scores["accuracy with a default"] == 80


def test_the_names_of_classes_change_no_score():
    glass = hs.datasets.load("glass")
    renamed = glass.assign(type=-glass["type"])
    method = fair.METHODS["Cuts Selection, dropping"]
    assert fair.cross_validate(glass, method, 0) == fair.cross_validate(renamed, method, 0)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("name", ["glass", "hepatitis", "vowel"])
def test_the_pruned_tree_equals_a_plain_search(name):
    table = DecisionTable.of(hs.datasets.load(name))
    X, y = table.values, table.y
    fast, plain = trees.PrunedTree().fit(X, y), trees.pruned_tree().fit(X, y)
    np.testing.assert_allclose(fast.accuracies_, plain.cv_results_["mean_test_score"])
    assert (fast.predict(X) == plain.predict(X)).all()


def test_all_contestants_can_be_chosen_and_a_wrong_one_is_named():
    assert contestants.chosen(["all"]) == fair.METHODS
    with pytest.raises(ValueError, match=r"`contestants`.*'Bayes'.*Naive Bayes"):
        contestants.chosen(["MD", "Bayes"])


class Boosted(ClassifierMixin, BaseEstimator):
    """Like XGBoost it needs classes without a gap, and like CatBoost it answers with a column."""

    def fit(self, X, y):
        assert set(y) == set(range(max(y) + 1))
        self.model_ = GaussianNB().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)[:, None]


def test_a_classifier_may_need_classes_without_a_gap_and_answer_with_a_column():
    rare = IRIS.assign(species=["rare", *IRIS.species[1:]])
    scores = pd.DataFrame(fair.cross_validate(rare, Boosted(), 0)).accuracy
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    with pytest.warns(UserWarning, match="least populated"):
        expected = cross_validate(GaussianNB(), rare.iloc[:, :-1], rare.species, cv=folds)
    np.testing.assert_allclose(scores, 100 * expected["test_score"])


class Averaging(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), 0.5)


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (DecisionTreeRegressor(), "regressor, not a classifier"),
        (make_pipeline(StandardScaler(), DecisionTreeRegressor()), "regressor"),
        (KMeans(3), "clusterer"),
        (Averaging(), "one of the classes"),
    ],
)
def test_what_gives_no_classes_is_refused(method, message):
    with pytest.raises(ValueError, match=message):
        accuracy(IRIS, method)
    with pytest.raises(ValueError, match=message):
        fair.cross_validate(IRIS, medians, 0, classifier=method)


def test_a_transformer_gets_training_and_test_rows_apart():
    sizes = []
    rounding = FunctionTransformer(lambda X: sizes.append(len(X)) or np.floor(X + 0.05))
    edges = [np.arange(9) - 0.05] * 4
    assert fair.cross_validate(IRIS, rounding, 0) == fair.cross_validate(IRIS, lambda *_: edges, 0)
    assert sizes[1::2] == [30] * 5


@pytest.mark.parametrize("given", ["Naive Bayes", "tree", "histsim:RuleClassifier"])
def test_a_classifier_after_the_cuts_scores_as_a_pipeline_does(given):
    (classifier,) = contestants.chosen_classifier(given).values()
    last = CategoricalNB() if given == "Naive Bayes" else classifier
    wine, entropy = hs.datasets.load("wine"), hs.EntropyDiscretizer()
    X, y = wine.iloc[:, :-1], pd.factorize(wine.iloc[:, -1])[0]
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    expected = cross_validate(make_pipeline(entropy, last), X, y, cv=folds)["test_score"]
    ours = pd.DataFrame(fair.cross_validate(wine, entropy, 0, classifier=classifier))
    np.testing.assert_allclose(ours.accuracy, 100 * expected)


@pytest.mark.parametrize("classifier", [*contestants.CLASSIFIERS.values(), LogisticRegression()])
def test_every_classifier_follows_the_same_cuts_and_reads_text(loans, classifier):
    table = decision_tables.load([loans], "repaid")[0]["loans.csv"]
    for some in (table, table[["colour", "repaid"]]):
        rules, other = (
            pd.DataFrame(fair.cross_validate(some, fair.METHODS["MD"], 0, classifier=each))
            for each in ("rules", classifier)
        )
        assert other.cuts.equals(rules.cuts) and other.accuracy.mean() > 99


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"classifier": "forest"}, "`classifier`.*Naive Bayes.*module:name"),
        ({"classifier": "rules,tree"}, "`classifier`.*no 'rules,tree'"),
        ({"classifier": "histsim:MDDiscretizer"}, "`classifier`.*no classifier"),
        ({"score": "coverage"}, "`score`.*accuracy with a default"),
        (
            {"methods": ["sklearn.naive_bayes:MultinomialNB"], "sets": ["iris", "ionosphere"]},
            "set 'ionosphere', method 'MultinomialNB'.*Negative values",
        ),
    ],
)
def test_the_chapter_names_what_is_wrong(run_notebook, given, message):
    with pytest.raises(ValueError, match=message):
        run_notebook("fair-test", contestants=["MD"], repeats=1, **given)


def test_the_score_and_the_classifier_decide_what_is_tested_and_ranked(run_notebook):
    given = {"sets": ["glass", "ecoli"], "contestants": ["MD"], "methods": [medians], "repeats": 1}
    run = run_notebook("fair-test", score="balanced accuracy", classifier="tree", **given)
    tree = contestants.CLASSIFIERS["tree"]

    def balanced(name, method):
        rows = fair.cross_validate(hs.datasets.load(name), method, 100, classifier=tree)
        return pd.DataFrame(rows)["balanced accuracy"].mean()

    gains = np.array([balanced(name, medians) - balanced(name, md_cuts) for name in given["sets"]])
    assert run.tables["fair-test-yours"].gain.item() == pytest.approx(gains.mean())
    assert run.tables["fair-test-ranks"]["mean rank"]["medians"] == 2 - (gains > 0).mean()
    with_each = run.tables["fair-test-classifiers"]
    expected = np.mean([balanced(name, medians) for name in given["sets"]])
    assert with_each.tree["medians"] == pytest.approx(expected)
    assert with_each.shape == (2, 3) and with_each.loc["medians"].nunique() == 3


@pytest.fixture
def report_of(run_notebook, monkeypatch):
    """A run of one round, and the prose that its report keeps."""

    def report(**given):
        left_out = {"finding"}
        monkeypatch.setattr(show, "leave_out", lambda *tags: left_out.update(tags))
        run = run_notebook("fair-test", repeats=1, **given)
        cells = nbformat.read(ROOT / "notebooks/10-fair-test.ipynb", 4).cells
        kept = [c for c in cells if left_out.isdisjoint(c.metadata.get("tags", []))]
        return run, "\n".join(cell.source for cell in kept if cell.cell_type == "markdown")

    return report


def sections(prose):
    return re.findall(r"(?m)^## (.*)", prose)[2:-1]


def test_a_study_of_ones_own_methods_gets_a_report_on_those_alone(report_of):
    mine = [medians, LogisticRegression(solver="newton-cholesky")]
    given = {"sets": ["iris", "wine"], "contestants": ["entropy"], "classifier": "Naive Bayes"}
    run, prose = report_of(methods=mine, **given)
    assert sections(prose) == [
        *("The added methods against the others", "Ranks", "Other classifiers after the same cuts")
    ]
    assert not re.search("Cuts Selection|MD|Segmentation|RoughSet|ROSETTA|cuts paper", prose)
    assert not {"flaws", "fair-test-duplicates", "fair-test-main"} & set(run.tables)
    assert list(run.tables["fair-test-classifiers"].index) == ["entropy", "medians"]
    for name, drawing in run.figures.items():
        assert "medians" in render(drawing).decode(), name
    assert len(run.figures) == 3
    scope = ", with Naive Bayes after the cuts, on iris and wine."
    assert run.text.count(scope) == 5  # each table above the last section
    assert run.text.count(f"Scored by accuracy{scope}") == 3  # not the sizes, nor all the scores
    assert "With 2 comparisons it takes at least 7 sets" in run.text


def test_a_study_of_ones_own_file_leaves_out_the_papers_flaws_and_the_ranks(report_of, loans):
    run, prose = report_of(sets=[loans], target="repaid")
    assert sections(prose) == [
        *("The main claim", "Further comparisons", "Other classifiers after the same cuts"),
        "Duplicate rows",
    ]
    assert len(run.tables["fair-test"]) == 8 and "flaws" not in run.tables
    assert "Wilcoxon" not in prose + run.text
    assert not [high for high in re.findall(r" to ([\d.]+)\)", run.text) if float(high) > 100]


def test_a_study_of_classifiers_alone_speaks_of_no_cuts(report_of):
    run, prose = report_of(sets=["wine"], contestants=["majority class"], methods=[GaussianNB])
    assert sections(prose) == ["The added methods against the others"]
    assert "after the cuts" not in run.text and list(run.figures) == ["fair-test-yours"]


def test_no_name_or_order_of_the_methods_changes_a_row(run_notebook):
    def other_name(values, classes):
        return medians(values, classes)

    given = {"sets": ["glass"], "repeats": 1, "until": "per_set"}
    first = run_notebook("fair-test", methods=[medians], contestants=["MD", "entropy"], **given)
    mine = ["sklearn.tree:DecisionTreeClassifier", other_name, DecisionTreeClassifier()]
    second = run_notebook("fair-test", methods=mine, contestants=["entropy", "md"], **given)
    rows = pd.concat([first["per_set"], second["per_set"]]).fillna(0).round(9)
    same = rows.groupby(list(rows), sort=False).ngroup()
    assert same.tolist() == [0, 1, 2, 1, 0, 3, 2, 3]


def test_few_contestants_on_many_sets_are_parted_as_the_chapter_says(run_notebook):
    given = {"sets": ["wider"], "contestants": ["majority class", "Naive Bayes"], "repeats": 1}
    run = run_notebook("fair-test", until="diagram", **given)
    assert "fair-test-ranks" in run.figures and run["level_groups"](run["by_set"]) == []


def test_the_whole_chapter_runs_with_any_contestant(run_notebook):
    given = {"sets": ["iris"], "repeats": 1, "flaw_splits": 1}
    run = run_notebook("fair-test", contestants=["Segmentation, guarded"], **given)
    assert {"flaws", "fair-test-duplicates", "fair-test-classifiers"} <= set(run.tables)
    assert run.tables["fair-test-classifiers"].shape == (1, 3)


def test_a_list_gives_each_file_its_name_target_and_options(loans, tmp_path):
    IRIS.assign(CLASS=IRIS.index % 3).to_csv(tmp_path / "flowers.csv", sep=";", index=False)
    listed = tmp_path / "mine.toml"
    listed.write_text(
        """[credit]
        file = "loans.csv"
        target = "repaid"
        missing = [2, 3]
        [cardiotocography]
        file = "flowers.csv"
        target = "species"
        ignore = "sepal_width"
        """
    )
    tables, notes = decision_tables.load([str(listed), "wider"])
    assert list(tables) == ["credit", "cardiotocography", *hs.datasets.WIDER_SETS]
    assert set(tables["credit"].amount.dropna()) == {1}
    kept = decision_tables.without_leaks(tables["cardiotocography"])
    assert list(kept) == ["sepal_length", "petal_length", "petal_width", "CLASS", "species"]
    assert any("under [credit] in mine.toml" in note for note in notes)
    assert {file.name for file in table_list.files([str(listed)])} == {
        *("mine.toml", "loans.csv", "flowers.csv")
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file = 'loans.csv'", r"needs a \[name\]"),
        ("[a]\nfile = loans.csv", "line 2"),
        ("[a]\nfile = 'lones.csv'", "no file .*lones.csv"),
        ("[a]\nfile = 'loans.csv'\ncolour = 1", "no option 'colour'"),
        ("[iris]\nfile = 'loans.csv'", "Two tables are named 'iris'"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(loans, tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(ValueError, match=f"`sets`.*{message}"):
        decision_tables.load(["iris", str(tmp_path / "mine.toml")])


def test_with_no_flaw_mended_the_accuracy_is_the_papers(defined_in):
    table = hs.datasets.load("breast_cancer")
    rows = pd.DataFrame(defined_in("fair-test").every_mending(table, [1]))
    rows = rows.set_index(["method", "mended"]).accuracy
    for name, method in {"MD": "md", "ROSETTA's entropy": "entropy"}.items():
        assert rows[name, "nothing"] == pytest.approx(100 * hs.rosetta.run(table, method).accuracy)
    assert rows["MD", "CLASS"] == rows["MD", "nothing"] != rows["MD", "raw columns"]
    assert rows["textbook entropy", "nothing"] != rows["ROSETTA's entropy", "nothing"]


def test_classes_too_small_for_the_folds_are_named():
    with pytest.raises(ValueError, match="No class of 'species' has the 5 rows"):
        accuracy(IRIS[::15], GaussianNB())
