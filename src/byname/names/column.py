"""Parsing a column with the grammar of single names, run as seldom as possible.

Its distinct names are cut into tokens (`vocabulary`) and sorted into `patterns`. Each pattern is laid out once, and
the `templates` are then filled for all names at once.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, spread
from byname.distinct import gathered, numbered
from byname.errors import BynameError
from byname.names.customs import Customs, customs_of
from byname.names.marks import MARKED, restored
from byname.names.normalize import check_lengths
from byname.names.patterns import odds_and_sexes, patterns_of
from byname.names.single import check_field
from byname.names.templates import filled, template_of
from byname.names.vocabulary import tokenize_column
from byname.names.word_odds import SEXES

# The arithmetic on so many rows stays within a core's cache.
BATCH_ROWS = 16_384


class ParsedColumn(NamedTuple):
    """`cells` has a row for each row of the input; `pieces` has one for each piece."""

    cells: pl.DataFrame
    pieces: pl.DataFrame


class DistinctNames(NamedTuple):
    """A column's distinct names as they were `written` and as they are `parsed`, and each row's number among them."""

    written: pl.Series
    parsed: ParsedColumn
    numbers: pl.Series


def parse_column(
    cells: pl.Series, *, field: str | None = None, regions: pl.Series | None = None
) -> ParsedColumn:
    """Parse every cell as `parse_name` would; `regions` gives each cell's region.

    The result's `cells` are given, surname, patronymic, sex, suffix (the generation: "jr", "iii") and
    byname. Its `pieces` are cell, owner, field, role, position and text, in the order of the cells.
    """
    names = parse_distinct(cells, field=field, regions=regions)
    return ParsedColumn(gathered(names.parsed.cells, names.numbers), pieces_of_rows([names]))


def parse_distinct(
    cells: pl.Series, *, field: str | None, regions: pl.Series | None, shared: Customs = frozenset()
) -> DistinctNames:
    """`parse_column` for the distinct cells. A name counts once for each of the customs that it is read by.

    The `shared` customs hold for all cells, beside those of their regions.
    """
    check_field(field)
    if regions is not None and len(regions) != len(cells):
        raise BynameError(f"There are {len(cells)} names but {len(regions)} regions. Give one for each name.")
    written, numbers = _numbered_with_blank(cells)
    check_lengths(written)
    customs, custom_of_row = _customs(regions)
    custom: Ids = np.zeros(len(written), np.intp)
    if custom_of_row.any():
        name, custom, numbers = _with_each_custom(numbers, len(written), custom_of_row, len(customs))
        written = written.gather(name)
    names = written
    if len(marked := names.str.contains(MARKED).arg_true()):
        names = names.clone().scatter(marked, list(map(restored, names.gather(marked))))
    tokens = tokenize_column(names)
    patterns = patterns_of(tokens, field, custom)
    templates = [
        template_of(pattern, field, customs[number] | shared) for pattern, number in patterns.distinct
    ]
    return DistinctNames(written, ParsedColumn(*filled(templates, patterns.of_name, tokens)), numbers)


def _with_each_custom(name: pl.Series, names: int, custom: Ids, customs: int) -> tuple[Ids, Ids, pl.Series]:
    """The distinct pairs of the rows' `name` and `custom`, and each row's number among them."""
    pairs = custom * np.uint32(names) + name.to_numpy()
    number = np.zeros(customs * names, np.uint32)
    number[pairs] = 1
    met = number.nonzero()[0]
    number[met] = np.arange(len(met))
    return met % names, met // names, pl.Series(number[pairs])


def pieces_of_rows(columns: list[DistinctNames]) -> pl.DataFrame:
    """The pieces of each row's names, row by row. Within a row they stand in the order of the `columns`."""
    every = pl.concat([names.parsed.pieces for names in columns], rechunk=True)
    sizes = [
        np.bincount(pieces["cell"].to_numpy(), minlength=len(written)) for written, (_, pieces), _ in columns
    ]
    counts = np.concatenate(sizes)
    firsts, offsets = counts.cumsum() - counts, np.cumsum([0, *map(len, sizes[:-1])])
    rows, places = [np.zeros(0, np.uint32)], [np.zeros(0, np.uint32)]
    for start in range(0, len(columns[0].numbers), BATCH_ROWS):
        name = (
            np.stack([names.numbers.slice(start, BATCH_ROWS).to_numpy() for names in columns], axis=1)
            + offsets
        )
        count = counts[name]
        rows.append(np.arange(start, start + len(name), dtype=np.uint32).repeat(sum(count.T)))
        places.append(spread(firsts[name].ravel(), count.ravel()).astype(np.uint32))
    return every.drop("cell")[np.concatenate(places)].insert_column(
        0, pl.Series("cell", np.concatenate(rows))
    )


def _numbered_with_blank(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """`numbered`, with "" for null."""
    texts, numbers = numbered(cells)
    if not numbers.has_nulls():
        return texts, numbers
    return pl.concat([texts, pl.Series([""])], rechunk=True), numbers.fill_null(len(texts))


def _customs(regions: pl.Series | None) -> tuple[list[frozenset[str]], Ids]:
    """The different customs of the regions, which are few, and each row's index among them."""
    if regions is None:
        return [frozenset()], np.zeros(0, np.uint8)
    texts, numbers = _numbered_with_blank(regions)
    found: dict[frozenset[str], int] = {frozenset(): 0}
    indexes = [found.setdefault(customs_of(region), len(found)) for region in texts]
    return list(found), np.array(indexes, np.uint8)[numbers.to_numpy()]


def usual_sexes(texts: pl.Series) -> pl.Series:
    """The sex of nearly all who bear each folded given name, or "" for a name of both sexes or unknown."""
    distinct, numbers = numbered(texts)
    return pl.Series(SEXES).gather(odds_and_sexes(distinct) % len(SEXES)).gather(numbers)
