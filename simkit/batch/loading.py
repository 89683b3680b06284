"""Models by name: a bundled one such as `takeover`, or a designer's own such as `my_game.py:Heist`."""

import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from os import PathLike
from pathlib import Path
from types import ModuleType

from simkit import registry
from simkit.engine.trial import blamed
from simkit.errors import InputError, RuleError, unknown
from simkit.files import portable, read_text
from simkit.model import Model

_FILE = re.compile(r"(?P<path>.+\.py)(?::(?P<name>[^:/\\]*))?", re.IGNORECASE)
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


def model_name(kind: type[Model], folder: str | PathLike[str] = os.curdir) -> str | None:
    """What loads this class from `folder`, if anything does."""
    if hasattr(kind, "_so_far"):
        return portable(file, folder) if (file := vars(kind).get("_campaign_file")) else None
    if kind in registry.models(kind.__name__).values():
        return kind.__name__.lower()
    module = sys.modules.get(kind.__module__)
    file = getattr(module, "__file__", None)
    # Loading a script by its path would run the whole script again.
    if not file or kind.__module__ == "__main__" or not hasattr(module, kind.__qualname__):
        return None
    return f"{portable(file, folder)}:{kind.__name__}"


def _execute(path: Path) -> ModuleType:
    import cloudpickle

    source = read_text(path, "model file")
    name, file = "simkit_model_" + re.sub(r"\W", "_", path.stem), str(path.resolve())
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, file), origin=file))
    module.__file__ = file
    _loads.append(str(path))
    linecache.checkcache(file)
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
        if isinstance(told := error if isinstance(error, RuleError) else blamed(error), RuleError):
            # Code that was sent to a worker keeps its line numbers, but not its file's name.
            raise RuleError(str(told).replace("<dynamic-code>", _loads[-1] if _loads else "the model")) from None
        if isinstance(error, InputError | OSError | MemoryError) or not _loads[known:]:
            raise
        raise InputError(
            f"{_loads[-1]}: its model cannot be played ({type(error).__name__}: {error}). "
            "Check what start(), done() and measures() return."
        ) from None
