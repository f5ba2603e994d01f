"""Whether two records fit into one life: the ages that their events imply, and the order of those events."""

from collections.abc import Iterator, Mapping

import numpy as np

from byname.arrays import Flags, Floats
from byname.evidence.chance import Counts, Tally
from byname.evidence.levels import FELLOW_SPOUSE, SIBLING, TWIN, Comparison, Level, Observed
from byname.evidence.lifetimes import (
    ANYONE,
    GROOM,
    YEAR_SLIP,
    Dates,
    Lifetimes,
    has_any,
    is_entry_of,
    lifetimes,
    stated_dates,
)
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles, Trait
from byname.evidence.values import Values
from byname.evidence.view import View
from byname.evidence.years import YEARS, Years

ORDER = 31
# Where a birth is not stated on both sides. The weight is all in the rarity.
AGE = Comparison(
    "age at the time",
    "age at the time",
    (Level("usual", "usual", 1.0), Level("unusual", "unusual", 1.0)),
    {SIBLING: 0.8, TWIN: 1.0, FELLOW_SPOUSE: 0.7},
    fixed=True,
)
NEVER = 1e-9
LIFE = Comparison(
    "lifetime",
    "lifetime",
    tuple(
        Level(key, label, NEVER, impossible=True)
        for key, label in (
            ("age", "impossible: not yet born, too young or too old at the time"),
            ("dead", "impossible: already dead at the time"),
        )
    ),
    fixed=True,
)
# No slip of the pen puts two births further apart than this.
FURTHEST_SLIP = 90
# A year of birth that was remembered in later life may be this many years from the one that was registered.
REMEMBERED_SLIP = 9
# A birth whose standard deviation is more than this is hardly known.
VAGUE_YEARS = 14
# Years are kept from this one on, where 32 bits tell days apart.
ORIGIN = 1800
# Records of one person repeat much the same guess, so n of them are as sharp as this power of n would be.
INDEPENDENCE = 0.4
# Ages in a role have long tails: Student's t with 4 degrees of freedom.
_FREEDOM, _PEAK = 4, 0.375

# The share of deaths up to each age, before modern medicine: a fifth of children died as infants. The second row is
# for burials that name the parents.
_AGES = np.array([-0.1, 0.1, 1, 5, 15, 40, 60, 80, 95, 115])
_DEAD_BY = np.array(
    [
        [0, 0.08, 0.2, 0.32, 0.38, 0.52, 0.69, 0.94, 0.998, 1],
        [0, 0.18, 0.45, 0.71, 0.83, 0.95, 0.98, 0.997, 0.9999, 1],
    ]
)


def life_fields(lives: Lifetimes, births: Dates, size: int) -> Fields:
    """For `size` records, of which `births` are the stated ones."""
    known = np.isfinite(lives.variance)
    sharpness = np.where(known, 1 / lives.variance, 0)
    # A group's birth is the mean of its records' estimates, weighted by their sharpness (the inverse variance).
    sums = {
        "estimates": known,
        "sharpness": sharpness,
        "births by sharpness": np.nan_to_num(lives.born - ORIGIN) * sharpness,
    }
    bounds = {"born after": (lives.earliest, "most"), "born before": (lives.latest, "least")}
    bounds |= {"alive at": (lives.alive, "most"), "dead by": (lives.dead, "least")}
    return {
        **{name: Trait(numbers.astype(np.float32), "sum") for name, numbers in sums.items()},
        **{name: Trait((years - ORIGIN).astype(np.float32), how) for name, (years, how) in bounds.items()},
        "stated from": Trait.of(size, births.mention, births.start - ORIGIN, "least"),
        "stated to": Trait.of(size, births.mention, births.end - ORIGIN, "most"),
    }


def fields_from_dates(size: int, dates: Mapping[str, Values]) -> Fields:
    """For records that give no more than a "birth date", "death date" or "marriage date"."""
    lives = Lifetimes.unknown(size)

    def dates_of(field: str) -> Dates:
        if own := dates.get(field):
            return Dates.of_days(own.rows(), *own.parts)
        return Dates.of_days(*np.zeros((3, 0), int))

    births, deaths, marriages = map(dates_of, ("birth date", "death date", "marriage date"))
    lives.stated(births, YEAR_SLIP)
    if len(deaths.mention) or len(marriages.mention):
        lives.aged(deaths, ANYONE._replace(spread=np.inf))
        lives.died(deaths)
        lives.aged(marriages, GROOM)
        lives.lived(marriages)
    return life_fields(lives, Dates(births.mention, births.start - YEAR_SLIP, births.end + YEAR_SLIP), size)


def read(view: View) -> Fields:
    lives, births = lifetimes(view)
    # Of one who died at no stated age and unmarried, the ages at death tell more than any mean.
    deaths = Dates.of(stated_dates(view, "death", "burial"))
    vague = (lives.variance > VAGUE_YEARS**2) & ~has_any(view, "spouse", "child")
    deaths = deaths.where(vague.take(deaths.mention) & np.isfinite(deaths.end - deaths.start))
    lives.variance[deaths.mention] = np.inf
    size, born_here = len(view.sexes), is_entry_of(view, "birth", "baptism")
    lives.earliest[born_here] -= REMEMBERED_SLIP
    lives.latest[born_here] += REMEMBERED_SLIP
    fields = life_fields(lives, births, size)
    # A table with parents and bare years of birth may as well be a list of people.
    registered = births.of_those(born_here)
    registered = registered.where(
        (registered.end - registered.start < 1) | is_entry_of(view, "baptism").take(registered.mention)
    )
    fields["registered from"] = Trait.of(size, registered.mention, registered.start - ORIGIN, "most")
    fields["registered to"] = Trait.of(size, registered.mention, registered.end - ORIGIN, "least")
    fields["died at no stated age"] = Trait.of(
        size, deaths.mention, (deaths.start + deaths.end) / 2 - ORIGIN, "least"
    )
    fields["died as a child of"] = Trait.of(
        size, deaths.mention, has_any(view, "father", "mother")[deaths.mention], "sum"
    )
    return {name: trait.take(view.chosen) for name, trait in fields.items() if isinstance(trait, Trait)}


def likeliest_births(profiles: Profiles) -> Floats:
    """Each profile's year of birth; NaN if nothing tells."""
    with np.errstate(invalid="ignore"):
        return profiles.total("births by sharpness") / profiles.total("sharpness") + ORIGIN


def tally(profiles: Profiles, weights: Floats) -> Tally:
    born = likeliest_births(profiles)
    known = ~np.isnan(born)
    return {"life years": Counts.of(np.clip(born[known], 0, YEARS - 1).astype(np.int32), weights[known])}


def births_of(pairs: Pairs) -> tuple[Floats, Floats]:
    """As [side, pair]: the likeliest birth, in years from `ORIGIN`, and its variance. Both are NaN if unknown."""
    count, sharpness, total = (
        np.array(pairs.trait(name, 0)) for name in ("estimates", "sharpness", "births by sharpness")
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return total / sharpness, count ** np.float32(1 - INDEPENDENCE) / sharpness


def _density_of_gap(years: Floats, variance: Floats) -> Floats:
    """Student's t, for two estimates of one birth that lie so many `years` apart."""
    return np.asarray(
        _PEAK / np.sqrt(variance) * (1 + years**2 / variance / _FREEDOM) ** (-(_FREEDOM + 1) / 2)
    )


def _density_of_death(age: Floats, spread: Floats, of_child: Floats) -> Floats:
    """The share of deaths, for each year, around an `age` that is known within `spread`."""
    shares = [
        np.interp(age + spread, _AGES, table) - np.interp(age - spread, _AGES, table) for table in _DEAD_BY
    ]
    return np.asarray(np.where(of_child > 0, shares[1], shares[0]) / (2 * spread) + 1e-6)


def _observed_age(pairs: Pairs) -> Observed:
    """For the pairs whose dates of birth were not compared: how well their estimated births agree."""
    stated = pairs.seen["birth date"].known if "birth date" in pairs.seen else np.zeros(len(pairs), bool)
    born, variance = births_of(pairs)
    density = _density_of_gap(born[0] - born[1], variance[0] + variance[1])
    year = np.where(variance[0] < variance[1], born[0], born[1])
    if pairs.either_has("died at no stated age"):
        died, of_child = pairs.trait("died at no stated age", np.inf), pairs.trait("died as a child of", 0)
        for one, other in ((0, 1), (1, 0)):
            at = np.flatnonzero(np.isfinite(died[one]) & np.isnan(born[one]) & ~np.isnan(born[other]))
            year[at] = born[other, at]
            density[at] = _density_of_death(
                died[one][at] - year[at], np.sqrt(variance[other, at]), of_child[one][at]
            )
    at = np.flatnonzero(~np.isnan(density) & ~stated)
    shares = pairs.collection.derived(Years, "life").smooth_shares
    chance = shares.take((year[at] + ORIGIN).astype(np.int32), mode="clip")
    # Where all are guessed to be of one age, strangers' guesses still agree no better than one person's.
    chance = np.fmin(chance, _PEAK / np.sqrt(variance[0, at] + variance[1, at]))
    rarity = np.log2(density[at] / chance)
    return Observed.of(
        AGE, len(pairs), at, np.where(rarity < 0, AGE.level("unusual"), AGE.level("usual")), rarity
    )


def _observed_order(pairs: Pairs) -> Observed:
    """Each trait is a pair, of the left and the right side, and each test is made both ways round."""
    after, before = pairs.trait("born after", -np.inf), pairs.trait("born before", np.inf)
    first, last = pairs.trait("stated from", np.inf), pairs.trait("stated to", -np.inf)
    alive, dead = pairs.trait("alive at", -np.inf), pairs.trait("dead by", np.inf)
    stated = [np.isfinite(own) | np.isfinite(other) for own, other in zip(first, last, strict=True)]
    entered_from, entered_to = pairs.trait("registered from", -np.inf), pairs.trait("registered to", np.inf)
    level = np.zeros(len(pairs), np.uint8)
    for one, other in ((0, 1), (1, 0)):
        level[alive[one] > dead[other]] = LIFE.level("dead")
    for one, other in ((0, 1), (1, 0)):
        unborn = (after[one] > before[other]) | (entered_from[one] > entered_to[other] + YEAR_SLIP)
        unborn |= stated[one] & ((first[one] > before[other]) | (last[one] < after[other]))
        unborn |= stated[one] & stated[other] & (first[one] > last[other] + FURTHEST_SLIP)
        level[unborn] = LIFE.level("age")
    return Observed.without_rarity(LIFE, level)


def fit_one_life(pairs: Pairs) -> Flags:
    """Which pairs are worth observing, by a quick look at the order of their lives."""
    return ~_observed_order(pairs).known


def observe(pairs: Pairs) -> Iterator[Observed]:
    if not pairs.either_has("estimates", "dead by", "stated from", "stated to"):
        return
    if not pairs.evidence.left.profiles.traits and pairs.evidence.is_search:
        # A query that is only a name.
        return
    if pairs.either_has("born before"):
        yield _observed_age(pairs)
    yield _observed_order(pairs)
