"""The records on one side of a linkage, in an order that does not depend on how they were listed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from byname.arrays import Ids, pack, unpack
from byname.errors import BynameError
from byname.evidence.collection import LASTING
from byname.evidence.comparisons.same_record import POSITIONAL
from byname.evidence.profiles import Profiles
from byname.linkage.groups import in_order
from byname.records import Records, read
from byname.records.reading import each_source
from byname.records.tables import label_of

NO_NAMES = "no record has a name. See how the file is understood with `byname read`."
TIE_BREAKERS = "id", "role", "source"


def read_side(source: Any, frame_name: str, roles: Any = None, sheet: str | None = None) -> Records:
    """A file, a frame or `Records`, checked for what linking needs. A frame goes by `frame_name`."""
    name = label_of(source, frame_name)
    records = read(source, name=name, sheet=sheet)
    if not len(records := records if roles is None else records.with_roles(roles)):
        if present := ", ".join(records.mentions["role"].unique(maintain_order=True)):
            raise BynameError(f"{name}: nobody has the roles that you asked for. Give some of: {present}.")
        raise BynameError(f"{name}: it holds no records, so there is nothing to link. Check the file.")
    return records


def read_sides(sources: Any, roles: Any = None, sheet: str | None = None) -> list[Records]:
    listed = each_source(sources)
    return [
        read_side(one, f"table {n}" if len(listed) > 1 else "table", roles, sheet)
        for n, one in enumerate(listed, 1)
    ]


def sources_of(records: Records) -> list[str]:
    return records.mentions["source"].unique(maintain_order=True).cast(pl.String).to_list()


def check_sources(sources: Sequence[str]) -> None:
    if not sources:
        raise BynameError("There is nothing to look for duplicates in. Give at least one file.")
    names = [os.path.normpath(name) for name in sources]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BynameError(f"{twice[0]}: this source is given twice. Give each once, under its own name.")


def name_fields(file: Records) -> tuple[str, set[str]]:
    """What a file is called, and the fields of a name that it has."""
    return ", ".join(sources_of(file)), set(file.names["field"].unique())


def check_names(files: Sequence[tuple[str, set[str]]], *, pooled: bool) -> list[str]:
    """Refuse files of which one shares none of its `name_fields` with the others. In a pool, having none is a note."""
    named = [(source, own) for source, own in files if own or not pooled]
    for place, (source, own) in enumerate(named):
        if not own:
            raise BynameError(f"{source}: {NO_NAMES}")
        others = set().union(*(fields for _, fields in named[:place] + named[place + 1 :]))
        if others and not own & others:
            held = {"given": "given names", "surname": "surnames"}
            raise BynameError(
                f"{source} has only {held[own.pop()]} and the other records only {held[others.pop()]}, "
                "so there is nothing to compare. Name the missing column with --column."
            )
    return [f"{source}: {NO_NAMES}" for source, own in files if not own]


def order_keys(profiles: Profiles) -> tuple[Ids, int]:
    """What each record is sorted by, before its id and source; and the fingerprint of them all.

    Namesakes stand side by side, to be compared while they are in the processor's cache, and so do copies.
    """
    lasting = profiles.fingerprints(LASTING)
    rest = profiles.fingerprints(
        name for name in (*profiles.values, *profiles.traits) if name not in (*LASTING, *POSITIONAL)
    )
    lead = (profiles.first("surname") + 1).astype(np.uint64)
    # From the top: 24 bits for the surname, 28 for what is lasting and 12 for the rest.
    keys = lead << np.uint64(40) | lasting >> np.uint64(36) << np.uint64(12) | rest >> np.uint64(52)
    return keys, int((lasting + rest).sum())


def pool_order(keys: Ids, mentions: pl.DataFrame) -> Ids:
    """The rows, sorted by their `order_keys` and then by the `TIE_BREAKERS`."""
    order = pl.arg_sort_by(pl.lit(pl.Series(keys)), *(pl.col(name).cast(pl.String) for name in TIE_BREAKERS))
    return mentions.select(order).to_series().to_numpy().astype(np.intp)


@dataclass(frozen=True)
class Pool:
    """Records and their profiles, sorted by what they say, since sums of floating-point numbers depend on order.

    A record's *row* is where it was listed, and its *place* is where it stands here.
    """

    records: Records
    # The row of the chosen `records` that stands at each place of `profiles`, and what it was sorted by.
    rows: Ids
    keys: Ids
    profiles: Profiles
    # The same for any order of the rows.
    fingerprint: int

    @classmethod
    def of(cls, records: Records, profiles: Profiles) -> Self:
        keys, fingerprint = order_keys(profiles)
        rows = pool_order(keys, records.mentions.select(TIE_BREAKERS)[records.chosen])
        return cls(records, rows, keys.take(rows), profiles.take(rows).in_order(), fingerprint)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def places(self) -> Ids:
        """Where each chosen record stands."""
        places = np.empty_like(self.rows)
        places[self.rows] = np.arange(len(self.rows))
        return places

    @cached_property
    def mentions(self) -> Ids:
        """The mention at each place."""
        return np.asarray(self.records.chosen.to_numpy().take(self.rows))

    def placed(self, pairs: Ids, other: "Pool") -> Ids:
        """Packed pairs of rows, of this pool and the `other`, as sorted pairs of places."""
        a, b = unpack(pairs)
        a, b = self.places.take(a), other.places.take(b)
        return np.sort(in_order(a, b) if other is self else pack(a, b))

    def related(self, *relations: str) -> tuple[Ids, Ids]:
        """The places of records that have such a relative among the chosen, and of the relatives."""
        ties = self.records.ties.filter(pl.col("relation").is_in(relations))
        place = np.full(self.records.mentions.height, -1)
        place[self.mentions] = np.arange(len(self))
        one, other = place.take(ties["mention"].to_numpy()), place.take(ties["other"].to_numpy())
        both_chosen = (one >= 0) & (other >= 0)
        return one[both_chosen], other[both_chosen]

    def people(self, places: Ids, *columns: str) -> pl.DataFrame:
        """Columns of `Records.people`. That table is slow to make, so the mentions serve if they have them all."""
        if set(columns) <= set(self.records.mentions.columns):
            return self.records.mentions.select(columns)[self.mentions.take(places)].cast(pl.String)
        return self.records.people.select(columns)[self.rows.take(places)]

    def as_given(self, ids: pl.Series) -> pl.Series:
        """The ids as whole numbers where the input has them so, for joining a result to it."""
        headers = self.records.columns.get("id", [])
        dtype = self.records.table.schema.get(headers[0]) if len(headers) == 1 else None
        whole = dtype is not None and dtype.is_integer() and not self.records.table[headers[0]].has_nulls()
        return ids.cast(dtype) if dtype and whole else ids

    def numbered(self, *columns: str | pl.Expr) -> Ids:
        """A number for each distinct value of these columns of the mentions together."""
        values = self.records.mentions.select(columns)[self.mentions]
        if all((column == column[0]).all(ignore_nulls=False) or not column.count() for column in values):
            return np.zeros(len(self), np.intp)
        return np.asarray(
            values.select(pl.struct(pl.all().cast(pl.String)).rank("dense") - 1).to_series().to_numpy(),
            np.intp,
        )
