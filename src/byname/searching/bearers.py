"""Which records bear each name of one field, and how they write it."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
import polars as pl

from byname.arrays import Ids, distinct, pack, spread, unpack
from byname.evidence.forms import ROLES
from byname.evidence.values import Values
from byname.names.normalize import fold
from byname.nets import Lexicon
from byname.nets.population import is_wild

# The forms that byname has worked out from a name, which are not written in the record.
DERIVED = (ROLES["stem"], ROLES["reading"])
# A piece may be written as several words, as "van der Berg" is.
MOST_WORDS = 3


def _as_written(text: str, name: str) -> str:
    """A piece as the whole `name` spells it, or else with a capital."""
    words = name.replace("-", " ").split()
    runs = (" ".join(words[at : at + size]) for size in range(1, MOST_WORDS + 1) for at in range(len(words)))
    word = text if is_wild(text) else next((run for run in runs if fold(run) == text), text)
    return word.title() if word.isupper() or word.islower() else word


class Bearers:
    """Of the names in a `lexicon`, which are known by their numbers. `names_of` gives the whole names in some rows."""

    def __init__(
        self, lexicon: Lexicon, forms: Values | None, names_of: Callable[[Ids], list[str | None]]
    ) -> None:
        self._lexicon, self._forms, self._names_of = lexicon, forms, names_of
        self._written: dict[int, str] = {}

    def _listed(self, *, derived: bool) -> tuple[Ids, Ids]:
        """Where each name's rows start, and the rows."""
        pairs: Ids = np.zeros(0, np.int64)
        if (forms := self._forms) is not None:
            piece, form = np.nonzero((forms.parts >= 0) & (derived | ~np.isin(forms.tag, DERIVED)))
            pairs = distinct(pack(forms.parts[piece, form], forms.rows()[form]))
        names, rows = unpack(pairs)
        return names.searchsorted(np.arange(len(self._lexicon) + 1)), rows

    @cached_property
    def _in_any_form(self) -> tuple[Ids, Ids]:
        """For each name, how many records are found under it, and the first of them."""
        starts, rows = self._listed(derived=True)
        return np.diff(starts), np.append(rows, 0)[starts[:-1]]

    @cached_property
    def _as_recorded(self) -> tuple[Ids, Ids]:
        return self._listed(derived=False)

    def counts(self, names: Ids) -> Ids:
        """How many records a search finds under each name."""
        return self._in_any_form[0].take(names)

    def rows(self, texts: Sequence[str]) -> pl.DataFrame:
        """`name, row` for each record in which one of these folded names is written."""
        names, (starts, rows) = distinct(np.append(self._lexicon.find(texts), -1))[1:], self._as_recorded
        counts = starts[names + 1] - starts[names]
        found = pl.Series(self._lexicon.terms.text[names].astype(str).tolist(), dtype=pl.String)
        each = found.gather(np.arange(len(names)).repeat(counts))
        return pl.DataFrame({"name": each, "row": rows.take(spread(starts[names], counts))})

    def written(self, names: Ids) -> list[str]:
        """Each name as its first bearer spells it."""
        if new := [name for name in names.tolist() if name not in self._written]:
            texts, wholes = self._lexicon.terms.text[new].tolist(), self._names_of(self._in_any_form[1][new])
            for name, text, whole in zip(new, texts, wholes, strict=True):
                self._written[name] = _as_written(text.decode(), whole or "")
        return [self._written[name] for name in names.tolist()]
