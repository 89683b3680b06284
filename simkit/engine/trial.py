"""The plain driver, which defines what a game means: one trial, on ordinary values."""

import traceback
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from typing import Any

import numpy as np

from simkit.dice import Recipe
from simkit.dice.family import JOBS_DICE, varies
from simkit.engine.dice_tables import Faces, as_die, faces_of
from simkit.engine.memory import Memory
from simkit.engine.streams import stream_key, uniform
from simkit.engine.throwing import BATCH_USES, one_of
from simkit.errors import InputError, RuleError, TooLarge, at_line
from simkit.model import Array, Game, Roll, State, turns
from simkit.model.batches import Draw
from simkit.model.compound import outcome
from simkit.model.state import fields
from simkit.plain.copies import frozen, thawed
from simkit.plain.running import as_rule, is_rule

MOST_ROLLS = 100_000
_HINTS = {
    "name 'np' is not defined": "Put `import numpy as np` at the top of the file.",
    "name 'sk' is not defined": "Put `import simkit as sk` at the top of the file.",
    "missing 1 required positional argument: 'die'": 'A roll takes a label and then a die: roll("damage", "2d6").',
}


class PlainRoll(Roll):
    """The dice of one turn. `face` says how each falls."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self._uses, self._rolls = memory, Counter[str | None](), 0
        self._batch: tuple[int, Counter[str]] | None = None

    def face(self, label: str, use: int, faces: Faces) -> int:
        raise NotImplementedError

    def _next(self, label: str, faces: Faces) -> int:
        if not isinstance(label, str):
            raise InputError(f'A roll takes a label and then a die, as in roll("damage", "2d6"), not {label!r}.')
        if (rolls := self._rolls + 1) > MOST_ROLLS:
            raise InputError(f"One turn rolled {MOST_ROLLS:,} times. Does this loop ever end?")
        first, uses = self._batch or (0, self._uses)
        self._rolls, uses[label] = rolls, uses[label] + 1
        return self.face(f"{label} (batched)" if self._batch else label, first + uses[label] - 1, faces)

    def result(self, label: str, die: Any) -> Any:
        if hasattr(type(die), "rolled"):
            return die.rolled(self, label)
        if not isinstance(die, Recipe):
            faces = faces_of(as_die(die))
            return faces.values(self._next(label, faces))[0]
        (faces,) = self.memory.solve([die], self.memory)
        return outcome(die.maker.parts, faces.values(self._next(label, faces)))

    def nothing(self, die: Any) -> Any:
        if hasattr(type(die), "rolled"):
            return die.unrolled()
        if isinstance(die, Recipe):
            return outcome(die.maker.parts, [0] * len(die.maker.parts))
        return False if getattr(as_die(die) if isinstance(die, str) else die, "yes_no", False) else 0

    def among(self, label: str, counts: Sequence[int]) -> int:
        drawn = self._next(label, one_of(sum(counts)))
        return sum(drawn >= bound for bound in accumulate(counts))

    def for_batch(self) -> Draw:
        batch = self._uses[None] * BATCH_USES, Counter[str]()
        self._uses[None] += 1

        def draw(label: str, die: Any, _: Array) -> list[Array]:
            if isinstance(die, Recipe):
                die = die.maker(*(argument[0].item() if varies(argument) else argument for argument in die.arguments))
            self._batch = batch
            try:
                return list(np.array(self.result(label, die)).reshape(-1, 1))
            finally:
                self._batch = None

        return draw


class DrawnRoll(PlainRoll):
    """The dice that this trial has in every driver."""

    def __init__(self, memory: Memory, seed: int, trial: int, turn: int) -> None:
        super().__init__(memory)
        self.seed, self.trial, self.turn = seed, trial, turn

    def face(self, label: str, use: int, faces: Faces) -> int:
        return faces.face(uniform(self.trial, stream_key(self.seed, self.turn, label), use))


class Referee:
    """Calls a game's functions on positions: frozen states, which can be compared and kept."""

    def __init__(self, game: Game, memory: Memory) -> None:
        self.game, self.memory = game, memory
        self.trial: int | None = None
        """Whose position is at hand, for messages."""

    def start(self) -> Hashable:
        with self._refereeing(None, None):
            return frozen(turns.starting_state(self.game))

    def state(self, position: Hashable, played: int | None) -> State:
        """With `played` None, a rule that reads `s.turns` raises `ReadsTurns`."""
        state = thawed(position)
        if played is not None:
            vars(state)["turns"] = turns.so_far(self.game).turns + played
        return state

    def turn(self, position: Hashable, played: int | None, roll: Roll) -> Hashable:
        with self._refereeing(position, played):
            turns.play_turn(self.game, state := self.state(position, played), roll)
            vars(state).pop("turns", None)
            return frozen(state)

    def ask(self, question: Callable[[State], Any], position: Hashable, played: int | None) -> Any:
        with self._refereeing(position, played):
            return as_rule(question)(self.state(position, played))

    def is_done(self, position: Hashable, played: int | None) -> bool:
        return self.ask(lambda s: turns.is_done(self.game, s), position, played)

    def measured(self, names: Sequence[str], position: Hashable, played: int) -> list[Any]:
        measures = self.game.measures()
        return [self.ask(lambda s: turns.measured(name, measures[name], s), position, played) for name in names]  # noqa: B023

    @contextmanager
    def _refereeing(self, position: Hashable, played: int | None) -> Iterator[None]:
        token = JOBS_DICE.set(self.memory.dice)
        try:
            yield
        except RuleError, TooLarge:
            raise
        except Exception as error:
            where = "" if position is None else ", ".join(f"{n}={v!r}" for n, v in fields(thawed(position)).items())
            where = where if len(where) < 300 else where[:297] + "..."
            trial = "a game" if self.trial is None else f"trial {self.trial}"
            raise blamed(error, where and f"It happens in {trial}, from the position {where}.") from None
        finally:
            JOBS_DICE.reset(token)


def blamed(error: BaseException, context: str = "") -> BaseException:
    """The error as one message that shows the designer's own line. An error with no such line stays as it is."""
    frames = [
        (frame.f_code.co_filename, line, frame.f_globals.get("__name__"))
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    theirs = [
        (file, line)
        for file, line, module in frames
        if is_rule(module) and not str(module).startswith("simkit.") and "-packages" not in file
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        theirs.append((error.filename, error.lineno))
    if not theirs:
        return error
    cause = error.msg if isinstance(error, SyntaxError) else str(error)
    hint = next((hint for sign, hint in _HINTS.items() if sign in cause), "")
    problem = cause if isinstance(error, InputError) else f"{type(error).__name__}: {cause}"
    problem = f"{problem.rstrip('.')}. {hint}" if hint else problem
    return RuleError("\n".join(filter(None, [at_line(*theirs[-1], problem), context])))
