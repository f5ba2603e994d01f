"""Gramps's CSV export: a tree, as blocks of places, people, marriages and children."""

import csv
import io
import re
from dataclasses import replace

import polars as pl

from byname.errors import BynameError
from byname.records.assembling import assemble, both_ways, ties_of
from byname.records.cells import trimmed
from byname.records.entries.mentions import found_in
from byname.records.facts import facts_of, read_dates, read_places, stated
from byname.records.fields import Parts
from byname.records.headers import understand
from byname.records.layout import unique_names
from byname.records.model import Records
from byname.records.owners import Hints
from byname.records.roles import SELF

# Gramps translates the headers, so the blocks are known by their widths and the columns by their places.
_PLACES = ("id", "title", "name", "type", "latitude", "longitude", "code", "enclosed_by", "date")
_PEOPLE = ("id", "surname", "given", "nickname", "suffix", "particle", "title", "sex")
_EVENTS = ("birth", "baptism", "death", "burial")
_PEOPLE_EVENTS = [f"{event}_{part}" for event in _EVENTS for part in ("date", "place", "source")]
_MARRIAGES = ("family", "husband", "wife", "date", "place", "source", "note")
_CHILDREN = ("family", "child")
# A Gramps id in brackets begins one of the first lines.
_TOP = re.compile(r'(?:[^\r\n]*(?:\r\n|\r(?!\n)|\n)){1,10}?"?\[[^\]\r\n]*[0-9][^\]\r\n]*\]"?([,;\t])')
# Places lie within one another this deep at most; a longer chain is a loop.
DEEPEST_PLACE = 20


def gramps_blocks(text: str) -> list[list[list[str]]] | None:
    """The rows of each block, the header first, if the text is an export of Gramps with people in it."""
    if not (top := _TOP.match(text[:10_000])):
        return None
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=top[1]))
    except csv.Error:
        return None
    blocks = _blocks(rows)
    people = [block[0] for block in blocks if _width(block) >= len(_PEOPLE) + len(_PEOPLE_EVENTS)]
    surname = understand(people[0][1]) if people else None
    return blocks if people and (len(blocks) > 1 or (surname and surname.part == "surname")) else None


def _blocks(rows: list[list[str]]) -> list[list[list[str]]]:
    """A header follows an empty row, or stands above the first id. Titles and headers without rows are left out."""
    blocks: list[list[list[str]]] = [[]]
    is_apart = is_top = True
    for row in rows:
        if is_filled := any(cell.strip() for cell in row):
            if row[0].startswith("["):
                is_top = False
            elif is_apart or is_top:
                blocks.append([])
            blocks[-1].append(row)
        is_apart = not is_filled
    return [block for block in blocks if len(block) > 1]


def _width(block: list[list[str]]) -> int:
    return sum(map(bool, block[0]))


def _frame(block: list[list[str]], names: list[str] | tuple[str, ...]) -> pl.DataFrame:
    rows = [(row + [""] * len(names))[: len(names)] for row in block[1:]]
    frame = pl.DataFrame(rows, schema=dict.fromkeys(names, pl.String), orient="row")
    return frame.with_columns(trimmed(pl.all()).name.keep())


def _place_titles(places: pl.DataFrame) -> dict[str, str]:
    """Each place's title, or its name and those of the places around it."""
    known = {row["id"]: row for row in places.drop_nulls("id").reverse().iter_rows(named=True)}

    def title(place: str | None, depth: int = 0) -> str:
        if (row := known.get(place)) is None or depth > DEEPEST_PLACE:
            return ""
        has_levels = row["title"] and ("," in row["title"] or not row["enclosed_by"])
        around = "" if has_levels else title(row["enclosed_by"], depth + 1)
        return ", ".join(filter(None, [row["title"] or row["name"], around]))

    return {place: title(place) for place in known}


def gramps_records(blocks: list[list[list[str]]], source: str) -> Records:
    """The people of an export, with their marriages and parents."""
    places, marriages, children = (
        _frame(next((block for block in blocks if _width(block) == len(names)), []), names)
        for names in (_PLACES, _MARRIAGES, _CHILDREN)
    )
    block = max(blocks, key=_width)
    table = _frame(block, unique_names(block[0][: _width(block)]))
    titles, notes = _place_titles(places), list[str]()
    fields = {
        part: cells
        for part, cells in zip((*_PEOPLE, *_PEOPLE_EVENTS), table, strict=False)
        if "source" not in part
    }
    references = fields.pop("id")
    if references.has_nulls() or not references.is_unique().all():
        raise BynameError(f"{source}: each person needs a Gramps id of their own. Export the tree again.")
    parts: Parts = {
        part: [cells.replace(titles) if "place" in part else cells] for part, cells in fields.items()
    }
    found = found_in({SELF: parts}, [SELF], references.str.strip_chars("[]"), Hints(), source, notes)

    def numbered(people: pl.Series) -> pl.Series:
        return people.replace_strict(references, range(len(references)), default=None, return_dtype=pl.UInt32)

    marriages = marriages.with_columns(numbered(marriages["husband"]), numbered(marriages["wife"]))
    children = children.join(marriages, on="family", maintain_order="left")
    born = numbered(children["child"])
    ties = [ties_of(born, children["husband"], "father"), ties_of(born, children["wife"], "mother")]
    every = pl.concat([*ties, ties_of(marriages["husband"], marriages["wife"], "spouse")])
    every = every.filter(pl.col("mention") != pl.col("other")).unique(maintain_order=True)
    dates = read_dates(marriages["date"], "marriage date", source, notes)
    where = read_places(marriages["place"].replace(titles))
    weddings = [
        stated(facts_of(marriages[one], "marriage", dates, where, other=marriages[other]), "date", "place")
        for one, other in (("husband", "wife"), ("wife", "husband"))
    ]
    tree = replace(
        found,
        entries=found.entries.select("id", event=pl.lit("tree")),
        facts=pl.concat([found.facts, *weddings]).drop_nulls("mention"),
        ties=both_ways(every, found.mentions["sex"]),
    )
    columns = {"id": [references.name]} | {part: [cells.name] for part, cells in fields.items()}
    unread = [header for header in table.columns if [header] not in columns.values()]
    return replace(assemble(tree, source, table, notes), columns=columns, unread=unread)
