"""What a result shows of each record, kept as one line of JSON so that only the results are ever decoded."""

import io
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.nets.ranges import Ids, spread
from byname.records.model import PEOPLE

# A column is stored under the letter of its place here. New ones go at the end.
COLUMNS = (
    *(
        "id",
        "name",
        "sex",
        "birth_year",
        "birth_date",
        "birth_place",
        "death_year",
        "death_date",
        "death_place",
    ),
    *("father", "mother", "spouse", "marriage_date", "marriage_place", "event_date", "event_place"),
)
_KEYS = {column: chr(ord("a") + place) for place, column in enumerate(COLUMNS)}
_STORED = pl.Schema({key: PEOPLE[column] for column, key in _KEYS.items()})


class Cards(NamedTuple):
    """Record r has the bytes `start[r]` to `start[r + 1]`."""

    start: Ids
    lines: Ids

    @classmethod
    def of(cls, people: pl.DataFrame) -> "Cards":
        filled = {key: column for column, key in _KEYS.items() if people[column].null_count() < len(people)}
        written = io.BytesIO()
        people.select(**filled).write_ndjson(written)
        lines = np.frombuffer(written.getbuffer(), np.uint8)
        return cls(np.append(0, np.flatnonzero(lines == ord("\n")) + 1), lines)

    @classmethod
    def concat(cls, parts: Sequence["Cards"]) -> "Cards":
        if len(parts) == 1:
            return parts[0]
        sizes = np.concatenate([[0], *(np.diff(part.start) for part in parts)])
        return cls(sizes.cumsum(), np.concatenate([part.lines for part in parts]))

    def between(self, first: int, end: int) -> "Cards":
        start = self.start[first : end + 1]
        return Cards(start - start[0], self.lines[start[0] : start[-1]])

    def people(self, rows: Ids) -> pl.DataFrame:
        """The `COLUMNS` of these records."""
        first = self.start[rows]
        lines = self.lines.take(spread(first, self.start[rows + 1] - first)).tobytes()
        people = pl.read_ndjson(lines, schema=_STORED) if lines else _STORED.to_frame()
        people.columns = list(COLUMNS)
        return people
