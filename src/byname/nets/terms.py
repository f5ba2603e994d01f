"""Names with all that is needed to weigh them against each other."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.nets.anchors import Readings
from byname.nets.population import NO_COLLECTION, Tally, partial_share
from byname.nets.ranges import Flags, Floats, Ids
from byname.nets.readings import readings_of
from byname.nets.spellings import TEXT, Hashes, Spellings

# In a larger vocabulary the rarest names are nearly all slips. They meet names of like spelling, but are not
# also read as a nickname or a translation that they might misspell.
MOST_COMPOSED = 25_000


class Terms(NamedTuple):
    """One row per name."""

    text: NDArray[np.bytes_]
    # The name's share of the collection; for a partial name, that of all the names it could stand for.
    share: Floats
    initial: Flags
    wild: Flags
    # A bit for each reading, to rule out most pairs at once.
    reading_bits: Hashes
    spellings: Spellings
    readings: Readings

    @classmethod
    def of(
        cls,
        texts: Sequence[str],
        field: str,
        *,
        counts: Floats | None = None,
        tally: Tally = NO_COLLECTION,
        region: str | None = None,
        sex: str | None = None,
        compose: bool = True,
    ) -> "Terms":
        """Folded names, with their `counts` in a collection of which `tally` is the size."""
        spellings = Spellings.of(texts)
        composed = np.full(len(texts), compose)
        if counts is not None and len(counts) > MOST_COMPOSED:
            composed &= counts > np.partition(counts, -MOST_COMPOSED)[-MOST_COMPOSED]
        readings = readings_of(texts, spellings, field, region=region, sex=sex, composed=composed)
        share = tally.shares(np.zeros(len(texts)) if counts is None else counts, readings.share).astype(
            np.float32
        )
        wild = readings.strength[:, 0] == 0
        initial = (spellings.length == 1) & ~wild
        for partial in np.flatnonzero(wild | initial).tolist():
            share[partial] = partial_share(texts[partial], field)
        bits = (readings.strength > 0).astype(np.uint64) << (readings.standard >> np.uint64(58))
        return cls(
            np.array(texts, TEXT), share, initial, wild, np.bitwise_or.reduce(bits, 1), spellings, readings
        )

    def take(self, ids: Ids) -> "Terms":
        flat = (array.take(ids) for array in self[:5])
        return Terms._make([*flat, self.spellings.take(ids), self.readings.take(ids)])

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Every array by name, for storing."""
        own = dict(zip(self._fields[:5], self[:5], strict=True))
        parts = {"spellings": self.spellings._asdict(), "readings": self.readings._asdict()}
        return own | {f"{part}.{name}": array for part in parts for name, array in parts[part].items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Terms":
        spellings = Spellings(*(arrays[f"spellings.{name}"] for name in Spellings._fields))
        readings = Readings(*(arrays[f"readings.{name}"] for name in Readings._fields))
        return cls(**{name: arrays[name] for name in cls._fields[:5]}, spellings=spellings, readings=readings)
