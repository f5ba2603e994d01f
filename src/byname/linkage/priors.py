"""The odds that two records are one person before they are compared.

Who has a match depends on who they are: in a census linked to army rolls, the men of one generation.
So records are counted in strata, by sex and period of birth.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from byname.arrays import Floats, Ids
from byname.evidence.comparisons.life import likeliest_births
from byname.evidence.comparisons.sex import sexes_of
from byname.evidence.profiles import Profiles
from byname.evidence.view import SEXES
from byname.evidence.years import YEARS

PERIOD_YEARS = 5
# The last period, and the last sex, is "unknown".
SHAPE = (len(SEXES) + 1, YEARS // PERIOD_YEARS + 1)
_SEX_AXIS = 0
# Before anything is estimated, this share of the smaller file has a match.
FIRST_GUESS = 0.5
# A stratum's share of matched records starts from its file's, which counts as this many records.
PRIOR_RECORDS = 20
# No stratum is taken to be matched more surely than this: there are always records that nobody else has.
MOST_MATCHED = 0.97


def strata(profiles: Profiles) -> Ids:
    """Each record's stratum, as a flat index into `SHAPE`. An unknown -1 wraps round to the last place."""
    born = likeliest_births(profiles)
    period = np.where(np.isnan(born), -1, np.clip(born, 0, YEARS - 1) // PERIOD_YEARS).astype(np.int32)
    return np.asarray(sexes_of(profiles).astype(np.int32) % SHAPE[0] * SHAPE[1] + period % SHAPE[1])


def count_strata(stratum: Ids, probability: Floats | None = None) -> Floats:
    return np.bincount(stratum, probability, SHAPE[0] * SHAPE[1]).astype(float)


@dataclass(frozen=True)
class Prior:
    # For each file, its records and its expected matches by stratum.
    records: tuple[Floats, Floats]
    matched: tuple[Floats, Floats]
    one_to_one: bool

    @classmethod
    def first(cls, left: Floats, right: Floats, *, one_to_one: bool) -> Self:
        matches = FIRST_GUESS * (min(left.sum(), right.sum()) if one_to_one else left.sum())
        return cls((left, right), (left * matches / left.sum(), right * matches / right.sum()), one_to_one)

    def _odds(self, side: int) -> Floats:
        """For each stratum of one file, the log odds that a record has a match."""
        records, matched = self.records[side], self.matched[side]
        overall = (matched.sum() + 1) / (records.sum() + 2)
        share = np.minimum((matched + PRIOR_RECORDS * overall) / (records + PRIOR_RECORDS), MOST_MATCHED)
        return np.asarray(np.log2(share / (1 - share)))

    def _commoner_among_matches(self, axis: int) -> Floats:
        """For each sex or period, how many bits less its agreement says, as it is commoner among the matched."""
        records, matched = (
            np.add(*counts).reshape(SHAPE).sum(1 - axis)[:-1] for counts in (self.records, self.matched)
        )
        # No sex is taken to be rarer than half; see `comparisons.sex`.
        assumed = np.maximum(records / max(records.sum(), 1), 0.5 if axis == _SEX_AXIS else 1e-9)
        among_matches = (matched + PRIOR_RECORDS * assumed) / (matched.sum() + PRIOR_RECORDS)
        return np.append(np.log2(among_matches / assumed), np.nan)

    def weights(self, left: Ids, right: Ids) -> Floats:
        """The log odds for pairs whose records are in the strata `left` and `right`."""
        if not self.one_to_one:
            return np.asarray(self._odds(0).take(left) - np.log2(self.records[1].sum()))
        odds: Floats = (
            self._odds(0).take(left) + self._odds(1).take(right) - np.log2(self.matched[0].sum() + 1)
        )
        # The u of sex and of birth were measured among all records. This corrects them to those that have a match.
        for axis, places in enumerate(np.indices(SHAPE).reshape(2, -1)):
            commoner = self._commoner_among_matches(axis)[places]
            odds -= np.nan_to_num(commoner.take(left) + commoner.take(right), copy=False) / 2
        return odds
