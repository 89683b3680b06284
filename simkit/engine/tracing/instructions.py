"""What each of Python's instructions does to the stack."""

import builtins
import dis
from collections.abc import Mapping, Sequence
from typing import Any

from simkit.engine.tracing import library
from simkit.engine.tracing.interpreter import Frame, Interpreter
from simkit.engine.tracing.lists import filled, is_full
from simkit.engine.tracing.values import SHARED, UNBOUND, Choice, Function, Parent, Unreadable, is_real
from simkit.plain.running import element
from simkit.plain.spellings import SortedSet

_OPERATORS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "truediv",
    "//": "floordiv",
    "%": "mod",
    "**": "pow",
    "@": "matmul",
    "&": "and",
    "|": "or",
    "^": "xor",
    "<<": "lshift",
    ">>": "rshift",
    "<": "lt",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "==": "eq",
    "!=": "ne",
}
_SIGNS = [sign for _, sign in dis._nb_ops]  # type: ignore[attr-defined]
_IDLE = frozenset({"RESUME", "NOP", "NOT_TAKEN", "EXTENDED_ARG", "COPY_FREE_VARS"})
_LIST_TO_TUPLE, _POSITIVE, _AS_BOOL = 6, 5, 16
_UNKNOWN = {"LOAD_SPECIAL": "`with`", "LOAD_BUILD_CLASS": "a class statement", "BUILD_TEMPLATE": "a t-string"}


def _taken(stack: list[Any], count: int) -> list[Any]:
    taken = stack[len(stack) - count :]
    del stack[len(stack) - count :]
    return taken


def joined_text(*parts: str) -> str:
    return "".join(parts)


class Instructions(Interpreter):
    def execute(self, frame: Frame, name: str, argument: Any, value: Any, stack: list[Any]) -> None:
        if name in _IDLE:
            return None
        if "FAST" in name:
            return self._local(frame, name, argument, stack)
        match name:
            case "LOAD_SMALL_INT" | "LOAD_CONST" | "LOAD_COMMON_CONSTANT":
                stack.append(value)
            case "LOAD_ATTR":
                stack += [self.attribute(stack.pop(), value), *[None] * (argument & 1)]
            case "LOAD_GLOBAL":
                stack += [_global(frame.function.scope, value), *[None] * (argument & 1)]
            case "CALL" | "CALL_KW":
                names = stack.pop() if name == "CALL_KW" else ()
                function, first, *values = _taken(stack, argument + 2)
                named = dict(zip(names, _taken(values, len(names)), strict=True))
                if first is not None or (not argument and type(function) is Function and _is_inner(function)):
                    values.insert(0, first)
                stack.append(
                    self._super(frame) if function is super and not values else self.call(function, values, named)
                )
            case "TO_BOOL":
                stack.append(self.truth(stack.pop()))
            case "BINARY_OP":
                (left, right), sign = _taken(stack, 2), _SIGNS[argument]
                if sign == "[]":
                    stack.append(self.get_item(left, right))
                else:
                    stack.append(self.binary(_OPERATORS[sign.removesuffix("=")], left, right, sign.endswith("=")))
            case "COMPARE_OP":
                result = self.binary(_OPERATORS[value], *_taken(stack, 2))
                stack.append(self.truth(result) if argument & _AS_BOOL else result)
            case "POP_TOP" | "END_FOR":
                stack.pop()
            case "POP_ITER":
                del stack[-2:]
            case "END_SEND":
                del stack[-3:-1]
            case "COPY":
                stack.append(stack[-argument])
            case "SWAP":
                stack[-1], stack[-argument] = stack[-argument], stack[-1]
            case "PUSH_NULL" | "GET_ITER" | "RETURN_GENERATOR":
                stack.append(None)
            case "STORE_ATTR":
                self.set_attribute(stack.pop(), value, stack.pop())
            case "LOAD_DEREF":
                stack.append(self.bound(self.read(self.read(frame.variables[argument]))))
            case "STORE_DEREF":
                self.write(self.read(frame.variables[argument]), stack.pop())
            case "MAKE_CELL":
                self.write(frame.variables[argument], self.slot(self.read(frame.variables[argument])))
            case "IS_OP" | "CONTAINS_OP":
                left, right = _taken(stack, 2)
                holds = self.is_same(left, right) if name == "IS_OP" else self.contains(right, left)
                stack.append(self.graph.negated(holds) if argument else holds)
            case "UNARY_NOT":
                stack.append(self.graph.negated(stack.pop()))
            case "UNARY_NEGATIVE" | "UNARY_INVERT":
                stack.append(self.unary("neg" if name == "UNARY_NEGATIVE" else "invert", stack.pop()))
            case "YIELD_VALUE":
                frame.on_yield(stack.pop())
                stack.append(None)
            case "RAISE_VARARGS":
                self.escape()
            case _:
                self._on_collections(frame, name, argument, value, stack)

    def _local(self, frame: Frame, name: str, argument: int, stack: list[Any]) -> None:
        if name.count("FAST") == 2:
            self._local(frame, name[: name.index("FAST") + 4], argument >> 4, stack)
            return self._local(
                frame, "STORE_FAST" if name.endswith("STORE_FAST") else "LOAD_FAST", argument & 15, stack
            )
        slot = frame.variables[argument]
        if name.startswith("LOAD"):
            value = self.read(slot) if name == "LOAD_FAST_AND_CLEAR" else self.narrowed(self.read(slot))
            stack.append(self.bound(value) if name == "LOAD_FAST_CHECK" else value)
        if name in ("STORE_FAST", "DELETE_FAST", "LOAD_FAST_AND_CLEAR"):
            self.write(slot, stack.pop() if name == "STORE_FAST" else UNBOUND)

    def _super(self, frame: Frame) -> Parent:
        code, first = frame.function.code, self.read(frame.variables[0])
        receiver = self.read(first) if code.co_varnames[0] in code.co_cellvars else first
        return Parent(self.read(frame.function.closure[code.co_freevars.index("__class__")]), receiver)

    def _on_collections(self, frame: Frame, name: str, argument: Any, value: Any, stack: list[Any]) -> None:
        match name:
            case "BUILD_TUPLE":
                stack.append(tuple(_taken(stack, argument)))
            case "BUILD_LIST":
                stack.append(self.box(list, filled(_taken(stack, argument))))
            case "BUILD_SET":
                stack.append(self.call(set, [tuple(_taken(stack, argument))]))
            case "BUILD_MAP":
                parts, box = _taken(stack, 2 * argument), self.box(dict)
                for key, item in zip(parts[::2], parts[1::2], strict=True):
                    self.set_item(box, key, item)
                stack.append(box)
            case "BUILD_SLICE":
                stack.append(slice(*_taken(stack, argument)))
            case "LIST_APPEND":
                item = stack.pop()
                self.append(stack[-argument], item)
            case "LIST_EXTEND":
                more = self.listed(stack.pop())
                self.write(stack[-argument].content, self.entries(stack[-argument]) + more)
            case "SET_ADD" | "SET_UPDATE" | "DICT_UPDATE" | "DICT_MERGE":
                item, methods = stack.pop(), library.METHODS[SortedSet if "SET" in name else dict]
                self.call(getattr(methods, "add" if name == "SET_ADD" else "update"), [stack[-argument], item])
            case "MAP_ADD":
                key, item = _taken(stack, 2)
                self.set_item(stack[-argument], key, item)
            case "BINARY_SLICE":
                values, start, stop = _taken(stack, 3)
                stack.append(self.get_item(values, slice(start, stop)))
            case "STORE_SUBSCR" | "STORE_SLICE":
                item, target, *index = _taken(stack, 3 if name == "STORE_SUBSCR" else 4)
                self.set_item(target, slice(*index) if name == "STORE_SLICE" else index[0], item)
            case "DELETE_SUBSCR":
                target, index = _taken(stack, 2)
                self.call(self.attribute(target, "__delitem__"), [index])
            case "UNPACK_SEQUENCE":
                values = stack.pop()
                is_plain = type(values) is tuple and len(values) == argument
                stack += reversed(values if is_plain else self.unpacked(values, argument))
            case "UNPACK_EX":
                stack += reversed(self.unpacked(stack.pop(), argument & 255, argument >> 8))
            case "CALL_INTRINSIC_1" if argument == _LIST_TO_TUPLE:
                stack.append(self.sequence(tuple, self.entries(stack.pop())))
            case "CALL_INTRINSIC_1" if argument == _POSITIVE:
                stack.append(self.unary("pos", stack.pop()))
            case "GET_LEN":
                stack.append(self.size(stack[-1]))
            case "MATCH_SEQUENCE":
                is_text = self.is_instance(stack[-1], (str, bytes, bytearray))
                stack.append(self.graph.both(self.is_instance(stack[-1], Sequence), self.graph.negated(is_text)))
            case "MATCH_MAPPING":
                stack.append(self.is_instance(stack[-1], Mapping))
            case "MATCH_KEYS":
                stack.append(self.call(library.matched_keys, stack[-2:]))
            case "MATCH_CLASS":
                subject, kind, names = _taken(stack, 3)
                stack.append(self.call(library.matched, [subject, kind, argument, names]))
            case _:
                self._on_functions(frame, name, argument, value, stack)

    def _on_functions(self, frame: Frame, name: str, argument: Any, value: Any, stack: list[Any]) -> None:
        match name:
            case "MAKE_FUNCTION":
                stack.append(Function(stack.pop(), frame.function.scope))
            case "SET_FUNCTION_ATTRIBUTE":
                part, function = _taken(stack, 2)
                if attribute := {1: "defaults", 2: "named_defaults", 8: "closure"}.get(argument):
                    setattr(function, attribute, self._named(part) if argument == 2 else part)
                stack.append(function)
            case "CALL_FUNCTION_EX":
                function, _, values, named = _taken(stack, 4)
                stack.append(
                    self._call_spread(function, self.listed(values), {} if named is None else self._named(named))
                )
            case "LOAD_SUPER_ATTR":
                _, kind, receiver = _taken(stack, 3)
                stack += [self.attribute(Parent(kind, receiver), value), *[None] * (argument & 1)]
            case "FORMAT_SIMPLE" | "FORMAT_WITH_SPEC":
                stack.append(self._text(format, _taken(stack, 1 if name == "FORMAT_SIMPLE" else 2)))
            case "CONVERT_VALUE":
                stack.append(self._text(value, [stack.pop()]))
            case "BUILD_STRING":
                stack.append(self._text(joined_text, _taken(stack, argument)))
            case "IMPORT_NAME":
                level, names = _taken(stack, 2)
                stack.append(__import__(value, frame.function.scope, None, names, level))
            case "IMPORT_FROM":
                stack.append(getattr(stack[-1], value))
            case "STORE_GLOBAL" | "DELETE_GLOBAL":
                raise Unreadable(SHARED)
            case _:
                raise Unreadable(f"the engine cannot follow {_UNKNOWN.get(name, f'the instruction {name}')}")

    def _text(self, function: Any, values: list[Any]) -> Any:
        if is_real(tuple(values)):
            return function(*values)
        return self.request(function, values, guess=None)

    def _named(self, pairs: Any) -> dict[str, Any]:
        entries = self.entries(self.raw(pairs))
        if not is_full(entries) or any(type(pair) is Choice or type(pair[0]) is not str for _, pair in entries):
            raise Unreadable("the names of its arguments differ between trials")
        return dict(pair for _, pair in entries)

    def _call_spread(self, function: Any, entries: Any, named: dict[str, Any]) -> Any:
        if is_full(entries):
            return self.call(function, [value for _, value in entries], named)
        entries = self.packed(entries)
        last = entries[-1][0]
        return self.either(
            last,
            lambda: self.call(function, [value for _, value in entries], named),
            lambda: self._call_spread(function, entries[:-1], named),
        )


def _is_inner(function: Function) -> bool:
    """A generator expression gets its first iterable where a method gets `self`."""
    return function.code.co_varnames[:1] == (".0",)


def _global(scope: dict[str, Any], name: str) -> Any:
    value = scope[name] if name in scope else getattr(builtins, name)
    return element(value.resolve() if type(value).__name__ == "lazy_import" else value)
