import re
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import histsim as hs
from histsim.study.trees import pruned_tree, tree_conditions

WINE, GROWER = load_wine(return_X_y=True, as_frame=True)


def mixed_table(seed, n):
    """Numbers, an angle and text, all with gaps, and three classes that depend on each."""
    rng = np.random.default_rng(seed)
    x, angle, letter = rng.normal(size=n), rng.uniform(-180, 180, n), rng.integers(6, size=n)
    y = (abs(x) < 0.7) * (letter % 3 > 0) + (abs(angle - rng.uniform(-90, 90)) < 60) * 1
    X = pd.DataFrame({"x": x, "angle": angle, "letter": np.array(list("abcdef"))[letter]})
    return X.mask(rng.random(X.shape) < 0.1), np.where(rng.random(n) < 0.1, 0, y)


@settings(max_examples=25)
@given(st.integers(0, 1000), st.integers(5, 1500), st.integers(0, 30), st.integers(1, 3))
def test_the_rules_shown_are_the_model(seed, n, budget, length):
    X, y = mixed_table(seed, n)
    model = hs.RuleClassifier(budget, max_rule_length=length, circular={"angle": 360}).fit(X, y)
    assert sum(len(rule.conditions) for rule in model.rules_) == model.n_conditions_ <= budget
    reasons = model.explain(X)
    for rule in model.rules_:
        assert 1 <= len({test.column for test in rule.conditions}) == len(rule.conditions) <= length
        assert rule.support == sum(any(rule is other for other in held) for held in reasons)
    scores = [np.sum([list(rule.weights.values()) for rule in held], axis=0) for held in reasons]
    assert np.allclose(softmax(scores, axis=1), model.predict_proba(X))
    with tempfile.TemporaryDirectory() as folder:
        hs.save_rules(model, Path(folder, "model.json"))
        loaded = hs.load_rules(Path(folder, "model.json"))
    assert loaded.rules_ == model.rules_
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("n", [400, 60_000])
def test_a_planted_rule_is_recovered_from_noise(n):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(10, size=(n, 5)), columns=list("abcde"))
    y = (X["a"].between(3, 6) & (X["c"] < 6)) ^ (rng.random(n) < 0.05)
    model = hs.RuleClassifier().fit(X, y)
    assert [(rule.premise, rule.label) for rule in model.rules_] == [
        ("a in [3, 7) and c < 6", True)
    ]
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), abs=0.02)


def test_noise_alone_gives_no_rule():
    rng = np.random.default_rng(0)
    assert hs.RuleClassifier().fit(rng.random((1000, 5)), rng.random(1000) < 0.3).rules_ == []


@given(st.integers(0, 10_000), st.sampled_from(["any flag", "three terms"]))
def test_on_a_logical_table_it_is_never_far_behind_a_tree(seed, logic):
    rng = np.random.default_rng(seed)
    n_flags = rng.integers(3, 9)
    X = rng.random((rng.choice([1000, 4000]), n_flags)) < rng.choice([0.02, 0.1, 0.5], n_flags)
    terms = [rng.choice(n_flags, rng.integers(1, 4), replace=False) for _ in range(3)]
    y = {
        "any flag": X[:, : rng.integers(2, n_flags + 1)].any(axis=1),
        "three terms": np.any([(X[:, t] == rng.integers(2, size=len(t))).all(1) for t in terms], 0),
    }[logic]
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.5, random_state=0)
    ours, tree = hs.RuleClassifier().fit(X, y), DecisionTreeClassifier(random_state=0).fit(X, y)
    assert ours.score(X_test, y_test) > tree.score(X_test, y_test) - 0.03


@pytest.mark.parametrize(("n_columns", "least_rate"), [(2, 0.98), (3, 0.85), (8, 0.5)])
def test_how_often_an_exclusive_or_is_found(n_columns, least_rate):
    """The bounds lie over three standard errors below the rates in docs/rule-learner.md."""

    def found(seed):
        X = np.random.default_rng(seed).random((2000, n_columns)) < 0.5
        return hs.RuleClassifier().fit(X, X[:, 0] ^ X[:, 1]).score(X, X[:, 0] ^ X[:, 1]) == 1

    assert np.mean([found(seed) for seed in range(100)]) >= least_rate


@pytest.mark.parametrize("seed", range(10))
def test_any_of_three_flags_gives_three_rules(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((3000, 3)) < [0.45, 0.035, 0.015], columns=list("abc"))
    model = hs.RuleClassifier().fit(X.map({True: "up", False: "down"}.get), X.any(axis=1))
    assert [rule.premise for rule in model.rules_] == ["a is up", "b is up", "c is up"]


def test_mushrooms_are_told_apart_by_a_few_rules(shared):
    table = pd.read_csv(shared / "data/field/mushroom.csv.gz")
    y = table.pop("Poisonous/Edible")
    model = hs.RuleClassifier().fit(table, y)
    assert model.score(table, y) > 0.998
    assert model.n_conditions_ <= 15


@pytest.mark.parametrize("n_names", [40, 170])
@pytest.mark.parametrize("seed", range(5))
def test_names_that_tell_nothing_are_not_listed(seed, n_names):
    rng = np.random.default_rng(seed)
    names = pd.Categorical([f"name {i}" for i in rng.integers(n_names, size=400)])
    X = pd.DataFrame({"name": names, "age": rng.integers(18, 80, 400)})
    y = rng.random(400) < np.where(X["age"] < 45, 0.7, 0.3)
    model = hs.RuleClassifier(ignore_identifiers=False).fit(X, y)
    assert {test.column for rule in model.rules_ for test in rule.conditions} == {"age"}


@pytest.mark.parametrize("n", [12, 30, 50, 63, 600, 5000])
def test_a_clean_boundary_is_one_exact_cut(n):
    X = np.random.default_rng(n).normal(size=(n, 1))
    y = X[:, 0] > 0.2
    model = hs.RuleClassifier().fit(X, y)
    assert (model.n_conditions_, model.score(X, y)) == (1, 1)


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize("n", [200, 500, 3000])
@pytest.mark.parametrize(
    ("classes_of", "n_thresholds"),
    [
        (lambda a, b: np.where(a > 70, 0, np.where(b > 40, 1, 2)), 2),
        (lambda a, b: (a > 50) & (b > 40), 2),
        (lambda a, b: np.digitize(a, [30, 60]), 2),
        (lambda a, b: a > 92, 1),
    ],
)
def test_each_clean_threshold_is_one_condition(classes_of, n_thresholds, n, whole):
    for seed in range(10):
        X = np.random.default_rng(seed).uniform(0, 100, (n, 3)).round(0 if whole else 9)
        y = classes_of(X[:, 0], X[:, 1])
        model = hs.RuleClassifier().fit(X, y)
        assert (model.n_conditions_, model.score(X, y)) == (n_thresholds, 1)


def test_the_printed_points_give_the_class_among_twenty():
    rng = np.random.default_rng(0)
    X = rng.random((1500, 2))
    y = np.digitize(X[:, 0] + rng.normal(0, 0.05, 1500), np.arange(1, 5) / 5) * 4 + X[:, 1] // 0.25
    model = hs.RuleClassifier().fit(X, y.astype(int))
    for held, predicted in zip(model.explain(X[:300]), model.predict(X[:300]), strict=True):
        hundredths = np.zeros(20)
        for points, label in re.findall(r"(\S+) for (\d+)", " ".join(map(str, held))):
            hundredths[int(label)] += round(100 * float(points))
        assert hundredths.argmax() == predicted


def rare_event(seed, n):
    """About one row in twenty, with its true probability."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 8))
    chance = 1 / (1 + np.exp(3.6 - X[:, :3] @ [1.0, 0.6, 0.4]))
    return X, rng.random(n) < chance, chance


def test_a_rare_class_is_ranked_with_calibrated_probabilities():
    (X, y, _), (X_new, y_new, chance) = rare_event(0, 3000), rare_event(1, 20_000)
    promised = hs.RuleClassifier().fit(X, y).predict_proba(X_new)[:, 1]
    assert roc_auc_score(y_new, promised) > roc_auc_score(y_new, chance) - 0.04
    top = promised >= np.quantile(promised, 0.9)
    assert promised[top].mean() == pytest.approx(chance[top].mean(), abs=0.05)


def test_class_weights_multiply_the_odds():
    X, y, _ = rare_event(0, 1000)
    plain, tripled, balanced = (
        hs.RuleClassifier(class_weight=weights).fit(X, y).predict_proba(X)
        for weights in (None, {True: 3}, "balanced")
    )
    for weighed, factor in (tripled, 3), (balanced, (~y).sum() / y.sum()):
        odds = weighed[:, 1] / weighed[:, 0]
        assert np.allclose(odds, factor * plain[:, 1] / plain[:, 0], rtol=0.02)


def test_whole_weights_count_as_repeated_rows():
    counts = np.random.default_rng(0).integers(4, size=len(WINE))
    rows = np.repeat(np.arange(len(WINE)), counts)
    weighed = hs.RuleClassifier().fit(WINE, GROWER, sample_weight=counts)
    repeated = hs.RuleClassifier().fit(WINE.iloc[rows], GROWER.iloc[rows])
    assert np.array_equal(weighed.predict_proba(WINE), repeated.predict_proba(WINE))
    two_growers = hs.RuleClassifier().fit(WINE, GROWER, sample_weight=GROWER != 1)
    assert two_growers.classes_.tolist() == [0, 2]


@pytest.mark.parametrize("scale", [2.0**-20, 2.0**20])
def test_the_scale_of_other_weights_plays_no_part(scale):
    weights = np.random.default_rng(0).uniform(0.5, 2, len(WINE))
    one, other = (hs.RuleClassifier().fit(WINE, GROWER, w) for w in (weights, weights * scale))
    assert one.rules_ == other.rules_ != []


@pytest.mark.parametrize("bad", [[1, 2], -np.ones(178), np.zeros(178), np.full(178, np.nan)])
def test_bad_sample_weights_are_named(bad):
    with pytest.raises(ValueError, match="sample_weight"):
        hs.RuleClassifier().fit(WINE, GROWER, sample_weight=bad)


def test_an_arc_crosses_zero_and_saves_a_rule():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.integers(24, size=2000), "lit": rng.integers(2, size=2000)})
    y = ~X["hour"].between(4, 21) & (X["lit"] == 0)
    model = hs.RuleClassifier(circular={"hour": hs.Circular(24)}).fit(X, y)
    assert [rule.premise for rule in model.rules_] == ["hour in [22, 4) and lit is 0"]
    late = pd.DataFrame({"hour": [-1, 24, 27.9, 28], "lit": 0})
    assert model.predict(late).tolist() == [True, True, True, False]
    assert len(hs.RuleClassifier().fit(X, y).rules_) > 1


def test_a_set_of_categories_is_one_condition_of_readable_length():
    X = pd.DataFrame({"town": [f"t{i % 400}" for i in range(8000)]})
    model = hs.RuleClassifier().fit(X, X["town"].isin(["t1", "t10", "t100"]))
    assert [rule.premise for rule in model.rules_] == ["town in {t1, t10, t100}"]
    model.fit(X, np.arange(8000) % 400 % 3 == 0)
    assert max(len(rule.conditions[0].values) for rule in model.rules_) <= 12


def test_the_order_of_named_columns_plays_no_part():
    one, other = (hs.RuleClassifier().fit(X, GROWER) for X in (WINE, WINE.iloc[:, ::-1]))
    assert np.array_equal(one.predict_proba(WINE), other.predict_proba(WINE))


def test_parsimony_sets_the_size():
    sizes = [hs.RuleClassifier(parsimony=p).fit(WINE, GROWER).n_conditions_ for p in (0, 1, 4)]
    assert sizes[0] > sizes[1] > sizes[2] > 0


@pytest.mark.parametrize(
    "bad",
    [
        {"max_conditions": -1},
        {"max_conditions": 2.5},
        {"max_rule_length": 0},
        {"parsimony": -1},
        {"class_weight": "even"},
        {"class_weight": {0: 0}},
        {"class_weight": {"0": 2}},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        hs.RuleClassifier(**bad).fit(WINE, GROWER)


@pytest.mark.filterwarnings("ignore:The least populated class")
def test_it_beats_the_pruned_tree_on_glass_and_breast_cancer():
    gains, ratios = [], []
    for name in "glass", "breast_cancer":
        table = hs.datasets.load(name)
        for seed in range(4):
            X, X_test, y, y_test = train_test_split(
                table.iloc[:, :-1], table.iloc[:, -1], test_size=0.5, random_state=seed
            )
            ours, tree = hs.RuleClassifier().fit(X, y), pruned_tree(seed).fit(X, y)
            gains.append(ours.score(X_test, y_test) - tree.score(X_test, y_test))
            ratios.append(ours.n_conditions_ / tree_conditions(tree))
    assert np.mean(gains) > 0.01
    assert np.mean(np.log(ratios)) < 0


def test_the_plot_shows_the_weights_and_supports():
    model = hs.RuleClassifier().fit(WINE, GROWER)
    grid, bars = hs.plots.rule_weights(model, max_rules=3).axes
    table = model.export_frame()[:4]
    assert np.array_equal(grid.collections[0].get_array(), table.filter(like="weight"))
    assert [bar.get_width() for bar in bars.patches] == table["support"].tolist()
