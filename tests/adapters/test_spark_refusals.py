"""What `--spark` refuses before Spark starts."""

import sys

import pytest


@pytest.fixture
def dedupe(run, tmp_path):
    (tmp_path / "people.parquet").touch()

    def refusal(*options):
        message = run("dedupe", tmp_path / "people.parquet", *options, ok=False).stderr
        assert message.count("\n") == 1
        return message

    return refusal


def test_a_missing_java_gets_one_line(dedupe, monkeypatch, tmp_path):
    monkeypatch.delenv("JAVA_HOME", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Install Java" in dedupe("--spark", "local")


def test_a_missing_extra_gets_one_line(dedupe, monkeypatch):
    monkeypatch.delitem(sys.modules, "byname.adapters.spark", raising=False)
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert 'pip install "byname[spark]"' in dedupe("--spark", "local")


def test_no_option_is_silently_ignored(dedupe):
    assert "--explain does not work with --spark" in dedupe("--spark", "local", "--explain")
    assert "--fill does not work with --spark" in dedupe("--spark", "local", "--fill", "surname")
    assert "Add --spark" in dedupe("--max-edges", "5")


def test_a_folder_is_replaced_only_by_force_and_only_if_spark_wrote_all_of_it(dedupe, tmp_path):
    folder = tmp_path / "letters"
    folder.mkdir()
    for name in ("_SUCCESS", "1861.txt"):
        (folder / name).touch()
    assert "add --force" in dedupe("--spark", "local", "-o", folder)
    assert "so it is kept" in dedupe("--spark", "local", "-o", folder, "--force")
    assert "an input is in this folder" in dedupe("--spark", "local", "-o", tmp_path, "--force")
    assert (folder / "1861.txt").exists()


def test_a_missing_file_is_named(run, tmp_path):
    result = run("standardize", tmp_path / "none.parquet", "--spark", "local", ok=False)
    assert "none.parquet: there is no such file or folder" in result.stderr
