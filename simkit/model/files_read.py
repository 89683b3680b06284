"""The files that rules have opened in this process, so that nothing computed from one outlives an edit to it."""

import hashlib
import os
import sys
import traceback
from contextlib import suppress
from functools import cache
from types import FrameType
from typing import Any

files_read: dict[str, str] = {}
"""By path, as the rule wrote it, the `contents` when it was last opened. A rule may still hold what it read then."""
_UNWATCHED = ("simkit.files", __name__)  # the first reads file parameters, which are settings


def contents(name: str) -> str:
    """A digest of the file that this text names; empty if it names none."""
    path = os.path.expanduser(name)
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


@cache
def watch_files(kind: type) -> None:
    """From now on, note each file that is opened for reading under the engine, or under a method of this class."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike) and not arguments[2] & os.O_WRONLY:
            name = os.fsdecode(arguments[0])
            if not name.endswith((".py", ".pyc")) and _is_in_rules(sys._getframe().f_back, kind):
                files_read[name] = contents(name)

    sys.addaudithook(hook)


def _is_in_rules(innermost: FrameType | None, kind: type) -> bool:
    for frame, _ in traceback.walk_stack(innermost) if innermost else ():
        module, code = str(frame.f_globals.get("__name__")), frame.f_code
        if module in (*_UNWATCHED, "linecache") or module.startswith(("importlib", "_frozen_importlib", "zipimport")):
            return False
        is_method = code.co_varnames[:1] == ("self",) and issubclass(type(frame.f_locals.get("self")), kind)
        if is_method or module.startswith("simkit.engine."):
            return True
    return False
