"""`byname evaluate records`: Wilson's study on the user's records."""

from pathlib import Path

import click
import polars as pl

from byname.cli.evaluate import check_plot, plot_option
from byname.cli.guard import OUTPUT, forced
from byname.cli.options import FILE
from byname.cli.output import Show, check_page, note, on_screen, output_options, print_table, progress_line
from byname.cli.reading import ReadFile, reading_options
from byname.evaluation import figures, report
from byname.evaluation.study import DEFAULT_METHODS, Study, run_study
from byname.evaluation.trials import TABLES
from byname.nets.methods import Method
from byname.records.writing import check_table_target, write_table


@click.command("records")
@click.argument("left", type=FILE)
@click.argument("right", type=FILE, required=False)
@click.option(
    "--truth", type=FILE, required=True, help="Pairs (left_id, right_id) or clusters (id, cluster_id)."
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=DEFAULT_METHODS,
    metavar="M,M",
    help="Such as soundex,regional+orig,edit:0.9,learned:4. By default the paper's methods and ours.",
)
@click.option("--fields", default=",".join(TABLES), show_default=True, help="The tables to make.")
@click.option("--first-given", is_flag=True, help="Use only each person's first given name.")
@plot_option
@click.option("--report", "page", type=OUTPUT, help="Write tables, figures and misses as one HTML file.")
@click.option("--missed", type=OUTPUT, help="Write the known pairs that each method misses to a table.")
@reading_options
@output_options
def records_command(
    left: Path,
    right: Path | None,
    truth: Path,
    methods: tuple[str, ...],
    fields: str,
    first_given: bool,
    plot: Path | None,
    page: Path | None,
    missed: Path | None,
    read_file: ReadFile,
    show: Show,
) -> None:
    """Each method's recall and cost on known matches.

    The query is the left record of each known pair, and the database is both files. Without RIGHT, the pairs
    lie within LEFT.

    \b
    byname evaluate records army.csv census.csv --truth truth.csv --report study.html

    A hit is a record that shares any piece's key with the query, itself included; in the table `both`, in either
    field. `coverage` is hits over the size of the database, and `fraction` its inverse. `frontier` marks the
    methods that no other beats in both recall and hits, and `unweighted_frontier` does so without `learned`. The
    rows learned:N cut one field's weight, and learned_sum:N the sum of both. The 95% intervals take pairs as
    independent, so they are too narrow where many share a person.
    """
    names = [method.name for method in Method.parse_all(methods)]
    _check_targets(plot, page, missed)
    alone = right is None or right.resolve() == left.resolve()
    files = [read_file(path) for path in (left, None if alone else right) if path]
    with progress_line() as progress:
        study = run_study(
            *files, truth=truth, methods=names, fields=fields, first_given=first_given, progress=progress
        )
    for text in [*study.notes, f"{study.pairs.height:,} known pairs among {study.size:,} records."]:
        note(text)
    if plot:
        figures.save(figures.study_figure(study), plot, force=forced())
    if page:
        title = f"Name study: {' and '.join(path.name for path in (left, right) if path)}"
        report.write_report(study, page, title=title, force=forced())
    if missed:
        write_table(pl.concat(map(study.missed, names)), missed, force=forced())
    if on_screen(show):
        _print_tables(study)
    else:
        show(study.table)


def _check_targets(plot: Path | None, page: Path | None, missed: Path | None) -> None:
    check_plot(plot)
    check_page(page)
    if missed:
        check_table_target(missed, force=forced())


def _print_tables(study: Study) -> None:
    for fields in study.tables:
        click.secho(f"\n{figures.TITLES[fields]}", bold=True)
        print_table(report.readable(study, fields))
    note(f"\n{report.LEGEND}")
