"""Keeping a workbook's grids small. Calamine holds a sheet as a full rectangle, however empty it is.

Wide gaps between the filled cells are therefore narrowed before it sees them, and a sheet that is still far
larger than its cells is refused.
"""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate, pairwise

import polars as pl

from byname.errors import BynameError

# A full sheet of a million rows and twenty columns unpacks to about this.
MAX_UNPACKED_BYTES = 1 << 30
# A grid of this many cells takes some 50 MB, and any sheet may have it.
SMALL_GRID = 1_000_000
# Beyond that, one cell in this many must be written. The sparsest real registers fill one in ten.
MOST_CELLS_FOR_ONE = 100
# No table has so many empty rows or columns within it or before it.
WIDEST_GAP = 50

# The row and column of the first cell of a range, and those of its last.
Corners = tuple[tuple[int, int], tuple[int, int]]

_REFERENCE = rb"""\b(r|ref)=(["'])([A-Za-z]{0,3})([0-9]{1,9})(?::([A-Za-z]{1,3})([0-9]{1,9}))?\2"""
_FILLED_CELL = r"""<(?:\w+:)?c\s[^>]*?\br=["'][A-Za-z]{1,3}[0-9]{1,9}["'](?:[^>]*[^>/])?>"""
_EMPTY_CELL = re.compile(rb"<(?:\w+:)?c\s[^<>]*/>")
_ODS_TAG = re.compile(rb"<(/?)[\w.-]+:(table|table-row|table-cell|covered-table-cell|s)\b(?!-)([^<>]*)>")
_REPEATS = re.compile(rb"""(?:-repeated|:c)\s*=\s*["']\+?([0-9]{1,18})""")
_SPANNED = re.compile(rb"""rows-spanned\s*=\s*["']\+?([0-9]{1,9})""")


def with_small_grids(data: bytes, source: str) -> bytes:
    """An xlsx or ods workbook, with no wide gap in any sheet."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise BynameError(
                f"{source}: the workbook unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB, "
                "which is the limit. Save the sheet as CSV."
            )
        changed = {}
        for name in archive.namelist():
            text = archive.read(name)
            if name.lower() == "content.xml":
                changed[name] = _narrowed_ods(text, source)
            elif b"sheetData" in text:
                changed[name] = _narrowed_xlsx(text, source)
            if changed.get(name) is text:
                del changed[name]
    return repacked(data, changed) if changed else data


def repacked(data: bytes, changed: dict[str, bytes]) -> bytes:
    """The archive, with other contents for some of its members."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(packed, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            copy.writestr(name, changed[name] if name in changed else archive.read(name))
    return packed.getvalue()


def _check(grid: int, written: int, source: str) -> None:
    if grid > max(SMALL_GRID, MOST_CELLS_FOR_ONE * written):
        raise BynameError(
            f"{source}: a sheet spans {grid:,} cells but writes out only {written:,}, which is past the limit. "
            "Delete the stray or repeated cells around the table, or save the sheet as CSV."
        )


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**at for at, letter in enumerate(reversed(letters.upper())))


def _column_letters(number: int) -> str:
    return _column_letters((number - 1) // 26) + chr(65 + (number - 1) % 26) if number else ""


def _closing_gaps(used: list[int]) -> Callable[[int], int]:
    """New numbers for rows or columns, such that no gap between the sorted `used` ones is wide."""
    moved = list(accumulate(min(later - earlier, WIDEST_GAP + 1) for earlier, later in pairwise([0, *used])))
    old, new = [0, *used], [0, *moved]

    def renumbered(number: int) -> int:
        at = bisect_right(old, number) - 1
        return new[at] + min(number - old[at], WIDEST_GAP)

    return renumbered


def _narrowed_xlsx(sheet: bytes, source: str) -> bytes:
    tags = pl.Series([sheet.decode("utf-8", "replace")]).str.extract_all(_FILLED_CELL).explode().drop_nulls()
    cells = tags.str.extract_groups(r"""\br=["'](?<column>[A-Za-z]+)(?<row>[0-9]+)""").struct.unnest()
    if cells.is_empty():
        return sheet
    rows = cells["row"].cast(pl.Int64).unique().sort().to_list()
    columns = sorted(map(_column_number, cells["column"].unique()))
    new_row, new_column = _closing_gaps(rows), _closing_gaps(columns)
    grid = new_row(rows[-1]) * new_column(columns[-1])
    _check(grid, cells.height, source)
    if rows[-1] * columns[-1] <= max(grid, SMALL_GRID // 10):
        return sheet

    def moved(found: re.Match[bytes]) -> bytes:
        corners = [
            _column_letters(new_column(_column_number(column.decode()))) + str(new_row(int(row)))
            for column, row in (found.group(3, 4), found.group(5, 6))
            if row
        ]
        return b'%b="%b"' % (found[1], ":".join(corners).encode())

    return re.sub(_REFERENCE, moved, _EMPTY_CELL.sub(b"", sheet))


def _narrowed_ods(content: bytes, source: str) -> bytes:
    """OpenDocument writes equal rows, cells and spaces once, with the number of times that they repeat."""
    if not _REPEATS.search(content):
        return content
    long_gaps: list[re.Match[bytes]] = []
    grid = written = unfolded = height = width = rows = columns = 0
    row, row_times, is_filled = None, 1, False
    for tag in _ODS_TAG.finditer(content):
        closes, name, attributes = tag.groups()
        repeats = _REPEATS.search(content, tag.start(), tag.end())
        times = int(repeats[1]) if repeats else 1
        if name == b"s":
            unfolded += times
        elif name == b"table":
            grid, height, width, rows = grid + height * width, 0, 0, 0
        elif name == b"table-row":
            if not closes:
                row, row_times, columns, is_filled = repeats, times, 0, False
            if closes or attributes.endswith(b"/"):
                long_gaps += [row] if row and not is_filled and row_times > WIDEST_GAP else []
                rows += row_times if is_filled else min(row_times, WIDEST_GAP)
                height = rows if is_filled else height
        elif not closes and (b"value" in attributes or not attributes.endswith(b"/")):
            columns, written, is_filled = columns + times, written + 1, True
            width = max(width, columns)
        elif not closes:
            long_gaps += [repeats] if repeats and times > WIDEST_GAP else []
            columns += min(times, WIDEST_GAP)
    _check(grid + height * width + unfolded // MOST_CELLS_FOR_ONE, written, source)
    edges = [0, *(edge for span in sorted(gap.span(1) for gap in long_gaps) for edge in span), len(content)]
    kept = [content[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return (b"%d" % WIDEST_GAP).join(kept) if long_gaps else content


def merged_in_ods(content: bytes, sheet: int) -> Iterator[Corners]:
    """The top and bottom of each cell that spans rows, in the sheet of this number. Calamine does not tell them."""
    number, row, column, repeated = -1, 0, 0, 0
    for tag in _ODS_TAG.finditer(content) if _SPANNED.search(content) else ():
        closes, name, attributes = tag.groups()
        times = int(repeats[1]) if (repeats := _REPEATS.search(attributes)) else 1
        if closes or name == b"s":
            continue
        if name == b"table":
            number, row, repeated = number + 1, 0, 0
        elif name == b"table-row":
            row, column, repeated = row + repeated, 0, times
        else:
            if number == sheet and (spanned := _SPANNED.search(attributes)):
                yield (row, column), (row + int(spanned[1]) - 1, column)
            column += times
