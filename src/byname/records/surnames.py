"""The surnames that relatives imply: a child's, a father's and a wife's."""

from typing import cast

import polars as pl

from byname.names import ROLE
from byname.names.column import usual_sexes
from byname.names.layout import MAX_POSITION
from byname.records.cells import joined
from byname.records.naming import numbered_on, piece_keys
from byname.records.rows import first_places, in_order, marked

# The surnames that pass to a wife or a child. A patronymic or a byname is one person's own.
_HANDED_ON = ["surname", "birth", "stem"]
_FEMININE = "(?i)(?:[scz]k[aá]|[oe][vw]n?[aá]|ая|[ое]ва|ина)$"


def with_implied_surnames(
    mentions: pl.DataFrame, names: pl.DataFrame, ties: pl.DataFrame, facts: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The mentions and the names, with the surnames that the ties imply."""
    count = mentions.height
    is_tied = marked(ties["mention"], count).gather(names["mention"])
    surnames = names.filter(is_tied & (names["field"] == "surname"))
    first_names = surnames
    if (surnames["name"] > 0).any():
        first = first_places(names["mention"], count).gather(surnames["mention"])
        first_names = surnames.filter(surnames["name"] == names["name"].gather(first))
    handed_on = first_names.filter(pl.col("role").is_in(_HANDED_ON)).rechunk()
    in_tree = (mentions["event"] == "tree").fill_null(False)

    lenders = _lenders(ties, marked(surnames["mention"], count), marked(handed_on["mention"], count), in_tree)
    taken = _taken(lenders, handed_on)
    inferred = taken.with_columns(role=pl.lit("inferred", ROLE))
    # A daughter's Kowalska is not how her father's name is written.
    is_feminine = mentions["surname"].gather(lenders["other"]).str.contains(_FEMININE).fill_null(False)
    is_feminine &= mentions["sex"].gather(lenders["mention"]).eq_missing("M")
    is_feminine &= mentions["sex"].gather(lenders["other"]).ne_missing("M")
    shown = lenders.filter(~in_tree.gather(lenders["mention"]) & ~is_feminine)
    mentions = _showing(mentions, shown) if shown.height else mentions

    wives = ties.filter(relation="spouse")
    wives = wives.filter(_are_women(wives["mention"], mentions["sex"], names))
    # Each husband's surname gets positions of its own.
    married = _taken(wives, pl.concat([handed_on, taken.drop("tie")]))
    if not _each_once(wives["mention"]):
        place = pl.col("tie").cast(pl.UInt64) * (MAX_POSITION + 1) + pl.col("position")
        position = (place.rank("dense").over("mention") - 1).clip(0, MAX_POSITION).cast(pl.UInt8)
        married = married.with_columns(position=position)
    married = married.with_columns(role=_as_married())

    by_marriage = pl.concat([married, _childrens_surnames(mentions, ties, handed_on, facts)])
    keeps_own = in_tree | _is_own_marriage(mentions, facts)
    names = _with_husbands_marked(names, by_marriage.filter(~keeps_own.gather(by_marriage["mention"])), count)
    own = pl.concat([first_names, inferred.drop("tie")])
    own = own.filter(marked(wives["mention"], count).gather(own["mention"]))
    added = [inferred, numbered_on(married, own, ["mention"])]
    return mentions, in_order([names, *(pieces.drop("tie") for pieces in added)], "mention")


def _lenders(ties: pl.DataFrame, has_own: pl.Series, lends: pl.Series, in_tree: pl.Series) -> pl.DataFrame:
    """For each mention without a surname, who lends one: the father. In an entry, a father may have his
    child's, and a child that has no father its mother's."""
    fathers = ties.filter(relation="father").filter(pl.col("mention").is_first_distinct())
    children = fathers.filter(~in_tree.gather(fathers["mention"])).select(mention="other", other="mention")
    mothers = ties.filter(relation="mother")
    is_alone = ~(marked(fathers["mention"], len(in_tree)) | in_tree)
    mothers = mothers.filter(is_alone.gather(mothers["mention"]))
    pairs = pl.concat([fathers.select("mention", "other"), children, mothers.select("mention", "other")])
    pairs = pairs.filter(~has_own.gather(pairs["mention"]) & lends.gather(pairs["other"]))
    return pairs.filter(pl.col("mention").is_first_distinct())


def _taken(ties: pl.DataFrame, surnames: pl.DataFrame) -> pl.DataFrame:
    """The surnames of each `other`, as implied pieces of `mention`."""
    found = (
        ties.select("mention", "other")
        .with_row_index("tie")
        .join(surnames, left_on="other", right_on="mention", maintain_order="left_right")
    )
    found = found.with_columns(name=pl.lit(0, pl.UInt16), implied=True).select(*surnames.columns, "tie")
    is_next = found["mention"] == found["mention"].shift()
    return (
        found
        if not is_next.any() and _each_once(ties["mention"])
        else found.filter(piece_keys(found, ["mention"]).is_first_distinct())
    )


def _each_once(mentions: pl.Series) -> bool:
    return mentions.is_empty() or marked(mentions, cast("int", mentions.max()) + 1).sum() == len(mentions)


def _showing(mentions: pl.DataFrame, lenders: pl.DataFrame) -> pl.DataFrame:
    """The mentions, with each lender's surname shown behind the borrower's name."""
    lenders = lenders.sort("mention")
    rows, lent = lenders["mention"], mentions["surname"].gather(lenders["other"])
    written = mentions["name"].gather(rows)
    # "Tom son of John Hale" shows it already.
    whole = joined([written, lent.set(written.str.ends_with(pl.lit(" " + lent)).fill_null(False), None)])
    return mentions.with_columns(
        mentions["surname"].clone().scatter(rows, lent), mentions["name"].clone().scatter(rows, whole)
    )


def _as_married() -> pl.Expr:
    return pl.when(pl.col("role") == "stem").then("role").otherwise(pl.lit("married", ROLE))


def _are_women(who: pl.Series, sexes: pl.Series, names: pl.DataFrame) -> pl.Series:
    """By their stated sex or, where none is stated, by the first given name."""
    stated = sexes.gather(who)
    if stated.has_nulls():
        unstated = marked(who.filter(stated.is_null()), len(sexes))
        given = names.filter(unstated.gather(names["mention"]), role="given")
        if given.height:
            first = first_places(given["mention"], len(sexes)).gather(who)
            stated = stated.fill_null(usual_sexes(given["text"]).gather(first))
    return (stated == "F").fill_null(False)


def _is_own_marriage(mentions: pl.DataFrame, facts: pl.DataFrame) -> pl.Series:
    at_marriage = (mentions["event"] == "marriage").fill_null(False)
    if not at_marriage.any():
        return at_marriage
    marrying = marked(facts.filter(kind="marriage")["mention"], mentions.height)
    return at_marriage & (marrying | mentions["principal"])


def _childrens_surnames(
    mentions: pl.DataFrame, ties: pl.DataFrame, surnames: pl.DataFrame, facts: pl.DataFrame
) -> pl.DataFrame:
    """In a census, a mother who is not said to be single shares her late or absent husband's with them."""
    mothers = ties.filter(relation="mother").select(mention="other", other="mention")
    mothers = mothers.filter((mentions["event"] == "census").gather(mothers["mention"]))
    if mothers.height:
        single = marked(facts.filter(kind="status", value="single")["mention"], mentions.height)
        mothers = mothers.filter(~single.gather(mothers["mention"]))
    # A Spanish child's second surname is the mother's own.
    return _taken(mothers, surnames.filter(position=0))


def _with_husbands_marked(names: pl.DataFrame, husbands: pl.DataFrame, count: int) -> pl.DataFrame:
    """The names, where a woman's surnames are `married` ones if all of them are her husband's."""
    is_hers = marked(husbands["mention"], count).gather(names["mention"]) & (names["role"] == "surname")
    if not is_hers.any():
        return names
    hers = names.select("mention", "text").with_row_index().filter(is_hers)
    differing = hers["mention"].filter(
        ~piece_keys(hers, ["mention"]).is_in(piece_keys(husbands, ["mention"]).implode())
    )
    shared = hers["index"].filter(~marked(differing, count).gather(hers["mention"]))
    role = pl.when(marked(shared, names.height)).then(pl.lit("married", ROLE)).otherwise("role")
    return names.with_columns(role=role)
