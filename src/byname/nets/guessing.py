"""The standards of a name that no list holds: those of the known names that it most likely misspells."""

from functools import lru_cache

import polars as pl

from byname import catalog
from byname.arrays import ranks
from byname.catalog import shipped
from byname.nets import candidates
from byname.nets.grouping import MOST_KEYS, likely_groups, spelled_alike
from byname.nets.known import known_lexicon
from byname.nets.terms import Terms
from byname.nets.thresholds import THRESHOLDS

# The guesses for this many names are remembered, since a database asks a few thousand rows at a time.
REMEMBERED = 200_000
# A shorter name is an abbreviation or a fragment, and near too many others.
SHORTEST = 4


def _guessed(texts: list[str], field: str) -> dict[str, list[str]]:
    queries = Terms.of(texts, field, compose=False)
    lexicon, least = known_lexicon(queries, field), THRESHOLDS[field]
    found = lexicon.neighbours(queries, floor=least.guess_floor, within=candidates.BROAD, initials=False)
    found = spelled_alike(found, queries, lexicon)
    names = pl.DataFrame({"text": lexicon.terms.text[found.name].astype(str)}, schema={"text": pl.String})
    groups = shipped.groups_of(names["text"], field)
    grouped = names.join(groups.unique("text", keep="first"), on="text", how="left", maintain_order="left")
    heads = grouped["head"].fill_null(grouped["text"])
    distinct = heads.unique().sort()
    expected = lexicon.terms.share[found.name] * 2 ** found.weight.astype(float)
    near, _, share = likely_groups(found.query, distinct.search_sorted(heads).to_numpy(), expected, 0)
    rank, guesses = ranks(near.name), {text: list[str]() for text in texts}
    kept = (rank == 0) | (rank < MOST_KEYS) & (share >= least.further_if_guessed)
    for name, head in zip(near.name[kept].tolist(), distinct.gather(near.head[kept]), strict=True):
        guesses[texts[name]].append(head)
    return guesses


@lru_cache(maxsize=2)
def _remembered(_field: str, _catalog: catalog.Catalog) -> dict[str, list[str]]:
    return {}


def guess(texts: pl.Series, field: str) -> pl.DataFrame:
    """`text, head`: the groups of those of the folded names that are near enough to any."""
    wanted = texts.filter(texts.str.contains(f"^[a-z]{{{SHORTEST},}}$")).unique().sort().to_list()
    memory = _remembered(field, catalog.load())
    guesses = {text: memory.get(text) for text in wanted}
    if new := [text for text, heads in guesses.items() if heads is None]:
        guesses |= (found := _guessed(new, field))
        if len(memory) < REMEMBERED:
            memory |= found
    rows = [(text, head) for text, heads in guesses.items() for head in heads or ()]
    return pl.DataFrame(rows, schema=dict.fromkeys(("text", "head"), pl.String), orient="row")


def guessing_catalog() -> catalog.Catalog:
    """The catalog, giving unknown names the standards that they most likely misspell."""
    return catalog.load().guessing(guess)
