"""Writing a file so that a failed or interrupted run harms nothing."""

import glob
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from byname.errors import BynameError

PathLike = str | os.PathLike[str]
# Long enough for another process to add a large file to an index.
LOCK_SECONDS = 120
# A draft that nobody has written to for this long was left by a killed run.
ABANDONED_SECONDS = 3600
# Where the user's verdicts on pairs are looked for, beside the records.
DECISIONS = "byname-decisions.csv"
CLOSE_IT = "If it is open in Excel or another program, close it"


def cache_folder() -> Path:
    """Where compiled kernels and fetched pages are kept. Anything in it may be deleted."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("BYNAME_CACHE") or user_cache_path("byname", appauthor=False))


def file_name(source: str) -> str:
    """A path's last part, whichever system wrote it."""
    return PureWindowsPath(source).name


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """Each source without its folders; nothing if two would then be alike."""
    names = {source: file_name(source) for source in set(sources)}
    return names if len(set(names.values())) == len(names) else {}


def check_target(path: PathLike, *, force: bool) -> None:
    """Refuse, before any work is done, a path that cannot or may not be written."""
    target = Path(path)
    if target.is_dir():
        raise BynameError(f"{target}: this is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise BynameError(f"{target}: the folder {target.parent} does not exist. Create it first.")
    if target.exists() and not force:
        raise BynameError(f"{target}: the file exists already. Choose another name, or add --force.")


def _remove_old_drafts(target: Path) -> None:
    pattern = f".{glob.escape(target.stem)}.{'[0-9a-f]' * 8}.part{glob.escape(target.suffix)}"
    with suppress(OSError):
        for draft in target.parent.glob(pattern):
            if time.time() - draft.stat().st_mtime > ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def replacing(path: PathLike, *, force: bool = True) -> Iterator[Path]:
    """Yield a draft path to write to; the draft takes the place of `path` only once it is whole."""
    check_target(path, force=force)
    target = Path(path).resolve()
    draft = target.with_name(f".{target.stem}.{uuid.uuid4().hex[:8]}.part{target.suffix}")
    try:
        # A private file stays private when it is replaced.
        draft.touch(mode=target.stat().st_mode & 0o777 | 0o200 if target.exists() else 0o666)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        try:
            draft.replace(target)
        except PermissionError:
            # The folder took the draft, so the file itself is held, as Windows holds one that is open.
            raise BynameError(f"{path}: could not be replaced. {CLOSE_IT}, and try again.") from None
        _remove_old_drafts(target)
    except OSError as error:
        cause = error.strerror or error
        raise BynameError(f"{path}: could not be written ({cause}). Try another place.") from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: PathLike) -> Iterator[None]:
    """Wait until no other process is changing `path`. Readers need no lock, as a file is replaced whole."""
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    try:
        lock = FileLock(target.with_name(f".{target.name}.lock"), timeout=LOCK_SECONDS).acquire()
    except Timeout:
        raise BynameError(f"{path}: another program is writing it. Try again later.") from None
    except OSError as error:
        raise BynameError(f"{path}: could not be written ({error.strerror}). Try another place.") from None
    with lock:
        yield
