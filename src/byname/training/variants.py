"""Fitting the model of spelling and misreading to labelled pairs."""

import warnings
import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from byname.arrays import Flags, Floats, Ids
from byname.errors import BynameError, import_extra
from byname.names.frequencies import frequencies
from byname.nets import candidates
from byname.nets.model import FieldModel, Judge, features
from byname.nets.probability import context
from byname.nets.spellings import Spellings
from byname.nets.terms import Terms
from byname.training.examples import (
    Examples,
    among_look_alikes,
    catalog_examples,
    clean_pairs,
    misreadings,
    twice_changed,
)

# Fewer matching pairs than this teach less than they unsettle.
MIN_PAIRS = 50
# The network learns from distances that were fitted without the pair, as they are in use.
FOLDS = 3
HIDDEN_UNITS = 16
# One network depends on where it started. The mean of several is steadier, and is itself one wider network.
NETWORKS = 3
# Made-up misreadings for each labelled match.
MISREADINGS_PER_MATCH = 0.08
# A catalog entry counts as this many labelled pairs: entries lie further apart than the pairs that people compare.
CATALOG_IMPORTANCE = 0.2
# How often two records of one person differ in the spelling of a name. It sets the scale of the weights.
SPELLING_RATE = 0.2


def _network(seen: Floats, examples: Examples, seed: int) -> list[Floats]:
    """The layers of a network fitted to [pair, feature], with the scaling of its inputs folded in."""
    networks = import_extra("sklearn.neural_network", extra="train")
    centre, spread = seen.mean(0), seen.std(0) + 1e-6
    network = networks.MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.1, batch_size=512, warm_start=True, random_state=seed
    )
    # On one thread the sums are the same on every run, and for layers this small they are quicker too.
    one_thread = import_extra("threadpoolctl", extra="train").threadpool_limits(1)
    with warnings.catch_warnings(action="ignore"), one_thread:
        # Small last steps settle the network where large ones leave it wandering.
        for passes, step in ((25, 0.005), (8, 0.0005)):
            network.set_params(max_iter=passes, learning_rate_init=step)
            network.fit((seen - centre) / spread, examples.match, sample_weight=examples.importance)
    hidden = network.coefs_[0].T / spread
    layers = hidden, network.intercepts_[0] - hidden @ centre, network.coefs_[1][:, 0], network.intercepts_[1]
    return [layer.astype(np.float32) for layer in layers]


def _judge(
    terms: Terms, examples: Examples, teaching: Flags, more: Floats | None, start: Judge | None
) -> Judge:
    """A judge for the examples, of which the `teaching` ones set the costs of edits."""
    import_extra("scipy", extra="train")
    from byname.training.edit_costs import fit_edit_costs

    a, b, match, _ = examples
    names = terms.spellings
    costs = fit_edit_costs(
        names, a[teaching], b[teaching], match[teaching], start=start.costs if start else None
    )
    if start:
        return replace(start, costs=costs)
    seen = features(costs, names, a, names, b)
    fold = np.array([zlib.crc32(text) % FOLDS for text in terms.text[a].tolist()])
    for held in range(FOLDS):
        kept, out = teaching & (fold != held), fold == held
        without = fit_edit_costs(names, a[kept], b[kept], match[kept])
        seen[:, out] = features(without, names, a[out], names, b[out])
    seen = (seen if more is None else np.r_[seen, more]).T
    networks = [_network(seen, examples, seed) for seed in range(NETWORKS)]
    hidden, hidden_bias, output, output_bias = map(np.concatenate, zip(*networks, strict=True))
    return Judge(costs, hidden, hidden_bias, output / NETWORKS, output_bias.mean(keepdims=True))


def _scaled(judge: Judge, field: str) -> Judge:
    """The judge with its odds set so that, in the shipped population, spellings vary at `SPELLING_RATE`."""
    common = frequencies(field).sort("p", "text", descending=True).head(30_000)
    names, root = Spellings.of(common["text"].to_list()), np.sqrt(common["p"].to_numpy())
    rate = 0.0
    for a, b in candidates.candidates(names, names, np.sort(candidates.signatures(names)), candidates.BROAD):
        rate += float((np.exp(judge.log_odds(names, a, names, b)) * root[a] * root[b])[a != b].sum())
    return replace(judge, output_bias=judge.output_bias + np.float32(np.log(SPELLING_RATE / rate)))


def _numbered(
    pairs: pl.DataFrame, others: Sequence[str], field: str, *, compose: bool
) -> tuple[Terms, Ids, Ids]:
    texts = pl.concat([pairs["a"], pairs["b"], pl.Series(others, dtype=pl.String)]).unique().sort()
    a, b = (texts.search_sorted(pairs[column]).to_numpy().astype(np.intp) for column in "ab")
    return Terms.of(texts.to_list(), field, compose=compose), a, b


def _with_misreadings(pairs: pl.DataFrame) -> pl.DataFrame:
    labelled = clean_pairs(pairs)
    if (matches := int(labelled["match"].sum())) < MIN_PAIRS:
        raise BynameError(
            f"Only {matches} pairs are differing spellings of one name. Give at least {MIN_PAIRS}."
        )
    heads = labelled["a"].unique().sort().to_list()
    return pl.concat([labelled, misreadings(heads, int(matches * MISREADINGS_PER_MATCH))])


def fit_affinity(
    pairs: pl.DataFrame, field: str, vocabulary: Sequence[str], start: Judge | None = None
) -> Judge:
    """The judge of weights: it tells the matches from the names of the `vocabulary` that look like them."""
    matches = _with_misreadings(pairs).filter(match=1)
    # Given names are short and close together, so two steps mostly lead to another name.
    if field == "surname":
        matches = pl.concat([matches, twice_changed(clean_pairs(pairs).filter(match=1))])
    terms, a, b = _numbered(matches, vocabulary, field, compose=False)
    examples = among_look_alikes(terms.spellings, a, b)
    return _scaled(_judge(terms, examples, examples.importance == 1, None, start), field)


def fit_label(pairs: pl.DataFrame, field: str, start: Judge | None = None) -> Judge:
    """The judge of probabilities: it tells the pairs labelled as matches from those labelled as none."""
    spelled = _with_misreadings(pairs)
    table = pl.concat([spelled, catalog_examples(field)])
    terms, a, b = _numbered(table, [], field, compose=True)
    match, labelled = table["match"].to_numpy(), np.arange(len(table)) < len(spelled)
    examples = Examples(a, b, match, np.where(labelled | (match == 0), 1, CATALOG_IMPORTANCE))
    return _judge(terms, examples, labelled, context(terms, a, terms, b), start)


def fit_variants(
    pairs: pl.DataFrame,
    field: str,
    *,
    vocabulary: Sequence[str] | None = None,
    start: FieldModel | None = None,
) -> FieldModel:
    """Fit one field's model to pairs `a, b, match`.

    `vocabulary` lists names in use, from which look-alikes are drawn. With `start`, only the costs of edits are
    fitted, and they stay near that model's where the pairs say nothing.
    """
    only_matches = pairs["match"].min() == 1
    if only_matches and start is None:
        raise BynameError(
            "Every pair is a match. Add pairs with match 0, or adapt the shipped model instead."
        )
    names = frequencies(field)["text"].to_list() if vocabulary is None else vocabulary
    affinity = fit_affinity(pairs, field, names, start.affinity if start else None)
    if only_matches and start:
        return FieldModel(affinity, start.label)
    return FieldModel(affinity, fit_label(pairs, field, start.label if start else None))
