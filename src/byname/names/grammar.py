"""From a pattern of token shapes to a layout.

The steps, a module each: find phrases and brackets (`words`); cut at markers (`clauses`); take out titles and
suffixes (`affixes`); join particles (`units`); tell given names from surnames (`order`); give `roles`.
"""

from dataclasses import replace
from functools import lru_cache

from byname.names.affixes import is_affix, mark_placeholders, strip_segment, without_explanation
from byname.names.clauses import Clause, split_clauses
from byname.names.customs import INVERTED
from byname.names.layout import Layout
from byname.names.order import assign_fields, assign_open_fields
from byname.names.roles import assign_roles, place_asides
from byname.names.units import Unit, is_particle, units_of, with_trailing_particles
from byname.names.words import LIKELY, SURE, Pattern, Word, words_of


@lru_cache(maxsize=4096)
def lay_out(pattern: Pattern, field: str | None, languages: frozenset[str]) -> Layout:
    """How to read every name of this pattern. The result is shared: do not change it."""
    return _person(words_of(pattern, field), languages)


def _person(words: list[Word], languages: frozenset[str]) -> Layout:
    layout = Layout()
    if all(word.is_name and not word.entries for word in words):
        layout.units = _arranged(units_of(words), layout, languages)
        return layout
    if (at := next((at for at, word in enumerate(words) if at and word.kind == "wife"), None)) is not None:
        return _hungarian_wife(words[:at], words[at + 1 :], languages)
    head, clauses = split_clauses(words)
    layout.sexes.update(clause.marker.sex for clause in clauses)
    surnames = [unit for clause in clauses for unit in _clause(clause, layout, languages)]
    units = _name_proper(head, layout, languages)
    if "wife" in layout.title_roles and layout.sex == "F":
        units = _as_wife(units, layout)
    layout.units = [*units, *surnames, *layout.units]
    if not any(unit.field == "surname" and unit.parts for unit in layout.units):
        # "Henry II, King of England" is Henry of England as well.
        layout.units += layout.realms[:1]
    return layout


def _hungarian_wife(before: list[Word], after: list[Word], languages: frozenset[str]) -> Layout:
    """Her husband's name and -né, and then perhaps her own, surname first: "Kovács Jánosné Szabó Mária"."""
    last = before[-1]
    before = [word for word in before[:-1] if word.kind != ","]
    after = [inner for word in after for inner in word.inside or [word]]
    after = [word for word in after if word.kind not in (",", "wife") and word.role("markers") != "birth"]
    # Other columns, or the other side of a slash, hold her own names: "Mária /Kovácsné/".
    elsewhere = [word for word in before if last.zone == "surname" and word.zone == "given"]
    his = [word for word in before if word not in elsewhere]
    # After a surname, the word with the ending is his given name.
    is_given = any(word.is_name and not is_affix(word) for word in his)
    if not is_given and last.sex == "M" and last.given_odds > 0:
        # "Jánosné Kovács" is in the western order, and in "Pálné Szabó Mária" Pál is a surname.
        is_given = last.zone == "given" or (last.zone is None and len(after) <= 1)
        if is_given and after and after[0].zone != "given":
            his, after = [*his, after[0]], after[1:]
    _set_zone([*his, last], "surname")
    layout = _person(his if is_given else [*his, last], languages)
    surnames = [unit for unit in layout.units if unit.role in ("surname", "married")]
    if is_given:
        last.zone = "given"
        husband = _person([last], languages)
        husband.units += [replace(unit, role="surname") for unit in surnames]
        husband.sexes = {"M"}
        layout.relatives.append(("spouse", husband))
    if len(after) > 1:
        _set_zone(after, None)
    own = _person([*elsewhere, *after], languages | {"hu"})
    for units, role in ((surnames, "married"), (own.units, "birth")):
        for unit in units:
            unit.role = role if unit.role == "surname" else unit.role
    layout.units += own.units
    layout.sexes = {"F"}
    return layout


def _name_proper(words: list[Word], layout: Layout, languages: frozenset[str]) -> list[Unit]:
    words = with_trailing_particles(
        mark_placeholders(_apply_commas(without_explanation(words), layout), layout)
    )
    units = units_of(words)
    _open_supplied(units)
    return _arranged(units, layout, languages)


def _arranged(units: list[Unit], layout: Layout, languages: frozenset[str]) -> list[Unit]:
    """The units with their fields and roles."""
    proper = [unit for unit in units if not unit.bracket]
    if proper and not proper[0].field:
        assigned = assign_fields(proper, layout, languages)
        if assigned[0] is not proper[0]:
            units = [*assigned, *(unit for unit in units if unit.bracket)]
        units = [unit for unit in units if unit.field or unit.bracket]
        proper = assigned
    assign_open_fields(proper)
    assign_roles(proper, layout, languages)
    if not any(unit.bracket for unit in units):
        return units
    place_asides(units, layout)
    # "Mary (Turner) Smith" is Mary Smith, née Turner.
    return sorted(units, key=lambda unit: bool(unit.bracket) and unit.role == "birth")


def _open_supplied(units: list[Unit]) -> None:
    """Square brackets hold a name that the editor supplied, if it can be no reading of the word before."""
    names = sum(not unit.bracket for unit in units)
    for index, unit in enumerate(units):
        if unit.bracket == "[":
            is_surname = (
                names == 1 and index == len(units) - 1 and unit.given_odds < 0 < units[index - 1].given_odds
            )
            if index == 0 or is_surname or not unit.parts:
                unit.bracket = ""
        elif unit.bracket == "(" and not unit.parts and index == len(units) - 1 and names == 1:
            unit.bracket = ""


def _apply_commas(words: list[Word], layout: Layout) -> list[Word]:
    """The words without their affixes. Of two segments that hold names, the first is the surname."""
    segments: list[list[Word]] = [[]]
    for word in words:
        if word.kind == ",":
            segments.append([])
        else:
            segments[-1].append(word)
    is_whole = all(word.zone is None for word in words)
    if is_whole and len(segments) > 1 and _is_inverted(segments[0], segments[1]):
        for index, segment in enumerate(segments):
            _set_zone(segment, "given" if index else "surname")
    kept: list[list[Word]] = []
    for segment, following in zip(segments, [*segments[1:], []], strict=True):
        is_royal = (
            bool(following) and following[0].role("titles") is not None and following[0].shape.end != "."
        )
        names = sum(word.is_name and not is_particle(word) for words in kept for word in words)
        # After a whole name, words in lower case are a remark: "John Smith, farmer".
        is_remark = names > 1 and all(word.lowered and not word.entries for word in segment)
        if not is_remark and (rest := strip_segment(segment, layout, names_before=names, is_royal=is_royal)):
            kept.append(rest)
    if is_whole and len(kept) > 1 and kept[0][0].zone is None:
        if _is_whole_name(kept[0]) and all(word.given_odds <= 0 for word in kept[1]):
            return kept[0]
        for index, segment in enumerate(kept):
            _set_zone(segment, "given" if index else "surname")
    return [word for segment in kept for word in segment]


def _is_inverted(first: list[Word], second: list[Word]) -> bool:
    """Whether a comma plainly follows a surname, so that "King, Earl" holds no title."""
    names = [word for word in first if word.is_name and (not is_particle(word) or _is_numeral(word))]
    has_domain = any(word.role("particles") == "byname" for word in second[:3])
    is_affix = bool(second) and all(
        "suffixes" in word.entries and not word.entries["suffixes"].also for word in second
    )
    return len(names) <= 1 and bool(first) and not has_domain and not is_affix


def _is_numeral(word: Word) -> bool:
    """Whether a V is that of "Charles V" rather than a short von."""
    return "suffixes" in word.entries and not word.lowered


def _is_whole_name(words: list[Word]) -> bool:
    return len(words) > 1 and words[0].given_odds >= SURE


def _set_zone(words: list[Word], zone: str | None) -> None:
    for word in words:
        word.zone = zone
        _set_zone(list(word.inside), zone)


def _as_wife(units: list[Unit], layout: Layout) -> list[Unit]:
    """A wife's surname is her married one, and a man's given names after her title are her husband's."""
    given = [unit for unit in units if unit.role == "given"]
    surnames = [unit for unit in units if unit.role == "surname"]
    spelled = [unit for unit in given if not unit.is_initial]
    if spelled and spelled[0].head.sex == "M" and spelled[0].given_odds > -LIKELY:
        his = [Unit(unit.parts, unit.head, unit.field, unit.role) for unit in (*given, *surnames)]
        layout.relatives.append(("spouse", Layout(his, sexes={"M"})))
        units = [unit for unit in units if unit not in given]
        for unit in units:
            # "Mrs. John (Mary) Smith"
            if unit.bracket == "(" and unit.head.sex == "F" and unit.given_odds > 0:
                unit.field = unit.role = "given"
            elif unit.bracket == "(" and unit.given_odds < 0:
                unit.field, unit.role = "surname", "birth"
    if len(surnames) == 1:
        surnames[0].role = "married"
    return units


def _clause(clause: Clause, layout: Layout, languages: frozenset[str]) -> list[Unit]:
    """The person's own units in a clause. Relatives whom it names are added to `layout`."""
    role, words = clause.marker.role, clause.words
    is_slashed = len({word.zone for word in words}) > 1
    names = [word for word in words if word.is_name and not is_particle(word)]
    if role == "parent":
        _add_parents(words, layout, languages, is_slashed)
        return []
    has_given = (
        bool(names)
        and names[0].given_odds >= (1 if role == "spouse" else LIKELY)
        and not is_particle(words[0])
    )
    if (role == "spouse" and (has_given or len(names) > 1)) or (
        role == "married" and has_given and names[1:]
    ):
        spouse = _relative(words, languages, is_slashed)
        layout.relatives.append(("spouse", spouse))
        surnames = [unit for unit in spouse.units if unit.role == "surname"] if role == "married" else []
        return [Unit(unit.parts, unit.head, "surname", "married") for unit in surnames]
    zone = words[0].zone if words else None
    _set_zone(words, "surname")
    words = mark_placeholders(strip_segment(words, layout), layout)
    units = [unit for unit in units_of(words) if unit.parts]
    is_given = role == "alias" or len(units) > 1
    for unit in units:
        needed = SURE if unit is units[-1] else LIKELY
        is_given = is_given and (
            unit.given_odds >= needed or (zone == "given" and role == "alias" and unit.given_odds >= 0)
        )
        unit.field = "given" if is_given else "surname"
        own_role = "married" if role == "spouse" else role
        unit.role = "nickname" if is_given else "reading" if unit.bracket else own_role
    return units


def _relative(words: list[Word], languages: frozenset[str], is_slashed: bool) -> Layout:
    """A relative's name, in which one word alone is the given name."""
    if not is_slashed:
        _set_zone(words, "given" if len(words) == 1 and words[0].given_odds > -SURE else None)
    layout = Layout()
    layout.units = [*_name_proper(words, layout, languages - {INVERTED}), *layout.units]
    return layout


def _add_parents(words: list[Word], layout: Layout, languages: frozenset[str], is_slashed: bool) -> None:
    """One parent or both, who may share a surname: "son of William and Mary Smith"."""
    joints = (at for at, word in enumerate(words) if word.kind == "&" or word.role("markers") == "and")
    cut = next(joints, len(words))
    parents = [_relative(half, languages, is_slashed) for half in (words[:cut], words[cut + 1 :]) if half]
    parents = [parent for parent in parents if any(unit.parts for unit in parent.units)]
    if len(parents) == 2 and not any(unit.field == "surname" for unit in parents[0].units):
        parents[0].units += [unit for unit in parents[1].units if unit.role == "surname"]
    is_mother_first = bool(parents) and (parents[0].sex or parents[0].units[0].head.sex) == "F"
    relations = ("mother", "father") if is_mother_first else ("father", "mother")
    layout.relatives += zip(relations, parents, strict=False)
