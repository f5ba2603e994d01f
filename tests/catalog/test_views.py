import polars as pl
import pytest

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


def test_a_learned_spelling_has_its_standards_keys_in_every_region():
    for field in shipped.FIELDS:
        learned = catalog.load().table.filter(source="learned", kind="spelling", field=field)
        if learned.is_empty():
            pytest.skip("no learned spellings are shipped")
        assert "learned" not in catalog.load().forms(field)["source"]
        pairs = learned.sample(300, seed=1).select(pl.col("name", "standard").str.to_lowercase())
        terms = (
            pl.concat([pairs["name"], pairs["standard"]])
            .to_frame("text")
            .with_columns(region=pl.lit("italy"))
        )
        keys = catalog.load().regional(terms, field)
        met = pairs.join(keys, left_on="name", right_on="text").join(
            keys, left_on=["standard", "key"], right_on=["text", "key"]
        )
        assert met.select("name", "standard").n_unique() == pairs.n_unique()


def test_every_line_of_the_source_files_is_well_formed():
    languages = {code for _, codes in data.rows("regions.tsv") for code in codes.split()}
    kinds = {"spelling", "nickname", "abbreviation", "equivalent", "anglicized", ""}
    files = [path for path in shipped.FOLDER.glob("*/*.tsv") if path.parent.name != "rules"]
    assert {path.stem for path in files} == languages
    for path in files:
        for standard, field, sex, kind, _ in data.rows(str(path)):
            assert sex in {"given": ("M", "F", ""), "surname": ("",)}[field], (path.name, standard)
            assert kind in kinds, (path.name, standard)
