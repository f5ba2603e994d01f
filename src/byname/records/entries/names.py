"""One role's names in a table's columns."""

import polars as pl

from byname.names import parse_column
from byname.names.customs import Customs, customs_shown_by
from byname.names.normalize import MAX_NAME_LENGTH, fold
from byname.names.rejoining import rejoined
from byname.names.word_odds import given_odds
from byname.names.written import without_nulls
from byname.records.cells import first_known, joined
from byname.records.fields import MAIN_PARTS, NAME_PARTS, Parts
from byname.records.inference import inferred
from byname.records.naming import PARTS, NameColumn, Names

# The rows from which it is judged how a column writes its names.
SAMPLE_ROWS = 500
# Enough to tell the order of the names in a column, and few enough to look up one by one.
CUSTOM_ROWS = 100
# Enough names to hold nearly every given name of a region.
VOTING_ROWS = 20_000


def name_columns(parts: Parts, *, is_principal: bool, father: Parts) -> list[NameColumn]:
    """One role's columns to parse. `father` are those of this person's father."""
    own = {part: parts[part] for part in NAME_PARTS if part in parts}
    if "second_surname" in own:
        own["surname"] = own.get("surname", []) + own.pop("second_surname")
    # Lone words in a relative's one column are given names.
    lone = (
        not is_principal and own.keys() & set(MAIN_PARTS) == {"name"} and _mostly(_one_word(own["name"][0]))
    )
    if lone or (is_principal and _is_given_only(own, father)):
        own["given"] = own.pop("name")
        names = joined(own["given"])
        is_whole = _written_in_full(names, father) if is_principal else _with_surnames(names)
        if is_whole.any():
            own |= {"given": [names.set(is_whole, None)], "whole": [names.set(~is_whole, None)]}
    elif own.keys() & {*MAIN_PARTS, "patronymic"} == {"name"}:
        own["name"] = [_with_lone_given_marked(joined(own["name"]))]
    return _columns(own)


def with_affixes(names: Names, own: Parts) -> Names:
    """The names with what the columns of suffixes and titles say."""
    cells, pieces = names
    if "suffix" in own:
        # A suffix is known as one only behind a name.
        suffixes = parse_column("John Smith, " + joined(own["suffix"])).cells["suffix"]
        cells["suffix"] = first_known([suffixes, cells["suffix"]])
    if "title" in own:
        cells["sex"] = first_known([cells["sex"], parse_column(joined(own["title"]) + " Smith").cells["sex"]])
    return Names(cells, pieces)


def _written_in_full(names: pl.Series, father: Parts) -> pl.Series:
    """A few of the children may be written in full: "Quispe, José", or with the father's surname."""
    is_whole = names.str.contains(",", literal=True)
    if fathers := father.get("surname") or father.get("name"):
        last = (
            " " + joined(fathers).str.extract(r"(\S+)$")
            if "surname" in father
            else joined(fathers).str.extract(r"( \S+)$")
        )
        is_whole |= names.str.ends_with(pl.lit(last)).fill_null(False)
    return is_whole.fill_null(False)


def _with_surnames(names: pl.Series) -> pl.Series:
    """Among lone given names, the longer ones are whole if they mostly end in a surname.

    The godmothers of Soure, a measured set, prompted this: girls have one name there, and wives two.
    """
    is_longer = names.str.contains(" ", literal=True).fill_null(False)
    last = names.filter(is_longer).head(SAMPLE_ROWS).str.extract(r"\S+$", 0).drop_nulls()
    ends = pl.Series(f"{names.name} surnames", [given_odds(fold(word)) < 0 for word in last], pl.Boolean)
    return is_longer & _mostly(ends)


def _with_lone_given_marked(names: pl.Series) -> pl.Series:
    """A lone word is a given name if the column's longer names more often begin with it than end with it."""
    is_lone = ~names.str.contains(" ", literal=True)
    if not is_lone.any():
        return names
    longer = names.filter(~is_lone & ~names.str.contains("[,/]")).head(VOTING_ROWS)
    ends = [
        longer.str.extract(word, 0).to_frame("word").with_columns(vote=vote)
        for word, vote in ((r"^\S+", 1), (r"\S+$", -1))
    ]
    votes = pl.concat(ends).group_by("word").agg(pl.sum("vote"))
    given = votes.filter(pl.col("vote") > 0)["word"]
    given = given.filter(given.is_in(names.filter(is_lone).unique().implode()))
    # Where the surname comes first, a known one stays a surname.
    given = given.filter(pl.Series([given_odds(fold(word)) >= 0 for word in given], dtype=pl.Boolean))
    return names.replace(given, given + " //") if len(given) else names


def _columns(parts: Parts) -> list[NameColumn]:
    """The columns to parse, each with the part of a name that it holds."""
    parts = {part: columns for part, columns in parts.items() if columns}
    has_given = "given" in parts
    has_surname = any(part in parts for part in ("surname", "patronymic"))
    if "name" in parts and (has_given or has_surname):
        name = joined(parts.pop("name"))
        other = joined(parts.get("given") or parts.get("surname") or parts["patronymic"])
        if has_given and has_surname:
            # The whole name serves only where the parts are blank.
            blank = joined(
                [cells for part in ("given", "surname") for cells in parts.get(part, [])]
            ).is_null()
            if (blank & name.is_not_null()).any():
                parts["name"] = [name.set(~blank, None)]
        elif _mostly(_contains(name, other)):
            parts["name"] = [name]
        else:
            # "Nom" beside "Prénom" is the surname, and "Nombre" beside "Apellido" the given name.
            parts["surname" if has_given else "given"] = [name]
    if "whole" in parts:
        parts["name"] = parts.pop("whole")
    parts["given"] = parts.get("given", []) + parts.get("middle", [])
    if "particle" in parts and "surname" in parts:
        particle, surname = joined(parts["particle"]), parts["surname"][0]
        # Some lists have the particle in both columns.
        is_there = (
            pl.lit(surname).str.to_lowercase().str.starts_with(pl.lit(particle).str.to_lowercase() + " ")
        )
        particle = pl.select(pl.when(~is_there).then(particle)).to_series()
        parts["surname"] = [joined([particle, surname]), *parts["surname"][1:]]
    if parts["given"] and "surname" in parts:
        given, surname = rejoined(parts["given"][0], parts["surname"][0])
        parts["given"], parts["surname"] = [given, *parts["given"][1:]], [surname, *parts["surname"][1:]]
    return [
        NameColumn(part, without_nulls(cells), _customs(cells) if part == "name" else frozenset())
        for part in PARTS
        for cells in parts.get(part, [])
    ]


def _customs(names: pl.Series) -> Customs:
    named = names.drop_nulls()
    sample = named.gather_every(len(named) // CUSTOM_ROWS + 1).str.head(MAX_NAME_LENGTH)
    return inferred(("customs", names.name), customs_shown_by(sample))


def _is_given_only(own: Parts, father: Parts) -> bool:
    """Whether the one name column of a child beside its father's holds given names alone."""
    if not father or "name" not in own or own.keys() & {"given", "surname"}:
        return False
    name = joined(own["name"])
    if "surname" in father and "name" in father:
        return not _mostly(_contains(name, joined(father["surname"])))
    return _mostly(_one_word(name))


def _one_word(cells: pl.Series) -> pl.Series:
    return ~cells.drop_nulls().head(SAMPLE_ROWS).str.contains(r"[\s,/]")


def _contains(whole: pl.Series, part: pl.Series) -> pl.Series:
    both = pl.DataFrame({"whole": whole, "part": part}).drop_nulls().head(SAMPLE_ROWS)
    lower = both.select(pl.all().str.to_lowercase())
    holds = pl.col("whole").str.contains(pl.col("part"), literal=True) & pl.col("whole").str.contains(
        r"[\s,]"
    )
    return lower.select(holds).to_series()


def _mostly(tests: pl.Series) -> bool:
    return inferred(("mostly", tests.name), 2 * int(tests.sum()) > len(tests))
