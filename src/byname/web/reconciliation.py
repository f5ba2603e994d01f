"""Records as the entities of the Reconciliation Service API, version 0.2, and the answer to one query."""

from collections import Counter
from contextlib import suppress
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from byname.errors import BynameError
from byname.nets.pieces import check_sex
from byname.records.dates import parse_date
from byname.web import limits
from byname.web.workspace import Shelf, address

PERSON = {"id": "person", "name": "Person"}
# What a query may say besides the name. All but the first two are options of a search.
PROPERTIES = {
    "given": "Given names",
    "surname": "Surname",
    "born": "Birth date or year",
    "died": "Death date or year",
    "place": "Place",
    "sex": "Sex",
    "father": "Father",
    "mother": "Mother",
    "spouse": "Spouse",
}
# A candidate is a match if it is at least this likely.
SURE = 0.95
# Rivals are looked for among this many, however few candidates are wanted.
RIVALS = 10

Record = dict[str, Any]


class Reference(BaseModel):
    id: str
    name: str | None = None


Value = str | bool | int | float | Reference


class Property(BaseModel):
    pid: str
    v: Value | list[Value]

    def text(self) -> str:
        """The first value. A year from a spreadsheet may come as 1840.0."""
        value = next(iter(self.v), "") if isinstance(self.v, list) else self.v
        if isinstance(value, Reference):
            return value.name or ""
        return str(value).removesuffix(".0").strip()[: limits.TEXT_CHARACTERS]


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


def description(record: Record) -> str:
    def event(word: str, name: str) -> str:
        date, place = record[f"{name}_date"] or record.get(f"{name}_year"), record[f"{name}_place"]
        return " ".join([word, *[str(date)] * bool(date), *[f"in {place}"] * bool(place)]) * bool(
            date or place
        )

    relatives = [f"{who} {record[who]}" for who in ("father", "mother", "spouse") if record[who]]
    parts = [event("born", "birth"), event("died", "death"), *relatives, record["source"]]
    return "; ".join(filter(None, parts))


def entity(record: Record) -> Record:
    identifier = address(record["source"], record["id"])
    return {"id": identifier, "name": record["name"] or identifier, "description": description(record)}


def _known(query: Query) -> dict[str, str]:
    """The properties that can be read. One cell that says "unknown" must not fail a whole column."""
    for one in query.properties:
        if one.pid not in PROPERTIES:
            raise BynameError(f'"{one.pid}" is not a property. Use one of: {", ".join(PROPERTIES)}.')
    known = {one.pid: text for one in query.properties if (text := one.text())}
    readable = {pid: text for pid, text in known.items() if pid != "sex"}
    with suppress(BynameError):
        readable["sex"] = check_sex(known.get("sex")) or ""
    return {pid: text for pid, text in readable.items() if pid not in ("born", "died") or parse_date(text)}


def _is_sure(results: list[Record], size: int) -> bool:
    """Whether both names agree and the best record far outweighs its rivals, and the chance of being in none.

    Beforehand the person is taken to be as likely absent as present, and then equally likely any record.
    """
    agreed = {term["comparison"] for term in results[0]["terms"] if term["weight"] > 0}
    odds = np.exp2([result["weight"] for result in results])
    return {"given name", "surname"} <= agreed and bool(odds[0] / (odds.sum() + size) >= SURE)


def candidates(shelf: Shelf, query: Query) -> list[Record]:
    """Best first. The score is the weight, in bits, and the features are its terms."""
    index, known, text = shelf.searchable(), _known(query), query.query or ""
    if record := shelf.person(text):
        return [entity(record) | {"type": [PERSON], "score": 100.0, "match": True}]
    given, surname = known.pop("given", None), known.pop("surname", None)
    name = f"{given or text} /{surname or text}/" if given or surname else text
    limit = min(query.limit, limits.CANDIDATES)
    options: dict[str, Any] = known | {"top": max(limit, RIVALS), "explain": True}
    # In a list, a cell that holds no name finds nothing and is no error.
    results = index.search([name[: limits.TEXT_CHARACTERS]], **options).to_dicts()
    found = []
    for place, result in enumerate(results[:limit]):
        weights = Counter[str]()
        for term in result["terms"]:
            weights[term["comparison"].replace("'s", "").replace(" ", "_")] += term["weight"]
        features = [{"id": feature, "value": weight} for feature, weight in weights.items()]
        match = place == 0 and _is_sure(results, len(index))
        found.append(
            entity(result)
            | {"type": [PERSON], "score": result["weight"], "features": features, "match": match}
        )
    return found
