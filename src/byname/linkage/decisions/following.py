"""Finding the record that a decision was made on. When in doubt it is not found, and never taken for another.

Where a file now holds mostly other records, the record must have its id and all its cells, or three facts, as
before. A row of format 1 knows only the names. It holds while its id has that name, or a longer or shorter form of
a name that nobody else has. Otherwise it follows the name if only one record has it.
"""

from typing import Any, NamedTuple

import polars as pl
from rapidfuzz import fuzz

from byname.linkage.decisions.descriptions import Description, Roster, name_key, uid_in, words
from byname.linkage.decisions.sources import Found
from byname.names import parse_name
from byname.names.normalize import MAX_NAME_LENGTH, fold
from byname.records.roles import SELF

# Out of 100: a corrected letter or two leaves a name above this, and Edward is below it beside Edwin.
CORRECTED_NAME = 85
# In a file of another name, a record must keep this share of its cells or this many of its facts.
KEPT_CELLS, KEPT_FACTS = 0.75, 3
_LOCATED = {"end": pl.UInt32, "at": pl.UInt32}
_KEY, _KEY_NOW = name_key(pl.col("name")), name_key(pl.col("name_now"))


class _Likeness(NamedTuple):
    """How a record of today compares with the description."""

    consistent: bool
    same_uid: bool
    agreeing: int
    cells: float
    identical: bool
    neighbours: int
    same_id: bool
    same_name: bool
    conflicting: frozenset[str]
    near_name: bool

    def rank(self) -> tuple[float, ...]:
        """Of two candidates, the one that is higher in the first of these that differs is the likelier."""
        facts = self.consistent, self.same_uid, self.agreeing, self.cells, self.identical
        return *facts, self.neighbours, self.same_id


def _compare(was: Description, now: Description, same_id: bool, keys: tuple[str, str]) -> _Likeness:
    # Programs make up a new UID when they export, so only an equal one says anything.
    shared = {
        fact: (words(was.facts[fact]), words(now.facts[fact])) for fact in was.facts if fact in now.facts
    }
    uids = shared.pop("uid", None)
    # A fact may have been filled in: Dayton is now Dayton, Ohio.
    conflicting = frozenset(fact for fact, (old, new) in shared.items() if not (old <= new or new <= old))
    return _Likeness(
        consistent=not conflicting and keys[0] == keys[1],
        same_uid=uids is not None and uids[0] == uids[1],
        agreeing=len(shared) - len(conflicting),
        cells=len(was.cells & now.cells) / len(was.cells) if was.cells else 1,
        identical=was.facts == now.facts,
        neighbours=len(was.neighbours & now.neighbours) * 2 // max(len(was.neighbours), 1),
        same_id=same_id,
        same_name=keys[0] == keys[1],
        conflicting=conflicting,
        near_name=fuzz.ratio(*keys) >= CORRECTED_NAME,
    )


def _is_the_record(like: _Likeness, was: Description, found: Found, namesake_gone: bool) -> bool:
    facts, conflicts = len(was.facts.keys() - {"uid"}), len(like.conflicting)
    whole = like.consistent and like.agreeing == facts
    if like.same_uid and (like.near_name or (like.agreeing and not conflicts)):
        return found != Found.ITS_SUCCESSOR or like.consistent
    if like.same_id and like.same_name and was.cells and like.cells == 1 and not namesake_gone:
        # The row is as it was, and only the way of reading it has changed.
        return found != Found.A_VERSION or like.consistent
    if found == Found.A_VERSION and like.cells < KEPT_CELLS and like.agreeing < KEPT_FACTS:
        return False
    if found == Found.ITS_SUCCESSOR:
        # A name and a wife are alike on the next year's roll too.
        return whole and facts >= KEPT_FACTS
    if namesake_gone and like.same_name:
        # The record itself may be what is gone, so a namesake must not pass for it.
        return whole and (like.cells == 1 or facts >= KEPT_FACTS)
    if like.consistent:
        return like.same_id or 2 * like.agreeing >= facts
    if like.same_name:
        in_place = like.same_id and (like.neighbours > 0 or like.agreeing > conflicts)
        return in_place or (like.agreeing > max(conflicts, 1) and "birth" not in like.conflicting)
    # A name has been corrected, or filled in.
    in_place = like.same_id and not conflicts and like.neighbours > 0
    return in_place and (like.near_name or (like.neighbours == 2 and like.agreeing >= KEPT_FACTS))


def _follow(end: dict[str, Any], today: dict[int, Description], *, whole_file: bool) -> int | None:
    """The one of an end's `candidates` that is its record, if any is."""
    was, candidates = Description.parse(end["record"]), end["candidates"]
    likenesses = [
        _compare(was, today[one["at"]], one["id"] == end["id"], (end["key"], one["key"]))
        for one in candidates
    ]
    gone = whole_file and sum(like.same_name for like in likenesses) < was.namesakes
    copies = sum(like.consistent and like.cells == 1 for like in likenesses)
    if whole_file and was.copies > 1 and copies < was.copies:
        # One of the rows that said all that this one did is gone, and nothing says which.
        return None
    passing = sorted(
        (like.rank(), one["at"])
        for like, one in zip(likenesses, candidates, strict=True)
        if _is_the_record(like, was, Found[end["found"]], gone)
    )
    if not passing or (len(passing) > 1 and passing[-2][0] == passing[-1][0]):
        return None
    return int(passing[-1][1])


def _by_description(ends: pl.DataFrame, roster: Roster) -> pl.DataFrame:
    ends = ends.with_columns(
        pl.col("role").fill_null(SELF),
        key=name_key(pl.col("name")),
        uid=uid_in("record"),
    )
    same = ["source", "id", "role", "key", "uid", "record", "found"]
    asked = ends.group_by(same).agg("end").with_row_index("asked")
    people = roster.keyed.with_columns(pl.col("role").cast(pl.String))
    ways = ["id"] if roster.records is None else ["id", "key", "uid"]
    candidates = pl.concat(
        asked.select("asked", "source", "role", way)
        .join(people, on=["source", "role", way])
        .select("asked", "at", "id", "key")
        for way in ways
    ).unique()
    met = candidates["at"].unique().to_list()
    today = dict(zip(met, roster.described(met), strict=True))
    listed = asked.join(candidates.group_by("asked").agg(candidates=pl.struct("at", "id", "key")), on="asked")
    rows = []
    for end in listed.iter_rows(named=True):
        if (at := _follow(end, today, whole_file=roster.records is not None)) is not None:
            rows += [(one, at) for one in end["end"]]
    return pl.DataFrame(rows, _LOCATED, orient="row")


def _fitting(pairs: pl.DataFrame) -> pl.DataFrame:
    """The joined ends and people whose roles fit. No role means a principal, or for known pairs anyone in view."""
    implied = pl.col("principal") | pl.col("known")
    return pairs.filter((pl.col("role") == pl.col("role_now")).fill_null(implied))


def _bare(written: str) -> frozenset[str]:
    """The words of a name without its titles, markers and bynames, which is how format 1 gives it."""
    name = parse_name(written[:MAX_NAME_LENGTH])
    return words(" ".join(filter(None, (name.given, name.patronymic, name.surname, name.generation))))


def _is_shown_otherwise(holders: pl.DataFrame, roster: Roster) -> list[bool]:
    """Whether the record's name is the row's but for what format 1 left out, which may be a father's surname."""
    inferred = {}
    if roster.records is not None and len(holders):
        pieces = roster.records.pieces.filter(owner="self", role="inferred")
        inferred = dict(pieces.group_by("row").agg("text").rows())
    return [
        words(was) in (bare, {word for word in bare if fold(word) not in inferred.get(at, ())})
        for was, now, at in holders.select("name", "name_now", "at").rows()
        for bare in [_bare(now)]
    ]


def _is_nested(was: str, now: str) -> bool:
    """Whether one name is the other with more words: Maria Leczinska, Maria of Poland Leczinska."""
    shorter, longer = sorted((words(name.replace("_", " ")) for name in (was, now)), key=len)
    return bool(shorter) and shorter <= longer


def _with_agreement(holders: pl.DataFrame, roster: Roster) -> pl.DataFrame:
    """Adds whether the record that holds a row's id `agrees` with the row's name, if it gives one."""
    was, now = (pl.col(name).str.to_lowercase().str.replace_all(r"\W", "") for name in ("name", "name_now"))
    holders = holders.with_columns(
        agrees=(was == now).fill_null(pl.col("name").is_null()) | (_KEY == _KEY_NOW)
    )
    others = (~holders["agrees"] & holders["name_now"].is_not_null()).arg_true()
    bare = pl.Series(_is_shown_otherwise(holders[others], roster), dtype=pl.Boolean)
    return holders.with_columns(holders["agrees"].scatter(others, bare))


def _renamed(holders: pl.DataFrame) -> tuple[list[int], pl.DataFrame]:
    """Of the ids that have another name now: the ends whose name is corrected, and the holders of a nested one."""
    changed = holders.filter(~pl.col("agrees"), pl.col("name_now").is_not_null())
    keys = changed.select("end", _KEY, _KEY_NOW).rows()
    corrected = [end for end, was, now in keys if fuzz.ratio(was, now) >= CORRECTED_NAME]
    is_nested = [_is_nested(was, now) for was, now in changed["name", "name_now"].rows()]
    return corrected, changed.filter(pl.Series(is_nested, dtype=pl.Boolean))


def _by_id_and_name(ends: pl.DataFrame, roster: Roster) -> pl.DataFrame:
    """For rows of format 1, and those that users write."""
    role_now = pl.col("role").cast(pl.String)
    people = roster.people.select(
        "at", "principal", "id", source_now="source", name_now="name", role_now=role_now
    )
    in_source = (pl.col("source") == pl.col("source_now")).fill_null(True)
    holders = _with_agreement(_fitting(ends.join(people, on="id").filter(in_source)), roster)
    is_self = pl.col("role_now") == SELF
    kept = (
        holders.filter("agrees")
        .filter(is_self | ~is_self.any().over("end"))
        .filter(pl.col("end").is_unique())
    )
    strayed = ends.join(kept, on="end", how="anti").drop_nulls("name").with_columns(key=_KEY)
    if strayed.is_empty() or roster.records is None:
        return kept.select(*_LOCATED)

    named = people.drop("id").with_columns(key=roster.keyed["key"])
    bearers = _fitting(strayed.join(named, on="key").filter(in_source))
    corrected, nested = _renamed(holders)
    moved = bearers.filter(pl.col("end").is_unique(), ~pl.col("end").is_in([*corrected, *nested["end"]]))
    # Where ids have passed to others, one may have passed to a namesake.
    renumbered = pl.col("source_now").is_in(moved["source_now"].implode())
    namesakes = named.filter(pl.struct("source_now", "role_now", "key").is_duplicated())["at"]
    kept = kept.filter(~(renumbered & pl.col("at").is_in(namesakes.implode())) | pl.col("name").is_null())
    without_bearer = strayed.join(bearers, on="end", how="anti")["end"]
    nested = nested.filter(
        ~renumbered, pl.col("end").is_unique(), pl.col("end").is_in(without_bearer.implode())
    )
    return pl.concat(part.select(*_LOCATED) for part in (kept, moved, nested))


def located(ends: pl.DataFrame, roster: Roster) -> pl.DataFrame:
    """`end, at` for those `ends` of decisions whose record is on the roster.

    An end is one side of a decision, under the number of its row. It has the `source` that it means in this run, how
    that was `found`, and its `id, role, name, record`.
    """
    ends = ends.filter(pl.col("source").is_in(roster.sources).fill_null(True))
    is_described = pl.col("record").is_not_null() & pl.col("source").is_not_null()
    parts = [_by_id_and_name(ends.filter(~is_described), roster)]
    if len(described := ends.filter(is_described)):
        parts.append(_by_description(described, roster))
    return pl.concat(parts)
