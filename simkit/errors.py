"""The errors that users are meant to read."""

import linecache
import os
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
lazy from traceback import extract_tb

from simkit.text import printable


class InputError(ValueError):
    """Bad input. The message names the cause and the way out; the command line prints it and exits 2."""

    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of the traceback: the user's own last line, and the message."""
        ours = str(Path(__file__).parent)
        frames = extract_tb(self.__traceback__)
        theirs = [f for f in frames if f.line and not f.filename.startswith(ours) and "-packages" not in f.filename]
        where = [f"Line {frame.lineno}: {printable(frame.line)}" for frame in theirs[-1:]]
        return [*where, f"{type(self).__name__}: {printable(self, lines=True)}"]


class RuleError(InputError):
    """A fault in a designer's rule. The message names its line."""


class TooLarge(InputError):
    """An exact answer would take too long or too much memory."""


def unknown(kind: str, name: object, known: Iterable[object], where: str = "") -> InputError:
    """The error for a misspelt name: it suggests the nearest known ones, or lists them."""
    names = {str(option).casefold(): str(option) for option in known}
    typed = str(name).casefold()
    near = get_close_matches(typed, names, n=1, cutoff=0.75) or [n for n in names if typed and typed in n][:3]
    near = near or get_close_matches(typed, names, n=1, cutoff=0.5)
    if near:
        way_out = "Did you mean " + " or ".join(repr(names[match]) for match in near) + "?"
    elif names:
        way_out = "Choose from: " + ", ".join(list(names.values())[:40]) + (", ..." if len(names) > 40 else ".")
    else:
        way_out = "There are none."
    return InputError(f"Unknown {kind} {name!r}{' ' + where if where else ''}. {way_out}")


def at_line(file: str, line: int, problem: str) -> str:
    """The problem under its place, with the line itself where the file can be read."""
    shown, source = file.removeprefix(os.getcwd() + os.sep), linecache.getline(file, line).strip()
    return f"{shown}, line {line}: {problem}" + (f"\n    {source}" if source else "")
