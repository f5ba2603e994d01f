"""Parsing one name, and what a parsed name is made of."""

from dataclasses import dataclass
from typing import NamedTuple

from byname.errors import BynameError
from byname.names.customs import customs_of
from byname.names.grammar import lay_out
from byname.names.layout import Layout, spaced
from byname.names.normalize import check_length
from byname.names.tokens import Token, tokenize
from byname.names.word_odds import odds_and_sex
from byname.names.words import Pattern, needs_frequencies, trait_of


class Piece(NamedTuple):
    """One word of a name, or a word with its particles.

    `text` is folded; in it `_` is one unread letter and `*` any run of them. `position` counts from 0 within
    the field, and a reading, a stem or a nickname has the position of the piece that it stands for.
    """

    field: str
    role: str
    written: str
    text: str
    position: int = 0


@dataclass(frozen=True, slots=True)
class Name:
    """A person's name. `given`, `surname`, `patronymic` and `byname` ("of Aragon") are as written.

    `surname` holds the surnames of every role, but neither a byname nor an East Slavic patronymic. `sex` is
    what titles, markers and patronymics say; it is never guessed from the given name. `relatives` pairs a
    relation (father, mother, spouse) with a name. `generation` is what a suffix stands for: jr, sr or a numeral.
    """

    given: str | None = None
    surname: str | None = None
    patronymic: str | None = None
    sex: str | None = None
    titles: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    pieces: tuple[Piece, ...] = ()
    relatives: tuple[tuple[str, "Name"], ...] = ()
    generation: str | None = None
    byname: str | None = None


def check_field(field: str | None) -> None:
    if field not in (None, "given", "surname"):
        raise BynameError(f'There is no field "{field}". Choose given or surname.')


def parse_name(text: str, *, field: str | None = None, region: str | None = None) -> Name:
    """Split a name into pieces with roles.

    `field` says that the text holds only given names or only surnames. `region`, a region or a place, settles
    what custom decides: two surnames in Iberia, the surname first in Hungary, patronymics in Norway.
    """
    check_field(field)
    check_length(text)
    tokens = tokenize(text)
    if field is None or (len(tokens) > 1 and any(needs_frequencies(token.shape) for token in tokens)):
        pattern = tuple(trait_of(token.shape, *odds_and_sex(token.respelled)) for token in tokens)
    else:
        pattern = tuple(trait_of(token.shape, 0, 0) for token in tokens)
    return _name(lay_out(pattern, field, customs_of(region)), tokens, pattern)


def _name(layout: Layout, tokens: list[Token], pattern: Pattern) -> Name:
    def written(indexes: list[int] | tuple[int, ...]) -> str:
        return "".join(glue + tokens[index].written for glue, index in spaced(indexes, pattern))

    pieces = []
    for field, role, position, indexes, form in layout.slots():
        text = "".join(getattr(tokens[index], form) for index in indexes)
        pieces.append(Piece(field, role, written(indexes), text, position))
    given, surname, patronymic, byname = (written(indexes) or None for indexes in layout.written().values())
    return Name(
        given,
        surname,
        patronymic,
        layout.sex,
        tuple(map(written, layout.titles)),
        tuple(map(written, layout.suffixes)),
        tuple(pieces),
        tuple((relation, _name(relative, tokens, pattern)) for relation, relative in layout.relatives),
        layout.generation,
        byname,
    )
