"""A Claim's best bids, in the words of a purse."""

lazy import pandas as pd

from simkit.analysis.best_play.aim import Aim
from simkit.analysis.best_play.decisions import Decided, decided
from simkit.analysis.best_play.policy import Policy
from simkit.batch.options import RunOptions
from simkit.games.territory import Claim, Takeover


def best_claim(model: Claim | Takeover, aim: Aim, options: RunOptions) -> Decided:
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
    return found
