"""Noticing that the rules have changed: a file was saved, or a notebook's cell was run again."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import FunctionType
from typing import Any

from IPython import get_ipython

_SECONDS_BETWEEN_LOOKS = 0.4


def newest(value: Any) -> Any:
    """The class or function that now has this one's name in the notebook; anything else as it is."""
    if not (isinstance(value, type | FunctionType) and value.__module__ == "__main__" and get_ipython()):
        return value
    if hasattr(value, "_so_far"):  # the rest of a campaign bears its game's name, but is not that class
        return value
    found: Any = getattr(sys.modules["__main__"], value.__qualname__, None)
    return found if type(found) is type(value) and found.__qualname__ == value.__qualname__ else value


class Watch:
    """Calls `changed` when one of the `files` is saved, and `cell_ran` after each cell of a notebook."""

    def __init__(
        self, files: Callable[[], Iterable[str]], changed: Callable[[], Any], cell_ran: Callable[[], Any] = lambda: None
    ) -> None:
        self._files, self._changed, self._cell_ran = files, changed, cell_ran
        self._seen, self._cell, self.is_on = self._stamps(), None, True
        if shell := get_ipython():
            shell.events.register("post_run_cell", self._after_cell)
        with suppress(RuntimeError):  # a script has no loop, and no screen to keep up
            self._task = asyncio.get_running_loop().create_task(self._keep_looking())

    def _stamps(self) -> dict[str, tuple[int, int]]:
        found = {}
        for file in self._files():
            with suppress(OSError):  # some editors take the file away for a moment as they save
                found[file] = (status := os.stat(file)).st_mtime_ns, status.st_size
        return found

    def look(self) -> None:
        before, now = self._seen, self._stamps()
        self._seen = before | now
        if any(before.get(file, stamp) != stamp for file, stamp in now.items()):
            self._changed()

    async def _keep_looking(self) -> None:
        while self.is_on:
            self.look()
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)

    def _after_cell(self, outcome: Any) -> None:
        cell = outcome and outcome.info.cell_id
        if cell and cell == self._cell:  # its own cell has run again, and shows another explorer now
            self.is_on = False
        self._cell = self._cell or cell
        if self.is_on:
            self._cell_ran()
