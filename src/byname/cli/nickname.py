"""`byname nickname`: from a nickname to its full forms, and back."""

from pathlib import Path

import click

from byname.cli.options import FILE, from_option, names_from
from byname.cli.output import Show, output_options
from byname.nicknames import full_forms


@click.command("nickname")
@click.argument("names", nargs=-1, metavar="NAME...")
@from_option
@click.option("--language", default="en")
@click.option("--sex")
@click.option("--born", type=int)
@click.option("--catalog/--no-catalog", default=True)
@click.option("--top", type=click.IntRange(1), default=10)
@click.option("--model", type=FILE)
@output_options
def nickname_command(
    names: tuple[str, ...],
    names_file: Path | None,
    language: str,
    sex: str | None,
    born: int | None,
    catalog: bool,
    top: int,
    model: Path | None,
    show: Show,
) -> None:
    """Rank the full forms of a nickname."""
    show(
        full_forms(
            names_from(names, names_file),
            language=language,
            sex=sex,
            born=born,
            catalog=catalog,
            top=top,
            model=model,
        )
    )
