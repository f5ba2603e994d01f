"""A linkage as the user goes through it: numbered pairs, their rivals, and what the decisions make of them.

Decisions take effect at once, without a new run. The lists, the counts and the downloads all come from `Standing`.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, pack
from byname.linkage import Duplicates, Linkage
from byname.linkage.decisions import DIFFERENT, SAME, SIDES, UNDECIDED, Verdicts
from byname.linkage.groups import connected
from byname.linkage.outcome import NEAR, STATUS_NAMES
from byname.linkage.resolver import Status
from byname.linkage.tables import MENTION, files_of, rows_of
from byname.names.normalize import fold, fold_column
from byname.records.layout import counted
from byname.web.ledger import ChangedError, Decisions, Ledger, regrouped
from byname.web.workspace import NotFoundError

View = Literal["doubtful", "links", "decided", "all"]
# A link that is less likely than this is worth a look.
SURE = 0.95
# A rival is shown down to this probability: even a poor runner-up says how alone the best one stands.
LEAST_RIVAL = 1e-5
RIVALS = 6

# The statuses that a pair gets from a later decision, on it or on another.
TAKEN_BACK, OVERRULED, RIVAL_REJECTED = "decision taken back", "ruled out by a decision", "rival rejected"
_STATUSES_OF_THE_RUN = {
    TAKEN_BACK: int(Status.TOO_UNLIKELY),
    OVERRULED: int(Status.HAS_A_BETTER_RIVAL),
    RIVAL_REJECTED: int(Status.TOO_UNLIKELY),
}
_ROWS = ["left_row", "right_row"]


def search_texts(names: pl.Series, ids: pl.Series) -> pl.Series:
    """Each record's folded name, and its id between tabs."""
    return fold_column(names).fill_null("") + "\t" + ids.str.to_lowercase() + "\t"


def holding(texts: pl.Series, words: str) -> pl.Series:
    """Whether each word is the id, or part of the name whatever its case and accents."""
    found = texts.is_not_null()
    for word in words.lower().split():
        is_id = texts.str.contains(f"\t{word}\t", literal=True)
        if (letters := fold(word)) and not any(map(str.isdigit, word)):
            is_id |= texts.str.contains(letters, literal=True)
        found &= is_id
    return found


def _named(status: Status) -> str:
    return str(STATUS_NAMES[int(status)])


def _has(*statuses: Status | str) -> pl.Expr:
    return pl.col("status").is_in([one if isinstance(one, str) else _named(one) for one in statuses])


_SAME, _DIFFERENT = pl.col("decision") == SAME, pl.col("decision") == DIFFERENT
_DECIDED, _ACCEPTED = pl.col("decision") != UNDECIDED, _has(Status.LINKED, Status.DECIDED_SAME)
_LISTED = (pl.col("probability") >= NEAR) | _has(Status.LINKED, Status.TIED, TAKEN_BACK, RIVAL_REJECTED)
_SETTLED = _DECIDED | _has(OVERRULED) | _has(Status.LINKED) & (pl.col("probability") >= SURE)
VIEWS: dict[View, pl.Expr] = {
    "doubtful": _LISTED & ~_SETTLED,
    "links": _ACCEPTED,
    "decided": _DECIDED,
    "all": _LISTED | _DECIDED,
}


class Standing(NamedTuple):
    verdicts: Verdicts
    # Every pair in the order of its `number`, with its `decision` and the `status` that it has now.
    pairs: pl.DataFrame
    # Among duplicates, each record's person.
    groups: Ids | None

    def counts(self) -> dict[str, int]:
        return self.pairs.select(test.sum().alias(view) for view, test in VIEWS.items()).row(0, named=True)

    def summary(self) -> str:
        accepted = self.counts()["links"]
        if self.groups is None:
            return f"{counted(accepted, 'pair')} accepted."
        sizes = np.bincount(self.groups)
        records, people = int(sizes[sizes > 1].sum()), int((sizes > 1).sum())
        return (
            f"{counted(accepted, 'pair')} accepted. That makes {records:,} records into "
            f"{counted(people, 'group')} of one person each, and so {counted(records - people, 'duplicate')}."
        )


def _with_status(pairs: pl.DataFrame, test: pl.Expr, status: str) -> pl.DataFrame:
    return pairs.with_columns(status=pl.when(test).then(pl.lit(status)).otherwise("status"))


def _sharing(test: pl.Expr, columns: list[str]) -> pl.Expr:
    """Whether a pair holds a record, in one of these columns, of any pair that meets the test."""
    return pl.any_horizontal(
        pl.col(column).is_in(pl.col(column).filter(test).implode()) for column in columns
    )


def _in_groups(pairs: pl.DataFrame, groups: Ids) -> pl.DataFrame:
    """Duplicates with the statuses that these groups give them."""
    together = pl.lit(pl.Series(groups[pairs["left_row"]] == groups[pairs["right_row"]]))
    pairs = _with_status(pairs, _has(Status.LINKED, Status.JOINED_THROUGH_OTHERS) & ~together, OVERRULED)
    return _with_status(pairs, ~_ACCEPTED & together, _named(Status.JOINED_THROUGH_OTHERS))


def _among_rivals(pairs: pl.DataFrame, single: list[str]) -> pl.DataFrame:
    """Links, where a record in the `single` columns has one: "different" frees its best rival, "same" none."""
    freed = pairs.filter(
        _has(Status.HAS_A_BETTER_RIVAL, Status.TIED),
        ~_DIFFERENT,
        _sharing(_DIFFERENT & _has(Status.LINKED, Status.TIED), single),
        ~_sharing(~_DIFFERENT & _has(Status.LINKED), single),
    )
    best = freed.filter(pl.col("weight") == pl.max("weight").over(row) for row in single)
    pairs = _with_status(pairs, pl.col("number").is_in(best["number"].implode()), RIVAL_REJECTED)
    return _with_status(pairs, _sharing(_SAME, single), OVERRULED)


class Review:
    def __init__(self, found: Linkage, ledger: Ledger, *, one_to_one: bool) -> None:
        self.found, self.summary = found, str(found.summary._replace(notes=[]))
        self.decisions = Decisions(ledger, found.left.records, found.right.records, one_to_one=one_to_one)
        self.files = files_of(found)
        self._people = {side: records.people for side, records in self.files.items()}
        pairs: pl.DataFrame = found.pairs(LEAST_RIVAL)
        rows = (rows_of(pairs, records, side).alias(f"{side}_row") for side, records in self.files.items())
        self._numbered = pairs.select(*rows, "probability", "weight", "status").with_row_index("number")
        self._standing = self._standing_under(self.decisions.verdicts())

    def standing(self) -> Standing:
        with self.decisions.lock:
            if (verdicts := self.decisions.verdicts()) is not self._standing.verdicts:
                self._standing = self._standing_under(verdicts)
            return self._standing

    def _with_decisions(self, verdicts: Verdicts) -> pl.DataFrame:
        pairs = self._numbered.select(_ROWS).to_numpy().astype(np.int64)
        packed = pack(*(np.sort(pairs, 1) if self.decisions.within else pairs).T)
        said = np.select([np.isin(packed, verdicts.same), np.isin(packed, verdicts.different)], [1, 2])
        return self._numbered.with_columns(decision=pl.Series([UNDECIDED, SAME, DIFFERENT]).gather(said))

    def _standing_under(self, verdicts: Verdicts) -> Standing:
        pairs, groups = self._with_decisions(verdicts), None
        pairs = _with_status(pairs, _has(Status.DECIDED_SAME, Status.DECIDED_DIFFERENT), TAKEN_BACK)
        if self.decisions.within:
            a, b = pairs.filter(_has(Status.LINKED)).select(_ROWS).cast(pl.Int64).to_numpy().T
            groups = regrouped(len(self._people["left"]), a, b, verdicts)
            pairs = _in_groups(pairs, groups)
        else:
            pairs = _among_rivals(pairs, _ROWS if self.decisions.one_to_one else _ROWS[:1])
        pairs = _with_status(pairs, _SAME, _named(Status.DECIDED_SAME))
        pairs = _with_status(pairs, _DIFFERENT, _named(Status.DECIDED_DIFFERENT))
        return Standing(verdicts, pairs, groups)

    def decided(self) -> Linkage:
        """The run's result with the statuses that its pairs have now, for the library's tables and reports."""
        standing, found = self.standing(), self.found
        left, right, outcomes = found.left, found.right, found.outcomes
        codes = {_named(status): int(status) for status in Status} | _STATUSES_OF_THE_RUN
        now = standing.pairs.select(*_ROWS, pl.col("status").replace_strict(codes))
        rows = pl.DataFrame(
            [left.rows[outcomes.a], right.rows[outcomes.b]], dict.fromkeys(_ROWS, pl.UInt32), orient="col"
        )
        listed = rows.join(now, _ROWS, "left", maintain_order="left")["status"]
        status = listed.fill_null(pl.Series(outcomes.status)).to_numpy()
        was_decided = np.isin(outcomes.status, [Status.DECIDED_SAME, Status.DECIDED_DIFFERENT])
        is_out = was_decided | (status == Status.DECIDED_DIFFERENT)
        probability = np.select([status == Status.DECIDED_SAME, is_out], [1, 0], outcomes.probability)
        found = replace(found, outcomes=outcomes._replace(status=status, probability=probability))
        linked = standing.counts()["links"]
        if isinstance(found, Duplicates) and standing.groups is not None:
            person = connected(left.places, left.places[standing.groups], len(left))
            alone = np.bincount(person)[person] == 1
            certainty = np.where(alone, np.nan, np.nan_to_num(found.partition.certainty, nan=1))
            found = replace(found, partition=found.partition._replace(person=person, certainty=certainty))
            linked = len(person) - len(np.unique(person))
        return replace(found, summary=found.summary._replace(linked=linked))

    @cached_property
    def _texts(self) -> dict[str, pl.Series]:
        return {side: search_texts(people["name"], people["id"]) for side, people in self._people.items()}

    def listed(self, standing: Standing, view: View, words: str = "") -> pl.DataFrame:
        """The pairs of a view in which either record's name or id has all these `words`.

        Whoever looks for one person among all wants the poor candidates too.
        """
        if not words.strip():
            return standing.pairs.filter(VIEWS[view])
        pairs = standing.pairs if view == "all" else standing.pairs.filter(VIEWS[view])
        left, right = (holding(self._texts[side], words).gather(pairs[f"{side}_row"]) for side in SIDES)
        return pairs.filter(left | right)

    def shown(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The pairs with each record's source, id, role, name and year of birth."""
        return pairs.with_columns(
            people[column].gather(pairs[f"{side}_row"]).alias(f"{side}_{column}")
            for column in ("id", "name", "birth_year", "source", "role")
            for side, people in self._people.items()
        )

    def pair(self, standing: Standing, number: int) -> dict[str, Any]:
        if not 0 <= number < len(standing.pairs):
            raise NotFoundError(f"This run has no pair {number}. Choose one from its list.")
        return self.shown(standing.pairs[number]).row(0, named=True)

    def rivals(self, standing: Standing, pair: dict[str, Any]) -> pl.DataFrame:
        """The likeliest other pairs that hold either record or, among duplicates, another of the same person."""
        others, groups = standing.pairs.filter(pl.col("number") != pair["number"]), standing.groups
        if groups is None:
            return others.filter(pl.any_horizontal(pl.col(row) == pair[row] for row in _ROWS)).head(RIVALS)
        own = [pair[row] for row in _ROWS]
        left, right = (groups[others[row]] for row in _ROWS)
        outward = (np.isin(left, groups[own]) | np.isin(right, groups[own])) & (left != right)
        direct = pl.any_horizontal(pl.col(_ROWS).is_in(own))
        return others.filter(direct | pl.lit(pl.Series(outward))).head(RIVALS)

    def linked_to(self, record: dict[str, str]) -> list[dict[str, Any]]:
        """The records that are now taken for the same person as this one, which may be on either side."""
        standing, found = self.standing(), list[dict[str, Any]]()
        for side, other in zip(SIDES, SIDES[::-1], strict=True):
            for row in self._people[side].select(MENTION).with_row_index().filter(**record)["index"]:
                pairs = self.shown(standing.pairs.filter(_ACCEPTED, pl.col(f"{side}_row") == row))
                columns = {key: f"{other}_{key}" for key in MENTION}
                found += pairs.select("probability", "decision", pair="number", **columns).to_dicts()
        return found

    def decide(self, number: int, decision: str, expected: str | None = None) -> str:
        """Gives the decision that the pair had. With `expected`, any other one than that is left standing."""
        with self.decisions.lock:
            pair = self.pair(self.standing(), number)
            if expected not in (None, pair["decision"]):
                raise ChangedError(
                    f'This pair has since become "{pair["decision"]}" elsewhere, and that stands.'
                )
            self.decisions.save([(pair["left_row"], pair["right_row"], decision)])
        return str(pair["decision"])
