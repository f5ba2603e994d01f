"""Finding the user's decisions for a run."""

from collections.abc import Sequence
from pathlib import Path

from byname.cli.output import note
from byname.linkage.decisions import decisions_beside


def decisions_for(named: Path | None, files: Sequence[Path]) -> Path | None:
    """The file that was named, or else the one beside the `files`, if there is one."""
    if named or not (beside := decisions_beside(files)).is_file():
        return named
    note(f"Following the decisions in {beside}.")
    return beside
