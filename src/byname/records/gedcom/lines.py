"""The lines of a GEDCOM file as arrays: no object is made for a line, and no tree."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname.errors import BynameError
from byname.records.gedcom import tags
from byname.records.gedcom.limits import DEEPEST_LEVEL, LONGEST_LINE

TAG = pl.Enum(["", *sorted(tags.KNOWN)])
_CODES = {tag: code for code, tag in enumerate(TAG.categories)}

_REGULAR = r"^(?:0 @[^@\s]+@ |\d )[A-Z_][A-Z0-9_]*(?: |$)"
_LOOSE = r"^[\s\x00\x1a\u{feff}]*(?<level>[0-9]{1,9})\s*(?<xref>@[^@]*@)?\s*(?<tag>\w+)(?:\s(?<value>.*))?$"

Indices = NDArray[np.integer]


@dataclass(frozen=True)
class Lines:
    """The lines of people and families down to the second level, in the order of the file."""

    tag: NDArray[np.uint8]
    value: pl.Series
    """For a record's first line, its cross-reference."""
    depth: NDArray[np.uint8]
    """0 for a record, 1 for a fact, 2 for a fact's detail."""
    record: Indices
    """The number of the person or of the family, each counted from 0."""
    in_person: NDArray[np.bool_]
    parent: Indices
    """For a detail, the line of its fact."""

    def values(self, lines: Indices) -> pl.Series:
        stripped = self.value.gather(lines).str.strip_chars()
        return stripped.set(stripped == "", None)

    def _tagged(self, wanted: Iterable[str]) -> NDArray[np.bool_]:
        table = np.zeros(len(_CODES), dtype=bool)
        table[[_CODES[tag] for tag in wanted]] = True
        return table.take(self.tag)

    def xrefs(self, kind: str) -> pl.Series:
        """The cross-reference of each INDI or FAM record, with its @ signs."""
        return self.values(np.flatnonzero((self.depth == 0) & (self.tag == _CODES[kind])))

    def facts(self, kind: str, wanted: Iterable[str], details: Iterable[str] = ()) -> pl.DataFrame:
        """The wanted facts of INDI or FAM records, as row, line, tag, value, and the first of each detail."""
        is_kind = self.in_person if kind == "INDI" else ~self.in_person
        lines = np.flatnonzero(self._tagged(wanted) & (self.depth == 1) & is_kind)
        facts = self._frame(lines, lines)
        for tag in details:
            found = np.flatnonzero((self.tag == _CODES[tag]) & (self.depth == 2))
            parents, first = np.unique(self.parent[found], return_index=True)
            place = np.full(len(self.tag), -1, dtype=np.int32)
            place[parents] = first
            chosen = pl.Series(place[lines])
            facts = facts.with_columns(self.values(found).gather(chosen.set(chosen < 0, None)).alias(tag))
        return facts

    def details(self, fact: str, wanted: Iterable[str]) -> pl.DataFrame:
        """Every wanted detail of a person's `fact`, as row, line (the fact's), tag and value."""
        lines = np.flatnonzero(self._tagged(wanted) & (self.depth == 2) & self.in_person)
        lines = lines[self.tag[self.parent[lines]] == _CODES[fact]]
        return self._frame(lines, self.parent[lines])

    def _frame(self, lines: Indices, facts: Indices) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "row": self.record[lines].astype(np.uint32),
                "line": facts.astype(np.uint32),
                "tag": pl.Series(TAG.categories, dtype=TAG).gather(self.tag[lines]),
                "value": self.values(lines),
            }
        )


def parse_lines(text: pl.Series, notes: list[str]) -> Lines:
    """Parse a file's lines. Indentation, blank lines, skipped levels and stray text are tolerated."""
    _check_length(text)
    fields = (
        _regular(text, notes)
        .str.splitn(" ", 3)
        .struct.rename_fields(["level", "tag", "value"])
        .struct.unnest()
        .select(
            pl.col("level").cast(pl.UInt8),
            pl.col("tag").cast(TAG, strict=False).fill_null("").to_physical().cast(pl.UInt8),
            "value",
            xref="tag",
        )
    )
    level, tag = fields["level"].to_numpy(), fields["tag"].to_numpy(writable=True)
    starts = np.flatnonzero(level == 0)
    xref, kind = pl.col("xref"), pl.col("value").str.extract(r"^\S+", 0)
    has_xref = xref.str.starts_with("@")
    records = fields[starts].select(
        tag=pl.when(has_xref).then(kind).otherwise(xref).cast(TAG, strict=False).fill_null(""),
        xref=pl.when(has_xref).then(xref),
    )
    _check_frame(records["tag"], notes)
    tag[starts] = records["tag"].to_physical().to_numpy()
    is_person, is_family = tag[starts] == _CODES["INDI"], tag[starts] == _CODES["FAM"]

    # Lines before the first record belong to none: they take the place added in front.
    lengths = np.diff(starts, prepend=0, append=len(level))
    number = np.where(is_person, is_person.cumsum(), is_family.cumsum()).astype(np.int32) - 1
    depth = _depths(level)
    is_wanted = np.repeat(np.r_[False, is_person | is_family], lengths)
    kept = np.flatnonzero(is_wanted & ((depth < 2) | ((depth == 2) & (tag != 0))))
    depth = depth[kept]
    value = fields["value"].gather(kept)
    return Lines(
        tag=tag[kept],
        value=value.scatter(np.flatnonzero(depth == 0), records["xref"].filter(is_person | is_family)),
        depth=depth,
        record=np.repeat(np.r_[np.int32(0), number], lengths)[kept],
        in_person=np.repeat(np.r_[False, is_person], lengths)[kept],
        parent=np.maximum.accumulate(np.where(depth < 2, np.arange(len(kept), dtype=np.int32), 0)),
    )


def _depths(level: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """The levels, with a 3 directly under a 1 counted as the 2 that it should have been."""
    skips = np.flatnonzero((level[1:] > 2) & (level[:-1] == 1)) + 1
    depth = level.copy()
    for line in skips:
        skipped = level[line]
        while line < len(level) and level[line] >= skipped:
            depth[line] -= skipped - 2
            line += 1
    return depth


def _check_length(text: pl.Series) -> None:
    for line in text.filter(text.str.len_bytes() > LONGEST_LINE).head(1):
        raise BynameError(
            f"the line that begins {line[:30]!r} is longer than the limit of {LONGEST_LINE:,} bytes. "
            "Shorten or remove it."
        )


def _regular(text: pl.Series, notes: list[str]) -> pl.Series:
    """The lines, each as "level tag value" or "0 @xref@ tag"; those that are no GEDCOM are left out."""
    text = text.filter(text.str.len_bytes() > 0)
    odd = (~text.str.contains(_REGULAR)).arg_true()
    if odd.is_empty():
        return text
    written = text.gather(odd).str.strip_chars(" \t\x00\x1a\ufeff")
    level, tag = pl.col("level").cast(pl.Int64), pl.col("tag").str.to_uppercase()
    parts = written.str.extract_groups(_LOOSE).struct.unnest()
    if parts.select(
        ((level > DEEPEST_LEVEL) & (level.diff() == 1) & (level.shift(2) == level - 2)).any()
    ).item():
        raise BynameError(
            f"lines are nested deeper than the limit of {DEEPEST_LEVEL} levels. Export it again."
        )
    # A note's second line may begin "2 children", so a word in lower case must be a tag that we know.
    is_tag = pl.col("tag").str.contains("^[A-Z_][A-Z0-9_]*$|^_") | tag.is_in(tags.KNOWN)
    xref = pl.when(level == 0).then(pl.col("xref").str.replace_all(r"\s", "_"))
    mended = parts.select(
        pl.when(is_tag & (level <= DEEPEST_LEVEL)).then(
            pl.concat_str(level, xref, tag, "value", separator=" ", ignore_nulls=True)
        )
    ).to_series()
    stray = written.filter(mended.is_null() & (written != ""))
    if len(stray):
        notes.append(f"Lines passed over as no GEDCOM: {len(stray):,}, the first {stray[0][:40]!r}.")
    return text.scatter(odd, mended).drop_nulls()


def _check_frame(records: pl.Series, notes: list[str]) -> None:
    if not records.is_in(["HEAD", "INDI"]).any():
        raise BynameError('this is not GEDCOM: no line says "0 HEAD". Export the tree as GEDCOM.')
    if records[-1] != "TRLR":
        notes.append(
            'The file does not end with "0 TRLR", so it may have been cut short: '
            "its last record may be incomplete, and others missing."
        )
