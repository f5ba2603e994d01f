"""Workbooks of Excel and LibreOffice."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import polars as pl

from byname.errors import BynameError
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
from byname.records.sheet_grids import WIDEST_GAP, Corners, merged_in_ods, repacked, with_small_grids

# Calamine gives a date before 1900, which is a negative number of days, as this time of day.
_MIDNIGHT = "00:00:00"
_EPOCHS = {False: datetime.date(1899, 12, 30), True: datetime.date(1904, 1, 1)}
_STYLES = "xl/styles.xml"


def read_workbook(data: bytes, wanted: Wanted, source: str) -> Table:
    """The chosen sheet, else the first with the expected headers or a name column, with every cell as text."""
    import python_calamine as calamine

    try:
        members = []
        if zipfile.is_zipfile(io.BytesIO(data)):  # the old .xls is not packed
            data = with_small_grids(data, source)
            members = zipfile.ZipFile(io.BytesIO(data)).namelist()
        # Calamine refuses to look for the merged cells of an OpenDocument file.
        is_ods = "content.xml" in members
        book = calamine.load_workbook(io.BytesIO(data))
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=not is_ods)
            for name in _chosen([sheet.name for sheet in listed], wanted.sheet, source)
        }
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise BynameError(
            f"{source}: this is not a workbook that can be opened ({error}). "
            "Save it again, without a password, or give it the extension of its format."
        ) from None
    filled = [name for name, sheet in sheets.items() if sheet.height]
    hidden = {sheet.name for sheet in listed if sheet.visible != calamine.SheetVisibleEnum.Visible}
    filled = [name for name in filled if name not in hidden] or filled
    if not filled:
        raise BynameError(f"{source}: the sheet is empty. Choose another with --sheet.")
    name = max(filled, key=lambda name: _promise(_rows(sheets[name], HEAD_ROWS), wanted))
    check_width(sheets[name].width, source)

    rows = _rows(sheets[name])
    if _STYLES in members and any(_MIDNIGHT in row for row in rows):
        _restore_early_dates(rows, data, name)
    head = rows[wanted.skip :][:HEAD_ROWS]
    width = _before_gap(head)
    top = find_top([row[:width] for row in head], wanted)
    if is_ods:
        merged = merged_in_ods(
            zipfile.ZipFile(io.BytesIO(data)).read("content.xml"), book.sheet_names.index(name)
        )
    _fill_merged(
        rows, merged if is_ods else sheets[name].merged_cell_ranges or (), first=wanted.skip + top.rows
    )
    below = rows[wanted.skip + top.rows :]
    body = pl.DataFrame(
        [pl.Series(str(x), [row[x] or None for row in below], pl.String) for x in range(width)]
    )
    table = table_from(body, head, top, wanted, source)
    if strays := sum(any(row[width:]) for row in rows[wanted.skip :]):
        table.notes.append(
            f"{source}: skipped stray cells far right of the table, in {counted(strays, 'row')}."
        )
    if len(filled) > 1:
        others = ", ".join(f'"{other}"' for other in filled if other != name)
        table.notes.append(f'{source}: read the sheet "{name}", not {others}. Choose with --sheet.')
    return table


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
