"""Where the page reads and writes the decisions on a run's files, and the groups that follow from them."""

import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from byname.arrays import Ids, unpack
from byname.errors import BynameError
from byname.files import PathLike
from byname.linkage.decisions import (
    DIFFERENT,
    SAME,
    UNDECIDED,
    DecisionFiles,
    Verdicts,
    decisions_beside,
    decisions_on,
)
from byname.linkage.decisions.descriptions import Roster
from byname.linkage.decisions.folders import existing, home
from byname.linkage.decisions.saving import cells_of, save
from byname.linkage.decisions.verdicts import verdicts_between
from byname.linkage.groups import connected
from byname.records import Records
from byname.web.remedies import for_the_page


@dataclass(frozen=True)
class Ledger:
    sources: tuple[str, ...]
    # The sources that were dropped on the page, and so have no folder.
    dropped: frozenset[str]
    # The one file that the user has named, if any.
    named: PathLike | None

    def followed(self) -> DecisionFiles:
        """The files as they are now: another program may have made one."""
        if self.named:
            return DecisionFiles(existing([self.named]), dropped=self.dropped)
        found = decisions_on(self.sources, dropped=self.dropped)
        return found._replace(by_name=found.by_name or self.target(self.sources) == home())

    def target(self, sources: Sequence[str]) -> Path:
        """The file for a decision on records of these sources: beside them, where the commands look too."""
        if self.named:
            return Path(self.named).absolute()
        if self.dropped.isdisjoint(sources):
            beside = decisions_beside(sources).absolute()
            if os.access(beside.parent, os.W_OK):
                return beside
        return home()


class ChangedError(BynameError):
    """A decision is no longer what the request took it for."""


class Decisions:
    """The verdicts on a run's records. A record goes by its row among the chosen ones of its side."""

    def __init__(self, ledger: Ledger, left: Records, right: Records, *, one_to_one: bool = False) -> None:
        self.ledger, self.within, self.one_to_one = ledger, left is right, one_to_one
        ours = Roster.of(left)
        self.rosters = ours, ours if self.within else Roster.of(right)
        # Held from looking at a decision to changing it.
        self.lock = threading.RLock()
        self._read: tuple[list[bytes], Verdicts] | None = None
        self._first_notes = self.verdicts().notes

    def verdicts(self) -> Verdicts:
        """From the files as they are now: another program may have added some. The same object until then."""
        with self.lock:
            followed = self.ledger.followed()
            contents = followed.contents()
            if self._read is None or self._read[0] != contents:
                self._read = contents, verdicts_between(*self.rosters, None, followed, self.one_to_one)
            return self._read[1]

    def notes(self, of_run: Sequence[str]) -> list[str]:
        """A run's notes, in which those on the decisions are as of now."""
        kept = [note for note in of_run if note not in self._first_notes]
        return list(map(for_the_page, [*self.verdicts().notes, *kept]))

    def on(self, pairs: Sequence[tuple[int, int]]) -> list[str]:
        same, different = (set(zip(*unpack(said), strict=True)) for said in self.verdicts()[:2])
        keys = ((min(pair), max(pair)) if self.within else pair for pair in pairs)
        return [SAME if key in same else DIFFERENT if key in different else UNDECIDED for key in keys]

    def save(self, decisions: Sequence[tuple[int, int, str]]) -> None:
        """All are on the disk when this returns. They go to one file in one write, so a failure saves none."""
        if not decisions:
            return
        ours, theirs = self.rosters
        ends = [end for a, b, _ in decisions for end in ((ours, a), (theirs, b))]
        sources = {(roster, row): roster.people["source"][row] for roster, row in ends}
        target = self.ledger.target(list(dict.fromkeys(sources.values())))
        target.parent.mkdir(parents=True, exist_ok=True)
        cells = {
            end: cells_of(*end, None if source in self.ledger.dropped else target.resolve().parent)
            for end, source in sources.items()
        }
        save(target, [(cells[ours, a], cells[theirs, b], decision) for a, b, decision in decisions])


def regrouped(size: int, a: Ids, b: Ids, verdicts: Verdicts) -> Ids:
    """Each record's group, by the number of one of its records.

    The pairs decided "same" are joined, and then the pairs (a, b) in order, except where that would bring two
    records together that were decided "different".
    """
    a, b = (np.r_[decided, own] for decided, own in zip(unpack(verdicts.same), (a, b), strict=True))
    group = np.array(connected(a, b, size))
    x, y = unpack(verdicts.different)
    broken = group[x] == group[y]
    torn = np.isin(group, group[x[broken]])
    members = {record: {record} for record in np.flatnonzero(torn).tolist()}
    shunned = defaultdict[int, set[int]](set)
    for one, other in zip(x[broken].tolist(), y[broken].tolist(), strict=True):
        shunned[one].add(other)
        shunned[other].add(one)
    for one, other in zip(a[torn[a]].tolist(), b[torn[a]].tolist(), strict=True):
        small, large = sorted((members[one], members[other]), key=len)
        if small is not large and all(shunned[record].isdisjoint(large) for record in small):
            large |= small
            members |= dict.fromkeys(small, large)
    group[list(members)] = [min(together) for together in members.values()]
    return group


def joins_of(group: Ids, verdicts: Verdicts) -> tuple[Ids, Ids]:
    """Pairs that hold these groups together, such that a record decided "different" from the rest leaves alone."""
    denials = np.bincount(np.concatenate(unpack(verdicts.different)), minlength=len(group))
    order = np.argsort(denials, kind="stable")
    _, first, place = np.unique(group[order], return_index=True, return_inverse=True)
    return order, order[first][place]
