"""Writing a result table in the format that its extension names."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl
import polars.selectors as cs

from byname.errors import BynameError
from byname.files import PathLike, check_target, replacing
from byname.records.cells import as_text
from byname.records.formats.formulas import escaped
from byname.records.formats.sheets import ods_of, xlsx_of
from byname.records.formats.stata import dta_of

_AS_TEXT = (pl.Object, pl.Binary, pl.Duration, pl.Categorical, pl.Enum)


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """The frame with one plain value a cell: a list is joined by spaces, and NaN is missing."""
    columns = []
    for column in frame:
        if column.dtype.is_nested() or column.dtype in _AS_TEXT:
            column = as_text(column)
        elif column.dtype.is_float():
            column = column.fill_nan(None)
        columns.append(column)
    return pl.DataFrame(columns)


def to_csv(frame: pl.DataFrame, *, separator: str = ",", mark: bool = False) -> bytes:
    """UTF-8 CSV in which no text is a formula. `mark` adds the byte-order mark that Excel needs."""
    safe = flattened(frame).with_columns(escaped(cs.string()).name.keep())
    safe.columns = pl.select(escaped(pl.lit(pl.Series(frame.columns, dtype=pl.String)))).to_series().to_list()
    out = io.BytesIO()
    safe.write_csv(out, separator=separator, include_bom=mark)
    return out.getvalue()


def to_xlsx(frame: pl.DataFrame) -> bytes:
    """An Excel workbook in which text is stored as text, and so is never run."""
    return xlsx_of(flattened(frame))


def _to_parquet(frame: pl.DataFrame) -> bytes:
    out = io.BytesIO()
    frame.write_parquet(out)
    return out.getvalue()


def _to_json_lines(frame: pl.DataFrame) -> bytes:
    return frame.write_ndjson().encode()


WRITERS: dict[str, Callable[[pl.DataFrame], bytes]] = {
    ".csv": to_csv,
    ".tsv": partial(to_csv, separator="\t"),
    ".xlsx": to_xlsx,
    ".ods": lambda frame: ods_of(flattened(frame)),
    ".dta": lambda frame: dta_of(flattened(frame)),
    ".parquet": _to_parquet,
    ".jsonl": _to_json_lines,
    ".ndjson": _to_json_lines,
}


def check_table_target(path: PathLike, *, force: bool = False) -> None:
    """Refuse, before any work is done, a path to which `write_table` could not write."""
    check_target(path, force=force)
    if Path(path).suffix.lower() not in WRITERS:
        raise BynameError(f"{path}: the extension names no table format. Use one of {', '.join(WRITERS)}.")


def write_table(frame: pl.DataFrame, path: PathLike, *, force: bool = False) -> None:
    """Write `frame` whole or not at all. An existing file is replaced only with `force`."""
    check_table_target(path, force=force)
    try:
        data = WRITERS[Path(path).suffix.lower()](frame)
    except BynameError as error:
        raise BynameError(f"{path}: {error}") from None
    with replacing(path, force=force) as draft:
        draft.write_bytes(data)
