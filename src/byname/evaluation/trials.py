"""One method put to the known pairs: the score of each pair, and the hits of each query."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids, find, pack, spread
from byname.evaluation.hits import GIVEN, OUTSIDE, SURNAME, Cuts, Lists, Tree, count_hits
from byname.nets.methods import Method, numbered, terms_of
from byname.nets.model import FIELDS
from byname.nets.neighbouring import weighted_pairs
from byname.nets.weights import DIFFERENT

# Each of Wilson's tables, and the bits of the query's fields that it uses.
TABLES = {"given": GIVEN, "surname": SURNAME, "both": GIVEN | SURNAME}
# A curve has a point at each quarter of a bit, from evidence against a match to two rare names that agree.
CURVE = Cuts(-4.0, 0.25, 137)
# In one field a name meets itself at any cut.
ITSELF = 1e6


class Trial(NamedTuple):
    """A method in one table. A pair is brought together at each cut that its score reaches."""

    cuts: Floats
    scores: Floats
    # At each cut: the mean over the pairs of their query's hits, and its standard error.
    hits: Floats
    hits_error: Floats


class Net(NamedTuple):
    """Weighted pairs of terms, in order."""

    query: Ids
    term: Ids
    weight: Floats


class Database:
    """The records as numbered terms, for the methods that go by the same region `columns`."""

    def __init__(
        self, pieces: pl.DataFrame, people: pl.DataFrame, pairs: pl.DataFrame, columns: Sequence[str]
    ) -> None:
        held, keys = terms_of(pieces, people, columns), ["field", "text", *columns]
        terms = held.select(keys).unique().sort(keys).with_row_index("term")
        held = held.join(terms, on=keys, nulls_equal=True).select("row", "term").unique().sort("row")
        counts = pieces.group_by("field", "text").len("count")
        terms = terms.join(counts, on=["field", "text"], maintain_order="left")
        # A name's count stands with one of its terms, so that regions do not multiply it.
        self._terms = terms.with_columns(pl.col("count") * pl.struct("field", "text").is_first_distinct())
        self._field = np.where(terms["field"].eq("given").to_numpy(), GIVEN, SURNAME).astype(np.int8)
        self._rows, self._held = (column.to_numpy().astype(np.int64) for column in held)
        self._left, self._right = (column.to_numpy().astype(np.int64) for column in pairs)
        self._size = people.height
        self._starts = np.searchsorted(self._rows, np.arange(self._size + 1))
        self._trees: dict[int, Tree] = {}

    def trials(self, method: Method, tables: Sequence[str]) -> Iterator[Trial]:
        """The method in each of the tables."""
        learned = method.weighted
        cuts = Cuts() if not learned else CURVE if learned.cut is None else Cuts(learned.cut)
        net = self._net(method, DIFFERENT if "both" in tables else cuts.lowest, tables)
        for table in tables:
            fields, summed = TABLES[table], bool(learned) and table == "both"
            weight, different = net.weight, DIFFERENT if summed else 0.0
            if learned and not summed:
                weight = np.where(net.query == net.term, ITSELF, weight)
            weighed = Net(net.query, net.term, weight)
            hits = self._hits(weighed, fields, TABLES["both"] if method.swap else fields, cuts, different)
            yield Trial(cuts.values(), self._scores(weighed, fields, different), *hits)

    def _net(self, method: Method, floor: float, tables: Sequence[str]) -> Net:
        asked = np.unique(self._terms_of(self._left)[1])
        if "both" not in tables:
            asked = asked[np.isin(self._field[asked], [TABLES[table] for table in tables])]
        queries = self._terms[asked]
        if method.weighted:
            sides = ((numbered(queries, field), numbered(self._terms, field), field) for field in FIELDS)
            pairs = pl.concat(weighted_pairs(*side, floor=floor) for side in sides)
            pairs = pairs.sort(pl.col("query").cast(pl.UInt64) * 2**32 + pl.col("term"))
            weight = pairs["weight"].to_numpy().astype(float)
        else:
            pairs = method.pairs(queries, self._terms, fallback=False)
            weight = np.zeros(pairs.height)
        return Net(asked[pairs["query"].to_numpy()], pairs["term"].to_numpy(), weight)

    def _terms_of(self, rows: Ids) -> tuple[Ids, Ids]:
        """Each term of these records, after its record's place among them."""
        counts = self._starts[rows + 1] - self._starts[rows]
        return np.repeat(np.arange(len(rows)), counts), self._held[spread(self._starts[rows], counts)]

    @cached_property
    def _crossed(self) -> tuple[Ids, Ids, Ids]:
        """Pair, left term and right term, for every two terms of every known pair."""
        pair, ours = self._terms_of(self._left)
        place, theirs = self._terms_of(self._right[pair])
        return pair[place], ours[place], theirs

    def _scores(self, net: Net, fields: int, different: float) -> Floats:
        """Each known pair's score, as `count_hits` gives it to any record."""
        pair, ours, theirs = self._crossed
        weight = np.append(net.weight, OUTSIDE)[find(pack(net.query, net.term), pack(ours, theirs))]
        scores, met = np.zeros(len(self._left)), np.zeros(len(self._left), bool)
        for field in (GIVEN, SURNAME):
            used = (self._field[ours] & fields > 0) & (self._field[theirs] == field)
            best, both_have = np.full(len(scores), OUTSIDE), np.zeros(len(scores), bool)
            np.maximum.at(best, pair[used], weight[used])
            both_have[pair[used & (self._field[ours] == field)]] = True
            scores += np.where(best > OUTSIDE, best, different * both_have)
            met |= best > OUTSIDE
        return np.where(met, scores, -np.inf)

    def _tree(self, fields: int) -> Tree:
        if fields not in self._trees:
            kept = self._field[self._held] & fields > 0
            self._trees[fields] = Tree.build(self._rows[kept], self._held[kept], self._field, self._size)
        return self._trees[fields]

    def _hits(
        self, net: Net, fields: int, searched: int, cuts: Cuts, different: float
    ) -> tuple[Floats, Floats]:
        """The mean hits at each cut, and its standard error. Queries with the same terms are counted once."""
        leaves = self._tree(fields).leaf[self._left]
        _, first, repeats = np.unique(leaves, return_index=True, return_counts=True)
        query, terms = self._terms_of(self._left[first])
        used = self._field[terms] & fields > 0
        queries = Lists.of(query[used], terms[used], len(first))
        lists = Lists.of(net.query, net.term, len(self._field))
        hits = count_hits(self._tree(searched), queries, lists, net.weight, cuts=cuts, different=different)
        mean = repeats @ hits / len(leaves)
        variance = repeats @ (hits - mean) ** 2 / max(len(leaves) - 1, 1)
        return mean, np.sqrt(variance / len(leaves))
