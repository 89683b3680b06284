"""The option --play, which any command that takes a model can have."""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Annotated, Any

import typer

from simkit.model import Model
lazy from simkit.analysis.best_play.playing import playing

PLAY: ContextVar[str | None] = ContextVar("play", default=None)
_HELP = "How players decide: default, best (for the first measure), 'max MEASURE' or 'min MEASURE'."


def as_played(kind: type[Model]) -> type[Model]:
    return kind if (play := PLAY.get()) is None else playing(kind, play)


def plays(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def with_play(play: str | None = None, **given: Any) -> None:
        with PLAY.set(play):
            command(**given)

    option = Annotated[str | None, typer.Option("--play", metavar="best", help=_HELP)]
    own = inspect.signature(command, eval_str=True).parameters.values()
    flags = [*own, inspect.Parameter("play", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)]
    vars(with_play)["__signature__"] = inspect.Signature(flags)
    with_play.__annotations__ = {flag.name: flag.annotation for flag in flags}
    return with_play
