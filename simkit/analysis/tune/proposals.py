"""Where to look next in a space that is too large to try in full.

Playing a setting is slow, so SciPy fits a smooth surface through the figures found so far, and its differential
evolution looks for the best places on that surface.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
lazy from scipy.interpolate import RBFInterpolator
lazy from scipy.optimize import differential_evolution
lazy from scipy.stats import qmc

from simkit.analysis.tune.candidates import Candidate
from simkit.analysis.tune.space import Point, Space
from simkit.analysis.tune.targets import Target
from simkit.model import Array

_MOST_FITTED = 300
_SMOOTHING = 1e-4
_GENERATIONS = 40
_COST_OF_A_CHANGE, _COST_OF_A_RANGE = 0.003, 0.002
"""The misses that weigh as much as changing one more parameter, and as moving one across its whole range."""
_MARGIN = 0.25
"""The share of a band, at each end, that is aimed past: a figure at the very edge cannot be confirmed."""


def spread_out(space: Space, count: int, seed: int) -> list[Point]:
    sample = qmc.LatinHypercube(len(space.shape), rng=seed).random(count)
    return list(map(tuple, (sample * space.shape).astype(int).tolist()))


def promising(
    space: Space,
    targets: Sequence[Target],
    ranked: Mapping[Point, Candidate],
    refused: Collection[Point],
    edit_to_beat: tuple[int, float] | None,
    seed: int,
) -> list[Point]:
    """Untried settings, the likeliest first. `ranked` holds those tried, the best first."""
    fitted = list(ranked)[:_MOST_FITTED]
    figures = np.array([[ranked[point].figures[target] for target in targets] for point in fitted])
    surface = RBFInterpolator(
        _coordinates(space, np.array(fitted).T),
        _squeezed(targets, figures),
        kernel="multiquadric",
        epsilon=1,
        smoothing=_SMOOTHING,
    )
    least, most = _squeezed(targets, np.array([target.band for target in targets]).T)
    margin = _MARGIN * np.minimum(most - least, 0.05)
    costs: dict[Point, float] = {}

    def cost(places: Array) -> Array:
        places = places.round().astype(int)
        guess = surface(_coordinates(space, places))
        miss = np.linalg.norm(guess - guess.clip(least + margin, most - margin), axis=1)
        moves = np.array([steps[at] / (steps.max() or 1) for steps, at in zip(space.steps, places, strict=True)])
        found = miss + _COST_OF_A_CHANGE * (moves > 0).sum(axis=0) + _COST_OF_A_RANGE * moves.sum(axis=0)
        points = list(map(tuple, places.T.tolist()))
        found += [
            point in ranked or point in refused or (edit_to_beat is not None and space.edit(point) >= edit_to_beat)
            for point in points
        ]
        costs.update(zip(points, found.tolist(), strict=True))
        return found

    nearby = [point for leader in fitted[:3] for point in space.neighbours(leader)]
    differential_evolution(
        cost,
        [(0, size - 1) for size in space.shape],
        integrality=True,
        init=np.array([*nearby, *fitted[:20], *spread_out(space, 40, seed)]),
        strategy="rand1bin",
        maxiter=_GENERATIONS,
        tol=0,
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=seed,
    )
    return [point for point in sorted(costs, key=costs.__getitem__) if costs[point] < 1]


def _coordinates(space: Space, places: Array) -> Array:
    """A row for each setting. Values that have no order stand equally far apart."""
    return np.column_stack(
        [
            at / max(1, size - 1) if ordered else (at[:, None] == np.arange(size)) / 2
            for at, size, ordered in zip(places, space.shape, space.ordered, strict=True)
        ]
    )


def _squeezed(targets: Sequence[Target], figures: Array) -> Array:
    """Figures brought between -1 and 1, so that a "never" or a wild one does not bend the whole surface."""
    return np.nan_to_num(np.arctan(figures / [target.scale for target in targets]) * 2 / np.pi, nan=1)
