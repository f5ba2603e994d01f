"""The id of each row of a table.

Ids are kept as typed. `unique_id`, `HISTID` and their like are the id unless they repeat, which gets a note.
Without one, the id is the row number from 1.
"""

import polars as pl

from byname.arrays import distinct
from byname.errors import BynameError
from byname.records.cells import as_text, first_known, joined, trimmed_column
from byname.records.fields import ID_CANDIDATES, Parts
from byname.records.layout import Table, header_key
from byname.records.mapping import Choice


def table_ids(table: Table, fields: Parts, chosen: Choice, source: str, *, may_guess: bool) -> pl.Series:
    """The input's own ids, and the row number where there is none. `chosen` is told which were taken."""
    height = table.frame.height
    candidates = [
        (field, at, cells)
        for field in (*ID_CANDIDATES, "uid")
        for at, cells in zip(chosen.get(field, []), fields.get(field, []), strict=False)
    ]
    for field in ID_CANDIDATES:
        chosen.pop(field, None)
    if "id" in fields:
        return _with_gaps_numbered(_distinct_ids(joined(fields["id"], "-"), table, chosen, source))
    for field, at, cells in candidates if may_guess else []:
        # A column that calls itself an id may lack a few; a column of numbers may as well be anything else.
        is_whole = 2 * cells.null_count() < height if field == "key" else not cells.has_nulls()
        repeated = _repeated(cells)
        if is_whole and repeated is None:
            chosen["id"] = [at]
            return _with_gaps_numbered(cells)
        if field == "key" and cells.count():
            fault = "is mostly empty" if repeated is None else f'repeats "{repeated[:40]}"'
            table.notes.append(f'{source}: "{cells.name}" {fault}, so it is not taken for the id.')
    return _row_numbers(height)


def _repeated(ids: pl.Series) -> str | None:
    # Different hashes prove different ids, and are quicker to count.
    if len(distinct(ids.hash().to_numpy())) == len(ids):
        return None
    return next(iter(ids.filter(ids.is_duplicated() & ids.is_not_null())), None)


def _distinct_ids(ids: pl.Series, table: Table, chosen: Choice, source: str) -> pl.Series:
    if (repeated := _repeated(ids)) is None:
        return ids
    # `byname read` writes a row for each role of an entry.
    for at in (at for at, header in enumerate(table.headers) if header_key(header) == "role"):
        with_roles = joined([ids, trimmed_column(as_text(table.frame.to_series(at)))], "-")
        if _repeated(with_roles) is None:
            chosen["id"] = [*chosen.get("id", []), at]
            table.notes.append(f'{source}: the ids repeat, so each is joined to its role: "{with_roles[0]}".')
            return with_roles
    first, second, *_ = (ids == repeated).arg_true().head(2) + 1
    raise BynameError(
        f'{source}: the id "{repeated}" is in both row {first} and row {second} below the header. '
        "Give each person an id of their own, or number the rows instead with --column id="
    )


def _with_gaps_numbered(ids: pl.Series) -> pl.Series:
    if not ids.has_nulls():
        return ids
    numbers = _row_numbers(len(ids))
    while (taken := numbers.is_in(ids.drop_nulls().implode()) & ids.is_null()).any():
        numbers = ("row" + numbers).zip_with(taken, numbers)
    return first_known([ids, numbers])


def _row_numbers(height: int) -> pl.Series:
    return pl.int_range(1, height + 1, eager=True).cast(pl.String)
