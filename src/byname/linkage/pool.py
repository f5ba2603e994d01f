"""The records on one side of a linkage, in an order that does not depend on how they were listed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.evidence.collection import Collection
from byname.evidence.profiles import Profiles
from byname.nets.ranges import Ids
from byname.records import Records, read
from byname.records.reading import each_source
from byname.records.tables import label_of


def read_side(source: Any, frame_name: str) -> Records:
    """A file, a frame or `Records`, checked for what linking needs. A frame goes by `frame_name`."""
    name = label_of(source, frame_name)
    if not len(records := read(source, name=name)):
        raise BynameError(f"{name}: it holds no records, so there is nothing to link. Check the file.")
    return records


def read_sides(sources: Any) -> list[Records]:
    listed = each_source(sources)
    return [read_side(one, f"table {n}" if len(listed) > 1 else "table") for n, one in enumerate(listed, 1)]


def source_of(records: Records) -> str:
    return ", ".join(records.people["source"].unique(maintain_order=True))


def check_common_names(files: Sequence[Records]) -> None:
    fields = [set(file.pieces.filter(owner="self")["field"].unique()) for file in files]
    check_common_fields([source_of(file) for file in files], fields)


def check_common_fields(sources: Sequence[str], fields: Sequence[set[str]]) -> None:
    """Refuse files of which one shares no field of a name with the others."""
    for place, (source, own) in enumerate(zip(sources, fields, strict=True)):
        others = set().union(*fields[:place], *fields[place + 1 :]) if len(fields) > 1 else own
        if not own:
            raise BynameError(
                f"{source}: no record has a name. See how the file is understood with `byname read`."
            )
        if others and not own & others:
            held = {"given": "given names", "surname": "surnames"}
            raise BynameError(
                f"{source} has only {held[own.pop()]} and the other records only {held[others.pop()]}, "
                "so there is nothing to compare. Name the missing column with --column."
            )


def order_keys(profiles: Profiles) -> tuple[Ids, int]:
    """What each record is sorted by, before its id and source; and the fingerprint of them all."""
    prints, surnames = profiles.fingerprints(), profiles.forms.get("self surname")
    # Namesakes side by side are compared while they are in the processor's cache.
    lead = np.zeros(profiles.size, np.int32) if surnames is None else surnames.first_terms()
    return (lead + 1).astype(np.uint64) << np.uint64(40) | prints >> np.uint64(24), int(prints.sum())


@dataclass(frozen=True)
class Pool:
    """Sums of floating-point numbers depend on their order, so the records are sorted by what they say."""

    records: Records
    # The row of `records` that stands at each place of `profiles`.
    rows: Ids
    profiles: Profiles
    # The same for any order of the rows.
    fingerprint: int

    @classmethod
    def of(cls, records: Records, collection: Collection, also: Sequence[str]) -> Self:
        profiles = Profiles.of(records, collection.vocabularies, also=also)
        key, fingerprint = order_keys(profiles)
        keys = records.people.select(pl.Series("key", key), "id", "source")
        rows = keys.select(pl.arg_sort_by(keys.columns)).to_series().to_numpy().astype(np.intp)
        return cls(records, rows, profiles.take(rows).with_swaps(collection), fingerprint)

    def __len__(self) -> int:
        return len(self.rows)

    def places(self) -> Ids:
        """Where each row of `records` stands."""
        places = np.empty_like(self.rows)
        places[self.rows] = np.arange(len(self.rows))
        return places

    def people(self, places: Ids, *columns: str) -> pl.DataFrame:
        return self.records.people.select(columns)[self.rows.take(places)]

    def as_given(self, ids: pl.Series) -> pl.Series:
        """The ids as whole numbers where the input has them so, for joining a result to it."""
        headers = self.records.columns.get("id", [])
        dtype = self.records.table.schema.get(headers[0]) if len(headers) == 1 else None
        whole = dtype is not None and dtype.is_integer() and not self.records.table[headers[0]].has_nulls()
        return ids.cast(dtype) if dtype and whole else ids

    def numbered(self, *columns: str) -> Ids:
        """A number for each distinct value of these columns together; -1 where the last is missing."""
        value = pl.when(pl.col(columns[-1]).is_not_null()).then(pl.struct(columns))
        numbers = self.records.people.select(value.rank("dense").cast(pl.Int64).fill_null(0) - 1)
        return numbers.to_series().to_numpy().take(self.rows)
