"""Each of the paper's components, baselines and votes as a ranking of its own.

- `substring`: the share of the full form that the nickname makes up. `levenshtein`: edit distance, up to 4.
- `truncation`: its four levels. `truncation_prior`: the same, times the prior.
- `morphology`: the WordFrame analyzer. `extraction`: how often a corpus or the web states the pair.
- `paper_voting`: six features with the published weights. The paper does not say how it scales them; here each runs
  from 0 to 1. `voting`: the same, with weights trained for average precision.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from byname.columns import frame_like
from byname.errors import BynameError
from byname.files import PathLike
from byname.nicknames.links import Mentions, ranked
from byname.nicknames.model import Model, model_for
from byname.nicknames.ranking import answers, check_top, distinct_queries, latin
from byname.nicknames.voting import PAPER_WEIGHTS, Weights, votes

# The paper's cutoff: names further apart than this do not match.
MAX_EDITS = 4
METHODS = (
    "levenshtein",
    "substring",
    "truncation",
    "truncation_prior",
    "morphology",
    "extraction",
    "paper_voting",
    "voting",
)


def substring_scores(nickname: str, full_forms: Sequence[str]) -> NDArray[np.float64]:
    """The share of each full form that the nickname makes up, if it is a substring of it."""
    return np.array([len(nickname) / len(name) if nickname in name else 0.0 for name in full_forms])


def levenshtein_scores(nickname: str, full_forms: Sequence[str]) -> NDArray[np.float64]:
    """From 1 for no edit down to 0 for more than the cutoff."""
    edits = cdist([nickname], full_forms, scorer=Levenshtein.distance, score_cutoff=MAX_EDITS)[0]
    return np.asarray(1 - edits / (MAX_EDITS + 1), dtype=np.float64)


def method_scores(
    model: Model, nickname: str, extracted: Sequence[str] = ()
) -> dict[str, NDArray[np.float64]]:
    """Every method's score for every name of the lexicon; 0 where the method does not propose the name."""
    parts = model.components
    features = votes(parts, nickname, extracted)
    vote = dict(zip(Weights._fields, features.T, strict=True))
    scores = {
        "levenshtein": levenshtein_scores(nickname, parts.lexicon.texts),
        "substring": substring_scores(nickname, parts.lexicon.texts),
        "truncation": vote["truncation"],
        "truncation_prior": vote["truncation"] * vote["prior"],
        "morphology": parts.morphology(parts.wordframe.analyze(nickname, parts.roots)),
        "extraction": vote["extraction_rank"],
        "paper_voting": features @ PAPER_WEIGHTS,
        "voting": features @ model.weights,
    }
    if nickname in parts.lexicon.row_of:
        for values in scores.values():
            values[parts.lexicon.row_of[nickname]] = 0
    return scores


def rank_by(
    data: Any,
    method: str,
    *,
    language: str = "en",
    top: int | None = 10,
    mentions: Mentions | None = None,
    model: Model | PathLike | None = None,
) -> Any:
    """`nickname, full_form, score` by one of `METHODS` alone, best first. No list is consulted."""
    if method not in METHODS:
        raise BynameError(f'There is no method "{method}". Choose one of {", ".join(METHODS)}.')
    if method == "extraction" and mentions is None:
        raise BynameError("Extraction needs text to read. Give --corpus or --searxng.")
    check_top(top)
    queries, texts = distinct_queries(data)
    chosen = model_for(language, model)
    names = chosen.components.lexicon.names["name"].to_list()
    rows = []
    for text in texts:
        scores = method_scores(chosen, text, ranked(mentions or {}, text))[method]
        best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)][:top]
        rows += [(text, names[row], latin(names[row]), float(scores[row])) for row in best]
    schema = {"text": pl.String, "full_form": pl.String, "latin": pl.String, "score": pl.Float64}
    return frame_like(
        answers(queries, pl.DataFrame(rows, schema, orient="row"), "nickname", "full_form"), data
    )
