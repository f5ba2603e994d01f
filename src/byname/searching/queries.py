"""What is asked: a name as typed with what else is known of the person, or each record of a file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Ids, distinct, find
from byname.errors import BynameError
from byname.evidence.collection import Source
from byname.evidence.comparisons.generation import GENERATIONS, generation_fields
from byname.evidence.comparisons.life import fields_from_dates
from byname.evidence.comparisons.names import name_fields
from byname.evidence.comparisons.places import ANY_PLACE
from byname.evidence.comparisons.sex import sex_fields
from byname.evidence.forms import ROLES, Pieces
from byname.evidence.name_levels import NAMES
from byname.evidence.profiles import Fields, Profiles, Vocabularies
from byname.evidence.surnames import ANYONES, AT_DEATH, OWN, every_surname
from byname.evidence.values import Values
from byname.evidence.view import SEXES
from byname.evidence.years import DAYS_A_YEAR, EARLIEST, LATEST
from byname.names import Name, Piece, parse_name
from byname.names.scripts import script_of
from byname.nets.model import FIELDS
from byname.nets.pieces import check_sex
from byname.nets.spellings import MAX_TEXT
from byname.places import Place, resolve
from byname.records import Records, read
from byname.records.dates import parse_date
from byname.searching.bearers import DERIVED

OWN_NAMES = {*FIELDS, "married surname"}


class Word(NamedTuple):
    """A piece of a name that is asked for."""

    text: str
    # As it was typed, if that was in another script, which may have several Latin spellings.
    native: str = ""


class Queries(NamedTuple):
    """Some queries as profiles, like any records."""

    profiles: Profiles
    # What the numbers in the profiles stand for: in each field of a name, and in the others.
    words: Mapping[str, list[Word]]
    vocabularies: Vocabularies
    ids: list[str]
    typed: list[str | None]
    regions: list[str | None]
    # Which are a lone word, that may be a given name or a surname.
    lone: Flags
    # The relatives who are named by one word, which stands in both of their fields.
    lone_relatives: tuple[str, ...] = ()

    def part(self, rows: slice) -> "Queries":
        """Some of them, with only their own words."""
        profiles = self.profiles.take(np.arange(len(self.ids))[rows])
        used = {field: words_used(profiles.values.values(), field) for field in FIELDS}
        moved = {field: find(used[field], np.arange(len(self.words[field]))) for field in FIELDS}
        return self._replace(
            profiles=Profiles.of(profiles.size, profiles.values | profiles.traits).with_numbers(moved),
            words={field: [self.words[field][at] for at in used[field].tolist()] for field in FIELDS},
            ids=self.ids[rows],
            typed=self.typed[rows],
            regions=self.regions[rows],
            lone=self.lone[rows],
        )


def words_used(fields: Iterable[Values], vocabulary: str) -> Ids:
    terms = (forms.parts.ravel() for forms in fields if forms.vocabulary == vocabulary)
    return distinct(np.concatenate([[-1], *terms]))[1:]


def sought_names(profiles: Profiles) -> dict[str, Values]:
    """The forms under which each person is looked for, by field."""
    both = {"given": profiles.values.get("given"), "surname": every_surname(profiles)}
    return {field: forms for field, forms in both.items() if forms is not None}


def record_queries(records: Records) -> Queries:
    people, own = records.mentions[records.chosen], records.pieces.filter(owner="self")
    only = own.filter(pl.col("row").is_unique(), pl.col("role").is_in(FIELDS))["row"]
    whole = not records.columns.keys() & set(FIELDS) and "name" in records.columns
    ids, typed, regions = (people[column].to_list() for column in ("id", "name", "region"))
    lone = np.isin(np.arange(len(records)), only) & whole
    profiles, vocabularies = Source.of(records, searching=True)
    words = {field: list(map(Word, vocabularies.get(field, []))) for field in FIELDS}
    return Queries(profiles, words, vocabularies, ids, typed, regions, lone)


def _days(date: int | str, tolerance: float | None) -> tuple[int, int]:
    if (days := parse_date(str(date).removesuffix(".0"))) is None:
        raise BynameError(f'"{date}" is not a date. Give a year such as 1840, or a date such as 3 May 1840.')
    margin = round((tolerance or 0) * DAYS_A_YEAR)
    return (
        EARLIEST if days.start is None else days.start - margin,
        LATEST if days.end is None else days.end + margin,
    )


def _is_lone(text: str, name: Name) -> bool:
    is_bare = not (name.titles or name.generation or name.relatives or set(text) & set("/,"))
    return is_bare and len(name.pieces) == 1 and name.pieces[0].role in FIELDS


def _is_one_word(text: str) -> bool:
    return len(text.split()) == 1 and "/" not in text


def _pieces(name: Name, relatives: Mapping[str, list[Piece]]) -> Iterator[tuple[str, Piece]]:
    """Each piece with its owner. The `relatives` replace those whom the name itself tells of."""
    yield from (("self", piece) for piece in name.pieces)
    for owner, relative in name.relatives:
        yield from ((owner, piece) for piece in relative.pieces if owner not in relatives)
        # "Mrs. John Smith" is to be found as a Smith.
        if owner == "spouse" and not name.surname:
            yield from (("self", p._replace(role="married")) for p in relative.pieces if p.field == "surname")
    yield from ((owner, piece) for owner, pieces in relatives.items() for piece in pieces)


def _word(piece: Piece) -> Word:
    is_native = not piece.written.isascii() and ROLES[piece.role] not in DERIVED and script_of(piece.written)
    return Word(piece.text[:MAX_TEXT], piece.written if is_native else "")


def _names(each: Sequence[list[tuple[str, Piece]]], standing: Ids) -> tuple[Fields, dict[str, list[Word]]]:
    """The fields that `comparisons.names` makes of these pieces, and their words."""
    numbers: dict[str, dict[Word, int]] = {field: {} for field in FIELDS}
    listed = defaultdict(list)
    for row, own in enumerate(each):
        for owner, piece in sorted(own, key=lambda owned: owned[1].position):
            term = numbers[piece.field].setdefault(_word(piece), len(numbers[piece.field]))
            listed[owner, piece.field].append((row, 0, ROLES[piece.role], piece.position, term))
    pieces = {key: Pieces(*np.array(lines, np.int32).T) for key, lines in listed.items()}
    return name_fields(pieces, len(each), standing), {field: list(own) for field, own in numbers.items()}


def _dates(size: int, dates: Mapping[str, Any], tolerance: float | None) -> Fields:
    if tolerance is not None and not 0 <= tolerance <= 1000:
        raise BynameError(f"A tolerance of {tolerance} years cannot be used. Give one such as 5.")
    fields = {
        field: Values.of(size, np.arange(size), [np.full(size, day) for day in _days(date, tolerance)])
        for field, date in dates.items()
        if date
    }
    return {**fields, **fields_from_dates(size, fields)} if fields else {}


def typed_queries(
    texts: Sequence[str],
    *,
    born: int | str | None = None,
    died: int | str | None = None,
    tolerance: float | None = None,
    place: str | None = None,
    sex: str | None = None,
    father: str | None = None,
    mother: str | None = None,
    spouse: str | None = None,
) -> Queries:
    """The names, each with all else that was typed. The comparisons make the fields, without the cost of a table."""
    size, where, sex = len(texts), resolve(place) if place else Place(), check_sex(sex)
    names = [parse_name(text, region=where.region) for text in texts]
    sexes = [sex or name.sex for name in names]
    told = {
        owner: text for owner, text in {"father": father, "mother": mother, "spouse": spouse}.items() if text
    }
    either = tuple(owner for owner, text in told.items() if _is_one_word(text))
    relatives = {
        owner: [
            piece
            for field in (FIELDS if owner in either else [None])
            for piece in parse_name(text, field=field).pieces
        ]
        for owner, text in told.items()
    }
    # A woman is looked for under either of her surnames.
    either_surname = AT_DEATH if died and not born else ANYONES
    standing = np.array([OWN if own == "M" else either_surname for own in sexes], np.uint8)
    fields, words = _names([list(_pieces(name, relatives)) for name in names], standing)
    fields |= _dates(size, {"birth date": born, "death date": died}, tolerance)
    if where.key:
        fields[ANY_PLACE.key] = Values.of(size, np.arange(size), [np.zeros(size, int)], vocabulary="place")
    if any(sexes):
        fields |= sex_fields(np.array([SEXES.index(own) if own else -1 for own in sexes]))
    if any(name.generation for name in names):
        fields |= generation_fields(np.array([GENERATIONS.get(name.generation or "", -1) for name in names]))
    return Queries(
        Profiles.of(size, fields),
        words,
        {"place": pl.Series([where.key])} if where.key else {},
        ids=list(map(str, range(1, size + 1))),
        typed=list(texts),
        regions=[where.region] * size,
        lone=np.array([*map(_is_lone, texts, names)]),
        lone_relatives=either,
    )


def with_fields(queries: Queries, values: Mapping[str, str]) -> Queries:
    """Typed queries, with what a table of them would add that had these further `values` in each row."""
    table = read(pl.DataFrame({"name": queries.typed}, {"name": pl.String}), values=values, name="queries")
    (more, vocabularies), typed = Source.of(table, searching=True), queries.profiles
    if "place" in vocabularies and "place" in queries.vocabularies:
        raise BynameError("A place is given twice. Give it either as the place, or under its own field.")
    fields: Fields = {key: own for key, own in more.values.items() if key not in NAMES}
    fields |= more.traits | typed.values | typed.traits
    return queries._replace(
        profiles=Profiles.of(typed.size, fields), vocabularies={**vocabularies, **queries.vocabularies}
    )
