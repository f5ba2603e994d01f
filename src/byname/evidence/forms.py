"""The forms in which each record gives one field of a name: "Mary Ann", and also "Polly Ann"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.names import ROLE
from byname.nets.ranges import Flags, Floats, Ids, run_starts, spread

# Pieces past the third are seldom written twice.
LENGTH = 3
# A record's forms past this many are not compared. Royal trees reach it, with a child's every name.
MOST_FORMS = 12

ROLES = {role: code for code, role in enumerate(ROLE.categories)}
# Pieces of these roles follow one another in a form. Any other piece starts a form of its own.
_IN_SEQUENCE = np.isin(list(ROLES), ["given", "surname", "patronymic", "farm", "byname", "inferred"])
# What it costs, in bits, that two records agree only through such a piece.
_DISCOUNTS = {"reading": -0.5, "nickname": -0.5, "alias": -1.0, "married": -1.0, "stem": -1.5}
_DISCOUNT = np.array([_DISCOUNTS.get(role, 0) for role in ROLES], np.float32)
# The same for any name after a person's first.
LATER_NAME = -0.5


class Pieces(NamedTuple):
    """The pieces of one owner and field, sorted by row, then name, then position."""

    row: Ids
    name: Ids
    role: Ids
    position: Ids
    term: Ids


class Forms(NamedTuple):
    """Record r has the forms `start[r]` to `start[r + 1]`."""

    start: Ids
    # As [piece, form]; -1 past a form's end.
    terms: NDArray[np.int32]
    discount: Floats
    role: NDArray[np.uint8]

    @classmethod
    def none(cls, size: int) -> "Forms":
        empty = np.zeros((LENGTH, 0), np.int32), np.zeros(0, np.float32), np.zeros(0, np.uint8)
        return cls(np.zeros(size + 1, np.int32), *empty)

    @classmethod
    def concat(cls, parts: Sequence["Forms"]) -> "Forms":
        start = np.concatenate([[0], *(np.diff(part.start) for part in parts)]).cumsum(dtype=np.int32)
        _, terms, discount, role = zip(*parts, strict=True)
        return cls(start, np.concatenate(terms, 1), np.concatenate(discount), np.concatenate(role))

    def counts(self, rows: Ids) -> Ids:
        return self.start.take(rows + 1) - self.start.take(rows)

    def rows(self) -> Ids:
        return np.repeat(np.arange(len(self.start) - 1), np.diff(self.start))

    def first_terms(self) -> Ids:
        """The first piece of each record's first form; -1 where it has none."""
        return np.where(np.diff(self.start) > 0, np.append(self.terms[0], -1)[self.start[:-1]], -1)

    def taken_in_marriage(self, rows: Ids, forms: Ids) -> Flags:
        """Which of the `forms` of these `rows` are a married name, or its stem, beside a name of their own."""
        whole = forms - (self.role[forms] == ROLES["stem"])
        return np.asarray((self.role[whole] == ROLES["married"]) & (whole > self.start[rows]))

    def take(self, rows: Ids) -> "Forms":
        counts = self.counts(rows)
        forms = spread(self.start.take(rows), counts)
        start = np.append(0, counts.cumsum()).astype(np.int32)
        return Forms(start, self.terms.take(forms, 1), self.discount.take(forms), self.role.take(forms))

    def adding(self, rows: Ids, terms: NDArray[np.int32], discount: Floats, role: Ids) -> "Forms":
        """With further forms for the sorted `rows`, after those that they have."""
        if not len(rows):
            return self
        at, added = self.start[rows + 1], np.bincount(rows + 1, minlength=len(self.start)).cumsum()
        return Forms(
            (self.start + added).astype(np.int32),
            np.insert(self.terms, at, terms, axis=1),
            np.insert(self.discount, at, discount),
            np.insert(self.role, at, role),
        )


def _ranks(starts: Ids, size: int) -> tuple[Ids, Ids]:
    """For `size` items in runs: each one's run, and its place in the run."""
    run = np.zeros(size, np.int32)
    run[starts[1:]] = 1
    np.cumsum(run, out=run)
    return run, np.arange(size) - starts[run]


def forms_of(pieces: Pieces, size: int, *, given: bool, people: bool) -> Forms:
    """The forms for `size` records. With `people`, the names are those of several people, such as children."""
    in_sequence = _IN_SEQUENCE[pieces.role]
    row, name, role, _, term = pieces if in_sequence.all() else (array[in_sequence] for array in pieces)
    names = row.astype(np.int64) << 16 | name
    starts = run_starts(names)
    form, place = _ranks(starts, len(names))
    terms = np.full((LENGTH, len(starts)), -1, np.int32)
    terms[place[place < LENGTH], form[place < LENGTH]] = term[place < LENGTH]
    counts = np.bincount(row[starts] + 1, minlength=size + 1)
    # Of several people's names one is likelier to agree by chance.
    discount = -np.log2(counts[row[starts] + 1]) / 2 if people else LATER_NAME * (name[starts] > 0)
    forms = Forms(
        counts.cumsum(dtype=np.int32), terms, discount.astype(np.float32), role[starts].astype(np.uint8)
    )
    if in_sequence.all():
        return forms

    other = Pieces(*(array[~in_sequence] for array in pieces))
    extra = np.full((LENGTH, len(other.row)), -1, np.int32)
    extra[0] = other.term
    if given and len(starts):
        # A reading or nickname of the first given name keeps the middle names.
        key = other.row.astype(np.int64) << 16 | other.name
        base = np.minimum(np.searchsorted(names[starts], key), len(starts) - 1)
        extra[1:] = np.where((names[starts][base] == key) & (other.position == 0), terms[1:, base], -1)
    return forms.adding(other.row, extra, _DISCOUNT[other.role], other.role)


def form_pairs(left: Forms, a: Ids, right: Forms, b: Ids) -> tuple[Ids, Ids, Ids]:
    """Every way to pick a form for both records of a pair: the pair, the left form and the right form."""
    ours, theirs = np.minimum(left.counts(a), MOST_FORMS), np.minimum(right.counts(b), MOST_FORMS)
    counts = ours * theirs
    pair = np.repeat(np.arange(len(a)), counts)
    x, y = left.start.take(a.take(pair)), right.start.take(b.take(pair))
    if counts.max(initial=0) > 1:
        step, other_step = np.divmod(spread(np.zeros_like(counts), counts), theirs[pair])
        return pair, x + step, y + other_step
    return pair, x, y
