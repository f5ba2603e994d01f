"""Keys for a table or a column, to store beside the names."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from byname.catalog.cultures import DEFAULT, region_named
from byname.catalog.shipped import check_field
from byname.columns import as_series, column_like, frame_like, in_pandas, is_single, library_of
from byname.errors import BynameError
from byname.names import parse_column
from byname.nets.keyed import KeyedNet
from byname.nets.methods import Method, numbered, placed, terms_of
from byname.nets.model import FIELDS
from byname.records import Records, read
from byname.records.fields import MAIN_PARTS, field_of, split_field
from byname.records.roles import SELF, principals_among
from byname.records.rows import first_places


def standardize(
    data: Any, *, method: str | Iterable[str] = "regional", region: str | None = None, **reading: Any
) -> Any:
    """The table as it was, with the columns `given_M` and `surname_M` for each keyed method M.

    `data` is a file, a frame, or whole names; pandas and Arrow input is answered in kind. Several keys are
    joined by a space, and a missing or placeholder name has none. `regional` gives the standards of the regions
    of a person's places and then those of the default culture, so that one spelling meets itself everywhere;
    `region` puts everyone in that one region instead. A new column whose name is taken gets a number:
    `given_soundex_2`. Where a row has several people in view, each role has its own columns: `groom_given_M`,
    `bride_given_M`. Other options are those of `read`.

    >>> standardize({"name": ["Ann Hale"]}, method="soundex").rows()
    [('Ann Hale', 'A500', 'H400')]
    """
    methods = keyed_methods(method)
    region = region_named(region) if region else None
    table = _as_table(data)
    # Keys need no ids, so a table that repeats them is as good as any.
    reading["columns"] = {"id": None, **(reading.get("columns") or {})}
    records = read(table, **reading)
    people = records.people.select("region", "relatives_region", "regions")
    if region:
        people = people.clear(len(records)).drop("regions").fill_null(region)
    headers = {str(header) for header in getattr(table, "column_names", records.table.columns)}
    keyed = _key_columns(records.pieces.filter(owner="self"), people, methods, FIELDS, region or DEFAULT)
    found = _by_role(records, list(keyed))
    added = [column.alias(_free_name(column.name, headers)) for column in found]
    return _with_columns(table, records, added)


def keys(column: Any, method: str, *, field: str, region: Any = None, common: str | None = None) -> Any:
    """The keys of each cell's pieces, joined by a space, for a name or a column that holds one field.

    `region` is one region or place for all cells, or a column with one for each. The cells of such a column also
    get the `regional` keys of one `common` region, by default the default culture, so that they meet.

    >>> keys(["Mary Ann", "Unknown"], "soundex", field="given")
    ['M600 A500', None]
    """
    chosen, *others = keyed_methods(method)
    if others:
        raise BynameError(f'"{method}" is several methods. Give one, or join them with +.')
    cells = as_series(column).to_frame("cell")
    regions = as_series(region)
    if not is_single(region) and len(regions) != cells.height:
        raise BynameError(f"There are {cells.height} names but {len(regions)} regions. Give one for each.")
    cells = cells.with_columns(region=pl.lit(regions[0], pl.String) if is_single(region) else regions)
    distinct, numbers = _distinct(cells, ["cell"] if is_single(region) else ["cell", "region"])
    named = {name: region_named(name) for name in distinct["region"].drop_nulls().unique()}
    common = region_named(regions[0] if is_single(region) and regions[0] else common)
    people = distinct.select(pl.col("region").replace(named).fill_null(common))
    pieces = parse_column(distinct["cell"], field=check_field(field)).pieces.rename({"cell": "row"})
    found = next(_key_columns(pieces.filter(owner="self"), people, [chosen], (field,), common))
    return column_like(found.gather(numbers), column)


def keyed_methods(names: str | Iterable[str]) -> list[Method]:
    """The methods named, all of which must have keys."""
    methods = Method.parse_all(names)
    for method in methods:
        if not method.keyed:
            raise BynameError(
                f'"{method.name}" has no keys to store: it lists the neighbours of each name, which form no '
                'groups. Use "byname variants" for those, or a keyed method such as regional or soundex.'
            )
    return methods


def _key_columns(
    pieces: pl.DataFrame, people: pl.DataFrame, methods: list[Method], fields: tuple[str, ...], common: str
) -> Iterator[pl.Series]:
    """A column for each method and field. People with the same terms are keyed once."""
    names: dict[object, tuple[pl.DataFrame, pl.Series]] = {}
    for method in methods:
        columns = tuple({name if name in people.columns else "region": 0 for name in method.region_columns})
        for field in fields:
            source = (None if method.swap else field, columns)
            if source not in names:
                own = pieces if method.swap else pieces.filter(field=field)
                names[source] = _distinct_names(terms_of(own, people, columns), people.height)
            terms, numbers = names[source]
            yield _joined_keys(terms, method, field, common).gather(numbers).alias(f"{field}_{method.name}")


def _distinct_names(terms: pl.DataFrame, people: int) -> tuple[pl.DataFrame, pl.Series]:
    """The terms of each distinct `name`, in order, and each person's name number; null with no terms."""
    vocabulary, numbers = _distinct(terms, terms.columns[1:])
    rows = terms.select("row", term=numbers).group_by("row", maintain_order=True).agg("term")
    names, numbers = _distinct(rows, ["term"])
    listed = names.select("term").with_row_index("name").explode("term")
    terms = vocabulary[listed["term"]].with_columns(listed["name"])
    return terms, numbers.clear(people).scatter(rows["row"], numbers)


def _distinct(frame: pl.DataFrame, columns: list[str]) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct rows by `columns`, and each row's number among them."""
    distinct = frame.unique(columns)
    numbers = distinct.select(columns).with_row_index("number")
    rows = frame.select(columns).join(
        numbers, on=columns, how="left", nulls_equal=True, maintain_order="left"
    )
    return distinct, rows["number"]


def _in_regions(terms: pl.DataFrame, net: KeyedNet, common: str) -> pl.DataFrame:
    """The terms in the regions that the net goes by. Regional standards meet through those of the `common` one."""
    own = placed(numbered(terms, None), net)
    if net.name != "regional":
        return own
    return pl.concat([own, own.filter(pl.col("region") != common).with_columns(region=pl.lit(common))])


def _joined_keys(terms: pl.DataFrame, method: Method, field: str, common: str) -> pl.Series:
    """Each name's keys in one cell."""
    nets = [net for net in method.nets if isinstance(net, KeyedNet)]
    # Only `orig` has small letters. Two other nets could agree by chance, so their keys say whose they are.
    marked = sum(net.name != "orig" for net in nets) > 1
    found = pl.concat(
        net.keys(_in_regions(terms, net, common), field).with_columns(
            key=(f"{net.name}:" if marked and net.name != "orig" else "") + pl.col("key")
        )
        for net in nets
    )
    found = found.select("key", name=terms["name"].gather(found["row"])).unique(maintain_order=True)
    cells = found.group_by("name").agg("key").sort("name")
    empty = cells["key"].list.join("").clear(terms["name"].n_unique())
    return empty.scatter(cells["name"], cells["key"].list.join(" "))


def _as_table(data: Any) -> Any:
    """A file or a frame as it is, and whole names as a frame with the column `name`."""
    if isinstance(data, str):
        is_table = bool(re.search(r"\.(?:[a-z]{3,7}|gz)$", data)) or os.path.lexists(data)
    elif isinstance(data, list):
        is_table = bool(data) and all(isinstance(row, dict) for row in data)
    else:
        is_table = isinstance(data, Records | Path | dict | pl.LazyFrame) or hasattr(data, "columns")
    if is_table:
        return data
    if library_of(data) == "pyarrow" and hasattr(data, "read_all"):
        return data.read_all()
    if library_of(data) == "pandas" and hasattr(data, "to_frame"):
        return data.to_frame(name="name")
    return frame_like(as_series(data).to_frame("name"), data)


def _by_role(records: Records, columns: list[pl.Series]) -> Iterator[pl.Series]:
    """Columns with a row for each person in view, as columns with a row for each entry."""
    chosen = records.mentions.select("role", "entry")[records.chosen].with_row_index("row")
    # A table without rows has the columns that its rows would have.
    named = [role for role, part in map(split_field, records.columns) if part in MAIN_PARTS]
    roles = chosen["role"].unique(maintain_order=True).to_list() or principals_among(named) or [SELF]
    for role in roles:
        own = chosen.filter(role=role)
        rows = first_places(own["entry"], records.table.height, own["row"])
        yield from (column.gather(rows).alias(field_of(role, column.name)) for column in columns)


def _free_name(name: str, taken: set[str]) -> str:
    return next(free for n in count(1) if (free := name if n == 1 else f"{name}_{n}") not in taken)


def _with_columns(data: Any, records: Records, added: list[pl.Series]) -> Any:
    """The caller's own frame with more columns, so that no value passes through another library's types."""
    if library_of(data) == "pandas":
        return data.assign(**{column.name: in_pandas(column).array for column in added})
    if library_of(data) == "pyarrow":
        for column in added:
            data = data.append_column(column.name, column.rechunk().to_arrow())
        return data
    table = records.table.hstack(added)
    return table.lazy() if isinstance(data, pl.LazyFrame) else table
