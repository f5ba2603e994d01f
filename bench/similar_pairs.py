"""Time `byname.similar_pairs` against symscan (edits) and RapidFuzz (Jaro-Winkler), all on every core.

RapidFuzz takes minutes for the whole list. By default it compares evenly spaced blocks of the same
triangle of pairs, and its time is scaled up; `--every 1` runs it in full. The pairs are checked against
each peer's. Needs symscan.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import polars as pl
import symscan
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cdist

from byname.spelling import similar_pairs

BLOCK = 500
SIMILARITY = 0.9


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - start


def ours(column, **criterion):
    similar_pairs(column.head(30_000), **criterion)  # loads the kernels
    return timed(similar_pairs, column, **criterion)


def frame(column, rows, others):
    a, b = column.gather(rows), column.gather(others)
    return pl.DataFrame({"a": a.zip_with(a < b, b), "b": b.zip_with(a < b, a)}).sort("a", "b")


def report(label, found, seconds, peer, peer_seconds, same):
    cells = [label, f"{len(found):,}", f"{seconds:.2f}", peer, f"{peer_seconds:.2f}"]
    print(
        "|", " | ".join([*cells, f"{peer_seconds / seconds:.1f}x", "yes" if same else "NO"]), "|", flush=True
    )


def against_symscan(column, edits):
    found, seconds = ours(column, max_edits=edits)
    (rows, others, _), theirs = timed(symscan.get_neighbors_within, column.to_list(), max_distance=edits)
    same = found.select("a", "b").equals(frame(column, rows, others))
    report(f"Edits: {edits}", found, seconds, "symscan", theirs, same)


def against_rapidfuzz(column, every):
    found, seconds = ours(column, min_similarity=SIMILARITY)
    names = column.sort().to_list()
    blocks = range(0, len(names), BLOCK)
    theirs, compared, same = 0.0, 0, True
    for row in blocks[every // 2 :: every]:
        block, rest = names[row : row + BLOCK], names[row:]
        # A cutoff lets RapidFuzz skip work. It is a little low, lest rounding drop a pair at the limit.
        options = {"scorer": JaroWinkler.similarity, "score_cutoff": SIMILARITY - 1e-6, "workers": -1}
        scores, spent = timed(cdist, block, rest, **options)
        theirs, compared = theirs + spent, compared + len(rest)
        near = ((block[i], rest[j]) for i, j in zip(*np.nonzero(scores), strict=True) if i < j)
        expected = [pair for pair in near if JaroWinkler.similarity(*pair) >= SIMILARITY]
        same &= found.filter(pl.col("a").is_in(block)).select("a", "b").rows() == expected
    theirs *= sum(len(names) - row for row in blocks) / compared
    peer = "RapidFuzz" if every == 1 else f"RapidFuzz, scaled from 1 block in {every}"
    report(f"Jaro-Winkler {SIMILARITY}", found, seconds, peer, theirs, same)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--every", type=int, default=25, help="RapidFuzz compares one block in this many")
    options = parser.parse_args()
    column = pl.Series(
        (options.data / "name_lists" / "surname_common.txt").read_text(encoding="utf-8").split()
    )
    print(f"| {len(column):,} surnames | Pairs | byname, s | Peer | Its s | Ratio | Same pairs |")
    print("|---|--:|--:|---|--:|--:|---|")
    for edits in (1, 2):
        against_symscan(column, edits)
    against_rapidfuzz(column, options.every)


if __name__ == "__main__":
    main()
