"""Training the weights of the vote (Driscoll and Yarowsky, section 4)."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, permutations

import numpy as np
from numpy.typing import NDArray

from byname.nicknames.features import Components
from byname.nicknames.voting import PAPER_WEIGHTS, Weights, votes

# The published weights are all fourteenths; training moves whole fourteenths from one feature to another.
VOTES = 14
# Six weights need no more than this many nicknames from each group. The paper used 145 pairs in all.
ENOUGH_NICKNAMES = 150


def average_precision(scores: NDArray[np.float64], true: NDArray[np.bool_], relevant: int) -> float:
    """The area under the precision-recall curve, where `relevant` counts true pairs, scored or not."""
    precision, recall = precision_recall(scores, true, relevant)
    return float(precision @ np.diff(recall, prepend=0))


def precision_recall(
    scores: NDArray[np.float64], true: NDArray[np.bool_], relevant: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Precision and recall at each score that a true pair has. Pairs with equal scores are taken together."""
    thresholds = np.unique(scores[true])[::-1]
    found = true.sum() - np.searchsorted(np.sort(scores[true]), thresholds)
    taken = len(scores) - np.searchsorted(np.sort(scores), thresholds)
    return found / taken, found / relevant


def train_weights(
    groups: Iterable[tuple[Components, Mapping[str, Sequence[int]]]], extracted: Mapping[str, Sequence[str]]
) -> Weights:
    """Climb from the published weights to those with the best average precision.

    Each group is nicknames with their true rows, and components that have not seen them. A feature that
    never fires, as extraction without a corpus, keeps its published weight.
    """
    blocks, labels = [], []
    for components, truth in groups:
        for nickname, rows in islice(truth.items(), ENOUGH_NICKNAMES):
            features = votes(components, nickname, extracted.get(nickname, ()))
            proposed = np.flatnonzero(features.any(axis=1))
            blocks.append(features[proposed])
            labels.append(np.isin(proposed, rows))
    features, true = np.concatenate(blocks), np.concatenate(labels)
    step = np.eye(len(PAPER_WEIGHTS))
    moves = [step[a] - step[b] for a, b in permutations(np.flatnonzero(features.any(axis=0)), 2)]
    best = np.round(np.array(PAPER_WEIGHTS) * VOTES)
    while True:
        options = [best, *(best + move for move in moves if (best + move).min() >= 0)]
        gains = [average_precision(features @ option, true, max(int(true.sum()), 1)) for option in options]
        if not np.argmax(gains):
            return Weights(*(best / VOTES).round(3).tolist())
        best = options[int(np.argmax(gains))]
