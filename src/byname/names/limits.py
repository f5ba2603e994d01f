"""How long a name may be."""

from byname.errors import BynameError

# A Spanish royal name with all its titles takes about 300 characters. A longer cell is prose.
MAX_NAME_LENGTH = 1000


def check_length(text: str) -> None:
    """Refuse a text that is too long to be a name."""
    if len(text) > MAX_NAME_LENGTH:
        raise BynameError(
            f'"{text[:30]}...": a name may have {MAX_NAME_LENGTH:,} characters, and this has {len(text):,}. '
            "Shorten it, or check that the right column is read as the name."
        )
