"""How `reconstitute` scores a pair of groups: its evidence, read in the context of its roles, relatives and rivals.

Two small networks, fitted by `byname.training.linkage`, turn the model's terms into odds. The first reads one pair
of groups. The second reads a group's best choice beside its rivals and the pairs that their relatives make, which
is how evidence flows from one relative to another.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from byname.arrays import Flags, Floats, Ids, distinct, pack
from byname.errors import BynameError
from byname.evidence.pairs import Pairs
from byname.linkage import features
from byname.linkage.choices import Choices
from byname.linkage.group_scoring import HOPELESS_BITS, GroupScorer
from byname.linkage.groups import Groups, ScoredPairs
from byname.linkage.lives import Families, Ties, impossible_life
from byname.linkage.observing import BATCH, ObservedPairs
from byname.linkage.rivals import probability_of
from byname.linkage.scoring import Weighed
from byname.nets.model import FIELDS

# A name that weighs less is another name.
OTHER_NAME_BITS = -2.0


class Network:
    """Layers of weights, as [output, input], and biases. It gives log odds, in bits."""

    def __init__(self, layers: Sequence[Any]) -> None:
        self._layers = [
            (np.array(weights, np.float32), np.array(biases, np.float32)[:, None])
            for weights, biases in layers
        ]

    def __call__(self, seen: Floats) -> Floats:
        """For features as [feature, pair]."""
        first_weights, _ = self._layers[0]
        if len(seen) != first_weights.shape[1]:
            raise BynameError(
                "This linkage model is from another release. Fit it again, and save it with --save-model."
            )
        *hidden, (last_weights, last_biases) = self._layers
        for weights, biases in hidden:
            seen = np.maximum(weights @ seen + biases, 0)
        return np.asarray((last_weights @ seen + last_biases)[0])


@dataclass
class LifeScorer(GroupScorer):
    ties: Ties = field(default_factory=dict)
    _families: Families | None = None

    def __post_init__(self) -> None:
        self.networks = {name: Network(layers) for name, layers in self.scorer.model.networks.items()}

    def families(self, groups: Groups) -> Families:
        if self._families is None or self._families.groups is not groups:
            self._families = Families.of(groups, self.ties)
        return self._families

    def barred(self, groups: Groups, a: Ids, b: Ids) -> Flags:
        return np.asarray(super().barred(groups, a, b) | impossible_life(groups, a, b))

    def affected(self, groups: Groups, grown: Flags, a: Ids, b: Ids) -> Flags:
        """Also the pairs in which both groups have a relative who has grown."""
        touched = np.zeros(len(groups), bool)
        for relatives in self.families(groups).relatives.values():
            touched[relatives.rows()[grown.take(relatives.parts[0])]] = True
        return np.asarray(super().affected(groups, grown, a, b) | touched.take(a) & touched.take(b))

    def suggested(self, groups: Groups, grown: Flags) -> Ids:
        """Two fathers, two mothers or two spouses of one person, however unlike their names."""
        rows, pairs = np.flatnonzero(grown), []
        for relation in ("father", "mother", "spouse"):
            _, x, y = self.families(groups).facing(relation, rows, rows)
            pairs.append(pack(x, y)[x < y])
        return distinct(np.concatenate(pairs))

    def _of_registers(self, groups: Groups, a: Ids, b: Ids) -> Flags:
        """Which pairs are such as the networks know: not a tree's people alone, nor a birth with its baptism."""
        listed, born, died = (groups.profiles.traits[part].numbers for part in ("listed", "born", "died"))
        entered = (listed[a] < groups.sizes[a]) & (listed[b] < groups.sizes[b])
        return np.asarray(entered & (born[a] * born[b] == 0) & (died[a] * died[b] == 0))

    def read(self, name: str, seen: Floats, plain: Floats, groups: Groups, a: Ids, b: Ids) -> Floats:
        """A network's log odds for the pairs (a, b). Training overrides this to see what is asked."""
        return self.networks[name](seen) if name in self.networks else plain

    def bits(self, groups: Groups, edges: ObservedPairs, weighed: Weighed, prior: Floats) -> Floats:
        bits = super().bits(groups, edges, weighed, prior)
        # A network has only been shown the pairs that are not hopeless, or that have come to share a child.
        readable = bits > HOPELESS_BITS
        pair, x, y = self.families(groups).facing("child", edges.a, edges.b)
        readable[pair[(x == y) & (groups.sizes.take(x) > 1)]] = True
        # A stepmother shares the husband and the children. No network makes her one with a woman of another name.
        given, surname = (weighed.weights.get(field, np.float32(0)) for field in FIELDS)
        readable &= np.maximum(given, surname) >= OTHER_NAME_BITS
        at = np.flatnonzero(readable & ~weighed.impossible & self._of_registers(groups, edges.a, edges.b))
        edges = edges.take(at)
        # The group that the registers name first goes on the left.
        named = groups.profiles.traits["first named"].numbers
        turned = named.take(edges.a) > named.take(edges.b)
        a, b = np.where(turned, edges.b, edges.a), np.where(turned, edges.a, edges.b)
        pairs = Pairs(self.evidence.between(groups.profiles, groups.profiles), a, b)
        seen = features.of_pairs(
            pairs, edges, weighed.take(at), prior.take(at), self.families(groups), self.scorer.records
        )
        bits[at] = self.read("pairs", seen, bits[at], groups, a, b)
        return bits

    def probabilities(self, groups: Groups, scored: ScoredPairs, choices: Choices, unlike: Floats) -> Floats:
        probability, of_rivals = choices.probabilities(unlike), features.of_rivals(choices, unlike)
        known = np.flatnonzero(self._of_registers(groups, choices.chooser, choices.chosen))
        for at in np.array_split(known, len(known) // BATCH + 1):
            a, b = choices.chooser.take(at), choices.chosen.take(at)
            seen = np.concatenate(
                [of_rivals[:, at], features.of_relatives(a, b, scored, self.families(groups))]
            )
            plain = np.log2(probability[at] / np.maximum(1 - probability[at], 1e-9))
            probability[at] = probability_of(self.read("choices", seen, plain, groups, a, b))
        return probability
