"""`byname standardize`: keys beside a table's names."""

from itertools import chain
from pathlib import Path

import click

from byname.cli.options import FILE
from byname.cli.output import Show, note, on_screen, output_options
from byname.cli.reading import ReadFile, reading_options
from byname.cli.spark import spark_option
from byname.nets.keyed import KEYED
from byname.nets.model import FIELDS
from byname.nets.standardize import keyed_methods, standardize
from byname.records.fields import MAIN_PARTS, split_field

# A screen has room for about this many.
SCREEN_COLUMNS = 11


@click.command("standardize")
@click.argument("file", type=FILE)
@click.option(
    "--method",
    "methods",
    multiple=True,
    default=["regional"],
    show_default=True,
    metavar="M,M",
    help=f"Any of {', '.join(KEYED)}, or a union such as regional+orig.",
)
@click.option("--region", help="Standardize everyone in this region, whatever their places say.")
@spark_option
@reading_options
@output_options
def standardize_command(
    file: Path, methods: tuple[str, ...], region: str | None, read_file: ReadFile, show: Show
) -> None:
    """Add the columns given_M and surname_M to FILE, with each method's keys.

    \b
    byname standardize census.csv --method regional,soundex -o keyed.csv
    """
    wanted = tuple(f"{field}_{method.name}" for method in keyed_methods(methods) for field in FIELDS)
    records = read_file(file)
    table = standardize(records, method=methods, region=region)
    added = table.columns[records.table.width :]
    for given in added:
        if not given.endswith(wanted):
            note(
                f'{file}: it has a column "{given.rpartition("_")[0]}" already, so the new keys are in "{given}".'
            )
    if on_screen(show) and table.width > SCREEN_COLUMNS:
        # The last columns would find no room, so the names and their keys come first.
        named = (headers for field, headers in records.columns.items() if split_field(field)[1] in MAIN_PARTS)
        first = list(dict.fromkeys([*chain(*named), *added]))
        table = table.select(*map(table.get_column, dict.fromkeys([*first, *table.columns])))
    show(table)


# Keys need no ids, so a table that repeats them is as good as any.
for _option in standardize_command.params:
    if _option.name == "reading_column":
        _option.callback = lambda _context, _option, columns: ("id=", *columns)
