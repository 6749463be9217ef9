"""Voting rules as a chart: what each one adds to each class, and how many rows it covers."""

import textwrap

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from histsim.files import printable
from histsim.plots.style import BLUE, PALE, VERMILION, short, short_labels, styled
from histsim.rules.conditions import Rule
from histsim.rules.voting.voting_rules import VotingRules
from histsim.settings import count

_MAX_CLASSES = 26
_AGAINST_TO_FOR = LinearSegmentedColormap.from_list("votes", [VERMILION, "white", BLUE])


@styled
def rule_weights(model: VotingRules, max_rules: int = 20) -> Figure:
    """The points and support of a fitted ``model``'s baseline and first ``max_rules`` rules.

    Of very many classes, those on which the drawn rules vote most strongly are shown.
    """
    model._check_fitted()
    rules = [model.baseline_, *model.rules_[:max_rules]]
    weights = np.array([list(rule.weights.values()) for rule in rules])
    shown = np.sort(np.argsort(-np.abs(weights).max(axis=0), kind="stable")[:_MAX_CLASSES])
    weights = weights[:, shown]
    labels = list(map(_label, rules))
    heights = np.array([max(2, label.count("\n") + 1.6) for label in labels])  # in lines of text
    edges = np.append(0, heights.cumsum())
    rows = edges[:-1] + heights / 2

    grid_width = max(1.6, 0.5 * len(shown))
    label_width = 0.085 * max(len(line) for label in labels for line in label.splitlines())
    figure = Figure(figsize=(label_width + grid_width + 3.2, 1.2 + 0.15 * edges[-1]))
    grid, bars = figure.subplots(1, 2, sharey=True, width_ratios=[grid_width, 2.6])
    reach = 1.4 * max(np.abs(weights).max(), 1)  # pale enough for black text
    grid.pcolormesh(
        np.arange(len(shown) + 1) - 0.5,
        edges,
        weights,
        cmap=_AGAINST_TO_FOR,
        vmin=-reach,
        vmax=reach,
    )
    for row, column in np.argwhere(weights):
        grid.text(
            column, rows[row], f"{weights[row, column]:+.2f}", ha="center", va="center", size=8
        )
    names = dict(zip(model.classes_, short_labels(model.classes_, 20), strict=True))
    classes = [names[label] for label in model.classes_[shown]]
    slant = {"rotation": 30, "ha": "right"} if max(map(len, classes)) > 5 else {}
    grid.set_xticks(range(len(shown)), classes, **slant)
    grid.set_yticks(rows, labels)
    grid.set(title="Points per class", ylim=(edges[-1], 0))

    supports = np.array([rule.support for rule in rules])
    drawn = bars.barh(rows, supports, 1.5, color=PALE)
    bars.bar_label(drawn, [_coverage(rule, names) for rule in rules], padding=2, size=8)
    bars.set(title="Training rows covered", xticks=[], xlim=(0, 2.4 * model.baseline_.support))
    for ax in grid, bars:
        ax.tick_params(length=0)
        ax.spines[:].set_visible(False)
    if len(model.rules_) > max_rules or len(model.classes_) > len(shown):
        figure.suptitle(
            f"Shown: {len(rules) - 1} of {count(len(model.rules_), 'rule')}, "
            f"and {len(shown)} of {len(model.classes_)} classes"
        )
    return figure


def _label(rule: Rule) -> str:
    """A condition to a line. A long list of categories is cut short, but no column's name."""
    lines: list[str] = []
    for test in rule.conditions:
        opening, name, rest = str(test).partition(test.column)
        words = "and " * bool(lines) + opening + printable(name) + short(rest, 90)
        lines.append(textwrap.fill(words, 50, break_long_words=False, break_on_hyphens=False))
    return "\n".join(lines) or rule.premise


def _coverage(rule: Rule, names: dict[object, str]) -> str:
    share = "" if rule.share is None else f" ({rule.share:.1%} are {names[rule.label]})"
    return f"{rule.support:,}{share}"
