"""`byname parse`: how names are split. It stands alone so as to start without NumPy and the readers."""

from pathlib import Path

import click
import polars as pl

from byname.cli.options import field_option, from_option, names_from
from byname.cli.output import Show, output_options
from byname.names import parse, parse_name

_PIECE_COLUMNS = ["name", "owner", "field", "role", "written", "text", "position"]


@click.command("parse")
@click.argument("names", nargs=-1, metavar="NAME...")
@from_option
@field_option
@click.option("--region", help="The region or place of the records, whose customs settle an unclear order.")
@click.option("--pieces", is_flag=True, help="Show each piece with its role, one a row.")
@output_options
def parse_command(
    names: tuple[str, ...],
    names_file: Path | None,
    field: str | None,
    region: str | None,
    pieces: bool,
    show: Show,
) -> None:
    """Split names into given names and surnames.

    \b
    byname parse "Mrs. Mary Smith (née Turner)" "Berg, Jan van der"
    """
    texts = names_from(names, names_file)
    show(_pieces(texts, field, region) if pieces else parse(texts, field=field, region=region))


def _pieces(texts: list[str], field: str | None, region: str | None) -> pl.DataFrame:
    rows = []
    for text in texts:
        name = parse_name(text, field=field, region=region)
        for owner, person in [("self", name), *name.relatives]:
            rows += [(text, owner, *piece) for piece in person.pieces]
    return pl.DataFrame(rows, schema=_PIECE_COLUMNS, orient="row")
