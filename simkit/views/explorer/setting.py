"""What the user has set, and the model that it gives."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from simkit.errors import InputError
from simkit.model import Model
from simkit.present.wording import typed


class Setting:
    """`given` holds only what was set, so that the values that follow from a roster or a Rank keep following.

    Each change returns a sentence on the values that it had to drop, or nothing.
    """

    def __init__(self, model: Model) -> None:
        self.model, self.given = model, model.given()
        self.refused: dict[str, Any] = {}
        """Values that did not suit the rest. They get another try with the next change, as some come in pairs."""
        with suppress(InputError):  # a subclass's new defaults are part of its rules, and follow edits to them
            defaults = type(model)().given()
            self.given = {name: value for name, value in self.given.items() if defaults.get(name, self) != value}
        self.start = self.given

    def change(self, name: str, value: Any) -> str:
        kind, waiting = type(self.model), {other: v for other, v in self.refused.items() if other != name}
        wanted = {other: v for other, v in self.given.items() if other.casefold() != name.casefold()} | {name: value}
        if waiting:
            with suppress(InputError):
                return self._take(kind, wanted | waiting)
        self.refused = waiting | {name: value}
        try:
            return self._take(kind, wanted, waiting)
        except InputError:
            plain = {other: v for other, v in wanted.items() if "." not in other}
            if name not in plain:
                raise
            known = kind(**plain).parameters()  # another map has other factions
            gone = {other: v for other, v in wanted.items() if other not in known}
            return self._take(kind, {other: v for other, v in wanted.items() if other in known}, waiting | gone)

    def unset(self, name: str) -> str:
        if self.refused.pop(name, self) is not self:
            return ""
        return self.carry(type(self.model), {other: v for other, v in self.given.items() if other != name})

    def carry(self, kind: type[Model], given: dict[str, Any], renewed: Callable[[Any], Any] = lambda v: v) -> str:
        """Take as many of these values as the rules accept. `renewed` gives the latest form of a value."""
        given = {name: renewed(value) for name, value in given.items()}
        with suppress(InputError):
            return self._take(kind, given)
        kept: dict[str, Any] = {}
        for name in sorted(given, key=lambda name: "." in name):
            with suppress(InputError):
                kind(**kept, **{name: given[name]})
                kept[name] = given[name]
        return self._take(kind, kept, {name: value for name, value in given.items() if name not in kept})

    def _take(self, kind: type[Model], given: dict[str, Any], dropped: dict[str, Any] | None = None) -> str:
        self.model = kind(**given)
        self.given, self.refused = given, {}
        return f"Left out, as the model does not take it: {typed(dropped)}." if dropped else ""
