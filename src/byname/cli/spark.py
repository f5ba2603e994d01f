"""`--spark MASTER`: `standardize`, `link`, `dedupe` and `reconstitute` on Parquet files, by Spark."""

import functools
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import polars as pl

from byname.cli.guard import forced
from byname.cli.output import note, print_table, progress_line
from byname.cli.reading import applying, assignments
from byname.errors import BynameError
from byname.records.writing import check_table_target, write_table

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

    from byname.adapters.spark import Table

# A result that is printed, or written as one file, passes through the driver.
MOST_GATHERED_ROWS = 2_000_000
# Any other option is refused.
_ON_SPARK = (
    *(
        "file",
        "files",
        "left",
        "right",
        "reading_column",
        "reading_set",
        "reading_roles",
        "methods",
        "region",
    ),
    *("precision", "many_to_one", "also", "known", "decisions", "model", "save_model", "max_edges"),
)
# Spark leaves this file in each folder that it has written.
_SPARKS_MARK = "_SUCCESS"


def spark_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add `--spark`, above all other options. With it, the command is run here instead."""

    @click.option(
        "--spark", "master", metavar="MASTER", help="Run on Spark, such as local[*]. Reads Parquet."
    )
    @functools.wraps(command)
    def with_spark(master: str | None, **options: Any) -> Any:
        if master is not None:
            return _run(click.get_current_context().info_name, master, **options)
        if options.pop("max_edges", None) is not None:
            raise BynameError(
                "--max-edges limits what a task of Spark's holds. Add --spark MASTER, or leave it out."
            )
        return command(**options)

    return with_spark


max_edges_option = click.option(
    "--max-edges",
    type=click.IntRange(1),
    help="With --spark, the most pairs that one task resolves together.",
)


def _check_folder(folder: Path, files: list[Path], *, force: bool) -> None:
    if not folder.parent.is_dir():
        raise BynameError(f"{folder}: the folder {folder.parent} does not exist. Create it first.")
    if any(file.resolve().is_relative_to(folder.resolve()) for file in files):
        raise BynameError(f"{folder}: an input is in this folder. Choose another name.")
    if folder.exists():
        if not force:
            raise BynameError(f"{folder}: it exists already. Choose another name, or add --force.")
        sparks = all(re.match(rf"\.?(part-|{_SPARKS_MARK})", file.name) for file in folder.glob("*"))
        if not (sparks and (folder / _SPARKS_MARK).exists()):
            raise BynameError(
                f"{folder}: it is more than a result of Spark's, so it is kept. Choose another name."
            )


def _write_folder(result: "DataFrame", folder: Path) -> None:
    """The folder appears, or takes the old one's place, only once it is whole."""
    folder = folder.resolve()
    work = Path(tempfile.mkdtemp(prefix=f".{folder.name}.", dir=folder.parent))
    try:
        result.write.parquet(f"file:{work / 'new'}")
        if folder.exists():
            folder.rename(work / "old")
        (work / "new").rename(folder)
    finally:
        shutil.rmtree(work)


def _gathered(result: "DataFrame") -> pl.DataFrame:
    table = pl.DataFrame(result.limit(MOST_GATHERED_ROWS + 1).toArrow())
    if len(table) > MOST_GATHERED_ROWS:
        raise BynameError(
            f"The result has more than {MOST_GATHERED_ROWS:,} rows, too many for one file. "
            "Give -o a name without an extension, and Spark writes a folder of Parquet files."
        )
    return table


def _table(
    spark: "SparkSession",
    file: Path,
    columns: tuple[str, ...],
    values: tuple[str, ...],
    roles: tuple[str, ...],
) -> "Table":
    from py4j.protocol import Py4JJavaError
    from pyspark.errors import AnalysisException

    from byname.adapters.spark import read

    # Spark takes a path for a pattern.
    literal = re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", file.resolve().as_posix())
    try:
        frame = spark.read.parquet(f"file:{literal}")
    except (AnalysisException, Py4JJavaError):
        raise BynameError(
            f"{file}: Spark cannot read this as Parquet. Give a Parquet file, or a folder of them."
        ) from None
    fixed = {field: texts[-1] for field, texts in assignments("--set", list(applying(values, file))).items()}
    asked, chosen = assignments("--column", list(applying(columns, file))), [None, *applying(roles, file)][-1]
    return read(frame, columns=asked, values=fixed, name=str(file), roles=chosen)


def _result(
    verb: str | None, tables: list["Table"], files: list[Path], options: dict[str, Any]
) -> "DataFrame":
    from byname.adapters import spark
    from byname.cli.reading import decisions_for

    if verb == "standardize":
        return spark.standardize(tables[0], method=options["methods"], region=options["region"])
    options = {name: value for name, value in options.items() if value not in (None, ())}
    options["decisions"] = decisions_for(options.get("decisions"), files)
    if path := options.pop("save_model", None):
        options["fitted"] = lambda model: model.save(path, force=forced())
    summaries: list[object] = []
    with progress_line() as progress:
        options |= {"progress": progress, "report": summaries.append}
        result: DataFrame = getattr(spark, str(verb))(*(tables if verb == "link" else [tables]), **options)
    note(str(*summaries))
    return result


def _run(verb: str | None, master: str, *, output: Path | None, force: bool, **options: Any) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if (name := str(option.name)) in options and name not in _ON_SPARK:
            if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT:
                raise BynameError(
                    f"{max(option.opts, key=len)} does not work with --spark. Leave out one of the two."
                )
            del options[name]
    named = [options.pop(name) for name in ("file", "left", "right") if name in options]
    files = [*named, *options.pop("files", ())]
    for file in files:
        if not file.exists():
            raise BynameError(f"{file}: there is no such file or folder. Check the path.")
    if output and output.suffix:
        check_table_target(output, force=force)
    elif output:
        _check_folder(output, files, force=force)

    from byname.adapters.spark import session
    from byname.adapters.spark.starting import plain_errors

    # Spark would log a stack trace for each try of a task that meets bad input.
    spark = session(master, settings={"spark.log.level": "OFF"})
    reading = [options.pop(f"reading_{option}", ()) for option in ("column", "set", "roles")]
    # Only Arrow passes between Spark and byname.
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    with plain_errors():
        result = _result(verb, [_table(spark, file, *reading) for file in files], files, options)
        if output is None:
            print_table(_gathered(result))
        elif output.suffix:
            write_table(_gathered(result), output, force=force)
        else:
            _write_folder(result, output)
