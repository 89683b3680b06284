"""Which points of a grid can be the rows of one batch."""

from collections.abc import Sequence

import numpy as np

from simkit.engine.program import Program
from simkit.engine.purity import check_purity
from simkit.engine.sampling import each_trial
from simkit.engine.stacking import differences, stackable_groups
from simkit.model import Model

_PROBE_TRIALS = range(48)
_PROBE_POINTS = 4


def stacks(models: Sequence[Model]) -> list[list[int]]:
    """The models' indices, in groups that `Program.of` can take together. Faulty rules are refused here."""
    check_purity(models[0])
    if len(models) == 1:
        return [[0]]
    groups: list[list[int]] = []
    for indices in stackable_groups(models):
        members = [models[index] for index in indices]
        groups += [indices] if members[0].stackable or _stack_well(members) else [[index] for index in indices]
    return groups


def _stack_well(models: list[Model]) -> bool:
    """Whether rules that make no promise play the same trials side by side as alone."""
    if len(models) <= 2 * _PROBE_POINTS:
        return False
    picks = np.linspace(0, len(models) - 1, _PROBE_POINTS).astype(int).tolist()
    for values in differences(models).values():  # every number that varies must vary among the picks
        picks.append(next(index for index, value in enumerate(values) if value != values[0]))
    sample = [models[index] for index in dict.fromkeys(picks)]
    names = list(sample[0].measures())
    try:
        together = each_trial(Program.of(sample), 0, _PROBE_TRIALS, names)
        alone = [each_trial(Program(model), 0, _PROBE_TRIALS, names) for model in sample]
    except Exception:  # a real fault shows again when the model runs alone
        return False
    return all(np.array_equal(together[name][i], one[name][0]) for i, one in enumerate(alone) for name in names)
