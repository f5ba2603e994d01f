"""Weighted voting over the paper's six features (Driscoll and Yarowsky, section 4)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from byname.nicknames.features import Components
from byname.nicknames.truncation import truncation_levels, truncation_scores

# Log scores are scaled over this many powers of ten, which is the range of the census's frequencies.
DECADES = 3.5


class Weights(NamedTuple):
    """What each feature's vote is worth."""

    extracted: float
    truncation: float
    morphology: float
    extraction_rank: float
    prior: float
    analyzed: float


PAPER_WEIGHTS = Weights(0.286, 0.214, 0.143, 0.143, 0.143, 0.071)


def votes(components: Components, nickname: str, extracted: Sequence[str] = ()) -> NDArray[np.float64]:
    """The six features, each from 0 to 1, of every name in the lexicon, in the order of `Weights`.

    `extracted` holds the full forms that a corpus gives for the nickname, best first.
    """
    lexicon = components.lexicon
    morphology = components.morphology(components.wordframe.analyze(nickname, components.roots))
    rows = [lexicon.row_of[text] for text in extracted if text in lexicon.row_of]
    ranks = np.zeros(len(lexicon.texts))
    ranks[rows] = 1 / np.arange(1, len(rows) + 1)
    truncation = truncation_scores(truncation_levels(nickname, lexicon.texts))
    features = np.column_stack(
        [ranks > 0, truncation, _scaled(morphology), ranks, _scaled(lexicon.prior), morphology > 0]
    )
    # The prior proposes nothing by itself: it only weighs what another component has proposed.
    features[(ranks + truncation + morphology) == 0] = 0
    return features


def _scaled(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 1 for the highest value down towards 0, on a log scale; 0 stays 0."""
    present = values > 0
    scaled = np.zeros_like(values)
    if present.any():
        scaled[present] = 1 / (1 - np.log10(values[present] / values.max()) * 2 / DECADES)
    return scaled
