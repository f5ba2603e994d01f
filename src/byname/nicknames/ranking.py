"""From a nickname to its full forms."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname.columns import as_series, frame_like
from byname.errors import BynameError
from byname.files import PathLike
from byname.names.normalize import check_lengths, fold, fold_column
from byname.nicknames.bearers import Bearers, sex_named
from byname.nicknames.features import Candidates
from byname.nicknames.links import Link, Mentions, coined_links, links_of
from byname.nicknames.listings import Listings, is_covered
from byname.nicknames.model import Model, model_for
from byname.nicknames.truncation import truncation_levels

# The integral of `shares` is taken at steps of this size in log time, which is exact to about six decimals.
_TIME_STEP = 0.5
_TIME_MARGIN = 16.0
# No nickname is this long, and the analyzer's work grows with the square of the length.
MAX_LETTERS = 24
EVIDENCE = {
    "probability": pl.Float64,
    "link": pl.Float64,
    "listed": pl.String,
    "truncation": pl.Int8,
    "morphology": pl.String,
    "extracted": pl.Int64,
    "like": pl.String,
    "prior": pl.Float64,
}
_COLUMNS = {"text": pl.String, "full_form": pl.String, "latin": pl.String, **EVIDENCE}


def shares(links: NDArray[np.float64], bearers: NDArray[np.float64]) -> NDArray[np.float64]:
    """The expected share of a nickname's bearers that each candidate has.

    Each candidate is truly linked with its own probability, and the truly linked ones divide the people in
    proportion to `bearers`. The shares sum to the probability that any candidate is linked. Picture a
    race in which linked candidates arrive at rates `bearers`: a share is the chance of arriving first.
    """
    if not len(links):
        return links
    times = np.exp(np.arange(-np.log(bearers.max()) - _TIME_MARGIN, -np.log(bearers.min()) + 4, _TIME_STEP))
    exposure = np.outer(times, bearers)
    waiting = np.exp(-exposure)
    not_yet = np.maximum(1 - links + links * waiting, 1e-300)
    others_not_yet = not_yet.prod(axis=1, keepdims=True) / not_yet
    return np.asarray(
        np.minimum((links * exposure * waiting * others_not_yet).sum(axis=0) * _TIME_STEP, links)
    )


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


def full_forms(
    data: Any,
    *,
    language: str = "en",
    sex: str | None = None,
    born: int | None = None,
    catalog: bool = True,
    top: int | None = 10,
    mentions: Mentions | None = None,
    model: Model | PathLike | None = None,
) -> Any:
    """The likeliest full forms of each nickname, best first, with each component's evidence.

    `probability` is that a person who went by the nickname bore the full form, and `link` that the nickname
    belongs to the name at all. `catalog=False` answers as if no list held the nickname. `mentions` is what
    `extract` found in a corpus, and `model` a model of your own in place of the language's.

    - `listed` is who says so: `user`, `catalog`, `abbreviation`, `nicknames` (the package), `pairs` (your model's
      list), `translated` (Mike for Miguel) or `other language`. `as Margaret` is passed on from another spelling,
      in one step only, and `coined` is a base that no list holds, made by undoing the ending.
    - `truncation` is its level from 1 to 4, and `morphology` the analyzer's changes.
    - `extracted` is how often the corpus states the pair, and `like` the name's known nickname that sounds most
      alike.
    - `prior` is the name's share of the 1990 US census. In other languages it only tells names from their rarer
      forms.
    """
    check_top(top)
    queries, texts = distinct_queries(data)
    chosen = model_for(language, model)
    listings = Listings(chosen, texts, "nickname") if catalog else None
    typed = dict(queries["text", "query"].reverse().iter_rows())
    rows = []
    for found, ranked in ranked_links(
        Bearers(chosen, sex_named(sex), born), [typed[text] for text in texts], listings, mentions or {}
    ):
        for text, link, probability in ranked[:top]:
            written = _written(chosen, text, link)
            rows.append(
                (found.nickname, written, latin(written), probability, *evidence(chosen, found, text, link))
            )
    results = pl.DataFrame(rows, _COLUMNS, orient="row")
    return frame_like(answers(queries, results, "nickname", "full_form"), data)


def nickname_pairs(nicknames: pl.Series, *, language: str = "en", floor: float = 0.05) -> pl.DataFrame:
    """`nickname, full_form, probability` for folded texts, by the model alone: no list is consulted.

    The probability is the combiner's: that the text belongs to the full form, if it is a nickname at all.
    """
    model = model_for(language, None)
    names = model.components.lexicon.texts
    rows = []
    for found in model.components.candidates(distinct_queries(nicknames)[1]):
        probabilities = model.combiner.probabilities(found.features)
        best = np.argsort(-probabilities, kind="stable")[: (probabilities >= floor).sum()]
        rows += [(found.nickname, names[found.rows[at]], float(probabilities[at])) for at in best]
    return pl.DataFrame(
        rows, {"nickname": pl.String, "full_form": pl.String, "probability": pl.Float64}, orient="row"
    )


def ranked_links(
    bearers: Bearers, nicknames: Sequence[str], listings: Listings | None, mentions: Mentions
) -> Iterator[tuple[Candidates, list[tuple[str, Link, float]]]]:
    """Each nickname's full forms with their links and probabilities, best first."""
    model = bearers.model
    for written, found in zip(
        nicknames, model.components.candidates(list(map(fold, nicknames))), strict=True
    ):
        nickname = found.nickname
        listed = listings.of(nickname) if listings else []
        links = links_of(model, found, listed, mentions.get(nickname))
        if not is_covered(listed):
            links = coined_links(model, written) | links
        if listings:
            links = {text: link for text, link in links.items() if (nickname, text) not in listings.vetoed}
        weighed = np.array([bearers.weigh(text, link, found.female) for text, link in links.items()])
        certainties, people = weighed.reshape(-1, 2).T
        names = [link.spelling_of or text for text, link in links.items()]
        probabilities = class_shares(certainties, people, names).tolist()
        ranked = zip(links, links.values(), probabilities, strict=True)
        yield found, sorted(ranked, key=lambda entry: -entry[2])


def evidence(model: Model, found: Candidates, text: str, link: Link) -> tuple[Any, ...]:
    """The columns of `EVIDENCE` that follow the probability."""
    parts = model.components
    row = parts.lexicon.row_of.get(text)
    listed = "coined" if link.coined else link.listing and link.listing.source
    if link.spelling_of:
        listed = f"as {link.spelling_of.title()}"
    analysis = None if row is None else found.analyses.get(row)
    like = None if row is None else parts.likeness.nearest(found.nickname, row)
    return (
        link.certainty,
        listed,
        int(truncation_levels(found.nickname, [text])[0]) or None,
        analysis and str(analysis[1]),
        link.mentions,
        like and like.title(),
        None if row is None else float(parts.lexicon.prior[row]),
    )


def check_top(top: int | None) -> None:
    """Refuse a number of answers that would give none."""
    if top is not None and top < 1:
        raise BynameError(f"top is {top}. Ask for at least 1 answer.")


def distinct_queries(data: Any) -> tuple[pl.DataFrame, list[str]]:
    """The names as `query` and folded `text`, and the distinct texts that could be a name."""
    series = as_series(data)
    check_lengths(series)
    queries = pl.DataFrame({"query": series, "text": fold_column(series)})
    texts = queries["text"].drop_nulls().unique(maintain_order=True).to_list()
    return queries, [text for text in texts if 0 < len(text) <= MAX_LETTERS]


def answers(queries: pl.DataFrame, results: pl.DataFrame, asked: str, answer: str) -> pl.DataFrame:
    """Each query as typed with its results, in Latin letters if it is. One without any keeps a row."""
    in_latin = pl.col("query").str.contains(r"\p{Latin}")
    return queries.join(results, on="text", how="left", maintain_order="left_right").select(
        pl.col("query").alias(asked),
        pl.when(in_latin).then("latin").otherwise(answer).alias(answer),
        pl.exclude("query", "text", "latin", answer),
    )


def latin(name: str) -> str:
    """The name as it is if it is in Latin letters, otherwise transliterated."""
    last_latin_letter = "ɏ"
    return name if min(filter(str.isalpha, name), default="a") <= last_latin_letter else fold(name).title()


def _written(model: Model, text: str, link: Link) -> str:
    lexicon = model.components.lexicon
    if text in lexicon.row_of:
        return str(lexicon.names["name"][lexicon.row_of[text]])
    return (link.listing and link.listing.written) or link.coined or text.title()
