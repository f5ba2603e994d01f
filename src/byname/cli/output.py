"""Showing a result: a table on a terminal, CSV in a pipe, or the file that `-o` names."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import polars as pl
import polars.selectors as cs

from byname.cli.guard import OUTPUT
from byname.errors import BynameError, printable, printable_lines
from byname.files import short_names
from byname.pages import PAGES
from byname.records.writing import check_table_target, flattened, to_csv, write_table

Show = Callable[[pl.DataFrame], None]

# Nobody reads more on a screen, and laying out a row takes a millisecond.
TERMINAL_ROWS = 500
TERMINAL_CELL_CHARACTERS = 200
# A column that must be narrower than this cannot be read, so others are left out instead.
NARROWEST = 12
# A short run says nothing. After that a terminal's line is rewritten often, and a log gets a line now and then.
SILENT_SECONDS, TERMINAL_SECONDS, LOG_SECONDS = 1.5, 0.1, 10.0
_WIDTH = 70


def note(text: str) -> None:
    """Tell the user something that is no part of the result."""
    click.echo(printable_lines(text), err=True)


def output_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `-o` and `--force`. The command receives `show`, which takes the result frame."""

    @click.option(
        "-o", "--output", type=OUTPUT, help="Write a file: .csv, .tsv, .xlsx, .ods, .dta, .parquet, .jsonl."
    )
    @click.option("--force", is_flag=True, help="Replace the output file if it exists.")
    @functools.wraps(command)
    def with_output(*arguments: Any, output: Path | None, force: bool, **options: Any) -> Any:
        if output is None:
            return command(*arguments, show=print_table, **options)
        check_table_target(output, force=force)
        return command(*arguments, show=functools.partial(write_table, path=output, force=force), **options)

    return with_output


def check_page(page: Path | None) -> None:
    """Refuse a --report whose name a browser would not open."""
    if page and page.suffix.lower() not in PAGES:
        raise BynameError(f"{page}: the report is a web page. End its name in .html.")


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


def on_screen(show: Show = print_table) -> bool:
    """Whether a person will read the result in a terminal, which has room for few columns."""
    return show is print_table and sys.stdout is not None and sys.stdout.isatty()


def _draw(frame: pl.DataFrame) -> None:
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.padding import Padding
    from rich.table import Table
    from rich.text import Text

    shown, console = _with_file_names(flattened(frame.head(TERMINAL_ROWS))), Console()
    # Reasons are too long for a column, so each goes under its row.
    reasons = shown.drop_in_place("why").to_list() if "why" in shown.columns else []
    cells = {column.name: [printable(column.name), *map(_shortened, column)] for column in shown}
    wanted = {name: max(map(cell_len, column)) for name, column in cells.items()}
    widths = _widths(wanted, {name for name in wanted if not shown[name].count()}, console.width)
    headers, *rows = zip(*(cells[name] for name in widths), strict=True)

    def table_of(part: list[tuple[str, ...]], *, headed: bool) -> Table:
        table = Table(box=box.SIMPLE_HEAD, show_header=headed, show_edge=False, padding=0)
        for header, (name, width) in zip(headers, widths.items(), strict=True):
            is_number = shown[name].dtype.is_numeric()
            table.add_column(
                Text(header), width=width, justify="right" if is_number else "left", overflow="fold"
            )
        for row in part:
            table.add_row(*map(Text, row))
        return table

    if any(reasons):
        for at, reason in enumerate(reasons):
            console.print(table_of([rows[at]], headed=at == 0))
            console.print(Padding(Text(printable_lines(reason or ""), "dim"), (0, 0, 1, 4), expand=False))
    else:
        console.print(table_of(rows, headed=True))
    if left_out := len(wanted) - len(widths):
        note(f"The screen has no room for {left_out:,} of the columns. A pipe, or -o FILE.csv, gets all.")
    if frame.height > shown.height:
        note(f"These are the first {shown.height} of {frame.height:,} rows. Add -o FILE.csv to get them all.")


def _with_file_names(frame: pl.DataFrame) -> pl.DataFrame:
    sources = frame.select(
        cs.by_name("source", "left_source", "right_source", require_all=False) & cs.string()
    )
    names = short_names(source for column in sources for source in column.drop_nulls())
    return frame.with_columns(column.replace(names) for column in sources)


def _widths(wanted: dict[str, int], empty: set[str], screen: int) -> dict[str, int]:
    """The widths of the columns that fit, with the widest narrowed. Empty ones go first, and then the last."""

    def fits(most: int) -> bool:
        return sum(min(width, most) + 1 for width in wanted.values()) <= screen + 1

    for name in sorted(list(wanted)[:0:-1], key=empty.__contains__, reverse=True):
        if not fits(NARROWEST):
            wanted = {other: width for other, width in wanted.items() if other != name}
    limit = next(filter(fits, range(max(wanted.values()), 0, -1)), 1)
    return {name: min(width, limit) for name, width in wanted.items()}


def _shortened(cell: object) -> str:
    if isinstance(cell, float):
        return (
            f"{cell:.1e}" if 0 < abs(cell) < 0.0005 else f"{cell:,.3f}" if abs(cell) < 100 else f"{cell:.1f}"
        )
    text = "" if cell is None else printable(str(cell))
    return text if len(text) <= TERMINAL_CELL_CHARACTERS else text[:TERMINAL_CELL_CHARACTERS] + "…"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    terminal, shown = sys.stderr.isatty(), False
    due = time.monotonic() + (SILENT_SECONDS if terminal else LOG_SECONDS)

    def show(step: str) -> None:
        nonlocal due, shown
        if time.monotonic() >= due:
            due, shown = time.monotonic() + (TERMINAL_SECONDS if terminal else LOG_SECONDS), True
            click.echo(f"\r{step:<{_WIDTH}}" if terminal else step, err=True, nl=not terminal)

    try:
        yield show
    finally:
        if terminal and shown:
            click.echo(f"\r{'':<{_WIDTH}}\r", err=True, nl=False)
