"""The tree and the report."""

import re
from datetime import date

import pytest

from byname.errors import BynameError
from byname.reconstitution import Families
from byname.records import read
from byname.records.gedcom.writing import gedcom_date
from byname.training.parishes import simulate

AWKWARD = """id,baptism_date,baptism_place,given,surname,father_given,father_occupation,godfather_name
    <i>@1@,abt 1790,St Ann @ Hill,<script>Jo</script>,Hale/Hall,Tom,smith @ forge,Job Lee
    b2,Lady Day,,Ann,Hale,Tom,,"""


def text_of(families, folder):
    families.write_gedcom(folder / "tree.ged")
    return (folder / "tree.ged").read_text(encoding="utf-8")


def test_the_tree_reads_back_as_the_same_people(parish, tmp_path):
    text_of(parish, tmp_path)
    back = read(tmp_path / "tree.ged")
    people = parish.people().sort("person_id")
    again = back.people.sort("id")
    assert not back.notes
    assert again["id"].str.strip_chars("@").to_list() == people["person_id"].to_list()
    assert again.select("given", "birth_year", "death_year").equals(
        people.select("given", "birth_year", "death_year")
    )
    assert back.ties.filter(relation="mother").height == people["mother_id"].count()


def test_every_name_and_fact_cites_an_entry_and_every_mention_is_cited(parish, tmp_path):
    text = text_of(parish, tmp_path)
    facts = re.findall(
        r"^1 (?:NAME|BIRT|CHR|DEAT|BURI|CENS|MARR)\b.*\n(?:[2-9] .*\n)*",
        text.split("1 NAME Unknown")[1],
        re.M,
    )
    assert len(facts) > 100 and all("2 SOUR @S" in fact for fact in facts)
    titles = dict(re.findall(r"0 (@S\d+@) SOUR\n1 TITL (.*)", text))
    cited = {(titles[source], page) for source, page in re.findall(r"SOUR (@S\d+@)\n\d PAGE (.*)", text)}
    assert len(cited) == parish.mentions().height
    assert "1 CHR\n2 DATE 14 MAR 1790\n2 SOUR @S1@\n3 PAGE Entry b1, principal\n" in text
    assert titles["@S1@"] == "baptisms.csv"


def test_a_doubtful_citation_says_so(joined, tmp_path):
    assert "same person is 0.6." in text_of(
        joined("<i>@1@:father b2:father", probability=0.6, baptisms=AWKWARD), tmp_path
    )


@pytest.mark.parametrize(
    ("written", "first", "last", "expected"),
    [
        ("2 Mar 1653/4", "1654-03-02", "1654-03-02", "2 MAR 1654"),
        ("1800-02", "1800-02-01", "1800-02-28", "FEB 1800"),
        ("1800", "1800-01-01", "1800-12-31", "1800"),
        ("abt 1800", "1798-01-01", "1802-12-31", "ABT 1800"),
        ("um 1800", "1798-01-01", "1802-12-31", "BET 1798 AND 1802"),
        ("vor 1800", None, "1799-12-31", "BEF 1 JAN 1800"),
        ("Lady Day (old)", None, None, "(Lady Day old)"),
    ],
)
def test_dates_are_written_as_gedcom_has_them(written, first, last, expected):
    days = (day and (date.fromisoformat(day) - date(1970, 1, 1)).days for day in (first, last))
    assert gedcom_date(written, *days) == expected


def test_gramps_imports_the_tree_without_an_error(examples, tmp_path, in_gramps):
    made = simulate("portuguese", size=60, years=25, censuses=[1770])
    (tmp_path / "awkward.csv").write_text(AWKWARD.replace("    ", ""), encoding="utf-8")
    files = [*made.write(tmp_path), tmp_path / "awkward.csv", examples / "tree.ged"]
    found = Families.from_table(files, made.truth.with_columns(probability=0.7))
    text_of(found, tmp_path)
    imported = in_gramps(tmp_path / "tree.ged")
    assert imported.count("<person ") == found.people().height
    assert imported.count("<family ") == found.families().height
    assert imported.count("<datestr ") == 1 and 'rel="Godfather"' in imported


def test_the_report_has_plots_and_needs_no_other_file(parish, tmp_path):
    parish.write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 5 and "Age at first marriage" in page and "No life is impossible" in page
    assert "<title>women, 22: 1</title>" in page
    assert not re.search(r"src=|href=|url\(", page)
    with pytest.raises(BynameError, match="exists already"):
        parish.write_report(tmp_path / "report.html")


def test_the_report_lists_faults_with_names_as_text(joined, tmp_path):
    joined("<i>@1@ b2", baptisms=AWKWARD).write_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "two baptisms" in page and "&lt;i&gt;@1@" in page and "<script" not in page and "<i>" not in page
