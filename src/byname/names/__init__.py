"""Name text to pieces with roles."""

from typing import TYPE_CHECKING, Any

from byname.lazy import on_first_use
from byname.names.single import Name, Piece, parse_name

if TYPE_CHECKING:
    from byname.names.column import ParsedColumn, parse_column
    from byname.names.templates import FIELD, OWNER, ROLE
else:
    _MODULES = dict.fromkeys(("FIELD", "OWNER", "ROLE"), "templates")
    __getattr__ = on_first_use(__name__, _MODULES | {"ParsedColumn": "column", "parse_column": "column"})

__all__ = ["FIELD", "OWNER", "ROLE", "Name", "ParsedColumn", "Piece", "parse", "parse_column", "parse_name"]


def parse(data: Any, *, field: str | None = None, region: str | None = None) -> Any:
    """Split names into given names and surnames.

    A string gives a `Name`, and a missing value None. A list or a column gives a frame with a row for each
    name: name, given, surname, patronymic, sex, suffix and byname. See `parse_name` for the options.
    """
    if isinstance(data, str):
        return parse_name(data, field=field, region=region)

    import polars as pl

    from byname.columns import as_series, frame_like, is_single
    from byname.names.column import parse_column

    names = as_series(data).alias("name")
    if is_single(data):
        return None if names[0] is None else parse_name(names[0], field=field, region=region)
    regions = pl.repeat(region, len(names), eager=True) if region else None
    frame = frame_like(names.to_frame().hstack(parse_column(names, field=field, regions=regions).cells), data)
    return frame.set_axis(data.index) if hasattr(frame, "set_axis") and hasattr(data, "set_axis") else frame
