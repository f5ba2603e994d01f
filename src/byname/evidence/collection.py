"""What some records hold as a whole: their vocabularies, and how common each name, place and date is."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import polars as pl

from byname.arrays import Floats, numbered
from byname.cores import on_all_cores
from byname.evidence.chance import NO_COUNTS, Counts, Tally, add_tallies
from byname.evidence.comparisons import registry
from byname.evidence.forms import lexicon_of
from byname.evidence.profiles import Profiles, Vocabularies
from byname.evidence.swaps import with_misplaced, with_swaps
from byname.evidence.view import View
from byname.files import PathLike
from byname.nets import Lexicon
from byname.nets.model import FIELDS
from byname.nets.spellings import Hashes
from byname.records import Records

Derived = TypeVar("Derived")

# What stays the same through a life. Records that agree in all of it may well be one person's.
LASTING = (
    *("given", "surname", "father given", "father surname", "mother given", "mother surname"),
    *("spouse given", "birth date", "age", "birth place", "death date"),
)
# Among so many people, two may agree in all that by chance.
PEOPLE_PER_NAMESAKE = 1000


class Source(NamedTuple):
    """Some records as profiles, in vocabularies of their own."""

    profiles: Profiles
    vocabularies: Vocabularies

    @classmethod
    def of(cls, records: Records, also: Sequence[str] = (), *, searching: bool = False) -> "Source":
        view = View(records, also)
        fields = {
            name: one for module in registry(searching=searching) for name, one in module.read(view).items()
        }
        return cls(Profiles.of(view.size, fields), view.vocabularies)


def united(vocabularies: Sequence[Vocabularies]) -> dict[str, pl.Series]:
    """Vocabularies that hold the words of all of these."""
    names = dict.fromkeys([*FIELDS, *(name for each in vocabularies for name in each)])
    nothing = pl.Series("word", dtype=pl.String)
    words = {
        name: pl.concat([each.get(name, nothing) for each in vocabularies]).unique().sort() for name in names
    }
    return words | with_misplaced(words)


def people_weights(fingerprints: Hashes) -> Floats:
    """How much of a person each record is, so that no name is common for one person's repeating it.

    The `fingerprints` are of what is `LASTING`.
    """
    kinds, kind = numbered(fingerprints)
    copies = np.bincount(kind).take(kind)
    return np.asarray(np.minimum(1, (1 + len(kinds) // PEOPLE_PER_NAMESAKE) / copies))


def tally_of(profiles: Profiles, weights: Floats, *, searching: bool = False) -> Tally:
    return {
        name: counts
        for module in registry(searching=searching)
        for name, counts in module.tally(profiles, weights).items()
    }


@dataclass(frozen=True)
class Collection:
    """All the files of a run, or of an index. Every u is measured in it."""

    vocabularies: Vocabularies
    # One for each side of a linkage.
    tallies: Sequence[Tally]
    lexicons: dict[str, Lexicon]
    _derived: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, vocabularies: Vocabularies, tallies: Sequence[Tally], model: PathLike | None = None) -> Self:
        """Without any tally, names are as common as they are in the wider population."""
        lexicons = on_all_cores(lambda name: lexicon_of(name, vocabularies[name], tallies, model), FIELDS)
        return cls(vocabularies, tallies, dict(zip(FIELDS, lexicons, strict=True)))

    @cached_property
    def _whole(self) -> Tally:
        return add_tallies(self.tallies)

    def counts(self, name: str) -> Counts:
        return self._whole.get(name, NO_COUNTS)

    def derived(self, derive: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`derive(collection, *arguments)`, worked out once."""
        if (key := (derive, *arguments)) not in self._derived:
            self._derived[key] = derive(self, *arguments)
        found: Derived = self._derived[key]
        return found


def collect(
    sides: Sequence[Records], *, also: Sequence[str] = (), model: PathLike | None = None, swaps: bool = True
) -> tuple[Collection, list[Profiles]]:
    """The collection that these records make up together, and each side's profiles in its numbers."""
    sources = on_all_cores(lambda records: Source.of(records, also), sides)
    vocabularies = united([source.vocabularies for source in sources])
    profiles = [source.profiles.renumbered(source.vocabularies, vocabularies) for source in sources]
    tallies = on_all_cores(lambda own: tally_of(own, people_weights(own.fingerprints(LASTING))), profiles)
    collection = Collection.of(vocabularies, tallies, model)
    return collection, [with_swaps(own, collection.lexicons) if swaps else own for own in profiles]
