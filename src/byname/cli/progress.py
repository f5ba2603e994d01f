"""Telling the user what a long run is doing."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

# A short run says nothing. After that a terminal's line is rewritten often, and a log gets a line now and then.
SILENT_SECONDS, TERMINAL_SECONDS, LOG_SECONDS = 1.5, 0.1, 10.0
_WIDTH = 70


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
