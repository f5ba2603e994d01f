"""How alike names must be to share a key. `bench/thresholds.py` chooses these values on the training sets."""

from typing import NamedTuple


class Thresholds(NamedTuple):
    """One field's thresholds. A name's share is the part of the population that bears it."""

    # Two groups merge where their bearers' names weigh this many bits on average.
    cut: float
    # Two names draw their groups together only if they are this probably variants.
    probable: float
    # The same where both are names in their own right.
    sure: float
    # A name gets a further key where at least this part of its bearers' other records are in that group.
    further: float
    # A name with a share under `rare` is often a misreading of others, and needs `further_if_rare` instead.
    rare: float
    further_if_rare: float
    # An unknown name is taken for a misspelling of the names that weigh this many bits,
    guess_floor: float
    # and gets a further key where a group has this part of the guess.
    further_if_guessed: float
    # Two surnames that sound unlike are in two groups if each has a share over `established`, and do not share even
    # a further key if each has one over `common`.
    established: float = 1
    common: float = 1


THRESHOLDS = {
    "surname": Thresholds(
        cut=5,
        probable=0.1,
        sure=0.5,
        further=0.05,
        rare=1e-5,
        further_if_rare=0.1,
        guess_floor=3,
        further_if_guessed=0.05,
        established=3e-6,
        common=3e-5,
    ),
    "given": Thresholds(
        cut=3,
        probable=0.7,
        sure=0.99,
        further=0.35,
        rare=1e-6,
        further_if_rare=0.05,
        guess_floor=3,
        further_if_guessed=0.05,
    ),
}
