"""Two ways to say the same thing get the same row of the fair test, or one of them stops."""

import itertools
import random

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, RandomizedSearchCV, StratifiedKFold
from sklearn.model_selection import cross_val_score as sklearns
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    KBinsDiscretizer,
    OneHotEncoder,
    StandardScaler,
)
from sklearn.tree import DecisionTreeClassifier

import histsim as hs
from histsim.cuts.md import md_cuts
from histsim.study.cuts import decision_tables, fair
from histsim.study.pipeline import DecisionTable

IRIS, GLASS = hs.datasets.load("iris"), hs.datasets.load("glass")
AFTER_CUTS = ["rules", "Naive Bayes", "tree", LogisticRegression(solver="newton-cholesky")]
SEEDS, few = st.integers(0, 10**6), settings(max_examples=12)


def generated(seed):
    """Columns that are smooth, tied, two-valued, constant, a copy and text, some with gaps."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=60)
    smooth = rng.normal(y)
    columns = {
        "smooth": np.where(rng.random(60) < 0.1, np.nan, smooth),
        "skewed": rng.lognormal(y / 2, 1.5),
        "tied": rng.binomial(4, 0.5 + y / 5),
        "flag": (rng.random(60) < 0.6 + y / 10).astype(int),
        "constant": np.ones(60),
        "copy": 2 * smooth,
        "text": np.array(list("pqrs"))[y + rng.integers(2, size=60)],
    }
    return pd.DataFrame(columns).iloc[:, rng.permutation(7)].assign(y=np.array(list("abc"))[y])


def halves(table):
    return fair.Fold(DecisionTable.of(table), np.arange(0, len(table), 2))


def rows_of(method, table):
    fold = halves(table)
    return [fold.score(method, classifier) for classifier in AFTER_CUTS]


def accuracy(method, table=IRIS, seed=100, **more):
    return pd.DataFrame(fair.cross_validate(table, method, seed, **more)).accuracy.mean()


def thirds(values, classes):
    return [np.quantile(column, [1 / 3, 2 / 3]) for column in values.T]


def widths(values, classes):
    return [np.linspace(column.min(), column.max(), 6)[1:-1] for column in values.T]


class Numbering(TransformerMixin, BaseEstimator):
    """A function's cuts as a transformer, whose output ``then`` rewrites."""

    def __init__(self, function=thirds, then=np.asarray):
        self.function, self.then = function, then

    def fit(self, X, y):
        self.cuts_ = [np.unique(cuts) for cuts in self.function(X, y)]
        return self

    def transform(self, X):
        return self.then(np.column_stack(list(map(np.digitize, X.T, self.cuts_))))


def spoiling(function):
    def spoil(values, classes):
        cuts = function(values, classes)
        values[:], classes[:] = 0, 0
        return cuts

    return spoil


def rewriting(rewrite):
    return lambda function: lambda X, y: list(map(rewrite, map(list, function(X, y)), X.T))


WAYS = {
    "unsorted": rewriting(lambda cuts, column: cuts[::-1]),
    "repeated": rewriting(lambda cuts, column: cuts * 2),
    "sets": rewriting(lambda cuts, column: set(cuts)),
    "outer edges": rewriting(lambda cuts, column: [column.min(), *cuts, column.max()]),
    "edges of some columns": rewriting(
        lambda cuts, column: [column.min(), *cuts, column.max()] if column.min() < 0 else cuts
    ),
    "edges of the other columns": rewriting(
        lambda cuts, column: cuts if column.min() < 0 else [*cuts, column.max()]
    ),
    "edges with a rounding error": rewriting(
        lambda cuts, column: [*cuts, np.nextafter(column.max(), -np.inf)]
    ),
    "lower edges": rewriting(lambda cuts, column: [column.min(), *cuts]),
    "upper edges": rewriting(lambda cuts, column: [*cuts, column.max()]),
    "wide edges": rewriting(lambda cuts, column: [column.min() - 0.01, *cuts, column.max() + 0.01]),
    "infinite edges": rewriting(lambda cuts, column: [-np.inf, *cuts, np.inf]),
    "generator": lambda function: lambda X, y: (cuts for cuts in function(X, y)),
    "spoils its input": spoiling,
    "transformer": Numbering,
    "transformer that spoils its input": lambda function: Numbering(spoiling(function)),
    "from 1": lambda function: Numbering(function, lambda codes: codes + 1),
    "backwards": lambda function: Numbering(function, lambda codes: 3 - codes),
    "columns reversed": lambda function: Numbering(function, lambda codes: codes[:, ::-1]),
    "columns rolled": lambda function: Numbering(function, lambda codes: np.roll(codes, 1, 1)),
    "data frame": lambda function: Numbering(function, pd.DataFrame),
    "pipeline": lambda function: make_pipeline("passthrough", Numbering(function)),
}


@settings(max_examples=6)
@given(SEEDS, st.sampled_from([thirds, widths, md_cuts]))
def test_the_same_cuts_get_the_same_row_however_they_are_written(seed, function):
    fold = halves(generated(seed))
    expected = fold.discretize(function)
    assert [way for way in WAYS if (fold.discretize(WAYS[way](function)) != expected).any()] == []


@few
@given(SEEDS)
def test_intervals_may_be_numbered_in_any_order(seed):
    labels, table = np.random.default_rng(seed).permutation(40), generated(seed)
    shuffled = rows_of(Numbering(md_cuts, labels.take), table)
    assert shuffled[:2] == rows_of(md_cuts, table)[:2]  # others read the numbers as distances


@few
@given(SEEDS, st.permutations(range(6)), st.integers(1, 6))
@pytest.mark.filterwarnings("ignore:Feature . is constant")
def test_a_transformer_may_list_its_columns_in_any_order_and_drop_some(seed, order, n_kept):
    bins = {j: KBinsDiscretizer(2 + j, strategy="uniform") for j in order[:n_kept]}
    listed = make_column_transformer(*((each, [j]) for j, each in bins.items()))

    def same(X, y):
        return [bins[j].fit(X[:, [j]]).bin_edges_[0][1:-1] if j in bins else [] for j in range(6)]

    assert rows_of(listed, generated(seed)) == rows_of(same, generated(seed))


def test_a_column_that_is_passed_through_keeps_its_place_or_is_named():
    petals = (KBinsDiscretizer(3, strategy="uniform"), [2, 3])
    passing = make_column_transformer(petals, remainder="passthrough")
    with pytest.raises(ValueError, match=r"fractions for 'sepal_length'.*or drop it"):
        accuracy(passing)
    fold = halves(IRIS.round({"sepal_length": 0, "sepal_width": 0}))
    in_order = make_column_transformer(("passthrough", [0, 1]), petals)
    assert (fold.discretize(passing) == fold.discretize(in_order)).all()
    sepals = fold.training.values[:, :2]
    assert (fold.discretize(passing)[fold.train, :2] == sepals - sepals.min(axis=0)).all()


@pytest.mark.parametrize(
    "method",
    [
        make_pipeline(PCA(), Numbering()),
        make_pipeline(Numbering(), OneHotEncoder()),
        make_union(Numbering(), Numbering(widths)),
        Numbering(then=lambda codes: codes % 2),
        FunctionTransformer(lambda X: X.mean(axis=0) < X),
    ],
)
def test_a_transformer_that_gives_no_intervals_of_the_columns_stops(method):
    with pytest.raises(ValueError, match=r"`methods`.*end a pipeline with a classifier"):
        accuracy(method)


def test_the_outer_edges_of_numpys_bins_are_no_cuts():
    def edges(values, classes):
        return [np.histogram_bin_edges(column, 3) for column in values.T]

    inner = accuracy(lambda *rows: [each[1:-1] for each in edges(*rows)])
    assert accuracy(edges) == inner == pytest.approx(94.0)


@pytest.mark.parametrize("rewrite", [np.asarray, lambda edges: edges.round(2)])
def test_outer_edges_are_no_cuts_where_only_one_column_has_them(rewrite):
    def cuts(values, classes, kept=slice(None)):
        return [[5.55], [3.05], rewrite(np.histogram_bin_edges(values[:, 2], 3))[kept], []]

    fold = halves(IRIS)
    assert (fold.discretize(cuts) == fold.discretize(lambda *rows: cuts(*rows, slice(1, -1)))).all()


def test_a_class_at_the_greatest_value_of_every_column_keeps_its_cuts():
    def where_each_class_starts(values, classes):
        return [[column[classes == c].min() for c in set(classes)] for column in values.T]

    table = pd.DataFrame({"a": [0, 1, 2] * 20, "b": [3, 4, 9] * 20, "y": list("ppq") * 20})
    assert accuracy(where_each_class_starts, table) == 100


@pytest.mark.parametrize("cuts", [[[1], []], [[0, 1], [0, 4]], [[0, 1], [0]]])
def test_a_cut_at_the_greatest_value_counts_where_it_is_no_edge(cuts):
    table = pd.DataFrame({"flag": [0, 0, 1, 1] * 10, "x": range(40), "y": list("aabb") * 10})
    assert accuracy(lambda values, classes: cuts, table) == 100


class Guessing(ClassifierMixin, BaseEstimator):
    """Has no seed, and draws from the global generators."""

    def fit(self, X, y):
        self.n_classes_ = y.max() + 1
        return self

    def predict(self, X):
        shifts = [random.randrange(9) for _ in X]
        return (np.random.randint(9, size=len(X)) + shifts) % self.n_classes_  # noqa: NPY002


class Drawing(Guessing):
    """Makes its own generator, which no global seed reaches."""

    def __init__(self, seed=None):
        self.seed = seed

    def predict(self, X):
        return np.random.default_rng(self.seed).integers(self.n_classes_, size=len(X))


TREE = DecisionTreeClassifier(max_features=2)
UNSEEDED = [
    DecisionTreeClassifier,
    RandomForestClassifier(3),
    make_pipeline(StandardScaler(), TREE),
    make_pipeline(StandardScaler(), Drawing()),
    RandomizedSearchCV(TREE, {"max_depth": range(1, 9)}, n_iter=2, cv=KFold(2, shuffle=True)),
    GridSearchCV(Pipeline([("last", GaussianNB())]), {"last": [TREE]}, cv=2),
    Guessing,
]


@pytest.mark.parametrize("model", UNSEEDED)
def test_an_unseeded_classifier_gives_the_same_numbers_on_every_run(model):
    first, second = halves(GLASS), halves(GLASS)
    assert first.score(model) == second.score(model)
    assert first.score(md_cuts, model) == second.score_cuts(second.training.md(), model)


def test_unseeded_cuts_are_the_same_on_every_run_and_leave_the_generators_as_they_were():
    def drawn(values, classes):
        return [np.random.choice(column, 2) for column in values.T]  # noqa: NPY002

    def states():
        return str(np.random.get_state()), random.getstate()  # noqa: NPY002

    before, sampling = states(), KBinsDiscretizer(3, strategy="uniform", subsample=20)
    for method in (drawn, Numbering(drawn), sampling):
        assert (halves(GLASS).discretize(method) == halves(GLASS).discretize(method)).all()
    assert states() == before and sampling.random_state is None


def test_what_makes_an_unseeded_generator_of_its_own_stops():
    calls = itertools.count()  # stands for the system's entropy

    def drawn(values, classes):
        return [np.random.default_rng(next(calls)).choice(column, 3) for column in values.T]

    class Restless(Guessing):
        def predict(self, X):
            return np.full(len(X), next(calls) % 2)

    tables = {"wine": hs.datasets.load("wine"), "glass": GLASS}
    with joblib.parallel_config("sequential"):
        fair.check_repeatable({"a": thirds, "b": Guessing()}, {"c": Drawing()}, tables, 0)
        for both in ({"mine": drawn}, {}), ({"mine": Restless()}, {}), ({}, {"mine": Restless()}):
            with pytest.raises(ValueError, match=r"'glass', method 'mine'.*other results.*seed"):
                fair.check_repeatable(*both, tables, 0)


def test_the_class_of_a_tree_is_the_built_in_tree_and_a_given_seed_is_kept():
    by_class = accuracy(md_cuts, GLASS, classifier=DecisionTreeClassifier)
    assert by_class == accuracy(md_cuts, GLASS, classifier="tree")
    X, y = GLASS.iloc[:, :-1], pd.factorize(GLASS.iloc[:, -1])[0]
    folds = StratifiedKFold(5, shuffle=True, random_state=100)
    for seed in (1, 2):
        model = make_pipeline(StandardScaler(), RandomForestClassifier(3, random_state=seed))
        assert accuracy(model, GLASS) == pytest.approx(100 * sklearns(model, X, y, cv=folds).mean())


def test_each_classifier_after_the_same_cuts_gets_its_own_score():
    fold = halves(GLASS)
    found = [fold.score_cuts(fold.training.md(), classifier) for classifier in AFTER_CUTS]
    assert found == rows_of(md_cuts, GLASS) and len({row["accuracy"] for row in found}) > 2


@few
@given(SEEDS, st.sampled_from([GaussianNB, DecisionTreeClassifier, hs.RoughSetClassifier]))
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_class_its_instance_and_a_pipeline_of_it_alone_are_one_method(seed, kind):
    fold = halves(generated(seed))
    assert fold.score(kind) == fold.score(kind()) == fold.score(make_pipeline(kind()))


@few
@given(SEEDS)
def test_a_tree_gets_the_gaps_inside_a_pipeline_or_a_search_too(seed):
    fold, tree = halves(generated(seed)), DecisionTreeClassifier()
    search = GridSearchCV(tree, {"max_depth": [None]}, cv=2)
    assert fold.score(tree) == fold.score(search) == fold.score(make_pipeline("passthrough", tree))


@few
@given(SEEDS, st.sampled_from([Numbering(md_cuts), hs.MDDiscretizer(ignore_identifiers=False)]))
def test_a_classifier_may_follow_the_cuts_or_end_their_pipeline(seed, cutting):
    fold, tree = halves(generated(seed).drop(columns="text")), DecisionTreeClassifier()
    assert fold.score(make_pipeline(cutting, tree)).items() <= fold.score(cutting, tree).items()


def test_a_pipelines_own_imputer_fills_the_gaps():
    table = IRIS.assign(sepal_width=IRIS.sepal_width.mask(IRIS.species == "Iris-virginica"))
    filling = SimpleImputer(strategy="constant", fill_value=-9)
    model = make_pipeline(StandardScaler(), filling, GaussianNB())
    assert accuracy(model, table) == 100 > accuracy(GaussianNB(), table)


@few
@given(SEEDS)
def test_no_name_of_a_column_a_category_or_a_class_changes_a_row(seed):
    table = generated(seed)
    renamed = table.replace(dict(zip("abcpqrs", "zyxwvut", strict=True)))
    renamed = renamed.set_axis(list("hgfedcba"), axis=1).set_axis(table.index[::-1] % 7)
    for method in (thirds, fair.METHODS["entropy"], GaussianNB, DecisionTreeClassifier):
        assert rows_of(method, table) == rows_of(method, renamed)


@few
@given(SEEDS)
def test_a_test_rows_answer_does_not_depend_on_the_other_test_rows(seed):
    """Rows with new values and new categories are added, each of a class that is never answered."""
    table = generated(seed)
    strange = generated(seed).assign(skewed=1e9, text=[f"new {n}" for n in range(60)], y="new")
    longer = fair.Fold(DecisionTable.of(pd.concat([table, strange])), np.arange(0, 60, 2))
    for method in (widths, Numbering(widths), GaussianNB):
        found = [3 * longer.score(method, each)["accuracy"] for each in AFTER_CUTS]
        assert found == pytest.approx([row["accuracy"] for row in rows_of(method, table)])


@pytest.mark.parametrize("name", ["iris", "glass", "breast_cancer"])
def test_a_named_set_its_file_and_a_list_of_that_file_are_one_table(name, tmp_path, ten_sets):
    table = ten_sets[name]
    table.to_csv(tmp_path / "plain.csv", index=False)
    odd = table.iloc[:, np.roll(range(table.shape[1]), 1)]
    odd.to_csv(tmp_path / "odd.txt", index=False, sep=";", decimal=",", na_rep="-9")
    entry = f"[mine]\nfile = 'odd.txt'\ntarget = '{table.columns[-1]}'\nmissing = [-9]"
    (tmp_path / "list.toml").write_text(entry)
    tables, _ = decision_tables.load(
        [name, *(f"{tmp_path}/{f}" for f in ("plain.csv", "list.toml"))]
    )
    for method in (fair.METHODS["Cuts Selection"], GaussianNB):
        named, *files = (fair.cross_validate(each, method, 0) for each in tables.values())
        assert files == [named, named]


@pytest.mark.parametrize(
    ("method", "classifier"),
    [
        *((md_cuts, each) for each in AFTER_CUTS),
        *((fair.METHODS[name], "rules") for name in ("entropy", "Cuts Selection", "Segmentation")),
        (WAYS["columns rolled"](md_cuts), "tree"),
        (make_pipeline(hs.MDDiscretizer(), DecisionTreeClassifier()), "rules"),
        (hs.RoughSetClassifier, "rules"),
        (GaussianNB, "rules"),
        (DummyClassifier, "rules"),
    ],
)
def test_on_pure_noise_nothing_beats_chance(method, classifier):
    """The rows are sorted by class, as files often are. Guessing gets 50 ± 1.4 of 1,200 right."""
    rows = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        noise = pd.DataFrame(rng.random((300, 3))).mask(rng.random((300, 3)) < 0.05)
        noise = noise.add_prefix("x").assign(text=rng.choice(list("pqr"), 300))
        rows += fair.cross_validate(
            noise.assign(y=noise.index // 150), method, 0, False, classifier
        )
    assert (pd.DataFrame(rows)[fair.ACCURACIES].mean() < 55).all()
