"""Small inputs in which a rare name tempts, and the rest of the record forbids. The answers are model-labelled."""

import shlex
from itertools import cycle, product
from pathlib import Path

import pytest

import byname

FOLDER = Path(__file__).with_name("lives")


def pairs_of(text):
    return {frozenset(pair.split("=")) for pair in text.split()}


@pytest.mark.parametrize(
    ("command", "right"),
    [
        ("link groom_baptisms.csv groom_marriages.csv", ""),
        ("link sister_baptisms.csv sister_burials.csv", ""),
        ("link infant_baptisms.csv infant_burials.csv", "b1=d1"),
        ("link census_1861.csv census_1871.csv --precision 0.99", "a1=b1 a2=b2 a4=b3"),
        ("link born_1700.csv born_1900.csv", ""),
        ("link unlike_left.csv unlike_right.csv", ""),
        ("dedupe fathers.csv --pairs", "f1=f2 f3=f4"),
        ("dedupe buried_twice.csv --pairs", ""),
        ("dedupe saints_day.csv --pairs", ""),
        ("dedupe brothers.ged --pairs", ""),
        ("dedupe twins.csv --pairs", "1=3"),
        ("dedupe household_a.csv household_b.csv --pairs", "1=1 2=2"),
        ("dedupe spanish.csv --pairs", ""),
        ("dedupe chinese.csv --pairs", ""),
        ("dedupe uid.csv --pairs", ""),
        ("dedupe nameless.csv --pairs", ""),
        ("dedupe customers.csv --also email --also phone --pairs", "1=2 3=4"),
    ],
)
def test_only_the_right_pairs_are_found(run, monkeypatch, command, right):
    monkeypatch.chdir(FOLDER)
    rows = run(*shlex.split(command)).rows
    assert {frozenset((row["left_id"], row["right_id"])) for row in rows} == pairs_of(right)


def test_a_daughter_is_not_her_brothers_wife():
    found = byname.find_links(FOLDER / "census_1861.csv", FOLDER / "census_1871.csv")
    assert found.pairs(0).filter(left_id="a3", right_id="b4")["probability"].sum() < 0.2


def test_no_rare_name_makes_up_for_an_impossible_life(table):
    name = "Hezekiah Quincy Zollicoffer-Quackenbush"
    found = byname.find_links(
        table("id,name,birth_date", f"a,{name},3 May 1840"),
        table("id,name,marriage_date", f"x,{name},9 Jun 1845"),
    )
    assert found.pairs(0)["probability"].sum() == 0
    assert "impossible" in found.explain("a", "x").filter(comparison="lifetime")["agreement"][0]


def test_ages_compare_within_a_file_that_has_no_year(table):
    def merged(age):
        rows = "a,Hezekiah Whitford,34,Elmby", f"b,Hezekiah Whitford,{age},Elmby"
        return byname.dedupe(table("id,name,age,birth_place", *rows))["cluster_size"][0] == 2

    assert merged(34) and not merged(1)


def test_no_groom_of_a_real_parish_marries_as_a_child(shared_data):
    baptisms, marriages = (
        shared_data / "registers" / "yielden" / f"BDFYIE{kind}.CSV" for kind in ("BA", "MA")
    )
    grooms = byname.read(marriages, roles="groom")
    links = byname.link(baptisms, grooms)
    born, wed = (
        dict(records.mentions.filter("principal").select("id", "year").rows())
        for records in (byname.read(baptisms), grooms)
    )
    ages = [wed[groom] - born[child] for child, groom in links.select("left_id", "right_id").rows()]
    assert ages and min(ages) >= 14


def test_a_real_family_without_duplicates_has_none(shared_data):
    for path in ("gedcom/trees/bach.ged", "tables/somerset_1861.csv"):
        assert byname.find_duplicates(shared_data / path).summary.linked == 0


def test_a_remembered_year_of_birth_may_slip_and_a_registered_day_may_not(table):
    def chance(column, left, right):
        header, rest = f"id,name,father_name,{column}", "Hezekiah Zollicoffer,Amos Zollicoffer"
        found = byname.find_links(table(header, f"a,{rest},{left}"), table(header, f"x,{rest},{right}"))
        return found.pairs(0)["probability"].sum()

    assert chance("birth_year", 1840, 1845) > 0.1
    assert chance("baptism_date", "3 May 1840", "9 Jun 1845") == 0


@pytest.mark.parametrize("year", [1829, 1860, 1863])
def test_a_rare_name_a_generation_later_is_a_descendants(table, year):
    def linked(born):
        header = "id,name,birth_year,birth_place"
        return len(
            byname.link(
                table(header, "a,Obadiah Quenby,1800,Ohio"), table(header, f"x,Obadiah Quenby,{born},Ohio")
            )
        )

    assert linked(1802) and not linked(year)


@pytest.mark.parametrize(
    ("born", "died", "later", "is_one"),
    [
        ("1790", "1791", "1792", False),
        ("1790", "1790", "1791", False),
        ("2 Jun 1790", "1 Feb 1791", "1792", False),
        ("1790", "1791", "3 May 1792", False),
        ("1790", "1791", "1791", True),
        ("1790", "1791", "abt 1792", True),
        ("1790", "1850", "1792", True),
        ("1792", "1791", "1792", True),
    ],
)
def test_a_child_born_after_a_namesake_died_is_another(table, born, died, later, is_one):
    header, name = "id,name,birth_date,death_date", "Hezekiah Whitford"
    links = byname.link(table(header, f"a,{name},{born},{died}"), table(header, f"x,{name},{later},"))
    assert links.height == is_one


SURNAMES = [
    "".join(parts)
    for parts in product(
        ["Ash", "Brad", "Cold", "Whit", "Stan"], ["ford", "ley", "well", "ton", "by", "wood"]
    )
]
NAMES = [
    f"{given} {surname}"
    for given, surname in zip(cycle(["Ann", "John", "Lydia", "Enoch", "Jacob", "Mary", "Peter"]), SURNAMES)
]


def test_an_entry_made_twice_in_a_dated_list_is_found_by_its_day(table):
    rows = [f"{at},{name},{at % 28 + 1} May 1772" for at, name in enumerate(NAMES)]
    clusters = byname.dedupe(table("id,name,date", *rows, *(f"x{row}" for row in rows[:3])))
    assert clusters.filter(cluster_size=2)["id"].to_list() == ["0", "1", "2", "x0", "x1", "x2"]


def test_a_list_of_one_day_gains_nothing_from_it(table):
    rows = [f"{at},{name},3 May 1772" for at, name in enumerate([NAMES[0], *NAMES])]
    terms = byname.find_duplicates(table("id,name,date", *rows)).explain("0", "1")
    assert terms.filter(comparison="date of the entry")["weight"].item() < 0.5
    assert terms.filter(comparison="age at the time")["weight"].item() == pytest.approx(0, abs=0.1)
