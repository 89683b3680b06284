"""A digest of everything that a model's trials depend on: its code as it is in memory, and all that the code reads."""

import copyreg
import dis
import hashlib
import importlib.util
import os
import re
import sys
from annotationlib import ForwardRef
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, LazyImportType, MethodType, ModuleType, NoneType
from typing import Any, TypeAliasType

import numpy as np

from simkit.batch.whose_code import is_all_ours, is_users, is_users_file
from simkit.errors import InputError
from simkit.model import Model
from simkit.model.files_read import contents, files_read

_PLAIN = frozenset({NoneType, bool, int, float, complex, bytes, range, type(...)})
_FILE_NAME = re.compile(r"[^\n\0]{1,1000}\.[A-Za-z]\w{0,7}")
_INERT = ("_thread", "weakref", "_weakrefset", "_abc", "logging")  # modules whose objects hold nothing that a rule uses
_BOOKKEEPING = re.compile(
    r"__(dict|weakref|module|doc|annot\w+|slotnames|firstlineno|static_attributes|"
    r"builtins|spec|loader|cached|file|path|warningregistry)__"
)


def digest(description: object) -> bytes:
    return hashlib.blake2b(repr(description).encode(), digest_size=16).digest()


def rules_now(model: Model) -> object:
    """Equal at two moments only if the model would play the same trials at both. None if that cannot be told."""
    if is_all_ours(model):
        return ()
    try:
        prints = Fingerprints()
        return prints.rules(model), prints.settings(model), {name: contents(name) for name in list(files_read)}
    except InputError:
        return None


class Fingerprints:
    """For the models of one job, which must stay alive meanwhile. What they share is looked at once."""

    def __init__(self) -> None:
        self._known: dict[tuple[type, Any], bytes] = {}

    def rules(self, model: Model) -> bytes:
        return self._of(type(model), type(model))

    def settings(self, model: Model) -> bytes:
        kind, values = type(model), vars(model)
        described = [
            value if type(value) in _PLAIN else self._of(value, kind, parameter.is_file)
            for name, parameter in model._declared.items()
            for value in [values[name]]
        ]
        return digest(described)

    def _of(self, value: Any, kind: type, is_file: bool = False) -> bytes:
        key = kind, (value, is_file) if type(value) is str else id(value)
        if key not in self._known:
            held = contents(value) if is_file and isinstance(value, str) else None
            self._known[key] = digest((_Reader(kind).read(value), held))
        return self._known[key]


class _Reader:
    """Describes a value in plain tuples. Users' code and the games are read through; a library is only named."""

    def __init__(self, kind: type) -> None:
        self._kind = kind
        # A game that was installed like a library can still be edited.
        self._packages = {_package(base.__module__) for base in kind.__mro__ if issubclass(base, Model)} - {"simkit"}
        self._seen: dict[int, tuple[int, Any]] = {}

    def read(self, value: Any) -> Any:
        if type(value) is LazyImportType:
            try:
                value = value.resolve()
            except ImportError:
                return repr(value)
        if type(value) in _PLAIN:
            return value
        if type(value) is str:
            return (value, contents(value)) if _FILE_NAME.fullmatch(value) else value
        if type(value) is tuple:
            return ("tuple", *map(self.read, value))
        if type(value) in (set, frozenset):
            return ("set", *sorted(map(self._apart, value)))
        if id(value) in self._seen:
            return "again", self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        return type(value).__name__, self.read(self._parts(value))

    def _apart(self, member: Any) -> bytes:
        """A set's member, read so that the order of the others cannot show."""
        known, found = len(self._seen), digest(self.read(member))
        while len(self._seen) > known:
            self._seen.popitem()
        return found

    def _parts(self, value: Any) -> tuple[Any, ...]:
        match value:
            case FunctionType() if value.__name__ == "__annotate__":  # a decorator copies it, and no rule runs it
                return ()
            case FunctionType():
                return self._function(value)
            case CodeType():
                shape = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_exceptiontable
                return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_freevars, shape
            case type() if self._is_open(value.__module__):
                return value.__qualname__, value.__bases__, _members(vars(value))
            case type():
                return _library(value.__module__), value.__qualname__
            case ModuleType():
                is_open = value.__name__ != "simkit" and self._is_open(value.__name__, value)
                return _members(vars(value)) if is_open else _library(value.__name__)
            case Model():
                return type(value), tuple(value.settings().items())
            case TypeAliasType():
                with suppress(NameError):
                    return (value.__value__,)
                return ()
            case ForwardRef():
                return (value.__forward_arg__,)
            case MethodType():
                return value.__func__, value.__self__
            case staticmethod() | classmethod():
                return (value.__func__,)
            case property():
                return (value.fget,)
            case cached_property():
                return (value.func,)
            case CellType():
                with suppress(ValueError):
                    return (value.cell_contents,)
                return ()
            case PurePath():
                return str(value), contents(str(value))
            case np.ndarray() if type(value) is np.ndarray:
                cells = value.tolist() if value.dtype.hasobject else hashlib.blake2b(value.tobytes()).digest()
                return str(value.dtype), value.shape, cells
            case list() if type(value) is list:
                return tuple(value)
            case Mapping() if type(value).__module__ == "builtins":
                return tuple(value.items())
        return self._object(value)

    def _function(self, function: FunctionType) -> tuple[Any, ...]:
        code, scope = function.__code__, function.__globals__
        module = scope.get("__name__") or ""
        held = function.__name__, function.__defaults__, function.__kwdefaults__, function.__closure__
        if not self._is_open(module):
            return _library(module), code.co_qualname, held if function.__closure__ else ()
        names = sorted({name for inner in _nested(code) for name in inner.co_names} & scope.keys())
        imported = () if _package(module) == "simkit" else tuple(_users_imports(code, scope))
        return code, held, _members(vars(function)), tuple((name, scope[name]) for name in names), imported

    def _object(self, value: Any) -> tuple[Any, ...]:
        kind = type(value)
        if _package(kind.__module__) in _INERT:
            return ()
        try:
            reduce = copyreg.dispatch_table.get(kind)
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:
            raise InputError(
                f"{self._kind.__name__} uses a {kind.__name__}, and the store cannot tell when that changes. "
                "Read what the rules need into plain values first, or run without a store."
            ) from None
        if isinstance(recipe, str):
            return recipe, getattr(value, "__wrapped__", None)
        return kind, *(tuple(part) if isinstance(part, Iterator) else part for part in recipe)

    def _is_open(self, name: str, module: ModuleType | None = None) -> bool:
        if _package(name) == "simkit":
            return name.startswith("simkit.games.")
        module = module or sys.modules.get(name)
        if module is None or _package(name) in ("__main__", *self._packages):
            return True
        has_no_file = "__file__" not in vars(module) and _package(name) not in sys.stdlib_module_names
        return is_users(module) or (has_no_file and _is_loose(module))


def _is_loose(module: ModuleType) -> bool:
    """Whether a module with no file was made by hand, or is a plain folder of the user's modules."""
    if folders := list(vars(module).get("__path__", ())):
        return is_users_file(os.path.join(folders[0], "__init__.py"))
    return module.__spec__ is None and "." not in module.__name__


def _package(module: str) -> str:
    return module.partition(".")[0]


def _library(module: str) -> tuple[str, str]:
    return module, str(getattr(sys.modules.get(_package(module)), "__dict__", {}).get("__version__", ""))


def _members(namespace: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple((name, namespace[name]) for name in sorted(namespace) if not _BOOKKEEPING.fullmatch(name))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _users_imports(code: CodeType, scope: dict[str, Any]) -> Iterator[ModuleType]:
    """The user's own modules that this code imports when it runs."""
    for inner in _nested(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (level.argval or _is_users_package(_package(step.argval))):
                with suppress(ImportError):
                    yield __import__(step.argval, scope, None, names.argval, level.argval)


def _is_users_package(name: str) -> bool:
    if name in sys.modules:
        return True  # costs nothing to import, and is only named if it is a library
    spec = importlib.util.find_spec(name)
    return spec is not None and (spec.origin is None or is_users_file(spec.origin))
