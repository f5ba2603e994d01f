"""Whether a record gives a middle name. One who has none has none in any record; one who has, has in most."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Floats
from byname.evidence.chance import Counts, Tally
from byname.evidence.collection import Collection
from byname.evidence.levels import Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles, Trait
from byname.evidence.view import View
from byname.records.inference import inferred

ORDER = 12
LINKAGE_ONLY = True
HAS_MIDDLE_NAME = Comparison(
    "has middle name",
    "a middle name",
    (Level("alike", "is given in both or in neither", 0.8), Level("unlike", "is given in only one", 0.2)),
)
# Until the files show otherwise, it is chance whether two records of one person are alike in this.
_PRIOR_SHARE, _PRIOR_RECORDS = 0.3, 30


def read(view: View) -> Fields:
    pieces = view.pieces.filter(owner="self", role="given", name=0)
    counts = np.bincount(pieces["row"].to_numpy(), minlength=view.size)
    if inferred("no middle names", counts.max(initial=0) < 2):
        return {}
    return {
        "middle names": Trait((counts > 1).astype(np.float32), "sum"),
        "single names": Trait((counts == 1).astype(np.float32), "sum"),
    }


def tally(profiles: Profiles, weights: Floats) -> Tally:
    counts = [weights @ profiles.total(name) for name in ("single names", "middle names")]
    return {HAS_MIDDLE_NAME.key: Counts.of(np.arange(2), np.array(counts, float))}


def _share_with_one(tally: Tally) -> float:
    single, middle = tally[HAS_MIDDLE_NAME.key].dense(2)
    return float((middle + _PRIOR_SHARE * _PRIOR_RECORDS) / (single + middle + _PRIOR_RECORDS))


def _rarities(collection: Collection) -> Floats:
    """By how many of the two records have one."""
    # A pool has one tally, which stands for both sides.
    left, right = _share_with_one(collection.tallies[0]), _share_with_one(collection.tallies[-1])
    both, neither = np.sqrt(left * right), np.sqrt((1 - left) * (1 - right))
    alike = both + neither
    return np.asarray(-np.log2([neither * alike, 1 - both**2 - neither**2, both * alike]), np.float32)


def observe(pairs: Pairs) -> Iterator[Observed]:
    if not pairs.both_have("middle names") or not pairs.collection.tallies:
        return
    middle, single = (np.array(pairs.trait(name, 0)) > 0 for name in ("middle names", "single names"))
    # A group that is written both ways says nothing.
    at = np.flatnonzero((middle != single).all(0))
    having = middle.take(at, 1).sum(0, dtype=np.uint8)
    yield Observed.of(
        HAS_MIDDLE_NAME, len(pairs), at, 1 + (having == 1), pairs.collection.derived(_rarities).take(having)
    )
