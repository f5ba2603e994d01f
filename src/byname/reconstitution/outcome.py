"""People and families, and every form in which they can be had."""

from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl
from numpy.typing import ArrayLike

from byname.columns import frame_in, library_of
from byname.errors import BynameError
from byname.files import PathLike, replacing
from byname.linkage.pool import read_sides
from byname.pages import write_page
from byname.reconstitution.faults import faults_of
from byname.reconstitution.groupings import group_numbers, listed_in, read_grouping
from byname.reconstitution.ids import Earlier, read_earlier
from byname.reconstitution.lives import Lives
from byname.reconstitution.naming import best_names, written_names
from byname.reconstitution.summary import Summary
from byname.reconstitution.tables import family_table, in_no_family, mention_table, people_table
from byname.records import Records
from byname.records.reading import each_source
from byname.records.tables import label_of

LINES_AT_ONCE = 100_000


class Families:
    """The people that a grouping of mentions makes, whoever made it.

    `person` has a group, and `probability` a number, for each row of `records.mentions`. The tables come in the
    `library` of the frame that was given.
    """

    def __init__(
        self,
        records: Records,
        person: ArrayLike,
        probability: ArrayLike | None = None,
        *,
        earlier: Earlier | None = None,
        library: str = "polars",
    ) -> None:
        self.records, self.library = records, library
        self._lives = Lives.of(records, person, probability, earlier)

    @staticmethod
    def from_table(sources: Any, grouping: Any, *, ids: Any = None) -> "Families":
        """The families that a table `source, id, role, person_id` makes of these files.

        It may be a result that you corrected, another tool's, or the truth. Whom it omits stands alone. With
        `ids`, an earlier table of mentions, people keep the ids that they had there.
        """
        records, label = Records.concat(read_sides(sources, sheet="all")), label_of(grouping, "grouping")
        listed = listed_in(read_grouping(grouping, label), records.mentions, label)
        person = listed.select(group_numbers("person"))
        earlier = None if ids is None else read_earlier(ids, records.mentions)
        library = library_of(each_source(sources)[0])
        return Families(records, person["person"], listed["probability"], earlier=earlier, library=library)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self._lives.ids):,} people in {self.records.mentions.height:,} mentions>"

    @cached_property
    def _written(self) -> pl.DataFrame:
        return written_names(self._lives)

    @cached_property
    def _names(self) -> pl.DataFrame:
        return best_names(self._lives, self._written)

    @cached_property
    def summary(self) -> Summary:
        return Summary.of(self._lives)

    def mentions(self) -> Any:
        """Every mention: `source, id, role, person_id, probability, event, year, name, mentions`."""
        return frame_in(mention_table(self._lives), self.library)

    def people(self) -> Any:
        """A row a person: the best name and other spellings, birth, death, parents and spouses.

        - `surname` is the one from birth, `married_surname` a husband's, and `other_names` are the remaining
          spellings. A child who is never given a surname takes the parent's, unless the files show that children do
          not keep it.
        - `sex` is stated, or follows from a role or a spouse.
        - The `birth_` columns come from a birth, or else a baptism, or else the middle one of the stated ages;
          `birth_from` says which. The `death_` columns are alike, with a burial standing in.
        - `father` and `mother` are those of the birth entry, or else those named most often. `spouses` are in order
          of time. No mother is inferred if she was over 48, or bore another child within nine months.
        - `occupation` and `residence` are the usual ones, and `probability` is the lowest among the person's
          mentions.
        """
        return frame_in(people_table(self._lives, self._names), self.library)

    def families(self, *, unlinked: bool = False) -> Any:
        """A row a couple or lone parent: the marriage, and the children in order.

        `unlinked` adds a row with the `person_id` and `name` of each person who is in no family.
        """
        table = family_table(self._lives, self._names)
        if unlinked:
            table = pl.concat([table, in_no_family(self._lives, self._names)], how="diagonal")
        return frame_in(table, self.library)

    def households(self) -> Any:
        """A row for each household of each census, with what had become of it by the next.

        `fate` is `same head`, `new head`, `dispersed` (members are found, in other households) or `not found`. The
        `next_` columns say where it goes on, which may be after a census that missed it; if it splits, it goes on
        in the head's part. `stayed`, `moved` and `not_found` count its members who are next found in it, elsewhere
        or never, and `joined` the next household's other members.
        """
        from byname.reconstitution.households import household_table

        check_households(self.records)
        return frame_in(household_table(self._lives, self._names), self.library)

    def faults(self) -> Any:
        """The pairs of mentions that make a life `impossible`, then those that make it unlikely."""
        return frame_in(faults_of(self._lives), self.library)

    def write_gedcom(self, path: PathLike, *, force: bool = False) -> None:
        """Write a GEDCOM 5.5.1 tree in which each name and fact cites its entries."""
        from byname.reconstitution.tree import tree_lines
        from byname.records.gedcom.writing import gedcom_text

        lines = tree_lines(self._lives, self._written, self._names)
        with (
            replacing(Path(path), force=force) as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            while text := gedcom_text(islice(lines, LINES_AT_ONCE)):
                file.write(text)

    def write_report(self, path: PathLike, *, force: bool = False) -> None:
        """Write the summary, its plots and the lives to check as one HTML page."""
        from byname.reconstitution.report import report_parts

        write_page(
            path,
            "Family reconstitution",
            report_parts(self._lives, self.summary, faults_of(self._lives)),
            force=force,
        )


def has_households(records: Records) -> bool:
    return not records.mentions.filter(event="census").drop_nulls(["household", "year"]).is_empty()


def check_households(*files: Records) -> None:
    if not any(map(has_households, files)):
        raise BynameError(
            "No file is a census with households. Name their column with --column household=HEADER, and give "
            "the year with --set FILE:event_year=1861."
        )
