"""Fitting the two networks of `linkage.life_scoring` to the pairs that the resolver really meets.

Which groups are compared depends on the networks, so parishes are resolved, the networks fitted to all that was
asked of them, and the parishes resolved again with those (Ross, Gordon and Bagnell's DAgger).
"""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from byname.arrays import Floats, Ids, best_of_runs, pack, unpack
from byname.linkage.groups import Groups
from byname.linkage.growing import grow
from byname.linkage.life_scoring import LifeScorer
from byname.linkage.model import Model
from byname.linkage.parts import Whole
from byname.linkage.people import single_mentions
from byname.linkage.pooled import PooledRun, pooled_run
from byname.training.labelled import Labelled

# The networks fitted after each pass. The second reads the first one's odds, and so follows a pass behind.
PASSES = (("pairs",), ("pairs", "choices"), ("pairs", "choices"), ("choices",))
HIDDEN = {"pairs": (64, 24), "choices": (24,)}
# From each pass over one parish, at most this many examples. A real one counts as this many simulated ones.
EXAMPLES, REAL = {"pairs": 5000, "choices": 3000}, 6
# A pair that the model already tells right by this many bits teaches little, and only one in so many is kept.
EASY_BITS, EASY_ONE_IN = 6.0, 8
EPOCHS, DECAY = 14, 0.01


class Examples(NamedTuple):
    # As [example, feature].
    seen: Floats
    same: Floats
    weight: Floats

    @classmethod
    def concat(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def _leading_people(groups: Groups, people: Ids) -> Ids:
    """The person that most of each group's mentions are; -1 for one whom the truth does not list."""
    pairs, counts = np.unique(pack(groups.of_record, people + 1), return_counts=True)
    group, person = unpack(pairs)
    return np.asarray(person[best_of_runs(group, counts)] - 1)


@dataclass
class _Watched(LifeScorer):
    people: Ids = field(default_factory=lambda: np.zeros(0, int))
    asked: dict[str, list[Examples]] = field(default_factory=lambda: defaultdict(list))

    def read(self, name: str, seen: Floats, plain: Floats, groups: Groups, a: Ids, b: Ids) -> Floats:
        bits = super().read(name, seen, plain, groups, a, b)
        x, y = _leading_people(groups, self.people)[[a, b]]
        # A listed person and an unlisted one are two, but such pairs are twice as many as their share.
        weight = (1.0 * (x >= 0) + (y >= 0)) / 2
        same = (x == y) & (x >= 0)
        easy = np.where(same, bits, -bits) > EASY_BITS
        weight *= np.where(easy, EASY_ONE_IN * ((a + 3 * b) % EASY_ONE_IN == 0), 1)
        self.asked[name].append(Examples(seen.T[weight > 0], same[weight > 0], weight[weight > 0]))
        return bits


def _fitted(examples: Examples, hidden: tuple[int, ...]) -> list[Any]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    network = MLPClassifier(
        hidden, alpha=DECAY, batch_size=512, learning_rate_init=0.003, warm_start=True, random_state=0
    )
    weight = (examples.weight / examples.weight.mean()).astype(np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # The last epochs take small steps, to settle.
        for epochs, rate in ((EPOCHS - 4, 0.003), (3, 0.0007), (1, 0.0001)):
            network.set_params(max_iter=epochs, learning_rate_init=rate).fit(
                examples.seen, examples.same, sample_weight=weight
            )
    layers = [
        [weights.T.astype(float), biases.astype(float)]
        for weights, biases in zip(network.coefs_, network.intercepts_, strict=True)
    ]
    layers[-1] = [array / np.log(2) for array in layers[-1]]
    return [[array.round(3).tolist() for array in layer] for layer in layers]


def _asked_of(pooled: PooledRun, people: Ids, networks: dict[str, Any], times: int) -> dict[str, Examples]:
    """A sample of what the networks are asked while one parish is resolved."""
    scorer = replace(pooled.scorer, model=replace(pooled.scorer.model, networks=networks))
    mentions = single_mentions(pooled._replace(scorer=scorer), scorer_class=partial(_Watched, people=people))
    grow(Whole(mentions), None)
    found = {}
    for name, parts in cast("_Watched", mentions.group_scorer).asked.items():
        examples = Examples.concat(parts)
        # By content, as the threads ask in any order.
        key = examples.seen.astype(float) @ np.sqrt(np.arange(2, examples.seen.shape[1] + 2)) * 1000 % 1
        kept = np.argsort(key, kind="stable")[: EXAMPLES[name] * times]
        found[name] = Examples(*(array[kept] for array in examples))
    return found


def fit_networks(real: Sequence[Labelled], simulated: Sequence[Labelled], start: Model) -> dict[str, Any]:
    sets = []
    for one, times in [*((one, REAL) for one in real), *((one, 1) for one in simulated)]:
        pooled = pooled_run(one.files, roles="all", start=start)
        sets.append((pooled, one.people(pooled.pool), times))
    networks: dict[str, Any] = {}
    examples: dict[str, list[Examples]] = defaultdict(list)
    for names in PASSES:
        asked = [_asked_of(pooled, people, networks, times) for pooled, people, times in sets]
        for name in names:
            # The last two passes are kept.
            examples[name] = [*examples[name][-1:], Examples.concat([own[name] for own in asked])]
            networks[name] = _fitted(Examples.concat(examples[name]), HIDDEN[name])
    return networks
