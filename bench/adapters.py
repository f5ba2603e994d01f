"""What each adapter costs beyond the plain function, on surnames drawn by their frequency.

The peer is jellyfish's Soundex called for each row, the usual way to get one in Polars or DuckDB. Keys and guesses
are remembered, so each job is timed on names that it has not met, and then again on the same ones.
"""

import os

import duckdb
import jellyfish
import polars as pl
from harness import apart, best_of, heading, options_parser, row
from numpy.random import default_rng

import byname
from byname.adapters.duckdb import register
from byname.adapters.polars import Names

WARMING_ROWS = 20_000
NAMES = Names(pl.col("surname"))


def lazily(expression):
    return lambda frame, _connection: frame.lazy().select(expression).collect(engine="streaming")


def sql(query):
    return lambda _frame, connection: connection.execute(f"CREATE OR REPLACE TABLE keyed AS {query}")


JOBS = {
    ("Soundex", "byname.encode"): lambda frame, _: byname.encode(frame["surname"], "soundex"),
    ("Soundex", "Polars"): lazily(NAMES.encode("soundex")),
    ("Soundex", "Polars, jellyfish"): lazily(pl.col("surname").map_elements(jellyfish.soundex, pl.String)),
    ("Soundex", "DuckDB"): sql("SELECT byname_soundex(surname) FROM people"),
    ("Soundex", "DuckDB, jellyfish"): sql("SELECT peer_soundex(surname) FROM people"),
    ("Regional keys", "byname.keys"): lambda frame, _: byname.keys(
        frame["surname"], "regional", field="surname"
    ),
    ("Regional keys", "Polars"): lazily(NAMES.keys(field="surname")),
    ("Regional keys", "DuckDB"): sql("SELECT byname_keys(surname, 'surname') FROM people"),
    ("Regional keys", "DuckDB, byname_keyed"): sql(
        "SELECT keys FROM byname_keyed(people, surname, 'surname')"
    ),
    ("Weights", "byname.compare"): lambda frame, _: byname.compare(*frame, field="surname"),
    ("Weights", "Polars"): lazily(NAMES.weight("other", field="surname")),
    ("Weights", "DuckDB"): sql("SELECT byname_weight(surname, other, 'surname') FROM people"),
    ("Weights", "DuckDB, byname_weighed"): sql(
        "SELECT weight FROM byname_weighed(people, surname, other, 'surname')"
    ),
}


def seconds(job, data, rows):
    os.environ["BYNAME_COMPILE"] = "always"
    census = pl.read_csv(data / "frequencies" / "us_surnames_2010.csv").drop_nulls("name")
    counts = census["count"].to_numpy()
    drawn = default_rng(0).choice(len(census), (2, rows), p=counts / counts.sum())
    frame = pl.DataFrame(
        {"surname": census["name"].gather(drawn[0]), "other": census["name"].gather(drawn[1])}
    )
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    register(connection)
    connection.create_function("peer_soundex", lambda name: jellyfish.soundex(name), ["VARCHAR"], "VARCHAR")

    def timed(people):
        connection.register("given", people.to_arrow())
        connection.execute("CREATE OR REPLACE TABLE people AS FROM given")
        return best_of(1, JOBS[job], people, connection)[1]

    # Other names load the catalog and the kernels.
    timed(frame.head(WARMING_ROWS).select(pl.all() + "O"))
    return timed(frame), timed(frame)


def main():
    options = options_parser(__doc__).parse_args()
    rows = 50_000 if options.quick else 1_000_000
    heading(
        "Job", "Through", f"Seconds for {rows:,}", "Against the function", "Again", "Growth at 10x", "Peak MB"
    )
    plain = {}
    for job in JOBS:
        (tenth, _), _ = apart(seconds, job, options.data, rows // 10)
        (whole, again), peak = apart(seconds, job, options.data, rows)
        ratio = whole / plain.setdefault(job[0], whole)
        row(*job, f"{whole:.2f}", f"{ratio:.1f}x", f"{again:.2f}", f"{whole / tenth:.1f}x", f"{peak:.0f}")


if __name__ == "__main__":
    main()
