"""What several benchmarks share: their options, timing, a fresh process for each contender, and tables."""

import argparse
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

# A command is stopped after this many seconds.
LONGEST = 600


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
    return function(*arguments), peak_mb()


def peak_mb(process="self"):
    # `getrusage` would give the parent's peak where that is higher.
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[1]) / 1024


def whole_process(command, longest=LONGEST):
    """The seconds and the peak memory in MB of a command, from its start to its end."""
    # A process started from a large one inherits its peak, so a small one in between does the measuring.
    measuring = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        f"code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, timeout={longest});"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024);"
        "sys.exit(code)"
    )
    done = subprocess.run([sys.executable, "-c", measuring, *command], capture_output=True, text=True)
    if done.returncode:
        if "TimeoutExpired" in done.stderr:
            raise ChildProcessError(f"stopped after {longest} s")
        raise ChildProcessError(done.stderr.strip().rpartition("\n")[2][:100] or f"exit {done.returncode}")
    return tuple(map(float, done.stdout.split()))


def heading(*titles):
    """Start a Markdown table."""
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
