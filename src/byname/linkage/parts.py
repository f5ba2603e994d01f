"""The loops of linkage are written over parts, so that one machine and a cluster run the same ones.

A part is some records with all their pairs, so no pair and no household is in two. Parts pass each other nothing:
a loop asks them for counts, adds those up, and tells them what follows. On one machine there is one part, the `Whole`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

Part = TypeVar("Part", covariant=True)
Result = TypeVar("Result")


class Parts(Protocol[Part]):
    def ask(self, question: Callable[[Part], Result]) -> list[Result]:
        """Each part's answer. Answers come to one machine, so they have a few numbers a record and none a pair."""

    def update(self, step: Callable[[Part], None]) -> None:
        """Let the `step` change each part."""

    def map(self, step: Callable[[Part], Result]) -> "Parts[Result]":
        """What the `step` makes of each part."""


@dataclass(frozen=True)
class Whole(Parts[Part]):
    part: Part

    def ask(self, question: Callable[[Part], Result]) -> list[Result]:
        return [question(self.part)]

    def update(self, step: Callable[[Part], None]) -> None:
        step(self.part)

    def map(self, step: Callable[[Part], Result]) -> "Whole[Result]":
        return Whole(step(self.part))


def only(parts: Parts[Result]) -> Result:
    """What has become of a `Whole`."""
    (part,) = parts.ask(lambda part: part)
    return part
