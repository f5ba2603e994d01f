"""`byname search` and `byname index`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import polars as pl

from byname.cli.guard import Output
from byname.cli.options import FILE, from_option, model_option, names_from
from byname.cli.output import Show, note, on_screen, output_options
from byname.cli.reading import ReadFile, applying, assignments, reading_options
from byname.errors import BynameError
from byname.files import locked
from byname.records.layout import counted
from byname.searching import Index, open_sources
from byname.searching.index import TOP
from byname.searching.reach import BREADTHS
from byname.searching.storage import is_index

_ON_SCREEN = (
    "id",
    "source",
    "weight",
    "name",
    "role",
    "event_date",
    "birth_year",
    "death_year",
    "birth_place",
    "spouse",
    "why",
)


def read_sources(paths: Sequence[Path], read_file: ReadFile) -> list[Any]:
    """The records of each file, and the path of each index."""
    return [path if is_index(path) else read_file(path) for path in paths]


def _for_a_screen(results: pl.DataFrame, *, one_query: bool, one_source: bool) -> pl.DataFrame:
    shown = [column for column in _ON_SCREEN if results[column].null_count() < len(results)]
    if (results["role"] == "self").all():
        shown = [column for column in shown if column not in ("role", "event_date")]
    return results.select(
        *["query"] * (not one_query), *(c for c in shown if c != "source" or not one_source)
    )


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="NAME SOURCE...")
@click.option("--queries", type=FILE, help="Search for each record of this file, in place of NAME.")
@from_option
@click.option("--born", metavar="YEAR", help="The year or date of birth.")
@click.option("--died", metavar="YEAR", help="The year or date of death.")
@click.option("--tolerance", type=float, metavar="YEARS", help="Leave out records dated further off.")
@click.option("--place", help="A place of birth, marriage, death or residence.")
@click.option("--sex", metavar="M|F")
@click.option("--father", metavar="NAME")
@click.option("--mother", metavar="NAME")
@click.option("--spouse", metavar="NAME")
@click.option("--also", multiple=True, metavar="FIELD=VALUE", help='Any other field: occupation="Ag Lab".')
@click.option(
    "--breadth",
    type=click.Choice(BREADTHS),
    default="normal",
    show_default=True,
    help="How far names may differ.",
)
@click.option("--method", help="One of Wilson's methods, such as soundex, in place of the learned net.")
@click.option("--without", multiple=True, metavar="VARIANT", help="A variant to leave out.")
@click.option("--top", type=int, default=TOP, show_default=True, help="The most results for a query.")
@model_option
@output_options
@reading_options
def search_command(
    arguments: tuple[str, ...],
    queries: Path | None,
    names_file: Path | None,
    model: Path | None,
    also: tuple[str, ...],
    show: Show,
    read_file: ReadFile,
    **options: Any,
) -> None:
    """Find a person in files or an index. In a name, ? or _ is one unread letter and * is any run of them."""
    in_bulk = bool(queries or names_file)
    if queries and names_file:
        raise BynameError("Give either --queries or --from, not both.")
    if not (paths := [Path(argument) for argument in arguments[0 if in_bulk else 1 :]]):
        raise BynameError('Give a name and then where to look, as in: byname search "Peggy Barns" tree.ged')
    roles = click.get_current_context().params["reading_roles"]
    for path in filter(is_index, [] if queries else paths):
        if set(applying(roles, path)) - {"all"}:
            raise BynameError(
                f"{path}: --roles cannot narrow an index. Search its files, or give --roles to `byname index`."
            )
    asked = read_file(queries) if queries else names_from((), names_file) if names_file else arguments[0]
    index = open_sources(read_sources(paths, read_file), model=model)
    for text in index.notes:
        note(text)
    more = {field: values[-1] for field, values in assignments("--also", also).items()}
    results = index.search(asked, also=more, **options)
    if len(results) or not on_screen(show):
        one_source = len(index.sources) == 1
        show(
            _for_a_screen(results, one_query=not in_bulk, one_source=one_source)
            if on_screen(show)
            else results
        )
    if not len(results):
        note("Nothing was found." + " Try --breadth broad." * (options["breadth"] != "broad"))


@click.command()
@click.argument("files", type=FILE, nargs=-1)
@click.option(
    "-o",
    "--output",
    type=Output("an index", is_index),
    required=True,
    metavar="INDEX",
    help="The index file to write.",
)
@click.option("--add", is_flag=True, help="Keep what INDEX holds. A file that it has already is read anew.")
@click.option("--force", is_flag=True, help="Replace INDEX if it exists.")
@reading_options
def index_command(files: tuple[Path, ...], output: Path, add: bool, force: bool, read_file: ReadFile) -> None:
    """Write one index over many files, for quick searches."""
    sources = read_sources(files, read_file)
    with locked(output):
        index = Index.build(
            [Index.open(output, mapped=False), *sources] if add and output.exists() else sources
        )
        index.save(output, force=add or force)
    note(f"{output} holds {counted(len(index), 'record')} from {counted(len(index.sources), 'source')}.")
