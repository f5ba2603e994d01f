"""Jr., Sr. and numerals."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from byname.arrays import Floats, Ids, best_of_runs
from byname.evidence.chance import Tally
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View

ORDER = 21
_NUMERALS = "iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
GENERATIONS = {"jr": 0, "ii": 0, "sr": 1, "i": 1} | {text: n for n, text in enumerate(_NUMERALS.split(), 2)}
# Junior becomes Senior when his father dies.
GENERATION = Comparison(
    "generation",
    "generation",
    (Level("same", "same", 0.9), Level("different", "different", 0.1, contradicts=True)),
)
# Two strangers who both have a suffix agree in it half of the time.
RARITY = 1.0


def generation_fields(generations: Ids) -> Fields:
    """From each record's number in `GENERATIONS`, or -1."""
    rows = np.flatnonzero(generations >= 0)
    return {"generation": Values.of(len(generations), rows, [generations[rows]])}


def read(view: View) -> Fields:
    if not (suffixes := view.column("suffix")).count():
        return {}
    return generation_fields(
        suffixes.replace_strict(GENERATIONS, default=-1, return_dtype=pl.Int8).to_numpy()
    )


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def observe(pairs: Pairs) -> Iterator[Observed]:
    if (both := pairs.both("generation")) is not None:
        same = np.equal(*both.parts(0))
        best = best_of_runs(both.picks.pair, same)
        level = np.where(same[best], GENERATION.level("same"), GENERATION.level("different"))
        yield Observed.of(GENERATION, len(pairs), both.picks.pair[best], level, RARITY)
