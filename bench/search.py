"""Search in synthetic records against SQLite and tantivy: the build, the lookup of given variants, the whole query.

python bench/search.py [--quick]

A process compiles its kernels after some hundreds of searches, and remembers the variants of the names that it has
been asked. So the whole query is timed in three states: as a script starts, compiled, and as a server goes on.
"""

import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl
import tantivy
from harness import apart, best_of, heading, options_parser, row
from synthetic import population, recorded

import byname
from byname.searching.postings import Variants

TOP, QUERIES, VARIANTS, EARLIER = 20, 300, 10, 2000


def first_pieces(records):
    """The peers are given their terms ready: the first given name and the surname, in small letters."""
    return records.select(
        "id", pl.col("given").str.extract(r"^(\w+)").str.to_lowercase(), pl.col("surname").str.to_lowercase()
    )


def build_ours(folder):
    records = pl.read_parquet(folder / "records.parquet")
    read, reading = best_of(1, byname.read, records)
    return reading, best_of(1, lambda: byname.Index.build(read).save(folder / "ours.idx", force=True))[1]


def build_sqlite(folder):
    records = pl.read_parquet(folder / "records.parquet")
    rows = first_pieces(records).hstack(records.select("sex", "birth_year", "birth_place"))

    def build():
        with sqlite3.connect(folder / "peer.db") as base:
            base.executescript("pragma journal_mode=off; pragma synchronous=off; pragma cache_size=-1000000")
            base.execute("create table people (id, given, surname, sex, birth_year, birth_place)")
            base.executemany("insert into people values (?, ?, ?, ?, ?, ?)", rows.iter_rows())
            base.execute("create index names on people (surname, given)")

    return 0, best_of(1, build)[1]


def build_tantivy(folder):
    rows, schema = first_pieces(pl.read_parquet(folder / "records.parquet")), tantivy.SchemaBuilder()
    for name in rows.columns:
        schema.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    (folder / "tantivy").mkdir()

    def build():
        writer = tantivy.Index(schema.build(), str(folder / "tantivy")).writer(500_000_000)
        for id_, given, surname in rows.fill_null("").iter_rows():
            writer.add_document(tantivy.Document(id=id_, given=given, surname=surname))
        writer.commit()
        writer.wait_merging_threads()

    return 0, best_of(1, build)[1]


def milliseconds(work, queries):
    """The mean time of a query. Each is run once, after others have warmed the caches."""
    for query in queries[:20]:
        work(*query)
    return 1000 * best_of(1, lambda: [work(*query) for query in queries[20:]])[1] / len(queries[20:])


def lookups(index, base, names):
    """Both are handed each name's likeliest variants with their weights, and give the best rows."""
    ours, theirs = [], []
    for name in names:
        lists, tables = [], []
        for field, text in zip(("given", "surname"), name, strict=True):
            lexicon = index.contents.lexicons[field]
            found = lexicon.neighbours(lexicon.terms_of([text]), floor=2.0, initials=False)
            found = found.where(np.argsort(-lexicon.terms.share[found.name] * 2**found.weight)[:VARIANTS])
            lists.append(Variants(found.name, found.weight))
            tables.append(
                list(
                    zip(
                        lexicon.terms.text[found.name].astype(str).tolist(),
                        found.weight.tolist(),
                        strict=True,
                    )
                )
            )
        if all(tables):
            ours.append(lists)
            theirs.append(tables)

    def in_sqlite(given, surname):
        weights = dict(given), dict(surname)
        marks = [",".join("?" * len(names)) for names in weights]
        query = f"select rowid, given, surname from people where given in ({marks[0]}) and surname in ({marks[1]})"
        rows = base.execute(query, [*weights[0], *weights[1]]).fetchall()
        return sorted(rows, key=lambda row: -weights[0][row[1]] - weights[1][row[2]])[:TOP]

    def in_ours(given, surname):
        return index.contents.postings.best(given, surname, TOP, slack=0, different=-np.inf)[:TOP]

    with mock.patch.dict(os.environ, BYNAME_COMPILE="always"):
        return milliseconds(in_ours, ours), milliseconds(in_sqlite, theirs)


def whole_queries(path, peer, names, earlier):
    """Each gives the stored fields of its best records. tantivy reaches two edits in either name."""
    searcher = peer.searcher()

    def in_tantivy(given, surname):
        terms = zip(("given", "surname"), (given, surname), strict=True)
        clauses = [
            (tantivy.Occur.Must, tantivy.Query.fuzzy_term_query(peer.schema, *term, distance=2))
            for term in terms
        ]
        return [
            searcher.doc(address)
            for _, address in searcher.search(tantivy.Query.boolean_query(clauses), TOP).hits
        ]

    typed, ours = [f"{given} {surname}" for given, surname in names], {}
    for label, setting, before in (
        ("whole, not yet compiled", "never", []),
        ("whole", "always", []),
        (f"whole, after {len(earlier):,} others", "always", earlier),
    ):
        with mock.patch.dict(os.environ, BYNAME_COMPILE=setting):
            # Opened anew, it remembers no variants.
            index = byname.Index.open(path)
            for name in before:
                index.search(" ".join(name))
            ours[label] = milliseconds(index.search, [(name,) for name in typed])
    with mock.patch.dict(os.environ, BYNAME_COMPILE="always"):
        ours["whole, in bulk"] = 1000 * best_of(1, index.search, typed, top=TOP)[1] / len(typed)
    return ours, milliseconds(in_tantivy, names)


def measure(size, folder):
    people = population(size, seed=7)
    recorded(people, "r", seed=8).drop("person").write_parquet(folder / "records.parquet")
    builds = {build.__name__: apart(build, folder) for build in (build_ours, build_sqlite, build_tantivy)}
    heading(f"Build, {size:,} records", "Seconds", "Peak MB", "Ratio")
    (reading, ours), _ = builds["build_ours"]
    row("byname, parsing the names", f"{reading:.1f}", "", "")
    for name, ((_, seconds), peak) in builds.items():
        row(
            name.removeprefix("build_"),
            f"{seconds:.1f}",
            f"{peak:.0f}",
            f"{seconds / ours:.1f}x ({seconds / (ours + reading):.1f}x with parsing)" * (seconds != ours),
        )

    # Typical queries are other clerks' records of people in the index.
    again = first_pieces(recorded(people.head(5000), "q", seed=9)).drop("id").drop_nulls()
    again = again.filter(pl.all_horizontal(pl.all().str.contains(r"^[a-z]{2,}$")))
    commonest = [people[field].value_counts(sort=True)[field].head(18) for field in ("given", "surname")]
    kinds = {
        "typical": again.head(QUERIES).rows(),
        "common": [(g, s) for g in commonest[0] for s in commonest[1]],
    }
    index, base = byname.Index.open(folder / "ours.idx"), sqlite3.connect(folder / "peer.db")
    base.executescript("pragma mmap_size=4000000000; pragma cache_size=-1000000")
    heading("Query", "Names", "byname ms", "Peer", "Peer ms", "Ratio")
    for kind, names in kinds.items():
        ours, theirs = lookups(index, base, names)
        row("variants given", kind, f"{ours:.3f}", "SQLite", f"{theirs:.3f}", f"{theirs / ours:.1f}x")
        peer, earlier = tantivy.Index.open(str(folder / "tantivy")), again.slice(QUERIES, EARLIER).rows()
        each, theirs = whole_queries(folder / "ours.idx", peer, names, earlier)
        for label, ours in each.items():
            row(label, kind, f"{ours:.2f}", "tantivy", f"{theirs:.2f}", f"{theirs / ours:.1f}x")

    def command(name):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "byname", "search", " ".join(name), folder / "ours.idx"],
            check=True,
            capture_output=True,
        )
        return time.perf_counter() - start

    print(
        f"\nOne search from the command line: {statistics.median(map(command, kinds['typical'][:9])):.2f} s"
    )


if __name__ == "__main__":
    options = options_parser(__doc__).parse_args()
    for size in (50_000,) if options.quick else (500_000, 5_000_000):
        with tempfile.TemporaryDirectory() as temporary:
            measure(size, Path(temporary))
