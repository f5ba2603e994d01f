"""Taking another catalog into the user's own: a list of pairs, a list of groups, or a table."""

import csv
import io
import re
from collections.abc import Iterator
from operator import itemgetter
from pathlib import Path

import polars as pl

from byname.catalog import cultures, own
from byname.catalog.shipped import FITTED, LEARNED, WRITTEN
from byname.catalog.table import load
from byname.errors import BynameError
from byname.files import PathLike

Line = tuple[int, list[str]]
_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".jsonl")
# The headings under which lists give the two names. Of two names, a plain "name" is the one left unsaid.
_FORM = re.compile(r"(?:name_)?(?:variant|form|nick_?name|alias|spelling|diminutive|short_(?:form|name))s?")
_STANDARD = re.compile(r"(?:standard|canonical|full|formal)(?:_(?:form|name))?")
_NAME = re.compile(r"(?:given_|first_|last_|sur)?name")
# A header may stand below this many lines of title.
_TITLE_LINES = 5
# Up to this share of long lines are slips in a list of pairs, and must not turn every pair round.
_SLIPS = 0.2
_NUMBER = re.compile(r"[\d.,]*")


def import_list(
    source: PathLike,
    *,
    field: str | None = None,
    groups: bool | None = None,
    region: str | None = None,
    path: PathLike | None = None,
) -> int:
    """Add the names in the file `source` to the user's catalog, all or none. Returns how many are new.

    A line is a name and its standard, or with `groups`, a standard and all its forms. Left unsaid, a file
    is one of groups if many lines have over two names. Counts beside the names are ignored. Under a header
    with `name` and `standard`, the catalog's other columns are read too. Of an exported table, the shipped
    entries are passed over unless they were changed.
    """
    file = Path(source)
    lines = [(number, cells) for number, cells in _lines(file) if any(cells) and not cells[0].startswith("#")]
    header, lines = _header(lines, file)
    if not lines:
        raise BynameError(f"{file}: the file lists no names. Give a name and its standard on each line.")
    if field is None and "field" not in header:
        raise BynameError(f"{file}: the list does not say what its names are. Add --field given or surname.")
    where = cultures.region_named(region) if region else ""
    blank = own.Entry("", "", field or "", region=where, source=file.name)
    entries, lines = [], _unless_shipped(lines, header, path)
    for number, entry in _rows(lines, header, blank) if header else _listed(lines, groups, blank, file):
        if problem := own.fault(entry):
            raise BynameError(f"{file}, line {number}: {problem}.")
        entries.append(entry)
    return own.append(entries, path)


def _columns(cells: list[str]) -> list[str]:
    """The catalog's names for these headings."""
    from byname.records.layout import column_key

    keys = list(map(column_key, cells))
    plain = "standard" if any(map(_FORM.fullmatch, keys)) else "name"
    plain = "" if plain == "standard" and any(map(_STANDARD.fullmatch, keys)) else plain
    meanings = ((_FORM, "name"), (_STANDARD, "standard"), (_NAME, plain))
    return [next((column for words, column in meanings if words.fullmatch(key)), key) for key in keys]


def _header(lines: list[Line], file: Path) -> tuple[list[str], list[Line]]:
    """The columns, if a line names them, and the lines of names."""
    from byname.records.headers import names_someone

    for at, (number, cells) in enumerate(lines[: _TITLE_LINES + 1]):
        if {"name", "standard"} <= set(columns := _columns(cells)):
            return columns, lines[at + 1 :]
        if sum(map(names_someone, cells)) > 1 or {"name", "standard", "id"} & set(columns):
            raise BynameError(
                f"{file}, line {number}: these headings do not say which name is whose form. Head two columns "
                "name and standard or, to learn from records, use `byname catalog learn`."
            )
    return [], lines


def _lines(file: Path) -> Iterator[Line]:
    from byname.records import read_table
    from byname.records.text import read_text

    if file.suffix.lower() in _TABLES:
        table = read_table(file)
        for number, row in enumerate([table.columns, *table.iter_rows()], 1):
            yield number, [(cell or "").strip() for cell in row]
        return
    # A comment's own commas say nothing about the separator.
    text = re.sub(r"(?m)^(?:#|sep=).*", "", read_text(file))
    separator = max("\t,;", key=lambda mark: sum(mark in line for line in text.splitlines()))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator if separator in text else " ")
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise BynameError(f"{file}, line {reader.line_num}: {error}. Look for an unclosed quote.") from None


def _unless_shipped(lines: list[Line], header: list[str], path: PathLike | None) -> list[Line]:
    """As the user's own, a shipped entry would count as certain, and outlive its correction in a later release."""
    told = ("name", "standard", "field", "source")
    if not set(told) <= set(header):
        return lines
    held = set(
        load(path).table.filter(pl.col("source").is_in([WRITTEN, LEARNED, FITTED])).select(told).iter_rows()
    )
    fact = itemgetter(*map(header.index, told))
    return [(number, cells) for number, cells in lines if len(cells) < len(header) or fact(cells) not in held]


def _rows(lines: list[Line], header: list[str], blank: own.Entry) -> Iterator[tuple[int, own.Entry]]:
    for number, cells in lines:
        row = {column: cell for column, cell in zip(header, cells, strict=False) if cell}
        if row.get("kind") == "standard":
            del row["kind"]
        yield number, blank._replace(**{column: row[column] for column in blank._fields if column in row})


def _listed(
    lines: list[Line], groups: bool | None, blank: own.Entry, file: Path
) -> Iterator[tuple[int, own.Entry]]:
    from byname.records.layout import counted

    named = [(number, [cell for cell in cells if not _NUMBER.fullmatch(cell)]) for number, cells in lines]
    if groups is None:
        groups = sum(len(names) > 2 for _, names in named) > _SLIPS * len(named)
    for number, names in named:
        if not names or not (groups or len(names) == 2):
            raise BynameError(
                f"{file}, line {number}: expected a name and its standard, found {counted(len(names), 'name')}. "
                "Mend the line, or add --groups if each line is a standard and its forms."
            )
        standard, *forms = names if groups else reversed(names)
        for name in forms or [standard]:
            yield number, blank._replace(name=name, standard=standard)
