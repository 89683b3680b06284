"""What the recapture scam earns, and which rules stop it."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from simkit import charts
from simkit.batch.grid import grid_axes
from simkit.batch.options import Options
from simkit.batch.paired import differences
from simkit.batch.single import run
from simkit.errors import InputError
from simkit.games.towns import Recapture
from simkit.games.towns.gains import town_die
from simkit.games.towns.influence import MOST_INFLUENCE
from simkit.present.finding import Finding
from simkit.present.wording import listed, typed
from simkit.stats.estimate import FINEST_CHANCE, Estimate, number
from simkit.views.common import FIGURES, cells, model_for

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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


def _break_even(model: Recapture, options: dict[str, Any]) -> tuple[Estimate, int]:
    """What one honest capture earns, and the least `loss_cost` that cancels what a further cycle can expect."""
    honest = run(model.replace(cycles=1), **options).mean("profit")
    return honest, min(MOST_INFLUENCE, math.ceil(honest.high * (1 - model.loss_chance) - FINEST_CHANCE))


def scam_repairs(model: Recapture, loss_costs: Sequence[int] | None = None, **options: Any) -> Finding:
    """What the scam earns beyond taking the town once and keeping it, as the rules stand and under each repair.

    `loss_costs` defaults to every cost up to the one that cancels a capture.
    """
    import pandas as pd

    model = model_for("scam_repairs", model, Recapture)
    honest, fair_cost = _break_even(model, options)
    wanted = range(1, min(fair_cost + 1, MOST_INFLUENCE) + 1) if loss_costs is None else loss_costs
    costs = {f"loss_cost={cost}": cost for cost in sorted(grid_axes(model, {"loss_cost": wanted})["loss_cost"])}
    variants = {AS_GIVEN: model} | _repaired(model, _REPAIRS)
    variants |= {name: model.replace(loss_cost=cost) for name, cost in costs.items()}
    found = differences(model.replace(cycles=1), list(variants.values()), "profit", Options.of(**options))
    extra = {name: difference.change for name, difference in zip(variants, found, strict=True)}
    ended = [
        name for name, d in zip(variants, found, strict=True) if d.change.high <= 0 or (d.trials and not d.differing)
    ]
    table = pd.DataFrame({"rule": name, **cells(change)} for name, change in extra.items())

    notes = [f"One honest capture earns {honest} Influence.", *model.remarks()]
    if extra[AS_GIVEN].low <= 0:
        doubt = "does not pay" if AS_GIVEN in ended else "cannot be shown to pay"
        verdict = f"The scam {doubt}: it earns {extra[AS_GIVEN]} Influence more than keeping the town."
    else:
        captures = run(model, **options).mean("captures")
        verdict = f"On average the scam takes the town {captures} times, "
        verdict += f"and earns {extra[AS_GIVEN]} Influence more than keeping it; "
        enough = [name for name in ended if name in costs and costs[name] >= fair_cost]
        verdict += f"the smallest cost that ends it is {enough[0]}" if enough else "no loss_cost tried ends it"
        if others := [name for name in ended if name not in costs]:
            verdict += f", and {listed(others, joiner='or')} ends it {'too' if enough else 'instead'}"
        verdict += "."
        if stopgaps := [name for name in ended if name in costs and costs[name] < fair_cost]:
            notes.append(
                f"With {listed(stopgaps, joiner='or')} this scammer comes out behind, but a cycle still earns more "
                "than the loss costs. One with Influence to spare, who cannot drop under the town limit, "
                "would still profit."
            )

    def draw(ax: Axes) -> None:
        xlabel = "Influence beyond one honest capture"
        charts.bars(table, "rule", signed=True, ax=ax, title="What the recapture scam earns", xlabel=xlabel)

    notes.append(_REPAIRS_IN_WORDS)
    return Finding(verdict, table, draw, notes, heading="Influence beyond one honest capture")


def farming(model: Recapture, **options: Any) -> Finding:
    """The goods that come from levying after every recapture, as the rules stand and under each repair.

    Without a `levy_to`, the farmer levies so low that no roll can reach the cut-off.
    """
    import pandas as pd

    model = model_for("farming", model, Recapture)
    if model.cycles < FEWEST_CYCLES:
        raise InputError(f"cycles={model.cycles} is too few to tell whether a farm lasts. Use {FEWEST_CYCLES} or more.")
    urban = model.town == "urban"
    cutoff = int(model.cutoff_for(urban, True))
    if model.levy_to is None:
        best_gain = town_die(model.dice, urban, True).values[-1] + model.occupier_reward
        safe = min(cutoff, MOST_INFLUENCE) - best_gain - model.levy_cost
        model = model.replace(levy_to=max(safe, min(MOST_INFLUENCE, model.influence_for(model.other_towns + 1))))
    repairs = _REPAIRS | {"loss_cost": max(model.loss_cost, _break_even(model, options)[1])}
    results = {name: run(m, **options) for name, m in ({AS_GIVEN: model} | _repaired(model, repairs)).items()}
    curves = {name: result.curve("goods")[FIGURES] for name, result in results.items()}
    table = pd.concat(curves, names=["rule", "cycle"]).reset_index()

    # A farm lasts if no game has dropped out of it, and its last cycle still yields goods.
    last_yield = {name: curve["mean"].iloc[-1] - curve["mean"].iloc[-2] for name, curve in curves.items()}
    lasting = [name for name, result in results.items() if result.mean("running") > 1 - FINEST_CHANCE]
    lasting = [name for name in lasting if last_yield[name] > FINEST_CHANCE]
    given = results[AS_GIVEN]
    gets = f"levying down to Influence {model.levy_to} gets {given.mean('goods')} levies in {model.cycles} cycles"
    if AS_GIVEN in lasting:
        stopped = [name for name in results if name not in lasting]
        still = number(last_yield[AS_GIVEN]) if given.exact else "goods"
        verdict = f"The farm shows no end: {gets}, and the last cycle still yields {still}; "
        verdict += f"{listed(stopped, joiner='or')} stops it" if stopped else "no repair tried stops it"
        if useless := lasting[1:] if stopped else ():
            verdict += f", but {listed(useless, joiner='or')} does not"
    elif given.mean("captures") == 0:
        verdict = "The farm never starts, as the town is not taken once"
    elif given.mean("running") > 1 - FINEST_CHANCE:
        verdict = f"The farm yields nothing by its last cycle: {gets}"
    else:
        verdict = (
            f"The farm does not always last: {gets}, and the chance that it is still running is {given.mean('running')}"
        )
    notes = [
        f"With {name}: {result.mean('goods')} levies. The chance that the scam could go on: {result.mean('running')}."
        for name, result in results.items()
    ]

    def draw(ax: Axes) -> None:
        title = f"Goods farmed by levying down to Influence {model.levy_to}"
        alike: dict[bytes, list[str]] = {}  # curves that coincide would hide one another
        for name, curve in curves.items():
            alike.setdefault(curve["mean"].to_numpy().round(6).tobytes(), []).append(name)
        shown = pd.concat({listed(names): curves[names[0]] for names in alike.values()}, names=["rule", "cycle"])
        words: dict[str, Any] = {"title": title, "xlabel": "Cycles", "ylabel": "Mean levies so far", "legend_title": ""}
        charts.lines(shown.reset_index(), "cycle", "rule", ax=ax, **words)

    return Finding(
        verdict + ".",
        table,
        draw,
        [*notes, *model.remarks(), _REPAIRS_IN_WORDS],
        heading="mean levies so far",
    )
