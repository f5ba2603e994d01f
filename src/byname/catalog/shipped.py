"""Reading the shipped catalog: one text file a language, and the learned spellings.

A line has `standard, field, sex, kind, forms`. The kind says what the forms are:

- `spelling`: the same name written otherwise, or transliterated.
- `nickname`, `abbreviation`: pet forms; clerks' forms, without full stops.
- `equivalent`: the standard's hubs, which are its English form, or else the Latin or most international one.
- `anglicized`: looser substitutes, mostly of emigrants, such as Timothy for Tadhg.
- `alias`: the second names of some families, as in Hudon dit Beaulieu. They give no keys.
"""

from functools import cache

import numpy as np
import polars as pl

from byname import data
from byname.arrays import Ids, distinct, spread
from byname.errors import BynameError
from byname.names.normalize import fold_column

LATIN = "la"
# A shorter stem would turn a name into some other word: Pius into Pi.
_SHORTEST_STEM = 2
FOLDER = data.FOLDER / "catalog"
FIELDS = ("given", "surname")
WRITTEN = "model-written"
LEARNED = "learned"
FITTED = "fitted"
# Lines of these kinds point from a standard to its hubs; all others list a standard's own forms.
HUB_KINDS = ("equivalent", "anglicized", "alias")
# Hubs are named by their English form where there is one.
ENGLISH = "en"

_LINE = ("standard", "field", "sex", "kind", "forms")


def declined(entries: pl.DataFrame) -> pl.DataFrame:
    """The oblique cases of the Latin standards and spellings in `entries`, as entries of kind `latin`."""
    rules = {
        (nominative[1:], sex): cases.replace("-", "").split()
        for nominative, sex, cases in data.rows("catalog/rules/latin.tsv")
    }
    longest = max(len(ending) for ending, _ in rules)

    def cases(text: str, sex: str | None) -> str:
        for cut in range(max(_SHORTEST_STEM, len(text) - longest), len(text)):
            if endings := rules.get((text[cut:], sex or "")) or rules.get((text[cut:], "")):
                return " ".join(text[:cut] + ending for ending in endings)
        return ""

    names = entries.filter(pl.col("kind").is_in(["standard", "spelling"]))
    texts = pl.Series([cases(*row) for row in names.select("text", "sex").iter_rows()], dtype=pl.String)
    return (
        names.with_columns(text=texts.str.split(" "))
        .explode("text")
        .filter(pl.col("text") != "")
        .with_columns(name=pl.col("text").str.to_titlecase(), kind=pl.lit("latin"))
        .unique(["text", "head", "sex"], keep="first", maintain_order=True)
    )


def check_field(field: str) -> str:
    """`field`, if it is one that the catalog knows."""
    if field not in FIELDS:
        raise BynameError(f'"{field}" is not a field. Use given or surname.')
    return field


@cache
def _lines(pattern: str) -> pl.DataFrame:
    """The lines of the source files that `pattern` matches, with their region and language."""
    paths = [path for path in sorted(FOLDER.glob(pattern)) if path.parent.name != "rules"]
    files = pl.DataFrame(
        [(path.parent.name, path.stem, path.read_text(encoding="utf-8")) for path in paths],
        schema=dict.fromkeys(("region", "language", "line"), pl.String),
        orient="row",
    )
    line = pl.col("line")
    return (
        files.lazy()
        .with_columns(line.str.split("\n"))
        .explode("line")
        .filter(~line.str.starts_with("#"))
        .with_columns(line.str.split_exact("\t", len(_LINE) - 1).struct.rename_fields(_LINE))
        .unnest("line")
        .filter(pl.col("field").is_in(FIELDS))
        .with_columns(sex=pl.when(pl.col("sex") != "").then("sex"))
        .collect(engine="in-memory")
    )


def _entries(lines: pl.DataFrame, source: str) -> pl.DataFrame:
    """One row a form, and one for each standard under itself. `text` and `head` are the two folded."""
    lines = lines.with_columns(head=fold_column(lines["standard"]), source=pl.lit(source))
    standards = lines.unique(["head", "language", "sex"], keep="first", maintain_order=True).with_columns(
        name="standard", kind=pl.lit("standard"), text="head"
    )
    forms = lines.with_columns(name=pl.col("forms").str.split(" ")).explode("name").drop("forms")
    forms = forms.filter(pl.col("name") != "")
    forms = forms.with_columns(text=fold_column(forms["name"]))
    return pl.concat([standards.select(forms.columns), forms]).filter(pl.col("text") != "")


@cache
def _written(field: str) -> pl.DataFrame:
    return _entries(_lines("*/*.tsv").filter(field=check_field(field)), WRITTEN)


@cache
def forms(field: str) -> pl.DataFrame:
    """Every written form under its standard, with the cases of the Latin given names."""
    entries = _written(field).filter(~pl.col("kind").is_in(HUB_KINDS))
    if field == "given":
        entries = pl.concat([entries, declined(entries.filter(language=LATIN))])
    return entries.filter((pl.col("text") != pl.col("head")) | (pl.col("kind") == "standard"))


@cache
def hubs(field: str) -> pl.DataFrame:
    """Each standard (`head`) with its hubs (`text`). A hub in a rarer English spelling takes the usual."""
    english = _written(field).filter(language=ENGLISH)
    respelled = (
        english.filter(kind="spelling")
        .join(english.filter(kind="standard"), on=["text", "sex"], how="anti", nulls_equal=True)
        .unique(["text", "sex"], keep="first")
        .select("text", "sex", usual="head", usual_name="standard")
    )
    return (
        _written(field)
        .filter(pl.col("kind").is_in(HUB_KINDS))
        .join(respelled, on=["text", "sex"], how="left", nulls_equal=True, maintain_order="left")
        .with_columns(text=pl.coalesce("usual", "text"), name=pl.coalesce("usual_name", "name"))
        .drop("usual", "usual_name")
    )


@cache
def groups(field: str) -> pl.DataFrame:
    """`text, head`: the learned spelling groups, the commonest names first, and a name's own group before others.

    A name that is known to stand alone has no head.
    """
    return pl.read_parquet((FOLDER / f"spellings.{check_field(field)}.parquet").read_bytes())


@cache
def _groups_by_hash(field: str) -> tuple[Ids, Ids]:
    """The hashes of the texts of `groups`, in order, and their rows."""
    hashes = groups(field)["text"].hash().to_numpy()
    rows = hashes.argsort()
    return hashes[rows], rows


def groups_of(texts: pl.Series, field: str) -> pl.DataFrame:
    """The rows of `groups` that are of these texts. For a few, it is much quicker than a pass over all."""
    (hashes, rows), wanted = _groups_by_hash(field), distinct(texts.hash().to_numpy())
    first, end = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
    return groups(field)[np.sort(rows[spread(first, end - first)])]


def as_entries(groups: pl.DataFrame, field: str, source: str) -> pl.DataFrame:
    """Spelling groups as entries, which belong to no language and hold in every region."""
    text, head, nowhere = pl.col("text"), pl.col("head"), pl.lit(None, pl.String)
    return groups.drop_nulls().with_columns(
        name=text.str.to_titlecase(),
        standard=head.str.to_titlecase(),
        kind=pl.when(text == head).then(pl.lit("standard")).otherwise(pl.lit("spelling")),
        field=pl.lit(field),
        source=pl.lit(source),
        **dict.fromkeys(("region", "language", "sex"), nowhere),
    )


@cache
def spellings(field: str) -> pl.DataFrame:
    return as_entries(groups(field), field, LEARNED)
