"""The user's own verdicts on pairs of records: keeping them, and finding their records again."""

from byname.linkage.decisions.folders import DecisionFiles, decisions_beside, decisions_on
from byname.linkage.decisions.saving import Person, decide
from byname.linkage.decisions.table import DIFFERENT, PAIR, SAME, SIDES, UNDECIDED, read_decisions
from byname.linkage.decisions.verdicts import Verdicts, verdicts_among, verdicts_on

__all__ = [
    "DIFFERENT",
    "PAIR",
    "SAME",
    "SIDES",
    "UNDECIDED",
    "DecisionFiles",
    "Person",
    "Verdicts",
    "decide",
    "decisions_beside",
    "decisions_on",
    "read_decisions",
    "verdicts_among",
    "verdicts_on",
]
