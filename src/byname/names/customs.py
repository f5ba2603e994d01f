"""The customs by which a name is read: those of its region, and those that its whole column shows."""

from collections.abc import Iterable

from byname.names import lexicon
from byname.names.normalize import fold
from byname.names.word_odds import given_odds
from byname.places import REGIONS, check_region

# Languages with rules of their own, and `INVERTED`.
Customs = frozenset[str]

IBERIAN = frozenset({"es", "pt", "ca"})
NORDIC = frozenset({"no", "sv", "da", "is", "fi"})
EAST_ASIAN = frozenset({"zh", "ko", "vi", "ja"})
SURNAME_FIRST = EAST_ASIAN | {"hu"}
# The custom of a list that puts every surname first, without a comma.
INVERTED = "inverted"

# Fewer names than this show no custom.
FEWEST_VOTES = 3
# Some surnames look like given names and some given names like surnames, but seldom both in one name.
INVERTED_MAJORITY = 3
# The lists of cues hold only the commonest names, so a third of a column is much.
LEAST_IBERIAN_SHARE = 1 / 3


def customs_of(region: str | None) -> Customs:
    """Those languages of a region, or of a place's region, that have rules of their own here."""
    if not region:
        return frozenset()
    return (IBERIAN | NORDIC | SURNAME_FIRST).intersection(REGIONS[check_region(region)])


def customs_shown_by(names: Iterable[str]) -> Customs:
    """What a sample of a column's whole names shows: that the surname stands first, and that there are two."""
    plain = [[fold(word) for word in name.split()] for name in names if name.replace(" ", "").isalpha()]
    ends = [(given_odds(words[0]), given_odds(words[-1])) for words in plain if len(words) > 1]
    inverted, usual = (
        sum(first < 0 < last for first, last in ends),
        sum(last < 0 < first for first, last in ends),
    )
    is_inverted = inverted >= max(FEWEST_VOTES, INVERTED_MAJORITY * usual)
    longer, inner = [words for words in plain if len(words) > 2], 1 if is_inverted else -2
    iberian = sum(given_odds(words[inner]) <= 0 and any(map(_is_iberian, words)) for words in longer)
    is_iberian = iberian >= max(FEWEST_VOTES, LEAST_IBERIAN_SHARE * len(longer))
    return frozenset([INVERTED] * is_inverted + [*IBERIAN] * is_iberian)


def _is_iberian(word: str) -> bool:
    cue = lexicon.cues().get(word)
    return cue is not None and cue.language in IBERIAN
