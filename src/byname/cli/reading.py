"""The options that say how to read a file, the same on every command, and the decisions that go with it."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from byname.cli.guard import input_files
from byname.cli.output import note
from byname.errors import BynameError
from byname.records import Records, read
from byname.records.mapping import Column, NoSuchColumnError
from byname.records.settings import overridden, settings_for

if TYPE_CHECKING:
    from byname.linkage.decisions import DecisionFiles

ReadFile = Callable[[Path], Records]

_OPTIONS = {
    "column": ("FIELD=HEADER", 'The column of a field, by header or position: given="First", surname=3.'),
    "skip": ("LINES", "Skip this many lines at the top."),
    "set": (
        "FIELD=VALUE",
        "Give a value to every row that has none: event_year=1861. Any reading option can start with the "
        "one file that it is for: 1861.csv:event_year=1861.",
    ),
    "fill": ("COLUMN", 'Fill the blank and "ditto" cells of a column from the row above.'),
    "roles": (
        "ROLES",
        "The people to take from each entry: all, or such as father,mother. [default: principals]",
    ),
    "sheet": ("NAME", "The sheet of a workbook, by name or number, or all."),
    "encoding": ("NAME", "The encoding of a text file, where it cannot be told: cp850."),
    "settings": ("FILE", "A TOML file that keeps these options for a set of files."),
}
# These are given all that is known, where the others compare or extend one table.
_READ_EVERY_SHEET = ("search", "index", "reconstitute")
_FOR_ONE_FILE = re.compile(r"([^=]+\.[A-Za-z]{2,7}):(.+)")


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reading options. The command receives `read_file`, which applies them and prints the notes."""

    @functools.wraps(command)
    def with_reading(*arguments: Any, **options: Any) -> Any:
        typed: dict[str, Sequence[str]] = {option: options.pop(f"reading_{option}") for option in _OPTIONS}
        files, every_sheet = input_files(), click.get_current_context().command.name in _READ_EVERY_SHEET
        for option, texts in typed.items():
            for found in filter(None, map(_FOR_ONE_FILE.fullmatch, texts)):
                if not any(_is_named(file, found[1]) for file in files):
                    raise BynameError(f"--{option} {found[0]}: {found[1]} is not read here. Check its name.")

        if len({text for text in typed["sheet"] if not _FOR_ONE_FILE.fullmatch(text)}) > 1:
            raise BynameError(
                "--sheet is given twice. Say which file each is for, as in --sheet a.xlsx:North. "
                "To link two sheets of one workbook, give a copy of it as the second file."
            )

        def read_file(path: Path) -> Records:
            chosen = {option: list(applying(texts, Path(path))) for option, texts in typed.items()}
            records = _read(path, chosen, among_several=len(files) > 1, every_sheet=every_sheet)
            for text in records.notes:
                note(text)
            return records

        return command(*arguments, read_file=read_file, **options)

    for option, (metavar, text) in reversed(_OPTIONS.items()):
        click.option(f"--{option}", f"reading_{option}", multiple=True, metavar=metavar, help=text)(
            with_reading
        )
    return with_reading


def _is_named(file: Path, name: str) -> bool:
    return name == file.name or Path(name) == file


def applying(texts: Sequence[str], file: Path) -> Iterable[str]:
    """The values of an option that are for every file, then those for this one."""
    prefixed = [_FOR_ONE_FILE.fullmatch(text) for text in texts]
    yield from (text for text, found in zip(texts, prefixed, strict=True) if not found)
    yield from (found[2] for found in prefixed if found and _is_named(file, found[1]))


def settings_files(files: Sequence[Path]) -> list[Path]:
    """The settings files with which the running command reads these `files`."""
    typed = click.get_current_context().params["reading_settings"]
    return list(dict.fromkeys(Path(last) for file in files for last in [*applying(typed, file)][-1:]))


def _read(path: Path, chosen: dict[str, list[str]], *, among_several: bool, every_sheet: bool) -> Records:
    last = {option: texts[-1] if texts else None for option, texts in chosen.items()}
    if (skip := last["skip"]) and not skip.isdecimal():
        raise BynameError(f"--skip {skip}: this is not a number of lines. Give one such as 3.")
    typed = {
        "columns": assignments("--column", chosen["column"]),
        "values": {field: texts[-1] for field, texts in assignments("--set", chosen["set"]).items()},
        "skip": int(skip) if skip else None,
        "fill": chosen["fill"],
        **{option: last[option] for option in ("sheet", "roles", "encoding")},
    }
    options = overridden(settings_for(last["settings"], path) if last["settings"] else {}, typed)
    # Options that describe one table may be wrong for the other sheets.
    if every_sheet and not any(options.get(option) for option in ("columns", "values", "skip", "fill")):
        options.setdefault("sheet", "all")
    while True:
        try:
            return read(path, **options)
        except NoSuchColumnError as error:
            if not among_several:
                raise
            # The option may be meant for another of the files.
            note(f'{path}: there is no column "{error.column}", so it is read without that option.')
            options["fill"] = _without(error.column, options.get("fill", []))
            options["columns"] = {
                field: kept
                for field, named in options["columns"].items()
                if (kept := _without(error.column, named))
            }


def _without(column: Column, named: Column | list[Column]) -> list[Column]:
    return [one for one in (named if isinstance(named, list) else [named]) if one != column]


def assignments(option: str, texts: Sequence[str]) -> dict[str, list[str]]:
    assigned: dict[str, list[str]] = {}
    for text in texts:
        field, equals, value = text.partition("=")
        if not equals:
            example = 'surname="Last Name"' if option == "--column" else "event_year=1861"
            raise BynameError(f'{option} {text}: the "=" is missing. Write it like {option} {example}.')
        assigned.setdefault(field.strip(), []).append(value)
    return assigned


def decisions_for(named: Path | None, files: Sequence[Path]) -> "Path | DecisionFiles | None":
    """The file that was named; or else those beside the `files`, and the page's, if there are any."""
    from byname.linkage.decisions import decisions_on

    if named:
        return named
    found = decisions_on(files)
    if found.own:
        note(f"Following the decisions in {' and '.join(map(str, found.own))}.")
    return found if found.own or found.elsewhere else None
