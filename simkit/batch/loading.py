"""Models by name: a bundled one such as `takeover`, or a designer's own such as `my_game.py:Heist`."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from os import PathLike
from pathlib import Path
from types import ModuleType

from simkit import registry
from simkit.engine.slips import way_out
from simkit.errors import InputError, unknown
from simkit.files import read_text
from simkit.model import Model

_FILE = re.compile(r"(?P<path>.+\.py)(?::(?P<name>[^:/\\]*))?", re.IGNORECASE)
_FRAME = re.compile(r'File "(.+?)", line (\d+)')
_HINTS = {
    "name 'np' is not defined": "Put `import numpy as np` at the top of the file.",
    "name 'sk' is not defined": "Put `import simkit as sk` at the top of the file.",
}
_executed: dict[str, str] = {}
"""The model files run so far: full path -> the path as the user wrote it."""
_loads: list[str] = []


def load_model(name: str, folder: str | PathLike[str] = "") -> type[Model]:
    """The model's class. A file is found from `folder` and executed; with one model in it, `:Name` is optional."""
    if not (match := _FILE.fullmatch(name.strip())):
        if ":" in name:
            raise InputError(f"Cannot read the model {name!r}. Name your own by its Python file: my_game.py:Heist.")
        if name.casefold().endswith(".toml"):
            raise InputError(
                f"{name} is not a model. An experiment goes to `simkit report`, and a map to `simkit run war map=FILE`."
            )
        try:
            return registry.model(name.strip())
        except InputError:
            if os.path.isfile(Path(folder, f"{name}.py")):
                raise InputError(f"Unknown model {name!r}. Name your own by its whole file name: {name}.py") from None
            raise
    path = Path(folder, Path(match["path"]).expanduser())
    module = _execute(path)
    kinds = {
        key: kind
        for key, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, Model) and kind.__module__ == module.__name__
    }
    if not kinds:
        raise InputError(f"{path} holds no model. Write one as `class Heist(sk.Model):`.")
    if not match["name"]:
        if len(kinds) > 1:
            raise InputError(f"{path} holds {', '.join(kinds)}. Name one, as in {match['path']}:{next(iter(kinds))}.")
        return next(iter(kinds.values()))
    found = kinds.get(match["name"]) or {key.casefold(): kind for key, kind in kinds.items()}.get(
        match["name"].casefold()
    )
    if found is None:
        raise unknown("model", match["name"], kinds, f"in {path}")
    return found


def _execute(path: Path) -> ModuleType:
    import cloudpickle

    source = read_text(path, "model file")
    name, file = "simkit_model_" + re.sub(r"\W", "_", path.stem), str(path.resolve())
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, file), origin=file))
    module.__file__ = file
    _executed[file] = str(path)
    _loads.append(str(path))
    sys.modules[module.__name__] = module
    cloudpickle.register_pickle_by_value(module)  # workers cannot import it
    with blaming_rules(), redirect_stdout(sys.stderr):
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def blaming_rules() -> Iterator[None]:
    """Turn an error that passed through a loaded model file into one message with that file and line."""
    known = len(_loads)
    try:
        yield
    except Exception as error:
        # The text of a traceback, unlike its frames, also covers what happened on a worker.
        frames = _FRAME.findall("".join(traceback.format_exception(error)))
        # Code that was sent to a worker keeps its line numbers, but not its file's name.
        files = _executed | ({"<dynamic-code>": _loads[-1]} if _loads[known:] else {})
        theirs = [(files[file], line) for file, line in frames if file in files]
        meant = isinstance(error, InputError)
        if not (theirs or meant or isinstance(error, OSError | MemoryError)) and _loads[known:]:
            raise InputError(
                f"{_loads[-1]}: its model cannot be played ({type(error).__name__}: {error}). "
                "Check what start(), done() and measures() return."
            ) from None
        if not theirs or (meant and (frames[-1][0] in _executed or str(error).startswith(theirs[-1][0]))):
            raise
        cause = error.msg if isinstance(error, SyntaxError) else str(error)
        hint = next((hint for sign, hint in _HINTS.items() if sign in cause), None)
        problem = cause if meant else f"{type(error).__name__}: {cause}"
        if hint:
            problem = f"{problem.rstrip('.')}. {hint}"
        problem = way_out(error) or problem
        raise InputError("{}, line {}: {}".format(*theirs[-1], problem)) from None
