"""The likeliest candidates for a nickname, and what each component says of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Indel, LCSseq, Postfix, Prefix
from rapidfuzz.process import cdist

from byname.nicknames.edits import EditWeights, letter_codes
from byname.nicknames.lexicon import Lexicon, birth_profiles
from byname.nicknames.likeness import Likeness
from byname.nicknames.sounds import VOWELS, consonants, rhyme, sound_keys, syllables
from byname.nicknames.truncation import lemma, truncation_levels
from byname.nicknames.wordframe import Frame, Roots, WordFrame, without_suffix

Column = NDArray[Any]

# How many candidates each first look passes on. The true full forms that these miss share
# next to nothing with the nickname (Daisy, Margaret), and no later stage would find them.
BY_SPELLING, BY_LIKENESS, BY_MORPHOLOGY = 110, 40, 15
# Below any score that the analyzer gives: stands for "not derived" on the log scale.
_NO_ANALYSIS = 1e-9
# Alignments that weigh less than this are all equally hopeless.
_HOPELESS = -8.0


class Candidates(NamedTuple):
    """One nickname's shortlist: rows of the lexicon, their features by name, and the analyzer's findings.

    `female` is the share of women among those who were registered under the nickname itself.
    """

    nickname: str
    rows: NDArray[np.intp]
    features: dict[str, Column]
    analyses: dict[int, tuple[float, Frame]]
    female: float | None


@dataclass(frozen=True)
class Components:
    """All that is learned about one language, short of how to combine it."""

    lexicon: Lexicon
    pairs: pl.DataFrame
    wordframe: WordFrame
    edits: EditWeights

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.lexicon, self.pairs, self.wordframe.suffixes)

    @cached_property
    def roots(self) -> Roots:
        return Roots(self.lexicon.texts)

    def morphology(self, analyses: dict[int, tuple[float, Frame]]) -> NDArray[np.float64]:
        """The analyzer's score for every name of the lexicon; 0 for those that it does not derive."""
        scores = np.zeros(len(self.lexicon.texts))
        scores[list(analyses)] = [score for score, _ in analyses.values()]
        return scores

    def candidates(self, nicknames: Sequence[str]) -> Iterator[Candidates]:
        """Each folded nickname's shortlist. Its own known pairs are never among the evidence."""
        for nickname, births, female, era in birth_profiles(nicknames).iter_rows():
            stem = lemma(without_suffix(nickname, self.wordframe.suffixes))
            stem = stem if len(stem) > 1 else nickname[:2]
            analyses = self.wordframe.analyze(nickname, self.roots)
            morphology = self.morphology(analyses)
            likeness = self.likeness.features(nickname)
            rows = self._shortlist(nickname, stem, morphology, likeness)
            features = {
                **self._spelling(nickname, stem, rows),
                **self._bearers(nickname, rows, births, female, era),
                **{name: values[rows] for name, values in likeness.items()},
                "morphology": np.log(morphology[rows] + _NO_ANALYSIS),
                "morphology_found": morphology[rows] > 0,
            }
            yield Candidates(nickname, rows, features | _rivalry(features), analyses, female)

    def _shortlist(self, nickname: str, stem: str, morphology: Column, likeness: dict[str, Column]) -> Column:
        lexicon = self.lexicon
        key, stem_key = sound_keys([nickname, stem])
        spelling = (
            _scores(stem_key, lexicon.keys, LCSseq) / len(stem_key)
            + 0.5 * _scores(key, lexicon.keys, LCSseq) / len(key)
            + 0.2 * np.minimum(_scores(stem_key, lexicon.keys, Prefix), 3)
        )
        for part, weight in ((stem, 0.4), (rhyme(stem), 0.15)):
            if len(part) > 1:
                spelling[[row for row, _, _ in self.roots.around(part)]] += weight
        standing = 0.05 * self._log_prior + 0.15 * likeness["nicknames"]
        looks = (
            (spelling + standing, BY_SPELLING),
            (np.maximum(likeness["like_sound"], likeness["class_sound"] - 0.1) + 0.1 * spelling, BY_LIKENESS),
            (np.log(morphology + _NO_ANALYSIS) + 5 * standing, BY_MORPHOLOGY),
        )
        rows = np.unique(np.concatenate([_best(scores, count) for scores, count in looks]))
        return np.asarray(rows[rows != lexicon.row_of.get(nickname, -1)])

    def _spelling(self, nickname: str, stem: str, rows: Column) -> dict[str, Column]:
        texts = [self.lexicon.texts[row] for row in rows]
        keys = [self.lexicon.keys[row] for row in rows]
        key, stem_key = sound_keys([nickname, stem])
        levels = truncation_levels(nickname, texts)
        aligned = self.edits.align(nickname, letter_codes(texts))
        lengths = np.array([len(text) for text in texts])
        ends = np.array(
            [[syllables(t[:end]), syllables(t[end:])] for t, end in zip(texts, aligned.end, strict=True)]
        )
        before, after = ends.reshape(-1, 2).T
        places = [text.find(stem) for text in texts]
        return {
            "truncation": levels,
            **{f"level_{level}": levels == level for level in (1, 2, 3, 4)},
            "edit": np.maximum(np.maximum(aligned.from_start, aligned.from_later), _HOPELESS),
            "edit_from_start": np.maximum(aligned.from_start, _HOPELESS),
            "edit_from_later": np.maximum(aligned.from_later, _HOPELESS),
            # Nicknames keep the first or the stressed syllable, and stress is counted from a name's end.
            "syllables_kept": before,
            "syllables_after": after,
            "ends_in_last_syllable": after == 0,
            "ends_in_penult": after == 1,
            "starts_syllable": np.array(
                [at > 0 and text[at + 1 : at + 2] in VOWELS for text, at in zip(texts, places, strict=True)]
            ),
            "shorter_by": np.clip(lengths - len(nickname), -4, 6),
            "not_shorter": lengths <= len(nickname),
            "length": np.full(len(rows), min(len(nickname), 10)),
            "stem_length": np.full(len(rows), min(len(stem_key), 6)),
            "same_initial": _scores(key, keys, Prefix) > 0,
            "prefix": np.minimum(_scores(nickname, texts, Prefix), 6),
            "stem_prefix": _scores(stem_key, keys, Prefix) / len(stem_key),
            "postfix": _scores(key, keys, Postfix) / len(key),
            "whole_sound_within": np.array([key in other for other in keys]),
            "stem_sound_within": np.array([stem_key in other for other in keys]),
            "rhyme_within": np.array([rhyme(stem_key) in other for other in keys]) * len(rhyme(stem_key)[:4]),
            "letters_kept": _scores(key, keys, LCSseq) / len(key),
            "consonants_lost": len(consonants(stem_key)) - _scores(consonants(stem_key), keys, LCSseq),
            "same_sound": np.array([key == other for other in keys]),
            "similarity": cdist([key], keys, scorer=Indel.normalized_similarity)[0],
        }

    def _bearers(
        self, nickname: str, rows: Column, births: float | None, female: float | None, era: float | None
    ) -> dict[str, Column]:
        """Whether those who bear the nickname and the full form are of one sex and one generation."""
        lexicon = self.lexicon
        women = lexicon.female[rows]
        by_ending = self.likeness.female_share(nickname)
        return {
            "prior": self._log_prior[rows],
            "usage": np.log(lexicon.usage[rows]),
            "rare_spelling": lexicon.rarity[rows],
            "spellings": np.log1p(lexicon.class_sizes[rows]),
            "female": women,
            "sex_by_ending": (2 * by_ending - 1) * (2 * women - 1),
            "sex_by_births": (0 if female is None else 2 * female - 1) * (2 * women - 1),
            "births": np.full(len(rows), np.log1p(births or 0)),
            "era": np.nan_to_num(lexicon.era[rows] - 1950) / 30,
            "era_gap": np.nan_to_num(np.abs(lexicon.era[rows] - (era or np.nan)) / 30, nan=1.0),
        }

    @cached_property
    def _log_prior(self) -> Column:
        return np.asarray(np.log(self.lexicon.prior / self.lexicon.prior.max()))


def _scores(text: str, others: Sequence[str], metric: Any) -> Column:
    return np.asarray(cdist([text], others, scorer=metric.similarity, dtype=np.float32)[0])


def _best(scores: Column, count: int) -> Column:
    """The rows of the highest scores; of those that tie, the first."""
    if len(scores) <= count:
        return np.arange(len(scores))
    rows = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return np.asarray(rows[np.argsort(-scores[rows], kind="stable")[:count]])


def _rivalry(features: dict[str, Column]) -> dict[str, Column]:
    """Each candidate against its rivals: a fair match counts for more where there is no better one."""
    standing = features["edit"] + 0.5 * features["prior"] + features["nicknames"]
    behind = {
        f"{name}_behind": values - values.max()
        for name in ("edit", "morphology", "like_sound", "like_prefix")
        for values in [features[name]]
    }
    return behind | {
        "standing": standing - np.logaddexp.reduce(standing),
        "rank": np.log1p(np.searchsorted(np.sort(-standing), -standing)),
    }
