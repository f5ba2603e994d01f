"""`byname reconstitute`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import polars as pl

from byname.cli.guard import OUTPUT
from byname.cli.link import fitting_options, keep_option
from byname.cli.options import FILE
from byname.cli.output import check_page, note, on_screen, print_table, progress_line
from byname.cli.reading import ReadFile, decisions_for, reading_options
from byname.cli.spark import max_edges_option, spark_option
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.linkage.pool import read_side
from byname.reconstitution import Families, Reconstitution, find_families
from byname.reconstitution.outcome import check_households
from byname.records.own_columns import kept_headers, with_own_columns, with_own_entries
from byname.records.writing import WRITERS, write_table

TREES = (".ged", ".gedcom")
# The tables that can take the place of the mentions.
_VIEWS = {
    "people": "List people: names, birth, death, parents and spouses.",
    "families": "List couples: the marriage, and the children in order.",
    "households": "List the censuses' households, each followed to the next.",
    "near-misses": "List the joins that were not made, ties first.",
    "faults": "List the lives that are impossible or unlikely.",
}


# A screen has room for a few columns. `why` is printed under its row.
_ON_A_SCREEN = {
    "mentions": "source id role name year person_id probability why",
    "people": "person_id name birth_year death_year father mother spouses",
    "families": "family_id husband wife marriage_date children name why",
    "households": "household_id year household head members fate stayed moved joined",
    "near-misses": "left_id left_role left_year left_name right_id right_role right_year right_name probability status",
    "faults": "fault impossible id role year name other_id other_role other_year",
}


def _view_options(command: Any) -> Any:
    for view, text in reversed(_VIEWS.items()):
        command = click.option(f"--{view}", is_flag=True, help=text)(command)
    return command


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@spark_option
@max_edges_option
@_view_options
@click.option("--explain", is_flag=True, help="Add each mention's evidence, term by term.")
@keep_option
@click.option(
    "--unlinked",
    is_flag=True,
    help="With --families, add those in none. The mentions and --people lack nobody.",
)
@click.option("--report", type=OUTPUT, help="Write the summary, with plots, as one HTML file.")
@click.option("--ids", type=FILE, help="An earlier table of mentions, whose person ids are to be kept.")
@click.option(
    "--from", "grouping", type=FILE, help="Link nothing: take the people from this table of mentions."
)
@fitting_options
@click.option("-o", "--output", type=OUTPUT, help="Write a tree (.ged) or a table: .csv, .xlsx, .parquet...")
@click.option("--force", is_flag=True, help="Replace the output file if it exists.")
@reading_options
def reconstitute_command(
    files: tuple[Path, ...],
    explain: bool,
    keep: Sequence[str],
    unlinked: bool,
    report: Path | None,
    ids: Path | None,
    grouping: Path | None,
    save_model: Path | None,
    output: Path | None,
    force: bool,
    read_file: ReadFile,
    **options: Any,
) -> None:
    """Turn registers, censuses and trees into people and families.

    Lists every mention of a person, with the id that one person's mentions share. With -o FILE.ged it writes
    a tree in which each fact cites its entry.
    """
    views = [view for view in _VIEWS if options.pop(view.replace("-", "_"))]
    as_tree = output is not None and output.suffix.lower() in TREES
    _check_outputs(output, views, as_tree=as_tree, explain=explain, keep=bool(keep), unlinked=unlinked)
    check_page(report)
    if grouping:
        linking = {
            "explain": explain,
            "near-misses": "near-misses" in views,
            "save-model": save_model,
            **options,
        }
        if given := [name for name, value in linking.items() if value]:
            raise BynameError(f"--from links nothing, so --{given[0]} has no use. Leave out one of the two.")
    with progress_line() as progress:
        progress("Reading")
        records = on_all_cores(lambda path: read_side(read_file(path), str(path)), files)
        kept_headers(keep, records)
        if "households" in views:
            check_households(*records)
        if grouping:
            found = Families.from_table(records, grouping, ids=ids)
        else:
            options["decisions"] = decisions_for(options["decisions"], files)
            found = find_families(records, ids=ids, progress=progress, **options)
        progress("Writing")
        if output and as_tree:
            found.write_gedcom(output, force=force)
        table = None if as_tree else _table(found, views, explain, keep, unlinked)
    if table is not None and output:
        write_table(table, output, force=force)
    elif table is not None:
        _print(table, views[0] if views else "mentions", whole=bool(keep))
    if report:
        found.write_report(report, force=force)
    if save_model and isinstance(found, Reconstitution):
        found.model.save(save_model, force=force)
    note(
        str(found.summary)
        + ("\nSee the ties with --near-misses." if found.summary.tied and not views else "")
    )


def _check_outputs(
    output: Path | None, views: list[str], *, as_tree: bool, explain: bool, keep: bool, unlinked: bool
) -> None:
    results = [f"--{view}" for view in views] + [f"-o {output}"] * as_tree
    if len(results) > 1:
        raise BynameError(
            f"{results[0]} and {results[1]} are two results, and a run gives one. Save the mentions with "
            "-o FILE.csv, and make each from them with --from FILE.csv."
        )
    if results and explain:
        raise BynameError(f"--explain adds to the table of mentions. Leave it out, or {results[0]}.")
    if keep and results not in ([], ["--people"]):
        raise BynameError(f"--keep is for the mentions and for --people. Leave it out, or {results[0]}.")
    if unlinked and views not in ([], ["people"], ["families"]):
        raise BynameError(f"--unlinked adds nobody to {results[0]}. Leave out one of the two.")
    if output and not as_tree and output.suffix.lower() not in WRITERS:
        raise BynameError(
            f"{output}: the extension names no format. Use .ged, or one of {', '.join(WRITERS)}."
        )


def _print(table: pl.DataFrame, view: str, *, whole: bool) -> None:
    if whole or not on_screen():
        print_table(table)
        return
    table = table.rename({"child_names": "why"}, strict=False)
    print_table(table.select(name for name in _ON_A_SCREEN[view].split() if name in table.columns))
    note("A pipe, or -o FILE.csv, gets more columns.")


def _table(
    found: Families, views: list[str], explain: bool, keep: Sequence[str], unlinked: bool
) -> pl.DataFrame:
    if views == ["people"]:
        return with_own_entries(found.people(), found.mentions(), found.records, keep)
    if views:
        options = {"unlinked": True} if unlinked else {}
        table: pl.DataFrame = getattr(found, views[0].replace("-", "_"))(**options)
        return table
    mentions = found.mentions(explain=explain) if isinstance(found, Reconstitution) else found.mentions()
    return with_own_columns(mentions, found.records, keep)
