"""Replacing a report's folder whole, without harm to anything that people put or changed in it."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import mkdtemp

from simkit.errors import InputError
from simkit.files import SCRATCH, say_kept, spare_name
from simkit.reports.folders import RECIPE, Place, edited_files, recipe_in
from simkit.text import printable


def claim(place: Place, question: str) -> None:
    """Refuse a folder that holds someone else's work, or the report of another experiment."""
    folder, recipe = place.report, recipe_in(place.report)
    is_empty = folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir())
    if os.path.lexists(folder) and not is_empty and not recipe:
        raise InputError(
            f"{folder} is in the way: without a readable {RECIPE} it is not simkit's to replace. "
            "Move or delete it, or rename the experiment."
        )
    if recipe and recipe["experiment"] != place.way_back:
        other = Path(os.path.normpath(folder / recipe["experiment"]))
        # An experiment that is gone from there and asks the same question has only been moved.
        if not (other.samefile(place.experiment) if other.is_file() else recipe["question"] == question):
            raise InputError(
                f"{folder} is in the way: it is the report of {other}. "
                f"Rename {place.experiment}, use --out, or delete that report."
            )


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Files that people added stay, and those that they edited stay under another name."""
    ours = _listed(folder)
    for name in ({path.name for path in folder.glob("*")} - ours) & files.keys():
        raise InputError(f"{folder / name} was not written by simkit, and the report needs its name. Move it.")
    kept = {name: spare_name(folder / name).name for name in edited_files(folder)}
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(mkdtemp(prefix=SCRATCH, dir=folder.parent))
    new, old = scratch / "new", scratch / "old"
    try:
        if folder.exists():
            shutil.copytree(folder, new, symlinks=True, ignore=lambda at, _: ours if Path(at) == folder else ())
        new.mkdir(exist_ok=True)
        for name, copy in kept.items():
            shutil.copy2(folder / name, new / copy)
        for name, content in files.items():
            with (new / name).open("xb") as file:
                file.write(content)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        if old.exists() and not folder.exists():
            old.rename(folder)  # if even this fails, the scratch folder stays for `restore`
        shutil.rmtree(scratch, ignore_errors=True)
    for name, copy in kept.items():
        say_kept(folder / name, folder / copy)


def _listed(folder: Path) -> set[str]:
    """The names of the files that simkit wrote here."""
    return {RECIPE, *(recipe_in(folder) or {}).get("files", ())}


def restore(folder: Path) -> None:
    """Bring back what a killed run left in its hidden folder."""
    for old in sorted(folder.parent.glob(f"{SCRATCH}*/old")):
        recipe = recipe_in(old)
        if not recipe or Path(recipe["experiment"]).stem != folder.name or folder.is_symlink():
            continue
        if folder.exists():
            theirs = {path.name for path in old.iterdir()} - _listed(old) | set(edited_files(old))
            for name in sorted(theirs):
                (old / name).rename(spare_name(folder / name) if os.path.lexists(folder / name) else folder / name)
        else:
            old.rename(folder)
        shutil.rmtree(old.parent)
        print(printable(f"Restored to {folder} what an interrupted run had left in {old.parent}."), file=sys.stderr)
