"""Running a designer's functions on one trial's values.

Python's numbers have no `.any()`, and `~True` is -2. So a function runs as a copy with a hook at those spots and at
each call. The copy keeps its file and lines, so tracebacks, `print` and debuggers work as ever.
"""

import operator
import sys
from collections.abc import Callable
from functools import cache, partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np
lazy from bytecode import BinaryOp, Bytecode, Instr

from simkit.plain.rows import Row
from simkit.plain.slips import Inverted, Mixed, Undefined, is_chance, refuse_chance
from simkit.plain.spellings import NUMBER_METHODS, SPELLINGS, Number, SortedSet

_LIBRARIES = frozenset({*sys.stdlib_module_names, "numpy", "scipy", "pandas", "networkx", "simkit"}) - {"__main__"}


def is_rule(module: str | None) -> bool:
    """Whether code from this module is a game's, and not a library's."""
    return (module or "").partition(".")[0] not in _LIBRARIES or str(module).startswith("simkit.games.")


def plain(value: Any) -> Any:
    """NumPy's values as Python's."""
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        return value.item()
    return Row([plain(item) for item in value]) if isinstance(value, np.ndarray) else value


def as_rule(function: Any) -> Any:
    """What is called in place of `function` inside a rule."""
    kind = type(function)
    if kind is FunctionType and is_rule(function.__globals__.get("__name__")):
        code = hooked(function.__code__)
        if code is function.__code__:
            return function
        parts = function.__name__, function.__defaults__, function.__closure__, function.__kwdefaults__
        return FunctionType(code, function.__globals__, *parts)
    if kind is MethodType:
        return MethodType(as_rule(function.__func__), function.__self__)
    if kind is partial:
        return partial(as_rule(function.func), *function.args, **function.keywords)
    if kind is not FunctionType and not isinstance(function, type) and is_rule(kind.__module__) and callable(function):
        return as_rule(function.__call__) if isinstance(function.__call__, MethodType) else function
    if is_chance(function):
        return refuse_chance
    if function is set:
        return SortedSet
    if function is map or function is filter:
        return lambda rule, *values, **named: function(rule and as_rule(rule), *values, **named)
    if (getattr(function, "__module__", None) or "").partition(".")[0] == "numpy":
        spelling = SPELLINGS.get(function, function)
        return lambda *values, **named: plain(spelling(*values, **named))
    return function


def _with_methods(value: Any) -> Any:
    return Number(value) if isinstance(value, int | float) else value


def invert(value: Any) -> Any:
    return (not value) if isinstance(value, bool) else Inverted(~value) if type(value) is int else ~value


def joined(rule: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    return Mixed(rule(left, right)) if {type(left), type(right)} == {bool, int} else rule(left, right)


def _divided(rule: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    return Undefined() if isinstance(right, int | float) and right == 0 else rule(left, right)


def element(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


_ORIGINALS: dict[int, CodeType] = {}


def hooked(code: CodeType) -> CodeType:
    return code if id(code) in _ORIGINALS else _hooked(code, code.co_filename)


def unhooked(code: CodeType) -> CodeType:
    return _ORIGINALS.get(id(code), code)


@cache
def _hooked(code: CodeType, _file: str) -> CodeType:
    pairs = {BinaryOp.AND: partial(joined, operator.and_), BinaryOp.OR: partial(joined, operator.or_)}
    if "where" in code.co_names:
        divisions = {"TRUE_DIVIDE": operator.truediv, "FLOOR_DIVIDE": operator.floordiv, "REMAINDER": operator.mod}
        pairs |= {BinaryOp[name]: partial(_divided, rule) for name, rule in divisions.items()}
    program = Bytecode.from_code(code)
    steps = list(program)
    program.clear()
    for step in steps:
        program.extend(_with_hooks(step, pairs) if isinstance(step, Instr) else [step])
    copy = program.to_code()
    _ORIGINALS[id(copy)] = code
    return copy


def _with_hooks(step: Instr, pairs: dict[Any, Any]) -> list[Instr]:
    def steps(*parts: tuple[str, Any]) -> list[Instr]:
        return [Instr(name, argument, location=step.location) for name, argument in parts]

    def through(hook: Any) -> list[Instr]:
        return steps(("LOAD_CONST", hook), ("SWAP", 2), ("CALL", 0))

    argument: Any = step.arg
    match step.name:
        case "CALL" | "CALL_KW" | "CALL_FUNCTION_EX":
            depth = 4 if step.name == "CALL_FUNCTION_EX" else argument + 2 + (step.name == "CALL_KW")
            return [*steps(("SWAP", depth)), *through(as_rule), *steps(("SWAP", depth)), step]
        case "LOAD_ATTR" if argument[1] in NUMBER_METHODS:
            return [*through(_with_methods), step]
        case "UNARY_INVERT":
            return through(invert)
        case "BUILD_SET":
            return [step, *through(SortedSet)]
        case "BINARY_OP" if argument in pairs:
            return steps(("LOAD_CONST", pairs[argument]), ("SWAP", 3), ("SWAP", 2), ("CALL", 1))
        case "BINARY_OP" if argument == BinaryOp.SUBSCR:
            return [step, *through(element)]
        case "LOAD_CONST" if isinstance(argument, CodeType):
            return steps(("LOAD_CONST", hooked(argument)))
    return [step]
