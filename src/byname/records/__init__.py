"""Files and frames to records, and results to files."""

from byname.records.model import Records
from byname.records.reading import read
from byname.records.tables import read_table
from byname.records.writing import to_csv, to_xlsx, write_table

__all__ = ["Records", "read", "read_table", "to_csv", "to_xlsx", "write_table"]
