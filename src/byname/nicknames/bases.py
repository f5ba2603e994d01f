"""Undoing a diminutive's ending, to name a base that no list of names holds: Rogiertje is from Rogier.

The rules work on names as written, so the base comes out in the script and the accents of the question.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from rapidfuzz.distance import Prefix

from byname.names.normalize import fold

# A diminutive keeps at least this many letters of its base, and loses at most this many.
KEPT, LOST = 3, 2
# A rule also looks at up to this many letters before the change: in Russian they choose between -а and -я.
CONTEXT = 2
MIN_PAIRS = 3


@dataclass(frozen=True)
class Bases:
    """For each ending, what takes its place in the base, and in what share of the known nicknames."""

    rules: dict[str, dict[str, float]]

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """Count the endings in pairs of nickname and base, both as written and folded."""
        spelled = {(case(nickname), case(base)) for nickname, base in pairs for case in (str.lower, fold)}
        changes: Counter[tuple[str, str]] = Counter()
        for nickname, base in spelled:
            kept = Prefix.similarity(nickname, base)
            if kept >= KEPT and len(base) - kept <= LOST and len(nickname) > len(base):
                changes.update((nickname[cut:], base[cut:]) for cut in range(kept - CONTEXT, kept + 1))
        nicknames = {nickname for nickname, _ in spelled}
        endings = Counter(nickname[cut:] for nickname in nicknames for cut in range(len(nickname)))
        rules: dict[str, dict[str, float]] = defaultdict(dict)
        for (ending, base), count in sorted(changes.items()):
            if count >= MIN_PAIRS:
                rules[ending][base] = round(count / (endings[ending] + 1), 3)
        return cls(dict(rules))

    def of(self, nickname: str) -> dict[str, float]:
        """The bases by the longest ending that has a rule, as they would be written, with their shares."""
        word = nickname.strip().lower()
        for cut in range(1, len(word)):
            if rule := self.rules.get(word[cut:]):
                bases = {word[:cut] + ending: share for ending, share in rule.items()}
                return {base.title(): share for base, share in bases.items() if len(base) >= KEPT}
        return {}
