"""The names in a table's columns: the person's own, and those of the relatives."""

import polars as pl

from byname.names import parse_column
from byname.records.cells import first_known, joined
from byname.records.headers import NAME_PARTS, RELATIVES
from byname.records.naming import PARTS, Names, implied_surnames, in_order, owned_by, read_names

Parts = dict[str, list[pl.Series]]

# The rows from which a column's habit is judged.
SAMPLE_ROWS = 500


def table_names(fields: Parts, sexes: pl.Series | None, regions: pl.Series | None) -> Names:
    """The name columns of `people`, with sex, and all pieces."""
    own = {part: fields[part] for part in NAME_PARTS if part in fields}
    relatives = {
        relative: parts
        for relative in RELATIVES
        if (parts := {part: fields[key] for part in NAME_PARTS if (key := f"{relative}_{part}") in fields})
    }
    if _is_given_only(own, relatives.get("father", {})):
        own["given"] = own.pop("name")
    person = read_names(_columns(own), regions)
    cells, pieces = person.cells, [person.pieces]
    if "suffix" in own:
        # A suffix is known as one only behind a name.
        suffixes = parse_column("John Smith, " + joined(own["suffix"])).cells["suffix"]
        cells["suffix"] = first_known([suffixes, cells["suffix"]])
    if "title" in own:
        cells["sex"] = first_known([cells["sex"], parse_column(joined(own["title"]) + " Smith").cells["sex"]])
    if sexes is not None:
        cells["sex"] = first_known([sexes, cells["sex"]])

    in_cells = person.pieces.filter(pl.col("owner") != "self")
    surnames = {}
    for relative, parts in relatives.items():
        found = [read_names(columns, regions) for one in _each_relative(parts) if (columns := _columns(one))]
        # A relative named within the person's own cell is number 0.
        first = int(relative in ("spouse", "child") and (in_cells["owner"] == relative).any())
        pieces += [owned_by(names.pieces, relative, first + at) for at, names in enumerate(found)]
        if found and relative != "child":
            cells[relative] = joined([names.cells["name"] for names in found], "; ")
            surnames[relative] = found[0].cells["surname"]
    if relatives.keys() & {"father", "spouse"} or in_cells.height:
        implied = implied_surnames(pl.concat(pieces), cells["sex"])
        pieces.append(implied)
        _show_relatives_in_cells(cells, in_cells)
        if "father" in surnames:
            rows = implied.filter(pl.col("role") == "inferred")["row"].unique().sort()
            cells["surname"] = cells["surname"].clone().scatter(rows, surnames["father"].gather(rows))
            whole = joined([cells["name"].gather(rows), cells["surname"].gather(rows)])
            cells["name"] = cells["name"].clone().scatter(rows, whole)
    return Names(cells, in_order(pieces))


def _show_relatives_in_cells(cells: dict[str, pl.Series], pieces: pl.DataFrame) -> None:
    """Give a display name to relatives such as the husband in "Ann wife of Thomas Hale"."""
    main = pieces.filter(~pl.col("role").is_in(["reading", "stem", "nickname"]))
    names = main.group_by("owner", "row").agg(pl.col("text").str.to_titlecase().str.join(" ")).sort("row")
    for (owner,), found in names.group_by("owner"):
        shown = cells["name"].clear(len(cells["name"])).scatter(found["row"], found["text"])
        cells[str(owner)] = first_known([cells.get(str(owner), shown), shown])


def _each_relative(parts: Parts) -> list[Parts]:
    """Several whole names in one relation are several people. Lone words among them are given names."""
    if set(parts) == {"name"}:
        return [{"given" if _mostly(_one_word(cells)) else "name": [cells]} for cells in parts["name"]]
    return [parts]


def _columns(parts: Parts) -> list[tuple[str, pl.Series]]:
    """The columns to parse, each with the part of a name that it holds."""
    parts = dict(parts)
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
    parts["given"] = parts.get("given", []) + parts.get("middle", [])
    if "particle" in parts and "surname" in parts:
        parts["surname"] = [joined([*parts["particle"], parts["surname"][0]]), *parts["surname"][1:]]
    return [(part, cells) for part in PARTS for cells in parts.get(part, [])]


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
    return 2 * int(tests.sum()) > len(tests)
