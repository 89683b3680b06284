"""Models whose players play well, at whatever settings they are given."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar

from simkit import registry
from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.habits import Advice, improved, policy_of
from simkit.batch.options import Options
from simkit.batch.progress import Progress
from simkit.engine.deciding.solving import Solution, solved
from simkit.errors import InputError, TooLarge
from simkit.model import Game, Model, Phase
from simkit.model.players import Following
from simkit.plain.running import as_rule


def strategy(model: Model, aim: Aim, options: Options) -> Solution | list[Advice] | None:
    """The solution, or good habits for a game too large to solve. None if a simulation meets no decision."""
    objectives = aim.objectives(model)
    if options.method != "simulate":
        try:
            with Progress(1, "games solved", options.progress):
                return solved(model, objectives)
        except TooLarge as error:
            if options.method == "exact":
                raise TooLarge(
                    f"{model!r} is too large for exact best play: {error}. Leave the method out to get good play."
                ) from None
    return improved(model, objectives[0], options.progress)


def following(model: Model, found: Solution | list[Advice] | None) -> Game:
    if not found or (isinstance(found, Solution) and len(found.table.keys) == 1):
        return model
    return Following(model, found.table if isinstance(found, Solution) else policy_of(found))


class Played:
    """Mixed into a model's class. Each setting works out its own policy when it is first played."""

    _aim: ClassVar[Aim]
    _unplayed: ClassVar[type[Model]]

    @cached_property
    def _player(self) -> Game:
        return _player_for(self)

    def start(self) -> Mapping[str, Any]:
        return as_rule(self._player.start)()

    def phases(self) -> Sequence[Phase]:
        return tuple(as_rule(self._player.phases)())

    def remarks(self) -> Sequence[str]:
        model, player = unplayed(self), self._player
        if player is model or player == model:
            return [*model.remarks(), "No choice improves on the default here, so best play changes nothing."]
        if isinstance(player, Model):
            how = "Each side spends by the equilibrium among its plans."
        elif isinstance(player.policy, tuple):  # type: ignore[attr-defined]
            how = f"Play is good, not best: habits found by simulation make {self._aim.words(model)}."
        else:
            how = f"Under best play, the choices make {self._aim.words(model)}."
        return [*model.remarks(), how]


@lru_cache(maxsize=256)
def _player_for(played: Any) -> Game:
    model, aim = unplayed(played), played._aim
    study = registry.study(type(model))
    if study and hasattr(study, "is_secret") and study.is_secret(model):
        return study.best_play(model, aim.measure, aim.goal, None, {"progress": False, "workers": 1}).model
    return following(model, strategy(model, aim, Options(progress=False)))


def _as(kind: type[Model], model: Any) -> Model:
    other = object.__new__(kind)
    vars(other).update({name: value for name, value in vars(model).items() if name != "_player"})
    return other


def unplayed(model: Any) -> Model:
    return _as(model._unplayed, model) if isinstance(model, Played) else model


def _played_class(kind: type[Model], aim: Aim) -> type[Model]:
    body = {"_aim": aim, "_unplayed": kind, "__module__": kind.__module__, "__doc__": kind.__doc__}
    return type(kind.__name__, (Played, kind), body | {"__qualname__": kind.__qualname__})


def played_by(model: Model, aim: Aim, player: Game) -> Model:
    played = _as(_played_class(type(model), aim), model)
    vars(played)["_player"] = player
    return played


def playing(kind: type[Model], play: str = "best") -> type[Model]:
    """The model's class under "default" or "best" play. "max MEASURE" and "min MEASURE" say what is best."""
    kind = getattr(kind, "_unplayed", kind)
    match play.split(maxsplit=1) if isinstance(play, str) else play:
        case [word] if word.casefold() == "default":
            return kind
        case [word] if word.casefold() == "best":
            return _played_class(kind, Aim())
        case [word, measure] if word.casefold() in ("max", "min"):
            return _played_class(kind, Aim(measure.strip(), "max" if word.casefold() == "max" else "min"))
    raise InputError(f"play is 'best', 'default', or an aim such as 'max taken' or 'min days', not {play!r}.")
