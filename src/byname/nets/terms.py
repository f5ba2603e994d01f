"""Names with all that is needed to weigh them against each other."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname import data
from byname.arrays import Flags, Floats, Ids, find
from byname.names.frequencies import frequencies
from byname.nets.anchors import Readings
from byname.nets.hearing import Heard
from byname.nets.kinds import Kind
from byname.nets.population import MISWRITTEN, NO_COLLECTION, Sample, partial_share
from byname.nets.readings import readings_of
from byname.nets.spellings import TEXT, Hashes, Spellings

# In a larger vocabulary the rarest names are nearly all slips. They meet names of like spelling, but are not
# also read as a nickname or a translation that they might misspell.
MOST_COMPOSED = 25_000
# A particle may be this many times commoner here than elsewhere, and still be a surname in its own right.
OWN_RIGHT = 2.0

# The fields that are plain arrays come first, and then those that are tuples of them.
_FLAT = 6


@cache
def _particles() -> tuple[NDArray[np.bytes_], Floats]:
    """The particles in order, and the share of the surnames that start with each."""
    particles = sorted(particle for particle, _ in data.rows("nets/particles.tsv"))
    table = frequencies("surname")
    ends = table["text"].search_sorted(
        pl.Series([particle + end for particle in particles for end in ("", "~")])
    )
    shares = [table["p"][first:last].sum() for first, last in ends.to_numpy().reshape(-1, 2).tolist()]
    return np.array(particles, TEXT), np.array(shares)


def _cut_short(texts: NDArray[np.bytes_], share: Floats, shipped: Floats) -> Floats:
    """Where Van is commoner in a collection than as a surname of its own, the rest are Van Tyne and the like.

    Transcribers cut names so at the space. Union Army, a measured set, prompted this.
    """
    particles, started = _particles()
    cut = np.zeros_like(share)
    short = np.flatnonzero(np.strings.str_len(texts) <= np.strings.str_len(particles).max())
    particle = find(particles, texts[short])
    bare, particle = short[particle >= 0], particle[particle >= 0]
    cut[bare] = np.maximum(1 - OWN_RIGHT * (shipped[bare] + MISWRITTEN) / share[bare], 0) / started[particle]
    return cut


class Terms(NamedTuple):
    """One row per name."""

    text: NDArray[np.bytes_]
    # The name's share of the collection; for a partial name, that of all the names it could stand for.
    share: Floats
    initial: Flags
    wild: Flags
    # A bit for each reading, to rule out most pairs at once.
    reading_bits: Hashes
    # For a particle that stands alone as a surname, the ratio for its being any name that it starts; otherwise 0.
    cut: Floats
    # The first rows of `heard.forms`.
    spellings: Spellings
    readings: Readings
    heard: Heard

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        field: str,
        *,
        counts: Floats | None = None,
        sample: Sample = NO_COLLECTION,
        region: str | None = None,
        sex: str | None = None,
        compose: bool = True,
    ) -> "Terms":
        """Folded names, with their `counts` in a collection of which `sample` is the size."""
        spellings = Spellings.of(texts)
        composed = np.full(len(texts), compose)
        if counts is not None and len(counts) > MOST_COMPOSED:
            composed &= counts > np.partition(counts, -MOST_COMPOSED)[-MOST_COMPOSED]
        readings = readings_of(texts, spellings, field, region=region, sex=sex, composed=composed)
        share = sample.shares(np.zeros(len(texts)) if counts is None else counts, readings.share).astype(
            np.float32
        )
        wild = readings.strength[:, 0] == 0
        initial = (spellings.length == 1) & ~wild
        for partial in np.flatnonzero(wild | initial).tolist():
            share[partial] = partial_share(texts[partial], field)
        bits = (readings.strength > 0).astype(np.uint64) << (readings.standard >> np.uint64(58))
        text, heard = np.array(texts, TEXT), Heard.of(spellings, ~wild)
        cut = _cut_short(text, share, readings.share) if field == "surname" else np.zeros_like(share)
        return cls(
            text, share, initial, wild, np.bitwise_or.reduce(bits, 1), cut, heard.written, readings, heard
        )

    def count_abbreviations_in_full(self) -> None:
        """Let each abbreviation be as common as the name that it stands for is among these.

        Thos. is the clerk's habit, and tells no more of the man than Thomas does.
        """
        name, slot = np.nonzero(self.readings.kind == Kind.ABBREVIATION)
        order = self.spellings.hashes[:, 0].argsort()
        place = find(self.spellings.hashes[order, 0], self.readings.standard[name, slot])
        here = (place >= 0) & ~self.wild[order[place]]
        in_full = np.where(here, self.share[order[place]], self.readings.standard_share[name, slot])
        np.maximum.at(self.share, name, in_full * self.readings.strength[name, slot])

    def frequency_ranks(self) -> Ids:
        """Each name's place among these, from 0 for the commonest."""
        return np.argsort(np.argsort(-self.share, kind="stable"))

    def take(self, ids: Ids) -> "Terms":
        flat, heard = (array.take(ids) for array in self[:_FLAT]), self.heard.take(ids)
        return Terms._make([*flat, heard.written, self.readings.take(ids), heard])

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Every array by name, for storing."""
        own: dict[str, Any] = dict(zip(self._fields[:_FLAT], self[:_FLAT], strict=True))
        parts = {"spellings": self.heard.forms._asdict(), "readings": self.readings._asdict()}
        named = {f"{part}.{name}": array for part in parts for name, array in parts[part].items()}
        return own | named | {"heard": self.heard.row}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Terms":
        heard = Heard(
            Spellings._make(arrays[f"spellings.{name}"] for name in Spellings._fields), arrays["heard"]
        )
        readings = Readings._make(arrays[f"readings.{name}"] for name in Readings._fields)
        return cls._make([*(arrays[name] for name in cls._fields[:_FLAT]), heard.written, readings, heard])
