"""Giving each unit its role, once its field is known.

A particle joins its name and is no piece of its own; Mc, Mac, O', St. and Fitz leave no stem. A hyphenated name
gives its parts, and their joined form as a reading. A title's realm is a byname only for someone who has no
surname. A woman's middle name that is almost always a surname is her birth surname.
"""

from byname.names.customs import NORDIC
from byname.names.layout import Layout
from byname.names.order import is_middle, is_patronymic
from byname.names.units import Unit
from byname.names.words import LIKELY, SURE

# After a patronymic, a name is a farm's in these languages, and elsewhere a family's.
_FARM_LANGUAGES = ("no", "fi", "en")


def assign_roles(units: list[Unit], layout: Layout, languages: frozenset[str]) -> None:
    """Roles for the units of the name proper, in the order written."""
    named = [unit for unit in units if unit.parts]
    first_given = next((unit.head for unit in named if unit.field == "given"), None)
    in_north = bool(languages & NORDIC)
    is_nordic = in_north or (first_given is not None and first_given.language in NORDIC)
    is_woman = first_given is not None and first_given.sex == "F"
    follows_patronymic = ""
    for index, unit in enumerate(named):
        ending = unit.head.shape.ending
        is_first = unit.head is first_given
        has_sequel = unit.field == "surname" and any(later.field == "surname" for later in named[index + 1 :])
        entry = unit.particles[0].entries["particles"] if unit.particles else None
        if entry and entry.role == "patronymic" and not is_first:
            unit.field, unit.role = "surname", "patronymic"
            # Only the first of a chain is the person's: "Gwen ferch Dafydd ap Gwilym".
            layout.sexes.add("" if layout.sex or entry.also else entry.sex)
        elif ending and is_middle(unit) and _is_middle_name(unit, named):
            unit.field, unit.role = "surname", "middle"
            layout.sexes.add(ending.sex)
        elif ending and not is_first and is_patronymic(unit, is_nordic):
            if not ending.also or ((has_sequel or (in_north and unit.field == "given")) and not is_woman):
                unit.field, unit.role, follows_patronymic = "surname", "patronymic", ending.language
                layout.sexes.add(ending.sex if first_given or not ending.also else "")
            elif in_north and unit.field == "surname":
                # Women bore the -sen form too, once patronymics began to be inherited.
                unit.role, follows_patronymic = "patronymic", ending.language
        elif follows_patronymic in _FARM_LANGUAGES and unit.field == "surname" and not unit.particles:
            unit.role = "farm"
        elif ending and ending.role == "surname" and unit.field == "surname":
            layout.sexes.add(ending.sex)
        unit.role = unit.role or unit.field


def _is_middle_name(unit: Unit, units: list[Unit]) -> bool:
    """Whether a word in -ovich is a patronymic here, and not a surname such as Abramovich."""
    ending = unit.head.shape.ending
    own = [other for other in units if other.field == unit.field]
    if unit.field == "given":
        return unit is not own[0]
    if ending and not ending.also:
        return True
    if any(is_middle(other) and (other.role == "middle" or other.field == "given") for other in units):
        return False
    if len(own) > 1:
        return True
    # "Иван Петрович" is how one is addressed; in Latin letters such a pair is an emigrant's whole name.
    return unit.head.shape.script != "latin" and unit.head.zone is None and unit is not units[0]


def place_asides(units: list[Unit], layout: Layout) -> None:
    """Fields and roles for the units in brackets, in quotes or after "or", from the name around them."""
    proper = [unit for unit in units if not unit.bracket]
    sex = layout.sex or next((unit.head.sex for unit in proper if unit.field == "given"), "")
    before: Unit | None = None
    for unit in units:
        if not unit.bracket:
            before = unit
            continue
        zone = unit.head.zone
        beside = before if before and zone in (None, before.field) else None
        field = zone or (before.field if before else "given")
        if unit.bracket in ("or", "["):
            unit.field, unit.role = field, "reading" if beside and beside.parts else field
        elif unit.bracket == '"':
            unit.field, unit.role = ("surname", "alias") if zone == "surname" else ("given", "nickname")
        elif field == "given":
            is_birth = sex != "M" and (unit.given_odds < 0 or (unit.given_odds == 0 and sex == "F"))
            unit.field, unit.role = ("surname", "birth") if is_birth else ("given", "nickname")
        elif zone is None and unit.given_odds >= (SURE if sex == "F" and unit.head.sex != "F" else LIKELY):
            unit.field, unit.role = "given", "nickname"
        else:
            unit.field, unit.role = "surname", "birth" if sex == "F" or beside is None else "alias"
