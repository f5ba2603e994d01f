"""Time `byname.similar_pairs` against symscan (edits) and RapidFuzz (Jaro-Winkler), all on every core.

RapidFuzz takes minutes for the whole list. By default it compares evenly spaced blocks of the same
triangle of pairs, and its time is scaled up; `--every 1` runs it in full. The pairs are checked against
each peer's. symscan takes only ASCII, so RapidFuzz is also the peer for edits in Cyrillic. Needs symscan.
"""

import numpy as np
import polars as pl
import surnames
import symscan
from harness import apart, best_of, heading, options_parser, row
from rapidfuzz.distance import JaroWinkler, Levenshtein
from rapidfuzz.process import cdist

from byname.spelling import similar_pairs

BLOCK = 500
RUNS = 3


def checksum(a, b):
    """The count of the pairs, and a number that depends on which they are but not on their order."""
    return len(a), int(((a.hash() ^ b.hash()) % 2**32).sum())


def blocks_of(names, every):
    """Where the sampled blocks of the sorted names start."""
    starts = range(0, len(names), BLOCK)
    return starts[min(every // 2, len(starts) // 2) :: every]


def ours(source, data, rows, criterion, every):
    column = source(data, rows)
    found, seconds = best_of(RUNS, similar_pairs, column, **criterion)
    pairs, names = len(found), column.sort()
    if every > 1:
        sampled = pl.concat(names[start : start + BLOCK] for start in blocks_of(names, every))
        found = found.filter(pl.col("a").is_in(sampled.implode()))
    return seconds, checksum(found["a"], found["b"]), pairs


def with_symscan(source, data, rows, criterion, _every):
    column = source(data, rows)
    search, edits = symscan.get_neighbors_within, criterion["max_edits"]
    (a, b, _), seconds = best_of(RUNS, search, column.to_list(), max_distance=edits)
    return seconds, checksum(column.gather(a), column.gather(b))


def with_rapidfuzz(source, data, rows, criterion, every):
    names = source(data, rows).sort().to_list()
    edits, least = criterion.get("max_edits"), criterion.get("min_similarity")
    # A cutoff lets RapidFuzz skip work. It is a little low, lest rounding drop a pair at the limit.
    scorer, cutoff = (Levenshtein.distance, edits) if edits else (JaroWinkler.similarity, least - 1e-6)
    seconds, compared, pairs = 0.0, 0, []
    for start in blocks_of(names, every):
        block, rest = names[start : start + BLOCK], names[start:]
        scores, spent = best_of(1, cdist, block, rest, scorer=scorer, score_cutoff=cutoff, workers=-1)
        seconds, compared = seconds + spent, compared + len(rest)
        near = zip(*np.nonzero(scores <= edits if edits else scores), strict=True)
        pairs += [
            (block[i], rest[j])
            for i, j in near
            if i < j and (edits or round(scorer(block[i], rest[j]), 12) >= least)
        ]
    whole = sum(len(names) - start for start in blocks_of(names, 1))
    return seconds * whole / compared, checksum(*pl.DataFrame(pairs, {"a": str, "b": str}, orient="row"))


def main():
    parser = options_parser(__doc__)
    parser.add_argument("--every", type=int, default=25, help="RapidFuzz compares one block in this many")
    options = parser.parse_args()
    rows = 30_000 if options.quick else 200_000
    one, two, similar = {"max_edits": 1}, {"max_edits": 2}, {"min_similarity": 0.9}
    cases = [
        ("1 edit", surnames.distinct, rows, one, with_symscan),
        ("2 edits", surnames.distinct, rows // 10, two, with_symscan),
        ("2 edits", surnames.distinct, rows, two, with_symscan),
        ("1 edit, US census", surnames.of_census, rows // 2, one, with_symscan),
        ("2 edits, US census", surnames.of_census, rows // 2, two, with_symscan),
        ("2 edits, in Cyrillic", surnames.in_cyrillic, rows, two, with_rapidfuzz),
        ("Jaro-Winkler 0.9", surnames.distinct, rows // 10, similar, with_rapidfuzz),
        ("Jaro-Winkler 0.9", surnames.distinct, rows, similar, with_rapidfuzz),
    ]
    heading(
        "Surnames", "Within", "Pairs", "byname, s", "MB", "Peer", "Its s", "Its MB", "Ratio", "Same pairs"
    )
    for title, source, size, criterion, peer in cases:
        every = options.every if peer is with_rapidfuzz else 1
        arguments = (source, options.data, size, criterion, every)
        (seconds, found, pairs), peak = apart(ours, *arguments)
        (other, expected), other_peak = apart(peer, *arguments)
        name = peer.__name__.removeprefix("with_") + (
            f", scaled from 1 block in {every}" if every > 1 else ""
        )
        own = (f"{size:,}", title, f"{pairs:,}", f"{seconds:.2f}", f"{peak:,.0f}")
        same = "yes" if found == expected else "NO"
        row(*own, name, f"{other:.2f}", f"{other_peak:,.0f}", f"{other / seconds:.1f}x", same)


if __name__ == "__main__":
    main()
