"""What the roles in a table's row say: who is whose relative, and who is of which sex."""

import polars as pl

from byname.records.assembling import ties_of
from byname.records.cell_words import read_sexes, sexes_of_statuses
from byname.records.cells import first_known
from byname.records.entries.roles import InRole
from byname.records.facts import unread_note
from byname.records.roles import SELF, described, whose
from byname.records.rows import first_places
from byname.records.schemas import TIES


def _owner(role: str, people: dict[str, InRole]) -> str | None:
    """The role whose relative this is, if the table has it."""
    owner = whose(role)
    if owner == SELF and SELF not in people and "couple" not in described(role).kinds:
        owner = next(iter(people))
        # Beside a couple, a bare "Father" may be either's.
        if described(owner).relation and described(role).relation != "child":
            return None
    return owner if owner in people and owner != role and described(role).relation else None


def role_ties(people: dict[str, InRole], principals: list[str]) -> list[pl.DataFrame]:
    pairs = [(principals[0], principals[1], "spouse")] if len(principals) > 1 else []
    for role in people:
        relation = described(role).relation
        if relation == "father" and (mother := role.removesuffix("father") + "mother") in people:
            pairs.append((role, mother, "spouse"))
        if owner := _owner(role, people):
            if relation == "child":
                pairs += [
                    (role, parent, "parent") for parent in (principals if owner in principals else [owner])
                ]
            else:
                pairs.append((owner, role, relation))
    found = [
        ties_of(people[one].by_entry, people[other].by_entry, relation) for one, other, relation in pairs
    ]
    return [TIES.to_frame(), *found]


def spouses_by_role(people: dict[str, InRole], principals: list[str]) -> dict[str, pl.Series]:
    """For the two who marry in a row, each entry's other one."""
    partners = [role for role in people if "_" not in role and described(role).relation == "spouse"]
    couple = list(dict.fromkeys([*principals, *partners]))
    if len(couple) < 2:
        return {}
    others = first_known([people[role].by_entry for role in couple[1:]])
    return {couple[0]: others, couple[1]: people[couple[0]].by_entry}


def tell_sexes(people: dict[str, InRole], source: str, notes: list[str]) -> None:
    """A stated sex comes first, then the role's, a title's, a status's, and the opposite of the spouse's."""
    for role, mentions in people.items():
        cells, told = mentions.names.cells, []
        for written in mentions.parts.get("sex", []):
            sexes, unread = read_sexes(written, written.name)
            notes += unread_note(written, unread, "sex value", source)
            told.append(sexes)
        if sex := described(role).sex:
            told.append(pl.Series([sex]).new_from_index(0, len(mentions.rows)))
        cells["sex"] = first_known(
            [*told, cells["sex"], *map(sexes_of_statuses, mentions.parts.get("status", []))]
        )
    for role, mentions in people.items():
        if described(role).relation == "spouse" and (owner := _owner(role, people)):
            for one, other in ((mentions, people[owner]), (people[owner], mentions)):
                if one.names.cells["sex"].has_nulls() and other.names.cells["sex"].count():
                    theirs = first_places(other.rows, len(other.by_entry)).gather(one.rows)
                    opposite = opposite_sexes(other.names.cells["sex"]).gather(theirs)
                    one.names.cells["sex"] = first_known([one.names.cells["sex"], opposite])
            if described(role).sex and "sex" not in mentions.parts:
                # A woman's "wife" may be her husband, in the wrong mentions.
                owners = first_places(people[owner].rows, len(mentions.by_entry)).gather(mentions.rows)
                is_alike = people[owner].names.cells["sex"].gather(owners).eq_missing(described(role).sex)
                mentions.names.cells["sex"] = mentions.names.cells["sex"].set(is_alike, None)


def opposite_sexes(sexes: pl.Series) -> pl.Series:
    return pl.Series(["M", "F"]).gather((sexes == "M").cast(pl.UInt32))
