"""The one step from written cells to values: numbers, missing values, truths and text."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from histsim.settings import setting
from histsim.type_inference import TRUTHS, tidy

# Unlike pandas's list, this one leaves the category "None" alone.
MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "NaN", "NAN", "nan", "NULL", "null", "<NA>"]
    + [f"#{error}" for error in ("N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!")]
)

_SAMPLE = 1000  # rows, spread over a column, that settle what it holds
_UNITS = "%°º$€£¥ \u00a0"
_THOUSANDS = {".": ",'’ \u00a0\u202f", ",": ".'’ \u00a0\u202f"}  # beside each decimal mark
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{gaps}]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?"
    )
    for mark, gaps in _THOUSANDS.items()
}
_PLAIN = {mark: str.maketrans(f"{mark}−", ".-", gaps) for mark, gaps in _THOUSANDS.items()}
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand or about one


def looks_numeric(cell: str) -> bool:
    bare = cell.strip(_UNITS)
    return bool(_NUMBER["."].fullmatch(bare) or _NUMBER[","].fullmatch(bare))


def number_in(cell: str, mark: str) -> float:
    """The number that a cell holds, given its decimal mark; NaN if it holds none."""
    if not _NUMBER[mark].fullmatch(bare := cell.strip(_UNITS)):
        return np.nan
    return float(bare.translate(_PLAIN[mark]))


def decimal_mark(cells: Iterable[str], point_by_default: bool) -> str | None:
    """The mark that most of these cells prove. 1.234 proves none, but may break a tie."""
    lead = 0.0
    for cell in cells:
        bare = cell.strip(_UNITS)
        lead += bool(_NUMBER["."].fullmatch(bare)) - bool(_NUMBER[","].fullmatch(bare))
        lead += 1e-9 * (point_by_default and "." in bare and looks_numeric(bare))
    return "." if lead > 0 else "," if lead < 0 else None


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A column of strings as a code for each row, and the tidied cell that each code stands for."""
    codes, distinct = pd.factorize(column.to_numpy())
    # The last is for the code -1, a cell that pandas found empty.
    return codes, [*map(tidy, distinct), ""]


@dataclass
class Meaning:
    """How to read the cells of one column."""

    as_text: bool  # even if they look like numbers
    as_written: bool  # and even if they look like NA
    codes: list[str]  # the user's own, for missing values
    keeps_numbers: bool  # whether those codes that are numbers stay, for the caller to count
    mark: str | None  # the decimal mark, if it is known
    time_format: str | None  # the user's pattern, if it fits this column
    advice: Callable[[int], str]  # for a row, by its number, if it seems to hold no data

    @property
    def blanks(self) -> set[str]:
        """The cells that stand for no value."""
        codes = [code for code in self.codes if not (self.keeps_numbers and numeric_codes([code]))]
        return {*(("", "?") if self.as_written else MISSING), *codes}

    def of(self, column: pd.Series) -> pd.Series:
        """A column of numbers or strings as numbers or tidy text, with NaN where missing."""
        coded = numeric_codes(self.blanks)
        if column.dtype == object:
            rows, cells = distinct_cells(column)
            present = ~pd.Index(cells, dtype=object).isin(self.blanks)
            sample = [cells[row] for row in _spread(rows[present[rows]])]
            if self.as_text or not _meant_as_numbers(sample):
                if coded and not self.as_written:
                    present &= ~np.isin([number_in(c, self.mark or ".") for c in cells], coded)
                if not self.as_text and TRUTHS.keys() >= set(sample):
                    cells = [TRUTHS.get(cell, cell) for cell in cells]
                words = np.where(present, np.array(cells, dtype=object), np.nan)
                return pd.Series(words[rows], column.index, object, column.name)
            values = self.numbers(column, rows, np.where(present, np.array(cells, object), ""))
            column = pd.Series(values[rows], column.index, name=column.name)
        return column.mask(column.isin(coded)) if coded else column

    def numbers(
        self, column: pd.Series, rows: np.ndarray, cells: Iterable[str], skip_words: bool = False
    ) -> np.ndarray:
        """The distinct cells as numbers, which must all be written alike."""
        numbers, unit, as_text = [], None, setting("text", [column.name])
        for code, cell in enumerate(cells):
            numbers.append(number := number_in(cell, self.mark or "."))
            is_word = not math.isfinite(number) and not looks_numeric(cell)
            if not cell or (is_word and skip_words):
                continue
            bare = cell.strip(_UNITS)
            own_unit = cell.replace(bare, "").strip(" \u00a0°º")
            unit = own_unit if unit is None else unit
            if is_word or own_unit != unit:
                remedy = self._remedy(cell, column.index[rows == code], as_text)
                problem = f"is not a number like the others. {remedy}"
            elif math.isnan(number) or (not self.mark and _EITHER_WAY.fullmatch(bare)):
                problem = (
                    f"leaves the decimal mark unclear. Pass {setting('decimal', '.')} or "
                    f"{setting('decimal', ',')}, or {as_text} if it is a label."
                )
            elif math.isinf(number):
                problem = "is too large a number."
            else:
                continue
            row = column.index[np.argmax(rows == code)]
            raise ValueError(f"In row {row}, column {column.name!r}, {cell[:60]!r} {problem}")
        return np.array(numbers)

    def _remedy(self, cell: str, rows: pd.Index, as_text: str) -> str:
        if (advice := self.advice(rows[0])) and self.advice(rows[-1]):
            return advice
        as_text = f"If the column holds categories, pass {as_text}."
        if re.search(r"\d", cell):  # <0.5 and 12 kg are data, so discarding them is no remedy
            return f"Mend it, so that it is written like them. {as_text}"
        return f"Only if it stands for no value, pass {setting('missing', [cell[:60]])}. {as_text}"


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[:: 1 + len(rows) // _SAMPLE]


def _meant_as_numbers(cells: list[str]) -> bool:
    """Whether any words among these cells are strays, such as "calm", rather than categories."""
    counts = Counter(cells)
    words = {cell: count for cell, count in counts.items() if not looks_numeric(cell)}
    n_words, n_numbers = sum(words.values()), len(counts) - len(words)
    graded = words and all(n > 1 and re.search(r"\d", word) for word, n in words.items())
    if graded and len(counts) <= 12:  # 0, 1, 2, 3+
        return False
    if len(words) > 10 and 10 * n_words > len(cells):  # serial numbers, some with letters
        return False
    return 2 * n_words <= len(cells) or n_numbers >= 5 * len(words)


def doubts(column: pd.Series, declared: bool) -> Iterator[str]:
    """What to tell the user about a column of text, which they may have ``declared`` as such."""
    sample = pd.Series(_spread(column.to_numpy())).dropna()
    if not declared and 4 * sum(map(looks_numeric, sample)) > len(sample):
        yield f"Column {column.name!r} mixes numbers and words, so it was read as categories."
    if sample.nunique() > _SAMPLE // 4:
        return  # free text, not labels
    spellings: dict[str, str] = {}
    for label in pd.Index(column.unique()).dropna():
        plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
        if (first := spellings.setdefault(plain, label)) != label and label not in TRUTHS:
            yield f"Column {column.name!r} has both {first!r} and {label!r}; they are kept apart."
            return


def is_list(value: str, columns: Sequence[pd.Series], mark: str | None) -> bool:
    """Whether a value to look for is rather a list: no cell holds it, but one holds a part of it.

    >>> [is_list(value, [pd.Series(["a, b", "a"])], ".") for value in ("a, b", "a,c", "c,d")]
    [False, True, False]
    """
    words = re.split(r"[,;|\s]+", value)
    numeric = len(numeric_codes(words)) == len(words)
    parts = words if numeric else re.split("[,;|&]| and | or ", value)
    parts = [part.strip(" ='\"[](){}") for part in parts]
    if parts == [value] or (mark == "," and re.fullmatch(r"-?\d+,\d\d?", value)):
        return False
    cells = {tidy(c) if isinstance(c, str) else c for each in columns for c in each.unique()}
    cells |= {number_in(cell, mark or ".") for cell in cells if isinstance(cell, str)}
    held = [x for x in (value, *parts) if x and not cells.isdisjoint([x, *numeric_codes([x])])]
    return value not in held and bool(held or (numeric and not looks_numeric(value)))


def numeric_codes(missing: Iterable[str]) -> list[float]:
    """Those of the missing-value codes that are plain numbers."""
    plain = (code for code in missing if re.fullmatch(r"[-+]?\d+([.,]\d*)?", code))
    return [float(code.replace(",", ".")) for code in plain]
