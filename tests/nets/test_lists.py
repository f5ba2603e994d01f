import pytest

import byname


def kinds(name, field="surname", **options):
    return dict(byname.variants(name, field=field, **options).select("variant", "kind").rows())


@pytest.mark.parametrize(
    ("name", "other"),
    [("Kowalski", "Kowalska"), ("Kowalska", "Kowalski"), ("Novák", "Nováková"), ("Novak", "Nováková"),
     ("Svoboda", "Svobodová"), ("Černý", "Černá"), ("Иванов", "Ivanova"), ("Przybyszewski", "Przybyszewska")],
)  # fmt: skip
def test_a_surname_lists_its_form_for_the_other_sex(name, other):
    assert kinds(name)[other] == "inflection"


def test_a_region_brings_its_own_endings_and_no_other_does():
    assert "Vomáčková" in kinds("Vomáčka", region="czechoslovakia")
    assert not [name for name in kinds("Smith") if name.startswith("Smitho")]


@pytest.mark.parametrize(
    ("name", "field", "other"),
    [("Kowalski", "surname", "Kawasaki"), ("Rossi", "surname", "Rose"), ("Иван", "given", "Sullivan"),
     ("Maria", "given", "Mario"), ("Gregoria", "given", "Gregorio"),
     ("John", "given", "Johnson"), ("כהן", "surname", "Khhn")],
)  # fmt: skip
def test_other_names_that_look_alike_are_left_out(name, field, other):
    assert other not in kinds(name, field, top=200)


def test_the_full_list_keeps_what_clerks_confuse():
    assert "Kawasaki" in kinds("Kowalski", top=None)


def test_only_a_contraction_is_an_abbreviation():
    assert "abbreviation" not in kinds("John", "given", among=["Johnson", "Johnathan"], top=None).values()
    assert "abbreviation" not in kinds("Schmidt", among=["Schmidtberger"], top=None).values()
    assert kinds("Richardson", among=["Richson"]) == {"Richson": "abbreviation"}


def test_only_a_transliteration_is_of_the_kind_script():
    found = kinds("Иван", "given", among=["Ivan", "Iwan", "Van", "Evan", "Sullivan"], top=None)
    assert {name for name, kind in found.items() if kind == "script"} == {"Ivan", "Iwan"}


def test_a_mans_name_is_no_variant_of_a_womans():
    result = byname.compare("Maria", "Mario", field="given").row(0, named=True)
    assert result["probability"] < 0.5
    assert result["kind"] != "nickname"


@pytest.mark.parametrize(
    ("name", "shown"),
    [("Obrian", "O'Brien"), ("O'Brien", "O'Bryan"), ("Vanburen", "Van Buren"), ("Macdonald", "McDonald")],
)
def test_variants_are_shown_as_people_write_them(name, shown):
    assert shown in kinds(name)


def test_a_russian_surname_lists_its_own_letters_and_its_womans_form():
    assert kinds("Лебедев") == {"Lebedev": "script", "Lebedeva": "inflection"}
    assert kinds("Smirnov")["Smirnova"] == "inflection"


def test_another_spelling_of_an_ending_is_no_inflection():
    found = kinds("Andersson", region="sweden")
    assert (found["Andersen"], found["Andersdotter"]) == ("spelling", "inflection")


@pytest.mark.parametrize(
    ("name", "spelling", "other"),
    [("Wagner", "Wagener", "Wager"), ("Dekker", "Decker", "Ekker"), ("Müller", "Moeller", "Maller")],
)
def test_a_surname_that_sounds_otherwise_is_left_out(name, spelling, other):
    assert {spelling, other} & set(kinds(name)) == {spelling}


def test_a_region_puts_its_own_forms_first():
    assert "Anička" not in kinds("Anna", "given", region="germany")
    assert "Anička" in kinds("Anna", "given", region="czechoslovakia")
    assert "Anička" in kinds("Anna", "given", region="germany", top=None)


def test_in_france_jean_is_a_man():
    found = kinds("Jean", "given", region="france")
    assert {"John", "Jane", "Jeanne"} & set(found) == {"John"}


def test_a_misspelled_nickname_lists_its_full_form():
    assert kinds("Bessey", "given")["Elizabeth"] == "nickname"


def test_a_translation_keeps_its_kind_across_scripts():
    found = kinds("Екатерина", "given")
    assert (found["Ekaterina"], found["Catherine"]) == ("script", "translation")


def test_a_list_is_the_same_alone_and_among_many():
    names = ["Schäfer", "Lefebvre", "Svoboda", *(f"Qz{letter}x" for letter in "abcdefghijklmnopqrstuvwxyz")]
    together = byname.variants(names, field="surname")
    for name in names[:3]:
        assert list(kinds(name)) == together.filter(name=name)["variant"].to_list()
    assert "Shepherd" in kinds("Schäfer")


def test_a_process_that_has_prepared_all_known_names_lists_the_same(monkeypatch):
    lists = []
    for after in (1_000_000, 0):
        monkeypatch.setattr("byname.nets.known.LISTS_FOR_ALL", after)
        lists.append(byname.variants(["Margaret", "Wm", "Jozef"], field="given"))
    assert lists[0]["name"].n_unique() == 3
    assert lists[0].equals(lists[1])
