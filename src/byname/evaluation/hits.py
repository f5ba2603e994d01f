"""Counting each query's hits exactly, without listing them.

Records are merged into a prefix tree of their terms, commonest term first, so that a common name has few
nodes however many people bear it. A query visits only the nodes of the terms that its net holds. Each node
moves its records from the score that the terms above it gave them to the score with its own term, so a record
that shares several terms is still counted once.
"""

from typing import NamedTuple, Self

import numpy as np

from byname.arrays import Floats, Ids, numbered, pack, run_starts, unpack
from byname.cores import on_all_cores
from byname.kernel import Array, Kernel

# The weight of a term outside the net, and the score of a record with no term in it.
OUTSIDE = -1e9
# A record's fields are bits. Each combination has a root.
GIVEN, SURNAME = 1, 2
ROOTS = 4
# What Python takes for one node.
SECONDS_A_NODE = 2e-6
QUERIES_A_TASK = 512


class Cuts(NamedTuple):
    """Evenly spaced scores at which to count."""

    lowest: float = 0.0
    step: float = 1.0
    size: int = 1

    def values(self) -> Floats:
        return self.lowest + self.step * np.arange(self.size)


class Lists(NamedTuple):
    """A list for each number i: `values[starts[i] : starts[i + 1]]`."""

    starts: Ids
    values: Ids

    @classmethod
    def of(cls, owners: Ids, values: Ids, count: int) -> Self:
        """From pairs in the order of their owners."""
        return cls(np.searchsorted(owners, np.arange(count + 1)), values.astype(np.int32))


class Tree(NamedTuple):
    """Nodes in the order of their terms. A parent below 0 is the root of the records with fields ~parent."""

    starts: Ids
    term: Ids
    parent: Ids
    records: Ids
    # Each record's last node, which those with the same terms share; below 0 with no terms.
    leaf: Ids
    # For each term: `GIVEN` or `SURNAME`.
    field: Ids

    @classmethod
    def build(cls, rows: Ids, terms: Ids, field: Ids, size: int) -> Self:
        """From the distinct pairs of a record and a term that it holds, among `size` records."""
        by_rank = np.argsort(-np.bincount(terms, minlength=len(field)), kind="stable")
        rows, ranks = unpack(np.sort(pack(rows, np.argsort(by_rank)[terms])))
        terms, at, leaf = by_rank[ranks], run_starts(rows), np.zeros(size, np.int64)
        np.bitwise_or.at(leaf, rows, field[terms])
        levels, made, rows = [np.zeros((3, 0), np.int64)], ROOTS, np.append(rows, -1)
        while len(at):
            nodes, places = numbered(pack(leaf[rows[at]], terms[at]))
            levels.append(np.array([*unpack(nodes), np.bincount(places)]))
            leaf[rows[at]], made = made + places, made + len(nodes)
            at = at[rows[at + 1] == rows[at]] + 1
        parent, term, records = np.concatenate(levels, 1)
        order = np.argsort(term, kind="stable")
        number = np.concatenate([~np.arange(ROOTS), np.argsort(order)]).astype(np.int32)
        starts, term = Lists.of(term[order], term[order], len(field))
        return cls(starts, term, number[parent[order]], records[order].astype(np.int32), number[leaf], field)


def count_hits(
    tree: Tree, queries: Lists, net: Lists, weights: Floats, *, cuts: Cuts, different: float = 0.0
) -> Ids:
    """[query, cut]: how many records hold a term in the query's net and score at least the cut.

    `queries` lists each query's terms, and `net` each term's neighbours, with `weights`. A record's score is
    the sum of its best weight in each field. A field with no neighbour weighs `different`, or 0 if either the
    record or the query lacks it.
    """
    size, terms = len(queries.starts) - 1, len(tree.field)
    nodes = np.diff(np.append(0, np.cumsum(np.diff(tree.starts)[net.values] + 1))[net.starts])
    compiled = _count.repays(float(nodes[queries.values].sum()) * SECONDS_A_NODE)
    arrays = (*queries, *net, weights.astype(np.float64), *tree[:4], tree.field)
    bins = np.zeros((size, cuts.size + 1), np.int32)

    def task(first: int) -> None:
        work = np.full(terms, OUTSIDE), np.empty(terms, np.int32), bins[first : first + QUERIES_A_TASK]
        _count(first, *arrays, float(cuts.lowest), float(cuts.step), different, *work, compiled=compiled)

    on_all_cores(task, range(0, size, QUERIES_A_TASK))
    return np.cumsum(bins[:, :0:-1], 1, dtype=np.int32)[:, ::-1]


def _bin(
    given: float, surname: float, fields: int, different: float, low: float, step: float, top: int
) -> int:
    """How many cuts a record with these best weights reaches. It and the query both have `fields`."""
    if given == OUTSIDE and surname == OUTSIDE:
        return 0
    score = given if given > OUTSIDE else different * (fields & GIVEN > 0)
    score += surname if surname > OUTSIDE else different * (fields & SURNAME > 0)
    return 0 if score < low else int(min((score - low) / step + 1, top))


@Kernel
def _count(
    first: int,
    query_starts: Array,
    query_terms: Array,
    net_starts: Array,
    net_terms: Array,
    weights: Array,
    starts: Array,
    term: Array,
    parent: Array,
    records: Array,
    field: Array,
    low: float,
    step: float,
    different: float,
    best: Array,
    held: Array,
    bins: Array,
) -> None:
    top = bins.shape[1] - 1
    for query in range(bins.shape[0]):
        count, fields = 0, 0
        for at in range(query_starts[first + query], query_starts[first + query + 1]):
            asked = query_terms[at]
            fields |= field[asked]
            for edge in range(net_starts[asked], net_starts[asked + 1]):
                neighbour = net_terms[edge]
                if best[neighbour] == OUTSIDE:
                    held[count] = neighbour
                    count += 1
                best[neighbour] = max(best[neighbour], weights[edge])
        for at in range(count):
            weight, is_given = best[held[at]], field[held[at]] == GIVEN
            for node in range(starts[held[at]], starts[held[at] + 1]):
                given, surname, above = OUTSIDE, OUTSIDE, parent[node]
                while above >= 0:
                    if field[term[above]] == GIVEN:
                        given = max(given, best[term[above]])
                    else:
                        surname = max(surname, best[term[above]])
                    above = parent[above]
                if weight > (given if is_given else surname):
                    shared = fields & ~above
                    bins[query, _bin(given, surname, shared, different, low, step, top)] -= records[node]
                    given, surname = (weight, surname) if is_given else (given, weight)
                    bins[query, _bin(given, surname, shared, different, low, step, top)] += records[node]
        for at in range(count):
            best[held[at]] = OUTSIDE
