"""The record of the statements that the chapter on claims has judged."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from html import unescape

import pandas as pd

from histsim.study import show
from histsim.study.verdict_rule import FAILS, HOLDS, VERDICTS, Reading, set_name, verdict

_AS_ANSWER = {HOLDS: "yes", FAILS: "no"}


@dataclass(frozen=True)
class Source:
    """Where a paper says something, what it says it of, and a link to our evidence."""

    where: str
    scope: str
    link: str


@dataclass
class Record:
    """One paper's statements by name, so that judging one again replaces it.

    On other data than the reference run's, the authors' statements get no verdict.
    """

    paper: str
    other_data: bool
    rows: dict[str, dict[str, str]] = field(default_factory=dict)

    def judge(
        self,
        name: str,
        statement: str,
        source: Source,
        *readings: Reading,
        replies: Mapping[str, Reading] | None = None,
        kind: str = "claims",
    ) -> None:
        """Show a statement with its verdict, unless this run has no data for it."""
        if not (possible := [each for each in readings if each.answers]):
            return
        needed = replies if replies and verdict(possible) == FAILS else {}
        answered = {words: each for words, each in needed.items() if each.answers}
        found = verdict(possible, None if kind == "ours" else list(answered.values()))
        found = "" if self.other_data and kind != "ours" else found
        evidence = [*map(str, possible)]
        evidence += [f"The authors could reply that {k}. {v}" for k, v in answered.items()]
        row = {"paper": self.paper, "kind": kind, "claim": statement, "verdict": found}
        row |= {"where": source.where, "scope": _with_sets(source.scope, possible)}
        self.rows[name] = row | {"evidence": unescape(" ".join(evidence)), "link": source.link}
        show.text(_card(self.rows[name], evidence))

    def ask(self, name: str, question: str, scope: str, link: str, *readings: Reading) -> None:
        """A question that we added, and that the authors did not put."""
        self.judge(name, question, Source("", scope, link), *readings, kind="ours")

    def named(self, verdict: str, kinds: Collection[str] = ("claims", "doubts")) -> set[str]:
        rows = self.rows.items()
        return {name for name, row in rows if row["verdict"] == verdict and row["kind"] in kinds}


def table(records: Sequence[Record]) -> pd.DataFrame:
    return pd.DataFrame([row for record in records for row in record.rows.values()])


def tally(rows: pd.DataFrame) -> pd.DataFrame:
    """How many statements of each paper and kind have each verdict."""
    counts = pd.crosstab([rows.paper, rows.kind], rows.verdict)
    return counts.reindex(columns=VERDICTS, fill_value=0).rename_axis(columns=None)


def _with_sets(scope: str, readings: Sequence[Reading]) -> str:
    names = dict.fromkeys(set_name(name) for each in readings for name in each.sets)
    return f"{scope} ({', '.join(names)})" if len(names) > 1 else scope


def _card(row: dict[str, str], evidence: list[str]) -> str:
    found = row["verdict"] or "no verdict on other data"
    opening = f"**{found.capitalize()}.** {row['claim']}"
    place = f"{row['where']} says this of {row['scope']}."
    if row["kind"] == "ours":
        opening = (
            f"**Our question.** {row['claim']} **{_AS_ANSWER.get(found, found).capitalize()}.**"
        )
        place = f"We ask this of {row['scope']}."
    lines = [f"{opening} *{place}* [See the evidence]({row['link']}).", ""]
    return "\n".join(f"> {line}".strip() for line in lines + [f"- {each}" for each in evidence])
