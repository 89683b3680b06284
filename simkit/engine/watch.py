"""The narrating driver: plays one trial, with the dice of the batch or with scripted ones, and records it."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from random import Random
from typing import Any

import numpy as np

from simkit.dice import Die, Recipe
from simkit.dice.family import varies
from simkit.engine.play import Draw
from simkit.engine.program import Program, Snapshot
from simkit.engine.sampling import each_trial
from simkit.engine.story import Event, Story, Turn
from simkit.engine.streams import Trials
from simkit.errors import InputError, unknown
from simkit.model import NEVER, Array, Compound, Game, Measure, Model, Roll, State
from simkit.model.roll import parts_of
from simkit.model.state import arrays

_MOST_TRIES = 1 << 24
_ONE_ROW = np.zeros(1, np.intp)


def _first(value: Any) -> Any:
    return value[..., 0].tolist() if varies(value) else value


class _Watch(Roll):
    watched = True

    def __init__(self, whole: type[np.integer]) -> None:
        super().__init__(1, whole)
        self.events: list[Event] = []

    def note(self, text: str, *values: Any, when: Any = True) -> None:
        if self.size and np.all(when):
            self.events.append(Event(text.format(*map(_first, values)) if values else text))

    def results(self, label: str, die: Die | Recipe, kind: type[np.generic]) -> Callable[[str], Array]:
        if isinstance(die, Recipe) and isinstance(die.maker, Compound):
            parts, inside = self.compound(label, die, die.maker.build(*map(_first, die.arguments)))
            self.events.append(Event(f"{label}:", label, parts, inside))
            if not inside:
                self.events[-1].text += " " + ", ".join(f"{part} {value}" for part, value in parts.items())
            return lambda part: np.array([parts[part]]).astype(kind)
        die = die.maker.make(*map(_first, die.arguments)) if isinstance(die, Recipe) else die
        assert isinstance(die, Die)
        value, faces = self.plain(label, die)
        shown = ("yes" if value else "no") if kind is np.bool_ else str(value)
        name, faces = f" ({die.name})" if die.name else "", f"  [{faces}]" if faces not in ("", shown) else ""
        self.events.append(Event(f"{label}{name}: {shown}{faces}", label, value))
        return lambda part: np.array([value]).astype(kind)

    @abstractmethod
    def plain(self, label: str, die: Die) -> tuple[int, str]: ...

    @abstractmethod
    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]: ...


class _Drawn(_Watch):
    """Draws as `play` does, then makes up faces and inner rolls that match, with their true chances."""

    def __init__(self, whole: type[np.integer], seed: int, trial: int, turn: int, phase: str) -> None:
        super().__init__(whole)
        self._draw = Draw(Trials(np.array([trial], np.int64), range(trial, trial + 1), True), whole, seed, turn, phase)
        self._address = (seed, trial, turn, phase)

    def _random(self, label: str) -> Random:
        return Random(repr((*self._address, label, sum(event.label == label for event in self.events))))

    def plain(self, label: str, die: Die) -> tuple[int, str]:
        value = int(self._draw.results(label, die, np.int64)("value")[0])
        return value, die.faces(value, self._random(label))

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        look_up = self._draw.results(label, die, np.int64)
        parts = {part: int(look_up(part)[0]) for part in parts_of(die)}
        program, seed, span = Program(game), self._random(label).getrandbits(63), range(512)
        while span.start < _MOST_TRIES:
            tried = each_trial(program, seed, span, list(parts))
            matches = np.flatnonzero(np.all([tried[part][0] == value for part, value in parts.items()], axis=0))
            if len(matches):
                turns, _ = _watched(program, _drawn(program, seed, span[matches[0]]))
                return parts, _flattened(turns)
            span = range(span.stop, span.stop + min(8 * len(span), 1 << 18))
        return parts, []


class _Scripted(_Watch):
    def __init__(self, whole: type[np.integer], script: Mapping[str, Iterator[int]]) -> None:
        super().__init__(whole)
        self._script = script

    def plain(self, label: str, die: Die) -> tuple[int, str]:
        if label not in self._script:
            raise unknown("roll", label, self._script, "(the rules make it, but the script has no results for it)")
        value = next(self._script[label], None)
        if value is None:
            raise InputError(f"The script ran out of results for {label!r}. Add more, or stop sooner with turns=.")
        if not die.chance(int(value)):
            raise InputError(f"The script gives {value} for {label!r}, which {die.name or 'that die'} cannot show.")
        return int(value), ""

    def compound(self, label: str, die: Recipe, game: Game) -> tuple[dict[str, int], list[Event]]:
        program = Program(game)
        turns, end = _watched(program, lambda turn, phase: _Scripted(program.whole, self._script))
        return {part: int(value[0]) for part, value in program.read(end, parts_of(die)).items()}, _flattened(turns)


def _drawn(program: Program, seed: int, trial: int) -> Callable[[int, str], _Watch]:
    return lambda turn, phase: _Drawn(program.whole, seed, trial, turn, phase)


def _flattened(turns: list[Turn]) -> list[Event]:
    return [event for turn in turns for event in turn.events]


def _watched(
    program: Program, roll_for: Callable[[int, str], _Watch], most: int | None = None
) -> tuple[list[Turn], Snapshot]:
    game, state = program.first, program.start(_ONE_ROW)
    turns: list[Turn] = []

    def record(title: str, events: list[Event]) -> None:
        values = {name: array[..., 0].tolist() for name, array in arrays(state).items()}
        words = game.describe(State({**values, "turns": len(turns)})) if isinstance(game, Model) else ""  # type: ignore[dict-item]
        if words is None:
            before = turns[-1].state if turns else {}
            words = ", ".join(f"{name} {value}" for name, value in values.items() if before.get(name) != value)
        turns.append(Turn(title, events, values, words))

    record("Start", [])
    last = program.last_turn if most is None else min(most, program.last_turn)
    while not (done := program.done(game, state, 1))[0] and len(turns) <= last:
        events = []
        for index, name in enumerate(program.phase_names):
            roll = roll_for(len(turns) - 1, name)
            state = program.play_phase(game, index, state, roll)
            events += roll.events
        record(f"{getattr(game, 'turn_name', 'step').capitalize()} {len(turns)}", events)
    cut_short = program.open_ended or last < program.last_turn
    return turns, Snapshot(arrays(state), _ONE_ROW, np.array([len(turns) - 1]), ~done & cut_short)


def _in_words(name: str, measure: Measure, value: Any) -> str:
    if isinstance(value, bool):
        said = measure.help if value else measure.otherwise
        return f"{name}: {'yes' if value else 'no'}" + (f" ({said.rstrip('.')})" if said else "")
    if value == np.inf:
        return f"{name}: not reached"
    return f"{name}: {value}" + (f" ({measure.names[value]})" if 0 <= value < len(measure.names) else "")


def _story(model: Model, program: Program, title: str, turns: list[Turn], end: Snapshot) -> Story:
    measures = model.measures()
    values = {name: value[0].item() for name, value in program.read(end, measures).items()}
    values = {name: np.inf if measures[name].censored and value == NEVER else value for name, value in values.items()}
    unfinished = bool(end.unfinished[0])
    ending = [f"Unfinished after {len(turns) - 1:,} {model.turn_name}s" if unfinished else "Result"]
    ending += [f"  {line}" for line in (*model.remarks(), *(_in_words(n, measures[n], v) for n, v in values.items()))]
    return Story(title, turns, values, ending, unfinished)


def tell(model: Model, seed: int, trial: int) -> Story:
    program = Program(model)
    return _story(
        model, program, f"{model!r}, seed {seed}, trial {trial}", *_watched(program, _drawn(program, seed, trial))
    )


def replay(model: Model, rolls: Mapping[str, Sequence[int]], turns: int | None = None) -> Story:
    """Play one game with given results, listed in order for each label; a compound die's inner rolls are listed.

    It stops after `turns` turns if given. A result that is missing, impossible or left over is an error.
    """
    program, script = Program(model), {label: iter(results) for label, results in rolls.items()}
    played = _watched(program, lambda turn, phase: _Scripted(program.whole, script), turns)
    if unused := [label for label, results in script.items() if next(results, None) is not None]:
        raise InputError(f"The game ended with results left over for {', '.join(map(repr, unused))}. Remove them.")
    return _story(model, program, f"{model!r}, scripted", *played)
