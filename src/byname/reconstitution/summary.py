"""A reconstitution in a few lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import polars as pl

from byname.reconstitution import demography
from byname.reconstitution.lives import Lives
from byname.records.layout import counted

_WHO = {
    "marriage": "brides and grooms",
    "census": "census lines",
    "tree": "people of trees",
    "list": "listed people",
    "event": "other records",
}


@dataclass(frozen=True)
class Summary:
    entries: int
    mentions: int
    people: int
    couples: int
    # The mentions that share their person with another, and how many of those are expected to be wrong.
    linked: int
    expected_wrong: float

    # For each kind of entry, the shares of its principals that are linked at all, and to a birth or baptism.
    shares: dict[str, tuple[float, float | None]]
    # The mean and the number of cases, by sex.
    marriage_ages: dict[str, tuple[float, int]]
    # The median in months, and the number of cases.
    birth_interval: tuple[float, int] | None
    # Deaths under one year, and births.
    infant_deaths: tuple[int, int]
    # The joins that were not made because another is as good.
    tied: int = 0
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, lives: Lives) -> Self:
        linked = lives.mentions.filter(pl.col("person").is_duplicated())

        def weighted(share: str) -> pl.Expr:
            mentions = pl.when(pl.col(share).is_not_null()).then("mentions")
            return ((pl.col(share) * mentions).sum() / mentions.sum()).fill_nan(None)

        by_event = demography.linked_shares(lives).filter("principal").group_by("event", maintain_order=True)
        shares = by_event.agg(weighted("linked"), weighted("to_birth"))
        ages = (
            demography.first_marriages(lives)
            .group_by("sex")
            .agg(pl.mean("age"), pl.len())
            .sort("sex", descending=True)
        )
        interval = demography.birth_intervals(lives).select(pl.median("months"), pl.len()).row(0)
        return cls(
            entries=lives.mentions["entry"].n_unique(),
            mentions=lives.mentions.height,
            people=len(lives.ids),
            couples=lives.couples.drop_nulls(["husband", "wife"]).height,
            linked=linked.height,
            expected_wrong=float((1 - linked["probability"]).sum()),
            shares={event: (at_all, to_birth) for event, at_all, to_birth in shares.rows()},
            marriage_ages={sex: (age, cases) for sex, age, cases in ages.rows()},
            birth_interval=interval if interval[1] else None,
            infant_deaths=demography.infant_deaths(lives),
        )

    def __str__(self) -> str:
        return "\n".join([*self.notes, *self._lines()])

    def _lines(self) -> Iterator[str]:
        people, entries = counted(self.people, "person", "people"), counted(self.entries, "entry", "entries")
        yield f"{people} and {counted(self.couples, 'couple')}, from {counted(self.mentions, 'mention')} in {entries}."
        wrong = f"{self.expected_wrong:,.{0 if self.expected_wrong > 10 else 1}f}"
        expected = (
            f"; about {wrong} ({self.expected_wrong / self.linked:.1%}) expected to be wrong"
            if self.linked
            else ""
        )
        yield f"Joined to another: {counted(self.linked, 'mention')}{expected}."
        if self.tied:
            yield f"Not made, because another answer is as good: {counted(self.tied, 'join')}."
        shares = (
            f"{at_all:.0%} of {_WHO.get(event, f'{event}s')}"
            + (f" ({to_birth:.0%} to a birth)" if to_birth else "")
            for event, (at_all, to_birth) in self.shares.items()
        )
        if self.shares:
            yield f"Linked: {', '.join(shares)}."
        if self.marriage_ages:
            ages = (
                f"{'men' if sex == 'M' else 'women'} {age:.1f} ({counted(cases, 'case')})"
                for sex, (age, cases) in self.marriage_ages.items()
            )
            yield f"Mean age at first marriage: {', '.join(ages)}."
        if self.birth_interval:
            months, cases = self.birth_interval
            yield f"Median interval between births: {months:.0f} months ({counted(cases, 'case')})."
        died, born = self.infant_deaths
        if born:
            yield f"Infant deaths: {1000 * died / born:.0f} per 1,000 ({died:,} of {counted(born, 'birth')})."
