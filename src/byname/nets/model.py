"""The learned model of spelling and misreading, and its file."""

from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from byname import data
from byname.arrays import Floats, Ids
from byname.errors import BynameError
from byname.files import PathLike, replacing
from byname.kernel import Array, Vectorized, as_places, bit_counts, each, take
from byname.nets.candidates import bits_at
from byname.nets.edits import COST_STEPS, TABLE_SIZE, EditCosts, difference
from byname.nets.spellings import WIDTH, Spellings

FORMAT = 1
SHIPPED = data.FOLDER / "nets" / "spelling.npz"
FIELDS = ("given", "surname")
# Pairs are judged this many at a time, so that their features stay in the processor's cache.
BATCH = 25_000
# The network takes this many blocks of this many pairs at a time. BLAS would share a larger block among threads of
# its own, which costs more than it saves.
BLOCKS, BLOCK = 8, 128
# What `features` gives for each pair.
FEATURES = 19

_LOG_LENGTH = np.log1p(np.arange(WIDTH, dtype=np.int16))


@Vectorized
def _describe(left: Array, a: Array, right: Array, b: Array, differ: Array, seen: Array) -> None:
    """Fill in all features but the first."""
    (left_length, left_hashes, left_outlines, left_bits), (start, end, ours, theirs) = left, differ
    right_length, right_hashes, right_outlines, right_bits = right
    for pair in each(len(a)):
        x, y = a[pair], b[pair]
        lengths = take(left_length, x), take(right_length, y)
        shorter = np.minimum(*lengths)
        seen[1, pair], seen[2, pair] = take(_LOG_LENGTH, shorter), take(_LOG_LENGTH, np.maximum(*lengths))
        seen[3, pair], seen[4, pair] = np.minimum(start[pair], 5), np.minimum(end[pair], 5)
        seen[5, pair], seen[6, pair] = start[pair] == 0, end[pair] == 0
        seen[7, pair], seen[8, pair] = (
            np.minimum(ours[pair], theirs[pair]),
            np.maximum(ours[pair], theirs[pair]),
        )
        # One name starts the other, or is the other with a run of letters left out.
        seen[9, pair], seen[10, pair] = start[pair] == shorter, start[pair] + end[pair] == shorter
        # The same sound, skeleton and shape; the same first sound.
        for outline in range(1, 4):
            seen[10 + outline, pair] = take(left_hashes[outline:], 4 * x) == take(
                right_hashes[outline:], 4 * y
            )
        seen[14, pair] = take(left_outlines[1:], 3 * WIDTH * x) == take(right_outlines[1:], 3 * WIDTH * y)
        # The letters, and the letter pairs, that only one has and that both have.
        one, other = bits_at(left_bits, x), bits_at(right_bits, y)
        seen[15, pair], seen[16, pair] = bit_counts(one[0] ^ other[0]), bit_counts(one[1] ^ other[1])
        seen[17, pair], seen[18, pair] = bit_counts(one[0] & other[0]), bit_counts(one[1] & other[1])


def features(costs: EditCosts, left: Spellings, a: Ids, right: Spellings, b: Ids) -> Floats:
    """What a judge sees of each pair, as [feature, pair]; the same for (a, b) as for (b, a)."""
    a, b, seen = as_places(a), as_places(b), np.empty((FEATURES, len(a)), np.float32)
    differ = difference(left, a, right, b)
    seen[0] = costs.distance(left, a, right, b, differ) / np.float32(COST_STEPS)
    ours, theirs = ((own.length, own.hashes.ravel(), own.outlines.ravel(), own.bits) for own in (left, right))
    _describe(ours, a, theirs, b, tuple(differ), seen)
    return seen


@dataclass(frozen=True)
class Judge:
    """A weighted edit distance, and a network of one hidden layer over it and the other features."""

    costs: EditCosts
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def log_odds(
        self, left: Spellings, a: Ids, right: Spellings, b: Ids, more: Floats | None = None
    ) -> Floats:
        """The natural log of the odds for each pair. `more` are further features, as [feature, pair]."""
        odds = np.empty(len(a), np.float32)
        for first in range(0, len(a), BATCH):
            part = slice(first, first + BATCH)
            seen = features(self.costs, left, a[part], right, b[part])
            seen = seen if more is None else np.concatenate([seen, more[:, part]], dtype=np.float32)
            odds[part] = self._network(seen)
        return odds + self.output_bias

    @cached_property
    def _layer(self) -> Floats:
        return np.column_stack([self.hidden, self.hidden_bias]).astype(float)

    def _network(self, seen: Floats) -> Floats:
        count, layer = seen.shape[1], self._layer
        # In single precision, a pair's last digit would depend on its place in the block.
        inputs = np.ones((len(seen) + 1, count + -count % BLOCK))
        inputs[:-1, :count] = seen
        blocks = inputs.reshape(len(inputs), -1, BLOCK).swapaxes(0, 1)
        odds, floor = np.empty((len(blocks), BLOCK), np.float32), np.zeros((len(layer), BLOCK))
        for first in range(0, len(blocks), BLOCKS):
            units = layer @ blocks[first : first + BLOCKS]
            odds[first : first + BLOCKS] = self.output @ np.maximum(units, floor, out=units)
        return odds.ravel()[:count]


@dataclass(frozen=True)
class FieldModel:
    # Tells variants from the other names that look like them. Its odds are P(a, b | same) / sqrt(P(a) P(b)).
    affinity: Judge
    # Gives the probability that the people who labelled the training pairs would call two names variants.
    label: Judge


Model = dict[str, FieldModel]


def save_model(model: Model, path: PathLike, *, force: bool = False) -> None:
    arrays: dict[str, NDArray[Any]] = {"format": np.array(FORMAT)}
    for field, judges in model.items():
        for role, judge in vars(judges).items():
            parts = {part.name: getattr(judge, part.name) for part in fields(judge)} | {
                "costs": judge.costs.table
            }
            arrays |= {f"{field}.{role}.{name}": array for name, array in parts.items()}
    with replacing(path, force=force) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def _judge(stored: Any, prefix: str) -> Judge:
    table = stored[f"{prefix}.costs"]
    if table.shape != (TABLE_SIZE,):
        raise ValueError(prefix)
    layers = [stored[f"{prefix}.{name}"] for name in ("hidden", "hidden_bias", "output", "output_bias")]
    hidden, hidden_bias, output, output_bias = layers
    fits = (
        hidden.ndim == 2 and hidden_bias.shape == output.shape == hidden.shape[:1] and output_bias.size == 1
    )
    if not fits or not all(np.isfinite(array).all() for array in (table, *layers)):
        raise ValueError(prefix)
    return Judge(EditCosts(table), *layers)


@lru_cache(maxsize=8)
def _read(path: Path, field: str, _changed: int) -> FieldModel:
    try:
        with path.open("rb") as file:
            stored = np.load(file)
            version = int(stored["format"])
            if version <= FORMAT:
                return FieldModel(_judge(stored, f"{field}.affinity"), _judge(stored, f"{field}.label"))
    except Exception:  # a damaged archive or array raises a dozen kinds of error
        raise BynameError(
            f"{path}: not a whole model of variants. Make one with `byname train variants`."
        ) from None
    raise BynameError(f"{path}: this model has format {version}, from a newer byname. Upgrade byname.")


def load_model(field: str, path: PathLike | None = None) -> FieldModel:
    """One field's model: the shipped one, or that in a file made by `byname train variants`."""
    if field not in FIELDS:
        raise BynameError(f'"{field}" is not a field. Use given or surname.')
    if not path:
        return _read(SHIPPED, field, 0)
    if not Path(path).is_file():
        raise BynameError(f"{path}: there is no such file. Make a model with `byname train variants`.")
    return _read(Path(path), field, Path(path).stat().st_mtime_ns)
