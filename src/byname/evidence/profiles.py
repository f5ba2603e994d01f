"""Records as arrays of numbers, ready to be compared in bulk. A group of records merges into one profile."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from byname.arrays import Floats, Ids
from byname.evidence.values import Values, mixed
from byname.evidence.view import numbers
from byname.nets.spellings import Hashes

# How the numbers of a group's records become one, and the number of a record that says nothing.
_COMBINE: dict[str, np.ufunc] = {"least": np.minimum, "most": np.maximum, "sum": np.add}
_NOTHING = {"least": np.inf, "most": -np.inf, "sum": 0.0}
_ARRAYS = ("start", "parts", "discount", "tag", "support")

Vocabularies = Mapping[str, pl.Series]


class Trait(NamedTuple):
    """One number for each profile. A group has the "least", the "most" or the "sum" of its records' numbers."""

    numbers: Floats
    merging: str

    @classmethod
    def of(cls, size: int, rows: Ids, numbers: ArrayLike, merging: str) -> "Trait":
        """From any count of numbers for each profile."""
        trait = cls.unknown(size, merging)
        _COMBINE[merging].at(trait.numbers, rows, np.asarray(numbers, np.float32))
        return trait

    @classmethod
    def unknown(cls, size: int, merging: str) -> "Trait":
        return cls(np.full(size, _NOTHING[merging], np.float32), merging)

    def take(self, rows: Ids) -> "Trait":
        return Trait(self.numbers.take(rows), self.merging)

    def says_anything(self) -> bool:
        return bool((self.numbers != _NOTHING[self.merging]).any())


Fields = dict[str, Values | Trait]


@dataclass(frozen=True)
class Profiles:
    """What `size` records, or groups of records, say in each field. A field that none of them gives is left out."""

    size: int
    values: dict[str, Values]
    traits: dict[str, Trait]

    @classmethod
    def of(cls, size: int, fields: Fields) -> "Profiles":
        values = {name: one for name, one in fields.items() if isinstance(one, Values) and len(one)}
        traits = {name: one for name, one in fields.items() if isinstance(one, Trait) and one.says_anything()}
        return cls(size, values, traits)

    def total(self, trait: str) -> Floats:
        """Each profile's number for a trait that adds up; 0 if no record gives it."""
        return self.traits[trait].numbers if trait in self.traits else np.zeros(self.size, np.float32)

    def first(self, field: str) -> Ids:
        """Each profile's first value in a field; -1 where it has none."""
        return self.values[field].first() if field in self.values else np.full(self.size, -1)

    def take(self, rows: Ids) -> "Profiles":
        traits = {name: one.take(rows) for name, one in self.traits.items()}
        return Profiles(len(rows), {name: one.take(rows) for name, one in self.values.items()}, traits)

    def merged(self, groups: Ids, size: int) -> "Profiles":
        """A profile for each of `size` groups, which holds all that its members say."""
        traits = {name: Trait.of(size, groups, *one) for name, one in self.traits.items()}
        # Most groups are one profile, which only moves. The others are merged, and for now stand after those.
        several = np.bincount(groups, minlength=size) != 1
        members, count = np.flatnonzero(several.take(groups)), int(several.sum())
        source = np.empty(size, np.intp)
        source[groups] = np.arange(self.size)
        source[several] = self.size + np.arange(count)
        joining = source.take(groups.take(members)) - self.size
        values = {
            name: Values.concat([one, one.take(members).merged(joining, count)]).take(source)
            for name, one in self.values.items()
        }
        return Profiles(size, values, traits)

    def in_order(self) -> "Profiles":
        """With the values of relatives and events in an order that does not depend on how a file lists them."""
        values = {
            name: one if name in ("given", "surname") else one.in_order() for name, one in self.values.items()
        }
        return replace(self, values=values)

    def renumbered(self, old: Vocabularies, new: Vocabularies) -> "Profiles":
        """With the numbers of the `new` vocabularies."""
        moved = {
            name: numbers(words, new[name]) for name, words in old.items() if not words.equals(new[name])
        }
        return self.with_numbers(moved)

    def with_numbers(self, moved: Mapping[str, Ids]) -> "Profiles":
        """With each word's new number, for the vocabularies that have `moved`."""
        values = {
            name: one.renumbered(moved[one.vocabulary]) if one.vocabulary in moved else one
            for name, one in self.values.items()
        }
        return replace(self, values=values)

    @classmethod
    def concat(cls, parts: Sequence["Profiles"]) -> "Profiles":
        """The profiles of all `parts`, which number their words alike."""
        if len(parts) == 1:
            return parts[0]
        values = {name: one for part in parts for name, one in part.values.items()}
        traits = {name: one for part in parts for name, one in part.traits.items()}
        for name, one in values.items():
            values[name] = Values.concat(
                [p.values[name] if name in p.values else one.none(p.size) for p in parts]
            )
        for name, trait in traits.items():
            each = [
                (part.traits.get(name) or Trait.unknown(part.size, trait.merging)).numbers for part in parts
            ]
            traits[name] = Trait(np.concatenate(each), trait.merging)
        return cls(sum(part.size for part in parts), values, traits)

    def fingerprints(self, names: Iterable[str]) -> Hashes:
        """A number for each profile that depends on what it says in these fields, and not on where it stands."""
        prints = np.zeros(self.size, np.uint64)
        for name in names:
            # Sums, so that a field that no profile gives counts as one that this profile does not give.
            salt = np.uint64(zlib.crc32(name.encode()) * 2 + 1)
            if name in self.values:
                prints += mixed(self.values[name].fingerprints() * salt)
            elif name in self.traits:
                own = self.traits[name].numbers
                prints += mixed(np.where(np.isfinite(own), own, 0).view(np.uint32) * salt)
        return prints

    def stored(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        """A description for JSON, and every array by name."""
        arrays = {f"{name}.numbers": one.numbers for name, one in self.traits.items()}
        for name, one in self.values.items():
            arrays |= {f"{name}.{part}": array for part, array in zip(_ARRAYS, one.arrays(), strict=True)}
        return {
            "size": self.size,
            "values": {name: [one.vocabulary, one.coded] for name, one in self.values.items()},
            "traits": {name: one.merging for name, one in self.traits.items()},
        }, arrays

    @classmethod
    def from_stored(cls, described: Mapping[str, Any], arrays: Mapping[str, Any]) -> "Profiles":
        values = {
            name: Values(*(arrays[f"{name}.{part}"] for part in _ARRAYS), *words)
            for name, words in described["values"].items()
        }
        traits = {name: Trait(arrays[f"{name}.numbers"], how) for name, how in described["traits"].items()}
        return cls(described["size"], values, traits)
