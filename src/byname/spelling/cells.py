"""Between a Polars column and the buffers that kernels use.

Columns go through Arrow's buffers, without a Python object for each cell.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import nanoarrow
import numpy as np
import polars as pl

from byname.kernel import Array, Kernel

# The names last seen, at 32 bytes each: enough for the bulk of any population, and within a core's cache.
MEMORY_BITS = 16
_TEXT = nanoarrow.c_schema(nanoarrow.large_string())


def pack_texts(texts: Sequence[str]) -> tuple[Array, Array]:
    """The texts as one UTF-8 buffer, and the offsets of their starts and of the end."""
    encoded = [text.encode(errors="ignore") for text in texts]
    return np.frombuffer(bytearray().join(encoded), np.uint8), np.cumsum(
        [0, *map(len, encoded)], dtype=np.int64
    )


def unpack_texts(buffer: Array, offsets: Array) -> list[str | None]:
    """The ASCII texts between `offsets`; an empty one is missing."""
    text = buffer[: offsets[-1]].tobytes().decode()
    return [text[start:stop] or None for start, stop in pairwise(offsets.tolist())]


def pack(cells: pl.Series) -> tuple[Array, Array]:
    """`pack_texts` for a column without nulls."""
    offsets = np.zeros(len(cells) + 1, np.int64)
    np.cumsum(cells.str.len_bytes().to_numpy(), dtype=np.int64, out=offsets[1:])
    return np.frombuffer(bytearray(cells.str.join("").cast(pl.Binary).item()), np.uint8), offsets


def pack_arrow(cells: Any) -> tuple[Array, Array]:
    """`pack_texts` for an Arrow column of text, in which a null is empty."""
    cells = cells.fill_null("") if cells.null_count else cells
    array = cells.combine_chunks() if hasattr(cells, "chunks") else cells
    _, offsets, text = array.buffers()
    width = np.int64 if str(array.type) == "large_string" else np.int32
    ends = np.frombuffer(offsets, width)[array.offset :][: len(array) + 1].astype(np.int64)
    return np.frombuffer(bytearray(memoryview(text)[ends[0] : ends[-1]]), np.uint8), ends - ends[0]


def _arrow_buffers(buffer: Array, offsets: Array) -> tuple[Array, Array, Array]:
    present = np.packbits(offsets[1:] > offsets[:-1], bitorder="little")
    # The column may keep the buffer alive, so it gets a copy without the spare room.
    return present, offsets, buffer[: offsets[-1]].copy()


def unpack(buffer: Array, offsets: Array) -> pl.Series:
    """`unpack_texts` as a column."""
    parts = _arrow_buffers(buffer, offsets)
    return pl.Series(nanoarrow.c_array_from_buffers(_TEXT, len(offsets) - 1, parts, validation_level="none"))


def unpack_arrow(buffer: Array, offsets: Array) -> Any:
    """`unpack_texts` as an Arrow column."""
    import pyarrow as pa

    parts = list(map(pa.py_buffer, _arrow_buffers(buffer, offsets)))
    return pa.Array.from_buffers(pa.large_string(), len(offsets) - 1, parts)


def without_repeats(cells: pl.Series, *, compiled: bool) -> tuple[pl.Series, Array]:
    """A column's values with most or all repeats left out, and each row's position, unless none was."""
    if not compiled:
        values = cells.unique()
        return values, cells.cast(pl.Enum(values)).to_physical()
    (array,) = nanoarrow.c_array_stream(cells.rechunk())
    views = np.frombuffer(array.view().buffer(1), np.int64)[2 * array.offset :][: 2 * len(cells)]
    memory = np.full((1 << min(MEMORY_BITS, len(cells).bit_length()), 4), -1, np.int64)
    positions, firsts = np.empty(len(cells), np.uint32), np.empty(len(cells), np.uint32)
    count = _number_rows(views, memory, positions, firsts, compiled=True)
    return (cells, None) if count == len(cells) else (cells.gather(firsts[:count]), positions)


@Kernel
def _number_rows(views: Array, memory: Array, positions: Array, firsts: Array) -> int:
    """Give each row the number of a remembered row with the same value, or else a new number.

    Polars holds a text in sixteen bytes: the text itself up to twelve, or else where it lies. Equal
    views are thus equal texts, and a row takes two comparisons.
    """
    count = 0
    for row in range(len(positions)):
        low, high = views[2 * row], views[2 * row + 1]
        mixed = (low ^ (low >> 29) ^ high * 0x2545F4914F6CDD1D) * 0x5851F42D4C957F2D
        slot = mixed >> 64 - MEMORY_BITS & len(memory) - 1
        if (memory[slot, 0] != low) | (memory[slot, 1] != high):
            memory[slot, 0], memory[slot, 1], memory[slot, 2] = low, high, count
            firsts[count] = row
            count += 1
        positions[row] = memory[slot, 2]
    return count
