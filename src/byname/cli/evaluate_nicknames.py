"""`byname evaluate nicknames`: Driscoll and Yarowsky's experiment."""

from pathlib import Path

import click

from byname.cli.evaluate import check_plot, plot_option
from byname.cli.guard import forced
from byname.cli.nickname import Sources, source_options
from byname.cli.options import FILE
from byname.cli.output import Show, note, output_options
from byname.evaluation import figures
from byname.evaluation.nicknames import SPLITS, evaluate_nicknames
from byname.training.nicknames_lexicon import package_pairs, read_pairs


@click.command("nicknames")
@click.argument("file", type=FILE, required=False, metavar="[PAIRS]")
@click.option(
    "--split",
    type=click.Choice(SPLITS),
    default=SPLITS[0],
    show_default=True,
    help="Cross-validation over all nicknames, or the paper's three portions.",
)
@click.option("--folds", type=click.IntRange(2, 20), default=5, show_default=True, help="For --split cross.")
@click.option("--seed", type=click.IntRange(0), default=0, help="Draw another split.")
@source_options
@plot_option
@output_options
def nicknames_command(
    file: Path | None, split: str, folds: int, seed: int, sources: Sources, plot: Path | None, show: Show
) -> None:
    """Rank all census names for unseen nicknames, by every method.

    PAIRS has English names in the columns nickname and full_form. The default is the list of the
    `nicknames` package. Each fold trains a model, which takes some ten seconds.
    """
    check_plot(plot)
    pairs = read_pairs(file) if file else None
    listed = package_pairs()["nickname", "full_form"].rows() if pairs is None else pairs
    found = sources.extract(nicknames=[nickname for nickname, _ in listed], catalog=False)
    if not found:
        note("Without --corpus or --searxng, extraction is not measured and casts no vote.")
    study = evaluate_nicknames(
        pairs, split=split, folds=folds, seed=seed, mentions=found.mentions if found else None
    )
    if plot:
        figures.save(figures.nickname_figure(study), plot, force=forced())
    show(study.summary)
