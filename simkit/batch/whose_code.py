"""Whose code is whose: simkit's, an installed library's, or the user's."""

import hashlib
import os
import site
import sysconfig
from functools import cache
from pathlib import Path

from simkit.model import Model

_HOME = Path(__file__).parent.parent


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    folders += [*site.getsitepackages(), site.getusersitepackages(), str(_HOME)]
    return tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)


@cache
def is_users_file(path: str) -> bool:
    """Whether this is Python source outside simkit and the installed libraries."""
    return path.endswith(".py") and not os.path.realpath(path).startswith(_library_folders())


def is_users(module: object) -> bool:
    path = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(path, str) and is_users_file(path)


def is_all_ours(model: Model) -> bool:
    """Whether this is a bundled game given only plain values, which runs no code of the user's."""
    return type(model).__module__.startswith("simkit.") and all(map(_is_plain, model.given().values()))


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if type(value) is tuple else isinstance(value, int | float | str | None)


@cache
def own_code() -> str:
    """A digest of simkit's source."""
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(_HOME).as_posix() for path in _HOME.rglob("*.py")):
        digest.update(repr((name, (_HOME / name).read_text(encoding="utf-8"))).encode())
    return digest.hexdigest()
