"""A census's households and relationships."""

import pytest

from byname.records import read

CENSUS = """household,given,surname,relationship,year
1,Enoch,Tarrow,Head,1861
1,Keziah,Tarrow,Wife,1861
1,Lydia,Tarrow,Daur.,1861
1,Amos,Tarrow,Brother,1861
1,Ruth,Hale,Servant,1861
2,Jane,Roe,Head,1861
2,Tom,Roe,Son,1861
"""


def test_relationships_give_ties_and_sexes(table, ties):
    records = table(CENSUS)
    assert records.mentions["sex"].to_list() == ["M", "F", "F", "M", None, None, "M"]
    assert ties(records, "spouse") == {("Enoch", "Keziah"), ("Keziah", "Enoch")}
    assert ties(records, "mother") | ties(records, "father") == {("Lydia", "Keziah"), ("Lydia", "Enoch")}
    assert ties(records, "sibling") == {("Amos", "Enoch"), ("Enoch", "Amos")}
    assert ties(records, "parent") == {("Tom", "Jane")}


def test_the_order_of_the_lines_makes_no_difference(table, ties):
    header, *lines = CENSUS.splitlines()
    shuffled = table("\n".join([header, *(lines[at] for at in (6, 2, 5, 0, 4, 1, 3))]))
    assert ties(shuffled, "child") == ties(table(CENSUS), "child") != set()


def test_a_wifes_surname_is_her_husbands_and_a_daughters_her_own(table, pieces_of):
    records = table(CENSUS)
    assert [pieces_of(records, row)[1:] for row in (1, 2)] == [
        [("married", "tarrow")],
        [("surname", "tarrow")],
    ]


@pytest.mark.parametrize(("status", "role"), [("W", "married"), ("U", "surname")])
def test_a_mother_who_heads_her_household(table, pieces_of, status, role):
    records = table(f"name,sex,condition,relation\nJane Roe,F,{status},Head\nTom Roe,M,,Son\n")
    assert pieces_of(records)[1:] == [(role, "roe")]


def test_a_wife_with_surnames_of_her_own(table, pieces_of):
    records = table("nombre,apellido1,apellido2,parentesco\nJosé,Ruiz,Soto,jefe\nAna,Vega,Soto,esposa\n")
    assert pieces_of(records, 1)[1:] == [("surname", "vega"), ("surname", "soto"), ("married", "ruiz")]


def test_cells_given_only_on_a_households_first_line(table, facts):
    records = table(
        "parish,schedule,address,name,relationship\n"
        "Ely,1,High St,Tom Roe,Head\n,,,Ann Roe,Wife\n,2,,Bob Lee,Head\n,,,Sue Lee,Wife\n"
        "Soham,1,Mill Rd,Dan Fay,Head\n,,,Joe Fay,Son\n"
    )
    assert records.people["household"].to_list() == ["1/Ely", "1/Ely", "2/Ely", "2/Ely", "1/Soham", "1/Soham"]
    assert records.people["event_place"].to_list() == ["Ely"] * 4 + ["Soham"] * 2
    assert [street for _, street in facts(records, "residence", "value")] == ["High St"] * 2 + ["Mill Rd"] * 2


def test_one_word_for_sons_and_daughters_tells_no_sex(facts):
    records = read(
        {"nombre": ["Ana", "Rosa", "Teresa", "Pedro"], "apellido": ["Ruiz"] * 4, "parentesco": ["hijo"] * 4}
    )
    assert records.people["sex"].null_count() == 4
    assert set(facts(records, "relationship", "value")) == {("self", "child")}


def test_a_word_that_is_now_and_then_used_for_daughters_makes_none_a_man():
    given = ["Pere", "Pedro", "Antonio"] * 20 + ["Rosa", "Teresa", "Eulalia"]
    people = read({"given": given, "surname": ["Puig"] * 63, "relationship": ["fill"] * 63}).people
    assert people.filter(given="Pere")["sex"].to_list() == ["M"] * 20
    assert people["sex"][-3:].to_list() == [None] * 3


def test_an_extract_of_several_censuses(table, ties):
    records = table(
        "YEAR,SERIAL,RELATE,NAMEFRST,NAMELAST\n1900,1,1,Tom,Roe\n1900,1,2,Ann,Roe\n1910,1,2,Sue,Lee\n"
    )
    assert records.people["household"].to_list() == ["1/1900", "1/1900", "1/1910"]
    assert ties(records, "spouse") == {("Tom", "Ann"), ("Ann", "Tom")}


def test_a_soldiers_serial_is_no_household(table):
    assert table("Serial,Name\n31,Tom Roe\n47,Bob Lee\n").people["id", "household"].rows() == [
        ("31", None),
        ("47", None),
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Servnt", "servant"), ("Visitr", "visitor"), ("Boardr", "lodger"), ("Stpson", "stepson"),
     ("Ma-Law", "mother-in-law"), ("daughterlaw", "daughter-in-law"), ("Brothr in law", "brother-in-law"),
     ("Hand", None), ("Godson", None), ("Sobrn", None)],
)  # fmt: skip
def test_a_relationship_cut_down_to_fit_its_column(table, written, meant):
    records = table(f"household,name,relationship\n1,Tom Hale,Head\n1,Lee Roe,{written}\n")
    assert records.facts.filter(kind="relationship", mention=1)["value"].to_list() == [meant] * bool(meant)


@pytest.mark.parametrize(
    ("lines", "spouses"),
    [
        # The same numbers in a second district, where one husband is at sea.
        ("1 Head,1 Son,1 Son,2 Head,2 Son,2 Son,1 Wife,1 Son,2 Head,2 Son", 0),
        ("1 Wife,1 Son,1 Son,2 Head,2 Son,2 Son,1 Head,1 Son,2 Head,2 Son", 0),
        ("1 Head,1 Wife,1 Son,2 Head,2 Son,2 Son,1 Wife,1 Son", 2),
        # A line that was missed, and added at the end.
        ("1 Head,1 Son,1 Son,2 Head,2 Son,2 Son,1 Wife", 2),
    ],
)
def test_a_households_number_that_comes_again_without_a_head(table, lines, spouses):
    rows = "".join(f"{line.replace(' ', ',')},Lee Hale\n" for line in lines.split(","))
    ties = table(f"household,relationship,name\n{rows}").ties
    assert ties.filter(relation="spouse").height == spouses
    assert ("1 Wife,1 Son" in lines) == ((ties["mention"] < 6) == (ties["other"] < 6)).all()


def test_a_small_district_starts_its_numbers_again(table, ties):
    first = "".join(f"{number},Head,Tom Hale\n{number},Son,Joe Hale\n" for number in range(1, 60))
    records = table(f"household,relationship,name\n{first}1,Head,Bob Lee\n2,Wife,Sue Roe\n3,Head,Dan Fay\n")
    assert records.people["household"][-3:].to_list() == ["1/2", "2/2", "3/2"]
    assert not ties(records, "spouse")


@pytest.mark.parametrize("area", ["Enumeration District", "ED", "enumdist", "Parish"])
def test_an_index_in_order_of_names_keeps_its_districts_apart(table, ties, area):
    records = table(
        f"{area},household,relationship,name\n"
        "4,1,Wife,Ann Fay\n4,2,Son,Al Hale\n5,1,Head,Bob Lee\n4,2,Head,Jo Roe\n5,1,Son,Tim Wade\n"
    )
    assert not ties(records, "spouse")
    assert ties(records, "child") == {("Jo", "Al"), ("Bob", "Tim")}


def test_a_bare_parish_that_differs_within_households_parts_none(table, ties):
    records = table("household,relationship,name,parish\n1,Head,Bob Lee,Ely\n1,Wife,Sue Lee,Soham\n")
    assert ties(records, "spouse") == {("Bob", "Sue"), ("Sue", "Bob")}


@pytest.mark.parametrize(
    ("above", "wives"),
    [
        ("Enoch,Tarrow,Head,M", set()),
        ("Jane,Roe,Head,F", set()),
        ("Enoch,Roe,Head,M\n1,Keziah,Roe,Wife,F", {("Enoch", "Keziah"), ("Keziah", "Enoch")}),
    ],
)
def test_a_lodgers_wife_and_child_are_not_the_heads(table, ties, above, wives):
    lodgers = "1,Tom,Roe,Lodger,M\n1,Ann,Roe,Wife,F\n1,Sue,Roe,Daughter,F\n"
    records = table(f"household,given,surname,relationship,sex\n1,{above}\n{lodgers}")
    assert ties(records, "spouse") == wives
    assert ties(records, "child") == set()


def test_a_wife_who_is_listed_after_the_men_is_the_heads(table, ties):
    lines = "1,Enoch,Tarrow,Head\n1,Amos,Tarrow,Son\n1,Tom,Roe,Servant\n1,Keziah,Tarrow,Wife\n"
    assert ("Enoch", "Keziah") in ties(table(f"household,given,surname,relationship\n{lines}"), "spouse")


@pytest.mark.parametrize("headers", ["Age M,Age F", "Age of Males,Age of Females", "Age (Male),Age (Female)"])
def test_a_column_of_ages_for_each_sex_gives_both(table, headers):
    records = table(f"Name,Year,{headers}\nAl Hale,1861,30,\nJo Hale,1861,-,28\nNo Age,1861,,\n")
    assert records.people["birth_year", "sex"].rows() == [(1831, "M"), (1833, "F"), (None, None)]
    assert not records.notes


@pytest.mark.parametrize(
    "lines",
    [
        "1,Pere,Puig,Brother-in-law,M\n1,Rosa,Puig,Wife,F\n1,Joan,Serra,Head,M\n",
        "1,Joan,Serra,Head,M\n1,Pere,Puig,Brother-in-law,M\n2,Pau,Mas,Son,M\n1,Rosa,Puig,Wife,F\n",
    ],
    ids=["sorted", "scattered"],
)
def test_a_wife_stays_the_heads_where_the_lines_have_lost_their_order(table, ties, lines):
    assert ("Joan", "Rosa") in ties(table(f"household,given,surname,relationship,sex\n{lines}"), "spouse")
