import contextlib
import csv
import gzip
import io
import math
import os
import shutil
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from hypothesis import settings

from byname.cli import cli

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_catalog(tmp_path, monkeypatch):
    """Each test has an empty user's catalog of its own."""
    path = tmp_path / "own-catalog.tsv"
    monkeypatch.setenv("BYNAME_CATALOG", str(path))
    return path


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, in the folder that `DATA` names or else beside the project."""
    folder = ROOT / (os.environ.get("DATA") or "../shared/data")
    if not folder.is_dir():
        pytest.skip(f"the public data sets are not in {folder}; name their folder with DATA=")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def run():
    """Run a command; the result's `rows` are its CSV output as dictionaries."""

    def run_command(*arguments, ok=True):
        result = CliRunner().invoke(cli, [str(argument) for argument in arguments], catch_exceptions=False)
        assert (result.exit_code == 0) == ok, result.stderr
        result.rows = list(csv.DictReader(io.StringIO(result.stdout)))
        return result

    return run_command


@pytest.fixture
def in_gramps(tmp_path):
    """Import a tree into Gramps, which must find no error, and give the XML of what it then holds."""
    if not shutil.which("gramps"):
        pytest.skip("Gramps is not installed")

    def imported(tree):
        exported, home = tmp_path / f"{tree.stem}.gramps", str(tmp_path)
        done = subprocess.run(
            ["gramps", "-y", "-q", "-i", tree, "-e", exported],
            env={"PATH": os.defpath, "HOME": home, "GRAMPSHOME": home, "LANG": "C.UTF-8"},
            capture_output=True, text=True, check=True, timeout=300,
        )  # fmt: skip
        assert "No errors detected" in done.stdout + done.stderr, done.stdout + done.stderr
        return gzip.decompress(exported.read_bytes()).decode()

    return imported


class Terminal(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


@pytest.fixture
def screen(monkeypatch):
    """Run a command, and give what it shows on a terminal."""
    monkeypatch.setenv("COLUMNS", "120")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("byname.cli.output.SILENT_SECONDS", math.inf)

    def shown(*arguments):
        with contextlib.redirect_stdout(terminal := Terminal()), contextlib.redirect_stderr(terminal):
            assert not cli.main(list(map(str, arguments)), prog_name="byname", standalone_mode=False), (
                arguments
            )
        return click.unstyle(terminal.getvalue())

    return shown
