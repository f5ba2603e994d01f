"""An index of records, and searching it."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from byname.arrays import Ids
from byname.columns import as_series, frame_like, is_missing
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.evidence.explain import sentence, terms_column
from byname.files import PathLike
from byname.names.normalize import fold
from byname.nets.kinds import KIND_NAMES
from byname.nets.model import FIELDS
from byname.nets.weights import refine
from byname.records import Records, read
from byname.records.reading import each_source
from byname.searching import storage
from byname.searching.bearers import Bearers
from byname.searching.cards import COLUMNS
from byname.searching.contents import Contents, Fresh, Indexed, derivation
from byname.searching.queries import (
    OWN_NAMES,
    Queries,
    record_queries,
    sought_names,
    typed_queries,
    with_fields,
)
from byname.searching.ranking import Hits, Ranking
from byname.searching.reach import Reach

TOP = 20
# Queries share the work of finding their variants in batches of this many.
BATCH = 2000
_DETAILS = [column for column in COLUMNS if column not in ("id", "role")]
_VARIANTS = pl.Schema(
    dict.fromkeys(("field", "piece", "variant", "kind"), pl.String())
    | {"weight": pl.Float64(), "count": pl.Int64(), "written": pl.String()}
)


def _is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def _by_source(records: Records) -> Iterator[Records]:
    sources = records.mentions["source"]
    if not (changes := sources.tail(-1) != sources.head(-1)).any():
        yield from [records] if len(records) else []
        return
    cuts = records.chosen.search_sorted(changes.arg_true() + 1)
    for first, end in pairwise(sorted({0, *cuts, len(records)})):
        yield replace(records, selection=records.chosen[first:end])


def _parts_of(source: Any, number: int) -> Iterable[Fresh | Indexed]:
    if _is_path(source) and storage.is_index(source):
        source = Index.open(source, mapped=False)
    if isinstance(source, Index):
        return source.contents.parts()
    records = read(source, sheet="all", name=None if _is_path(source) or number == 1 else f"table {number}")
    # Everyone can be found, unless the records were read for some roles alone.
    return map(Fresh.of, _by_source(records.with_roles("all") if records.selection is None else records))


@dataclass(frozen=True, repr=False)
class Index:
    """Records, ready to be searched. Get one from `build` or `open`."""

    contents: Contents
    # What the user should know of an index that was opened, such as that a source has changed since.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def build(cls, sources: Any, *, model: PathLike | None = None) -> Self:
        """From a file, a frame, `Records` or an index, or a list of them. Of a file given twice the later counts."""
        parts: list[Fresh | Indexed] = []
        for source in each_source(sources):
            for part in _parts_of(source, len(parts) + 1):
                parts = [earlier for earlier in parts if not earlier.source.is_same_file(part.source)]
                parts.append(part._replace(source=part.source.told_from([one.source for one in parts])))
        if not parts:
            raise BynameError("There are no records to search. Give a file that holds some.")
        return cls(Contents.of(parts, model))

    @classmethod
    def open(cls, path: PathLike, *, model: PathLike | None = None, mapped: bool | None = None) -> Self:
        """The index that `save` wrote. If it is `mapped` into memory, its size costs nothing.

        So it is by default, except on Windows, where a mapped file could not be saved back.
        """
        mapped = sys.platform != "win32" if mapped is None else mapped
        facts, arrays = storage.read(path, mapped=mapped)
        contents = Contents.from_stored(facts, arrays, model)
        notes = [
            f"{source.name} {change} since it was indexed, so results may be out of date."
            + f" Add it again, with its reading options: byname index --add {source.name} -o {path}"
            * (change == "has changed")
            for source in contents.sources
            if (change := source.change(Path(path).parent))
        ]
        if facts["derivation"] != derivation():
            notes.append(
                f"{path} is from another release and opens slowly. Run: byname index --add -o {path}"
            )
        return cls(contents, notes)

    def add(self, sources: Any) -> Self:
        """A new index with these sources too."""
        return self.build([self, *each_source(sources)], model=self.contents.lexicons["given"].model)

    def save(self, path: PathLike, *, force: bool = False) -> None:
        """Write one file. With `force` it replaces an older one, but only once it is whole."""
        storage.write(path, *self.contents.stored(), force=force)

    def __len__(self) -> int:
        return self.contents.profiles.size

    def __repr__(self) -> str:
        return f"<Index: {len(self):,} people from {', '.join(self.sources)}>"

    @property
    def sources(self) -> dict[str, int]:
        """The number of records from each source."""
        return {source.name: source.records for source in self.contents.sources}

    def people(self, rows: Sequence[int] | Ids) -> pl.DataFrame:
        """`id, source`, and the name, dates, places and relatives of the records in these rows."""
        columns = self.contents.cards.columns(np.asarray(rows, np.intp), {})
        return pl.DataFrame([columns[name] for name in ("id", "source", *_DETAILS, "role")])

    def search(
        self,
        data: Any,
        *,
        born: int | str | None = None,
        died: int | str | None = None,
        tolerance: float | None = None,
        place: str | None = None,
        sex: str | None = None,
        father: str | None = None,
        mother: str | None = None,
        spouse: str | None = None,
        also: Mapping[str, str] | None = None,
        breadth: str = "normal",
        method: str | None = None,
        without: Sequence[str] = (),
        top: int | None = TOP,
        explain: bool = False,
    ) -> Any:
        """The `top` records for a name, a column of names, or each record of a frame or `Records`, best first.

        The columns are `query_id, id, source, weight`, the record's name, dates, places and relatives, the `query`
        as typed, `why` it matched and its `role`. `explain` adds the same as a list of `terms`, and the `row`.

        - `born` and `died` are years or dates. Without a `tolerance` in years, nearer ones rank higher; with
          one, records dated outside it are left out. `place` may be that of any event.
        - `also` gives any other field that a table could have: `{"occupation": "Ag Lab"}`.
        - `breadth` is exact, close, normal or broad. `method` is one of Wilson's, in place of the learned net.
        - `without` lists variants to leave out.
        """
        known = {"born": born, "died": died, "tolerance": tolerance, "place": place, "sex": sex}
        relatives = {"father": father, "mother": mother, "spouse": spouse}
        most = len(self) if top is None else top
        if most < 1:
            raise BynameError(f"The top {top} results are none. Ask for 1 or more.")
        queries = _queries(data, known | relatives, also or {})
        reach = Reach(breadth, method, [fold(name) for name in without]).checked()

        def of_batch(first: int) -> pl.DataFrame:
            batch = queries if count <= BATCH else queries.part(slice(first, first + BATCH))
            hits = Ranking(self.contents, batch, reach, within_dates=tolerance is not None).hits(most)
            tables = [self._table(batch, found, explain) for found in hits]
            return tables[0] if len(tables) == 1 else pl.concat(tables)

        if (count := len(queries.ids)) <= BATCH:
            return frame_like(of_batch(0), data)
        return frame_like(pl.concat(on_all_cores(of_batch, range(0, count, BATCH))), data)

    def _table(self, queries: Queries, hits: Hits, explain: bool) -> pl.DataFrame:
        asked = hits.query.tolist()
        told: dict[str, list[str | None]] = {
            "query_id": [queries.ids[query] for query in asked],
            "query": [queries.typed[query] for query in asked],
            "why": [sentence(terms) for terms in hits.terms],
        }
        columns = self.contents.cards.columns(hits.row, told) | {"weight": pl.Series("weight", hits.weight)}
        found = [columns[name] for name in ("id", "source", "weight", *_DETAILS, "query", "why")]
        explained = [terms_column(hits.terms), pl.Series("row", hits.row)] if explain else []
        return columns["query_id"].to_frame().hstack([*found, *explained, columns["role"]])

    @cached_property
    def _bearers(self) -> dict[str, Bearers]:
        forms, names_of = sought_names(self.contents.profiles), partial(self.contents.cards.cells, "name")
        return {name: Bearers(self.contents.lexicons[name], forms.get(name), names_of) for name in FIELDS}

    def bearers(self, names: Sequence[str], name_field: str) -> pl.DataFrame:
        """`name, row` for each record that has one of these folded names as a given name or as a surname."""
        return self._bearers[name_field].rows(list(names))

    def variants(self, name: str, *, breadth: str = "normal", method: str | None = None) -> pl.DataFrame:
        """`field, piece, variant, kind, weight, count, written`: the names here that a search for `name` reaches.

        `count` is the number of records that bear the variant, and `written` is how one of them has it. The
        likeliest come first.
        """
        ranking = Ranking(self.contents, typed_queries([name]), Reach(breadth, method).checked())
        rows: list[tuple[str, str, str, str, float, int, str]] = []
        for name_field, net in ranking.nets.items():
            bearers, terms = self._bearers[name_field], self.contents.lexicons[name_field].terms
            found = net.found.where(bearers.counts(net.found.name) > 0)
            counts = bearers.counts(found.name)
            order = np.lexsort((found.name, -(found.weight + np.log2(counts))))
            asked, names, weights, kinds = found.where(order)
            rows += zip(
                repeat(name_field),
                net.terms.text[asked].astype(str).tolist(),
                terms.text[names].astype(str).tolist(),
                (KIND_NAMES[kind] for kind in refine(kinds, net.terms, asked, terms, names).tolist()),
                weights.tolist(),
                counts[order].tolist(),
                bearers.written(names),
            )
        return pl.DataFrame(rows, _VARIANTS, orient="row")


def _queries(data: Any, known: dict[str, Any], also: Mapping[str, str]) -> Queries:
    known = {option: value for option, value in known.items() if not is_missing(value)}
    if isinstance(data, Records | os.PathLike | dict) or hasattr(data, "columns"):
        if given := [*known, *also]:
            raise BynameError(
                f"A table of queries says all about each person, so {given[0]} cannot be given too."
            )
        if len(records := read(data, name="queries" if not _is_path(data) else None)):
            return record_queries(records)
        data = [""]
    names = [data] if isinstance(data, str) else as_series(data).to_list() or [""]
    texts = [name or "" for name in names]
    queries = typed_queries(texts, **known)
    if isinstance(data, str) and not queries.profiles.values.keys() & OWN_NAMES:
        raise BynameError(f'"{data}" holds no name to search for. Type a given name, a surname or both.')
    # Other scripts may say more than their Latin letters do.
    return with_fields(queries, also) if also or not all(map(str.isascii, texts)) else queries


def search(data: Any, sources: Any, *, model: PathLike | None = None, **options: Any) -> Any:
    """`Index.search` in a file, a frame or an index, or a list of them. For many searches, keep an `Index`."""
    return open_sources(each_source(sources), model=model).search(data, **options)


def open_sources(sources: Sequence[Any], *, model: PathLike | None = None) -> Index:
    """One index file as it is, or anything else put together in memory."""
    if len(sources) == 1 and isinstance(sources[0], Index):
        return sources[0]
    opened = [
        Index.open(one, model=model, mapped=True) if _is_path(one) and storage.is_index(one) else one
        for one in sources
    ]
    if len(opened) == 1 and isinstance(opened[0], Index):
        return opened[0]
    notes = [note for one in opened if isinstance(one, Index) for note in one.notes]
    return Index(Index.build(opened, model=model).contents, notes)
