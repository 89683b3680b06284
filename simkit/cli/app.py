"""The commands, put together."""

import re
import sys
import warnings
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated, Any

import typer

import simkit
from simkit import registry
from simkit.batch.loading import blaming_rules
from simkit.errors import InputError, unknown
from simkit.text import printable
lazy from simkit.cli.viewing import analysis_command

_MODULES = ("running", "dice", "viewing", "catalogue", "analyses", "reporting", "exploring", "campaigns")
"""Each adds its commands with `register(app)`."""
_UsageError: Any = typer.BadParameter.__base__  # Typer does not export it, and its home differs between versions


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
    """The app, built only as far as this command needs. A misspelt command is refused."""
    app = typer.Typer(
        callback=_about,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in _MODULES:
        import_module(f"simkit.cli.{name}").register(app)
        commands = {c.name or getattr(c.callback, "__name__", ""): c for c in app.registered_commands}
        if command in commands:
            return app
    for name, analysis in registry.analyses().items():
        if (typed := name.replace("_", "-")) not in commands:
            app.command(typed)(analysis_command(analysis))
            commands[typed] = app.registered_commands[-1]
    if command in commands:
        return app
    if registry.models(command):
        raise InputError(f"{command} is a model, and a command comes first. Try: simkit run {command}")
    if not command.startswith("-"):
        raise unknown("command", command, commands)
    for listed in commands.values():  # left to itself, the list of commands cuts their summaries short
        listed.short_help = re.split(r"\.\s|\.$|: simkit", listed.callback.__doc__ or "")[0] + "."
    return app


def _misuse(error: Any) -> InputError:
    """One of Typer's complaints, as one line with a way out."""
    context, message = error.ctx, error.format_message().rstrip(".") + "."
    if context and hasattr(error, "possibilities"):
        name, parameters = error.option_name, context.command.get_params(context)
        options = [option[2:] for parameter in parameters for option in parameter.opts if option.startswith("--")]
        message = f"Unknown option {name!r}."
        if near := get_close_matches(name.lstrip("-"), options, 1, 0.7):
            return InputError(f"{message} Did you mean '--{near[0]}'?")
        if any(parameter.name == "settings" for parameter in parameters):
            message += " A model's parameters take no dashes, as in lv=20."
        elif not context.parent:
            message += " Options come after the command."
    return InputError(f"{message} See `{context.command_path if context else 'simkit COMMAND'} --help`.")


def _call(arguments: list[str]) -> int:
    try:
        return _app(arguments[0])(arguments, prog_name="simkit", standalone_mode=False) or 0
    except _UsageError as error:
        raise _misuse(error) from None


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"simkit: {printable(message)}", file=sys.stderr)


def run_command(arguments: list[str]) -> int:
    if arguments[:1] in ([], ["help"]):
        arguments = [*arguments[1:2], "--help"]
    try:
        with blaming_rules(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            return _call(arguments)
    except InputError as error:
        print(f"simkit: {printable(error, lines=True)}", file=sys.stderr)
        return 2
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
