import polars as pl
import pytest

from byname import catalog
from byname.records import read


def test_why_names_the_entries_that_join_two_names(run):
    regional, universal, _ = run("catalog", "why", "Peggy", "Margaretae").rows
    assert (regional["joined"], regional["standard"], universal["joined"]) == ("true", "MARGARET", "true")
    assert "Peggy is a nickname of Margaret (en)" in regional["reason"]
    assert "Margaretae is a Latin case of" in regional["reason"]


def test_why_asks_the_learned_model_about_unlisted_spellings(run):
    rows = run("catalog", "why", "Thistlethwaite", "Thistlethwayte", "--field", "surname").rows
    assert (rows[-1]["method"], rows[-1]["joined"]) == ("learned", "true")


def test_a_suggestion_needs_no_model(census):
    listed = catalog.uncatalogued(read(census), field="given")
    assert listed.select("name", "standard").rows() == [("Margaretth", "Margaret"), ("Xyzzy", None)]


def test_why_follows_rules_and_hubs():
    assert "by rule (pl)" in catalog.why("Kowalska", "Kowalski", region="poland")["reason"][0]
    assert (
        "Giuseppe is the equivalent of Joseph"
        in catalog.why("Giuseppe", "Sepp", region="germany")["reason"][0]
    )


def test_why_says_what_keeps_two_names_apart():
    reason = catalog.why("William", "Qaa", field="given")["reason"][0]
    assert reason == "William stands under WILLIAM; Qaa is not in the catalog"


def test_join_and_split_change_the_answer(run, own_catalog):
    run("catalog", "join", "Mgtt", "Mgrtt", "Margaret")
    run("catalog", "split", "Peggy", "Margaret")
    assert (
        run("catalog", "why", "Mgrtt", "Margaret").rows[0]["reason"] == "your catalog joins Mgrtt to Margaret"
    )
    assert {row["joined"] for row in run("catalog", "why", "Peggy", "Margaret").rows} == {"false"}
    assert "Nothing new" in run("catalog", "split", "Peggy", "Margaret").stderr
    assert run("catalog", "path").stdout.strip() == str(own_catalog)


def test_join_asks_for_the_field_of_unknown_names(run):
    assert "--field" in run("catalog", "join", "Qaa", "Qbb", ok=False).stderr


@pytest.fixture
def census(tmp_path):
    path = tmp_path / "census.csv"
    path.write_text("given,surname\nMargaretth,Qvåxle\nJohn Q.,Qvåxle\nXyzzy,Schmidt\n", encoding="utf-8")
    return path


def test_uncatalogued_names_are_reviewed_and_taken_back(run, census, tmp_path, meet):
    review = tmp_path / "review.csv"
    run("catalog", "uncatalogued", census, "-o", review)
    listed = pl.read_csv(review)
    assert listed.select("name", "count").rows() == [("Qvåxle", 2), ("Margaretth", 1), ("Xyzzy", 1)]
    assert "no row is accepted" in run("catalog", "accept", review, ok=False).stderr

    listed.with_columns(accept=pl.Series(["yes", "x", None])).write_csv(review)
    run("catalog", "accept", review)
    assert meet("Margaretth", "Margaret")
    assert [row["name"] for row in run("catalog", "uncatalogued", census).rows] == ["Xyzzy"]


def test_accepting_everything_spares_the_refused(run, tmp_path):
    review = tmp_path / "review.csv"
    review.write_text("name,field,standard,accept\nQaa,given,Peter,\nQbb,given,Paul,no\nQcc,given,,\n")
    run("catalog", "accept", review, "--all")
    assert catalog.load().own("given")["name"].to_list() == ["Qaa"]
    review.write_text("name,field,standard,accept\nQdd,given,Peter,yes\nQee,given,Paul,maybe\n")
    assert "line 3" in run("catalog", "accept", review, ok=False).stderr


@pytest.mark.parametrize(
    "text",
    [
        "Qaa\tQzz\t4\t9\nQbb\tQzz\t5\t9\n",
        "# mine, all mine\nQaa;Qzz\r\nQbb;Qzz\r\n",
        "Standard,Variant\nQzz,Qaa\nQzz,Qbb\n",
        "Qzz, Qaa, Qbb\n",
        "Qzz Qaa  Qbb\n",
    ],
)
def test_pairs_and_groups_are_imported(run, tmp_path, keys, text):
    (tmp_path / "list.txt").write_bytes(text.encode())
    run("catalog", "import", tmp_path / "list.txt", "--field", "surname")
    assert keys("Qaa", field="surname") == keys("Qbb", field="surname") == {"QZZ"}


def test_a_malformed_import_names_its_line_and_adds_nothing(run, tmp_path, own_catalog):
    (tmp_path / "list.csv").write_text("Qaa,Qzz\n\n# a note\nQbb\n")
    assert "line 4" in run("catalog", "import", tmp_path / "list.csv", "--field", "given", ok=False).stderr
    assert not own_catalog.exists()


def test_a_real_regional_catalog_is_imported(run, shared_data):
    source = shared_data / "finnish_catalog" / "normalized_first_names.tsv"
    run("catalog", "import", source, "--field", "given", "--region", "finland")
    pairs = catalog.load().joined("given")
    keys = catalog.load().regional(pairs.select(text="a", region=pl.lit("finland")), "given")
    met = pairs.join(keys, left_on="a", right_on="text").join(
        keys, left_on=["b", "key"], right_on=["text", "key"]
    )
    assert met.select("a", "b").n_unique() == len(pairs) > 5000


@pytest.mark.parametrize(("name", "reader"), [("all.csv", pl.read_csv), ("all.parquet", pl.read_parquet)])
def test_an_exported_table_holds_the_users_entries_and_is_imported_again(
    run, tmp_path, own_catalog, name, reader
):
    catalog.join("Qvåxle", "Qzz", field="given")
    run("catalog", "export", "--field", "given", "--region", "norway", "-o", tmp_path / name)
    table = reader(tmp_path / name)
    assert table.columns[:7] == ["name", "standard", "field", "kind", "region", "sex", "source"]
    assert "no" in table["language"]
    assert "pl" not in table["language"]
    assert "--force" in run("catalog", "export", "-o", tmp_path / name, ok=False).stderr
    own_catalog.unlink()
    run("catalog", "import", tmp_path / name)
    assert catalog.changes()["name", "standard"].rows() == [("Qvåxle", "Qzz")]


def test_of_an_exported_table_only_the_edited_rows_become_the_users(tmp_path):
    rows = catalog.entries(field="given").filter(name="Peggy", language="en")
    pl.concat([rows, rows.with_columns(standard=pl.lit("Petronella"))]).write_csv(tmp_path / "edited.csv")
    assert catalog.import_list(tmp_path / "edited.csv") == 1
    assert catalog.changes()["name", "standard"].rows() == [("Peggy", "Petronella")]


def test_synonyms_keep_non_transitive_variants_apart(run, tmp_path):
    catalog.split("Polly", "Mary", field="given")
    run("catalog", "export", "-o", tmp_path / "synonyms.txt")
    lines = (tmp_path / "synonyms.txt").read_text(encoding="utf-8").splitlines()[1:]
    finds = {left: right.split(", ") for left, right in (line.split(" => ") for line in lines)}
    assert {"albert", "herbert"} <= set(finds["bert"])
    assert "bert" in finds["albert"]
    assert "herbert" not in finds["albert"]
    assert "polly" not in finds["mary"]
    assert "иван" in finds["john"]
    assert all(name in found and len(found) < 1024 for name, found in finds.items())


@pytest.mark.parametrize(
    "text",
    [
        "nickname,name\nMgtt,Margaret\n",
        "Given name;Nick Name\nMargaret;Mgtt\n",
        "sep=;\nAunt Ann's list\nVariant;Full form\nMgtt;Margaret\n",
    ],
)
def test_a_header_says_which_name_is_the_standard(run, tmp_path, text):
    (tmp_path / "list.csv").write_text(text)
    run("catalog", "import", tmp_path / "list.csv", "--field", "given")
    assert catalog.load().own("given").select("text", "head").rows() == [("mgtt", "margaret")]


@pytest.mark.parametrize(
    "text", ["given,surname\nAnn,Hale\n", "id,name,age\nc1,Ann,3\n", "nickname,name\n", f"{'a' * 2000},Ann\n"]
)
def test_what_is_no_list_of_forms_is_not_imported(run, tmp_path, own_catalog, text):
    (tmp_path / "list.csv").write_text(text)
    run("catalog", "import", tmp_path / "list.csv", "--field", "given", ok=False)
    assert not own_catalog.exists()
