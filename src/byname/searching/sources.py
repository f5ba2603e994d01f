"""The files in an index, and whether they have changed since."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Source(NamedTuple):
    name: str
    records: int
    # For a file: where it was, its size, when it was written, and the digest of its bytes.
    path: str | None = None
    size: int = 0
    written: int = 0
    digest: str = ""

    @classmethod
    def of(cls, name: str, records: int) -> "Source":
        if not os.path.isfile(name):  # noqa: PTH113 (a frame's name may be too long for a path)
            return cls(name, records)
        path, status = Path(name).resolve(), Path(name).stat()
        return cls(name, records, str(path), status.st_size, status.st_mtime_ns, _digest(path))

    def is_same_file(self, other: "Source") -> bool:
        return self.path == other.path if self.path and other.path else self.name == other.name

    def told_from(self, others: list["Source"]) -> "Source":
        """Called by its whole path, if a file in another folder has its name."""
        is_taken = any(other.name == self.name for other in others)
        return self._replace(name=self.path) if is_taken and self.path else self

    def change(self, folder: Path) -> str | None:
        """What has become of the file, if anything. It may have moved along with its index, now in `folder`."""
        if self.path is None:
            return None
        places = (Path(self.path), folder / self.name, folder / Path(self.path).name)
        if (path := next((place for place in places if place.is_file()), None)) is None:
            return "is no longer there"
        status = path.stat()
        same = status.st_size == self.size and (
            status.st_mtime_ns == self.written or _digest(path) == self.digest
        )
        return None if same else "has changed"
