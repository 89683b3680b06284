"""Territory's rules said again in plain recursion, on icepool's dice. Nothing here uses simkit."""

from functools import cache
from math import ceil

import icepool


@cache
def successes(dice, again=10, rote=False):
    """(successes, chance) pairs for a pool."""
    if dice < 1:
        return ((0, 0.9), (1, 0.1))
    one = icepool.d10.map(lambda face: 1 + icepool.Again if face >= again else int(face >= 8), again_depth=24)
    if rote:
        one = one.map({0: one})
    total = dice @ one
    return tuple((n, float(p)) for n, p in zip(total.outcomes(), total.probabilities(), strict=True) if p > 1e-14)


def share(held, spread, made):
    return ceil(held / max(1, spread - made))


def claim(lv, pool, clout=0, coins=0, spread=1, *, bids=None, again=10, rote=False, attempts=1, **rulings):
    """The chance to claim, and the mean days. Given `bids(clout, coins)`, it takes the best of them at every roll."""
    refresh, weapon = rulings.get("clout_refresh") == "each_roll", rulings.get("coin_use") == "every_roll"
    abandon, halves = rulings.get("failed_roll") == "abandon", rulings.get("exceptional_halves", "next")

    def after_bid(total, made, dice_left, coins_left, quick, tries, dice, bid):
        dice, bid = dice_left if refresh else dice, coins_left if weapon else bid
        chance, days = 0, 1 if quick else 2
        for rolled, p in successes(pool + dice, again, rote):
            added = bid if rolled else 0
            if total + rolled + added >= lv:
                rest = 1, 0
            elif made + 1 == pool or (abandon and not rolled):
                rest = worth(0, 0, clout, coins, False, tries - 1) if tries > 1 else (0, 0)
            else:
                halved = halves != "never" and (rolled >= 5 or (quick and halves == "rest"))
                purse = dice_left - (0 if refresh else dice), coins_left - (0 if weapon else added)
                rest = worth(total + rolled + added, made + 1, *purse, halved, tries)
            chance, days = chance + p * rest[0], days + p * rest[1]
        return chance, days

    @cache
    def worth(*position):
        _, made, dice_left, coins_left, *_ = position
        planned = [(share(dice_left, spread, made), share(coins_left, spread, made))]
        results = [after_bid(*position, *bid) for bid in (bids(dice_left, coins_left) if bids else planned)]
        top = max(chance for chance, _ in results)
        return top, min(days for chance, days in results if chance >= top - 1e-10)

    return worth(0, 0, clout, coins, False, attempts)


def takeover(lv, attacker_pool=6, defender_pool=6, months_held=0, *, again=10, rote=False, **more):
    """The chance that it is taken, and the mean days. Contests past 60 rounds are too rare to count."""
    needed, bank, ties = ceil(lv / 5), more.get("bank", "literal"), more.get("ties", "none")
    refresh, weapon = more.get("clout_refresh") == "each_roll", more.get("coin_use") == "every_roll"
    to_take = needed + (months_held if bank == "buffer" else 0)
    limit = attacker_pool if more.get("roll_limit") == "attacker_pool" else 60

    @cache
    def totals(side, base, dice_left, coins_left, made, lacks):
        spread = more.get(f"{side}_spread", made + lacks)
        dice = dice_left if refresh else share(dice_left, spread, made)
        bid = coins_left if weapon else share(coins_left, spread, made)
        return [
            (n + bid * (n > 0), p, (dice_left - dice * (not refresh), coins_left - bid * (n > 0 and not weapon)))
            for n, p in successes(base + dice, again, rote)
        ]

    @cache
    def rounds(attacker, defender, made, won, lost):
        found = {}
        for ours, p, our_purse in totals("attacker", attacker_pool, *attacker, made, to_take - won):
            for theirs, q, their_purse in totals("defender", defender_pool, *defender, made, needed - lost):
                winner = "attacker" if ours > theirs else "defender" if ours < theirs else ties
                found[winner, our_purse, their_purse] = found.get((winner, our_purse, their_purse), 0) + p * q
        return found

    @cache
    def worth(won, lost, made, attacker, defender):
        if won >= to_take or lost >= needed or made >= limit:
            return float(won >= to_take), 0
        chance, days = 0, 2
        for (winner, *purses), p in rounds(attacker, defender, min(made, 10), won, lost).items():
            rest = worth(won + (winner == "attacker"), lost + (winner == "defender"), made + 1, *purses)
            chance, days = chance + p * rest[0], days + p * rest[1]
        return chance, days

    banked = {"literal": months_held, "capped": min(months_held, needed - 1), "buffer": 0}[bank]
    purses = [(more.get(f"{side}_clout", 0), more.get(f"{side}_coins", 0)) for side in ("attacker", "defender")]
    return worth(0, banked, 0, *purses)
