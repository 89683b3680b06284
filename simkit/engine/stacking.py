"""Which games can be the rows of one batch."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from simkit.model import Game
from simkit.plain.copies import frozen


def stackable_groups(games: Sequence[Game], apart: Sequence[Any] | None = None) -> list[list[int]]:
    """The games' indices, in groups whose members differ in plain numbers and nothing else, nor in `apart`."""
    by_class: dict[Any, list[int]] = defaultdict(list)
    for index, game in enumerate(games):
        by_class[type(game), apart and apart[index], hasattr(game, "_aim") and index + 1].append(index)
    groups: dict[Any, list[int]] = defaultdict(list)
    for kind, indices in by_class.items():
        members = [games[index] for index in indices]
        columns = ([vars(game)[name] for game in members] for name in getattr(members[0], "_declared", ()))
        others = [_marks(values) for values in columns if len(members) > 1 and len({*map(id, values)}) > 1]
        for index, game, *marks in zip(indices, members, *others, strict=True):
            groups[kind, game.turn_limit(), game.turn_cap(), *marks].append(index)
    return list(groups.values())


def _marks(values: Sequence[Any]) -> list[Any]:
    return [type(value) if type(value) in (int, float) else frozen(value) for value in values]
