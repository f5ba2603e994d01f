"""Parsing a column with the grammar of single names, run as seldom as possible.

Distinct names whose tokens have the same traits share a pattern. Each pattern is laid out once, as a template that
says which tokens make which text, and the templates are then filled for all names at once.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from byname import arrays
from byname.arrays import Flags, Ids, run_lengths, spread
from byname.distinct import gathered, numbered
from byname.errors import BynameError
from byname.names.grammar import lay_out
from byname.names.layout import spaced
from byname.names.marks import MARKED, restored
from byname.names.normalize import check_lengths
from byname.names.order import customs_of
from byname.names.single import check_field
from byname.names.vocabulary import FORMS, Tokens, tokenize_column
from byname.names.word_odds import MAX_ODDS, SEXES, odds_and_sex, table
from byname.names.words import Pattern, Trait, needs_frequencies, trait_of

_OWNERS = ("self", "father", "mother", "spouse", "child")
_FIELDS = ("given", "surname")
_ROLES = (
    *("given", "nickname", "reading"),
    *("surname", "birth", "married", "alias", "patronymic", "farm", "byname", "stem", "inferred"),
)
OWNER, FIELD, ROLE = pl.Enum(_OWNERS), pl.Enum(_FIELDS), pl.Enum(_ROLES)

# Up to this many words, looking up each is quicker than making a frame of the whole table.
FEW_WORDS = 1000
# The arithmetic on so many rows stays within a core's cache.
BATCH_ROWS = 16_384

_WRITTEN = ("given", "surname", "patronymic", "byname")
# What stands before a token in a text. The first, which no token holds, opens the text.
_GLUES = ("\0", "", " ", "-")
_ODDS_STEPS = 2 * MAX_ODDS + 1


class ParsedColumn(NamedTuple):
    """`cells` has a row for each row of the input; `pieces` has one for each piece."""

    cells: pl.DataFrame
    pieces: pl.DataFrame


class DistinctNames(NamedTuple):
    """A column's distinct names as they were `written` and as they are `parsed`, and each row's number among them."""

    written: pl.Series
    parsed: ParsedColumn
    numbers: pl.Series


class _Step(NamedTuple):
    """A token in a template. It is part of one of the `_WRITTEN` columns or, past them, of a piece."""

    column: int
    glue: int
    token: int
    form: int = 0
    owner: int = 0
    field: int = 0
    role: int = 0
    position: int = 0


def parse_column(
    cells: pl.Series, *, field: str | None = None, regions: pl.Series | None = None
) -> ParsedColumn:
    """Parse every cell as `parse_name` would; `regions` gives each cell's region.

    The result's `cells` are given, surname, patronymic, sex, suffix (the generation: "jr", "iii") and
    byname. Its `pieces` are cell, owner, field, role, position and text, in the order of the cells.
    """
    names = parse_distinct(cells, field=field, regions=regions)
    return ParsedColumn(gathered(names.parsed.cells, names.numbers), pieces_of_rows([names]))


def parse_distinct(cells: pl.Series, *, field: str | None, regions: pl.Series | None) -> DistinctNames:
    """`parse_column` for the distinct cells. A name counts once for each of the customs that it is read by."""
    check_field(field)
    if regions is not None and len(regions) != len(cells):
        raise BynameError(f"There are {len(cells)} names but {len(regions)} regions. Give one for each name.")
    written, numbers = _numbered_with_blank(cells)
    check_lengths(written)
    customs, custom_of_row = _customs(regions)
    custom = np.zeros(len(written), np.intp)
    if custom_of_row.any():
        pairs = custom_of_row * np.uint32(len(written)) + numbers.to_numpy()
        index = np.zeros(len(customs) * len(written), np.uint32)
        index[pairs] = 1
        met = index.nonzero()[0]
        index[met] = np.arange(len(met))
        custom, name = np.divmod(met, len(written))
        written, numbers = written.gather(name), pl.Series(index[pairs])
    names = written
    if len(marked := names.str.contains(MARKED).arg_true()):
        names = names.clone().scatter(marked, list(map(restored, names.gather(marked))))
    return DistinctNames(written, _parsed(names, field, customs, custom), numbers)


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


def _parsed(names: pl.Series, field: str | None, customs: list[frozenset[str]], custom: Ids) -> ParsedColumn:
    tokens = tokenize_column(names)
    traits, trait = _traits(tokens, field)
    lengths = np.bincount(tokens.name, minlength=len(names))
    starts = lengths.cumsum() - lengths
    samples, pattern = _alike(trait, starts, lengths, custom)
    templates = [
        _template(tuple(traits[at] for at in trait[start : start + length].tolist()), field, customs[number])
        for start, length, number in zip(
            *(one[samples].tolist() for one in (starts, lengths, custom)), strict=True
        )
    ]
    sizes = np.array([len(steps) for *_, steps in templates], np.intp)
    listed = np.array([step for *_, steps in templates for step in steps], np.intp)
    steps = dict(zip(_Step._fields, listed.reshape(-1, len(_Step._fields)).T.copy(), strict=True))

    step = spread((sizes.cumsum() - sizes)[pattern], sizes[pattern])
    name = np.arange(len(names)).repeat(sizes[pattern])
    places = tokens.places(starts[name] + steps["token"][step], steps["form"][step])
    opens: Flags = (steps["glue"] == 0)[step]
    texts, text = _glued(tokens.texts, places, steps["glue"][step], opens.nonzero()[0])
    name, step = name[opens], step[opens]

    column = steps["column"][step]
    is_piece = column == len(_WRITTEN)
    # The last of the texts is null.
    cell_texts = np.full((len(_WRITTEN) + 1, len(names)), len(texts) - 1, np.uint32)
    cell_texts[column, name] = text
    given, surname, patronymic, byname = (
        texts.gather(cell_texts[at]).alias(key) for at, key in enumerate(_WRITTEN)
    )
    sex, suffix = (
        pl.Series(key, [template[at] for template in templates], pl.String).gather(pattern)
        for at, key in enumerate(("sex", "suffix"))
    )
    step = step[is_piece]
    pieces = {"cell": pl.Series(name[is_piece], dtype=pl.UInt32)}
    pieces |= {key: labels.gather(steps[key][step]) for key, labels in _labels().items()}
    pieces |= {
        "position": pl.Series(steps["position"][step], dtype=pl.UInt8),
        "text": texts.gather(text[is_piece]),
    }
    return ParsedColumn(pl.DataFrame([given, surname, patronymic, sex, suffix, byname]), pl.DataFrame(pieces))


@cache
def _labels() -> dict[str, pl.Series]:
    kinds = {"owner": OWNER, "field": FIELD, "role": ROLE}
    return {key: kind.categories.cast(kind) for key, kind in kinds.items()}


def _alike(trait: Ids, starts: Ids, lengths: Ids, custom: Ids) -> tuple[Ids, Ids]:
    """One name of each pattern and custom, and each name's number among those."""
    number, fresh = custom.astype(np.int64), int(custom.max(initial=0)) + 1
    longer, at = lengths.nonzero()[0], 0
    # Token by token, the names that have one more get a new number for what they have had so far.
    while len(longer):
        pairs, places = arrays.numbered(arrays.pack(number[longer], trait[starts[longer] + at]))
        number[longer] = fresh + places
        fresh, at = fresh + len(pairs), at + 1
        longer = longer[lengths[longer] > at]
    sample = np.full(fresh, -1)
    sample[number] = np.arange(len(number))
    return sample[sample >= 0], ((sample >= 0).cumsum() - 1)[number]


@lru_cache(maxsize=4096)
def _template(
    pattern: Pattern, field: str | None, languages: frozenset[str]
) -> tuple[str | None, str | None, list[_Step]]:
    """The sex and the suffix that a pattern tells, and the steps that make its texts."""
    layout = lay_out(pattern, field, languages)
    steps = [
        _Step(column, _GLUES.index(glue) if at else 0, token)
        for column, tokens in enumerate(layout.written().values())
        for at, (glue, token) in enumerate(spaced(tokens, pattern))
    ]
    for owner, person in [("self", layout), *layout.relatives]:
        for slot in person.slots():
            piece = _OWNERS.index(owner), _FIELDS.index(slot.field), _ROLES.index(slot.role), slot.position
            steps += [
                _Step(len(_WRITTEN), _GLUES.index("") if at else 0, token, FORMS.index(slot.form), *piece)
                for at, token in enumerate(slot.tokens)
            ]
    return layout.sex, layout.generation, steps


def _glued(texts: pl.Series, places: Ids, glues: Ids, starts: Ids) -> tuple[pl.Series, Ids]:
    """The texts with those that several of them make, and a null; and the place of each run's text among them."""
    lengths, first = run_lengths(starts, len(places)), places[starts]
    longer = (lengths > 1).nonzero()[0]
    made = []
    if len(longer):
        parts = spread(starts[longer], lengths[longer])
        in_turn = np.stack([len(texts) + glues[parts], places[parts]], axis=1).ravel()[1:]
        whole = pl.concat([texts, pl.Series(_GLUES)], rechunk=True).gather(in_turn).str.join("")
        made = [whole.str.split(_GLUES[0])[0]]
        first[longer] = len(texts) + np.arange(len(longer))
    return pl.concat([texts, *made, texts.clear(1)], rechunk=True), first


def _traits(tokens: Tokens, field: str | None) -> tuple[list[Trait], Ids]:
    """The distinct traits, and the number of each token's."""
    asked: Ids = np.arange(len(tokens.name))
    if field is not None:
        asks = np.array(list(map(needs_frequencies, tokens.shapes)), bool)[tokens.sample]
        is_asking = (np.bincount(tokens.name, asks) > 0) & (np.bincount(tokens.name) > 1)
        asked = is_asking[tokens.name].nonzero()[0]
    packed = (tokens.sample * _ODDS_STEPS + MAX_ODDS) * len(SEXES)
    if len(asked):
        words, word = arrays.numbered(tokens.places(asked, FORMS.index("respelled")))
        packed[asked] += _odds_and_sexes(tokens.texts.gather(words))[word]
    numbers: dict[Trait, int] = {}
    codes = np.bincount(packed)
    for value in codes.nonzero()[0].tolist():
        rest, sex = divmod(value, len(SEXES))
        sample, odds = divmod(rest, _ODDS_STEPS)
        codes[value] = numbers.setdefault(trait_of(tokens.shapes[sample], odds - MAX_ODDS, sex), len(numbers))
    return list(numbers), codes[packed]


def usual_sexes(texts: pl.Series) -> pl.Series:
    """The sex of nearly all who bear each folded given name, or "" for a name of both sexes or unknown."""
    distinct, numbers = numbered(texts)
    return pl.Series(SEXES).gather(_odds_and_sexes(distinct) % len(SEXES)).gather(numbers)


def _odds_and_sexes(texts: pl.Series) -> Ids:
    """`odds_and_sex` for each text, as one number."""
    if len(texts) <= FEW_WORDS:
        return np.array([odds * len(SEXES) + sex for odds, sex in map(odds_and_sex, texts)], np.intp)
    known = _odds_table().filter(pl.col("text").is_in(texts.implode()))
    found = texts.to_frame("text").join(known, on="text", how="left", maintain_order="left")
    return (found["odds"] * len(SEXES) + found["sex"]).fill_null(0).to_numpy()


@cache
def _odds_table() -> pl.DataFrame:
    schema = {"text": pl.String(), "odds": pl.Int32(), "sex": pl.Int32()}
    return pl.read_csv(table(), separator="\t", has_header=False, schema=schema)
