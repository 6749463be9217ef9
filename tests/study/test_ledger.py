import re
from dataclasses import replace

import pandas as pd
import pytest

from histsim.study import charts, ledger
from histsim.study.ledger import Cause, Recomputed
from histsim.study.paths import ROOT

STORED = ledger.read(ROOT / ledger.PATH)


@pytest.mark.parametrize(
    ("value", "extra", "verdict"),
    [
        (0.4995, {}, "match"),
        (0.4994, {}, "open"),
        (0.529, {"standard_error": 0.01}, "within-noise"),
        (0.531, {"standard_error": 0.01}, "open"),
        (0.6, {"cause": Cause("Why.", shows=True)}, "explained"),
        (0.6, {"cause": Cause("Why.", shows=False)}, "open"),
        (float("nan"), {}, "open"),
    ],
)
def test_verdicts(value, extra, verdict):
    assert ledger.judge(Recomputed("Table 1", "AB", "x", value, **extra), "0.500")[0] == verdict


def test_a_note_gives_the_cause_or_what_was_tried_and_then_our_way():
    one = Recomputed("Table 1", "AB", "x", 0.6, tried="We looked.", ours="Ours is by a rule.")
    note = "We do not know why the two numbers differ. We looked. Ours is by a rule."
    assert ledger.judge(one, "0.500") == ("open", note)
    assert ledger.judge(replace(one, cause=Cause("A slip.", True), ours=""), "0.5")[1] == "A slip."
    assert ledger.judge(one, "0.600") == ("match", "")


def test_the_stored_notes_are_sentences_whose_counts_agree_with_their_nouns():
    for text in {*STORED.cause, *STORED.procedure} - {""}:
        assert text[0].isupper() and text.endswith(".") and "  " not in text, text
        assert not re.search(
            r"(?<![\d.,])(?<!equation )(?<!Table )\b1 ([a-z]+ )?[a-z]+s\b", text
        ), text


def test_the_stored_ledger_has_every_table_cell_and_a_reason_for_every_difference():
    cells = STORED[STORED.item.str.startswith("Table")]
    assert cells.paper.value_counts().to_dict() == {"circular": 33, "cuts": 206}
    assert "not-run" not in set(STORED.verdict)
    differing = STORED[STORED.verdict != "match"]
    assert (
        differing.cause.str.removeprefix("We do not know why the two numbers differ.") != ""
    ).all()
    assert (STORED[STORED.as_described != STORED.reproduced].procedure != "").all()


def test_the_ledger_figure_draws_each_verdict():
    bars = charts.stacked_bars(ledger.by_table(STORED), "cells").axes[0].containers
    drawn = {group.get_label(): sum(bar.get_width() for bar in group) for group in bars}
    assert drawn == STORED[STORED.item.str.startswith("Table")].verdict.value_counts().to_dict()


def test_a_mistyped_key_is_an_error():
    with pytest.raises(KeyError, match="MD rule"):
        ledger.build("cuts", [Recomputed("Table 3", "iris", "MD rule", 6)])


def test_the_headline_gives_each_total_that_is_not_zero():
    verdicts = ["match"] * 3 + ["open"]
    procedures = ["", "A habit.", f"A guess. {ledger.SEARCHED}", ledger.SEARCHED]
    rows = pd.DataFrame({"item": "Table 1", "verdict": verdicts, "procedure": procedures})
    assert re.findall(r"\d+(?: cells?)?", ledger.headline(rows)) == [
        *("4 cells", "3 cells", "1 cell", "2", "1")
    ]
    assert ledger.headline(rows[:1]).endswith("We get 1 cell exactly as printed.")
