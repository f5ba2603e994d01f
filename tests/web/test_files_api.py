import tempfile

import pytest

import byname
from byname.web import Access


def listed(api):
    return {file["source"]: file["records"] for file in api.json("/api/sources")["sources"]}


def test_a_dropped_file_is_searched_like_a_named_one_and_leaves_no_copy(serve, folder, tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    dropped, named = serve(), serve("tree.ged", "census.csv")
    assert "No file is open" in dropped.get("/api/search", params={"name": "Ann"}).json()["detail"]
    for name in ("tree.ged", "census.csv"):
        assert dropped.drop(name, (folder / name).read_bytes()).status_code == 201
    assert dropped.json("/api/search", name="Peggy Barns") == named.json("/api/search", name="Peggy Barns")
    assert not list((tmp_path / "scratch").iterdir())


def test_a_closed_file_is_gone_from_search_and_runs_but_not_from_the_disk(api, folder):
    run = api.run("link", "baptisms.csv", "census.csv")
    api.delete("/api/sources", params={"source": "census.csv"}).raise_for_status()
    sources = {result["source"] for result in api.json("/api/search", name="Peggy Barns")["results"]}
    assert sources == {"tree.ged", "baptisms.csv"}
    assert api.get(run["path"]).status_code == 404
    assert (folder / "census.csv").exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("tree.ged", b"a letter to my aunt", "tree.ged: this is not GEDCOM"),
        ("photo.png", b"\x89PNG\0\0\x01", "photo.png: "),
        ("book.xlsx", b"PK broken", "book.xlsx: "),
        ("empty.csv", b"", "empty.csv: "),
        ("headers.csv", b"given,surname\n", "headers.csv: "),
        ("ragged.csv", b"a,b\nc,d\ne,f\n" + b"1,2,3,4,5\n", "ragged.csv: "),
        ("census.csv", b"name\nAnn Lee\n", "open already"),
        ("..", b"name\nAnn Lee\n", "no name"),
    ],
)
def test_a_bad_file_gets_a_sentence_and_changes_nothing(serve, name, content, words):
    api = serve("census.csv")
    response = api.drop(name, content)
    assert response.status_code == 400
    assert words in response.json()["detail"]
    assert tempfile.gettempdir() not in response.text
    assert listed(api) == {"census.csv": 18}


def test_the_user_can_say_which_column_holds_the_names(serve):
    api, table = serve(), "Pg,Bound To,Term\n1,John Speake,7\n2,Mary Hale,4\n"
    assert api.drop("indentures.csv", table).json()["headers"] == ["Pg", "Bound To", "Term"]
    assert api.drop("indentures.csv", table, whole_name="Bound To").status_code == 201
    assert api.json("/api/search", name="Jno Speak")["results"][0]["name"] == "John Speake"


def test_a_file_over_the_limit_is_refused(serve):
    api = serve(access=Access(upload_bytes=1000))
    response = api.drop("long.csv", "name\n" + "Ann Lee\n" * 200)
    assert (response.status_code, listed(api)) == (413, {})
    assert "command line" in response.json()["detail"]
    assert api.drop("unmeasured.csv", iter([b"name\n", b"Ann Lee\n"])).status_code == 411
    assert api.drop("short.csv", "name\nAnn Lee\n").status_code == 201


def test_an_index_is_searched_but_not_linked(serve):
    byname.Index.build("tree.ged").save("family.idx")
    api = serve("family.idx", "census.csv")
    assert api.json("/api/search", name="Margaret Barnes")["results"][0]["id"] == "I3"
    refused = api.post("/api/runs", json={"kind": "link", "sources": ["tree.ged", "census.csv"]})
    assert "through an index" in refused.json()["detail"]
