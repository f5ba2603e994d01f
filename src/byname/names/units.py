"""Words to units: a name with its particles and its hyphenated parts, which takes one field and one role."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from byname.names.customs import IBERIAN
from byname.names.words import LIKELY, SURE, Word

_JOINING = ("particle", "prefix", "patronymic")


class Part(NamedTuple):
    """A name and the particles before it."""

    particles: Sequence[Word]
    head: Word

    @property
    def tokens(self) -> list[int]:
        return [token for word in (*self.particles, self.head) for token in word.tokens]

    @property
    def stem_start(self) -> int:
        """How many tokens precede the stem. It keeps a prefix: de St. Croix has the stem St. Croix."""
        particles = list(self.particles)
        while particles and particles[-1].role("particles") == "prefix":
            particles.pop()
        return sum(len(word.tokens) for word in particles)

    @property
    def has_stem(self) -> bool:
        return bool(self.particles) and self.stem_start > 0 and not is_particle(self.head)

    @property
    def is_devotion(self) -> bool:
        """Whether this is a given name with particles: "de los Dolores", "de Jesús", "da Conceição"."""
        languages = {word.entries["particles"].language for word in self.particles}
        is_iberian = bool(languages) and languages <= IBERIAN | {"fr"}
        cue = self.head.shape.cue
        is_cued = cue is not None and cue.role == "given" and cue.language in IBERIAN
        return is_iberian and (is_cued or (self.head.sex == "F" and self.head.given_odds > 0))


@dataclass(slots=True, eq=False)
class Unit:
    """A name, or without parts the place of a missing one. `head` is the word that speaks for it."""

    parts: list[Part]
    head: Word
    field: str = ""
    role: str = ""
    # How it is set apart from the name proper: by a bracket, by quotes, or by "or".
    bracket: str = ""
    after_conjunction: bool = False
    # A byname's tokens with its small words, which are no part of its piece.
    phrase: Sequence[int] = ()

    @property
    def tokens(self) -> list[int]:
        return [token for part in self.parts for token in part.tokens]

    @property
    def particles(self) -> Sequence[Word]:
        return self.parts[0].particles if self.parts else ()

    @property
    def given_odds(self) -> int:
        return -SURE if self.particles else self.head.given_odds

    @property
    def is_devotion(self) -> bool:
        return bool(self.parts) and self.parts[0].is_devotion

    @property
    def is_initial(self) -> bool:
        return self.head.kind == "initial"


def is_particle(word: Word) -> bool:
    return word.role("particles") in _JOINING


def is_bare_particle(word: Word) -> bool:
    """Whether a word can be nothing but a particle, as it is written."""
    return is_particle(word) and word.kind == "word" and (word.lowered or not word.entries["particles"].also)


def units_of(words: list[Word]) -> list[Unit]:
    units: list[Unit] = []
    particles: list[Word] = []
    link = ""
    for index, word in enumerate(words):
        if word.inside:
            for unit in units_of(list(word.inside)):
                unit.bracket = word.kind
                units.append(unit)
        elif word.kind == "or" or _is_conjunction(words, index):
            link = "or" if word.kind == "or" else "and"
        elif word.kind == "gap":
            if link != "or":
                units.append(Unit([], word, word.zone or ""))
            link = ""
        elif not word.is_name:
            continue
        elif _joins_next(words, index, bool(particles)):
            particles.append(word)
        elif not is_bare_particle(word) or (particles and not word.lowered):
            part = Part(particles, word)
            if (particles[0] if particles else word).shape.glue == "-" and units and units[-1].parts:
                units[-1].parts.append(part)
            else:
                bracket = "or" if link == "or" and units else ""
                units.append(Unit([part], word, word.zone or "", "", bracket, link == "and"))
            particles, link = [], ""
        else:
            particles = []
    return units


def _is_conjunction(words: list[Word], index: int) -> bool:
    """Whether a y, e or i stands between two surnames, and is no initial."""
    word = words[index]
    if word.role("particles") != "conjunction" or word.shape.end or not 0 < index < len(words) - 1:
        return False
    before = words[index - 1]
    if word.zone:
        return word.zone == before.zone == "surname" or (word.lowered and word.shape.key == "y")
    return (
        before.kind == "word"
        and (word.lowered or (index > 1 and before.given_odds < 0))
        and before.given_odds < SURE
    )


def _joins_next(words: list[Word], index: int, is_continuing: bool) -> bool:
    """Whether a word is a particle of the next one here, rather than a name or an initial of its own."""
    word = words[index]
    if not is_particle(word) or index + 1 == len(words):
        return False
    after, also = words[index + 1], word.entries["particles"].also
    if after.zone != word.zone or not (after.kind == "word" or (after.is_name and is_particle(after))):
        return False
    if word.kind == "initial":
        if word.shape.end or word.lowered or is_continuing:
            if word.shape.end == ".":
                # "v. d. Heide" is van der Heide, but "John d. Smith" only lacks a capital.
                return word.lowered and (word.shape.key == "v" or is_continuing)
            return word.shape.end == "'" or word.shape.key != "m"
        is_irish = word.shape.key == "ó" or (word.shape.key == "o" and after.language == "ga")
        return word.zone == "surname" or (is_irish and not word.zone)
    if after.kind == "initial" and not after.lowered and after.shape.end != "'":
        return word.zone == "surname"
    if word.lowered or is_continuing or word.zone == "surname" or after.shape.glue == "-":
        return True
    if index and words[index - 1].language == "vi":
        return False
    if word.zone == "given":
        # "mariano del carmen", but "Del Ray" and "JOHN VAN BUREN".
        is_iberian = word.entries["particles"].language == "es" and (index > 0 or after.language == "es")
        return also not in ("given", "either") or is_bare_particle(after) or (is_iberian and also == "either")
    if also == "given":
        # "Giovanni Della Rovere", but "Mary Della Smith" and "John Ben Smith".
        return index > 0 and {word.sex, words[index - 1].sex} == {"F", "M"}
    if also == "either" and index == 0 and len(words) > 2 and not is_particle(after):
        # "Van Edward Carlson", but "Van Dyke John".
        return after.given_odds <= 0 and words[-1].given_odds >= LIKELY
    return True


def with_trailing_particles(words: list[Word]) -> list[Word]:
    """Put particles that an index moved to the end back before the surname: "Berg, Jan van der"."""
    surnames = [word for word in words if word.zone == "surname"]
    if not surnames:
        return words
    for zone in ("given", "surname"):
        own = [word for word in words if word.zone == zone]
        run: list[Word] = []
        while len(own) > 1 and is_particle(own[-1]) and (own[-1].kind == "word" or own[-1].lowered):
            run.insert(0, own.pop())
        if not run or is_particle(own[-1]) or run[0].shape.glue == "-":
            continue
        is_dutch = own[0].language == "nl"
        is_no_given = (
            zone == "given" and run[0].entries["particles"].also == "surname" and run[0].given_odds < 0
        )
        if len(run) > 1 or is_bare_particle(run[0]) or is_dutch or is_no_given:
            rest = [word for word in words if word not in run]
            for word in run:
                word.zone = "surname"
            at = rest.index(surnames[0])
            return [*rest[:at], *run, *rest[at:]]
    return words
