"""The catalog's coverage of two outside lists and its wrong joins, beside `nicknames` and Soundex.

Only totals are printed: the two lists are for measuring, and no entry is written by looking at them.
"""

import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import jellyfish
import polars as pl
from harness import heading, options_parser, row
from nicknames import NickNamer

from byname import catalog
from byname.names.normalize import fold_column
from byname.nets.guessing import guessing_catalog

Keys = Callable[[pl.Series, str], pl.DataFrame]
PEER = "nicknames package"
COLD_RUNS = 5
COLD_LOAD = """
import time
from byname import catalog
start = time.perf_counter()
size = len(catalog.load().forms("given"))
print(size, 1000 * (time.perf_counter() - start))
"""


def view(name: str, region: str | None) -> Keys:
    def keys(texts: pl.Series, field: str) -> pl.DataFrame:
        terms = texts.to_frame("text").with_columns(region=pl.lit(region, pl.String))
        return getattr(guessing_catalog(), name)(terms, field)

    return keys


def package_keys(texts: pl.Series, field: str) -> pl.DataFrame:
    """The package as a keyed net: a name's keys are itself and its full forms. It has no surnames."""
    namer = NickNamer()
    rows = [
        (text, key)
        for text in texts
        for key in {text, *(namer.canonicals_of(text) if field == "given" else ())}
    ]
    return pl.DataFrame(rows, schema=["text", "key"], orient="row")


def soundex_keys(texts: pl.Series, _field: str) -> pl.DataFrame:
    return pl.DataFrame({"text": texts, "key": [jellyfish.soundex(text) for text in texts]})


METHODS: dict[str, Keys] = {
    "universal": view("universal", None),
    "regional (British Isles)": view("regional", "british_isles"),
    PEER: package_keys,
    "Soundex": soundex_keys,
}


def folded(table: pl.DataFrame, a: str, b: str) -> pl.DataFrame:
    """The distinct pairs that still differ once folded: the others need no catalog."""
    pairs = pl.DataFrame({"a": fold_column(table[a]), "b": fold_column(table[b])}).unique()
    return pairs.filter(pl.col("a") != pl.col("b"), pl.col("a") != "", pl.col("b") != "")


def share_joined(pairs: pl.DataFrame, field: str, method: Keys) -> float:
    keys = method(pl.concat([pairs["a"], pairs["b"]]).unique(), field)
    met = pairs.join(keys.select(a="text", key="key"), on="a").join(
        keys.select(b="text", key="key"), on=["b", "key"]
    )
    return len(pairs.join(met, on=["a", "b"], how="semi")) / len(pairs)


def pair_sets(data: Path) -> list[tuple[str, str, pl.DataFrame]]:
    parish = pl.read_csv(data / "parish_forms/forms.csv", infer_schema=False)
    wiktionary = pl.read_csv(data / "wiktionary/relations.csv", infer_schema=False)
    sets = []
    for title, table, target in (("parish forms", parish, "standard"), ("Wiktionary", wiktionary, "target")):
        sets.append((f"{title}, all", "given", folded(table, "name", target)))
        for kind in table["kind"].unique().sort():
            sets.append((f"{title}, {kind}", "given", folded(table.filter(kind=kind), "name", target)))
    for field in ("given", "surname"):
        unlike = pl.read_csv(
            data / f"unlike_pairs/{field}.tsv", separator="\t", has_header=False, quote_char=None
        )
        sets.append((f"unlike pairs, {field} (lower is better)", field, folded(unlike, *unlike.columns[:2])))
    return sets


def main() -> None:
    options = options_parser(__doc__).parse_args()
    data, cold_runs = options.data, 1 if options.quick else COLD_RUNS

    heading("Share of pairs joined", "pairs", *METHODS, f"universal / {PEER}")
    for title, field, pairs in pair_sets(data):
        shares = {name: share_joined(pairs, field, method) for name, method in METHODS.items()}
        ratio = f"{shares['universal'] / shares[PEER]:.1f}x" if shares[PEER] else "-"
        row(title, f"{len(pairs):,}", *(f"{share:.1%}" for share in shares.values()), ratio)

    written = catalog.load().table.filter(source="model-written")
    listed = written.filter(pl.col("kind").is_in(["spelling", "nickname", "abbreviation"]))
    print(
        f"\n{len(written.filter(kind='standard')):,} standards and {len(listed):,} listed forms in "
        f"{written['language'].n_unique()} languages; {len(written.filter(kind='latin')):,} Latin cases."
    )
    runs = [
        subprocess.check_output([sys.executable, "-c", COLD_LOAD], text=True).split()
        for _ in range(cold_runs)
    ]
    median = statistics.median(float(milliseconds) for _, milliseconds in runs)
    print(f"Cold load of {int(runs[0][0]):,} given-name rows: {median:.0f} ms (median of {cold_runs}).")


if __name__ == "__main__":
    main()
