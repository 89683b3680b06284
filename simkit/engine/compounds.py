"""Turning a compound's procedure into dice."""

from typing import Any

import numpy as np

from simkit.dice.die import TAIL
from simkit.engine.chain import Chain
from simkit.engine.grouping import added_up
from simkit.engine.program import Program
from simkit.engine.shelf import Faces
from simkit.engine.split import Budget
from simkit.errors import InputError, TooLarge
from simkit.model import Array, Compound

_WORK = 3e9
_AT_ONCE = 256


def solved(compound: Compound, wanted: list[tuple[Any, ...]]) -> list[Faces]:
    """The die for each list of arguments. The lists differ in numbers only, so they are solved side by side."""
    if len(wanted) > _AT_ONCE:
        return [
            die for low in range(0, len(wanted), _AT_ONCE) for die in solved(compound, wanted[low : low + _AT_ONCE])
        ]
    columns = [
        None if values.count(values[0]) == len(values) else np.array(values) for values in zip(*wanted, strict=True)
    ]

    def at(point: Array) -> Any:
        return compound.build(*(one if c is None else c.take(point) for one, c in zip(wanted[0], columns, strict=True)))

    program = Program(compound.build(*wanted[0]), len(wanted), at)
    chain = Chain(program, program.tallies_read(compound.parts), Budget(_WORK))
    try:
        (ends,) = chain.flow()
    except TooLarge as error:
        if len(wanted) == 1:
            raise InputError(f"Cannot make {compound.rule.__name__} one die: {error}. Use smaller numbers.") from None
        return solved(compound, wanted[: len(wanted) // 2]) + solved(compound, wanted[len(wanted) // 2 :])
    assert ends.weight is not None
    if ends.weight[ends.unfinished].sum() > TAIL:
        raise InputError(f"Cannot make {compound.rule.__name__} one die: it may never end. Give it a turn limit.")
    values = [value.astype(np.int64, casting="safe") for value in program.read(ends, compound.parts).values()]
    (point, *values), chances = added_up([ends.point, *values], ends.weight)
    bounds = point.searchsorted(np.arange(len(wanted) + 1)).tolist()
    return [
        Faces(
            {part: value[low:high] for part, value in zip(compound.parts, values, strict=True)}, chances[low:high], cut
        )
        for low, high, cut in zip(bounds, bounds[1:], chain.truncated.tolist(), strict=False)
    ]
