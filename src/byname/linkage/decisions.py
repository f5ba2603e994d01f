"""The user's own verdicts on pairs of records, in a table that any spreadsheet opens."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from byname.errors import BynameError
from byname.files import DECISIONS, PathLike, check_target, file_name, locked
from byname.linkage.pool import Pool
from byname.nets.ranges import Ids, distinct, pack, unpack
from byname.records import write_table
from byname.records.layout import counted
from byname.records.tables import label_of, text_table

FORMAT = 1
SAME, DIFFERENT, UNDECIDED = "same", "different", "undecided"
PAIR = ("left_source", "left_id", "right_source", "right_id")
COLUMNS = (*PAIR, "decision", "left_name", "right_name", "when", "format")
_WORDS = {
    **dict.fromkeys((SAME, "yes", "y", "true", "1", "match"), SAME),
    **dict.fromkeys((DIFFERENT, "not the same", "not same", "no", "n", "false", "0"), DIFFERENT),
    **dict.fromkeys((UNDECIDED, "undo", "unsure", "?", ""), UNDECIDED),
}


class Person(NamedTuple):
    """A record. Its name, if given, guards against an id that has since passed to someone else."""

    source: str
    id: str
    name: str | None = None


def decisions_beside(files: Sequence[PathLike]) -> Path:
    """Where the decisions on these files are kept by default: in the folder of any that has some, or the first's."""
    paths = [Path(file).parent / DECISIONS for file in files] or [Path(DECISIONS)]
    return next((path for path in sorted(paths) if path.is_file()), paths[0])


def _table(source: Any) -> tuple[pl.DataFrame, str]:
    """The table as it is, and what to call it in a message."""
    label = label_of(source, "decisions")
    if isinstance(source, list) and all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in source):
        source = {"left_id": [str(a) for a, _ in source], "right_id": [str(b) for _, b in source]}
    table = text_table(source, label, COLUMNS)
    if not {"left_id", "right_id"} <= set(table.columns):
        raise BynameError(
            f"{label}: these are not pairs of records. Found: {', '.join(table.columns)}. "
            "Name the columns left_id and right_id."
        )
    # A row without a pair, such as a spreadsheet's totals, has no format.
    version = pl.col("format").cast(pl.Float64, strict=False).fill_nan(None)
    if "format" in table.columns and len(table.drop_nulls(PAIR[1::2]).filter(version > FORMAT)):
        raise BynameError(f"{label}: these decisions are from a newer byname. Upgrade byname.")
    return table, label


def read_decisions(source: Any) -> pl.DataFrame:
    """`COLUMNS` for each row of a file or frame, oldest first. Without a `decision` column, all are the same."""
    table, label = _table(source)
    typed = pl.col("decision") if "decision" in table.columns else pl.lit(SAME)
    table = table.with_columns(
        *(
            pl.lit(None, pl.String).alias(name)
            for name in COLUMNS
            if name not in (*table.columns, "decision")
        ),
        decision=typed.fill_null("").str.to_lowercase(),
    )
    if len(strange := table["decision"].filter(~table["decision"].is_in(list(_WORDS)))):
        raise BynameError(f'{label}: "{strange[0]}" is no decision. Write {SAME} or {DIFFERENT}.')
    return table.with_columns(pl.col("decision").replace(_WORDS)).select(COLUMNS).drop_nulls(PAIR[1::2])


def decide(
    path: PathLike, left: Person | tuple[str, ...], right: Person | tuple[str, ...], decision: str
) -> None:
    """Add "same", "different" or "undecided" for two records `(source, id)`. It is on disk when this returns.

    Earlier rows stay, with any columns of the user's own. A pair's last row holds.
    """
    if (word := _WORDS.get(decision.strip().lower())) is None:
        raise BynameError(f'"{decision}" is no decision. Give {SAME}, {DIFFERENT} or {UNDECIDED}.')
    one, other = Person(*left), Person(*right)
    when = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    cells = (*map(str, (*one[:2], *other[:2])), word, one.name, other.name, when, str(FORMAT))
    rows = pl.DataFrame([cells], dict.fromkeys(COLUMNS, pl.String), orient="row")
    check_target(path, force=True)
    with locked(path):
        if Path(path).exists() and Path(path).stat().st_size:
            earlier = _table(path)[0]
            if "decision" not in earlier.columns:
                earlier = earlier.with_columns(decision=pl.lit(SAME))
            rows = pl.concat([earlier, rows], how="diagonal")
        write_table(rows, path, force=True)


class Verdicts(NamedTuple):
    """Decisions as sorted, packed pairs of places in two pools."""

    same: Ids
    different: Ids
    notes: list[str]

    def decided(self) -> Ids:
        return distinct(np.concatenate([self.same, self.different]))

    def mirrored(self) -> "Verdicts":
        same, different = (np.sort(pack(*unpack(pairs)[::-1])) for pairs in self[:2])
        return Verdicts(same, different, self.notes)


def _located(decisions: pl.DataFrame, side: str, people: pl.DataFrame) -> pl.DataFrame:
    """`row, place, stale` for the decisions whose record on this `side` is among the people."""
    sources = people["source"].unique().to_list()
    names = [file_name(source) for source in sources]
    # A file may be named from another folder than when the decision was made.
    meant = {
        typed: sources[names.index(name)]
        for typed in decisions[f"{side}_source"].drop_nulls().unique()
        if typed not in sources and names.count(name := file_name(typed)) == 1
    }
    asked = decisions.select("row", id=f"{side}_id", typed=pl.col(f"{side}_source"), was=f"{side}_name")
    found = asked.join(people, on="id").filter(
        (pl.col("typed").replace(meant) == pl.col("source")).fill_null(True)
    )
    was, now = (pl.col(name).str.to_lowercase().str.replace_all(r"\W", "") for name in ("was", "name"))
    return found.filter(pl.col("row").is_unique()).select("row", "place", stale=(was != now).fill_null(False))


def verdicts_on(left: Pool, right: Pool, *, known: Any = None, decisions: Any = None) -> Verdicts:
    """What the `known` pairs, and then the `decisions`, say of these records. The rest is for other files."""
    people = [
        pool.records.people.select("id", "source", "name", place=pl.Series(pool.places()))
        for pool in ((left,) if left is right else (left, right))
    ]
    return verdicts_among(people[0], people[-1], known=known, decisions=decisions)


def verdicts_among(left: pl.DataFrame, right: pl.DataFrame, *, known: Any, decisions: Any) -> Verdicts:
    """`verdicts_on` for records as `id, source, name, place`."""
    tables = [read_decisions(table) for table in (known, decisions) if table is not None]
    if not tables:
        return Verdicts(np.zeros(0, np.int64), np.zeros(0, np.int64), [])
    rows = pl.concat(tables).with_row_index("row")
    found = _located(rows, "left", left).join(_located(rows, "right", right), on="row")
    rest = rows.join(found, on="row", how="anti").drop_nulls(["left_source", "right_source"])
    found = pl.concat([found, _located(rest, "right", left).join(_located(rest, "left", right), on="row")])
    notes = []
    if known is not None and (lost := tables[0].height - (found["row"] < tables[0].height).sum()):
        if lost == tables[0].height:
            raise BynameError(
                "No known pair names two of these records. Check its ids, and the files' order."
            )
        notes.append(f"Left out {counted(int(lost), 'known pair')} whose ids the records lack.")
    unplaced = rows.join(found, on="row", how="anti").filter(
        pl.col("row") >= (0 if known is None else tables[0].height), pl.col("left_source").is_null()
    )
    if len(unplaced):
        notes.append(
            f"Left out {counted(len(unplaced), 'decision')} whose ids the records lack. "
            "Without left_source and right_source, left_id must be in the first file."
        )
    stale = found["stale"] | found["stale_right"]
    if stale.any():
        notes.append(
            f"Left out {counted(int(stale.sum()), 'decision')} whose ids now have other names. "
            "If the people are the same, clear the name cells in the decisions file."
        )
    found = found.filter(~stale).join(rows, on="row").sort("row")
    a, b = found["place"].to_numpy(), found["place_right"].to_numpy()
    if left is right:
        a, b = np.minimum(a, b), np.maximum(a, b)
    last = (
        found.with_columns(pair=pack(a, b)).filter((a != b) | (left is not right)).unique("pair", keep="last")
    )
    same, different = (np.sort(last.filter(decision=word)["pair"].to_numpy()) for word in (SAME, DIFFERENT))
    return Verdicts(same, different, notes)
