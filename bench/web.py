"""Errors and latency of `byname serve` on loopback, for one client and for fifty that never pause.

The peer is the same search called in Python, which shows what the web layer adds. Clients and server share
the machine. Then the review's requests are timed on lists of 1,000 and of 100,000 pairs. The exit status is 1 if
any request failed.
"""

import argparse
import http.client
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np
import polars as pl

import byname

CLIENTS = 50
BATCH = 10
# As the page asks for them.
PAGE = 50
HEAD = """| Request | Clients | Requests | Errors | Median, ms | 95%, ms | Worst, ms | A second |
|---|--:|--:|--:|--:|--:|--:|--:|"""
JSON, FORM = "application/json", "application/x-www-form-urlencoded"


class Request(NamedTuple):
    path: str
    method: str = "GET"
    body: str | None = None
    media: str = JSON


@contextmanager
def serving(files: Sequence[Path], folder: str) -> Iterator[int]:
    """The port of a server whose catalog and decisions are in `folder`."""
    options = ["--port", "0", "--no-browser", "--decisions", f"{folder}/decisions.csv"]
    command = [sys.executable, "-m", "byname", "serve", *map(str, files), *options]
    environment = os.environ | {"BYNAME_CATALOG": f"{folder}/catalog.tsv"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield int(next(found[1] for line in server.stderr if (found := re.search(r":(\d+)/ ", line))))
        finally:
            server.terminate()
            sys.stderr.write(server.stderr.read())


def connect(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120))


def send(connection: http.client.HTTPConnection, request: Request) -> tuple[int, bytes]:
    body = request.body and request.body.encode()
    connection.request(request.method, request.path, body, {"Content-Type": request.media})
    response = connection.getresponse()
    return response.status, response.read()


def ask(port: int, request: Request) -> Any:
    with connect(port) as connection:
        return json.loads(send(connection, request)[1])


def row(label: str, clients: int, seconds: Sequence[float], errors: int, elapsed: float) -> None:
    median, high, worst = 1000 * np.percentile(seconds, [50, 95, 100])
    print(
        f"| {label} | {clients} | {len(seconds):,} | {errors} | {median:,.1f} | {high:,.1f} | {worst:,.1f} "
        f"| {len(seconds) / elapsed:,.0f} |",
        flush=True,
    )


def load(label: str, port: int, requests: Sequence[Request], clients: int) -> tuple[float, int]:
    """Print a row; give the median in seconds and the number of errors."""

    def client(number: int) -> list[tuple[float, object]]:
        timed = []
        with connect(port) as connection:
            for request in requests[number::clients]:
                start = time.perf_counter()
                try:
                    outcome = send(connection, request)[0]
                except (OSError, http.client.HTTPException) as error:
                    outcome = repr(error)
                    connection.close()
                timed.append((time.perf_counter() - start, outcome))
        return timed

    start = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        seconds, outcomes = zip(
            *(one for timed in pool.map(client, range(clients)) for one in timed), strict=True
        )
    errors = Counter(outcome for outcome in outcomes if outcome != 200)
    row(label, clients, seconds, errors.total(), time.perf_counter() - start)
    if errors:
        print(dict(errors), file=sys.stderr)
    return float(np.median(seconds)), errors.total()


def in_python(files: Sequence[Path], names: Sequence[str]) -> float:
    index, seconds = byname.Index.build(list(files)), []
    index.variants(names[0])
    for name in names:
        start = time.perf_counter()
        index.search(name, explain=True)
        index.variants(name)
        seconds.append(time.perf_counter() - start)
    row("Search, in Python", 1, seconds, 0, sum(seconds))
    return float(np.median(seconds))


def linked(port: int, files: Sequence[Path]) -> str:
    """The path of a finished run."""
    order = json.dumps({"kind": "link", "sources": list(map(str, files))})
    path = f"/api/runs/{ask(port, Request('/api/runs', 'POST', order))['id']}"
    while ask(port, Request(path))["state"] == "running":
        time.sleep(0.2)
    return path


def reviewing(port: int, files: Sequence[Path], count: int) -> list[Request]:
    """Link the files, and give the requests that look at a pair and decide it."""
    path, same = linked(port, files), json.dumps({"decision": "same"})
    looks = [Request(f"{path}/pairs/{number}") for number in range(count)]
    return [one for look in looks for one in (look, Request(f"{look.path}/decision", "PUT", same))]


def measure(files: Sequence[Path], names: list[str]) -> int:
    def search(name: str, **more: bool) -> Request:
        return Request(f"/api/search?{urlencode({'name': name, **more})}")

    def reconcile(batch: list[str]) -> Request:
        queries = json.dumps({name: {"query": name} for name in batch})
        return Request("/reconcile", "POST", urlencode({"queries": queries}), FORM)

    few = len(names) // 5
    searches = list(map(search, names))
    kinds = {
        "Search, last word unfinished": [search(name[:-2], unfinished=True) for name in names[: 2 * few]],
        "Variants": [Request(f"/api/variants?name={name.split()[-1]}") for name in names[:few]],
        f"Reconcile {BATCH} names": [reconcile(names[first : first + BATCH]) for first in range(few)],
    }
    with tempfile.TemporaryDirectory() as folder, serving(files, folder) as port:
        records = sum(file["records"] for file in ask(port, Request("/api/sources"))["sources"])
        print(f"\n{records:,} records\n")
        print(HEAD)
        for requests in (searches, *kinds.values()):
            ask(port, requests[0])
        peer = in_python(files, names[:few])
        own, errors = load("Search", port, searches[:few], 1)
        errors += load("Search", port, searches, CLIENTS)[1]
        kinds["Show or decide a pair"] = reviewing(port, files, few // 2)
        for label, requests in kinds.items():
            errors += load(label, port, requests[: few // 4], 1)[1] + load(label, port, requests, CLIENTS)[1]
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"\nA search over HTTP takes {own / peer:.1f}x the time in Python. Server's peak: {peak:,.0f} MB.")
    return errors


def long_list(census: pl.DataFrame, size: int, count: int) -> int:
    """Link made-up people, who have the census's names, to a copy of themselves, and go through the pairs."""
    people = pl.DataFrame(
        census[column].drop_nulls().sample(size, with_replacement=True, shuffle=True, seed=seed)
        for seed, column in enumerate(("given", "surname", "birth_place"))
    )
    days = np.datetime64("1800-01-01") + np.random.default_rng(0).integers(0, 36_500, size)
    people = people.with_columns(birth_date=days).with_row_index("id")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("one.csv", "two.csv")]
        for file in files:
            people.write_csv(file)
        with serving(files, folder) as port:
            path = f"{linked(port, files)}/pairs"
            total = ask(port, Request(f"{path}?words=a"))["counts"]["all"]
            numbers, same = range(0, total, total // count), json.dumps({"decision": "same"})
            filters = (urlencode({"words": name, "top": PAGE}) for name in people["surname"].head(count))
            kinds = {
                "A page of the list": [Request(f"{path}?around={number}&top={PAGE}") for number in numbers],
                "The list, filtered": [Request(f"{path}?{words}") for words in filters],
                "A pair": [Request(f"{path}/{number}") for number in numbers],
                "A decision": [Request(f"{path}/{number}/decision", "PUT", same) for number in numbers],
            }
            print(f"\n{total:,} pairs\n\n{HEAD}")
            return sum(load(label, port, requests, 1)[1] for label, requests in kinds.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--quick", action="store_true", help="fewer requests, on a tenth of the records")
    parser.add_argument("--lists", action="store_true", help="only the long lists")
    options = parser.parse_args()
    files = [options.data / "union_army" / name for name in ("army.csv", "census.csv")]
    tables = [pl.read_csv(file, infer_schema=False) for file in files]
    whole = tables[0].select(pl.concat_str("given", "surname", separator=" ")).to_series()
    names = whole.filter(whole.str.contains(r"^[A-Z]{3,}( [A-Z])? [A-Z]{5,}$"))
    asked = names.sample(250 if options.quick else 1000, seed=0).to_list()
    with tempfile.TemporaryDirectory() as folder:
        tenths = [Path(folder, file.name) for file in files]
        for table, tenth in zip(tables, tenths, strict=True):
            table.sort("surname").head(len(table) // 10).write_csv(tenth)
        sizes = [] if options.lists else [tenths if options.quick else files]
        errors = sum(measure(size, asked) for size in sizes)
    errors += sum(long_list(tables[1], size, 30) for size in ([1000] if options.quick else [1000, 100_000]))
    sys.exit(bool(errors))


if __name__ == "__main__":
    main()
