"""Training the weights of the vote (Driscoll and Yarowsky, section 4)."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, permutations

import numpy as np

from byname.errors import import_extra
from byname.nicknames.features import Components
from byname.nicknames.links import Mentions, ranked
from byname.nicknames.voting import PAPER_WEIGHTS, Weights, votes

# The published weights are all fourteenths; training moves whole fourteenths from one feature to another.
VOTES = 14
# Six weights need no more than this many nicknames from each group. The paper used 145 pairs in all.
ENOUGH_NICKNAMES = 150


def train_weights(
    groups: Iterable[tuple[Components, Mapping[str, Sequence[int]]]], mentions: Mentions
) -> Weights:
    """Climb from the published weights to those with the best average precision.

    Each group is nicknames with their true rows, and components that have not seen them. A feature that
    never fires, as extraction without a corpus, keeps its published weight.
    """
    precision = import_extra("sklearn.metrics", extra="train").average_precision_score
    blocks, labels = [], []
    for components, truth in groups:
        for nickname, rows in islice(truth.items(), ENOUGH_NICKNAMES):
            features = votes(components, nickname, ranked(mentions, nickname))
            proposed = np.flatnonzero(features.any(axis=1))
            blocks.append(features[proposed])
            labels.append(np.isin(proposed, rows))
    features, true = np.concatenate(blocks), np.concatenate(labels)
    if not true.any():
        return PAPER_WEIGHTS
    step = np.eye(len(PAPER_WEIGHTS))
    moves = [step[a] - step[b] for a, b in permutations(np.flatnonzero(features.any(axis=0)), 2)]
    best = np.round(np.array(PAPER_WEIGHTS) * VOTES)
    while True:
        options = [best, *(best + move for move in moves if (best + move).min() >= 0)]
        gains = [precision(true, features @ option) for option in options]
        if not np.argmax(gains):
            return Weights(*(best / VOTES).round(3).tolist())
        best = options[int(np.argmax(gains))]
