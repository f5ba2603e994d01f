"""Workbooks of Excel and LibreOffice."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import polars as pl

from byname.errors import BynameError
from byname.records.formats.sheet_grids import WIDEST_GAP, Corners, merged_in_ods, repacked, with_small_grids
from byname.records.headers import names_someone
from byname.records.layout import (
    HEAD_ROWS,
    Table,
    Wanted,
    check_width,
    column_key,
    counted,
    find_top,
    table_from,
)

ALL_SHEETS = "all"
# Calamine gives a date before 1900, which is a negative number of days, as this time of day.
_MIDNIGHT = "00:00:00"
_EPOCHS = {False: datetime.date(1899, 12, 30), True: datetime.date(1904, 1, 1)}
_STYLES, _ODS_CONTENT = "xl/styles.xml", "content.xml"


class _Book(NamedTuple):
    """A workbook's `data`, the `sheets` that may be read, the names of `all` and of the `hidden` ones."""

    data: bytes
    members: list[str]
    sheets: dict[str, Any]
    all: list[str]
    hidden: set[str]

    def merged(self, name: str) -> Iterable[Corners]:
        if _ODS_CONTENT in self.members:
            return merged_in_ods(
                zipfile.ZipFile(io.BytesIO(self.data)).read(_ODS_CONTENT), self.all.index(name)
            )
        return self.sheets[name].merged_cell_ranges or ()


def read_workbook(data: bytes, wanted: Wanted, source: str) -> Table:
    """The chosen sheet, else the first with the expected headers or a name column, with every cell as text."""
    book = _opened(data, wanted.sheet, source)
    name, *others = _likeliest_first(book, wanted, source)
    table = _sheet_table(book, name, wanted, source)
    if others:
        listed = ", ".join(f'"{other}"' for other in book.sheets if other in others)
        table.notes.append(f'{source}: read the sheet "{name}", not {listed}. Choose with --sheet.')
    return table


def sheets_of_people(data: bytes, wanted: Wanted, source: str) -> Iterator[tuple[str, Table]]:
    """The sheet that `read_workbook` would take, and then each other one with a name column, unless it is a copy."""
    book, seen = _opened(data, wanted.sheet, source), list[pl.DataFrame]()
    for name, promise in _likeliest_first(book, wanted, source).items():
        if any(promise) or not seen:
            table = _sheet_table(book, name, wanted, f"{source} ({name})" if seen else source)
            if not any(map(table.frame.equals, seen)):
                seen.append(table.frame)
                yield name, table


def _likeliest_first(book: _Book, wanted: Wanted, source: str) -> dict[str, tuple[int, bool]]:
    """The sheets that hold anything, each with its `_promise`. Hidden ones count only if there are no others."""
    filled = [name for name, sheet in book.sheets.items() if sheet.height]
    filled = [name for name in filled if name not in book.hidden] or filled
    if not filled:
        raise BynameError(f"{source}: the sheet is empty. Choose another with --sheet.")
    promises = {name: _promise(_rows(book.sheets[name], HEAD_ROWS), wanted) for name in filled}
    return dict(sorted(promises.items(), key=lambda item: item[1], reverse=True))


def _opened(data: bytes, chosen: str | int | None, source: str) -> _Book:
    import python_calamine as calamine

    try:
        members = []
        if zipfile.is_zipfile(io.BytesIO(data)):  # the old .xls is not packed
            data = with_small_grids(data, source)
            members = zipfile.ZipFile(io.BytesIO(data)).namelist()
        book = calamine.load_workbook(io.BytesIO(data))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=_ODS_CONTENT not in members)
            for name in _chosen([sheet.name for sheet in listed], chosen, source)
        }
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise BynameError(
            f"{source}: this is not a workbook that can be opened ({error}). "
            "Save it again, without a password, or give it the extension of its format."
        ) from None
    hidden = {sheet.name for sheet in listed if sheet.visible != calamine.SheetVisibleEnum.Visible}
    return _Book(data, members, sheets, book.sheet_names, hidden)


def _sheet_table(book: _Book, name: str, wanted: Wanted, source: str) -> Table:
    check_width(book.sheets[name].width, source)
    rows = _rows(book.sheets[name])
    if _STYLES in book.members and any(_MIDNIGHT in row for row in rows):
        _restore_early_dates(rows, book.data, name)
    head = rows[wanted.skip :][:HEAD_ROWS]
    width = _before_gap(head)
    top = find_top([row[:width] for row in head], wanted)
    _fill_merged(rows, book.merged(name), first=wanted.skip + top.rows)
    below = rows[wanted.skip + top.rows :]
    body = pl.DataFrame(
        [pl.Series(str(x), [row[x] or None for row in below], pl.String) for x in range(width)]
    )
    table = table_from(body, head, top, wanted, source)
    if strays := sum(any(row[width:]) for row in rows[wanted.skip :]):
        table.notes.append(
            f"{source}: skipped stray cells far right of the table, in {counted(strays, 'row')}."
        )
    return replace(table, sheet=name)


def _before_gap(rows: list[list[str]]) -> int:
    """The width of the table in these rows: it ends where many columns in a row are empty."""
    width = len(rows[0]) if rows else 0
    used = sorted({x for row in rows for x, cell in enumerate(row) if cell})
    return next((x + 1 for x, following in pairwise([*used, width]) if following - x >= WIDEST_GAP), width)


def _restore_early_dates(rows: list[list[str]], data: bytes, name: str) -> None:
    """Without its styles, a workbook gives the numbers that stand for its dates."""
    import python_calamine as calamine

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        about = archive.read("xl/workbook.xml") if "xl/workbook.xml" in archive.namelist() else b""
    epoch = _EPOCHS[bool(re.search(rb"""date1904=["'](?:1|true)""", about))]
    book = calamine.load_workbook(io.BytesIO(repacked(data, {_STYLES: b"<styleSheet></styleSheet>"})))
    numbers = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
    for row, raw in zip(rows, numbers, strict=True):
        for x, number in enumerate(raw):
            if row[x] == _MIDNIGHT and isinstance(number, int | float) and -epoch.toordinal() < number < 0:
                row[x] = (epoch + datetime.timedelta(number)).isoformat()


def _chosen(names: list[str], sheet: str | int | None, source: str) -> list[str]:
    if sheet is None:
        return names
    choices = {str(number): name for number, name in enumerate(names, 1)}
    choices |= {name.casefold().strip(): name for name in names}
    if name := choices.get(str(sheet).casefold().strip()):
        return [name]
    if sheet == ALL_SHEETS:
        return names
    found = ", ".join(f'"{name}"' for name in names)
    raise BynameError(f'{source}: there is no sheet "{sheet}". Found: {found}. Give one of those to --sheet.')


def _promise(head: list[list[str]], wanted: Wanted) -> tuple[int, bool]:
    """How many of the expected headers a sheet has, and whether it has a column of names."""
    cells = {cell for row in head for cell in row}
    return len(set(map(column_key, cells)) & set(map(column_key, wanted.headers))), any(
        map(names_someone, cells)
    )


def _rows(sheet: Any, count: int | None = None) -> list[list[str]]:
    rows = sheet.to_python(skip_empty_area=False, nrows=count)
    return [[cell if type(cell) is str else _text(cell) for cell in row] for row in rows]


def _fill_merged(rows: list[list[str]], ranges: Iterable[Corners], *, first: int) -> None:
    """A cell that is merged down over several people, as a family's surname may be, is each one's."""
    for (top, left), (bottom, _) in ranges:
        if first <= top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return str(cell).removesuffix(".0")
