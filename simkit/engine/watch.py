"""Narration: the plain driver plays one trial, with the dice of the batch or with scripted ones, and records it."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from simkit.dice import Deck, Recipe
from simkit.engine.dice_tables import as_die
from simkit.engine.memory import Memory
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.story import Event, Story, Turn
from simkit.engine.trial import DrawnRoll, PlainRoll, Referee
from simkit.errors import InputError, unknown
from simkit.model import NEVER, Game, Measure, Model
from simkit.model.compound import outcome
from simkit.model.state import fields
from simkit.model.turns import so_far
from simkit.plain.copies import frozen

_MOST_TRIES = 1 << 24


class Watched(PlainRoll):
    """Records a turn's `events`."""

    watched = True
    events: list[Event]

    def note(self, text: str, *values: Any, when: Any = True) -> None:
        if when:
            self.events.append(Event(text.format(*values) if values else text))

    def chosen(self, label: str, options: Sequence[Any], place: int) -> Any:
        choice = super().chosen(label, options, place)
        self.note("{}: {} (chosen)", label, choice, when=len(options) > 1)
        return choice

    def result(self, label: str, die: Any) -> Any:
        if hasattr(type(die), "rolled"):
            before = len(self.events)
            value = self.drawn(label, die)
            self.events[before:] = [Event(f"{label}: {value}", label, value)]
            return value
        if isinstance(die, Recipe):
            parts, inside = self.compound(label, die, die.maker.game(die.arguments))
            told = "" if inside else " " + ", ".join(f"{part} {value}" for part, value in parts.items())
            self.events.append(Event(f"{label}:{told}", label, parts, inside))
            return outcome(die.maker.parts, list(parts.values()))
        value, faces = self.plain(label, die := as_die(die))
        shown = ("yes" if value else "no") if die.yes_no else str(value)
        name, faces = f" ({die.name})" if die.name else "", f"  [{faces}]" if faces not in ("", shown) else ""
        self.events.append(Event(f"{label}{name}: {shown}{faces}", label, int(value)))
        return value

    def drawn(self, label: str, die: Any) -> Any:
        """A card, or a list of faces."""
        return die.rolled(self, label)

    def plain(self, label: str, die: Any) -> tuple[Any, str]:
        raise NotImplementedError

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        raise NotImplementedError


class Drawn(Watched, DrawnRoll):
    """Draws as the batch does, then makes up faces and inner rolls that match, with their true chances."""

    def _random(self, label: str) -> Random:
        return Random(
            repr((self.seed, self.trial, self.turn, label, self._uses[label], len(self.events) * bool(self._batch)))
        )

    def plain(self, label: str, die: Any) -> tuple[Any, str]:
        value = DrawnRoll.result(self, label, die)
        return value, die.faces(int(value), self._random(label))

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        rolled = DrawnRoll.result(self, label, die)
        parts = dict(zip(die.maker.parts, rolled if len(die.maker.parts) > 1 else [rolled], strict=True))
        program = self.memory.programs.get(key := frozen(die)) or self.memory.programs.setdefault(
            key, Program(game, self.memory)
        )
        seed, span = self._random(label).getrandbits(63), range(512)
        while span.start < _MOST_TRIES:
            tried = each_trial(program, seed, span, list(parts))
            matches = np.flatnonzero(np.all([tried[part][0] == value for part, value in parts.items()], axis=0))
            if len(matches):
                return parts, Watch(program, _drawn(self.memory, seed, span[matches[0]])).played().events
            span = range(span.stop, span.stop + min(8 * len(span), 1 << 18))
        return parts, []


class Scripted(Watched):
    def __init__(self, memory: Memory, script: Mapping[str, Iterator[Any]]) -> None:
        super().__init__(memory)
        self._script = script

    def _next_result(self, label: str) -> Any:
        if label not in self._script:
            raise unknown("roll", label, self._script, "(the rules make it, but the script has no results for it)")
        if (value := next(self._script[label], None)) is None:
            raise InputError(f"The script ran out of results for {label!r}. Add more, or stop sooner with turns=.")
        return value

    def drawn(self, label: str, die: Any) -> Any:
        if not isinstance(die, Deck):
            return die.rolled(self, label)
        if (card := self._next_result(label)) not in die:
            raise InputError(f"The script gives {card!r} for {label!r}, and the deck holds no such card by then.")
        die.left[die.cards.index(card)] -= 1
        return card

    def plain(self, label: str, die: Any) -> tuple[Any, str]:
        value = self._next_result(label)
        if not isinstance(value, int | np.integer) or not die.chance(int(value)):
            raise InputError(f"The script gives {value} for {label!r}, which {die.name or 'that die'} cannot show.")
        return bool(value) if die.yes_no else int(value), ""

    def chosen(self, label: str, options: Sequence[Any], place: int) -> Any:
        if label not in self._script or len(options) == 1:
            return super().chosen(label, options, place)
        if (choice := self._next_result(label)) not in options:
            raise unknown("option", choice, options, f"for {label!r}")
        self.note("{}: {} (chosen)", label, choice)
        return options[options.index(choice)]

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        watch = Watch(Program(game, self.memory), lambda turn: Scripted(self.memory, self._script)).played()
        return {part: int(value) for part, value in watch.measures(die.maker.parts).items()}, watch.events


def _drawn(memory: Memory, seed: int, trial: int) -> Callable[[int], Watched]:
    return lambda turn: Drawn(memory, seed, trial, turn)


class Watch:
    """One game, told turn by turn. `roll_for` gives the dice of each turn."""

    def __init__(self, program: Program, roll_for: Callable[[int], Watched], trial: int | None = None) -> None:
        self._program, self._roll_for, self._referee = program, roll_for, Referee(program.first, program.memory)
        self._referee.trial = trial
        self.turns: list[Turn] = []
        self.unfinished = False
        self._record("Start", [], self._referee.start())

    @property
    def events(self) -> list[Event]:
        return [event for turn in self.turns for event in turn.events]

    def _record(self, title: str, events: list[Event], position: Hashable) -> None:
        game, played, self._position = self._program.first, len(self.turns), position
        values = fields(self._referee.state(position, played))
        words = self._referee.ask(game.describe, position, played) if isinstance(game, Model) else ""
        if words is None:
            before = self.turns[-1].state if self.turns else {}
            words = ", ".join(
                f"{name} {value}" for name, value in values.items() if repr(before.get(name, ...)) != repr(value)
            )
        self.turns.append(Turn(title, events, values, words))

    def played(self, most: int | None = None) -> Watch:
        length, name = self._program.length, getattr(self._program.first, "turn_name", "step").capitalize()
        before = so_far(self._program.first).turns
        last = length.last_turn if most is None else min(most, length.last_turn)
        while not (done := self._referee.is_done(self._position, played := len(self.turns) - 1)) and played < last:
            roll = self._roll_for(played)
            roll.events = []
            self._record(f"{name} {before + played + 1}", roll.events, self._referee.turn(self._position, played, roll))
        self.unfinished = not done and (length.open_ended or last < length.last_turn)
        return self

    def measures(self, names: Sequence[str]) -> dict[str, Any]:
        return dict(zip(names, self._referee.measured(names, self._position, len(self.turns) - 1), strict=True))


def _in_words(name: str, measure: Measure, value: Any) -> str:
    if isinstance(value, bool):
        said = measure.help if value else measure.otherwise
        return f"{name}: {'yes' if value else 'no'}" + (f" ({said.rstrip('.')})" if said else "")
    if value == np.inf:
        return f"{name}: not reached"
    return f"{name}: {value}" + (f" ({measure.names[int(value)]})" if 0 <= value < len(measure.names) else "")


def _story(model: Model, title: str, watch: Watch) -> Story:
    measures = model.measures()
    values = watch.measures(list(measures))
    values = {name: np.inf if measures[name].censored and value == NEVER else value for name, value in values.items()}
    ending = [f"Unfinished after {len(watch.turns) - 1:,} {model.turn_name}s" if watch.unfinished else "Result"]
    ending += [f"  {line}" for line in (*model.remarks(), *(_in_words(n, measures[n], v) for n, v in values.items()))]
    return Story(title, watch.turns, values, ending, watch.unfinished)


def tell(model: Model, seed: int, trial: int) -> Story:
    program = Program(model)
    watch = Watch(program, _drawn(program.memory, seed, trial), trial)
    return _story(model, f"{model!r}, seed {seed}, trial {trial}", watch.played())


def replay(model: Model, rolls: Mapping[str, Sequence[Any]], turns: int | None = None) -> Story:
    """Play one game with given results, listed in order for each label; a compound die's inner rolls are listed.

    It stops after `turns` turns if given. A result that is missing, impossible or left over is an error. A decision's
    label may list choices; one with no list takes its first option.
    """
    program, script = Program(model), {label: iter(results) for label, results in rolls.items()}
    watch = Watch(program, lambda turn: Scripted(program.memory, script)).played(turns)
    if unused := [label for label, results in script.items() if next(results, None) is not None]:
        raise InputError(f"The game ended with results left over for {', '.join(map(repr, unused))}. Remove them.")
    return _story(model, f"{model!r}, scripted", watch)
