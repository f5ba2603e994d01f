"""The people and families as a GEDCOM 5.5.1 tree, in which each name and fact cites its entries.

Each input file is a source, and a person's id is the REFN. Other spellings are further names. A birth known only
from ages is ABT its year. Of two facts that disagree, the more exact and better attested comes first.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import polars as pl

from byname.reconstitution.groupings import with_file_names
from byname.reconstitution.lives import ASSOCIATE, BIRTHS, DEATHS, Lives, beside, commonest
from byname.reconstitution.tables import family_ids
from byname.records.gedcom.writing import Line, Pointer, gedcom_date, header

# Any other kind of fact is an EVEN with a TYPE.
_TAGS = {
    "birth": "BIRT",
    "baptism": "CHR",
    "death": "DEAT",
    "burial": "BURI",
    "census": "CENS",
    "residence": "RESI",
    "occupation": "OCCU",
    "probate": "PROB",
    "will": "WILL",
    "confirmation": "CONF",
    "emigration": "EMIG",
    "immigration": "IMMI",
    "naturalization": "NATU",
    "cremation": "CREM",
}
_NOT_EVENTS = ["age", "status", "relationship", "uid", "marriage"]
# A citation that is less sure than this says so.
SURE = 0.9
_INFERRED_MOTHER = "No entry names the mother. She is taken to be the father's wife at the time."

Row = tuple[Any, ...]


def tree_lines(lives: Lives, written: pl.DataFrame, names: pl.DataFrame) -> Iterator[Line]:
    """The lines of the whole file."""
    tree = _Tree(lives, written, names)
    return chain(header(), tree.people(), tree.families(), tree.sources(), [(0, None, "TRLR", None)])


class _Tree:
    def __init__(self, lives: Lives, written: pl.DataFrame, names: pl.DataFrame) -> None:
        self.lives, self.written, self.names = lives, written, names
        self.person_ids, self.family_ids = lives.ids.to_list(), family_ids(lives).to_list()
        mentions = with_file_names(lives.mentions)
        self.files = mentions["source"].unique().sort().to_list()
        self.citations = mentions.select(
            cited=pl.struct(
                "day",
                file=pl.col("source").rank("dense"),
                page=pl.format(
                    "Entry {}, {}",
                    "id",
                    pl.col("role").replace("self", "principal").str.replace_all("_", " "),
                ),
                doubt=pl.when(pl.col("probability") < SURE).then(pl.col("probability").round(2)),
            )
        )["cited"]

    def people(self) -> Iterator[Line]:
        lives = self.lives
        names, events = _by_owner(self._names(), "person"), _by_owner(self._events(), "person")
        associates, links = _by_owner(self._associates(), "person"), _by_owner(self._links(), "person")
        uids = _by_owner(
            lives.facts.filter(kind="uid").select("person", "value").unique().sort(pl.all()), "person"
        )
        inferred = beside(lives.everyone, lives.parents)["mother_inferred"]
        for own_id, sex, mother_inferred in zip(self.person_ids, lives.sexes["sex"], inferred, strict=True):
            yield 0, own_id, "INDI", None
            for given, surname, kind, cited in next(names):
                yield 1, None, "NAME", f"{given} /{surname}/".strip()
                if kind:
                    yield 2, None, "TYPE", kind
                yield from _citing(2, cited)
            yield 1, None, "SEX", sex or "U"
            for kind, when, place, value, cited in next(events):
                yield from _event(_TAGS.get(kind, "EVEN"), kind, when, place, value, cited)
            for other, role, cited in next(associates):
                yield 1, None, "ASSO", Pointer(self.person_ids[other])
                yield 2, None, "RELA", role.capitalize()
                yield from _citing(2, cited)
            yield from ((1, None, tag, Pointer(self.family_ids[family])) for tag, family in next(links))
            yield from ((1, None, "_UID", uid) for (uid,) in next(uids))
            yield 1, None, "REFN", own_id
            if mother_inferred:
                yield 1, None, "NOTE", _INFERRED_MOTHER

    def families(self) -> Iterator[Line]:
        lives = self.lives
        children = _by_owner(self._in_family(lives.children).select("family", "person"), "family")
        wed = self._in_family(lives.weddings).with_columns(
            kind=pl.lit("marriage"), value=pl.lit(None, pl.String)
        )
        weddings = _by_owner(self._grouped(_dated(wed), "family"), "family")
        tied = lives.ties.filter(relation="spouse")
        tied = self._in_family(lives.as_couples(tied).filter(pl.col("person") == pl.col("husband")))
        cited_for = _by_owner(self._cited(tied, "family").sort("family"), "family")
        for own_id, (husband, wife) in zip(
            self.family_ids, lives.couples.select("husband", "wife").rows(), strict=True
        ):
            yield 0, own_id, "FAM", None
            members = [("HUSB", husband), ("WIFE", wife), *(("CHIL", child) for (child,) in next(children))]
            yield from (
                (1, None, tag, Pointer(self.person_ids[one])) for tag, one in members if one is not None
            )
            for wedding in next(weddings):
                yield from _event("MARR", *wedding)
            for (cited,) in next(cited_for):
                yield from _citing(1, cited)

    def sources(self) -> Iterator[Line]:
        for number, name in enumerate(self.files, 1):
            yield 0, f"S{number}", "SOUR", None
            yield 1, None, "TITL", name

    def _cited(self, rows: pl.DataFrame, *keys: str) -> pl.DataFrame:
        """Each distinct row of `keys`, with the citations of its mentions in order of time."""
        rows = rows.select(*keys, "mention").unique()
        rows = rows.with_columns(self.citations.gather(rows["mention"])).sort("cited")
        return rows.group_by(keys).agg("cited")

    def _in_family(self, rows: pl.DataFrame) -> pl.DataFrame:
        families = self.lives.couples.select("husband", "wife", "family")
        return rows.join(families, on=["husband", "wife"], nulls_equal=True, maintain_order="left").sort(
            "family", maintain_order=True
        )

    def _names(self) -> pl.DataFrame:
        """The best name, then each other form. A mention that gives part of the best name is cited for it."""
        best = self.names.select("person", best_given="given", best_surname="surname")
        forms = beside(self.written, best)
        fits = [
            pl.col(part).is_null() | pl.col(part).eq_missing(pl.col(f"best_{part}"))
            for part in ("given", "surname")
        ]
        kind = pl.when("married").then(pl.lit("married")).when(~pl.all_horizontal(fits)).then(pl.lit("aka"))
        forms = forms.with_columns(kind=kind)
        # The best name may join the given name of one entry to the surname of another.
        lends = (pl.col("given") == pl.col("best_given")) | (pl.col("surname") == pl.col("best_surname"))
        pieced = forms.filter(
            pl.col("kind").is_not_null().all().over("person"), lends | ~lends.any().over("person")
        )
        main = pl.concat([forms.filter(pl.col("kind").is_null()), pieced])
        main = main.with_columns(given="best_given", surname="best_surname", kind=pl.lit(None, pl.String))
        forms = pl.concat([main, forms.drop_nulls("kind")])
        forms = forms.with_columns(pl.col("given", "surname").fill_null("").str.replace_all(r"[/\s]+", " "))
        return self._cited(forms, "person", "given", "surname", "kind").sort(
            "person", "kind", "given", "surname"
        )

    def _events(self) -> pl.DataFrame:
        lives = self.lives
        # A marriage whose partner is not named can be no family's.
        lone = pl.col("other").is_null() & (pl.col("kind") == "marriage")
        facts = lives.facts.filter(~pl.col("kind").is_in(_NOT_EVENTS) | lone)
        facts = _dated(
            facts.with_columns(pl.when(pl.col("kind").is_in(["occupation", "residence"])).then("value"))
        )
        # Ages are cited for a birth only where nothing better is known.
        guessed = lives.births.filter(kind="age").select("person", "day", when=pl.format("ABT {}", "year"))
        ages = lives.facts.filter(kind="age").drop("day").join(guessed, on="person")
        ages = ages.select("person", "mention", "day", "when", kind=pl.lit("birth"))
        facts = pl.concat([facts, ages], how="diagonal")
        once = pl.col("kind").is_in([*BIRTHS, *DEATHS])
        lasting = pl.col("kind").is_in(["occupation", "residence"])
        rest = facts.filter(~once, ~lasting)
        return self._grouped(
            pl.concat([_completed(facts.filter(once)), _as_periods(facts.filter(lasting)), rest]), "person"
        )

    def _grouped(self, facts: pl.DataFrame, owner: str) -> pl.DataFrame:
        """Facts that say the same are one event. Of one kind, the most exact and most cited comes first."""
        said = ("kind", "when", "place", "value")
        days = facts.group_by(owner, *said).agg(pl.min("day"), width=(pl.col("end") - pl.col("start")).min())
        events = self._cited(facts, owner, *said).join(days, on=[owner, *said], nulls_equal=True)
        stage = pl.col("kind").replace_strict({"birth": 0, "baptism": 1, "death": 3, "burial": 4}, default=2)
        preferred = (
            pl.when(stage != 2).then(rank) for rank in ("width", -pl.col("cited").list.len().cast(pl.Int32))
        )
        return events.sort(owner, stage, *preferred, "day", *said, nulls_last=True).select(
            owner, *said, "cited"
        )

    def _associates(self) -> pl.DataFrame:
        mentions = self.lives.mentions
        others = mentions.select(
            "entry", "mention", other="person", role=pl.col("role").str.extract(ASSOCIATE)
        )
        pairs = (
            mentions.filter("principal").select("entry", "person").join(others.drop_nulls("role"), on="entry")
        )
        return self._cited(pairs, "person", "other", "role").sort("person", "role", "other")

    def _links(self) -> pl.DataFrame:
        couples, children = self.lives.couples, self._in_family(self.lives.children)
        links = [children.select("person", tag=pl.lit("FAMC"), family="family")]
        links += [
            couples.select(person=one, tag=pl.lit("FAMS"), family="family") for one in ("husband", "wife")
        ]
        return pl.concat(links).drop_nulls().sort(pl.all())


def _by_owner(table: pl.DataFrame, owner: str) -> Iterator[list[Row]]:
    """For the owners 0, 1, 2... in turn, their rows of a table that is sorted by them, without that column."""
    expected = 0
    for number, rows in groupby(table.select(owner, pl.exclude(owner)).iter_rows(), itemgetter(0)):
        yield from ([] for _ in range(expected, number))
        yield [row[1:] for row in rows]
        expected = number + 1
    while True:
        yield []


def _dated(facts: pl.DataFrame) -> pl.DataFrame:
    dates = facts.select("date", "start", "end").unique()
    dates = dates.with_columns(when=pl.Series([gedcom_date(*row) for row in dates.rows()], dtype=pl.String))
    return facts.join(dates, on=["date", "start", "end"], how="left", nulls_equal=True)


def _completed(facts: pl.DataFrame) -> pl.DataFrame:
    """A birth or death without a place or an exact date takes those of the fact that it agrees with."""
    exact = facts.drop_nulls("when").sort(pl.col("end") - pl.col("start"), "when", nulls_last=True)
    exact = exact.unique(["person", "kind"], keep="first").select("person", "kind", "when", "day")
    places = commonest(facts.select("place", key=pl.struct("person", "kind")), "place", of="key").unnest(
        "key"
    )
    for best in (exact, places):
        facts = facts.join(best, on=["person", "kind"], how="left", suffix="_best")
    agrees = pl.col("when").is_null() | pl.col("day_best").is_between("start", "end")
    return facts.with_columns(
        when=pl.when(agrees).then("when_best").otherwise("when"), place=pl.coalesce("place", "place_best")
    ).drop("when_best", "day_best", "place_best")


def _as_periods(facts: pl.DataFrame) -> pl.DataFrame:
    """An occupation or a home that several years give is one fact, from the first of them to the last."""
    first, last = (year.over("person", "kind", "place", "value") for year in (pl.min("year"), pl.max("year")))
    return facts.with_columns(
        when=pl.when(first < last).then(pl.format("FROM {} TO {}", first, last)).otherwise("when")
    )


def _event(
    tag: str, kind: str, when: str | None, place: str | None, value: str | None, cited: list[Any]
) -> Iterator[Line]:
    yield 1, None, tag, value if kind == "occupation" else None
    details = {"TYPE": kind.capitalize() if tag == "EVEN" else None, "DATE": when, "PLAC": place}
    details["ADDR"] = value if kind == "residence" else None
    yield from ((2, None, name, " ".join(detail.split())) for name, detail in details.items() if detail)
    yield from _citing(2, cited)


def _citing(level: int, cited: Iterable[dict[str, Any]]) -> Iterator[Line]:
    for citation in cited:
        yield level, None, "SOUR", Pointer(f"S{citation['file']}")
        yield level + 1, None, "PAGE", citation["page"]
        if citation["doubt"] is not None:
            note = f"The probability that this is the same person is {citation['doubt']}."
            yield level + 1, None, "NOTE", note
