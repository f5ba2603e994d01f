"""FreeREG, Gramps, Stata and gzip files, and the settings file."""

import gzip
from pathlib import Path

import polars as pl
import pyreadstat
import pytest

from byname.errors import BynameError
from byname.records import read

SETTINGS = Path(__file__).parent.parent / "formats" / "settings-1.toml"


def freereg(register, *rows):
    preamble = [
        f"+INFO,a@example.org,x,SEQUENCED,{register},cp850",
        "#,CCCC,A Clerk,Kent,X.CSV",
        "#,Credit",
        "#,",
    ]
    return "\r\n".join([*preamble, *rows, ""])


@pytest.mark.parametrize("encoding", ["cp850", "utf-8", "utf-8-sig", "utf-16"])
def test_freereg_baptisms(saved, facts, encoding):
    rows = [
        "KEN,Elmby,St Mary,1,,3 May 1701,Zoë,F,John,Ann,HALE,,Mill,smith,",
        "KEN,Elmby,St Mary,2,,1702,Tom,M,,Sue,,ROE",
    ]
    records = read(saved(freereg("BAPTISMS", "+LDS", *rows), encoding=encoding))
    assert records.people["id", "name", "father", "mother"].rows() == [
        ("1", "Zoë HALE", "John HALE", "Ann"),
        ("2", "Tom ROE", None, "Sue ROE"),
    ]
    assert facts(records, "baptism", "year", "place")[0] == ("self", 1701, "Elmby, KEN")
    assert facts(records, "occupation", "value") == [("father", "smith")]
    assert records.notes == []


@pytest.mark.parametrize("title", ["Baptisms at Elmby", "Baptisms,1701 to 1812", ",,Elmby,,,"])
def test_a_title_below_freeregs_preamble_is_no_entry(table, title):
    records = table(freereg("BAPTISMS", title, "", "KEN,Elmby,St Mary,1,,3 May 1701,Ann,F,John,,HALE,,,,"))
    assert (records.people["name"].to_list(), records.notes) == (["Ann HALE"], [])


def test_freereg_marriages(table, cast, facts):
    row = (
        "KEN,Elmby,,,1850,Tom,ROE,25,Ely,widower,smith,,Ann,HALE,22,,,,,John,ROE,,Bob,HALE,,Sam,LEE,Sue,FAY,"
    )
    records = table(freereg("MA", row))
    assert list(cast(records).values()) == [
        "Tom ROE",
        "Ann HALE",
        "John ROE",
        "Bob HALE",
        "Sam LEE",
        "Sue FAY",
    ]
    assert facts(records, "age", "year") == [("groom", 1825), ("bride", 1828)]


def test_freereg_burials(table, ties, facts, pieces_of):
    rows = [
        "Alice,wife of,Chris,,,GELL",
        "Tom,son of,Henry,Mary,,HALL",
        "Jo,widow of Dr,Sam,,,LEE",
        "Eve,dau of,,Sue,ROE,",
    ]
    records = table(freereg("BURIALS", *(f"KEN,Elmby,,,1700,{row}" for row in rows)))
    assert ties(records, "father") | ties(records, "mother") == {
        ("Tom", "Henry"),
        ("Tom", "Mary"),
        ("Eve", "Sue"),
    }
    assert records.people["sex", "surname", "spouse"].rows() == [
        ("F", "GELL", "Chris GELL"),
        ("M", "HALL", None),
        ("F", "LEE", "Sam LEE"),
        ("F", "ROE", None),
    ]
    assert facts(records, "status", "value") == [("self", "widowed"), ("husband", "dead")]
    assert pieces_of(records)[1:] == [("married", "gell")]


def test_freereg_with_a_line_of_field_names(table, cast):
    names = "chapman_code,place_name,baptism_date,person_forename,person_surname,witness1_forename"
    records = table(freereg("BAPTISMS", "#,DEF", names, "KEN,Elmby,1700,Ann,HALE,Sam"))
    assert cast(records) == {"self": "Ann HALE", "witness": "Sam"}


@pytest.mark.parametrize(("name", "count"), [("BDFYIEBA", 1223), ("BDFYIEMA", 544), ("BDFYIEBU", 971)])
def test_yielden(shared_data, name, count):
    assert read(shared_data / "registers" / "yielden" / f"{name}.CSV").people["name"].count() == count


GRAMPS = """Ort,Titel,Name,Art,Breite,Länge,Code,Teil von,Datum
[P0],,Ulm,Stadt,,,,[P1],
[P1],,Germany,Land,,,,,

Person,Nachname,Vorname,Rufname,Suffix,Präfix,Titel,Geschlecht,{events},Notiz
[I1],Roth,Hans,,,,,männlich,1820,[P0]
[I2],Kern,Eva,,,,,weiblich
[I3],Roth,Anna,,,,,weiblich

Hochzeit,Ehemann,Ehefrau,Datum,Ort,Quelle,Notiz
[F1],[I1],[I2],1845,[P0],,

Familie,Kind
[F1],[I3]
[F1],[I9]
""".format(
    events=",".join(
        f"{event}{part}"
        for event in ("Geburts", "Tauf", "Sterbe", "Beerdigungs")
        for part in ("datum", "ort", "quelle")
    )
)


def test_a_gramps_export_in_any_language(table, ties):
    records = table(GRAMPS)
    assert records.people["id", "sex", "birth_place", "marriage_date"].rows() == [
        ("I1", "M", "Ulm, Germany", "1845"),
        ("I2", "F", None, "1845"),
        ("I3", "F", None, None),
    ]
    assert ties(records, "child") == {("Hans", "Anna"), ("Eva", "Anna")}
    assert set(records.mentions["event"]) == {"tree"}
    assert len(table(GRAMPS[GRAMPS.index("Person") : GRAMPS.index("Hochzeit")])) == 3


def test_stata(tmp_path, saved):
    frame = pl.DataFrame(
        {"histid": ["a", "b"], "name": ["Zoë Hale", ""], "bpl": [39, 7], "age": [0, 30], "year": [1900] * 2}
    )
    labels = {"bpl": {39: "Ohio"}, "age": {0: "Less than 1 year old"}}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=labels)
    people = read(tmp_path / "a.dta").people
    assert people["id", "name", "birth_place", "birth_year"].rows() == [
        ("a", "Zoë Hale", "Ohio", 1900),
        ("b", None, "7", 1870),
    ]
    with pytest.raises(BynameError, match="not a Stata file"):
        read(saved((tmp_path / "a.dta").read_bytes()[:400], "cut.dta"))


def test_gzip(saved):
    packed = gzip.compress("name\nZoë Hale\n".encode())
    assert read(saved(packed, "a.csv.gz")).people["name"][0] == "Zoë Hale"
    assert read(saved(gzip.compress(b'{"name": "Tom Roe"}'), "a.jsonl.gz")).people["name"][0] == "Tom Roe"
    with pytest.raises(BynameError, match="not a whole gzip file"):
        read(saved(packed[:-6], "cut.csv.gz"))
    with pytest.raises(BynameError, match="unpacks to more than"):
        read(saved(gzip.compress(b"a" * 20_000_000), "large.csv.gz"))


def test_settings(run, saved):
    census = saved("Copied 1990\nKin,Called,Age\nHale,Zoë,20\n,Tom,3\n", "Census_1861.csv", "cp850")
    people = read(census, settings=SETTINGS).people
    assert people["name", "birth_year", "event_place"].rows() == [
        ("Zoë Hale", 1841, "Elmby"),
        ("Tom Hale", 1858, "Elmby"),
    ]
    assert (
        run("read", census, "--settings", SETTINGS, "--set", "event_year=1871").rows[0]["birth_year"]
        == "1851"
    )
    baptisms = saved("name,father\nAnn,Tom Roe\n", "baptisms.csv")
    assert [row["role"] for row in run("read", baptisms, "--settings", SETTINGS).rows] == ["father"]
    assert read(baptisms, settings=SETTINGS, roles="self").people["given"][0] == "Ann"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("skip = 1", "version is missing"),
        ("version = 2", "Upgrade byname"),
        ("version = 1\nskip 1", "line 2"),
        ("version = 1\n[files.other]\ncolums = {}", "Did you mean columns"),
        ("version = 1\n[files.people.csv]\nskip = 1", "needs quotation marks"),
        ('version = 1\nskip = "two"', "skip = 4"),
        ("version = 1\ncolumns = { name = 1.5 }", "wrong form"),
    ],
)
def test_bad_settings(saved, text, cause):
    with pytest.raises(BynameError, match=cause):
        read(saved("name\nAnn Hale\n"), settings=saved(text, "settings.toml"))
