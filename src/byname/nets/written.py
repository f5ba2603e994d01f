"""Names as they were written, in any script: the terms that each stands for, and the weight across scripts."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import Ids, find, numbered
from byname.errors import BynameError
from byname.names.normalize import MAX_NAME_LENGTH, PLACEHOLDERS, fold, fold_column
from byname.names.romanize import learned_readings, native_names, romanize_all
from byname.names.scripts import SCRIPTS, plain, script_of
from byname.names.transliteration import BATCH, MAX_LETTERS, letter_sets, letters_of, transliterator
from byname.nets.spellings import MAX_TEXT

# A letter of any script but the Latin.
FOREIGN = r"[\p{L}--\p{Latin}--\p{Common}]"
# In these scripts, a name's letters one by one are no spelling that anyone used: כהן is not Khhn.
VOWELLESS = ("hebrew", "arabic")
# A spelling that weighs less than this is no transliteration.
LEAST_BITS = -2.0
# The model is surer of itself than it proves right, since it takes each sign alone.
TEMPER = 0.8
# Pairs are put to the model about this many at a time, to bound memory.
PAIRS = 1 << 19
# A name's first listed form weighs this much before it is limited by its share, and each later one a bit less.
LISTED_BITS = 22.0


def _with_marks(name: str) -> str:
    marked = "".join(mark.replace("?", "_") if mark in "_*?" else fold(mark) for mark in name)
    return re.sub(r"\*+", "*", marked)


def piece_texts(names: pl.Series) -> pl.Series:
    """Each name as one folded piece, with its marks for unread letters; null for a placeholder."""
    if (names.str.len_chars() > MAX_NAME_LENGTH).any():
        raise BynameError(f"A name has more than {MAX_NAME_LENGTH} characters. Give one name at a time.")
    texts = fold_column(names)
    if (has_marks := names.str.contains("[_*?]")).any():
        unread = (has_marks & (texts != "")).arg_true()
        texts = texts.scatter(unread, pl.Series(map(_with_marks, names[unread]), dtype=pl.String))
    piece = pl.when(~pl.first().is_in(["", *PLACEHOLDERS])).then(pl.first().str.head(MAX_TEXT))
    return texts.to_frame().select(piece).to_series()


def is_foreign(names: pl.Series) -> pl.Series:
    """Which names hold a letter of another script than the Latin."""
    if (names.str.len_bytes() == names.str.len_chars()).all():
        return names.is_null() & False
    return names.str.contains(FOREIGN).fill_null(False)


class Written(NamedTuple):
    """One row per name. In another script, its `reading` is its usual Latin form; `text` is its letters folded."""

    name: pl.Series
    text: pl.Series
    reading: pl.Series
    # One of `SCRIPTS`, "latin", or "other".
    script: pl.Series

    @classmethod
    def of(cls, names: pl.Series) -> "Written":
        texts, scripts = piece_texts(names), pl.repeat("latin", len(names), eager=True)
        if not len(rows := (is_foreign(names) & ~texts.str.contains("[_*]").fill_null(True)).arg_true()):
            return cls(names, texts, texts, scripts)
        words = names.gather(rows).to_list()
        readings = pl.Series(romanize_all(words)).str.head(MAX_TEXT)
        scripts.scatter(rows, [script_of(word) or "other" for word in words])
        return cls(names, texts, texts.clone().scatter(rows, readings), scripts)

    @classmethod
    def in_latin(cls, names: pl.Series, texts: pl.Series) -> "Written":
        """Names that are known to fold to these texts, and count as Latin."""
        return cls(names, texts, texts, pl.repeat("latin", len(names), eager=True))

    def terms(self) -> pl.DataFrame:
        """`row, text, script, travels`: what each name is looked up as, and whether in other scripts too."""
        names = pl.DataFrame({"text": self.text, "reading": self.reading, "script": self.script})
        names = names.with_row_index("row").drop_nulls("text")
        twice = pl.col("text") != pl.col("reading")
        # Nor is 이 the initial I.
        stays = pl.col("script").is_in(VOWELLESS) | (pl.col("text").str.len_bytes() == 1)
        folded = names.select("row", "text", "script", travels=~(twice & stays))
        return pl.concat(
            [
                folded,
                names.filter(twice).select("row", pl.col("reading").alias("text"), "script", travels=True),
            ]
        )


def meeting(terms: pl.DataFrame) -> pl.DataFrame:
    """Of pairs of `Written.terms`, the second's columns ending in `_right`, those that may be compared."""
    return terms.filter(
        pl.col("travels") & pl.col("travels_right") | (pl.col("script") == pl.col("script_right"))
    )


def _learned(
    script: str, words: pl.Series, texts: pl.Series, pairs: pl.DataFrame | None
) -> Iterator[pl.DataFrame]:
    """`word, text, bits` for the `pairs` of the sorted words and texts, or for all, where they weigh anything."""
    model, letters = transliterator(script), letters_of(texts.to_list())
    sets = letter_sets(letters) if pairs is None else None
    commonness = np.log2([reading.commonness for reading in learned_readings(words.to_list(), script)])
    if pairs is not None:
        a, b = (side.search_sorted(pairs[side.name]).to_numpy().astype(np.intp) for side in (words, texts))
    for places, numbers in model.batches(
        words.to_list(), PAIRS // len(texts) + 1 if pairs is None else BATCH
    ):
        chances = model.chances(model.units(numbers))
        word: Ids
        if sets is not None:
            word, text = model.may_spell(chances, sets).nonzero()
        else:
            word = find(places, a)
            word, text = word[word >= 0], b[word >= 0]
        met, name = numbered(text)
        own = letters[met]
        likelihood = model.likelihood(chances, word, model.runs_in(own), np.count_nonzero(own, 1), name)
        bits = (
            np.log2(likelihood.astype(float) + 1e-300)
            + model.background_bits(own)[name]
            - commonness[places[word]]
        )
        kept = bits > LEAST_BITS
        yield pl.DataFrame(
            {"word": words[places[word[kept]]], "text": texts[text[kept]], "bits": TEMPER * bits[kept]}
        )


def _listed(words: pl.Series) -> pl.DataFrame:
    listed = [
        (word, fold(form), LISTED_BITS - rank)
        for word in words
        for rank, form in enumerate(native_names().get(plain(word), ()))
    ]
    return pl.DataFrame(listed, {"word": pl.String, "text": pl.String, "bits": pl.Float64}, orient="row")


def _in_latin(native: Written, latin: Written, pairs: pl.DataFrame | None) -> Iterator[pl.DataFrame]:
    """`a, b, bits`: the rows of `native` in another script, and those of `latin` that may spell them."""
    for script in sorted(SCRIPTS.keys() & set(native.script.unique())):
        whole = latin.text.str.contains(f"^[a-z]{{2,{MAX_LETTERS}}}$") & (latin.script == "latin")
        names = latin.text.to_frame("text").with_row_index("b").filter(whole)
        words = native.name.to_frame("word").with_row_index("a").filter(native.script == script)
        if pairs is not None:
            words = names = pairs.join(words, on="a").join(names, on="b")
        if names.is_empty():
            continue
        ours, theirs = words["word"].unique().sort(), names["text"].unique().sort()
        asked = None if pairs is None else words.select("word", "text").unique()
        weighed = pl.concat([_listed(ours), *_learned(script, ours, theirs, asked)])
        if pairs is None:
            yield weighed.join(words, on="word").join(names, on="text").select("a", "b", "bits")
        else:
            yield weighed.join(words, on=["word", "text"]).select("a", "b", "bits")


def transliterations(left: Written, right: Written, pairs: pl.DataFrame | None = None) -> pl.DataFrame:
    """`a, b, bits`: the rows of the two sides of which one may be the other's Latin spelling.

    `bits` is log2 of P(a, b | same) / (P(a) P(b)). `pairs`, a frame `a, b`, are the only ones to look at.
    """
    turn = {"a": "b", "b": "a"}
    turned = _in_latin(right, left, None if pairs is None else pairs.rename(turn))
    nothing = pl.DataFrame(schema={"a": pl.UInt32, "b": pl.UInt32, "bits": pl.Float64})
    found = [nothing, *_in_latin(left, right, pairs), *(part.rename(turn) for part in turned)]
    return pl.concat(found, how="diagonal").group_by("a", "b").max()
