"""Reading one TOML table, key by key."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from simkit.errors import InputError, unknown


@contextmanager
def within(place: object) -> Iterator[None]:
    """Say where in the file an `InputError` arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def only(table: Mapping[str, Any], known: Iterable[str], where: str = "") -> None:
    known = list(known)
    for key in table:
        if key not in known:
            raise unknown("key", key, known, where)


def text(table: Mapping[str, Any], key: str, example: str = "") -> str:
    """One line or paragraph of text. A key that has an `example` is required."""
    value = table.get(key, "")
    if not isinstance(value, str):
        raise InputError(f"{key} needs text in quotes, not {value!r}.")
    if example and not value.strip():
        raise InputError(f'{key} is missing. Add a line such as {key} = "{example}".')
    return " ".join(value.split())


def texts(table: Mapping[str, Any], key: str) -> list[str]:
    values = table.get(key, [])
    return [text({key: value}, key) for value in (values if isinstance(values, list) else [values])]


def number(value: Any, key: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        raise InputError(f"{key} needs a number without quotes, not {value!r}. Write 40% as 0.4.")
    return value


def values(table: Mapping[str, Any], key: str) -> dict[str, Any]:
    """A table of parameters, with nested ones spelt out as dotted names."""
    found = table.get(key, {})
    if not isinstance(found, dict):
        raise InputError(f"{key} needs a table of parameters, such as {key} = {{ lv = 20 }}, not {found!r}.")
    return dotted(found)


def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in table.items():
        inner = {f"{name}.{k}": v for k, v in dotted(value).items()} if isinstance(value, dict) else {name: value}
        for repeated in inner.keys() & flat.keys():
            raise InputError(f"{repeated} is given twice. Give it once.")
        flat |= inner
    return flat


def entries(table: Mapping[str, Any], key: str, most: int) -> list[dict[str, Any]]:
    """The tables under `[[key]]`. A lone `[key]` counts as one."""
    found = table.get(key, [])
    found = [found] if isinstance(found, dict) else found
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise InputError(f"Start each of the {key} with a line that says [[{key}]].")
    if len(found) > most:
        raise InputError(f"There are {len(found):,} {key}, and the limit is {most}. Split the experiment.")
    return found
