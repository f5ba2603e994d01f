"""Bytes to text."""

import codecs
import io
from itertools import islice
from pathlib import Path

import chardetng_py

from byname.errors import BynameError
from byname.files import PathLike

# Only lines with letters beyond ASCII tell encodings apart; this many are plenty, and stay quick.
TELLING_LINES = 300


def read_bytes(path: PathLike) -> bytes:
    """The contents of a file, or an error that says why there are none."""
    if Path(path).is_dir():
        raise BynameError(f"{path}: this is a folder. Give the name of a file.")
    try:
        return Path(path).read_bytes()
    except FileNotFoundError:
        raise BynameError(f"{path}: there is no such file. Check the name and the folder.") from None
    except OSError as error:
        raise BynameError(f"{path}: could not be read ({error.strerror}). Check its permissions.") from None


def decode(data: bytes) -> str:
    """Text in whichever encoding it was saved. A byte that fits no letter becomes U+FFFD."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    telling = islice((line for line in io.BytesIO(data) if not line.isascii()), TELLING_LINES)
    encoding = chardetng_py.detect(b"" if data.isascii() else b"".join(telling), allow_utf8=True)
    return data.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")


def read_text(path: PathLike) -> str:
    """The text of a file."""
    text = decode(read_bytes(path))
    if "\0" in text.rstrip("\0"):
        raise BynameError(
            f"{path}: this is not a text file. Save it as UTF-8 text or, where a table is wanted, give it the "
            "extension of its format."
        )
    return text.rstrip("\0\x1a")  # padding, and the end-of-file mark of DOS
