"""Sex, as stated or as a given name implies it."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Flags, Floats, Ids
from byname.evidence.chance import Counts, Tally, evident_share
from byname.evidence.collection import Collection
from byname.evidence.levels import FELLOW_SPOUSE, TWIN, Comparison, Level, Observed
from byname.evidence.pairs import Pairs, Side
from byname.evidence.profiles import Fields, Profiles, Trait
from byname.evidence.values import MOST_SUPPORT
from byname.evidence.view import MAN, WOMAN, View

ORDER = 20
# A third of twins are identical.
SEX = Comparison(
    "sex",
    "sex",
    (Level("same", "same", 0.995), Level("different", "different", 0.005, contradicts=True)),
    {TWIN: 0.33, FELLOW_SPOUSE: 1.0},
    lasting=True,
)
# Mrs. Wren is not Thomas Wren, though his record gives no sex and hers no given name.
IMPLIED_SEX = Comparison(
    "implied sex", "sex by given name", (Level("different", "different", 0.003),), fixed=True
)
# A given name implies a sex when all but this share of its bearers have it.
OTHER_SEX_SHARE = 0.02


def sex_fields(sexes: Ids) -> Fields:
    """How many of a profile's records say each sex."""
    return {
        name: Trait((sexes == sex).astype(np.float32), "sum")
        for name, sex in (("men", MAN), ("women", WOMAN))
    }


def sexes_of(profiles: Profiles) -> Ids:
    """What most of each profile's records say; -1 if unknown."""
    lead = profiles.total("women") - profiles.total("men")
    return np.where(lead == 0, -1, lead > 0).astype(np.int8)


def read(view: View) -> Fields:
    return sex_fields(view.sexes.take(view.chosen))


def tally(profiles: Profiles, weights: Floats) -> Tally:
    sexes = sexes_of(profiles)
    return {"sex": Counts.of(sexes[sexes >= 0], weights[sexes >= 0])}


def _named_as_other_sex(
    nameless: Side, a: Ids, lead: Floats, named: Side, b: Ids, other_lead: Floats
) -> Flags:
    """Which pairs have a sex but no given name on one side, and only a name of the other sex on the other."""
    found: Flags = (lead != 0) & (other_lead == 0)
    if (forms := named.profiles.values.get("given")) is None or not found.any():
        return np.zeros(len(a), bool)
    found &= forms.counts(b) > 0
    if (own := nameless.profiles.values.get("given")) is not None:
        found &= own.counts(a) == 0
    if not found.any():
        return found
    female = named.terms["given"].readings.female[forms.parts[0, forms.start[b[found]]]]
    found[found] = np.abs(female - (lead[found] > 0)) > 1 - OTHER_SEX_SHARE
    return found


def _rarities(collection: Collection) -> Floats:
    counts = collection.counts("sex").dense(2)
    return np.asarray(-np.log2(np.maximum(evident_share(counts, counts.sum()), 0.5), dtype=np.float32))


def observe(pairs: Pairs) -> Iterator[Observed]:
    if not pairs.either_has("men", "women"):
        return
    # By how many records the women lead.
    ours, theirs = np.subtract(pairs.trait("women", 0), pairs.trait("men", 0))
    # Missing, the same or different.
    level = (ours * theirs != 0).astype(np.uint8) + (ours * theirs < 0)
    # Half of strangers differ in sex, which is one bit.
    rarity = np.where(
        level == SEX.level("same"), pairs.collection.derived(_rarities).take(ours > 0), level > 0
    )
    support = np.minimum(np.minimum(np.abs(ours), np.abs(theirs)), MOST_SUPPORT)
    yield Observed(SEX, level, rarity, support.astype(np.uint8))
    left, right = pairs.evidence.left, pairs.evidence.right
    unlike = _named_as_other_sex(left, pairs.a, ours, right, pairs.b, theirs)
    unlike |= _named_as_other_sex(right, pairs.b, theirs, left, pairs.a, ours)
    if unlike.any():
        yield Observed.without_rarity(IMPLIED_SEX, unlike)
