"""Voting rules as a chart: what each one adds to each class, and how many rows it covers."""

import textwrap

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from histsim.plots.style import BLUE, PALE, VERMILION, short, styled
from histsim.rules.voting.classifier import RuleClassifier

_MAX_CLASSES = 26
_AGAINST_TO_FOR = LinearSegmentedColormap.from_list("votes", [VERMILION, "white", BLUE])


@styled
def rule_weights(model: RuleClassifier, max_rules: int = 20) -> Figure:
    """The baseline and the most influential rules: their points per class, and their support.

    Of very many classes, those on which the drawn rules vote most strongly are shown.
    """
    check_is_fitted(model)
    rules = [model.baseline_, *model.rules_[:max_rules]]
    weights = np.array([list(rule.weights.values()) for rule in rules])
    shown = np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:_MAX_CLASSES])
    weights, rows = weights[:, shown], np.arange(len(rules))
    labels = [textwrap.fill(short(rule.premise, 110), 60) for rule in rules]

    grid_width = max(1.6, 0.5 * len(shown))
    label_width = 0.085 * max(len(line) for label in labels for line in label.splitlines())
    figure = Figure(figsize=(label_width + grid_width + 2.4, 1.7 + 0.34 * len(rules)))
    grid, bars = figure.subplots(1, 2, sharey=True, width_ratios=[grid_width, 1.8])
    reach = 1.4 * max(np.abs(weights).max(), 1)  # pale enough for black text
    grid.pcolormesh(
        np.arange(len(shown) + 1) - 0.5,
        np.arange(len(rules) + 1) - 0.5,
        weights,
        cmap=_AGAINST_TO_FOR,
        vmin=-reach,
        vmax=reach,
    )
    for row, column in np.argwhere(weights):
        grid.text(column, row, f"{weights[row, column]:+.2f}", ha="center", va="center", size=8)
    classes = [short(label, 20) for label in model.classes_[shown]]
    slant = {"rotation": 30, "ha": "right"} if max(map(len, classes)) > 5 else {}
    grid.set_xticks(range(len(shown)), classes, **slant)
    grid.set_yticks(rows, labels)
    grid.set(title="Points per class", ylim=(len(rules) - 0.5, -0.5))

    drawn = bars.barh(rows, [rule.support for rule in rules], color=PALE)
    bars.bar_label(drawn, fmt="{:,.0f}", padding=2, size=8)
    bars.set(title="Training rows covered", xticks=[], xlim=(0, 1.35 * model.baseline_.support))
    for ax in grid, bars:
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    if len(model.rules_) > max_rules or len(model.classes_) > len(shown):
        figure.suptitle(
            f"{len(rules) - 1} of {len(model.rules_)} rules, "
            f"{len(shown)} of {len(model.classes_)} classes are shown"
        )
    return figure
