"""What `link`, `dedupe` and `reconstitute` all do before and after their own rounds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import polars as pl
from pyspark import RDD

from byname.adapters.spark.blocking import candidates
from byname.adapters.spark.components import MAX_EDGES, Edges, by_task, components, screened
from byname.adapters.spark.exchange import gathered, star
from byname.adapters.spark.partitions import Partitions
from byname.adapters.spark.pool import Part, Side, Task, Wanted, sides_of
from byname.adapters.spark.tables import TASK_RECORDS, Table
from byname.errors import BynameError
from byname.linkage import rivals
from byname.linkage.decisions import Verdicts, read_decisions, verdicts_among
from byname.linkage.model import Model, Models
from byname.linkage.observing import Progress, quietly
from byname.linkage.parts import Parts
from byname.linkage.resolver import Partition
from byname.linkage.summary import Summary

Result = TypeVar("Result")
Made = TypeVar("Made")

# A task's arrays are too short to repay it below this.
_FEWEST_TASK_RECORDS = 10


@dataclass(frozen=True)
class Options:
    precision: float | None = None
    also: Sequence[str] = ()
    known: Any = None
    decisions: Any = None
    model: Any = None
    max_edges: int = MAX_EDGES
    task_records: int = TASK_RECORDS
    progress: Progress = quietly
    report: Callable[[Summary], object] = lambda _summary: None
    fitted: Callable[[Model], object] = lambda _model: None


def _verdicts(sides: Sequence[Side], options: Options, one_to_one: bool) -> Verdicts:
    """As pairs of places. Only the records that the user's tables name are looked up."""
    given = {"known": options.known, "decisions": options.decisions}
    tables = [read_decisions(one, known=True) for one in given.values() if one is not None]
    ids = [one for table in tables for side in ("left_id", "right_id") for one in table[side]]

    def named(part: Part) -> pl.DataFrame:
        pool = part.pool()
        principal = pool.records.mentions["principal"].gather(pool.mentions)
        people = pool.records.people[pool.rows].with_columns(principal, part.numbers["place"])
        # With one record in any case, by which its source is known.
        return people.filter(pl.col("id").is_in(ids) | (pl.int_range(pl.len()) == 0))

    people = [
        pl.concat(gathered(side.parts.values().map(named)) if tables else [pl.DataFrame()]) for side in sides
    ]
    return verdicts_among(people[0], people[-1], **given, one_to_one=one_to_one)


class Job:
    """The records of one or two sides, with the user's verdicts on them and their candidate pairs."""

    def __init__(
        self, tables: Sequence[Sequence[Table]], options: Options, *, lives: bool, one_to_one: bool
    ) -> None:
        rivals.check_precision(options.precision)
        if (size := options.task_records) < _FEWEST_TASK_RECORDS:
            raise BynameError(f"task_records is {size}. Give at least {_FEWEST_TASK_RECORDS}.")
        self.options, self.spark, models = options, tables[0][0].frame.sparkSession, Models.of(options.model)
        also = [options.also] if isinstance(options.also, str) else options.also
        options.progress("Counting names and places")
        sides, self.shared, self.notes = sides_of(
            tables, Wanted(also, len(tables) == 1, lives), models.spelling, size
        )
        self.sizes = tuple(len(side.numbers) for side in sides)
        self.has_roles = any(side.has_roles for side in sides)
        self.given, verdicts = models.linkage, _verdicts(sides, options, one_to_one)
        ranks = [(len(side.numbers), side.fingerprint) for side in sides]
        # As on one machine, the smaller file goes first.
        self.turned = one_to_one and ranks[0] > ranks[-1]
        self.sides, self.verdicts = (sides[::-1], verdicts.mirrored()) if self.turned else (sides, verdicts)
        options.progress("Finding candidates")
        self.pairs = by_task(candidates(self.sides, self.shared, size), self.sides, size)
        self.weighed = self.pairs.values().map(len).sum()

    def parts(self, screen: Callable[[Task], Edges], begin: Callable[[Task], Result]) -> Partitions[Result]:
        """What each task will `begin` with, given whole components of the edges that pass the `screen`."""
        self.options.progress(f"Weighing {self.weighed:,} pairs")
        edges = screened(self.sides, self.pairs, screen)
        limits = self.options.max_edges, self.options.task_records
        self.tasks, cut = components(self.sides, edges, self.verdicts.decided(), *limits)
        self.notes += self.verdicts.notes + cut
        return Partitions(self.tasks.map(begin), self.shared)

    def report(self, partitions: Parts[Partition], model: Model) -> None:
        self.options.report(Summary.of(partitions, self.sizes, self.weighed, self.notes))
        self.options.fitted(model)

    def with_tasks(self, results: Parts[Result], step: Callable[[Task, Result], Made]) -> RDD[Made]:
        assert isinstance(results, Partitions)
        return self.tasks.zip(results.rdd).map(star(step))
