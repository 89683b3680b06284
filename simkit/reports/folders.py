"""Where reports lie, and how they are replaced without harm to anything else."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from simkit.errors import InputError, unknown
from simkit.files import read_text

RECIPE = "recipe.json"
INDEX = "README.md"
GENERATOR = "simkit report"
_SCRATCH = ".simkit-"


@dataclass(frozen=True)
class Place:
    """An experiment's file, and the folder of its report."""

    experiment: Path
    report: Path


def reports_folder(experiments: Path, out: Path | None) -> Path:
    """`reports` lies beside a folder called `experiments`, and inside any other."""
    if out:
        return out
    is_experiments = experiments.absolute().name.casefold() == "experiments"
    folder = Path(os.path.normpath(experiments / ".." if is_experiments else experiments)) / "reports"
    if folder.is_symlink():
        raise InputError(f"{folder} is a link to another folder. If reports belong there, name it with --out.")
    return folder


def experiments_at(path: Path) -> Path:
    """A project's folder stands for its `experiments`."""
    return path / "experiments" if os.path.isdir(path / "experiments") else path


def places(paths: Iterable[Path], out: Path | None = None) -> list[Place]:
    """The experiments that these files and folders hold, each once."""
    found: dict[str, Place] = {}
    for file in (file for path in paths for file in _experiments(experiments_at(path))):
        if file.name.startswith(".") or file.stem.casefold() == INDEX.casefold():
            raise InputError(f"{file}: a report cannot be called {file.stem!r}. Rename the experiment.")
        place = Place(file, reports_folder(file.parent, out) / file.stem)
        # Names that differ only in case are one folder on Windows and macOS.
        first = found.setdefault(os.path.abspath(place.report).casefold(), place)
        if not first.experiment.samefile(file):
            raise InputError(f"{first.experiment} and {file} would share the report {place.report}. Rename one.")
    return list(found.values())


def _experiments(path: Path) -> list[Path]:
    if os.path.isfile(path):
        return [path]
    if os.path.isdir(path):
        if files := _toml_files(path):
            return files
        raise InputError(f"{path} holds no experiment (a .toml file). Name the folder that does, or run simkit init.")
    beside = [*_toml_files(path.parent), *_toml_files(path.parent / "experiments")]
    if not beside:
        raise InputError(f"There is no file or folder {str(path)!r}. Check the path, or start with simkit init.")
    raise unknown("experiment", str(path), beside)


def _toml_files(folder: Path) -> list[Path]:
    visible = (file for file in folder.glob("[!.]*") if file.is_file())
    return sorted((file for file in visible if file.suffix.casefold() == ".toml"), key=lambda file: file.name)


def recipe_in(folder: Path) -> dict[str, Any] | None:
    """The recipe of a report that simkit wrote. Any other folder has none."""
    try:
        recipe = json.loads(read_text(folder / RECIPE, "recipe"))
    except ValueError, RecursionError:
        return None
    if folder.is_symlink() or not isinstance(recipe, dict) or recipe.get("generator") != GENERATOR:
        return None
    shape = {"version": str, "experiment": str, "question": str, "answer": str, "files": dict}
    return recipe if all(isinstance(recipe.get(key), kind) for key, kind in shape.items()) else None


def reports_in(folder: Path) -> dict[str, dict[str, Any]]:
    """The recipe of every report in the folder, by name."""
    names = sorted(path.name for path in folder.glob("[!.]*"))
    return {name: recipe for name in names if (recipe := recipe_in(folder / name))}


def fingerprint(content: bytes) -> str:
    """Git may check text out with Windows line endings, which is no edit."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()[:16]


def claim(folder: Path) -> None:
    """Refuse a folder that holds someone else's work."""
    is_empty = folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir())
    if os.path.lexists(folder) and not is_empty and not recipe_in(folder):
        raise InputError(
            f"{folder} is in the way: without a readable {RECIPE} it is not simkit's to replace. "
            "Move or delete it, or rename the experiment."
        )


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Swap in the whole report at once. Files that people added to the old one are kept."""
    claim(folder)
    ours = {RECIPE, *(recipe_in(folder) or {}).get("files", ())}
    theirs = {path.name for path in folder.glob("*")} - ours
    for name in theirs & files.keys():
        raise InputError(f"{folder / name} was not written by simkit, and the report needs its name. Move it.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_SCRATCH, dir=folder.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        if folder.exists():
            shutil.copytree(folder, new, symlinks=True, ignore=lambda at, _: ours if Path(at) == folder else ())
        new.mkdir(exist_ok=True)
        for name, content in files.items():
            with (new / name).open("xb") as file:
                file.write(content)
        try:
            if folder.exists():
                folder.rename(old)
            new.rename(folder)
        except BaseException:
            if old.exists() and not folder.exists():
                old.rename(folder)
            raise


def replace_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as scratch:
        new = Path(scratch, "new")
        new.write_bytes(content)
        new.replace(path)
