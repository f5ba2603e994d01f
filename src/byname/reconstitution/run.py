"""Reconstitution from end to end: registers, censuses and trees in, people and families out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import polars as pl

from byname.columns import frame_in, frame_like, library_of
from byname.errors import BynameError
from byname.files import PathLike, file_name
from byname.linkage import People, find_people
from byname.linkage.observing import Progress, quietly
from byname.linkage.pool import read_sides
from byname.reconstitution.ids import Earlier, read_earlier, tied_with
from byname.reconstitution.outcome import Families
from byname.reconstitution.summary import Summary
from byname.reconstitution.tables import mention_table
from byname.records import Records
from byname.records.own_columns import Keep, kept_headers, with_own_columns
from byname.records.reading import each_source

_ROLE_COLUMNS = "father_given, mother_given, groom_surname, or household and relationship"


def check_dates_and_roles(files: Sequence[Records]) -> list[str]:
    """Refuse files without dates, or of which none has events or relatives. Give notes on those that lack some."""
    notes, lists = [], []
    for records in files:
        source, events = records.mentions["source"][0], records.mentions["event"].cast(pl.String)
        if (events == "tree").any():
            continue
        has_roles = not records.ties.is_empty() or records.mentions["household"].is_not_null().any()
        if records.facts.select(pl.coalesce("start", "end").is_null().all()).item():
            roles = "" if has_roles else f" It names no relatives either, in columns such as {_ROLE_COLUMNS}."
            raise BynameError(
                f"{source}: no entry has a date, and lives are put together by their dates. Name its column, as in "
                f'--column baptism_date="Date", or give one year with --set event_year=1861.{roles}'
            )
        if events.is_null().all() and not has_roles:
            lists.append(source)
        elif not has_roles:
            notes.append(f"{source}: it names no relatives, so only names and dates can join its entries.")
    if lists and len(lists) == len(files):
        raise BynameError(
            f"{', '.join(lists)}: this is a list of people, with no roles to make families from. Registers and "
            f"censuses have a column such as baptism_date or census_year, and others such as {_ROLE_COLUMNS}. "
            "Name them with --column, or find the list's duplicates with `byname dedupe`."
        )
    return notes + [
        f"{source}: it has no events or roles, and is read as a list of people." for source in lists
    ]


class Reconstitution(Families):
    """The result of `find_families`: the people, the reasons for them, and the joins that were not made."""

    def __init__(self, found: People, notes: list[str], earlier: Earlier | None, library: str) -> None:
        super().__init__(found.records, found.person, found.probability, earlier=earlier, library=library)
        self._found, self._notes, self.model = found, [*notes, *found.summary.notes], found.model

    @cached_property
    def _undecided(self) -> pl.DataFrame:
        """The joins that were not made, each between two people once."""
        pairs = self._found.undecided().cast({"mention": pl.UInt32, "other": pl.UInt32})
        person = self._lives.mentions["person"]
        pairs = pairs.with_columns(
            person=person.gather(pairs["mention"]), rival=person.gather(pairs["other"])
        )
        two = pl.struct(low=pl.min_horizontal("person", "rival"), high=pl.max_horizontal("person", "rival"))
        pairs = pairs.sort("tied", "probability", descending=True, maintain_order=True)
        return pairs.filter(pl.col("person") != pl.col("rival"), two.is_first_distinct())

    @cached_property
    def summary(self) -> Summary:
        return replace(Summary.of(self._lives), tied=int(self._undecided["tied"].sum()), notes=self._notes)

    def mentions(self, *, explain: bool = False) -> Any:
        """Every mention: `source, id, role, person_id, probability, event, year, name, mentions, tied_with`.

        `tied_with` has the ids of those who may be the same person, and were kept apart only because another
        answer is as good. `explain` adds `why`.
        """
        rivals = tied_with(self._undecided.filter("tied").select("person", "rival"), self._lives.everyone)
        rivals = self._lives.mentions.select("person").join(
            rivals, on="person", how="left", maintain_order="left"
        )
        table = mention_table(self._lives).with_columns(rivals["tied_with"])
        if explain:
            alone = pl.lit("no other mention was joined to it")
            table = table.with_columns(why=pl.when(mentions=1).then(alone).otherwise(self._found.reasons()))
        return frame_in(table, self.library)

    def near_misses(self) -> Any:
        """The joins that were not made, ties first: a mention of either person, `probability` and `status`."""
        pairs = self._undecided
        shown = mention_table(self._lives).select("source", "id", "role", "person_id", "year", "name")
        status = pl.when("tied").then(pl.lit("tied")).otherwise(pl.lit("too unlikely"))
        sides = (
            shown[pairs[column]].select(pl.all().name.prefix(side))
            for column, side in (("mention", "left_"), ("other", "right_"))
        )
        table = next(sides).hstack(next(sides)).hstack(pairs.select("probability", status=status))
        table = table.sort("status", -pl.col("probability"), "left_person_id", "right_person_id")
        return frame_in(table, self.library)

    def explain(self, source: PathLike, entry: str | int, role: str = "self") -> Any:
        """`comparison, agreement, left, right, weight`: a mention against the rest of its person."""
        named = self._lives.mentions.filter(id=str(entry), role=role).select("mention", "source").rows()
        found = [mention for mention, own in named if own == str(source)]
        found = found or [mention for mention, own in named if file_name(own) == file_name(str(source))]
        if len(found) != 1:
            raise BynameError(
                f'{source}: no one mention is the {role} of "{entry}". Look it up in mentions().'
            )
        return frame_in(self._found.explain(found[0]), self.library)


def find_families(
    sources: Any,
    *,
    precision: float | None = None,
    also: Sequence[str] = (),
    known: Any = None,
    decisions: Any = None,
    model: Any = None,
    ids: Any = None,
    progress: Progress = quietly,
) -> Reconstitution:
    """The people and families in any mix of registers, censuses and trees: files, frames or `Records`.

    With `ids`, an earlier table of mentions, people keep the ids that they had there. The other options are
    those of `link`.
    """
    files = read_sides(sources, "all", sheet="all")
    notes = check_dates_and_roles(files)
    earlier = None if ids is None else read_earlier(ids, Records.concat(files).mentions)
    found = find_people(
        files,
        precision=precision,
        also=also,
        known=known,
        decisions=decisions,
        model=model,
        progress=progress,
    )
    progress("Putting families together")
    return Reconstitution(found, notes, earlier, library_of(each_source(sources)[0]))


def reconstitute(sources: Any, *, keep: Keep = None, **options: Any) -> Any:
    """Every mention, with a `person_id` that one person's mentions share, and the entry's columns to `keep`.

    The options are those of `find_families`, which also gives the people, the families and the tree.
    """
    files = read_sides(sources, "all", sheet="all")
    kept_headers(keep, files)
    found = find_families(files, **options)
    return frame_like(with_own_columns(found.mentions(), found.records, keep), each_source(sources)[0])
