"""The examples in the README and the docs run, in order, on a copy of `examples/`, and print what is shown.

The lines under a command are what it prints on a terminal, and so is a text block right after Python. One line `...`
stands for those that are left out. With `BYNAME_DOCS=rewrite`, the real output is written into the pages.
"""

import contextlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

import pytest

import byname

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"^```console\n(?P<session>.*?)^```|^```python\n(?P<code>.*?)^```(?:\n\n```text\n(?P<printed>.*?)^```)?",
    re.MULTILINE | re.DOTALL,
)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FRACTION = re.compile(r"(\d+\.\d+)")
LEFT_OUT = "..."


def text_of(page):
    return page.read_text(encoding="utf-8")


def lines_of(output):
    return [line.rstrip() for line in output.rstrip().splitlines()]


def arguments_of(command):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "byname"
    return arguments


def shortened(real, shown):
    """The real lines, with as many before and after a `...` as are shown."""
    if LEFT_OUT not in shown or len(real) < len(shown):
        return real
    before = shown.index(LEFT_OUT)
    after = len(shown) - before - 1
    return [*real[:before], LEFT_OUT, *real[len(real) - after :]]


def agree(shown, real):
    """The same text, but for 1 in a fraction's last digit, which another processor may round the other way."""
    ours, theirs = (FRACTION.split("\n".join(lines)) for lines in (shown, real))
    return ours[::2] == theirs[::2] and all(
        abs(Decimal(a) - Decimal(b)) <= Decimal(1).scaleb(Decimal(a).as_tuple().exponent)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )


def true_to(output, shown):
    """What the page should show of an output."""
    real = shortened(lines_of(output), lines_of(shown))
    return shown if agree(lines_of(shown), real) else "".join(f"{line}\n" for line in real)


def with_real_output(page, screen):
    """Run a page's examples, and give its text with what they printed."""
    names = {}

    def run_command(found):
        command, shown = found.groups()
        output = screen(*arguments_of(command))
        # A guide shows every command's output. Elsewhere, a command that shows none is only run.
        return f"$ {command}\n{true_to(output, shown) if shown or page.parent.name == 'guides' else ''}"

    def run_example(found):
        if found["session"]:
            return f"```console\n{COMMAND.sub(run_command, found['session'])}```"
        with contextlib.redirect_stdout(io.StringIO()) as output:
            if page.name == "spark.md":
                # A process has one Java, which stays in the folder where it started.
                subprocess.run([sys.executable, "-c", found["code"]], check=True)
            else:
                exec(compile(found["code"], page.name, "exec"), names)
        if found["printed"] is None:
            return found[0]
        return f"```python\n{found['code']}```\n\n```text\n{true_to(output.getvalue(), found['printed'])}```"

    return EXAMPLE.sub(run_example, text_of(page))


@pytest.fixture
def in_examples(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "examples"))
    # A temporary folder's path does not belong in the pages.
    monkeypatch.setenv("BYNAME_CATALOG", "catalog.tsv")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_the_examples_of_a_page_print_what_it_shows(page, in_examples, screen):
    if page.name == "spark.md" and not shutil.which("java"):
        pytest.skip("Spark needs Java")
    real = with_real_output(page, screen)
    if os.environ.get("BYNAME_DOCS") == "rewrite":
        page.write_text(real, encoding="utf-8")
    assert text_of(page) == real, "If the new output is right, run again with BYNAME_DOCS=rewrite."


@pytest.mark.parametrize(
    ("shown", "holds"),
    [
        ("Ann 0.52\nMary 3\nJane 7\n", True),
        ("Ann 0.51\n...\nJane 7\n", True),
        ("Ann 0.52\n...\n", True),
        ("Ann 0.50\n...\n", False),
        ("Ann -0.52\n...\n", False),
        ("Anne 0.52\n...\n", False),
        ("Ann 0.52\n...\nJane 8\n", False),
        ("Ann 0.52\nMary 3\n", False),
        ("Ann 0.52\nMary 3\nJane 7\n...\n", False),
    ],
)
def test_shown_output_may_differ_only_by_rounding_and_lines_marked_as_left_out(shown, holds):
    assert (true_to("Ann 0.52  \nMary 3\nJane 7\n", shown) == shown) == holds


def test_the_commands_of_the_demo_run(in_examples, screen, monkeypatch):
    monkeypatch.chdir("..")
    commands = re.findall(r"^\t\$\(BIN\)/(byname .*examples/.*)", text_of(ROOT / "Makefile"), re.MULTILINE)
    assert commands
    assert all(screen(*arguments_of(command)) for command in commands)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", EXAMPLE.sub("", text_of(page))):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_every_exported_name_exists():
    assert all(callable(getattr(byname, name)) for name in byname.__all__)
