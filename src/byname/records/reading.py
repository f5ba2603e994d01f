"""Reading any file or frame as records."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from byname.columns import as_series, library_of
from byname.errors import BynameError
from byname.files import PathLike
from byname.records.flat import table_records
from byname.records.formats.spreadsheets import ALL_SHEETS, sheets_of_people
from byname.records.gramps import gramps_blocks, gramps_records
from byname.records.layout import Table, Wanted
from byname.records.mapping import Column, Columns, asked_columns, is_position
from byname.records.model import Records
from byname.records.roles import Roles
from byname.records.tables import WORKBOOKS, file_contents, frame_table, table_in

TREES = (".ged", ".gedcom", ".gdz", ".zip")


def each_source(sources: Any) -> list[Any]:
    """One source, or a list of them, as a list. A list of rows is one table."""
    if not isinstance(sources, list | tuple):
        return [sources]
    cells = [cell for row in sources[:1] if isinstance(row, dict) for cell in row.values()]
    return list(sources) if all(isinstance(cell, list) for cell in cells) else [sources]


def read(
    source: Any,
    *,
    columns: Columns | None = None,
    skip: int | None = None,
    values: Mapping[str, object] | None = None,
    fill: Column | Sequence[Column] = (),
    sheet: str | int | None = None,
    name: str | None = None,
    roles: Roles = None,
    encoding: str | None = None,
    settings: PathLike | None = None,
) -> Records:
    """The people in a GEDCOM file, a table file, or a pandas, Polars or Arrow frame or column of names.

    A table's columns are recognized by their headers. These options say more about a table, and a tree
    ignores them:

    - `columns` gives a field's column, or columns, by header or by position from 1: `{"surname": 3}`.
      None leaves the field unread.
    - `skip` is the number of lines before the table.
    - `values` gives a field's value for the rows that have none: `{"event_year": 1861}`.
    - `fill` lists the columns or fields whose blank and "ditto" cells repeat the row above.
    - `sheet` is a workbook's sheet, by name or by number from 1, or "all" for each that has a name column.

    These hold for any file:

    - `name` is the records' `source`; by default the path as given, or "table" for a frame.
    - `roles` are the mentions in view: "all", or some such as "father,mother"; by default the principals.
    - `encoding` is that of a text file, such as "cp850", where it cannot be told from the bytes.
    - `settings` is a TOML file that keeps these options for a set of files. Those given here come first.
    """
    if isinstance(source, Records):
        return source if roles is None else source.with_roles(roles)
    is_path = isinstance(source, str | os.PathLike)
    name = name or (os.fspath(source) if is_path else "table")
    if settings is not None:
        from byname.records.settings import overridden, settings_for

        given = {"columns": columns, "skip": skip, "values": values, "fill": fill, "sheet": sheet}
        kept = settings_for(settings, source if is_path else name)
        return read(source, name=name, **overridden(kept, given | {"roles": roles, "encoding": encoding}))
    if is_path and Path(source).suffix.lower() in TREES:
        from byname.records.trees import tree_records

        return tree_records(source, name, encoding=encoding).with_roles(roles)
    if skip is not None and skip < 0:
        raise BynameError(f"{name}: cannot skip {skip} lines. Give 0 or more.")
    asked = asked_columns(columns)
    filling = [fill] if isinstance(fill, str | int) else fill
    records_of = partial(table_records, asked=asked, values=values or {}, fill=filling)
    if not is_path:
        is_column = hasattr(source, "dtype") or (library_of(source) == "pyarrow" and hasattr(source, "type"))
        frame = as_series(source).alias("name").to_frame() if is_column else source
        return records_of(frame_table(frame, name), name).with_roles(roles)

    contents, extension = file_contents(source, encoding)
    if isinstance(contents, str) and not (asked or skip) and (blocks := gramps_blocks(contents)):
        return gramps_records(blocks, name).with_roles(roles)
    named = [column for listed in asked.values() for column in listed]
    headers = [str(column) for column in named if not is_position(column)]
    wanted = Wanted(skip or 0, sheet, headers, bool(named) and not headers, encoding=encoding, of_people=True)
    if sheet == ALL_SHEETS and isinstance(contents, bytes) and extension in WORKBOOKS:
        return _all_sheets(sheets_of_people(contents, wanted, name), records_of, name).with_roles(roles)
    table = table_in(contents, extension, wanted, name)
    del contents  # as large as the table
    return records_of(table, name).with_roles(roles)


def _all_sheets(
    sheets: Iterator[tuple[str, Table]], records_of: Callable[[Table, str], Records], source: str
) -> Records:
    """A workbook as one source. The ids and households of each sheet but the first begin with its name."""
    first = records_of(next(sheets)[1], source)
    found, notes = [first], []
    for sheet, table in sheets:
        try:
            records = records_of(table, f"{source} ({sheet})")
        except BynameError as error:
            notes.append(f"Left out: {error}")
            continue
        own = (pl.lit(f"{sheet}!") + pl.col("id", "household")).name.keep()
        found.append(replace(records, mentions=records.mentions.with_columns(own, source=pl.lit(source))))
    every = Records.concat(found)
    return replace(every, notes=every.notes + notes, columns=first.columns, unread=first.unread)
