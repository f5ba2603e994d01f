"""JSON Lines, and a JSON array of records."""

import json
import re
from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.records.layout import check_width

# A record may hold a list or an object or two. Nothing real goes near this depth.
MAX_NESTING = 32


def read_json(text: str, skip: int, source: str) -> pl.DataFrame:
    """A column for each key of the records."""
    lines = re.split(r"\r\n?|\n", text)[skip:]
    if text.lstrip().startswith("[") and not skip:
        rows = _records(text, f"{source}: the text")
    else:
        numbered = ((number, line) for number, line in enumerate(lines, skip + 1) if line.strip())
        rows = [row for number, line in numbered for row in _records(line, f"{source}: line {number}")]
    if not rows:
        raise BynameError(f"{source}: the file is empty. Check that it was saved whole.")
    keys = dict.fromkeys(key for row in rows for key in row)
    check_width(len(keys), source)
    try:
        return pl.DataFrame([_json_column(key, [row.get(key) for row in rows]) for key in keys])
    except UnicodeEncodeError:
        raise BynameError(f"{source}: a \\u escape is half of a character. Write the file again.") from None


def _records(text: str, where: str) -> list[dict[str, Any]]:
    """The one object in `text`, or those of its array."""
    try:
        value = json.loads(text)
        too_deep = text.count("[") + text.count("{") > MAX_NESTING and _depth(value) > MAX_NESTING
    except RecursionError:
        too_deep = True
    except ValueError:
        value, too_deep = None, False
    if too_deep:
        raise BynameError(f"{where} nests more than {MAX_NESTING} deep. Flatten it.")
    rows = value if isinstance(value, list) else [value]
    if not all(isinstance(row, dict) for row in rows):
        raise BynameError(
            f"{where} is not a JSON object or a list of them. "
            'Write one record a line, like {"name": "Ann Hale"}.'
        )
    return rows


def _depth(value: object) -> int:
    inner = list(value.values()) if isinstance(value, dict) else value
    return 1 + max(map(_depth, inner), default=0) if isinstance(inner, list) else 0


def _json_column(key: str, cells: list[Any]) -> pl.Series:
    """The values under one key, in their own type if they share one, and otherwise as text."""
    types = set(map(type, cells)) - {type(None)}
    if types == {int, float} and all(float(str(cell)) == cell for cell in cells if type(cell) is int):
        return pl.Series(key, cells, pl.Float64, strict=False)
    if len(types) == 1 and dict not in types:
        try:
            return pl.Series(key, cells)
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            pass
    texts = [
        cell if cell is None or type(cell) is str else json.dumps(cell, ensure_ascii=False) for cell in cells
    ]
    return pl.Series(key, texts, pl.String)
