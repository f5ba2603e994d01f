"""One real Spark serves all of these. Each run of `link` takes many seconds, so each checks several things."""

import ipaddress
import os
import re
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.random import default_rng
from polars.testing import assert_frame_equal

import byname
from byname.adapters import spark as on_spark
from byname.adapters.duckdb import register
from byname.adapters.polars import Names
from byname.adapters.spark.blocking import parcels_by_task
from byname.adapters.spark.components import Edges, components
from byname.adapters.spark.exchange import NOTHING
from byname.adapters.spark.keys import SAMPLE_ROWS
from byname.adapters.spark.pool import Wanted, sides_of
from byname.adapters.spark.rows import split
from byname.adapters.spark.starting import plain_errors
from byname.linkage.model import shipped_model

MASTER = "local[2]"
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


@pytest.fixture(scope="module")
def spark():
    # These runs are too short to repay Java's optimizing compiler.
    settings = {
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.sql.shuffle.partitions": "2",
    }
    with on_spark.session(
        MASTER, settings=settings | {"spark.sql.session.timeZone": "Asia/Tokyo"}
    ) as session:
        yield session


@pytest.fixture
def frame(spark, tmp_path_factory):
    """A Polars frame as Spark reads it from Parquet."""

    def through_parquet(table):
        path = tmp_path_factory.mktemp("spark") / "people.parquet"
        table.write_parquet(path)
        return spark.read.parquet(str(path))

    return through_parquet


def gathered(result):
    return pl.DataFrame(result.toArrow())


def assert_same(found, expected, *order):
    assert_frame_equal(found.sort(order), expected.sort(order), check_dtypes=False, abs_tol=1e-4)


def assert_same_summary(found, expected):
    assert (found.records, found.candidates, found.linked, found.tied) == (*expected[:3], expected.tied)
    assert found[3:5] == pytest.approx(expected[3:5], abs=1e-3)


def parish(examples, *names):
    return [pl.read_csv(examples / "parish" / f"{name}.csv", infer_schema=False) for name in names]


def records_in(tables, task_records):
    return sides_of([tables], Wanted((), pooled=True), None, task_records)[:2]


def villagers(size, seed):
    """Most are called Smith, and half of those John."""
    random = default_rng(seed)

    def drawn(common, others):
        return random.choice([common] * len(others) + others, size)

    return pl.DataFrame(
        {
            "given": drawn("John", ["Jno", "Mary", "Polly", "Mary Ann", "Wm", "William H", "Ole", "Zebulon"]),
            "surname": drawn("Smith", ["Smith", "Smith", "Smyth", "Hale", "Hail", "Turner", "Barnes"]),
            "birth_year": random.integers(1780, 1880, size),
            "birth_place": random.choice(["Ohio", "Dayton, Ohio", "Ireland", "Vermont", "Norway"], size),
            "occupation": random.choice(["cooper", "farmer", "smith", "miller"], size),
            "address": random.choice(["12 High St", "12 High Street", "3 Mill Lane", "The Green"], size),
        }
    )


def test_every_adapter_gives_the_same_keys(frame):
    given = ["Peggy", "Mary Ann", None, "Unknown", "Wm.", "Иван", "Jóhann", "Jean-Luc"]
    surname = ["Müller", "van der Berg", "O'Neil", None, "Smith Jr.", "Петров", "Ólafsson", "?"]
    table = pl.DataFrame({"given": given, "surname": surname})
    methods = ["regional", "soundex", "double_metaphone", "universal+orig"]
    wanted = {f"{field}_{method}": (field, method) for method in methods for field in table.columns}
    connection = duckdb.connect()
    register(connection)
    connection.register("people", table.to_arrow())
    calls = [f"byname_keys({field}, '{field}', method := '{method}')" for field, method in wanted.values()]
    expressions = [
        Names(pl.col(field)).keys(method, field=field).alias(name) for name, (field, method) in wanted.items()
    ]
    results = {
        "pandas": pl.from_pandas(
            byname.standardize(pd.DataFrame(table.to_dict(as_series=False)), method=methods)
        ),
        "arrow": pl.DataFrame(byname.standardize(table.to_arrow(), method=methods)),
        "expressions": table.lazy().with_columns(expressions).collect(),
        "duckdb": connection.sql(f"SELECT *, {', '.join(calls)} FROM people").pl(),
        "spark": gathered(on_spark.standardize(frame(table), method=methods)),
    }
    expected = byname.standardize(table, method=methods)
    assert expected.row(0)[2:6:3] == ("MARGARET", "M460")
    assert {name: result.rows() for name, result in results.items()} == dict.fromkeys(
        results, expected.rows()
    )


def test_standardize_keeps_odd_headers_and_follows_the_drivers_catalog(frame, run):
    run("catalog", "join", "Zebby", "Margaret", "--field", "given")
    table = pl.DataFrame({"No.": [1.5], "a`b": [[1, 2]], "Bound To": ["Zebby Hale"]})
    keyed = gathered(on_spark.standardize(on_spark.read(frame(table), columns={"name": "Bound To"})))
    assert keyed.select(table.columns).equals(table)
    assert "MARGARET" in keyed["given_regional"][0]


def test_the_links_and_the_model_are_those_of_one_machine(frame):
    # Two towns that share no name, so that two tasks fit one model. The larger file is named first.
    towns = [
        villagers(150, seed).with_columns(birth_year=pl.col("birth_year") + 100 * seed - 200)
        for seed in (1, 2)
    ]
    left = pl.concat(towns).with_columns(household=pl.int_range(300) // 3)
    right = left.gather_every(2).with_columns(pl.col("surname").replace("Turner", "Dreher"))
    known, summaries, models = pl.DataFrame({"left_id": [1], "right_id": [9]}), [], []
    expected = byname.find_links(left, right, known=known)
    found = on_spark.link(
        frame(left),
        frame(right),
        known=known,
        task_records=200,
        report=summaries.append,
        fitted=models.append,
    )
    links = gathered(found)
    assert len(links) > 100
    assert links["probability"].is_sorted(descending=True)
    assert_same(links, expected.links().select(links.columns), "left_id")
    assert_same_summary(summaries[0], expected.summary)
    # The adapter knows no comparison by name.
    for key in ("given", "occupation", "address"):
        assert models[0].m[key] == pytest.approx(expected.model.m[key], rel=1e-4)
        assert models[0].m[key] != shipped_model().m.get(key)
    assert [pair[:2] for pair in models[0].equivalents["surname"]] == [("dreher", "turner")]


def test_the_clusters_of_crowded_names_are_those_of_one_machine(frame, monkeypatch):
    # As in a large pool, a record meets only some of its block.
    monkeypatch.setattr("byname.linkage.blocking.PARTNERS_BUDGET", 0)
    # Only one file has ids and fathers.
    first = villagers(200, seed=1).with_row_index("id").with_columns(father_given=pl.lit("Thomas Henry"))
    # Copies that each lack a column make equal pairs, whose order in the later rounds is the whole pool's.
    again, lacking = (
        villagers(200, seed=1).head(8),
        ["occupation", "address", "birth_place", "birth_year"] * 3,
    )
    second = pl.concat([villagers(100, seed=2), *(again.drop(name) for name in lacking)], how="diagonal")
    decisions = pl.DataFrame(
        [("table 1", "0", "table 2", "101", "different"), ("table 1", "7", "table 2", "3", "same")],
        ["left_source", "left_id", "right_source", "right_id", "decision"],
        orient="row",
    )
    options, summaries = {"also": ["occupation"], "decisions": decisions}, []
    found = on_spark.dedupe(
        [frame(first), frame(second)], task_records=200, report=summaries.append, **options
    )
    expected = byname.find_duplicates([first, second], **options)
    assert_same(gathered(found), expected.clusters().drop("role"), "source", "id")
    assert_same_summary(summaries[0], expected.summary)
    assert expected.summary.linked > 0


def test_the_people_of_a_parish_are_those_of_one_machine(frame, examples):
    tables = parish(examples, "baptisms", "marriages", "census_1851")
    # Two children who are baptized alike, and one burial that could be either's.
    twins = {"given": ["Zebulon"] * 2, "surname": ["Quill"] * 2, "father_given": ["Amos", "Enoch"]}
    tables.append(pl.DataFrame(twins | {"baptism_date": ["3 May 1790"] * 2}))
    tables.append(pl.DataFrame({"name": ["Zebulon Quill"], "burial_date": ["9 June 1791"], "age": ["1"]}))
    found = gathered(on_spark.reconstitute([frame(table) for table in tables], task_records=40))
    expected = byname.reconstitute(tables)
    assert expected["tied_with"].count() > 0
    assert expected["mentions"].max() > 3
    assert_same(found, expected, "source", "id", "role")


def test_a_column_is_understood_alike_in_every_part(frame):
    # Only the last line shows that the day comes first and that M is for mujer. Each head begins a household.
    # Only the first has the place.
    table = pl.DataFrame(
        {
            "given": ["Ana", "Rosa", "Marta"] * 7 + ["Juan"],
            "surname": [
                surname for surname in ["Gil", "Ruiz", "Sanz", "Vega", "Mora", "Rey", "Paz"] for _ in range(3)
            ]
            + ["Paz"],
            "birth_date": ["02/03/1850"] * 21 + ["25/03/1850"],
            "sexo": ["M"] * 21 + ["H"],
            "relationship": ["head", "lodger", "lodger"] * 7 + ["lodger"],
            "event_place": ["Soria"] + [None] * 21,
        }
    )
    (side,), _ = records_in([on_spark.read(frame(table))], 10)
    parts = side.parts.values().collect()
    days = {int(day) for part in parts for day in part.profiles.values["birth date"].parts.flat}
    assert days == {(datetime(1850, 3, day) - datetime(1970, 1, 1)).days for day in (2, 25)}
    assert sum(part.profiles.traits["women"].numbers.sum() for part in parts) == 21
    homes = pl.concat(pl.Series(part.profiles.values["household"].first()) for part in parts)
    assert sum(len(part.profiles.values["residence"]) for part in parts) == 22
    assert sorted(homes.value_counts()["count"]) == [3] * 6 + [4]


def test_a_timestamp_is_the_day_of_the_sessions_time_zone(spark):
    table = spark.sql("SELECT 'Ann Hale' AS name, TIMESTAMP '1950-03-04 00:00:00' AS birth_date")
    keyed = on_spark.standardize(table, method="soundex").selectExpr("string(birth_date)", "surname_soundex")
    assert tuple(keyed.first()) == ("1950-03-04 00:00:00", "H400")
    (side,), _ = records_in([on_spark.read(table)], 10)
    (part,) = side.parts.values().collect()
    assert set(part.profiles.values["birth date"].parts.flat) == {
        (datetime(1950, 3, 4) - datetime(1970, 1, 1)).days
    }


def test_a_common_name_does_not_swamp_one_task(spark, frame):
    size, tasks = 6000, 4
    records = records_in([on_spark.read(frame(villagers(size, seed=3)))], size // tasks)
    parcels = parcels_by_task(*records, size // tasks)[1].values()
    members = parcels.map(
        lambda sent: sum(len(rows) for one in sent for (_, kind), (rows, _) in one.items() if "block" in kind)
    ).collect()
    assert len(members) == tasks
    assert max(members) < 1.5 * sum(members) / tasks


def test_the_command_links_parquet_into_a_folder(spark, run, examples, tmp_path):
    files = [tmp_path / "census [1860].parquet", tmp_path / "baptisms.parquet"]
    for name, file in zip(("census", "baptisms"), files, strict=True):
        pl.read_csv(examples / f"{name}.csv").rename({"given": "Called"}).write_parquet(file)
    (tmp_path / "byname-decisions.csv").write_text(
        f"left_source,left_id,right_source,right_id,decision\n{files[0].name},c3,{files[1].name},b1,different\n"
    )
    earlier = tmp_path / "links"
    earlier.mkdir()
    (earlier / "_SUCCESS").touch()
    (earlier / "part-0.parquet").touch()
    arguments = "link", *files, "--column", "given=Called", "--roles", "self,father"
    run(*arguments, "--save-model", tmp_path / "given.json")
    arguments += "--model", tmp_path / "given.json"
    expected = run(*arguments)
    result = run(
        *arguments, "--spark", MASTER, "-o", earlier, "--force", "--save-model", tmp_path / "used.json"
    )
    assert (tmp_path / "used.json").read_text() == (tmp_path / "given.json").read_text()
    links = (
        pl.read_parquet(earlier / "*.parquet").select(shown := ("left_id", "right_id", "right_role")).rows()
    )
    assert sorted(links) == sorted(tuple(map(row.get, shown)) for row in expected.rows)
    assert len(links) > 5
    assert ("c3", "b1", "self") not in links
    assert result.stderr == expected.stderr
    assert not list(tmp_path.glob(".links*"))


def test_the_command_prints_keys(spark, run, tmp_path):
    pl.DataFrame({"id": [1, 1], "name": ["Ann Hale", "Peggy Barnes"]}).write_parquet(
        tmp_path / "people.parquet"
    )
    arguments = "standardize", tmp_path / "people.parquet", "--method", "soundex,regional"
    assert run(*arguments, "--spark", MASTER).stdout == run(*arguments).stdout


def test_a_component_that_is_too_large_loses_its_weakest_edges(spark, frame, monkeypatch):
    # As in a large job, the driver gathers in several turns.
    monkeypatch.setattr("byname.adapters.spark.exchange.GATHERED_AT_ONCE", 1)
    sides, _ = records_in([on_spark.read(frame(villagers(20, seed=4)))], 10)
    # One chain of all the records, with a weak link in the middle.
    a, bits = np.arange(19), np.where(np.arange(19) == 9, -14.0, 5.0)
    halves = [Edges(own << 32 | own + 1, bits[own]) for own in (a[::2], a[1::2])]
    edges = spark.sparkContext.parallelize(halves, 2)
    tasks, notes = components(sides, edges, NOTHING, 9, 10)
    places = tasks.map(lambda own: (own.sides[0].column("place").tolist(), len(own.pairs))).collect()
    assert sorted(places) == [(list(range(10)), 9), (list(range(10, 20)), 9)]
    assert "so 1 were left out" in notes[0]
    with pytest.raises(byname.BynameError, match="9 likely pairs hang together, and a task has room for 8"):
        components(sides, edges, NOTHING, 8, 10)


def test_a_record_without_candidates_stands_alone(frame):
    found = on_spark.dedupe(frame(pl.DataFrame({"name": ["Ann Hale"]})))
    assert gathered(found).rows() == [("1", "table", 1, 1, None, "Ann Hale", None)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pl.DataFrame({"id": [7, 7], "name": ["Ann Hale", "Mary Hale"]}), 'the id "7" is in both row 1 and'),
        (pl.DataFrame({"page": [1]}), "no column holds a name"),
        (pl.DataFrame(schema={"name": pl.String}), "it holds no records"),
    ],
)
def test_a_faulty_table_is_refused(frame, table, message):
    with pytest.raises(byname.BynameError, match=message):
        on_spark.dedupe(frame(table))


def test_ids_are_judged_by_the_whole_table_and_not_by_its_sample(frame, monkeypatch):
    monkeypatch.setattr("byname.adapters.spark.rows.SAMPLE_ROWS", 6)
    table = pl.DataFrame({"key": [*range(101, 130), 118], "name": ["Ann Hale"] * 30})
    with pytest.raises(byname.BynameError, match='the id "118" is in both row 18 and row 30 '):
        split(on_spark.read(frame(table), columns={"id": "key"}), 15)
    rows = split(on_spark.read(frame(table.rename({"key": "id"}).head(29))), 15).parts.collect()
    assert [int(one) for own in rows for one in own.keys["id"]] == [*range(101, 130)]


def test_a_ditto_mark_finds_its_value_many_parts_above(frame, monkeypatch):
    # The sample has only the first row of each part, and the given names' one mark is in a second row.
    monkeypatch.setattr("byname.adapters.spark.rows.SAMPLE_ROWS", 0)
    surname = ["Hale", None, *["ditto"] * 6, "Roe", "do."]
    table = pl.DataFrame({"given": ["Ann", "do.", *["Eve"] * 8], "surname": surname})
    found = split(on_spark.read(frame(table)), 3)
    assert found.parts.first().records(found.reader).people["given"].to_list() == ["Ann", "Ann", "Eve"]
    surnames = [one for rows in found.parts.collect() for one in rows.records(found.reader).people["surname"]]
    assert (
        surnames
        == byname.read(table).people["surname"].to_list()
        == ["Hale", None, *["Hale"] * 6, "Roe", "Roe"]
    )


def test_a_ditto_mark_within_a_name_finds_its_surname_many_parts_above(frame, monkeypatch):
    monkeypatch.setattr("byname.adapters.spark.rows.SAMPLE_ROWS", 0)
    names = ["John Hale", "Ann do", None, "Eve do", "ditto", 'Sue "', "ditto", "Tom Roe", "Jo do", "Al do"]
    table = pl.DataFrame({"name": names})
    found = split(on_spark.read(frame(table)), 3)
    read = [one for rows in found.parts.collect() for one in rows.records(found.reader).people["name"]]
    assert read == byname.read(table).people["name"].to_list()
    assert read[3:] == ["Eve Hale"] * 2 + ["Sue Hale"] * 2 + ["Tom Roe", "Jo Roe", "Al Roe"]


def test_two_columns_of_one_name_are_refused(spark):
    with pytest.raises(byname.BynameError, match='two columns are called "name"'):
        on_spark.dedupe(spark.sql("SELECT 'Ann Hale' AS name, 'Mary Hale' AS name"))


def test_a_tasks_error_reaches_the_driver_as_one_line(frame):
    keyed = on_spark.standardize(frame(pl.DataFrame({"name": ["Ann Hale"] * SAMPLE_ROWS + ["x" * 100_000]})))
    with pytest.raises(byname.BynameError, match=r"\Atable: .*characters.*\Z"), plain_errors():
        keyed.collect()


def test_a_file_that_is_no_parquet_is_named(spark, run, examples):
    result = run("dedupe", examples / "census.csv", "--spark", MASTER, ok=False)
    assert "census.csv: Spark cannot read this as Parquet" in result.stderr


def descendants(process):
    children = [
        child
        for file in Path(f"/proc/{process}/task").glob("*/children")
        for child in file.read_text().split()
    ]
    return [process, *(one for child in children for one in descendants(child))]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_nothing_listens_beyond_loopback(spark):
    spark.sparkContext.parallelize(range(2), 2).map(str).collect()
    processes = [Path(f"/proc/{one}") for one in descendants(os.getpid())[1:]]
    sockets = {file.resolve().name for one in processes for file in (one / "fd").iterdir()}
    addresses = set()
    for table in Path("/proc/net").glob("tcp*"):
        for _, local, _, state, *_, inode in (
            line.split()[:10] for line in table.read_text().splitlines()[1:]
        ):
            if state == "0A" and f"socket:[{inode}]" in sockets:
                words = re.findall(".{8}", local.partition(":")[0])
                address = ipaddress.ip_address(
                    b"".join(int(word, 16).to_bytes(4, sys.byteorder) for word in words)
                )
                addresses.add(getattr(address, "ipv4_mapped", None) or address)
    assert addresses
    assert all(address.is_loopback for address in addresses)


@pytest.mark.parametrize(
    "table",
    [
        {"surname": ["Hale", None, *["ditto"] * 6, "Roe", "do."]},
        {
            "name": [
                "John Hale",
                "Ann do",
                None,
                "Eve do",
                "ditto",
                'Sue "',
                "ditto",
                "Tom Roe",
                "Jo do",
                "Al do",
            ]
        },
    ],
)
def test_keys_follow_ditto_marks_across_partitions(spark, monkeypatch, table):
    monkeypatch.setattr("byname.adapters.spark.keys.TASK_RECORDS", 2)
    rows = spark.sparkContext.parallelize(pl.DataFrame(table).rows(), 4).toDF(list(table))
    keyed = on_spark.standardize(rows, method="soundex").collect()
    assert list(map(tuple, keyed)) == byname.standardize(table, method="soundex").rows()
    assert keyed[6].surname_soundex == "H400"
