"""A designer's first project, copied from `starter`."""

import os
from pathlib import Path

from simkit.errors import InputError
from simkit.files import writing
from simkit.text import command_line

_STARTER = Path(__file__).with_name("starter")


def start(folder: Path) -> list[Path]:
    """Write the starter's files, or none of them if one is there already."""
    sources = sorted(path for path in _STARTER.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    targets = {folder / source.relative_to(_STARTER): source for source in sources}
    if there := [str(target) for target in targets if os.path.lexists(target)]:
        raise InputError(f"simkit init never overwrites, and would have to: {', '.join(there)}. Name a new folder.")
    for parent in {target.parent for target in targets} - {folder}:
        if parent.is_symlink() or parent.is_file():
            raise InputError(f"{parent} is in the way: it is not a plain folder. Move it, or name a new folder.")
    with writing(folder):
        for target, source in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
    return list(targets)


def next_steps(folder: Path) -> str:
    commands = [command_line(["cd", folder.as_posix()]), "simkit report experiments", "simkit check experiments"]
    return "\n  ".join(["Next:", *commands])
