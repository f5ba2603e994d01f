"""NYSIIS (Taft, 1970), by the rules that Wilson's paper lists.

1. Translate the first letters: MAC to MCC, KN to NN, K to C, PH and PF to FF, SCH to SSS.
2. Translate the last letters: EE and IE to Y; DT, RT, RD, NT and ND to D.
3. The key starts with the first letter of the name.
4. Translate each other letter in place, and add it unless the key already ends with it:
   a. EV to AF, or else any vowel to A;
   b. Q to G, Z to S, M to N;
   c. KN to N, or else K to C;
   d. SCH to SSS, PH to FF;
   e. H to the previous letter, if the previous or the next is no vowel;
   f. W to the previous letter, if that is a vowel.
5. Remove a final S.
6. Replace a final AY with Y.
7. Remove a final A.

Steps 5 to 7 leave the first character alone, so that no key is empty. The key is then cut to ten.
"""

from functools import cache

import numpy as np

from byname.kernel import Array, Kernel
from byname.spelling.encoder import Encoder
from byname.spelling.words import ALPHABET, CAPITALS, symbols

A, C, D, E, F, H, K, M, N, P, R, S, T, V, W, Y = symbols("acdefhkmnprstvwy")
LETTER_I = ALPHABET.index("i")


@cache
def _tables() -> tuple[Array]:
    """What steps 4a to 4c make of a letter on its own. The vowels are those that become A."""
    return (np.array(symbols(ALPHABET.translate(str.maketrans("eiouqzmk", "aaaagsnc"))), np.uint8),)


def _translate_ends(letters: Array, start: int, stop: int) -> int:
    """Steps 1 and 2. Returns where the name now stops."""
    first, second = letters[start], letters[start + 1]
    if first == M and second == A and letters[start + 2] == C:
        letters[start + 1] = C
    elif first == K:
        letters[start] = N if second == N else C
    elif first == P and (second == H) | (second == F):
        letters[start] = letters[start + 1] = F
    elif first == S and second == C and letters[start + 2] == H:
        letters[start + 1] = letters[start + 2] = S

    before, last = letters[stop - 2], letters[stop - 1]
    to_y = (last == E) & ((before == E) | (before == LETTER_I))
    to_d = ((last == T) & (before == D)) | (((last == T) | (last == D)) & ((before == R) | (before == N)))
    if to_y | to_d:
        letters[stop - 2] = Y if to_y else D
        letters[stop - 1] = letters[stop]
        return stop - 1
    return stop


def _translate(letters: Array, at: int, previous: int, alone: Array) -> int:
    """Step 4 for one letter. A rule for several letters rewrites those that follow."""
    letter, following = letters[at], letters[at + 1]
    if (letter == E) & (following == V):
        letters[at + 1] = F
    elif (letter == K) & (following == N):
        return N
    elif (letter == S) & (following == C) and letters[at + 2] == H:
        letters[at + 1] = letters[at + 2] = S
    elif (letter == P) & (following == H):
        letters[at + 1] = F
        return F
    after_vowel = alone[previous] == A
    silent_h = (letter == H) & ((not after_vowel) | (alone[following] != A))
    translated: int = alone[letter]
    return previous if silent_h | ((letter == W) & after_vowel) else translated


@Kernel
def _nysiis(letters: Array, starts: Array, limit: int, keys: Array, ends: Array, alone: Array) -> None:
    end = 0
    for word in range(len(starts) - 1):
        start, stop = starts[word], starts[word + 1] - 1
        if start < stop:
            stop = _translate_ends(letters, start, stop)
            begin, previous = end, letters[start]
            keys[end] = CAPITALS + previous
            end += 1
            for at in range(start + 1, stop):
                letter = _translate(letters, at, previous, alone)
                keys[end] = CAPITALS + letter
                end += letter != previous
                previous = letter
            end -= (end - begin > 1) & (keys[end - 1] == CAPITALS + S)
            if end - begin > 2 and (keys[end - 2] == CAPITALS + A) & (keys[end - 1] == CAPITALS + Y):
                keys[end - 2] = CAPITALS + Y
                end -= 1
            end -= (end - begin > 1) & (keys[end - 1] == CAPITALS + A)
            end = min(end, begin + limit)
        ends[word + 1] = end


NYSIIS = Encoder(_nysiis, _tables, length=10, microseconds=7)
