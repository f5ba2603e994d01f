"""The case endings of Latin given names, by rule: Gulielmus is also Gulielmi, Gulielmo and Gulielmum."""

import polars as pl

from byname import data

LATIN = "la"
# A shorter stem would turn a name into some other word: Pius into Pi.
_SHORTEST_STEM = 2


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
