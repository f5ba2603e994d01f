"""CSV and TSV files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import polars as pl
import polars.selectors as cs

from byname.errors import BynameError
from byname.records.formats.formulas import unescaped
from byname.records.headers import names_someone
from byname.records.layout import (
    HEAD_ROWS,
    Table,
    Wanted,
    check_width,
    counted,
    find_top,
    is_known_header,
    table_from,
)

SEPARATORS = ",;\t|"
# The top of a file that is enough to find its separator and its header.
HEAD_CHARACTERS = 200_000
# The rows among which a header helps to tell the separator.
HEADER_ROWS = 8
# Four times what a spreadsheet's cell holds, and the limit of Python's own CSV reader.
MAX_CELL_CHARACTERS = 131_072
# The accented letters of DOS, as Windows shows them: J”rg, Sch„fer, M\x81ller.
_GARBLED = re.compile("[\x80-\x9f‚„”†‡ˆ‰‹¢£¤¥](?<=[A-Za-z].)[a-z]{1,20}")


def read_delimited(text: str, wanted: Wanted, source: str) -> Table:
    """The table in the text of a CSV or TSV file, with every cell as text."""
    if "\r" in text and "\n" not in text[:HEAD_CHARACTERS].rstrip():
        text = text.replace("\r", "\n")
    if wanted.skip:
        text = "".join(text.split("\n", wanted.skip)[wanted.skip :])
    top = list(islice(io.StringIO(text[:HEAD_CHARACTERS], newline=""), HEAD_ROWS))
    if top and top[0].split() == ["0", "HEAD"]:
        raise BynameError(f"{source}: this is a GEDCOM file, not a table. Give it the extension .ged.")
    try:
        separator = _separator(top)
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        numbered = [(row, reader.line_num) for row in reader]
        head = [row for row, _ in numbered]
        check_width(max(map(len, head), default=0), source)
        found = find_top(head, wanted)
        lines_above = numbered[found.rows - 1][1] if found.rows else 0
        width = max(map(len, head), default=0) if found.headers is None else len(found.headers)
        below = text[sum(map(len, top[:lines_above])) : _end(text)]
        body = _cells(below, separator, width, source, first_line=wanted.skip + lines_above + 1)
    except csv.Error:
        raise _too_long(source) from None
    if "'" in text:
        marked = [column.name for column in body if column.str.starts_with("'").any()]
        body = body.with_columns(unescaped(pl.col(marked)).name.keep())
        if found.headers:
            found = found._replace(
                headers=pl.select(unescaped(pl.lit(pl.Series(found.headers)))).to_series().to_list()
            )
    table = table_from(body, head, found, wanted, source)
    last_line = text[text.rfind("\n") + 1 :].strip()
    if (
        last_line
        and body.height
        and body[-1, -1] is None
        and last_line.count(separator) < width - 1
        and not found.fields
    ):
        table.notes.append(f"{source}: the last line lacks some cells, so the file may have been cut short.")
    if sign := _sign_of_another_encoding(text, is_named=bool(wanted.encoding)):
        table.notes.append(f"{source}: {sign} Name the encoding, as in --encoding cp850.")
    return table


def _sign_of_another_encoding(text: str, *, is_named: bool) -> str | None:
    if lost := text.count("\ufffd"):
        return f"{counted(lost, 'character is', 'characters are')} unreadable."
    if is_named or not (garbled := _GARBLED.search(text, 0, HEAD_CHARACTERS)):
        return None
    word = re.split("[^A-Za-z]", text[: garbled.start()][-20:])[-1] + garbled[0]
    return f'"{word}" looks like a letter in another encoding.'


def _end(text: str) -> int:
    """Where the line breaks at the end begin. Stripping them would copy the text."""
    return next((end for end in range(len(text), 0, -1) if text[end - 1] not in "\r\n"), 0)


def _separator(top: list[str]) -> str:
    sample = "".join(top)
    present = [separator for separator in SEPARATORS if separator in sample]
    if present == [","] and _is_list_of_names(top):
        return ";"
    if len(present) < 2:
        return present[0] if present else ","
    return max(present, key=lambda separator: _fit(top, separator))


def _fit(top: list[str], separator: str) -> tuple[int, int, int]:
    """How well a separator parts the top: the headers that it shows, then the rows of one width, and that width."""
    rows = [row for row in csv.reader(top, delimiter=separator, skipinitialspace=True) if len(row) > 1]
    undated = (row for row in rows[:HEADER_ROWS] if not re.search("[0-9]{4}", " ".join(row)))
    headers = max(
        (sum(map(is_known_header, row)) for row in undated if any(map(names_someone, row))), default=0
    )
    widths = Counter(map(len, rows))
    # One known word may as well be a cell's: "Hale, Son".
    return headers * (headers > 1), *max(((count, width) for width, count in widths.items()), default=(0, 0))


def _is_list_of_names(top: list[str]) -> bool:
    """Whether the commas are those of "Hale, Ann", which need no quotes where semicolons part the cells."""
    header, *lines = top
    if "," in header or not names_someone(header.strip()):
        return False
    cells = [cell for line in lines for cell in line.split(", ")]
    return not any("," in cell or names_someone(cell.strip()) for cell in cells)


def _cells(text: str, separator: str, width: int, source: str, *, first_line: int) -> pl.DataFrame:
    """The rows of `text` in `width` columns."""
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    if not text or not width:
        return pl.DataFrame(schema=schema)
    if f'{separator} "' not in text:
        try:
            body = pl.read_csv(
                text.encode(), has_header=False, separator=separator, schema=schema, missing_columns="insert"
            )
        except pl.exceptions.PolarsError:
            pass
        else:
            if max(body.select(cs.all().str.len_bytes().max().fill_null(0)).row(0)) > MAX_CELL_CHARACTERS:
                raise _too_long(source)
            if '"' not in text or body.height == text.count("\n") + 1:
                return body
    # Polars reads only the strict form. Rows typed by hand (5' 8", "Jack" Hale, a space before a quote,
    # spare separators) and cells that span lines are read as a spreadsheet reads them.
    rows = _typed_rows(text, separator, width, source, first_line)
    return pl.DataFrame(dict(zip(schema, zip(*rows, strict=True), strict=True)), schema=schema)


def _typed_rows(
    text: str, separator: str, width: int, source: str, first_line: int
) -> Iterator[list[str | None]]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader([*lines, "\n"], delimiter=separator, skipinitialspace=f'{separator} "' in text)
    start = 0
    for row in reader:
        where = f"{source}: line {first_line + start}"
        if start >= len(lines):
            break
        if reader.line_num > start + 1 and _swallows_rows(row, lines[start : reader.line_num], separator):
            last = first_line + min(reader.line_num, len(lines)) - 1
            raise BynameError(
                f"{where} opens a quotation mark that is not closed, so the rows down to line {last} run into it. "
                'Close it, or write a ditto mark as the word "ditto".'
            )
        if any(cell.strip() for cell in row[width:]):
            raise BynameError(
                f"{where} has {len(row)} cells where the table has {width}. Put quotation marks around a "
                f"cell that holds {separator!r}, or, if there is no header, --skip to the table and name "
                "its columns by position, as in --column surname=2."
            )
        yield [*(cell or None for cell in row[:width]), *[None] * (width - len(row))]
        start = reader.line_num


def _swallows_rows(row: list[str], lines: list[str], separator: str) -> bool:
    """Whether a row spans `lines` only because of a stray quotation mark, or of two ditto marks."""
    edges = (separator, "\r", "\n")
    if any(
        "\n" in cell and cell.startswith(edges) and cell.endswith(edges) and separator in cell for cell in row
    ):
        return True
    # In a sentence a space follows the comma, and between cells none does.
    if len(row) > 1 and all(
        len(re.findall(rf"{re.escape(separator)}(?! )", line)) >= len(row) - 1 for line in lines
    ):
        return True
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _too_long(source: str) -> BynameError:
    return BynameError(
        f"{source}: a cell has more than {MAX_CELL_CHARACTERS:,} characters, which is the limit. "
        "Shorten it, or look for a quotation mark that is not closed."
    )
