"""The commands and the Python in the README and the docs run, in order, on a copy of the examples."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import byname

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run(page, run, examples, tmp_path, monkeypatch):
    if page.name == "spark.md" and not shutil.which("java"):
        pytest.skip("Spark needs Java")
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "examples"))
    names = {}
    for language, block in BLOCK.findall(text_of(page)):
        if language == "python" and page.name == "spark.md":
            # A process has one Java, which stays in the folder where it started.
            subprocess.run([sys.executable, "-c", block], check=True)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
        for line in re.findall(r"^\$ (.*)", block, re.MULTILINE) if language == "console" else ():
            program, *arguments = shlex.split(line, comments=True)
            assert program == "byname"
            run(*arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_exported_name_exists():
    assert all(callable(getattr(byname, name)) for name in byname.__all__)
