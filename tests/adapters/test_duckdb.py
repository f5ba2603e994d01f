import gc

import duckdb
import polars as pl
import pytest

import byname
from byname.adapters.duckdb import register


@pytest.fixture(scope="module")
def connection():
    with duckdb.connect() as opened:
        register(opened)
        yield opened


def value(connection, expression, *parameters):
    return connection.execute(f"SELECT {expression}", parameters).fetchall()[0][0]


def test_the_functions_give_what_the_library_does(connection):
    compared = byname.compare("Wm.", "William", field="given")
    assert value(connection, "byname_soundex('Müller')") == "M460"
    assert value(connection, "byname_encode('Schneider', 'double_metaphone')") == "XNTR SNTR"
    assert value(connection, "byname_keys('Peggy', 'given')") == "MARGARET"
    assert value(connection, "byname_keys('Mary Ann', 'given', method := 'soundex')") == "M600 A500"
    assert value(connection, "byname_weight('Wm.', 'William', 'given')") == compared["weight"][0]
    assert value(connection, "byname_probability('Wm.', 'William', 'given')") == compared["probability"][0]
    listed = byname.variants("Smith", field="surname", top=4)["variant"].to_list()
    assert value(connection, "byname_variants('Smith', 'surname', top := 4)") == listed


@pytest.mark.parametrize(
    "call", ["byname_soundex(?)", "byname_keys(?, 'surname')", "byname_weight(?, 'Smith', 'surname')"]
)
@pytest.mark.parametrize("name", [None, "", "Unknown"])
def test_a_missing_name_gives_null(connection, call, name):
    assert value(connection, call, name) is None


def test_rows_keep_their_order_across_vectors_and_may_differ_in_their_options(connection):
    cases = [("Johan", "regional", "Finland"), ("Johan", "regional", None), ("Ann", "nysiis", None)]
    rows = pl.DataFrame(cases * 1500, ["name", "method", "place"], orient="row")
    connection.register("people", rows.to_arrow())
    found = connection.sql("SELECT byname_keys(name, 'given', method := method, place := place) FROM people")
    expected = [
        (*byname.keys([name], method, field="given", region=[place]),) for name, method, place in cases
    ]
    assert found.fetchall() == expected * 1500


def test_text_that_looks_like_sql_is_only_a_name(connection):
    name = "O'Brien'); DROP TABLE people; --"
    assert value(connection, "byname_soundex(?)", name) == byname.encode(name, "soundex")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("byname_keys('Ann', 'first')", '"first" is not a field'),
        ("byname_keys('Ann', 'given', region := 'Fnland')", "not a region"),
        ("byname_keys('Ann', NULL)", "The field is NULL"),
        ("byname_encode('Ann', 'sondex')", "no phonetic encoder"),
        ("byname_variants('Ann', 'given', top := -1)", "Give a whole number from 1"),
    ],
)
def test_a_wrong_option_is_named(connection, call, message):
    with pytest.raises(duckdb.Error, match=message):
        value(connection, call)


def test_registering_twice_on_a_read_only_database_stores_nothing(tmp_path):
    path = tmp_path / "people.duckdb"
    duckdb.connect(path).close()
    with duckdb.connect(path, read_only=True) as opened:
        register(opened)
        register(opened)
        assert value(opened, "byname_soundex('Hale')") == "H400"
    with duckdb.connect(path) as opened, pytest.raises(duckdb.CatalogException):
        value(opened, "byname_soundex('Hale')")


@pytest.mark.parametrize("closed", [0, 1])
@pytest.mark.parametrize("cursors", [False, True])
def test_closing_one_connection_leaves_the_other_working(tmp_path, cursors, closed):
    with duckdb.connect(tmp_path / "people.duckdb") as opened:
        both = [opened.cursor() if cursors else duckdb.connect(tmp_path / "people.duckdb") for _ in range(2)]
        for one in both:
            register(one)
        both.pop(closed).close()
        gc.collect()
        with both.pop() as other, opened.cursor() as later:
            register(later)
            assert value(other, "byname_soundex('Hale')") == value(later, "byname_soundex('Hale')") == "H400"


def test_a_keyed_table_has_its_rows_in_order_with_the_same_keys(connection):
    cases = [
        ("Johan", "Finland"),
        ("Johan", None),
        ("Unknown", None),
        (None, "Norway"),
        ("Peggy Ann", "Ohio"),
    ]
    rows = pl.DataFrame(cases * 500, ["name", "place"], orient="row").with_row_index("field")
    connection.register("people", rows.to_arrow())
    for options in ("", ", place := place", ", method := 'soundex'", ", region := 'Finland'"):
        found = connection.sql(f"FROM byname_keyed(people, name, 'given'{options})").pl()
        expected = connection.sql(f"SELECT *, byname_keys(name, 'given'{options}) AS keys FROM people").pl()
        assert found.equals(expected)
        assert found["keys"].null_count() == 1000
    nobody = "WITH nobody AS (FROM people LIMIT 0) FROM byname_keyed(nobody, name, 'given')"
    assert connection.sql(nobody).fetchall() == []


def test_a_weighed_table_has_its_rows_in_order_with_the_same_weights(connection):
    cases = [("Wm.", "William"), ("Ann", None), (None, "Ann"), ("Mary Ann", "Polly"), ("Ann", "Tom")]
    connection.register("pairs", pl.DataFrame(cases * 3, ["b", "a"], orient="row").to_arrow())
    found = connection.sql("FROM byname_weighed(pairs, b, a, 'given')").pl()
    assert found.equals(connection.sql("SELECT *, byname_weight(b, a, 'given') AS weight FROM pairs").pl())
    assert found["weight"].null_count() == 6
