"""The records under each combination of a surname and a given name, and the best of them for a query."""

from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, pack, range_starts, run_starts, spread, union, unpack
from byname.cores import on_all_cores
from byname.evidence.alignment import FIRST_DROPPED
from byname.evidence.profiles import Profiles
from byname.evidence.surnames import every_surname
from byname.evidence.values import Values
from byname.kernel import Array, Kernel, Vectorized, as_places

# However much further evidence there is to weigh, a query looks at no more records than this, best names first.
MOST_ROWS = 100_000
# Records are entered so many at a time, which keeps the work in the processor's cache.
BATCH = 1 << 16
# Any name within reach counts for a little.
LEAST_WEIGHT = 0.01
# A scan tells weights apart in so many steps of so many bits, and allows for their rounding.
STEPS, STEP, ROUNDING = 256, 0.25, 1e-3
# It seldom keeps more combinations than this.
USUAL_ROOM = 1 << 13
# What it takes uncompiled, for each combination.
SECONDS_A_COMBINATION = 1e-7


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
            range_starts(surname, len(surname_initials) + 1, np.int64),
            surname,
            given,
            np.append(starts, len(rows)),
            rows,
            range_starts(given, width, np.int64),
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
            of_given[::2][given.names] = given.weights
            of_given[1::2][given.names] = np.maximum(given.weights + FIRST_DROPPED["given"], LEAST_WEIGHT)
        found: Ids = np.zeros(0, np.intp)
        weights: Floats = np.zeros(0, np.float32)
        heaviest, least = 0.0 if given is None else float(given.weights.max(initial=0)), 0.0
        if surname is not None:
            scanned = self._by_surname(surname, of_given, heaviest, wanted, slack)
            found, weights, least = self._leading(*scanned, wanted, slack)
        others = 0 if surname is None else different
        if given is not None and heaviest + others > least:
            most = MOST_ROWS if slack else wanted
            more = self._by_given(given.names[given.weights + others > least], most, bare=surname is None)
            weights = np.append(weights, of_given.take(self.given.take(more)) + others)
            found, weights, _ = self._leading(np.append(found, more), weights, wanted, slack)
        first = self.row_start.take(found)
        counts = np.minimum(self.row_start[1:].take(found) - first, MOST_ROWS if slack else wanted)
        return self.rows.take(spread(first, counts))

    def _by_surname(
        self, surname: Variants, of_given: Floats, heaviest: float, wanted: int, slack: float
    ) -> tuple[Ids, Floats]:
        """At least the leading combinations of these surnames, or of none, in order; and their weights."""
        listed = self.surname_start, self.given, self.row_start
        asked = as_places(surname.names), surname.weights, (-surname.weights).argsort(), of_given
        compiled, room = Vectorized.are_compiled(), USUAL_ROOM
        if not compiled:
            sizes = self.surname_start[1:].take(surname.names) - self.surname_start.take(surname.names)
            compiled = _scan.repays(int(sizes.sum()) * SECONDS_A_COMBINATION)
        while True:
            found, weights, rows_at = (
                np.empty(room, np.intp),
                np.empty(room, np.float32),
                np.zeros(STEPS, np.intp),
            )
            limits = heaviest, wanted, float(slack)
            if (count := _scan(*listed, *asked, *limits, rows_at, found, weights, compiled=compiled)) <= room:
                order = found[:count].argsort(kind="stable")
                return found.take(order), weights.take(order)
            room = count

    def _by_given(self, names: Ids, most: int, *, bare: bool) -> Ids:
        """The first `most` combinations of each of these given names; with `bare`, also those without a surname."""
        entries = (2 * names[:, None] + np.arange(2)).ravel()
        first = self.given_start.take(entries)
        found = self.by_given.take(
            spread(first, np.minimum(self.given_start[1:].take(entries) - first, most))
        )
        return found if bare else found[found < self.surname_start[-2]]

    def _leading(self, found: Ids, weights: Floats, wanted: int, slack: float) -> tuple[Ids, Floats, float]:
        """The combinations that `best` takes, best first, and the weight that any other would need."""
        order = (-weights).argsort(kind="stable")[: np.count_nonzero(weights > 0)]
        found, weights = found.take(order), weights.take(order)
        rows = (self.row_start[1:].take(found) - self.row_start.take(found)).cumsum()
        count = rows.searchsorted(wanted) + 1
        if count > len(found):
            return found, weights, 0.0
        least = min(weights[count - 1], weights[0] - slack)
        if slack:
            count = max(count, min(np.count_nonzero(weights >= least), rows.searchsorted(MOST_ROWS) + 1))
        return found[:count], weights[:count], max(least, 0)


@Kernel
def _scan(
    surname_start: Array,
    given: Array,
    row_start: Array,
    surnames: Array,
    surname_weights: Array,
    order: Array,
    of_given: Array,
    heaviest_given: float,
    wanted: int,
    slack: float,
    rows_at: Array,
    found: Array,
    weights: Array,
) -> int:
    """Go through the surnames' combinations, best surname first, and keep those that may still be among the best.

    `rows_at` counts the rows kept at each step of weight. The floor rises to the last step that leaves enough.
    The result is the number kept, or, if that is more than `found` holds, the room that is needed.
    """
    count, step, rows_above, floor, best = 0, 0, 0, 0.0, 0.0
    for turn in range(len(order) + 1):
        # The missing surname comes last, and weighs nothing.
        surname = surnames[order[turn]] if turn < len(order) else len(surname_start) - 2
        own = surname_weights[order[turn]] if turn < len(order) else 0.0
        if own + heaviest_given <= floor:
            break
        first = surname_start[surname]
        for place, name in enumerate(given[first : surname_start[surname + 1]]):
            weight = own + of_given[name]
            if weight <= floor:
                continue
            if count < len(found):
                found[count], weights[count] = first + place, weight
            count += 1
            # What is no better than the records that suffice already cannot raise the floor.
            at = int(weight / STEP)
            if at > step:
                rows = row_start[first + place + 1] - row_start[first + place]
                rows_at[min(at, STEPS - 1)] += rows
                rows_above, best = rows_above + rows, max(best, weight)
                while rows_above >= wanted and step < STEPS - 1:
                    step += 1
                    rows_above -= rows_at[step]
                floor = max(min(step * STEP, best - slack) - ROUNDING, 0.0)
    if count > len(found):
        return count
    kept = 0
    for at in range(count):
        found[kept], weights[kept] = found[at], weights[at]
        kept += weights[at] > floor
    return kept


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
