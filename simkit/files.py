"""Reading and writing the files that users name."""

import os
import re
import shutil
import sys
import tomllib
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any
lazy from hashlib import sha256
lazy from tempfile import TemporaryDirectory

from simkit.errors import InputError
from simkit.text import printable

SCRATCH = ".simkit-"
_SEAL = re.compile(rb"(?s).{4}tEXtComment\0simkit \w{16}.{4}|(%simkit \w{16}|<!-- simkit \w{16} -->)\r?\n")
MOST_BYTES = 2_000_000


def read_text(path: str | PathLike[str], kind: str) -> str:
    """The text of a UTF-8 file. `kind` says what it is, for messages."""
    try:
        with Path(path).expanduser().open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the {kind} {str(path)!r}: {error.strerror}. Check the path.") from None
    except ValueError:
        raise InputError(
            f"The {kind} {str(path)!r} is not UTF-8 text. Save it as UTF-8 ('CSV UTF-8' in Excel)."
        ) from None
    if len(text) > MOST_BYTES:
        raise InputError(
            f"The {kind} {str(path)!r} is over the limit of {MOST_BYTES // 10**6} MB. Is it the right file?"
        )
    return text


def read_toml(path: str | PathLike[str], kind: str) -> dict[str, Any]:
    return parsed_toml(read_text(path, kind), path, kind)


def parsed_toml(text: str, path: str | PathLike[str], kind: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Fix that line; text, and names with spaces, go in straight quotes."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: its brackets nest too deeply for a {kind}. Is it the right file?") from None


def portable(path: str | PathLike[str], start: str | PathLike[str] = os.curdir) -> str:
    """The way from `start` to a file, with forward slashes. A file on another drive keeps its whole path."""
    try:
        way = os.path.relpath(path, start)
    except ValueError:
        way = os.fspath(path)
    return way.replace(os.path.sep, "/")


def write_file(path: str | PathLike[str], content: bytes, replaces: bytes = b"") -> Path:
    """Write the whole file or none of it, making its folder if need be.

    What is there is kept under another name, and that is said, unless simkit wrote it and nobody has changed it since.
    A picture, XML or HTML file carries a seal that shows this; any other is known only by being equal to `replaces`.
    """
    target = Path(path).expanduser()
    with writing(path):
        if target.exists() and not target.is_file():  # such as /dev/stdout
            target.write_bytes(content)
            return target
        target.parent.mkdir(parents=True, exist_ok=True)
        real, old = target.resolve(), target.read_bytes() if target.exists() else b""
        is_theirs = old and not is_sealed(old) and fingerprint(old) not in map(fingerprint, (content, replaces))
        with TemporaryDirectory(prefix=SCRATCH, dir=real.parent) as scratch:
            new = Path(scratch, "new")
            new.write_bytes(_sealed(content))
            if target.exists():
                shutil.copymode(real, new)
            if is_theirs:
                say_kept(target, shutil.copy2(real, spare_name(target)))
            new.replace(real)
    return target


@contextmanager
def writing(path: str | PathLike[str]) -> Iterator[None]:
    """Turn a failure to write into a message."""
    try:
        yield
    except OSError as error:
        way_out = "Put that right, or choose another place."
        if isinstance(error, PermissionError):  # which is how Windows refuses a file that is in use
            way_out = "Close any spreadsheet or viewer that has it, or a file in it, open; or choose another place."
        raise InputError(f"Cannot write '{os.fspath(path)}': {error.strerror or error}. {way_out}") from None


def spare_name(path: Path) -> Path:
    """A free name beside the file, such as chart.kept-1.png."""
    return next(spare for n in count(1) if not os.path.lexists(spare := path.with_stem(f"{path.stem}.kept-{n}")))


def say_kept(path: Path, copy: str | Path) -> None:
    print(printable(f"{path} was not as simkit wrote it, so it is kept as {copy}."), file=sys.stderr)


def fingerprint(content: bytes) -> str:
    """Git may check text out with Windows line endings, which is no edit."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def _sealed(content: bytes) -> bytes:
    """With its own fingerprint in a comment, if its format has comments."""
    mark = f"simkit {fingerprint(content)}".encode()
    if content.startswith(b"\x89PNG"):
        chunk, closing = b"tEXtComment\0" + mark, len(content) - 12
        return (
            content[:closing] + (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) + content[closing:]
        )
    if content.startswith(b"%PDF"):
        return content + b"%" + mark + b"\n"
    return content + b"<!-- " + mark + b" -->\n" if content.startswith(b"<") else content


def unsealed(content: bytes) -> bytes:
    return _SEAL.sub(b"", content)


def is_sealed(content: bytes) -> bool:
    """Whether this is a file that simkit wrote, unchanged."""
    seal = _SEAL.search(content)
    return seal is not None and fingerprint(unsealed(content)).encode() in seal[0]
