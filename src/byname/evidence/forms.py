"""The forms in which each record gives one field of a name: "Mary Ann", and also "Polly Ann"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids, run_lengths, run_starts
from byname.evidence.chance import Tally, add_tallies, local_shares
from byname.evidence.values import Values
from byname.files import PathLike
from byname.names import ROLE
from byname.nets import Lexicon
from byname.nets.population import MISWRITTEN

# Pieces past the third are seldom written twice.
LENGTH = 3

# A form's tag is the role of its first piece.
ROLES = {role: code for code, role in enumerate(ROLE.categories)}
# Or it is this, for a record's only name taken into the other field.
LONE = len(ROLES)
# Pieces of these roles follow one another in a form. Any other piece starts a form of its own.
_IN_SEQUENCE = np.isin(list(ROLES), ["given", "surname", "patronymic", "farm", "byname", "inferred"])
# What it costs, in bits, that two records agree only through such a piece.
_DISCOUNTS = {"reading": -0.5, "nickname": -0.5, "alias": -1.0, "stem": -1.5}
_DISCOUNT = np.array([_DISCOUNTS.get(role, 0) for role in ROLES], np.float32)
# The same for any name after a person's first.
LATER_NAME = -0.5

# A given name counts among its own sex, but a sex that is hardly there says little of how common its names are.
MOST_WITHIN_SEX = 4
# Names are counted for men, for women, and for those of unknown sex.
UNKNOWN_SEX, SEX_COUNT = 2, 3


class Pieces(NamedTuple):
    """The pieces of one owner and field, sorted by row, then name, then position."""

    row: Ids
    name: Ids
    role: Ids
    position: Ids
    term: Ids


def forms_of(pieces: Pieces, size: int, field: str, *, people: bool) -> Values:
    """The forms for `size` records. With `people`, the names are those of several people, such as children."""
    in_sequence = _IN_SEQUENCE[pieces.role]
    row, name, role, _position, term = (
        pieces if in_sequence.all() else (array[in_sequence] for array in pieces)
    )
    # The pieces of one name of one record are a run, and make one form.
    names = row.astype(np.int64) << 16 | name
    starts = run_starts(names)
    lengths = run_lengths(starts, len(names))
    terms = np.array(
        [np.where(lengths > at, term.take(starts + at, mode="clip"), -1) for at in range(LENGTH)]
    )
    # Of several people's names one is likelier to agree by chance.
    rows = row[starts]
    discount = -np.log2(np.bincount(rows)[rows]) / 2 if people else LATER_NAME * (name[starts] > 0)
    forms = Values.of(size, rows, terms, discount=discount, tag=role[starts], vocabulary=field, coded=LENGTH)
    if in_sequence.all():
        return forms

    other = Pieces(*(array[~in_sequence] for array in pieces))
    extra = np.full((LENGTH, len(other.row)), -1, np.int32)
    extra[0] = other.term
    if field == "given" and len(starts):
        # A reading or nickname of the first given name keeps the middle names.
        key = other.row.astype(np.int64) << 16 | other.name
        base = np.minimum(np.searchsorted(names[starts], key), len(starts) - 1)
        extra[1:] = np.where((names[starts][base] == key) & (other.position == 0), terms[1:, base], -1)
    discount = _DISCOUNT[other.role]
    return forms.adding(
        Values.of(size, other.row, extra, discount=discount, tag=other.role, vocabulary=field, coded=LENGTH)
    )


def _by_sex(tally: Tally, field: str, words: int) -> Floats:
    """As [name, sex]: how many people bear each name."""
    return tally[f"{field} by sex"].dense(SEX_COUNT * words).reshape(-1, SEX_COUNT)


def _commoner_within_sex(by_sex: Floats, bearers: Floats) -> Floats:
    """How many times commoner each given name is among its bearers' own sex than among everyone."""
    of_known_sex = bearers[:UNKNOWN_SEX]
    scales = np.clip(of_known_sex.sum() / np.maximum(of_known_sex, 1e-9), 1, MOST_WITHIN_SEX)
    return np.asarray(by_sex**2 @ np.append(scales, 1) / np.maximum(by_sex.sum(1), 1e-9) ** 2)


def lexicon_of(field: str, words: pl.Series, tallies: Sequence[Tally], model: PathLike | None) -> Lexicon:
    """The `words` with their term frequencies, from each file's tally of `comparisons.names`."""
    tallies = [
        {name: own[name] for name in (f"{field} bearers", f"{field} by sex")}
        for own in tallies
        if f"{field} bearers" in own
    ]
    if not tallies:
        return Lexicon.build(words.to_list(), field, model=model)
    tally = add_tallies(tallies)
    bearers, by_sex = tally[f"{field} bearers"].dense(SEX_COUNT), _by_sex(tally, field, len(words))
    total = float(bearers.sum())
    within = _commoner_within_sex(by_sex, bearers) if field == "given" else np.ones(len(words))
    lexicon = Lexicon.build(words.to_list(), field, counts=by_sex.sum(1) * within, pieces=total, model=model)
    shares = lexicon.terms.share
    # Two files may hold the same few people, so each file is looked at by itself.
    local = np.zeros(len(words))
    for one in tallies:
        counts, named = _by_sex(one, field, len(words)).sum(1), one[f"{field} bearers"].total
        local += local_shares(counts, named, lexicon.terms.readings.share + MISWRITTEN) * named / total
    shares[:] = np.clip(local * within, shares, 1)
    lexicon.terms.count_abbreviations_in_full()
    return lexicon
