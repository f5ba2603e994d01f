"""All that the files say of a record: its facts, other names, relatives, entry, household and cells."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from byname.arrays import spread
from byname.records import Records
from byname.records.cells import as_text

Json = dict[str, Any]
Key = tuple[str, str, str]
# An institution is one household of hundreds.
HOUSEHOLD = 60
UNREAD_CELLS = 12
# Pieces in these roles make up the name that is shown, or were worked out from it.
_SHOWN_ROLES = ["given", "surname", "patronymic", "farm", "byname", "inferred"]
_OTHER_NAMES = {"nickname": "nickname", "alias": "alias", "birth": "maiden name", "married": "married name"}
_BRIEF = ("source", "id", "role", "name", "sex", "event", "year")
_FACT = ("kind", "date", "year", "place", "value", "spouse")


class _Lookup:
    """The rows of a table by a number that each has. Filtering would go through all of them for every request."""

    def __init__(self, table: pl.DataFrame, keys: pl.Series) -> None:
        order = keys.to_numpy().argsort(kind="stable")
        self._table, self._order, self._keys = table, order, keys.to_numpy().take(order)

    def rows(self, keys: ArrayLike) -> list[tuple[Any, ...]]:
        wanted = np.unique(np.asarray(keys, self._keys.dtype))
        first, end = (self._keys.searchsorted(wanted, side) for side in ("left", "right"))
        return _rows(self._table, self._order.take(spread(first, end - first)).tolist())


def _rows(table: pl.DataFrame, rows: Sequence[int]) -> list[tuple[Any, ...]]:
    return [table.row(row) for row in rows]


class _Lookups:
    def __init__(self, records: Records) -> None:
        mentions, facts = records.mentions, records.facts.filter(pl.col("kind") != "uid")
        names = records.names.filter(~pl.col("role").is_in(["stem", "reading"]))
        principals = mentions.select("entry", "name").filter(mentions["principal"])
        facts = facts.with_columns(spouse=mentions["name"].gather(facts["other"]))
        self.briefs, self.entries = mentions.select(_BRIEF), mentions.select("entry", "principal")
        self.keys = _Lookup(mentions.select("source", "id", "role").with_row_index(), mentions["id"].hash())
        self.facts = _Lookup(facts.select("mention", *_FACT), facts["mention"])
        self.names = _Lookup(names.select("mention", "name", "role", "text"), names["mention"])
        self.ties = _Lookup(records.ties.select("mention", "other", "relation"), records.ties["mention"])
        self.principals = _Lookup(principals, principals["entry"])


_LOOKUPS: WeakKeyDictionary[Records, _Lookups] = WeakKeyDictionary()


def _lookups(records: Records) -> _Lookups:
    return _LOOKUPS.get(records) or _LOOKUPS.setdefault(records, _Lookups(records))


def mentions_at(records: Records, keys: Sequence[Key]) -> list[int | None]:
    """The number of the mention with each `(source, id, role)`."""
    near = _lookups(records).keys.rows(pl.Series([key[1] for key in keys], dtype=pl.String).hash())
    numbers = {tuple(key): number for number, *key in near}
    return [numbers.get(key) for key in keys]


def briefs(records: Records, mentions: Sequence[int]) -> list[Json]:
    """Enough of each mention to name it, and to open it."""
    return [dict(zip(_BRIEF, row, strict=True)) for row in _rows(_lookups(records).briefs, mentions)]


def _other_names(pieces: Sequence[tuple[Any, ...]]) -> list[Json]:
    """`kind, text` of the names that the one shown leaves out, from one mention's folded pieces."""
    shown, names = min(name for _, name, *_ in pieces), defaultdict(list)
    for _, name, role, text in pieces:
        if role not in _SHOWN_ROLES or name > shown:
            names[name, _OTHER_NAMES.get(role, "other name")].append(text)
    kinds = Counter(name for name, _ in names)
    # A further name that is only a married name or an alias has borrowed the given names.
    own = [
        (kind, " ".join(texts))
        for (name, kind), texts in names.items()
        if kind != "other name" or kinds[name] == 1
    ]
    return [{"kind": kind, "text": text.title()} for kind, text in dict.fromkeys(own)]


def described(records: Records, mentions: Sequence[int]) -> list[Json]:
    """`briefs`, with the `facts`, `other_names` and `relatives` of each, and whom its entry is `about`."""
    mentions, lookups = list(mentions), _lookups(records)
    found: dict[int, Json] = {
        mention: brief | {"facts": [], "other_names": [], "relatives": [], "about": None}
        for mention, brief in zip(mentions, briefs(records, mentions), strict=True)
    }
    for mention, *fact in lookups.facts.rows(mentions):
        found[mention]["facts"].append(dict(zip(_FACT, fact, strict=True)))
    for mention, pieces in groupby(lookups.names.rows(mentions), itemgetter(0)):
        found[mention]["other_names"] = _other_names(list(pieces))
    for mention, other, relation in lookups.ties.rows(mentions):
        found[mention]["relatives"].append(briefs(records, [other])[0] | {"relation": relation})
    for mention, (entry, principal) in zip(mentions, _rows(lookups.entries, mentions), strict=True):
        if not principal and (principals := lookups.principals.rows([entry])):
            found[mention]["about"] = " and ".join(name for _, name in principals if name)
    return [found[mention] for mention in mentions]


def cells_of(records: Records, mention: int) -> dict[str, str]:
    """The cells of a table's row, as they were typed. A tree has none."""
    entry, event = records.mentions.select("entry", "event").row(mention)
    row = [] if event == "tree" else records.table.slice(entry, 1).get_columns()
    return {cell.name: text for cell in row if (text := as_text(cell)[0]) and text.strip()}


def unread_cells(records: Records, mention: int) -> dict[str, str]:
    """The first few of those that were not read as any field."""
    cells = cells_of(records, mention).items()
    return dict([cell for cell in cells if cell[0] in records.unread][:UNREAD_CELLS])


def company(records: Records, mention: int) -> Json:
    """The others of the mention's `entry`, and everyone of its `household`."""
    everyone = records.mentions.with_row_index("mention")
    entry, household, year = everyone.select("entry", "household", "year").row(mention)
    others = everyone.filter(pl.col("mention") != mention, entry=entry)["mention"]
    housed = everyone.clear() if household is None else everyone.filter("principal", household=household)
    housed = housed.filter(pl.col("year").eq_missing(year))
    nearest = housed.bottom_k(HOUSEHOLD, by=(pl.col("mention").cast(pl.Int64) - mention).abs())["mention"]
    return {
        "entry": briefs(records, others.to_list()),
        "household": described(records, nearest.sort().to_list()) if len(nearest) > 1 else [],
    }
