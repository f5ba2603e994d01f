"""The name that each person goes by in the results, among all that the entries call them."""

import polars as pl

from byname.reconstitution.lives import AT_BIRTH, Lives, beside

# The name given at birth is the fullest, and counts for this many mentions.
BIRTH_VOTES = 2
# Children are taken to bear a parent's surname unless, of enough whose own is known, fewer than this share do.
INHERITED, ENOUGH_CHILDREN = 0.75, 10


def written_names(lives: Lives) -> pl.DataFrame:
    """Each mention's `given` and `surname`, and whether that surname is `married` (a husband's) or `implied`."""
    mentions = lives.mentions.select(
        "mention", "person", "entry", "event", "principal", "day", "given", "surname"
    )
    written, married = ~pl.col("implied"), pl.col("role") == "married"
    pieces = lives.records.names.filter(field="surname").group_by("mention")
    marked = pieces.agg(
        implied=~written.any(), married=(written & married).any() & married.filter(written).all()
    )
    names = beside(mentions, marked, on="mention").with_columns(pl.col("implied", "married").fill_null(False))
    names = names.with_columns(
        married=pl.col("married") | pl.col("mention").is_in(_under_husbands_name(lives, names))
    )
    return (
        names
        if _are_inherited(names)
        else names.with_columns(surname=pl.when(~pl.col("implied")).then("surname"))
    )


def _are_inherited(names: pl.DataFrame) -> bool:
    """Whether these children grow up with the surname that was inferred for them. With patronymics they do not."""
    # Spellings seldom differ in their first letters.
    starts = names.drop_nulls("surname").with_columns(start=pl.col("surname").str.to_lowercase().str.head(2))
    own = starts.filter(~pl.col("implied"), ~pl.col("married"))
    pairs = starts.filter("implied", AT_BIRTH).join(own.select("person", own="start"), on="person")
    kept = pairs.group_by("person").agg(kept=(pl.col("start") == pl.col("own")).any())["kept"]
    return len(kept) < ENOUGH_CHILDREN or kept.sum() >= INHERITED * len(kept)


def _under_husbands_name(lives: Lives, names: pl.DataFrame) -> pl.Series:
    """The mentions in which a woman has the surname of a man whom she married earlier, as a widow does."""
    folded = names.with_columns(pl.col("surname").str.to_lowercase()).drop_nulls("surname")
    his = folded.select("surname", husband="person").unique()
    taken = lives.couples.select("husband", "since", person="wife").join(his, on="husband")
    borne = folded.filter(~pl.col("implied") | AT_BIRTH).join(taken, on=["person", "surname"])
    # She may have been born with the same surname as he.
    before = (
        (AT_BIRTH | ((pl.col("day") <= pl.col("since")) & ~pl.col("married"))).any().over("person", "husband")
    )
    return borne.filter(~before, pl.col("day") > pl.col("since"))["mention"].implode()


def best_names(lives: Lives, written: pl.DataFrame) -> pl.DataFrame:
    """`person, name, given, surname, married_surname`, for everyone. The surname is the one from birth."""
    votes = written.with_columns(votes=pl.when(AT_BIRTH).then(BIRTH_VOTES).otherwise(1))
    # A wife's surname in a later entry may be that of a husband who is not known. Hers is the earliest.
    renamed = pl.col("married").any().over("person")
    own = votes.with_columns(renamed=renamed).filter(~pl.col("married"), pl.col("surname").is_not_null())
    own = own.filter(~pl.col("implied") | pl.col("implied").all().over("person"))
    own = own.filter(~pl.col("renamed") | pl.col("day").eq_missing(pl.min("day").over("person")))
    married = votes.filter("married").with_columns(married_surname="surname")
    names = beside(
        lives.everyone.select("person"),
        _elected(votes, "given"),
        _elected(own, "surname"),
        _elected(married, "married_surname"),
    )
    shown = pl.coalesce("surname", pl.format("({})", "married_surname"))
    name = pl.concat_str("given", shown, separator=" ", ignore_nulls=True).replace("", None)
    return names.select("person", name.alias("name"), "given", "surname", "married_surname")


def name_of(names: pl.DataFrame, column: str) -> pl.Expr:
    """The best name of the person in this column."""
    return pl.lit(names["name"]).gather(pl.col(column))


def _elected(votes: pl.DataFrame, part: str) -> pl.DataFrame:
    """Each person's spelling with most votes. Of equals, the commoner in all the files is less likely a slip."""
    counts = votes.drop_nulls(part).group_by("person", part).agg(pl.sum("votes"))
    counts = counts.with_columns(usual=pl.len().over(part))
    return (
        counts.sort("votes", "usual", part, descending=True)
        .unique("person", keep="first")
        .select("person", part)
    )
