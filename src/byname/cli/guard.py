"""One guard, before any command starts, for every option that writes a file.

An option of the type `Output` is guarded. `--force` lets it replace an earlier result, but never an input, another
output of the same run, the user's catalog or decisions, or a file that is plainly something else.
"""

import copy
import functools
import os
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from byname.errors import BynameError
from byname.files import DECISIONS, check_target


class Output(click.Path):
    """A file to write, for an option whose extension gives the format.

    Where any name will do, `kind` says what is written, and `recognizes` tells whether a file is of that kind.
    Only such a file is replaced, and it may be an input too: an index grows, and a model is adapted.
    """

    def __init__(self, kind: str | None = None, recognizes: Callable[[Path], bool] | None = None) -> None:
        super().__init__(path_type=Path, readable=False)
        self.kind, self.recognizes = kind, recognizes


OUTPUT = Output()


def is_numpy_archive(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return all(name.endswith(".npy") for name in archive.namelist())


def forced() -> bool:
    """Whether the running command has --force, which covers every file that it writes."""
    return bool(click.get_current_context().params.get("force"))


def guarded(command: click.Command) -> click.Command:
    """The command, checking its outputs before it does any work."""
    if (work := command.callback) is None or not any(isinstance(one.type, Output) for one in command.params):
        return command

    @functools.wraps(work)
    def checked(*arguments: Any, **options: Any) -> Any:
        _check(click.get_current_context())
        return work(*arguments, **options)

    command = copy.copy(command)
    command.callback = checked
    return command


def _is_same(one: Path, other: Path) -> bool:
    """Also through links, and where the file system ignores the letter case."""
    return one.samefile(other) if all(map(os.path.exists, (one, other))) else one.resolve() == other.resolve()


def input_files() -> list[Path]:
    """The input files on the command line."""
    context, files = click.get_current_context(), []
    for parameter in context.command.params:
        names_files = isinstance(parameter.type, click.Path) or isinstance(parameter, click.Argument)
        if names_files and not isinstance(parameter.type, Output):
            value = context.params.get(parameter.name or "")
            files += [
                Path(str(one)) for one in (value if isinstance(value, tuple) else [value]) if _is_file(one)
            ]
    return files


def _is_file(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Path)
    # `search` takes its files as plain arguments, after a name, which may be too long for `Path.is_file`.
    return bool(re.search(r"\.[A-Za-z]{2,7}$", value)) or os.path.isfile(value)  # noqa: PTH113


def _check(context: click.Context) -> None:
    inputs = input_files()
    taken: dict[str, Path] = {}
    for parameter in context.command.params:
        if isinstance(parameter.type, Output) and (path := context.params.get(parameter.name or "")):
            if earlier := [option for option, other in taken.items() if _is_same(path, other)]:
                raise BynameError(
                    f"{earlier[0]} and {parameter.opts[0]} name the same file. Give each its own."
                )
            taken[parameter.opts[0]] = path
            _check_kept_names(path)
            _check_replaced(path, parameter.type, inputs)
            if path.is_file() and context.params.get("add") is False and not forced():
                raise BynameError(
                    f"{path}: the file exists already. Add to it with --add, or replace it with --force."
                )
            # Spark writes a folder, and checks it itself.
            if not context.params.get("master"):
                check_target(path, force=forced() or bool(context.params.get("add")))


def _check_kept_names(path: Path) -> None:
    from byname.catalog import fitted_path, own_path

    if DECISIONS in (path.name.lower(), path.resolve().name.lower()):
        raise BynameError(f"{path}: this name is kept for your decisions. Give the result another.")
    if _is_same(path, own_path()) or _is_same(path, fitted_path()):
        raise BynameError(f"{path}: this is your own catalog. Give the result another name.")


def _check_replaced(path: Path, output: Output, inputs: list[Path]) -> None:
    if not path.is_file() or (output.recognizes and output.recognizes(path)):
        return
    if any(_is_same(path, one) for one in inputs):
        raise BynameError(f"{path}: the result would replace its own input. Give it another name.")
    if output.recognizes and path.stat().st_size:
        raise BynameError(f"{path}: this file is not {output.kind}, so it is kept. Choose another name.")
