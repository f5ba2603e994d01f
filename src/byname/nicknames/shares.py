"""From "is this one of the name's nicknames?" to "which name did this person bear?"."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# The integral below is taken at steps of this size in log time, which is exact to about six decimals.
_STEP = 0.5
_MARGIN = 16.0


def shares(links: NDArray[np.float64], bearers: NDArray[np.float64]) -> NDArray[np.float64]:
    """The expected share of a nickname's bearers that each candidate has.

    Each candidate is truly linked with its own probability, and the truly linked ones divide the people in
    proportion to `bearers`. The shares sum to the probability that any candidate is linked. Picture a
    race in which linked candidates arrive at rates `bearers`: a share is the chance of arriving first.
    """
    if not len(links):
        return links
    times = np.exp(np.arange(-np.log(bearers.max()) - _MARGIN, -np.log(bearers.min()) + 4, _STEP))
    exposure = np.outer(times, bearers)
    waiting = np.exp(-exposure)
    not_yet = np.maximum(1 - links + links * waiting, 1e-300)
    others_not_yet = not_yet.prod(axis=1, keepdims=True) / not_yet
    return np.asarray(np.minimum((links * exposure * waiting * others_not_yet).sum(axis=0) * _STEP, links))


def class_shares(
    links: NDArray[np.float64], bearers: NDArray[np.float64], names: Sequence[str]
) -> NDArray[np.float64]:
    """`shares`, where the spellings of one of the `names` stand or fall together, and divide its share."""
    distinct, of = np.unique(names, return_inverse=True)
    surest = np.zeros(len(distinct))
    np.maximum.at(surest, of, links)
    people = bearers * links / surest[of]
    totals = np.bincount(of, people).astype(np.float64)
    return np.asarray(shares(surest, totals)[of] * people / totals[of])
