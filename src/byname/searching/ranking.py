"""Ranking records for queries: the postings propose those whose names weigh most, and all the evidence decides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import log2
from typing import NamedTuple

import numpy as np

from byname.evidence.explain import Term, terms_of
from byname.evidence.forms import ROLES, Forms
from byname.evidence.levels import MISSING, Observed
from byname.evidence.names import FIRST_DROPPED
from byname.evidence.pairs import Evidence, Side
from byname.evidence.places import Places, observe_places
from byname.evidence.profiles import SWAPPED_RATE, Profiles
from byname.nets.model import FIELDS
from byname.nets.ranges import Flags, Floats, Ids, best_of_runs, distinct, pack, ranks, unpack
from byname.searching.contents import Contents
from byname.searching.postings import Variants
from byname.searching.queries import ANY_PLACE, Query, as_profiles
from byname.searching.reach import Net, Reach

# The postings do not know a married name from a birth name, so they propose this many records for each result.
SPARE = 4
# Dates, places and relatives seldom lift a record past one whose names weigh this many bits more.
SLACK = 12.0
# Pairs of a query and a record are weighed about this many at a time.
BATCH = 1 << 16
# Any name within reach counts for a little.
LEAST_WEIGHT = 0.01


class Hits(NamedTuple):
    """The results, query by query and best first."""

    query: Ids
    row: Ids
    weight: Floats
    terms: list[list[Term]]


def _variants(net: Net, starts: Ids, forms: Forms | None, row: int, field: str) -> Variants | None:
    """What any piece of one query's field may be, at its best weight."""
    if forms is None or forms.start[row] == forms.start[row + 1]:
        return None
    lists = []
    for piece, terms in enumerate(forms.terms[:, forms.start[row] : forms.start[row + 1]].tolist()):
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


def _as_at_death(profiles: Profiles) -> Profiles:
    """A wife dies under her married name, so that one leads and her others are discounted."""
    if (forms := profiles.forms.get("self surname")) is None:
        return profiles
    married, rows = forms.role == ROLES["married"], forms.rows()
    wives = np.bincount(rows, married, profiles.size)[rows] > 0
    discount = np.where(married, 0, forms.discount - wives).astype(np.float32)
    return replace(profiles, forms=profiles.forms | {"self surname": forms._replace(discount=discount)})


class Ranking:
    """Some queries, ready to be put to one index."""

    def __init__(
        self, contents: Contents, queries: Sequence[Query], reach: Reach, *, within_dates: bool
    ) -> None:
        self.contents, self.reach, self.within_dates = contents, reach, within_dates
        # Each way to read a query, with the query's number and what the reading costs.
        readings = []
        for number, query in enumerate(queries):
            readings.append((query, number, 0.0))
            if query.lone or reach.swaps:
                readings.append((query.crossed(), number, 0.0 if query.lone else log2(SWAPPED_RATE)))
        self.readings = [reading for reading, _, _ in readings]
        self.owner, self.cost = (np.array([reading[part] for reading in readings]) for part in (1, 2))
        self.profiles, texts, keys = as_profiles(self.readings)
        regions = [query.region for query in queries]
        self.nets = {
            field: reach.net(contents.lexicons[field], texts[field], regions)
            for field in FIELDS
            if texts[field]
        }
        self._favour_commoner_field()
        self.evidence = Evidence(
            Side(
                self.profiles,
                {field: net.terms for field, net in self.nets.items()},
                {kind: Places.of(listed) for kind, listed in keys.items()},
            ),
            Side(
                contents.profiles,
                {field: lexicon.terms for field, lexicon in contents.lexicons.items()},
                contents.places,
            ),
            {field: net.weigher for field, net in self.nets.items()},
            contents.years,
        )

    def _favour_commoner_field(self) -> None:
        """A lone "Lincoln" is meant in the field where it is commoner, by more than its rarity in the other gains."""
        lone = np.array([row for row, query in enumerate(self.readings) if query.lone], np.intp)
        if len(lone):
            fields = [self.readings[row].words[0].field for row in lone]
            firsts = {field: self.profiles.forms[f"self {field}"].first_terms() for field in FIELDS}
            shares = [self.nets[f].terms.share[firsts[f][row]] for f, row in zip(fields, lone, strict=True)]
            bits = np.log2(shares).reshape(-1, 2)
            self.cost[lone] = 1.5 * (bits - bits.max(1, keepdims=True)).ravel()

    def hits(self, top: int) -> Iterator[Hits]:
        starts = {
            field: net.found.query.searchsorted(np.arange(len(net.terms.text) + 1))
            for field, net in self.nets.items()
        }
        proposed, count = [], 0
        for row, query in enumerate(self.readings):
            given, surname = (
                _variants(
                    self.nets[field], starts[field], self.profiles.forms.get(f"self {field}"), row, field
                )
                if field in self.nets
                else None
                for field in FIELDS
            )
            more = (
                query.dates
                or query.places
                or query.sex
                or query.generation
                or len({word[:2] for word in query.words if word.owner == "self"}) < len(query.words)
            )
            rows = self.contents.postings.best(
                given, surname, SPARE * top, slack=SLACK if more else 0, different=self.reach.different
            )
            proposed.append(rows + np.int64(row << 32))
            count += len(rows)
            if row + 1 == len(self.readings) or (count >= BATCH and self.owner[row + 1] != self.owner[row]):
                yield self._best(*unpack(distinct(np.concatenate(proposed))), top)
                proposed, count = [], 0

    def _observe(self, a: Ids, rows: Ids) -> list[Observed]:
        evidence, b = self.evidence, rows
        if self.profiles.dates.keys() == {"death"}:
            dying = evidence.right._replace(profiles=_as_at_death(self.contents.profiles.take(rows)))
            evidence, b = replace(evidence, right=dying), np.arange(len(rows))
        observed = evidence.observe(a, b)
        if ANY_PLACE in self.profiles.places and self.contents.places:
            asked, x = evidence.left.places[ANY_PLACE], self.profiles.places[ANY_PLACE].take(a)
            seen = [
                observe_places(ANY_PLACE, asked, x, self.contents.places[kind], theirs.take(rows))
                for kind, theirs in self.contents.profiles.places.items()
            ]
            best = np.argmax([np.where(one.level == MISSING, -np.inf, one.weights()) for one in seen], 0)
            level, surprise = (np.choose(best, [one[part] for one in seen]) for part in (1, 2))
            observed.append(Observed(seen[0].comparison, level, surprise))
        return observed

    def _allowed(self, a: Ids, rows: Ids, observed: Sequence[Observed]) -> Flags:
        """Without the records that are dated outside the tolerance, or that match by a name switched off."""
        allowed = np.ones(len(a), bool)
        for event, asked in self.profiles.dates.items() if self.within_dates else ():
            if (dates := self.contents.profiles.dates.get(event)) is not None:
                allowed &= (dates.start[rows] <= asked.end[a]) & (dates.end[rows] >= asked.start[a])
        for seen in observed if self.reach.without else ():
            if (
                seen.comparison.name in ("given name", "surname")
                and seen.comparison.field
                and seen.right is not None
            ):
                off = self.contents.lexicons[seen.comparison.field].find(list(self.reach.without))
                allowed &= ~np.isin(seen.right, off[off >= 0])
        return allowed

    def _best(self, a: Ids, rows: Ids, top: int) -> Hits:
        observed = self._observe(a, rows)
        weights = [seen.weights() for seen in observed]
        total, owner = sum(weights, self.cost[a]), self.owner[a]
        best = self._allowed(a, rows, observed).nonzero()[0]
        if len(self.readings) > self.owner[-1] + 1:
            # A record counts once, by the reading that suits it best.
            best = best[pack(owner[best], rows[best]).argsort(kind="stable")]
            best = best[best_of_runs(pack(owner[best], rows[best]), total[best])]
        best = best[np.lexsort((-total[best], owner[best]))]
        best = best[ranks(owner[best]) < top]
        terms = terms_of(
            self.evidence,
            [seen.take(best) for seen in observed],
            [weight[best] for weight in weights],
            len(best),
        )
        for pair in self.cost[a[best]].nonzero()[0]:
            reading = a[best[pair]]
            words = "in the less usual field" if self.readings[reading].lone else "swapped"
            terms[pair].append(("fields", words, None, None, float(self.cost[reading])))
        return Hits(owner[best], rows[best], total[best], terms)
