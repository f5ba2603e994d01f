"""Phonetic keys, and the pairs of names that are spelled alike."""

from byname.spelling.keys import ENCODERS, encode
from byname.spelling.pairs import MEASURES, similar_pairs

__all__ = ["ENCODERS", "MEASURES", "encode", "similar_pairs"]
