"""Names in Chinese characters. 张伟 and 章威 are both Zhang Wei, and are two names."""

from collections.abc import Iterator

import numpy as np

from byname.arrays import Floats, best_of_runs, numbered, pack, unpack
from byname.evidence.chance import Tally
from byname.evidence.levels import COUSIN, SIBLING, TWIN, Comparison, Level, Observed
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View

ORDER = 11
# A clerk picks a wrong character of the right sound about this often.
CHARACTERS = Comparison(
    "characters",
    "Chinese characters",
    (
        Level(
            "different",
            "different, though they may sound alike",
            0.01,
            among={SIBLING: 1, TWIN: 1, COUSIN: 1},
        ),
    ),
    fixed=True,
)
_SOUNDS = ("given", "second given", "surname", "second surname")


def read(view: View) -> Fields:
    names = view.column("name")
    rows = names.str.contains(r"^[\p{Han}\s,·・]+$").fill_null(False).arg_true()
    if rows.is_empty():
        return {}
    words = view.numbered("characters", names.gather(rows).str.replace_all(r"\P{Han}", ""))
    return {"characters": Values.of(view.size, rows.to_numpy(), [words], vocabulary="characters")}


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return {}


def _is_simplified(character: str) -> bool | None:
    """By the national character sets; None for a character that is in both, or in neither."""
    simplified, traditional = (bool(character.encode(codec, "ignore")) for codec in ("gb2312", "big5"))
    return simplified if simplified != traditional else None


def _may_be_one(a: str, b: str) -> bool:
    """Whether two names that sound alike differ only as simplified and traditional characters do."""
    ours, theirs = set(a) - set(b), set(b) - set(a)
    if not ours or not theirs:
        return True
    kinds = (
        {_is_simplified(character) for character in ours},
        {_is_simplified(character) for character in theirs},
    )
    return kinds in (({True}, {False}), ({False}, {True}))


def observe(pairs: Pairs) -> Iterator[Observed]:
    if (both := pairs.both("characters")) is None:
        return
    distinct, place = numbered(pack(*both.parts(0)))
    sides = pairs.evidence.left, pairs.evidence.right
    texts = (
        side.collection.vocabularies["characters"].gather(at)
        for side, at in zip(sides, unpack(distinct), strict=True)
    )
    alike = np.array(list(map(_may_be_one, *texts)), bool).take(place)
    best = best_of_runs(both.picks.pair, alike)
    differing = np.zeros(len(pairs), bool)
    differing[both.picks.pair[best]] = ~alike[best]
    for key in pairs.seen.keys() & _SOUNDS:
        # That the names sound alike is then no evidence.
        yield pairs.seen[key].without(differing & (pairs.seen[key].plain_weights() > 0))
    yield Observed.without_rarity(CHARACTERS, differing)
