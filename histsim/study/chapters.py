"""The report's chapters, and which reads another's results. Their files' numbers give the order.

A chapter is named here as on the command line, by the words after its file's number.
"""

import re

# The title of each part of the page, by the chapter that opens it.
PARTS = {
    "circular-by-hand": "The circular paper",
    "cuts-by-hand": "The cuts paper",
    "claims": "Both papers",
    "matching-measures": "Beyond the papers",
}
# The notebooks that write the ledger, and the paper whose rows each writes.
LEDGERS = {"circular-tables": "circular", "cuts-tables": "cuts"}
_EVIDENCE = ["controls", "circular-fair-test"]
READS = {"claims": _EVIDENCE, "index": [*LEDGERS, *_EVIDENCE, "claims"]}


def short_name(stem: str) -> str:
    """A notebook's name without its number: ``07-cuts-tables`` is ``cuts-tables``."""
    return re.sub(r"^\d+-", "", stem)
