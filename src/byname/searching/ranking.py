"""Ranking records for queries: the postings propose those whose names weigh most, and all the evidence decides."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from byname.arrays import Flags, Floats, Ids, best_of_runs, distinct, pack, ranks, unpack
from byname.evidence.alignment import FIRST_DROPPED
from byname.evidence.collection import Collection
from byname.evidence.explain import Term, terms_of
from byname.evidence.forms import ROLES
from byname.evidence.levels import Observations, Observed
from byname.evidence.pairs import Evidence, Pairs, Side
from byname.evidence.values import Values
from byname.nets.model import FIELDS
from byname.searching.bearers import DERIVED
from byname.searching.contents import Contents
from byname.searching.crossing import Readings
from byname.searching.postings import LEAST_WEIGHT, Variants
from byname.searching.queries import OWN_NAMES, Queries, sought_names
from byname.searching.reach import Net, Reach

# The postings do not know a married name from a birth name, so they propose this many records for each result.
SPARE = 4
# And never fewer than this, so that asking for fewer results does not change the first.
LEAST_PROPOSED = 80
# Dates, places and relatives seldom lift a record past one whose names weigh this many bits more.
SLACK = 12.0
# Pairs of a query and a record are weighed about this many at a time.
BATCH = 1 << 16
# A relative's lone word is this many bits likelier to be meant as a given name, were it as common in both fields.
GIVEN_FIRST = 1.5
_DATES = {"birth date", "death date", "marriage date"}
_OTHER_NAMES = {ROLES["nickname"]: "nickname", ROLES["alias"]: "alias", ROLES["birth"]: "maiden name"}


class Hits(NamedTuple):
    """The results, query by query and best first."""

    query: Ids
    row: Ids
    weight: Floats
    terms: list[list[Term]]


def _variants(net: Net, starts: Ids, forms: list[list[int]], field: str) -> Variants:
    """What any piece of one query's field may be, at its best weight. Its `forms` are as [piece, form]."""
    lists = []
    for piece, terms in enumerate(forms):
        for term in terms:
            if term >= 0 and not (piece and net.terms.initial[term]):
                part, cost = slice(starts[term], starts[term + 1]), FIRST_DROPPED[field] if piece else 0
                lists.append((net.found.name[part], np.maximum(net.found.weight[part] + cost, LEAST_WEIGHT)))
    if len(lists) == 1:
        return Variants(*lists[0])
    names, weights = map(np.concatenate, zip(*lists, strict=True))
    order = names.argsort(kind="stable")
    best = order[best_of_runs(names[order], weights[order])]
    return Variants(names[best], weights[best])


def _tell_other_names(terms: list[list[Term]], seen: Observed, forms: Values, rows: Ids) -> None:
    """Where the piece that agrees is not in the name that a result shows, its term says which name it is in."""
    assert seen.right is not None
    shown = forms.parts.take(forms.start.take(rows), 1, mode="clip")
    for pair in np.flatnonzero((seen.level > 0) & (shown != seen.right).all(0)).tolist():
        own = slice(forms.start[rows[pair]], forms.start[rows[pair] + 1])
        tag = forms.tag[own][(forms.parts[:, own] == seen.right[pair]).any(0).argmax()]
        label = seen.comparison.label
        if tag not in DERIVED:
            other = _OTHER_NAMES.get(tag, f"other {label}")
            terms[pair] = [(other, *term[1:]) if term[0] == label else term for term in terms[pair]]


class Ranking:
    """Some queries, ready to be put to one index."""

    def __init__(
        self, contents: Contents, queries: Queries, reach: Reach, *, within_dates: bool = False
    ) -> None:
        self.contents, self.queries, self.reach, self.within_dates = contents, queries, reach, within_dates
        readings = Readings.of(queries, queries.lone | reach.swaps)
        self.profiles, self.query = readings.profiles, readings.query
        self.nets = {
            field: reach.net(contents.lexicons[field], words, queries.regions)
            for field, words in readings.words.items()
            if words
        }
        asked = {field: net.terms for field, net in self.nets.items()}
        listed = {field: lexicon.terms for field, lexicon in contents.lexicons.items()}
        self.cost = readings.costs(queries.lone, asked)
        self.evidence = Evidence(
            Side(self.profiles, Collection(queries.vocabularies, [], {}), asked),
            Side(contents.profiles, contents.collection, listed),
            {field: net.weigher for field, net in self.nets.items()},
        )

    def hits(self, top: int) -> Iterator[Hits]:
        starts = {
            field: net.found.query.searchsorted(np.arange(len(net.terms.text) + 1))
            for field, net in self.nets.items()
        }
        sought, proposed, count = sought_names(self.profiles), [], 0
        detailed = bool(self.profiles.traits or self.profiles.values.keys() - OWN_NAMES)
        for row in range(len(self.query)):
            forms = {
                field: own.parts[:, own.start[row] : own.start[row + 1]].tolist()
                for field, own in sought.items()
                if own.start[row] < own.start[row + 1]
            }
            given, surname = (
                _variants(self.nets[field], starts[field], forms[field], field) if field in forms else None
                for field in FIELDS
            )
            pieces = sum(term >= 0 for own in forms.values() for terms in own for term in terms)
            slack = SLACK if detailed or pieces > len(forms) else 0
            rows = self.contents.postings.best(
                given, surname, max(SPARE * top, LEAST_PROPOSED), slack=slack, different=self.reach.different
            )
            proposed.append(rows + np.int64(row << 32))
            count += len(rows)
            if row + 1 == len(self.query) or (count >= BATCH and self.query[row + 1] != self.query[row]):
                yield self._best(*unpack(distinct(np.concatenate(proposed))), top)
                proposed, count = [], 0

    def _in_one_field(self, owner: str, a: Ids, observed: Observations) -> Observations:
        """A relative's lone word counts in its likelier field, unless it agrees better in the other."""
        bits, weights, fields = [], [], [f"{owner} {field}" for field in FIELDS]
        for field, key, favour in zip(FIELDS, fields, (GIVEN_FIRST, 0), strict=True):
            if (forms := self.profiles.values.get(key)) is None:
                return observed
            bits.append(np.log2(self.nets[field].terms.share[forms.first().take(a)]) + favour)
            own = (seen.plain_weights() for name, seen in observed.items() if name.endswith(key))
            weights.append(sum(own, np.zeros(len(a))))
        costs = (bits - np.max(bits, 0)).astype(np.float32)
        weighed = np.where((costs < 0) & (weights + costs <= 0), -np.inf, weights + costs)
        changed = {}
        for at, key in enumerate(fields):
            for name, seen in observed.items():
                if name.endswith(key):
                    rarity = seen.rarity + costs[at] * (seen.level > 0) * (name == key)
                    changed[name] = seen._replace(rarity=rarity).without(weighed.argmax(0) != at)
        return observed | changed

    def _allowed(self, a: Ids, rows: Ids, observed: Observations) -> Flags:
        """Without the records that are dated outside the tolerance, or that match by a name switched off."""
        allowed = np.ones(len(a), bool)
        for field in _DATES if self.within_dates else ():
            if both := Pairs(self.evidence, a, rows).both(field):
                starts, ends, pair = both.parts(0), both.parts(1), both.picks.pair
                overlapping = np.bincount(pair, (starts[1] <= ends[0]) & (ends[1] >= starts[0]), len(a))
                allowed[pair] &= overlapping.take(pair) > 0
        for key in ("given", "surname", "married surname") if self.reach.without else ():
            if (seen := observed.get(key)) and seen.right is not None:
                off = self.contents.lexicons[str(seen.comparison.vocabulary)].find(list(self.reach.without))
                allowed &= ~(np.isin(seen.right, off[off >= 0]) & (seen.level > 0))
        return allowed

    def _best(self, a: Ids, rows: Ids, top: int) -> Hits:
        observed = self.evidence.observe(a, rows)
        for relative in self.queries.lone_relatives:
            observed = self._in_one_field(relative, a, observed)
        weights = {key: seen.plain_weights() for key, seen in observed.items()}
        total, query = sum(weights.values(), self.cost[a]), self.query[a]
        best = self._allowed(a, rows, observed).nonzero()[0]
        if len(self.query) > len(self.queries.ids):
            # A record counts once, by the reading that suits it best.
            best = best[pack(query[best], rows[best]).argsort(kind="stable")]
            best = best[best_of_runs(pack(query[best], rows[best]), total[best])]
        best = best[np.lexsort((-total[best], query[best]))]
        best = best[ranks(query[best]) < top]
        terms = terms_of(
            self.evidence,
            {key: seen.take(best) for key, seen in observed.items()},
            {key: weight[best] for key, weight in weights.items()},
            len(best),
        )
        for field in observed.keys() & FIELDS:
            _tell_other_names(
                terms, observed[field].take(best), self.contents.profiles.values[field], rows[best]
            )
        for pair in self.cost[a[best]].nonzero()[0]:
            words = "in the less usual field" if self.queries.lone[query[best[pair]]] else "swapped"
            terms[pair].append(("fields", words, None, None, float(self.cost[a[best[pair]]])))
        return Hits(query[best], rows[best], total[best], terms)
