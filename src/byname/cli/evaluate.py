"""`byname evaluate`: measuring against known answers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from byname.cli import LazyGroup
from byname.cli.guard import OUTPUT, forced
from byname.cli.options import FILE
from byname.cli.output import Show, note, on_screen, output_options
from byname.evaluation import figures
from byname.evaluation.labels import account
from byname.evaluation.links import PRECISION as LINK_PRECISION
from byname.evaluation.links import judge_links
from byname.evaluation.pairs import PRECISION as PAIR_PRECISION
from byname.evaluation.pairs import score_pairs
from byname.evaluation.people import score_people

_STUDIES = {"records": "evaluate_records", "nicknames": "evaluate_nicknames"}


@click.group("evaluate", cls=LazyGroup, modules=_STUDIES)
def evaluate_command() -> None:
    """Measure methods and links against known answers."""


plot_option = click.option("--plot", type=OUTPUT, help="Draw the figures to a .png, .svg or .pdf file.")


def check_plot(plot: Path | None) -> None:
    """Refuse a --plot that could not be written, before any work."""
    if plot:
        figures.check_figure_target(plot, force=forced())


def _precision_option(default: float) -> Callable[[Any], Any]:
    text = "The precision at which to read the recall."
    return click.option(
        "--precision", type=click.FloatRange(0, 1), default=default, show_default=True, help=text
    )


@evaluate_command.command("links")
@click.argument("links", type=FILE)
@click.option(
    "--truth", type=FILE, help="Pairs (left_id, right_id), clusters (id, cluster_id) or a labelled sample."
)
@_precision_option(LINK_PRECISION)
@plot_option
@output_options
def links_command(links: Path, truth: Path | None, precision: float, plot: Path | None, show: Show) -> None:
    """Precision, recall and calibration of any tool's links.

    LINKS has left_id, right_id and perhaps probability; or id, cluster_id and perhaps source. Truth as pairs
    lists the left records to score, with an empty right_id for those that have no match. A sample from `byname link
    --sample` needs no --truth once it is labelled, and gives estimates for the whole run.

    `best_f1` is at the best cut on probability, in hindsight. `calibration_error` is the mean gap between
    probability and outcome, in ten bins. A true pair that the tool never offered counts as missed. A pair that the
    truth's verdict denies is wrong, and says nothing of its records' other links.
    """
    check_plot(plot)
    summary, curve, bins, strata = judge_links(links, truth, precision=precision)
    if strata is not None:
        note(account(strata))
    elif not summary["links"][0]:
        note(f"{links}: none of its links starts from a record that {truth} lists.")
    if plot:
        points = summary if curve is None else curve
        figures.save(figures.precision_figure({"links": points}, bins), plot, force=forced())
    if on_screen(show):
        # One row of ten columns is too wide for a terminal.
        width = max(map(len, summary.columns))
        for name, value in summary.row(0, named=True).items():
            if value is not None:
                click.echo(f"{name:{width}}  {value:{',' if isinstance(value, int) else '.4f'}}")
    else:
        show(summary)


@evaluate_command.command("people")
@click.argument("result", type=FILE)
@click.option("--truth", type=FILE, required=True, help="Who is who: source, id, role, person.")
@output_options
def people_command(result: Path, truth: Path, show: Show) -> None:
    """Pair precision, recall and F1 of any tool's people.

    RESULT has source, id, role and person_id, as `reconstitute` gives them. The truth may list only some people,
    with all their mentions. Principals are those whom an entry is about: self, groom and bride.
    """
    scores = score_people(result, truth)
    if missing := scores["missing"][0]:
        note(
            f"{result} lacks {missing:,} of the {scores['listed'][0]:,} mentions in {truth}. Each counts as unlinked."
        )
    show(scores)


@evaluate_command.command("pairs")
@click.argument("file", type=FILE)
@click.option("--field", type=click.Choice(["given", "surname"]), required=True, help="What the names are.")
@click.option("--model", type=FILE, help="A model from `byname train variants`, in place of the shipped one.")
@_precision_option(PAIR_PRECISION)
@plot_option
@output_options
def pairs_command(
    file: Path, field: str, model: Path | None, precision: float, plot: Path | None, show: Show
) -> None:
    """Precision, recall and calibration on labelled names.

    FILE has the columns a, b and match (1 or 0).

    `precision`, `recall` and `f1` are at each method's usual threshold: probability 0.5, similarity 0.95 or a
    shared key. `best_f1` is at the best threshold, in hindsight.
    """
    check_plot(plot)
    scores = score_pairs(file, field=field, precision=precision, model=model)
    if plot:
        figures.save(figures.precision_figure(scores.curves, scores.bins), plot, force=forced())
    show(scores.summary)
