"""Street addresses: "12 High St" is "12 High Street". A move means less as the years pass."""

from collections.abc import Iterator

from byname.arrays import Floats
from byname.evidence.chance import Tally
from byname.evidence.hierarchy import levels_of, observe_keys, tally_keys
from byname.evidence.levels import COUSIN, FELLOW_SPOUSE, SIBLING, TWIN, Comparison, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.phrases import dated_keys, standard_words
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.view import View

ORDER = 41
ADDRESS = Comparison(
    "address",
    "address",
    levels_of(("same", "same street or house", "same street", "different"), [0.25, 0.65, 0.85], nearby=0.25),
    {SIBLING: 0.8, TWIN: 0.8, COUSIN: 0.3, FELLOW_SPOUSE: 0.8},
    vocabulary="address",
)


def _key(text: str) -> str | None:
    """The street, then the numbers of the house and the flat."""
    if not (words := standard_words(text, "records/streets.tsv")):
        return None
    street = " ".join(word for word in words if not word.isdecimal())
    numbers = (word.lstrip("0") or "0" for word in words if word.isdecimal())
    return "/".join([street, *numbers])


def read(view: View) -> Fields:
    return dated_keys(view, ADDRESS.key, "residence", _key)


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return tally_keys(profiles, weights, ADDRESS.key)


def observe(pairs: Pairs) -> Iterator[Observed]:
    if both := pairs.both(ADDRESS.key):
        yield observe_keys(pairs, ADDRESS, both, ADDRESS.key)
