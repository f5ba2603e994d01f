"""Which column holds what, and the people that come of it."""

import datetime

import polars as pl
import pytest

from byname.errors import BynameError
from byname.records import Records, read


def one(**cells):
    return read({header: [cell] for header, cell in cells.items()})


def day(*date):
    return (datetime.date(*date) - datetime.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("header", "field"),
    [
        ("First & Middle Name", "given"),
        ("Child's First Name", "given"),
        ("firstName", "given"),
        ("GIVENNAMES", "given"),
        ("Prénom(s)", "given"),
        ("Imię", "given"),
        ("Имя отца", "father_name"),
        ("Soldier's first name", "given"),
        ("Apellido del padre", "father_surname"),
        ("Vorname der Mutter", "mother_given"),
        ("Mother's maiden name", "mother_birth_surname"),
        ("Name (father)", "father_name"),
        ("Wife", "wife_name"),
        ("Nom de jeune fille", "birth_surname"),
        ("Geburtsdatum", "birth_date"),
        ("Fødselsår", "birth_year"),
        ("D.O.B.", "birth_date"),
        ("Date of birth (dd/mm/yyyy)", "birth_date"),
        ("Where born", "birth_place"),
        ("Lieu de décès", "death_place"),
        ("Age at death", "death_age"),
        ("Census year", "event_year"),
        ("Household ID", "household"),
        ("PersonID", "id"),
        ("Geschlecht", "sex"),
        ("Ship name", None),
        ("Parish name", "event_place"),
        ("Nombre del padrino", "godfather_name"),
        ("Father's birthplace", None),
        ("Father's occupation", None),
        ("father_id", None),
        ("given_soundex", None),
        ("Marital status", None),
        ("Years married", None),
        ("Number of children", None),
    ],
)
def test_headers(header, field):
    columns = read({"Surname": ["Hale"], header: ["1"]}).columns
    assert {name: headers for name, headers in columns.items() if name != "surname"} == (
        {field: [header]} if field else {}
    )


@pytest.mark.parametrize(
    "cells",
    [
        {"Name": "Ann Hale"},
        {"Name": "Hale, Ann"},
        {"Nom": "Hale", "Prénom": "Ann"},
        {"Nombre": "Ann", "Apellidos": "Hale"},
        {"Nombre y apellido": "Ann Hale"},
        {"Name": "Ann Hale", "Surname": "Hale"},
        {"Name": "Ann Hale", "Given": None, "Surname": None},
        {"Name": "Miss A. Hale", "Given": "Ann", "Surname": "Hale"},
        {"Name of passenger": "Ann Hale", "Name of ship": "Mary Rose"},
        {"Name": "Ann Hale", "Last seen": "Boston", "First voyage": "yes"},
        {"Child": "Ann Hale", "Mother": "Jane Roe"},
        {"given": "Ann", "surname": "Hale", "given_regional": "anna", "surname_orig": "hale"},
    ],
)
def test_the_persons_name(cells, pieces_of):
    records = one(**cells)
    assert records.people["given", "surname"].rows() == [("Ann", "Hale")]
    assert pieces_of(records) == [("given", "ann"), ("surname", "hale")]


def test_several_columns_combine(pieces_of):
    records = one(
        Nombre="Ana", Middle="María", Apellido1="Ruiz", Apellido2="Soto", Maiden="Vega", Nickname="Anita"
    )
    assert records.people["given", "surname"].rows() == [("Ana María", "Ruiz Soto Vega")]
    assert sorted(records.pieces["field", "position", "role", "text"].rows()) == [
        ("given", 0, "given", "ana"),
        ("given", 0, "nickname", "anita"),
        ("given", 1, "given", "maria"),
        ("surname", 0, "surname", "ruiz"),
        ("surname", 1, "surname", "soto"),
        ("surname", 2, "birth", "vega"),
    ]


def test_title_particle_and_suffix_columns():
    records = one(Title="Mr", Voornaam="Jan", Tussenvoegsel="van der", Achternaam="Berg", Suffix="Jr.")
    assert records.people["surname", "sex", "suffix"].rows() == [("van der Berg", "M", "jr")]


def test_a_child_takes_the_fathers_surname(pieces_of):
    records = one(**{"Child's name": "Mary", "Father": "Thomas Hale", "Mother": "Ann"})
    assert records.people["name", "surname", "father", "mother"].rows() == [
        ("Mary Hale", "Hale", "Thomas Hale", "Ann")
    ]
    assert pieces_of(records) == [("given", "mary"), ("inferred", "hale")]
    assert pieces_of(records, owner="mother") == [("given", "ann")]


def test_a_child_with_a_surname_keeps_it(pieces_of):
    assert pieces_of(one(name="Mary Roe", father="Thomas Hale")) == [("given", "mary"), ("surname", "roe")]


def test_a_wife_has_her_husbands_surname_but_not_he_hers(pieces_of):
    records = read(
        {
            "name": ["Ann Roe", "Tom Hale", "Jo Hale"],
            "sex": list("FMF"),
            "spouse": ["Tom Hale", "Ann Roe", "Bob Hale"],
        }
    )
    assert [pieces_of(records, row)[1:] for row in range(3)] == [
        [("surname", "roe"), ("married", "hale")],
        [("surname", "hale")],
        [("married", "hale")],
    ]


def test_a_relative_named_in_the_cell(pieces_of):
    records = one(name="Ali s/o Abdul Karim")
    assert records.people["given", "father"].rows() == [("Ali", "Abdul Karim")]
    assert [text for _, text in pieces_of(records, owner="father")] == ["abdul", "karim"]


def test_a_placeholder_is_no_piece(pieces_of):
    assert pieces_of(one(given="Unknown", surname="Hale")) == [("surname", "hale")]


def test_names_that_look_like_missing_values_survive(saved):
    assert read(saved("given,surname\nNan,Null\n")).people["name"].to_list() == ["Nan Null"]


@pytest.mark.parametrize(
    ("header", "cells", "sexes"),
    [
        ("sex", ["m", "Female", "?"], ["M", "F", None]),
        ("sex", [1, 2, 9], ["M", "F", None]),
        ("sex", [0, 1, 1], [None, None, None]),
        ("Sexo", ["H", "M", None], ["M", "F", None]),
        ("Sexo", ["V", "M", None], ["M", "F", None]),
        ("Geslacht", ["M", "V", None], ["M", "F", None]),
    ],
)
def test_sexes(header, cells, sexes):
    assert read({"surname": ["Hale"] * 3, header: cells}).people["sex"].to_list() == sexes


def test_an_age_at_a_dated_event():
    records = read(
        {"name": ["Ann Hale"] * 3, "age": ["25", "3m", "999"]}, values={"event_date": "7 Apr 1861"}
    )
    assert records.people["birth_year"].to_list() == [1836, 1860, None]
    first, last = records.people["birth_from", "birth_to"].row(0)
    assert (first, last) == pytest.approx((day(1835, 4, 8), day(1836, 4, 7)), abs=1)
    assert '1 impossible age, such as "999"' in records.notes[0]


def test_an_age_written_in_place_of_a_birth_date():
    born = ["3 months", "2 Jahre 3 Monate", "4 May 1799", "3 d'octubre 1790", None]
    records = read({"name": ["Ann Hale"] * 5, "born": born, "date": ["2 Feb 1800"] * 5})
    assert records.people["birth_year"].to_list() == [1799, 1797, 1799, 1790, None]
    assert records.notes == []


def test_a_wife_whose_sex_only_her_given_name_tells(pieces_of):
    records = read({"name": ["Ann Roe", "Thomas Hale"], "spouse": ["Thomas Hale", "Ann Roe"]})
    assert [pieces_of(records, row)[2:] for row in range(2)] == [[("married", "hale")], []]
    assert records.people["sex"].to_list() == [None, None]


def test_the_levels_of_a_place_are_each_named_once():
    places = {"birth town": ["Ely", "-", None], "birth parish": ["Ely, Cambs", None, None]}
    records = read({"name": ["Ann Hale"] * 3, **places, "birth county": ["Cambs", "Kent", None]})
    assert records.people["birth_place"].to_list() == ["Ely, Cambs", "Kent", None]


def test_ages_without_a_date_ask_for_one():
    assert "--set event_year" in one(name="Ann Hale", age=25).notes[0]


@pytest.mark.parametrize("month", ["3", "March", "März", 3.0])
def test_a_date_split_over_columns(month):
    people = one(name="Ann Hale", birth_day="2", birth_month=month, birth_year=1840).people
    assert people["birth_from", "birth_to"].row(0) == (day(1840, 3, 2), day(1840, 3, 2))


def test_a_year_without_its_century_is_missing_and_the_note_says_why():
    records = one(name="Ann Hale", born="3-Mar-50")
    assert records.people["birth_year"][0] is None
    assert "century" in records.notes[0]


def test_a_bad_day_leaves_the_year():
    assert one(name="Ann Hale", birth_day=31, birth_month=2, birth_year=1840).people["birth_year"][0] == 1840


def test_a_baptism_stands_in_for_a_birth():
    records = read({"name": ["A Hale", "B Hale"], "born": ["1840", None], "baptised": ["1845", "1846"]})
    assert records.people["birth_year"].to_list() == [1840, 1846]


def test_places_and_regions():
    people = one(name="Ann Hale", birth_country="Norway", birth_town="Bergen", death_place="Ohio").people
    assert people["birth_place"][0] == "Bergen, Norway"
    assert people["region", "regions"].row(0) == ("norway", ["norway", "north_america"])


def test_ids():
    names = {"name": ["Ann Hale"] * 3}
    assert read(names).people["id"].to_list() == ["1", "2", "3"]
    assert read({**names, "id": [7.0, 8.0, None]}).people["id"].to_list() == ["7", "8", "3"]
    assert read({**names, "id": ["2", None, "x"]}).people["id"].to_list() == ["2", "row2", "x"]
    assert read({**names, "No.": [5, 5, 6]}).people["id"].to_list() == ["1", "2", "3"]
    assert read({**names, "id": [5, 5, 6]}, columns={"id": None}).people["id"].to_list() == ["1", "2", "3"]


def test_a_file_without_a_header(saved):
    path = saved("copied,1990\n3 May 1602,Paul,Thomas,Maxey\n4 May 1603,Amy,John,Gell\n")
    records = read(
        path, skip=1, columns={"baptism_date": 1, "given": 2, "father_given": "3", "father_surname": 4}
    )
    assert records.people["name", "birth_year"].rows() == [("Paul Maxey", 1602), ("Amy Gell", 1603)]


def test_filling_down(saved):
    path = saved("Household,Surname,Given\n1,Hale,Tom\n,ditto,Ann\n,,Sue\n2,Do,Minh\n,do.,Lan\n")
    records = read(path, fill=["household", "Surname"])
    assert records.people["surname"].to_list() == ["Hale", "Hale", "Hale", "Do", "Do"]
    assert records.people["household"].to_list() == list("11122")
    assert records.table["Surname"][1] == "ditto"


def test_a_ditto_mark_repeats_the_value_above_but_a_blank_does_not(table):
    people = table(
        'given,surname,born\nAl,ditto,\nTom,Hale,1840\nAnn,"""",do\nSue,,\nJo,do.,\nLan,Do,\n'
    ).people
    assert people["surname"].to_list() == [None, "Hale", "Hale", None, "Hale", "Do"]
    assert people["birth_year"].to_list() == [None, 1840, 1840, None, None, None]
    assert table("given,surname\nminh,tran\nlan,do\n").people["surname"].to_list() == ["tran", "do"]


@pytest.mark.parametrize(
    ("above", "name"),
    [("John van Hale", f"Mary Ann {mark}") for mark in ('"', "do", "Do.", "ditto", "〃")]
    + [("van Hale, John", f"{mark} Mary Ann") for mark in ('"', '",', "do.", "do,", "Ditto")],
)
def test_a_ditto_mark_within_a_name_is_the_surname_above(above, name):
    people = read(pl.DataFrame({"name": [name, "Tom Roe", above, name, None, name]})).people
    assert people["surname"].to_list()[1:] == ["Roe", "van Hale", "van Hale", None, "van Hale"]
    assert people["given"][3] == people["given"][5] == "Mary Ann"


@pytest.mark.parametrize(
    "name", ['William " Bill "', '" Bill " Roe', "Minh Do", "minh do", "do Amaral Pedro"]
)
def test_a_name_that_only_looks_like_a_ditto_takes_nothing_from_above(name):
    assert "hale" not in read(pl.DataFrame({"name": ["Hale, John", name]})).people["name"][1].lower()


@pytest.mark.parametrize(
    "label", ["Total", "TOTALS", "Grand total", "Total males: 4", "Carried forward", "Insgesamt"]
)
def test_a_row_of_totals_names_nobody(label):
    people = read(pl.DataFrame({"name": ["John Hale", label], "age": [40, 52]})).people
    assert people["given", "surname"].rows() == [("John", "Hale"), (None, None)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("Name 1,Name 2\nAnn Hale,Tom Roe\n", {}, "could each be the name"),
        ("First,Last,First,Last\nAnn,Hale,Tom,Roe\n", {}, "could each be the given"),
        ("Father,Mother\nTom Roe,Ann Hale\n", {}, "every name column is a relative's"),
        ("name\nAnn\n", {"columns": {"surname": "Last"}}, 'no column "Last". Found: "name"'),
        ("name\nAnn\n", {"columns": {"surnme": "name"}}, "Did you mean surname"),
        ("name\nAnn\n", {"fill": ["place"]}, 'no column "place"'),
    ],
)
def test_an_ambiguous_file_or_a_wrong_option(saved, text, options, message):
    with pytest.raises(BynameError, match=message):
        read(saved(text), **options)


def test_choosing_one_of_a_couple(saved):
    records = read(saved("Groom,Bride\nTom Roe,Ann Hale\n"), columns={"name": "bride"})
    assert records.people["name", "spouse"].rows() == [("Ann Hale", "Tom Roe")]


def test_unreadable_sexes_are_counted():
    notes = read({"surname": ["Hale"] * 3, "sex": ["M", "7", "q"]}).notes
    assert '2 impossible sex values, such as "7", "q"' in notes[0]


def test_records_put_together():
    both = Records.concat(
        [read({"name": ["Ann Hale"], "n": [1]}, name="a"), read({"name": ["Roe"], "n": ["x"]}, name="b")]
    )
    assert both.people["source", "id"].rows() == [("a", "1"), ("b", "1")]
    assert both.pieces.filter(pl.col("row") == 1)["text"].to_list() == ["roe"]
    assert both.table["n"].to_list() == ["1", "x"]
    assert read(both) is both


@pytest.mark.parametrize(
    ("name", "options", "people"),
    [
        ("california_1790.csv", {"values": {"event_year": 1790}}, 1000),
        ("philadelphia_indentures.csv", {}, 5000),
        ("somerset_1861.csv", {"values": {"event_year": 1861}}, 150),
        ("sondondo_baptisms.csv", {}, 1900),
        (
            "yielden_baptisms.csv",
            {"skip": 4, "columns": {"given": 7, "father_given": 9, "father_surname": 11}},
            1200,
        ),
    ],
)
def test_real_transcriptions(shared_data, name, options, people):
    records = read(shared_data / "tables" / name, **options)
    assert len(records) > people
    assert records.people.drop_nulls(["given", "surname"]).height > 0.8 * len(records)


def test_a_list_with_the_surnames_first_is_read_so_throughout():
    names = [
        "Dupont Marie",
        "Moreau Anne",
        "Durand Jeanne",
        "Martin Jean",
        "de la Tour Louis",
        "Roy Ann wife of Tom Lee",
    ]
    people = read({"name": names}).people
    assert people["surname"].to_list() == ["Dupont", "Moreau", "Durand", "Martin", "de la Tour", "Roy"]
    assert people["spouse"][-1] == "Tom Lee"
    usual = ["Marie Dupont", "Anne Moreau", "Jeanne Durand", "Martin Jean", "Smith John"]
    assert read({"name": usual}).people["surname"][-2:].to_list() == ["Jean", "Smith"]


def test_a_list_with_two_surnames_needs_no_region():
    names = ["Maria Lopez Garcia", "Juan Yupanqui Huaman", "Pedro Flores Cusi", "Simona Ccoyllo Taipe"]
    assert read({"name": names}).people["surname"][-1] == "Ccoyllo Taipe"
    english = ["John Quincy Adams", "Henry Clay Frick", "Juan Ruiz Soto", "Simona Ccoyllo Taipe"]
    assert read({"name": english}).people["surname"][-1] == "Taipe"


def test_a_rare_ditto_is_the_surname():
    surnames = ["Hale"] * 200 + ["Ditto"]
    assert read({"surname": surnames}).people["surname"][-1] == "Ditto"
    assert read({"name": [f"Ann {surname}" for surname in surnames]}).people["surname"][-1] == "Ditto"
    assert read({"surname": [*surnames, "do."]}).people["surname"].to_list()[-2:] == ["Hale", "Hale"]


@pytest.mark.parametrize(
    "remark", ["illegitimate", "Base born", "unehelich", "k.A.", "o. A.", "never married"]
)
def test_a_remark_in_place_of_a_father_is_nobody(remark):
    records = read({"name": ["Ann Hale", "Eve Roe"], "father": [remark, "K. A. Roe"]})
    assert records.mentions["role"].to_list() == ["self", "self", "father"]


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("baptisms.csv", "baptism"),
        ("StMaryBurials1813.csv", "burial"),
        ("Sterbefälle_1800.csv", "death"),
        ("baptisms and burials.csv", "event"),
        ("born_in_kent.csv", "event"),
    ],
)
def test_a_bare_date_is_of_the_event_that_the_file_is_named_for(saved, name, event):
    path = saved("Date,Name\n3 May 1813,Ann Hale\n", name)
    records = read(path)
    assert records.facts["kind"].to_list() == [event]
    assert bool(records.notes) == (event != "event")
    assert read(path, values={"event": "other"}).facts["kind"].to_list() == ["event"]


def test_a_sheets_name_comes_before_its_workbooks(tmp_path):
    path = tmp_path / "baptisms.xlsx"
    pl.DataFrame({"Date": ["3 May 1813"], "Name": ["Ann Hale"]}).write_excel(path, "Burials")
    assert read(path).facts["kind"].to_list() == ["burial"]


def test_twins_in_one_row_are_pointed_out(table):
    records = table("baptism date,given,surname\n1813,Ann,Hale\n1814,John & Thomas,Hale\n")
    assert '"John & Thomas" (id 2) is read as one person' in records.notes[0]
