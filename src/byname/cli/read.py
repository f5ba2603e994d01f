"""`byname read`: how a file is understood."""

from collections.abc import Iterator
from pathlib import Path

import click
import polars as pl

from byname.cli.options import FILE
from byname.cli.output import Show, note, output_options
from byname.cli.reading import ReadFile, reading_options
from byname.records import Records
from byname.records.own_columns import known_columns
from byname.records.rows import marked

ALWAYS = ("id", "given", "surname", "sex", "birth_year", "birth_place")
# Shown where the file has any.
IF_KNOWN = (
    *("suffix", "birth_date", "death_date", "death_place", "marriage_date", "marriage_place"),
    *("event_date", "event_place", "father", "mother", "spouse", "household", "region"),
)


@click.command("read")
@click.argument("file", type=FILE)
@reading_options
@output_options
def read_command(file: Path, read_file: ReadFile, show: Show) -> None:
    """Show how FILE is understood, one person a row: those that each entry is about, or its --roles."""
    records = read_file(file)
    for text in _how_read(records):
        note(f"{file}: {text}.")
    show(_people(records))


def _how_read(records: Records) -> Iterator[str]:
    if records.columns:
        yield "; ".join(f"{field} = {' + '.join(headers)}" for field, headers in records.columns.items())
    if records.unread:
        yield "not read: " + ", ".join(f'"{header}"' for header in records.unread)
    others = records.mentions["role"].filter(~marked(records.chosen, records.mentions.height))
    if len(others):
        yield f"--roles all shows {len(others):,} more: {', '.join(others.unique(maintain_order=True))}"


def _people(records: Records) -> pl.DataFrame:
    """The columns that say something."""
    people = records.people
    shown = people.select(*ALWAYS, *known_columns(people, IF_KNOWN))
    inferred = records.chosen.is_in(records.names.filter(role="inferred")["mention"].implode())
    if (inferred := inferred & people["surname"].is_not_null()).any():
        shown = shown.with_columns(surname_inferred=inferred)
    # The whole name, where it says more than its two fields: a patronymic, a byname, a title.
    both = pl.concat_str("given", "surname", separator=" ", ignore_nulls=True)
    says_more = people.select((pl.col("name").str.normalize("NFC") != both).any()).item()
    return shown.with_columns(people.select("role", *["name"] * says_more))
