"""What cells mean: numbers as people write them, missing values and text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import pandas as pd

# Unlike pandas's list, this one leaves the category "None" alone.
MISSING = frozenset(
    ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>"]
    + [f"#{error}" for error in ("N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!")]
)

_SAMPLE = 1000  # rows, spread over a column, that settle what it holds
_UNITS = "%°º$€£¥ \u00a0"
_OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{other}'’ \u00a0\u202f]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")  # 1,234 is a thousand or about one


def looks_numeric(cell: str) -> bool:
    bare = cell.strip(_UNITS)
    return bool(_NUMBER["."].fullmatch(bare) or _NUMBER[","].fullmatch(bare))


def decimal_mark(cells: Iterable[str], point_by_default: bool) -> str | None:
    """The mark that most of these cells prove; by default 1.234 counts a little for the point."""
    lead = 0.0
    for cell in cells:
        bare = cell.strip(_UNITS)
        lead += bool(_NUMBER["."].fullmatch(bare)) - bool(_NUMBER[","].fullmatch(bare))
        lead += 1e-9 * (point_by_default and "." in bare and looks_numeric(bare))
    return "." if lead > 0 else "," if lead < 0 else None


def interpret(
    column: pd.Series, name: str, missing: Collection[str], mark: str | None, as_text: bool
) -> np.ndarray:
    """A column of strings as numbers or as tidy text; missing cells become NaN."""
    codes, distinct = pd.factorize(column.to_numpy())
    cells = [unicodedata.normalize("NFC", cell.strip()) for cell in distinct]
    cells.append("")  # for code -1, a cell already known to be missing
    present = np.array([cell not in missing for cell in cells])
    if as_text or not _meant_as_numbers([cells[code] for code in _spread(codes[present[codes]])]):
        return np.where(present, np.array(cells, dtype=object), np.nan)[codes]

    numbers = np.full(len(cells), np.nan)
    unit = None
    for code in np.flatnonzero(present):
        cell = cells[code]
        bare = cell.strip(_UNITS)
        own_unit = cell.replace(bare, "").strip(" \u00a0°º")
        unit = own_unit if unit is None else unit
        if not looks_numeric(cell) or own_unit != unit:
            problem = (
                f"is not a number like the others. Mend it, pass --missing {cell[:60]!r}, "
                f"or pass --text {name!r} if the column holds categories."
            )
        elif not _NUMBER[mark or "."].fullmatch(bare) or (not mark and _EITHER_WAY.fullmatch(bare)):
            problem = "leaves the decimal mark unclear. Pass --decimal '.' or --decimal ','."
        else:
            digits = bare.replace(_OTHER_MARK[mark or "."], "").replace(",", ".").replace("−", "-")
            numbers[code] = float(re.sub(r"['’\s]", "", digits))
            if np.isfinite(numbers[code]):
                continue
            problem = "is too large a number."
        row = column.index[np.argmax(codes == code)]
        raise ValueError(f"In row {row}, column {name!r}, {cell[:60]!r} {problem}")
    numbers[np.isin(numbers, numeric_codes(missing))] = np.nan
    return numbers[codes]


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
        if (first := spellings.setdefault(plain, label)) != label:
            yield f"Column {column.name!r} has both {first!r} and {label!r}; they are kept apart."
            return


def numeric_codes(missing: Iterable[str]) -> list[float]:
    """Those of the missing-value codes that are plain numbers."""
    plain = (code for code in missing if re.fullmatch(r"[-+]?\d+([.,]\d*)?", code))
    return [float(code.replace(",", ".")) for code in plain]
