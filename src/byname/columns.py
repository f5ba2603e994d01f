"""Taking a string, a list, or a pandas, Polars or Arrow column, and answering in kind."""

from importlib.util import find_spec
from typing import Any

import polars as pl

from byname.errors import BynameError


def library_of(data: object) -> str:
    """The top-level package that made `data`, found without importing any."""
    return type(data).__module__.partition(".")[0]


def is_single(data: object) -> bool:
    """Whether `data` is one name, or one missing value, rather than a column."""
    return isinstance(data, str) or not hasattr(data, "__iter__")


def as_series(data: Any) -> pl.Series:
    """The names in `data` as a Polars column of text. None, NaN and NA become null."""
    if isinstance(data, pl.Series):
        series = data
    elif library_of(data) == "pyarrow":
        series = pl.Series(data)
    elif hasattr(data, "columns") or isinstance(data, bytes | dict):
        raise BynameError(f"Expected a name or a column of names, not a {type(data).__name__}.")
    else:
        cells = [data] if is_single(data) else data.tolist() if hasattr(data, "tolist") else data
        series = pl.Series([cell if type(cell) is str else _text(cell) for cell in cells], dtype=pl.String)
    return (series.fill_nan(None) if series.dtype.is_float() else series).cast(pl.String)


def is_missing(cell: object) -> bool:
    """Whether a value is None, NaN or one of pandas's."""
    return cell is None or type(cell).__name__ in ("NAType", "NaTType") or cell != cell


def _text(cell: object) -> str | None:
    if not isinstance(cell, bytes):
        return None if is_missing(cell) else str(cell)
    try:
        return cell.decode()
    except UnicodeDecodeError:
        raise BynameError(f"{cell[:40]!r} is bytes, and not UTF-8. Decode the names first.") from None


def column_like(result: pl.Series, data: Any) -> Any:
    """A column with one value per name of `data`, in the same kind of container."""
    if is_single(data):
        return result.to_list()[0]
    match library_of(data):
        case "polars":
            return result.alias(data.name)
        case "pyarrow":
            return result.to_arrow()
        case "pandas" if not hasattr(data, "name"):
            return in_pandas(result).array
        case "pandas":
            return in_pandas(result).set_axis(getattr(data, "index", data)).rename(data.name)
        case _:
            return result.to_list()


def frame_like(result: pl.DataFrame, data: object) -> Any:
    """A result frame for pandas or Arrow users in their own library; a Polars frame for all others."""
    return frame_in(result, library_of(data))


def frame_in(result: pl.DataFrame, library: str) -> Any:
    """`frame_like` for a `library_of` something."""
    match library:
        case "pandas":
            return in_pandas(result)
        case "pyarrow":
            return result.to_arrow()
        case _:
            return result


def in_pandas(result: pl.Series | pl.DataFrame) -> Any:
    """A pandas column or frame. Polars's own way needs pyarrow, which pandas does not bring."""
    if find_spec("pyarrow"):
        return result.to_pandas()
    import pandas as pd

    if isinstance(result, pl.DataFrame):
        return pd.DataFrame({column.name: in_pandas(column) for column in result})
    is_plain = result.dtype.is_numeric() or result.dtype.is_temporal() or result.dtype == pl.Boolean
    return pd.Series(result.to_numpy(writable=True) if is_plain else result.to_list(), name=result.name)
