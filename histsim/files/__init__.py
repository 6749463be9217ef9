"""Reading users' tables as they are, and writing their text back safely."""

from histsim.files.header import find_column
from histsim.files.output import check_outputs, csv_text, printable
from histsim.files.table import read_table

__all__ = ["check_outputs", "csv_text", "find_column", "printable", "read_table"]
