"""What a run can be downloaded as. Each follows the decisions as they are now."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from byname.arrays import unpack
from byname.errors import BynameError
from byname.evaluation.link_report import write_link_report
from byname.files import PathLike
from byname.linkage import Duplicates
from byname.linkage.decisions import DIFFERENT, SAME, SIDES
from byname.linkage.tables import cluster_table, pair_table
from byname.merging import SURE, Merged, merge
from byname.merging.merged import ZIPPED
from byname.reconstitution.outcome import has_households
from byname.records import Records
from byname.records.own_columns import ALL, with_own_columns
from byname.web.families import FamilyReview
from byname.web.ledger import Decisions, Ledger
from byname.web.remedies import for_the_page
from byname.web.review import Review
from byname.web.workspace import Reading

TABLE, TREE, PAGE = ("xlsx", "csv"), ("ged",), ("html",)


class Download(NamedTuple):
    label: str
    forms: tuple[str, ...]
    make: Callable[[], pl.DataFrame | bytes]
    about: str | None = None


def _written(write: Callable[[Path], None], extension: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="byname-") as folder:
        path = Path(folder, f"download.{extension}")
        write(path)
        return path.read_bytes()


def _pairs(review: Review, *, near: bool = False, unlinked: bool = False) -> pl.DataFrame:
    found = review.decided()
    pairs = (found.pairs if near else found.links)(explain=True)
    first = pairs.drop("terms", "left_role", "right_role").columns
    return pair_table(found, pairs, first=first, keep=ALL, unlinked=unlinked)


def _groups(review: Review) -> pl.DataFrame:
    found = review.decided()
    assert isinstance(found, Duplicates)
    return cluster_table(found, ALL)


class Merging(NamedTuple):
    """The trees of a run. They are merged as the command does it: by what is nearly certain, and by the decisions."""

    trees: list[Reading]
    records: list[Records]
    ledger: Ledger
    model: PathLike | None

    def _decisions(self, paths: dict[str, str]) -> pl.DataFrame:
        """Those within a tree too, for the trees at these paths."""
        everyone = Records.concat(self.records)
        verdicts = Decisions(self.ledger, everyone, everyone).verdicts()
        people = everyone.people.select("id", pl.col("source").cast(pl.String).replace(paths))
        ends = zip(SIDES, unpack(np.r_[verdicts.same, verdicts.different]), strict=True)
        words = [SAME] * len(verdicts.same) + [DIFFERENT] * len(verdicts.different)
        columns = [column.alias(f"{side}_{column.name}") for side, rows in ends for column in people[rows]]
        return pl.DataFrame([*columns, pl.Series("decision", words, pl.String)])

    def _merged(self, write: Callable[[Merged, Path], None], form: str) -> bytes:
        """A dropped tree is merged under its own name, which the result and its report cite."""
        with tempfile.TemporaryDirectory(prefix="byname-") as folder:
            paths = {
                one.source: str(one.original.copy_in(folder, Path(one.source).stem)) for one in self.trees
            }
            above = f"{folder}{os.sep}"

            try:
                merged = merge(
                    list(paths.values()),
                    decisions=self._decisions(paths),
                    model=self.model,
                    encoding=[one.settings.encoding for one in self.trees],
                )
            except BynameError as error:
                raise BynameError(for_the_page(str(error).replace(above, ""))) from None
            report = merged.report.with_columns(pl.col(pl.String).str.replace_all(above, "", literal=True))
            summary = for_the_page(merged.summary.replace(above, ""))
            return _written(partial(write, replace(merged, report=report, summary=summary)), form)

    def downloads(self) -> dict[str, Download]:
        # Only an archive can keep the pictures that came in one.
        form = "gdz" if any(Path(one.source).suffix.lower() in ZIPPED for one in self.trees) else "ged"
        about = f"It folds the pairs that you called the same, and those at least {SURE:.0%} likely."
        return {
            "tree": Download("The merged tree", (form,), partial(self._merged, Merged.write, form), about),
            "merging": Download(
                "Report on the merged tree", PAGE, partial(self._merged, Merged.write_report, "html")
            ),
        }


def of_review(review: Review) -> dict[str, Download]:
    offered = {
        "links": Download("Accepted pairs", TABLE, partial(_pairs, review)),
        "pairs": Download("Accepted pairs and near misses", TABLE, partial(_pairs, review, near=True)),
    }
    if isinstance(review.found, Duplicates):
        offered["groups"] = Download("All records, by person", TABLE, partial(_groups, review))
    else:
        offered["records"] = Download(
            "All records, linked or not", TABLE, partial(_pairs, review, unlinked=True)
        )
    report = partial(_written, lambda path: write_link_report(review.decided(), path), "html")
    return offered | {"report": Download("Report on who was linked", PAGE, report)}


def of_families(found: FamilyReview) -> dict[str, Download]:
    families, records = found.grouping().families, found.records
    offered = {
        "tree": Download("The family tree", TREE, partial(_written, families.write_gedcom, "ged")),
        "people": Download("People", TABLE, families.people),
        "families": Download("Families", TABLE, families.families),
        "mentions": Download(
            "All records, by person", TABLE, lambda: with_own_columns(families.mentions(), records, ALL)
        ),
    }
    if has_households(records):
        offered["households"] = Download("Households", TABLE, families.households)
    report = partial(_written, families.write_report, "html")
    return offered | {"report": Download("Report on the population", PAGE, report)}
