"""Records as the entities of the Reconciliation Service API, version 0.2, and the answers to queries."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, product
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, Field, model_validator

from byname.errors import BynameError
from byname.names import parse_name
from byname.nets.pieces import check_sex
from byname.records.dates import parse_date
from byname.searching import Index
from byname.web import limits
from byname.web.workspace import Snapshot, address

PERSON = {"id": "person", "name": "Person"}
# The types that a query may ask for: ours, and a person's at schema.org and at Wikidata.
_TYPES = {PERSON["id"], "http://schema.org/person", "https://schema.org/person", "q5"}
# Every property can be given in a query and fetched. Each has its name, and the option of a search that it is.
PROPERTIES = {
    "given": ("Given names", "given"),
    "surname": ("Surname", "surname"),
    "born": ("Birth date or year", "born"),
    "died": ("Death date or year", "died"),
    "place": ("Place", "place"),
    "sex": ("Sex", "sex"),
    "father": ("Father", "father"),
    "mother": ("Mother", "mother"),
    "spouse": ("Spouse", "spouse"),
    "name": ("Name", "name"),
    "birth_year": ("Birth year", "born"),
    "birth_date": ("Birth date", "born"),
    "birth_place": ("Birth place", "place"),
    "death_year": ("Death year", "died"),
    "death_date": ("Death date", "died"),
    "death_place": ("Death place", "place"),
    "marriage_date": ("Marriage date", "marriage_date"),
    "marriage_place": ("Marriage place", "place"),
    "event_date": ("Event date", "event_date"),
    "event_place": ("Event place", "place"),
    "id": ("Id", "id"),
    "source": ("Source", "source"),
    "role": ("Role", "role"),
}
# The options that a search takes as further fields, and those that only narrow its results.
_FURTHER, _NARROWING = ("marriage_date", "event_date"), ("id", "source", "role")
# Several values of a property are alternatives. This many of their combinations are tried.
COMBINATIONS = 24
# A candidate is a match if it is at least this likely.
SURE = 0.95
# Rivals are looked for among this many, however few candidates are wanted.
RIVALS = 10
_GIVEN_NAMES = {"given name", "other given name", "nickname"}
_SURNAMES = {"surname", "other surname", "alias", "maiden name", "married name"}

Record = dict[str, Any]


class Reference(BaseModel):
    id: str
    name: str | None = None


Value = str | bool | int | float | Reference


class Property(BaseModel):
    pid: str
    v: Value | list[Value]

    def texts(self) -> list[str]:
        """A year from a spreadsheet may come as 1840.0."""
        values = self.v if isinstance(self.v, list) else [self.v]
        texts = (value.name or "" if isinstance(value, Reference) else str(value) for value in values)
        return [kept for text in texts if (kept := text.removesuffix(".0").strip()[: limits.TEXT_CHARACTERS])]


class Query(BaseModel):
    query: str | None = None
    type: str | list[str] | None = None
    type_strict: Literal["any", "should", "all"] | None = None
    limit: int = Field(5, ge=1)
    properties: list[Property] = []

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.query is None and not self.properties:
            raise ValueError("give a query or properties")
        return self

    def admits_people(self) -> bool:
        types = [self.type] if isinstance(self.type, str) else self.type or []
        fits = [one.lower() in _TYPES for one in types if one]
        return not fits or (all if self.type_strict == "all" else any)(fits)


def description(record: Record) -> str:
    def event(word: str, name: str) -> str:
        date, place = record[f"{name}_date"] or record.get(f"{name}_year"), record[f"{name}_place"]
        return " ".join([word, *[str(date)] * bool(date), *[f"in {place}"] * bool(place)]) * bool(
            date or place
        )

    relatives = [f"{who} {record[who]}" for who in ("father", "mother", "spouse") if record[who]]
    role = "" if record["role"] == "self" else f"as {record['role'].replace('_', ' ')}"
    parts = [
        role,
        event("in an entry of", "event") * bool(role),
        event("born", "birth"),
        event("died", "death"),
        *relatives,
        record["source"],
    ]
    return "; ".join(filter(None, parts))


def entity(record: Record) -> Record:
    identifier = address(record["source"], record["id"], record["role"])
    return {"id": identifier, "name": record["name"] or identifier, "description": description(record)}


def check_property(pid: str) -> str:
    if pid not in PROPERTIES:
        raise BynameError(f'"{pid}" is not a property. Use one of: {", ".join(PROPERTIES)}.')
    return pid


def values_of(record: Record, pid: str) -> list[str | int]:
    """What a record has for a property."""
    if pid in ("given", "surname"):
        values = [getattr(parse_name(record["name"] or ""), pid)]
    elif pid in ("born", "died"):
        event = "birth" if pid == "born" else "death"
        values = [record[f"{event}_date"] or record[f"{event}_year"]]
    elif pid == "place":
        values = [value for cell, value in record.items() if cell.endswith("_place")]
    else:
        values = (record[pid] or "").split("; ") if pid == "spouse" else [record[pid]]
    return list(dict.fromkeys(filter(None, values)))


def _is_readable(option: str, text: str) -> bool:
    """One cell that says "unknown" must not fail a whole column."""
    if option == "sex":
        with suppress(BynameError):
            return bool(check_sex(text))
        return False
    return option not in ("born", "died", *_FURTHER) or bool(parse_date(text))


def _known(query: Query) -> dict[str, list[str]]:
    """The values for each option of a search."""
    known: dict[str, list[str]] = {}
    for one in query.properties:
        option = PROPERTIES[check_property(one.pid)][1]
        known.setdefault(option, []).extend(text for text in one.texts() if _is_readable(option, text))
    return {option: list(dict.fromkeys(texts)) for option, texts in known.items() if texts}


class _Search(NamedTuple):
    """All that is asked besides the name. The names that have this in common are searched for together."""

    options: tuple[tuple[str, str], ...]
    # The cells that a record must have, each with its allowed texts.
    demanded: tuple[tuple[str, tuple[str, ...]], ...]
    top: int
    # A name in another script is read in more ways, and so would be those beside it.
    is_ascii: bool

    def results(self, index: Index, names: list[str]) -> Iterator[tuple[int, Record]]:
        """Each with the place of its name."""
        options: dict[str, Any] = dict(self.options)
        also = {field: options.pop(field) for field in _FURTHER if field in options}
        top = limits.RESULTS if self.demanded else self.top
        for first in range(0, len(names), step := limits.RESULTS // top):
            # In a list, a cell that holds no name finds nothing and is no error.
            found = index.search(names[first : first + step], **options, also=also, top=top, explain=True)
            found = found.filter(True, *(pl.col(cell).is_in(list(texts)) for cell, texts in self.demanded))
            for result in found.filter(pl.int_range(pl.len()).over("query_id") < self.top).to_dicts():
                yield first + int(result["query_id"]) - 1, result


def _limit(query: Query) -> int:
    return min(query.limit, limits.CANDIDATES)


def _searches(query: Query) -> Iterator[tuple[_Search, str]]:
    """A search and its name for each combination of the query's values."""
    known = _known(query)
    demanded = tuple((cell, tuple(known.pop(cell))) for cell in _NARROWING if cell in known)
    for values in islice(product(*known.values()), COMBINATIONS):
        options = dict(zip(known, values, strict=True))
        text, given, surname = (options.pop(part, None) for part in ("name", "given", "surname"))
        text = query.query or text or ""
        name = f"{given or text} /{surname or text}/" if given or surname else text
        search = _Search(tuple(options.items()), demanded, max(_limit(query), RIVALS), name.isascii())
        yield search, name[: limits.TEXT_CHARACTERS]


def _results(index: Index, queries: Mapping[str, Query]) -> dict[str, list[Record]]:
    """For each query, the records that any of its searches finds, best first."""
    asked, found = defaultdict(list), {key: list[Record]() for key in queries}
    for key, query in queries.items():
        for search, name in _searches(query):
            asked[search].append((key, name))
    for search, names in asked.items():
        for place, result in search.results(index, [name for _, name in names]):
            found[names[place][0]].append(result)
    return {key: _best(own, max(_limit(queries[key]), RIVALS)) for key, own in found.items()}


def _best(results: list[Record], top: int) -> list[Record]:
    """Each record once, at its best weight."""
    best: dict[int, Record] = {}
    for result in sorted(results, key=lambda result: -result["weight"]):
        best.setdefault(result["row"], result)
    return list(best.values())[:top]


def _is_sure(results: list[Record], size: int) -> bool:
    """Whether both names agree and the best record far outweighs its rivals, and the chance of being in none.

    Beforehand the person is taken to be as likely absent as present, and then equally likely any record.
    """
    agreed = {term["comparison"] for term in results[0]["terms"] if term["weight"] > 0}
    odds = np.exp2([result["weight"] for result in results])
    return bool(agreed & _GIVEN_NAMES and agreed & _SURNAMES) and bool(odds[0] / (odds.sum() + size) >= SURE)


def _candidate(result: Record, *, match: bool) -> Record:
    weights = Counter[str]()
    for term in result["terms"]:
        weights[term["comparison"].replace("'s", "").replace(" ", "_")] += term["weight"]
    features = [{"id": feature, "value": weight} for feature, weight in weights.items()]
    return entity(result) | {
        "type": [PERSON],
        "score": result["weight"],
        "features": features,
        "match": match,
    }


def candidates(snapshot: Snapshot, queries: Mapping[str, Query]) -> dict[str, list[Record]]:
    """For each query, best first. The score is the weight, in bits, and the features are its terms."""
    index, found, sought = snapshot.searchable(), {key: list[Record]() for key in queries}, {}
    for key, query in queries.items():
        if not query.admits_people():
            continue
        if record := snapshot.person(query.query or ""):
            found[key] = [entity(record) | {"type": [PERSON], "score": 100.0, "match": True}]
        else:
            sought[key] = query
    for key, results in _results(index, sought).items():
        for place, result in enumerate(results[: _limit(sought[key])]):
            found[key].append(_candidate(result, match=place == 0 and _is_sure(results, len(index))))
    return found
