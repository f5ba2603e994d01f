"""FreeREG's files: a preamble that names the register and the code page, then rows without a header."""

import codecs
import re
from functools import cache
from typing import NamedTuple

from byname.data import rows

_REGISTERS = ("BA", "MA", "BU")
_FIRST_CELL = re.compile(r"[+#](?:INFO|NAME)", re.IGNORECASE)


class Preamble(NamedTuple):
    """The `last` row above the entries, the entries' `headers`, and the `fields` of FreeREG's own headers."""

    last: int
    headers: list[str]
    fields: dict[str, str]


@cache
def _table() -> list[list[str]]:
    return rows("records/freereg.tsv")


def find_preamble(head: list[list[str]]) -> Preamble | None:
    """The preamble among the rows at the top of a file, if it is FreeREG's."""
    firsts = [row[0].strip() if row else "" for row in head]
    start = next((at for at, cell in enumerate(firsts) if _FIRST_CELL.match(cell)), None)
    if start is None or (register := "".join(head[start][4:5]).strip().upper()[:2]) not in _REGISTERS:
        return None
    # A title has a cell or two; an entry has at least its county, its place and a date or a name.
    wide = (at for at in range(start, len(head)) if sum(bool(cell.strip()) for cell in head[at]) > 2)
    below = next((at for at in wide if not firsts[at].startswith(("+", "#"))), len(head))
    fields = {name: field for name, field, *_ in _table()}
    if below < len(head) and sum(cell.strip().lower() in fields for cell in head[below]) > 2:
        return Preamble(below, [cell.strip().lower() for cell in head[below]], fields)
    places = {name: columns[_REGISTERS.index(register)] for name, _, *columns in _table()}
    headers = sorted((name for name in places if places[name]), key=lambda name: int(places[name]))
    return Preamble(below - 1, headers, fields)


def declared_encoding(data: bytes) -> str | None:
    """The code page in the sixth cell of the first line, if the file is FreeREG's."""
    cells = re.split(
        r"[,;\t]", re.split(r"[\r\n]", data[:1000].decode("ascii", "replace"))[0].replace('"', "")
    )
    if len(cells) < 6 or not _FIRST_CELL.match(cells[0]):
        return None
    try:
        name = codecs.lookup(cells[5].strip()).name
    except (LookupError, ValueError):
        return None
    return name if name.startswith(("cp", "iso", "mac")) else None
