"""The results as tables: a row a mention, a row a person, a row a family."""

import polars as pl

from byname.reconstitution.ids import digests, numbered
from byname.reconstitution.lives import BIRTHS, DEATHS, YEAR, Lives, beside, commonest
from byname.reconstitution.naming import name_of

SEPARATOR = "; "

# A known day is written one way, whatever the files did. Any other date stays as it was written.
_DATE = (
    pl.when(pl.col("start") == pl.col("end"))
    .then(pl.col("start").cast(pl.Date).cast(pl.String))
    .otherwise("date")
)


def mention_table(lives: Lives) -> pl.DataFrame:
    """`source, id, role, person_id, probability, event, year, name, mentions`, in the order of the records."""
    return lives.mentions.select(
        *("source", "id", "role"),
        lives.id_of("person").alias("person_id"),
        *("probability", "event", "year", "name"),
        mentions=pl.len().over("person"),
    )


def people_table(lives: Lives, names: pl.DataFrame) -> pl.DataFrame:
    """A row for each person, in the order in which they appear in history."""
    seen = lives.mentions.group_by("person").agg(
        mentions=pl.len(),
        first_year=pl.min("year"),
        last_year=pl.max("year"),
        probability=pl.min("probability"),
    )
    spellings = (
        lives.mentions.select("person", "name")
        .drop_nulls()
        .unique()
        .join(names, on=["person", "name"], how="anti")
    )
    spellings = spellings.group_by("person").agg(other_names=pl.col("name").sort().str.join(SEPARATOR))
    parents = lives.parents.select(
        "person",
        father_id=lives.id_of("father"),
        father=name_of(names, "father"),
        mother_id=lives.id_of("mother"),
        mother=name_of(names, "mother"),
        mother_inferred=pl.when(pl.col("mother").is_not_null()).then("mother_inferred"),
    )
    partners = pl.concat(
        lives.couples.select("family", person=one, spouse=other).drop_nulls()
        for one, other in (("husband", "wife"), ("wife", "husband"))
    )
    partners = partners.sort("family").with_columns(
        spouse_id=lives.id_of("spouse"), name=name_of(names, "spouse")
    )
    spouses = partners.group_by("person").agg(
        spouse_ids=pl.col("spouse_id").str.join(" "),
        spouses=pl.col("name").fill_null("?").str.join(SEPARATOR),
    )
    children = pl.concat(lives.parents.select(person=parent) for parent in ("father", "mother"))
    people = beside(
        lives.everyone,
        names,
        spellings,
        lives.sexes.select("person", "sex"),
        _event(lives, lives.births, "birth", BIRTHS),
        _event(lives, lives.deaths, "death", DEATHS),
        parents,
        spouses,
        children.group_by("person").agg(children=pl.len()),
        commonest(lives.facts.filter(kind="occupation").rename({"value": "occupation"}), "occupation"),
        commonest(lives.facts.filter(kind="residence").rename({"place": "residence"}), "residence"),
        seen,
    )
    people = people.with_columns(pl.col("children").fill_null(0))
    return people.sort(pl.coalesce("birth_year", "first_year"), "birth_date", "person", nulls_last=True).drop(
        "person"
    )


def _event(lives: Lives, best: pl.DataFrame, event: str, kinds: list[str]) -> pl.DataFrame:
    """The date of a birth or death, the kind of fact that it is `from`, and the place."""
    dates = best.select(
        "person", date=pl.when(pl.col("kind") != "age").then(_DATE), year="year", **{"from": "kind"}
    )
    placed = lives.facts.filter(pl.col("kind").is_in(kinds), pl.col("place").is_not_null())
    itself = pl.col("kind") == event
    places = commonest(placed.filter(itself | ~itself.any().over("person")), "place")
    both = dates.join(places, on="person", how="full", coalesce=True)
    return both.select("person", pl.exclude("person").name.prefix(f"{event}_"))


def family_ids(lives: Lives) -> pl.Series:
    """An id for each of the `couples`, from the ids of the two."""
    both = pl.concat_str(lives.id_of("husband"), lives.id_of("wife"), ignore_nulls=True)
    ids = digests("F", lives.couples.select(both).to_series())
    return ids.to_frame("family_id").select(numbered(pl.col("family_id")).alias("family_id")).to_series()


def family_table(lives: Lives, names: pl.DataFrame) -> pl.DataFrame:
    """A row for each couple or lone parent, with the marriage and the children, eldest first."""
    born = beside(lives.everyone, lives.births.select("person", "day"))["day"]
    children = beside(lives.children, names, lives.deaths.select("person", died="year"))
    years = pl.format("({}–{})", *(pl.col(year).cast(pl.String).fill_null("") for year in ("year", "died")))
    line = pl.concat_str(
        pl.col("given").fill_null("?"), years.replace("(–)", None), separator=" ", ignore_nulls=True
    )
    children = children.with_columns(child_id=lives.id_of("person"), line=line)
    broods = children.group_by("husband", "wife").agg(
        children=pl.len(),
        first_birth_year=pl.min("year"),
        last_birth_year=pl.max("year"),
        child_ids=pl.col("child_id").str.join(" "),
        child_names=pl.col("line").str.join(SEPARATOR),
    )
    families = lives.couples.join(
        broods, on=["husband", "wife"], how="left", nulls_equal=True, maintain_order="left"
    )

    def age(partner: str) -> pl.Expr:
        return ((pl.col("day") - pl.lit(born).gather(pl.col(partner))) / YEAR).floor().cast(pl.Int32)

    return families.select(
        family_ids(lives),
        husband_id=lives.id_of("husband"),
        husband=name_of(names, "husband"),
        wife_id=lives.id_of("wife"),
        wife=name_of(names, "wife"),
        marriage_date=_DATE,
        marriage_year="year",
        marriage_place="place",
        husband_age=age("husband"),
        wife_age=age("wife"),
        children=pl.col("children").fill_null(0),
        **{name: name for name in ("first_birth_year", "last_birth_year", "child_ids", "child_names")},
    )


def in_no_family(lives: Lives, names: pl.DataFrame) -> pl.DataFrame:
    """`person_id, name` of those who are nobody's spouse, parent or child."""
    members = pl.concat([lives.couples["husband"], lives.couples["wife"], lives.children["person"]])
    others = lives.everyone.filter(~pl.col("person").is_in(members.implode()))
    return others.select("person_id", name=name_of(names, "person"))
