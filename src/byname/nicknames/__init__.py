"""Nicknames and their full forms, after Driscoll and Yarowsky.

Reading corpora is in `byname.nicknames.extraction`, which a look-up does not need to import.
"""

from byname.nicknames.methods import METHODS, rank_by
from byname.nicknames.model import LANGUAGES, Model, shipped_model
from byname.nicknames.ranking import full_forms, nickname_pairs
from byname.nicknames.reverse import nicknames_of
from byname.nicknames.voting import PAPER_WEIGHTS
from byname.nicknames.wordframe import WordFrame

__all__ = [
    "LANGUAGES",
    "METHODS",
    "PAPER_WEIGHTS",
    "Model",
    "WordFrame",
    "full_forms",
    "nickname_pairs",
    "nicknames_of",
    "rank_by",
    "shipped_model",
]
