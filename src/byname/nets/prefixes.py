"""Showing a folded surname as people write it: obrien is O'Brien, and vanburen Van Buren."""

import polars as pl

from byname import data
from byname.catalog import shipped
from byname.names.frequencies import frequencies
from byname.nets.weights import SHORTEST_STEM


def _prefixes() -> list[list[str]]:
    return data.rows("nets/prefixes.tsv")


def _shown(text: pl.Expr, prefix: str, written: str) -> pl.Expr:
    return written.replace("_", " ") + text.str.slice(len(prefix)).str.to_titlecase()


def with_prefixes(texts: pl.Series) -> pl.Series:
    """Each folded surname with its capitals, and with the prefix set apart where it has one."""
    text, surnames = pl.col("text"), frequencies("surname")["text"]
    irish = shipped.forms("surname").filter(language="ga")["text"]
    gaelic = pl.concat([irish, surnames.filter(surnames.str.starts_with("mc")).str.slice(2)])
    stems = {"surname": surnames.implode(), "gaelic": gaelic.implode()}
    choices = []
    for prefix, written, stem in _prefixes():
        rest = text.str.slice(len(prefix))
        fits = (
            rest.is_in(stems[stem]) & (rest.str.len_bytes() >= SHORTEST_STEM)
            if stem
            else rest.str.len_bytes() > 1
        )
        choices.append(pl.when(text.str.starts_with(prefix) & fits).then(_shown(text, prefix, written)))
    return texts.to_frame("text").select(pl.coalesce(*choices, text.str.to_titlecase())).to_series()


def spaced(names: pl.Series) -> pl.Series:
    """The catalog's forms, which can hold no space, with one after a particle: VanHorn, apDavid, ÓBriain."""
    names = names.str.replace(r"^O(\p{Lu})", "O'$1").str.replace_all(r"(Van|[Dd]e[nr]?)(\p{Lu})", "$1 $2")
    names = names.str.replace(r"^Maca(\p{Lu})", "Mac a' $1").str.replace(r"^Macan(\p{Lu})", "Mac an $1")
    return names.str.replace(r"^Óh(\p{Lu})", "Ó h$1").str.replace(r"^(\p{Ll}+|Ó|Ní|Von)(\p{Lu})", "$1 $2")


def like(variants: pl.Series, names: pl.Series) -> pl.Series:
    """The variants, each with the prefix that its name is shown with, if it has the same: O'Brein for O'Brien."""
    if not names.str.contains(r"^\w+[ '’]?\p{Lu}\p{Ll}").any():
        return variants
    variant, name = pl.col("variant"), pl.col("name").str.replace("’", "'")
    choices = [
        pl.when(
            name.str.contains(f"^{written.replace('_', ' ')}[A-Z][a-z]")
            & variant.str.contains(f"^{prefix.title()}[a-z]{{3,}}$")
            & (variant.str.slice(len(prefix), 1) == name.str.slice(len(written), 1).str.to_lowercase())
        ).then(_shown(variant, prefix, written))
        for prefix, written, _ in _prefixes()
    ]
    return (
        pl.DataFrame({"variant": variants, "name": names}).select(pl.coalesce(*choices, variant)).to_series()
    )
