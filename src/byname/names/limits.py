"""How long a name may be."""

from typing import TYPE_CHECKING

from byname.errors import BynameError

if TYPE_CHECKING:
    import polars as pl

# A Spanish royal name with all its titles takes about 300 characters. A longer cell is prose.
MAX_NAME_LENGTH = 1000


def check_length(text: str) -> None:
    """Refuse a text that is too long to be a name."""
    if len(text) > MAX_NAME_LENGTH:
        raise BynameError(
            f'"{text[:30]}...": a name may have {MAX_NAME_LENGTH:,} characters, and this has {len(text):,}. '
            "Shorten it, or check that the right column is read as the name."
        )


def check_lengths(texts: "pl.Series") -> None:
    """`check_length` for a column."""
    for text in texts.filter(texts.str.len_bytes() > MAX_NAME_LENGTH).sort():
        check_length(text)
