"""The records under each combination of a surname and a given name, and the best of them for a query."""

from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, pack, run_starts, spread, union, unpack
from byname.cores import on_all_cores
from byname.evidence.alignment import FIRST_DROPPED
from byname.evidence.profiles import Profiles
from byname.evidence.surnames import every_surname
from byname.evidence.values import Values

# However much further evidence there is to weigh, a query looks at no more records than this, best names first.
MOST_ROWS = 100_000
# Records are entered so many at a time, which keeps the work in the processor's cache.
BATCH = 1 << 16


class Variants(NamedTuple):
    """The names that one field of a query may be, by their numbers, each once. The weights are above 0."""

    names: Ids
    weights: Floats


def _entries(forms: Values | None, rows: slice, initial: Flags, *, given: bool) -> tuple[Ids, Ids]:
    """The entries of some rows, and each row's count of them. A row without any has that of the missing name."""
    missing, size = len(initial) * (1 + given), rows.stop - rows.start
    if forms is None:
        return np.full(size, missing), np.ones(size, np.intp)
    start = forms.start[rows.start : rows.stop + 1]
    terms = forms.parts[:, start[0] : start[-1]]
    listed = terms >= 0
    if given:
        listed[1:] &= ~initial.take(terms[1:])
        terms = 2 * terms + (np.arange(len(terms)) > 0)[:, None]
    counts = np.diff(np.append(0, listed.sum(0, np.uint8).cumsum(dtype=np.intp)).take(start - start[0]))
    entries = np.insert(terms.T[listed.T], np.cumsum(counts)[counts == 0], missing)
    return entries, np.maximum(counts, 1)


def _starts(groups: Ids, size: int) -> Ids:
    return np.bincount(groups + 1, minlength=size + 1).cumsum()


class Postings(NamedTuple):
    """The combinations stand in the order of their surnames, and then of their given names.

    The number after a vocabulary's last stands for a missing name. A given name n is entered as 2n where it
    comes first, and as 2n + 1 where it is a middle name.
    """

    surname_start: Ids
    surname: Ids
    given: Ids
    row_start: Ids
    rows: Ids
    # The combinations again, in the order of their given names.
    given_start: Ids
    by_given: Ids

    @classmethod
    def of(cls, profiles: Profiles, given_initials: Flags, surname_initials: Flags) -> "Postings":
        """The flags say which names of each vocabulary are initials."""
        size, width = profiles.size, 2 * len(given_initials) + 1
        given_names, surnames = profiles.values.get("given"), every_surname(profiles)

        def of_batch(first: int) -> tuple[Ids, Ids]:
            """Each of a record's surnames with each of its given names, as one number, and the record."""
            own = slice(first, min(first + BATCH, size))
            given, many = _entries(given_names, own, given_initials, given=True)
            surname, several = _entries(surnames, own, surname_initials, given=False)
            rows = np.arange(len(several), dtype=np.int32).repeat(several)
            counts = many.take(rows)
            keys = (surname.astype(np.int64) * width).repeat(counts)
            keys += given.take(spread((many.cumsum() - many).take(rows), counts))
            return keys, (rows + first).repeat(counts)

        batches = zip(*on_all_cores(of_batch, range(0, size + 1, BATCH)), strict=True)
        keys, rows = _sorted(np.concatenate(next(batches)), np.concatenate(next(batches)), size)
        starts = run_starts(keys)
        surname, given = (part.astype(np.int32) for part in np.divmod(keys[starts], width))
        by_given = unpack(np.sort(pack(given, np.arange(len(given)))))[1].astype(np.int32)
        return cls(
            _starts(surname, len(surname_initials) + 1),
            surname,
            given,
            np.append(starts, len(rows)),
            rows,
            _starts(given, width),
            by_given,
        )

    def best(
        self, given: Variants | None, surname: Variants | None, wanted: int, *, slack: float, different: float
    ) -> Ids:
        """The `wanted` rows whose names weigh most, and all within `slack` of the best. A row may repeat.

        A name that is none of the variants weighs `different`, and a missing one nothing. The sum must be above 0.
        """
        of_given = np.full(len(self.given_start) - 1, 0 if given is None else different, np.float32)
        of_given[-1] = 0
        if given is not None:
            of_given[2 * given.names] = given.weights
            of_given[2 * given.names + 1] = np.maximum(given.weights + FIRST_DROPPED["given"], 0.01)
        found: Ids = np.zeros(0, np.intp)
        weights: Floats = np.zeros(0, np.float32)
        if surname is not None:
            first = self.surname_start[surname.names]
            counts = self.surname_start[surname.names + 1] - first
            found = spread(first, counts)
            weights = surname.weights.repeat(counts) + of_given.take(self.given.take(found))
            found, weights, least = self._leading(found, weights, wanted, slack)
        if given is not None and len(given.names):
            others = 0 if surname is None else different
            reach = given.weights.max() - (0 if surname is None else least)
            bare = self.surname_start[-2] < self.surname_start[-1]
            if reach + others > 0 or (reach > 0 and bare):
                more = self._by_given_alone(given.names, all_surnames=reach + others > 0)
                surnamed = more < self.surname_start[-2]
                weights = np.append(
                    weights, of_given.take(self.given.take(more)) + np.where(surnamed, others, 0)
                )
                found, weights, _ = self._leading(np.append(found, more), weights, wanted, slack)
        first = self.row_start[found]
        counts = np.minimum(self.row_start[found + 1] - first, MOST_ROWS if slack else wanted)
        return self.rows.take(spread(first, counts))

    def _by_given_alone(self, names: Ids, *, all_surnames: bool) -> Ids:
        """The combinations of these given names with any surname, or only with none."""
        if all_surnames:
            first = self.given_start[2 * names]
            return self.by_given.take(spread(first, self.given_start[2 * names + 2] - first))
        bare = self.surname_start[-2]
        first, end = self.given[bare:].searchsorted(np.array([2 * names, 2 * names + 2], np.int32))
        return spread(first + bare, end - first)

    def _leading(self, found: Ids, weights: Floats, wanted: int, slack: float) -> tuple[Ids, Floats, float]:
        """The combinations that `best` takes, best first, and the weight that any other would need."""
        least = 0.0
        if len(found) > wanted:
            # Each combination has a row at least, so the rest need not be sorted.
            least = max(min(np.partition(weights, -wanted)[-wanted], weights.max() - slack) - 1e-3, 0)
        kept = (weights > least).nonzero()[0]
        kept = kept[(-weights[kept]).argsort(kind="stable")]
        found, weights = found[kept], weights[kept]
        rows = (self.row_start[found + 1] - self.row_start[found]).cumsum()
        count = rows.searchsorted(wanted) + 1
        if count > len(found):
            return found, weights, 0.0
        least = min(weights[count - 1], weights[0] - slack)
        if slack:
            count = max(count, min(np.count_nonzero(weights >= least), rows.searchsorted(MOST_ROWS) + 1))
        return found[:count], weights[:count], max(least, 0)


def _sorted(keys: Ids, rows: Ids, size: int) -> tuple[Ids, Ids]:
    """By key and then by row; `keys` is used up. Where both fit into one number, a plain sort is many times quicker."""
    bits = size.bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        order = np.lexsort((rows, keys))
        return keys[order], rows[order]
    keys <<= bits
    keys |= rows
    keys = union([keys])
    rows = keys.astype(np.int32) & (1 << bits) - 1
    keys >>= bits
    return keys, rows
