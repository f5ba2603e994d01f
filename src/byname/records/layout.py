"""Finding a table's header among the rows at its top, and naming its columns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from byname.errors import BynameError
from byname.names import parse_name
from byname.names.word_odds import given_odds, odds_and_sex
from byname.records.cells import trimmed, trimmed_column
from byname.records.formats.freereg import find_preamble
from byname.records.headers import is_bare_role, names_someone, understand

# A title and some remarks take a few lines; past this many, --skip says where the table starts.
HEAD_ROWS = 50
# The widest census extracts have some hundreds of columns.
MAX_COLUMNS = 2_000


@dataclass(frozen=True)
class Wanted:
    """What the caller knows of a table: `headers` that it has, and whether it may well have none."""

    skip: int = 0
    sheet: str | int | None = None
    headers: Sequence[str] = ()
    header_optional: bool = False
    keep_empty_rows: bool = False
    encoding: str | None = None
    of_people: bool = False
    # Whether the first row is the header, where the user has said so.
    header: bool | None = None


@dataclass(frozen=True)
class Table:
    """A table's rows. `headers` are as typed, and "" where there is none; the frame's names are unique.

    `fields` gives the meaning of each header of a format that fixes them, and "" for one that is not read.
    `sheet` is its name in a workbook.
    """

    frame: pl.DataFrame
    headers: list[str]
    notes: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    sheet: str = ""


class Top(NamedTuple):
    """The number of `rows` above a table's body, and the `headers` of its columns, if it has any."""

    rows: int
    headers: list[str] | None
    fields: dict[str, str] | None = None
    header_rows: int = 1


def header_key(header: str) -> str:
    """A header without its letter case and stray spaces."""
    return " ".join(header.casefold().split())


def column_key(header: str) -> str:
    """A header as a column's name would have it: "Left Id" is left_id."""
    return header_key(header.replace("_", " ")).replace(" ", "_")


def find_top(head: list[list[str]], wanted: Wanted) -> Top:
    """What stands above the body of the table that begins with these rows."""
    if wanted.header is not None:
        return Top(1, [cell.strip() for cell in head[0]]) if wanted.header and head else Top(0, None)
    if preamble := find_preamble(head):
        return Top(preamble.last + 1, preamble.headers, preamble.fields)
    at = _find_header(head, wanted)
    if at is None or (wanted.of_people and _holds_person(head[at], wanted)):
        return Top(0, None)
    for upper in (at, at - 1) if wanted.of_people else ():
        if 0 <= upper < len(head) - 1 and (headers := _stacked_headers(head[upper], head[upper + 1])):
            return Top(upper + 2, headers, header_rows=2)
    return Top(at + 1, [cell.strip() for cell in head[at]])


def _stacked_headers(upper: list[str], lower: list[str]) -> list[str] | None:
    """The headers of two rows, where "Groom" spans the "Forename" and "Surname" below it."""
    pairs = [(above.strip(), below.strip()) for above, below in zip_longest(upper, lower, fillvalue="")]
    known = [below for _, below in pairs if is_known_header(below) and not is_bare_role(below)]
    has_spans = any(above and is_bare_role(above) and below in known for above, below in pairs)
    if not has_spans or len(known) < 2 or 2 * len(known) <= sum(bool(below) for _, below in pairs):
        return None
    headers, spanning = [], ""
    for above, below in pairs:
        spanning = above or spanning
        headers.append(f"{spanning} {below}".strip() if below else above)
    return headers


def _holds_person(row: list[str], wanted: Wanted) -> bool:
    """Whether a row is someone's, though a cell such as "Son" or "Priest" could head a column."""
    cells = [cell.strip() for cell in row if cell.strip()]
    known = [cell for cell in cells if is_known_header(cell)]
    if len(known) > 1 + len(cells) // 4 or not all(map(is_bare_role, known)):
        return False
    asked = set(map(header_key, wanted.headers))
    others = [cell for cell in cells if cell not in known and understand(cell) is None]
    return not asked & set(map(header_key, cells)) and any(map(_is_personal, others))


def _is_personal(cell: str) -> bool:
    """Whether a cell holds a date, or a name with a given name that tells the sex."""
    if re.search(r"(?<![0-9])[12][0-9]{3}$|^[12][0-9]{3}-", cell) and len(re.findall(r"\w+", cell)) != 2:
        return True
    pieces = parse_name(cell).pieces if len(cell) < 60 and "_" not in cell else ()
    return any(
        piece.field == "given" and odds_and_sex(piece.text)[1] and given_odds(piece.text) > 0
        for piece in pieces
    )


def _find_header(head: list[list[str]], wanted: Wanted) -> int | None:
    """The index of the header among the rows at the top, or None if the table has none."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in head]
    widest = max(map(len, filled), default=0)
    asked = set(map(header_key, wanted.headers))
    first_wide = next((at for at, cells in enumerate(filled) if 2 * len(cells) > widest), None)
    if first_wide is None:
        return None
    narrow = None
    for at, cells in enumerate(filled):
        if not (any(map(names_someone, cells)) or asked & set(map(header_key, cells))):
            continue
        if wanted.of_people and _holds_person(cells, wanted):
            continue
        known = sum(header_key(cell) in asked or is_known_header(cell) for cell in cells)
        if at < first_wide:
            narrow = at
        # Below a row that could be the header or a person, one word that looks right is not enough.
        elif at == first_wide or known >= max(2, len(cells) / 4):
            return at
    if wanted.header_optional:
        return None
    # A header that labels only some columns is still a header, unless it reads as a title.
    if narrow is not None and len(filled[narrow]) > 1 and not filled[narrow][0].endswith(":"):
        return narrow
    return (
        narrow
        if narrow == first_wide - 1 and widest == 2 and is_known_header(filled[narrow][0])
        else first_wide
    )


def is_known_header(cell: str) -> bool:
    found = understand(cell)
    return found is not None and found.exact


def table_from(body: pl.DataFrame, head: list[list[str]], top: Top, wanted: Wanted, source: str) -> Table:
    """Name the columns of `body`, the text below the header, and leave out what holds nothing."""
    notes = []
    headers = ((top.headers or []) + [""] * body.width)[: body.width]
    above = sum(any(cell.strip() for cell in row) for row in head[: max(top.rows - top.header_rows, 0)])
    if above and not top.fields:
        notes.append(f"{source}: skipped {counted(above, 'line')} above the header.")
    body.columns = unique_names(headers)

    while headers and not headers[-1] and body[:, -1].str.strip_chars().fill_null("").eq("").all():
        body, headers = body.drop(body.columns[-1]), headers[:-1]
    if not headers:
        raise BynameError(f"{source}: the file is empty. Check that it was saved whole.")

    repeats = [pl.nth(at) == cell for at, cell in enumerate(headers) if cell]
    skipped = {}
    if not wanted.keep_empty_rows:
        skipped["empty row"] = pl.all_horizontal(trimmed(cs.all()).is_null())
    if len(repeats) > 1 and any(map(names_someone, headers)):
        skipped["repeated header"] = pl.all_horizontal(repeats).fill_null(False)
    # Only rows that start like such a row need a closer look, and most files have none.
    first = body.to_series()
    if trimmed_column(first).has_nulls() or (first == headers[0]).any():
        for what, test in skipped.items():
            kept = body.filter(~test)
            if kept.height < body.height:
                notes.append(f"{source}: skipped {counted(body.height - kept.height, what)}.")
            body = kept
    if top.headers is None and wanted.of_people and not wanted.header_optional and len(headers) == 1:
        return Table(body, headers, notes, {"": "name"})
    return Table(body, headers, notes, top.fields or {})


def unique_names(headers: list[str]) -> list[str]:
    """Column names for `headers`: an empty one is named by its position, and a repeated one numbered."""
    names: dict[str, None] = {}
    for position, header in enumerate(headers, 1):
        name = header or f"column_{position}"
        while name in names:
            name = f"{name}_{position}"
        names[name] = None
    return list(names)


def check_width(width: int, source: str) -> None:
    """Refuse a table that is too wide to be one."""
    if width > MAX_COLUMNS:
        raise BynameError(
            f"{source}: a table may have {MAX_COLUMNS:,} columns, and this has {width:,}. "
            "Delete the columns that are not needed."
        )


def counted(number: int, thing: str, things: str | None = None) -> str:
    """A number with its noun, in the singular or the plural."""
    return f"{number:,} {thing if number == 1 else things or f'{thing}s'}"
