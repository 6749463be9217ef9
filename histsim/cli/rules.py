"""``histsim rules`` learns rules from a file, and ``histsim predict`` applies saved ones."""

import json
from typing import Any

import click

from histsim.cli.common import check_plot, note, print_csv, read, reader_options, say

_FILE = click.Path(exists=True, dir_okay=False)
_wrap_option = click.option(
    "--wrap", is_flag=True, help="Take any number as a point on its circle."
)


@click.command()
@click.argument("file", type=_FILE)
@click.option("--target", required=True, metavar="COL", help="The column of classes to predict.")
@click.option("--ignore", multiple=True, metavar="COL", help="A column that rules must not use.")
@click.option(
    "--circular", multiple=True, metavar="COL=PERIOD", help="A column that wraps, as in hour=24."
)
@click.option(
    "--max-conditions", type=click.IntRange(1), metavar="N", help="In all rules together."
)
@click.option("--save", metavar="MODEL.json", help="Keep the rules for `histsim predict`.")
@click.option("--plot", metavar="FILE", help="Draw the rules (.png, .svg or .pdf).")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@_wrap_option
@reader_options
def rules(
    file: str,
    target: str,
    ignore: tuple[str, ...],
    circular: tuple[str, ...],
    max_conditions: int | None,
    save: str | None,
    plot: str | None,
    style: str,
    wrap: bool,
    **reading: Any,
) -> None:
    """Learn a few readable rules that predict one column of FILE from the others."""
    from histsim.files import check_outputs

    check_plot(plot)
    check_outputs([file], [save, plot])
    reading["text"] += ignore  # so that a stray word among their numbers does not matter
    table = read(file, [target], **reading)

    import histsim as hs
    from histsim.analyses import learning
    from histsim.rules.voting.model_file import rule_to_dict

    examples = learning.Examples.of(table, target, ignore, circular, wrap)
    for message in examples.notes:
        note(message)
    X, y = examples.X, examples.y
    model = hs.RuleClassifier(max_conditions, circular=examples.periods)
    scores = learning.scores(learning.held_out(model, X, y))
    model.fit(X, y)
    summary = {
        "target": target,
        "n_rows": len(y),
        "n_rows_left_out": examples.n_left_out,
        "identifier_columns": [model.columns_.names[j] for j in model.columns_.ignored],
        "classes": model.classes_.tolist(),
        "folds": min(learning.FOLDS, len(y)),
        **scores,
        "n_conditions": model.n_conditions_,
        "baseline": rule_to_dict(model.baseline_),
        "rules": [rule_to_dict(rule) for rule in model.rules_],
    }
    if save:
        hs.save_rules(model, save)
    if plot:
        hs.plots.save(hs.plots.rule_weights(model), plot)
    if style == "json":
        click.echo(json.dumps(summary, indent=2))
    else:
        _print_summary(summary)


def _print_summary(summary: dict[str, Any]) -> None:
    say(
        f"{_count(len(summary['rules']), 'rule')} with "
        f"{_count(summary['n_conditions'], 'condition')} for {summary['target']}, "
        f"from {_count(summary['n_rows'], 'row')}."
    )
    if left_out := summary["n_rows_left_out"]:
        say(f"Left out: {_count(left_out, 'row')} with no {summary['target']}.")
    if identifiers := summary["identifier_columns"]:
        say(f"Left out as identifiers: {', '.join(identifiers)}.")
    say("Add up the points of the lines that hold for a row; the class with the most wins.")
    say()
    for rule in [summary["baseline"], *summary["rules"]]:
        say(f"  {rule['text']}")
    say()
    say(f"Accuracy on held-out rows ({summary['folds']}-fold cross-validation):")
    balanced = f"{summary['balanced_accuracy']:.1%} as a mean over the classes"
    say(f"  rules           {summary['accuracy']:6.1%}  ({balanced})")
    say(f"  majority class  {summary['majority_accuracy']:6.1%}")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@click.command()
@click.argument("model_file", metavar="MODEL.json", type=_FILE)
@click.argument("file", type=_FILE)
@click.option("--keep", multiple=True, metavar="COL", help="A column to copy, such as an id.")
@click.option("--explain", is_flag=True, help="Add the rules that hold for each row.")
@_wrap_option
@reader_options
def predict(
    model_file: str, file: str, keep: tuple[str, ...], explain: bool, wrap: bool, **reading: Any
) -> None:
    """Apply saved rules to FILE, and print each row's class and its probability as CSV."""
    import pandas as pd

    import histsim as hs
    from histsim.analyses import learning

    model = hs.load_rules(model_file)
    columns, tested = model.columns_, learning.columns_in_use(model)
    categories = {
        name: known
        for name, known in zip(columns.names, columns.categories, strict=True)
        if known is not None and name in tested
    }
    needed = list(dict.fromkeys([*tested, *keep]))
    reading["text"] += (*categories, *(name for name in keep if name not in tested))
    table = read(file, needed, only=bool(needed), **reading)
    X, notes = learning.on_circles(table[tested], model.periods_, wrap)
    for message in notes:
        note(message)
    if gaps := int(X.isna().any(axis=1).sum()):
        note(f"A tested value is missing in {_count(gaps, 'row')}; it passes only 'or missing'.")
    for name, known in categories.items():
        if len(new := table[name][~table[name].isin(known)].dropna()):
            rows = _count(len(new), "row")
            note(f"Column {name!r} has new categories in {rows}, such as {new.iloc[0]!r}.")

    X = X.reindex(columns=columns.names)
    chances = model.predict_proba(X)
    result = {
        "prediction": model.classes_[chances.argmax(axis=1)],
        "probability": chances.max(axis=1).round(4),
    }
    if explain:
        premises = {id(rule): rule.premise for rule in model.rules_}
        holding = (reasons[1:] for reasons in model.explain(X))
        result["rules"] = ["; ".join(premises[id(rule)] for rule in held) for held in holding]
    print_csv(pd.concat([table[list(keep)], pd.DataFrame(result, table.index)], axis=1))
