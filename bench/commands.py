"""Small jobs from the command line, in a fresh install of the built wheel: the very first run, and later ones.

python bench/commands.py
"""

import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import heading, options_parser, row, whole_process

ROOT = Path(__file__).parents[1]
COMMANDS = """
parse "Mrs. Mary Smith (née Turner)"
variants Margaret --field given
variants Шварц --field surname
nickname Peggy
compare Barns Barnes --field surname
compare "Wm. Speake" "William Speaks"
index tree.ged census.csv -o family.idx --force
search "Peggy Barns" family.idx
search "Pegg Barnez" family.idx --born 1840 --place Ohio
search "Peggy Barns" tree.ged
standardize census.csv
link baptisms.csv census.csv
dedupe tree.ged
"""

if __name__ == "__main__":
    runs = 1 if options_parser(__doc__).parse_args().quick else 5
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
        python = folder / "env" / "bin" / "python"
        subprocess.run([python, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True)
        (wheel,) = folder.glob("*.whl")
        subprocess.run([python, "-m", "pip", "install", "-q", wheel], check=True)
        os.environ["BYNAME_CACHE"] = str(folder / "cache")
        os.chdir(shutil.copytree(ROOT / "examples", folder / "examples"))
        print(f"The wheel has {wheel.stat().st_size / 1e6:.1f} MB.")
        heading("Command", "First run, s", "Later runs, s", "Peak MB")
        jobs = {"(importing NumPy and Polars)": [python, "-c", "import numpy, polars"]}
        jobs |= {
            f"`{line}`": [python.with_name("byname"), *shlex.split(line)]
            for line in COMMANDS.strip().split("\n")
        }
        for title, command in jobs.items():
            (first, peak), *later = (whole_process(command) for _ in range(runs + 1))
            row(
                title,
                f"{first:.2f}",
                f"{statistics.median(seconds for seconds, _ in later):.2f}",
                f"{peak:.0f}",
            )
        os.chdir(ROOT)
