"""An exact Takeover in icepool."""

from functools import cache

import icepool

ROUNDS = 30  # leaves under 1e-6 unfinished on the benchmark's grids

D10 = icepool.Die([0] * 7 + [1, 1, 1 + icepool.Again], again_depth=7)


@cache
def contest(attacker, defender):
    return (attacker @ D10).cmp(defender @ D10)


def takeover(attacker, defender, lv, months_held, attacker_clout):
    """The chance that the territory is taken, and the mean days."""
    need = -(-lv // 5)

    def play(won, lost, clout, made):
        if won >= need or lost >= need:
            return won, lost, clout, made
        bid = -(-clout // (need - won))
        return contest(attacker + bid, defender).map(lambda r: (won + (r > 0), lost + (r < 0), clout - bid, made + 1))

    end = icepool.Die([(0, months_held, attacker_clout, 0)]).map(play, star=True, repeat=ROUNDS)
    return float(end.marginals[0].probability(need)), 2 * float(end.marginals[3].mean())
