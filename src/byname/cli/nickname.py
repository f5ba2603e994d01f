"""`byname nickname`: from a nickname to its full forms, and back."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click
import polars as pl

from byname.cli.options import FILE, from_option, names_from
from byname.cli.output import Show, note, on_screen, output_options
from byname.errors import BynameError
from byname.nicknames import LANGUAGES, METHODS, Model, full_forms, nicknames_of, rank_by
from byname.nicknames.model import model_for

if TYPE_CHECKING:
    from byname.nicknames.extraction import Extraction

LEARNED = "learned"

model_option = click.option("--model", type=FILE, help="A model from `byname train nicknames`.")
language_option = click.option(
    "--language", default="en", show_default=True, help=f"One of {', '.join(LANGUAGES)}."
)


class Sources(NamedTuple):
    """Where the user wants nicknames to be looked for."""

    corpus: Sequence[Path]
    searxng: str | None
    pages: int
    seeds: Path | None

    def extract(self, **options: Any) -> "Extraction | None":
        """What the sources state, with the notes shown; None if there is no source."""
        if not (self.corpus or self.searxng):
            if self.seeds:
                raise BynameError("--seeds needs text to read. Add --corpus or --searxng.")
            return None
        from byname.nicknames.extraction import SearXNG, extract, read_seeds

        found = extract(
            self.corpus,
            searxng=SearXNG(self.searxng, pages=self.pages) if self.searxng else None,
            seeds=read_seeds(self.seeds) if self.seeds else (),
            **options,
        )
        for line in found.notes:
            note(line)
        return found


def source_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of extraction. The command receives them as `sources`."""

    @click.option(
        "--corpus",
        type=FILE,
        multiple=True,
        help="A file or folder to read: text, HTML, JSON Lines, WARC, WET or GEDCOM. May be repeated.",
    )
    @click.option("--searxng", metavar="ADDRESS", help="Search the web through this SearXNG server.")
    @click.option("--pages", type=click.IntRange(1, 10), default=1, help="Pages of results for each search.")
    @click.option("--seeds", type=FILE, help="Further seed phrases, in a column `phrase`.")
    @functools.wraps(command)
    def with_sources(**options: Any) -> Any:
        return command(sources=Sources(*map(options.pop, Sources._fields)), **options)

    return with_sources


@click.command("nickname")
@click.argument("names", nargs=-1, metavar="NAME...")
@from_option
@language_option
@click.option("--sex", metavar="M|F", help="The person's sex.")
@click.option(
    "--born", type=click.IntRange(1, 9999), metavar="YEAR", help="The year of birth (English only)."
)
@click.option("--no-catalog", is_flag=True, help="Answer as if no list held the nickname.")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="Answers for each name.")
@click.option("--reverse", is_flag=True, help="Take full forms, and rank their nicknames.")
@click.option(
    "--method",
    type=click.Choice([LEARNED, *METHODS]),
    default=LEARNED,
    help="Rank by one of the paper's components, baselines or votes alone.",
)
@click.option("--rules", is_flag=True, help="Show the morphological analyzer's rules.")
@model_option
@source_options
@output_options
def nickname_command(
    names: tuple[str, ...],
    names_file: Path | None,
    language: str,
    sex: str | None,
    born: int | None,
    no_catalog: bool,
    top: int,
    reverse: bool,
    method: str,
    rules: bool,
    model: Path | None,
    sources: Sources,
    show: Show,
) -> None:
    """Rank the full forms of a nickname, even one that no list holds.

    With --corpus and no NAME, list the pairs that the corpus states.

    \b
    byname nickname Peggy
    byname nickname Margaret --reverse
    byname nickname Zhenya --language ru --sex F
    """
    if method != LEARNED and (reverse or sex or born):
        raise BynameError(f"--method {method} knows nothing of --reverse, --sex or --born. Leave them out.")
    if reverse and born:
        raise BynameError("--born tells full forms apart, not nicknames. Leave it out with --reverse.")
    chosen: Model = model_for(language, model)
    if rules:
        if names or names_file:
            raise BynameError("--rules shows all the rules of a language. Give it no name.")
        return show(chosen.components.wordframe.rules())
    listing = sources.corpus and not (names or names_file)
    texts = [] if listing else names_from(names, names_file)
    catalog = method == LEARNED and not no_catalog
    found = sources.extract(
        model=chosen, catalog=catalog, **{"full_forms" if reverse else "nicknames": texts}
    )
    if found and listing:
        return show(found.pairs)
    options: dict[str, Any] = {"model": chosen, "top": top, "mentions": found and found.mentions}
    if method != LEARNED:
        return show(rank_by(texts, method, **options))
    rank = nicknames_of if reverse else functools.partial(full_forms, born=born)
    ranking = rank(texts, sex=sex, catalog=catalog, **options)
    return show(_in_words(ranking) if on_screen(show) else ranking)


def _in_words(ranking: pl.DataFrame) -> pl.DataFrame:
    """The evidence in one column, for ten are too many for a terminal."""
    evidence = [
        pl.col("listed"),
        pl.format("truncation {}", "truncation"),
        pl.col("morphology"),
        pl.when(pl.col("extracted") > 0).then(pl.format("extracted {}", "extracted")),
        pl.format("like {}", "like"),
        pl.format("prior {}%", (100 * pl.col("prior")).round_sig_figs(2)),
    ]
    return ranking.select(
        pl.nth(0, 1, 2, 3), evidence=pl.concat_str(evidence, separator="; ", ignore_nulls=True)
    )
