"""The day of an entry in a list of any other kind, such as indentures or arrivals. An entry made twice has the same."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Floats, best_of_runs
from byname.evidence.chance import Counts, Tally
from byname.evidence.levels import COUSIN, FELLOW_SPOUSE, SIBLING, TWIN, Comparison, Level, Observed
from byname.evidence.lifetimes import stated_dates
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View

ORDER = 35
LINKAGE_ONLY = True
# Until the files show otherwise, two records of one person are as likely of one occasion as of two. Families came
# together.
ENTRY_DAY = Comparison(
    "entry day",
    "date of the entry",
    (Level("same", "same day", 0.5), Level("other", "another day", 0.5)),
    {SIBLING: 0.5, TWIN: 1.0, FELLOW_SPOUSE: 0.1, COUSIN: 0.05},
)
# A short list is taken to spread over this many further days, with one entry on each.
OTHER_DAYS = 10


def read(view: View) -> Fields:
    dates = stated_dates(view, "event")
    dates = view.by_row(dates.filter(dates["start"] == dates["end"]))
    return {ENTRY_DAY.key: Values.of(view.size, dates["row"].to_numpy(), [dates["end"].to_numpy()])}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    if (days := profiles.values.get(ENTRY_DAY.key)) is None:
        return {}
    return {ENTRY_DAY.key: Counts.of(days.parts[0], weights.take(days.rows()))}


def observe(pairs: Pairs) -> Iterator[Observed]:
    if (both := pairs.both(ENTRY_DAY.key)) is None:
        return
    ours, theirs = both.parts(0)
    best = best_of_runs(both.picks.pair, (ours == theirs).astype(float))
    days, is_same, counts = ours[best], ours[best] == theirs[best], pairs.collection.counts(ENTRY_DAY.key)
    share = np.maximum(counts.at(days), 1) / (counts.total + OTHER_DAYS)
    level = np.where(is_same, ENTRY_DAY.level("same"), ENTRY_DAY.level("other"))
    yield Observed.of(ENTRY_DAY, len(pairs), both.picks.pair[best], level, -np.log2(share) * is_same)
