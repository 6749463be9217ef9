"""Johnson's reduct, the cuts paper's heuristic, without comparing all pairs of rows.

``histsim.definitions.johnson_reduct`` is the same algorithm, stated plainly.
"""

import numpy as np

from histsim.jit import kernel
from histsim.rules.rough.partitions import BLOCK, LABEL, ROW, Partition
from histsim.rules.rough.rule_table import Codes, group_rows

MAX_DISTINCT_ROWS = 250_000
MAX_CLAUSES = 100_000


def johnson_reduct(codes: Codes, y: Codes) -> list[int]:
    """Columns of ``codes`` that keep apart all rows which the whole table keeps apart.

    Each two distinct rows with different sets of classes ``y`` give a clause: the columns on which
    they differ. Of the minimal clauses, the column in most that are not yet hit is taken, the
    first on a tie, until all are hit (Johnson 1974).

    A column of the core is a clause by itself. So only rows that agree on the whole core can
    give another minimal clause, and only those are compared.

    >>> johnson_reduct(np.array([[0, 0, 0], [1, 0, 1], [0, 1, 1]]), np.array([0, 1, 1]))
    [2]
    """
    rows = np.subtract(codes, codes.min(initial=0), dtype=np.int64, order="C")
    if rows.max(initial=0) > len(rows):  # a partition needs a counter for every possible code
        rows = np.column_stack([group_rows(column[:, None]) for column in rows.T])
    whole = Partition.whole(rows, y)
    if len(whole.members) > MAX_DISTINCT_ROWS:
        raise ValueError(
            f"Johnson's reduct takes at most {MAX_DISTINCT_ROWS:,} distinct rows, not "
            f"{len(whole.members):,}; histsim.reduct has no such limit."
        )
    chosen = whole.needed(list(range(rows.shape[1])))  # the core
    if not len(members := whole.split(chosen).members):
        return chosen
    # Rows taken in a scattered order give the short clauses early, which then absorb the rest.
    order = np.argsort(np.arange(len(members)) * 0.618034 % 1)
    words = _minimal_clauses(_packed(rows, members), members, order)
    if len(words) == MAX_CLAUSES:
        raise ValueError(
            f"This table has over {MAX_CLAUSES:,} minimal clauses; use histsim.reduct instead."
        )
    return sorted(chosen + _hit(words, rows.shape[1]).tolist())


@kernel()
def _hit(clauses: np.ndarray, n_columns: int) -> np.ndarray:
    """Again and again, the first of the columns that are in most clauses not yet hit."""
    chosen, count, left = np.empty(n_columns, np.intp), 0, len(clauses)
    while left:
        tally = np.zeros(n_columns, np.intp)
        for i in range(left):
            for j in range(n_columns):
                tally[j] += clauses[i, j >> 6] >> (j & 63) & 1
        best, kept = tally.argmax(), 0
        for i in range(left):
            for word in range(clauses.shape[1]):
                clauses[kept, word] = clauses[i, word]
            kept += 1 - (clauses[i, best >> 6] >> (best & 63) & 1)
        chosen[count], count, left = best, count + 1, kept
    return chosen[:count]


@kernel()
def _packed(rows: Codes, members: np.ndarray) -> np.ndarray:
    """(members, digits, words): a word holds one binary digit of a row's codes in 64 columns."""
    n_digits, n_columns, highest = 0, rows.shape[1], rows.max()
    while highest >> n_digits:
        n_digits += 1
    packed = np.empty((len(members), n_digits, -(-n_columns // 64)), np.int64)
    for i in range(len(members)):
        for word in range(packed.shape[2]):
            codes = rows[members[i, ROW], 64 * word : 64 * word + 64]
            for digit in range(n_digits):
                bits = 0
                for j in range(len(codes)):
                    bits |= (codes[j] >> digit & 1) << j
                packed[i, digit, word] = bits
    return packed


@kernel()
def _minimal_clauses(packed: np.ndarray, members: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Of the clauses that pairs in one block give, those that contain no other, as words."""
    _, n_digits, n_words = packed.shape
    clauses = np.empty((n_words, MAX_CLAUSES), np.int64)
    count = 0
    for row in order:
        for partner in range(members[row, BLOCK], row):
            if members[partner, LABEL] == members[row, LABEL]:
                break
            for word in range(n_words):
                differs = 0
                for digit in range(n_digits):
                    differs |= packed[row, digit, word] ^ packed[partner, digit, word]
                clauses[word, count] = differs
            old = _find(clauses, 0, count, 0)
            if old < count:  # it absorbs the new clause, and moves up to be tried sooner
                up = old // 2
                for word in range(n_words):
                    clauses[word, old], clauses[word, up] = clauses[word, up], clauses[word, old]
                continue
            old = _find(clauses, 0, count, -1)
            while old < count:  # it contains the new clause, and gives its place to the last one
                for word in range(n_words):
                    clauses[word, old] = clauses[word, count - 1]
                    clauses[word, count - 1] = clauses[word, count]
                count -= 1
                old = _find(clauses, old, count, -1)
            count += 1
            if count == MAX_CLAUSES:
                return clauses.T.copy()
    return clauses[:, :count].T.copy()


@kernel()
def _find(clauses: np.ndarray, first: int, new: int, flip: int) -> int:
    """The first clause from ``first`` to ``new`` within ``new``; with ``flip=-1``, around it."""
    absent = ~clauses[0, new] ^ flip
    for old in range(first, new):
        if not (clauses[0, old] ^ flip) & absent:  # the first word alone rules out most clauses
            outside = 0
            for word in range(1, len(clauses)):
                outside |= (clauses[word, old] ^ flip) & (~clauses[word, new] ^ flip)
            if not outside:
                return old
    return new
