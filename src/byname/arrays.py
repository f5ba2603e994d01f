"""Sparse relations as sorted arrays: each left item owns one range of right items."""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

# Whole numbers of any width: rows, codes, counts and packed pairs.
Ids = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

# About so many values fit into the processor's nearest caches.
_CACHED = 10_000


def range_starts(owners: Ids, size: int, dtype: type[np.integer[Any]] = np.int32) -> Ids:
    """From the owner of each item, of `size` owners: where each one's range starts, and where the last ends."""
    return np.bincount(owners + 1, minlength=size + 1).cumsum(dtype=dtype)


def range_owners(ends: Ids, dtype: type[np.integer[Any]] = np.int32) -> Ids:
    """From where each range ends: the owner of each item."""
    return np.bincount(ends, minlength=1)[:-1].cumsum(dtype=dtype)


def spread(first: Ids, counts: Ids) -> Ids:
    """The positions in the ranges that start at `first`, one range after another."""
    ends = counts.cumsum()
    positions: Ids = (first - (ends - counts)).repeat(counts)
    positions += np.arange(len(positions))
    return positions


def spread_with_owners(first: Ids | int, counts: Ids) -> tuple[Ids, Ids]:
    """Which range each position is of, and `spread`. For short ranges it is quicker than to repeat anything."""
    ends = counts.cumsum()
    owners = range_owners(ends, np.intp)
    positions: Ids = (first - (ends - counts)).take(owners)
    positions += np.arange(len(positions))
    return owners, positions


def _begins_a_run(values: NDArray[np.generic]) -> Flags:
    new = np.empty(len(values), bool)
    new[:1] = True
    np.not_equal(values[1:], values[:-1], out=new[1:])
    return new


def run_starts(values: NDArray[np.generic]) -> Ids:
    """Where each run of equal values begins."""
    return _begins_a_run(values).nonzero()[0]


def run_numbers(values: NDArray[np.generic]) -> Ids:
    """For each value, the number of its run of equal ones, from 0."""
    numbers = _begins_a_run(values).cumsum(dtype=np.int32)
    numbers -= 1
    return numbers


def run_lengths(starts: Ids, size: int) -> Ids:
    """The lengths of the runs that begin at `starts`, among `size` values."""
    lengths: Ids = size - starts
    lengths[:-1] -= lengths[1:]
    return lengths


def sums(groups: Ids, weights: Floats, size: int = 0) -> Floats:
    """The weights of each group, added up. NumPy's annotations take what `bincount` gives for whole numbers."""
    return cast("Floats", np.bincount(groups, weights, size))


def ranks(groups: Ids) -> Ids:
    """Each item's place, from 0, in its run of equal `groups`."""
    starts = run_starts(groups)
    return np.asarray(np.arange(len(groups)) - starts.repeat(run_lengths(starts, len(groups))))


def distinct(values: Ids) -> Ids:
    """The values in order, each once; several times quicker than `np.unique` on whole numbers."""
    ordered = np.sort(values)
    return ordered[run_starts(ordered)]


def union(parts: list[Ids]) -> Ids:
    """`distinct` for all the 64-bit `parts`, in little more memory than they take. It empties the list."""
    values, end = np.empty(sum(map(len, parts)), np.int64), 0
    while parts:
        part = parts.pop()
        values[end : (end := end + len(part))] = part
    values.sort()
    return values[_begins_a_run(values)]


def chunks(counts: Ids, size: int, *, groups: Ids) -> list[slice]:
    """Slices whose counts add up to about `size`, and that keep each run of `groups` together."""
    if counts.sum() <= size:
        return [slice(None)]
    starts = run_starts(groups)
    cuts = starts[run_starts((np.cumsum(counts) - counts)[starts] // size)].tolist()
    return [slice(*ends) for ends in zip(cuts, [*cuts[1:], len(counts)], strict=True)]


def pack(a: Ids, b: Ids) -> Ids:
    """Each pair of numbers as one, which sorts by the first and then the second."""
    return np.asarray(a.astype(np.int64, copy=False) << 32 | b)


def unpack(pairs: Ids) -> tuple[Ids, Ids]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def numbered(values: Ids) -> tuple[Ids, Ids]:
    """The distinct values in order, and each value's place among them."""
    order = np.argsort(values)
    ordered = values[order]
    places = np.empty(len(values), np.intp)
    places[order] = run_numbers(ordered)
    return ordered.take(run_starts(ordered)), places


def find(ordered: NDArray[Any], wanted: NDArray[Any]) -> Ids:
    """Where each wanted value stands among the ordered ones; -1 where it is absent."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    if min(len(ordered), len(wanted)) > _CACHED and wanted.ndim == 1 and (wanted[1:] < wanted[:-1]).any():
        # Searching in order is several times quicker.
        order, places = np.argsort(wanted), np.empty(len(wanted), np.intp)
        places[order] = ordered.searchsorted(wanted.take(order))
    else:
        places = ordered.searchsorted(wanted)
    return np.where(ordered.take(places, mode="clip") == wanted, places, -1)


def best_of_runs(groups: Ids, values: Floats | Ids) -> Ids:
    """The position of the first largest value in each run of equal `groups`."""
    if len(starts := run_starts(groups)) == len(groups):
        return starts
    run, largest = run_numbers(groups).astype(np.intp), values.take(starts)
    np.maximum.at(largest, run, values)
    winners: Ids = (values == largest.take(run)).nonzero()[0]
    return winners.take(run_starts(run.take(winners)))
