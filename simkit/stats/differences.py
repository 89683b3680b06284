"""Whether two figures can be told apart.

Among many comparisons some pass by luck, so every test takes `among`: how many were looked at to pick this one. The
chance that any of them passes by luck is then 5% at most (Bonferroni's correction).
"""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from simkit.model import Array
from simkit.stats.estimate import Estimate
from simkit.stats.histograms import Z

ROUNDING = 1e-9
"""Exact figures that are this close are equal: solving leaves out tails that can move them this far."""


def pairs_among(figures: int) -> int:
    """The `among` for a comparison that was picked from all pairs of some figures, such as highest against lowest."""
    return math.comb(figures, 2)


def widened(value: Array | float, low: Array | float, high: Array | float, *, among: int) -> tuple[Array, Array]:
    """The least and most that figures can be, if `among` such intervals are all to hold at once."""
    stretch = NormalDist().inv_cdf(1 - 0.025 / max(1, among)) / Z
    with np.errstate(invalid="ignore"):
        least = np.where(np.isinf(value), low, value - stretch * np.subtract(value, low))
        most = np.where(np.isinf(value), high, value + stretch * np.subtract(high, value))
    return least - ROUNDING, most + ROUNDING


def sure_part(change: Estimate, *, among: int) -> float:
    """The part of a change that noise cannot explain, with its sign; 0 if there is none."""
    least, most = widened(change.value, change.low, change.high, among=among)
    return float(least if least > 0 else most if most < 0 else 0)


def beyond_noise(change: Estimate, *, among: int) -> bool:
    """Whether a change, such as a paired run's, can be told from none."""
    return sure_part(change, among=among) != 0


def difference(before: Estimate, after: Estimate) -> Estimate:
    """`after` less `before`, for figures from separate dice. On shared dice it errs on the wide side, as a rule."""
    change = 0.0 if after == before else after - before
    if math.isinf(change):  # one figure is "never", so only the ends of the intervals say anything
        low, high = after.low - before.high, after.high - before.low
        return Estimate(change, -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high)
    down = math.hypot(after - after.low, before.high - before)
    up = math.hypot(after.high - after, before - before.low)
    return Estimate(change, change - down, change + up)


def rival_difference(before: Estimate, after: Estimate, trials: int) -> Estimate:
    """The same for chances that exclude each other in the same trials (0 if exact), such as two sides' wins."""
    change = after - before
    half = Z * math.sqrt(max(0, before + after - change**2) / trials) if trials else 0
    return Estimate(change, change - half, change + half)


def told_apart(one: Estimate, other: Estimate, *, among: int) -> bool:
    return beyond_noise(difference(one, other), among=among)


def negated(figure: Estimate) -> Estimate:
    return Estimate(0 - figure, 0 - figure.high, 0 - figure.low)  # a plain minus would make -0.0


def places(ranked: Sequence[Estimate]) -> list[int]:
    """Places from 1 for figures that are in order. Each shares the place above unless told apart from its leader."""
    found: list[int] = []
    for index, figure in enumerate(ranked):
        leader = ranked[found[-1] - 1] if found else None
        shares = (
            leader is not None
            and math.isnan(leader) == math.isnan(figure)
            and not told_apart(leader, figure, among=pairs_among(len(ranked)))
        )
        found.append(found[-1] if shares else index + 1)
    return found
