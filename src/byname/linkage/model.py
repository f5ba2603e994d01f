"""The numbers that turn observed agreements into odds, and the file that keeps them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from os import PathLike as OsPath
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from byname import data
from byname.arrays import Floats
from byname.errors import BynameError
from byname.evidence.levels import Comparison
from byname.files import PathLike, replacing

FORMAT = 1
KIND = "byname linkage model"
SHIPPED = data.FOLDER / "linkage" / "model.json"
# A real model takes some hundreds of kilobytes.
LARGEST_FILE = 100_000_000


@dataclass(frozen=True)
class Model:
    """What `link`, `dedupe` and `reconstitute` have learned. One that is given to them is used as it is."""

    # For each comparison and level, how often two records of one person are found at it.
    m: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    # How many relatives of each kind a record has among the others.
    relatives: Mapping[str, float] = field(default_factory=dict)
    # For each comparison, the values that these files use for each other, and what such a pair weighs.
    equivalents: Mapping[str, Sequence[tuple[str, str, float]]] = field(default_factory=dict)
    # The numbers of `group_scoring.Growth`, by name.
    growth: Mapping[str, float] = field(default_factory=dict)
    # The two networks of `life_scoring`, each a list of layers.
    networks: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # The rounds that fitting took, and whether it had converged by then.
    rounds: int = 0
    converged: bool = True

    def m_of(self, comparison: Comparison) -> Floats:
        """By the levels' numbers."""
        known = {} if comparison.fixed else self.m.get(comparison.key, {})
        return np.array(
            [1.0, *(known.get(key, m) for key, m in zip(comparison.keys, comparison.m[1:], strict=True))]
        )

    def as_json(self) -> str:
        parts = {"kind": KIND, "format": FORMAT, **asdict(self)}
        lines = [
            f"{json.dumps(name)}: {json.dumps(part, ensure_ascii=False, indent=None if name == 'networks' else 1)}"
            for name, part in parts.items()
        ]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def save(self, path: PathLike, *, force: bool = False) -> None:
        with replacing(path, force=force) as draft:
            draft.write_text(self.as_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        try:
            if Path(path).stat().st_size > LARGEST_FILE:
                raise ValueError
            stored = json.loads(Path(path).read_text(encoding="utf-8-sig"))
            if stored["kind"] == KIND and stored["format"] > FORMAT:
                raise BynameError(
                    f"{path}: this model has format {stored['format']}, from a newer byname. Upgrade byname."
                )
            model = cls(**{part.name: stored[part.name] for part in fields(cls)})
            model._check()
        except BynameError:
            raise
        except FileNotFoundError:
            raise BynameError(f"{path}: there is no such file. Make a model with --save-model.") from None
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            raise BynameError(
                f"{path}: this is not a whole linkage model. Make one with --save-model."
            ) from None
        return model

    def _check(self) -> None:
        """Raise `ValueError` for a number that no fitting gives."""
        shares = [m for levels in self.m.values() for m in levels.values()]
        numbers = [*self.relatives.values(), *self.growth.values()]
        numbers += [bits for listed in self.equivalents.values() for _, _, bits in listed]
        numbers += [
            np.sum(np.array(array, float))
            for layers in self.networks.values()
            for layer in layers
            for array in layer
        ]
        if (
            not all(0 < m <= 1 for m in shares)
            or not np.isfinite(numbers).all()
            or min(self.relatives.values(), default=0) < 0
        ):
            raise ValueError


@cache
def shipped_model() -> Model:
    return Model.load(SHIPPED)


class Models(NamedTuple):
    """What the option `model` may name: a model of spelling, a linkage model, or a list with one of each."""

    spelling: PathLike | None = None
    linkage: Model | None = None

    @classmethod
    def of(cls, given: Any) -> "Models":
        if given is None:
            return cls()
        listed = [given] if isinstance(given, str | OsPath | Model) else list(given)
        linkage = [one for one in listed if isinstance(one, Model) or _is_json(Path(one))]
        spelling = [Path(one) for one in listed if not isinstance(one, Model) and one not in linkage]
        if len(linkage) > 1 or len(spelling) > 1:
            raise BynameError(
                "Several models of one kind are given. Give one of spelling, one of linkage, or both."
            )
        loaded = [one if isinstance(one, Model) else Model.load(one) for one in linkage]
        return cls(next(iter(spelling), None), next(iter(loaded), None))


def _is_json(path: Path) -> bool:
    if not path.is_file():
        return path.suffix.lower() == ".json"
    with path.open("rb") as file:
        return path.suffix.lower() == ".json" or b"{" in file.read(4)
