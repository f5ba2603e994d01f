"""Time `byname.encode` on a Polars column, normalizing included, against the libraries.

A library gets a ready list of clean Python strings and returns a list, which is its fastest way.
Each figure is the best of a few runs, after one that loads the kernels. Needs jellyfish, goldenphonetic
and doublemetaphone.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import doublemetaphone
import goldenphonetic
import jellyfish
import polars as pl
from numpy.random import default_rng

from byname.spelling import ENCODERS, encode

PEERS = {
    method: {library.__name__: getattr(library, method) for library in (jellyfish, goldenphonetic)}
    for method in ("soundex", "nysiis", "metaphone")
} | {"double_metaphone": {"doublemetaphone": doublemetaphone.doublemetaphone}}


def best_seconds(job, runs):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        del result
    return min(times)


def apply(function, names):
    return list(map(function, names))


def columns(data, rows):
    distinct = (data / "name_lists" / "surname_common.txt").read_text(encoding="utf-8").split()
    yield f"{len(distinct):,} distinct", pl.Series(distinct), 7
    census = pl.read_csv(data / "frequencies" / "us_surnames_2010.csv")
    counts = census["count"].to_numpy()
    drawn = census["name"].gather(default_rng(0).choice(len(census), rows, p=counts / counts.sum()))
    # Built anew, as if read from a file, so that equal names share no storage.
    yield f"{rows:,} by frequency", pl.Series(drawn.to_list()), 2


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--rows", type=int, default=5_000_000)
    options = parser.parse_args()
    print("| Surnames | Encoder | byname, ns a name | Fastest library | Its ns a name | Ratio |")
    print("|---|---|--:|---|--:|--:|")
    for label, column, runs in columns(options.data, options.rows):
        names, scale = column.to_list(), 1e9 / len(column)
        for method in ENCODERS:
            encode(column, method)
            ours = best_seconds(partial(encode, column, method), runs) * scale
            peers = {
                library: best_seconds(partial(apply, function, names), runs) * scale
                for library, function in PEERS.get(method, {}).items()
            }
            fastest = min(peers, key=peers.get, default=None)
            rest = f"{fastest} | {peers[fastest]:.0f} | {peers[fastest] / ours:.1f}x" if peers else "none | |"
            print(f"| {label} | {method} | {ours:.0f} | {rest} |", flush=True)


if __name__ == "__main__":
    main()
