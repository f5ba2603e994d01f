import csv
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import byname
from byname import catalog
from byname.nets.prepared import stored
from byname.training.rebuild import prepared_arrays

with (Path(__file__).parent / "variants.tsv").open(encoding="utf-8") as file:
    CASES = [tuple(row.values()) for row in csv.DictReader(file, delimiter="\t")]
ALIKE = [case for case in CASES if case[3] != "different"]
UNLIKE = [case for case in CASES if case[3] == "different"]


def compared(a, b, field="given", **options):
    return byname.compare(a, b, field=field, **options).row(0, named=True)


def listed(name, field="given", **options):
    return byname.variants(name, field=field, **options)["variant"].to_list()


@pytest.mark.parametrize(("a", "b", "field", "kind"), ALIKE)
def test_each_kind_of_variation_weighs_more_than_chance(a, b, field, kind):
    assert compared(a, b, field)["weight"] > 1


def test_nearly_every_case_is_probable_and_named_by_its_kind():
    results = [(compared(a, b, field), kind) for a, b, field, kind in ALIKE]
    assert sum(result["probability"] > 0.5 for result, _ in results) >= 46
    assert sum(result["kind"] == kind for result, kind in results) >= 44


@pytest.mark.parametrize(("a", "b", "field", "kind"), UNLIKE)
def test_different_names_score_low(a, b, field, kind):
    result = compared(a, b, field)
    assert result["weight"] < 1
    assert result["probability"] < 0.5


@pytest.mark.parametrize(
    ("a", "b"),
    [("Margt", "Peggie"), ("Jarnes", "Jas"), ("Abbie", "Abbey"), ("Karl", "Carl"), ("Rachael", "Rachel"),
     ("Miguel", "Michael"), ("Rich:d", "Richard"), ("Eliz.th.", "Elizabeth"), ("Will'm.", "William"),
     ("Davidus", "David"), ("Elizabetham", "Elizabeth")],
)  # fmt: skip
def test_kinds_compose(a, b):
    assert compared(a, b)["weight"] > 1


def test_variants_do_not_chain():
    assert compared("Jamie", "Ben")["weight"] < 0
    assert "Mary" not in listed("John", top=None)


def test_a_rare_name_weighs_more_also_when_inexact():
    assert (
        compared("Zollicoffer", "Zollicofer", "surname")["weight"]
        > compared("Johnson", "Johnston", "surname")["weight"]
    )


def test_a_gendered_ending_is_possible_but_not_forced():
    assert (
        0
        < compared("Zielony", "Zielona", "surname")["weight"]
        < compared("Zielony", "Zielony", "surname")["weight"]
    )


@given(*[st.text("abcdeghilmnorst", min_size=2, max_size=12)] * 2, st.sampled_from(["given", "surname"]))
def test_the_order_of_two_names_does_not_matter(a, b, field):
    one, other = byname.compare([a, b], [b, a], field=field).select("probability", "weight").rows()
    assert one == pytest.approx(other, abs=1e-4)


def test_variants_come_by_falling_share_and_agree_with_compare():
    found = byname.variants("Margaret", field="given")
    assert found.columns == ["name", "variant", "share", "weight", "kind"]
    assert found["share"].is_sorted(descending=True)
    assert found["share"].sum() < 1
    assert {"Margt", "Peggy", "Maggie"} <= set(found["variant"])
    weights = byname.compare("Margaret", found["variant"], field="given")["weight"]
    assert weights.to_list() == pytest.approx(found["weight"].to_list(), abs=1.5)


def test_one_name_and_many_give_the_same_variants():
    many = byname.variants(
        ["Weddel", *(f"Bar{letter}es" for letter in "abcdefghijklmnopqrstuvw")], field="surname"
    )
    assert many.filter(name="Weddel")["variant"].to_list() == listed("Weddel", "surname")


def test_a_name_never_seen_has_variants_among_the_users_names():
    among = ["Przybyszewsky", "Smith", "Przybyszewska", "Brzybyszewski"]
    assert set(listed("Przybyszewski", "surname", among=among)) == set(among) - {"Smith"}


def test_unread_letters_reach_what_they_could_be():
    assert listed("T__ner", "surname", among=["Turner", "Tanner", "Taylor"]) in (
        ["Turner", "Tanner"],
        ["Tanner", "Turner"],
    )


def test_region_and_sex_shift_the_weights():
    def share(name, variant, **options):
        return (
            byname.variants(name, field="given", top=None, **options).filter(variant=variant)["share"].sum()
        )

    assert share("Alex", "Alexandra", sex="F") > 4 * share("Alex", "Alexandra", sex="M")
    assert (
        compared("Hein", "Hendrik", region="low_countries")["weight"]
        > compared("Hein", "Hendrik", region="germany")["weight"]
    )


def test_missing_names_give_missing_results():
    result = byname.compare(["", None, "Unknown", "Ann"], ["", float("nan"), "Unknown", None], field="given")
    assert result["weight"].null_count() == result["probability"].null_count() == 4
    assert byname.variants([None, "N.N."], field="given").is_empty()


def test_the_users_joins_and_splits_win():
    catalog.join("Quill", "Brunty", field="surname")
    catalog.split("McDonald", "MacDonald", field="surname")
    assert compared("Quill", "Brunty", "surname")["kind"] == "user"
    assert "Quill" in listed("Brunty", "surname")
    assert compared("MacDonald", "McDonald", "surname")["probability"] == 0
    assert "macdonald" not in map(str.lower, listed("McDonald", "surname"))


def test_pandas_in_gives_pandas_out():
    assert isinstance(byname.variants(pd.Series(["Peggy"]), field="given"), pd.DataFrame)


def test_the_command_lists_variants_among_a_list_or_records(run, tmp_path, examples):
    (tmp_path / "names.txt").write_text("Peggy\nMargaretha\nMartha Jane\nMárgit\n", encoding="utf-8")
    rows = run("variants", "Margaret", "--field", "given", "--among", tmp_path / "names.txt", "--all").rows
    assert {"Peggy", "Margaretha", "Márgit"} <= {row["variant"] for row in rows}
    rows = run("variants", "Barnes", "--field", "surname", "--among", examples / "census.csv").rows
    assert rows[0]["variant"] == "Barns"


def test_the_command_compares_pairs_in_their_order(run, tmp_path):
    (tmp_path / "pairs.csv").write_text("A;B\nPeggy;Margaret\nAnn;\nJohn;Mary\n")
    rows = run("compare", "--pairs", tmp_path / "pairs.csv", "--field", "given").rows
    assert [(row["a"], row["kind"]) for row in rows] == [
        ("Peggy", "nickname"),
        ("Ann", ""),
        ("John", "different"),
    ]
    assert "two names" in run("compare", "Ann", ok=False).stderr


def test_the_prepared_arrays_are_those_of_the_catalog():
    for group, arrays in prepared_arrays().items():
        ready = stored(group)
        assert ready, "Run: byname train shipped DATA --only prepared"
        for name, array in arrays.items():
            if array.dtype.kind == "f":
                np.testing.assert_allclose(ready[name], array, rtol=1e-4)
            else:
                np.testing.assert_array_equal(ready[name], array)


def test_a_very_long_name_is_refused():
    with pytest.raises(byname.BynameError, match="characters"):
        byname.variants(pl.Series(["a" * 1_000_000]), field="given")


@pytest.mark.parametrize("text", ["names.txt:Barns\nHale\n", "people.csv:given,surname\nAnn,Barns\n"])
def test_among_reads_a_file_that_is_named_as_text(tmp_path, text):
    name, content = text.split(":")
    (tmp_path / name).write_text(content)
    found = byname.variants("Barnes", field="surname", among=str(tmp_path / name))
    assert found["variant"].to_list() == ["Barns"]
    with pytest.raises(byname.BynameError, match="no such file"):
        byname.variants("Barnes", field="surname", among=f"absent-{name}")


def test_a_weight_does_not_depend_on_the_pairs_beside_it():
    names = [
        f"{start}{vowel}{end}" for start in "BHMW" for vowel in "aeiou" for end in ("rton", "lton", "rten")
    ]
    a, b = zip(*((x, y) for x in names for y in names), strict=True)
    together = byname.compare(list(a), list(b), field="surname")["weight"]
    for part in (slice(1, 2), slice(7, 40), slice(1001, 3000)):
        assert byname.compare(list(a[part]), list(b[part]), field="surname")["weight"].equals(together[part])


def test_compiled_weights_are_the_same(monkeypatch):
    random = np.random.default_rng(0)
    a = ["".join(random.choice(list("aehlmnrst"), size)) for size in random.integers(2, 30, 3000)]
    b = [name[: len(name) // 2] + "".join(random.choice(list("aeimnu"), 2)) + name[len(name) // 2 + cut :]
         for name, cut in zip(a, random.integers(0, 6, len(a)), strict=True)]  # fmt: skip
    # These are judged by ear.
    a, b = [*a, "Wojcik", "Szymanski", "Schwarz"], [*b, "Voychik", "Shimansky", "Szwarc"]
    weights = []
    for setting in ("never", "always"):
        monkeypatch.setenv("BYNAME_COMPILE", setting)
        weights.append(byname.compare(a, b, field="surname")["weight"])
    assert weights[0].n_unique() > 1000
    assert weights[0].equals(weights[1])


def test_names_in_batches_get_the_variants_that_they_get_together(monkeypatch):
    names = ["Smyth", "Müller", None, "Шварц", "Barns", "J", "Anderson"]
    among = ["Smith", "SMITH", "Mueller", "Schwartz", "Barnes", "Jones", "Andersen", "Miller"]
    together = byname.variants(names, field="surname", among=among)
    monkeypatch.setattr("byname.nets.pieces.BATCH", 2)
    assert together["name"].n_unique() == 6
    assert byname.variants(names, field="surname", among=among).equals(together)
