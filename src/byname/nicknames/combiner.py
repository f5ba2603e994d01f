"""The learned combiner: a few small neural networks whose log-odds are averaged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]


def as_matrix(features: Mapping[str, NDArray[Any]], names: Sequence[str]) -> Matrix:
    """One row a candidate, one column for each of the named features."""
    return np.array([features[name] for name in names], dtype=np.float32).T


@dataclass(frozen=True)
class Combiner:
    """One hidden layer of rectified units. Scaling, averaging and calibration are folded into the weights.

    Features are taken by name, so a model stays usable when later releases compute more of them.
    """

    features: Sequence[str]
    hidden: Matrix
    hidden_bias: Matrix
    output: Matrix
    output_bias: float

    def log_odds(self, matrix: Matrix) -> Matrix:
        """For each row of `as_matrix`, the log-odds that the nickname belongs to the candidate."""
        return np.asarray(
            np.maximum(matrix @ self.hidden + self.hidden_bias, 0) @ self.output + self.output_bias
        )

    def probabilities(self, features: Mapping[str, NDArray[Any]]) -> NDArray[np.float64]:
        """For each candidate, the probability that the nickname is one of its own."""
        log_odds = self.log_odds(as_matrix(features, self.features)).astype(np.float64)
        return np.asarray(np.exp(-np.logaddexp(0, -log_odds)))
