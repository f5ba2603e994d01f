"""`byname merge`."""

from pathlib import Path

import click

from byname.cli.guard import OUTPUT
from byname.cli.options import FILE, model_option
from byname.cli.output import note, on_screen, print_table, progress_line
from byname.cli.reading import applying, decisions_for
from byname.files import DECISIONS
from byname.merging import SURE, merge
from byname.pages import PAGES
from byname.records.writing import check_table_target

ON_SCREEN = ("change", "id", "name", "fact", "value", "kept_first", "other_name", "probability")


@click.command()
@click.argument("trees", type=FILE, nargs=-1, required=True, metavar="TREE...")
@click.option(
    "-o", "--output", type=OUTPUT, help="The tree to write: .ged, or .gdz with the media of zipped trees."
)
@click.option("--report", type=OUTPUT, help="Write the changes to a page (.html) or a table (.csv, .xlsx).")
@click.option("--force", is_flag=True, help="Replace the output files if they exist.")
@click.option("--threshold", default=SURE, show_default=True, help="Fold two people from this probability.")
@click.option("--decided-only", is_flag=True, help='Fold only the pairs that you decided are the "same".')
@click.option(
    "--join-events", is_flag=True, help="Make one event of two that agree but are worded differently."
)
@click.option("--decisions", type=FILE, help=f"Your verdicts. By default {DECISIONS} beside the trees.")
@click.option("--encoding", multiple=True, help="The trees' encoding, or one tree's: cousins.ged:cp1250.")
@model_option
def merge_command(
    trees: tuple[Path, ...],
    output: Path | None,
    report: Path | None,
    force: bool,
    threshold: float,
    decided_only: bool,
    join_events: bool,
    decisions: Path | None,
    encoding: tuple[str, ...],
    model: Path | None,
) -> None:
    """Write several GEDCOM trees as one, or fold one tree's duplicates.

    Nothing that a tree says is lost, and the inputs are not changed. Without -o, the changes are only listed.

    \b
    byname merge mine.ged cousins.ged -o both.ged --report changes.html
    """
    if report and report.suffix.lower() not in PAGES:
        check_table_target(report, force=force)
    with progress_line() as progress:
        merged = merge(
            trees,
            output,
            threshold=None if decided_only else threshold,
            join_events=join_events,
            decisions=decisions_for(decisions, trees),
            model=model,
            encoding=[[None, *applying(encoding, tree)][-1] for tree in trees],
            force=force,
            progress=progress,
        )
    note(merged.summary + ("" if output else " No tree was written: add -o FILE.ged."))
    if report:
        merged.write_report(report, force=force)
    elif on_screen():
        print_table(
            merged.report.select(
                name for name in ON_SCREEN if merged.report[name].count() or name == "change"
            )
        )
    else:
        print_table(merged.report)
