import pandas as pd

import histsim as hs


def test_a_long_rule_keeps_its_column_names_whole_and_inside_the_figure():
    names = [f"how_satisfied_were_you_with_the_{part}_of_your_last_order" for part in "abc"]
    X = pd.DataFrame([[i % 2, i // 2 % 2, i // 4 % 2] for i in range(400)], columns=names)
    model = hs.RuleClassifier().fit(X, X.all(axis=1))
    figure = hs.plots.rule_weights(model)
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    for rule, label in zip(model.rules_, labels[1:], strict=True):
        assert " ".join(label.get_text().split()) == rule.premise
    assert max(len(rule.premise) for rule in model.rules_) > 150
    boxes = [label.get_window_extent() for label in labels]
    assert min(box.x0 for box in boxes) >= 0
    assert not boxes[0].count_overlaps(boxes[1:])
