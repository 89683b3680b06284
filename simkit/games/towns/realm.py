"""A career of taking towns, levying them, and giving up those that the Influence no longer supports."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from simkit.dice import chance, notation
from simkit.games.towns.gains import town_die
from simkit.games.towns.influence import LARGEST_NUMBER, MOST_INFLUENCE, levy_cost_param, towns_in_words
from simkit.games.towns.party import Party, best_of
from simkit.model import Array, Effort, Measure, Phase, Roll, State, Tally, compound, param


@compound("urban", "rolled")
def offer(roll: Roll, urban_share: Any, dice: tuple[str, ...], direct: Any, hex_pays: Any, urban_pays: Any) -> Any:
    """The kind of town on offer, and one character's dice for it."""
    urban = roll("urban", chance(urban_share), when=(urban_share > 0) & (urban_share < 1)) | (urban_share == 1)
    roll.note("an urban town", when=urban)
    roll.note("a hex town", when=~urban)
    return urban, roll("gain", town_die(dice, urban, direct), when=np.where(urban, urban_pays, hex_pays))


class Realm(Party):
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
    levy_cost: int = levy_cost_param()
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
            "standing": [self.standing(influence, self.peak) for influence in self.starting_influence],
            "ruled": self.starting_towns,
            "urban": [np.minimum(self.ruled_urban, towns) for towns in self.starting_towns],
            "allied": [self.allied] * self.members,
            "opening": self.new_character or self.next_to is not None,
            **dict.fromkeys(("goods", "handovers", "anarchy", "razed"), Tally()),
        }

    def phases(self) -> Sequence[Phase]:
        return (self.create, self.turn) if self.new_character else (self.turn,)

    def turn(self, s: State, roll: Roll) -> None:
        self.take_town(s, roll)
        self.levy(s, roll)
        while (over := self.room(s) < 0).any():
            self.give_up_town(s, roll, best_of(over, 0))

    def create(self, s: State, roll: Roll) -> None:
        rolled = [roll(self.label("Influence", m), self.starting_dice, when=s.opening) for m in range(self.members)]
        s.influence = np.where(s.opening, np.minimum(rolled, MOST_INFLUENCE), s.influence)
        s.standing = np.where(s.opening, self.standing(s.influence, self.peak), s.standing)

    def take_town(self, s: State, roll: Roll) -> None:
        ruler = self.pick_ruler(s, self._candidates(s))
        in_party = ruler.any(axis=0)
        allied = self.find_ally(s, roll, "ally", np.broadcast_to(~in_party, ruler.shape))
        hex_pays, urban_pays = ((in_party | allied) & self.pays(s.standing, urban, ruler) for urban in (False, True))

        # The town and the first member's dice are one roll, because simulation costs by the roll.
        town = roll("town", offer(self.urban_share, self.dice, ruler[0], hex_pays[0], urban_pays[0]))
        urban = town.urban > 0
        pays = (urban & urban_pays) | (~urban & hex_pays)
        rolled = [town.rolled] + [
            roll(self.label("gain", m), town_die(self.dice, urban, ruler[m]), when=pays[m])
            for m in range(1, self.members)
        ]
        gain = pays * self.gain(np.array(rolled), s.influence, urban, ruler, s.ruled, self.associated(s))

        self.note_each(roll, ruler, "{} rules it")
        roll.note("an ally rules it", when=roll.watched and allied.any())
        roll.note("nobody can take it", when=roll.watched and not (ruler | allied).any())
        self.note_each(roll, pays, "{} gains {} Influence", gain)
        self.note_each(roll, (in_party | allied) & ~pays, "{} is at or past the cut-off")
        s.influence += gain
        s.standing = self.standing(s.influence, s.standing)
        s.ruled, s.urban, s.allied, s.opening = s.ruled + ruler, s.urban + (ruler & urban), s.allied + allied, False

    def _candidates(self, s: State) -> Array:
        candidates = self.room(s) > 0
        if self.next_to is None:
            return candidates
        named = candidates & s.opening & (np.arange(1, self.members + 1)[:, None] == self.next_to)
        return np.where(named.any(axis=0), named, candidates)

    def levy(self, s: State, roll: Roll) -> None:
        has_town = s.ruled + self.associated(s) > 0
        levies = has_town * np.minimum(self.levies, s.influence // self.levy_cost)
        self.note_each(roll, levies > 0, "{} spends {} Influence on levies", levies * self.levy_cost)
        s.influence -= levies * self.levy_cost
        s.standing = self.standing(s.influence, s.standing)
        s.add(goods=levies.sum(axis=0, dtype=levies.dtype))

    def give_up_town(self, s: State, roll: Roll, giver: Array) -> None:
        """A handover brings nobody any Influence."""
        self.note_each(roll, giver, "{} must give up a town")
        urban = (giver & (s.urban == s.ruled)).any(axis=0)
        heir = self.pick_ruler(s, giver.any(axis=0) & (self.room(s) > 0))
        allied = self.find_ally(s, roll, "successor", giver & ~heir.any(axis=0))
        handed_over = (heir | allied).any(axis=0)
        anarchy = giver.any(axis=0) & ~handed_over
        s.ruled, s.urban = s.ruled - giver + heir, s.urban - (giver & urban) + (heir & urban)
        s.allied += allied

        self.note_each(roll, heir, "{} takes it over")
        roll.note("an ally takes it over", when=roll.watched and allied.any())
        roll.note("it falls into anarchy", when=anarchy)
        razed = roll("razed", chance(self.razed_chance), when=anarchy)
        outsider = "a noble" if self.imperial else "a warlord"
        roll.note("{} from outside claims it", outsider, when=anarchy & ~razed)
        s.add(handovers=handed_over, anarchy=anarchy, razed=razed)

    def maxed(self, s: State) -> Array:
        """For each member, whether the Influence is past the cut-offs for ruling every kind of town on offer."""
        hexes, urbans = (offered & self.pays(s.standing, urban, True) for urban, offered in self._on_offer())
        return ~(hexes | urbans)

    def stalled(self, s: State) -> Any:
        """Whether the best possible roll for any town on offer would bring nobody anything, short of the cut-offs."""
        room = self.room(s) > 0
        associate_at_hand = (room.sum(axis=0) > room) | (self.allies != "none")
        can_gain = np.zeros(room.shape, bool)
        for urban, offered in self._on_offer():
            for direct, possible in ((True, room), (False, associate_at_hand)):
                best = notation(self.dice[2 * direct + urban]).values[-1]
                gain = self.gain(best, s.influence, urban, direct, s.ruled, self.associated(s))
                can_gain |= offered & possible & self.pays(s.standing, urban, direct) & (gain > 0)
        return ~can_gain.any(axis=0) & ~self.maxed(s).all(axis=0)

    def _on_offer(self) -> list[tuple[bool, Any]]:
        return [(False, self.urban_share < 1), (True, self.urban_share > 0)]

    def allies_towns(self, s: State) -> Array:
        if self.ally_from == "story":
            return s.allied[0]
        return self.allied + (s.allied - self.allied).sum(axis=0)

    def squads(self, s: State) -> Array:
        """The PDF obeys only a town's own ruler."""
        towns, urban = s.ruled.sum(axis=0), s.urban.sum(axis=0)
        return (towns - urban + urban * self.neighbourhoods) * self.squads_per_town

    def passed_up(self, s: State) -> Array:
        towns = s.turns + sum(self.starting_towns) + self.allied
        return towns - s.ruled.sum(axis=0) - self.allies_towns(s) - s.anarchy

    def turn_limit(self) -> int:
        return self.offers

    def largest(self) -> int:
        # In one turn a member makes at most 100 levies, and hands over at most 110 towns.
        return max(LARGEST_NUMBER, self.members * self.offers * 2 * MOST_INFLUENCE)

    def solve_effort(self) -> Effort:
        return "try" if self.members == 1 or (self.members * self.offers <= 6 and not self.new_character) else "slow"

    def measures(self) -> Mapping[str, Measure]:
        alone = self.members == 1
        measures = {
            "influence": Measure(
                "Influence at the end" if alone else "The members' mean Influence at the end",
                lambda s: s.influence[0] if alone else s.influence.mean(axis=0),
                "Influence",
            ),
            "ruled": Measure("Towns ruled directly", lambda s: s.ruled.sum(axis=0), "towns"),
            "allied": Measure("Towns ruled by allies", self.allies_towns, "towns"),
            "stalled": Measure("The career has stalled: short of the cut-off, no town can add Influence", self.stalled),
            "maxed": Measure("The career has reached the last cut-off", lambda s: self.maxed(s).all(axis=0)),
            "squads": Measure("PDF squads at call, each with a Chimera", self.squads, "squads"),
            "soldiers": Measure("PDF soldiers at call", lambda s: self.squads(s) * self.squad_size, "soldiers"),
            "goods": Measure("Levies made", unit="levies"),
            "handovers": Measure("Towns handed to an associate for lack of Influence", unit="towns"),
            "anarchy": Measure("Towns left to anarchy", unit="towns"),
            "outsiders": Measure("Of those, towns claimed by outsiders", lambda s: s.anarchy - s.razed, "towns"),
            "razed": Measure("Of those, towns razed", unit="towns"),
            "passed_up": Measure("Towns on offer that nobody could take", self.passed_up, "towns"),
        }
        if not alone:
            measures["lowest"] = Measure("The lowest Influence", lambda s: s.influence.min(axis=0), "Influence")
            measures["highest"] = Measure("The highest Influence", lambda s: s.influence.max(axis=0), "Influence")
            for member in range(self.members):
                measures |= _own_measures(member)
        return measures

    def remarks(self) -> Sequence[str]:
        remarks = []
        if self.imperial and not self.born_high.any():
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


def _own_measures(member: int) -> dict[str, Measure]:
    number = member + 1
    return {
        f"influence.{number}": Measure(f"Member {number}'s Influence", lambda s: s.influence[member], "Influence"),
        f"ruled.{number}": Measure(f"Towns that member {number} rules", lambda s: s.ruled[member], "towns"),
    }
