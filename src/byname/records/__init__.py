"""Files and frames to records, and results to files."""

from typing import TYPE_CHECKING

from byname.lazy import on_first_use

if TYPE_CHECKING:
    from byname.records.model import Records
    from byname.records.reading import read
    from byname.records.tables import read_table
    from byname.records.writing import to_csv, to_xlsx, write_table
else:
    __getattr__ = on_first_use(
        __name__,
        {"Records": "model", "read": "reading", "read_table": "tables"}
        | dict.fromkeys(("to_csv", "to_xlsx", "write_table"), "writing"),
    )

__all__ = ["Records", "read", "read_table", "to_csv", "to_xlsx", "write_table"]
