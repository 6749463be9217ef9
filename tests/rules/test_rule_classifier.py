import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split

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


def test_an_arc_crosses_zero_and_saves_conditions():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.integers(24, size=2000), "lit": rng.integers(2, size=2000)})
    y = ~X["hour"].between(4, 21) & (X["lit"] == 0)
    model = hs.RuleClassifier(circular={"hour": hs.Circular(24)}).fit(X, y)
    assert [rule.premise for rule in model.rules_] == ["hour in [22, 4) and lit is 0"]
    late = pd.DataFrame({"hour": [-1, 24, 27.9, 28], "lit": 0})
    assert model.predict(late).tolist() == [True, True, True, False]
    assert hs.RuleClassifier().fit(X, y).n_conditions_ > 2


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
    [{"max_conditions": -1}, {"max_conditions": 2.5}, {"max_rule_length": 0}, {"parsimony": -1}],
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
