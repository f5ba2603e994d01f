"""A census's relationships to the head of the household, and the sexes and ties that they give."""

import re
from functools import cache

import polars as pl

from byname.data import rows
from byname.distinct import for_each_text
from byname.names.column import usual_sexes
from byname.records.cell_words import word_key
from byname.records.cells import first_known
from byname.records.fields import Parts
from byname.records.inference import inferred
from byname.records.rows import first_places
from byname.records.schemas import TIES

_COLUMNS = ("relationship", "tie", "sex", "neutral", "family")
# Some censuses write "hijo" for any child, and in others only some enumerators do. Slips of the pen and
# names of both sexes stay below the smaller share.
MOST_OF_OTHER_SEX, MOST_SLIPS = 0.1, 0.025
FEWEST_OF_OTHER_SEX = 3
# Lodgers and households without a head begin a household on another line than a head's, but seldom.
MOST_FILLED_BELOW_HEAD = 0.25
# Where more than this share of the heads repeat an earlier head's number, that is no slip: the numbers start again.
MOST_REPEATED_NUMBERS = 0.05
# A shorter word is read only if it is listed.
SHORTEST_CONTRACTION = 4
# The general codes of IPUMS's RELATE; RELATED adds two digits.
IPUMS_RELATE = {
    "1": "head",
    "2": "spouse",
    "3": "child",
    "303": "stepchild",
    "4": "child-in-law",
    "5": "parent",
}
IPUMS_RELATE |= {
    "6": "parent-in-law",
    "7": "sibling",
    "8": "sibling-in-law",
    "9": "grandchild",
    "10": "relative",
}
_OF = r"(?i)\s(?:of|de|du|des|del|van|von|di|do|av|af|till|efter|etter)\b"
_REMARK = re.compile(
    r"(?i)^(?:his|her|their|eldest|youngest|only|base|infant|illegitimate|natural|leur|sa|su)\s"
)


def _key(word: str) -> str:
    return word_key(word).replace("-", "")


@cache
def _relationships() -> dict[str, list[str | None]]:
    table = rows("records/relationships.tsv")
    return {_key(word): [cell or None for cell in cells] for *cells, words in table for word in words.split()}


def _without_vowels(key: str) -> list[str | None] | None:
    """The meaning of "Servnt" or "Brothr-law", if the words that it could be short for have only one."""
    if len(key) < SHORTEST_CONTRACTION:
        return None
    short_for = re.compile("[aeiou]*".join(map(re.escape, re.sub("(?:i?n)?la?w$", "inlaw", key))))
    meanings = [meaning for word, meaning in _relationships().items() if short_for.fullmatch(word)]
    return meanings[0] if len(set(map(tuple, meanings))) == 1 else None


def read_relationships(cells: pl.Series) -> pl.DataFrame:
    """For each cell: the columns of relationships.tsv, the `family` of such as "wife 2", and whether it
    says `of` whom, as "wife of" does."""
    is_ipums, known = cells.name.lower() in ("relate", "related"), _relationships()

    def meaning(text: str) -> tuple[str | bool | None, ...]:
        if is_ipums and text.isdecimal():
            text = IPUMS_RELATE.get(text) or IPUMS_RELATE.get(text[:-2], "")
        word, number = re.findall(r"(?s)^(.*?)([0-9]?)$", text[:100])[0]
        first, *of = re.split(_OF, word)
        # "Son of lodger" is nothing to the head.
        is_plain = (
            not of or known.get(_key(of[0].split()[-1] if of[0].split() else ""), ["head"])[0] == "head"
        )
        words = [word, *([first.split("/")[0], _REMARK.sub("", first)] if is_plain else [])]
        found = next((known[_key(word)] for word in words if _key(word) in known), None)
        found = found or _without_vowels(_key(word)) or [None] * 4
        return (*found, number if number > "1" else "", bool(of))

    schema = {**dict.fromkeys(_COLUMNS, pl.String), "of": pl.Boolean}
    return for_each_text(cells, lambda texts: pl.DataFrame(map(meaning, texts), schema=schema, orient="row"))


def with_household_cells(parts: Parts) -> Parts:
    """The parts, with the cells that a census gives only on a household's first line copied to its others."""
    is_head = read_relationships(first_known(parts["relationship"]))["relationship"].eq_missing("head")
    if is_head.all() or not is_head.any():
        return parts

    def is_sparse(cells: pl.Series) -> bool:
        below = cells.filter(~is_head)
        sparse = cells.count() > 0 and below.count() < MOST_FILLED_BELOW_HEAD * len(below)
        return inferred(("sparse", cells.name), sparse)

    numbers = [cells for cells in parts.get("household", []) if is_sparse(cells)]
    if "household" in parts and not numbers:
        return parts
    run = (first_known(numbers).is_not_null() if numbers else is_head).cum_sum()

    def filled(part: str, cells: pl.Series) -> pl.Series:
        if part.startswith("event_") or part in ("household", "enumeration_district"):
            return cells.fill_null(strategy="forward") if is_sparse(cells) else cells
        if part in ("residence", "street", "house_number") and is_sparse(cells):
            return cells.to_frame().select(pl.first().forward_fill().over(pl.lit(run))).to_series()
        return cells

    return {part: [filled(part, cells) for cells in columns] for part, columns in parts.items()}


def are_numbered_by(households: pl.Series, areas: pl.Series) -> bool:
    """Whether the numbers start again in each area. One that changes within households is more likely a birthplace."""
    known = pl.DataFrame({"household": households, "area": areas}).drop_nulls()
    changes = (areas != areas.shift()).filter(households == households.shift())
    is_steady = changes.sum() <= MOST_REPEATED_NUMBERS * changes.count()
    return is_steady and known.n_unique() > (1 + MOST_REPEATED_NUMBERS) * known["household"].n_unique()


def told_apart(households: pl.Series, relationships: pl.DataFrame) -> pl.Series:
    """Households' numbers start again in each district. Where their lines stand together, a number that
    comes again is another household's: 12, 12/2. In a single district it takes a second head or wife to show
    that, in the household itself or in its neighbour."""
    household, is_head = pl.col("household"), pl.col("relationship").eq_missing("head")
    lines = relationships.with_columns(household=households)
    lines = lines.with_columns(run=household.forward_fill().rle_id()).with_columns(
        first=pl.col("run").is_first_distinct(),
        headed=is_head.any().over("run"),
        wedded=pl.col("tie").eq_missing("spouse").any().over("run"),
    )
    is_first = pl.col("first")
    scattered = lines.select(is_first.filter(~is_head & household.is_not_null()).mean()).item()
    if inferred("scattered", scattered is None or scattered > MOST_FILLED_BELOW_HEAD):
        return households
    heads = lines.filter("first", "headed")["household"]
    several_districts = inferred("districts", heads.n_unique() < (1 - MOST_REPEATED_NUMBERS) * len(heads))
    openers = [is_first] if several_districts else [is_first & pl.col(has) for has in ("headed", "wedded")]
    turn = pl.max_horizontal(opens.cum_sum().over(household) for opens in openers)
    # A small district repeats few numbers, but one after another.
    again = lines.select(turn.filter(is_first) > 1).to_series()
    beside = (again.shift(1) | again.shift(-1)).fill_null(False).gather(lines["run"])
    turn = pl.when(beside).then(is_first.cum_sum().over(household)).otherwise(turn)
    return lines.select(
        pl.when(turn > 1).then(household + "/" + turn.cast(pl.String)).otherwise(household)
    ).to_series()


def as_used(relationships: pl.DataFrame, pieces: pl.DataFrame) -> pl.DataFrame:
    """The relationships, with no sex from a word that this file plainly uses for both sexes. Where it does so
    now and then, the word tells the sex unless the given name tells the other."""
    given = pieces.filter(owner="self", role="given", position=0)
    if given.is_empty():
        return relationships
    usual = usual_sexes(given["text"]).gather(first_places(given["row"], relationships.height))
    differs = (pl.lit(usual.replace("", None)) != pl.col("sex")).alias("differs")
    counts = relationships.with_columns(differs).group_by("relationship", "sex")
    shares = counts.agg(share=pl.mean("differs"), count=pl.sum("differs"))

    def is_above(share: float) -> pl.Expr:
        words = shares.filter(pl.col("share") > share, pl.col("count") >= FEWEST_OF_OTHER_SEX)["relationship"]
        return pl.col("relationship").is_in(inferred(("both sexes", share), words.drop_nulls().to_list()))

    is_both = is_above(MOST_OF_OTHER_SEX) | (is_above(MOST_SLIPS) & differs)
    is_both = (is_both & pl.col("sex").is_not_null()).fill_null(False)
    return relationships.with_columns(
        relationship=pl.when(is_both).then("neutral").otherwise("relationship"),
        sex=pl.when(~is_both).then("sex"),
    )


def households_from_heads(relationships: pl.DataFrame) -> pl.Series | None:
    """Where no column numbers the households, each head begins one."""
    is_head = (relationships["relationship"] == "head").fill_null(False)
    return is_head.cum_sum().replace(0, None).cast(pl.String) if is_head.any() else None


def _of_another_couple() -> pl.Expr:
    """The lines of a "Wife" who is a lodger's or a son's, and of the children below her."""
    is_head, tie = pl.col("relationship").eq_missing("head"), pl.col("tie")
    is_spouse, surname = tie.eq_missing("spouse"), pl.col("surname")

    def of_head(column: str) -> pl.Expr:
        return pl.col(column).filter(is_head).first()

    follows_another = ~(is_head | is_spouse).shift(fill_value=True) & pl.col("sex").ne_missing(
        pl.col("sex").shift()
    )
    is_second = is_spouse.cum_sum() > 1
    has_his_name = (surname == surname.shift()) & (surname != of_head("surname"))
    has_heads_sex = pl.col("sex") == of_head("sex")
    is_his = is_spouse & follows_another & (is_second | has_his_name | has_heads_sex)
    return (is_head.first() & is_his.fill_null(False).cum_max() & tie.is_in(["spouse", "child"])).over("home")


def household_ties(
    relationships: pl.DataFrame, households: pl.Series, sexes: pl.Series, surnames: pl.Series
) -> pl.DataFrame:
    """The ties of the lines of each household, from child to parent and once for each couple."""
    is_head, tie = (pl.col("relationship") == "head").fill_null(False), pl.col("tie")
    lines = relationships.with_columns(household=households, sex=sexes, surname=surnames.str.to_lowercase())
    lines = lines.with_row_index("mention").drop_nulls("household")
    # Two heads in one house each lead the lines below them, if the house's lines stand together.
    keys = ["household", "family"]
    is_together = pl.col("mention").max() - pl.col("mention").min() + 1 == pl.len()
    lines = lines.with_columns(together=is_together.over("household"))
    under = pl.when("together").then(is_head.cum_sum().over(keys).clip(1)).otherwise(0)
    lines = lines.with_columns(under=under).with_columns(home=pl.struct(*keys, "under").rank("dense"))
    # Only a spouse who does not stand below the head can be another's. Scattered or sorted lines show nothing.
    homes = lines.filter("together", tie == "spouse", ~is_head.shift(fill_value=True))["home"]
    others = lines.filter(pl.col("home").is_in(homes.implode())).filter(_of_another_couple())["mention"]
    lines = lines.with_columns(tie=pl.when(~pl.col("mention").is_in(others.implode())).then(tie))

    def only(test: pl.Expr) -> pl.Expr:
        return pl.when(test.sum().over("home") == 1).then(pl.when(test).then("mention").max().over("home"))

    lines = lines.with_columns(
        head=only(is_head),
        partner=only(tie == "spouse"),
        father=only(tie == "father"),
        mother=only(tie == "mother"),
    )

    def tied(ties: list[str], one: str, other: str, relation: str) -> pl.DataFrame:
        found = lines.filter(tie.is_in(ties))
        return found.select(mention=one, other=other, relation=pl.lit(relation)).drop_nulls()

    found = [
        tied(["spouse"], "mention", "head", "spouse"),
        tied(["child"], "mention", "head", "parent"),
        tied(["child"], "mention", "partner", "parent"),
        tied(["father", "mother", "parent"], "head", "mention", "parent"),
        tied(["father"], "mention", "mother", "spouse"),
        tied(["sibling"], "mention", "head", "sibling"),
        tied(["sibling"], "mention", "father", "parent"),
        tied(["sibling"], "mention", "mother", "parent"),
    ]
    return pl.concat(found).cast(TIES)
