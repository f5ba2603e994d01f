"""Learning what each edit costs: align the pairs, fit the costs of the edits used, and repeat."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import optimize, sparse, special

from byname.arrays import Floats, Ids
from byname.errors import import_extra
from byname.nets import edits
from byname.nets.edits import BIGRAM, GAP, LETTER, SETTING, EditCosts
from byname.nets.spellings import ALPHABET, Spellings

# Alignments hardly change after this many rounds.
ROUNDS = 8
# A multi-letter edit gets a cost of its own once this many matching pairs differ by it alone.
MIN_EXAMPLES = 3
# No edit is free, so that the cheapest path never wanders.
MIN_COST = 0.05
# The pull of each cost towards that of its broader kind, chosen on held-out names.
SHRINKAGE = 3.0


def multiple_edits(names: Spellings, a: Ids, b: Ids) -> list[tuple[int, int]]:
    """The pairs of bigrams that often make the whole difference between matching names."""
    differ = edits.difference(names, a, names, b)
    small = (np.minimum(differ.left, differ.right) >= 1) & (np.maximum(differ.left, differ.right) == 2)
    units = []
    for ids, length in ((a, differ.left), (b, differ.right)):
        first, second = (names.letters[ids[small], differ.start[small] + at].astype(int) for at in (1, 2))
        units.append(np.where(length[small] == 1, first, first * ALPHABET + second))
    counts = Counter(zip(np.minimum(*units).tolist(), np.maximum(*units).tolist(), strict=True))
    swaps = {(x * ALPHABET + y, y * ALPHABET + x) for y in range(1, ALPHABET) for x in range(1, y)}
    return sorted(swaps | {pair for pair, count in counts.items() if count >= MIN_EXAMPLES})


def _traits(multiples: Sequence[tuple[int, int]]) -> sparse.csr_array:
    """Which traits each entry of the cost table has. An entry's cost is the sum over its traits."""
    entries: list[Ids] = []
    traits: list[Ids] = []

    def add(entry: Ids, *parts: Ids) -> None:
        kinds = np.unique(
            np.ravel_multi_index(parts, [part.max() + 1 for part in parts]), return_inverse=True
        )
        entries.append(entry)
        traits.append(kinds[1] + (traits[-1].max() + 1 if traits else 0))

    shape = (edits.NEIGHBOUR_KINDS, ALPHABET, edits.NEIGHBOUR_KINDS) * 2
    settings = np.indices(shape).reshape(6, -1)
    entry = np.flatnonzero(settings[1] != settings[4])
    # Both orders of a replacement have the same traits.
    settings = np.where(settings[1] < settings[4], settings, np.roll(settings, 3, axis=0))[:, entry]
    before_x, x, after_x, before_y, y, after_y = settings
    first, last = (before_x == 0) & (before_y == 0), (after_x == 0) & (after_y == 0)
    vowels = (edits.NEIGHBOUR_KIND[x] > 1).astype(int) + (edits.NEIGHBOUR_KIND[y] > 1)
    add(entry, x * 0)
    add(entry, vowels, first, last)
    add(entry, vowels, np.minimum(before_x, before_y), np.minimum(after_x, after_y))
    add(entry, x, y)
    add(entry, x, y, first)
    add(entry, x, y, np.minimum(before_x, before_y))
    add(entry, x, y, np.minimum(after_x, after_y))
    add(np.tile(entry, 2), np.r_[x, y], np.r_[before_x, before_y], np.r_[after_x, after_y])

    before, x, after = np.indices((ALPHABET,) * 3).reshape(3, -1)
    entry = np.arange(len(x)) + edits.GAPS_START
    kind = edits.NEIGHBOUR_KIND
    add(entry, x * 0)
    add(entry, (x == before) | (x == after))
    add(entry, kind[before], kind[x], kind[after])
    add(entry, x)
    add(entry, kind[before], x, kind[after])
    add(entry, before, x)
    add(entry, x, after)
    add(entry, before, x, after)

    x, y = np.array(multiples).T
    entry = np.r_[x * edits.BIGRAMS + y, y * edits.BIGRAMS + x] + edits.MULTIPLES_START
    swap = x == y % ALPHABET * ALPHABET + y // ALPHABET
    add(entry, entry * 0)
    add(entry, np.tile(swap, 2), np.tile(x < ALPHABET, 2))
    # Listed twice, a multi-letter edit's own trait is held back as little as a single letter's several.
    for _ in range(3):
        add(entry, np.tile(np.arange(len(x)), 2))

    rows, columns = np.concatenate(entries), np.concatenate(traits)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (edits.TABLE_SIZE, columns.max() + 1))


def edits_used(costs: EditCosts, names: Spellings, a: Ids, b: Ids) -> sparse.csr_array:
    """How often each pair's cheapest alignment uses each entry of the cost table."""
    differ = edits.difference(names, a, names, b)
    pairs, used = [], []
    for batch in np.array_split(edits.by_size(differ), len(a) // edits.BATCH + 1):
        i, j = differ.left[batch].astype(int), differ.right[batch].astype(int)
        _, left, right, grid = costs.align(names, a[batch], names, b[batch], differ.take(batch), edits.BATCH)
        while len(k := np.flatnonzero(i + j)):
            at_i, at_j = i[k], j[k]
            ours, theirs = left[:, at_i - 1, k], right[:, at_j - 1, k]
            # By how many letters of each side the last edit takes, its entry; the first where it cannot be.
            steps = {
                (1, 0): ours[GAP],
                (0, 1): theirs[GAP],
                (1, 1): edits.replacement_entry(ours[SETTING], theirs[SETTING]),
                (1, 2): edits.multiple_entry(ours[LETTER], theirs[BIGRAM]),
                (2, 1): edits.multiple_entry(ours[BIGRAM], theirs[LETTER]),
                (2, 2): edits.multiple_entry(ours[BIGRAM], theirs[BIGRAM]),
            }
            steps = {(di, dj): entry * ((at_i >= di) & (at_j >= dj)) for (di, dj), entry in steps.items()}
            fits = [
                (at_i >= di)
                & (at_j >= dj)
                & (grid[at_i - di, at_j - dj, k] + costs.table[entry] == grid[at_i, at_j, k])
                for (di, dj), entry in steps.items()
            ]
            chosen = np.argmax(fits, axis=0)
            pairs.append(batch[k])
            used.append(np.choose(chosen, list(steps.values())))
            i[k], j[k] = np.array([at_i, at_j]) - np.array(list(steps))[chosen].T
    rows, columns = np.concatenate(pairs), np.concatenate(used)
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(a), edits.TABLE_SIZE))


def _logistic(
    design: sparse.csr_array, offset: Floats, labels: Floats, start: Floats, pull: Floats
) -> Floats:
    transposed = design.T.tocsr()
    # Common traits curve the loss far more than rare ones; evening that out saves most of the steps.
    scale = 1 / np.sqrt(0.1 * transposed.power(2).sum(axis=1) + pull)

    def loss(scaled: Floats) -> tuple[float, Floats]:
        weights = scaled * scale
        odds = design @ weights + offset
        value = np.logaddexp(0, odds).sum() - labels @ odds + pull @ weights**2 / 2
        return value, (transposed @ (special.expit(odds) - labels) + pull * weights) * scale

    # On one thread the sums are the same on every run, and on a busy machine many times quicker.
    with import_extra("threadpoolctl", extra="train").threadpool_limits(1):
        fitted: Floats = optimize.minimize(
            loss, start / scale, jac=True, method="L-BFGS-B", options={"maxiter": 60}
        ).x
    return np.asarray(fitted * scale)


def fit_edit_costs(
    names: Spellings, a: Ids, b: Ids, match: Floats, *, start: EditCosts | None = None
) -> EditCosts:
    """The costs under which matching pairs are cheap and others dear. With `start`, they stay near its own."""
    traits = _traits(multiple_edits(names, a[match > 0.5], b[match > 0.5]))
    learnable = np.diff(traits.indptr) > 0
    multiple = np.arange(edits.TABLE_SIZE) >= edits.MULTIPLES_START
    base = np.where(multiple, 1.5, 1.0) * learnable
    table = np.where(multiple & ~learnable, edits.NEVER, base * edits.COST_STEPS).astype(np.int16)
    if start is not None:
        known = start.table < edits.NEVER
        table[known] = start.table[known]
        base = np.where(learnable, table / edits.COST_STEPS, 0)
    # A long name can bear more edits than a short one.
    lengths = np.log(np.sort([names.length[a], names.length[b]], axis=0).T, dtype=float)
    context = sparse.csr_array(np.c_[np.ones(len(a)), lengths - lengths.mean(0)])
    pull = np.r_[np.full(traits.shape[1], SHRINKAGE), np.full(context.shape[1], 1e-3)]
    weights: Floats = np.zeros(len(pull))
    for _ in range(ROUNDS):
        used = edits_used(EditCosts(table), names, a, b)
        fixed = np.where(learnable, base, table / edits.COST_STEPS)
        design = sparse.hstack([-(used @ traits), context], format="csr")
        weights = _logistic(design, -(used @ fixed), match, weights, pull)
        costs = np.maximum(base + traits @ weights[: traits.shape[1]], MIN_COST)
        table[learnable] = np.rint(costs[learnable] * edits.COST_STEPS)
    return EditCosts(table)
