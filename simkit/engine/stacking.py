"""Which models can be the rows of one batch."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from simkit.model import Model


def whole_type(largest: int | None) -> type[np.integer]:
    if largest is None or largest >= 2**31:
        return np.int64
    return np.int8 if largest < 2**7 else np.int16 if largest < 2**15 else np.int32


def differences(models: Sequence[Model]) -> dict[str, tuple[Any, ...]]:
    """Each model's value of every parameter on which these models of one class differ."""
    names = list(models[0]._declared)
    if len(models) == 1 or not names:
        return {}
    columns = zip(*map(itemgetter(*names, "_given"), map(vars, models)), strict=True)
    return {name: values for name, values in zip(names, columns, strict=False) if values.count(values[0]) < len(values)}


def stackable_groups(models: Sequence[Model]) -> list[list[int]]:
    """The models' indices, in groups whose members differ in plain numbers and nothing else."""
    by_class: dict[Any, list[int]] = defaultdict(list)
    for index, model in enumerate(models):
        by_class[index if model.stackable is False else type(model)].append(index)
    groups: dict[Any, list[int]] = defaultdict(list)
    for kind, indices in by_class.items():
        members = [models[index] for index in indices]
        others = [_marks(values) for values in differences(members).values() if {*map(type, values)} != {int}]
        for index, model, *marks in zip(indices, members, *others, strict=True):
            groups[kind, model.turn_limit(), model.turn_cap(), whole_type(model.largest()), *marks].append(index)
    return list(groups.values())


def _marks(values: Sequence[Any]) -> list[Any]:
    return [type(v) if type(v) in (int, float) else v if type(v) in (str, bool) else id(v) for v in values]
