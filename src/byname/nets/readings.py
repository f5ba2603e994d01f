"""The standards that a name may stand for: Peggy for Margaret, Beppe for Giuseppe and through it for Joseph.

A reading's strength is the probability that the name stands for the standard, times how readily a bearer
of it is recorded under the standard's other forms. Names meet when they share a reading; readings never chain.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname import data
from byname.catalog import inflection_bases, shipped
from byname.nets import candidates
from byname.nets.kinds import Kind
from byname.nets.model import load_model
from byname.nets.population import is_wild, shipped_shares
from byname.nets.ranges import Flags, Floats, Ids, best_of_runs, run_starts
from byname.nets.spellings import Hashes, Spellings, hashes_of
from byname.places import REGIONS

# A name keeps this many readings, itself first. Only a few short forms such as Al and Bert have more.
SLOTS = 8

# For each kind of catalog entry: the kind of variation; the share of a standard's bearers who are recorded
# under its commonest form of that kind; and how readily they are recorded under another form elsewhere.
ENTRIES = {
    "standard": (Kind.EXACT, 0.8, 1.0),
    "spelling": (Kind.SPELLING, 0.08, 0.6),
    "abbreviation": (Kind.ABBREVIATION, 0.08, 0.8),
    "latin": (Kind.LATIN, 0.08, 0.7),
    "nickname": (Kind.NICKNAME, 0.08, 0.5),
}
# How readily a standard is translated to its hub, or swapped for a looser substitute.
TRANSLATED = {"equivalent": 0.3, "anglicized": 0.06}
# A register's Latin is only the clerk's rendering of the everyday name.
LATIN_TRANSLATED = 0.7
INFLECTED = 0.7
# The shipped shares are mostly American, so a foreign standard is given at least this part of its hub's share,
# and at least this share of all names.
PART_OF_HUB, LEAST_SHARE = 0.02, 3e-6
# A form that is also a name in its own right (Nancy, Frank) still stands for its standards this often.
LEAST_DERIVED = 0.3
# How much likelier a standard is in a region that speaks its language, and for a bearer of its own sex.
AT_HOME, OF_SEX = 30.0, 50.0
# An uncatalogued name is read as the catalog form that it most likely misspells, if at least this likely.
LEAST_MISSPELLED = 0.05
# The nickname model says whose nickname a name is, if it is one. This allows for its being none.
GUESSED = 0.1


class Readings(NamedTuple):
    """Each name's readings as [name, slot], strongest first, and what the catalog says of the name."""

    standard: Hashes
    strength: Floats
    standard_share: Floats
    kind: NDArray[np.uint8]
    share: Floats
    female: Floats
    catalogued: Flags

    def take(self, ids: Ids) -> "Readings":
        return Readings(*(array.take(ids, 0) for array in self))  # type: ignore[attr-defined]


def _plain(texts: Sequence[str], field: str) -> Readings:
    """Names that stand for themselves alone."""
    share, female = shipped_shares(texts, field)
    shape = (len(texts), SLOTS)
    standard, kind = np.zeros(shape, np.uint64), np.zeros(shape, np.uint8)
    strength, standard_share = np.zeros(shape, np.float32), np.ones(shape, np.float32)
    standard[:, 0], strength[:, 0], standard_share[:, 0] = hashes_of(texts), 1, share
    return Readings(standard, strength, standard_share, kind, share, female, np.zeros(len(texts), bool))


def _fill(readings: Readings, names: Ids, found: pl.DataFrame) -> None:
    """Put the `found` readings of the sorted `names` into their free slots, as far as those go."""
    starts = run_starts(names)
    slots = np.arange(len(names)) - np.repeat(starts, np.diff(starts, append=len(names)))
    slots += np.count_nonzero(readings.strength[names], 1)
    kept = slots < SLOTS
    for column in ("standard", "strength", "standard_share", "kind"):
        getattr(readings, column)[names[kept], slots[kept]] = found[column].to_numpy()[kept]


def _entries(field: str, region: str | None, sex: str | None) -> tuple[pl.LazyFrame, pl.LazyFrame]:
    """The catalog's forms, each with the `mass` of people recorded under it, and the standards' hubs."""
    forms, hubs = shipped.forms(field), shipped.hubs(field)
    hub_share = pl.Series(shipped_shares(hubs["text"], field)[0])
    hubs = hubs.select("head", "language", "sex", hub="text", translation="kind", hub_share=hub_share)
    borrowed = hubs.lazy().filter(translation="equivalent").group_by("head").agg(pl.max("hub_share"))
    kinds = pl.LazyFrame(
        [(name, *entry) for name, entry in ENTRIES.items()],
        schema=["kind", "variation", "recorded", "ready"],
        orient="row",
    )
    at_home = pl.col("language").is_in(REGIONS[region][:2] if region else [])
    favour = pl.when(at_home).then(AT_HOME).otherwise(1) * pl.when(pl.col("sex") == (sex or "")).then(
        OF_SEX
    ).otherwise(1)
    rank = pl.int_range(1, pl.len() + 1).over("head", "language", "kind")
    return (
        forms.lazy()
        .select(
            "text",
            "head",
            "kind",
            "language",
            "sex",
            listed=pl.Series(shipped_shares(forms["head"], field)[0]),
        )
        .join(borrowed, on="head", how="left", maintain_order="left")
        .join(kinds, on="kind", maintain_order="left")
        .with_columns(head_share=pl.max_horizontal("listed", pl.col("hub_share") * PART_OF_HUB, LEAST_SHARE))
        .with_columns(mass=pl.col("head_share") * pl.col("recorded") / rank, favour=favour)
        .drop("hub_share")
    ), hubs.lazy()


class Anchors(NamedTuple):
    """The catalog's forms with their readings."""

    texts: list[str]
    places: dict[str, int]
    readings: Readings


@lru_cache(maxsize=16)
def anchors(field: str, region: str | None = None, sex: str | None = None) -> Anchors:
    forms, hubs = _entries(field, region, sex)
    likely = pl.col("mass") * pl.col("favour")
    # A form that several languages list under one standard is one reading, not several.
    each = likely / pl.len().over("text", "head")
    table = (
        forms.with_columns(chance=likely / each.sum().over("text"), mass=pl.col("mass"))
        .sort("text")
        .collect()
    )
    sexed = pl.col("chance").filter(pl.col("sex").is_not_null())
    names = table.group_by("text", maintain_order=True).agg(
        pl.max("mass"), female=pl.col("chance").filter(pl.col("sex") == "F").sum() / sexed.sum()
    )
    texts = names["text"].to_list()
    readings = _plain(texts, field)
    mass = names["mass"].to_numpy()
    derived = np.clip(mass / readings.share, LEAST_DERIVED, 1)
    np.maximum(readings.share, mass, out=readings.share)
    readings.standard_share[:, 0] = readings.share
    np.copyto(readings.female, names["female"].to_numpy(), where=np.isnan(readings.female))
    readings.catalogued[:] = True

    name = table["text"].rle_id()
    strength = pl.col("chance") * pl.col("ready") * pl.Series(derived[name.to_numpy()])
    direct = table.with_columns(name=name, strength=strength).lazy()
    latin = pl.col("language") == "la"
    translated = pl.col("translation").replace_strict(TRANSLATED, return_dtype=pl.Float64)
    through_hub = direct.join(hubs, on=["head", "language", "sex"], nulls_equal=True).select(
        "name",
        "text",
        head="hub",
        strength=pl.col("strength")
        * translated
        * pl.when(latin).then(LATIN_TRANSLATED / TRANSLATED["equivalent"]).otherwise(1),
        head_share=pl.max_horizontal("hub_share", LEAST_SHARE),
        variation=pl.when(latin).then(int(Kind.LATIN)).otherwise(int(Kind.TRANSLATION)).cast(pl.Int64),
    )
    found = (
        pl.concat([direct.select("name", "text", "head", "strength", "head_share", "variation"), through_hub])
        .filter(pl.col("head") != pl.col("text"))
        .sort("name", "strength", "head", "variation", descending=[False, True, False, False])
        .unique(["name", "head"], keep="first", maintain_order=True)
        .rename({"head_share": "standard_share", "variation": "kind"})
        .collect()
    )
    _fill(readings, found["name"].to_numpy(), found.with_columns(standard=hashes_of(found["head"].to_list())))
    return Anchors(texts, {text: place for place, text in enumerate(texts)}, readings)


@cache
def _anchor_spellings(field: str) -> tuple[Spellings, Hashes]:
    spellings = Spellings.of(anchors(field).texts)
    return spellings, np.sort(candidates.signatures(spellings))


def _through_misspelled_forms(
    readings: Readings, names: Spellings, ids: Ids, known: Readings, field: str
) -> None:
    """Give each uncatalogued name the readings of the form that it is likeliest to misspell."""
    forms, listed = _anchor_spellings(field)
    judge, unknown = load_model(field).affinity, names.take(ids)
    for a, b in candidates.candidates(unknown, forms, listed, candidates.CLOSE):
        odds = np.exp(judge.log_odds(unknown, a, forms, b)) * np.sqrt(known.share[b] / readings.share[ids[a]])
        chance = odds / (np.bincount(a, odds)[a] + 1)
        best = best_of_runs(a, chance)
        best = best[chance[best] >= LEAST_MISSPELLED]
        name, form = ids[a[best]], b[best]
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
    names = pl.DataFrame({"text": texts}, schema={"text": pl.String}).with_row_index("name")
    bases = inflection_bases(names["text"], region=region).select("text", "base").unique()
    found = names.join(bases, on="text").sort("name", "base")
    found = found.with_columns(
        standard=hashes_of(found["base"].to_list()),
        strength=INFLECTED,
        standard_share=shipped_shares(found["base"], "surname")[0],
        kind=int(Kind.INFLECTION),
    )
    _fill(readings, found["name"].to_numpy(), found)


def readings_of(
    texts: Sequence[str],
    spellings: Spellings,
    field: str,
    *,
    region: str | None,
    sex: str | None,
    compose: bool,
) -> Readings:
    """The readings of any folded names, in the catalog or not; with `compose`, through misspellings too."""
    known, readings = anchors(field, region, sex), _plain(texts, field)
    places = np.array([known.places.get(text, -1) if len(text) > 1 else -1 for text in texts], np.intp)
    for array, listed in zip(readings, known.readings.take(places[places >= 0]), strict=True):
        array[places >= 0] = listed  # type: ignore[index]
    whole = np.array([not is_wild(text) for text in texts], bool)
    readings.strength[~whole] = 0
    if field == "surname":
        _through_endings(readings, texts, region)
    elif compose and len(unknown := np.flatnonzero((places < 0) & whole & (spellings.length > 2))):
        _through_misspelled_forms(readings, spellings, unknown, known.readings, field)
        _through_guessed_nicknames(readings, texts, unknown)
    return readings
