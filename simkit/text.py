"""Values as plain text."""

import re
import shlex
from collections.abc import Iterable
from typing import Any

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: object, lines: bool = False) -> str:
    """The text with its control characters spelt out, so that it cannot steer a terminal. `lines` keeps line breaks."""
    return _CONTROL.sub(lambda c: c[0] if lines and c[0] == "\n" else ascii(c[0])[1:-1], str(text))


def spelt(value: Any) -> str:
    """A parameter's value as it is typed on the command line."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"[{','.join(map(spelt, value))}]"
    if value is None or isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.12g}"
    return getattr(value, "__name__", str(value)) if callable(value) else str(value)


def command_line(words: Iterable[str]) -> str:
    """A command to paste. It has double quotes, which Windows reads too, unless a shell would expand what they hold."""

    def quoted(word: str) -> str:
        posix = shlex.quote(word)
        return posix if posix == word or set(word) & set('"$`\\!') else f'"{word}"'

    return " ".join(map(quoted, words))
