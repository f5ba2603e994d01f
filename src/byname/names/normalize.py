"""Normalizing, once for all methods: any spelling in any script to the letters a to z."""

import polars as pl
from anyascii import anyascii


class _Folding(dict[int, str]):
    """Each character's letters, for `str.translate`; filled as characters are met."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        # Symbols have transliterations too (© is "(C)"), but they are no part of a name.
        latin = anyascii(character).lower() if character.isalpha() else ""
        self[code] = "".join(filter(str.isalpha, latin))
        return self[code]


FOLDING = _Folding()


def fold(text: str) -> str:
    """The letters of `text`, in lower case and without accents: "O'Brién" is "obrien"."""
    return text.translate(FOLDING)


def fold_column(column: pl.Series) -> pl.Series:
    """`fold` for each cell; null stays null."""
    lowered = column.str.to_lowercase()
    special = lowered.str.contains("[^a-z]").arg_true()
    return lowered.scatter(
        special, pl.Series([fold(text) for text in column.gather(special)], dtype=pl.String)
    )
