"""Training a nickname model from pairs, and rebuilding the shipped ones."""

import warnings
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, permutations
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname.catalog.shipped import ENGLISH
from byname.data import rows
from byname.errors import BynameError, import_extra
from byname.names.normalize import fold
from byname.nicknames.bases import Bases
from byname.nicknames.edits import EditWeights
from byname.nicknames.features import Components
from byname.nicknames.lexicon import Lexicon
from byname.nicknames.links import Mentions, ranked
from byname.nicknames.model import LANGUAGES, NO_LANGUAGE, PAIRS, SUFFIX, Combiner, Matrix, Model, as_matrix
from byname.nicknames.voting import PAPER_WEIGHTS, Weights, votes
from byname.nicknames.wordframe import WordFrame
from byname.training.nicknames_lexicon import (
    catalog_pairs,
    diminutive_pairs,
    folded_pairs,
    further_names,
    language_lexicon,
    package_pairs,
    short_form_pairs,
)

# The published weights are all fourteenths; training moves whole fourteenths from one feature to another.
VOTES = 14
# Six weights need no more than this many nicknames from each group. The paper used 145 pairs in all.
ENOUGH_NICKNAMES = 150
# With fewer distinct pairs or nicknames, the combiner has nothing to tell rule from accident by.
MIN_PAIRS, MIN_NICKNAMES = 50, 25
# The combiner learns from evidence that was gathered without the nickname in question, a fifth at a time.
FOLDS = 5
NETWORKS, HIDDEN_UNITS = 4, 32
# Each network sees this many candidates in training, however long the list; the penalty keeps it smooth.
STEPS, BATCH, PENALTY = 1200, 256, 0.05
# Each network sees every true candidate, and its own sample of this share of the false ones.
FALSE_SHARE = 0.25
# The paper gives its analyzer ten suffixes; a language without a list gets its commonest endings.
LEARNED_SUFFIXES = 15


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
        for nickname, true_rows in islice(truth.items(), ENOUGH_NICKNAMES):
            features = votes(components, nickname, ranked(mentions, nickname))
            proposed = np.flatnonzero(features.any(axis=1))
            blocks.append(features[proposed])
            labels.append(np.isin(proposed, true_rows))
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


def fold_of(nickname: str, folds: int, salt: str = "") -> int:
    """The fold that a nickname falls into, the same on every run and machine."""
    return zlib.crc32((salt + nickname).encode()) // 7 % folds


def listed_suffixes(language: str) -> list[str]:
    """The shipped suffix list of a language; empty if it has none."""
    return [
        suffix for row in rows("nicknames/suffixes.tsv") if row[0] == language for suffix in row[1].split()
    ]


def train_nicknames(
    pairs: Iterable[tuple[str, str]],
    *,
    language: str = NO_LANGUAGE,
    suffixes: Sequence[str] | None = None,
    names: Iterable[str] = (),
) -> Model:
    """A model for any language, from pairs of nickname and full form.

    The candidates are the pairs' full forms, any further `names`, and the catalog's names of the language.
    """
    taught = folded_pairs(pairs, source="pairs")
    check_enough(taught)
    if suffixes is None:
        suffixes = listed_suffixes(language) or _commonest_endings(taught)
    lexicon = language_lexicon(language, taught, names)
    return Lesson(language, lexicon, taught, [s for s in map(fold, suffixes) if s]).model({})


def train_voting(model: Model, mentions: Mentions) -> Model:
    """The model with the weights of its vote trained again, to learn how far to trust a corpus."""
    parts = model.components
    lesson = Lesson(model.language, parts.lexicon, parts.pairs, parts.wordframe.suffixes)
    return replace(model, weights=train_weights(lesson.unseen(), mentions))


def check_enough(pairs: pl.DataFrame) -> None:
    """Refuse pairs that are too few to learn from."""
    nicknames = pairs["nickname"].n_unique()
    if pairs.height < MIN_PAIRS or nicknames < MIN_NICKNAMES:
        raise BynameError(
            f"There are too few pairs to learn from: {pairs.height}, with {nicknames} different nicknames. "
            f"Give at least {MIN_PAIRS} pairs and {MIN_NICKNAMES} nicknames; a few hundred are better."
        )


def _commonest_endings(pairs: pl.DataFrame) -> list[str]:
    endings: Counter[str] = Counter()
    for rule in WordFrame.learn(pairs.select("nickname", "full_form").iter_rows()).counts:
        if rule.kind == "suffix" and rule.nickname:
            endings[rule.nickname] += rule.pairs
    return [ending for ending, count in endings.most_common(LEARNED_SUFFIXES) if count > 2]


@dataclass(frozen=True)
class Lesson:
    """What a model learns from. The combiner predicts the `taught` pairs; all pairs teach the components."""

    language: str
    lexicon: Lexicon
    pairs: pl.DataFrame
    suffixes: Sequence[str]

    def components(self) -> Components:
        """The components, fitted on all pairs."""
        pairs = self._distinct(self.pairs)
        # The rules learn from diminutives.db, but a model does not carry that list.
        kept = self._distinct(self.pairs.filter(pl.col("source") != "diminutives"))
        return Components(
            self.lexicon,
            kept.filter(pl.col("full_form").is_in(self.lexicon.texts)).select(list(PAIRS)),
            WordFrame.learn(pairs.select("nickname", "full_form").iter_rows(), suffixes=self.suffixes),
            EditWeights.learn(pairs.select("nickname", "full_form").iter_rows(), suffixes=self.suffixes),
        )

    def truth(self) -> dict[str, list[int]]:
        """Each taught nickname's full forms, as rows of the lexicon."""
        truth: dict[str, list[int]] = {}
        for nickname, full_form in self._distinct(self.pairs.filter("taught"))[:, :2].iter_rows():
            if full_form in self.lexicon.row_of:
                truth.setdefault(nickname, []).append(self.lexicon.row_of[full_form])
        return truth

    def without(self, nicknames: Iterable[str]) -> "Lesson":
        """The lesson with every pair of these nicknames taken out, whatever its source."""
        return replace(self, pairs=self.pairs.filter(~pl.col("nickname").is_in(list(nicknames))))

    def model(self, mentions: Mentions, combiner: Combiner | None = None) -> Model:
        """Fit the components and both ways to combine them, unless a combiner is given."""
        # The census has nearly every English name, so none needs coining.
        written = [] if self.language == ENGLISH else self.pairs["written", "name"].rows()
        return Model(
            self.language,
            self.components(),
            combiner or fit_combiner(*self.examples()),
            train_weights(self.unseen(), mentions),
            Bases.learn(written),
        )

    def unseen(self) -> Iterator[tuple[Components, dict[str, list[int]]]]:
        """Each fold's nicknames with their truth, and components whose rules have not seen them."""
        whole, truth = self.components(), self.truth()
        for number in range(FOLDS):
            held = {nickname: rows for nickname, rows in truth.items() if fold_of(nickname, FOLDS) == number}
            rest = self._distinct(self.without(held).pairs)[:, :2].iter_rows()
            # Likeness leaves out a nickname's own pairs by itself, and one pair hardly moves edit weights.
            yield replace(whole, wordframe=WordFrame.learn(rest, suffixes=self.suffixes)), held

    def examples(self) -> tuple[list[str], Matrix, NDArray[np.bool_]]:
        """The features' names, every taught nickname's shortlist, and which of its candidates are true."""
        matrices, labels = [], []
        # Without a census, usage is reckoned from the very pairs that are to be predicted. And no list was
        # made for the further names, so their links are unknown rather than false.
        counted = self.language == ENGLISH
        unknown = (
            set() if counted else set(further_names(self.language)["text"]) - set(self.pairs["full_form"])
        )
        labelled = np.array([text not in unknown for text in self.lexicon.texts])
        for components, truth in self.unseen():
            for found in components.candidates(list(truth)):
                names = [name for name in found.features if counted or name != "usage"]
                kept = labelled[found.rows]
                matrices.append(as_matrix(found.features, names)[kept])
                labels.append(np.isin(found.rows[kept], truth[found.nickname]))
        return names, np.concatenate(matrices), np.concatenate(labels)

    @staticmethod
    def _distinct(pairs: pl.DataFrame) -> pl.DataFrame:
        return pairs.unique(["nickname", "full_form"], keep="first", maintain_order=True)


def fit_combiner(names: Sequence[str], matrix: Matrix, labels: NDArray[np.bool_]) -> Combiner:
    """Fit the networks, merge them into one, and calibrate it on all the candidates."""
    networks = import_extra("sklearn.neural_network", extra="train")
    linear = import_extra("sklearn.linear_model", extra="train")
    if labels.all() or not labels.any():
        raise BynameError(
            "The pairs leave nothing to choose between. Give pairs with many different full forms."
        )
    mean, spread = matrix.mean(axis=0), np.maximum(matrix.std(axis=0), 0.1)
    scaled = (matrix - mean) / spread
    fitted = []
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Stochastic Optimizer")  # the number of steps is fixed on purpose
        for seed in range(NETWORKS):
            sample = labels | (np.random.default_rng(seed).random(len(labels)) < FALSE_SHARE)
            network = networks.MLPClassifier(
                (HIDDEN_UNITS,),
                alpha=PENALTY * max(1.0, 20_000 / sample.sum()),
                batch_size=min(BATCH, int(sample.sum())),
                learning_rate_init=0.003,
                max_iter=min(max(STEPS * BATCH // int(sample.sum()), 2), 100),
                random_state=seed,
            )
            fitted.append(network.fit(scaled[sample], labels[sample]))
    hidden = np.hstack([network.coefs_[0] for network in fitted]) / spread[:, None]
    merged = Combiner(
        list(names),
        hidden,
        np.concatenate([network.intercepts_[0] for network in fitted]) - mean @ hidden,
        np.concatenate([network.coefs_[1][:, 0] for network in fitted]) / NETWORKS,
        0.0,
    )
    platt = linear.LogisticRegression().fit(merged.log_odds(matrix)[:, None].astype(np.float64), labels)
    return replace(
        merged, output=merged.output * float(platt.coef_[0, 0]), output_bias=float(platt.intercept_[0])
    )


def shipped_lesson(language: str, data: Path) -> Lesson:
    """What the shipped model of a language learns from."""
    pairs, suffixes = catalog_pairs(language), listed_suffixes(language)
    if language != ENGLISH:
        pairs = pl.concat([pairs, short_form_pairs(pairs, suffixes)])
        return Lesson(language, language_lexicon(language, pairs), pairs, suffixes)
    pairs = pl.concat([package_pairs(), pairs])
    return Lesson(
        language, language_lexicon(language, pairs), pl.concat([pairs, diminutive_pairs(data)]), suffixes
    )


def train_models(lessons: Mapping[str, Lesson]) -> dict[str, Model]:
    """A model for each language. All but English share a combiner, for each has few pairs of its own."""
    models: dict[str, Model] = {}
    for group in ([ENGLISH], [language for language in lessons if language != ENGLISH]):
        examples = [lessons[language].examples() for language in group if language in lessons]
        if examples:
            names, matrices, labels = zip(*examples, strict=True)
            combiner = fit_combiner(names[0], np.concatenate(matrices), np.concatenate(labels))
            models |= {language: lessons[language].model({}, combiner) for language in group}
    return models


def rebuild_nickname_models(data: Path, target: Path) -> None:
    """Write the shipped models into the folder `target`, from the catalog and the lists under `data`."""
    target.mkdir(parents=True, exist_ok=True)
    lessons = {language: shipped_lesson(language, data) for language in LANGUAGES}
    for language, model in train_models(lessons).items():
        model.save(target / f"{language}{SUFFIX}", force=True)
