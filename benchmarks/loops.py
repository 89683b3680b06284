"""Die-by-die loops for the default rulings: what a capable user would write instead of using simkit.

They run as plain Python, or through `compiled()` under Numba.
"""

import runpy
import tomllib
from inspect import isfunction
from pathlib import Path

import numpy as np
from numba import njit


def compiled():
    """A second copy of this module's names, with every loop and helper compiled."""
    names = runpy.run_path(__file__)["d"].__globals__
    for name, value in list(names.items()):
        if isfunction(value) and value.__globals__ is names and name not in ("compiled", "read_map"):
            names[name] = njit(value)
    return names


def d(rng, sides):
    return int(rng.random() * sides) + 1


def successes(rng, dice):
    total = 0
    while dice:
        face = d(rng, 10)
        total += face >= 8
        dice -= face != 10
    return total


def bid(left, rolls):
    return -(-left // max(1, rolls))


def claims(rng, out, lv, pool, clout, coins):
    for trial in range(len(out)):
        total, days, wait, purse = 0, 0, 2, coins
        for made in range(pool):
            rolled = successes(rng, pool + (clout if made == 0 else 0))
            if rolled:
                total, purse = total + rolled + purse, 0
            days, wait = days + wait, 1 if rolled >= 5 else 2
            if total >= lv:
                break
        out[trial, 0], out[trial, 1] = total >= lv, days


def takeovers(rng, out, lv, attacker_pool, defender_pool, attacker_clout, defender_clout, months_held):
    need = -(-lv // 5)
    for trial in range(len(out)):
        won, lost, made, ours, theirs = 0, months_held, 0, attacker_clout, defender_clout
        while won < need and lost < need:
            a, b = bid(ours, need - won), bid(theirs, need - lost)
            x, y = successes(rng, attacker_pool + a), successes(rng, defender_pool + b)
            won, lost, made, ours, theirs = won + (x > y), lost + (y > x), made + 1, ours - a, theirs - b
        out[trial, 0], out[trial, 1] = won >= need, 2 * made


def realms(rng, out, start, offers, urban_share, levies):
    for trial in range(len(out)):
        influence, ruled, allied = start, 0, 0
        for _ in range(offers):
            urban = rng.random() < urban_share
            if ruled < influence // 10 - 2:
                if influence < (80 if urban else 60):
                    influence += max(1 + urban, d(rng, 10) + (d(rng, 10) if urban else 0) - ruled)
                ruled += 1
            else:
                if influence < 40:
                    influence += max(0, d(rng, 5) + (d(rng, 5) if urban else 0) - allied)
                allied += 1
            influence -= 2 * min(levies, influence // 2)
            shed = max(0, ruled - max(0, influence // 10 - 2))
            ruled, allied = ruled - shed, allied + shed
        out[trial, 0], out[trial, 1] = influence, ruled


def ace(rng, sides):
    total = 0
    while True:
        face = d(rng, sides)
        total += face
        if face < sides:
            return total


def trait(rng, sides, modifier):
    return max(0, (max(ace(rng, sides), ace(rng, 6)) + modifier) // 4)


def lodges(rng, out, months, dod, dod_step):
    for trial in range(len(out)):
        income = research = fighting = 6
        rank = xp = peak = treasury = advances = armory = 0
        threat, raised, armed = 5, -1, -1
        for _ in range(months):
            earned = trait(rng, income, 0)
            banked = min(earned, max(0, 1 - treasury))
            treasury += banked
            bonus = earned - banked + trait(rng, research, 0) - dod - rank * dod_step - 2 * (treasury == 0)
            total, clubs, hearts = 0, 13, 13
            for step in range(5):
                card = d(rng, 54 - step)
                club, heart = card <= clubs, clubs < card <= clubs + hearts
                clubs, hearts = clubs - club, hearts - heart
                hits = trait(rng, fighting, bonus + armory // 5 + (step < armory % 5) - 2 * club)
                total += hits
                treasury += heart and hits > 0
            if total < 2:
                threat, gain = threat + 2, -2
            elif total < 5:
                threat, gain = threat + 1, 0
            elif total == 5:
                gain = 1
            else:
                cuts = 1 + (total - 6) // 4
                gain = 2 + min(cuts - 1, max(0, cuts - threat))
                threat = max(0, threat - cuts)
            if gain < 0 or rank == 4 or xp < 20 * (rank + 1) or threat == 0:
                xp = max(0, xp + gain)
            if rank < 4 and xp >= 20 * (rank + 1) and threat == 0:
                rank, threat = rank + 1, 5
            peak = max(peak, xp)
            while advances < (min(peak // 5, 4 * rank + 3) if rank < 4 else 16 + max(0, peak - 80) // 10):
                advances += 1
                tier = min(4, advances // 4)
                may_raise = raised < tier if tier < 4 else advances % 2 == 0
                if may_raise and fighting < 12:
                    fighting, raised = fighting + 2, tier
                elif armed < tier:
                    armory, armed = armory + 3, tier
                elif may_raise and research < 12:
                    research, raised = research + 2, tier
                elif may_raise and income < 12:
                    income, raised = income + 2, tier
        out[trial, 0], out[trial, 1] = rank, xp


def cheapest_border(rng, owner, links, resources, holder, rival, with_defence, price):
    """The holder's node that is cheapest to take from the rival's side, and that side's defence."""
    price[:] = 999
    for i in range(len(links)):
        node, other, defence = links[i, 0], links[i, 1], links[i, 2]
        if owner[node] == holder and owner[other] == rival:
            price[node] = min(price[node], resources[node] + defence * with_defence)
    best, chosen, ties = 998, -1, 0
    for node in range(len(price)):
        if price[node] < best:
            best, chosen, ties = price[node], node, 1
        elif price[node] == best:
            ties += 1
            if d(rng, ties) == 1:
                chosen = node
    return chosen, best - resources[chosen]


def wars(rng, out, rounds, strength0, bond0, owner0, resources, links):
    modifier = np.array([0, 0, -4, -2, -2, -2, 0, 0, 0, 2, 2, 2, 4])
    drift = np.array([0, 0, -2, -1, -1, -1, 0, 0, 0, 1, 1, 1, 2])
    n = len(strength0)
    strength, bond, owner, price = strength0.copy(), bond0.copy(), owner0.copy(), owner0.copy()
    land, roll, busy = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.bool_)
    borders, queue = np.zeros((n, n), np.bool_), np.zeros(n * n, np.int64)
    for trial in range(len(out)):
        strength[:], bond[:], owner[:] = strength0, bond0, owner0
        alive, played, redraw = n, 0, True
        while alive > 1 and played < rounds:
            played += 1
            if redraw:
                borders[:], redraw = False, False
                for i in range(len(links)):
                    borders[owner[links[i, 0]], owner[links[i, 1]]] = True
            for a in range(n):
                busy[a], roll[a] = False, d(rng, 6) + d(rng, 6) if strength[a] else 0
            queued = 0
            for a in range(n):
                for b in range(a):
                    if borders[a, b]:
                        x = min(12, max(2, roll[a] + modifier[bond[a, b]]))
                        y = min(12, max(2, roll[b] + modifier[bond[a, b]]))
                        bond[a, b] = min(12, max(2, bond[a, b] + drift[x] + drift[y]))
                        if x == 2:
                            queue[queued], queued = a * n + b, queued + 1
                        if y == 2:
                            queue[queued], queued = b * n + a, queued + 1
            while queued:
                pick = d(rng, queued) - 1
                a, b = divmod(queue[pick], n)
                queue[pick], queued = queue[queued - 1], queued - 1
                if strength[a] == strength[b]:
                    continue
                attack = strength[a] > strength[b]
                holder, rival = (b, a) if attack else (a, b)
                node, defence = cheapest_border(rng, owner, links, resources, holder, rival, attack, price)
                if node < 0:
                    continue
                busy[a] = True
                if attack:
                    busy[b] = True
                    margin = d(rng, 20) + strength[a] - d(rng, 20) - strength[b] - defence
                    loser, winner = (b, a) if margin > 0 else (a, b)
                    strength[loser] = max(0, strength[loser] - abs(margin))
                    if margin >= resources[node]:
                        owner[node], redraw = a, True
                else:
                    loser, winner, owner[node], redraw, left = a, b, b, True, 0
                    for i in range(len(owner)):
                        left += resources[i] * (owner[i] == a)
                    strength[a] = min(strength[a], left)
                if strength[loser] == 0:
                    alive, redraw = alive - 1, True
                    for i in range(len(owner)):
                        if owner[i] == loser:
                            owner[i] = winner
            if redraw or played == 1:
                land[:] = 0
                for i in range(len(owner)):
                    land[owner[i]] += resources[i]
            for a in range(n):
                strength[a] += strength[a] > 0 and not busy[a] and strength[a] < min(12, land[a])
        out[trial, 0], out[trial, 1] = strength[0] > 0, played


def read_map(path):
    """The arrays that `wars` takes, and the first faction's name."""
    data = tomllib.loads(Path(path).read_text(encoding="utf-8"))
    factions, nodes = list(data["factions"]), list(data["nodes"])
    bond = np.full((len(factions),) * 2, 7)
    for a, faction in enumerate(data["factions"].values()):
        for name, value in faction.get("bonds", {}).items():
            bond[a, factions.index(name)] = bond[factions.index(name), a] = value
    pairs = {p for a, node in data["nodes"].items() for b in node.get("links", []) for p in ((a, b), (b, a))}
    links = [(nodes.index(a), nodes.index(b), data["nodes"][a].get("defences", {}).get(b, 0)) for a, b in sorted(pairs)]
    columns = (
        [faction["strength"] for faction in data["factions"].values()],
        bond,
        [factions.index(node["owner"]) for node in data["nodes"].values()],
        [node["resources"] for node in data["nodes"].values()],
        links,
    )
    return tuple(map(np.array, columns)), factions[0]
