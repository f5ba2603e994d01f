"""Like names for one birth. Herbert and Hubert weigh what their spelling says, but are likelier twins than a slip."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Floats
from byname.evidence.chance import Tally
from byname.evidence.levels import TWIN, Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.view import View
from byname.nets.kinds import Kind

ORDER = 33
LINKAGE_ONLY = True
# A twin is given a real name, and a slip seldom makes one: of a name's like spellings, about one in eight is another
# name. That weighs nothing against strangers, whose names are real ones too.
LIKE_NAMES = Comparison(
    "like names",
    "given names",
    (Level("two", "are two names, as twins might have", 1.0, among={TWIN: 8.0}),),
    fixed=True,
)


def read(view: View) -> Fields:
    return {}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def observe(pairs: Pairs) -> Iterator[Observed]:
    given, born = pairs.seen.get("given"), pairs.seen.get("birth date")
    if given is None or born is None:
        return
    assert given.left is not None and given.right is not None
    alike = np.flatnonzero((given.kind == Kind.SPELLING) & given.known & (born.plain_weights() > 0))
    ours, theirs = pairs.evidence.left.terms["given"], pairs.evidence.right.terms["given"]
    a, b = given.left.take(alike), given.right.take(alike)
    listed = ours.readings.catalogued.take(a) & theirs.readings.catalogued.take(b)
    unrelated = ours.reading_bits.take(a) & theirs.reading_bits.take(b) == 0
    if len(two := alike[listed & unrelated]):
        yield Observed.of(LIKE_NAMES, len(pairs), two, 1, 0)
