"""Names that stand in the wrong field: "Smith John" for John Smith, or a lone "Thomas" that may be either."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, find
from byname.evidence.forms import LENGTH, LONE, ROLES
from byname.evidence.profiles import Profiles, Vocabularies
from byname.evidence.values import Values
from byname.nets import Lexicon
from byname.nets.model import FIELDS
from byname.nets.population import shipped_shares

# A name that is this many times commoner in the other field may stand in the wrong one.
MISPLACED = 10
# How often a record has its given name and surname in each other's place. A record is also read the other way
# round when, by the frequencies of its names, that is at least as likely as the second figure.
SWAPPED_RATE, LEAST_SWAPPED = 0.005, 0.002
# And how often a record's only name is in the wrong field, a belief that counts as this many records.
LONE_MISPLACED_RATE, _LONE_RECORDS = 0.05, 50
# Rounds of expectation and maximization fit that rate to a file.
_LONE_ROUNDS = 10


def with_misplaced(vocabularies: Vocabularies) -> dict[str, pl.Series]:
    """Each field's sorted names, with those of the other field that are far commoner in this one."""
    widened = {}
    for field, other in zip(FIELDS, FIELDS[::-1], strict=True):
        here, there = (shipped_shares(vocabularies[other], name)[0] for name in (field, other))
        misplaced = vocabularies[other].filter(here > MISPLACED * there)
        both = vocabularies[field].to_frame("word").merge_sorted(misplaced.to_frame("word"), "word")
        widened[field] = both["word"].set_sorted().unique(maintain_order=True)
    return widened


def lone_rate(ratio: Floats) -> float:
    """How often these lone names are in the wrong field, from how much commoner each is in the other."""
    rate = LONE_MISPLACED_RATE
    for _ in range(_LONE_ROUNDS):
        misplaced = (rate * ratio / (rate * ratio + 1 - rate)).sum()
        rate = (misplaced + _LONE_RECORDS * LONE_MISPLACED_RATE) / (len(ratio) + _LONE_RECORDS)
    return float(rate)


def _in_other_field(profiles: Profiles, lexicons: Mapping[str, Lexicon]) -> Iterator[tuple[Ids, Floats]]:
    """For each field and record: its first name's number in the other field, and how much commoner it is there."""
    for own, other in zip(FIELDS, FIELDS[::-1], strict=True):
        first, ours, theirs = profiles.values[own].first(), lexicons[own].terms, lexicons[other].terms
        there = find(theirs.text, ours.text)
        ratio = np.where((there >= 0) & ~ours.initial, theirs.share[there] / ours.share, 0)
        yield np.append(there, -1)[first], np.append(ratio, 1)[first]


def _lone(profiles: Profiles) -> tuple[list[Flags], Flags]:
    """Which records have a name in each field; and which have only one, nor a married name."""
    named = [profiles.first(field) >= 0 for field in FIELDS]
    return named, ~(named[0] & named[1]) & (profiles.first("married surname") < 0)


def lone_ratios(profiles: Profiles, lexicons: Mapping[str, Lexicon]) -> list[Floats]:
    """For each field, how much commoner each lone name in it is in the other."""
    if not all(field in profiles.values for field in FIELDS):
        return []
    named, lone = _lone(profiles)
    crossed = _in_other_field(profiles, lexicons)
    return [ratio[lone & has].astype(np.float32) for has, (_, ratio) in zip(named, crossed, strict=True)]


def with_swaps(profiles: Profiles, lexicons: Mapping[str, Lexicon], rates: Sequence[float] = ()) -> Profiles:
    """With a further form in each field for the records whose fields may be swapped.

    Where the profiles are only a part of their file, `rates` has its `lone_rate` for each field.
    """
    if not all(field in profiles.values for field in FIELDS):
        return profiles
    values = dict(profiles.values)
    named, lone = _lone(profiles)
    # The odds that each record's names are in the wrong fields, and those names as terms of the other field.
    odds = np.where(named[0] & named[1], SWAPPED_RATE, lone).astype(np.float32)
    crossed = []
    for at, (there, ratio) in enumerate(_in_other_field(profiles, lexicons)):
        odds *= ratio
        lone_here = lone & named[at]
        odds[lone_here] *= rates[at] if rates else lone_rate(odds[lone_here])
        crossed.append(there)
    for field, terms in zip(FIELDS, crossed[::-1], strict=True):
        rows = np.flatnonzero((odds >= LEAST_SWAPPED) & (terms >= 0))
        # Where there are two names, each bears half of the doubt.
        discount = np.log2(odds[rows] / (1 + odds[rows])) / (2 - lone[rows])
        added = np.full((LENGTH, len(rows)), -1, np.int32)
        added[0] = terms[rows]
        tag = np.where(lone[rows], LONE, ROLES["reading"])
        more = Values.of(
            profiles.size, rows, added, discount=discount, tag=tag, vocabulary=field, coded=LENGTH
        )
        values[field] = values[field].adding(more)
    return replace(profiles, values=values)
