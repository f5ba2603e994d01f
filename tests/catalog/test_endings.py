import polars as pl
import pytest

from byname import catalog
from byname.names.normalize import fold


@pytest.mark.parametrize(
    ("case", "name"),
    [
        ("Gulielmo", "William"),
        ("Johannem", "John"),
        ("Mariæ", "Mary"),
        ("Alexandri", "Alexander"),
        ("Hugonis", "Hugh"),
    ],
)
def test_latin_cases_lead_to_the_name(meet, case, name):
    assert meet(case, name, "british_isles")


@pytest.mark.parametrize(
    ("form", "base", "region"),
    [
        ("Brzęczyńska", "Brzęczyński", "poland"),
        ("Zarębina", "Zaręba", "poland"),
        ("Vomáčková", "Vomáčka", "czechoslovakia"),
        ("Brabcová", "Brabec", "czechoslovakia"),
        ("Пушкина", "Пушкин", "russia"),
        ("Ковалевская", "Ковалевский", "russia"),
        ("Толстая", "Толстой", "russia"),
        ("Вишневська", "Вишневський", "russia"),
        ("Караджова", "Караджов", "balkans"),
        ("Žilinskienė", "Žilinskas", "baltic"),
        ("Kļaviņa", "Kļaviņš", "baltic"),
        ("Σταυράκη", "Σταυράκης", "greece"),
        ("Bartókné", "Bartók", "hungary"),
        ("Obermeierin", "Obermeier", "germany"),
        ("Torgersdatter", "Torgersen", "norway"),
        ("Håkansdotter", "Håkansson", "sweden"),
        ("Árnadóttir", "Árnason", "denmark"),
        ("Matintytär", "Matinpoika", "finland"),
        ("Wiggersdr.", "Wiggerszoon", "low_countries"),
        ("McQuillan", "MacQuillan", "british_isles"),
        ("Ní Dhubhda", "Ó Dubhda", "british_isles"),
    ],
)
def test_an_inflected_surname_meets_its_base(meet, form, base, region):
    assert meet(form, base, region, field="surname")


def test_an_ending_that_gives_its_language_away_holds_everywhere(meet):
    assert meet("Brzęczyńska", "Brzęczyński", "north_america", field="surname")
    assert meet("Torgersdatter", "Torgersen", None, field="surname", view="universal")


def test_names_of_other_languages_are_left_alone():
    names = ["Martin", "Medina", "Messina", "Casanova", "Villanueva", "Payne", "Nichols", "Nixon", "Franklin"]
    assert catalog.inflection_bases(pl.Series([fold(name) for name in names])).is_empty()


def test_a_shared_ending_counts_at_home_or_with_a_listed_base():
    texts = pl.Series(["obermeierin", "mullerin", "martin", None])
    assert catalog.inflection_bases(texts).rows() == [("mullerin", "muller", "de")]
    assert catalog.inflection_bases(texts, region="germany")["base"].to_list() == ["muller", "obermeier"]


def test_the_catalog_chooses_between_possible_bases(keys):
    assert keys("Svobodová", "czechoslovakia", field="surname") == {"SVOBODA"}
