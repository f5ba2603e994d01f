"""People, the pieces of their names, and their ties to one another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate

import polars as pl

from byname.errors import BynameError
from byname.names import FIELD, OWNER, ROLE
from byname.records.cells import as_text

EVENTS = ("birth", "death", "marriage", "event")

_TEXT, _NUMBER = pl.String(), pl.Int32()
_EVENT = {"date": _TEXT, "from": _NUMBER, "to": _NUMBER, "place": _TEXT, "place_key": _TEXT}
PEOPLE = pl.Schema(
    {
        **dict.fromkeys(("id", "source", "given", "surname", "sex"), _TEXT),
        "birth_year": _NUMBER,
        **dict.fromkeys(("birth_place", "name", "suffix", "household", "uid"), _TEXT),
        **{f"{event}_{part}": dtype for event in EVENTS for part, dtype in _EVENT.items()},
        "death_year": _NUMBER,
        **dict.fromkeys(("father", "mother", "spouse", "region", "relatives_region"), _TEXT),
        "regions": pl.List(pl.String),
    }
)
PIECES = pl.Schema(
    {
        "row": pl.UInt32(),
        "owner": OWNER,
        "name": pl.UInt16(),
        "field": FIELD,
        "role": ROLE,
        "position": pl.UInt8(),
        "text": _TEXT,
    }
)
KIN = pl.Schema({"row": pl.UInt32, "other": pl.UInt32, "relation": pl.String})


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """The people of one or more files.

    - `people` has a row for each person, always with the columns of `PEOPLE`. An event's `_from` and `_to`
      are days since 1970, both included, and null on an open side.
    - `pieces` has a row for each piece of a name, in the order of the people. `row` is the person, `owner`
      says whose name it is, and `name` numbers that owner's names, or the spouses, or the children.
    - `kin` says that the person in row `other` is the `relation` of the one in `row`. Only trees have any.
    - `table` is the input as it was, with a row for each person.
    - `notes` tell what was skipped or could not be read.
    - `columns` gives the headers that each field of a table was read from.
    """

    people: pl.DataFrame
    pieces: pl.DataFrame
    kin: pl.DataFrame
    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.people.height

    def __repr__(self) -> str:
        sources = ", ".join(self.people["source"].unique(maintain_order=True))
        return f"<Records: {len(self):,} people{' from ' if sources else ''}{sources}>"

    @classmethod
    def concat(cls, parts: Sequence["Records"]) -> "Records":
        """The people of all `parts`, in order."""
        if not parts:
            raise BynameError("There are no records to put together. Give at least one file.")
        if len(parts) == 1:
            return parts[0]
        placed = list(zip(parts, accumulate(map(len, parts), initial=0), strict=False))
        return cls(
            pl.concat([part.people for part in parts]),
            pl.concat([part.pieces.with_columns(pl.col("row") + start) for part, start in placed]),
            pl.concat([part.kin.with_columns(pl.col("row", "other") + start) for part, start in placed]),
            _stacked([part.table for part in parts]),
            [note for part in parts for note in part.notes],
        )


def _stacked(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """All rows and columns of `tables`; a column whose type differs between them becomes text."""
    types: dict[str, pl.DataType] = {}
    mixed = {
        name
        for table in tables
        for name, dtype in table.schema.items()
        if types.setdefault(name, dtype) != dtype
    }
    return pl.concat(
        [
            table.with_columns(as_text(table[name]) for name in table.columns if name in mixed)
            for table in tables
        ],
        how="diagonal",
    )


def people_frame(columns: dict[str, pl.Series], *, source: str) -> pl.DataFrame:
    """The `people` of a `Records`, from those of its columns that are known."""
    height = len(columns["id"])
    known = {**columns, "source": pl.Series([source]).new_from_index(0, height)}
    if "regions" not in known:
        known["regions"] = pl.Series([[]], dtype=PEOPLE["regions"]).new_from_index(0, height)
    # The unknown columns of one type share their memory.
    nulls = {
        dtype: pl.Series(dtype=dtype).clear(height)
        for dtype in {PEOPLE[name] for name in PEOPLE if name not in known}
    }
    return pl.DataFrame(
        [(known[name] if name in known else nulls[dtype]).alias(name) for name, dtype in PEOPLE.items()]
    )
