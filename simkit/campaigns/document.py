"""The text of a campaign file: changing it without losing a comment, finding a line, and taking turns to write it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, MutableMapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

lazy import filelock
lazy import tomlkit

from simkit.errors import InputError
from simkit.files import SCRATCH, writing

_PATIENCE_SECONDS = 30
_LONGEST_LINE = 100
_MARK = "simkit looks for this line"
_STRING_OR_COMMENT = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?'{3,5}|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|(#[^\n]*)''', re.S
)
_HEAD = "# A simkit campaign. Edit [position] to enter what the players did; simkit keeps the log and your comments.\n"


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Other commands on this file wait meanwhile. The system frees the lock if this one is killed."""
    real = path.resolve()
    lock = filelock.FileLock(real.with_name(f"{SCRATCH}{real.name}.lock"), _PATIENCE_SECONDS, is_singleton=True)
    with writing(path):
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"Another command is still using {path}. Finish or stop it, then try again.") from None
    try:
        yield
    finally:
        lock.release()


def updated(text: str, tables: Mapping[str, Any], old: Mapping[str, Any]) -> str:
    """The text, which now holds `old`, changed to hold `tables`. A comment whose line is gone moves to the end."""
    document = tomlkit.parse(text or _HEAD)
    _update(document, {key: value for key, value in tables.items() if key != "log"}, old, keep="log")
    was, log = old.get("log", []), tables["log"]
    kept = next(
        (n for n, pair in enumerate(zip(was, log, strict=False)) if pair[0] != pair[1]), min(len(was), len(log))
    )
    written = document.setdefault("log", tomlkit.aot())
    del written[kept:]
    for entry in log[kept:]:
        table = tomlkit.table()
        table.update({key: _item(value) for key, value in entry.items()})
        written.append(table)
        table.trivia.indent = "\n"
    new = document.as_string().rstrip("\n") + "\n"
    return new + "".join(f"{comment}\n" for comment in (_comments(text) - _comments(new)).elements())


def _comments(text: str) -> Counter[str]:
    return Counter(filter(None, _STRING_OR_COMMENT.findall(text)))


def _update(table: MutableMapping[str, Any], new: Mapping[str, Any], old: Mapping[str, Any], keep: str = "") -> None:
    for key in old.keys() - new.keys() - {keep}:
        del table[key]
    for key, value in new.items():
        if repr(value) == repr(old.get(key)):
            continue
        if isinstance(value, dict) and isinstance(old.get(key), dict) and (keep or list(value) == list(old[key])):
            _update(table[key], value, old[key])
        elif keep and isinstance(value, dict):
            table[key] = tomlkit.table()
            _update(table[key], value, {})
        else:
            table[key] = _item(value, isinstance(table, tomlkit.items.InlineTable))


def _item(value: Any, inline: bool = False) -> Any:
    """A table goes on one line if it fits."""
    if isinstance(value, str) and value.endswith("\n") and not value.startswith("\n"):
        return tomlkit.value('"""\n' + tomlkit.string(value, multiline=True).as_string()[3:])
    if isinstance(value, list):
        (array := tomlkit.array()).extend(_item(item, True) for item in value)
        return array
    if isinstance(value, dict):
        inline = inline or len(repr(value)) <= _LONGEST_LINE
        table = tomlkit.inline_table() if inline else tomlkit.table()
        table.update({key: _item(item, inline) for key, item in value.items()})
        return table
    return value


def line_of(text: str, place: Sequence[str | int]) -> int:
    """The line of this value, or of the nearest table around it."""
    document = table = tomlkit.parse(text)
    with suppress(LookupError, TypeError):
        for key in place[:-1]:
            table = table[key]  # type: ignore[index]
        if isinstance(inner := table[place[-1]], tomlkit.items.Table):  # type: ignore[index]
            inner.comment(_MARK)
        else:
            table[place[-1]] = _MARK  # type: ignore[index]
    before, found, _ = document.as_string().partition(_MARK)
    return before.count("\n") + 1 if found else line_of(text, place[:-1]) if len(place) > 1 else 1
