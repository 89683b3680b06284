"""What keeps a bundled game right when a designer's subclass changes its rules."""

from collections.abc import Sequence

from simkit.model.base import Model, Phase
from simkit.model.roll import Roll
from simkit.model.state import State

_WORDS_ONLY = frozenset({"describe", "remarks"})


def _is_bundled(kind: type) -> bool:
    return kind.__module__.startswith("simkit.")


class BundledGame(Model):
    """A game whose shortcuts hold for its own rules only. No subclass from outside simkit's games inherits them."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if not cls.__module__.startswith("simkit.games."):
            cls.stackable = False
            cls.largest = Model.largest  # type: ignore[method-assign]

    def _replaced_rules(self) -> frozenset[str]:
        """The game's methods and properties that a designer's subclass has replaced."""
        kinds = type(self).__mro__
        game = next(filter(_is_bundled, kinds))
        replaced = {
            name
            for kind in kinds
            if not _is_bundled(kind) and kind is not object
            for name, value in vars(kind).items()
            if hasattr(value, "__get__") and hasattr(game, name) and not name.startswith("__")
        }
        return frozenset(replaced - self._declared.keys() - _WORDS_ONLY - {"largest"})


class PhasedGame(BundledGame):
    """A game whose turn has several steps. They are its phases, unless a subclass has a `turn` of its own."""

    def _steps(self) -> Sequence[Phase]:
        raise NotImplementedError

    def turn(self, s: State, roll: Roll) -> None:
        for step in self._steps():
            step(s, roll)

    def phases(self) -> Sequence[Phase]:
        return self._steps() if type(self).turn is PhasedGame.turn else (self.turn,)
