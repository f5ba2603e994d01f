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

from byname.cores import side_by_side
from byname.evidence.collection import TALLY, Collection, add_tallies, tally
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
from byname.searching.cards import cards_of
from byname.searching.postings import Postings
from byname.searching.sources import Source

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
    cards: Arrays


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


def _tally(part: Fresh | Indexed) -> pl.DataFrame:
    return tally(part.records) if isinstance(part, Fresh) else part.tally


def _unseen(part: Fresh | Indexed) -> list[pl.DataFrame]:
    """A tally in which every name that the part's profiles may use is seen no times."""
    return [
        words.to_frame("value").select(what=pl.lit(name), value="value", group=None, count=0).cast(TALLY)
        for name, words in (part.vocabularies.items() if isinstance(part, Indexed) else ())
    ]


def _profiles(part: Fresh | Indexed, collection: Collection) -> Profiles:
    if isinstance(part, Fresh):
        return Profiles.of(part.records, collection.vocabularies).with_swaps(collection)
    return part.profiles.renumbered(part.vocabularies, collection.vocabularies)


def _parts(sources: list[Source], profiles: Profiles, cards: list[Arrays], kept: Arrays) -> Iterator[Indexed]:
    words = {
        name: pl.read_parquet(array.tobytes()).to_series()
        for name, array in _under(kept, "vocabulary.").items()
    }
    ends = pairwise(accumulate((source.records for source in sources), initial=0))
    for number, (source, (first, end)) in enumerate(zip(sources, ends, strict=True)):
        counts = pl.read_parquet(kept[f"tally.{number}"].tobytes())
        yield Indexed(source, counts, words, profiles.take(np.arange(first, end)), cards[number])


@dataclass(frozen=True)
class Contents:
    sources: list[Source]
    profiles: Profiles
    # For each source.
    cards: list[Arrays]
    # Each source's tally and each vocabulary as Parquet. Only adding a source reads them.
    kept: Arrays
    lexicons: dict[str, Lexicon]
    places: dict[str, Places]
    years: dict[str, Years]
    postings: Postings

    @classmethod
    def of(cls, parts: Sequence[Fresh | Indexed], model: PathLike | None) -> Self:
        tallies = [_tally(part) for part in parts]
        collection = Collection.of(add_tallies(sum(map(_unseen, parts), tallies)), model=model)
        lexicons = collection.lexicons

        def to_find() -> tuple[Profiles, Postings]:
            profiles = Profiles.concat([_profiles(part, collection) for part in parts])
            return profiles, Postings.of(profiles, *(lexicons[field].terms.initial for field in FIELDS))

        def to_keep() -> tuple[list[Arrays], Arrays]:
            for lexicon in lexicons.values():
                lexicon.arrays()
            frames = {f"tally.{number}": counts for number, counts in enumerate(tallies)}
            frames |= {
                f"vocabulary.{name}": words.to_frame() for name, words in collection.vocabularies.items()
            }
            cards = [
                cards_of(part.records.people) if isinstance(part, Fresh) else part.cards for part in parts
            ]
            return cards, {name: _bytes_of(frame) for name, frame in frames.items()}

        (profiles, postings), (cards, kept) = side_by_side(to_find, to_keep)
        sources = [part.source for part in parts]
        return cls(sources, profiles, cards, kept, lexicons, collection.places, collection.years, postings)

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
            **{f"cards.{number}": cards for number, cards in enumerate(self.cards)},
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
        cards, kept = (
            [_under(arrays, f"cards.{number}.") for number in range(len(sources))],
            _under(arrays, "kept."),
        )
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
