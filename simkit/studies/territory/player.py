"""A Claim whose Cadre always plays best, so that any command can judge the rules under good play."""

from functools import cached_property
from typing import Any

from simkit.errors import InputError
from simkit.games.territory import Claim, Purse
from simkit.model import Array, Roll, State
from simkit.studies.territory.induction import BestBids, Search, best_bids


class BestPlayedClaim(Claim):
    """A Claim in which the Cadre makes the best bid in every position. The bids are worked out for each setting."""

    stackable = False

    def check(self) -> None:
        super().check()
        if self._replaced_rules() - {"check", "derived", "measures"}:
            raise InputError(
                f"{type(self).__name__} changes the rules, and the best bids are known only for a Claim's own. "
                "Extend sk.Claim instead, and sk.best_play will rank its plans."
            )
        if self.spread != 1:
            raise InputError("This Cadre plays best, so it follows no spread. Leave spread out, or use a plain Claim.")

    @cached_property
    def _best_bids(self) -> BestBids:
        return best_bids(Search.finest(Claim(**{name: getattr(self, name) for name in Claim._declared})), False)

    def bid(self, side: str, plan: Any, purse: Purse, s: State, roll: Roll) -> tuple[Array, Array]:
        return super().bid(side, self._best_bids, purse, s, roll)
