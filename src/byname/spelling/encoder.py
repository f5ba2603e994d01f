"""What the six encoders have in common."""

from collections.abc import Callable
from dataclasses import dataclass

from byname.kernel import Array, Kernel


@dataclass(frozen=True)
class Encoder:
    """A kernel, with the tables that it reads and the measures of its keys.

    The kernel takes `(letters, starts, limit, keys, ends, *tables)`. Word `i` runs from `starts[i]` to the
    next edge in `letters`; its keys, of at most `limit` characters each, go into `keys` as ASCII between
    `ends[i]` and `ends[i + 1]`. An empty word gets no key.
    """

    kernel: Kernel
    tables: Callable[[], tuple[Array, ...]]
    length: int | None  # of a key, unless the caller says otherwise
    microseconds: float  # for one name, uncompiled
    most_keys: int = 1
    keeps: str = ""  # the symbols of `words.ALPHABET` beyond a to z that its rules know
