"""The class that every game extends."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from pathlib import PurePath
from types import FunctionType
from typing import Any, ClassVar, Protocol, Self

from simkit.errors import InputError, unknown
from simkit.model.annotations import annotations_of, is_class_variable
from simkit.model.files_read import watch_files
from simkit.model.measure import Measure
from simkit.model.parameters import Parameter
from simkit.model.roll import Roll
from simkit.model.state import State
from simkit.model.words import Words

Phase = Callable[[State, Roll], Any]
UNFINISHED = "unfinished"
SWEEP_COLUMNS = ("measure", "mean", "low", "high", "p10", "p50", "p90", "method", "trials")


class Game(Protocol):
    """What the engine needs of a model, or of the procedure inside a compound die."""

    def start(self) -> Mapping[str, Any]: ...
    def phases(self) -> Sequence[Phase]: ...
    def done(self, s: State) -> Any: ...
    def turn_limit(self) -> int | None: ...
    def turn_cap(self) -> int: ...
    def measures(self) -> Mapping[str, Measure]: ...


class Model:
    """A game's parameters and rules. Instances are immutable; `replace` makes variants.

    Annotated class attributes are the parameters. A game writes `start`, `turn` (or `phases`), `done` or
    `turn_limit`, and `measures`. Each is ordinary Python about one trial.
    """

    turn_name: ClassVar[str] = "turn"
    positional: ClassVar[tuple[str, ...]] = ()
    """The parameters that may be given without their names. By default all, in order."""

    _declared: ClassVar[dict[str, Parameter]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}
    _written: ClassVar[dict[str, Any]] = {}
    """What the body of this very class says of its parameters: a declaration, or a new default."""
    _house_rules: ClassVar[dict[str, Any]] = {}
    """The inherited parameters that have a new default. They count as given."""
    _given: dict[str, Any]

    def __init_subclass__(cls) -> None:
        watch_files(Model)
        inherited = {name for base in cls.__mro__[1:] for name in getattr(base, "_declared", ())}
        cls._written, cls._declared, cls._house_rules = _written_in(cls, inherited), {}, {}
        for base in reversed(cls.__mro__):
            # A mixin that is no model can only give new defaults.
            plain = {name: value for name, value in vars(base).items() if name in cls._declared}
            for name, value in vars(base).get("_written", plain).items():
                cls._declare(name, value)
        cls._defaults = {name: parameter.default for name, parameter in cls._declared.items()}
        for name in cls._declared:
            setattr(cls, name, cls._declared[name])

    @classmethod
    def _declare(cls, name: str, written: Any) -> None:
        old = cls._declared.get(name)
        new = (
            written
            if isinstance(written, Parameter)
            else replace(cls._declared[name], default=cls._declared[name].checked(written))
        )
        cls._declared[name] = new
        if new.default is None:
            cls._house_rules.pop(name, None)
        elif old and (new is not written or new.default != old.default):
            cls._house_rules[name] = new.default

    def __init__(self, *ordered: Any, **values: Any) -> None:
        names = self.positional or tuple(self._declared)
        if len(ordered) > len(names):
            raise InputError(f"{type(self).__name__} takes {', '.join(names)} in order. Give the rest by name.")
        for name, value in zip(names, ordered, strict=False):
            if name in values:
                raise InputError(f"{name} was given twice. Give it once.")
            values[name] = value
        self._settle(self._checked(self._house_rules, values))

    # The rules

    def start(self) -> Mapping[str, Any]:
        """The starting value of each state field: a number, a yes/no, a word, a list or dict of them, a `Deck`."""
        raise InputError(f"{type(self).__name__} needs a start(self) method that returns its starting state.")

    def turn(self, s: State, roll: Roll) -> Any:
        """Play one turn, changing `s`."""
        raise InputError(f"{type(self).__name__} needs a turn(self, s, roll) method, or phases(self).")

    def phases(self) -> Sequence[Phase]:
        """The steps of a turn, for a game that lists them in place of `turn`."""
        return (self.turn,)

    def done(self, s: State) -> Any:
        """Whether the game is over. Asked before the first turn and after each."""
        return False

    def turn_limit(self) -> int | None:
        """The turns after which the game ends by its own rules. A game without `done` lasts one turn by default."""
        return 1 if type(self).done is Model.done else None

    def turn_cap(self) -> int:
        """Where a game with no `turn_limit` is cut off. Trials that get there are reported as unfinished."""
        return 1000

    def measures(self) -> Mapping[str, Measure]:
        """What is reported, headline first."""
        raise InputError(f"{type(self).__name__} needs a measures(self) method that returns its sk.Measure by name.")

    # Optional hooks

    def derived(self) -> Mapping[str, Any]:
        """Values for parameters that the user left out, such as those a roster gives."""
        return {}

    def check(self) -> None:
        """Raise `InputError` for values that cannot go together."""

    def remarks(self) -> Sequence[str]:
        """Sentences that a reader needs beside the figures, such as that the outcome is settled before any roll."""
        return ()

    def describe(self, s: State) -> str | None:
        """One narrated trial's position in words; its fields are plain values. None lists the fields that changed."""
        return None

    def field_words(self) -> Mapping[str, Words]:
        """How a campaign file writes the fields whose numbers stand for names, and what an edit may make them."""
        return {}

    # The parameters

    def parameters(self) -> dict[str, Parameter]:
        """Every parameter by name. A model with a table parameter adds the dotted names inside it."""
        return dict(self._declared)

    def setting(self, name: str) -> Any:
        """The value in force of a parameter, dotted or not."""
        if name in self._declared:
            return getattr(self, name)
        known = self.parameters()
        if name not in known:
            raise unknown("parameter", name, known, f"for {type(self).__name__}")
        table, _, key = name.partition(".")
        return getattr(self, table).get(key, known[name].default)

    def settings(self) -> dict[str, Any]:
        """The value in force of every declared parameter."""
        return {name: getattr(self, name) for name in self._declared}

    def given(self) -> dict[str, Any]:
        """The values that the user set, here or as a subclass's new defaults. Tables are spelt out as dotted names."""
        tables = {name for name in self._given if self._declared[name].kind == "table"}
        plain = {name: value for name, value in self._given.items() if name not in tables}
        return plain | {f"{name}.{key}": value for name in sorted(tables) for key, value in self._given[name].items()}

    def replace(self, changes: Mapping[str, Any] | None = None, /, **values: Any) -> Self:
        """A copy with some parameters changed."""
        return self.with_checked(self._checked(self._given, {**(changes or {}), **values}))

    def __replace__(self, /, **values: Any) -> Self:
        return self.replace(values)

    def with_checked(self, values: Mapping[str, Any]) -> Self:
        """A quicker `replace`, for undotted values that came from `Parameter.checked`."""
        other = object.__new__(type(self))
        other._settle({**self._given, **values})
        return other

    def unchecked(self, **values: Any) -> Self:
        """A copy with these values as they are: nothing is checked, and nothing derived from them."""
        other = object.__new__(type(self))
        vars(other).update(self.settings(), _given=self._given, **values)
        return other

    @classmethod
    def _checked(cls, given: dict[str, Any], values: Mapping[str, Any]) -> dict[str, Any]:
        given = dict(given)
        for name, value in values.items():
            head, dot, key = str(name).partition(".")
            parameter = cls._declared.get(head)
            if parameter is None or (dot and parameter.kind != "table"):
                raise unknown("parameter", name, cls._declared, f"for {cls.__name__}")
            if parameter.kind != "table":
                given[name] = parameter.checked(value)
            elif dot or isinstance(value, Mapping):
                given[head] = {**given.get(head, parameter.default), **dict(_flattened(key, value))}
            else:
                raise InputError(f"{name} is a table. Set the values inside it by dotted names: {name}.NAME=...")
        return given

    def _settle(self, given: dict[str, Any]) -> None:
        values = vars(self)
        values.update(self._defaults)
        values.update(given, _given=given)
        for name, value in self.derived().items():
            if name not in given:
                values[name] = self._declared[name].checked(value)
        self.check()

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(f"A model cannot be changed. Make a variant with model.replace({name}=...).")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and type(other) is type(self) and self.settings() == other.settings()

    def __hash__(self) -> int:
        return hash((type(self), *(value for value in self.settings().values() if isinstance(value, int | str))))

    def __repr__(self) -> str:
        own = {name: value for name, value in self._given.items() if self._house_rules.get(name, self) is not value}
        return f"{type(self).__name__}({', '.join(f'{name}={_as_python(value)}' for name, value in own.items())})"


def _written_in(kind: type, inherited: Collection[str]) -> dict[str, Any]:
    annotations, written = annotations_of(kind), {}
    for name in dict.fromkeys([*annotations, *vars(kind)]):
        annotation, value = annotations.get(name), vars(kind).get(name)
        is_parameter = name in annotations or name in inherited or isinstance(value, Parameter)
        if not is_parameter or name.startswith("_") or is_class_variable(annotation):
            continue
        if name in SWEEP_COLUMNS or hasattr(Model, name):
            raise InputError(f"{kind.__name__} cannot have a parameter called {name!r}: simkit uses it. Rename it.")
        if name not in vars(kind):
            raise InputError(f"{kind.__name__}.{name} needs a default, such as {name}: int = sk.param(3, 'help').")
        if isinstance(value, Parameter) or name not in inherited:
            parameter = value if isinstance(value, Parameter) else Parameter(value)
            value = parameter.declared(name, annotation or type(parameter.default))
        written[name] = value
    return written


def _as_python(value: Any) -> str:
    """Source for a parameter's value, which runs where the user's own names are known."""
    match value:
        case Enum():
            return f"{type(value).__name__}.{value.name}"
        case FunctionType() | type() if value.__qualname__.isidentifier():
            return value.__qualname__
        case PurePath():
            return repr(str(value))
        case tuple() if type(value) is tuple:
            return f"({', '.join(map(_as_python, value))}{',' * (len(value) == 1)})"
    return repr(value)


def _flattened(key: str, value: Any) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, Mapping):
        yield key, value
        return
    for inner, item in value.items():
        yield from _flattened(f"{key}.{inner}" if key else str(inner), item)
