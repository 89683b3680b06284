"""What is reported of a Realm."""

from collections.abc import Mapping
from typing import Any

from simkit.games.towns.amounts import highest
from simkit.games.towns.gains import Ruler, Town
from simkit.model import Measure, State

type Realm = Any


def career_measures(realm: Realm) -> Mapping[str, Measure]:
    alone = realm.members == 1
    measures = {
        "influence": Measure(
            "Influence at the end" if alone else "The members' mean Influence at the end",
            lambda s: s.influence[0] if alone else s.influence.mean(),
            "Influence",
        ),
        "ruled": Measure("Towns ruled directly", lambda s: s.ruled.sum(), "towns"),
        "allied": Measure("Towns ruled by allies", lambda s: _allies_towns(realm, s), "towns"),
        "stalled": Measure(
            "The career has stalled: short of the cut-off, no town can add Influence", lambda s: _stalled(realm, s)
        ),
        "maxed": Measure("The career has reached the last cut-off", lambda s: _maxed(realm, s)),
        "squads": Measure("PDF squads at call, each with a Chimera", realm.squads, "squads"),
        "soldiers": Measure("PDF soldiers at call", lambda s: realm.squads(s) * realm.squad_size, "soldiers"),
        "goods": Measure("Levies made", unit="levies"),
        "towns_lost": Measure("Towns that a member lost or gave up", unit="towns"),
        "handovers": Measure("Towns handed to an associate for lack of Influence", unit="towns"),
        "anarchy": Measure("Towns left to anarchy", unit="towns"),
        "outsiders": Measure("Of those, towns claimed by outsiders", lambda s: s.anarchy - s.razed, "towns"),
        "razed": Measure("Of those, towns razed", unit="towns"),
        "passed_up": Measure("Towns on offer that nobody could take", unit="towns"),
    }
    if not alone:
        measures["lowest"] = Measure("The lowest Influence", lambda s: s.influence.min(), "Influence")
        measures["highest"] = Measure("The highest Influence", lambda s: s.influence.max(), "Influence")
        for member in range(realm.members):
            measures |= _own_measures(member)
    return measures


def _own_measures(member: int) -> dict[str, Measure]:
    number = member + 1
    return {
        f"influence.{number}": Measure(f"Member {number}'s Influence", lambda s: s.influence[member], "Influence"),
        f"ruled.{number}": Measure(f"Towns that member {number} rules", lambda s: s.ruled[member], "towns"),
    }


def _allies_towns(realm: Realm, s: State) -> int:
    return s.allied[0] if realm.ally_from == "story" else realm.allied + sum(s.allied - realm.allied)


def _offers(realm: Realm) -> list[tuple[int, Town]]:
    """Each member, with each kind of town that can be on offer."""
    shares: dict[Town, float] = {"hex": 1 - realm.urban_share, "urban": realm.urban_share}
    return [(member, town) for member in range(realm.members) for town in shares if shares[town] > 0]


def _maxed(realm: Realm, s: State) -> bool:
    return not any(realm.pays(s.influence[member], s.peak[member], town, "self") for member, town in _offers(realm))


def _stalled(realm: Realm, s: State) -> bool:
    """Whether the best roll for any town would bring nobody anything, short of the cut-offs."""

    def can_gain(member: int, town: Town, ruler: Ruler, earlier: int) -> bool:
        influence, best = s.influence[member], highest(realm.gain_dice(town, ruler))
        return (
            realm.pays(influence, s.peak[member], town, ruler) and realm.gain(best, influence, town, ruler, earlier) > 0
        )

    room = [realm.room(s, member) > 0 for member in range(realm.members)]
    for member, town in _offers(realm):
        if room[member] and can_gain(member, town, "self", s.ruled[member]):
            return False
        has_associate = realm.allies != "none" or sum(room) > room[member]
        if has_associate and can_gain(member, town, "ally", realm.associated(s, member)):
            return False
    return not _maxed(realm, s)
