import tempfile

import pytest
import xlsxwriter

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


def set_up(api, source, **settings):
    return api.put("/api/sources/settings", json={"source": source, "settings": settings}).raise_for_status()


def test_each_sheet_of_people_is_opened(serve, folder):
    with xlsxwriter.Workbook(folder / "book.xlsx") as book:
        for sheet, cells in {
            "Baptisms": ["name", "Ann Quill"],
            "Burials": ["name", "Tom Quill"],
            "Notes": ["By", 1],
        }.items():
            book.add_worksheet(sheet).write_column(0, 0, cells)
    api = serve()
    (waiting,) = api.drop("book.xlsx", (folder / "book.xlsx").read_bytes()).json()["waiting"]
    assert listed(api) == {"book.xlsx (Baptisms)": 1, "book.xlsx (Burials)": 1}
    assert waiting["source"] == "book.xlsx (Notes)"


@pytest.mark.parametrize(
    ("table", "remedy"),
    [
        ("John,Hale,1840\nMary,Lee,1841\nTom,Bell,1850\n", "say what the columns hold"),
        ("name,age\nAnn Lee,4\n", "give a value for the whole file"),
        ("id,name\n1,Ann Lee\n1,Tom Bell\n", "say what the columns hold"),
    ],
)
def test_advice_is_for_the_page_and_not_the_command(serve, table, remedy):
    answer = serve().drop("list.csv", table).text
    assert f"In the file's preview, {remedy}." in answer
    assert " --" not in answer


def test_settings_hold_for_the_same_file_and_wait_for_a_word_on_its_namesake(serve, folder):
    def born(api):
        return api.json("/api/search", name="Ann Lee")["results"][0]["birth_year"]

    (folder / "return.csv").write_text(table := "name,age\nAnn Lee,21\n")
    api = serve()
    api.drop("return.csv", table)
    set_up(api, "return.csv", values={"event_year": "1861"})
    assert born(api) == born(serve("return.csv")) == 1840
    later = serve()
    assert later.drop("return.csv", "name,age\nAnn Lee,31\n").json()["waiting"] == "return.csv"
    assert listed(later) == {}


def test_a_tree_can_be_given_its_encoding(serve):
    api, tree = serve(), "0 HEAD\n1 CHAR ANSI\n0 @I1@ INDI\n1 NAME Paweł /Wałęsa/\n0 TRLR\n"
    api.drop("tree.ged", tree.encode("cp1250"))
    order = {"source": "tree.ged", "settings": {"encoding": "cp1250"}}
    assert api.post("/api/sources/preview", json=order).json()["people"][0]["name"] == "Paweł Wałęsa"
    set_up(api, "tree.ged", encoding="cp1250")
    record = api.json("/api/record", source="tree.ged", id="I1")
    assert (record["name"], record["lines"][1]) == ("Paweł Wałęsa", "1 NAME Paweł /Wałęsa/")
