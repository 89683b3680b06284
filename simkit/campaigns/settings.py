"""A campaign's model and settings, as a file in some folder names them."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any

from simkit.errors import InputError
from simkit.files import portable
from simkit.model import Model, Parameter


def _data(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_data, value))
    if value is None or isinstance(value, Enum):
        return "none" if value is None else _data(value.value)
    return value if isinstance(value, int | float | str) else str(value)


def _spellings(value: Any) -> Iterator[Any]:
    yield _data(value)
    if hasattr(value, "tables"):  # a map that was made in Python
        yield _data(value.tables())


def written(game: Model, name: str) -> Any:
    """A setting as a plain value that reads back the same."""
    value, parameter = game.setting(name), game._declared.get(name)
    if parameter is None:
        return _data(value)
    for data in _spellings(value):
        with suppress(InputError):
            if (read := parameter.checked(data)) == value or _data(read) == data != str(value):
                return data
    raise InputError(
        f"A campaign file cannot hold {name}={value!r:.60}. Put it in a file of its own, or make it the default of a "
        f"subclass (class Ours(...): {name} = ...) and start the campaign with that."
    )


def saved_settings(game: Model, folder: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The parameters that were set, with files as seen from `folder`; and every ruling in force."""
    usual, declared = game._house_rules, game._declared
    rulings = {name: _data(getattr(game, name)) for name, it in declared.items() if it.is_ruling}
    own = [name for name, value in game.given().items() if name not in rulings and usual.get(name, ...) != value]
    given = {name: written(game, name) if name in declared else _data(game.given()[name]) for name in own}
    return {
        n: portable(it, folder) if _is_file(declared.get(n), it, Path()) else it for n, it in given.items()
    }, rulings


def located(kind: type[Model], settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The settings with their files as seen from here."""
    return {
        name: str((folder / value).resolve()) if _is_file(kind._declared.get(name), value, folder) else value
        for name, value in settings.items()
    }


def _is_file(parameter: Parameter | None, value: Any, folder: Path) -> bool:
    return bool(parameter and parameter.is_file and isinstance(value, str) and (folder / value).is_file())
