"""A career of taking towns, levying them, and giving up those that the Influence no longer supports."""

from collections.abc import Mapping, Sequence
from typing import Any

from simkit.dice import chance
from simkit.games.towns.amounts import Amount, levies_within, levy_cost_param, loss_cost_param, rolled
from simkit.games.towns.career import career_measures
from simkit.games.towns.checks import Checks
from simkit.games.towns.gains import Ruler, Town
from simkit.games.towns.influence import on_the_scale, towns_in_words
from simkit.games.towns.party import Party
from simkit.model import Measure, Phase, Roll, State, param


class Realm(Party, Checks):
    """A character, or a party, is offered one town after another.

    A character rules the town if the limit allows, and else an ally does. Levies follow. Towns over the limit then go
    to another member, to an ally, or to anarchy, hex towns first. Conquest takes no roll and no time in the text, so
    a career is counted in towns offered.
    """

    turn_name = "offer"
    positional = ("influence", "offers", "urban_share", "levies", "allies")

    offers: int = param(10, "Towns offered, one a turn", 1, 1000, usual=(1, 40), unit="towns")
    urban_share: float = param(0.0, "The chance that a town on offer is urban", 0, 1, usual=(0, 1))
    levies: int = param(0, "Levies that each character makes after each offer", 0, 100, usual=(0, 4))
    levy_cost: Amount = levy_cost_param()
    loss_cost: Amount = loss_cost_param()
    razed_chance: float = param(0.25, "The chance that a town in anarchy is razed, not claimed by an outsider", 0, 1)
    squads_per_town: int = param(
        1, "PDF squads in a hex town, and in each neighbourhood of an urban one", 0, 100, usual=(1, 3), origin="text"
    )
    neighbourhoods: int = param(6, "Neighbourhoods in an urban town", 1, 100, usual=(3, 12))
    squad_size: int = param(
        10, "Soldiers in a squad, its sergeant and corporal among them", 1, 1000, usual=(5, 20), origin="text"
    )

    def start(self) -> Mapping[str, Any]:
        return {
            "influence": self.starting_influence,
            "peak": [max(influence, self.peak) for influence in self.starting_influence],
            "ruled": self.starting_towns,
            "urban": [min(self.ruled_urban, towns) for towns in self.starting_towns],
            "allied": [self.allied] * self.members,
            "opening": self.new_character or self.next_to is not None,
            "limit_waits": False,  # until the levies are over, or the town in hand is given up
            **dict.fromkeys(("goods", "towns_lost", "handovers", "anarchy", "razed", "passed_up"), 0),
        }

    def phases(self) -> Sequence[Phase]:
        return (self.create, self.turn) if self.new_character else (self.turn,)

    def turn(self, s: State, roll: Roll) -> None:
        s.limit_waits = True
        self.take_town(s, roll, self.town_on_offer(s, roll))
        self.levy(s, roll)
        s.limit_waits = False
        self.keep_to_limit(s, roll)
        s.opening = False

    def create(self, s: State, roll: Roll) -> None:
        """Before the first offer, each new character rolls 2d10+20 for Influence."""
        if s.opening:
            for member in range(self.members):
                s.influence[member] = on_the_scale(roll(self.label("Influence", member), self.starting_dice))
                s.peak[member] = max(s.influence[member], self.peak)

    def town_on_offer(self, s: State, roll: Roll) -> Town:
        """The town is urban with the chance `urban_share`, and else a hex town."""
        urban = roll("urban", chance(self.urban_share)) if 0 < self.urban_share < 1 else self.urban_share == 1
        roll.note("an urban town" if urban else "a hex town")
        return "urban" if urban else "hex"

    def take_town(self, s: State, roll: Roll, town: Town) -> None:
        """A member with room rules the town, or gives it to an ally. The ruler and the ruler's associates gain."""
        everyone = range(self.members)
        has_room = any(self.room(s, member) > 0 for member in everyone)
        gives = not has_room or (
            self.allies != "none" and roll.choose("town", ["rule it", "give it away"]) != "rule it"
        )
        friends = self.find_ally(s, roll, "ally") if gives else [False] * self.members
        if any(friends):
            roll.note("an ally rules it")
            for member in everyone:
                if friends[member]:
                    self.reward(s, roll, town, "ally", member)
            s.allied += friends
        elif has_room:
            ruler = self.choose_ruler(s, roll, self.next_to if s.opening else None)
            roll.note("{} rules it", self.who(ruler))
            for member in everyone:
                self.reward(s, roll, town, "self" if member == ruler else "ally", member)
            self.add_town(s, roll, town, ruler)
        else:
            roll.note("nobody can take it")
            s.passed_up += 1

    def choose_ruler(self, s: State, roll: Roll, named: int | None = None) -> int:
        """Of the members with room, the one named (from 1) gets the town, or else the first that `give_to` favours."""
        if self.members == 1:
            return 0
        scores = self.scores(s.influence, s.ruled)
        able = [member for member in range(self.members) if self.room(s, member) > 0]
        best = named - 1 if named and named - 1 in able else max(able, key=lambda member: scores[member])
        return roll.choose("ruling member", [best + 1, *(member + 1 for member in able if member != best)]) - 1

    def find_ally(self, s: State, roll: Roll, label: str, seeker: int | None = None) -> list[bool]:
        """Everyone looks for an ally, or one seeker does. Gives for each member whether the ally is their associate.

        An ally from the story is everybody's associate, and one from a backstory the poorest finder's.
        """
        everyone = range(self.members)
        found = [
            (seeker is None or member == seeker) and self.knows_ally(s, roll, label, member) for member in everyone
        ]
        if self.ally_from == "story" or not any(found):
            return [any(found)] * self.members
        poorest = min((member for member in everyone if found[member]), key=lambda member: s.influence[member])
        return [member == poorest for member in everyone]

    def knows_ally(self, s: State, roll: Roll, label: str, member: int = 0) -> bool:
        """A member has a suitable friend always, never, or on an Influence check."""
        if self.allies != "check":
            return self.allies == "always"
        target = self.target(s.influence[member], -self.friend_penalty)
        return roll(self.label(label, member), self.influence_check(target)) > 0

    def reward(self, s: State, roll: Roll, town: Town, ruler: Ruler, member: int = 0) -> None:
        """A member gains Influence for a new town. Towns that they rule and associates' towns are counted apart."""
        earlier = s.ruled[member] if ruler == "self" else self.associated(s, member)
        label = self.label("gain", member) if member else "gain"
        gain = self.roll_gain(roll, label, s.influence[member], s.peak[member], town, ruler, earlier)
        self.change_influence(s, roll, gain, member)

    def levy(self, s: State, roll: Roll) -> None:
        """Each member makes `levies` levies, as far as the Influence goes, if they or an associate rule a town."""
        for member in range(self.members):
            if self.levies and s.ruled[member] + self.associated(s, member) > 0:
                label = self.label("levy", member)
                made, cost = levies_within(roll, label, self.levy_cost, s.influence[member], self.levies)
                roll.note("levies by {}: {}", self.who(member), made)
                s.goods += made
                self.change_influence(s, roll, -cost, member)

    def change_influence(self, s: State, roll: Roll, amount: int, member: int = 0) -> None:
        """A member's Influence rises or falls, within 0 to 100. Towns that it no longer supports are given up."""
        before = s.influence[member]
        s.influence[member] = on_the_scale(before + amount)
        s.peak[member] = max(s.peak[member], before, s.influence[member])
        if change := s.influence[member] - before:
            roll.note("{} {} {} Influence", self.who(member), "gains" if change > 0 else "loses", abs(change))
        if amount < 0:
            self.keep_to_limit(s, roll)

    def keep_to_limit(self, s: State, roll: Roll) -> None:
        """Each member gives up towns until the Influence supports the rest."""
        if s.limit_waits:
            return
        s.limit_waits = True
        while any(over := [self.room(s, member) < 0 for member in range(self.members)]):
            self.give_up_town(s, roll, over.index(True))
        s.limit_waits = False

    def give_up_town(self, s: State, roll: Roll, member: int = 0) -> None:
        """The town goes to a member with room, or else to an ally, and nobody gains. Failing both, anarchy follows."""
        roll.note("{} must give up a town", self.who(member))
        town = self.choose_town(s, roll, member)
        if any(self.room(s, other) > 0 for other in range(self.members) if other != member):
            heir = self.choose_ruler(s, roll)
            roll.note("{} takes it over", self.who(heir))
            self.add_town(s, roll, town, heir)
            s.handovers += 1
        elif any(friends := self.find_ally(s, roll, "successor", member)):
            roll.note("an ally takes it over")
            s.allied += friends
            s.handovers += 1
        else:
            self.fall_into_anarchy(s, roll)
        self.lose_town(s, roll, member, town)

    def choose_town(self, s: State, roll: Roll, member: int = 0) -> Town:
        """A ruler parts with hex towns first."""
        if s.urban[member] == s.ruled[member]:
            return "urban"
        return roll.choose("town to lose", ["hex", "urban"]) if s.urban[member] else "hex"

    def add_town(self, s: State, roll: Roll, town: Town, member: int = 0) -> None:
        """A member now rules the town, and commands its PDF."""
        s.ruled[member] += 1
        s.urban[member] += town == "urban"

    def lose_town(self, s: State, roll: Roll, member: int = 0, town: Town | None = None) -> None:
        """A member who has such a town loses it, with its PDF and `loss_cost` Influence. Hex towns go first."""
        town = town or self.choose_town(s, roll, member)
        if (s.urban[member] if town == "urban" else s.ruled[member] - s.urban[member]) > 0:
            roll.note("{} loses {} town", self.who(member), "an urban" if town == "urban" else "a hex")
            s.ruled[member] -= 1
            s.urban[member] -= town == "urban"
            s.towns_lost += 1
            if self.loss_cost:
                self.change_influence(s, roll, -rolled(roll, "loss", self.loss_cost), member)

    def fall_into_anarchy(self, s: State, roll: Roll) -> None:
        """A town with no ruler is razed, or claimed by an outsider."""
        roll.note("it falls into anarchy")
        s.anarchy += 1
        if roll("razed", chance(self.razed_chance)):
            s.razed += 1
        else:
            roll.note("{} from outside claims it", "a noble" if self.imperial else "a warlord")

    def room(self, s: State, member: int = 0) -> int:
        """How many more towns a member could rule; below 0 when over the limit."""
        return self.may_rule(s.influence[member], self.born_high[member]) - s.ruled[member]

    def associated(self, s: State, member: int = 0) -> int:
        """A member's associates are their allies and the other members. Gives the towns that those rule."""
        return s.allied[member] + sum(s.ruled[other] for other in range(self.members) if other != member)

    def squads(self, s: State) -> int:
        """The PDF obeys a town's own ruler: a squad for a hex town, and one for each neighbourhood of an urban one."""
        return (sum(s.ruled) - sum(s.urban) + sum(s.urban) * self.neighbourhoods) * self.squads_per_town

    def turn_limit(self) -> int:
        return self.offers

    def measures(self) -> Mapping[str, Measure]:
        return career_measures(self)

    def remarks(self) -> Sequence[str]:
        remarks = []
        if self.imperial and not any(self.born_high):
            remarks.append("Inside the Imperium only a Highborn may rule a town, so every town needs an ally.")
        if self.levies:
            remarks.append("Levies go on lowering Influence, so a stalled career may gain again under a cut-off.")
        if "influence" in self.given() and (self.new_character or isinstance(self.party, tuple)):
            source = "A new character rolls for Influence" if self.new_character else "party lists each one's Influence"
            remarks.append(f"{source}, so influence={self.influence} changes nothing.")
        return remarks

    def describe(self, s: State) -> str:
        if self.new_character and s.opening:
            return "Influence is yet to be rolled"
        if self.members == 1:
            return f"Influence {s.influence[0]}; rules {towns_in_words(s.ruled[0])}, allies {s.allied[0]}"
        return f"Influence {', '.join(map(str, s.influence))}; towns ruled {', '.join(map(str, s.ruled))}"
