"""Deciding which units are given names and which are surnames, where no slash, comma or column says.

Empty slashes say that there is no surname, unless a particle leads one: `Isabel de Clare //`.
"""

from dataclasses import replace

from byname.names.customs import EAST_ASIAN, IBERIAN, INVERTED, NORDIC, SURNAME_FIRST
from byname.names.layout import Layout
from byname.names.units import Part, Unit
from byname.names.words import LIKELY, SURE, Word

# Few names are written surname first without a comma, so the words' odds must differ by hundreds to one.
REVERSING_GAP = 4


def assign_fields(units: list[Unit], layout: Layout, languages: frozenset[str]) -> list[Unit]:
    """The units of a whole name, each with its field."""
    if len(units) > 2 and not units[-1].parts and units[-2].given_odds < 0:
        # In "John Smith deceased" no surname is missing.
        units = units[:-1]
    if len(units) == 1 and units[0].head.shape.script == "cjk":
        units = _split_characters(units[0])
    if len(units) == 1:
        surnames = range(0) if _is_given_alone(units[0], layout) else range(1)
    else:
        surnames = (
            _by_capitals(units)
            or range(_leading_surnames(units, languages))
            or range(_first_surname(units, layout, languages), len(units))
        )
    for index, unit in enumerate(units):
        unit.field = "surname" if index in surnames else "given"
    return units


def assign_open_fields(units: list[Unit]) -> None:
    """Fields for the units that empty slashes leave open: "Isabel de Clare //", "María de la Luz //"."""
    in_surname = False
    for unit in units:
        if not unit.field:
            in_surname = not unit.is_devotion if unit.particles else in_surname and unit.given_odds <= 0
            unit.field = "surname" if in_surname else "given"


def _split_characters(unit: Unit) -> list[Unit]:
    """王秉伟 is Wang Bingwei. Four characters are mostly a Japanese name, two and two."""
    tokens = unit.head.tokens
    if len(tokens) < 2 or len(unit.parts) != 1:
        return [unit]
    cut = 2 if len(tokens) > 3 and not unit.head.shape.cue else 1
    # Only the surname has a reading of its own.
    given = replace(unit.head, tokens=tokens[cut:], shape=unit.head.shape._replace(respelled=False))
    heads = [replace(unit.head, tokens=tokens[:cut]), given]
    return [Unit([Part((), head)], head) for head in heads]


def _is_given_alone(unit: Unit, layout: Layout) -> bool:
    if unit.particles or unit.head.shape.script == "cjk":
        return False
    if unit.is_initial or "personal" in layout.title_roles or _is_ruler(layout) or layout.relatives:
        return unit.given_odds > -SURE
    return unit.given_odds >= (SURE if layout.titles else 1)


def _by_capitals(units: list[Unit]) -> range:
    """The surnames, if they alone are in capitals: "SMITH John". "WM" and "JH" are not meant so."""
    capitals = [index for index, unit in enumerate(units) if unit.parts and unit.head.shape.case == "upper"]
    if not capitals or not any(unit.head.shape.case == "title" for unit in units):
        return range(0)
    is_run = capitals[-1] - capitals[0] + 1 == len(capitals)
    if is_run and capitals[-1] == len(units) - 1:
        return range(capitals[0], len(units))
    is_given = units[0].head.shape.is_short and units[0].given_odds >= -1 and units[-1].given_odds <= 0
    return range(len(capitals)) if is_run and capitals[0] == 0 and not is_given else range(0)


def _language(word: Word, field: str) -> str:
    cue = word.shape.cue
    return cue.language if cue and cue.role == field else ""


def is_middle(unit: Unit) -> bool:
    """Whether a unit ends like an East Slavic patronymic."""
    ending = unit.head.shape.ending
    return ending is not None and ending.role == "middle"


def _leading_surnames(units: list[Unit], languages: frozenset[str]) -> int:
    """How many surnames stand before the given names; 0 for the usual order."""
    first, last = units[0], units[-1]
    if not first.parts or not last.parts or first.is_initial:
        return 0
    # Only a name that is surely in the usual order goes against its list.
    if INVERTED in languages and first.given_odds - last.given_odds < 2 * SURE:
        # Where there are two surnames, an unknown word is more likely one of them.
        least = 1 if languages & IBERIAN else 0
        given = (at for at, unit in enumerate(units) if at and (unit.given_odds >= least or unit.is_initial))
        return next(given, min(1 + least, len(units) - 1))
    if len(units) == 3 and is_middle(last) and not is_middle(units[1]):
        # "Sidorov Ivan Petrovich", but "John Peter Markovich".
        return int(first.given_odds <= 0 or first.head.shape.script != "latin")
    if _is_surname_first_by_custom(first, last, languages):
        return 1
    count = next((index for index, unit in enumerate(units) if unit.given_odds > 0 or unit.is_initial), 0)
    rest = [unit for unit in units[count:] if not unit.is_initial]
    if not count or any(unit.given_odds <= 0 for unit in rest):
        return 0
    if not rest or (last.is_initial and first.given_odds < 0):
        return count
    best = max(rest, key=lambda unit: unit.given_odds)
    if first.given_odds == 0:
        # An unknown word may be a rare given name, so it leads only a name that is never a surname.
        is_no_surname = best.head.sex == "F" or best.head.language not in {"", *IBERIAN}
        return count if best.given_odds == SURE and is_no_surname else 0
    return count if best.given_odds >= LIKELY and best.given_odds - first.given_odds >= REVERSING_GAP else 0


def _is_surname_first_by_custom(first: Unit, last: Unit, languages: frozenset[str]) -> bool:
    shape = first.head.shape
    if shape.script != "latin":
        has_ending = shape.ending is not None and shape.ending.role == "surname"
        return shape.script in ("cjk", "eastern") or (has_ending and last.head.shape.ending is None)
    if first.head.language in EAST_ASIAN:
        is_rival = last.head.language in EAST_ASIAN and last.given_odds < first.given_odds
        is_foreign = last.given_odds == 0 or len(last.parts) > 1 or bool(languages & EAST_ASIAN)
        if not is_rival and (is_foreign or first.given_odds == -SURE or first.head.language == "vi"):
            return True
    return (
        bool(languages & SURNAME_FIRST) and first.given_odds <= last.given_odds and first.given_odds < LIKELY
    )


def _first_surname(units: list[Unit], layout: Layout, languages: frozenset[str]) -> int:
    """Where the surnames begin in a name that ends with them."""
    first, last = units[0], units[-1]
    if last.is_initial and not last.particles:
        return len(units)
    is_nordic = bool(languages & NORDIC) or _language(first.head, "given") in NORDIC
    is_iberian = len(units) > 2 and (
        bool(languages & IBERIAN)
        or any(_language(unit.head, "given") in IBERIAN for unit in units[:-2])
        or any(map(_is_iberian_surname, units[1:]))
    )
    for index, unit in enumerate(units[1:-1], start=1):
        is_next_to_last = index == len(units) - 2
        if not unit.parts or unit.is_devotion or any(later.is_initial for later in units[index:]):
            continue
        if unit.particles or units[index + 1].after_conjunction:
            return index
        if is_patronymic(unit, is_nordic) or is_middle(unit):
            return index
        if is_iberian and (unit.given_odds < 0 or (unit.given_odds == 0 and is_next_to_last)):
            return index
        if unit.given_odds <= -LIKELY and any(word.lowered for word in units[index + 1].particles):
            # "Meyer zu Bentrup"
            return index
        if first.head.sex == "F" and unit.given_odds <= -LIKELY and is_next_to_last and not last.particles:
            # "Mary Turner Smith" keeps her birth surname.
            unit.role = "birth"
            return index
    return len(units) if _lacks_surname(first, last, layout) else len(units) - 1


def _lacks_surname(first: Unit, last: Unit, layout: Layout) -> bool:
    """Few surnames are women's names ("Mary Ann", "María del Carmen"), and kings have none."""
    if first.head.sex == last.head.sex == "F" and not layout.titles:
        return last.given_odds == SURE or (last.is_devotion and last.head.given_odds >= LIKELY)
    return last.given_odds >= (LIKELY if layout.titles else SURE) and _is_ruler(layout)


def _is_ruler(layout: Layout) -> bool:
    return layout.generation not in (None, "jr", "sr") or any(unit.role == "byname" for unit in layout.units)


def _is_iberian_surname(unit: Unit) -> bool:
    ending = unit.head.shape.ending
    has_ending = ending is not None and ending.language in IBERIAN and unit.given_odds <= 0
    return has_ending or _language(unit.head, "surname") in IBERIAN


def is_patronymic(unit: Unit, is_nordic: bool) -> bool:
    """Whether a unit with another surname after it is a Nordic or Dutch patronymic."""
    ending = unit.head.shape.ending
    if ending is None or ending.role != "patronymic" or unit.particles:
        return False
    return not ending.also or (unit.given_odds <= 0 and (is_nordic or ending.language != "en"))
