"""When each mention's person was born and alive: by a date, by an age, by a role, or by their relatives."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids
from byname.evidence.view import MAN, WOMAN, View
from byname.evidence.years import DAY_WIDE, EARLIEST, LATEST, in_years

# Where a stated date of birth comes from.
DATED, BAPTIZED, AGED = range(3)
# Nearly all infants were baptized within this many days.
DAYS_TO_BAPTISM = 45
LONGEST_LIFE = 115.0


class Age(NamedTuple):
    """In years: the mean, its standard deviation, and the bounds of the possible."""

    usual: float
    spread: float
    least: float
    most: float


# From European parish reconstitutions. Canon law let girls marry at twelve.
GROOM, BRIDE = Age(28, 7, 12, 100), Age(25, 6, 11, 100)
FATHER, MOTHER, PARENT = Age(35, 8, 13, 85), Age(31, 6.5, 12, 54), Age(33, 8, 12, 85)
# A godparent or a witness must have been confirmed.
SPONSOR = Age(38, 15, 6, 105)
MARRIED, MARRIED_AT_DEATH = Age(42, 14, 12, 110), Age(57, 18, 12, LONGEST_LIFE)
CHILD_AT_HOME, ANYONE = Age(12, 10, 0, 90), Age(32, 22, 0, LONGEST_LIFE)
# Burials name the parents mostly of children.
CHILD_AT_DEATH = Age(8, 15, 0, LONGEST_LIFE)
# How much older a husband is than his wife, and a sibling than another.
HUSBAND_OLDER, SIBLING_OLDER = Age(3, 8, -45, 65), Age(0, 9, -55, 55)
# A father may die this long before the birth; a mother and the dead themselves, before a baptism or a burial.
BEFORE_BIRTH, BEFORE_THE_RITE = 0.85, 0.3
# A will is proved, or a pension claimed, within this many years of a death.
AFTER_DEATH = 1.0
# A stated birth may be out by this many years where it is a day, and where it is not, and by this part of an age.
DAY_SLIP, YEAR_SLIP, AGE_SLIP = 0.1, 2.0, 0.2
# Ties are followed this far: from a bride to her mother, and on to that one's husband.
STEPS = 3

# Whoever has such a role was there in person, and so alive.
ATTENDING_ROLES = r"^(god(father|mother|parent)|sponsor|witness|informant)\d*$"
_WEDDED = ["married", "widowed", "divorced", "head", "wife", "husband"]
_AT_HOME = ["son", "daughter", "child", "grandson", "granddaughter", "grandchild", "stepson", "stepdaughter"]
_LIVED = ("census", "residence", "emigration", "immigration", "confirmation", "naturalization", "graduation")


def stated_dates(view: View, *kinds: str, tag: int = DATED) -> pl.DataFrame:
    """`mention, start, end, tag` for the dated facts of the first of these `kinds` that each mention has."""
    found: list[pl.DataFrame] = []
    for kind in kinds:
        facts = view.all_facts(kind).select("mention", "start", "end")
        facts = facts.filter(pl.col("start").is_not_null() | pl.col("end").is_not_null())
        for earlier in found if facts.height else ():
            facts = facts.join(earlier, on="mention", how="anti", maintain_order="left")
        found.append(facts)
    return pl.concat(found).select(
        "mention",
        pl.col("start").fill_null(EARLIEST),
        pl.col("end").fill_null(LATEST),
        tag=pl.lit(tag, pl.UInt8),
    )


def stated_births(view: View) -> pl.DataFrame:
    """As `stated_dates`: a birth's, or else a baptism's, or else an age's. An adult's age outranks their baptism."""
    births, ages = stated_dates(view, "birth"), stated_dates(view, "age", tag=AGED)
    baptisms = stated_dates(view, "baptism", tag=BAPTIZED)
    if baptisms.height:
        grown = baptisms.join(ages, on="mention").filter(
            pl.col("start") - pl.col("end_right") > DAYS_TO_BAPTISM
        )
        baptisms = baptisms.join(
            pl.concat([births[["mention"]], grown[["mention"]]]), on="mention", how="anti"
        )
        baptisms = baptisms.with_columns(pl.col("start") - DAYS_TO_BAPTISM)
    dated = pl.concat([births, baptisms])
    return pl.concat([dated, ages.join(dated, on="mention", how="anti")]) if ages.height else dated


class Dates(NamedTuple):
    """Ranges in years, infinite on an open side."""

    mention: Ids
    start: Floats
    end: Floats

    @classmethod
    def of(cls, dates: pl.DataFrame) -> "Dates":
        return cls.of_days(*(dates[column].to_numpy() for column in cls._fields))

    @classmethod
    def of_days(cls, mention: Ids, start: Ids, end: Ids) -> "Dates":
        return cls(
            mention,
            np.where(start < EARLIEST // 2, -np.inf, in_years(start)),
            np.where(end == LATEST, np.inf, in_years(end + 1)),
        )

    def of_those(self, mentions: Flags) -> "Dates":
        return self.where(mentions.take(self.mention))

    def where(self, kept: Flags) -> "Dates":
        return Dates(self.mention[kept], self.start[kept], self.end[kept])

    def are_days(self) -> Flags:
        return np.asarray(self.end - self.start < DAY_WIDE / 365)


@dataclass
class Lifetimes:
    """For each mention, in years."""

    # The likeliest birth and its variance; NaN and infinite if nothing tells.
    born: Floats
    variance: Floats
    # The bounds of the birth that follow from events, which no slip explains away.
    earliest: Floats
    latest: Floats
    # The last time that the person must have been alive, and the time by which they were dead.
    alive: Floats
    dead: Floats

    @classmethod
    def unknown(cls, size: int) -> "Lifetimes":
        return cls(*(np.full(size, value) for value in (np.nan, np.inf, -np.inf, np.inf, -np.inf, np.inf)))

    def estimate(self, mention: Ids, born: Floats, variance: Floats) -> None:
        """Take each estimate that is sharper than the one so far."""
        if len(mention) and np.bincount(mention).max() > 1:
            # Of several estimates for one mention the last is assigned, so the sharpest goes last.
            order = np.lexsort((born, -variance))
            mention, born, variance = mention[order], born[order], variance[order]
        sharper = variance < self.variance.take(mention)
        self.born[mention[sharper]], self.variance[mention[sharper]] = born[sharper], variance[sharper]

    def stated(self, births: Dates, slip: Floats | float) -> None:
        """They were born within these ranges, give or take a `slip` of so many years."""
        closed = np.isfinite(births.end - births.start)
        spread = np.broadcast_to(slip, len(closed))[closed] / 2
        mention, start, end = births.where(closed)
        # The variance of an even spread over the range, with that of the slip; and never quite none.
        self.estimate(mention, (start + end) / 2, (end - start) ** 2 / 12 + spread**2 + 0.01)

    def aged(self, dates: Dates, age: Age) -> None:
        """They were of that `age` at those dates."""
        np.maximum.at(self.earliest, dates.mention, dates.start - age.most - _slip(dates))
        np.minimum.at(self.latest, dates.mention, dates.end - age.least + _slip(dates))
        self.stated(Dates(dates.mention, dates.start - age.usual, dates.end - age.usual), 2 * age.spread)

    def lived(self, dates: Dates, before: float = 0.0) -> None:
        """They were alive at those dates, or at most so many years `before`."""
        np.maximum.at(self.alive, dates.mention, dates.start - before - _slip(dates))

    def died(self, dates: Dates) -> None:
        np.minimum.at(self.dead, dates.mention, dates.end + _slip(dates))

    def forgive(self, births: Dates) -> None:
        """A record that contradicts itself has a wrong date somewhere, and cannot rule another out by it."""
        wrong, mention = self.earliest > self.latest, births.mention
        wrong[mention[(births.start > self.latest[mention]) | (births.end < self.earliest[mention])]] = True
        self.earliest[wrong], self.latest[wrong] = -np.inf, np.inf
        self.alive[self.alive > self.dead] = -np.inf

    def older(self, elder: Ids, younger: Ids, by: Age, before: "Lifetimes") -> None:
        """Each of two relatives' births tells of the other's, as it stood `before` this step."""
        for one, other, sign in ((elder, younger, -1), (younger, elder, 1)):
            self.estimate(one, before.born[other] + sign * by.usual, before.variance[other] + by.spread**2)
            # Only events give bounds, so a slip in a relative's age forbids nothing.
            bounds = sorted((sign * by.least, sign * by.most))
            np.maximum.at(self.earliest, one, before.earliest[other] + bounds[0])
            np.minimum.at(self.latest, one, before.latest[other] + bounds[1])


def _slip(dates: Dates) -> Floats:
    """A date that is only a year may be the one before or after."""
    return np.asarray(~dates.are_days() * 1.0)


def _having(view: View, values: list[str]) -> Flags:
    """Which mentions have one of these as their status or relationship."""
    flags, facts = np.zeros(len(view.sexes), bool), view.all_facts("status", "relationship")
    flags[facts.filter(pl.col("value").is_in(values))["mention"].to_numpy()] = True
    return flags


def related(view: View, *relations: str) -> tuple[Ids, Ids]:
    """The mentions that have such a relative, and the relatives."""
    ties = view.records.ties.filter(pl.col("relation").is_in(relations))
    return ties["mention"].to_numpy(), ties["other"].to_numpy()


def has_any(view: View, *relations: str) -> Flags:
    return np.bincount(related(view, *relations)[0], minlength=len(view.sexes)) > 0


def is_entry_of(view: View, *events: str) -> Flags:
    """Which mentions are the principals of such entries."""
    return (
        view.records.mentions.select(pl.col("event").is_in(events).fill_null(False) & pl.col("principal"))
        .to_series()
        .to_numpy()
    )


def _own_events(view: View, lives: Lifetimes, births: Dates) -> None:
    """Add what each mention's own dated events tell."""
    wedded = has_any(view, "spouse", "child") | _having(view, _WEDDED)
    registered = births.of_those(is_entry_of(view, "birth", "baptism"))
    np.minimum.at(lives.latest, registered.mention, registered.end + _slip(registered))
    np.maximum.at(lives.earliest, registered.mention, registered.start - YEAR_SLIP)
    lives.lived(registered)
    lives.aged(Dates.of(stated_dates(view, "baptism")), ANYONE)

    marriages = Dates.of(stated_dates(view, "marriage"))
    lives.aged(marriages.of_those(view.sexes != WOMAN), GROOM)
    lives.aged(marriages.of_those(view.sexes == WOMAN), BRIDE)
    lives.lived(marriages)

    deaths = Dates.of(stated_dates(view, "death", "burial"))
    lives.aged(deaths.of_those(wedded), MARRIED_AT_DEATH)
    lives.aged(deaths.of_those(~wedded & has_any(view, "father", "mother")), CHILD_AT_DEATH)
    lives.aged(deaths, ANYONE._replace(spread=np.inf))
    lives.died(deaths)
    lives.lived(deaths.of_those(is_entry_of(view, "death", "burial")), BEFORE_THE_RITE)

    at_home = _having(view, _AT_HOME)
    principals = view.records.mentions["principal"].to_numpy()
    for kind in ("event", *_LIVED):
        dates = Dates.of(stated_dates(view, kind)).of_those(principals)
        if len(dates.mention):
            lives.aged(dates.of_those(wedded), MARRIED)
            lives.aged(dates.of_those(at_home & ~wedded), CHILD_AT_HOME)
            lives.aged(dates, ANYONE)
            # A burial gives the residence of one who is dead.
            lives.lived(dates, 0 if kind == "census" else AFTER_DEATH)

    named, late = Dates.of(stated_dates(view, "named")), _having(view, ["dead"])
    if len(named.mention):
        lives.died(named.of_those(late))
        present = view.records.mentions["role"].cast(pl.String).str.contains(ATTENDING_ROLES)
        lives.aged(sponsors := named.of_those(present.to_numpy() & ~late), SPONSOR)
        lives.lived(sponsors)
        np.minimum.at(lives.latest, named.mention, named.end + _slip(named))


def _relatives(view: View, lives: Lifetimes, births: Dates) -> None:
    """Add what their relatives' births tell."""
    sexes = view.sexes
    # The elder relatives, the younger ones, and by how much they are older.
    gaps: list[tuple[Ids, Ids, Age]] = []
    born = np.full(len(sexes), -np.inf)
    born[births.mention] = np.where(births.are_days(), births.start, births.start - 2 * YEAR_SLIP)
    for relation, age, before in (
        ("father", FATHER, BEFORE_BIRTH),
        ("mother", MOTHER, BEFORE_THE_RITE),
        ("parent", PARENT, BEFORE_BIRTH),
    ):
        child, parent = related(view, relation)
        # A census calls stepchildren children, and so says less of their parents' ages.
        step = is_entry_of(view, "census").take(child)
        gaps += [
            (parent[~step], child[~step], age),
            (parent[step], child[step], age._replace(least=-10, most=90)),
        ]
        np.maximum.at(lives.alive, parent[~step], born[child[~step]] - before)
    one, other = related(view, "spouse")
    husband = (sexes[one] == MAN) | (sexes[other] == WOMAN)
    gaps += [(one[husband], other[husband], HUSBAND_OLDER), (*related(view, "sibling"), SIBLING_OLDER)]
    unknown = (sexes[one] < 0) & (sexes[other] < 0)
    gaps.append((one[unknown], other[unknown], SIBLING_OLDER))
    for _ in range(STEPS):
        before_step = Lifetimes(*(array.copy() for array in vars(lives).values()))
        for elder, younger, age in gaps:
            if len(elder):
                lives.older(elder, younger, age, before_step)


def lifetimes(view: View) -> tuple[Lifetimes, Dates]:
    """For all mentions; and the stated births, each widened by the slip that it may have."""
    lives, stated = Lifetimes.unknown(len(view.sexes)), stated_births(view)
    births, aged = Dates.of(stated), stated["tag"].to_numpy() == AGED
    slip = np.where(births.are_days() & ~aged, DAY_SLIP, YEAR_SLIP)
    if aged.any():
        ages = view.records.mentions["year"].fill_null(0).to_numpy().take(births.mention) - births.end
        slip += aged * AGE_SLIP * np.clip(ages, 0, 100)
    lives.stated(births, slip)
    if set(view.kinds) - {"birth"} or view.records.ties.height or is_entry_of(view, "birth").any():
        _own_events(view, lives, births.where(~aged))
    if view.records.ties.height:
        _relatives(view, lives, births.where(~aged))
    births = Dates(births.mention, births.start - slip, births.end + slip)
    lives.forgive(births)
    return lives, births
