"""The readings of any name: the catalog's, or those of a form that it misspells, shortens or inflects."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import polars as pl

from byname import data
from byname.arrays import Flags, Ids, best_of_runs, find
from byname.catalog.inflection import inflection_bases, may_be_inflected
from byname.nets import candidates
from byname.nets.anchors import ENTRIES, Readings, anchors, fill_slots, plain_readings
from byname.nets.kinds import Kind
from byname.nets.model import load_model
from byname.nets.population import shipped_shares
from byname.nets.spellings import TEXT, Hashes, Spellings, hashes_of

# How readily a gendered or patronymic surname is recorded under another form of its base.
INFLECTED = 0.7
# An uncatalogued name is read as the catalog form that it most likely misspells, if at least this likely.
LEAST_MISSPELLED = 0.05
# The nickname model says whose nickname a name is, if it is one. This allows for its being none.
GUESSED = 0.1


def _signed(places: Ids, field: str) -> tuple[Ids, Spellings, Hashes]:
    spellings = Spellings.of(anchors(field, None, None).text[places].astype(str).tolist())
    return places, spellings, np.sort(candidates.signatures(spellings))


@cache
def _all_forms(field: str) -> tuple[Ids, Spellings, Hashes]:
    return _signed(np.arange(len(anchors(field, None, None).text)), field)


def _forms_near(names: Spellings, field: str) -> tuple[Ids, Spellings, Hashes]:
    """At least the catalog's forms that the names could misspell: their places, spellings and signatures."""
    if len(names.length) > candidates.FEW:
        return _all_forms(field)
    known = anchors(field, None, None)
    return _signed(
        candidates.sifted(names, (known.letter_bits, known.pair_bits), candidates.CLOSE).nonzero()[0], field
    )


def _through_misspelled_forms(
    readings: Readings, names: Spellings, ids: Ids, known: Readings, field: str
) -> None:
    """Give each uncatalogued name the readings of the form that it is likeliest to misspell."""
    judge, unknown = load_model(field).affinity, names.take(ids)
    places, forms, listed = _forms_near(unknown, field)
    for a, b in candidates.candidates(unknown, forms, listed, candidates.CLOSE):
        odds = np.exp(judge.log_odds(unknown, a, forms, b)) * np.sqrt(
            known.share[places[b]] / readings.share[ids[a]]
        )
        chance = odds / (np.bincount(a, odds)[a] + 1)
        best = best_of_runs(a, chance)
        best = best[chance[best] >= LEAST_MISSPELLED]
        name, form = ids[a[best]], places[b[best]]
        readings.standard[name, 1:] = known.standard[form, :-1]
        readings.standard_share[name, 1:] = known.standard_share[form, :-1]
        readings.strength[name, 1:] = known.strength[form, :-1] * chance[best, None] * ENTRIES["spelling"][2]
        readings.kind[name, 1:] = np.maximum(known.kind[form, :-1], Kind.SPELLING)


@cache
def _guessed_nicknames() -> dict[str, tuple[str, float]]:
    return {text: (full, float(chance)) for text, full, chance in data.rows("nets/nicknames.tsv")}


def _through_guessed_nicknames(readings: Readings, texts: Sequence[str], ids: Ids) -> None:
    """Give each uncatalogued name the full form that the nickname model finds for it, in its last slot."""
    guessed = _guessed_nicknames()
    if names := [name for name in ids.tolist() if texts[name] in guessed]:
        fulls, chances = zip(*(guessed[texts[name]] for name in names), strict=True)
        readings.standard[names, -1], readings.kind[names, -1] = hashes_of(fulls), Kind.NICKNAME
        readings.strength[names, -1] = np.array(chances) * GUESSED
        readings.standard_share[names, -1] = shipped_shares(fulls, "given")[0]


def _through_endings(readings: Readings, texts: Sequence[str], region: str | None) -> None:
    """Give each gendered or patronymic surname its base."""
    if not (ids := [name for name, text in enumerate(texts) if may_be_inflected(text)]):
        return
    names = pl.DataFrame({"name": ids, "text": [texts[name] for name in ids]})
    bases = inflection_bases(names["text"], region=region).select("text", "base").unique()
    found = names.join(bases, on="text").sort("name", "base")
    found = found.with_columns(
        standard=hashes_of(found["base"].to_list()),
        strength=INFLECTED,
        standard_share=shipped_shares(found["base"], "surname")[0],
        kind=int(Kind.INFLECTION),
    )
    fill_slots(readings, found["name"].to_numpy(), found)


def readings_of(
    texts: Sequence[str],
    spellings: Spellings,
    field: str,
    *,
    region: str | None,
    sex: str | None,
    composed: Flags,
) -> Readings:
    """The readings of any folded names, in the catalog or not; for those `composed`, through misspellings too."""
    known, readings = anchors(field, region, sex), plain_readings(texts, spellings.hashes[:, 0], field)
    encoded = np.array(texts, TEXT)
    places = np.where(spellings.length > 1, find(known.text, encoded), -1)
    for array, listed in zip(readings, known.readings.take(places[places >= 0]), strict=True):
        array[places >= 0] = listed
    whole = (np.strings.find(encoded, b"_") < 0) & (np.strings.find(encoded, b"*") < 0)
    readings.strength[~whole] = 0
    if field == "surname":
        _through_endings(readings, texts, region)
    elif len(unknown := np.flatnonzero(composed & (places < 0) & whole & (spellings.length > 2))):
        _through_misspelled_forms(readings, spellings, unknown, known.readings, field)
        _through_guessed_nicknames(readings, texts, unknown)
    return readings
