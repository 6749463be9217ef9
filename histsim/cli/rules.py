"""``histsim rules`` learns rules from a file, and ``histsim predict`` applies saved ones."""

import json
from pathlib import Path
from typing import Any

import click

from histsim.cli.common import FILE, count_option, reader_options
from histsim.settings import listing


@click.command()
@click.argument("file", type=FILE)
@click.option("--target", required=True, metavar="COL", help="The column of classes to predict.")
@click.option("--ignore", multiple=True, metavar="COL", help="A column that rules must not use.")
@click.option("--use", multiple=True, metavar="COL", help="Keep one that looks like an identifier.")
@click.option("--group", metavar="COL", help="Hold its rows out together, such as a patient's.")
@click.option(
    "--circular", multiple=True, metavar="COL=PERIOD", help="A column that wraps, as in hour=24."
)
@count_option("--max-conditions", help="In all rules together.")
@click.option("--save", metavar="MODEL.json", help="Keep the rules for `histsim predict`.")
@click.option("--plot", metavar="FILE", help="Draw the rules (.png, .svg or .pdf).")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text")
@reader_options
def rules(
    file: str,
    target: str,
    max_conditions: int | None,
    save: str | None,
    plot: str | None,
    style: str,
    **options: Any,
) -> None:
    """Learn a few readable rules that predict one column of FILE from the others.

    With --format json, the results are accuracy, balanced_accuracy, majority_accuracy, auc (null if
    no fold has two classes), recall, classes, class_rows, n_rows, n_rows_left_out,
    identifier_columns, baseline, rules and a few more.
    """
    from histsim.analyses import folds
    from histsim.analyses.learning import Examples
    from histsim.atomic import write_all
    from histsim.cli.printing import note, print_rules
    from histsim.files import check_outputs
    from histsim.rules.voting.model_file import model_text, rule_to_dict
    from histsim.rules.voting.rule_learner import RuleLearner

    check_outputs([file], [save], plot)
    examples = Examples.read(file, target, **options)
    note(*examples.notes, *examples.doubts())
    learner = RuleLearner(max_conditions, circular=examples.periods, ignore_identifiers=False)
    predictions = folds.held_out(learner, examples.X, examples.y, groups=examples.groups)
    model = examples.fit(learner)
    summary = {
        "target": target,
        "n_rows": len(examples.y),
        "n_rows_left_out": examples.n_left_out,
        "identifier_columns": examples.identifiers,
        "classes": model.classes_.tolist(),
        "class_rows": examples.y.value_counts().sort_index().to_dict(),
        "folds": predictions["fold"].nunique(),
        "group": options["group"],
        **folds.scores(predictions),
        "n_conditions": model.n_conditions_,
        "baseline": rule_to_dict(model.baseline_),
        "rules": [rule_to_dict(rule) for rule in model.rules_],
    }
    outputs: dict[Path, str | bytes] = {Path(save): model_text(model)} if save else {}
    if plot:
        from histsim.plots.rule_chart import rule_weights
        from histsim.plots.style import render

        outputs[Path(plot)] = render(rule_weights(model), plot[-3:].lower())
    write_all(outputs)
    if style == "json":
        click.echo(json.dumps(summary, indent=2))
    else:
        print_rules(summary)


@click.command()
@click.argument("model_file", metavar="MODEL.json", type=FILE)
@click.argument("file", type=FILE)
@click.option("--keep", multiple=True, metavar="COL", help="A column to copy, such as an id.")
@click.option("--probabilities", is_flag=True, help="Add a column p_CLASS for each class.")
@click.option(
    "--top",
    type=(click.IntRange(1), str),
    metavar="N CLASS",
    help="Only the N rows likeliest to have that class, with their numbers or --keep.",
)
@click.option("--explain", is_flag=True, help="Add the rules that hold for each row.")
@reader_options
def predict(
    model_file: str,
    file: str,
    keep: tuple[str, ...],
    probabilities: bool,
    top: tuple[int, str] | None,
    explain: bool,
    **options: Any,
) -> None:
    """Apply saved rules to FILE, and print each row's class and its probability as CSV."""
    import pandas as pd

    from histsim.analyses import predicting
    from histsim.cli.printing import note, print_csv
    from histsim.rules.voting.model_file import load_into
    from histsim.rules.voting.voting_rules import VotingRules
    from histsim.type_inference import TRUTHS

    load_into(model := VotingRules(), model_file)
    classes = list(map(str, model.classes_))
    if top and top[1] not in classes:
        if TRUTHS.get(top[1]) not in classes:
            raise ValueError(f"--top names {top[1]!r}, but the classes are {listing(classes)}.")
        top = top[0], TRUTHS[top[1]]
    X, kept, notes = predicting.read_for(model, file, keep, **options)
    result = predicting.predictions(model, X, probabilities or bool(top), explain)
    if top:
        result, ties = predicting.likeliest(result, *top)
        kept = kept.loc[result.index] if keep else result.index.to_frame(name="row")
        notes += ties
    note(*notes)
    print_csv(pd.concat([kept, result], axis=1))
