"""The top of a file as byname would read it under some settings, for the user to correct."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.records import Records
from byname.records.cells import as_text
from byname.records.fields import ENTRY_PARTS, PERSON_PARTS, split_field
from byname.records.layout import Table, Wanted
from byname.records.mapping import locate
from byname.records.owners import column_meanings
from byname.records.roles import SELF, known_roles
from byname.records.tables import file_contents, table_in
from byname.web.originals import Original, Settings, records_in
from byname.web.remedies import for_the_preview
from byname.web.whole import described

PARTS = (*PERSON_PARTS, *ENTRY_PARTS)
_PARENTS = product(("groom", "bride", "father", "mother"), ("father", "mother"))
ROLES = (SELF, *known_roles(), *map("_".join, _PARENTS), "witness2")
# What is shown: lines from the top of the file, their characters, cells of each column, and people.
LINES, LINE_CHARACTERS, CELLS, PEOPLE = 30, 90, 5, 6
# A preview reads this many rows, so that it is as quick for any table.
ROWS = 2000


def _lines(original: Original, settings: Settings) -> list[str]:
    """The lines among which the table starts."""
    with original.on_disk() as path:
        contents, extension = file_contents(path, settings.encoding)
        if isinstance(contents, str):
            return contents[: LINES * 10_000].splitlines()[:LINES]
        if not original.sheets:
            return []
        wanted = Wanted(sheet=settings.sheet, keep_empty_rows=True, header=False)
        rows = table_in(contents, extension, wanted, original.name).frame.head(LINES).iter_rows()
        return [", ".join(filter(None, row)) for row in rows]


def _columns(table: Table, fields: dict[str, list[int]]) -> list[dict[str, Any]]:
    meanings = {at: split_field(field) for field, positions in fields.items() for at in positions}
    columns = []
    for at, (header, cells) in enumerate(zip(table.headers, table.frame.head(CELLS), strict=True)):
        role, part = meanings.get(at, ("self", None))
        columns.append({"header": header, "role": role, "part": part, "cells": as_text(cells).to_list()})
    return columns


def _guessed(table: Table, settings: Settings, source: str) -> dict[str, list[int]]:
    """What the user and the headers say, even if it makes no table of people."""
    asked = {
        field: [locate(one, table, source) for one in named] for field, named in settings.columns.items()
    }
    meanings = {} if settings.only else column_meanings(table, asked)
    return {one.field: [at] for at, one in meanings.items() if one.exact and one.part in PARTS} | asked


def _read_as(records: Records, mentions: pl.Series) -> dict[str, Any]:
    notes = list(map(for_the_preview, records.notes))
    return {"people": described(records, mentions.head(PEOPLE).to_list()), "notes": notes}


def _of_tree(records: Records) -> dict[str, Any]:
    """Only names with letters beyond ASCII show whether the encoding is right, so those come first."""
    plain = ~records.mentions["name"].str.contains(r"[^\x00-\x7f]").fill_null(False)
    mentions = plain.to_frame().with_row_index().sort("name", maintain_order=True)["index"]
    return {"rows": len(records)} | _read_as(records, mentions)


def preview(original: Original, settings: Settings) -> dict[str, Any]:
    """Its `lines`, `columns`, first `people` and `notes`, as far as they can be had, and the `problem` if not."""
    shown: dict[str, Any] = {"lines": [], "columns": [], "people": [], "notes": [], "rows": 0}
    try:
        if original.is_tree:
            return shown | _of_tree(original.read(settings))
        with suppress(BynameError):
            shown["lines"] = [line[:LINE_CHARACTERS] for line in _lines(original, settings)]
        whole = original.table(settings)
        table = replace(whole, frame=whole.frame.head(ROWS))
        source = original.source(settings.sheet)
        shown |= {"rows": whole.frame.height, "columns": _columns(table, _guessed(table, settings, source))}
        records = records_in(table, settings, source)
    except BynameError as error:
        return shown | {"problem": for_the_preview(str(error))}
    fields = {field: list(map(table.frame.columns.index, read)) for field, read in records.columns.items()}
    people = records.mentions.select(pl.int_range(pl.len()).filter("principal")).to_series()
    return shown | {"columns": _columns(table, fields)} | _read_as(records, people)
