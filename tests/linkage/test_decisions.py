import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl
import pytest

import byname
from byname.files import DECISIONS
from byname.linkage.decisions import read_decisions


@pytest.fixture(autouse=True)
def folder(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "family"))


def linked(run, *files):
    return {
        (row["left_id"], row["right_id"])
        for row in run("link", *(files or ("baptisms.csv", "census.csv"))).rows
    }


def test_later_runs_honour_the_file_beside_the_records_and_leave_it_alone(run):
    byname.decide(DECISIONS, ("baptisms.csv", "b1"), ("census.csv", "c3"), "different")
    byname.decide(DECISIONS, ("census.csv", "c17"), ("baptisms.csv", "b13"), "same")
    before, links = Path(DECISIONS).read_bytes(), linked(run)
    assert ("b1", "c3") not in links
    assert ("b13", "c17") in links
    assert linked(run, Path("census.csv").resolve(), "baptisms.csv") == {pair[::-1] for pair in links}
    assert Path(DECISIONS).read_bytes() == before


def test_the_last_decision_holds_and_can_be_undone(run):
    for decision, expected in (("different", False), ("undecided", True)):
        byname.decide(DECISIONS, ("baptisms.csv", "b1"), ("census.csv", "c3"), decision)
        assert (("b1", "c3") in linked(run)) == expected
    assert len(read_decisions(DECISIONS)) == 2


def test_not_the_same_lasts_in_clusters_too():
    byname.decide("mine.csv", ("tree.ged", "I3"), ("tree.ged", "I9"), "not the same")
    byname.decide("mine.csv", ("tree.ged", "I4"), ("census.csv", "c18"), "same")
    cluster = dict(
        byname.dedupe(["tree.ged", "census.csv"], decisions="mine.csv").select("id", "cluster_id").rows()
    )
    assert cluster["I3"] != cluster["I9"]
    assert cluster["I4"] == cluster["c18"]


def test_a_decision_is_not_applied_to_whoever_has_the_id_now():
    byname.decide("mine.csv", ("baptisms.csv", "b1", "Someone Else"), ("census.csv", "c3"), "different")
    found = byname.find_links("baptisms.csv", "census.csv", decisions="mine.csv")
    assert "b1" in found.links()["left_id"]
    assert "other names" in str(found.summary)


def test_decisions_on_other_files_are_passed_over(run):
    byname.decide(DECISIONS, ("other.csv", "b1"), ("census.csv", "c3"), "different")
    assert ("b1", "c3") in linked(run)


def test_known_pairs_are_linked():
    known = pl.DataFrame({"left_id": ["b12"], "right_id": ["c18"]})
    assert ("b12", "c18", 1.0) in byname.link("baptisms.csv", "census.csv", known=known)[:, :3].rows()
    with pytest.raises(byname.BynameError, match="No known pair"):
        byname.link("census.csv", "baptisms.csv", known=known)


def test_a_file_saved_by_a_spreadsheet_keeps_the_users_columns(run):
    Path(DECISIONS).write_text("Left_ID;Right_ID;Decision;why\r\nb1;c3;No;see her will\r\n;;;\r\n")
    byname.decide(DECISIONS, ("baptisms.csv", "=1+1"), ("census.csv", "c4"), "different")
    assert ("b1", "c3") not in linked(run)
    assert "see her will" in Path(DECISIONS).read_text()
    assert ",=1+1" not in Path(DECISIONS).read_text()
    assert read_decisions(DECISIONS)["left_id"].to_list() == ["b1", "=1+1"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("left_id,right_id,decision\nb1,c3,perhaps so\n", "no decision"), ("a,b\n1,2\n", "left_id and right_id"),
     ("left_id,right_id,decision,format\nb1,c3,same,99\n", "newer byname")],
)  # fmt: skip
def test_a_bad_file_is_refused_and_not_written_over(run, text, message):
    Path(DECISIONS).write_text(text)
    assert message in run("link", "baptisms.csv", "census.csv", ok=False).stderr
    assert Path(DECISIONS).read_text() == text


def test_two_writers_lose_nothing():
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda n: byname.decide("mine.csv", ("a", str(n)), ("b", str(n)), "same"), range(20)))
    assert read_decisions("mine.csv")["left_id"].n_unique() == 20


def test_no_result_replaces_the_decisions(run):
    byname.decide(DECISIONS, ("baptisms.csv", "b1"), ("census.csv", "c3"), "different")
    run("link", "baptisms.csv", "census.csv", "-o", DECISIONS, "--force", ok=False)
    assert len(read_decisions(DECISIONS)) == 1


def test_a_decision_without_sources_that_fits_no_records_is_reported():
    decisions = pl.DataFrame({"left_id": ["b1"], "right_id": ["c3"], "decision": ["different"]})
    found = byname.find_links("census.csv", "baptisms.csv", decisions=decisions)
    assert "Left out 1 decision" in str(found.summary)


def test_spaced_headers_and_a_row_of_totals_are_understood():
    Path(DECISIONS).write_text("Left Id,Right Id,Decision,Format\nb1,c3,no,1\nb2,c4,no,1\nTotal,,,2\n")
    assert read_decisions(DECISIONS)["left_id"].to_list() == ["b1", "b2"]
