"""A reconstitution as the user goes through it: people, their families, and the moving of a mention."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, unpack
from byname.errors import BynameError
from byname.linkage import People
from byname.linkage.decisions import DIFFERENT, SAME, UNDECIDED, Verdicts
from byname.reconstitution import Families
from byname.reconstitution.lives import dated_mentions
from byname.searching import Index
from byname.web.ledger import ChangedError, Decisions, Ledger, joins_of, regrouped
from byname.web.review import SURE, holding, search_texts
from byname.web.whole import Json, mentions_at
from byname.web.workspace import NotFoundError

View = Literal["joined", "doubtful", "all"]
VIEWS: dict[View, pl.Expr] = {
    "joined": pl.col("mentions") > 1,
    "doubtful": (pl.col("probability") < SURE).fill_null(False) | pl.col("faulty"),
    "all": pl.col("mentions") > 0,
}
# The people that a mention might be moved to are looked for among this many search results, and weighed.
SEARCHED, WEIGHED, CANDIDATES = 200, 12, 6


class Change(NamedTuple):
    """One of the decisions that a move is saved as."""

    mention: int
    other: int
    was: str
    decision: str


@dataclass(frozen=True, eq=False)
class Grouping:
    """The people under one state of the decisions. Ids change with their mentions, so one goes by any of these."""

    verdicts: Verdicts
    person: Ids
    families: Families
    # The date of each mention's entry.
    days: pl.Series

    @cached_property
    def mentions(self) -> pl.DataFrame:
        return pl.DataFrame(self.families.mentions()).with_row_index("mention")

    @cached_property
    def faults(self) -> pl.DataFrame:
        return pl.DataFrame(self.families.faults())

    @cached_property
    def couples(self) -> pl.DataFrame:
        return pl.DataFrame(self.families.families())

    @cached_property
    def people(self) -> pl.DataFrame:
        """Those with most mentions first."""
        first = self.mentions.group_by("person_id").agg(pl.min("mention"))
        people = pl.DataFrame(self.families.people()).join(first, on="person_id", maintain_order="left")
        faulty = pl.col("person_id").is_in(self.faults["person_id"].implode())
        return people.with_columns(faulty=faulty).sort("mentions", descending=True, maintain_order=True)

    @cached_property
    def _texts(self) -> pl.Series:
        names = self.people.select(pl.concat_str("name", "other_names", ignore_nulls=True)).to_series()
        return search_texts(names, self.people["person_id"])

    def counts(self) -> dict[str, int]:
        return self.people.select(test.sum().alias(view) for view, test in VIEWS.items()).row(0, named=True)

    def listed(self, view: View, words: str) -> pl.DataFrame:
        return self.people.filter(VIEWS[view], holding(self._texts, words))

    def members(self, mention: int) -> list[int]:
        if not 0 <= mention < len(self.person):
            raise NotFoundError(f"This run has no mention {mention}. Choose a person from its list.")
        return list(np.flatnonzero(self.person == self.person[mention]).tolist())

    def _with_id(self, person_id: str | None) -> Json | None:
        return (
            None
            if person_id is None
            else self.people.row(by_predicate=pl.col("person_id") == person_id, named=True)
        )

    def person_of(self, mention: int) -> Json:
        return self._with_id(self.mentions["person_id"][self.members(mention)[0]]) or {}

    def timeline(self, mention: int) -> pl.DataFrame:
        """The mentions of this one's person, in the order of their entries' dates."""
        members = self.members(mention)
        return self.mentions[members].sort(
            self.days.gather(members), "year", nulls_last=True, maintain_order=True
        )

    def faults_of(self, person: Json) -> list[str]:
        """What makes this life impossible or unlikely, in words."""
        cited = (
            pl.concat_str(f"{side}name", f"{side}year", separator=", ", ignore_nulls=True)
            for side in ("", "other_")
        )
        faults = self.faults.filter(person_id=person["person_id"])
        return (
            faults.select(pl.format("{} ({}; {})", "fault", *cited))
            .to_series()
            .unique(maintain_order=True)
            .to_list()
        )

    def _children(self, couple: Json) -> list[Json | None]:
        return list(map(self._with_id, (couple["child_ids"] or "").split()))

    def family_of(self, person: Json) -> Json:
        """The parents with theirs, the brothers and sisters, and each marriage with its children."""
        own, parents = person["person_id"], [person["father_id"], person["mother_id"]]

        def with_parents(parent: Json | None) -> Json | None:
            return parent and parent | {
                role: self._with_id(parent[f"{role}_id"]) for role in ("father", "mother")
            }

        home = self.couples.filter(pl.col("child_ids").str.split(" ").list.contains(own)).to_dicts()
        couples = self.couples.filter((pl.col("husband_id") == own) | (pl.col("wife_id") == own)).to_dicts()
        return {
            "father": with_parents(self._with_id(parents[0])),
            "mother": with_parents(self._with_id(parents[1])),
            "siblings": [
                one for couple in home for one in self._children(couple) if one and one["person_id"] != own
            ],
            "marriages": [
                {
                    "spouse": self._with_id(
                        couple["wife_id" if couple["husband_id"] == own else "husband_id"]
                    ),
                    "year": couple["marriage_year"],
                    "children": self._children(couple),
                }
                for couple in couples
            ],
        }


class FamilyReview:
    def __init__(self, found: People, ledger: Ledger) -> None:
        self.found, self.records = found, found.records
        self.decisions, self._moves = Decisions(ledger, self.records, self.records), list[list[Change]]()
        self._days = dated_mentions(self.records)["day"]
        self._grouping = self._grouping_under(self.decisions.verdicts())
        self.summary = str(self._grouping.families.summary)

    def grouping(self) -> Grouping:
        with self.decisions.lock:
            if (verdicts := self.decisions.verdicts()) is not self._grouping.verdicts:
                self._grouping = self._grouping_under(verdicts)
            return self._grouping

    def _grouping_under(self, verdicts: Verdicts) -> Grouping:
        person = regrouped(len(self.records), *joins_of(self.found.person, verdicts), verdicts)
        probability = np.nan_to_num(self.found.probability, nan=1)
        probability[np.concatenate(unpack(verdicts.same))] = 1
        probability[np.bincount(person)[person] == 1] = np.nan
        return Grouping(verdicts, person, Families(self.records, person, probability), self._days)

    def terms(self, grouping: Grouping, mention: int, other: int | None = None) -> list[Json]:
        """The evidence that the mention is its person's, or the person of the `other` mention."""
        person = grouping.person.copy()
        person[mention] = person[mention if other is None else other]
        return self.found.explain(mention, person).to_dicts()

    @cached_property
    def _index(self) -> Index:
        return Index.build(self.records)

    def _near_misses(self, own: list[int]) -> list[int]:
        """A mention of each person whom the run nearly joined to the one of these mentions."""
        pairs = self.found.undecided().select("mention", "other")
        return list(pairs.filter(pl.any_horizontal(pl.all().is_in(own))).to_numpy().ravel().tolist())

    def candidates(self, grouping: Grouping, mention: int, words: str) -> list[Json]:
        """Other people whose mention it may be, each with its `terms` and their `weight`, best first."""
        own, entries = grouping.members(mention), self.records.mentions["entry"].to_numpy()
        if words.strip():
            near = grouping.listed("all", words)["mention"].head(SEARCHED).to_list()
        else:
            asked = replace(self.records, selection=pl.Series([mention], dtype=pl.UInt32))
            keys = self._index.search(asked, top=SEARCHED + len(own)).select("source", "id", "role").rows()
            near = [
                *self._near_misses(own),
                *(one for one in mentions_at(self.records, keys) if one is not None),
            ]
        barred = set(grouping.person[entries == entries[mention]].tolist())
        people = [person for person in dict.fromkeys(grouping.person[near].tolist()) if person not in barred]
        found: list[Json] = []
        for other in people[:WEIGHED]:
            terms = self.terms(grouping, mention, other)
            found.append(
                grouping.person_of(other) | {"terms": terms, "weight": sum(t["weight"] for t in terms)}
            )
        return sorted(found, key=lambda one: -one["weight"])[:CANDIDATES]

    def _held_together(self, mention: int, rest: list[int]) -> list[tuple[int, int]]:
        """Pairs that keep the `rest` of a person one, where some were joined to it only through this mention."""
        said = self.decisions.on([(mention, other) for other in rest])
        hanging = [other for other, decision in zip(rest, said, strict=True) if decision == SAME]
        person = self.found.person
        by_the_run = [other for other in rest if person[other] == person[mention] and other not in hanging]
        held = [*by_the_run[:1], *hanging]
        return [(held[0], other) for other in held[1:]]

    def move(self, mention: int, to: int | None, *, whole: bool = False) -> int:
        """Give a mention, or its `whole` person, to the person of another; or with None to nobody.

        `undo` takes the number that this gives.
        """
        with self.decisions.lock:
            grouping, entries = self.grouping(), self.records.mentions["entry"]
            own = grouping.members(mention)
            moved = own if whole else [mention]
            wanted = {(mention, other): DIFFERENT for other in own if other not in moved}
            wanted |= dict.fromkeys(self._held_together(mention, [other for _, other in wanted]), SAME)
            if to is not None:
                joined = grouping.members(to)
                if to in own:
                    raise BynameError("The record is this person's already. Choose another.")
                if set(entries.gather(moved)) & set(entries.gather(joined)):
                    raise BynameError(
                        "The two are named in one entry, and so are two people. Choose another."
                    )
                across = list(product(moved, joined))
                before = zip(across, self.decisions.on(across), strict=True)
                wanted |= {pair: UNDECIDED for pair, was in before if was == DIFFERENT} | {
                    (mention, to): SAME
                }
            earlier = zip(wanted.items(), self.decisions.on(list(wanted)), strict=True)
            changes = [Change(*pair, was, decision) for (pair, decision), was in earlier]
            self.decisions.save([(one.mention, one.other, one.decision) for one in changes])
            self._moves.append(changes)
            return len(self._moves) - 1

    def undo(self, move: int) -> None:
        if not 0 <= move < len(self._moves):
            raise NotFoundError(f"This run has no move {move}. Move the mention back instead.")
        with self.decisions.lock:
            changes = self._moves[move]
            if self.decisions.on([change[:2] for change in changes]) != [one.decision for one in changes]:
                raise ChangedError("This mention has since been decided again, and that stands.")
            self.decisions.save([(one.mention, one.other, one.was) for one in reversed(changes)])

    def linked_to(self, record: dict[str, str]) -> list[dict[str, Any]]:
        """The other mentions of the person who has this one."""
        grouping = self.grouping()
        return [
            {key: other[key] for key in (*record, "probability")} | {"person": mention}
            for mention in mentions_at(self.records, [(record["source"], record["id"], record["role"])])
            if mention is not None
            for other in grouping.timeline(mention).to_dicts()
            if other["mention"] != mention
        ]
