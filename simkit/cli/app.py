"""The commands, put together."""

import sys
import warnings
from importlib import import_module
from typing import Annotated

import typer

import simkit
from simkit.batch.loading import blaming_rules
from simkit.errors import InputError
from simkit.tables import printable

_MODULES = ("answers", "catalogue", "analyses", "reporting")
"""Each adds its commands with `register(app)`."""


def _show_version(asked: bool) -> None:
    if asked:
        print(f"simkit {simkit.__version__}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Balance analysis for the domain-level rules of tabletop games.

    Start with `simkit models`, `simkit explain takeover` and `simkit run takeover lv=20`.
    """


def _app(command: str) -> typer.Typer:
    """The app, built only as far as this command needs."""
    app = typer.Typer(
        callback=_about,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in _MODULES:
        import_module(f"simkit.cli.{name}").register(app)
        if any(command == (c.name or getattr(c.callback, "__name__", "")) for c in app.registered_commands):
            break
    return app


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"simkit: {printable(message)}", file=sys.stderr)


def run_command(arguments: list[str]) -> int:
    arguments = arguments or ["--help"]
    try:
        with blaming_rules(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _app(arguments[0])(arguments, prog_name="simkit")
    except InputError as error:
        print(f"simkit: {printable(error, lines=True)}", file=sys.stderr)
        return 2
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    return 0
