"""Driscoll and Yarowsky's experiment (section 5): ranking all census names for nicknames never seen.

A test nickname is credited with all its listed full forms. The `cross` split tests every nickname, a fifth at a
time. The `paper` split draws 278 test and 145 development pairs from the commonest tenth of names, and trains on
1,000 others. `learned` ranks by `link`, and `learned_people` by `probability`.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.catalog.shipped import ENGLISH
from byname.errors import BynameError
from byname.evaluation import metrics
from byname.nicknames.bearers import Bearers
from byname.nicknames.lexicon import census_priors
from byname.nicknames.links import Mentions, ranked
from byname.nicknames.methods import method_scores
from byname.nicknames.model import Model
from byname.nicknames.ranking import ranked_links
from byname.training.nicknames import Lesson, check_enough, fold_of, listed_suffixes, train_weights
from byname.training.nicknames_lexicon import (
    catalog_pairs,
    census_lexicon,
    folded_pairs,
    package_pairs,
)

SPLITS = ("cross", "paper")
# The paper's numbers of pairs. Those for development and test come from the commonest tenth of names.
TRAINING, DEVELOPMENT, TEST = 1000, 145, 278
COMMONEST = 0.1
TOP = (1, 3, 10)

# Each test nickname's full forms, as rows of the census lexicon.
Truth = dict[str, list[int]]


class NicknameStudy(NamedTuple):
    """A row and a precision-recall curve for each method, the combiner's calibration, and Figure 1's data.

    `names` has each census name's `prior` and its number of `nicknames`.
    """

    summary: pl.DataFrame
    curves: dict[str, pl.DataFrame]
    bins: pl.DataFrame
    names: pl.DataFrame


def evaluate_nicknames(
    pairs: Iterable[tuple[str, str]] | None = None,
    *,
    split: str = "cross",
    folds: int = 5,
    seed: int = 0,
    mentions: Mentions | None = None,
) -> NicknameStudy:
    """Train and test every method on English pairs; by default those of the `nicknames` package.

    Pairs whose full form is no census name cannot be found, and are not tested. `learned` ranks by the
    probability of a link, and `learned_people` by the share of people, as `full_forms` does.
    """
    if split not in SPLITS:
        raise BynameError(f'There is no split "{split}". Choose {" or ".join(SPLITS)}.')
    if folds < 2:
        raise BynameError(f"Cross-validation needs at least 2 folds, not {folds}.")
    listed = package_pairs() if pairs is None else folded_pairs(pairs, source="pairs")
    mentions, names = mentions or {}, census_priors()
    check_enough(listed.filter(pl.col("full_form").is_in(names["text"].implode())))
    rounds = (
        paper_split(listed, seed, mentions)
        if split == "paper"
        else cross_validation(listed, folds, seed, mentions)
    )
    blocks: list[pl.DataFrame] = []
    nicknames = relevant = 0
    for model, truth in rounds:
        blocks += _scored(model, truth, mentions, first=nicknames)
        nicknames, relevant = nicknames + len(truth), relevant + sum(map(len, truth.values()))
    scored = pl.concat(blocks)
    methods = {str(method): rows for (method,), rows in scored.group_by("method", maintain_order=True)}
    curves = {method: metrics.precision_recall(rows, relevant) for method, rows in methods.items()}
    summary = pl.DataFrame(
        {"method": method, "average_precision": metrics.average_precision(curves[method])}
        | _ranks(rows, nicknames)
        | {"nicknames": nicknames, "pairs": relevant}
        for method, rows in methods.items()
    )
    counts = listed.group_by(text="full_form").len("nicknames")
    return NicknameStudy(
        summary.sort("average_precision"),
        curves,
        metrics.calibration(methods["learned"]),
        names.join(counts, on="text", how="left", maintain_order="left").fill_null(0),
    )


def cross_validation(
    listed: pl.DataFrame, folds: int, seed: int, mentions: Mentions
) -> Iterator[tuple[Model, Truth]]:
    """Each fold's nicknames, and a model that has met them neither in the list nor in the catalog."""
    pairs = pl.concat([listed, catalog_pairs(ENGLISH).with_columns(taught=False)])
    for number in range(folds):
        held = {text for text in listed["nickname"] if fold_of(text, folds, f"test {seed} ") == number}
        lesson = Lesson(ENGLISH, census_lexicon(held), pairs, listed_suffixes(ENGLISH))
        truth = {nickname: rows for nickname, rows in lesson.truth().items() if nickname in held}
        yield lesson.without(held).model(mentions), truth


def paper_split(listed: pl.DataFrame, seed: int, mentions: Mentions) -> Iterator[tuple[Model, Truth]]:
    """The paper's three portions, which share no nickname. Of the catalog, only spellings are used."""
    names = census_priors()["text"]
    shuffled = listed.filter(pl.col("full_form").is_in(names.implode()))
    shuffled = shuffled[np.random.default_rng(seed).permutation(shuffled.height)]
    common = shuffled.filter(pl.col("full_form").is_in(names.head(int(COMMONEST * len(names))).implode()))
    test = set(common["nickname"].head(TEST))
    development = common.filter(~pl.col("nickname").is_in(test)).head(DEVELOPMENT)
    tuned_on = set(development["nickname"])
    training = shuffled.filter(~pl.col("nickname").is_in(test | tuned_on)).head(TRAINING)
    if development.height < DEVELOPMENT or training.height < TRAINING:
        raise BynameError(
            f"There are too few pairs for the paper's split into {TRAINING:,}, {DEVELOPMENT} and {TEST} "
            "with no nickname shared. Give more pairs, or use --split cross."
        )
    whole = Lesson(ENGLISH, census_lexicon(test), listed, listed_suffixes(ENGLISH))
    truth = whole.truth()
    model = replace(whole, pairs=training).model(mentions)
    weights = train_weights([(model.components, {text: truth[text] for text in sorted(tuned_on)})], mentions)
    yield replace(model, weights=weights), {nickname: truth[nickname] for nickname in sorted(test)}


def _scored(model: Model, truth: Truth, mentions: Mentions, *, first: int) -> Iterator[pl.DataFrame]:
    """`method, query, score, match` for every name that a method proposes, each query's best first."""
    lexicon = model.components.lexicon
    # The lexicon is in order of frequency, which must not break the ties of a method that has no prior.
    shuffled = np.random.default_rng(0).permutation(len(lexicon.texts))
    answers = ranked_links(Bearers(model), list(truth), None, mentions)
    for query, (found, links) in enumerate(answers, first):
        learned = np.zeros((2, len(lexicon.texts)))
        for text, link, probability in links:
            if text in lexicon.row_of:
                learned[:, lexicon.row_of[text]] = link.certainty, probability
        scores = method_scores(model, found.nickname, ranked(mentions, found.nickname))
        for method, values in (scores | {"learned": learned[0], "learned_people": learned[1]}).items():
            rows = shuffled[values[shuffled] > 0]
            rows = rows[np.argsort(-values[rows], kind="stable")]
            yield pl.DataFrame(
                {"score": values[rows], "match": np.isin(rows, truth[found.nickname])}
            ).with_columns(method=pl.lit(method), query=pl.lit(query, pl.Int32))


def _ranks(rows: pl.DataFrame, nicknames: int) -> dict[str, float]:
    """The mean reciprocal rank of the first right answer, and how often one is among the first few."""
    first = (
        rows.group_by("query").agg(rank=pl.col("match").arg_true().first() + 1)["rank"].drop_nulls().sort()
    )
    shares = {f"top_{count}": float((first <= count).sum()) / nicknames for count in TOP}
    return {"reciprocal_rank": float((1 / first).sum()) / nicknames} | shares
