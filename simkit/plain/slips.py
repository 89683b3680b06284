"""Slips that have no one right reading. Each is refused at the line that makes it."""

from typing import Any, NoReturn, Self

from simkit.errors import InputError

CHANCE = (
    "All chance must come from roll, or no answer can be exact or repeated. "
    'In place of random, write roll("luck", "d20") or roll("luck", sk.dice.chance(0.25)).'
)
_SOURCES = ("random", "_random", "secrets", "numpy.random")


def is_chance(function: Any) -> bool:
    """Whether calling this takes chance from somewhere other than `roll`."""
    owner = getattr(function, "__objclass__", None) or type(getattr(function, "__self__", None))
    modules = (getattr(function, "__module__", None), owner.__module__)
    name = getattr(function, "__name__", "")
    return name in ("urandom", "uuid4", "rvs") or any(
        module in _SOURCES or module.startswith("numpy.random.") for module in modules if isinstance(module, str)
    )


def refuse_chance(*_: Any, **__: Any) -> NoReturn:
    raise InputError(CHANCE)


class Inverted(int):
    """What `~` gives for a number. It is hardly ever 0, so it is no condition."""


class Mixed(int):
    """What `&` or `|` gives for a yes/no and a number. Comparing it shows that brackets are missing."""

    def _refuse(self, _: Any) -> NoReturn:
        raise InputError(
            "& and | bind more tightly than a comparison, so this joins a yes/no to a number and then compares. "
            "Write `or` and `and` instead, or put brackets around each comparison."
        )

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __hash__ = int.__hash__


class Undefined:
    """A division by zero beside np.where, which may yet choose the other side. Any other use is the error."""

    def _same(self, *_: Any) -> Self:
        return self

    def _fail(self, *_: Any) -> NoReturn:
        raise ZeroDivisionError("division by zero")

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = __abs__ = _same
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _same
    __bool__ = __int__ = __float__ = __index__ = __hash__ = __repr__ = _fail
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _fail
