"""The faction rules as a referee plays them: one war, with real dice and names. It shares no code with simkit."""

from itertools import permutations

MODIFIER = {2: -4, 3: -2, 4: -2, 5: -2, 6: 0, 7: 0, 8: 0, 9: 2, 10: 2, 11: 2, 12: 4}
DRIFT = {2: -2, 3: -1, 4: -1, 5: -1, 6: 0, 7: 0, 8: 0, 9: 1, 10: 1, 11: 1, 12: 2}


def on_scale(value):
    return min(12, max(2, value))


class Table:
    def __init__(self, war, random):
        self.war, self.random = war, random
        self.factions = {faction.name: faction for faction in war.world.factions}
        self.nodes = {node.name: node for node in war.world.nodes}
        self.strength = {name: faction.strength for name, faction in self.factions.items()}
        self.owner = {name: node.owner for name, node in self.nodes.items()}
        self.resources = {name: node.resources for name, node in self.nodes.items()}
        self.bond = {
            (a, b): dict(self.factions[a].bonds + self.factions[a].stances * war.stances).get(b, 7)
            for a, b in permutations(self.factions, 2)
        }
        self.empty, self.busy = set(), set()
        self.counts = dict.fromkeys(("fights", "flights", "changes", "routs.attacking", "routs.fleeing"), 0)

    def land(self, faction):
        return sum(self.resources[node] for node, owner in self.owner.items() if owner == faction)

    def border(self, holder, rival):
        """The holder's nodes that face the rival, each with its weakest defence."""
        sides = {
            name: [dict(node.defences).get(other, 0) for other in node.links if self.owner[other] == rival]
            for name, node in self.nodes.items()
            if self.owner[name] == holder
        }
        return {name: min(walls) for name, walls in sides.items() if walls}

    def lowest(self, nodes, price):
        least = min(map(price, nodes))
        return self.random.choice([node for node in nodes if price(node) == least])

    def price(self, actor, node, wall):
        return self.resources[node] + wall

    def bonus(self, faction):
        return 0

    def drift(self, result):
        return DRIFT[result]

    def queued(self, read):
        return [(a, b, False) for (a, b), result in read.items() if result == 2]

    def give(self, node, heir):
        self.owner[node] = heir
        self.empty.discard(node)
        self.counts["changes"] += 1

    def rout(self, loser, winner):
        for node in [node for node, owner in self.owner.items() if owner == loser]:
            self.give(node, winner if self.war.routed == "absorbed" else None)
            if self.war.routed == "destroyed":
                self.empty.add(node)

    def monsters(self, sides, bands, defence):
        def stat(side, key):
            return getattr(self.factions.get(sides[side]), key, None) or getattr(self.war, key)

        wounds, standing = [0, 0], list(bands)
        for exchange in range(10):
            for side in (0, 1):
                count, faces = map(int, stat(side, "damage").split("d"))
                for _ in range(standing[side] * all(standing) * (exchange < stat(side, "exchanges"))):
                    if self.random.randint(1, 20) + stat(side, "hit_dice") + side * defence >= stat(1 - side, "armour"):
                        wounds[1 - side] += sum(self.random.randint(1, faces) for _ in range(count))
            standing = [max(0, bands[side] - wounds[side] // (4 * stat(side, "hit_dice"))) for side in (0, 1)]
        return (bands[1] - standing[1]) - (bands[0] - standing[0])

    def attack(self, actor, other, theirs, node, defence):
        ours, resources = self.strength[actor], self.resources[node]
        if self.war.combat == "monsters":
            margin = self.monsters((actor, other), (ours, theirs), defence)
        else:
            margin = self.random.randint(1, 20) + ours - self.random.randint(1, 20) - theirs - defence
            margin += self.bonus(actor) - self.bonus(other)
        self.counts["fights"] += 1
        self.busy |= {actor, other}
        winner, loser = (actor, other) if margin > 0 else (other, actor)
        if margin > 0 and (margin >= resources or other is None):
            self.give(node, actor)
            self.strength[actor] = max(1, ours - min(resources, self.war.capture_cost))
        if loser:
            loss = min(abs(margin), resources) if self.war.loss == "capped" else abs(margin)
            self.strength[loser] = max(0, self.strength[loser] - loss)
            if not self.strength[loser]:
                self.counts["routs.attacking"] += loser == actor
                self.rout(loser, winner)

    def act(self, actor, other, hires):
        if not (walls := self.border(other, actor)):
            return
        ours, edge = self.strength[actor], self.war.equal == "attack"
        if other is None:
            node = self.lowest(walls, lambda node: self.resources[node] * (node not in self.empty))
            if hires or node in self.empty:
                self.give(node, actor)
            elif ours + edge > self.resources[node]:
                self.attack(actor, None, self.resources[node], node, walls[node])
        elif ours + edge > self.strength[other]:
            node = self.lowest(walls, lambda node: self.price(actor, node, walls[node]))
            self.attack(actor, other, self.strength[other], node, walls[node])
        elif ours < self.strength[other]:
            self.give(
                self.lowest(self.border(actor, other), self.resources.get),
                other if self.war.fled == "claimed" else None,
            )
            self.strength[actor] = min(ours, self.land(actor))
            self.busy.add(actor)
            self.counts["flights"] += 1
            self.counts["routs.fleeing"] += not self.strength[actor]

    def trade(self, pairs):
        gaining = set()
        if self.war.trade_bonus == "border":
            gaining = {node for a, b in pairs for node in (*self.border(a, b), *self.border(b, a))}
        for name in sorted({name for pair in pairs for name in pair}) if self.war.trade_bonus == "capital" else ():
            held, capital = [node for node in self.nodes if self.owner[node] == name], self.factions[name].capital
            gaining.add(capital if capital in held else self.lowest(held, lambda node: -self.resources[node]))
        for node in gaining:
            self.resources[node] = min(self.resources[node] + 1, self.nodes[node].resources + self.war.trade_cap)

    def round(self):
        rolls = {name: self.random.randint(1, 6) + self.random.randint(1, 6) for name in self.factions}
        read = {(a, b): on_scale(rolls[a] + MODIFIER[bond]) for (a, b), bond in self.bond.items() if self.border(a, b)}
        queue = self.queued(read)
        queue += [(a, None, roll == 12) for a, roll in rolls.items() if roll in (2, 12) and self.border(None, a)]
        self.trade([pair for pair, result in read.items() if 9 <= result <= 11])
        self.random.shuffle(queue)
        self.busy = set()
        for action in queue:
            self.act(*action)
        for a, b in read if self.war.bond_drift else ():
            change = self.drift(read[b, a]) + self.drift(read[a, b]) * (not self.war.stances)
            self.bond[a, b] = on_scale(self.bond[a, b] + change)
        for name, strength in self.strength.items():
            self.strength[name] += name not in self.busy and 0 < strength < min(12, self.land(name))


def play(war, random, referee=Table):
    table, rounds = referee(war, random), 0
    while rounds < war.rounds and sum(map(bool, table.strength.values())) > 1:
        table.round()
        rounds += 1
    strengths = {f"strength.{name}": strength for name, strength in table.strength.items()}
    nodes = {f"nodes.{name}": list(table.owner.values()).count(name) for name in table.factions}
    return {"rounds": rounds, **table.counts, **strengths, **nodes}
