from functools import cache

import polars as pl
import pytest

import byname
from byname import catalog, data
from byname.catalog import shipped
from byname.errors import BynameError


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Margaret", "Peggy"),
        ("William", "Wm."),
        ("William", "Gulielmi"),
        ("Joseph", "Giuseppe"),
        ("Иван", "John"),
    ],
)
def test_forms_of_one_name_meet(meet, view, a, b):
    assert meet(a, b, "british_isles", view=view)


def test_names_that_only_share_a_form_never_meet():
    pairs = [("john", "mary"), ("albert", "herbert"), ("joseph", "josephine"), ("julia", "julius")]
    regions = [region for region, _ in data.rows("regions.tsv")]
    terms = pl.DataFrame(
        [(t, r) for pair in pairs for t in pair for r in regions], ["text", "region"], orient="row"
    )
    for keys in (catalog.load().regional(terms, "given"), catalog.load().universal(terms, "given")):
        for a, b in pairs:
            assert keys.filter(text=a).join(keys.filter(text=b), on=["region", "key"]).is_empty()


def test_a_dit_name_is_a_variant_but_no_key():
    keys = byname.keys(["Brunet", "Hudon", "Roy"], "regional", field="surname")
    assert keys == ["BRUNET BURNETT", "HUDON HUDSON", "ROY KING"]
    assert not {"BELHUMEUR", "BEAULIEU", "DESJARDINS"} & set(" ".join(keys).split())
    assert byname.compare("Hudon", "Beaulieu", field="surname")["weight"][0] > 0


def test_a_shared_nickname_meets_each_of_its_names(keys):
    assert keys("Bert") >= {"ALBERT", "HERBERT"}


def test_each_region_has_its_own_standard(keys):
    assert keys("Hans", "germany") == keys("John", "germany") == {"JOHANN"}
    assert keys("Gulielmus", "italy") == {"GUGLIELMO"}
    assert keys("Gulielmus", "north_america") == {"WILLIAM"}


def test_a_standard_does_not_go_to_the_names_it_is_short_for(keys):
    assert not catalog.load().forms("given").filter(text="eli", standard="elijah", kind="nickname").is_empty()
    assert keys("Eli", "north_america") == {"ELI"}


def test_emigrants_substitutes_hold_only_where_english_is_spoken(meet):
    assert meet("Schmidt", "Smith", "north_america", field="surname")
    assert not meet("Schmidt", "Smith", "germany", field="surname")
    assert meet("Hersh", "Harry", "north_america")
    assert not meet("Hersh", "Harrison", "north_america")


@pytest.mark.parametrize(
    ("a", "b"), [("Johan", "John"), ("Karl", "Charles"), ("Marie", "Mary"), ("Philippe", "Philip")]
)
def test_an_english_or_latin_form_does_not_hide_an_emigrants_name(meet, view, a, b):
    assert meet(a, b, "north_america", view=view)


def test_a_name_that_others_are_translated_to_is_known(meet, view):
    assert meet("Schmidt", "Smith", "north_america", field="surname", view=view)


def test_an_unknown_name_is_its_own_standard_and_has_no_culture_id(keys):
    assert keys("Qwxyzzy", "france") == {"QWXYZZY"}
    assert keys("Qwxyzzy", "france", view="cultural") == set()
    assert len(keys("Qwxyzzy", view="universal") - keys("Qwxyzzo", view="universal")) == 1


def test_only_the_universal_view_does_without_a_region(keys):
    assert keys("Peggy", None) == keys("Peggy", None, view="cultural") == set()
    assert keys("Peggy", None, view="universal") == keys("Peggy", "italy", view="universal") != set()


def test_cultures_share_no_id(keys):
    assert keys("John", "oceania", view="cultural").isdisjoint(keys("John", "north_america", view="cultural"))


def test_stored_bucket_ids_stay_valid(keys):
    assert keys("William", view="universal") == {"221047787483139"}


@pytest.mark.parametrize("field", ["given", "surname"])
def test_no_terms_give_no_keys(view, field):
    keys = getattr(catalog.load(), view)(pl.DataFrame({"text": [None, ""], "region": "italy"}), field)
    assert keys.is_empty()
    assert keys.schema == dict.fromkeys(["text", "region", "key"], pl.String)


def test_a_wrong_region_or_field_is_named(keys):
    with pytest.raises(BynameError, match='"narnia" is not a region'):
        keys("John", "narnia")
    with pytest.raises(BynameError, match='"middle" is not a field'):
        catalog.load().forms("middle")


@pytest.fixture
def learned(tmp_path, monkeypatch):
    """The shipped catalog with three learned groups in place of its own."""
    groups = {
        "given": {"text": ["peggy", "pegqy", "qaa", "qaah"], "head": ["peggy", "peggy", "qaa", "qaa"]},
        "surname": {"text": ["mcqaaa", "mcqaah"], "head": ["mcqaaa", "mcqaaa"]},
    }
    monkeypatch.setattr(shipped, "groups", lambda field: pl.DataFrame(groups[field]))
    monkeypatch.setattr(shipped, "_groups_by_hash", shipped._groups_by_hash.__wrapped__)
    monkeypatch.setattr(shipped, "spellings", cache(shipped.spellings.__wrapped__))


def test_a_learned_spelling_has_its_standards_keys_in_every_region(learned, keys, view):
    assert keys("Pegqy", "italy", view=view) == keys("Peggy", "italy", view=view) != set()
    assert keys("Qaah", "asia", view=view) == keys("Qaa", "asia", view=view) != set()
    assert keys("McQaah", view=view, field="surname") >= keys("McQaaa", view=view, field="surname") != set()


def test_learned_spellings_are_in_the_table_but_not_among_the_forms(learned):
    assert catalog.load().table.filter(name="Pegqy")["source"].to_list() == ["learned"]
    assert "pegqy" not in catalog.load().forms("given")["text"]


def test_every_line_of_the_source_files_is_well_formed():
    languages = {code for _, codes in data.rows("regions.tsv") for code in codes.split()}
    kinds = {"spelling", "nickname", "abbreviation", "equivalent", "anglicized", "alias", ""}
    files = [path for path in shipped.FOLDER.glob("*/*.tsv") if path.parent.name != "rules"]
    assert {path.stem for path in files} == languages
    for path in files:
        for standard, field, sex, kind, _ in data.rows(str(path)):
            assert sex in {"given": ("M", "F", ""), "surname": ("",)}[field], (path.name, standard)
            assert kind in kinds, (path.name, standard)


@pytest.mark.parametrize(
    ("a", "b", "region"),
    [("Wilhelm", "William", "germany"), ("Giuseppe", "Joe", "italy"), ("Jean", "John", "france")],
)
def test_a_join_through_a_hub_has_its_reason(a, b, region):
    joined, reason = catalog.why(a, b, field="given", region=region)["joined", "reason"].row(0)
    assert joined and f"{a} is the equivalent of" in reason
