"""The best bid in every position of a Claim, by backward induction. The Claim's own rule plays each bid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import pandas as pd

from simkit.batch.progress import Progress
from simkit.dice import pool
from simkit.engine.grouping import runs
from simkit.engine.program import Program
from simkit.engine.split import Budget, split
from simkit.errors import InputError
from simkit.games.territory import Claim, Purse
from simkit.games.territory.plans import Plan
from simkit.model import Array
from simkit.model.state import arrays

# Work is counted in outcomes of one bid in one position, each about 50 ns.
QUICK_WORK = 2e7
MOST_WORK = 2e8
_AT_ONCE = 200_000
_TIE = 1e-10  # above the tails that dice leave out


@dataclass(frozen=True, repr=False, eq=False)
class BestBids(Plan):
    """A table of the Clout and Coins to keep back, by rolls made, successes needed, Clout, Coins and a halved wait.

    In a position outside the table, as with a higher LV, it keeps back what the nearest position does.
    """

    clout: Array
    coins: Array
    kept: Array

    def __call__(self, purse: Purse) -> tuple[Array, Array]:
        position = (
            purse.rolls,
            purse.needed - 1,
            self.clout.searchsorted(purse.clout),
            self.coins.searchsorted(purse.coins),
            np.asarray(purse.hastened, np.intp),
        )
        at = np.ravel_multi_index(np.broadcast_arrays(*position), self.kept.shape[1:], mode="clip")
        dice, coins = self.kept.reshape(2, -1).take(at, axis=1)
        return np.maximum(purse.clout - dice, 0), np.maximum(purse.coins - coins, 0)

    def __str__(self) -> str:
        return "best play"

    def table(self) -> pd.DataFrame:
        """Every position with its bid."""
        rolls, needed, clout, coins, hastened = np.indices(self.kept.shape[1:]).reshape(5, -1)
        purse = Purse(self.clout[clout], self.coins[coins], rolls, needed + 1, 0, hastened > 0)
        position = {name: getattr(purse, name) for name in ("rolls", "needed", "clout", "coins", "hastened")}
        return pd.DataFrame(position | dict(zip(("bid_clout", "bid_coins"), self(purse), strict=True)))


@dataclass(frozen=True, repr=False, eq=False)
class _Given(Plan):
    """The bid under test in each row."""

    bids: Array

    def __call__(self, purse: Purse) -> tuple[Array, Array]:
        return self.bids[0], self.bids[1]

    def __str__(self) -> str:
        return "each bid in turn"


@dataclass(frozen=True)
class Search:
    """The Clout and Coins that a purse may hold. A bid takes it from one of them to a lower one, or is nothing."""

    claim: Claim
    clout_step: int
    coin_step: int

    @classmethod
    def finest(cls, claim: Claim) -> Search:
        """Every legal bid where that is quick. Coins give way first, since holding one back gains nothing."""
        if (every := cls(claim, 1, 1)).work <= QUICK_WORK:
            return every
        for step in range(1, max(1, claim.clout // 4) + 1):
            if (search := cls(claim, step, max(1, claim.coins))).work <= MOST_WORK:
                return search
        raise InputError(
            f"LV {claim.lv} with a pool of {claim.pool} and {claim.clout} Clout has too many positions for best "
            "play. Lower one of them, or rank fixed spreads with choices={'spread': [1, 2, 3]}."
        )

    @property
    def levels(self) -> tuple[Array, Array]:
        def down_from(held: int, step: int, runs_out: bool) -> Array:
            return np.unique([*range(held, 0, -step), 0] if runs_out else [held]).astype(np.int16)

        return (
            down_from(self.claim.clout, self.clout_step, self.claim.clout_refresh == "never"),
            down_from(self.claim.coins, self.coin_step, self.claim.coin_use == "spent"),
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the positions before one roll."""
        return self.claim.lv, *map(len, self.levels), 1 if self.claim.exceptional_halves == "never" else 2

    @property
    def outcomes(self) -> int:
        return len(pool(self.claim.pool + self.claim.clout, self.claim.again, self.claim.rote).values)

    @property
    def work(self) -> float:
        _, clout, coins, _ = self.shape
        return float(self.claim.pool * np.prod(self.shape, dtype=float) * (clout + 1) * (coins + 1) / 4 * self.outcomes)


def best_bids(search: Search, show_progress: bool) -> BestBids:
    """The bids with the highest chance to claim, and among those the fewest days.

    One attempt is enough to plan: whatever follows a failed one is the same whichever bids led to it.
    """
    claim, (clout, coins), shape = search.claim.replace(attempts=1, spread=1), search.levels, search.shape
    places = np.indices(shape).reshape(len(shape), -1)
    choices = (places[1] + 1) * (places[2] + 1)
    bids_before = choices.cumsum() - choices
    batches = np.split(np.arange(len(choices)), np.flatnonzero(np.diff(bids_before * search.outcomes // _AT_ONCE)) + 1)
    kept = np.zeros((2, claim.pool, len(choices)), np.int16)
    later = np.zeros((2, len(choices)))
    with Progress(claim.pool * len(choices), "positions", show_progress) as progress:
        for made in reversed(range(claim.pool)):
            now = np.empty_like(later)
            for batch in batches:
                owner, choice = runs(np.zeros_like(batch), choices[batch])
                needed, clout_at, coins_at, hastened = places[:, batch[owner]]
                clout_kept, coins_kept = np.divmod(choice, coins_at + 1)
                keeps = np.array([clout[clout_kept], coins[coins_kept]])
                held = np.array([clout[clout_at], coins[coins_at]])
                position = {"successes": claim.lv - 1 - needed, "made": made, "hastened": hastened > 0}
                worth = _worth(claim, search, position | {"clout": held[0], "coins": held[1]}, held - keeps, later)
                best = _best_of_each(owner, *worth)
                now[:, batch], kept[:, made, batch] = worth[:, best], keeps[:, best]
                progress.advance(len(batch))
            later = now
    return BestBids(clout, coins, kept.reshape(2, claim.pool, *shape))


def _worth(claim: Claim, search: Search, position: dict[str, Any], bids: Array, later: Array) -> Array:
    """The chance to claim and the mean days to come, for each position and bid, given best play from the next roll."""
    program = Program(claim, 1, lambda row: claim.with_rows(spread=_Given(bids.take(row, axis=1))))
    rows = np.arange(bids.shape[1])
    state = program.start(rows)
    for name, value in position.items():
        setattr(state, name, value)
    leaves = split(program, 0, state, rows, Budget(np.inf))
    end, (_, clout_levels, coin_levels, halves) = leaves.state, search.shape
    clout_at, coins_at = (levels.searchsorted(np.arange(levels[-1] + 1)) for levels in search.levels)
    onward = (claim.lv - 1 - end.successes.astype(np.intp)) * clout_levels + clout_at.take(end.clout)
    onward = (onward * coin_levels + coins_at.take(end.coins)) * halves + end.hastened
    chance, days = later.take(onward, axis=1, mode="clip") * ~claim.done(end)
    totals = chance + claim.is_claimed(end), days + arrays(end)["days"]
    return np.array([np.bincount(leaves.origin, leaves.chance * total, len(rows)) for total in totals])


def _best_of_each(owner: Array, chance: Array, days: Array) -> Array:
    """The row of each position's best bid. A full tie goes to the first, which keeps back least."""
    firsts = np.flatnonzero(np.diff(owner, prepend=-1))
    days = np.where(chance >= np.maximum.reduceat(chance, firsts)[owner] - _TIE, days, np.inf)
    best = np.flatnonzero(days <= np.minimum.reduceat(days, firsts)[owner] * (1 + _TIE) + _TIE)
    return best[best.searchsorted(firsts)]
