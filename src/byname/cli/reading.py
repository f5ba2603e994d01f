"""The options that say how to read a file, the same on every command."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from byname.cli.output import note
from byname.errors import BynameError
from byname.records import Records, read

ReadFile = Callable[[Path], Records]


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command receives `read_file`, which applies them and prints the notes."""

    @click.option(
        "--column",
        "reading_columns",
        multiple=True,
        metavar="FIELD=HEADER",
        help='Say which column holds a field, by header or position: given="First & Middle", surname=3.',
    )
    @click.option("--skip", "reading_skip", type=click.IntRange(min=0), help="Skip this many lines at the top.")
    @click.option(
        "--set",
        "reading_values",
        multiple=True,
        metavar="FIELD=VALUE",
        help="Give a value to every row that has none: event_year=1861.",
    )
    @click.option(
        "--fill",
        "reading_fill",
        multiple=True,
        metavar="COLUMN",
        help='Fill the blank and "ditto" cells of a column from the row above.',
    )
    @click.option("--sheet", "reading_sheet", metavar="NAME", help="The sheet of a workbook, by name or number.")
    @functools.wraps(command)
    def with_reading(*arguments: Any, **options: Any) -> Any:
        chosen = {
            "columns": _assignments("--column", options.pop("reading_columns")),
            "values": {
                field: values[-1] for field, values in _assignments("--set", options.pop("reading_values")).items()
            },
            **{option: options.pop(f"reading_{option}") for option in ("skip", "fill", "sheet")},
        }

        def read_file(path: Path) -> Records:
            records = read(path, **chosen)
            for text in records.notes:
                note(text)
            return records

        return command(*arguments, read_file=read_file, **options)

    return with_reading


def _assignments(option: str, texts: Sequence[str]) -> dict[str, list[str]]:
    assigned: dict[str, list[str]] = {}
    for text in texts:
        field, equals, value = text.partition("=")
        if not equals:
            example = 'surname="Last Name"' if option == "--column" else "event_year=1861"
            raise BynameError(f'{option} {text}: the "=" is missing. Write it like {option} {example}.')
        assigned.setdefault(field.strip(), []).append(value)
    return assigned
