"""Ranking records for queries: the postings propose those whose names weigh most, and all the evidence decides."""

from collections.abc import Iterator, Mapping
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
from byname.searching.crossing import Versions, in_one_field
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
_DATES = {"birth date", "death date", "marriage date"}
_OTHER_NAMES = {ROLES["nickname"]: "nickname", ROLES["alias"]: "alias", ROLES["birth"]: "maiden name"}


class Hits(NamedTuple):
    """The results, query by query and best first."""

    query: Ids
    row: Ids
    weight: Floats
    terms: list[list[Term]]


def _variants(net: Net, forms: list[list[int]], field: str) -> Variants:
    """What any piece of one query's field may be, at its best weight. Its `forms` are as [piece, form]."""
    lists = []
    for piece, terms in enumerate(forms):
        for term in terms:
            if term >= 0 and not (piece and net.terms.initial[term]):
                part, cost = net.span(term), FIRST_DROPPED[field] if piece else 0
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
        versions = Versions.of(queries, queries.lone | reach.swaps)
        self.profiles, self.query = versions.profiles, versions.query
        self.nets = {
            field: reach.net(contents.lexicons[field], words, queries.regions)
            for field, words in versions.words.items()
            if words
        }
        asked = {field: net.terms for field, net in self.nets.items()}
        listed = {field: lexicon.terms for field, lexicon in contents.lexicons.items()}
        self.cost = versions.costs(queries.lone, asked)
        self.evidence = Evidence(
            Side(self.profiles, Collection(queries.vocabularies, [], {}), asked),
            Side(contents.profiles, contents.collection, listed),
            {field: net.weigher for field, net in self.nets.items()},
        )

    def hits(self, top: int) -> Iterator[Hits]:
        """Some queries at a time, each with all its versions."""
        sought, wanted = sought_names(self.profiles), max(SPARE * top, LEAST_PROPOSED)
        proposed, count, last = [], 0, len(self.query) - 1
        for version in range(last + 1):
            rows = self._proposed(sought, version, wanted)
            proposed.append(pack(np.array([version]), rows))
            count += len(rows)
            if version == last or (count >= BATCH and self.query[version + 1] != self.query[version]):
                yield self._best(*unpack(distinct(np.concatenate(proposed))), top)
                proposed, count = [], 0

    def _proposed(self, sought: Mapping[str, Values], version: int, wanted: int) -> Ids:
        """The rows whose names weigh most; and many more, if the query says anything else that could lift them."""
        forms = {
            field: own.parts[:, own.start[version] : own.start[version + 1]].tolist()
            for field, own in sought.items()
            if own.start[version] < own.start[version + 1]
        }
        given, surname = (
            _variants(self.nets[field], forms[field], field) if field in forms else None for field in FIELDS
        )
        pieces = sum(term >= 0 for own in forms.values() for terms in own for term in terms)
        says_more = pieces > len(forms) or self.profiles.traits or self.profiles.values.keys() - OWN_NAMES
        slack = SLACK if says_more else 0
        return self.contents.postings.best(
            given, surname, wanted, slack=slack, different=self.reach.different
        )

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
        """Of the pairs of a version `a` and a row."""
        observed = self.evidence.observe(a, rows)
        for relative in self.queries.lone_relatives:
            observed = in_one_field(relative, self.evidence.left, a, observed)
        weights = {key: seen.plain_weights() for key, seen in observed.items()}
        total, query = sum(weights.values(), self.cost[a]), self.query[a]
        best = self._allowed(a, rows, observed).nonzero()[0]
        if len(self.query) > len(self.queries.ids):
            # A record counts once, by the version that suits it best.
            best = best[pack(query[best], rows[best]).argsort(kind="stable")]
            best = best[best_of_runs(pack(query[best], rows[best]), total[best])]
        best = best[np.lexsort((-total[best], query[best]))]
        best = best[ranks(query[best]) < top]
        results = {key: seen.take(best) for key, seen in observed.items()}
        terms = terms_of(self.evidence, results, {key: own[best] for key, own in weights.items()}, len(best))
        for field in results.keys() & FIELDS:
            _tell_other_names(terms, results[field], self.contents.profiles.values[field], rows[best])
        self._tell_crossing(terms, a[best])
        return Hits(query[best], rows[best], total[best], terms)

    def _tell_crossing(self, terms: list[list[Term]], versions: Ids) -> None:
        costs = self.cost[versions]
        for pair in costs.nonzero()[0]:
            words = "in the less usual field" if self.queries.lone[self.query[versions[pair]]] else "swapped"
            terms[pair].append(("fields", words, None, None, float(costs[pair])))
