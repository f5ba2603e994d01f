"""Files that are easy to read wrongly, and files that would take all memory."""

import datetime
import io
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

import byname
from byname.errors import BynameError
from byname.records import read
from byname.records.formats import sheet_grids

FOLDER = Path(__file__).parent / "misreads"
FORMATS = Path(__file__).parent.parent / "formats"


@pytest.mark.parametrize(
    ("file", "columns", "rows"),
    [
        ("cp932.csv", "surname", [("髙橋",), ("山田",), ("山﨑",)]),
        ("dates_before_1900.xlsx", "name birth_date", [("Ann Hale", "1850-03-04")]),
        ("hidden_sheet.xlsx", "name", [("Ann Hale",)]),
        ("ipums_raw.csv", "id household", [("AA-1", "1"), ("AA-2", "1"), ("AA-3", "2")]),
        ("dutch_particle_twice.csv", "father", [("pieter van de wal",)]),
        ("geneteka_note_icon.tsv", "surname", [("Kowalska",)]),
        ("french_sex.csv", "sex", [("M",)] * 3),
        ("marital_status.csv", "event_place sex", [(None, "M")]),
        ("splink_ids.csv", "id", [("0",), ("1",), ("2",)]),
        ("second_surname.csv", "surname", [("Pahisa Ferré",)]),
        ("excel_ages.csv", "birth_year", [(None,), (1826,)]),
        ("freereg_ucf.csv", "given", [("Mary",), ("Ann",)]),
        ("gramps_export.csv", "id surname", [("I0001", "Hale"), ("I0002", "van der Berg")]),
    ],
)
def test_cases(file, columns, rows):
    assert read(FOLDER / file).people[columns.split()].head(len(rows)).rows() == rows


def test_an_encoding_that_cannot_be_told(run):
    assert "--encoding" in read(FOLDER / "cp850.csv").notes[0]
    assert run("read", FOLDER / "cp850.csv", "--encoding", "cp850").rows[0]["surname"] == "Schäfer"
    with pytest.raises(BynameError, match="is no encoding"):
        read(FOLDER / "cp850.csv", encoding="base64")


@pytest.mark.parametrize(("encoding", "name"), [("cp949", "김똠방"), ("gb18030", "王䶮")])
def test_the_letters_that_windows_adds_to_an_encoding(saved, encoding, name):
    others = {"cp949": "이영희\n박철수\n최민수\n", "gb18030": "张伟\n李明\n王芳\n"}[encoding] * 9
    assert read(saved(f"name\n{name}\n{others}", encoding=encoding)).people["name"][0] == name


def test_stray_quotes_name_their_lines(table):
    with pytest.raises(BynameError, match=r"line 2 opens .* line 5"):
        read(FOLDER / "stray_quotes.csv")
    assert len(table('id,name,address\n1,Ann Hale,"12 Oak St, Apt 4\nOakland, CA, USA"\n')) == 1


@pytest.mark.parametrize(
    ("header", "cells", "sexes"),
    [("sex", "H M", ["M", None]), ("sexo", "V H", ["M", "F"]), ("sexe", "H D", ["M", "F"])],
)
def test_letters_for_the_sexes(header, cells, sexes):
    assert read({"surname": ["Roy"] * 2, header: cells.split()}).people["sex"].to_list() == sexes


@pytest.mark.parametrize("age", ["12-Jun", "Jun-12", "06-Dec", "12. Juni", "2024-06-12", "6/12/2024"])
def test_an_age_that_became_a_date(age):
    records = read({"name": ["Ann Lee"] * 2, "age": [age, "3 months"], "year": [1860] * 2})
    assert records.people["birth_year"].to_list() == [None, 1860]
    assert age in records.notes[0]


def test_an_age_in_several_columns(table):
    records = table("Name,Died,Age (years),Age (months)\nAnn Lee,3 Feb 1850,,5\nTom Lee,3 Feb 1850,2,5\n")
    assert records.people["birth_year"].to_list() == [1849, 1847]


def test_estado_is_a_place_where_it_holds_places(table):
    assert table("nombre,apellido,estado\nAna,Ruiz,Sonora\n").people["event_place"][0] == "Sonora"


def test_the_paternal_surname_comes_first(table):
    assert (
        table("Nombre,Apellido materno,Apellido paterno\nAna,Soto,Ruiz\n").people["surname"][0] == "Ruiz Soto"
    )


@pytest.mark.parametrize("header", ["customer_id", "rec_id", "Patient ID", "Identifier", "", "Unnamed: 0"])
def test_a_files_own_ids(table, header):
    assert table(f"{header},name\n0,Ann Hale\n5,Tom Roe\n").people["id"].to_list() == ["0", "5"]


def test_ids_that_repeat_are_not_replaced_in_silence(table):
    assert '"customer_id" repeats "7"' in table("customer_id,name\n7,Ann Hale\n7,Tom Roe\n").notes[0]


@pytest.mark.parametrize("first", ["Tom,Hale,Son,3", "Tom,Priest,x,1850"])
def test_a_first_row_that_holds_a_person(table, first):
    text = f"{first}\nAnn,Hale,Wife,38\n"
    assert table(text, columns={"given": 1, "surname": 2}).people["given"].to_list() == ["Tom", "Ann"]
    with pytest.raises(BynameError, match=r"no header.*--column given=1"):
        table(text)


def test_a_bare_list_of_names(table):
    assert table("Ann Hale\nTom Roe\n").people["surname"].to_list() == ["Hale", "Roe"]


def test_early_dates_in_the_calendar_of_1904(tmp_path):
    with xlsxwriter.Workbook(
        tmp_path / "mac.xlsx", {"date_1904": True, "default_date_format": "d/m/yyyy"}
    ) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["name", "born"])
        sheet.write_row("A2", ["Ann Hale", datetime.date(1901, 3, 4)])
    assert read(tmp_path / "mac.xlsx").people["birth_date"][0] == "1901-03-04"


def ods(rows):
    packed = io.BytesIO()
    with zipfile.ZipFile(FOLDER / "repeated_rows.ods") as sample, zipfile.ZipFile(packed, "w") as archive:
        for name in sample.namelist():
            content = sample.read(name).decode()
            start, end = content.rfind("<table:table-row "), content.rfind("</table:table>")
            archive.writestr(
                name, content[:start] + rows + content[end:] if name == "content.xml" else content
            )
    return packed.getvalue()


def cell(text):
    return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'


def test_a_cell_merged_over_a_family_in_libreoffice_is_everyones(saved):
    merged = cell("Hale").replace("<table:table-cell", '<table:table-cell table:number-rows-spanned="2"')
    rows = [cell("Tom") + merged, cell("Ann") + "<table:covered-table-cell/>", cell("Sue")]
    path = saved(ods("".join(f"<table:table-row>{row}</table:table-row>" for row in rows)), "family.ods")
    assert read(path).people["surname"].to_list() == ["Hale", "Hale", None]


def test_stray_cells_take_no_room(saved, monkeypatch):
    import python_calamine

    load, grids = python_calamine.load_workbook, []

    def measuring(file):
        sheet = load(io.BytesIO(file.getvalue())).get_sheet_by_index(0, load_merged_cells=False)
        grids.append(sheet.height * sheet.width)
        return load(file)

    monkeypatch.setattr(python_calamine, "load_workbook", measuring)
    far = (
        f"<table:table-row>{cell('Ann')}{cell('Lee')}</table:table-row>"
        '<table:table-row table:number-rows-repeated="900000"><table:table-cell/></table:table-row>'
        f'<table:table-row><table:table-cell table:number-columns-repeated="900"/>{cell("x")}</table:table-row>'
    )
    for path in (FOLDER / "stray_cell.xlsx", saved(ods(far), "far.ods")):
        assert read(path).people["name"].to_list() == ["Ann Lee"]
    assert max(grids) < 10_000


def test_a_person_far_below_the_others_is_kept(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["given", "surname"])
        sheet.write_column("A900000", ["Ann", "Tom"])
        sheet.merge_range("B900000:B900001", "Hale")
    assert read(tmp_path / "far.xlsx").people["name"].to_list() == ["Ann Hale", "Tom Hale"]


def test_sheets_far_larger_than_their_cells_are_refused(saved, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "diagonal.xlsx") as book:
        sheet = book.add_worksheet()
        for at in range(int(sheet_grids.SMALL_GRID**0.5) + 1):
            sheet.write(at, at, "x")
    spaces = "<table:table-row>" + cell('<text:s text:c="4000000000"/>') + "</table:table-row>"
    for path in (FOLDER / "repeated_rows.ods", tmp_path / "diagonal.xlsx", saved(ods(spaces), "spaces.ods")):
        with pytest.raises(BynameError, match="past the limit"):
            read(path)


def test_a_message_holds_no_escape_codes(run, saved):
    assert "\x1b" not in run("read", saved("Pg,\x1b]0;title\x07\n1,2\n"), ok=False).stderr
    with pytest.raises(BynameError) as error:
        read(saved("id,name\n\x1b[2J,Ann\n\x1b[2J,Tom\n"))
    assert "\ufffd[2J" in str(error.value)


def test_a_damaged_model_is_refused_or_whole(tmp_path):
    whole, chance, refused = (FORMATS / "model-1.npz").read_bytes(), random.Random(1), 0
    for number in range(12):
        damaged = bytearray(whole)
        for at in range(chance.randrange(200), len(whole), 97):
            damaged[at] ^= 0xFF * (chance.random() < 0.02)
        (path := tmp_path / f"{number}.npz").write_bytes(damaged)
        try:
            byname.compare("Hale", "Hail", field="surname", model=path)
        except BynameError:
            refused += 1
    assert refused > 6


@pytest.mark.parametrize("damage", [lambda array: array[1:], lambda array: array * np.nan])
def test_a_model_whose_arrays_do_not_fit(tmp_path, damage):
    arrays = dict(np.load(FORMATS / "model-1.npz"))
    np.savez(tmp_path / "m.npz", **arrays | {"surname.label.output": damage(arrays["surname.label.output"])})
    with pytest.raises(BynameError, match="not a whole model"):
        byname.compare("Hale", "Hail", field="surname", model=tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r"), ("Place,Title", "sep=,\nPlace,Title"), ("Place,Title", "Tree,Hale\n\nPlace,Title"),
     ("\n[I0002]", "\n,,,\n[I0002]"), ("\n[I0002]", "\n  \n[I0002]")],
)  # fmt: skip
def test_a_gramps_export_that_was_saved_again(table, old, new):
    text = (FOLDER / "gramps_export.csv").read_text(encoding="utf-8")
    assert old in text
    assert table(text.replace(old, new)).people.equals(table(text).people)


def test_read_shows_the_whole_name_where_the_fields_leave_some_out(run, saved):
    assert run("read", saved("name\nCatherine of Aragon\n")).rows[0]["name"] == "Catherine of Aragon"
    assert "name" not in run("read", saved("name\nAnn Hale\n")).rows[0]


def test_a_cell_that_says_the_name_is_unknown_holds_none(table):
    records = table("name,sex\nnome desconhecido,F\nNombre desconocido,M\nisabel joao,F\n")
    assert records.pieces.select("field", "text").rows() == [("given", "isabel"), ("surname", "joao")]


@pytest.mark.parametrize(
    ("longer", "surnames"),
    [
        (["ana rodrigues", "isabel joao", "maria pereira"], ["rodrigues", "joao", "pereira"]),
        (["Mary Ann", "Sarah Jane", "Ann Wesley"], [None] * 3),
    ],
)
def test_longer_names_among_a_columns_lone_given_names(table, longer, surnames):
    rows = "".join(f"Tom Hale,{name}\n" for name in [*longer, *["Maria"] * 4])
    godmothers = table(f"name,godmother\n{rows}").mentions.filter(role="godmother")
    assert godmothers["surname"].to_list() == [*surnames, *[None] * 4]
    assert godmothers["given"][-1] == "Maria"
