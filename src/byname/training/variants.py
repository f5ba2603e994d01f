"""Fitting the model of spelling and misreading to labelled pairs."""

import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from byname import data
from byname.catalog import shipped
from byname.errors import BynameError, import_extra
from byname.names.frequencies import frequencies
from byname.names.normalize import fold_column
from byname.nets import candidates
from byname.nets.model import FieldModel, Judge, features
from byname.nets.probability import context
from byname.nets.ranges import Floats, Ids, pack
from byname.nets.spellings import Spellings
from byname.nets.terms import Terms
from byname.training.edit_costs import fit_edit_costs

# Fewer matching pairs than this teach less than they unsettle.
MIN_PAIRS = 50
# The network learns from distances that were fitted without the pair, as they are in use.
FOLDS = 3
HIDDEN_UNITS = 16
# Look-alike names drawn for each matching pair, as examples of what is no variant.
NOISE_PER_MATCH = 6
# Made-up misreadings, and pairs from the catalog, for each labelled match.
MISREADINGS_PER_MATCH, CATALOG_PER_MATCH = 0.06, 0.1
# How often two records of one person differ in the spelling of a name. It sets the scale of the weights.
SPELLING_RATE = 0.2


class Examples(NamedTuple):
    a: Ids
    b: Ids
    match: Floats


def clean_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """`a, b, match` with the names folded; pairs of equal names or with an initial teach nothing."""
    folded = pairs.with_columns(a=fold_column(pairs["a"]), b=fold_column(pairs["b"]))
    whole = (pl.col("a").str.len_bytes() > 1) & (pl.col("b").str.len_bytes() > 1)
    return folded.filter(whole, pl.col("a") != pl.col("b")).select("a", "b", pl.col("match").cast(pl.Float64))


def _misreadings(names: Sequence[str], count: int, random: np.random.Generator) -> pl.DataFrame:
    rules = [(x, y) for x, others in data.rows("nets/misreadings.tsv") for y in others.split()]
    rules += [(y, x) for x, y in rules if y.startswith("<") or len(x) == len(y) == 1]
    pairs = []
    for letters, misread in rules:
        fitting = [name for name in names if letters in f"<{name}" and len(name) > 3]
        for name in random.permutation(fitting)[: max(count // len(rules), 1)].tolist():
            pairs.append((name, f"<{name}".replace(letters, misread, 1)[1:], 1.0))
    return pl.DataFrame(pairs, schema={"a": pl.String, "b": pl.String, "match": pl.Float64}, orient="row")


def _catalog_pairs(field: str, count: int) -> pl.DataFrame:
    """A sample of the catalog's own pairs, since the labelled ones are nearly all English."""
    entries = pl.concat([shipped.forms(field).filter(pl.col("kind") != "standard"), shipped.hubs(field)])
    pairs = clean_pairs(entries.select(a="head", b="text", match=1.0)).unique().sort("a", "b")
    return pairs[np.random.default_rng(0).permutation(len(pairs))[:count]]


def _look_alikes(names: Spellings, known: Examples, random: np.random.Generator) -> Examples:
    """Candidates of the labelled names that nobody listed with them."""
    heads = np.unique(known.a)
    listed, found = np.sort(candidates.signatures(names)), []
    for a, b in candidates.candidates(names.take(heads), names, listed, candidates.BROAD):
        found.append(pack(heads[a], b)[heads[a] != b])
    pairs = np.setdiff1d(np.concatenate(found), np.r_[pack(known.a, known.b), pack(known.b, known.a)])
    pairs = random.permutation(pairs)[: int(NOISE_PER_MATCH * known.match.sum())]
    return Examples(pairs >> 32, pairs & 0xFFFFFFFF, np.zeros(len(pairs)))


def _network(seen: Floats, match: Floats) -> list[Floats]:
    """The layers of a network fitted to [pair, feature], with the scaling of its inputs folded in."""
    networks = import_extra("sklearn.neural_network", extra="train")
    centre, spread = seen.mean(0), seen.std(0) + 1e-6
    network = networks.MLPClassifier(
        (HIDDEN_UNITS,), alpha=0.1, batch_size=min(512, len(match)), learning_rate_init=0.005, random_state=0
    )
    with warnings.catch_warnings(action="ignore"):
        network.set_params(max_iter=30, warm_start=True).fit((seen - centre) / spread, match)
        # Small last steps settle the network where large ones leave it wandering.
        network.set_params(max_iter=10, learning_rate_init=0.0005).fit((seen - centre) / spread, match)
    hidden = network.coefs_[0].T / spread
    layers = hidden, network.intercepts_[0] - hidden @ centre, network.coefs_[1][:, 0], network.intercepts_[1]
    return [layer.astype(np.float32) for layer in layers]


def _judge(terms: Terms, examples: Examples, spelled: int, more: Floats | None, start: Judge | None) -> Judge:
    """A judge for the examples, of which the first `spelled` teach the edit costs."""
    a, b, match = examples
    names, costs = terms.spellings, start.costs if start else None
    fold = np.array([zlib.crc32(text) % FOLDS for text in terms.text[a].tolist()])
    teaching = np.arange(len(a)) < spelled
    fitted = fit_edit_costs(names, a[teaching], b[teaching], match[teaching], start=costs)
    if start:
        return replace(start, costs=fitted)
    seen = features(fitted, names, a, names, b)
    for held in range(FOLDS):
        kept, out = teaching & (fold != held), fold == held
        seen[:, out] = features(
            fit_edit_costs(names, a[kept], b[kept], match[kept]), names, a[out], names, b[out]
        )
    return Judge(fitted, *_network((seen if more is None else np.r_[seen, more]).T, match))


def _scaled(judge: Judge, field: str) -> Judge:
    """The judge with its odds set so that, in the shipped population, spellings vary at `SPELLING_RATE`."""
    common = frequencies(field).sort("p", "text", descending=True).head(30_000)
    names, root = Spellings.of(common["text"].to_list()), np.sqrt(common["p"].to_numpy())
    rate = 0.0
    for a, b in candidates.candidates(names, names, np.sort(candidates.signatures(names)), candidates.BROAD):
        rate += float((np.exp(judge.log_odds(names, a, names, b)) * root[a] * root[b])[a != b].sum())
    return replace(judge, output_bias=judge.output_bias + np.float32(np.log(SPELLING_RATE / rate)))


def fit_variants(
    pairs: pl.DataFrame,
    field: str,
    *,
    vocabulary: Sequence[str] | None = None,
    start: FieldModel | None = None,
    progress: Callable[[str], None] = lambda _: None,
) -> FieldModel:
    """Fit one field's model to pairs `a, b, match`.

    `vocabulary` lists names in use, from which look-alikes are drawn. With `start`, only the costs of edits are
    fitted, and they stay near that model's where the pairs say nothing.
    """
    random, labelled = np.random.default_rng(0), clean_pairs(pairs)
    matches = int(labelled["match"].sum())
    if matches < MIN_PAIRS:
        raise BynameError(
            f"Only {matches} pairs are differing spellings of one name. Give at least {MIN_PAIRS}."
        )
    heads = labelled["a"].unique().sort().to_list()
    spelled = pl.concat([labelled, _misreadings(heads, int(matches * MISREADINGS_PER_MATCH), random)])
    table = pl.concat([spelled, _catalog_pairs(field, int(matches * CATALOG_PER_MATCH))])
    others = frequencies(field)["text"] if vocabulary is None else pl.Series(vocabulary)
    texts = pl.concat([table["a"], table["b"], others]).unique().sort()
    a, b = (texts.search_sorted(table[column]).to_numpy().astype(np.intp) for column in "ab")
    known, terms = Examples(a, b, table["match"].to_numpy()), Terms.of(texts.to_list(), field, compose=False)

    progress(f"Fitting the weights of {field} spellings to {matches:,} pairs")
    positive = np.flatnonzero(known.match[: len(spelled)])
    noise = _look_alikes(terms.spellings, known, random)
    contrast = Examples(*(np.r_[part[positive], other] for part, other in zip(known, noise, strict=True)))
    affinity = _scaled(
        _judge(terms, contrast, len(contrast.a), None, start.affinity if start else None), field
    )
    if matches == len(labelled):
        if start is None:
            raise BynameError(
                "Every pair is a match. Add pairs with match 0, or adapt the shipped model instead."
            )
        return FieldModel(affinity, start.label)
    progress("Fitting the probabilities")
    more = context(terms, a, terms, b)
    return FieldModel(affinity, _judge(terms, known, len(spelled), more, start.label if start else None))
