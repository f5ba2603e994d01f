"""Records from a table with one entry a row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from byname.cores import column_by_column
from byname.errors import BynameError
from byname.records.assembling import assemble
from byname.records.cell_words import sexes_in_headers
from byname.records.cells import as_text, cleaned_column, trimmed_column
from byname.records.dittos import filled_down, with_surnames_above, without_dittos
from byname.records.entries.mentions import found_in
from byname.records.entries.relatives import with_people_apart
from byname.records.fields import ID_CANDIDATES, MAIN_PARTS, Parts, split_field
from byname.records.identifiers import table_ids
from byname.records.layout import Table, counted
from byname.records.mapping import Choice, Column, choose, field_meant, locate, named_roles
from byname.records.model import Records
from byname.records.owners import hinted_events


def table_records(
    table: Table,
    source: str,
    *,
    asked: dict[str, list[Column]],
    values: Mapping[str, object],
    fill: Sequence[Column],
) -> Records:
    """The entries of `table`, one for each row."""
    chosen = choose(table, asked, source)
    notes, height = table.notes, table.frame.height
    fields = _field_cells(table, chosen, fill, source)
    # A British census has a column of ages for each sex, and none for the sex.
    by_sex = sexes_in_headers([table.headers[at] for at in chosen.get("age", [])])
    for sex, ages in zip(by_sex, fields.get("age", []), strict=False):
        fields.setdefault("sex", []).append(ages.str.replace("(?s).+", sex))
    for field, value in values.items():
        field = field_meant(field, "--set")
        first, *others = fields.get(field) or [pl.repeat(None, height, dtype=pl.String, eager=True)]
        fields[field] = [first.fill_null(str(value).strip()), *others]

    ids = table_ids(table, fields, chosen, source, may_guess="id" not in asked)
    hints = hinted_events(table, named_roles(chosen), source)
    parts: dict[str, Parts] = {}
    for field, cells in fields.items():
        role, part = split_field(field)
        parts.setdefault(role, {})[part] = cells
    try:
        parts = with_people_apart(parts)
        ordered = dict.fromkeys([*named_roles(chosen), *parts])
        roles = [role for role in ordered if parts.get(role, {}).keys() & set(MAIN_PARTS)]
        records = assemble(found_in(parts, roles, ids, hints, source, notes), source, table.frame, notes)
    except BynameError as error:
        raise BynameError(f"{source}: {error}") from None
    named = records.mentions["entry"].filter(
        records.mentions["name"].is_not_null() & records.mentions["principal"]
    )
    if nameless := height - (named != named.shift()).fill_null(True).sum():
        notes.append(f"{source}: {counted(int(nameless), 'row')} without a name, kept all the same.")
    headers, used = table.frame.columns, {at for positions in chosen.values() for at in positions}
    return replace(
        records,
        columns={field: [headers[at] for at in positions] for field, positions in chosen.items()},
        unread=[header for at, header in enumerate(headers) if at not in used],
    )


def _field_cells(
    table: Table, chosen: Choice, fill: Sequence[Column], source: str
) -> dict[str, list[pl.Series]]:
    """The trimmed text of each field's columns, without ditto marks, and filled down where the user asks."""
    filling = {at for column in fill for at in (chosen.get(str(column)) or [locate(column, table, source)])}
    used = sorted({at for positions in chosen.values() for at in positions})
    ids = {at for field in ("id", *ID_CANDIDATES) for at in chosen.get(field, [])}
    parts = {at: split_field(field)[1] for field, positions in chosen.items() for at in positions}

    def read(at: int) -> pl.Series:
        column = as_text(table.frame.to_series(at))
        # A dash says that there is nothing, and so is not filled from above.
        column = filled_down(trimmed_column(column)) if at in filling else column
        if at in ids:
            return trimmed_column(column)
        column = without_dittos(cleaned_column(column), are_surnames=parts[at].endswith("surname"))
        return with_surnames_above(column) if parts[at] == "name" else column

    cells = dict(zip(used, column_by_column(read, used, table.frame.height), strict=True))
    return {field: [cells[at] for at in positions] for field, positions in chosen.items()}
