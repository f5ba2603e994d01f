"""From a file to UTF-8: unpacking, the encoding, line ends and CONC.

Headers lie about the encoding, so the first of these decides: a byte-order mark; the user's `encoding`, which may
be `ansel`; valid UTF-8; the declared CHAR; a guess from the bytes. A declared ANSEL holds unless a code page gives
more known names. ANSI is some Windows code page, and is guessed without a note. CONC lines are joined before
decoding, so they may split a character.
"""

import codecs
import io
import re
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from byname.errors import BynameError
from byname.names.normalize import fold
from byname.names.word_odds import is_known
from byname.records.gedcom.limits import MOST_BYTES, MOST_LINES, MOST_PACKING, SMALL_BYTES
from byname.records.text import TELLING_LINES, decode

# How files in wide encodings begin: with a byte-order mark, or with the "0" of "0 HEAD".
WIDE_STARTS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"0\0": "utf-16-le",
    b"\x000": "utf-16-be",
}

# Values of CHAR that mean whichever code page the writer's Windows had.
SOME_CODE_PAGE = ("ANSI", "WINDOWS", "IBM WINDOWS", "IBM_WINDOWS")

# Values of CHAR that are not the name of a Python codec, or mean another one.
DECLARED = {
    "ISO-8859-1": "cp1252",
    "LATIN1": "cp1252",
    "IBMPC": "cp437",
    "IBM": "cp437",
    "IBM-PC": "cp437",
    "IBM DOS": "cp437",
    "MSDOS": "cp850",
    "MS-DOS": "cp850",
    "MACINTOSH": "mac_roman",
    "UNICODE": "utf-8",
}

_CHAR = re.compile(rb"\n[ \t]*1 +CHAR(?:ACTER)? +([ -~]+)", re.IGNORECASE)

# Searching for the rare word first, and only then for the level before it, is much faster.
_CONC = re.compile(rb"CONC\b ?")
_LEVEL = re.compile(rb"\n\n?[ \t]*\d\d? +\Z")
LONGEST_INDENT = 40  # four spaces a level, nine levels deep

_ADVICE = "If letters look wrong, give the encoding with --encoding."

_WITHOUT_VALUE = re.compile(rb"[ \t]*\d+ +(?:@[^@]*@ +)?(?!CONC)\w+")


def read_bytes(path: Path) -> bytes:
    """The bytes of a GEDCOM file, or of the one inside a zip archive."""
    try:
        with path.open("rb") as file:
            if file.peek(2)[:2] == b"PK":
                with zipfile.ZipFile(file) as archive:
                    return _unpack(archive)
            _check_size(path.stat().st_size)
            return file.read()
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise BynameError(f"the archive cannot be unpacked ({error}). Export the tree again.") from None
    except OSError as error:
        raise BynameError(f"{error.strerror or error}. Check the path and the file.") from None


def _unpack(archive: zipfile.ZipFile) -> bytes:
    trees = [
        member
        for member in archive.infolist()
        if member.filename.lower().endswith(".ged") and not member.filename.startswith("__MACOSX/")
    ]
    trees = [member for member in trees if member.filename == "gedcom.ged"] or trees
    if len(trees) != 1:
        raise BynameError(f"the archive holds {len(trees)} GEDCOM files. Unpack it and name the one to read.")
    (tree,) = trees
    _check_size(tree.file_size)
    if tree.file_size > max(SMALL_BYTES, MOST_PACKING * tree.compress_size):
        raise BynameError(
            f"the archive unpacks to more than {MOST_PACKING} times its size, which is the limit. "
            "If you trust it, unpack it first."
        )
    with archive.open(tree) as file:
        return file.read(tree.file_size)


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise BynameError(f"the tree has {size:,} bytes; the limit is {MOST_BYTES:,}. Export it in parts.")


def to_utf8(data: bytes, notes: list[str], encoding: str | None = None) -> bytes:
    """The file in UTF-8, with lines that end in a line feed and CONC lines joined to what they continue."""
    wide = next((codec for start, codec in WIDE_STARTS.items() if data.startswith(start)), None)
    if wide:
        data = data.decode(wide, errors="replace").encode()
    data = _join_lines(data)
    if encoding and not wide and not data.startswith(codecs.BOM_UTF8):
        text = _decode_ansel(data) if encoding.upper() == "ANSEL" else decode(data, encoding)
        return _counting_broken(text, encoding, notes).encode(errors="replace")
    try:
        # A file that was cut inside its last character is still UTF-8.
        return data if data.isascii() else data[: codecs.utf_8_decode(data)[1]]
    except UnicodeDecodeError:
        return _decode_other(data, notes).encode(errors="replace")


def _decode_other(data: bytes, notes: list[str]) -> str:
    match = _CHAR.search(data)
    declared = match[1].decode().strip().upper() if match else ""
    is_marked = data.startswith(codecs.BOM_UTF8)
    if is_marked or declared in ("UTF-8", "UTF8"):
        text = data.decode(errors="replace")
        broken = text.count("\ufffd")
        sound = len(text) - len(text.encode("ascii", errors="ignore")) - broken
        # Some sites cut long values by bytes. Any other encoding would garble every sound letter.
        if is_marked or sound >= broken:
            return _counting_broken(text, "UTF-8", notes)
    if declared in SOME_CODE_PAGE:
        return decode(data)
    if declared == "ANSEL" and _is_ansel(data):
        return _counting_broken(_decode_ansel(data), declared, notes)
    with suppress(ValueError, LookupError):
        text = data.decode(DECLARED.get(declared, declared)) if declared != "ANSEL" else ""
        if "\n" in text:  # else the header, being readable as ASCII, cannot be in this encoding
            return text
    notes.append(
        f"The text is neither UTF-8 nor what the header declares, so its encoding was guessed. {_ADVICE}"
    )
    return decode(data)


def _counting_broken(text: str, encoding: str, notes: list[str]) -> str:
    if broken := text.count("\ufffd"):
        notes.append(f"Broken {encoding} characters, read as \ufffd: {broken:,}. {_ADVICE}")
    return text


def _is_ansel(data: bytes) -> bool:
    """Programs declare ANSEL and write a code page. Nearly any bytes are valid in both, so the names decide."""
    lines = (line for line in io.BytesIO(data) if not line.isascii())
    sample = b"".join(islice(lines, TELLING_LINES))

    def known_names(text: str) -> int:
        words = {word for word in re.findall(r"[^\s/,]+", text) if not word.isascii()}
        return sum(is_known(fold(word)) for word in words if "\ufffd" not in word)

    return known_names(_decode_ansel(sample)) >= known_names(decode(sample))


def _join_lines(data: bytes) -> bytes:
    """Join CONC lines while they are bytes, because the break may fall inside a character."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if len(data) > MOST_LINES and data.count(b"\n") > MOST_LINES:
        raise BynameError(f"the tree has more than {MOST_LINES:,} lines, the limit. Export it in parts.")
    view, done = memoryview(data), 0
    pieces: list[bytes | memoryview] = []
    for match in _CONC.finditer(data):
        level = _LEVEL.search(data, max(done, match.start() - LONGEST_INDENT), match.start())
        if level:
            previous = data.rfind(b"\n", 0, level.start()) + 1
            is_first_value = _WITHOUT_VALUE.fullmatch(data, previous, level.start())
            pieces += [view[done : level.start()], b" " if is_first_value else b""]
            done = match.end()
    return b"".join([*pieces, view[done:]]) if pieces else data


def _decode_ansel(data: bytes) -> str:
    """The codec is slow, so it sees each distinct run of special bytes once, with the letter they mark."""
    from ansel.encodings.gedcom import Codec

    @cache
    def decode_run(run: bytes) -> bytes:
        return unicodedata.normalize("NFC", Codec().decode(run, "replace")[0]).encode()

    return re.sub(rb"[\x80-\xff]+[ -~]?", lambda match: decode_run(match[0]), data).decode()
