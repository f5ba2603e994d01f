"""What an index holds, and how it is put together from its sources.

The profiles, cards and vocabularies are the user's data. The counts, lexicons and postings follow from those
and from the shipped catalog, and are made again when a release has changed that.
"""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from byname.arrays import Ids
from byname.cores import side_by_side
from byname.evidence.chance import Counts, add_tallies
from byname.evidence.collection import Collection, united
from byname.evidence.hierarchy import Hierarchy, hierarchy_of, shares_of
from byname.evidence.profiles import Profiles, Vocabularies
from byname.evidence.swaps import with_swaps
from byname.files import PathLike
from byname.nets import Lexicon
from byname.nets.model import FIELDS
from byname.nets.population import Sample
from byname.nets.prepared import Arrays, checksum, sources_checksum
from byname.records import Records
from byname.searching.batches import Batch, joined, read_batches, renumber
from byname.searching.cards import Cards
from byname.searching.first_format import first_format_profiles
from byname.searching.postings import Postings
from byname.searching.sources import Source

# Raise this when the code changes what a lexicon's or the postings' arrays mean.
_DERIVATION = 4


@cache
def derivation() -> int:
    """A checksum of all that the lexicons are derived from, besides the records."""
    return checksum("nets/spelling.npz", "nets/*.tsv", start=sources_checksum() ^ _DERIVATION)


class Indexed(NamedTuple):
    source: Source
    batch: Batch


class Fresh(NamedTuple):
    source: Source
    records: Records

    @classmethod
    def of(cls, records: Records) -> "Fresh":
        return cls(Source.of(records.mentions["source"][records.chosen[0]], len(records)), records)


def _bytes_of(words: pl.Series) -> Ids:
    written = io.BytesIO()
    words.to_frame().write_parquet(written)
    return np.frombuffer(written.getvalue(), np.uint8)


def _under(arrays: Mapping[str, Any], prefix: str) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


class _StoredVocabularies(Mapping[str, pl.Series]):
    """Each as Parquet, which a search seldom needs to read."""

    def __init__(self, stored: Arrays) -> None:
        self._stored = stored

    def __getitem__(self, name: str) -> pl.Series:
        return pl.read_parquet(self._stored[name].tobytes()).to_series()

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def _parts(
    sources: list[Source], vocabularies: Vocabularies, profiles: Profiles, cards: Sequence[Arrays]
) -> list[Indexed]:
    ends, words = pairwise(accumulate((source.records for source in sources), initial=0)), dict(vocabularies)
    return [
        Indexed(source, Batch(words, profiles.take(np.arange(first, end)), own))
        for source, own, (first, end) in zip(sources, cards, ends, strict=True)
    ]


@dataclass(frozen=True)
class Contents:
    sources: list[Source]
    profiles: Profiles
    cards: Cards
    collection: Collection
    postings: Postings

    @property
    def lexicons(self) -> dict[str, Lexicon]:
        return self.collection.lexicons

    @classmethod
    def of(cls, parts: Sequence[Fresh | Indexed], model: PathLike | None) -> Self:
        read = [read_batches(part.records) if isinstance(part, Fresh) else [part.batch] for part in parts]
        vocabularies = united([batch.vocabularies for batches in read for batch in batches])
        tally = add_tallies([tally for batches in read for tally in renumber(batches, vocabularies)])
        collection, whole_parts = side_by_side(
            lambda: Collection.of(vocabularies, [tally], model), lambda: list(map(joined, read))
        )

        def posted() -> tuple[Profiles, Postings]:
            swapped = [
                with_swaps(own.profiles, collection.lexicons) if isinstance(part, Fresh) else own.profiles
                for part, own in zip(parts, whole_parts, strict=True)
            ]
            whole = Profiles.concat(swapped)
            return whole, Postings.of(whole, *(collection.lexicons[field].terms.initial for field in FIELDS))

        found, _ = side_by_side(
            posted, lambda: [lexicon.arrays() for lexicon in collection.lexicons.values()]
        )
        profiles, postings = found
        sources = [part.source for part in parts]
        return cls(
            sources, profiles, Cards(sources, [own.cards for own in whole_parts]), collection, postings
        )

    def parts(self) -> list[Indexed]:
        return _parts(self.sources, self.collection.vocabularies, self.profiles, self.cards.each)

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        collection, (described, profiles) = self.collection, self.profiles.stored()
        places = [field for field, values in self.profiles.values.items() if values.vocabulary == "place"]
        facts = {
            "sources": [source._asdict() for source in self.sources],
            "profiles": described,
            "derivation": derivation(),
            "pieces": {field: lexicon.sample.pieces for field, lexicon in self.lexicons.items()},
        }
        groups = {
            "profiles": profiles,
            **{f"cards.{number}": cards for number, cards in enumerate(self.cards.each)},
            "vocabulary": {name: _bytes_of(words) for name, words in collection.vocabularies.items()},
            "postings": self.postings._asdict(),
            "counted": {name: counts.keys for name, counts in collection.tallies[0].items()},
            "counts": {name: counts.counts for name, counts in collection.tallies[0].items()},
            **{f"lexicon.{field}": lexicon.arrays() for field, lexicon in self.lexicons.items()},
            "places": collection.derived(hierarchy_of, "place")._asdict() if places else {},
            "shares": {field: collection.derived(shares_of, "place", field) for field in places},
        }
        return facts, {f"{group}.{name}": array for group in groups for name, array in groups[group].items()}

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Arrays, model: PathLike | None) -> Self:
        sources = [Source(**source) for source in facts["sources"]]
        cards = [_under(arrays, f"cards.{number}.") for number in range(len(sources))]
        if facts["format"] == 1:
            words = _StoredVocabularies(_under(arrays, "kept.vocabulary."))
            size = sum(source.records for source in sources)
            profiles, vocabularies = first_format_profiles(size, _under(arrays, "profiles."), words)
        else:
            profiles = Profiles.from_stored(facts["profiles"], _under(arrays, "profiles."))
            vocabularies = _StoredVocabularies(_under(arrays, "vocabulary."))
        if facts["derivation"] != derivation():
            return cls.of(_parts(sources, vocabularies, profiles, cards), model)
        lexicons = {
            field: Lexicon.from_arrays(_under(arrays, f"lexicon.{field}."), field, Sample(pieces), model)
            for field, pieces in facts["pieces"].items()
        }
        tally = {
            name: Counts(keys, arrays[f"counts.{name}"]) for name, keys in _under(arrays, "counted.").items()
        }
        derived: dict[Any, Any] = {
            (shares_of, "place", field): shares for field, shares in _under(arrays, "shares.").items()
        }
        if derived:
            derived[hierarchy_of, "place"] = Hierarchy(**_under(arrays, "places."))
        collection = Collection(vocabularies, [tally], lexicons, derived)
        return cls(
            sources, profiles, Cards(sources, cards), collection, Postings(**_under(arrays, "postings."))
        )
