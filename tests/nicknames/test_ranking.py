import subprocess
import sys
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from byname import catalog
from byname.errors import BynameError
from byname.names.normalize import fold
from byname.nicknames import LANGUAGES, full_forms, nickname_pairs, nicknames_of, shipped_model

# Driscoll and Yarowsky's Tables 1, 3, 5 and 6, nickname first.
PAPER = pl.read_csv(Path(__file__).with_name("paper_pairs.tsv"), separator="\t").rows()


def best(nickname, **options):
    return full_forms(nickname, **options)["full_form"].to_list()


@pytest.mark.parametrize(("language", "nickname", "full_form"), PAPER)
def test_the_papers_pairs_are_in_the_top_ten(language, nickname, full_form):
    assert fold(full_form) in map(fold, best(nickname, language=language))


@pytest.mark.parametrize(
    ("language", "nickname", "full_form"),
    [
        ("en", "Thaddykins", "Thaddeus"),
        ("ru", "Аверьянушка", "Аверьян"),
        ("fr", "Hippolytou", "Hippolyte"),
        ("it", "Tancreduccio", "Tancredi"),
        ("es", "Evaristito", "Evaristo"),
        ("pt", "Anselminho", "Anselmo"),
        ("de", "Gerlindchen", "Gerlinde"),
        ("nl", "Rogiertje", "Rogier"),
        ("pl", "Gerwazek", "Gerwazy"),
        ("cs", "Kajetánek", "Kajetán"),
    ],
)
def test_a_nickname_that_no_list_holds_finds_its_name(language, nickname, full_form):
    assert fold(nickname) not in shipped_model(language).components.pairs["nickname"]
    assert best(nickname, language=language)[0] == full_form


def test_a_base_that_no_list_holds_is_coined_in_the_questions_own_letters():
    coined = full_forms("Zoraidita", language="es").row(0, named=True)
    assert (coined["full_form"], coined["listed"]) == ("Zoraida", "coined")
    assert "Гульнара" in best("Гульнарочка", language="ru")


def test_rare_spellings_do_not_crowd_out_other_names():
    found = dict(full_forms("Tjarkje", language="nl", top=None)["full_form", "probability"].iter_rows())
    assert found["Katharina"] < found["Catharina"] / 10


def test_the_command_shows_each_components_evidence(run):
    first = run("nickname", "Lizzie").rows[0]
    assert list(first)[:3] == ["nickname", "full_form", "probability"]
    assert (first["full_form"], first["listed"], first["truncation"]) == ("Elizabeth", "catalog", "4")
    assert "->" in first["morphology"]
    assert first["like"] == "Lizzy"
    assert 0 < float(first["prior"]) < 0.01


def test_probabilities_descend_and_sum_to_at_most_one():
    probabilities = full_forms("Al", top=None)["probability"]
    assert probabilities.is_sorted(descending=True)
    assert 0.99 < probabilities.sum() <= 1 + 1e-5


def test_without_the_catalog_no_list_speaks(run):
    assert run("nickname", "Daisy").rows[0]["full_form"] == "Margaret"
    rows = run("nickname", "Daisy", "--no-catalog").rows
    assert {row["listed"] for row in rows} == {""}
    assert rows[0]["full_form"] != "Margaret"


def test_a_nickname_belongs_to_the_names_other_spellings():
    found = full_forms("Peggy").filter(full_form="Margret")
    assert found["listed"].item() == "as Margaret"
    assert best("Debbie")[:2] == ["Deborah", "Debra"]


def test_sex_and_birth_year_change_the_order():
    assert best("Pat", sex="M")[0] == "Patrick"
    assert best("Sam", sex="f", born=1995)[0] == "Samantha"
    assert best("Jenny", born=1980)[0] == "Jennifer" != best("Jenny", born=1880)[0]


def test_jamie_is_not_ben():
    assert not {"Ben", "Benjamin"} & set(best("Jamie", top=1))
    assert "Ben" not in best("Jamie")


def test_the_users_joins_and_splits_win():
    catalog.split("Polly", "Mary", field="given")
    catalog.join("Zuzu", "Philomena", field="given")
    assert "Mary" not in best("Polly", top=None)
    assert "Polly" not in nicknames_of("Mary", top=None)["nickname"]
    assert best("Zuzu")[0] == "Philomena"


def test_the_answer_is_in_the_script_of_the_question():
    assert best("Ваня", language="ru")[0] == "Иван"
    assert best("Vanya", language="ru")[0] == "Ivan"
    assert best("Wojtek", language="pl")[0] == "Wojciech"


def test_queries_are_echoed_and_those_without_an_answer_keep_a_row():
    found = full_forms(["PEGGY ", None, "", "123", "x" * 500, "PEGGY "], top=1)
    assert found["nickname"].to_list() == ["PEGGY ", None, "", "123", "x" * 500, "PEGGY "]
    assert found["full_form"].to_list() == ["Margaret", None, None, None, None, "Margaret"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_odd_names_give_a_table(language):
    odd = ["A", "Zzz", "Aeiou", "李", "Mary Ann", "O'", "q" * 24]
    assert set(full_forms(odd, language=language, top=1)["nickname"]) == set(odd)


def test_pandas_gets_pandas():
    assert full_forms(pd.Series(["Bob"]), top=1).iloc[0]["full_form"] == "Robert"


def test_from_a_full_form_to_its_nicknames(run):
    found = [row["nickname"] for row in run("nickname", "Margaret", "--reverse").rows]
    assert {"Peggy", "Maggie"} <= set(found)
    assert "Mary" not in found


def test_nicknames_are_coined_for_a_name_that_no_list_holds():
    assert "Zeph" in nicknames_of("Zephyrinus")["nickname"]
    assert set(nicknames_of(["A", "Zzz", None])["full_form"]) == {"A", "Zzz", None}


def test_pairs_in_bulk_agree_with_single_answers():
    pairs = nickname_pairs(pl.Series(["thaddykins", "bob", None]), floor=0.1)
    single = full_forms("Bob", catalog=False, sex="M").filter(full_form="Robert")["link"].item()
    assert pairs.filter(nickname="bob", full_form="robert")["probability"].item() == pytest.approx(single)
    assert pairs["probability"].min() >= 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "No name was given"),
        (("Bob", "--language", "xx"), 'no nickname model for "xx"'),
        (("Bob", "--sex", "x"), "Use M or F"),
        (("Bob", "--reverse", "--born", 1900), "--born tells full forms apart"),
        (("Bob", "--method", "substring", "--sex", "M"), "knows nothing of"),
        (("Bob", "--method", "extraction"), "needs text to read"),
        (("Bob", "--seeds", "seeds.csv"), "needs text to read"),
        (("Bob", "--rules"), "Give it no name"),
        (("Bob", "--model", "missing.json.gz"), "no such file"),
    ],
)
def test_a_bad_request_gets_one_sentence(run, arguments, message):
    assert message in run("nickname", *arguments, ok=False).stderr


def test_asking_for_no_answers_is_refused():
    with pytest.raises(BynameError, match="at least 1"):
        full_forms("Bob", top=0)


def test_a_look_up_loads_nothing_heavy_and_nothing_of_the_network():
    code = (
        "import sys; from byname.cli import cli; cli(['nickname', 'Peggy'], standalone_mode=False);"
        "print(sorted({'numba', 'sklearn', 'scipy', 'urllib3', 'warcio'} & set(sys.modules)))"
    )
    lines = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.splitlines()
    assert lines[1].startswith("Peggy,Margaret")
    assert lines[-1] == "[]"


def test_a_terminal_shows_the_evidence_in_words(screen):
    assert "catalog; truncation 4; " in screen("nickname", "Lizzie", "--top", "1")


def test_a_foreign_name_goes_by_the_nicknames_of_its_english_equivalent():
    found = full_forms("Frankie", top=20)
    assert found.filter(full_form="Francisco")["listed"].to_list() == ["translated"]


def test_a_nickname_that_the_language_does_not_list_is_borrowed():
    found = full_forms("Lola", language="fr").row(by_predicate=pl.col("full_form") == "Dolores", named=True)
    assert (found["listed"], found["link"] > 0.4) == ("other language", True)
