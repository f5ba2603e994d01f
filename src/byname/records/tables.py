"""Any table, from a file or a frame, before its columns are given a meaning."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from byname.columns import as_series, library_of
from byname.errors import BynameError
from byname.files import PathLike
from byname.records.cells import as_text, trimmed
from byname.records.delimited import read_delimited
from byname.records.json_lines import read_json
from byname.records.layout import Table, Wanted, check_width, column_key, unique_names
from byname.records.spreadsheets import read_workbook
from byname.records.text import read_bytes, read_text

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")


def read_table(
    path: PathLike,
    *,
    headers: Sequence[str] = (),
    skip: int | None = None,
    sheet: str | int | None = None,
    keep_empty_rows: bool = False,
) -> pl.DataFrame:
    """A table of any format as columns of text, without the spaces around cells; an empty cell is null.

    `headers` are those that the caller expects: they help to find the header below a title, and come back
    spelled as given, whatever their letter case and spaces in the file.
    """
    wanted = Wanted(skip or 0, sheet, headers, keep_empty_rows=keep_empty_rows)
    frame = open_table(path, wanted, str(path)).frame
    spelled = {column_key(header): header for header in headers if header not in frame.columns}
    texts = pl.DataFrame(
        [as_text(column).alias(spelled.pop(column_key(column.name), column.name)) for column in frame]
    )
    return texts.with_columns(trimmed(pl.all()).name.keep())


def label_of(data: Any, otherwise: str) -> str:
    """What to call a file or a frame in a message."""
    return os.fspath(data) if isinstance(data, str | os.PathLike) else otherwise


def text_table(data: Any, label: str, headers: Sequence[str]) -> pl.DataFrame:
    """A file or a frame as columns of text."""
    if isinstance(data, str | os.PathLike):
        return read_table(data, headers=headers)
    frame = pl.DataFrame([as_text(column).alias(column.name) for column in frame_table(data, label).frame])
    return frame.with_columns(trimmed(pl.all()).name.keep())


def open_table(path: PathLike, wanted: Wanted, source: str) -> Table:
    """The table in a file. The extension gives the format, and any unknown one is taken for CSV."""
    extension = Path(path).suffix.lower()
    if extension in WORKBOOKS:
        return read_workbook(read_bytes(path), wanted, source)
    if extension in (".parquet", ".pq"):
        return frame_table(_parquet(read_bytes(path), source), source)
    if extension in JSON_LINES:
        return frame_table(read_json(read_text(path), wanted.skip, source), source)
    return read_delimited(read_text(path), wanted, source)


def frame_table(data: Any, source: str) -> Table:
    """The table in a Polars, pandas or Arrow frame, a dictionary of columns or a list of dictionaries."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if library_of(data) == "pandas" and hasattr(data, "columns"):
        headers = [str(header) for header in data.columns]
        named = zip(unique_names(headers), data.items(), strict=True)
        return Table(pl.DataFrame({name: _from_pandas(column) for name, (_, column) in named}), headers)
    is_rows = isinstance(data, list) and all(isinstance(row, dict) for row in data)
    is_arrow = hasattr(data, "__arrow_c_stream__") and not hasattr(data, "dtype")
    if not (is_rows or is_arrow or isinstance(data, dict)):
        raise BynameError(f"Expected the path of a file or a data frame, not a {type(data).__name__}.")
    try:
        frame = (
            data
            if isinstance(data, pl.DataFrame)
            else pl.DataFrame(data, strict=False, infer_schema_length=None)
        )
    except (pl.exceptions.PolarsError, TypeError) as error:
        raise BynameError(
            f"{source}: these are not the columns of a table ({error}). Pass a data frame."
        ) from None
    check_width(frame.width, source)
    return Table(frame, frame.columns)


def _from_pandas(column: Any) -> pl.Series:
    try:
        return pl.Series(pl.from_pandas(column.rename("cells")))
    except (ValueError, TypeError, NotImplementedError, OverflowError):  # numbers and text in one column
        return as_series(column)


def _parquet(data: bytes, source: str) -> pl.DataFrame:
    try:
        return pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise BynameError(
            f"{source}: this is not a whole Parquet file. "
            "Write it again, or give it the extension of its format."
        ) from None
