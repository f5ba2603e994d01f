"""Nets: every method of bringing the variants of a name together."""

from byname.nets.lexicon import Lexicon
from byname.nets.pieces import compare_pieces, variants

__all__ = ["Lexicon", "compare_pieces", "variants"]
