"""The `byname` command. Each command's module is imported only when it runs, to start quickly."""

import atexit
import gc
import glob
import importlib
import io
import os
import re
import signal
import sys
from collections.abc import Mapping
from typing import Any

import click

from byname.cli.guard import guarded
from byname.errors import BynameError, printable_lines

COMMANDS = {
    "search": "search",
    "link": "link",
    "dedupe": "link",
    "reconstitute": "reconstitute",
    "merge": "merge",
    "serve": "serve",
    "variants": "variants",
    "nickname": "nickname",
    "compare": "variants",
    "standardize": "standardize",
    "parse": "parse",
    "read": "read",
    "index": "search",
    "catalog": "catalog",
    "evaluate": "evaluate",
    "train": "train",
}
# It has an extension or a folder.
_LIKE_A_FILE = re.compile(r"\.(?:\w{2,7}|\*)$|\S[\\/][^\\/]+$")


class LazyGroup(click.Group):
    """`modules` gives each command's module in this package, which defines it as `<command>_command`."""

    def __init__(self, *arguments: Any, modules: Mapping[str, str], **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.modules = modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*self.commands, *self.modules]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in self.modules:
            module = importlib.import_module(f"byname.cli.{self.modules[cmd_name]}")
            command = getattr(module, f"{cmd_name}_command")
        elif (command := super().get_command(ctx, cmd_name)) is None:
            return None
        # Click would cut the first sentence off at the edge of the screen.
        command.short_help = command.get_short_help_str(limit=sys.maxsize)
        return guarded(command)


class _Commands(LazyGroup):
    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except BynameError as error:
            click.echo(error, err=True)
        except MemoryError:
            click.echo("The job does not fit in memory. Split the input, or use a larger machine.", err=True)
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            click.echo(
                printable_lines(f"{where}{error.strerror or error}. Check the path and the disk."), err=True
            )
        sys.exit(1)


@click.group(cls=_Commands, modules=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="byname")
def cli() -> None:
    """Find the same person in historical records, however the name was written."""


def with_files_expanded(arguments: list[str]) -> list[str]:
    """Windows's shells leave *.ged to the program. Click would expand every argument, even the query Bar*."""
    expanded = []
    for argument in arguments:
        path = os.path.expanduser(argument) if argument[:2] in ("~/", "~\\") else argument  # noqa: PTH111
        matches = sorted(glob.glob(path, recursive=True)) if _LIKE_A_FILE.search(path) else []  # noqa: PTH207
        expanded += list(filter(os.path.isfile, matches)) or [path]
    return expanded


def main() -> None:
    """Run the command line."""
    # The matrices here are small: idle BLAS threads would only take the cores from Polars.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and word lists make many objects that last. Looking through them for cycles only costs time.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # Ending like Ctrl-C removes the draft of a half-written file.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    if any(re.search("[\ud800-\udfff]", argument) for argument in sys.argv):
        sys.exit("The command line is not valid text. Set the terminal to UTF-8, or put the names in a file.")
    cli(with_files_expanded(sys.argv[1:]) if sys.platform == "win32" else None, prog_name="byname")
