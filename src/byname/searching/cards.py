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
    starts, text = cards[f"{column}.starts"], cards[f"{column}.bytes"].data
    rows = rows if column in _OWN else cards[f"{column}.number"][rows]
    spans = zip(starts[rows].tolist(), starts[1:][rows].tolist(), strict=True)
    return [str(text[first:end], "utf-8", "replace") or None for first, end in spans]


@lru_cache(maxsize=256)
def _empty(column: str, size: int) -> pl.Series:
    return pl.Series(column, [_UNSAID.get(column)], PEOPLE[column]).new_from_index(0, size)


def _text_columns(cells: Mapping[str, list[str | None]]) -> dict[str, pl.Series]:
    """Columns of one length. Making a series costs several times more than slicing one."""
    whole = pl.Series(list(chain.from_iterable(cells.values())), dtype=pl.String)
    size = len(whole) // len(cells)
    return {name: whole.slice(at * size, size).alias(name) for at, name in enumerate(cells)}


def shown(
    cards: Sequence[Arrays], source: Ids, rows: Ids, more: Mapping[str, list[str | None]]
) -> dict[str, pl.Series]:
    """The `COLUMNS` for these rows, each counted within its `source`, and `more` columns of text."""
    parts = [(cards[number], (source == number).nonzero()[0]) for number in set(source.tolist())]
    columns, texts = {}, dict(more)
    for column in COLUMNS:
        if not (filled := [(own, places) for own, places in parts if f"{column}.bytes" in own]):
            columns[column] = _empty(column, len(rows)).clone()
            continue
        if len(parts) == 1:
            cells = _cells(parts[0][0], column, rows)
        else:
            mixed = np.full(len(rows), _UNSAID.get(column), object)
            for own, places in filled:
                mixed[places] = _cells(own, column, rows[places])
            cells = mixed.tolist()
        if column in _YEARS:
            columns[column] = pl.Series(column, [cell and int(cell) for cell in cells], PEOPLE[column])
        else:
            texts[column] = cells
    return columns | _text_columns(texts)
