"""Gendered and patronymic surnames, by rule: Kowalska is Kowalski, and Olsdatter is Olsen.

An ending that gives its language away (-ska, -datter) holds in every region. One that other languages share (-ina,
-in) holds in its own regions, and elsewhere only where the catalog lists the base: Müllerin is Müller everywhere,
while Martin stays. Where a rule leaves a choice that the catalog cannot make, the name gets a key for each.
"""

import re
from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import NamedTuple

import polars as pl

from byname import data
from byname.catalog import cultures, shipped
from byname.names.lexicon import script_family
from byname.names.normalize import fold
from byname.places import REGIONS


class _Rule(NamedTuple):
    """A line of rules/surnames.tsv, whose head explains it. `swaps` are what the affix stands for."""

    language: str
    swaps: list[str]
    stem: int
    scope: str


class _Base(NamedTuple):
    """What a rule makes of a surname, and whether the catalog lists that in the rule's language."""

    text: str
    language: str
    scope: str
    listed: bool


@cache
def _rules() -> dict[str, list[_Rule]]:
    """By their affixes, as they are written: -ska, mac-."""
    rules: dict[str, list[_Rule]] = {}
    for language, affix, bases, stem, scope in data.rows("catalog/rules/surnames.tsv"):
        swaps = bases.replace("-", "").split(" ") if bases else []
        rules.setdefault(affix, []).append(_Rule(language, swaps, int(stem), scope))
    return rules


@cache
def _affixes() -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """The endings, by their last letter, and the prefixes; the longest first."""
    affixes = sorted(_rules(), key=len, reverse=True)
    endings = [affix[1:] for affix in affixes if affix[0] == "-"]
    by_letter = {
        letter: tuple(one for one in endings if one[-1] == letter) for letter in {one[-1] for one in endings}
    }
    return by_letter, tuple(affix[:-1] for affix in affixes if affix[-1] == "-")


def may_be_inflected(text: str) -> bool:
    """Whether any rule's ending or prefix fits. Most names are spared the rules by this."""
    endings, prefixes = _affixes()
    return text.endswith(endings.get(text[-1:], ())) or text.startswith(prefixes)


@cache
def _listed_surnames() -> set[tuple[str, str]]:
    return set(shipped.forms("surname").select("language", "text").iter_rows())


def _fitting(text: str) -> Iterator[_Base]:
    """What each language's longest fitting ending, and its longest prefix, make of a text."""
    endings, prefixes = _affixes()
    fitting = [
        (f"-{one}", text[: -len(one)], "") for one in filter(text.endswith, endings.get(text[-1:], ()))
    ]
    if text.startswith(prefixes):
        fitting += [(f"{one}-", "", text[len(one) :]) for one in filter(text.startswith, prefixes)]
    longest: dict[tuple[str, bool], str] = {}
    for affix, before, after in fitting:
        for language, swaps, stem, scope in _rules()[affix]:
            if (
                len(before + after) >= stem
                and longest.setdefault((language, affix[0] == "-"), affix) == affix
            ):
                for base in (before + swap + after for swap in swaps):
                    yield _Base(base, language, scope, (language, base) in _listed_surnames())


def _trusted(text: str, spoken: Container[str]) -> list[tuple[str, str, bool]]:
    """`base, language, sure` for each of a text's bases that holds where these languages are spoken."""
    bases = [
        base
        for base in _fitting(text)
        if base.listed or base.scope == "anywhere" or (base.scope == "home" and base.language in spoken)
    ]
    if not bases:
        return []
    # In Russia Ivanova is Ivanov's wife, not the Czech Ivan's.
    at_home = [base for base in bases if base.language in spoken]
    bases = at_home or bases
    sure = any(base.scope == "anywhere" for base in bases)
    # Where the rules leave a choice, the catalog makes it: Svoboda, not Svobod. Abroad, where the
    # language itself is in doubt, it chooses only within each language.
    chosen = {base.language for base in bases if base.listed}
    return [
        (base.text, base.language, sure)
        for base in bases
        if base.listed or not (chosen if at_home else base.language in chosen)
    ]


def bases_in_regions(terms: pl.DataFrame) -> pl.DataFrame:
    """`text, region, base, language, sure` for the terms that a rule fits in their region.

    `sure` is false where the text may as well be a surname in its own right.
    """
    texts, regions = (terms[name].to_list() for name in ("text", "region"))
    spoken = {region: cultures.spoken_in(region) if region else [] for region in set(regions)}
    rows = [
        (text, region, *base)
        for text, region in dict.fromkeys(zip(texts, regions, strict=True))
        if text and may_be_inflected(text)
        for base in _trusted(text, spoken[region])
    ]
    schema = {**dict.fromkeys(("text", "region", "base", "language"), pl.String), "sure": pl.Boolean}
    return pl.DataFrame(list(zip(*rows, strict=True)) or None, schema=schema, orient="col")


def inflection_bases(texts: pl.Series, *, region: str | None = None) -> pl.DataFrame:
    """`text, base, language`: the surnames of which the folded `texts` are gendered or patronymic forms.

    An ending that other languages share (-ina, -in) counts only in a `region` of its own language, or where
    the catalog lists the base.
    """
    terms = pl.DataFrame({"text": texts.cast(pl.String)}).with_columns(region=pl.lit(region, pl.String))
    return bases_in_regions(terms).select("text", "base", "language").unique().sort(pl.all())


@cache
def _languages_listing() -> dict[str, dict[str, str]]:
    """For each standard surname of the languages with women's forms, its Latin letters in each of them."""
    listing: dict[str, dict[str, str]] = {}
    for language in dict.fromkeys(row[0] for row in data.rows("catalog/rules/feminine.tsv")):
        for path in shipped.FOLDER.glob(f"*/{language}.tsv"):
            for name in re.findall(r"^([^\t#]+)\tsurname\t", path.read_text(encoding="utf-8"), re.MULTILINE):
                written = name if script_family(name) == "latin" else fold(name).title()
                listing.setdefault(fold(name), {})[language] = written
    return listing


def other_sex_forms(names: Iterable[str | None], region: str | None = None) -> Iterator[str]:
    """The women's forms of men's surnames, as written, and the men's of women's: Nováková for Novák."""
    rules = sorted(data.rows("catalog/rules/feminine.tsv"), key=lambda rule: -len(rule[1]))
    spoken = REGIONS[region][:1] if region else ()
    for name in (name.strip().title() for name in names if name and name.strip().isalpha()):
        listed, done = _languages_listing().get(fold(name), {}), set()
        for language, man, women, scope in rules:
            written = listed.get(language, name)
            if scope != "anywhere" and language not in spoken and language not in listed:
                continue
            if language not in done and written.endswith(man) and len(written) > len(man) + 1:
                done.add(language)
                yield from (written.removesuffix(man) + woman for woman in women.split())
            if scope == "anywhere" and len(man) > 1:
                yield from (name.removesuffix(woman) + man for woman in women.split() if name.endswith(woman))
