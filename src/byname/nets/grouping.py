"""Spelling groups: the learned weights, which form no groups, closed into keys that can be stored.

Names are grouped by average linkage, each counted by its frequency. A name that lies between groups then gets the
key of a second one too, since no single cut can serve it.

Groups merge down to a cut in bits, and only if their commonest names are alike.
Well-known surnames that sound unlike, as Hale and Hall do, are two, however often a clerk mistakes one for the other.
Given names that the catalog lists stay as it has them.
"""

from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids, best_of_runs, find, numbered, pack, ranks, sums, unpack
from byname.cores import on_all_cores
from byname.nets import candidates
from byname.nets.kinds import Kind
from byname.nets.lexicon import Lexicon, Neighbours
from byname.nets.probability import SUREST, least_chance, probability
from byname.nets.terms import Terms
from byname.nets.thresholds import THRESHOLDS
from byname.nets.weights import EXACT_M, sex_gap

# The average is of the ratios' square roots. That of the ratios follows one close pair, and that of the weights
# one distant pair.
POWER = 0.5
# No name has more keys than this.
MOST_KEYS = 3
# Merging starts at this weight and comes down a bit at a time, so that the closest names merge first.
HIGHEST, ROUNDS_A_BIT, LAST_ROUNDS = 14, 2, 8
# A name that this share of the population bears is a name in its own right.
OWN_RIGHT = 1e-5
# The first vowel is long before another vowel, or before one consonant and a silent e: Speake, Hale.
_LONG_VOWEL = r"^[^aeiouy]*[aeiouy]([aeiouy]|[^aeiouywr]es?$)"
# A name with more letters than this after another is a name of its own: Williamson, Maryjane.
LONGEST_ENDING = 2
# Pairs are judged this many at a time, to bound memory.
BATCH = 1 << 18
# Each signature is followed to this many of its commonest names.
FOLLOWED = 60
# Two names whose bearers differ this much in their share of women are a man's and a woman's.
OTHER_SEX = 0.7


class Memberships(NamedTuple):
    """Names with the heads of their groups, a name's own group first."""

    name: Ids
    head: Ids


def of_other_sex(left: Terms, a: Ids, right: Terms, b: Ids) -> Flags:
    """Whether one given name is a woman's and the other a man's, by their bearers or by -a and -o."""
    last = np.sort([left.spellings.backwards[a, 1], right.spellings.backwards[b, 1]], 0) + (ord("a") - 1)
    made = (left.spellings.backwards[a, 1] == 1) & (left.spellings.length[a] > right.spellings.length[b])
    made &= (right.spellings.backwards[b, 1] != 1) & (right.readings.female[b] < 0.5)
    return np.asarray(
        made | (last[0] == ord("a")) & (last[1] == ord("o")) | (sex_gap(left, a, right, b) > OTHER_SEX)
    )


def is_derived(left: Terms, a: Ids, right: Terms, b: Ids, field: str) -> Flags:
    """Whether a is another name made from b, as Williamson is, or a woman's made from a man's."""
    longer = np.flatnonzero(left.spellings.length[a] > right.spellings.length[b] + LONGEST_ENDING)
    made = of_other_sex(left, a, right, b) if field == "given" else np.zeros(len(a), bool)
    made[longer] |= np.strings.startswith(left.text[a[longer]], right.text[b[longer]])
    return made


def spelled_alike(found: Neighbours, queries: Terms, lexicon: Lexicon) -> Neighbours:
    """The neighbours that may share a group. Nicknames and translations are left to the catalog."""
    field, names, least = lexicon.field, lexicon.terms, THRESHOLDS[lexicon.field]
    found = found.where((found.kind == Kind.SPELLING) | (found.kind == Kind.INFLECTION))
    found = found.where(~is_derived(queries, found.query, names, found.name, field))

    def probable(first: int) -> Flags:
        a, b, weight, kind = Neighbours._make(array[first : first + BATCH] for array in found)
        borne = np.minimum(queries.readings.share[a], names.readings.share[b]) > OWN_RIGHT
        chance = probability(queries, a, names, b, weight, kind, field, lexicon.model)
        return np.asarray(chance >= np.where(borne, least.sure, least.probable))

    return found.where(np.concatenate([*on_all_cores(probable, range(0, len(found.query) + 1, BATCH))]))


def _unless_unlike(edges: Neighbours, lexicon: Lexicon, known: Flags) -> Neighbours:
    """The edges, but for those between two `known` surnames that sound unlike."""
    if lexicon.field != "surname":
        return edges
    terms, doubtful = lexicon.terms, known[edges.query] & known[edges.name]
    a, b, weight, kind = edges.where(doubtful)
    is_long = pl.Series(terms.text.astype(str)).str.contains(_LONG_VOWEL).to_numpy()
    least = np.where(is_long[a] != is_long[b], SUREST, least_chance(terms.spellings, a, terms.spellings, b))
    for longer, shorter in ((a, b), (b, a)):
        # Wood is Woods.
        least[terms.text[longer] == np.strings.add(terms.text[shorter], b"s")] = 0
    doubtful[doubtful] = probability(terms, a, terms, b, weight, kind, lexicon.field, lexicon.model) < least
    return edges.where(~doubtful)


def _linkage(edges: Neighbours, share: Floats, fixed: Flags, cut: float) -> Ids:
    """The head of each name's group.

    In each round, every group joins its closest commoner one, unless that moves itself.
    The two groups' heads must be neighbours, or Van Buren would follow Buren to Bourne.
    """
    neighbours = np.sort(np.r_[pack(edges.query, edges.name), pack(edges.name, edges.query)])
    names = np.arange(len(share))
    a, b, group, mass, head = edges.query, edges.name, names, share, names.copy()
    # A group's head is its listed name, or else its commonest.
    heads_last = np.lexsort((-share, ~fixed))[::-1]
    total = 2 ** (POWER * edges.weight.astype(float)) * mass[a] * mass[b]
    for level in [*np.repeat(np.arange(HIGHEST, cut, -1), ROUNDS_A_BIT), *[cut] * LAST_ROUNDS]:
        turned = (mass[a] > mass[b]) | (mass[a] == mass[b]) & (a < b)
        pairs, place = numbered(pack(np.where(turned, b, a), np.where(turned, a, b)))
        a, b = unpack(pairs)
        total = np.bincount(place, total)
        average = total / (mass[a] * mass[b])
        close = np.flatnonzero((average >= 2 ** (POWER * level)) & ~fixed[a])
        close = close[find(neighbours, pack(head[a[close]], head[b[close]])) >= 0]
        closest, target = close[best_of_runs(a[close], average[close])], names.copy()
        target[a[closest]] = b[closest]
        target = np.where(target[target] == target, target, names)
        group, mass, a, b = target[group], sums(target, mass, len(names)), target[a], target[b]
        a, b, total = a[a != b], b[a != b], total[a != b]
        head[group[heads_last]] = heads_last
    return np.asarray(head[group])


def likely_groups(name: Ids, head: Ids, expected: Floats, own: float) -> tuple[Memberships, Floats, Floats]:
    """For each name and group, the sum of `expected`, and its share among the name's; the likeliest group first.

    `expected` is P(another record of the name's bearer holds a neighbour), and `own` the same for the name itself.
    """
    pairs, place = numbered(pack(name, head))
    name, head = unpack(pairs)
    total = sums(place, expected)
    order = np.lexsort((-total, name))
    share = total / (np.bincount(name, total)[name] + own)
    return Memberships(name[order], head[order]), total[order], share[order]


def commoner_neighbours(lexicon: Lexicon, listed: Flags) -> Neighbours:
    """Each whole name with the commoner ones that it may be. Two listed given names are left to the catalog."""
    terms, rank = lexicon.terms, lexicon.terms.frequency_ranks()
    whole, fixed = ~(terms.initial | terms.wild), listed & (lexicon.field == "given")
    return lexicon.thinned(FOLLOWED).neighbours(
        terms,
        within=candidates.BROAD,
        initials=False,
        wanted=lambda a, b: (rank[b] < rank[a]) & whole[a] & whole[b] & ~(fixed[a] & fixed[b]),
    )


def spelling_groups(lexicon: Lexicon, listed: Flags, *, well_known: Flags | bool = False) -> pl.DataFrame:
    """`text, head`: each whole name with the heads of its groups, its own first; the commonest names first.

    A name that stands alone has no head. The given names that are `listed` in the catalog stay as it has them.
    The surnames that are `well_known` count as established, however few bear them today.
    """
    terms, least = lexicon.terms, THRESHOLDS[lexicon.field]
    whole, fixed = ~(terms.initial | terms.wild), listed & (lexicon.field == "given")
    share, rank = terms.share.astype(float), terms.frequency_ranks()
    edges = commoner_neighbours(lexicon, listed)
    borne = terms.readings.share
    edges = _unless_unlike(spelled_alike(edges, terms, lexicon), lexicon, borne > least.common)
    established = (borne > least.established) | well_known
    head = _linkage(_unless_unlike(edges, lexicon, established), share, fixed, least.cut)

    a, b = np.r_[edges.query, edges.name], np.r_[edges.name, edges.query]
    near, total, part = likely_groups(a, head[b], share[b] * 2 ** np.tile(edges.weight, 2), EXACT_M)
    likely = part >= np.where(borne[near.name] < least.rare, least.further_if_rare, least.further)
    likely &= total >= 2**least.cut * np.bincount(head, share)[near.head]
    further = np.flatnonzero(likely & (near.head != head[near.name]) & ~fixed[near.name])
    further = further[ranks(near.name[further]) < MOST_KEYS - 1]
    names = np.r_[np.flatnonzero(whole), near.name[further]]
    heads, order = np.r_[head[whole], near.head[further]], np.argsort(rank[names], kind="stable")
    groups = pl.DataFrame(
        {"text": terms.text[names[order]].astype(str), "head": terms.text[heads[order]].astype(str)}
    )
    alone = (pl.len().over("head") == 1) & (pl.len().over("text") == 1)
    return groups.cast(pl.String).with_columns(head=pl.when(~alone).then("head"))
