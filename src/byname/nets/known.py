"""The names among which variants are sought when the user brings none: the catalog's, theirs, and common ones."""

from collections import Counter
from functools import cache, lru_cache

import numpy as np
import polars as pl

from byname.arrays import Flags, Ids, find
from byname.catalog import shipped
from byname.catalog.inflection import other_sex_forms
from byname.names.frequencies import frequencies
from byname.names.normalize import fold
from byname.nets import candidates
from byname.nets.anchors import anchors
from byname.nets.hearing import SOUND_ALIKE, Heard
from byname.nets.lexicon import Lexicon
from byname.nets.prefixes import spaced, with_prefixes
from byname.nets.prepared import Arrays, stored
from byname.nets.spellings import Spellings
from byname.nets.terms import Terms
from byname.nets.weights import choices
from byname.nets.written import Written, transliterations

COMMONEST = 60_000
# To prepare every known name costs as much as to prepare the near ones for this many lists. A server soon repays it.
LISTS_FOR_ALL = 20

_LISTS_MADE: Counter[tuple[str, str | None]] = Counter()


def derive_known(field: str) -> Arrays:
    """Each name's sorted `text` and its bits, and how it is `written` where that is not just with a capital."""
    forms = pl.concat([shipped.forms(field), shipped.hubs(field)]).select("text", "language", written="name")
    latin = forms.filter(~pl.col("written").str.contains(r"[^\p{Latin}'’\-]"))
    # Other scripts fold to nothing that anyone wrote.
    spelled = forms.filter(pl.col("written").str.contains(r"[\p{Latin}\p{Cyrillic}\p{Greek}]"))
    common = frequencies(field).sort("p", "text", descending=True).head(COMMONEST)
    plain = [names.select("text", written=pl.col("text").str.to_titlecase()) for names in (common, spelled)]
    english = shipped.forms(field).filter(language=shipped.ENGLISH).select("text", written="name")
    inner_capital = latin.filter(pl.col("written").str.contains(r"^[A-Za-z']+[A-Z][a-z]+$")).drop("language")
    if field == "surname":
        plain[0] = plain[0].with_columns(written=with_prefixes(plain[0]["text"]))
    names = (
        pl.concat([inner_capital, english, plain[0], latin.drop("language"), plain[1]])
        .unique("text", keep="first")
        .sort("text")
    )
    texts, written = names["text"].to_list(), spaced(names["written"])
    special = written.set(written == names["text"].str.to_titlecase(), "").cast(pl.Binary).to_list()
    spellings = Spellings.of(texts)
    heard = Heard.of(spellings, np.ones(len(texts), bool))
    hubs = names["text"].is_in(shipped.hubs(field)["text"].implode()).arg_true().to_numpy()
    return {
        "hubs": hubs,
        "hub_hashes": spellings.hashes[hubs, 0],
        "text": np.array(texts, "S"),
        "written": np.array(special),
        "letters": spellings.letter_bits,
        "pairs": spellings.pair_bits,
        "heard": heard.respelled.astype(np.int32),
        "heard_letters": heard.respellings.letter_bits,
        "heard_pairs": heard.respellings.pair_bits,
    }


@cache
def known(field: str) -> Arrays:
    return stored(f"known.{field}") or derive_known(field)


@lru_cache(maxsize=4)
def _every_term(field: str, region: str | None) -> Terms:
    return Terms.of(known(field)["text"].astype(str).tolist(), field, region=region, compose=False)


def _with_terms(
    places: Ids, field: str, region: str | None, more: tuple[tuple[str, str], ...]
) -> tuple[Written, Terms]:
    """The known names at these places, and `more`, which are pairs of a text and how it is written."""
    listed = zip(*(known(field)[column][places].tolist() for column in ("text", "written")), strict=True)
    written = {text.decode(): special.decode() for text, special in listed} | dict(more)
    texts = sorted(written)
    names = pl.Series([written[text] or text.title() for text in texts], dtype=pl.String)
    _LISTS_MADE[field, region] += 1
    is_worth_all = len(places) == len(known(field)["text"]) or _LISTS_MADE[field, region] > LISTS_FOR_ALL
    if is_worth_all and (places := find(known(field)["text"], np.array(texts, "S"))).min(initial=0) >= 0:
        terms = _every_term(field, region)
        terms = terms if len(places) == len(terms.text) else terms.take(places)
    else:
        terms = Terms.of(texts, field, region=region, compose=False)
    return Written.in_latin(names, pl.Series(texts, dtype=pl.String)), terms


@lru_cache(maxsize=4)
def _all(field: str, region: str | None, more: tuple[tuple[str, str], ...]) -> tuple[Written, Terms]:
    return _with_terms(np.arange(len(known(field)["text"])), field, region, more)


def _is_many(queries: Terms) -> bool:
    return len(queries.text) > candidates.FEW or bool((queries.wild | queries.initial).any())


def _near(queries: Terms, field: str, region: str | None) -> Flags:
    """Which of the known names could be neighbours of a few queries."""
    names, listed = known(field), anchors(field, region, None)
    written, respelled = (names["letters"], names["pairs"]), (names["heard_letters"], names["heard_pairs"])
    near = candidates.sifted(queries.spellings, written, candidates.BROAD)
    # What a clerk wrote may be far from the name in its own spelling.
    near |= candidates.sifted(queries.heard.respellings, written, SOUND_ALIKE)
    near[names["heard"]] |= candidates.sifted(queries.heard.forms, respelled, SOUND_ALIKE)
    wanted = queries.readings.standard[queries.readings.strength > 0]
    related = find(names["text"], listed.text[np.isin(listed.readings.standard, wanted).any(1)])
    near[related[related >= 0]] = True
    # A hub need be no form of its own: Shepherd, for Schäfer.
    near[names["hubs"][np.isin(names["hub_hashes"], wanted)]] = True
    return near


def known_names(asked: Written, queries: Terms, field: str, region: str | None) -> tuple[Written, Terms]:
    """At least the names that could be neighbours of the `asked` ones, whose terms are the `queries`."""
    more = dict(choices(field).written)
    if field == "surname":
        # No list need hold a surname's own letters in Latin, or its form for the other sex.
        romanized = asked.reading.filter(asked.script == "cyrillic").drop_nulls().str.to_titlecase()
        latin = asked.name.zip_with(asked.script == "latin", asked.reading)
        more |= {fold(form): form for form in (*romanized, *other_sex_forms(latin, region))}
    if _is_many(queries):
        return _all(field, region, tuple(more.items()))
    near = _near(queries, field, region)
    if (asked.script != "latin").any():
        texts = pl.Series(known(field)["text"].tolist()).cast(pl.String)
        near[transliterations(asked, Written.in_latin(texts, texts))["b"]] = True
    return _with_terms(near.nonzero()[0], field, region, tuple(more.items()))


@cache
def _whole_lexicon(field: str) -> Lexicon:
    return Lexicon(field, _all(field, None, ())[1])


def known_lexicon(queries: Terms, field: str) -> Lexicon:
    """At least the shipped names that could be neighbours of the queries."""
    if _is_many(queries):
        return _whole_lexicon(field)
    return Lexicon(field, _with_terms(_near(queries, field, None).nonzero()[0], field, None, ())[1])
