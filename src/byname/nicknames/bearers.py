"""How many people of a sex and a time bore each candidate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from byname.catalog.shipped import ENGLISH
from byname.errors import BynameError
from byname.nicknames.lexicon import decade_priors
from byname.nicknames.links import Link
from byname.nicknames.model import Model

SEXES = {"m": "M", "male": "M", "f": "F", "female": "F"}
# Clerks mistake the sex now and then, and a few people bear a name of the other sex.
OTHER_SEX = 0.003
# A name is in use for a sex once this share of its bearers has that sex.
IN_USE = 0.05
# The births of one American decade get this much of the say; the rest covers other places and wrong years.
DECADE_SHARE = 0.9
# A nickname that the rules do not explain (Dob for Robert) is used this much, against one that they do.
IRREGULAR_USE = 0.25
# Those whose own name is a nickname (Eddie, Willie) mostly keep it, and take another this much less often.
ALREADY_SHORT = 0.25


def sex_named(sex: str | None) -> str | None:
    """M or F, however the user wrote it."""
    if sex is not None and sex.lower() not in SEXES:
        raise BynameError(f'"{sex}" is not a sex that byname knows. Use M or F.')
    return sex and SEXES[sex.lower()]


@dataclass(frozen=True)
class Bearers:
    """The people in question: those of a model's language, and of a sex and birth year where known."""

    model: Model
    sex: str | None = None
    born: int | None = None

    def weigh(self, text: str, link: Link, nickname_female: float | None) -> tuple[float, float]:
        """The link's certainty for these people, and how many would go by the nickname if it holds."""
        lexicon = self.model.components.lexicon
        row = lexicon.row_of.get(text)
        listing = link.listing
        usage = self._rare if row is None else float(lexicon.usage[row])
        female = (
            {"M": 0.0, "F": 1.0}.get((listing and listing.sex) or "", 0.5)
            if row is None
            else lexicon.female[row]
        )
        men, women = usage * (1 - female), usage * female
        if self._decade:
            male_share, female_share = self._decade.get(text, (0.0, 0.0))
            men += DECADE_SHARE * (male_share / 2 - men)
            women += DECADE_SHARE * (female_share / 2 - women)
        if self.sex is None:
            # Those who are registered under the nickname itself hint at the sex of those who go by it.
            asked = 0.5 if nickname_female is None else 0.1 + 0.8 * nickname_female
        else:
            asked = 1 - OTHER_SEX if self.sex == "F" else OTHER_SEX
        people = asked * women + (1 - asked) * men
        certainty = link.certainty * min(1.0, people / (men + women) / IN_USE)
        if listing and listing.source == "user":
            # The user knows their own records: their name counts as much as the commonest.
            return certainty, self._commonest
        return certainty, people * (IRREGULAR_USE + link.regular) * (1 if row is None else self._use[row])

    @cached_property
    def _use(self) -> NDArray[np.float64]:
        """The share of each name's bearers who go by any one nickname, up to a factor.

        They divide among the name's nicknames: Bert is fewer of the Roberts than of the Alberts. A long
        list is mostly rare ones, so only the root of their number counts.
        """
        parts = self.model.components
        if self.model.language != ENGLISH:
            # Without a census, usage is reckoned from these very counts, and allows for them already.
            return np.ones_like(parts.likeness.counts)
        nicknames = np.maximum(parts.likeness.counts, parts.lexicon.best_of_class(parts.likeness.counts))
        listed = parts.pairs.filter(source="catalog")
        short = set(listed["nickname"].to_list()) - set(listed["full_form"].to_list())
        use = np.array([ALREADY_SHORT if text in short else 1.0 for text in parts.lexicon.texts])
        return np.asarray(use / np.sqrt(1 + nicknames))

    @cached_property
    def _decade(self) -> dict[str, tuple[float, float]]:
        if self.born is None or self.model.language != ENGLISH:
            return {}
        return {text: (men, women) for text, men, women in decade_priors(self.born).iter_rows()}

    @cached_property
    def _rare(self) -> float:
        return float(self.model.components.lexicon.usage.min())

    @cached_property
    def _commonest(self) -> float:
        return float(self.model.components.lexicon.usage.max())
