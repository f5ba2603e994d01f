"""The tokens of a column of names, with the tokenizer run as seldom as possible.

Names are cut into chunks at their spaces. Most chunks are an unlisted word of plain letters, perhaps between slashes.
A few traits fix the shapes of such a chunk's tokens, so one sample is tokenized for all that share them.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from byname import arrays
from byname.arrays import Flags, Ids, spread
from byname.distinct import numbered
from byname.names import lexicon
from byname.names.romanize import read_ahead
from byname.names.scripts import ANY_SCRIPT
from byname.names.tokens import CHUNK, MIN_ROOT_LETTERS, SHORT_LETTERS, SMALL_LETTERS, Shape, tokens_of

# A token's texts.
FORMS = ("written", "text", "stem", "respelled")


@dataclass(frozen=True)
class Tokens:
    """The tokens of all names, one name after another."""

    starts: Ids
    """For each name, the number of its first token."""
    counts: Ids
    """For each name, how many tokens it has."""
    chunk: Ids
    """For each token, the number of its chunk among the distinct ones."""
    sample: Ids
    """For each token, the number of the tokenized one that stands for it."""
    shapes: list[Shape]
    """For each sample."""
    is_plain: Flags
    """For each sample, whether it stands for other words."""
    texts: pl.Series
    """Each sample's `FORMS`, and then each chunk's word as it is written, and each in lower case."""

    def places(self, tokens: Ids, forms: Ids | int) -> Ids:
        """Where in `texts` these tokens are, in these of the `FORMS`."""
        sample, first_word = self.sample[tokens], len(self.shapes) * len(FORMS)
        words = (len(self.texts) - first_word) // 2
        own = first_word + self.chunk[tokens] + words * (forms != FORMS.index("written"))
        return np.where(self.is_plain[sample], own, sample * len(FORMS) + forms)


def tokenize_column(names: pl.Series) -> Tokens:
    """`tokenize` for names that have no marks to undo."""
    lists = names.str.extract_all(CHUNK)
    chunks, numbers = numbered(lists.explode(empty_as_null=False))
    chunk = numbers.to_numpy()
    words = chunks.to_frame("chunk").lazy()
    for columns in _steps():
        words = words.with_columns(**columns)
    word, text, plain, kind = words.select("word", "text", "plain", "kind").collect(engine="in-memory")

    kinds, kind_of_chunk = arrays.numbered(kind.to_numpy())
    chosen = np.empty(len(kinds), np.intp)
    chosen[kind_of_chunk] = np.arange(len(chunks))
    samples = chunks.gather(chosen).to_list()
    if foreign := [sample for sample in samples if not sample.isascii()]:
        runs = pl.Series(foreign).str.extract_all(rf"{ANY_SCRIPT}[\p{{L}}\p{{M}}]*")
        read_ahead(runs.explode(empty_as_null=False))
    cut = list(map(tokens_of, samples))
    tokens = [token for some in cut for token in some]
    counts = np.array(list(map(len, cut)), np.intp)
    is_word = np.array([token.shape.kind != "/" for token in tokens], bool)
    forms = pl.Series([form for _, *forms in tokens for form in forms], dtype=pl.String)

    met = kind_of_chunk[chunk]
    first_chunks = np.r_[0, lists.list.len().to_numpy().cumsum(dtype=np.intp)]
    edges = np.r_[0, counts[met].cumsum()][first_chunks]
    return Tokens(
        starts=edges[:-1],
        counts=np.diff(edges),
        chunk=chunk.repeat(counts[met]),
        sample=spread((counts.cumsum() - counts)[met], counts[met]),
        shapes=[token.shape for token in tokens],
        is_plain=plain.to_numpy()[chosen].repeat(counts) & is_word,
        texts=pl.concat([forms, word, text], rechunk=True),
    )


@cache
def _steps() -> list[dict[str, pl.Expr]]:
    """From a `chunk` to its `kind`, a number that only plain chunks with the same traits share."""
    chunk, word, text = pl.col("chunk"), pl.col("word"), pl.col("text")
    listed = pl.Series([*lexicon.listed_keys(), *lexicon.cues(), *lexicon.hungarian_wives()]).implode()
    is_plain = (
        chunk.str.contains("^/?(?:[A-Za-z][a-z]+|[A-Z]{2,})/?$")
        & ~text.is_in(listed)
        & ~text.str.contains(f"^(?:{'|'.join(lexicon.fused_particles())})")
    )
    ending = text.str.slice(MIN_ROOT_LETTERS).str.extract(lexicon.ending_pattern(), 0)
    kind = ending.cast(pl.Enum(list(lexicon.endings()))).to_physical().cast(pl.Int64).fill_null(-1) + 1
    for trait in (
        chunk.str.starts_with("/"),
        chunk.str.ends_with("/"),
        word == text,
        word == word.str.to_uppercase(),
        text.str.len_bytes() <= SHORT_LETTERS,
        text.str.len_bytes() == SMALL_LETTERS,
    ):
        kind = 2 * kind + trait
    return [
        {"word": chunk.str.strip_chars("/")},
        {"text": word.str.to_lowercase()},
        {"plain": is_plain},
        {"kind": pl.when("plain").then(kind).otherwise(-1 - pl.int_range(pl.len()))},
    ]
