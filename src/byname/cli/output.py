"""Showing a result: a table on a terminal, CSV in a pipe, or the file that `-o` names."""

import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import polars as pl

from byname.cli.options import FILE
from byname.errors import BynameError
from byname.records.writing import check_table_target, flattened, to_csv, write_table

Show = Callable[[pl.DataFrame], None]

# Nobody reads more on a screen, and laying out a row takes a millisecond.
TERMINAL_ROWS = 500
TERMINAL_CELL_CHARACTERS = 200
# Control codes, and the marks that reverse the direction of the text after them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would obey."""
    return _CONTROLS.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def note(text: str) -> None:
    """Tell the user something that is no part of the result."""
    click.echo("\n".join(map(printable, text.split("\n"))), err=True)


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `-o` and `--force`. The command receives `show`, which takes the result frame."""

    @click.option(
        "-o", "--output", type=FILE, help="Write a file: .csv, .tsv, .xlsx, .ods, .parquet, .jsonl."
    )
    @click.option("--force", is_flag=True, help="Replace the output file if it exists.")
    @functools.wraps(command)
    def with_output(*arguments: Any, output: Path | None, force: bool, **options: Any) -> Any:
        if output is None:
            return command(*arguments, show=print_table, **options)
        check_table_target(output, force=force)
        return command(*arguments, show=functools.partial(write_table, path=output, force=force), **options)

    return with_output


def print_table(frame: pl.DataFrame) -> None:
    """Print a table for a person or, in a pipe, for a program."""
    if sys.stdout is None:
        raise BynameError("There is no screen or pipe to print to. Add -o FILE.csv.")
    try:
        if sys.stdout.isatty():
            _draw(frame)
        else:
            sys.stdout.flush()
            sys.stdout.buffer.write(to_csv(frame))
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)


def _draw(frame: pl.DataFrame) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    shown = flattened(frame.head(TERMINAL_ROWS))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, dtype in shown.schema.items():
        table.add_column(
            Text(printable(name)), justify="right" if dtype.is_numeric() else "left", overflow="fold"
        )
    for row in shown.iter_rows():
        table.add_row(*(Text(_shortened(cell)) for cell in row))
    Console().print(table)
    if frame.height > shown.height:
        note(f"These are the first {shown.height} of {frame.height:,} rows. Add -o FILE.csv to get them all.")


def _shortened(cell: object) -> str:
    if isinstance(cell, float):
        return (
            f"{cell:.1e}" if 0 < abs(cell) < 0.0005 else f"{cell:,.3f}" if abs(cell) < 100 else f"{cell:.1f}"
        )
    text = "" if cell is None else printable(str(cell))
    return text if len(text) <= TERMINAL_CELL_CHARACTERS else text[:TERMINAL_CELL_CHARACTERS] + "…"
