"""A dead child's name was often given to the next. Their years of birth then differ by no more than a slip would."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Floats
from byname.evidence.chance import Tally
from byname.evidence.comparisons.life import NEVER, ORIGIN
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.lifetimes import AGED, DAY_SLIP, Dates, stated_births, stated_dates
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles, Trait
from byname.evidence.view import View

ORDER = 34
LINKAGE_ONLY = True
NECRONYM = Comparison(
    "necronym",
    "lifetime",
    (Level("later", "impossible: one was born after the other had died", NEVER, impossible=True),),
    fixed=True,
)


def read(view: View) -> Fields:
    deaths = Dates.of(stated_dates(view, "death", "burial"))
    stated = stated_births(view)
    births = Dates.of(stated.filter(stated["tag"] != AGED))
    size = len(view.sexes)
    born = Trait.of(size, births.mention, births.start - DAY_SLIP * births.are_days() - ORIGIN, "least")
    # A death counts only beside a birth that comes before it.
    deaths = deaths.where(born.numbers.take(deaths.mention) < (deaths.end - ORIGIN).astype(np.float32))
    died = Trait.of(size, deaths.mention, deaths.end - ORIGIN, "most")
    return {"dated birth from": born.take(view.chosen), "dated death until": died.take(view.chosen)}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def observe(pairs: Pairs) -> Iterator[Observed]:
    if not pairs.either_has("dated death until"):
        return
    born = np.array(pairs.trait("dated birth from", np.inf))
    died = np.array(pairs.trait("dated death until", -np.inf))[::-1]
    is_later = (np.isfinite(born) & np.isfinite(died) & (born >= died)).any(0)
    if is_later.any():
        yield Observed.without_rarity(NECRONYM, is_later.view(np.uint8))
