"""Places of birth, death and marriage, and where a person lived."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from byname.arrays import Floats
from byname.evidence.chance import Tally
from byname.evidence.hierarchy import NO_YEAR, levels_of, observe_keys, tally_keys
from byname.evidence.levels import (
    COUSIN,
    FELLOW_SPOUSE,
    FOREBEAR,
    NAMESAKE,
    SIBLING,
    TWIN,
    Comparison,
    Observed,
)
from byname.evidence.pairs import Pairs
from byname.evidence.profiles import Fields, Profiles
from byname.evidence.values import Values
from byname.evidence.view import View
from byname.records.schemas import EVENTS

ORDER = 40
_LABELS = ("same", "one within the other", "nearby", "different")


def _comparison(key: str, changed: list[float], siblings: float) -> Comparison:
    """For `changed`, see `levels_of`. `siblings` is how often they share the place."""
    shared = {SIBLING: siblings, TWIN: siblings, COUSIN: siblings / 2, FELLOW_SPOUSE: 0.5, NAMESAKE: 1.0}
    shared[FOREBEAR] = 0.8 * siblings
    return Comparison(
        key, key, levels_of(_LABELS, changed), shared, vocabulary="place", lasting=max(changed) < 0.2
    )


PLACES = (
    _comparison("birth place", [0.08], 1.0),
    _comparison("death place", [0.1], 0.5),
    _comparison("marriage place", [0.2], 0.5),
    # A move means less as the years pass.
    _comparison("residence", [0.12, 0.35, 0.55], 1.0),
)
# A search's place may be that of any event.
ANY_PLACE = _comparison("place", [0.5], 0.5)
_KINDS = {
    "birth place": ("birth", "baptism"),
    "death place": ("death", "burial"),
    "marriage place": ("marriage",),
}


def read(view: View) -> Fields:
    if not view.records.facts["place_key"].count():
        return {}
    facts = view.by_row(
        view.records.facts.select("mention", "kind", "year", "place_key").drop_nulls("place_key")
    )
    facts = facts.with_columns(place=pl.Series(view.numbered("place", facts["place_key"])))
    kind, event = pl.col("kind"), pl.lit(view.column("event").gather(facts["row"]))
    # Where a person is entered, they lived, unless the entry says where else.
    lived = facts.filter(
        ~kind.is_in(["birth", "death", "age"]) | (kind.cast(pl.String) == event.cast(pl.String))
    )
    housed = lived.filter(kind == "residence")["row"].implode()
    further = ~kind.is_in([*EVENTS, "baptism", "burial", "census", "named"])
    lived = lived.filter(further | ~pl.col("row").is_in(housed))

    def values(table: pl.DataFrame, *parts: str) -> Values:
        arrays = [table[part].to_numpy() for part in parts]
        return Values.of(view.size, table["row"].to_numpy(), arrays, vocabulary="place")

    fields: Fields = {
        field: values(facts.filter(kind.is_in(kinds)), "place") for field, kinds in _KINDS.items()
    }
    return fields | {
        "residence": values(lived.with_columns(pl.col("year").fill_null(NO_YEAR)), "place", "year")
    }


def tally(profiles: Profiles, weights: Floats) -> Tally:
    return tally_keys(profiles, weights, *(comparison.key for comparison in PLACES))


def _any_place(pairs: Pairs) -> Iterator[Observed]:
    fields = [comparison.key for comparison in PLACES]
    seen = [
        observe_keys(pairs, ANY_PLACE, both, field)
        for field in fields
        if (both := pairs.both(ANY_PLACE.key, field))
    ]
    if seen:
        best = np.argmax([np.where(one.known, one.plain_weights(), -np.inf) for one in seen], 0)
        yield Observed(
            ANY_PLACE,
            np.choose(best, [one.level for one in seen]),
            np.choose(best, [one.rarity for one in seen]),
        )


def observe(pairs: Pairs) -> Iterator[Observed]:
    earlier: list[Observed] = []
    for comparison in PLACES:
        if (both := pairs.both(comparison.key)) is None:
            continue
        seen = observe_keys(pairs, comparison, both, comparison.key)
        # Born, married and buried in one village is one agreement.
        for other in earlier:
            seen = seen.without(np.asarray((seen.left == other.left) & (seen.right == other.right)))
        earlier.append(seen)
        yield seen
    if ANY_PLACE.key in pairs.evidence.left.profiles.values:
        yield from _any_place(pairs)
