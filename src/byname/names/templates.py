"""A pattern's template says which tokens make which text. Templates are filled for a whole column at once."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, run_lengths, spread
from byname.names.grammar import lay_out
from byname.names.layout import spaced
from byname.names.vocabulary import FORMS, Tokens
from byname.names.words import Pattern

_OWNERS = ("self", "father", "mother", "spouse", "child")
_FIELDS = ("given", "surname")
_ROLES = (
    *("given", "nickname", "reading"),
    *("surname", "birth", "married", "alias", "patronymic", "farm", "byname", "stem", "inferred"),
)
OWNER, FIELD, ROLE = pl.Enum(_OWNERS), pl.Enum(_FIELDS), pl.Enum(_ROLES)

_WRITTEN = ("given", "surname", "patronymic", "byname")
_PIECE = len(_WRITTEN)
# What stands before a token in a text. The first, which no token holds, opens the text.
_GLUES = ("\0", "", " ", "-")
_OPENS = 0


class _Step(NamedTuple):
    """One token of a text. The text goes into one of the `_WRITTEN` columns, or is a `_PIECE`."""

    column: int
    glue: int
    token: int
    form: int = 0
    owner: int = 0
    field: int = 0
    role: int = 0
    position: int = 0


class Template(NamedTuple):
    sex: str | None
    suffix: str | None
    steps: list[_Step]


@lru_cache(maxsize=4096)
def template_of(pattern: Pattern, field: str | None, languages: frozenset[str]) -> Template:
    layout = lay_out(pattern, field, languages)
    steps = [
        _Step(column, _GLUES.index(glue) if at else _OPENS, token)
        for column, tokens in enumerate(layout.written().values())
        for at, (glue, token) in enumerate(spaced(tokens, pattern))
    ]
    for owner, person in [("self", layout), *layout.relatives]:
        for slot in person.slots():
            piece = _OWNERS.index(owner), _FIELDS.index(slot.field), _ROLES.index(slot.role), slot.position
            steps += [
                _Step(_PIECE, _GLUES.index("") if at else _OPENS, token, FORMS.index(slot.form), *piece)
                for at, token in enumerate(slot.tokens)
            ]
    return Template(layout.sex, layout.generation, steps)


def filled(templates: list[Template], of_name: Ids, tokens: Tokens) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The cells and the pieces of names with these tokens, given the number of each name's template."""
    listed = np.array([step for template in templates for step in template.steps], np.intp)
    steps = dict(zip(_Step._fields, listed.reshape(-1, len(_Step._fields)).T.copy(), strict=True))
    sizes = np.array([len(template.steps) for template in templates], np.intp)
    step = spread((sizes.cumsum() - sizes)[of_name], sizes[of_name])
    name = np.arange(len(of_name)).repeat(sizes[of_name])

    places = tokens.places(tokens.starts[name] + steps["token"][step], steps["form"][step])
    opening = (steps["glue"] == _OPENS)[step].nonzero()[0]
    texts, text = _glued(tokens.texts, places, steps["glue"][step], opening)
    name, step = name[opening], step[opening]

    column, null = steps["column"][step], len(texts) - 1
    by_column = np.full((_PIECE + 1, len(of_name)), null, np.uint32)
    by_column[column, name] = text
    cells = {key: texts.gather(by_column[at]) for at, key in enumerate(_WRITTEN)}
    cells["sex"] = pl.Series([template.sex for template in templates], dtype=pl.String).gather(of_name)
    cells["suffix"] = pl.Series([template.suffix for template in templates], dtype=pl.String).gather(of_name)
    cells["byname"] = cells.pop("byname")

    name, step, text = (one[column == _PIECE] for one in (name, step, text))
    pieces = {
        "cell": pl.Series(name.astype(np.uint32)),
        **{key: labels.gather(steps[key][step]) for key, labels in _labels().items()},
        "position": pl.Series(steps["position"][step].astype(np.uint8)),
        "text": texts.gather(text),
    }
    return pl.DataFrame(cells), pl.DataFrame(pieces)


def _glued(texts: pl.Series, places: Ids, glues: Ids, starts: Ids) -> tuple[pl.Series, Ids]:
    """The texts with those that several of them make, and a null; and the place of each run's text among them."""
    lengths, first = run_lengths(starts, len(places)), places[starts]
    longer = (lengths > 1).nonzero()[0]
    made = []
    if len(longer):
        parts = spread(starts[longer], lengths[longer])
        in_turn = np.stack([len(texts) + glues[parts], places[parts]], axis=1).ravel()[1:]
        whole = pl.concat([texts, pl.Series(_GLUES)], rechunk=True).gather(in_turn).str.join("")
        made = [whole.str.split(_GLUES[0])[0]]
        first[longer] = len(texts) + np.arange(len(longer))
    return pl.concat([texts, *made, texts.clear(1)], rechunk=True), first


@cache
def _labels() -> dict[str, pl.Series]:
    kinds = {"owner": OWNER, "field": FIELD, "role": ROLE}
    return {key: kind.categories.cast(kind) for key, kind in kinds.items()}
