"""How common a name is: in the wider population, and in a collection smoothed by it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from byname.arrays import Floats
from byname.names.frequencies import frequencies

# The share of a name that the shipped tables do not list: about half that of the rarest that they do.
UNLISTED = 2e-7
# The shipped tables count names as their bearers write them. Clerks make every spelling about this much commoner.
MISWRITTEN = 5e-6
# The shipped shares count as this many records, so that a rare name stays rare in a small or selected file.
PRIOR_RECORDS = 5000
# A collection of this size has halved that prior: it is a population of its own, often not an American one.
FADING_RECORDS = 300
# What a letter that could be read tells about a name. Letters in names are far from independent.
BITS_PER_LETTER = 2.5
# Up to this many names are quicker to look up one by one than by a query of the table.
ONE_BY_ONE = 5


def shipped_shares(texts: Sequence[str] | pl.Series, field: str) -> tuple[Floats, Floats]:
    """Each name's share of the population, and the share of its bearers who are women (NaN if unknown)."""
    known = frequencies(field)["text"]
    if 0 < len(texts) <= ONE_BY_ONE:
        found = [bisect_left(range(len(known) - 1), text, key=known.item) for text in texts]
        places, listed = (
            np.array(found),
            np.array([known.item(at) == text for at, text in zip(found, texts, strict=True)]),
        )
    else:
        wanted = pl.Series(texts, dtype=pl.String)
        places = np.minimum(known.search_sorted(wanted).to_numpy(), len(known) - 1)
        listed = (known.gather(places) == wanted).to_numpy()
    shares, female = _columns(field)
    return np.where(listed, shares[places], UNLISTED), np.where(listed, female[places], np.nan)


@cache
def _columns(field: str) -> tuple[Floats, Floats]:
    table = frequencies(field)
    return np.maximum(table["p"].to_numpy(), UNLISTED), table["female"].cast(pl.Float64).to_numpy()


@cache
def initial_shares(field: str) -> dict[str, float]:
    """The share of the population whose name begins with each letter."""
    letters = "abcdefghijklmnopqrstuvwxyz"
    starts = frequencies(field)["text"].search_sorted(pl.Series(list(letters))).to_numpy()
    return dict(zip(letters, np.add.reduceat(_columns(field)[0], starts).tolist(), strict=True))


def is_wild(text: str) -> bool:
    return "_" in text or "*" in text


def partial_share(text: str, field: str) -> float:
    """The share of the names that an initial, or a name with unread letters, could stand for."""
    if is_wild(text):
        return float(2 ** -(BITS_PER_LETTER * sum(map(str.isalpha, text))))
    return initial_shares(field)[text]


@dataclass(frozen=True)
class Sample:
    """The size of a collection, which says how far its own counts outweigh the shipped shares."""

    pieces: float

    def shares(self, counts: Floats, shipped: Floats) -> Floats:
        if not self.pieces:
            return shipped + MISWRITTEN
        prior = PRIOR_RECORDS * FADING_RECORDS / (FADING_RECORDS + self.pieces)
        # A name that is asked about has been seen once, if only in the question.
        return np.asarray((np.maximum(counts, 1) + prior * shipped) / (self.pieces + prior))


NO_COLLECTION = Sample(0)
