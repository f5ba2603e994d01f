"""Dates and ages as people write them, read as ranges of days."""

from typing import TYPE_CHECKING

from byname.lazy import on_first_use
from byname.records.dates.ranges import DateRange, parse_date

if TYPE_CHECKING:
    from byname.records.dates.ages import parse_age_column
    from byname.records.dates.column import parse_date_column
else:
    __getattr__ = on_first_use(__name__, {"parse_age_column": "ages", "parse_date_column": "column"})

__all__ = ["DateRange", "parse_age_column", "parse_date", "parse_date_column"]
