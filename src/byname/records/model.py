"""Entries, the people that they mention, and what they say of each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import polars as pl

from byname.distinct import gathered
from byname.errors import BynameError
from byname.records.cells import as_text
from byname.records.roles import Roles, selected
from byname.records.views import people_view, pieces_view


@dataclass(frozen=True, eq=False, repr=False)
class Records:
    """The entries of one or more files, as long tables. `byname.records.schemas` lists their columns.

    - `mentions` has a row for each person in each entry, and a mention's number is its row. They stand in
      the order of the entries, the principals first.
    - `facts` are the mentions' events, ages, residences and the like.
    - `names` has a row for each piece of a mention's own names, in the order of the mentions.
    - `ties` says that the mention `other` is the `relation` of `mention`, in both directions.
    - `table` is the input as it was, with a row for each entry.
    - `notes` tell what was skipped or could not be read.
    - `columns` gives the headers that each field of a table was read from, and `unread` the other headers.

    The long tables hold everyone. `len`, `people`, `pieces` and `kin` are of the `chosen` mentions alone.
    """

    mentions: pl.DataFrame
    facts: pl.DataFrame
    names: pl.DataFrame
    ties: pl.DataFrame
    table: pl.DataFrame
    notes: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    unread: list[str] = field(default_factory=list)
    selection: pl.Series | None = None

    @cached_property
    def chosen(self) -> pl.Series:
        """The numbers of the mentions in view, in order: the principals, unless `with_roles` says otherwise."""
        numbers = self.mentions["principal"].arg_true() if self.selection is None else self.selection
        return numbers.alias("mention")

    @cached_property
    def people(self) -> pl.DataFrame:
        """A row for each chosen mention, with one birth, death, marriage and other event."""
        return people_view(self)

    @cached_property
    def pieces(self) -> pl.DataFrame:
        """The pieces of the names of each `row` of `people`, and of their parents, spouses and children."""
        return pieces_view(self)

    @cached_property
    def kin(self) -> pl.DataFrame:
        """The `ties` among the rows of `people`: the one in row `other` is the `relation` of the one in `row`."""
        rows = self.chosen.to_frame().with_row_index("row")
        ties = self.ties.join(rows, on="mention", maintain_order="left")
        ties = ties.join(rows, left_on="other", right_on="mention", maintain_order="left")
        return ties.select("row", other="row_right", relation="relation")

    @cached_property
    def chosen_table(self) -> pl.DataFrame:
        """The row of `table` for each chosen mention. A marriage's row is there for the groom and the bride."""
        entries = self.mentions["entry"].gather(self.chosen)
        if len(entries) == self.table.height and (entries == pl.int_range(len(entries), eager=True)).all():
            return self.table
        return gathered(self.table, entries)

    def with_roles(self, roles: Roles) -> "Records":
        """The same records with these roles in view: "all", "father,mother", a list, or None for principals."""
        return replace(self, selection=None if roles is None else selected(self.mentions, roles))

    def __len__(self) -> int:
        return len(self.chosen)

    def __repr__(self) -> str:
        sources = ", ".join(self.mentions["source"].unique(maintain_order=True))
        return f"<Records: {len(self):,} people{' from ' if sources else ''}{sources}>"

    def take(self, rows: pl.Series) -> "Records":
        """The entries of these `rows` of `people`, given in order, with only those in view. Ties to others are cut."""
        chosen, entries = self.chosen.gather(rows), self.mentions["entry"]
        kept = entries.is_in(entries.gather(chosen).implode())
        numbers = pl.select(pl.when(kept).then(kept.cum_sum() - 1)).to_series()

        def moved(frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
            own = frame.filter(kept.gather(frame["mention"]))
            return own.with_columns(numbers.gather(own[column]).alias(column) for column in columns)

        return Records(
            self.mentions.filter(kept).with_columns(pl.col("entry").rank("dense") - 1),
            moved(self.facts, "mention", "other"),
            moved(self.names, "mention"),
            moved(self.ties, "mention", "other").drop_nulls("other"),
            self.table[entries.filter(kept).unique(maintain_order=True)],
            selection=numbers.gather(chosen),
        )

    @classmethod
    def concat(cls, parts: Sequence["Records"]) -> "Records":
        """The entries of all `parts`, in order, each with its own mentions in view."""
        if not parts:
            raise BynameError("There are no records to put together. Give at least one file.")
        if len(parts) == 1:
            return parts[0]
        firsts = list(accumulate((part.mentions.height for part in parts[:-1]), initial=0))
        first_entries = list(accumulate((part.table.height for part in parts[:-1]), initial=0))

        def moved(frames: list[pl.DataFrame], starts: list[int], *numbers: str) -> pl.DataFrame:
            placed = zip(frames, starts, strict=True)
            return pl.concat([frame.with_columns(pl.col(numbers) + start) for frame, start in placed])

        return cls(
            moved([part.mentions for part in parts], first_entries, "entry"),
            moved([part.facts for part in parts], firsts, "mention", "other"),
            moved([part.names for part in parts], firsts, "mention"),
            moved([part.ties for part in parts], firsts, "mention", "other"),
            _stacked([part.table for part in parts]),
            [note for part in parts for note in part.notes],
            selection=moved([part.chosen.to_frame() for part in parts], firsts, "mention").to_series()
            if any(part.selection is not None for part in parts)
            else None,
        )


def _stacked(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """All rows and columns of `tables`; a column whose type differs between them becomes text."""
    types: dict[str, pl.DataType] = {}
    mixed = {
        name
        for table in tables
        for name, dtype in table.schema.items()
        if types.setdefault(name, dtype) != dtype
    }
    return pl.concat(
        [
            table.with_columns(as_text(table[name]) for name in table.columns if name in mixed)
            for table in tables
        ],
        how="diagonal",
    )
