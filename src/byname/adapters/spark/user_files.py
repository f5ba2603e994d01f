"""Sending the user's catalog and model to executors, which may not see the driver's disk."""

import os
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from pyspark import SparkFiles

from byname import catalog
from byname.catalog.own import own_path
from byname.evidence.collection import Collection
from byname.files import PathLike, replacing
from byname.linkage.tokens import Tokenizer
from byname.nets.model import FIELDS, load_model


@dataclass(frozen=True, repr=False)
class SentFile:
    """A file that is pickled with its content. Used as a path, it is a copy in Spark's own folder."""

    content: bytes

    def __fspath__(self) -> str:
        path = Path(SparkFiles.getRootDirectory(), f"byname-{sha256(self.content).hexdigest()}")
        if not path.exists():
            with replacing(path) as draft:
                draft.write_bytes(self.content)
        return str(path)


def model_to_send(model: PathLike | None) -> SentFile | None:
    # A faulty file is refused here, under its own name.
    load_model(FIELDS[0], model)
    return None if model is None else SentFile(Path(model).read_bytes())


def catalog_to_send() -> SentFile:
    catalog.load()
    return SentFile(own_path().read_bytes() if own_path().exists() else b"")


def adopt(own_catalog: SentFile) -> None:
    """Make the driver's catalog this task's."""
    os.environ["BYNAME_CATALOG"] = os.fspath(own_catalog)


class Shared(NamedTuple):
    """What is broadcast of the records as a whole."""

    collection: Collection
    tokenizer: Tokenizer
    own_catalog: SentFile

    def adopted(self) -> Collection:
        """The collection, for a task."""
        adopt(self.own_catalog)
        return self.collection
