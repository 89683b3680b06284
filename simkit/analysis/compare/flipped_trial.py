"""Finding a trial that two rulebooks end differently, and telling it up to where they part."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from simkit.batch.paired import trial_values
from simkit.engine.story import Event, Story, Turn
from simkit.engine.watch import tell
from simkit.model import UNFINISHED, Model
from simkit.stats.question import Question
from simkit.text import spelt

_FIRST_SPAN, _LONGEST_SPAN = 256, 1 << 16
_TURNS_TOLD = 3
_MOST_LINES, _MOST_SHARED_LINES = 32, 14


@dataclass(frozen=True)
class Flip:
    """One trial under both rulebooks. They part in turn `turn`; 0 means that one game never got under way."""

    trial: int
    before: Story
    after: Story
    turn: int
    text: str


def flipped(before: Model, after: Model, measure: str, seed: int, trials: int) -> Flip | None:
    """The first of these trials in which the measure differs."""
    question, span = Question(measure, [*before.measures(), UNFINISHED]), range(min(trials, _FIRST_SPAN))
    while span:
        values = [question(next(trial_values([model], question.names, seed, span))) for model in (before, after)]
        if len(differing := np.flatnonzero(values[0] != values[1])):
            row = differing[0]
            stories = tell(before, seed, span[row]), tell(after, seed, span[row])
            turn = _parting_turn(*stories)
            heading = f"Trial {span[row]} (seed {seed}) ends differently on the same dice."
            endings = [f"{measure}: {spelt(values[side][row])}" for side in (0, 1)]
            return Flip(span[row], *stories, turn, "\n".join([heading, *_told(*stories, turn, endings)]))
        span = range(span.stop, min(trials, span.stop + min(8 * len(span), _LONGEST_SPAN)))
    return None


def _rolls(turn: Turn) -> list[tuple[str, object]]:
    return [(event.label, event.result) for event in turn.events if event.label]


def _parting_turn(before: Story, after: Story) -> int:
    """The first turn with a different result or position. Fields that differ from the start say nothing new."""
    starts = before.turns[0].state, after.turns[0].state
    alike = [name for name, value in starts[0].items() if starts[1].get(name) == value]
    for index, (one, other) in enumerate(zip(before.turns, after.turns, strict=False)):
        if _rolls(one) != _rolls(other) or any(one.state[name] != other.state[name] for name in alike):
            return index
    return min(len(before.turns), len(after.turns)) - 1


def _told(before: Story, after: Story, turn: int, endings: list[str]) -> Iterator[str]:
    first = turn - _TURNS_TOLD if turn > _TURNS_TOLD + 1 else 0
    if first:
        yield f"No roll differs up to {before.turns[first - 1].title.lower()}."
    shown = [[line for told in story.turns[first:turn] for line in told.lines()] for story in (before, after)]
    if turn and shown[0] == shown[1]:
        yield "Under both:"
        yield from _indented(shown[0], _MOST_SHARED_LINES)
        shown = [[], []]
    stop = _events_until_parted(before.turns[turn].events, after.turns[turn].events)
    for title, story, earlier, ending in zip(("Before", "After"), (before, after), shown, endings, strict=True):
        yield f"{title}:"
        whole = story.turns[turn]
        part = whole if stop >= len(whole.events) - 1 else Turn(whole.title, whole.events[:stop], whole.state, "")
        yield from _indented([*earlier, *part.lines()], _MOST_LINES)
        last = story.turns[-1]
        position = f"{last.position}; " if last.position and last is not part else ""
        yield f"  It ends {'at the start' if len(story.turns) == 1 else 'in ' + last.title.lower()}: {position}{ending}"


def _events_until_parted(before: list[Event], after: list[Event]) -> int:
    """How many events of the turn to tell: through the first differing roll, or all of them."""
    for index, (one, other) in enumerate(zip_longest(before, after)):
        if not (one and other) or (one.label, one.result) != (other.label, other.result):
            return index + 1
    return len(before)


def _indented(lines: list[str], most: int) -> list[str]:
    if len(lines) > most + 2:
        lines = [f"({len(lines) - most} earlier lines)", *lines[-most:]]
    return [f"  {line}" for line in lines]
