import polars as pl
import pytest

import byname
from byname import catalog


def keys(names, field="surname"):
    return [set(cell.split()) for cell in byname.keys(names, "regional", field=field)]


def meet(a, b, field="surname"):
    return bool(set.intersection(*keys([a, b], field)))


@pytest.mark.parametrize(
    ("a", "b", "field"),
    [("Weddel", "Weddle", "surname"), ("Whitaker", "Whittacre", "surname"), ("Hutchinsson", "Hutchinson", "surname"),
     ("Ebenezzer", "Ebenezer", "given"), ("Zachariahh", "Zechariah", "given")],
)  # fmt: skip
def test_spellings_share_a_standard_whether_listed_or_not(a, b, field):
    assert meet(a, b, field)


@pytest.mark.parametrize(
    ("a", "b", "field"),
    [("Williams", "Wilson", "surname"), ("Smith", "Snead", "surname"), ("John", "Johnson", "given"),
     ("Julia", "Julio", "given"), ("Edward", "Edwin", "given")],
)  # fmt: skip
def test_other_names_do_not(a, b, field):
    assert not meet(a, b, field)


@pytest.mark.parametrize(
    "pair",
    ["Hale Hall", "Barker Parker", "Morton Norton", "Cain Chen", "Ball Bell", "Rose Ross", "Brunty Brunet"],
)
def test_surnames_that_sound_unlike_are_two_however_alike_they_look(pair):
    assert not meet(*pair.split())


@pytest.mark.parametrize("pair", ["Smith Smyth", "Brown Browne", "Davis Davies", "Rogers Rodgers"])
def test_the_commonest_surnames_keep_their_variants(pair):
    assert meet(*pair.split())


def test_a_well_known_surname_is_its_own_first_key():
    names = ["Hale", "Speake", "Clark", "Young", "Cook", "Cooper", "Lee", "Barrett", "Schmidt", "Johnson"]
    assert [cell.split()[0].title() for cell in byname.keys(names, "regional", field="surname")] == names


def test_a_name_like_no_other_is_its_own_standard():
    assert keys(["Qxzzyqv"]) == [{"QXZZYQV"}]


def test_a_guess_does_not_depend_on_the_other_names(monkeypatch, tmp_path):
    names = [f"Hutchins{letter}on" for letter in "abcdefghijklmnopqrstuvwxyz"]
    together = keys(names)
    monkeypatch.setenv("BYNAME_CATALOG", str(tmp_path / "another.tsv"))
    assert keys(names[:3]) == together[:3]
    assert "HUTCHINSON" in together[0]


def test_why_names_a_guess_and_a_split_overrules_it(run):
    row = run("catalog", "why", "Hutchinsqon", "Hutchinson", "--field", "surname").rows[0]
    assert "Hutchinsqon is a spelling of Hutchinson (guessed)" in row["reason"]
    catalog.split("Hutchinsqon", "Hutchinson", field="surname")
    assert not meet("Hutchinsqon", "Hutchinson")


@pytest.fixture
def parish(tmp_path):
    surnames = ["Qwarnstrupp"] * 9 + ["Qwarnstrup", "Quarnstrupp", "Xylophagou"]
    pl.DataFrame({"given": "Ann", "surname": surnames}).write_csv(tmp_path / "parish.csv")
    return tmp_path / "parish.csv"


def test_one_step_fits_the_groups_to_a_collection_and_is_taken_back(run, parish):
    names = ["Qwarnstrup", "Quarnstrupp", "Xylophagou", "Weddel"]
    before, weight = keys(names), byname.compare(*names[:2], field="surname")["weight"]
    assert "4 surnames are in 2 groups" in run("catalog", "fit", parish).stderr
    assert keys(names) == [{"QWARNSTRUPP"}, {"QWARNSTRUPP"}, {"XYLOPHAGOU"}, before[-1]] != before
    assert byname.compare(*names[:2], field="surname")["weight"].equals(weight)
    assert "fitted" in run("catalog", "list").stderr
    assert catalog.entries().filter(name="Qwarnstrup")["source"].to_list() == ["fitted"]
    run("catalog", "undo", "--fit")
    assert keys(names) == before


def test_a_damaged_or_newer_file_of_groups_is_named(parish):
    for text, message in (
        ("hello", "catalog fit"),
        ("# byname spelling groups, format 9\n", "later release"),
    ):
        catalog.fitted_path().write_text(text)
        with pytest.raises(byname.BynameError, match=message):
            keys(["Smith"])
    byname.fit_catalog(parish)
    assert meet("Qwarnstrup", "Quarnstrupp")


def test_records_without_whole_names_fit_nothing():
    with pytest.raises(byname.BynameError, match="nothing to fit"):
        byname.fit_catalog(pl.DataFrame({"given": ["J."], "surname": ["Unknown"]}))


@pytest.mark.parametrize(
    ("name", "stranger"),
    [("McIntyre", "INTYRE"), ("McDonald", "DONALD"), ("Vanburen", "BOURNE"), ("McCarthy", "BRADY")],
)
def test_a_prefixed_surname_is_not_filed_under_a_stranger(name, stranger):
    assert stranger not in keys([name])[0]
    assert name.upper() in keys([name])[0]
