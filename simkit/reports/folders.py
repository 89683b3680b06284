"""Where reports lie, and what their recipes say of the files in them."""

import json
import ntpath
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simkit.errors import InputError, unknown
from simkit.files import fingerprint, portable, read_text

RECIPE = "recipe.json"
INDEX = "README.md"
PAGE = "report.html"
INDEX_PAGE = "reports.html"
GENERATOR = "simkit report"
_RECIPE_KEYS = {"generator", "version", "format", "experiment", "fingerprint", "question", "answer", "model", "method"}
_RECIPE_KEYS |= {"trials", "precision", "seed", "parameters", "rulings", "sections", "files"}


@dataclass(frozen=True)
class Place:
    """An experiment's file, and the folder of its report."""

    experiment: Path
    report: Path

    @property
    def way_back(self) -> str:
        """From the report to the experiment."""
        return portable(self.experiment, self.report)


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
        first_word = file.name.partition(".")[0]
        is_device = first_word.isalnum() and ntpath.isreserved(first_word)  # such as com1, on Windows
        if not first_word or is_device or file.stem.casefold() in (INDEX.casefold(), INDEX_PAGE):
            raise InputError(f"{file}: a report cannot be called {file.stem!r}. Rename the experiment.")
        place = Place(file, reports_folder(file.parent, out) / file.stem)
        if len({os.path.splitdrive(os.path.abspath(path))[0].casefold() for path in (file, place.report)}) > 1:
            raise InputError(
                f"{place.report} is on another drive than {file}, and could not link to it. Keep both on one."
            )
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


def recipe_bytes(recipe: Mapping[str, Any]) -> bytes:
    """With a seal, which shows whether it has been edited."""
    return _json({**recipe, "seal": fingerprint(_json(recipe))})


def _json(recipe: Mapping[str, Any]) -> bytes:
    return f"{json.dumps(recipe, indent=1, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def edited_files(folder: Path) -> list[str]:
    """The files of a report that are no longer as simkit wrote them."""
    recipe = recipe_in(folder)
    if recipe is None:
        return []
    listed = [path for path in sorted(folder.iterdir()) if path.name in recipe["files"] and path.is_file()]
    edited = [path.name for path in listed if fingerprint(path.read_bytes()) != recipe["files"][path.name]]
    seal = recipe.pop("seal", None)  # the first release wrote none
    is_intact = seal == fingerprint(_json(recipe)) if seal else recipe.keys() <= _RECIPE_KEYS
    return edited if is_intact else [*edited, RECIPE]
