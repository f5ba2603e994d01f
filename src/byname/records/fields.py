"""The fields that a column can give. A field is a part, behind the role that it is of: groom_father_given."""

import polars as pl

from byname.records.roles import SELF

NAME_PARTS = (
    *("title", "name", "given", "middle", "nickname", "patronymic", "particle"),
    *("surname", "second_surname", "birth_surname", "married_surname", "alias", "suffix"),
)
# The parts of which any one is enough to name a person.
MAIN_PARTS = ("name", "given", "surname", "birth_surname", "married_surname")
# "event" is a date or place whose header does not say what it is of.
TABLE_EVENTS = ("birth", "baptism", "death", "burial", "marriage", "event")
DATE_PARTS = ("date", "year", "month", "day")
PLACE_PARTS = ("place", "district", "state", "country")
# What each role may have.
PERSON_PARTS = (
    *(
        *NAME_PARTS,
        "sex",
        "age",
        "death_age",
        "marriage_age",
        "age_months",
        "age_days",
        "occupation",
        "status",
    ),
    *("residence", "street", "house_number"),
    *(f"{event}_{part}" for event in TABLE_EVENTS for part in (*DATE_PARTS, *PLACE_PARTS)),
)
# What a row has once. "event" is the type of its event.
ENTRY_PARTS = ("id", "uid", "household", "enumeration_district", "relationship", "event")
# The columns that serve as the id if they never repeat, the likelier first: "customer_id", then "No.".
ID_CANDIDATES = ("key", "number")

# The cells of each part's columns.
Parts = dict[str, list[pl.Series]]


def field_of(role: str, part: str) -> str:
    return part if role == SELF else f"{role}_{part}"


def split_field(field: str) -> tuple[str, str]:
    """A field's role and part. The part is empty if the text is no field."""
    if field in (*ENTRY_PARTS, *ID_CANDIDATES):
        return SELF, field
    words = field.split("_")
    for at in range(len(words)):
        if (part := "_".join(words[at:])) in PERSON_PARTS:
            return "_".join(words[:at]) or SELF, part
    return SELF, ""
