"""From a full form to its nicknames: coin candidates, then ask of each what it is short for."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from byname.catalog.shipped import ENGLISH
from byname.columns import frame_like
from byname.files import PathLike
from byname.nicknames.bearers import IN_USE, sex_named
from byname.nicknames.edits import letter_codes
from byname.nicknames.features import Components
from byname.nicknames.lexicon import NAMES, Lexicon, birth_profiles
from byname.nicknames.links import Link, Mentions, links_of
from byname.nicknames.listings import Listings
from byname.nicknames.model import Model, model_for
from byname.nicknames.ranking import EVIDENCE, answers, check_top, distinct_queries, evidence, latin, shares
from byname.nicknames.sounds import VOWEL_RUN, VOWELS

# This many coinages go on to the combiner, which takes some milliseconds for each.
COINED = 25
# The combiner takes its input for a nickname. A coinage that nobody is known to have borne is one this often.
UNATTESTED = 0.25
# Births under a nickname tell how much it is used; those that no register has count as this many.
FEW_BIRTHS = 100
# A name with this many nicknames is a name in its own right: the births of Marys say nothing of Margaret.
OWN = 5
# Coinages with a weaker link are noise.
FLOOR = 0.01
_COLUMNS = {"text": pl.String, "nickname": pl.String, "latin": pl.String, **EVIDENCE}


def nicknames_of(
    data: Any,
    *,
    language: str = ENGLISH,
    sex: str | None = None,
    catalog: bool = True,
    top: int | None = 10,
    mentions: Mentions | None = None,
    model: Model | PathLike | None = None,
) -> Any:
    """The likeliest nicknames of each full form, best first; the options and evidence are `full_forms`'s.

    `probability` is that a bearer of the name who had a nickname had this one.
    """
    check_top(top)
    queries, texts = distinct_queries(data)
    chosen = _knowing(model_for(language, model), texts)
    sex = sex_named(sex)
    rows = [
        (text, *row) for text in texts for row in _nicknames(chosen, text, sex, catalog, mentions or {})[:top]
    ]
    return frame_like(
        answers(queries, pl.DataFrame(rows, _COLUMNS, orient="row"), "full_form", "nickname"), data
    )


def _nicknames(
    model: Model, text: str, sex: str | None, catalog: bool, mentions: Mentions
) -> list[tuple[Any, ...]]:
    parts = model.components
    row = parts.lexicon.row_of[text]
    spellings = [text, *(parts.lexicon.texts[other] for other in parts.lexicon.spelled_like(row))]
    stated = {nickname: nickname.title() for nickname, counts in mentions.items() if text in counts}
    if catalog:
        by_name = Listings(model, spellings, "full_form")
        listed = [each for name in spellings for each in by_name.of(name) if each.source != "other language"]
        stated |= {listing.nickname: listing.nickname.title() for listing in listed}
        stated |= {listing.nickname: listing.written for listing in listed if listing.written}
    candidates = [
        nickname for nickname in dict.fromkeys([*stated, *_coined(parts, text)]) if nickname != text
    ]
    listings = Listings(model, candidates, "nickname") if catalog else None
    known = set(parts.likeness.known)
    rows, weighed = [], []
    births = birth_profiles(candidates)["births"].fill_null(0)
    for found, borne in zip(parts.candidates(candidates), births, strict=True):
        nickname = found.nickname
        own = listings.of(nickname) if listings else []
        link = links_of(model, found, own, mentions.get(nickname)).get(text, Link())
        if link.certainty < FLOOR or (listings and (nickname, text) in listings.vetoed):
            continue
        if link.listing and link.listing.source == "abbreviation":
            continue
        if nickname in parts.lexicon.row_of and parts.likeness.counts[parts.lexicon.row_of[nickname]] >= OWN:
            borne = 0
        if not (nickname in stated or nickname in known or borne):
            link.certainty *= UNATTESTED
        use = np.sqrt(borne * (model.language == ENGLISH) + FEW_BIRTHS) * link.certainty
        if sex and found.female is not None:
            use *= IN_USE + (found.female if sex == "F" else 1 - found.female)
        rows.append((stated.get(nickname, nickname.title()), evidence(model, found, text, link)))
        weighed.append((link.certainty, use))
    probabilities = shares(*np.array(weighed).reshape(-1, 2).T).tolist()
    ranked = sorted(zip(rows, probabilities, strict=True), key=lambda entry: -entry[1])
    return [(written, latin(written), probability, *facts) for (written, facts), probability in ranked]


def _coined(parts: Components, text: str) -> list[str]:
    """Clippings of the name with each suffix, and other names' nicknames, if they align well with it."""
    starts = {0, *(max(run.start() - 1, 0) for run in VOWEL_RUN.finditer(text))}
    clippings = {text[start : start + size] for start in starts for size in range(2, 7)}
    stems = {clip for clip in clippings if clip[-1] not in VOWELS and VOWEL_RUN.search(clip)}
    coined = {stem + suffix for stem in stems for suffix in ("", *parts.wordframe.suffixes)}
    coined |= {stem + stem[-1] + suffix for stem in stems if stem[-2] in VOWELS for suffix in ("y", "ie")}
    borrowed = {known for known in parts.likeness.known if known[:3] in text or known[1:3] == text[1:3]}
    pool = sorted((coined | borrowed | {text[start:] for start in starts}) - {text})
    codes = letter_codes([text])
    attested = birth_profiles(pool)["births"].is_not_null()
    known = set(parts.likeness.known)
    bonus = {
        name: 2.0 * (name in known) + born - 0.7 * len(name)
        for name, born in zip(pool, attested, strict=True)
    }

    def promise(nickname: str) -> float:
        aligned = parts.edits.align(nickname, codes)
        return float(max(aligned.from_start[0], aligned.from_later[0] - 2) + bonus[nickname])

    return sorted((name for name in pool if len(name) > 1), key=promise, reverse=True)[:COINED]


def _knowing(model: Model, texts: list[str]) -> Model:
    """The model, with any of these names that it lacks added to its lexicon as middling names."""
    lexicon = model.components.lexicon
    usual = float(np.median(lexicon.prior))
    new = [(text, text.title(), usual, usual, 0.5, None) for text in texts if text not in lexicon.row_of]
    if not new:
        return model
    names = pl.concat([lexicon.names, pl.DataFrame(new, NAMES, orient="row")])
    return replace(model, components=replace(model.components, lexicon=Lexicon(names, lexicon.spellings)))
