"""When no setting tried meets every target: which targets are to blame, and what can be had by giving some up."""

import math
from collections.abc import Sequence

from simkit.analysis.tune.candidates import Candidate
from simkit.analysis.tune.targets import Target
from simkit.stats.estimate import Estimate


def reach(target: Target, tried: Sequence[Candidate]) -> tuple[Estimate, Estimate]:
    """The lowest and the highest figure seen."""
    figures = [candidate.figures[target] for candidate in tried]
    figures = [figure for figure in figures if not math.isnan(figure)] or figures
    return min(figures), max(figures)


def is_beyond_reach(target: Target, tried: Sequence[Candidate]) -> bool:
    """Whether the figure stays on one side of the target, whatever the noise."""
    lowest, highest = reach(target, tried)
    leeway = (target.tolerance or 0) + 1e-8 * target.scale
    return not (lowest.low <= target.high + leeway and highest.high >= target.low - leeway)


def conflicts(targets: Sequence[Target], tried: Sequence[Candidate]) -> list[list[Target]]:
    """Groups that no setting meets together, although one may if any one member is dropped. They share no member."""
    if len(targets) == 1 and targets[0].is_loose:  # the closest will do
        return [list(targets)] if is_beyond_reach(targets[0], tried) else []
    met = {frozenset(target for target in targets if candidate.may_meet([target])) for candidate in tried}

    def clash(group: Sequence[Target]) -> bool:
        return not any(each.issuperset(group) for each in met)

    groups = [[target] for target in targets if clash([target])]
    while clash(group := [target for target in targets if not any(target in found for found in groups)]):
        for target in reversed(group.copy()):
            if clash(rest := [other for other in group if other is not target]):
                group = rest
        groups.append(group)
    return groups


def trade_offs(targets: Sequence[Target], tried: Sequence[Candidate]) -> list[tuple[Candidate, list[Target]]]:
    """The closest setting for each least set of targets that can be given up, with that set. The fewest first."""
    closest: dict[frozenset[Target], Candidate] = {}
    for candidate in sorted(tried, key=lambda candidate: candidate.miss):
        closest.setdefault(frozenset(target for target in targets if not candidate.seems_to_meet([target])), candidate)
    least = [lost for lost in closest if 0 < len(lost) < len(targets) and not any(other < lost for other in closest)]
    return [(closest[lost], [target for target in targets if target in lost]) for lost in sorted(least, key=len)]
