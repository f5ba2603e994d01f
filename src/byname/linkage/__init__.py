"""Linking two files, finding duplicates and finding people. docs/model.md has the equations.

Start at `links` (`link`), `duplicates` (`dedupe`) or `people` (`reconstitute`). Each goes through these steps:

1. `pool` reads the records and puts them in a fixed order. A record's *place* is its position in that order.
   For `dedupe` and `reconstitute`, `pooled` puts all files in one pool and takes it through steps 1 to 4.
2. `tokens` gives each record its blocking keys, and `blocking` applies the blocking rules to find candidate pairs.
3. `observing` has `byname.evidence` compare them. A compared pair is an *edge* between two records.
4. `fitting` estimates the `model` by expectation and maximization. In each round `scoring` turns levels into match
   weights, with the learned `equivalents` and a penalty for what `relatives` share too. `link_types` adds the prior
   (for two files, from `priors`), and `rivals` turns the odds into probabilities.
5. `link` proposes each record's best edge. The other two build clusters, which are `groups` while they grow: in each
   round of `growing`, `group_scoring` weighs pairs of groups and `choices` finds the joins to make. `reconstitute`
   uses `life_scoring` instead, with the constraints of `lives` and `bounds`, and networks that read `features`.
6. `resolver` cuts the proposed joins at a probability.
7. `outcome`, `summary`, `tables` and `propensity` present the result.

`decisions` brings in what the user has said of pairs, and `parts` lets Spark run the same loops.

Pairs are two arrays of places, `a` and `b`, or one array in which each pair is *packed* into a number
(`byname.arrays.pack`). Weights and log odds are in *bits*.
"""

from byname.linkage.decisions import decide
from byname.linkage.duplicates import Duplicates, dedupe, find_duplicates
from byname.linkage.links import find_links, link
from byname.linkage.model import Model
from byname.linkage.outcome import Linkage
from byname.linkage.people import People, find_people

__all__ = [
    "Duplicates",
    "Linkage",
    "Model",
    "People",
    "decide",
    "dedupe",
    "find_duplicates",
    "find_links",
    "find_people",
    "link",
]
