"""Adding rows to a table that is the user's own, and leaving the rest of the file as it is."""

import codecs
import csv
import io
import posixpath
import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.dom import minidom

import polars as pl

from byname.errors import BynameError
from byname.files import PathLike, replacing
from byname.records.formats.formulas import escaped
from byname.records.formats.sheets import NOT_XML
from byname.records.layout import column_key
from byname.records.tables import read_table
from byname.records.text import read_text
from byname.records.writing import WRITERS

# The text to put at each row and column of a grid.
Cells = dict[tuple[int, int], str]


def append_rows(path: PathLike, rows: pl.DataFrame, *, key: str, above: Mapping[str, str]) -> None:
    """Add `rows` of text below the table that has the header `key`, and any header that the table lacks to its right.

    `above` gives a new column's text for the rows that were there. Titles, other sheets, formulas and colours stay.
    A file that cannot be added to without loss is refused.
    """
    before, suffix = read_table(path, headers=rows.columns), Path(path).suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        data = _to_workbook(Path(path).read_bytes(), rows, key, above)
    elif suffix in (".ods", ".xls", ".xlsb", ".parquet", ".pq", ".json", ".jsonl", ".ndjson"):
        data = _rewritten(Path(path), before, rows, above)
    else:
        data = _to_text(Path(path), rows, key, above)
    with replacing(path) as draft:
        draft.write_bytes(data or b"")
        after = read_table(draft, headers=rows.columns) if data else before
        kept = after.head(len(before))
        if not (len(after) == len(before) + len(rows) and kept.select(before.columns).equals(before)):
            raise BynameError(
                f"{path}: a row cannot be added without losing something else in the file, so it is left as it is. "
                "Save the table as .csv or .xlsx."
            )


def _header_row(grid: Sequence[Sequence[str]], key: str) -> int | None:
    return next((y for y, cells in enumerate(grid) if key in map(column_key, cells)), None)


def _new_cells(
    grid: Sequence[Sequence[str]], top: int, rows: pl.DataFrame, key: str, above: Mapping[str, str]
) -> Cells:
    columns = {column_key(header): x for x, header in reversed(list(enumerate(grid[top])))}
    width = max(x + 1 for cells in grid[top:] for x, cell in enumerate(cells) if cell.strip())
    bottom = max(y + 1 for y, cells in enumerate(grid) if any(map(str.strip, cells)))
    new: Cells = {}
    for header, texts in rows.to_dict().items():
        if (x := columns.get(column_key(header))) is None:
            x, width = width, width + 1
            new[top, x] = header
            listed = [y for y in range(top + 1, bottom) if any(grid[y][columns[key] :][:1])]
            new |= {(y, x): above[header] for y in listed if header in above}
        new |= {(y, x): text or "" for y, text in enumerate(texts, bottom)}
    return new


def _to_text(path: Path, rows: pl.DataFrame, key: str, above: Mapping[str, str]) -> bytes | None:
    lines = io.StringIO(read_text(path), newline="").readlines()
    readings = (
        (separator, _header_row(list(csv.reader(lines, delimiter=separator, skipinitialspace=True)), key))
        for separator in ",;\t|"
    )
    separator, top = next(((one, y) for one, y in readings if y is not None), ("", 0))
    if not separator:
        return None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    numbered = [(cells, reader.line_num) for cells in reader]
    grid, ends = [cells for cells, _ in numbered], [end for _, end in numbered]
    texts = ["".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
    ending = texts[top][len(texts[top].rstrip("\r\n")) :] or "\n"

    safe = rows.select(escaped(pl.nth(x)).alias(header) for x, header in enumerate(rows.columns))
    new = _new_cells(grid, top, safe, key, above)
    end, width = (max(place[axis] for place in new) + 1 for axis in (0, 1))
    bottom, width = end - len(rows), max(width, len(grid[top]))
    changed = {y for y, _ in new}
    texts = texts[:bottom]
    for y, cells in enumerate([*grid[top:bottom], *[[]] * len(rows)], top):
        if y in changed or (cells and len(cells) < width and top in changed):
            out = io.StringIO()
            padded = [*cells, *[""] * (width - len(cells))]
            csv.writer(out, delimiter=separator).writerow(
                new.get((y, x), cell) for x, cell in enumerate(padded)
            )
            texts[y : y + 1] = [out.getvalue().removesuffix("\r\n") + ending]
    text = "".join(one if one.endswith(("\r", "\n")) else one + ending for one in texts)
    # Excel needs the mark to read UTF-8, so a file that was in any other encoding gets one.
    is_plain = path.read_bytes().startswith("".join(lines).encode())
    return (b"" if is_plain else codecs.BOM_UTF8) + text.encode()


def _rewritten(
    path: Path, before: pl.DataFrame, rows: pl.DataFrame, above: Mapping[str, str]
) -> bytes | None:
    """For the formats that are written whole. A spreadsheet must still be as byname wrote it."""
    if (write := WRITERS.get(path.suffix.lower())) is None:
        return None
    if path.suffix.lower() == ".ods":
        with zipfile.ZipFile(path) as kept, zipfile.ZipFile(io.BytesIO(write(before))) as plain:
            if kept.read("content.xml") != plain.read("content.xml"):
                return None
    earlier = before.with_columns(pl.lit(text).alias(header) for header, text in above.items())
    return write(pl.concat([earlier, rows], how="diagonal"))


def _to_workbook(data: bytes, rows: pl.DataFrame, key: str, above: Mapping[str, str]) -> bytes | None:
    """The workbook with new cells in one sheet. Its other parts are copied, as no library would keep them all."""
    import python_calamine as calamine

    book = calamine.load_workbook(io.BytesIO(data))
    for sheet in book.sheets_metadata:
        if sheet.typ != calamine.SheetTypeEnum.WorkSheet:
            continue
        grid = [
            list(map(str, cells))
            for cells in book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
        ]
        if (top := _header_row(grid, key)) is not None:
            out = io.BytesIO()
            with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w") as new:
                part, cells = _sheet_part(old, sheet.name), _new_cells(grid, top, rows, key, above)
                for member in old.infolist():
                    content = old.read(member)
                    new.writestr(member, _with_cells(content, cells) if member.filename == part else content)
            return out.getvalue()
    return None


def _sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    def elements(part: str, tag: str) -> list[dict[str, str]]:
        found = minidom.parseString(archive.read(part)).getElementsByTagNameNS("*", tag)
        return [{key.rpartition(":")[2]: value for key, value in one.attributes.items()} for one in found]

    relation = next(one["id"] for one in elements("xl/workbook.xml", "sheet") if one["name"] == name)
    relations = elements("xl/_rels/workbook.xml.rels", "Relationship")
    target = next(one["Target"] for one in relations if one["Id"] == relation)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _with_cells(content: bytes, cells: Cells) -> bytes:
    from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

    sheet = minidom.parseString(content)
    data = sheet.getElementsByTagNameNS("*", "sheetData")[0]

    def add(parent: minidom.Element, tag: str, before: minidom.Element | None = None) -> minidom.Element:
        element = sheet.createElementNS(data.namespaceURI, data.tagName.removesuffix("sheetData") + tag)
        parent.insertBefore(element, before)
        return element

    def child(parent: minidom.Element, tag: str, at: int, reference: str) -> minidom.Element:
        """The row or the cell at this position, made if it is not there. One without a reference is the next."""
        position = -1
        for one in (node for node in parent.childNodes if isinstance(node, minidom.Element)):
            own = one.getAttribute("r")
            position = (
                position + 1 if not own else int(own) - 1 if tag == "row" else xl_cell_to_rowcol(own)[1]
            )
            if position == at:
                return one
            if position > at:
                made = add(parent, tag, one)
                break
        else:
            made = add(parent, tag)
        made.setAttribute("r", reference)
        return made

    for (y, x), text in sorted(cells.items()):
        if text:
            row = child(data, "row", y, str(y + 1))
            if row.hasAttribute("spans"):
                row.removeAttribute("spans")
            cell = child(row, "c", x, xl_rowcol_to_cell(y, x))
            cell.childNodes.clear()
            cell.setAttribute("t", "inlineStr")
            add(add(cell, "is"), "t").appendChild(sheet.createTextNode(re.sub(NOT_XML, " ", text)))
    # The stated size is optional, and some readers stop at it.
    for size in sheet.getElementsByTagNameNS("*", "dimension"):
        data.parentNode.removeChild(size)  # type: ignore[union-attr]
    return sheet.toxml("UTF-8", standalone=True)
