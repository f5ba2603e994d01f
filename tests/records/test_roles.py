"""The people that an entry names, in their roles."""

import polars as pl
import pytest

import byname
from byname.errors import BynameError
from byname.records import Records, read
from byname.records.schemas import FACTS, MENTIONS, NAMES, PEOPLE, PIECES, TIES

MARRIAGES = """id,date,groom,groom_age,bride,bride_father,bride_mother_given,witness1,witness2
7,3 May 1850,Tom Roe,25,Ann Hale,Bob Hale,Sue,Sam Lee,
8,4 May 1851,Dan Fay,,,,,,Joe Day
"""


def test_a_marriage_has_two_principals(table):
    records = table(MARRIAGES)
    assert records.people["id", "role", "name", "sex", "spouse", "father", "birth_year"].rows() == [
        ("7", "groom", "Tom Roe", "M", "Ann Hale", None, 1825),
        ("7", "bride", "Ann Hale", "F", "Tom Roe", "Bob Hale", None),
        ("8", "groom", "Dan Fay", "M", None, None, None),
        ("8", "bride", None, "F", "Dan Fay", None, None),
    ]
    assert records.facts.filter(kind="marriage").sort("mention")["other"].to_list() == [1, 0, 6, 5]
    assert records.chosen_table["id"].to_list() == list("7788")


def test_the_tables_have_their_schemas(table):
    records = table(MARRIAGES, roles="all")
    frames = (records.mentions, records.facts, records.names, records.ties, records.people, records.pieces)
    assert [frame.schema for frame in frames] == [MENTIONS, FACTS, NAMES, TIES, PEOPLE, PIECES]
    assert records.names["mention"].is_sorted()
    assert set(records.ties["mention", "other"].rows()) == set(records.ties["other", "mention"].rows())


@pytest.mark.parametrize(
    ("roles", "names"),
    [
        ("witness", ["Sam Lee", "Joe Day"]),
        ("witness2, Bride Father", ["Bob Hale", "Joe Day"]),
        (["bride_mother"], ["Sue"]),
        ("godfather", []),
    ],
)
def test_choosing_roles(table, roles, names):
    assert table(MARRIAGES, roles=roles).people["name"].to_list() == names


def test_a_role_that_there_is_not(table):
    with pytest.raises(BynameError, match=r'no role "grom".*groom, bride'):
        table(MARRIAGES, roles="grom")


def test_a_witness_is_dated_by_the_entry(table):
    people = table(MARRIAGES, roles="witness").people
    assert people["event_date", "marriage_date"].rows() == [("3 May 1850", None), ("4 May 1851", None)]


def test_each_part_keeps_its_selection(table):
    both = Records.concat([table(MARRIAGES, roles="bride_father"), table(MARRIAGES, roles="bride")])
    assert both.people["name", "spouse"].rows() == [
        ("Bob Hale", "Sue"),
        ("Ann Hale", "Tom Roe"),
        (None, "Dan Fay"),
    ]
    assert both.chosen_table["id"].to_list() == list("778")


def test_the_command_shows_roles_and_unread_columns(run, saved):
    path = saved("Date,Groom,Bride,Witness,Fee\n1850,Tom Roe,Ann Hale,Sam Lee,2s\n")
    result = run("read", path)
    assert [row["role"] for row in result.rows] == ["groom", "bride"]
    assert 'not read: "Fee"' in result.stderr
    assert "1 more: witness" in result.stderr
    assert list(run("read", path, "--roles", "all").rows[2].items())[-1] == ("role", "witness")


@pytest.mark.parametrize(
    ("header", "field"),
    [
        ("Father of the Bride", "bride_father_name"),
        ("Groom's mother's maiden name", "groom_mother_birth_surname"),
        ("2nd Witness", "witness2_name"),
        ("Witness 1 forename", "witness_given"),
        ("Brautvater", "bride_father_name"),
        ("Vater des Bräutigams", "groom_father_name"),
        ("Trauzeuge 2", "witness2_name"),
        ("Prénom père époux", "husband_father_given"),
        ("Vader van de bruid", "bride_father_name"),
        ("Nombre de la madre de la contrayente", "bride_mother_name"),
        ("Abuela materna", "mother_mother_name"),
        ("Madre dello sposo", "groom_mother_name"),
        ("Отец невесты", "bride_father_name"),
        ("godmother_husband_name", "godmother_husband_name"),
        ("Bound To", "master_name"),
    ],
)
def test_roles_in_headers(header, field):
    assert read({"Surname": ["Hale"], header: ["Tom"]}).columns[field] == [header]


def test_any_role_can_be_named(table, cast):
    text = "Tenant,Lord,Other\nTom Roe,Sam Lee,Bob\n"
    records = table(text, columns={"name": 1, "landlord_name": "Lord", "landlord_father_given": 3})
    assert cast(records) == {"self": "Tom Roe", "landlord": "Sam Lee", "landlord_father": "Bob Lee"}
    with pytest.raises(BynameError, match="Did you mean father_given"):
        table(text, columns={"name": 1, "fathr_given": 3})


def test_repeated_headers_belong_to_the_person_they_follow(table, cast, facts):
    records = table(
        "Date,Groom,Age,Parish,Father,Trade,Bride,Age,Parish,Father,Trade,Witness,Witness\n"
        "1850,Tom Roe,25,Ely,John Roe,Smith,Ann Hale,22,Soham,Bob Hale,Farmer,Sam Lee,Sue Fay\n"
    )
    assert cast(records) == {
        **{"groom": "Tom Roe", "groom_father": "John Roe", "bride": "Ann Hale", "bride_father": "Bob Hale"},
        **{"witness": "Sam Lee", "witness2": "Sue Fay"},
    }
    assert facts(records, "age", "year") == [("groom", 1825), ("bride", 1828)]
    assert facts(records, "residence", "place") == [("groom", "Ely"), ("bride", "Soham")]
    assert facts(records, "occupation", "value") == [("groom_father", "Smith"), ("bride_father", "Farmer")]


def test_a_header_of_two_rows(table, cast):
    records = table("Date,Groom,,Bride,\n,Forename,Surname,Forename,Surname\n1850,Tom,Roe,Ann,Hale\n")
    assert (cast(records), len(records), records.notes) == ({"groom": "Tom Roe", "bride": "Ann Hale"}, 2, [])


@pytest.mark.parametrize(
    ("header", "cell", "people"),
    [
        (
            "Witnesses",
            "Sam Lee, Sue Fay & Jo Day",
            {"witness": "Sam Lee", "witness2": "Sue Fay", "witness3": "Jo Day"},
        ),
        ("Witnesses", "Sam and Sue Lee", {"witness": "Sam Lee", "witness2": "Sue Lee"}),
        ("Witness", "Lee, Sam", {"witness": "Lee, Sam"}),
        ("Master", "Sam Lee and his assigns", {"master": "Sam Lee"}),
        ("Padrinos", "Pedro Soto y Luisa Vega", {"godparent": "Pedro Soto", "godparent2": "Luisa Vega"}),
        ("Padrino", "José Ortega y Gasset", {"godfather": "José Ortega y Gasset"}),
        ("Parents", "John & Mary Hale", {"father": "John Hale", "mother": "Mary Hale"}),
        ("Parents", "Sarah Hale", {"mother": "Sarah Hale"}),
        ("Father", "N. N.", {}),
        ("Wife", "widower", {}),
    ],
)
def test_the_people_in_one_cell(cast, header, cell, people):
    assert cast(read({"name": ["Tom Hale"], header: [cell]})) == {"self": "Tom Hale", **people}


@pytest.mark.parametrize(
    ("headers", "event"),
    [
        ("birth_year", None),
        ("birth_date,death_date", None),
        ("birth_date,father", "birth"),
        ("birth_date,baptism_date", "baptism"),
        ("birth_date,burial_date", "burial"),
        ("date,godfather", "baptism"),
        ("date,household", "census"),
        ("date", "event"),
    ],
)
def test_what_an_entry_records(headers, event):
    cells = {header: ["Tom" if header.endswith("father") else "1850"] for header in headers.split(",")}
    assert read({"name": ["Ann Hale"], **cells}).mentions["event"][0] == event


def test_a_column_of_event_types_says_what_the_date_is_of(table):
    records = table(
        "Type,Date,Place,Name\nBaptism,1750,Ely,Ann Hale\nBurial,1800,Soham,Ann Roe\nVisit,1790,,Sue\n"
    )
    assert records.facts.sort("mention")["kind", "year", "place"].rows() == [
        ("baptism", 1750, "Ely"),
        ("burial", 1800, "Soham"),
        ("event", 1790, None),
    ]
    assert records.mentions["year"].to_list() == [1750, 1800, 1790]


def test_a_baptisms_trade_is_the_fathers(table, facts):
    records = table("Baptised,Child,Father,Trade\n1820,Mary,John Hale,Smith\n")
    assert facts(records, "occupation", "value", "year") == [("father", "Smith", 1820)]
    assert facts(records, "named", "value", "year") == [("father", "baptism", 1820)]


@pytest.mark.parametrize(
    "father", ["the late Bob Hale", "Bob Hale (deceased)", "Bob Hale +", "† Bob Hale", "feu Bob Hale"]
)
def test_a_father_who_has_died(cast, facts, father):
    records = read({"name": ["Ann Hale"], "father": [father]})
    assert (cast(records)["father"], facts(records, "status", "value")) == ("Bob Hale", [("father", "dead")])


def test_a_widows_husband_is_dead_but_not_her_groom(table, facts):
    burial = table("Buried,Name\n1800,Ann widow of Tom Roe\n")
    assert facts(burial, "status", "value") == [("self", "widowed"), ("spouse", "dead")]
    marriage = table("Marriage date,Name,Condition,Spouse\n1800,Ann Roe,widow,Tom Lee\n")
    assert facts(marriage, "status", "value") == [("self", "widowed")]


def test_a_relationship_gives_the_relatives_role(table):
    records = table(
        "Buried,Forename,Surname,Relationship,Relative\n1750,Ann,Hale,wife of,John\n1751,Tom,Roe,son of,Mary\n"
    )
    assert records.mentions["role", "sex"].rows() == [
        ("self", "F"),
        ("husband", "M"),
        ("self", "M"),
        ("mother", "F"),
    ]


def test_an_informants_relationship_is_not_the_persons(table):
    records = table("Died,Name,Informant,Relationship\n1900,Tom Roe,Ann Roe,Wife\n")
    assert (records.people["sex"][0], records.unread) == (None, ["Relationship"])


def test_a_wifes_surname_is_her_own_only_at_her_marriage(table, pieces_of):
    assert pieces_of(table("Date,Groom,Bride\n1850,Tom Roe,Ann Roe\n"), 1)[1:] == [("surname", "roe")]
    assert pieces_of(table("Buried,Name,Husband\n1850,Ann Roe,Tom Roe\n"))[1:] == [("married", "roe")]


def test_a_child_written_in_full_among_given_names(table):
    text = 'Name,Father\nAnn,Tom Roe\nSue,Tom Roe\nJo,Tom Roe\n"Roe, Bob",Tom Roe\nDan Roe,Tom Roe\n'
    assert table(text).people["given", "surname"].rows()[2:] == [
        ("Jo", "Roe"),
        ("Bob", "Roe"),
        ("Dan", "Roe"),
    ]


def test_a_lone_word_that_others_have_as_a_given_name():
    people = read({"name": ["ascenco rodrigues", "ascenco", "rodrigues"]}).people
    assert people["given", "surname"].rows()[1:] == [("ascenco", None), (None, "rodrigues")]


def test_keys_for_each_principal(saved):
    keyed = byname.standardize(saved(MARRIAGES), method="soundex")
    assert keyed["id", "groom_surname_soundex", "bride_given_soundex"].rows() == [
        ("7", "R000", "A500"),
        ("8", "F000", None),
    ]
    assert byname.standardize(keyed[:0, :9], method="soundex").columns == keyed.columns


def test_what_read_writes_can_be_read(run, saved, tmp_path):
    run("read", saved(MARRIAGES), "-o", tmp_path / "out.csv")
    assert read(tmp_path / "out.csv").people["id"].to_list() == ["7-groom", "7-bride", "8-groom", "8-bride"]


@pytest.mark.parametrize("folder", ["schriesheim/civil", "schriesheim/parish", "soure", "sant_feliu"])
def test_everyone_in_the_truth_is_read(shared_data, folder):
    truth = pl.read_csv(shared_data / folder / "truth.csv", infer_schema=False)
    files = [read(shared_data / folder / name, name=name) for name in truth["source"].unique()]
    lost = truth.join(Records.concat(files).mentions, on=["source", "id", "role"], how="anti")
    # A few of the names are such as "?" and "N.N.".
    assert lost.height < 0.005 * truth.height


def test_a_few_children_are_written_in_full_among_given_names(table):
    names = ["Ana", "Luis", "Rosa", "Juan", "Eva", '"Condori, Josefa"', "Pablo Condori", "Mariano de la Crus"]
    records = table("name,father_given,father_surname\n" + "".join(f"{n},Juan,Condori\n" for n in names))
    assert records.people["name", "given", "surname"].rows()[-4:] == [
        ("Eva Condori", "Eva", "Condori"),
        ("Condori, Josefa", "Josefa", "Condori"),
        ("Pablo Condori", "Pablo", "Condori"),
        ("Mariano de la Crus Condori", "Mariano de la Crus", "Condori"),
    ]


def test_sondondo(shared_data):
    folder = shared_data / "registers" / "sondondo"
    assert read(folder / "bautismos.csv", roles="father").people["name"][0] == "Lucas Ayquipa"
    marriages = read(folder / "matrimonios.csv")
    assert len(marriages) == 2 * marriages.table.height
    assert marriages.columns["bride_age"] == ["Edad_30"]
    assert len(marriages.columns["bride_father_surname"]) == len(marriages.columns["godparent_surname"]) == 1


@pytest.mark.parametrize("is_bride_first", [False, True])
def test_a_couple_under_the_same_headers(table, cast, is_bride_first):
    couple = ["Jan\tKowalski\tJózef, Marianna Nowak", "Anna\tZając\tPiotr, Ewa Wilk"]
    row = "\t".join(couple[::-1] if is_bride_first else couple)
    records = table(f"Rok\tImię\tNazwisko\tRodzice\tImię\tNazwisko\tRodzice\n1850\t{row}\n")
    assert cast(records) == {
        **{"groom": "Jan Kowalski", "groom_father": "Józef Kowalski", "groom_mother": "Marianna Nowak"},
        **{"bride": "Anna Zając", "bride_father": "Piotr Zając", "bride_mother": "Ewa Wilk"},
    }


@pytest.mark.parametrize(
    "headers", ["nom,cognom1,cognom2", "Nom,Primer cognom,Segon cognom", "nombre,apellido 1,apellido 2"]
)
def test_numbered_surnames_combine(table, headers):
    assert table(f"{headers}\nJoan,Puig,Ferré\n").people["given", "surname"].rows() == [
        ("Joan", "Puig Ferré")
    ]


def test_a_few_relatives_named_within_a_long_list_keep_every_row_its_own():
    names = ["Tom Roe"] * 30_000
    names[7], names[20_000] = "Ann Hale wife of Job Hale", "Sue Bell wife of Eli Bell"
    records = read({"name": names, "birth_year": [1700 + row % 200 for row in range(30_000)]})
    assert records.people["id"].to_list() == [str(row + 1) for row in range(30_000)]
    married = records.people.drop_nulls("spouse")["id", "given", "birth_year", "spouse"]
    assert married.rows() == [("8", "Ann", 1707, "Job Hale"), ("20001", "Sue", 1700, "Eli Bell")]
    assert records.mentions["id", "role"][7:10].rows() == [("8", "self"), ("8", "spouse"), ("9", "self")]


def test_some_records_keep_their_entries_and_all_that_those_say(examples):
    whole = byname.read(examples / "parish" / "marriages.csv", roles="all")
    rows = pl.Series([1, len(whole) - 1])
    some = whole.take(rows)
    assert some.people.equals(whole.people[rows])
    assert some.table.equals(whole.table[[0, -1]])
    assert some.people["spouse"][0] is not None
