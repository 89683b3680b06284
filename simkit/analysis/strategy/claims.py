"""Best play for a Claim, set beside the plain ways to spend."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit import charts
from simkit.analysis.strategy.advice import FIGURES, BestPlay, figures
from simkit.analysis.strategy.induction import BestBids, Search, best_bids
from simkit.batch.options import Options
from simkit.engine.program import Program
from simkit.games.territory import Claim, Takeover
from simkit.games.territory.plans import named
from simkit.games.territory.words import amount, stake
from simkit.stats.estimate import Estimate

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_MOST_SPREADS = 8
_WORTH_SAYING = {"claimed": 5e-4, "days": 5e-3}  # a smaller gain is lost when the figures are rounded


@dataclass(repr=False, eq=False, kw_only=True)
class BestClaim(BestPlay):
    """`policy` is the best way to spend, and `policy.table()` lists its bid in every position."""

    policy: BestBids


def best_claim(model: Claim | Takeover, plans: Sequence[Any] | None, options: Options) -> BestClaim:
    """For a Claim, or for a Takeover that nobody defends."""
    claim, parameter = (model, "spread") if isinstance(model, Claim) else (model.as_claim, "attacker_spread")
    claim = type(claim)(**claim.settings())
    if plans is None:
        plans = np.linspace(claim.rolls_made + 1, claim.pool, _MOST_SPREADS).round().astype(int).tolist()
    rivals = list(dict.fromkeys([claim.spread, *(claim.replace(spread=plan).spread for plan in plans)]))
    search = Search.finest(claim)
    policy = best_bids(search, options.progress)
    table, notes = figures([claim.replace(spread=plan) for plan in (policy, *rivals)], list(_WORTH_SAYING), options)
    names = [named(policy), f"{named(claim.spread)} (as set)", *map(named, rivals[1:])]
    table = table[["measure", *FIGURES]]
    table.insert(0, "plan", np.repeat(names, len(_WORTH_SAYING)))

    def draw(ax: "Axes") -> None:
        left, right = charts.panels(ax, 2)
        rows = dict(list(table.groupby("measure")))
        charts.bars(rows["claimed"], "plan", percent=True, ax=left, title="Chance to claim", xlabel="Chance")
        charts.bars(rows["days"], "plan", ax=right, title="Days until it succeeds or fails", xlabel="Mean days")

    return BestClaim(
        _verdict(claim, search, table),
        table,
        draw,
        [*claim.remarks(), *_how(claim, search, policy), *notes],
        (table["measure"] == "claimed").tolist(),
        model=model.replace({parameter: policy}),
        settings={parameter: policy},
        policy=policy,
    )


def _has_choices(search: Search) -> bool:
    return max(map(len, search.levels)) > 1 and search.claim.successes < search.claim.lv


def _verdict(claim: Claim, search: Search, table: "pd.DataFrame") -> str:
    chance, days, set_chance, set_days = (
        Estimate(*row[FIGURES], row["measure"] == "claimed") for _, row in table.head(4).iterrows()
    )
    if not _has_choices(search):
        return f"There is no Clout or Coin to ration here, so the chance to claim is {chance} however it is played."
    opening, as_set = f"With best play the chance to claim is {chance}", f"as set ({named(claim.spread)})"
    if chance.low - set_chance.high > _WORTH_SAYING["claimed"]:
        return f"{opening}, against {set_chance} {as_set}."
    if set_days.low - days.high > _WORTH_SAYING["days"]:
        return f"{opening}, no clear gain on spending {as_set}, but it takes {days} days instead of {set_days}."
    return f"{opening} in {days} days on average, no clear gain on spending {as_set}."


def _how(claim: Claim, search: Search, policy: BestBids) -> list[str]:
    if not _has_choices(search):
        return []
    purse = claim.purse(Program(claim).start(np.zeros(1, np.intp)))
    dice, coins = claim.allowed(purse, *policy(purse))
    dice_tried = f"Clout in blocks of {search.clout_step} dice" if search.clout_step > 1 else "every number of dice"
    coins_tried = "all Coins or none" if search.coin_step > 1 else "every number of Coins"
    return [
        f"Best play opens by bidding {stake(dice, coins)}, then adapts to the rolls.",
        f"It seeks the highest chance, then the fewest days. It tried {dice_tried} with {coins_tried}, in "
        f"{amount(policy.kept[0].size, 'position')}.",
    ]
