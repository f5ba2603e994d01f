"""`link` and `dedupe` beside a tuned Splink: accuracy, and the time and memory of the whole process.

python bench/link.py [--data FOLDER] [--baseline SCRIPT] [--only real|generated] [--quick]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl
from harness import heading, options_parser, row, whole_process
from synthetic import archive, two_files

import byname

SCORES = ("f1", "best_f1", "recall_at_precision", "calibration_error")
COLUMNS = (
    "F1",
    "F1 at the best cut",
    "Recall at precision 0.98",
    "Calibration error",
    "Seconds",
    "Peak MB",
    "Ratio",
)
# The columns that the baseline reads.
PLAIN = ("id", "given", "surname", "sex", "birth_year", "birth_place")


def scores(result, truth, *, peer):
    """The peer lists doubtful links too: its F1 is taken at a probability of 0.5."""
    links = pl.read_csv(result, infer_schema=False)
    found = byname.score_links(links, truth).row(0, named=True)
    if peer and "probability" in links.columns:
        found["f1"] = byname.score_links(links.filter(pl.col("probability").cast(float) >= 0.5), truth)["f1"][
            0
        ]
    shown = SCORES if "probability" in links.columns and "cluster_id" not in links.columns else SCORES[:1]
    return [f"{found[score]:.3f}" if score in shown else "" for score in SCORES]


def contest(title, files, truth, folder, baseline, runs=1):
    verb, out, ours = "link" if len(files) == 2 else "dedupe", folder / "out.csv", None
    commands = {"byname": [sys.executable, "-m", "byname", verb, *files, "--force", "-o", out]}
    if baseline:
        commands["Splink"] = [sys.executable, baseline, verb, *files, out]
    for tool, command in commands.items():
        try:
            seconds, peak = min(whole_process(command) for _ in range(runs))
        except ChildProcessError as error:
            row(title, tool, f"failed: {error}")
            continue
        ours = ours or seconds
        ratio = f"{seconds / ours:.1f}x" if tool != "byname" else ""
        row(title, tool, *scores(out, truth, peer=tool != "byname"), f"{seconds:.1f}", f"{peak:,.0f}", ratio)


def written(folder, *frames):
    for number, frame in enumerate(frames):
        frame.write_csv(folder / f"{number}.csv")
    return [folder / f"{number}.csv" for number in range(len(frames))]


def real(data, folder, baseline, runs):
    army, figures, cape, trees = (
        data / name for name in ("union_army", "historical_figures", "cape_colony", "gedcom/trees")
    )
    pair = [army / "army.csv", army / "census.csv"]
    contest("Union Army", pair, army / "truth.csv", folder, baseline, runs)
    contest("historical_figures", [figures / "people.csv"], figures / "truth.csv", folder, baseline, runs)
    # Splink's configuration cannot be trained on these rolls.
    rolls = [cape / "roll_1826.csv", cape / "roll_1828.csv"]
    contest("cape_colony", rolls, cape / "truth.csv", folder, None)
    lacking = {column: pl.lit(None, pl.String) for column in PLAIN[-2:]}
    plain = written(folder, *(pl.read_csv(roll).with_columns(**lacking).select(PLAIN) for roll in rolls))
    contest("cape_colony without wives", plain, cape / "truth.csv", folder, None)
    presidents = [trees / "pres2020.ged", trees / "US_Presidents_Trees_I.ged"]
    contest("Presidents", presidents, trees / "presidents_truth.csv", folder, None)
    known = pl.read_csv(army / "truth.csv").drop_nulls()
    kept = known.join(byname.find_links(*pair).pairs(0), on=["left_id", "right_id"], how="semi")
    print(
        f"\nThe candidates that are weighed and kept hold {len(kept) / len(known):.1%} of Union Army's true pairs."
    )


def generated(folder, baseline, size):
    # On the last two, Splink fills the machine's memory.
    for title, count, options, peer in (
        ("", size // 10, {}, baseline),
        (", a third named Kim", size // 10, {"one_surname": 0.33}, None),
        ("", size, {}, None),
    ):
        *files, truth = written(folder, *two_files(count, **options))
        contest(f"{count:,} a side{title}", files, truth, folder, peer)
    *files, truth = written(folder, *archive(size // 20))
    contest(f"Archive of {size // 20:,} with relatives", files, truth, folder, baseline)


if __name__ == "__main__":
    parser = options_parser(__doc__)
    parser.add_argument(
        "--baseline", type=Path, help="by default baselines/splink_baseline.py beside the data"
    )
    parser.add_argument("--only", choices=["real", "generated"])
    options = parser.parse_args()
    script = options.baseline or options.data.parent / "baselines" / "splink_baseline.py"
    with tempfile.TemporaryDirectory() as temporary:
        if options.only != "generated":
            heading("Labelled records", "Tool", *COLUMNS)
            real(options.data, Path(temporary), script, 1 if options.quick else 3)
        if options.only != "real":
            heading("Synthetic records", "Tool", *COLUMNS)
            generated(Path(temporary), script, 50_000 if options.quick else 1_000_000)
