"""The `Parts` of `linkage.parts` as an RDD, on which the single machine's own loops run."""

import io
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

from pyspark import RDD, Broadcast
from pyspark.cloudpickle import CloudPickler

from byname.adapters.spark.exchange import gathered, kept
from byname.adapters.spark.user_files import Shared
from byname.evidence.collection import Collection
from byname.evidence.pairs import Evidence
from byname.linkage.parts import Parts

Part = TypeVar("Part")
Result = TypeVar("Result")


class _Pickler(CloudPickler):
    """Leaves out the collection, which is broadcast, and what the evidence remembers of it."""

    def persistent_id(self, value: object) -> str | None:
        return "collection" if isinstance(value, Collection) else None

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Evidence):
            return Evidence.within, (value.right.collection, value.left.profiles, value.right.profiles)
        return super().reducer_override(value)  # type: ignore[no-untyped-call]


def _dumps(value: object) -> bytes:
    _Pickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL).dump(value)  # type: ignore[no-untyped-call]
    return file.getvalue()


class _Unpickler(pickle.Unpickler):
    shared: Broadcast[Shared]

    def persistent_load(self, _name: str) -> Collection:
        return self.shared.value.adopted()


def _loads(shared: Broadcast[Shared], pickled: bytes) -> Any:
    unpickler = _Unpickler(io.BytesIO(pickled))
    unpickler.shared = shared
    return unpickler.load()


class Partitions(Parts[Part]):
    """Steps are lazy. A question runs them, and keeps the parts as they then are in place of the last ones."""

    def __init__(self, rdd: RDD[Part], shared: Broadcast[Shared]) -> None:
        self.rdd, self._shared, self._changed = rdd, shared, True
        self._kept: list[RDD[bytes]] = []

    def _keep(self) -> None:
        if self._changed:
            shared, self._changed = self._shared, False
            self._kept.append(kept(self.rdd.map(_dumps)))
            self.rdd = self._kept[-1].map(lambda pickled: _loads(shared, pickled))

    def ask(self, question: Callable[[Part], Result]) -> list[Result]:
        self._keep()
        answers = list(gathered(self.rdd.map(question)))
        while len(self._kept) > 1:
            self._kept.pop(0).unpersist()
        return answers

    def update(self, step: Callable[[Part], None]) -> None:
        # As a broadcast, a round's model is not sent again with each later task.
        sent = self.rdd.context.broadcast(_dumps(step))

        def updated(part: Part) -> Part:
            pickle.loads(sent.value)(part)
            return part

        self.rdd, self._changed = self.rdd.map(updated), True

    def map(self, step: Callable[[Part], Result]) -> "Partitions[Result]":
        self._keep()
        return Partitions(self.rdd.map(step), self._shared)
