"""Daitch-Mokotoff Soundex (1985), made for Slavic and Yiddish names.

1. Take the longest spelling of the chart (data/encoders/daitch_mokotoff.tsv) that fits.
2. Use its code for the start of a name, for before a vowel, or for elsewhere.
3. Code neighbours with the same sound once. MN and NM are the exception, and the chart lists them.
4. Where a spelling has two sounds, follow both: each branch is a key.
5. Cut to six digits, or fill up with zeros.
"""

from functools import cache

import numpy as np

from byname import data
from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.rules import Rule, find_rule, tabulate
from byname.spelling.words import SPACE, symbols

LENGTH = 6
# Each ambiguous letter doubles the branches. Names stay far below this; for other text the first are kept.
MOST_BRANCHES = 32
# A branch is one 64-bit integer: a 1, then four bits for each digit, above sixteen bits for its last code.
MOST_DIGITS = 11
CODE_BITS = 16
VOWELS = sum(1 << symbol for symbol in symbols("aeiouąę"))
ZERO = ord("0")


@cache
def _chart() -> tuple[Array, Array]:
    lines = data.rows("encoders/daitch_mokotoff.tsv")
    rules = [
        Rule(spelling, "", "", "", "\t".join(codes))
        for letters, *codes in lines
        for spelling in letters.split()
    ]
    return tabulate(sorted(rules, key=lambda rule: -len(rule.letters)))


def _tables() -> tuple[Array, ...]:
    """The chart, and room for the branches before and after a step."""
    return *_chart(), np.empty((2, MOST_BRANCHES), np.int64)


def _extend(branch: int, code: int, limit: int) -> int:
    """Step 3: the branch after one more sound."""
    digits, previous = branch >> CODE_BITS, branch & (1 << CODE_BITS) - 1
    if code != previous and code != previous >> 8:
        rest = code
        while rest and digits >> 4 * limit == 0:
            digits = digits << 4 | rest & 15
            rest >>= 8
    return digits << CODE_BITS | (0 if digits >> 4 * limit else code)


def _add(branches: Array, side: int, count: int, branch: int) -> int:
    """Add a branch unless it is there already or there is no room; return the new count."""
    for earlier in range(count):
        if branches[side, earlier] == branch:
            return count
    if count == MOST_BRANCHES:
        return count
    branches[side, count] = branch
    return count + 1


def _write(keys: Array, end: int, digits: int) -> int:
    length = 0
    while digits >> 4 * length > 1:
        length += 1
    for offset in range(length):
        keys[end + offset] = ZERO + (digits >> 4 * (length - 1 - offset) & 15)
    keys[end + length] = SPACE
    return end + length + 1


@Kernel
def _daitch_mokotoff(
    letters: Array,
    starts: Array,
    limit: int,
    keys: Array,
    ends: Array,
    fits: Array,
    actions: Array,
    branches: Array,
) -> None:
    end, limit = 0, min(limit, MOST_DIGITS)
    for word in range(len(starts) - 1):
        at, stop = starts[word], starts[word + 1] - 1
        if at < stop:
            side, count = 0, 1
            branches[0, 0] = 1 << CODE_BITS
            while at < stop:
                letter, rule = letters[at], find_rule(letters, at, 0, fits)
                following = at + actions[letter, rule, 0]
                column = 1 if at == starts[word] else 3 if VOWELS >> letters[following] & 1 else 5
                grown = 0
                for number in range(count):
                    for sound in range(column, column + 2):
                        branch = _extend(branches[side, number], actions[letter, rule, sound], limit)
                        grown = _add(branches, 1 - side, grown, branch)
                at, side, count = following, 1 - side, grown
            written = 0
            for number in range(count):
                digits = branches[side, number] >> CODE_BITS
                while digits >> 4 * min(limit, LENGTH) == 0:
                    digits <<= 4
                if _add(branches, 1 - side, written, digits) > written:
                    end, written = _write(keys, end, digits), written + 1
            end -= 1
        ends[word + 1] = end


DAITCH_MOKOTOFF = Encoder(
    _daitch_mokotoff, _tables, length=LENGTH, microseconds=30, most_keys=MOST_BRANCHES, keeps="ąęţ"
)
