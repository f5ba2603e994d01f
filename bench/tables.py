"""Time and memory of reading a table of people, at two sizes.

The peer is what one would write without byname: pandas for the file, and nameparser for each distinct name.
It reads no dates or places. The names, years and places are drawn from the Union Army census, each column on
its own. Each reading runs in a fresh process, and its time leaves out imports.
"""

import tempfile
import time
from pathlib import Path

from harness import apart, heading, options_parser, row

# nameparser keeps nothing between names, so a sample gives its rate.
PEER_SAMPLE = 2_000


def write_people(census, count, path):
    import polars as pl

    people = pl.read_csv(census, infer_schema=False)
    drawn = [column.sample(count, with_replacement=True, seed=seed) for seed, column in enumerate(people)]
    pl.DataFrame(drawn).with_columns(id=pl.int_range(count)).write_csv(path)


def ours(*paths):
    """Seconds on the clock and of the processor."""
    from byname.records import read

    start, used = time.perf_counter(), time.process_time()
    records = [read(path) for path in paths]
    return time.perf_counter() - start, time.process_time() - used, sum(map(len, records))


def peer(*paths):
    import nameparser
    import pandas as pd

    start = time.perf_counter()
    people = pd.concat([pd.read_csv(path, dtype=str) for path in paths])
    names = (people["given"] + " " + people["surname"]).dropna().unique()
    read = time.perf_counter()
    for name in names[:PEER_SAMPLE]:
        nameparser.parse(name)
    return read - start, (time.perf_counter() - read) * len(names) / PEER_SAMPLE


def report(label, *paths):
    (seconds, used, count), memory = apart(ours, *paths)
    (reading, parsing), _ = apart(peer, *paths)
    times = (f"{figure:.2f}" for figure in (seconds, used, reading, reading + parsing))
    row(label, f"{count:,}", f"{memory:.0f}", *times, f"{(reading + parsing) / seconds:.0f}x")
    return seconds


def main():
    options = options_parser(__doc__).parse_args()
    army = options.data / "union_army"
    heading("Table", "Rows", "Peak MB", "Seconds", "CPU seconds", "pandas alone", "With nameparser", "Ratio")
    report("Union Army, both files", army / "army.csv", army / "census.csv")
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for count in (20_000, 200_000) if options.quick else (500_000, 5_000_000):
            path = Path(folder, "people.csv")
            apart(write_people, army / "census.csv", count, path)
            times.append(report("Drawn from the census", path))
    print(f"\nTen times the rows take {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
