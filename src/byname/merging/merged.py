"""`merge`, and its result."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from byname.errors import BynameError
from byname.files import PathLike, check_target, file_name, replacing
from byname.merging.assembling import assemble
from byname.merging.documents import Document, read_document, with_pointers_resolved
from byname.merging.folding import (
    OWN_ANCESTOR,
    Groups,
    fold_families,
    fold_people,
    rival_parents,
    unknown_parents,
)
from byname.merging.forest import Forest
from byname.merging.matching import DECIDED, Pair, find_matches
from byname.merging.media import Medium, with_media, with_whole_paths, write_archive
from byname.merging.report import Reporter, page_parts
from byname.merging.versions import converted
from byname.pages import PAGES, write_page
from byname.records import Records, write_table
from byname.records.layout import counted
from byname.records.reading import TREES
from byname.records.trees import tree_records

# A wrong fold is far harder to undo than a missed one is to make.
SURE = 0.99
PLAIN, ZIPPED = (".ged", ".gedcom"), (".gdz", ".zip")


@dataclass(frozen=True, repr=False)
class Merged:
    """One tree, and how it came about."""

    text: str
    """The tree as GEDCOM."""
    report: pl.DataFrame
    """A row for each change: a conflict, a pair that was folded or left apart, or something new."""
    summary: str
    inputs: tuple[Path, ...]
    media: dict[str, Medium]

    def __repr__(self) -> str:
        return f"<Merged: {self.summary.splitlines()[-1]}>"

    def write(self, path: PathLike, *, force: bool = False) -> None:
        """Write the tree as a .ged file, or as a .gdz archive with the media of zipped inputs."""
        check_tree_target(path, self.inputs, force=force)
        with replacing(path, force=force) as draft:
            if Path(path).suffix.lower() in ZIPPED:
                write_archive(draft, self.text.encode(), list(self.media.items()))
            else:
                draft.write_bytes(self.text.encode())

    def write_report(self, path: PathLike, *, force: bool = False) -> None:
        """Write the report as a page (.html), or as a table in any format that `write_table` knows."""
        if Path(path).suffix.lower() in PAGES:
            title = f"Merging {' and '.join(tree.name for tree in self.inputs)}"
            write_page(path, title, page_parts(self.report, self.summary), force=force)
        else:
            write_table(self.report, path, force=force)


def check_tree_target(path: PathLike, inputs: Sequence[Path], *, force: bool) -> None:
    target = Path(path)
    if target.suffix.lower() not in PLAIN + ZIPPED:
        raise BynameError(
            f"{path}: the result is a tree. End its name in .ged, or in .gdz to keep media with it."
        )
    if target.exists() and any(tree.exists() and target.samefile(tree) for tree in inputs):
        raise BynameError(f"{path}: the result would replace its own input. Give it another name.")
    check_target(path, force=force)


def merge(
    trees: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    *,
    threshold: float | None = SURE,
    join_events: bool = False,
    decisions: Any = None,
    model: PathLike | None = None,
    encoding: str | Sequence[str | None] | None = None,
    force: bool = False,
    progress: Callable[[str], None] = lambda step: None,
) -> Merged:
    """One tree from several GEDCOM files, or from one with its duplicates folded. Nothing that they say is lost.

    - `output` is where to write it; `Merged.write` does the same later.
    - `threshold` is the probability from which two people are folded. With None, only those decided "same" are.
    - `join_events` makes one event of two that agree but are worded differently, with the other wording in a note.
    - `decisions` and `model` are those of `link`.
    - `encoding` is that of all the files, or a list with one for each.
    """
    paths = tuple(map(Path, [trees] if isinstance(trees, str | os.PathLike) else trees))
    _check(paths, threshold)
    if output is not None:
        check_tree_target(output, paths, force=force)
    encodings = [encoding] * len(paths) if encoding is None or isinstance(encoding, str) else encoding
    if len(encodings) != len(paths):
        raise BynameError(f"There are {len(paths)} trees but {len(encodings)} encodings. Give one for each.")
    progress("Reading")
    sources = [str(path) for path in paths]
    records = [
        tree_records(path, str(path), encoding=each) for path, each in zip(paths, encodings, strict=True)
    ]
    documents, media = _documents(paths, encodings)
    forest = Forest(documents)

    matches = find_matches(forest, records, threshold, decisions, progress, model=model)
    progress("Folding")
    groups = Groups(forest)
    refused = fold_people(forest, groups, matches)
    fostered, nameless = _fostered(forest, records), _nameless(forest, records)
    if threshold is not None:
        unknown = unknown_parents(forest, list(rival_parents(forest, groups, fostered)), nameless)
        fold_people(forest, groups, matches._replace(people=unknown))
        matches.people.extend(unknown)
    fold_families(forest, groups, matches.families, fostered)
    result = assemble(
        forest, groups, documents, list(map(file_name, sources)), nameless, join_events=join_events
    )
    apart = _still_open(
        forest, groups, [*refused, *matches.doubtful, *rival_parents(forest, groups, fostered)]
    )
    report = Reporter(forest, groups, result, records, sources).table(matches.people, apart)

    notes = [note for tree in records for note in tree.notes]
    notes += [f"{path}: {note}" for path, one in zip(paths, documents, strict=True) for note in one.notes]
    notes += [*matches.notes, *_overruled(matches.people, groups)]
    if media and (output is None or Path(output).suffix.lower() in PLAIN):
        notes.append(
            f"The zipped trees hold {counted(len(media), 'other file')}. Write a .gdz file to keep them."
        )
    summary = "\n".join(
        [*notes, _summary([forest.tag[record] for record in result.kept], report, len(paths))]
    )
    # GEDCOM 5.5.5 demands a byte-order mark.
    merged = Merged("\ufeff" * (documents[0].version == "5.5.5") + result.text, report, summary, paths, media)
    if output is not None:
        merged.write(output, force=force)
    return merged


def _check(paths: Sequence[Path], threshold: float | None) -> None:
    if not paths:
        raise BynameError("There is nothing to merge. Give at least one tree.")
    if threshold is not None and not 0 < threshold <= 1:
        raise BynameError(f"A threshold of {threshold} is no probability. Give one such as 0.99.")
    for path in paths:
        if path.suffix.lower() not in TREES:
            raise BynameError(
                f"{path}: only GEDCOM trees are merged. Export a tree as a .ged file. "
                "To match a table to a tree, use `link`."
            )


def _documents(
    paths: Sequence[Path], encodings: Sequence[str | None]
) -> tuple[list[Document], dict[str, Medium]]:
    documents: list[Document] = []
    media: dict[str, Medium] = {}
    for path, encoding in zip(paths, encodings, strict=True):
        document = with_media(read_document(path, encoding), path, media)
        first = documents[0] if documents else document
        document = converted(document, first)
        if documents and path.suffix.lower() in PLAIN:
            document = with_whole_paths(document, path, paths[0], as_address=first.is_seventh)
        documents.append(with_pointers_resolved(document, has_void=first.is_seventh))
    return documents, media


def _fostered(forest: Forest, trees: Sequence[Records]) -> set[tuple[int, int]]:
    return {
        (people[child], people[parent])
        for people, tree in zip(forest.people, trees, strict=True)
        for child, parent in tree.ties.filter(relation="foster parent")["mention", "other"].rows()
        if max(child, parent) < len(people)
    }


def _nameless(forest: Forest, trees: Sequence[Records]) -> set[int]:
    """The people who have no name of their own, or one such as Unknown."""
    return {
        person
        for people, tree in zip(forest.people, trees, strict=True)
        for named in [set(tree.names.filter(implied=False)["mention"])]
        for mention, person in enumerate(people)
        if mention not in named
    }


def _still_open(forest: Forest, groups: Groups, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs that are not one person, but for those of which one has its match in the other's tree."""

    def is_open(pair: Pair) -> bool:
        ours, theirs = ({forest.tree[person] for person in groups.of(one)} for one in (pair.one, pair.other))
        is_taken = len(forest.people) > 1 and bool(ours & theirs) and pair.reason != OWN_ANCESTOR
        return groups.keeper[pair.one] != groups.keeper[pair.other] and not is_taken

    listed: dict[frozenset[int], Pair] = {}
    for pair in filter(is_open, pairs):
        listed.setdefault(frozenset((groups.keeper[pair.one], groups.keeper[pair.other])), pair)
    return list(listed.values())


def _overruled(pairs: Sequence[Pair], groups: Groups) -> Iterator[str]:
    decided = (pair for pair in pairs if pair.reason == DECIDED)
    if count := sum(groups.keeper[pair.one] != groups.keeper[pair.other] for pair in decided):
        yield f'Pairs decided "same" that cannot be one person: {count:,}. The report says why.'


def _summary(tags: list[str], report: pl.DataFrame, trees: int) -> str:
    counts = dict(report["change"].value_counts().rows())
    people = counted(tags.count("INDI"), "person", "people")
    text = f"The tree has {people} in {counted(tags.count('FAM'), 'family', 'families')}. "
    text += f"People folded: {counts.get('folded', 0):,}"
    text += f"; added: {counts.get('new person', 0):,}. " if trees > 1 else ". "
    text += f"Facts added: {counts.get('new fact', 0):,}; in conflict: {counts.get('conflict', 0):,}. "
    if variants := counts.get("variant"):
        text += f"Events that agree in other words: {variants:,}. "
    return text + f"Pairs left apart that may be one person: {counts.get('not folded', 0):,}."
