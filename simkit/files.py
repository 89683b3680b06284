"""Reading the files that users name."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Any

from simkit.errors import InputError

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
    try:
        return tomllib.loads(read_text(path, kind))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Fix that line; text, and names with spaces, go in straight quotes."
        ) from None
    except RecursionError:
        raise InputError(f"{path}: its brackets nest too deeply for a {kind}. Is it the right file?") from None
