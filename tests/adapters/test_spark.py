"""One real Spark with two executor processes serves all of these. Each run of `link` takes many seconds."""

import ipaddress
import os
import re
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest
from numpy.random import default_rng
from polars.testing import assert_frame_equal

import byname
from byname.adapters import spark as on_spark
from byname.adapters.duckdb import register
from byname.adapters.polars import Names
from byname.adapters.spark.blocks import parcels_by_task
from byname.adapters.spark.parts import read_file
from byname.adapters.spark.shelves import shelve
from byname.adapters.spark.starting import plain_errors

MASTER = "local-cluster[2,1,1024]"
pytestmark = pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")


@pytest.fixture(scope="module")
def spark():
    # These runs are too short to repay Java's optimizing compiler.
    quick = {f"spark.{part}.extraJavaOptions": "-XX:TieredStopAtLevel=1" for part in ("driver", "executor")}
    with on_spark.session(MASTER, settings=quick | {"spark.sql.shuffle.partitions": "2"}) as session:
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


def test_the_links_on_union_army_are_those_of_one_machine(frame, shared_data):
    census, army = (
        pl.read_csv(shared_data / "union_army" / f"{name}.csv", infer_schema=False)
        for name in ("census", "army")
    )
    summaries, expected = [], byname.find_links(census, army)
    links = gathered(on_spark.link(frame(census), frame(army), task_records=40_000, report=summaries.append))
    assert len(links) > 10_000
    assert links["probability"].is_sorted(descending=True)
    assert_same(links, expected.links().select(links.columns), "left_id")
    assert summaries[0][:3] == expected.summary[:3]


def test_the_clusters_of_crowded_names_are_those_of_one_machine(frame):
    # Only one file has ids and fathers.
    first = villagers(500, seed=1).with_row_index("id").with_columns(father_given=pl.lit("Thomas Henry"))
    second = pl.concat([villagers(200, seed=2), villagers(500, seed=1).head(100)])
    decisions = pl.DataFrame(
        [("table 1", "0", "table 2", "201", "different"), ("table 1", "7", "table 2", "3", "same")],
        ["left_source", "left_id", "right_source", "right_id", "decision"],
        orient="row",
    )
    options, summaries = {"also": ["occupation"], "decisions": decisions}, []
    found = on_spark.dedupe(
        [frame(first), frame(second)], task_records=400, report=summaries.append, **options
    )
    expected = byname.find_duplicates([first, second], **options)
    assert_same(gathered(found), expected.clusters(), "source", "id")
    assert summaries[0][:3] == expected.summary[:3]
    assert expected.summary.linked > 0


def test_a_common_name_does_not_swamp_one_task(spark, frame):
    size, tasks = 6000, 4
    file = read_file(on_spark.read(frame(villagers(size, seed=3))), 0, (), size // tasks)
    shelves, _ = shelve(
        spark.sparkContext, [[file]], model=None, task_records=size // tasks, smaller_first=False
    )
    parcels = parcels_by_task(shelves, size // tasks)[1].values()
    members = parcels.map(
        lambda sent: sum(len(rows) for _, one in sent for kind, (rows, _) in one.items() if "block" in kind)
    ).collect()
    assert len(members) == tasks
    assert max(members) < 1.5 * sum(members) / tasks


def test_the_command_links_parquet_into_a_folder(spark, run, examples, tmp_path):
    files = [tmp_path / "census [1860].parquet", tmp_path / "baptisms.parquet"]
    for name, file in zip(("census", "baptisms"), files, strict=True):
        pl.read_csv(examples / f"{name}.csv").rename({"given": "Called"}).write_parquet(file)
    byname.decide(tmp_path / "byname-decisions.csv", (files[0], "c3"), (files[1], "b1"), "different")
    earlier = tmp_path / "links"
    earlier.mkdir()
    (earlier / "_SUCCESS").touch()
    (earlier / "part-0.parquet").touch()
    expected = run("link", *files, "--column", "given=Called")
    result = run("link", *files, "--column", "given=Called", "--spark", MASTER, "-o", earlier, "--force")
    links = pl.read_parquet(earlier / "*.parquet").select("left_id", "right_id").rows()
    assert sorted(links) == sorted((row["left_id"], row["right_id"]) for row in expected.rows)
    assert len(links) > 5
    assert ("c3", "b1") not in links
    assert result.stderr == expected.stderr
    assert not list(tmp_path.glob(".links*"))


def test_the_command_prints_keys(spark, run, tmp_path):
    pl.DataFrame({"id": [1, 1], "name": ["Ann Hale", "Peggy Barnes"]}).write_parquet(
        tmp_path / "people.parquet"
    )
    arguments = "standardize", tmp_path / "people.parquet", "--method", "soundex,regional"
    assert run(*arguments, "--spark", MASTER).stdout == run(*arguments).stdout


def test_the_driver_gathers_no_more_edges_than_it_is_allowed(frame):
    with pytest.raises(byname.BynameError, match="the driver has room for 2"):
        on_spark.dedupe(frame(pl.DataFrame({"name": ["Ann Hale"] * 3})), max_edges=2)


def test_a_record_without_candidates_stands_alone(frame):
    found = on_spark.dedupe(frame(pl.DataFrame({"name": ["Ann Hale"]})))
    assert gathered(found).rows() == [("1", "table", 1, 1, None, "Ann Hale", None)]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pl.DataFrame({"id": [7, 7], "name": ["Ann Hale", "Mary Hale"]}), 'the id "7" is in several rows'),
        (pl.DataFrame({"page": [1]}), "no column holds a name"),
        (pl.DataFrame(schema={"name": pl.String}), "it holds no records"),
    ],
)
def test_a_faulty_table_is_refused(frame, table, message):
    with pytest.raises(byname.BynameError, match=message):
        on_spark.dedupe(frame(table))


def test_a_tasks_error_reaches_the_driver_as_one_line(frame):
    keyed = on_spark.standardize(frame(pl.DataFrame({"name": ["x" * 100_000]})))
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
def test_two_executor_processes_run_and_nothing_listens_beyond_loopback(spark):
    spark.sparkContext.parallelize(range(2), 2).barrier().mapPartitions(list).collect()
    processes = [Path(f"/proc/{one}") for one in descendants(os.getpid())[1:]]
    assert sum(b"ExecutorBackend" in (one / "cmdline").read_bytes() for one in processes) == 2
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
