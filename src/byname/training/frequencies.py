"""Building the shipped name frequencies from public counts.

A field's table is a unigram model: a mixture of several populations, none of which is like historical
records on its own.
"""

import gzip
from pathlib import Path

import polars as pl

from byname.files import replacing
from byname.names import lexicon
from byname.names.normalize import fold_column
from byname.names.word_odds import MAX_ODDS, SEXES

# Historical records hold people born long ago, so a decade's say halves every twenty years after the first.
HALF_LIFE_YEARS = 20
# American births lead; the other two bring the European names and clerks' forms that they lack.
GIVEN_MIXTURE = {"births": 0.55, "genealogies": 0.35, "censuses": 0.10}
# Genealogies correct for the immigration of the last century, which the 2010 census reflects.
SURNAME_MIXTURE = {"census": 0.6, "genealogies": 0.4}
# Further down a ranked list, most of the names that American births lack are misreadings.
RANKED_GIVEN_NAMES = 12_000
# Below these, a count says little more than "rare", which a name's absence says too.
MIN_BEARERS = 100
MIN_SHARE = 2e-7
# A word's log odds are counted in steps of this many nats, which are odds of 7 to 1.
ODDS_STEP = 2.0
# Clerks' errors give even John a few women, so a sex is a large majority.
SEX_MAJORITY = 0.9


def build_frequencies(data: Path, target: Path) -> None:
    """Write the tables that `byname.names.frequencies` reads into the folder `target`."""
    births = _births(data)
    tables = {
        "given": _given(data, births),
        "surname": _surnames(data),
        "given_by_decade": births.filter(pl.col("count").sum().over("text") >= MIN_BEARERS),
        "census_1990": _census_1990(data),
    }
    target.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        with replacing(target / f"{name}.parquet") as draft:
            table.write_parquet(draft, compression_level=9, statistics=False)
    lines = _word_odds(tables["given"], tables["surname"]).write_csv(separator="\t", include_header=False)
    with replacing(target / "word_odds.tsv.gz") as draft:
        draft.write_bytes(gzip.compress(lines.encode(), mtime=0))


def _word_odds(given: pl.DataFrame, surnames: pl.DataFrame) -> pl.DataFrame:
    """The table of `byname.names.word_odds`. A name that a field lacks has the share of its rarest ones."""
    both = given.join(surnames.select("text", as_surname="p"), on="text", how="full", coalesce=True)
    odds = ((pl.col("p").fill_null(0) + MIN_SHARE) / (pl.col("as_surname").fill_null(0) + MIN_SHARE)).log()
    steps = odds.sign() * (odds.abs() / ODDS_STEP).ceil().clip(0, MAX_ODDS)
    female = pl.col("female")
    sex = (
        pl.when(female >= SEX_MAJORITY)
        .then(SEXES.index("F"))
        .when(female <= 1 - SEX_MAJORITY)
        .then(SEXES.index("M"))
        .otherwise(SEXES.index(""))
    )
    return both.select("text", odds=steps.cast(pl.Int8), sex=sex).sort("text")


def _folded(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(text=fold_column(table["name"])).filter(pl.col("text").str.len_chars() > 1)


def _births(data: Path) -> pl.DataFrame:
    births = _folded(pl.read_parquet(data / "frequencies" / "us_given_by_decade.parquet"))
    keys = ["text", "sex", "decade"]
    return births.group_by(keys).agg(pl.col("count").sum().cast(pl.Int32)).sort(keys)


def _given(data: Path, births: pl.DataFrame) -> pl.DataFrame:
    count, decade = pl.col("count"), pl.col("decade")
    # Each sex of each decade is one population: early registrations hold far more women than men.
    p = count / count.sum().over("decade", "sex") * 0.5 ** ((decade - decade.min()) / HALF_LIFE_YEARS)
    american = births.select("text", p=p, female=(pl.col("sex") == "F").cast(pl.Float64))
    censuses = pl.read_csv(data / "frequencies" / "nordic_given_1758_1910.csv.gz")
    northern = (
        _folded(censuses.drop_nulls("name"))
        .group_by("text")
        .agg(pl.col("female", "male").sum())
        .select("text", p=pl.col("female") + pl.col("male"), female=pl.col("female"))
        .filter(pl.col("p") >= MIN_BEARERS)
        .with_columns(pl.col("female") / pl.col("p"))
    )
    ranked = _by_rank(data / "name_lists" / "givenname_common.txt", american).head(RANKED_GIVEN_NAMES)
    populations = {"births": american, "censuses": northern, "genealogies": ranked}
    # Transcribers put titles, particles and placeholders in the column of given names.
    listed = [(phrase[0], entries) for phrase, entries in lexicon.phrases().items() if len(phrase) == 1]
    no_names = [word for word, entries in listed if not all(entry.also for entry in entries.values())]
    return _mix(populations, GIVEN_MIXTURE).filter(~pl.col("text").is_in(no_names))


def _surnames(data: Path) -> pl.DataFrame:
    counts = _folded(pl.read_csv(data / "frequencies" / "us_surnames_2010.csv"))
    census = counts.select("text", p=pl.col("count").cast(pl.Float64), female=pl.lit(None, pl.Float64))
    ranked = _by_rank(data / "name_lists" / "surname_common.txt", census)
    known = ranked.join(census, on="text", how="semi")
    return _mix({"census": census, "genealogies": known}, SURNAME_MIXTURE)


def _by_rank(path: Path, like: pl.DataFrame) -> pl.DataFrame:
    """A list in rank order, each name taking the share that its rank has in a counted population."""
    names = pl.DataFrame({"name": path.read_text(encoding="utf-8").split()})
    texts = _folded(names)["text"].unique(maintain_order=True)
    shares = like.group_by("text").agg(pl.col("p").sum())["p"].sort(descending=True)
    size = min(len(texts), len(shares))
    ranked = pl.DataFrame({"text": texts.head(size), "p": shares.head(size)})
    return ranked.with_columns(female=pl.lit(None, pl.Float64))


def _mix(populations: dict[str, pl.DataFrame], weights: dict[str, float]) -> pl.DataFrame:
    p, female = pl.col("p"), pl.col("female")
    parts = [table.with_columns(p / p.sum() * weights[name]) for name, table in populations.items()]
    mixed = (
        pl.concat(parts)
        .group_by("text")
        .agg(p.sum(), ((female * p).sum() / p.filter(female.is_not_null()).sum()).fill_nan(None))
    )
    # Two figures are all that such a mixture can claim, and they compress well.
    rounded = mixed.filter(p >= MIN_SHARE).with_columns(p.round_sig_figs(2), female.round(3))
    return rounded.sort("text")


def _census_1990(data: Path) -> pl.DataFrame:
    rows = [
        (name.lower(), sex, float(percent) / 100)
        for sex, file in (("F", "dist.female.first"), ("M", "dist.male.first"))
        for name, percent, *_ in map(str.split, (data / "frequencies" / file).read_text("ascii").splitlines())
    ]
    return pl.DataFrame(rows, schema=["text", "sex", "p"], orient="row")
