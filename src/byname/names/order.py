"""Deciding which units are given names and which are surnames, where no slash, comma or column says."""

from dataclasses import replace

from byname.names.layout import Layout
from byname.names.units import Part, Unit
from byname.names.words import LIKELY, SURE, Word

IBERIAN = frozenset({"es", "pt", "ca"})
NORDIC = frozenset({"no", "sv", "da", "is", "fi"})
EAST_ASIAN = frozenset({"zh", "ko", "vi", "ja"})
# Few names are written surname first without a comma, so the leans must differ by odds of thousands to one.
REVERSING_GAP = 5


def assign_fields(units: list[Unit], layout: Layout, languages: frozenset[str]) -> list[Unit]:
    """The units of a whole name, each with its field."""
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


def _split_characters(unit: Unit) -> list[Unit]:
    """王秉伟 is Wang Bingwei. Four characters are mostly a Japanese name, two and two."""
    tokens = unit.head.tokens
    if len(tokens) < 2 or len(unit.parts) != 1:
        return [unit]
    cut = 2 if len(tokens) > 3 and not unit.head.shape.cue else 1
    heads = [replace(unit.head, tokens=half) for half in (tokens[:cut], tokens[cut:])]
    return [Unit([Part((), head)], head) for head in heads]


def _is_given_alone(unit: Unit, layout: Layout) -> bool:
    if unit.particles or unit.head.shape.script == "cjk":
        return False
    has_byname = any(other.role == "byname" for other in layout.units)
    has_ordinal = layout.generation not in (None, "jr", "sr")
    if unit.is_initial or "personal" in layout.title_roles or has_byname or has_ordinal or layout.relatives:
        return unit.lean > -SURE
    return unit.lean >= (SURE if layout.titles else 1)


def _by_capitals(units: list[Unit]) -> range:
    """The surnames, if they alone are in capitals: "SMITH John". "WM" and "JH" are not meant so."""
    capitals = [index for index, unit in enumerate(units) if unit.parts and unit.head.shape.case == "upper"]
    if not capitals or not any(unit.head.shape.case == "title" for unit in units):
        return range(0)
    is_run = capitals[-1] - capitals[0] + 1 == len(capitals)
    if is_run and capitals[-1] == len(units) - 1:
        return range(capitals[0], len(units))
    is_given = units[0].head.shape.is_short and units[0].lean >= -1 and units[-1].lean <= 0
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
    if first.head.shape.script == "cjk":
        return 1
    if len(units) == 3 and is_middle(last) and not is_middle(units[1]):
        return int(first.lean <= 0 or first.head.shape.script != "latin" or last.head.shape.ending.also == "")  # type: ignore[union-attr]
    if _language(first.head, "surname") in EAST_ASIAN:
        is_rival = _language(last.head, "surname") in EAST_ASIAN and last.lean < first.lean
        is_foreign = last.lean == 0 or len(last.parts) > 1 or bool(languages & EAST_ASIAN)
        if not is_rival and (is_foreign or first.lean <= -SURE):
            return 1
    if ("hu" in languages or languages & EAST_ASIAN) and first.lean <= last.lean and first.lean < LIKELY:
        return 1
    count = next((index for index, unit in enumerate(units) if unit.lean > 0 or unit.is_initial), 0)
    rest = [unit for unit in units[count:] if not unit.is_initial]
    if not rest:
        # "Smith J. H.", but "John H."
        return count or int(first.lean <= 1 and len(rest) == 1)
    if not count or any(unit.lean <= 0 for unit in rest):
        return 0
    best = max(rest, key=lambda unit: unit.lean)
    # Few surnames are women's names, or another language's given names: there an unknown word may lead.
    is_no_surname = best.lean >= SURE and (best.head.sex == "F" or best.head.shape.cue is not None)
    if is_no_surname and (first.lean < 0 or _language(best.head, "given") not in IBERIAN):
        return count
    is_reversed = best.lean - first.lean >= REVERSING_GAP or last.is_initial
    return count if first.lean < 0 and is_reversed else 0


def _first_surname(units: list[Unit], layout: Layout, languages: frozenset[str]) -> int:
    """Where the surnames begin in a name that ends with them."""
    first, last = units[0], units[-1]
    if last.is_initial and not last.particles:
        return len(units)
    is_iberian = bool(languages & IBERIAN) or _language(first.head, "given") in IBERIAN
    is_iberian |= any(_is_iberian_surname(unit) for unit in units[1:-1])
    is_iberian |= (
        len(units) > 2
        and _is_iberian_surname(last)
        and units[-2].head.lean <= 0
        and first.lean > 0
        and (first.head.sex == "F" or units[-2].head.lean > -SURE)
    )
    is_nordic = bool(languages & NORDIC) or _language(first.head, "given") in NORDIC
    for index, unit in enumerate(units[1:-1], start=1):
        if unit.is_initial or not unit.parts or any(later.is_initial for later in units[index:]):
            continue
        if unit.particles:
            if not _is_devotion(unit):
                return index
        elif units[index + 1].after_conjunction or is_patronymic(unit, is_nordic) or is_middle(unit):
            return index
        elif is_iberian and (unit.lean < 0 or (unit.lean == 0 and _is_iberian_surname(last) is False)):
            return index
        elif first.head.sex == "F" and unit.lean <= -SURE and not last.particles:
            # "Mary Turner Smith" keeps her birth surname.
            unit.role = "birth" if index == len(units) - 2 else ""
            return index
    is_woman = first.head.sex == last.head.sex == "F"
    if is_woman and (last.lean > SURE or (_is_devotion(last) and last.head.lean >= LIKELY)):
        # "Mary Elizabeth", "María del Carmen"
        return len(units)
    is_ruler = layout.generation not in (None, "jr", "sr") or any(u.role == "byname" for u in layout.units)
    if last.lean >= LIKELY and is_ruler and (layout.titles or last.lean >= SURE):
        return len(units)
    return len(units) - 1


def _is_iberian_surname(unit: Unit) -> bool:
    ending = unit.head.shape.ending
    has_ending = ending is not None and ending.language in IBERIAN and unit.lean <= 0
    return has_ending or _language(unit.head, "surname") in IBERIAN


def _is_devotion(unit: Unit) -> bool:
    """Whether a unit with particles is a given name: "de los Dolores", "de Jesús", "da Conceição"."""
    languages = {word.entries["particles"].language for word in unit.particles}
    is_iberian = bool(languages) and languages <= IBERIAN | {"fr"}
    head = unit.head
    return is_iberian and (_language(head, "given") in IBERIAN or (head.sex == "F" and head.lean > 0))


def is_patronymic(unit: Unit, is_nordic: bool) -> bool:
    """Whether a unit with another surname after it is a Nordic or Dutch patronymic."""
    ending = unit.head.shape.ending
    if ending is None or ending.role != "patronymic" or unit.particles:
        return False
    return not ending.also or (unit.lean <= 0 and (is_nordic or ending.language != "en"))
