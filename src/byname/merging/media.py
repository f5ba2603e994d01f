"""The photographs and scans that a zipped tree carries, or that lie beside a plain one."""

import filecmp
import os
import re
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from byname.errors import BynameError
from byname.merging.documents import Document
from byname.records.gedcom.limits import MOST_PACKING, SMALL_BYTES
from byname.records.gedcom.writing import escaped

TREE_IN_ARCHIVE = "gedcom.ged"
_FILE = re.compile(r"(?m)^(\d+ FILE )(.*)")


class Medium(NamedTuple):
    archive: Path
    member: zipfile.ZipInfo


def with_media(document: Document, path: Path, media: dict[str, Medium]) -> Document:
    """Add the files of a zipped tree to `media`. One whose name is taken by another moves into a folder."""
    if not zipfile.is_zipfile(path):
        return document
    with zipfile.ZipFile(path) as archive:
        members = [
            one
            for one in archive.infolist()
            if not one.is_dir() and not one.filename.lower().endswith(".ged")
        ]
    if sum(member.file_size for member in members) > max(SMALL_BYTES, MOST_PACKING * path.stat().st_size):
        raise BynameError(
            f"{path}: the archive unpacks to more than {MOST_PACKING} times its size, the limit."
        )
    folders = {}
    for member in members:
        folder = ""
        while media.setdefault(folder + member.filename, Medium(path, member)).member.CRC != member.CRC:
            folder += "other/"
        if folder:
            folders[member.filename] = folder
    if not folders:
        return document
    body = _FILE.sub(lambda line: line[1] + folders.get(unquote(line[2]), "") + line[2], document.body)
    return document._replace(body=body)


def with_whole_paths(document: Document, path: Path, first: Path, *, as_address: bool) -> Document:
    """The document with the whole path of each medium that is found from its folder, and not from the `first`'s."""

    def line(found: re.Match[str]) -> str:
        written = (unquote(found[2]) if document.is_seventh else found[2]).replace("\\", "/")
        own, other = (tree.absolute().parent / written for tree in (path, first))
        if not os.path.isfile(own) or (os.path.isfile(other) and filecmp.cmp(own, other)):  # noqa: PTH113
            return found[0]
        return found[1] + (own.as_uri() if as_address else escaped(str(own), "FILE"))

    return document._replace(body=_FILE.sub(line, document.body))


def write_archive(target: Path, tree: bytes, media: Sequence[tuple[str, Medium]]) -> None:
    """A GEDZIP file: the tree, and its media beside it."""
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as packed, ExitStack() as opened:
        packed.writestr(TREE_IN_ARCHIVE, tree)
        archives = {
            path: opened.enter_context(zipfile.ZipFile(path)) for path in {one.archive for _, one in media}
        }
        for name, (path, member) in media:
            try:
                with archives[path].open(member) as source, packed.open(name, "w", force_zip64=True) as copy:
                    shutil.copyfileobj(source, copy)
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise BynameError(
                    f"{path}: {name} cannot be unpacked ({error}). Export the tree again."
                ) from None
