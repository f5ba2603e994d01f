"""The cost of `link`, `dedupe` and `reconstitute` on Spark with two executor processes, and the driver's memory.

Core-seconds add up the driver, the executors and their Python workers; unlike the seconds, they change little when the
machine has other work. Starting Spark and a first small run are not counted. A job's sizes run in one driver, the
smallest first. Its Java has a heap of `DRIVER_HEAP`, and also runs the cluster's master. Needs psutil.
"""

import os
import tempfile
import time
from pathlib import Path

import polars as pl
import psutil
from harness import apart, heading, options_parser, peak_mb, row
from synthetic import archive, two_files

import byname
from byname.adapters import spark as on_spark
from byname.training.parishes import simulate

JOBS = {
    "link": lambda records: two_files(records // 2)[:2],
    "link, a fifth with one surname": lambda records: two_files(records // 2, one_surname=0.2)[:2],
    "dedupe": lambda records: archive(records)[:1],
    "reconstitute": lambda records: registers(records),
}
SIZES, WARM_UP_RECORDS = (10_000, 100_000), 500
# Less than by default, so that these sizes take several tasks.
TASK_RECORDS, DRIVER_HEAP = 25_000, "512m"
# In a century, a village's books mention about so many people for each of its inhabitants.
MENTIONS_AN_INHABITANT, INHABITANTS = 25, 500


def registers(mentions):
    inhabitants = max(mentions // MENTIONS_AN_INHABITANT, 20)
    villages = -(-inhabitants // INHABITANTS)
    return simulate("dutch", size=inhabitants // villages, villages=villages).tables.values()


def core_seconds():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def timed(job):
    """The result; the seconds; and the core-seconds of all processes."""
    wall, cores = time.perf_counter(), core_seconds()
    return job(), time.perf_counter() - wall, core_seconds() - cores


def decided(result):
    """The links; each mention with its person; or each record with its cluster."""
    columns = ("left_id", "right_id", "source", "id", "role", "person_id", "cluster_id")
    return set(result.select(name for name in columns if name in result).rows())


def run(library, job, tables, **options):
    verb = getattr(library, job.partition(",")[0])
    return verb(*tables, **options) if job.startswith("link") else verb(tables, **options)


def on_one_machine(job, files):
    found, wall, cores = timed(lambda: run(byname, job, [pl.read_parquet(file) for file in files]))
    return decided(found), wall, cores


def with_spark(job, runs, folder):
    """For each run after the first: its result, summary and times, and the MB in memory and on disk."""
    os.environ["SPARK_LOCAL_DIRS"] = str(scratch := folder / "scratch")
    settings = {"spark.log.level": "ERROR", "spark.driver.memory": DRIVER_HEAP}
    spark = on_spark.session("local-cluster[2,1,1024]", settings=settings)
    java = spark._jvm.ProcessHandle.current().pid()

    def measured(files):
        frames, output = [spark.read.parquet(str(file)) for file in files], files[0].with_suffix(".result")
        summaries = []
        options = {"report": summaries.append, "task_records": TASK_RECORDS}
        _, *times = timed(lambda: run(on_spark, job, frames, **options).write.parquet(str(output)))
        disk = sum(file.stat().st_size for file in scratch.rglob("*") if file.is_file()) / 1e6
        return output, summaries[0], times, peak_mb(), peak_mb(java), disk

    with spark:
        return [measured(files) for files in runs][1:]


def written(job, records, folder):
    files = []
    for side, table in enumerate(JOBS[job](records)):
        files.append(folder / f"{records}-{side}.parquet")
        table.write_parquet(files[-1])
    return files


def main():
    parser = options_parser(__doc__)
    parser.add_argument("--job", choices=JOBS, action="append")
    parser.add_argument("--records", type=int, nargs="+", default=SIZES)
    options = parser.parse_args()
    sizes = [WARM_UP_RECORDS, *sorted(SIZES[:1] if options.quick else options.records)]
    heading(
        *("Job", "Records", "Candidates", "Same result", "Spark s", "Spark core-s", "One machine s"),
        *("Its core-s", "Driver's Python, peak MB", "Driver's Java", "One machine", "Spark's disk MB"),
    )
    for job in options.job or JOBS:
        with tempfile.TemporaryDirectory() as name:
            runs = [apart(written, job, size, Path(name))[0] for size in sizes]
            results, _ = apart(with_spark, job, runs, Path(name))
            for files, (output, summary, times, *driver, disk) in zip(runs[1:], results, strict=True):
                (expected, *own_times), peak = apart(on_one_machine, job, files)
                differing = len(expected ^ decided(pl.read_parquet(output / "*.parquet")))
                row(
                    *(job, f"{sum(summary.records):,}", f"{summary.candidates:,}"),
                    f"{differing} rows differ" if differing else "yes",
                    *(f"{figure:,.0f}" for figure in (*times, *own_times, *driver, peak, disk)),
                )


if __name__ == "__main__":
    main()
