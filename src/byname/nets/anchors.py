"""The standards that a name may stand for: Peggy for Margaret, Beppe for Giuseppe and through it for Joseph.

A reading's strength is the probability that the name stands for the standard, times how readily a bearer
of it is recorded under the standard's other forms. Names meet when they share a reading; readings never chain.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from byname.arrays import Flags, Floats, Ids, ranks
from byname.catalog import shipped
from byname.nets.kinds import Kind
from byname.nets.population import shipped_shares
from byname.nets.prepared import Arrays, stored
from byname.nets.spellings import TEXT, Hashes, bits_of, hashes_of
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
# How readily a standard is translated to its hub, or swapped for a looser substitute or a dit name.
TRANSLATED = {"equivalent": 0.3, "anglicized": 0.06, "alias": 0.06}
# Jacob is James in Dutch, but in English they are two names. Outside that language's regions, such a translation
# is this many times rarer. The cost of Jacob and James in Union Army, a measured set, prompted this.
APART_IN_ENGLISH = 0.15
# A register's Latin is only the clerk's rendering of the everyday name.
LATIN_TRANSLATED = 0.7
# The shipped shares are mostly American, so a foreign standard is given at least this part of its hub's share,
# and at least this share of all names.
PART_OF_HUB, LEAST_SHARE = 0.02, 3e-6
# A form that is also a name in its own right (Nancy, Frank) still stands for its standards this often.
LEAST_DERIVED = 0.3
# A form stands less for a standard of a sex that fewer than this share of its bearers have, down to this part:
# Mario is a pet form of Maria in Greek, but nearly every Mario is a man.
IN_USE, LEAST_BORNE = 0.1, 0.05
# How much likelier a standard is in a region that speaks its language, and for a bearer of its own sex.
AT_HOME, OF_SEX = 30.0, 50.0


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
        return Readings._make(array.take(ids, 0) for array in self)


def plain_readings(texts: Sequence[str], hashes: Hashes, field: str) -> Readings:
    """Names that stand for themselves alone."""
    share, female = shipped_shares(texts, field)
    shape = (len(texts), SLOTS)
    standard, kind = np.zeros(shape, np.uint64), np.zeros(shape, np.uint8)
    strength, standard_share = np.zeros(shape, np.float32), np.ones(shape, np.float32)
    standard[:, 0], strength[:, 0], standard_share[:, 0] = hashes, 1, share
    return Readings(standard, strength, standard_share, kind, share, female, np.zeros(len(texts), bool))


def fill_slots(readings: Readings, names: Ids, found: pl.DataFrame) -> None:
    """Put the `found` readings of the sorted `names` into their free slots, as far as those go."""
    slots = ranks(names) + np.count_nonzero(readings.strength[names], 1)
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
        .with_columns(mass=pl.col("head_share") * pl.col("recorded") / rank, favour=favour, at_home=at_home)
        .drop("hub_share")
    ), hubs.lazy()


class Anchors(NamedTuple):
    """The catalog's forms with their readings."""

    text: NDArray[np.bytes_]
    letter_bits: Hashes
    pair_bits: Hashes
    readings: Readings

    def arrays(self) -> Arrays:
        return dict(zip(self._fields, self[:3], strict=False)) | self.readings._asdict()


@lru_cache(maxsize=16)
def anchors(field: str, region: str | None, sex: str | None) -> Anchors:
    if region is None and sex is None and (arrays := stored(f"anchors.{field}")):
        readings = Readings(*(arrays[name] for name in Readings._fields))
        return Anchors(arrays["text"], arrays["letter_bits"], arrays["pair_bits"], readings)
    return derive_anchors(field, region, sex)


def derive_anchors(field: str, region: str | None = None, sex: str | None = None) -> Anchors:
    forms, hubs = _entries(field, region, sex)
    likely = pl.col("mass") * pl.col("favour")
    # A form that several languages list under one standard is one reading, not several.
    each = likely / pl.len().over("text", "head")
    table = (
        forms.with_columns(chance=likely / each.sum().over("text"), mass=pl.col("mass"))
        .sort("text")
        .collect()
    )
    english, sexed_form = pl.col("language") == shipped.ENGLISH, pl.col("sex").is_not_null()
    sexed = pl.col("chance").filter(sexed_form)
    names = table.group_by("text", maintain_order=True).agg(
        pl.max("mass"),
        female=pl.col("chance").filter(pl.col("sex") == "F").sum() / sexed.sum(),
        local=(pl.col("at_home") & (pl.col("kind") == "standard") & ~english & sexed_form).any(),
    )
    texts = names["text"].to_list()
    readings = plain_readings(texts, hashes_of(texts), field)
    # The counts of men and women are mostly American, but in France Jean is a man.
    readings.female[names["local"].to_numpy()] = np.nan
    mass, counted_women = names["mass"].to_numpy(), readings.female.copy()
    derived = np.clip(mass / readings.share, LEAST_DERIVED, 1)
    np.maximum(readings.share, mass, out=readings.share)
    readings.standard_share[:, 0] = readings.share
    np.copyto(readings.female, names["female"].to_numpy(), where=np.isnan(readings.female))
    readings.catalogued[:] = True

    name = table["text"].rle_id()
    women = pl.Series(counted_women[name.to_numpy()], nan_to_null=True)
    of_sex = pl.when(pl.col("sex") == "F").then(women).when(pl.col("sex") == "M").then(1 - women)
    borne = pl.when(pl.col("sex") != (sex or "")).then((of_sex / IN_USE).clip(LEAST_BORNE, 1)).fill_null(1)
    strength = pl.col("chance") * pl.col("ready") * pl.Series(derived[name.to_numpy()]) * borne
    direct = table.with_columns(name=name, strength=strength).lazy()
    latin = pl.col("language") == "la"
    translated = pl.col("translation").replace_strict(TRANSLATED, return_dtype=pl.Float64)
    standards = table.filter(english, kind="standard")["text"].implode()
    apart = pl.col("head").is_in(standards) & pl.col("hub").is_in(standards) & ~english & ~latin
    translated *= pl.when(apart & ~pl.col("at_home")).then(APART_IN_ENGLISH).otherwise(1)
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
    fill_slots(
        readings, found["name"].to_numpy(), found.with_columns(standard=hashes_of(found["head"].to_list()))
    )
    return Anchors(np.array(texts, TEXT), *bits_of(texts), readings)
