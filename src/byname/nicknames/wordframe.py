"""A morphological analyzer after Wicentowski's WordFrame model (Driscoll and Yarowsky, section 3.2).

A nickname and its full form share a *frame*: their longest common stretch, in which one run of vowels
may change. What precedes the frame is a prefix change and what follows it is a suffix change:

    N|ed|dy    ->   |ed|ward        N- -> -     DY -> WARD
    |j(i)m|    ->   |j(a)m|es       I -> A      "" -> ES

The three changes are counted over the training pairs, and a new pair scores the product of their
probabilities.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self

import polars as pl

from byname.nicknames.sounds import VOWEL_RUN

# One shared letter is chance, not a frame.
MIN_FRAME = 2
# Added to the number of pairs that a count is divided by, so that the rules of a tiny list are not certain.
SMOOTHING = 2.0
# How far a suffix rule relies on the same rule after other listed suffixes: IE -> ERTA vouches for Y -> ERTA.
ANY_SUFFIX_SHARE = 0.4

Change = tuple[str, str]


class Rule(NamedTuple):
    """A change from the nickname's letters to the full form's, at the prefix, a vowel or the suffix."""

    kind: str
    nickname: str
    full_form: str
    pairs: int


class Frame(NamedTuple):
    """The changes that turn one nickname into one full form. `vowel` is None if no vowel changes."""

    prefix: Change
    vowel: Change | None
    suffix: Change

    def __str__(self) -> str:
        changes = [("prefix ", self.prefix), ("vowel ", self.vowel or ("", "")), ("", self.suffix)]
        return ", ".join(kind + _arrow(*change) for kind, change in changes if any(change))


def _arrow(old: str, new: str) -> str:
    return f"{old.upper() or '∅'} -> {new.upper() or '∅'}"


def without_suffix(nickname: str, suffixes: Sequence[str]) -> str:
    """The nickname less its longest listed suffix that leaves room for a frame."""
    cuts = [len(nickname) - len(suffix) for suffix in suffixes if nickname.endswith(suffix)]
    return nickname[: min((cut for cut in cuts if cut >= MIN_FRAME), default=len(nickname))]


def align(nickname: str, full_form: str, suffixes: Sequence[str] = ()) -> Frame | None:
    """The changes around the longest frame, or None if the two share no frame."""
    base = without_suffix(nickname, suffixes)
    for size in range(len(base), MIN_FRAME - 1, -1):
        spans = [(start, start + size) for start in range(len(base) - size + 1)]
        for start, end in spans:
            if (at := full_form.find(base[start:end])) >= 0:
                return Frame(
                    (nickname[:start], full_form[:at]), None, (nickname[end:], full_form[at + size :])
                )
        for start, end in spans:
            for before, vowel, after in _inner_vowels(base[start:end]):
                for run in VOWEL_RUN.finditer(full_form):
                    head, tail = full_form[: run.start()], full_form[run.end() :]
                    if head.endswith(before) and tail.startswith(after):
                        prefix = (nickname[:start], head[: -len(before)])
                        return Frame(prefix, (vowel, run[0]), (nickname[end:], tail[len(after) :]))
    return None


def _inner_vowels(stem: str) -> Iterator[tuple[str, str, str]]:
    for run in VOWEL_RUN.finditer(stem):
        if run.start() > 0 and run.end() < len(stem):
            yield stem[: run.start()], run[0], stem[run.end() :]


class Roots:
    """The candidate full forms, searchable by any stretch of letters."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._joined = "\n".join(names)
        self._starts = [0, *accumulate(len(name) + 1 for name in names)]
        self._found: dict[str, list[tuple[int, str, str]]] = {}

    def around(self, stem: str) -> list[tuple[int, str, str]]:
        """For each place where a name holds the stem: its number, the letters before and those after."""
        if stem not in self._found:
            self._found[stem] = [self._split(at, len(stem)) for at in self._places(stem)]
        return self._found[stem]

    def _places(self, stem: str) -> Iterator[int]:
        at = -1
        while (at := self._joined.find(stem, at + 1)) >= 0:
            yield at

    def _split(self, at: int, size: int) -> tuple[int, str, str]:
        number = bisect_right(self._starts, at) - 1
        start = at - self._starts[number]
        return number, self.names[number][:start], self.names[number][start + size :]


@dataclass(frozen=True)
class WordFrame:
    """Counted rules, and the optional list of suffixes that they were aligned with."""

    counts: Sequence[Rule]
    suffixes: Sequence[str] = ()

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, str]], *, suffixes: Sequence[str] = ()) -> Self:
        """Count the changes in folded pairs of nickname and full form."""
        seen: Counter[tuple[str, str, str]] = Counter()
        for nickname, full_form in pairs:
            if frame := align(nickname, full_form, suffixes):
                seen.update([("prefix", *frame.prefix), ("suffix", *frame.suffix)])
                seen["vowel", *(frame.vowel or ("", ""))] += 1
        return cls([Rule(*rule, count) for rule, count in sorted(seen.items())], list(suffixes))

    def rules(self) -> pl.DataFrame:
        """The rules that change something, commonest first: `kind`, `rule` ("IE -> ERTA") and `pairs`."""
        changes = [
            (rule.kind, _arrow(rule.nickname, rule.full_form), rule.pairs)
            for rule in sorted(self.counts, key=lambda rule: -rule.pairs)
            if rule.nickname or rule.full_form
        ]
        return pl.DataFrame(changes, schema=["kind", "rule", "pairs"], orient="row")

    def analyze(self, nickname: str, roots: Roots) -> dict[int, tuple[float, Frame]]:
        """The roots that the rules derive from the nickname, by number, with the best score and frame."""
        found: dict[int, tuple[float, Frame]] = {}
        for end in range(MIN_FRAME, len(nickname) + 1):
            endings = self._endings(nickname[end:])
            for start in range(end - MIN_FRAME + 1 if endings else 0):
                beginnings = self._shares["prefix"].get(nickname[:start])
                if not beginnings:
                    continue
                for stem, vowel, share in self._stems(nickname[start:end]):
                    for number, before, after in roots.around(stem):
                        if after in endings and before in beginnings:
                            score = beginnings[before] * share * endings[after]
                            if number not in found or score > found[number][0]:
                                frame = Frame((nickname[:start], before), vowel, (nickname[end:], after))
                                found[number] = score, frame
        return {number: best for number, best in found.items() if roots.names[number] != nickname}

    def _stems(self, stem: str) -> Iterator[tuple[str, Change | None, float]]:
        yield stem, None, 1.0
        for before, vowel, after in _inner_vowels(stem):
            for other, share in self._shares["vowel"].get(vowel, {}).items():
                yield before + other + after, (vowel, other), share

    def _endings(self, ending: str) -> dict[str, float]:
        own = self._shares["suffix"].get(ending, {})
        if not self._is_listed(ending):
            return own
        pooled = self._pooled
        return pooled | {
            after: pooled[after] + (1 - ANY_SUFFIX_SHARE) * share for after, share in own.items()
        }

    def _is_listed(self, ending: str) -> bool:
        """Whether the ending is a listed suffix, after at most one doubled or linking consonant."""
        return ending in self.suffixes or (ending[1:] in self.suffixes and not VOWEL_RUN.match(ending))

    @cached_property
    def _pooled(self) -> dict[str, float]:
        listed = {left for left in self._shares["suffix"] if self._is_listed(left)}
        pooled: Counter[str] = Counter()
        for rule in self.counts:
            if rule.kind == "suffix" and rule.nickname in listed:
                pooled[rule.full_form] += rule.pairs
        total = pooled.total() + SMOOTHING
        return {after: ANY_SUFFIX_SHARE * count / total for after, count in pooled.items()}

    @cached_property
    def _shares(self) -> dict[str, dict[str, dict[str, float]]]:
        """For each kind and left side, the share of the aligned pairs that took each right side."""
        aligned = sum(rule.pairs for rule in self.counts if rule.kind == "vowel") + SMOOTHING
        shares: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
        for kind, left, right, count in self.counts:
            shares[kind][left][right] = count / aligned
        return shares
