"""Reading the type annotations of a designer's class, however they are written."""

import sys
from annotationlib import Format, ForwardRef, get_annotations
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Final, NewType, TypeAliasType, Union, get_args, get_origin


def annotations_of(kind: type) -> dict[str, Any]:
    """The class's own annotations. One whose names exist only for a type checker is a `ForwardRef`."""
    found = get_annotations(kind, format=Format.FORWARDREF)
    return {name: _evaluated(each, kind) if isinstance(each, str) else each for name, each in found.items()}


def _evaluated(text: str, kind: type) -> Any:
    scope = getattr(sys.modules.get(kind.__module__), "__dict__", {})
    return ForwardRef(text, is_class=True).evaluate(globals=scope, format=Format.FORWARDREF)


def is_class_variable(annotation: Any) -> bool:
    return ClassVar in (annotation, get_origin(annotation))


def alternatives(annotation: Any, default: Any) -> list[Any]:
    """The types that an annotation allows, without aliases and wrappers. The default's type stands in for unknowns."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        return [each for argument in arguments for each in alternatives(argument, default)]
    if origin in (Annotated, Final):
        return alternatives(arguments[0], default)
    if isinstance(annotation, NewType):
        return alternatives(annotation.__supertype__, default)
    if isinstance(alias := origin or annotation, TypeAliasType):
        meant = _meaning(alias)
        return alternatives(meant[arguments] if arguments and getattr(meant, "__parameters__", ()) else meant, default)
    if annotation is Final or _is_unknown(annotation):
        if default is None:
            return [origin or object, NoneType]
        return [Callable if callable(default) else origin or type(default)]
    return [NoneType if annotation is None else annotation]


def _meaning(alias: TypeAliasType) -> Any:
    try:
        return alias.__value__
    except NameError:
        return ForwardRef(alias.__name__)


def _is_unknown(annotation: Any) -> bool:
    return isinstance(annotation, ForwardRef) or (
        get_origin(annotation) is not Callable and any(map(_is_unknown, get_args(annotation)))
    )
