"""`byname train`: fitting models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import polars as pl

from byname import data
from byname.cli import LazyGroup
from byname.cli.guard import Output, is_numpy_archive
from byname.cli.link import MODEL_FILE, found_in
from byname.cli.options import FILE, model_option
from byname.cli.output import note
from byname.cli.reading import reading_options
from byname.errors import BynameError
from byname.linkage import Linkage, find_duplicates, find_links
from byname.records import Records
from byname.records.tables import text_table
from byname.training.own_model import train_variants
from byname.training.rebuild import STEPS, check_data

_MODULES = {"nicknames": "train_nicknames", "seeds": "train_nicknames"}


@click.group("train", cls=LazyGroup, modules=_MODULES)
def train_command() -> None:
    """Fit a model to your own names or records, or rebuild the shipped ones."""


@train_command.command()
@click.argument("pairs", type=FILE)
@click.option("--field", type=click.Choice(["given", "surname"]), required=True, help="What the names are.")
@click.option(
    "-o",
    "--output",
    type=Output("a model", is_numpy_archive),
    required=True,
    metavar="MODEL",
    help="The file to write.",
)
@click.option("--afresh", is_flag=True, help="Start from nothing instead of adapting a model.")
@click.option("--force", is_flag=True, help="Replace MODEL if it exists.")
@model_option
def variants(pairs: Path, field: str, output: Path, afresh: bool, force: bool, model: Path | None) -> None:
    """Adapt the model of spelling to a table with the columns a, b and, if not all are variants, match."""
    train_variants(pairs, output, field=field, model=model, afresh=afresh, force=force)
    note(f"Use it with --model {output}")


@train_command.command()
@click.argument("folder", type=FILE, metavar="DATA")
@click.option("--only", multiple=True, type=click.Choice(list(STEPS)), help="Run only this step.")
def shipped(folder: Path, only: tuple[str, ...]) -> None:
    """Rebuild the tables and models inside the package from the public data sets in DATA."""
    if only != ("prepared",):
        check_data(folder)
    for name, rebuild in STEPS.items():
        if name in only or not only:
            note(f"Rebuilding: {name}")
            rebuild(folder, data.FOLDER)


def _known_pairs(truth: Path) -> Path | pl.DataFrame:
    """A table `id, person` as pairs: each record with the one before of its person."""
    table = text_table(truth, str(truth), ("source", "id", "role", "person"))
    if not {"id", "person"} <= set(table.columns):
        return truth
    keys = [key for key in ("source", "id", "role") if key in table.columns]
    ends = pl.col(keys).shift().over("person").name.prefix("left_"), pl.col(keys).name.prefix("right_")
    return table.drop_nulls("person").select(ends).drop_nulls("left_id")


@train_command.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("-o", "--output", type=MODEL_FILE, required=True, metavar="MODEL", help="The file to write.")
@click.option("--known", "--truth", type=FILE, help="Your labels: left_id and right_id, or id and person.")
@click.option("--decisions", type=FILE, help="Your verdicts. By default those beside the files.")
@click.option("--dedupe", is_flag=True, help="Fit for `dedupe`, though there are two files.")
@click.option("--many-to-one", is_flag=True, help="Fit for `link --many-to-one`.")
@click.option("--also", multiple=True, metavar="HEADER", help="Compare a further column too.")
@click.option("--force", is_flag=True, help="Replace MODEL if it exists.")
@reading_options
def links(
    files: Sequence[Path],
    output: Path,
    known: Path | None,
    dedupe: bool,
    many_to_one: bool,
    force: bool,
    **options: Any,
) -> None:
    """Fit a linkage model, with or without labels: for `link` to two files, and otherwise for `dedupe`."""
    pooled = dedupe or len(files) != 2
    if pooled and many_to_one:
        raise BynameError("--many-to-one is for linking two files. Name two, without --dedupe.")

    def find(records: list[Records], **settings: Any) -> Linkage:
        if pooled:
            return find_duplicates(records, **settings)
        return find_links(*records, many_to_one=many_to_one, **settings)

    found = found_in(find, files, known=known and _known_pairs(known), save_model=output, **options)
    ending = "converged" if found.model.converged else "was stopped"
    note(f"{found.summary}\nFitting {ending} after {found.model.rounds} rounds. Use it with --model {output}")
