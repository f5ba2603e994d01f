"""Parsing speed against nameparser, on distinct whole names and on census cells.

python bench/parse.py [--data FOLDER] [--size N]
"""

import argparse
import random
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import nameparser
import polars as pl

from byname.names import grammar, parse_column, tokens

FORMS = {
    "{g} {s}": 40,
    "{g} {m} {s}": 20,
    "{g} {i}. {s}": 15,
    "{s}, {g} {m}": 15,
    "Rev. {g} {s}, Jr.": 3,
    "Mrs. {g} {s}": 3,
    "{g} van der {s}": 2,
    '{g} "{m}" {s}': 2,
}
# nameparser keeps nothing between names, so a sample gives its rate.
PEER_SAMPLE = 3_000


def peer_surname(name: str) -> str:
    """nameparser's surname. Version 3 has `parse` where earlier ones have `HumanName`."""
    return nameparser.parse(name).family if hasattr(nameparser, "parse") else nameparser.HumanName(name).last


def mixed_names(people: pl.DataFrame, size: int) -> pl.Series:
    """Distinct names in several forms, put together from the records' own words."""
    rng = random.Random(0)
    given = people["given"].str.extract(r"^(\w{2,})").drop_nulls().str.to_titlecase().to_list()
    surnames = people["surname"].drop_nulls().str.to_titlecase().to_list()
    names: dict[str, None] = {}
    while len(names) < size:
        form = rng.choices(list(FORMS), list(FORMS.values()))[0]
        g, m, other = rng.choices(given, k=3)
        names[form.format(g=g, m=m, i=other[0], s=rng.choice(surnames))] = None
    return pl.Series(list(names))


def seconds(work: Callable[[], object]) -> float:
    """The best of three runs, none of which finds the answers of an earlier one."""
    times = []
    for _ in range(3):
        grammar.lay_out.cache_clear()
        tokens.tokens_of.cache_clear()
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(label: str, cells: pl.Series, field: str | None) -> None:
    own = seconds(lambda: parse_column(cells, field=field))
    row = f"| {label} | {len(cells):,} | {cells.n_unique():,} | {own * 1000:.0f} ms |"
    if field:
        print(f"{row} | |")
        return
    sample = cells.sample(min(PEER_SAMPLE, len(cells)), seed=0).to_list()
    peer = seconds(lambda: [peer_surname(name) for name in sample]) * len(cells) / len(sample)
    print(f"{row} {peer * 1000:.0f} ms | {peer / own:.1f}x |")


def report_splits(people: pl.DataFrame) -> None:
    """How often a record's two cells, joined by a space, are split where they were joined."""
    sample = people.drop_nulls().filter(pl.all_horizontal(pl.all().str.contains("^[A-Z][A-Z ]*$")))
    sample = sample.sample(PEER_SAMPLE, seed=0)
    names = sample["given"] + " " + sample["surname"]
    own = parse_column(names).cells["surname"].eq_missing(sample["surname"]).mean()
    peer = (pl.Series([peer_surname(name) for name in names]) == sample["surname"]).mean()
    print(f"\nSurname recovered from {len(names):,} joined names: byname {own:.2%}, nameparser {peer:.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).resolve().parents[2] / "shared" / "data")
    parser.add_argument("--size", type=int, default=100_000)
    options = parser.parse_args()
    files = [path for path in sorted((options.data / "union_army").glob("*.csv")) if path.stem != "truth"]
    people = pl.concat(pl.read_csv(path, infer_schema=False).select("given", "surname") for path in files)
    whole = people.select(pl.concat_str("given", "surname", separator=" ")).to_series().drop_nulls()

    print(f"| Column | Cells | Distinct | byname | nameparser {version('nameparser')} | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    report("Whole names, Union Army", whole.unique(maintain_order=True), None)
    report("Whole names, eight forms", mixed_names(people, options.size), None)
    report("Given names, Union Army", people["given"], "given")
    report("Surnames, Union Army", people["surname"], "surname")
    report_splits(people)


if __name__ == "__main__":
    main()
