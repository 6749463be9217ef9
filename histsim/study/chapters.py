"""The report's notebooks: the order in which they are read, and which reads another's results.

A notebook is named here as on the command line, by the words after its file's number.
"""

PARTS = {
    "": ["index"],
    "The circular paper": [
        *("circular-by-hand", "circular-tables", "circular-sweeps", "circular-fair-test")
    ],
    "The cuts paper": [
        *("cuts-by-hand", "histogram-shapes", "cuts-tables"),
        *("cuts-by-eye", "cuts-sweeps", "fair-test", "controls"),
    ],
    "Both papers": ["claims"],
    "Beyond the papers": [
        *("matching-measures", "testing-differences", "your-directions", "your-table")
    ],
}
# The notebooks that write the ledger, and the paper whose rows each writes.
LEDGERS = {"circular-tables": "circular", "cuts-tables": "cuts"}
_EVIDENCE = ["controls", "circular-fair-test"]
READS = {"claims": _EVIDENCE, "index": [*LEDGERS, *_EVIDENCE, "fair-test", "claims"]}


def short_name(stem: str) -> str:
    """A notebook's name without its number: ``07-cuts-tables`` is ``cuts-tables``."""
    return stem.lstrip("0123456789").removeprefix("-")
