"""Gathering a language's known pairs and its candidate full forms."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import permutations
from pathlib import Path

import polars as pl
from rapidfuzz.distance import Indel

from byname.catalog import shipped
from byname.catalog.shipped import ENGLISH
from byname.data import rows
from byname.errors import BynameError
from byname.files import PathLike
from byname.names.frequencies import frequencies
from byname.names.normalize import fold, fold_column
from byname.nicknames.lexicon import NAMES, SPELLINGS, Lexicon, birth_profiles, census_priors
from byname.nicknames.sounds import VOWEL_RUN, consonants, sound_keys, syllables
from byname.nicknames.truncation import lemma
from byname.nicknames.wordframe import without_suffix
from byname.records import read_table
from byname.records.text import read_text

# Half of the census's smallest share: the prior of a name that it does not list.
UNLISTED = 2.5e-6
# Where nothing is counted, a further spelling of a name is taken to be this much rarer than its standard.
SPELLING_SHARE = 0.03
# Some people are registered under a short form, which has nicknames of its own: this share of the name's.
SHORT_FORM, SHORT_SHARE, SHORT_SYLLABLES = "short form", 0.05, 2
# Two spellings whose sounds agree this well, with the same consonants and first vowel, are one name.
SAME_NAME = 0.85
# Names whose shares of women differ by more than this are two names, however they are spelled.
SAME_SEX = 0.5


def folded_pairs(pairs: Iterable[tuple[str, str]], *, source: str, taught: bool = True) -> pl.DataFrame:
    """The usable pairs: `nickname` and `full_form` folded, `taught`, `source`, and both as written."""
    frame = pl.DataFrame(list(pairs), schema={"nickname": pl.String, "name": pl.String}, orient="row")
    return (
        frame.select(
            nickname=fold_column(frame["nickname"]),
            full_form=fold_column(frame["name"]),
            taught=pl.lit(taught),
            source=pl.lit(source),
            name=pl.col("name").str.strip_chars(),
            written=pl.col("nickname").str.strip_chars(),
        )
        .filter(
            pl.all_horizontal(pl.col("nickname", "full_form").str.len_chars() > 1),
            pl.col("nickname") != pl.col("full_form"),
        )
        .unique(["nickname", "full_form"], keep="first", maintain_order=True)
    )


def read_pairs(path: PathLike) -> list[tuple[str, str]]:
    """The pairs in the columns `nickname` and `full_form` of a table."""
    columns = ["nickname", "full_form"]
    table = read_table(path, headers=[*columns, "full form"])
    if "full_form" not in table.columns:
        table = table.rename({"full form": "full_form"}, strict=False)
    if not set(columns) <= set(table.columns):
        found = ", ".join(f'"{column}"' for column in table.columns)
        raise BynameError(f"{path}: expected the columns nickname and full_form, found {found}. Rename them.")
    return table.select(columns).drop_nulls().rows()


def package_pairs() -> pl.DataFrame:
    """The pairs of the `nicknames` package."""
    from nicknames import name_triplets

    pairs = [(row.name2, row.name1.title()) for row in name_triplets() if row.relationship == "has_nickname"]
    return folded_pairs(pairs, source="nicknames")


def diminutive_pairs(data: Path) -> pl.DataFrame:
    """The pairs of diminutives.db, whose lines are a full form and then its nicknames."""
    files = (data / "nickname_lists" / f"{sex}_diminutives.csv" for sex in ("female", "male"))
    lines = [line.split(",") for file in files for line in read_text(file).splitlines()]
    return folded_pairs(
        [(nickname, line[0]) for line in lines for nickname in line[1:]], source="diminutives"
    )


def catalog_pairs(language: str) -> pl.DataFrame:
    """The nicknames of the shipped catalog."""
    nicknames = shipped.forms("given").filter(language=language, kind="nickname")
    return folded_pairs(nicknames.select("name", "standard").iter_rows(), source="catalog")


def _forms(language: str) -> pl.DataFrame:
    return shipped.forms("given").filter(language=language).with_columns(standard="head")


def census_lexicon(unseen: Collection[str] = ()) -> Lexicon:
    """The paper's candidates: all first names of the 1990 census.

    The catalog is not asked whose spellings the `unseen` names are.
    """
    return _described(census_priors().with_columns(name=pl.col("text").str.to_titlecase()), ENGLISH, unseen)


def short_form_pairs(pairs: pl.DataFrame, suffixes: Sequence[str]) -> pl.DataFrame:
    """The nicknames that are made from a shorter one of the same name, as Vanechka is from Vanya."""
    made = [
        (longer, written)
        for _, family in pairs.group_by("full_form", maintain_order=True)
        for shorter, written in family["nickname", "written"].iter_rows()
        for longer in family["nickname"]
        if syllables(shorter) <= SHORT_SYLLABLES
        and syllables(longer) + (len(longer) > len(shorter)) > syllables(shorter)
        and without_suffix(shorter, suffixes).startswith(lemma(shorter))
        and len(lemma(shorter)) > 2
        and longer.startswith(lemma(shorter))
    ]
    return folded_pairs(made, source=SHORT_FORM)


def further_names(language: str) -> pl.DataFrame:
    """`text, name, sex` of the shipped candidates that are not in the catalog."""
    listed = [
        (fold(name), name, sex)
        for tongue, sex, names in rows("nicknames/names.tsv")
        if tongue == language
        for name in names.split()
    ]
    return pl.DataFrame(listed, dict.fromkeys(("text", "name", "sex"), pl.String), orient="row")


def language_lexicon(language: str, pairs: pl.DataFrame, names: Iterable[str] = ()) -> Lexicon:
    """The catalog's names of a language, the full forms of the pairs, and any further names."""
    is_short = pl.col("source") == SHORT_FORM
    own = pl.DataFrame({"name": [name.strip() for name in names]}, {"name": pl.String})
    listed = pl.concat(
        [
            _forms(language).filter(kind="standard").select("text", "name"),
            pairs.filter(~is_short).select(text="full_form", name="name"),
            own.select(text=fold_column(own["name"]), name="name"),
            further_names(language).drop("sex"),
        ]
    ).filter(pl.col("text").str.len_chars() > 1)
    if language == ENGLISH:
        census = census_priors().select("text", name=pl.col("text").str.to_titlecase())
        known = pl.concat([listed, census]).unique("text", keep="first", maintain_order=True)
        priors = known.join(census_priors(), on="text", how="left", maintain_order="left")
        return _described(priors.with_columns(pl.col("prior").fill_null(UNLISTED)), language)
    return _described(_uncounted_priors(listed, pairs, language), language)


def _uncounted_priors(listed: pl.DataFrame, pairs: pl.DataFrame, language: str) -> pl.DataFrame:
    """Without a census, `usage` is the paper's Figure 1 read backwards: common names have more nicknames.

    The `prior` only tells names from their rarer forms, or the combiner would read its answer off it.
    """
    is_short = pl.col("source") == SHORT_FORM
    counts = pairs.filter(~is_short).group_by(text="full_form").len()
    standards = (
        listed.unique("text", keep="first", maintain_order=True)
        .join(counts, on="text", how="left", maintain_order="left")
        .select("text", "name", prior=1.0, usage=(pl.col("len").fill_null(0) + 1.0) ** 2)
    )
    spellings = _spellings(language).join(
        standards, left_on="standard", right_on="text", maintain_order="left"
    )
    shares = pl.col("prior", "usage")
    rarer = spellings.select("text", "name", shares * SPELLING_SHARE)
    shorter = (
        pairs.filter(~is_short, pl.col("nickname").is_in(pairs.filter(is_short)["full_form"].implode()))
        .join(standards, left_on="full_form", right_on="text", maintain_order="left")
        .select(shares * SHORT_SHARE, text="nickname", name="written")
        .select(standards.columns)
    )
    names = pl.concat([standards, rarer, shorter]).unique("text", keep="first", maintain_order=True)
    return names.with_columns(shares / shares.sum())


def _spellings(language: str) -> pl.DataFrame:
    """The catalog's spellings, with the Ye- that English writes for a first Cyrillic Е."""
    forms = _forms(language).filter(pl.col("kind").is_in(["standard", "spelling"]))
    iotated = forms.filter(pl.col("name").str.starts_with("Е")).with_columns(text="y" + pl.col("text"))
    romanized = iotated.with_columns(name=pl.col("text").str.to_titlecase())
    return pl.concat([romanized, forms.filter(kind="spelling")]).select("text", "name", "standard", "sex")


def _described(names: pl.DataFrame, language: str, unseen: Collection[str] = ()) -> Lexicon:
    """Add to `text, name, prior` what the catalog and the counts say of each name's bearers."""
    by_catalog = (
        pl.concat([table.select("text", "sex") for table in (_forms(language), further_names(language))])
        .group_by("text")
        .agg(by_catalog=(pl.col("sex") == "F").mean())
    )
    counted = frequencies("given").select("text", "p", by_count="female")
    sexes = ["female", "by_count", "by_catalog"]
    # The counts are mostly American: they speak for English, and the catalog for the other languages.
    periods = (pl.col("prior"), pl.col("p"), pl.col("births") / pl.sum("births"))
    usage = pl.sum_horizontal(periods) / len(periods) if language == ENGLISH else pl.col("usage")
    described = (
        names.hstack(birth_profiles(names["text"].to_list()).drop("text"))
        .join(by_catalog, on="text", how="left", maintain_order="left")
        .join(counted, on="text", how="left", maintain_order="left")
        .with_columns(usage=usage, female=pl.coalesce(*(sexes if language == ENGLISH else sexes[::-1]), 0.5))
        .with_columns(
            pl.col("prior", "usage").round_sig_figs(3), pl.col("female").round(2), pl.col("era").round()
        )
        .select(pl.col(name).cast(kind) for name, kind in NAMES.items())
    )
    return Lexicon(described, _spelling_classes(described, language, unseen))


def _spelling_classes(names: pl.DataFrame, language: str, unseen: Collection[str]) -> pl.DataFrame:
    """The spellings that the catalog puts under one standard, and those that sound the same."""
    texts, female = names["text"].to_list(), names["female"].to_list()
    row_of = {text: row for row, text in enumerate(texts)}
    listed: dict[str, set[int]] = defaultdict(set)
    for text, standard in _spellings(language).select("text", "standard").iter_rows():
        listed[standard].update(
            row_of[name] for name in (text, standard) if name in row_of and name not in unseen
        )
    links = {pair for group in listed.values() for pair in permutations(group, 2)}
    keys = sound_keys(texts)
    outlines: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, key in enumerate(keys):
        outlines[consonants(key), "".join(VOWEL_RUN.findall(key))[:1]].append(row)
    links.update(
        (a, b)
        for group in outlines.values()
        for a, b in permutations(group, 2)
        if Indel.normalized_similarity(keys[a], keys[b]) >= SAME_NAME
        and abs(female[a] - female[b]) < SAME_SEX
    )
    return pl.DataFrame(sorted(links), SPELLINGS, orient="row")
