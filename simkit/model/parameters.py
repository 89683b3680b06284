"""A model's parameters: their declaration, and the checking of values."""

import collections.abc
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from inspect import signature
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from simkit.errors import InputError, unknown
from simkit.model.annotations import alternatives

Origin = Literal["text", "base", "ours"]
Kind = Literal["int", "float", "bool", "choice", "text", "list", "table", "other"]
LARGEST = 10**9
_KINDS: dict[Any, Kind] = {
    int: "int",
    float: "float",
    bool: "bool",
    str: "text",
    Literal: "choice",
    tuple: "list",
    list: "list",
    dict: "table",
}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([., ]\d{3})+")
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "text": "text", "list": "a list"}


@dataclass(frozen=True)
class Parameter:
    """One setting of a model. `param` and `ruling` describe the fields."""

    default: Any
    help: str = ""
    low: float | None = None
    high: float | None = None
    usual: tuple[float, float] | None = None
    origin: Origin = "ours"
    unit: str = ""
    label: str = ""
    is_ruling: bool = False
    readings: Mapping[Any, str] = field(default_factory=dict)
    parse: Callable[[Any], Any] | None = None
    is_file: bool = False
    name: str = ""
    type: Any = None
    kind: Kind = "other"
    choices: tuple[Any, ...] = ()
    optional: bool = False
    takes_policy: bool = False
    policy_arguments: int | None = None

    def declared(self, name: str, annotation: Any) -> Parameter:
        """This parameter with its name, and with what its type annotation says."""
        members = alternatives(annotation, self.default)
        members = [member for member in members if not isinstance(member, sentinel)]
        policies = [m for m in members if (get_origin(m) or m) is collections.abc.Callable]
        main = next((m for m in members if m is not NoneType and m not in policies), None)
        kind = _KINDS.get(get_origin(main) or main, "other")
        choices = get_args(main) if kind == "choice" else (False, True) if kind == "bool" else ()
        if kind in ("text", "other") and self.readings and not self.parse:
            kind, choices = "choice", tuple(self.readings)
        given = next(iter(get_args(policies[0])), None) if policies else None
        return replace(
            self,
            name=name,
            label=self.label or name.replace("_", " "),
            type=main,
            kind=kind,
            choices=choices,
            optional=NoneType in members,
            takes_policy=bool(policies),
            policy_arguments=len(given) if isinstance(given, list) else None,
        )

    def checked(self, value: Any) -> Any:
        """The value in the parameter's own type, from Python or as typed on a command line."""
        value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        if self.takes_policy and callable(value):
            return self._policy(value)
        if isinstance(value, sentinel) and value is self.default:
            return value
        if self.optional and (value is None or (isinstance(value, str) and value.strip().casefold() == "none")):
            return None
        if self.kind == "int" and isinstance(value, str) and (grouped := _THOUSANDS.fullmatch(value.strip())):
            digits = re.sub("[., ]", "", grouped[0])
            raise InputError(f"{self.name} needs a whole number in plain digits. For {value}, write {digits}.")
        if self.parse:
            return self.parse(value)
        if self.kind == "choice":
            return self._choice(value)
        if self.kind == "list" and not isinstance(value, list | tuple):
            value = [value]
        if not (type(value) is self.type and self.kind in ("int", "bool", "text")):
            value = self._converted(value)
        if self.kind in ("int", "float"):
            low, high = -LARGEST if self.low is None else self.low, LARGEST if self.high is None else self.high
            if not low <= value <= high:
                raise InputError(f"{self.name}={value} is out of range. Use a value from {low:,} to {high:,}.")
        return tuple(value) if self.kind == "list" else value

    def _policy(self, function: Callable[..., Any]) -> Callable[..., Any]:
        if self.policy_arguments is not None:
            try:
                with suppress(ValueError):  # some built-in functions have no signature
                    signature(function).bind(*range(self.policy_arguments))
            except TypeError:
                wanted = "one argument" if self.policy_arguments == 1 else f"{self.policy_arguments} arguments"
                raise InputError(
                    f"A function for {self.name} must take {wanted}, and this one takes {signature(function)}. "
                    "The game's page in the docs has an example."
                ) from None
        return function

    def _choice(self, value: Any) -> Any:
        typed = str(value).strip().casefold()
        for choice in self.choices:
            if str(choice).casefold() == typed or (isinstance(value, float) and value == choice):
                return choice
        raise unknown("value", value, self.choices, f"for {self.name}")

    def _converted(self, value: Any) -> Any:
        wanted = _WANTED.get(self.kind, "another kind of value")
        if self.kind == "list":
            wanted = f"a list, such as {self.name}=[a,b], with valid entries"
        problem = InputError(f"{self.name} needs {wanted}, not {value!r}. {self.help.rstrip('.')}.".removesuffix(" ."))
        if self.type is None or (isinstance(value, bool) and self.kind in ("int", "float")):
            raise problem
        try:
            return _validator(self.type)(value)
        except ValueError:
            raise problem from None


@cache
def _validator(annotation: Any) -> Callable[[Any], Any]:
    from pydantic import TypeAdapter  # slow to import, and well-typed values never need it

    return TypeAdapter(annotation).validate_python


def param(
    default: Any,
    help: str = "",
    low: float | None = None,
    high: float | None = None,
    *,
    usual: tuple[float, float] | None = None,
    origin: Origin = "ours",
    unit: str = "",
    label: str = "",
    parse: Callable[[Any], Any] | None = None,
    is_file: bool = False,
) -> Any:
    """Declare a parameter.

    Values outside `low` to `high` are refused; `usual` is the part of that range seen in play, which sliders and
    audits cover. `origin` says who set the rule: the source text, its base game, or we. `label` and `unit` go on
    chart axes. `parse` replaces the check by type and must accept its own results. `is_file` marks a path.
    """
    return Parameter(default, help, low, high, usual, origin, unit, label, parse=parse, is_file=is_file)


def ruling(
    help: str,
    readings: Mapping[Any, str],
    low: float | None = None,
    high: float | None = None,
    *,
    origin: Origin = "ours",
) -> Any:
    """Declare a gap in the text: each reading with one line on what it means. The first is the default.

    A ruling that takes any number lists the ones worth trying, and gives `low` and `high`.
    """
    return Parameter(next(iter(readings)), help, low, high, origin=origin, is_ruling=True, readings=dict(readings))
