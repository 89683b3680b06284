"""A lodge's sheet: its parameters in a TOML file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from simkit.errors import InputError, unknown
from simkit.files import read_toml
from simkit.games.lodges.names import ATTRIBUTES, key
from simkit.model import Parameter

_REMARKS = ("name", "city", "notes")
_SPELLINGS = {
    "threat_level": "threat",
    "cabal_threat": "threat",
    "cabal_threat_level": "threat",
    "cabal_dod": "dod",
    "degree_of_difficulty": "dod",
    "cabal_degree_of_difficulty": "dod",
    "hindrance": "hindrances",
}
_HEADINGS = ("lodge", "attributes", "cabal", "policies", "rulings")
_THE_LODGES_OWN = {*ATTRIBUTES, "rank", "xp", "highest_xp", "advances", "treasury", "edges", "hindrances"}


@dataclass(frozen=True, repr=False)
class Sheet:
    """The values that a file gives, by parameter name."""

    values: Mapping[str, Any]
    source: str = field(compare=False)

    @classmethod
    def read(cls, path: str | PathLike[str] | Sheet) -> Sheet:
        if isinstance(path, Sheet):
            return path
        if not isinstance(path, str | PathLike):
            raise InputError(f"A sheet is the path of a TOML file, not {path!r}.")
        values: dict[str, Any] = {}
        for heading, name, value in _entries(read_toml(path, "lodge sheet")):
            if heading == "cabal" and name in _THE_LODGES_OWN:
                raise InputError(
                    f"{path}: {name} stands under [cabal], but the Cabal has only a threat and a dod. "
                    f"If it is the lodge's {name}, move it under [lodge]."
                )
            if name in values:
                raise InputError(f"{path} gives {name} twice. Keep one.")
            values[name] = value
        if not values:
            raise InputError(f"{path} sets nothing. Write a parameter a line, such as fighting = 8.")
        return cls(values, str(path))

    def checked(self, parameters: Mapping[str, Parameter]) -> dict[str, Any]:
        """The values in their parameters' types."""
        known = [name for name in parameters if name != "sheet"]
        try:
            for name in self.values:
                if name not in known and isinstance(self.values[name], Mapping):
                    raise unknown("heading", name, _HEADINGS)
                if name in ("month", "months_played", "played"):
                    raise InputError(
                        f"a sheet has no {name}. Remove that line, and start a campaign from there: "
                        f"simkit start FILE lodge sheet={self.source} --played {self.values[name]}"
                    )
                if name not in known:
                    raise unknown("parameter", name, [*known, *_REMARKS])
            return {name: parameters[name].checked(value) for name, value in self.values.items()}
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None

    def __str__(self) -> str:
        return self.source

    def __repr__(self) -> str:
        return repr(self.source)


def _entries(table: Mapping[str, Any], heading: str = "") -> Iterator[tuple[str, str, Any]]:
    for written, value in table.items():
        name = _SPELLINGS.get(key(written), key(written))
        if name in _HEADINGS and isinstance(value, Mapping):
            yield from _entries(value, "cabal" if heading == "cabal" else name)
        elif name not in _REMARKS:
            yield heading, name, value
