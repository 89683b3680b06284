"""What the drivers return: counts that add."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from simkit.engine.grouping import added_up
from simkit.engine.snapshots import Snapshot
from simkit.model import NEVER, UNFINISHED, Array, Measure

POINT, TURN, OVER = "#point", "#turn", "#over"
Group = tuple[str, ...]
"""Measures that are counted jointly. With `TURN` and `OVER` among them they are counted at every turn."""


@dataclass(frozen=True)
class Counts:
    """Distinct rows of values, sorted column by column, each with its trials or its chance. `POINT` comes first."""

    columns: dict[str, Array]
    weight: Array

    @classmethod
    def of(cls, columns: dict[str, Array], weight: Array | None) -> Counts:
        distinct, totals = added_up(list(columns.values()), weight)
        return cls(dict(zip(columns, distinct, strict=True)), totals)

    @classmethod
    def total(cls, parts: Sequence[Counts]) -> Counts:
        if len(parts) == 1:
            return parts[0]
        columns = {name: np.concatenate([part.columns[name] for part in parts]) for name in parts[0].columns}
        return cls.of(columns, np.concatenate([part.weight for part in parts]))

    def where(self, keep: Array) -> Counts:
        return Counts({name: column[keep] for name, column in self.columns.items()}, self.weight[keep])


def measures_in(groups: Iterable[Group]) -> list[str]:
    return list(dict.fromkeys(name for group in groups for name in group if name not in (TURN, OVER, UNFINISHED)))


def counted(
    measures: Mapping[str, Measure], snapshots: Iterable[Snapshot], groups: Sequence[Group]
) -> dict[Group, Counts]:
    """Reduce snapshots as they come, so that memory does not grow with the trials."""
    censored = {name for name, measure in measures.items() if measure.censored}
    parts: dict[Group, list[Counts]] = {group: [] for group in groups}
    for snapshot in snapshots:
        wanted = [group for group in parts if snapshot.over or TURN in group]
        if not (wanted and len(snapshot.point)):
            continue
        values = snapshot.values | {
            POINT: snapshot.point,
            TURN: snapshot.turns,
            OVER: np.broadcast_to(snapshot.over, len(snapshot.point)),
        }
        for group in wanted:
            pile = parts[group]
            pile.append(Counts.of({name: values[name] for name in (POINT, *group)}, snapshot.weight))
            if len(pile) > 32 and sum(len(counts.weight) for counts in pile[1:]) > len(pile[0].weight):
                pile[:] = [Counts.total(pile)]
    totals = {group: Counts.total(pile) for group, pile in parts.items()}
    for group, counts in totals.items():
        if censored.intersection(group):
            columns = {n: never_as_infinity(c) if n in censored else c for n, c in counts.columns.items()}
            totals[group] = Counts.of(columns, counts.weight)
    return totals


def never_as_infinity(values: Array) -> Array:
    return np.where(values == NEVER, np.inf, values)
