"""A file as people really save it gives the same people as a clean one, or a message with the cause."""

import csv
import datetime
import io
import subprocess
import sys
import zipfile

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from click.testing import CliRunner
from polars.testing import assert_frame_equal

import byname
from byname.cli import cli
from byname.errors import BynameError
from byname.records import read, read_table, write_table
from byname.records.formats import sheet_grids

ROWS = [
    ["id", "given", "surname", "sex", "birth_year", "birth_place"],
    ["007", "José", "Muñoz", "M", "1840", "Sevilla, Spain"],
    ["008", "Mary Ann", "O'Brien", "F", "1852", "Ireland"],
    ["009", "Søren", "Müller", "M", "", "Ohio, USA"],
]


def text_of(rows=ROWS, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return out.getvalue()


CLEAN = text_of()
FORMS = {
    "semicolons": text_of(delimiter=";"),
    "tabs": text_of(delimiter="\t"),
    "bars": text_of(delimiter="|"),
    "all quoted": text_of(quoting=csv.QUOTE_ALL),
    "windows lines": text_of(lineterminator="\r\n"),
    "old mac lines": text_of(lineterminator="\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows encoding": CLEAN.encode("cp1252"),
    "unicode text": text_of(delimiter="\t").encode("utf-16"),
    "end-of-file mark": CLEAN + "\x1a",
    "upper-case headers": text_of([[cell.upper().replace("_", " ") for cell in ROWS[0]], *ROWS[1:]]),
    "stray spaces": text_of([[f" {cell}\u00a0" for cell in row] for row in ROWS]),
    "space after commas": "".join(", ".join(f'"{cell}"' for cell in row) + "\n" for row in ROWS),
    "empty rows": text_of([[], ROWS[0], [""] * 6, ROWS[1], [], *ROWS[2:], [" "] * 6, []]),
    "title": text_of([["Names of the parish, 1861"], [], *ROWS]),
    "padded title": text_of([["Names", "", "", "", "", ""], ["Name:", "Copy 2"], *ROWS], delimiter=";"),
    "separator hint": "sep=;\n" + text_of(delimiter=";"),
    "spare separators": text_of([ROWS[0], *([*row, "", ""] for row in ROWS[1:])]),
    "empty first column": text_of([["", *row] for row in ROWS]),
    "header on each page": text_of([*ROWS[:2], ROWS[0], *ROWS[2:]]),
    "years as decimals": CLEAN.replace("1840", "1840.0").replace("1852", "1852.0"),
    "years with thousands": CLEAN.replace("1840", '"1,840"').replace("1852", "1 852"),
    "sexes in words": CLEAN.replace(",M,", ",male,").replace(",F,", ",Female,"),
}


def assert_same(one, other):
    assert_frame_equal(one.people, other.people)
    assert_frame_equal(one.pieces, other.pieces)


def test_a_clean_file(saved):
    records = read(saved(CLEAN))
    assert records.people["id", "given", "surname", "sex", "birth_year"].rows() == [
        ("007", "José", "Muñoz", "M", 1840),
        ("008", "Mary Ann", "O'Brien", "F", 1852),
        ("009", "Søren", "Müller", "M", None),
    ]
    assert records.notes == []


@pytest.mark.parametrize("form", FORMS)
def test_other_ways_to_save_it(saved, form):
    assert_same(read(saved(FORMS[form], "other.csv"), name="x"), read(saved(CLEAN), name="x"))


@pytest.mark.parametrize("extension", ["tsv", "xlsx", "ods", "parquet", "jsonl"])
def test_other_formats(saved, tmp_path, extension):
    table = read_table(saved(CLEAN)).with_columns(pl.col("birth_year").cast(pl.Float64))
    write_table(table, tmp_path / f"people.{extension}")
    assert_same(read(tmp_path / f"people.{extension}", name="x"), read(saved(CLEAN), name="x"))


@pytest.mark.parametrize(
    "convert", [pl.DataFrame.lazy, pl.DataFrame.to_pandas, pa.table, pl.DataFrame.to_dicts]
)
def test_frames(saved, convert):
    table = read_table(saved(CLEAN)).with_columns(pl.col("birth_year").cast(pl.Int64))
    assert_same(read(convert(table), name="x"), read(saved(CLEAN), name="x"))


def test_a_few_rows_are_read_as_many_are():
    few = pl.DataFrame(
        {
            "name": [
                "Mrs. John Smith",
                "Wm. van der Berg Jr.",
                None,
                "Ali s/o Abdul Karim",
                "Anna Olsdatter",
            ],
            "sex": [None, "m", "?", "other", None],
            "birth_year": [1840, 1841, 1900, 1777, 1801],
            "birth_place": ["Ohio", "Holland", None, "India", "Norway"],
        }
    )
    one, many = read(few), read(pl.concat([few] * 20))
    assert_frame_equal(one.people, many.people.head(5))
    assert_frame_equal(one.pieces, many.pieces.filter(pl.col("row") < 5))


def test_the_table_keeps_rows_values_and_types():
    frame = pl.DataFrame({"Name": [" Ann Hale ", None], "n": [1.5, None], "tags": [[1], []]})
    assert_frame_equal(read(frame).table, frame)


def test_a_pandas_column_of_mixed_values():
    frame = pd.DataFrame({"name": ["Ann Hale", float("nan")], "born": [1840, "abt 1850"], 3: [1, 2]})
    assert read(frame).people["name", "birth_year"].rows() == [("Ann Hale", 1840), (None, 1850)]


def test_a_file_with_only_a_header_has_no_people(saved):
    assert len(read(saved("id,name,sex,born,birth place,father,husband,age,year\n"))) == 0


def test_what_is_skipped_is_reported(saved):
    notes = read(saved("Parish list\ngiven,surname,born\nAnn,Hale,9999\n,,\n?,,1840\n")).notes
    for expected in ("1 line above the header", "1 empty row", '1 impossible birth date, such as "9999"'):
        assert expected in " ".join(notes)
    assert "1 row without a name" in notes[-1]


def test_quotation_marks_typed_by_hand(saved):
    records = read(saved('name,height\nJohn "Jack" Hale,5\' 8"\nAnn Roe,"tall,\nvery"\nTom Roe,6\' 1"\n'))
    assert records.table["height"].to_list() == ["5' 8\"", "tall,\nvery", "6' 1\""]


def test_a_workbook_with_a_cover_sheet_and_date_cells(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("About").write("A1", "Copied in 1990")
        for title, given in (("North", "Ann"), ("South", "Tom")):
            sheet = book.add_worksheet(title)
            sheet.write("B1", "Births")
            sheet.write_row("B3", ["No", "Forename", "Surname", "Born"])
            sheet.write_row("B4", [12, given, "Hale", datetime.date(1904, 3, 2)])
    records = read(path)
    assert records.people["id", "given", "birth_date"].rows() == [("12", "Ann", "1904-03-02")]
    assert "--sheet" in records.notes[-1]
    assert read(path, sheet="south").people["given"][0] == read(path, sheet=3).people["given"][0] == "Tom"
    with pytest.raises(BynameError, match=r'no sheet "East".*"North"'):
        read(path, sheet="East")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "\n \n", "empty"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        ("a.csv", "Pg,Bound To\n1,Ann Hale\n", 'no column holds a name. Found: "Pg", "Bound To"'),
        ("a.csv", "name,born\nAnn Hale,1840\nRoe, Tom,1850\n", "line 3 has 3 cells"),
        ("a.csv", 'name,born\n"Ann Hale,1840\nTom Roe,1850\n', "line 2 opens a quotation mark"),
        ("a.csv", 'given,surname,age\nA,Hale,1\nB,",2\nC,",3\n', "line 3 opens a quotation mark"),
        ("a.csv", "id,name\n7,Ann\n8,Tom\n7,Bob\n", 'id "7" is in both row 1 and row 3'),
        ("a.csv", "name\n" + "a" * 2000, "a name may have 1,000 characters"),
        ("a.csv", "name,note\n" + "Ann,x\n" * 99 + "Ann," + "a" * 200_000, "more than 131,072 characters"),
        ("a.csv", "name" + ",x" * 3000, "2,000 columns"),
        ("a.txt", "0 HEAD\n0 TRLR\n", "Give it the extension .ged"),
        ("a.xlsx", "name\nAnn\n", "not a workbook"),
        ("a.parquet", "name\nAnn\n", "not a whole Parquet file"),
        ("a.jsonl", '{"name": "Ann"}\n{"name": \n', "line 2 is not a JSON object"),
        ("a.jsonl", '{"name": ' + "[" * 50 + "]" * 50 + "}", "nests more than"),
        ("a.jsonl", '{"name": ' + "[" * 50_000, "nests more than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_file_and_the_cause(saved, name, content, cause):
    path = saved(content, name)
    with pytest.raises(BynameError) as error:
        read(path)
    assert str(error.value).startswith(f"{path}: ")
    assert cause in str(error.value)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(BynameError, match="no such file"):
        read(tmp_path / "absent.csv")
    with pytest.raises(BynameError, match="folder"):
        read(tmp_path)


def test_a_workbook_that_unpacks_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_grids, "MAX_UNPACKED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2000)
    with pytest.raises(BynameError, match="unpacks to more than"):
        read(tmp_path / "big.xlsx")


def test_a_stray_cell_in_the_far_corner(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["name", "Ann Hale"])
        sheet.write("XFD100000", "x")
    records = read(tmp_path / "far.xlsx")
    assert records.people["name"].to_list() == ["Ann Hale"]
    assert "stray cells" in records.notes[-1]


def test_read_table_finds_the_expected_headers(saved):
    path = saved("My pairs\nA;B\n Ann ;Anne\n;\n007;\n")
    assert read_table(path, headers=["a", "b"]).to_dict(as_series=False) == {
        "a": ["Ann", "007"],
        "b": ["Anne", None],
    }
    assert read_table(path, keep_empty_rows=True).height == 3


def test_a_cell_merged_over_a_family_is_everyones(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("B2", ["Given", "Tom", "Ann", "Sue"])
        sheet.write("C2", "Surname")
        sheet.merge_range("C3:C4", "Hale")
    assert read(tmp_path / "book.xlsx").people["surname"].to_list() == ["Hale", "Hale", None]


def test_one_column_of_names_with_bare_commas(saved):
    records = read(saved("Name\nHale, Ann\nTom Roe\nRoe, Bob, Jr.\n"))
    assert records.people["given", "surname"].rows() == [("Ann", "Hale"), ("Tom", "Roe"), ("Bob", "Roe")]
    assert read(saved("Names\ngiven, surname\nAnn, Hale\n")).people["name"].to_list() == ["Ann Hale"]


def test_a_file_cut_within_a_line_says_so(saved):
    assert "cut short" in read(saved(CLEAN[: CLEAN.index("ller")])).notes[0]
    assert read(saved(CLEAN.rstrip())).notes == read(saved("name,born\nAnn Hale,")).notes == []


def test_a_long_number_in_json_keeps_its_digits(saved):
    path = saved('{"id": 12345678901234567891, "name": "Ann"}\n{"id": 1.5, "name": "Tom"}', "people.jsonl")
    assert read(path).people["id"].to_list() == ["12345678901234567891", "1.5"]


@pytest.mark.parametrize("form", ["[\n  %s,\n  %s\n]", "%s\r%s\r", "%s\r\n\r\n%s"])
def test_other_ways_to_save_json(saved, form):
    path = saved(form % ('{"name": "Ann Hale"}', '{"name": "Tom Roe"}'), "people.json")
    assert read(path).people["surname"].to_list() == ["Hale", "Roe"]


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#NAME?", "#WERT!", "#¡REF!"])
def test_a_spreadsheets_error_is_a_missing_value(saved, error):
    records = read(saved(f"given,surname,age,event_year,birth_place\nAnn,{error},{error},1860,{error}\n"))
    assert records.people.select("name", "birth_year", "birth_place").rows() == [("Ann", None, None)]


def test_a_page_number_is_no_age(saved):
    records = read(saved("name,age,event_year\nAnn Hale,p. 12,1860\nTom Hale,aged 12,1860\n"))
    assert records.people["birth_year"].to_list() == [None, 1848]


def test_a_year_that_is_not_needed_is_not_reported(saved):
    records = read(saved("name,birth_year,birth_date\nCyrus,-599,600 BC\n"))
    assert (records.people["birth_year"][0], records.notes) == (-599, [])


@pytest.mark.parametrize(
    "text",
    [
        "Town, county, 1861\nPart one, two\nname;born;place\nAnn Hale;1840;Dayton, Ohio\nTom Roe;1842\n",
        "name,born,notes\nAnn Hale,1840,birth: 1840; death: 1900; age; sex\nTom Roe,1842,a; b; c; d\n",
        "name\tborn\tplace\nAnn Hale\t1840\tXenia, Greene, Ohio\nTom Roe\t1842\tKent, Portage, Ohio\n",
        'name|born|notes\nAnn Hale|1840|"a,b;c"\nTom Roe|1842|d,e;f\n',
    ],
)
def test_the_separator_is_told_from_marks_within_cells(table, text):
    assert table(text).people["name", "birth_year"].rows() == [("Ann Hale", 1840), ("Tom Roe", 1842)]


def test_pandas_is_answered_without_pyarrow():
    script = """if True:
        from importlib.machinery import PathFinder
        find = PathFinder.find_spec
        PathFinder.find_spec = lambda name, *rest: None if name == "pyarrow" else find(name, *rest)
        import pandas as pd, byname
        ids, years = pd.array([7, 8], "Int64"), pd.array([1840, None], "Int64")
        people = pd.DataFrame({"id": ids, "name": ["Peggy Barns", None], "birth_year": years}, index=[3, 4])
        found = byname.search(people, people).iloc[0]
        assert (found["id"], found["birth_year"]) == ("7", 1840)
        keys = byname.encode(people["name"], "soundex").dropna()
        assert keys.to_dict() == {3: byname.encode("Peggy Barns", "soundex")}
        assert list(byname.standardize(people).index) == [3, 4]
    """
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_workbook_is_searched_and_reconstituted_in_all_its_sheets(tmp_path):
    baptisms = [["name", "baptized", "father"], ["Obadiah Quill", "3 May 1801", "Enos Quill"]]
    sheets = {
        "About": [["Transcribed in 1990"]],
        "Baptisms": baptisms,
        "Backup": baptisms,
        "Burials": [
            ["name", "buried", "father"],
            ["Obadiah Quill", "9 May 1801", "Enos Quill"],
            ["Zoe Tarrow"],
        ],
        "Odd": [["name", "name"], ["Ann Lee", "Tom Roe"]],
    }
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
    records = read(path, sheet="all")
    assert records.people["id"].to_list() == ["1", "Burials!1", "Burials!2"]
    assert "(Odd)" in records.notes[0]
    assert len(read(path)) == 1
    assert byname.search("Zoe Tarrow", path)["id"][0] == "Burials!2"
    assert "Burials!2" in CliRunner().invoke(cli, ["search", "Zoe Tarrow", str(path)]).stdout
    people = byname.reconstitute([path]).filter(role="self")["person_id"]
    assert people[0] == people[1] != people[2]


def test_a_named_pandas_index_is_a_column():
    frame = pd.DataFrame({"id": ["a7", "b8"], "name": ["Ann Hale", "Eve Roe"]})
    assert read(frame.set_index("id")).people["id"].to_list() == ["a7", "b8"]


def test_a_second_sheet_option_does_not_replace_the_first(run, tmp_path):
    pl.DataFrame({"name": ["Ann Hale"]}).write_excel(path := tmp_path / "book.xlsx", "South")
    result = run("link", path, path, "--sheet", "North", "--sheet", "South", ok=False)
    assert "--sheet is given twice" in result.stderr
