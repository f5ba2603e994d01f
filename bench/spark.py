"""The cost of `link` and `dedupe` on Spark with two executor processes, against one machine's.

Core-seconds add up the driver, the executors and their Python workers; unlike the seconds, they change little
when the machine has other work. Starting Spark and a first small run are not counted. Needs psutil.
"""

import os
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from harness import apart, heading, options_parser, row
from synthetic import archive, two_files

import byname
from byname.adapters import spark as on_spark

JOBS = {
    "link": lambda records: two_files(records // 2)[:2],
    "link, a fifth with one surname": lambda records: two_files(records // 2, one_surname=0.2)[:2],
    "dedupe": lambda records: archive(records)[:1],
}
WARM_UP_RECORDS = 2000


def core_seconds():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def timed(job):
    """The result; the seconds; the core-seconds of all processes, and of this one."""
    wall, cores, own = time.perf_counter(), core_seconds(), time.process_time()
    return job(), time.perf_counter() - wall, core_seconds() - cores, time.process_time() - own


def decided(result):
    """The links; or each record with the first id of its cluster."""
    if "left_id" in result:
        return set(result.select("left_id", "right_id").rows())
    return set(result.select("id", first=pl.col("id").min().over("cluster_id")).rows())


def on_one_machine(files):
    found, *cost = timed(
        lambda: byname.find_links(*files) if len(files) == 2 else byname.find_duplicates(*files)
    )
    return decided(found.links() if len(files) == 2 else found.clusters()), len(found.edges.a), *cost[:2]


def with_spark(runs, folder):
    """For each run of files after the first: the result's folder, the times of `timed`, and MB on disk."""
    os.environ["SPARK_LOCAL_DIRS"] = str(scratch := folder / "scratch")
    spark = on_spark.session("local-cluster[2,1,1024]", settings={"spark.log.level": "ERROR"})

    def run(files):
        frames, output = [spark.read.parquet(str(file)) for file in files], files[0].with_suffix(".result")
        result = on_spark.link(*frames) if len(files) == 2 else on_spark.dedupe(frames[0])
        result.write.parquet(str(output))
        return output

    def on_disk():
        return sum(file.stat().st_size for file in scratch.rglob("*") if file.is_file()) / 1e6

    with spark:
        return [(*timed(lambda files=files: run(files)), on_disk()) for files in runs][1:]


def written(job, records, folder):
    files = []
    for side, table in enumerate(JOBS[job](records)):
        files.append(folder / f"{records}-{side}.parquet")
        table.write_parquet(files[-1])
    return files


def main():
    parser = options_parser(__doc__)
    parser.add_argument("--job", choices=JOBS, action="append")
    parser.add_argument("--records", type=int, default=1_000_000)
    options = parser.parse_args()
    most = 50_000 if options.quick else options.records
    sizes = (most // 10, most)
    heading(
        *(
            "Job",
            "Records",
            "Edges",
            "Same result",
            "Spark s",
            "Spark core-s",
            "Of them the driver's Python",
            "One machine s",
            "Its core-s",
        ),
        *("Ratio of core-s", "Driver's Python, peak MB", "One machine's peak MB", "Spark's disk MB"),
    )
    for job in options.job or JOBS:
        with tempfile.TemporaryDirectory() as name:
            runs = [apart(written, job, size, Path(name)) for size in (WARM_UP_RECORDS, *sizes)]
            runs = [files for files, _ in runs]
            results, driver = apart(with_spark, runs, Path(name))
            for size, files, (output, wall, cores, serial, disk) in zip(
                sizes, runs[1:], results, strict=True
            ):
                (expected, edges, own_wall, own_cores), peak = apart(on_one_machine, files)
                differing = len(expected ^ decided(pl.read_parquet(output / "*.parquet")))
                row(
                    *(job, f"{size:,}", f"{edges:,}", f"{differing} rows differ" if differing else "yes"),
                    *(f"{seconds:.0f}" for seconds in (wall, cores, serial, own_wall, own_cores)),
                    *(f"{cores / own_cores:.1f}x", f"{driver:.0f}" if size == most else ""),
                    *(f"{peak:.0f}", f"{disk:.0f}"),
                )


if __name__ == "__main__":
    main()
