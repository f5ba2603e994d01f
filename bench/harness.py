"""What several benchmarks share: their options, timing, a fresh process for each contender, and tables."""

import argparse
import multiprocessing
import os
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def options_parser(description):
    """The options `--data` and `--quick`. From here on, the catalog is the shipped one alone."""
    os.environ["BYNAME_CATALOG"] = str(Path(tempfile.gettempdir(), f"byname-bench-{os.getpid()}", "none.tsv"))
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--quick", action="store_true", help="smaller inputs, to see that it runs")
    return parser


def best_of(runs, function, *arguments, **options):
    """The function's result, and its least seconds in so many runs."""
    times = []
    for _ in range(runs):
        result = None  # freed before the clock starts
        start = time.perf_counter()
        result = function(*arguments, **options)
        times.append(time.perf_counter() - start)
    return result, min(times)


def apart(function, *arguments):
    """The function's result in a process of its own, and that process's peak memory in MB."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, function, *arguments).result()


def _with_peak(function, *arguments):
    return function(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def heading(*titles):
    """Start a Markdown table."""
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
