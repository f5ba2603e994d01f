"""The names among which variants are sought when the user brings none: the catalog's, theirs, and common ones."""

from functools import cache, lru_cache

import numpy as np
import polars as pl

from byname.catalog import shipped
from byname.names.frequencies import frequencies
from byname.nets import candidates
from byname.nets.anchors import anchors
from byname.nets.prepared import Arrays, stored
from byname.nets.ranges import Ids, find
from byname.nets.spellings import bits_of
from byname.nets.terms import Terms
from byname.nets.weights import choices

COMMONEST = 60_000


def derive_known(field: str) -> Arrays:
    """Each name's sorted `text` and its bits, and how it is `written` where that is not just with a capital."""
    forms = pl.concat([shipped.forms(field), shipped.hubs(field)]).select("text", "language", written="name")
    latin = forms.filter(~pl.col("written").str.contains(r"[^\p{Latin}'’\-]"))
    common = frequencies(field).sort("p", "text", descending=True).head(COMMONEST)
    plain = [names.select("text", written=pl.col("text").str.to_titlecase()) for names in (common, forms)]
    english = shipped.forms(field).filter(language=shipped.ENGLISH).select("text", written="name")
    names = (
        pl.concat([english, plain[0], latin.drop("language"), plain[1]])
        .unique("text", keep="first")
        .sort("text")
    )
    texts, written = names["text"].to_list(), names["written"]
    special = written.set(written == names["text"].str.to_titlecase(), "").cast(pl.Binary).to_list()
    letters, pairs = bits_of(texts)
    return {"text": np.array(texts, "S"), "written": np.array(special), "letters": letters, "pairs": pairs}


@cache
def _known(field: str) -> Arrays:
    return stored(f"known.{field}") or derive_known(field)


def _with_terms(
    places: Ids, field: str, region: str | None, own: tuple[bytes, ...]
) -> tuple[pl.DataFrame, Terms]:
    known = _known(field)
    written = dict.fromkeys(own, b"") | dict(
        zip(known["text"][places].tolist(), known["written"][places].tolist(), strict=True)
    )
    texts = [text.decode() for text in sorted(written)]
    names = {"text": texts, "written": [written[text.encode()].decode() or text.title() for text in texts]}
    return pl.DataFrame(names, dict.fromkeys(names, pl.String)), Terms.of(
        texts, field, region=region, compose=False
    )


@lru_cache(maxsize=4)
def _all(field: str, region: str | None, own: tuple[bytes, ...]) -> tuple[pl.DataFrame, Terms]:
    return _with_terms(np.arange(len(_known(field)["text"])), field, region, own)


def known_names(queries: Terms, field: str, region: str | None) -> tuple[pl.DataFrame, Terms]:
    """`text, written`, and the terms, for at least the names that could be neighbours of the queries."""
    own = tuple(choices(field).partners)
    if len(queries.text) > candidates.FEW or (queries.wild | queries.initial).any():
        return _all(field, region, own)
    known, listed = _known(field), anchors(field, region, None)
    near = candidates.sifted(queries.spellings, known["letters"], known["pairs"], candidates.BROAD)
    wanted = queries.readings.standard[queries.readings.strength > 0]
    related = find(known["text"], listed.text[np.isin(listed.readings.standard, wanted).any(1)])
    near[related[related >= 0]] = True
    return _with_terms(near.nonzero()[0], field, region, own)
