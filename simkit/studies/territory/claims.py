"""A Claim's best bids, in the words of a purse."""

from collections.abc import Sequence
from typing import Any

lazy import pandas as pd

from simkit.analysis.best_play.advice import scores
from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.decisions import Decided, decided
from simkit.analysis.best_play.policy import Policy
from simkit.analysis.common.quantities import every_measure
from simkit.batch.options import Options, RunOptions
from simkit.games.territory import Claim, Takeover
from simkit.games.territory.claim import key
from simkit.games.territory.plans import named
from simkit.model import Model


def best_claim(model: Claim | Takeover, aim: Aim, plans: Sequence[Any] | None, options: RunOptions) -> Decided:
    """For a Claim, or for a Takeover that nobody defends."""

    def as_purses(table: pd.DataFrame) -> pd.DataFrame:
        table = table.rename(columns={"made": "rolls", "attacker_clout": "clout", "attacker_coins": "coins"})
        if set(table["decision"]) != {"bid"} or "successes" not in table:
            return table
        dice, coins = zip(*table["choice"], strict=True)
        table = table.assign(needed=model.lv - table["successes"].astype(int), bid_clout=dice, bid_coins=coins)
        return table.drop(columns=["decision", "choice"])

    found = decided(model, aim, options)
    if isinstance(found.policy, Policy):
        found.policy.reworded = as_purses
        found.notes = [*found.notes, "Among equally good bids it takes the one with the fewest days, win or lose."]
    if plans:
        found.notes = [*found.notes, *_beside(found.model, model, plans, options)]
    return found


def _beside(best: Model, model: Claim | Takeover, plans: Sequence[Any], given: RunOptions) -> list[str]:
    name = key(model.claimant, "spread")
    rivals = [model.replace({name: plan}) for plan in plans]
    abouts = every_measure(model, list(model.measures())[:2], by_outcome=True)
    names = ["best play", *(named(rival.setting(name)) for rival in rivals)]
    found = scores([best, *rivals], abouts, Options.of(**given))
    return [
        f"With {plan}: {chance}, in {days} days on average if it succeeds."
        for plan, (chance, days, _) in zip(names, found.values, strict=True)
    ]
