"""Which tokens make which piece. A layout holds no text, so it serves every name of its pattern."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from byname.names.customs import IBERIAN
from byname.names.units import Part, Unit
from byname.names.words import Pattern

# Positions are stored in a byte.
MAX_POSITION = 255


class Slot(NamedTuple):
    """A piece, as the tokens that make it. `form` says which of their texts: text, stem or respelled."""

    field: str
    role: str
    position: int
    tokens: tuple[int, ...]
    form: str = "text"


@dataclass(slots=True)
class Layout:
    units: list[Unit] = field(default_factory=list)
    titles: list[list[int]] = field(default_factory=list)
    suffixes: list[list[int]] = field(default_factory=list)
    relatives: list[tuple[str, "Layout"]] = field(default_factory=list)
    # What the titles rule, as bynames.
    realms: list[Unit] = field(default_factory=list)
    # The roles of the titles met, and what each title, marker or patronymic says about the sex.
    title_roles: set[str] = field(default_factory=set)
    sexes: set[str] = field(default_factory=set)
    generation: str | None = None

    @property
    def sex(self) -> str | None:
        """The sex, if the name's words agree on one."""
        sexes = self.sexes - {""}
        return next(iter(sexes)) if len(sexes) == 1 else None

    def written(self) -> dict[str, list[int]]:
        """The tokens of the given names, the surnames, the patronymic and the byname."""
        columns: dict[str, list[int]] = {"given": [], "surname": [], "patronymic": [], "byname": []}
        for unit in self.units:
            if unit.role in ("patronymic", "middle"):
                columns["patronymic"] += unit.tokens
            columns["byname"] += unit.phrase
            is_expansion = unit.field == "given" and unit.bracket == "["
            if unit.role not in ("middle", "nickname", "byname") and not is_expansion:
                columns[unit.field] += unit.tokens
        return columns

    def slots(self) -> list[Slot]:
        """The pieces: given names first, and within a field in the order written."""
        slots: list[Slot] = []
        for name_field in ("given", "surname"):
            last = following = 0
            for unit in self.units:
                if unit.field != name_field or not unit.parts:
                    continue
                if unit.role == "nickname":
                    slots += _slots(unit, 0)
                elif unit.role == "reading":
                    slots += _slots(unit, last)
                else:
                    last, following = following, following + len(unit.parts)
                    slots += _slots(unit, last)
        return slots


def _slots(unit: Unit, start: int) -> Iterator[Slot]:
    role = "patronymic" if unit.role == "middle" else unit.role
    for offset, part in enumerate(unit.parts):
        yield from _part_slots(part, unit.field, role, min(start + offset, MAX_POSITION))
    if len(unit.parts) > 1 and all(part.head.kind == "word" for part in unit.parts):
        yield Slot(unit.field, "reading", min(start, MAX_POSITION), tuple(unit.tokens))


def _part_slots(part: Part, name_field: str, role: str, position: int) -> Iterator[Slot]:
    whole, head = tuple(part.tokens), tuple(part.head.tokens)
    if name_field == "given" and part.has_stem and (position or part.is_devotion):
        # María de los Dolores is called Dolores, but John de Witt may be written John Dewitt.
        yield Slot(name_field, role, position, head)
        if not part.is_devotion and part.particles[-1].entries["particles"].language not in IBERIAN:
            yield Slot(name_field, "reading", position, whole)
        return
    yield Slot(name_field, role, position, whole)
    if name_field == "surname" and (part.has_stem or part.head.shape.has_stem):
        yield Slot(name_field, "stem", position, whole[part.stem_start :], "stem")
    if part.head.shape.respelled:
        yield Slot(name_field, "reading", position, whole, "respelled")


def spaced(tokens: Sequence[int], pattern: Pattern) -> Iterable[tuple[str, int]]:
    """Each token with what is written before it: its own glue after its own neighbour, otherwise a space."""
    return [
        ("" if not at else pattern[token][0].glue if tokens[at - 1] == token - 1 else " ", token)
        for at, token in enumerate(tokens)
    ]
