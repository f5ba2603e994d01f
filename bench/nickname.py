"""Nicknames: unseen ones against the paper's methods, independent lists against the `nicknames` package."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import polars as pl
from harness import apart, best_of, heading, options_parser, row
from nicknames import NickNamer

from byname.evaluation.nicknames import evaluate_nicknames
from byname.names.normalize import fold
from byname.nicknames import LANGUAGES, full_forms, nickname_pairs, shipped_model
from byname.nicknames.extraction import extract
from byname.nicknames.lexicon import census_priors
from byname.training.nicknames import train_nicknames
from byname.training.nicknames_lexicon import catalog_pairs

# The true pairs of the paper's Tables 1, 3, 5 and 6, nickname first.
PAPER = Path(__file__).parents[1] / "tests" / "nicknames" / "paper_pairs.tsv"


def answers(nicknames, **options):
    """Each nickname's folded full forms, best first."""
    found = defaultdict(list)
    for nickname, name in full_forms(sorted(set(nicknames)), **options)[:, :2].drop_nulls().iter_rows():
        found[nickname].append(fold(name))
    return found


def unseen(mentions, quick):
    for split in ("paper",) if quick else ("cross", "paper"):
        summary = evaluate_nicknames(split=split, mentions=mentions).summary
        best = summary["average_precision"].max()
        title = f"{split}: {summary['nicknames'][0]:,} nicknames, {summary['pairs'][0]:,} pairs"
        heading(title, "average precision", "reciprocal rank", "top 1", "top 3", "top 10", "best / this")
        for method, *scores in summary.drop("nicknames", "pairs").iter_rows():
            row(method, *(f"{score:.3f}" for score in scores), f"{best / scores[0]:.1f}" if scores[0] else "")


def ballplayers(data):
    people = pl.read_csv(data / "nickname_lists" / "ballplayers.csv")
    package, prior = NickNamer(), defaultdict(float, census_priors().iter_rows())
    nicknames = people["nickname"]
    contenders = {
        "byname": answers(nicknames, top=3),
        "byname, --sex M": answers(nicknames, top=3, sex="M"),
        "byname, --no-catalog": answers(nicknames, top=3, catalog=False),
        "nicknames package, by census prior": {
            nickname: sorted(package.canonicals_of(nickname), key=lambda name: (-prior[name], name))[:3]
            for nickname in nicknames
        },
    }
    heading(f"{people['people'].sum():,} ballplayers", "true name in the top three")
    for label, found in contenders.items():
        right = sum(count for nickname, name, count in people.iter_rows() if name in found[nickname])
        row(label, f"{right / people['people'].sum():.2%}")


def other_languages(data):
    relations = pl.read_csv(data / "wiktionary" / "relations.csv").filter(kind="nickname")
    lists = {
        (f"Wiktionary, {language}", language): relations.filter(
            pl.col("languages").str.split(" ").list.contains(language)
        )["name", "target"].rows()
        for language in LANGUAGES[1:]
    }
    lines = (data / "nickname_lists" / "russian.txt").read_text(encoding="utf-8").splitlines()
    lists["russian.txt", "ru"] = [tuple(line.split()[::-1]) for line in lines if line.strip()]
    judged = []
    for (label, language), pairs in lists.items():
        found = answers([nickname for nickname, _ in pairs], language=language, top=3)
        known = shipped_model(language).components.lexicon.row_of
        judged += [
            (label, nickname, fold(name) in found[nickname], fold(name) in known) for nickname, name in pairs
        ]
    table = pl.DataFrame(judged, ["list", "nickname", "right", "known"], orient="row")
    pooled = table.filter(pl.col("list").str.starts_with("Wiktionary"))
    heading("top three", "pairs", "of diminutives", "of pairs", "of pairs whose name is a candidate")
    for (label,), rows in [*table.group_by("list", maintain_order=True), (("Wiktionary, all nine",), pooled)]:
        some = rows.group_by("list", "nickname").agg(pl.any("right"))
        row(
            label,
            rows.height,
            *(f"{part['right'].mean():.1%}" for part in (some, rows, rows.filter("known"))),
        )


def papers_pairs():
    heading("the paper's pair", "rank", "rank with --no-catalog")
    for language, nickname, name in pl.read_csv(PAPER, separator="\t").rows():
        ranks = []
        for catalog in (True, False):
            found = answers([nickname], language=language, catalog=catalog, top=None)[nickname]
            ranks.append(found.index(fold(name)) + 1 if fold(name) in found else "none")
        row(f"{nickname}, {name}", *ranks)


def in_bulk(count):
    names = census_priors()["text"].head(count)
    nickname_pairs(names.head(1))
    return best_of(1, nickname_pairs, names)[1]


def training(count):
    return best_of(1, train_nicknames, catalog_pairs("pl")["written", "name"].head(count).rows())[1]


def speed(quick):
    heading("job", "seconds", "peak MB")
    command = [sys.executable, "-m", "byname", "nickname", "Peggy"]
    row(
        "byname nickname Peggy",
        f"{best_of(5, subprocess.run, command, capture_output=True, check=True)[1]:.2f}",
        "",
    )
    size = 30 if quick else 300
    for label, job, count in (
        ("rank", in_bulk, size),
        ("rank", in_bulk, 10 * size),
        ("train on", training, 300),
    ):
        seconds, peak = apart(job, count)
        row(f"{label} {count:,}", f"{seconds:.2f}", f"{peak:.0f}")


def main():
    options = options_parser(__doc__).parse_args()
    speed(options.quick)
    ballplayers(options.data)
    other_languages(options.data)
    papers_pairs()
    unlisted = extract(options.data / "text", catalog=False)
    heading("pairs extracted from text/", "with the catalog", "without")
    row("", extract(options.data / "text").pairs.height, unlisted.pairs.height)
    unseen(unlisted.mentions, options.quick)


if __name__ == "__main__":
    main()
