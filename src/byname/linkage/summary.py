"""A run in a few figures and a sentence: how many links it made, and how many it expects to be wrong or missed."""

from typing import NamedTuple

import numpy as np

from byname.arrays import Floats, distinct
from byname.linkage.parts import Parts
from byname.linkage.resolver import Partition
from byname.records.layout import counted

# With fewer candidates than this for each record, the summary says why so little was found.
FEW_CANDIDATES = 0.2


class Summary(NamedTuple):
    records: tuple[int, ...]
    # The pairs that were weighed.
    candidates: int
    linked: int
    expected_wrong: float
    # The matches among the candidates that were not accepted.
    expected_missed: float
    # The records left unlinked because their best candidates are equally good.
    tied: int
    notes: list[str]

    @staticmethod
    def _counts(partition: Partition, sides: int) -> Floats:
        """The joins, the wrong ones, the missed ones, and each side's ties."""
        probability = partition.joins().probability
        torn = partition.undecided.where(partition.tied)
        if sides > 1:
            ties = [len(distinct(torn.a)), len(distinct(torn.b))]
        else:
            # In a pool, only a record that was left alone counts.
            ties = [int(np.count_nonzero(np.isnan(partition.certainty[distinct(np.r_[torn.a, torn.b])])))]
        return np.array(
            [len(probability), (1 - probability).sum(), partition.undecided.probability.sum(), *ties]
        )

    @classmethod
    def of(
        cls, parts: Parts[Partition], sizes: tuple[int, ...], candidates: int, notes: list[str]
    ) -> "Summary":
        counts = parts.ask(lambda partition: cls._counts(partition, len(sizes)))
        linked, wrong, missed, *ties = np.sum(counts, 0).tolist()
        return cls(sizes, candidates, int(linked), wrong, missed, int(min(ties)), notes)

    def __str__(self) -> str:
        sizes = " and ".join(f"{size:,}" for size in self.records)
        made = "link" if len(self.records) > 1 else "duplicate record"
        text = f"{counted(self.linked, made)} among {sizes} record{'s' * (self.records != (1,))}"
        if self.linked:
            wrong = f"{self.expected_wrong:,.{0 if self.expected_wrong > 10 else 1}f}"
            text += f"; about {wrong} ({self.expected_wrong / self.linked:.1%}) expected to be wrong"
        text += f". Weighed {counted(self.candidates, 'pair')}"
        text += (
            f"; about {self.expected_missed:,.0f} more may be matches." if self.expected_missed >= 1 else "."
        )
        if self.tied:
            text += f" Left unlinked for a tie between candidates: {self.tied:,}."
        if self.candidates < FEW_CANDIDATES * min(self.records) and min(self.records) > 100:
            text += " Most records had no candidate: no name is like theirs, or too many are to tell apart."
        return "\n".join([*self.notes, text])
