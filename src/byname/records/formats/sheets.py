"""Writing workbooks for people to read."""

import io
import re

import polars as pl
import polars.selectors as cs

from byname.errors import BynameError

# What one sheet holds, in Excel and in LibreOffice.
SHEET_ROWS = 1_048_576
SHEET_COLUMNS = 16_384
SHEET_CELL_CHARACTERS = 32_767
# A spreadsheet shows 15 digits of a number; a longer whole number is an id, and is kept as text.
LARGEST_SHEET_INTEGER = 10**15
# A column fits its header and this share of its cells, so that one long note does not widen it.
FITTED_SHARE, WIDEST_COLUMN = 0.95, 50
# In characters: the filter's button covers the end of a header.
_BUTTON_WIDTH = 4

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The decimals that mean anything in a result of linking.
_DECIMALS = {"probability": 3, "weight": 1}
_PERSON_COLUMNS = ("person_id", "cluster_id")


def _is_linkage(frame: pl.DataFrame) -> bool:
    """Any other table, which may be the user's own, keeps its order and every digit."""
    return frame.schema.get("probability") == pl.Float64 and bool(
        {*_PERSON_COLUMNS, "left_id"} & {*frame.columns}
    )


def _persons(frame: pl.DataFrame) -> pl.Series | None:
    """For each row, the first row of its person; None unless someone has several."""
    if not _is_linkage(frame):
        return None
    keys = [name for name in _PERSON_COLUMNS if name in frame.columns][:1] or [
        name for name in ("right_id", "right_source", "right_role") if name in frame.columns
    ]
    if not keys or not frame.drop_nulls(keys[0]).select(keys).is_duplicated().any():
        return None
    first = pl.when(pl.col(keys[0]).is_null()).then("row").otherwise(pl.col("row").min().over(keys))
    return frame.select(keys).with_row_index("row").select(first).to_series()


def _arranged(frame: pl.DataFrame) -> pl.DataFrame:
    """A result of linking with its numbers rounded, and each person's rows together."""
    if not _is_linkage(frame):
        return frame
    rounded = {name: places for name, places in _DECIMALS.items() if frame.schema.get(name) == pl.Float64}
    frame = frame.with_columns(pl.col(name).round(places) for name, places in rounded.items())
    return frame if (persons := _persons(frame)) is None else frame.sort(pl.lit(persons), maintain_order=True)


def _sheet_rows(flat: pl.DataFrame) -> list[list[object]]:
    """The header and the rows, as values that a sheet holds without loss."""
    longest = max((column.str.len_chars().max() or 0 for column in flat.select(cs.string())), default=0)
    if flat.height >= SHEET_ROWS or flat.width > SHEET_COLUMNS or longest > SHEET_CELL_CHARACTERS:  # type: ignore[operator]
        raise BynameError(
            f"A sheet holds {SHEET_ROWS - 1:,} rows, {SHEET_COLUMNS:,} columns and {SHEET_CELL_CHARACTERS:,} "
            "characters a cell, and this table is larger. Write it as .csv or .parquet."
        )
    # Dates go in as text, because Excel has no days before 1900.
    rows = flat.with_columns(cs.temporal().cast(pl.String)).iter_rows()
    return [list(flat.columns), *([_sheet_cell(cell) for cell in row] for row in rows)]


def _sheet_cell(cell: object) -> object:
    too_long = isinstance(cell, int) and abs(cell) >= LARGEST_SHEET_INTEGER
    return str(cell) if too_long or cell in (float("inf"), float("-inf")) else cell


def _width(column: pl.Series) -> float:
    shown = column.round(3) if column.dtype.is_float() else column
    fitted = shown.cast(pl.String).str.len_chars().quantile(FITTED_SHARE, "higher") or 0
    return min(max(fitted + 2, len(column.name) + _BUTTON_WIDTH), WIDEST_COLUMN)


class _EveryDigit(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17 to be read back the same."""

    def __format__(self, spec: str) -> str:
        return repr(float(self))


def xlsx_of(flat: pl.DataFrame) -> bytes:
    """An Excel workbook of plain cells. Text is stored as text, and so is never run."""
    import xlsxwriter

    flat = _arranged(flat)
    rows, persons, out = _sheet_rows(flat), _persons(flat), io.BytesIO()
    decimals = _DECIMALS if _is_linkage(flat) else {}
    with xlsxwriter.Workbook(out, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        if flat.width:
            sheet.autofilter(0, 0, flat.height, flat.width - 1)
        numbers = [
            {"num_format": f"0.{'0' * decimals[name]}"} if name in decimals else {} for name in flat.columns
        ]
        bold, plain, ruled = (
            [book.add_format(number | style) for number in numbers]
            for style in ({"bold": True}, {}, {"top": 4})
        )
        # A dotted line parts one person from the next.
        starts = [False] * flat.height if persons is None else persons.is_first_distinct().to_list()
        for x, column in enumerate(flat):
            sheet.set_column(x, x, _width(column))
        for y, row in enumerate(rows):
            styles = bold if y == 0 else ruled if starts[y - 1] else plain
            for x, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(y, x, cell, styles[x])
                elif cell is not None or styles is ruled:
                    sheet.write(y, x, _EveryDigit(cell) if isinstance(cell, float) else cell, styles[x])
    return out.getvalue()


def ods_of(flat: pl.DataFrame) -> bytes:
    import odswriter

    rows = _sheet_rows(_arranged(flat))
    if any(NOT_XML.search(cell) for row in rows for cell in row if isinstance(cell, str)):
        raise BynameError("A cell holds a control character, which .ods cannot. Write it as .xlsx or .csv.")
    out = io.BytesIO()
    with odswriter.writer(out) as book:
        book.new_sheet("Sheet1").writerows(rows)
    return out.getvalue()
