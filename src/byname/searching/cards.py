"""What a result shows of each record, kept as bytes so that only the results are ever decoded."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain

import numpy as np
import polars as pl

from byname.arrays import Ids
from byname.distinct import numbered
from byname.nets.prepared import Arrays
from byname.records.schemas import PEOPLE
from byname.searching.sources import Source

COLUMNS = (
    *("id", "name", "sex", "birth_year", "birth_date", "birth_place", "death_year", "death_date", "death_place"),
    *("father", "mother", "spouse", "marriage_date", "marriage_place", "event_date", "event_place", "role"),
)  # fmt: skip
# These hardly repeat. The other columns keep each distinct text once.
_OWN = ("id", "name")
_YEARS = {column for column in COLUMNS if PEOPLE[column] != pl.String}
# An index of format 1 holds only the people that its entries are about.
_UNSAID = {"role": "self"}


def _smallest(numbers: Ids) -> Ids:
    return numbers.astype(np.min_scalar_type(numbers.max()))


def cards_of(people: pl.DataFrame) -> Arrays:
    """For each column that has any text: the `bytes`, where each text `starts`, and each record's `number`."""
    arrays = {}
    for column in COLUMNS:
        if (texts := people[column]).count():
            if column not in _OWN:
                texts, numbers = numbered(texts)
                arrays[f"{column}.number"] = _smallest(numbers.fill_null(len(texts)).to_numpy())
            sizes = texts.str.len_bytes().fill_null(0).to_numpy()
            arrays[f"{column}.starts"] = _smallest(np.r_[0, sizes, 0].cumsum())
            arrays[f"{column}.bytes"] = np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8)
    return arrays


def joined_cards(batches: Sequence[Arrays]) -> Arrays:
    """The cards of a source, from those of its batches."""
    if len(batches) == 1:
        return batches[0]
    arrays = {}
    for column in COLUMNS:
        if any(f"{column}.bytes" in cards for cards in batches):
            texts, starts, numbers = zip(*(_stored(cards, column) for cards in batches), strict=True)
            arrays[f"{column}.bytes"] = np.concatenate(texts)
            end = len(arrays[f"{column}.bytes"])
            # An own column's texts are its rows, and the empty text comes only after the last.
            kept = [own[: -2 if column in _OWN else -1] for own in starts]
            arrays[f"{column}.starts"] = _running([*kept, np.zeros(2, np.uint8)], map(len, texts), end)
            if column not in _OWN:
                arrays[f"{column}.number"] = _running(numbers, map(len, kept), sum(map(len, kept)))
    return arrays


def _running(parts: Sequence[Ids], sizes: Iterable[int], total: int) -> Ids:
    """The parts as one, each raised by the `sizes` of those before it."""
    dtype = np.min_scalar_type(total)
    raised = zip(parts, accumulate(sizes, initial=0), strict=False)
    return np.concatenate([part.astype(dtype, copy=False) + dtype.type(before) for part, before in raised])


def _stored(cards: Arrays, column: str) -> tuple[Ids, Ids, Ids]:
    """A column's bytes, starts and numbers; those of empty cells if the cards lack it."""
    size = len(cards["id.starts"]) - 2
    return (
        cards.get(f"{column}.bytes", np.zeros(0, np.uint8)),
        cards.get(f"{column}.starts", np.zeros(2 + size * (column in _OWN), np.uint8)),
        cards.get(f"{column}.number", np.zeros(size, np.uint8)),
    )


def _cells(cards: Arrays, column: str, rows: Ids) -> list[str | None]:
    if f"{column}.bytes" not in cards:
        return [_UNSAID.get(column)] * len(rows)
    starts, text = cards[f"{column}.starts"], cards[f"{column}.bytes"].data
    rows = rows if column in _OWN else cards[f"{column}.number"].take(rows)
    spans = zip(starts.take(rows).tolist(), starts[1:].take(rows).tolist(), strict=True)
    return [str(text[first:end], "utf-8", "replace") or None for first, end in spans]


@lru_cache(maxsize=256)
def _empty(column: str, size: int) -> pl.Series:
    return pl.Series(column, [_UNSAID.get(column)], PEOPLE[column]).new_from_index(0, size)


def _text_columns(cells: Mapping[str, list[str | None]]) -> dict[str, pl.Series]:
    """Columns of one length. Making a series costs several times more than slicing one."""
    whole = pl.Series(list(chain.from_iterable(cells.values())), dtype=pl.String)
    size = len(whole) // len(cells)
    return {name: whole.slice(at * size, size).alias(name) for at, name in enumerate(cells)}


class Cards:
    """Those of each of the `sources`, whose rows follow one another."""

    def __init__(self, sources: Sequence[Source], each: Sequence[Arrays]) -> None:
        self.each, self._names = each, [source.name for source in sources]
        self._firsts = np.array([0, *(source.records for source in sources)]).cumsum()
        self._filled = [column for column in COLUMNS if any(f"{column}.bytes" in cards for cards in each)]

    def _sources_of(self, rows: Ids) -> Ids:
        return self._firsts[1:].searchsorted(rows, "right")

    def _read(self, columns: Sequence[str], rows: Ids) -> dict[str, list[str | None]]:
        if len(self.each) == 1:
            return {column: _cells(self.each[0], column, rows) for column in columns}
        sources, cells = self._sources_of(rows), np.empty((len(columns), len(rows)), object)
        for source in set(sources.tolist()):
            places = (sources == source).nonzero()[0]
            own = rows.take(places) - self._firsts[source]
            cells[:, places] = [_cells(self.each[source], column, own) for column in columns]
        return dict(zip(columns, cells.tolist(), strict=True))

    def cells(self, column: str, rows: Ids) -> list[str | None]:
        return self._read([column], rows)[column]

    def columns(self, rows: Ids, more: Mapping[str, list[str | None]]) -> dict[str, pl.Series]:
        """The `source` and the `COLUMNS` of these rows, and `more` columns of text."""
        texts = self._read(self._filled, rows)
        columns = {column: _empty(column, len(rows)).clone() for column in COLUMNS if column not in texts}
        for column in _YEARS & texts.keys():
            years = [cell and int(cell) for cell in texts.pop(column)]
            columns[column] = pl.Series(column, years, PEOPLE[column])
        texts["source"] = [self._names[source] for source in self._sources_of(rows).tolist()]
        return columns | _text_columns({**texts, **more})
