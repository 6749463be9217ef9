"""The circular paper's tables beside those of a notebook's run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from histsim.comparison import compare
from histsim.study import show
from histsim.study.circular import notes, samples
from histsim.study.ledger import Recomputed
from histsim.study.paper_tables import Compared, Paper, announce_edit

Table: TypeAlias = pd.DataFrame | pd.Series  # a Series holds the Turunen similarity of each pair


@dataclass(frozen=True)
class CircularPaper(Paper):
    """Gives verdicts on the tables of a run whose samples and steps are the paper's."""

    name, decimals = "circular", 4
    equal: pd.DataFrame  # the histograms of the first example
    unequal: pd.DataFrame

    def notice_edit(self, mpac: Callable[..., float], scales: Collection[str]) -> bool:
        """Whether a notebook's ``mpac`` differs from the library's, which is then said."""
        m = self.equal.shape[1]
        trials = np.random.default_rng(0).multinomial(8, np.ones(m) / m, (10, 2))
        edited = list(scales) != list(samples.MEASURES) or not all(
            np.isclose(mpac(h, g, scale), compare(h, g, measure))
            for (h, g), (scale, measure) in product(trials, samples.MEASURES.items())
        )
        if edited:
            announce_edit()
        return edited

    def show(
        self,
        item: str,
        words: str,
        ours: Table,
        edited: bool = False,
        by_text: Table | None = None,
        standard_errors: pd.DataFrame | None = None,
    ) -> Compared:
        """Show and save ``ours``, with verdicts unless the samples are others or it was edited.

        ``by_text`` is what the paper's text leads to, if that is something else.
        """
        cells, shown = _by_cell(ours), ours.rename_axis("pair")
        if isinstance(shown, pd.Series):  # the paper prints it as one row
            shown = shown.to_frame("Turunen similarity").T.rename_axis(
                index="measure", columns=None
            )
        edited |= not self.has_printed_columns(item, cells.columns)
        if self.as_printed and not edited:
            described = cells if by_text is None else _by_cell(by_text)
            errors = 0 * cells if standard_errors is None else standard_errors
            compared = list(self._compare(item, cells, described, errors))
            if not (edited := not self.is_stored(compared)):
                return self.show_verdicts(item, words, shown, compared, after=[])
        return self.show_plain(item, words, shown, edited)

    def in_the_text(self) -> Compared:
        """The numbers that the paper prints outside its tables, if the samples are its own."""
        return list(notes.in_the_text(self.equal, self.unequal)) if self.as_printed else []

    def _compare(
        self, item: str, ours: pd.DataFrame, by_text: pd.DataFrame, errors: pd.DataFrame
    ) -> Iterator[Recomputed]:
        for cell in product(ours.index, ours.columns):
            one = Recomputed(item, *cell, ours.at[cell], by_text.at[cell], "", errors.at[cell])
            yield notes.explain(one, ours, self.unequal)


def show_working(tables: Mapping[str, pd.DataFrame], caption: str) -> None:
    """Tables of pairs and scales, each as one column."""
    columns = pd.DataFrame({name: table.stack() for name, table in tables.items()})
    if "gap" in columns:
        columns["gap"] = columns.gap.map("{:+z.1f}".format)
    # The first rounding undoes binary noise, which would decide a tie in the fourth decimal.
    show.table(columns.round(9).rename_axis(["pair", "scale"]), None, 4, caption)


def show_most_similar(table: pd.DataFrame) -> None:
    """Name the leading pair on each scale, if there are several pairs."""
    if len(table) > 1:
        leaders = samples.leaders(table.T).str.replace(" = ", " level with ")
        each = (f"{pair} on the {show.literal(scale)} scale" for scale, pair in leaders.items())
        show.text(f"The most similar pair: {'; '.join(each)}.")


def _by_cell(table: Table) -> pd.DataFrame:
    return table.to_frame("turunen") if isinstance(table, pd.Series) else table
