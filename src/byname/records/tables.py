"""Any table, from a file or a frame, before its columns are given a meaning."""

import gzip
import io
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from byname.columns import as_series, library_of
from byname.errors import BynameError
from byname.files import PathLike
from byname.records.cells import as_text, trimmed
from byname.records.formats.delimited import read_delimited
from byname.records.formats.freereg import declared_encoding
from byname.records.formats.json_lines import read_json
from byname.records.formats.spreadsheets import read_workbook
from byname.records.formats.stata import read_stata
from byname.records.layout import Table, Wanted, check_width, column_key, unique_names
from byname.records.text import checked_text, decode, detected_encoding, read_bytes

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")
_GZIP = b"\x1f\x8b"
# Tables of people pack to a fifth or a twentieth. Up to the small size, any ratio is harmless.
MOST_PACKED = 200
SMALL_UNPACKED_BYTES = 1 << 24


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
    frame = table_in(*file_contents(path, None), wanted, str(path)).frame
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


def file_contents(path: PathLike, encoding: str | None) -> tuple[bytes | str, str]:
    """A file's bytes or, if its format is one of text, its text, and the extension that gives the format."""
    data, extension = read_bytes(path), Path(path).suffix.lower()
    if data.startswith(_GZIP):
        data = _unpacked(data, path)
    if extension == ".gz":
        extension = Path(Path(path).stem).suffix.lower()
    if extension in (*WORKBOOKS, *PARQUET, ".dta"):
        return data, extension
    # A file that was saved again as UTF-8 may still declare its old code page.
    if not encoding and (declared := declared_encoding(data)) and detected_encoding(data) != "utf-8":
        encoding = declared
    return checked_text(decode(data, encoding), path), extension


def table_in(contents: bytes | str, extension: str, wanted: Wanted, source: str) -> Table:
    """The table in what `file_contents` gives. Any unknown extension is taken for CSV."""
    if isinstance(contents, str):
        if extension in JSON_LINES:
            return frame_table(read_json(contents, wanted.skip, source), source)
        return read_delimited(contents, wanted, source)
    if extension in WORKBOOKS:
        return read_workbook(contents, wanted, source)
    is_parquet = extension in PARQUET
    return frame_table(
        _parquet(contents, source) if is_parquet else read_stata(contents, wanted.encoding, source), source
    )


def _unpacked(data: bytes, path: PathLike) -> bytes:
    limit = max(SMALL_UNPACKED_BYTES, MOST_PACKED * len(data))
    parts, size = [], 0
    try:
        with gzip.open(io.BytesIO(data)) as file:
            while size <= limit and (part := file.read(SMALL_UNPACKED_BYTES)):
                parts.append(part)
                size += len(part)
    except (OSError, EOFError, zlib.error):
        raise BynameError(f"{path}: this is not a whole gzip file. Copy or download it again.") from None
    if size > limit:
        raise BynameError(
            f"{path}: it unpacks to more than {MOST_PACKED} times its size, which is the limit. Unpack it first."
        )
    return b"".join(parts)


def frame_table(data: Any, source: str) -> Table:
    """The table in a Polars, pandas or Arrow frame, a dictionary of columns or a list of dictionaries."""
    if isinstance(data, pl.LazyFrame):
        data = data.collect()
    if library_of(data) == "pandas" and hasattr(data, "columns"):
        # An index that has a name is a column like the others, and most often the id.
        levels = [name for name in data.index.names if name is not None and name not in data.columns]
        columns = [*data.items(), *((name, data.index.get_level_values(name).to_series()) for name in levels)]
        headers = [str(header) for header, _ in columns]
        named = zip(unique_names(headers), columns, strict=True)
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
    except ImportError:  # without pyarrow, Polars takes only plain NumPy columns
        return (
            pl.Series(column.to_numpy(object, na_value=None).tolist())
            if column.dtype.kind in "iufb"
            else as_series(column)
        )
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
