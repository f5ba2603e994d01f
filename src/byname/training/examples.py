"""What the spelling model learns from besides labelled pairs: look-alikes, misreadings and the catalog."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from byname import data
from byname.arrays import Floats, Ids, pack, unpack
from byname.catalog import shipped
from byname.names.normalize import fold_column
from byname.nets import candidates
from byname.nets.spellings import Spellings
from byname.nets.terms import Terms
from byname.nets.weights import PLAUSIBLE, shared_readings

# Look-alike names drawn for each matching pair, as examples of what is no variant.
NOISE_PER_MATCH = 5
# Names that are alike but no candidates far outnumber those that are; each one drawn counts as this many.
FAR_WEIGHT = 10.0
# The two kinds of `twice_changed` pairs, for each labelled match.
SIBLINGS_PER_MATCH, MISREAD_VARIANTS_PER_MATCH = 0.75, 0.25


class Examples(NamedTuple):
    a: Ids
    b: Ids
    match: Floats
    importance: Floats


def clean_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """`a, b, match` with the names folded; pairs of equal names or with an initial teach nothing."""
    folded = pairs.with_columns(a=fold_column(pairs["a"]), b=fold_column(pairs["b"]))
    whole = (pl.col("a").str.len_bytes() > 1) & (pl.col("b").str.len_bytes() > 1)
    return folded.filter(whole, pl.col("a") != pl.col("b")).select("a", "b", pl.col("match").cast(pl.Float64))


def misreadings(names: Sequence[str], count: int) -> pl.DataFrame:
    """About `count` of the names, each with one of the listed misreadings."""
    rules = [(x, y) for x, others in data.rows("nets/misreadings.tsv") for y in others.split()]
    rules += [(y, x) for x, y in rules if y.startswith("<") or len(x) == len(y) == 1]
    pairs, random = [], np.random.default_rng(0)
    for letters, misread in rules:
        fitting = [name for name in names if letters in f"<{name}" and len(name) > 3]
        for name in random.permutation(fitting)[: max(count // len(rules), 1)].tolist():
            pairs.append((name, f"<{name}".replace(letters, misread, 1)[1:], 1.0))
    return pl.DataFrame(pairs, schema={"a": pl.String, "b": pl.String, "match": pl.Float64}, orient="row")


def twice_changed(matches: pl.DataFrame) -> pl.DataFrame:
    """Pairs that lie two steps apart: two variants of one name, and a name with a misreading of its variant.

    A labelled pair is a name and its variant, but both of two records may be wrong. The surnames that were missed in
    Union Army, a measured set, prompted this.
    """
    both = matches.join(matches, on="a").filter(pl.col("b") < pl.col("b_right"))
    both = both.select(a="b", b="b_right", match="match").unique().sort("a", "b")
    count = min(len(both), int(SIBLINGS_PER_MATCH * len(matches)))
    heads = matches.select(head="a", a="b").unique("a", keep="first", maintain_order=True).sort("a")
    misread = misreadings(heads["a"].to_list(), int(MISREAD_VARIANTS_PER_MATCH * len(matches)))
    misread = misread.join(heads, on="a", maintain_order="left").select(a="head", b="b", match="match")
    drawn = both[np.random.default_rng(0).permutation(len(both))[:count]]
    return pl.concat([drawn, misread.filter(pl.col("a") != pl.col("b"))])


def catalog_examples(field: str) -> pl.DataFrame:
    """What the catalog says of its commoner names: its forms are matches, and its standards are not."""
    forms = shipped.forms(field).filter(pl.col("kind") != "standard")
    entries = pl.concat([forms, shipped.hubs(field)])
    # Every English entry, and a sample of the rest.
    entries = entries.filter((pl.col("language") == shipped.ENGLISH) | (pl.int_range(pl.len()) % 10 == 0))
    standards = shipped.forms(field).filter(kind="standard", language=shipped.ENGLISH)["text"].unique().sort()
    terms = Terms.of(standards.to_list(), field, compose=False)
    a, b = np.triu_indices(len(standards), 1)
    unrelated = candidates.alike(terms.spellings, a, terms.spellings, b, candidates.NARROW)
    shared = shared_readings(terms, a, terms, b)
    unrelated[shared.pair[shared.weight > PLAUSIBLE]] = False
    apart = pl.DataFrame({"a": standards[a[unrelated]], "b": standards[b[unrelated]], "match": 0.0})
    return (
        clean_pairs(pl.concat([entries.select(a="head", b="text", match=1.0), apart])).unique().sort(pl.all())
    )


def among_look_alikes(names: Spellings, a: Ids, b: Ids) -> Examples:
    """The matching pairs (a, b), and pairs of each a with names like it that nobody listed with it."""
    random, heads, count = np.random.default_rng(0), np.unique(a), NOISE_PER_MATCH * len(a)
    listed = np.sort(candidates.signatures(names))
    found = candidates.candidates(names.take(heads), names, listed, candidates.BROAD)
    near = np.concatenate([pack(heads[x], y) for x, y in found])
    x, y = random.choice(heads, 10 * count), random.integers(len(names.length), size=10 * count)
    far = np.setdiff1d(pack(x, y)[candidates.alike(names, x, names, y, candidates.HOPELESS)], near)
    known = np.r_[pack(a, b), pack(b, a), pack(heads, heads)]
    near, far = (random.permutation(np.setdiff1d(pairs, known))[:count] for pairs in (near, far))
    matches = pack(a, b)[candidates.alike(names, a, names, b, candidates.HOPELESS)]
    sizes = len(matches), len(near), len(far)
    return Examples(
        *unpack(np.r_[matches, near, far]),
        np.repeat([1.0, 0, 0], sizes),
        np.repeat([1, 1, FAR_WEIGHT], sizes),
    )
