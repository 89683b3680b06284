"""The manual's reference pages, as Markdown, from the models' declarations and the docstrings."""

import inspect
from annotationlib import Format
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import simkit as sk
from simkit import registry
from simkit.batch import declaration
from simkit.cli.app import run_command
from simkit.present.page import Page
from simkit.present.tables import markdown

_TABLES = {
    "Parameters": declaration.parameters_table,
    "Rulings": declaration.rulings_table,
    "Measures": declaration.measures_table,
    "State": declaration.fields_table,
    "Steps": declaration.steps_table,
}
_INTERNAL = ("with_checked", "rolled", "unrolled", "chosen", "result", "nothing", "among")


def sections() -> dict[str, dict[str, str]]:
    """By title, each page's name and text."""
    models, views = registry.models(), registry.views()
    public = {name: getattr(sk, name) for name in sorted(sk.__all__, key=str.lower) if name not in models}
    return {
        "Models": {name.lower(): _joined(_model(kind)) for name, kind in models.items()},
        "Commands": {"commands": _joined(_commands())},
        "Views": {"views": _joined(_names("Views", "sk.views", views))},
        "Python": {
            "python": _joined(_names("Functions and classes", "sk", public)),
            "dice-in-python": _joined(_names("Dice", "sk.dice", _exported(sk.dice))),
            "charts": _joined(_names("Charts", "sk.charts", _exported(sk.charts))),
        },
    }


def _joined(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _exported(module: Any) -> dict[str, Any]:
    return {name: getattr(module, name) for name in module.__all__}


def _model(kind: type[sk.Model]) -> Iterator[str]:
    model, game = kind(), registry.game(kind)
    yield f"# {kind.__name__}"
    yield from declaration.about(kind)
    yield f"At its defaults. See also [{game.title()}](../{game}.md). {markdown(declaration.ORIGINS)}"
    for title, make in _TABLES.items():
        if (table := make(model)).rows:
            yield f"## {title}"
            yield Page([table]).markdown()


def _help(*command: str) -> str:
    with redirect_stdout(StringIO()) as printed:
        run_command([*command, "--help"])
    return printed.getvalue()


def _commands() -> Iterator[str]:
    yield "# Commands"
    for line in _help().partition("Commands:\n")[2].splitlines():
        if not line.startswith("   "):  # a summary that runs on is indented further
            name = line.split()[0]
            yield f"## simkit {name}"
            yield f"```text\n{_help(name)}```"


def _names(title: str, prefix: str, values: dict[str, Any]) -> Iterator[str]:
    yield f"# {title}"
    for name, value in values.items():
        if callable(value):
            yield from _entry(f"## `{prefix}.{name}`", name, value)
        for part, member in _members(value) if inspect.isclass(value) else ():
            yield from _entry(f"#### `{name}.{part}`", part, member)


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    """The public methods and properties that simkit itself gives the class, and describes."""
    ours = [parent for parent in reversed(kind.__mro__) if parent.__module__.startswith("simkit.")]
    for name in dict.fromkeys(name for parent in ours for name in vars(parent)):
        member = getattr(kind, name, None)
        described = (inspect.isroutine(member) or isinstance(member, property)) and member.__doc__
        if described and not name.startswith("_") and name not in _INTERNAL:
            yield name, member


def _entry(heading: str, name: str, value: Any) -> Iterator[str]:
    yield heading
    if callable(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
        signature = inspect.signature(value, annotation_format=Format.STRING)
        bare = [p.replace(annotation=p.empty) for p in signature.parameters.values() if p.name != "self"]
        yield f"```python\n{name}{inspect.Signature(bare).format(max_width=80)}\n```"
    yield inspect.cleandoc(value.__doc__ or "")
