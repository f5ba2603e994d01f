"""`byname link` and `byname dedupe`."""

import shlex
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import click
import polars as pl

from byname.cli.guard import OUTPUT, Output, forced
from byname.cli.options import FILE
from byname.cli.output import Show, check_page, note, on_screen, output_options, progress_line
from byname.cli.reading import ReadFile, decisions_for, reading_options, settings_files
from byname.cli.spark import max_edges_option, spark_option
from byname.cores import on_all_cores
from byname.errors import BynameError
from byname.files import DECISIONS
from byname.linkage import Linkage, find_duplicates, find_links
from byname.linkage.decisions import DecisionFiles
from byname.linkage.model import KIND
from byname.linkage.pool import read_side
from byname.linkage.propensity import traits_named
from byname.linkage.tables import LINK_COLUMNS, cluster_table, pair_table
from byname.records.own_columns import ALL, kept_headers


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return KIND.encode() in file.read(100)


MODEL_FILE = Output("a linkage model", _is_model)
DUPLICATE_COLUMNS = (
    *("left_id", "right_id", "probability", "weight", "status"),
    *("left_name", "right_name", "left_birth_year", "right_birth_year"),
)


def _stacked(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """These options as one, in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


keep_option = click.option(
    "--keep",
    multiple=True,
    metavar="all|HEADER,HEADER",
    help="Add the records' own columns, as they were typed.",
)
fitting_options = _stacked(
    click.option("--precision", type=float, help="The most links at this expected precision, such as 0.98."),
    click.option("--also", multiple=True, metavar="HEADER", help="Compare a further column too."),
    click.option("--known", type=FILE, help="Pairs known to be true, in columns left_id and right_id."),
    click.option("--decisions", type=FILE, help=f"Your verdicts. By default {DECISIONS} beside the files."),
    click.option(
        "--model", type=FILE, multiple=True, help="A model from --save-model or `byname train variants`."
    ),
    click.option("--save-model", type=MODEL_FILE, help="Write the fitted model as JSON."),
)
_linkage_options = _stacked(
    spark_option,
    max_edges_option,
    fitting_options,
    click.option("--explain", is_flag=True, help="Add each pair's evidence, term by term."),
    click.option("--near-misses", is_flag=True, help="List the pairs that were not accepted, and why."),
    keep_option,
    click.option("--unlinked", is_flag=True, help="Add a row for each record that has no link."),
    click.option(
        "--report", type=OUTPUT, help="Write link rates and the record of the run as one HTML file."
    ),
    click.option(
        "--by", multiple=True, metavar="HEADER,HEADER", help="The columns for link rates and weights."
    ),
    output_options,
    reading_options,
)


def found_in(
    find: Callable[..., Any],
    paths: Sequence[Path],
    *,
    read_file: ReadFile,
    decisions: Path | None,
    save_model: Path | None,
    keep: Sequence[str] = (),
    by: Sequence[str] = (),
    report: Path | None = None,
    ipw: bool = False,
    **options: Any,
) -> Any:
    """Read the files, refuse what would fail only after the work, `find`, and write what was asked besides."""
    check_page(report)
    if by and not (report or ipw):
        raise BynameError(
            "--by names the columns for link rates and weights. Add --report FILE.html or --ipw."
        )
    files = on_all_cores(lambda path: read_side(read_file(path), str(path)), paths)
    kept_headers(keep, files)
    traits_named(by, *files[: 1 if ipw else None])
    followed = decisions_for(decisions, paths)
    with progress_line() as progress:
        found = find(files, decisions=followed, progress=progress, **options)
    if save_model:
        found.model.save(save_model, force=forced())
    if report:
        from byname.evaluation.link_report import write_link_report

        used = [*followed.own, *followed.elsewhere] if isinstance(followed, DecisionFiles) else followed
        settings = options | {"decisions": used, "reading settings": settings_files(paths)}
        write_link_report(found, report, by=by, command=_command_line(), settings=settings, force=forced())
    return found


def _command_line() -> str:
    """The running command, as it could be typed again."""
    context = click.get_current_context()
    words = ["byname", str(context.info_name)]
    for parameter in context.command.params:
        value = context.params[str(parameter.name)]
        option = [parameter.opts[-1]] if isinstance(parameter, click.Option) else []
        for one in value if isinstance(value, tuple) else [value]:
            if one is not None and one is not False:
                words += option if one is True else [*option, str(one)]
    return shlex.join(words)


def _show_pairs(
    found: Linkage, show: Show, first: Sequence[str], explain: bool, near_misses: bool, **more: Any
) -> None:
    pairs = found.near_misses(explain=explain) if near_misses else found.links(explain=explain)
    first = [name for name in (*first, "why") if name in pairs.columns and (name != "status" or near_misses)]
    if on_screen(show):
        # A screen has no room for so many columns, so the dates and places go under each row.
        table = pair_table(found, pairs, first=first, lives="words", **more)
        lines = pl.concat_str(
            pl.selectors.by_name("lives", "why", require_all=False), separator="\n", ignore_nulls=True
        )
        show(table.with_columns(why=lines).drop("lives"))
    else:
        show(pair_table(found, pairs, first=first, **more))


def _summarize(found: Linkage) -> None:
    note(str(found.summary) + (" See them with --near-misses." if found.summary.tied else ""))


@click.command()
@click.argument("left", type=FILE)
@click.argument("right", type=FILE)
@click.option("--many-to-one", is_flag=True, help="Let several LEFT records link to one RIGHT record.")
@click.option(
    "--ipw", is_flag=True, help="Add weights under which the linked LEFT records are like them all."
)
@click.option(
    "--sample",
    type=click.IntRange(1),
    metavar="N",
    help="Instead of the links, draw N records for you to label.",
)
@click.option("--seed", type=click.IntRange(0), help="With --sample, another number draws another sample.")
@_linkage_options
def link_command(
    left: Path,
    right: Path,
    sample: int | None,
    seed: int | None,
    explain: bool,
    near_misses: bool,
    unlinked: bool,
    show: Show,
    **options: Any,
) -> None:
    """Link the records of two files that are the same person."""
    shown = {name: options[name] for name in ("keep", "ipw", "by")}
    if seed is not None and not sample:
        raise BynameError("--seed chooses a sample. Add --sample N, or leave it out.")
    if sample and (explain or near_misses or unlinked or shown["ipw"]):
        raise BynameError(
            "--sample takes the place of the links. Leave out --explain, --near-misses, --unlinked and --ipw."
        )
    if shown["ipw"] and near_misses:
        raise BynameError(
            "--ipw weights the links, which --near-misses does not list. Leave out one of the two."
        )

    found = found_in(lambda files, **settings: find_links(*files, **settings), (left, right), **options)
    if sample:
        from byname.evaluation.sampling import sample_links

        show(sample_links(found, sample, seed=seed or 0, keep=shown["keep"] or ALL))
        note(
            "Write same or different under `decision`, and any other match under `true_id`. "
            "Then run: byname evaluate links FILE"
        )
    else:
        _show_pairs(found, show, (*LINK_COLUMNS, "status"), explain, near_misses, unlinked=unlinked, **shown)
    _summarize(found)


@click.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@click.option("--pairs", is_flag=True, help="List only the duplicates, two by two, best first.")
@_linkage_options
def dedupe_command(
    files: tuple[Path, ...],
    pairs: bool,
    explain: bool,
    near_misses: bool,
    unlinked: bool,
    show: Show,
    **options: Any,
) -> None:
    """Find the records of one person within one or more files."""
    found = found_in(find_duplicates, files, **options)
    if pairs or explain or near_misses:
        sources = ("left_source", "right_source") if len(files) > 1 else ()
        first = (*DUPLICATE_COLUMNS, *sources)
        _show_pairs(found, show, first, explain, near_misses, keep=options["keep"], unlinked=unlinked)
    elif on_screen(show) and not unlinked:
        clusters = cluster_table(found, options["keep"]).filter(pl.col("cluster_size") > 1)
        show(clusters.sort("cluster_id", maintain_order=True))
        note("These are the records that have duplicates. --unlinked, a pipe or -o FILE.csv gives all.")
    else:
        show(cluster_table(found, options["keep"]))
    _summarize(found)
