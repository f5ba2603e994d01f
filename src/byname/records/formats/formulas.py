"""Keeping text in a CSV file from being run as a formula, in a way that reading undoes exactly."""

import polars as pl

# A spreadsheet runs a cell that starts like this. Apostrophes already there count too, so that
# the one that is added can be told from them.
_RISKY = r"'*(?:\s*[=+\-@]|[\t\r])"
# Numbers, and the dashes that stand for a missing value, start the same way and run nothing.
_HARMLESS = r"^\s*(?:[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?|-+) *$"


def escaped(text: pl.Expr) -> pl.Expr:
    """The text, behind an apostrophe wherever a spreadsheet would run it."""
    risky = text.str.contains(f"^{_RISKY}") & ~text.str.contains(_HARMLESS)
    return pl.when(risky).then(pl.lit("'") + text).otherwise(text)


def unescaped(text: pl.Expr) -> pl.Expr:
    """The inverse of `escaped`."""
    bare = text.str.slice(1)
    was_escaped = text.str.contains(f"^'{_RISKY}") & ~bare.str.contains(_HARMLESS)
    return pl.when(was_escaped).then(bare).otherwise(text)
