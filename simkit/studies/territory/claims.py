"""Best play for a Claim, set beside the plain ways to spend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes

from simkit import charts
from simkit.analysis.best_play.advice import BestPlay, distinct, scores
from simkit.analysis.best_play.ranking import ranked
from simkit.analysis.common.findings import frame
from simkit.analysis.common.quantities import every_measure
from simkit.batch.options import Options, RunOptions
from simkit.engine.program import Program
from simkit.games.territory import Claim, Takeover
from simkit.games.territory.plans import named
from simkit.games.territory.words import amount, stake
from simkit.present.tables import Table
from simkit.stats.estimate import Estimate
from simkit.studies.territory.induction import BestBids, Search, best_bids

_MOST_SPREADS = 8
_LEAST_CHANCE_GAIN, _LEAST_DAYS_GAIN = 1e-3, 1e-2  # a smaller gain can be lost when the figures are rounded


@dataclass(repr=False, eq=False, kw_only=True)
class BestClaim(BestPlay):
    """`policy` is the best way to spend, and `policy.table()` lists its bid in every position."""

    policy: BestBids

    def readable(self) -> Table:
        rows = super().readable().rows
        plans = [[rows[at][0], *(row[-1] for row in rows[at : at + 3])] for at in range(0, len(rows), 3)]
        return Table(["plan", "claimed", "mean days if claimed", "mean days if not"], plans)


def best_claim(model: Claim | Takeover, plans: Sequence[Any] | None, given: RunOptions) -> BestPlay:
    """For a Claim, or for a Takeover that nobody defends."""
    claim, parameter = (model, "spread") if isinstance(model, Claim) else (model.as_claim, "attacker_spread")
    claim, options = type(claim)(**claim.settings()), Options.of(**given)
    if plans is None:
        plans = np.linspace(claim.rolls_made + 1, claim.pool, _MOST_SPREADS).round().astype(int).tolist()
    rivals = list(dict.fromkeys([claim.spread, *(claim.replace(spread=plan).spread for plan in plans)]))
    plain = Claim(**{name: getattr(claim, name) for name in Claim._declared})
    # A search knows only a plain Claim's fields, and plays no rule of a Takeover's.
    known = claim.start().keys() <= plain.start().keys() if isinstance(model, Claim) else not model._replaced_rules()
    search = Search.finest(claim if known else plain)
    policy = best_bids(search, options.progress)
    if not known:
        return _among_plans(model, parameter, [*rivals, policy], given)
    abouts = every_measure(claim, ["claimed", "days"], by_outcome=True)
    found = scores([claim.replace(spread=plan) for plan in (policy, *rivals)], abouts, options)
    names = distinct([named(policy), f"{named(claim.spread)} (as set)", *map(named, rivals[1:])])
    table = frame(
        [
            {"plan": name, "measure": about.label, "mean": value}
            for name, values in zip(names, found.values, strict=True)
            for about, value in zip(abouts, values, strict=True)
        ]
    )

    def draw(ax: Axes) -> None:
        left, right = charts.panels(ax, 2)
        rows = dict(list(table.groupby("measure")))
        charts.bars(rows["claimed"], "plan", percent=True, ax=left, title="Chance to claim", xlabel="Chance")
        charts.bars(rows["days if claimed"], "plan", ax=right, title="Days to a successful claim", xlabel="Mean days")

    return BestClaim(
        _verdict(claim, search, *found.values[:2]),
        table,
        draw,
        [*claim.remarks(), *_how(claim, search, policy), *found.notes],
        (table["measure"] == "claimed").tolist(),
        model=model.replace({parameter: policy}),
        settings={parameter: policy},
        policy=policy,
    )


def _among_plans(model: Claim | Takeover, parameter: str, plans: list[Any], given: RunOptions) -> BestPlay:
    found = ranked(model, None, {parameter: plans}, "max", given)
    found.verdict += " That is the best of the plans tried, and another may do better."
    found.notes = [
        f"{type(model).__name__} has rules that the search for each position's best bid cannot follow. The plan called "
        "'best play' is the best under the unchanged rules.",
        *found.notes,
    ]
    return found


def _has_choices(search: Search) -> bool:
    return max(map(len, search.levels)) > 1 and search.claim.successes < search.claim.lv


def _verdict(claim: Claim, search: Search, best: list[Estimate], own: list[Estimate]) -> str:
    (chance, days, _), (set_chance, set_days, _) = best, own
    if not _has_choices(search):
        return f"There is nothing to ration here, so the chance to claim is {chance} however it is played."
    opening, as_set = f"With best play the chance to claim is {chance}", f"as set ({named(claim.spread)})"
    if chance.low - set_chance.high > _LEAST_CHANCE_GAIN * min(1, 10 * chance):
        return f"{opening}, against {set_chance} {as_set}."
    if set_days.low - days.high > _LEAST_DAYS_GAIN:
        return f"{opening}, much the same {as_set}, but success takes {days} days on average instead of {set_days}."
    return f"{opening}, no clear gain on spending {as_set}."


def _how(claim: Claim, search: Search, policy: BestBids) -> list[str]:
    if not _has_choices(search):
        return [] if claim.remarks() else ["Give the Cadre Clout or Coins that run out, as in clout=12 coins=2."]
    purse = claim.purse(Program(claim).start(np.zeros(1, np.intp)))
    dice, coins = claim.allowed(purse, *policy(purse))
    dice_tried = f"Clout in blocks of {search.clout_step} dice" if search.clout_step > 1 else "every number of dice"
    coins_tried = "all Coins or none" if search.coin_step > 1 else "every number of Coins"
    return [
        f"Best play opens by bidding {stake(dice, coins)}, then adapts to the rolls.",
        f"It seeks the highest chance, then the fewest days, win or lose. It tried {dice_tried} with "
        f"{coins_tried}, in {amount(policy.kept[0].size, 'position')}.",
    ]
