"""Columns whose role differs from row to row, or that hold several people in a cell."""

import polars as pl

from byname.distinct import for_each_text
from byname.names import parse_column
from byname.names.column import usual_sexes
from byname.records.cell_words import are_statuses
from byname.records.cells import first_known
from byname.records.fields import MAIN_PARTS, Parts
from byname.records.households import read_relationships
from byname.records.roles import SELF, described, unnumbered, whose
from byname.records.rows import first_places

# The roles that a column of relationships tells apart. FreeREG has a column for each sex.
RELATIVES = ("relative", "kinsman", "kinswoman")
# No register has more witnesses or godparents in one cell; the rest would be a remark.
MOST_IN_CELL = 12
_AND = r"\s*(?:[;&\n]|\s(?:and|und|et|och|og|oraz|и)\s)\s*"
# A comma or "y" parts two whole names, but not "Hale, Ann", "Ann Hale, widow" or "José Ortega y Gasset".
_COMMA = r"(\p{Lu}\S* [^,;]*?\p{Lu}[^\s,]+)(?:, *| (?:y|e|i|en) )(\p{Lu}\S+ (?:\p{Ll}{1,3} )*\p{Lu})"
_TWO_GIVEN = r"^(\S+) (?:y|e|i|en) (.+)"


def with_people_apart(parts: dict[str, Parts]) -> dict[str, Parts]:
    """The columns of each role, with one person in a cell and each in their own role."""
    parts = {role: dict(own) for role, own in parts.items()}
    for role in list(parts):
        if described(role).relation == "spouse" and "several" in described(role).kinds:
            _move_statuses(parts, role)
        if parts[role].keys() & set(MAIN_PARTS) == {"name"} and "several" in described(role).kinds:
            _part_several(parts, role)
        elif role.endswith("parents"):
            _part_parents(parts, role)
    if "relationship" in parts.get(SELF, {}) and parts.keys() & set(RELATIVES):
        _place_relatives(parts)
    return parts


def _move_statuses(parts: dict[str, Parts], role: str) -> None:
    """Where "widower" stands in place of a wife's name, it is the husband's status."""
    names = [part for part in MAIN_PARTS if part in parts[role]]
    if not names:
        return
    (first, *others), *rest = (parts[role][part] for part in names)
    is_status = are_statuses(first)
    for cells in (*others, *(cells for columns in rest for cells in columns)):
        is_status &= cells.is_null()
    if is_status.any():
        parts[role][names[0]] = [first.set(is_status, None), *others]
        owner = parts.setdefault(whose(role), {})
        owner["status"] = [*owner.get("status", []), first.set(~is_status, None)]


def _listed(cells: pl.Series, count: int) -> list[pl.Series]:
    """The first `count` names in each cell, or as many as any has."""
    if not cells.str.contains(r"[;&,\n]| \p{Ll}").any():
        return [cells]

    def names(texts: pl.Series) -> pl.DataFrame:
        parted = texts.str.replace_all(_COMMA, "$1;$2").str.replace_all(_COMMA, "$1;$2")
        lists = parted.str.replace_all(_AND, ";").str.split(";").list.filter(pl.element() != "")
        # Among names with capitals, "and his assigns" names nobody.
        has_capital = pl.element().str.contains(r"\p{Lu}")
        lists = lists.list.filter(has_capital | ~has_capital.any())
        most = min(count, max(lists.list.len(), default=1) or 1)
        return pl.DataFrame([lists.list.get(at, null_on_oob=True).alias(str(at)) for at in range(most)])

    return for_each_text(cells, names).get_columns()


def _part_several(parts: dict[str, Parts], role: str) -> None:
    first, *others = _listed(first_known(parts[role]["name"]), MOST_IN_CELL)
    first = _with_surname_of(first, others[0]) if others else first
    parts[role]["name"] = [first]
    stem = role.rstrip("0123456789")
    free = (f"{stem}{number}" for number in range(2, len(parts) + MOST_IN_CELL + 2))
    for cells in others:
        parts[next(name for name in free if name not in parts)] = {"name": [cells]}


def _part_parents(parts: dict[str, Parts], role: str) -> None:
    """ "John & Mary Hale" are the father and the mother."""
    both, prefix = parts.pop(role), role.removesuffix("parents")
    part = "name" if "name" in both else "given"
    father, mother = {key: cells for key, cells in both.items() if key != part}, {}
    if part in both:
        cells = first_known(both[part])
        # In "Józef, Marianna Nowak" the surname is hers alone. "Hale, John" is one name.
        by_comma = first_words_sexes(cells.str.extract(r"^(\w+), ")).eq_missing("M")
        by_comma &= first_words_sexes(cells.str.extract(r"^\w+, (.+)")).eq_missing("F")
        cells = cells.str.replace(", ", ";").zip_with(by_comma, cells)
        one, other, *_ = (
            *_listed(cells.str.replace(_TWO_GIVEN, "$1;$2"), 2),
            both[part][0].clear(len(both[part][0])),
        )
        # A woman is named first only if she is named alone or, by her given name, plainly is one.
        is_hers = first_words_sexes(one).eq_missing("F") & first_words_sexes(other).ne_missing("F")
        his, hers = other.zip_with(is_hers, one), one.zip_with(is_hers, other)
        his = his.zip_with(by_comma, _with_surname_of(his, hers)) if part == "name" else his
        father[part], mother[part] = [his], [hers]
    for parent, found in (("father", father), ("mother", mother)):
        parts[prefix + parent] = found | parts.get(prefix + parent, {})


def _with_surname_of(first: pl.Series, second: pl.Series) -> pl.Series:
    """In "John & Mary Hale" the one surname is both's."""
    shares = (~first.str.contains(" ") & second.str.contains(" ")).fill_null(False)
    if not shares.any():
        return first
    return first_known([first + " " + parse_column(second.set(~shares, None)).cells["surname"], first])


def first_words_sexes(names: pl.Series) -> pl.Series:
    """The usual sex of each name's first word, as a given name."""
    given = parse_column(names.str.extract(r"^\S+", 0), field="given").pieces
    if given.is_empty():
        return names.clear(len(names))
    return usual_sexes(given["text"]).gather(first_places(given["cell"], len(names)))


def _place_relatives(parts: dict[str, Parts]) -> None:
    """By "son of" the relative is a parent, and by "widow of" a husband."""
    person = parts[SELF]
    written = first_known(person.pop("relationship"))
    said = read_relationships(written)
    if "kinsman" not in parts:
        # Without "of", as in a soldier's papers, the word may be what the relative is to the person.
        said = said.select(pl.when(pl.col("of")).then(pl.all()).name.keep())
    person["sex"] = [*person.get("sex", []), said["sex"].alias("sex")]
    person["status"] = [*person.get("status", []), written.set(said["tie"].ne_missing("spouse"), None)]
    if "kinswoman" in parts and "surname" in parts.get("kinsman", {}):
        # The one surname is the man's, or the woman's where she is named alone.
        is_alone = first_known(parts["kinsman"].get("given", [written.clear(len(written))])).is_null()
        is_alone &= first_known(parts["kinswoman"]["given"]).is_not_null()
        parts["kinswoman"].setdefault("surname", _where(parts["kinsman"], is_alone)["surname"])
        parts["kinsman"] = _where(parts["kinsman"], ~is_alone)

    for role in [role for role in RELATIVES if role in parts]:
        own = parts.pop(role)
        names = first_known([cells for part in ("given", "name") for cells in own.get(part, [])] or [written])
        sex = pl.lit(described(role).sex or first_words_sexes(names))
        tie, is_wife = pl.col("tie"), pl.col("sex") == "F"
        new_roles = said.select(
            pl.when(tie == "child")
            .then(pl.when(sex == "F").then(pl.lit("mother")).otherwise(pl.lit("father")))
            .when(tie == "spouse", is_wife, role != "kinswoman")
            .then(pl.lit("husband"))
            .when(tie == "spouse", ~is_wife, role != "kinsman")
            .then(pl.lit("wife"))
            .otherwise(pl.lit("relative2" if role == "kinswoman" else "relative"))
        ).to_series()
        for new_role in sorted(new_roles.unique()):
            found = _where(own, new_roles == new_role)
            if new_role == "husband" and "given" in found and "surname" in person:
                # "Alice wife of Christopher GURREY"
                his = first_known(person["surname"]).set(first_known(found["given"]).is_null(), None)
                found["surname"] = [first_known([*found.get("surname", []), his])]
            earlier = parts.get(new_role, {})
            parts[new_role] = earlier | {
                part: [first_known([*earlier.get(part, []), *cells])] for part, cells in found.items()
            }


def _where(parts: Parts, kept: pl.Series) -> Parts:
    return {part: [cells.set(~kept, None) for cells in columns] for part, columns in parts.items()}


def leaves_relationship_open(roles: list[str]) -> bool:
    """Whether a column of relationships may be an informant's to the person, and so is not read."""
    return "informant" in map(unnumbered, roles) and not set(roles) & set(RELATIVES)
