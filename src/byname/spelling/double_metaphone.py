"""Double Metaphone (Philips, 2000).

1. Note the traits of the whole name: Slavic (it holds W, K or CZ), Germanic (it starts with SCH or
   the word VAN or VON), starting with SCH, MC or the word SAN, or with a Spanish ending (A, O, AS, OS).
2. At the start, drop the first letter of GN, KN, PN, PS and WR; read X as S and any vowel as A.
3. Give each run of consonants a primary and an alternate sound, by its neighbours and the traits.
4. Cut both codes to four characters. The alternate is a second key where it differs.

Steps 2 and 3 are the lines of data/encoders/double_metaphone.tsv. Some look at the spaces
between words, so this encoder keeps them.
"""

from functools import cache

from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.rules import append, find_rule, read_rules
from byname.spelling.words import GAP, SPACE, symbols

TRAITS = ("slavic", "germanic", "sch", "mc", "san", "spanish")
A, C, H, K, M, N, LETTER_O, S, V, W, Z = symbols("achkmnosvwz")


def _traits(letters: Array, start: int, stop: int) -> int:
    """Step 1: one bit for each of `TRAITS`."""
    slavic = False
    for at in range(start, stop):
        letter = letters[at]
        slavic |= (letter == W) | (letter == K) | ((letter == C) & (letters[at + 1] == Z))
    first, second, third = letters[start], letters[start + 1], letters[start + 2]
    particle = (third == N) & (letters[start + 3] == GAP)
    sch = (first == S) & (second == C) & (third == H)
    germanic = sch | (particle & (first == V) & ((second == A) | (second == LETTER_O)))
    mc = (first == M) & (second == C)
    san = particle & (first == S) & (second == A)
    last = letters[stop - 1 - (letters[stop - 1] == S)]
    spanish = (last == A) | (last == LETTER_O)
    return int(slavic + 2 * germanic + 4 * sch + 8 * mc + 16 * san + 32 * spanish)


@Kernel
def _double_metaphone(
    letters: Array, starts: Array, limit: int, keys: Array, ends: Array, fits: Array, actions: Array
) -> None:
    end = 0
    for word in range(len(starts) - 1):
        at, stop = starts[word], starts[word + 1] - 1
        traits = _traits(letters, at, stop)
        # The alternate is drafted further on, beyond all that the primary can reach.
        begin = end
        draft = draft_end = begin + 2 * (stop - at) + 1
        while at < stop and min(end - begin, draft_end - draft) < limit:
            letter, rule = letters[at], find_rule(letters, at, traits, fits)
            end = append(keys, end, actions[letter, rule, 1])
            draft_end = append(keys, draft_end, actions[letter, rule, 2])
            at += actions[letter, rule, 0]
        end, length = min(end, begin + limit), min(draft_end - draft, limit)
        differs = length != end - begin
        for offset in range(length):
            differs |= keys[begin + offset] != keys[draft + offset]
        if differs and length:
            keys[end] = SPACE
            end += end > begin
            for offset in range(length):
                keys[end + offset] = keys[draft + offset]
            end += length
        ends[word + 1] = end


DOUBLE_METAPHONE = Encoder(
    _double_metaphone,
    cache(lambda: read_rules("double_metaphone", TRAITS)),
    length=4,
    microseconds=16,
    most_keys=2,
    keeps="_",
)
