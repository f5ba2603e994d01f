import pandas as pd
import polars as pl
import pytest

import byname
from byname.training.parishes import simulate

TWO_ANNS = {
    "baptisms.csv": """id,baptism_date,given,surname,father_given,mother_given
b1,1790-03-14,Ann,Thirlwell,Thomas,Mary
b2,1790-03-14,Ann,Thirlwell,Henry,Alice
b3,1791-05-01,John,Pettit,Richard,Jane
""",
    "burials.csv": "id,burial_date,given,surname,age\nd1,1792-06-03,Ann,Thirlwell,2\n",
}


@pytest.fixture(scope="module")
def found(parish_files):
    return byname.find_families(parish_files)


def written(folder, tables):
    for name, text in tables.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in tables]


def test_the_example_parish_is_put_together(found, parish_truth):
    assert byname.score_people(found.mentions(), parish_truth)["f1"].min() > 0.95
    assert not found.faults()["impossible"].any()


def test_the_command_and_the_library_agree_in_any_order_of_files(run, found, parish_files):
    done = run("reconstitute", *reversed(parish_files), "--explain", "--keep", "age")
    assert list(done.rows[0])[:7] == ["source", "id", "role", "person_id", "probability", "event", "year"]
    assert {tuple(row.values())[:4] for row in done.rows} == set(found.mentions()[:, :4].rows())
    (burial,) = (row for row in done.rows if row["id"] == "d7")
    assert burial["age"] == "66" and "thomas" in burial["why"]
    assert "mentions in 56 entries" in done.stderr and "Infant deaths" in done.stderr


def test_frames_are_answered_in_their_library(found, parish_files):
    mentions = byname.reconstitute([pd.read_csv(file) for file in parish_files])
    assert isinstance(mentions, pd.DataFrame)
    assert mentions["person_id"].tolist() == found.mentions()["person_id"].to_list()


def test_so_is_every_table_of_a_run(found, parish_files, tmp_path):
    run = byname.find_families([pd.read_csv(file) for file in parish_files])
    for table in ("mentions", "people", "families", "households", "near_misses", "faults"):
        assert isinstance(getattr(run, table)(), pd.DataFrame), table
    assert run.people()["name"].tolist() == found.people()["name"].to_list()
    run.write_report(tmp_path / "report.html")
    assert "Family reconstitution" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_mention_is_explained_term_by_term(found):
    terms = found.explain("burials.csv", "d1")
    assert (
        terms.columns == ["comparison", "agreement", "left", "right", "weight"] and terms["weight"].sum() > 0
    )
    with pytest.raises(byname.BynameError, match='the bride of "d1"'):
        found.explain("burials.csv", "d1", "bride")


@pytest.mark.parametrize("view", ["people", "families", "households"])
def test_a_saved_table_of_mentions_gives_every_other_result(run, found, parish_files, tmp_path, view):
    byname.write_table(found.mentions(), tmp_path / "mentions.csv")
    rows = run("reconstitute", *parish_files, "--from", tmp_path / "mentions.csv", f"--{view}").rows
    assert [next(iter(row.values())) for row in rows] == getattr(found, view)().to_series().to_list()


def test_one_run_writes_a_tree_a_report_and_a_model_that_can_be_used_again(
    run, found, parish_files, tmp_path
):
    tree, report, model = (tmp_path / name for name in ("parish.GED", "report.html", "model.json"))
    run("reconstitute", *parish_files, "-o", tree, "--report", report, "--save-model", model)
    assert len(byname.read(tree)) == found.summary.people and "<svg" in report.read_text(encoding="utf-8")
    assert byname.reconstitute(parish_files, model=model)["person_id"].equals(found.mentions()["person_id"])
    assert "exists already" in run("reconstitute", *parish_files, "-o", tree, ok=False).stderr


def test_a_tree_joins_the_registers(found, parish_files, tmp_path):
    found.write_gedcom(tmp_path / "tree.ged")
    both = byname.reconstitute([tmp_path / "tree.ged", parish_files[0]])
    in_tree = both.filter(event="tree").select("person_id", was="id")
    children = both.filter(event="baptism", role="self").join(
        in_tree, on="person_id", how="left", maintain_order="left"
    )
    before = found.mentions().filter(event="baptism", role="self")
    assert children["was"].str.strip_chars("@").to_list() == before["person_id"].to_list()


def test_a_decision_is_followed(run, parish_files, tmp_path):
    byname.decide(tmp_path / "verdicts.csv", ("baptisms.csv", "b2"), ("burials.csv", "d1"), "different")
    rows = run("reconstitute", *parish_files, "--decisions", tmp_path / "verdicts.csv").rows
    assert len({row["person_id"] for row in rows if row["id"] in ("b2", "d1") and row["role"] == "self"}) == 2


def test_a_higher_precision_joins_fewer(found, parish_files):
    assert byname.find_families(parish_files, precision=0.9999).summary.people > found.summary.people


def test_equally_good_answers_are_listed_and_not_guessed(run, tmp_path):
    files = written(tmp_path, TWO_ANNS)
    done = run("reconstitute", *files)
    own = {row["id"]: row for row in done.rows if row["role"] == "self"}
    assert own["d1"]["mentions"] == "1" and "--near-misses" in done.stderr
    assert own["d1"]["tied_with"].split() == sorted(own[entry]["person_id"] for entry in ("b1", "b2"))
    ties = [row for row in run("reconstitute", *files, "--near-misses").rows if row["status"] == "tied"]
    assert sorted(sorted((row["left_id"], row["right_id"])) for row in ties) == [["b1", "d1"], ["b2", "d1"]]


def test_one_entry_alone_gives_every_result(tmp_path):
    found = byname.find_families(written(tmp_path, {"burials.csv": TWO_ANNS["burials.csv"]}))
    found.write_gedcom(tmp_path / "tree.ged")
    found.write_report(tmp_path / "report.html")
    sizes = [
        table.height for table in (found.people(), found.families(), found.near_misses(), found.faults())
    ]
    assert sizes == [1, 0, 0, 0] and found.mentions(explain=True)["why"][0].startswith("no other")
    assert "names no relatives" in str(found.summary)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("given,surname,father_given\nAnn,Hale,Tom\n", [], "no entry has a date"),
        ("given,surname\nAnn,Hale\n", [], "names no relatives either"),
        ("given,surname,birth_year\nAnn,Hale,1800\n", [], "no roles to make families from"),
        (TWO_ANNS["baptisms.csv"], ["--households"], "No file is a census"),
        (TWO_ANNS["baptisms.csv"], ["--people", "--families"], "two results"),
        (TWO_ANNS["baptisms.csv"], ["--people", "--explain"], "adds to the table of mentions"),
        (TWO_ANNS["baptisms.csv"], ["-o", "tree.pdf"], "Use .ged"),
        (TWO_ANNS["baptisms.csv"], ["--from", "entries.csv", "--precision", "0.9"], "--from links nothing"),
    ],
)
def test_what_is_missing_or_wrong_is_said(run, tmp_path, monkeypatch, text, options, message):
    monkeypatch.chdir(tmp_path)
    assert (
        message in run("reconstitute", *written(tmp_path, {"entries.csv": text}), *options, ok=False).stderr
    )


@pytest.mark.parametrize(("custom", "least"), [("english", 0.7), ("dutch", 0.9), ("nordic", 0.7)])
def test_a_simulated_parish_has_no_impossible_life(tmp_path, custom, least):
    made = simulate(custom, seed=77, size=150, years=60, censuses=[1790])
    found = byname.find_families(made.write(tmp_path))
    assert found.faults().filter(pl.col("impossible")).rows() == []
    assert byname.score_people(found.mentions(), made.truth)["f1"][0] > least


def test_unlinked_adds_those_who_are_in_no_family(run, tmp_path):
    burials = "id,burial_date,given,surname,age\nd1,1792-06-03,Obadiah,Quill,70\n"
    files = written(tmp_path, TWO_ANNS | {"burials.csv": burials})
    rows = run("reconstitute", *files, "--families", "--unlinked").rows
    assert [(row["name"], row["children"]) for row in rows] == [*[("", "1")] * 3, ("Obadiah Quill", "")]
