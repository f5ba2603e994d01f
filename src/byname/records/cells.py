"""The cells of one column as text."""

from functools import cache

import polars as pl

# Up to this many cells, such as those of a query, plain Python is quicker than a pass through Polars.
FEW_ROWS = 30

# Web pages leave no-break and zero-width spaces around values, and fixed-width exports leave NULs.
_SPACES = "\0 \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"
# In any language of the program: #N/A, #DIV/0!, #NAME?, #WERT!, #¡REF!
_ERROR = r"^#[¡¿]?\p{Lu}[\p{Lu}/0.]+[!?]?$"
# The German k.A. and o.A. begin with a small letter, which tells them from initials.
_BLANK = r"^(?:[/?\-–— ]+|[nN]/[aA]|[ko]\. ?A\.?)$"
# What is left of a page from which a table was copied. "<unknown>" is a transcriber's.
_TAG = r"""(?i)</?(?:a|b|i|u|p|em|img|div|span|font|sup|sub|small|strong|td|abbr)\b(?:"[^"]*"|[^<>"])*>"""
_LINE_BREAK = r"(?i)\s*<br\s*/?>\s*"


def as_text(column: pl.Series) -> pl.Series:
    """A column of any type as a person would type it: 1840.0 is "1840", and midnight is left off a date."""
    dtype = column.dtype
    if dtype == pl.String:
        return column
    if dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if dtype == pl.Datetime:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S").str.strip_suffix(" 00:00:00")
    if isinstance(dtype, pl.List | pl.Array) and not dtype.inner.is_nested():
        return column.cast(pl.List(pl.String)).list.join(" ")
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(
            column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String
        )
    return column.cast(pl.String)


def trimmed(text: pl.Expr) -> pl.Expr:
    """The text without the spaces around it; null if nothing else is there."""
    bare = text.str.strip_chars(_SPACES)
    return pl.when(bare != "").then(bare)


def _byte(cells: pl.Series, at: int) -> pl.Series:
    return cells.cast(pl.Binary).bin.get(at, null_on_oob=True)


def _is_within(codes: pl.Series, first: str, last: str) -> pl.Series:
    return (codes >= ord(first)) & (codes <= ord(last))


def _mended(cells: pl.Series, is_clean: pl.Series, mended: pl.Expr) -> pl.Series:
    """A few bytes of each cell show that most need no mending, which is quicker than any pattern."""
    if is_clean.sum() == cells.count():
        return cells
    rows = (cells.is_not_null() & is_clean.ne_missing(True)).arg_true()
    return cells.clone().scatter(rows, cells.gather(rows).to_frame().select(mended).to_series())


def trimmed_column(cells: pl.Series) -> pl.Series:
    """`trimmed` for a column."""
    is_clean = _is_within(_byte(cells, 0), "!", "~") & _is_within(_byte(cells, -1), "!", "~")
    return _mended(cells, is_clean, trimmed(pl.first()))


def cleaned_column(cells: pl.Series) -> pl.Series:
    """The trimmed cells, without a web page's tags. A spreadsheet's error, a dash and "n/a" are missing."""
    first, last = _byte(cells, 0), _byte(cells, -1)
    is_clean = _is_within(first, "@", "~") | _is_within(first, "0", "9")
    is_clean &= _is_within(last, "!", "~") & (last != ord(">"))
    is_clean &= ((first != ord("n")) & (first != ord("N"))) | (cells.str.len_bytes() != len("n/a"))
    is_clean &= (first < ord("a")) | (last > ord("A"))
    return _mended(cells, is_clean, _cleaned())


@cache
def _cleaned() -> pl.Expr:
    text = trimmed(pl.first().str.replace_all(_LINE_BREAK, "; ").str.replace_all(_TAG, ""))
    return pl.when(~text.str.contains(f"{_ERROR}|{_BLANK}")).then(text)


def joined(columns: list[pl.Series], separator: str = " ") -> pl.Series:
    """The cells of each row joined; null where all are null."""
    if len(columns) == 1:
        return columns[0]
    if len(columns[0]) <= FEW_ROWS:
        cells = zip(*columns, strict=True)
        return pl.Series([separator.join(filter(None, row)) or None for row in cells], dtype=pl.String)
    text = pl.concat_str(map(pl.lit, columns), separator=separator, ignore_nulls=True)
    return pl.select(text.alias("text")).select(pl.when(pl.col("text") != "").then("text")).to_series()


def first_known(columns: list[pl.Series]) -> pl.Series:
    """For each row, the first cell that is not null."""
    if len(columns) == 1 or not columns[0].has_nulls():
        return columns[0]
    return pl.select(pl.coalesce(columns)).to_series()
