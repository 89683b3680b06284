"""What the recapture scam earns, and which rules stop it."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Unpack

lazy import pandas as pd
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.batch.grid import grid_axes
from simkit.batch.options import Options, RunOptions
from simkit.batch.paired import Difference, differences
from simkit.batch.result import Result
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.games.towns import Recapture
from simkit.games.towns.amounts import MOST_INFLUENCE, average, highest
from simkit.present.finding import Finding
from simkit.present.wording import listed, typed
from simkit.stats.differences import sure_part
from simkit.stats.estimate import FINEST_CHANCE, Estimate, number
from simkit.views.cells import FIGURES, table_of
from simkit.views.inputs import model_for, not_under_way

AS_GIVEN = "the rules as given"
FEWEST_CYCLES = 10
_REPAIRS = {"cutoff": "ceiling", "cutoff_on": "peak", "recapture_pays": False}
_REPAIRS_IN_WORDS = (
    "The repairs are ours. With cutoff=ceiling a gain stops at the cut-off; with cutoff_on=peak the cut-off looks at "
    "the highest Influence ever held; with recapture_pays=false a town pays once; and loss_cost is the Influence lost "
    "with a town."
)


def _repaired(model: Recapture, repairs: Mapping[str, Any]) -> dict[str, Recapture]:
    return {typed({n: value}): model.replace({n: value}) for n, value in repairs.items() if model.setting(n) != value}


def _break_even(model: Recapture, options: RunOptions) -> tuple[Estimate, int]:
    """What one honest capture earns, and the least `loss_cost` that cancels what a further cycle can expect."""
    honest = run(model.replace(cycles=1), **options).mean("profit")
    again = honest.high * model.recapture_pays + average(model.occupier_reward)
    return honest, min(MOST_INFLUENCE, math.ceil(again * (1 - model.loss_chance) - FINEST_CHANCE))


def _setting(model: Recapture) -> str:
    """How a verdict opens: the costs that end the scam turn on these."""
    risk = f", lost for good with chance {model.loss_chance:g}" if model.loss_chance else ""
    return f"With {'an' if model.town == 'urban' else 'a'} {model.town} town{risk}, from Influence {model.influence}"


def _gains_nothing(found: Difference, among: int) -> bool:
    if not found.trials:
        return found.change <= 0
    return not found.differing or sure_part(found.change, among=among) < 0


def _cost_that_ends_it(ending: Sequence[int], paying: Collection[int], fair_cost: int) -> str:
    """From the costs that were seen to end the scam, in rising order, and those seen to leave it paying.

    Under `fair_cost` a cycle still earns more than it costs, so the scam ends only for want of Influence to spare.
    """
    enough = [cost for cost in ending if cost >= fair_cost]
    if not enough:
        words = "no loss_cost tried is seen to end it"
    elif all(cost in paying for cost in range(fair_cost, enough[0])):
        words = f"the smallest cost that ends it is loss_cost={enough[0]}"
    else:
        words = f"loss_cost={enough[0]} ends it, and a smaller cost may"
    if stopgaps := [cost for cost in ending if cost < fair_cost]:
        words += f" (loss_cost={stopgaps[0]} stops this scammer, but a cycle then still earns more than it costs)"
    return words


def scam_repairs(model: Recapture, loss_costs: Sequence[int] | None = None, **options: Unpack[RunOptions]) -> Finding:
    """What the scam earns beyond taking the town once and keeping it, as the rules stand and under each repair.

    `loss_costs` defaults to every cost up to the one that cancels a capture.
    """
    model = not_under_way("scam_repairs", model_for("scam_repairs", model, Recapture))
    honest, fair_cost = _break_even(model, options)
    wanted = range(1, min(fair_cost + 1, MOST_INFLUENCE) + 1) if loss_costs is None else loss_costs
    costs = {f"loss_cost={cost}": cost for cost in sorted(grid_axes(model, {"loss_cost": wanted})["loss_cost"])}
    variants = {AS_GIVEN: model} | _repaired(model, _REPAIRS)
    variants |= {name: model.replace(loss_cost=cost) for name, cost in costs.items()}
    paired = differences(model.replace(cycles=1), list(variants.values()), "profit", Options.of(**options))
    found = dict(zip(variants, paired, strict=True))
    ends = {name: _gains_nothing(difference, len(found)) for name, difference in found.items()}
    pays = {name: sure_part(difference.change, among=len(found)) > 0 for name, difference in found.items()}
    table = table_of("rule", {name: difference.change for name, difference in found.items()})

    extra = f"earns {found[AS_GIVEN].change} Influence more than keeping it"
    if pays[AS_GIVEN]:
        captures = run(model, **options).mean("captures")
        paying = {cost for name, cost in costs.items() if pays[name]}
        verdict = f"the scam takes the town {captures} times on average, and {extra}; "
        verdict += _cost_that_ends_it([cost for name, cost in costs.items() if ends[name]], paying, fair_cost)
        if others := [name for name in found if ends[name] and name not in costs]:
            verdict += f". It {'also ' * any(ends[name] for name in costs)}ends with {listed(others, joiner='or')}"
    else:
        verdict = f"retaking the town {'does not pay' if ends[AS_GIVEN] else 'cannot be shown to pay'}: it {extra}"
    notes = [f"One honest capture earns {honest} Influence.", *model.remarks(), _REPAIRS_IN_WORDS]

    def draw(ax: Axes) -> None:
        xlabel = "Influence beyond one honest capture"
        charts.bars(table, "rule", signed=True, ax=ax, title="What the recapture scam earns", xlabel=xlabel)

    return Finding(f"{_setting(model)}, {verdict}.", table, draw, notes, heading="Influence beyond one honest capture")


def farming(model: Recapture, **options: Unpack[RunOptions]) -> Finding:
    """The goods that come from levying after every recapture, as the rules stand and under each repair.

    Without a `levy_to`, the farmer levies so low that no roll can reach the cut-off.
    """
    model = not_under_way("farming", model_for("farming", model, Recapture))
    if model.cycles < FEWEST_CYCLES:
        raise InputError(f"cycles={model.cycles} is too few to tell whether a farm lasts. Use {FEWEST_CYCLES} or more.")
    cutoff = model.cutoff_for(model.town, "self")
    if model.levy_to is None:
        best_gain = highest(model.gain_dice(model.town, "self")) + highest(model.occupier_reward)
        safe = min(cutoff, MOST_INFLUENCE) - best_gain - highest(model.levy_cost)
        model = model.replace(levy_to=max(safe, min(MOST_INFLUENCE, model.influence_for(model.other_towns + 1))))
    repairs = _REPAIRS | {"loss_cost": max(model.loss_cost, _break_even(model, options)[1], key=average)}
    results = {name: run(m, **options) for name, m in ({AS_GIVEN: model} | _repaired(model, repairs)).items()}
    curves = {name: result.curve("goods")[FIGURES] for name, result in results.items()}
    table = pd.concat(curves, names=["rule", "cycle"]).reset_index()

    last_yield = {name: curve["mean"].iloc[-1] - curve["mean"].iloc[-2] for name, curve in curves.items()}
    verdict = f"{_setting(model)}, {_farm_words(model, results, last_yield)}."
    notes = []
    for name, result in results.items():
        running = f"the chance that the farm still runs is {result.mean('running')}"
        ending = running if last_yield[name] > FINEST_CHANCE else "the last cycle yields none"
        notes.append(f"With {name}: {result.mean('goods')} levies, and {ending}.")

    def draw(ax: Axes) -> None:
        title = f"Goods farmed by levying down to Influence {model.levy_to}"
        alike: dict[bytes, list[str]] = {}  # curves that coincide would hide one another
        for name, curve in curves.items():
            alike.setdefault(curve["mean"].to_numpy().round(6).tobytes(), []).append(name)
        shown = pd.concat({listed(names): curves[names[0]] for names in alike.values()}, names=["rule", "cycle"])
        words: dict[str, Any] = {"title": title, "xlabel": "Cycles", "ylabel": "Mean levies so far", "legend_title": ""}
        charts.lines(shown.reset_index(), "cycle", "rule", ax=ax, **words)

    return Finding(verdict, table, draw, [*notes, *model.remarks(), _REPAIRS_IN_WORDS], heading="mean levies so far")


def _farm_words(model: Recapture, results: Mapping[str, Result], last_yield: Mapping[str, float]) -> str:
    """A farm lasts if no game has dropped out of it, and its last cycle still yields goods."""
    given, running = results[AS_GIVEN], {name: result.mean("running") for name, result in results.items()}
    stopped = [name for name in results if last_yield[name] <= FINEST_CHANCE]
    lasting = [name for name in results if name not in stopped and running[name] > 1 - FINEST_CHANCE]
    gets = f"levying down to Influence {model.levy_to} gets {given.mean('goods')} levies in {model.cycles} cycles"
    if given.mean("captures") == 0:
        return "the farm never starts, as the town is not taken once"
    if running[AS_GIVEN] <= 1 - FINEST_CHANCE:
        return f"the farm does not always last: {gets}, and the chance that it is still running is {running[AS_GIVEN]}"
    if AS_GIVEN in stopped:
        return f"the farm yields nothing by its last cycle: {gets}"
    repairs = [f"{listed(stopped, joiner='or')} stops it"] * bool(stopped)
    repairs += [f"{name} leaves {running[name]} of farms running" for name in results if name not in stopped + lasting]
    repairs += [f"{listed(lasting[1:], joiner='or')} does not stop it"] * bool(lasting[1:])
    still = number(last_yield[AS_GIVEN]) if given.exact else "goods"
    return "; ".join([f"the farm shows no end: {gets}, and the last cycle still yields {still}", *repairs])
