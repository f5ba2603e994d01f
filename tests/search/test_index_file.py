import os
import shutil
import subprocess
import sys

import pytest

import byname
from byname.searching import batches, contents, storage


@pytest.fixture
def folder(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "family"))
    return tmp_path / "family"


def found(run, *sources):
    return run("search", "Peggy Barns", *sources, "--born", 1840, "--place", "Ohio")


def test_an_index_answers_as_its_files_do(run, folder):
    run("index", "tree.ged", "census.csv", "-o", "family.idx")
    assert found(run, "family.idx").stdout == found(run, "tree.ged", "census.csv").stdout


def test_adding_a_file_equals_building_with_it(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    assert found(run, "family.idx", "census.csv").stdout == found(run, "tree.ged", "census.csv").stdout
    run("index", "census.csv", "--add", "-o", "family.idx")
    assert found(run, "family.idx").stdout == found(run, "tree.ged", "census.csv").stdout


def test_a_changed_source_is_noticed_and_can_be_read_anew(run, folder):
    run("index", "tree.ged", "census.csv", "-o", "family.idx")
    os.utime("census.csv", (0, 0))
    assert not found(run, "family.idx").stderr
    (folder / "census.csv").write_text("id,name\nn1,Peg Barnes\n")
    assert "census.csv has changed" in found(run, "family.idx").stderr
    run("index", "census.csv", "--add", "-o", "family.idx")
    assert byname.Index.open("family.idx").sources == {"tree.ged": 10, "census.csv": 1}
    (folder / "tree.ged").unlink()
    result = found(run, "family.idx")
    assert "tree.ged is no longer there" in result.stderr
    assert {"I3", "n1"} <= {row["id"] for row in result.rows}


def test_an_index_moves_with_its_sources(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    assert byname.Index.open(folder.rename(folder.with_name("moved")) / "family.idx").notes == []


def test_nothing_is_replaced_unasked(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    assert "--add" in run("index", "census.csv", "-o", "family.idx", ok=False).stderr
    assert "its own input" in run("index", "tree.ged", "-o", "tree.ged", "--force", ok=False).stderr
    assert "not an index" in run("index", "tree.ged", "-o", "census.csv", "--add", ok=False).stderr
    assert len(byname.read("census.csv")) == 18


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda whole: whole[: len(whole) // 2], "cut short"),
        (lambda whole: whole[:10], "cut short"),
        (lambda whole: b"", "not a byname index"),
        (lambda whole: b"SQLite format 3\0" + whole[16:], "not a byname index"),
        (lambda whole: whole[:16] + bytes([storage.FORMAT + 1]) + whole[17:], "newer byname"),
        (lambda whole: whole[:-3000] + bytes([255]) * 2000 + whole[-1000:], "damaged"),
        (lambda whole: whole[:60] + b"?" + whole[61:], "damaged"),
    ],
)
def test_a_bad_index_gets_a_clear_error(run, folder, damage, message):
    run("index", "tree.ged", "-o", "family.idx")
    (folder / "family.idx").write_bytes(damage((folder / "family.idx").read_bytes()))
    assert message in run("search", "Ann", "family.idx", ok=False).stderr


def test_an_index_of_another_catalog_is_derived_again(run, folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(contents, "derivation", lambda: 0)
        run("index", "tree.ged", "census.csv", "-o", "family.idx")
    result = found(run, "family.idx")
    assert "another release" in result.stderr
    assert result.stdout == found(run, "tree.ged", "census.csv").stdout
    run("index", "--add", "-o", "family.idx")
    assert not found(run, "family.idx").stderr


def test_a_kill_during_a_write_leaves_the_old_index_whole(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    before = (folder / "family.idx").read_bytes()
    killed = "import os, byname.cli; os.fsync = lambda _: os._exit(9); byname.cli.main()"
    assert (
        subprocess.run(
            [sys.executable, "-c", killed, "index", "census.csv", "--add", "-o", "family.idx"]
        ).returncode
        == 9
    )
    assert (folder / "family.idx").read_bytes() == before
    run("index", "census.csv", "--add", "-o", "family.idx")


def test_two_writers_both_add_their_file(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    command = [sys.executable, "-m", "byname", "index", "--add", "-o", "family.idx"]
    writers = [subprocess.Popen([*command, name]) for name in ("census.csv", "baptisms.csv")]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert set(byname.Index.open("family.idx").sources) == {"tree.ged", "census.csv", "baptisms.csv"}


def test_searching_an_index_loads_no_heavy_library(run, folder):
    run("index", "tree.ged", "-o", "family.idx")
    script = (
        "import sys, byname; byname.Index.open('family.idx').search('Pegg Barnsova'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "scipy", "sklearn", "pyarrow", "pandas"} & set(loaded.split())


@pytest.mark.parametrize("size", [2, 5])
def test_a_source_that_is_read_in_batches_gives_the_same_index(examples, monkeypatch, size):
    lone = {"id": list("abcdefghijkl"), "name": ["Ann Lee", None, *["Tom Hale"] * 10]}
    lone["death_place"] = [None] * 11 + ["Kent"]
    files = [byname.read(examples / name) for name in ("census.csv", "baptisms.csv", "tree.ged")]
    sources = [*files, byname.read(lone, name="lone")]
    whole = byname.Index.build(sources)
    monkeypatch.setattr(batches, "BATCH", size)
    monkeypatch.setattr(batches, "SAMPLED", 1)
    assert len(batches.read_batches(files[1].with_roles("all"))) > 1
    cut, everyone = byname.Index.build(sources), range(len(whole))
    assert cut.people(everyone).equals(whole.people(everyone))
    queries = byname.Records.concat(sources).with_roles("all")
    assert cut.search(queries).equals(whole.search(queries))


def test_files_of_one_name_in_two_folders_stay_two_sources(run, tmp_path, monkeypatch):
    index = tmp_path / "all.byname"
    for parish, add in (("north", ()), ("south", ("--add",))):
        (tmp_path / parish).mkdir()
        monkeypatch.chdir(tmp_path / parish)
        (tmp_path / parish / "people.csv").write_text("name\nAnn Hale\n")
        run("index", *add, "people.csv", "-o", index)
    sources = {row["source"] for row in run("search", "Ann Hale", index).rows}
    assert sources == {"people.csv", str(tmp_path / "south" / "people.csv")}
