import pandas as pd
import polars as pl
import pytest

from byname.errors import BynameError
from byname.nets.keyed import KEYED
from byname.nets.standardize import keys, standardize

TABLE = pl.DataFrame(
    {
        "id": ["007", "007", None, "9"],
        "given": ["Peggy Ann", "Unknown", "Wm.", "Иван"],
        "surname": ["Müller", None, "van der Berg", "Иванов"],
        "note": [" as  typed ", "1.50", None, "a,b"],
    }
)


def test_the_command_keeps_rows_columns_and_values_even_with_repeated_ids(run, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    TABLE.write_csv(source)
    run("standardize", source, "--method", "regional,soundex", "-o", target)
    result = pl.read_csv(target, infer_schema=False)
    assert result[:, :4].equals(TABLE)
    assert result.columns[4:] == ["given_regional", "surname_regional", "given_soundex", "surname_soundex"]
    assert result["given_regional"].to_list()[:3] == ["MARGARET ANN", None, "WILLIAM"]
    assert result["given_soundex"].to_list() == ["P200 A500", None, "W500", "I150"]


@pytest.mark.parametrize("method", [*KEYED, "regional+orig", "soundex+nysiis"])
@pytest.mark.parametrize("region", [None, "Germany"])
def test_a_column_gets_the_keys_that_a_table_does(method, region):
    table = standardize(TABLE, method=method, region=region)
    for field in ("given", "surname"):
        expected = table[f"{field}_{method}"].to_list()
        assert keys(TABLE[field], method, field=field, region=region).to_list() == expected
        assert keys(TABLE[field][0], method, field=field, region=region) == expected[0]


def test_a_person_gets_the_keys_of_each_region_and_then_the_default_ones():
    table = {"given": ["Hans"] * 3, "birth_place": ["Germany", "Germany", None]}
    table["death_place"] = [None, "France", None]
    assert standardize(table)["given_regional"].to_list() == ["JOHANN JOHN", "JOHANN JEAN JOHN", "JOHN"]
    assert standardize(table, region="germany")["given_regional"].to_list() == ["JOHANN"] * 3
    assert keys(["Hans"] * 2, "regional", field="given", region=["germany", None]) == ["JOHANN JOHN", "JOHN"]


@pytest.mark.parametrize("name", ["Wilhelm Schmidt", "Jan Kowalska", "Giuseppe Müller", "Ole Olsdatter"])
def test_one_spelling_meets_itself_wherever_it_was_born(name):
    places = ["Bavaria", "Ohio", None, "Poland", "Italy", "Norway", "Russia"]
    table = standardize({"name": [name] * len(places), "birth_place": places})
    for column in table["given_regional", "surname_regional"]:
        assert set.intersection(*(set(cell.split()) for cell in column))


def test_pandas_and_arrow_tables_come_back_in_kind():
    frame = pd.DataFrame({"name": ["Ann Hale", None], "age": [3, 4]}, index=[7, 5])
    result = standardize(frame, method="soundex")
    pd.testing.assert_frame_equal(result[["name", "age"]], frame)
    assert result.loc[7, "surname_soundex"] == "H400" and pd.isna(result.loc[5, "surname_soundex"])
    assert standardize(TABLE.to_arrow()).to_pylist() == standardize(TABLE).to_dicts()


def test_a_column_of_the_same_name_is_not_overwritten():
    again = standardize(TABLE.with_columns(given_soundex=pl.lit("mine")), method="soundex")
    assert again.select("given_soundex", "given_soundex_2").row(0) == ("mine", "P200 A500")


@pytest.mark.parametrize("method", KEYED)
@pytest.mark.parametrize("column", [[], [None], ["?", "Unknown"]])
def test_no_names_give_no_keys(method, column):
    assert keys(column, method, field="surname") == [None] * len(column)


@pytest.mark.parametrize("method", ["learned", "edit+orig"])
def test_a_neighbour_net_points_to_variants(method):
    with pytest.raises(BynameError, match="byname variants"):
        standardize(TABLE, method=method)


def test_a_stream_of_arrow_batches_is_a_table():
    assert pl.DataFrame(standardize(TABLE.to_arrow().to_reader())).equals(standardize(TABLE))


@pytest.mark.parametrize(
    "column", [pd.Series(["Müller".encode()]), pd.array(["Müller"], "string"), pd.Categorical(["Müller"])]
)
def test_any_pandas_column_is_keyed_by_its_text(column):
    assert list(keys(column, "soundex", field="surname")) == ["M460"]


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(BynameError, match="not UTF-8"):
        keys(["Müller".encode("latin-1")], "soundex", field="surname")
