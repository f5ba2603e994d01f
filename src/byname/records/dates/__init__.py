"""Dates and ages as people write them, read as ranges of days."""

from byname.records.dates.ages import parse_age_column
from byname.records.dates.column import parse_date_column
from byname.records.dates.ranges import DateRange, parse_date

__all__ = ["DateRange", "parse_age_column", "parse_date", "parse_date_column"]
