"""Parsing speed against nameparser, on distinct whole names and on census cells."""

import random
from collections.abc import Callable
from importlib.metadata import version

import nameparser
import polars as pl
from harness import best_of, heading, options_parser, row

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

    def afresh() -> None:
        grammar.lay_out.cache_clear()
        tokens.tokens_of.cache_clear()
        work()

    return best_of(3, afresh)[1]


def report(label: str, cells: pl.Series, field: str | None) -> float:
    own, compared = seconds(lambda: parse_column(cells, field=field)), ("", "")
    if field is None:
        sample = cells.sample(min(PEER_SAMPLE, len(cells)), seed=0).to_list()
        peer = seconds(lambda: [peer_surname(name) for name in sample]) * len(cells) / len(sample)
        compared = (f"{peer * 1000:.0f} ms", f"{peer / own:.1f}x")
    row(label, f"{len(cells):,}", f"{cells.n_unique():,}", f"{own * 1000:.0f} ms", *compared)
    return own


def report_splits(people: pl.DataFrame) -> None:
    """How often a record's two cells, joined by a space, are split where they were joined."""
    sample = people.drop_nulls().filter(pl.all_horizontal(pl.all().str.contains("^[A-Z][A-Z ]*$")))
    sample = sample.sample(PEER_SAMPLE, seed=0)
    names = sample["given"] + " " + sample["surname"]
    own = parse_column(names).cells["surname"].eq_missing(sample["surname"]).mean()
    peer = (pl.Series([peer_surname(name) for name in names]) == sample["surname"]).mean()
    print(f"\nSurname recovered from {len(names):,} joined names: byname {own:.2%}, nameparser {peer:.2%}")


def main() -> None:
    options = options_parser(__doc__).parse_args()
    size = 10_000 if options.quick else 100_000
    files = [path for path in sorted((options.data / "union_army").glob("*.csv")) if path.stem != "truth"]
    people = pl.concat(pl.read_csv(path, infer_schema=False).select("given", "surname") for path in files)
    whole = people.select(pl.concat_str("given", "surname", separator=" ")).to_series().drop_nulls()

    heading("Column", "Cells", "Distinct", "byname", f"nameparser {version('nameparser')}", "Ratio")
    report("Whole names, Union Army", whole.unique(maintain_order=True), None)
    small, large = (
        report("Whole names, eight forms", mixed_names(people, n), None) for n in (size, 10 * size)
    )
    report("Given names, Union Army", people["given"], "given")
    report("Surnames, Union Army", people["surname"], "surname")
    print(f"\nTen times the names take {large / small:.1f} times as long.")
    report_splits(people)


if __name__ == "__main__":
    main()
