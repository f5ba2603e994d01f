"""What an index holds, and how it is put together from its sources.

The profiles, cards, tallies and vocabularies are the user's data. The lexicons and postings follow from those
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

from byname.cores import on_all_cores
from byname.evidence.collection import Collection, add_tallies, tally
from byname.evidence.dates import Years
from byname.evidence.places import Places
from byname.evidence.profiles import Profiles
from byname.files import PathLike
from byname.nets import Lexicon
from byname.nets.model import FIELDS
from byname.nets.population import Tally
from byname.nets.prepared import Arrays, checksum, sources_checksum
from byname.nets.ranges import Ids
from byname.records import Records
from byname.search.cards import Cards
from byname.search.postings import Postings
from byname.search.sources import Source

# Raise this when the code changes what a lexicon's or the postings' arrays mean.
_DERIVATION = 1


@cache
def derivation() -> int:
    """A checksum of all that the lexicons are derived from, besides the records."""
    return checksum("nets/spelling.npz", "nets/*.tsv", start=sources_checksum() ^ _DERIVATION)


class Indexed(NamedTuple):
    """A source as an index holds it."""

    source: Source
    tally: pl.DataFrame
    vocabularies: Mapping[str, pl.Series]
    profiles: Profiles
    cards: Cards


class Fresh(NamedTuple):
    source: Source
    records: Records

    @classmethod
    def of(cls, records: Records) -> "Fresh":
        return cls(Source.of(records.people["source"][0], len(records)), records)


def _bytes_of(frame: pl.DataFrame) -> Ids:
    written = io.BytesIO()
    frame.write_parquet(written)
    return np.frombuffer(written.getvalue(), np.uint8)


def _under(arrays: Mapping[str, Any], prefix: str) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


@dataclass(frozen=True)
class Contents:
    sources: list[Source]
    profiles: Profiles
    cards: Cards
    # Each source's tally and each vocabulary as Parquet. Only adding a source reads them.
    kept: Arrays
    lexicons: dict[str, Lexicon]
    places: dict[str, Places]
    years: dict[str, Years]
    postings: Postings

    @classmethod
    def of(cls, parts: Sequence[Fresh | Indexed], model: PathLike | None) -> Self:
        tallies = [tally(part.records) if isinstance(part, Fresh) else part.tally for part in parts]
        names = [
            words.to_frame("value").with_columns(what=pl.lit(field), group=None, count=0)
            for part in parts
            if isinstance(part, Indexed)
            for field, words in part.vocabularies.items()
        ]
        schema = tallies[0].schema
        collection = Collection.of(
            add_tallies(tallies + [n.select(schema.names()).cast(schema) for n in names]), model=model
        )

        def profiles_and_postings() -> tuple[Profiles, Postings]:
            profiles = Profiles.concat([_profiles(part, collection) for part in parts])
            return profiles, Postings.of(
                profiles, *(collection.lexicons[field].terms.initial for field in FIELDS)
            )

        def cards_and_kept() -> tuple[Cards, Arrays]:
            for lexicon in collection.lexicons.values():
                lexicon.arrays()
            kept = {f"tally.{number}": _bytes_of(counts) for number, counts in enumerate(tallies)}
            kept |= {
                f"vocabulary.{name}": _bytes_of(words.to_frame())
                for name, words in collection.vocabularies.items()
            }
            cards = [
                Cards.of(part.records.people) if isinstance(part, Fresh) else part.cards for part in parts
            ]
            return Cards.concat(cards), kept

        halves: list[Any] = on_all_cores(lambda half: half(), [profiles_and_postings, cards_and_kept])
        (profiles, postings), (cards, kept) = halves
        sources = [part.source for part in parts]
        return cls(
            sources, profiles, cards, kept, collection.lexicons, collection.places, collection.years, postings
        )

    def parts(self) -> list[Indexed]:
        return list(_parts(self.sources, self.profiles, self.cards, self.kept))

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        facts = {
            "sources": [source._asdict() for source in self.sources],
            "derivation": derivation(),
            "pieces": {field: lexicon.tally.pieces for field, lexicon in self.lexicons.items()},
            "places": list(self.places),
        }
        groups = {
            "profiles": self.profiles.arrays(),
            "cards": self.cards._asdict(),
            "kept": self.kept,
            "postings": self.postings._asdict(),
            "years": {event: years.counts for event, years in self.years.items()},
            **{f"lexicon.{field}": lexicon.arrays() for field, lexicon in self.lexicons.items()},
            **{f"places.{name}": places._asdict() for name, places in self.places.items()},
        }
        return facts, {f"{group}.{name}": array for group in groups for name, array in groups[group].items()}

    @classmethod
    def from_stored(cls, facts: Mapping[str, Any], arrays: Arrays, model: PathLike | None) -> Self:
        sources = [Source(**source) for source in facts["sources"]]
        profiles = Profiles.from_arrays(
            sum(source.records for source in sources), _under(arrays, "profiles.")
        )
        cards, kept = Cards(**_under(arrays, "cards.")), _under(arrays, "kept.")
        if facts["derivation"] != derivation():
            return cls.of(list(_parts(sources, profiles, cards, kept)), model)
        return cls(
            sources,
            profiles,
            cards,
            kept,
            {
                field: Lexicon.from_arrays(_under(arrays, f"lexicon.{field}."), field, Tally(pieces), model)
                for field, pieces in facts["pieces"].items()
            },
            {name: Places(**_under(arrays, f"places.{name}.")) for name in facts["places"]},
            {event: Years(counts) for event, counts in _under(arrays, "years.").items()},
            Postings(**_under(arrays, "postings.")),
        )


def _profiles(part: Fresh | Indexed, collection: Collection) -> Profiles:
    if isinstance(part, Fresh):
        return Profiles.of(part.records, collection.vocabularies).with_swaps(collection)
    return part.profiles.renumbered(part.vocabularies, collection.vocabularies)


def _parts(sources: list[Source], profiles: Profiles, cards: Cards, kept: Arrays) -> Iterator[Indexed]:
    frames = {name: pl.read_parquet(array.tobytes()) for name, array in kept.items()}
    vocabularies = {
        name.removeprefix("vocabulary."): frame.to_series()
        for name, frame in frames.items()
        if name.startswith("vocabulary.")
    }
    ends = pairwise(accumulate((source.records for source in sources), initial=0))
    for number, (source, (first, end)) in enumerate(zip(sources, ends, strict=True)):
        own = profiles.take(np.arange(first, end))
        yield Indexed(source, frames[f"tally.{number}"], vocabularies, own, cards.between(first, end))
