"""No option that writes can harm the user's own files, even with --force."""

import shutil
from pathlib import Path

import click
import pytest

from byname import catalog
from byname.cli import cli
from byname.cli.guard import Output

STUDY = "evaluate records baptisms.csv census.csv --truth truth.csv"


@pytest.fixture(autouse=True)
def folder(tmp_path, examples, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "family"))
    Path("alias.csv").symlink_to("census.csv")
    Path("pairs.csv").write_text("a,b,nickname,full_form\nHale,Haile,Peg,Margaret\n")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*.*")}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (f"{STUDY} --missed census.csv", "own input"),
        (f"{STUDY} --missed truth.csv", "own input"),
        (f"{STUDY} --missed new.csv -o ../family/new.csv", "same file"),
        (f"{STUDY} --missed byname-decisions.csv", "kept for your decisions"),
        ("link baptisms.csv census.csv -o alias.csv", "own input"),
        ("link baptisms.csv census.csv --known truth.csv -o truth.csv", "own input"),
        ("link baptisms.csv census.csv --spark local -o census.csv", "own input"),
        ("search Hale census.csv -o census.csv", "own input"),
        ("index tree.ged -o tree.ged", "own input"),
        ("index census.csv -o tree.ged", "not an index"),
        ("train variants pairs.csv --field surname -o pairs.csv", "own input"),
        ("train variants pairs.csv --field surname -o census.csv", "not a model"),
        ("train nicknames pairs.csv -o tree.ged", "not a nickname model"),
        ("catalog export --synonyms -o tree.ged", "not a list of synonyms"),
    ],
)
def test_a_users_file_is_never_replaced(run, command, message):
    before = contents()
    assert message in run(*command.split(), "--force", ok=False).stderr
    assert contents() == before


@pytest.mark.parametrize("command", ["catalog export", "read census.csv", "index census.csv"])
def test_the_users_catalog_is_never_replaced(run, own_catalog, command):
    run("catalog", "join", "Haile", "Hale", "--field", "surname")
    before = own_catalog.read_bytes()
    assert "own catalog" in run(*command.split(), "-o", own_catalog, "--force", ok=False).stderr
    assert own_catalog.read_bytes() == before


def test_nor_are_the_groups_that_were_fitted(run):
    run("catalog", "fit", "census.csv")
    assert "own catalog" in run("read", "census.csv", "-o", catalog.fitted_path(), "--force", ok=False).stderr


def test_an_index_may_take_its_own_place(run):
    run("index", "census.csv", "-o", "all")
    assert "--add" in run("index", "tree.ged", "-o", "all", ok=False).stderr
    assert "2 sources" in run("index", "all", "tree.ged", "-o", "all", "--force").stderr


def commands(group):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield from commands(command) if isinstance(command, click.Group) else [command]


def test_every_option_that_names_a_result_is_guarded():
    writing = {"-o", "--plot", "--report", "--missed", "--save-model"}
    options = [(command.name, one) for command in commands(cli) for one in command.params]
    found = [(name, one) for name, one in options if writing & set(one.opts)]
    assert len(found) > 15
    assert [(name, one.opts) for name, one in found if not isinstance(one.type, Output)] == []
