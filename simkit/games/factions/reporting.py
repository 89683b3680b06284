"""What a War reports: its measures, and the words of its narration."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from simkit.games.factions import board
from simkit.games.factions.settings import WarSettings
from simkit.games.factions.values import MOST
from simkit.model import NEVER, Measure, Roll, State, Words

ROUTS = {
    "defending": "Factions routed by an attack on them",
    "attacking": "Factions routed by their own attack",
    "fleeing": "Factions routed by fleeing their last land",
}


def standing(s: State) -> int:
    return sum(strength > 0 for strength in s.strength)


def neighbours(war: WarSettings, s: State) -> Sequence[bool]:
    """By approach: whether both still stand and hold linked nodes. Without territory, everyone borders everyone."""
    linked = war.board.neighbours(s.owner) if war.world.nodes else [True for _ in war.board.approaches]
    return war.board.still_waiting(linked, -1, s.strength)


def record_round(war: WarSettings, s: State, owners_before: Any) -> None:
    if s.first_rout == NEVER and standing(s) < len(s.strength):
        s.first_rout = s.turns + 1
    if war.world.nodes and not s.split and standing(s) > 1 and board.differ(s.owner, owners_before):
        s.split = war.board.is_split(s.owner, list(war.first_owners))


def in_stalemate(war: Any, s: State) -> bool:
    """Whether rivals are left, but no roll can ever again start a fight or move a border.

    Neighbours are past fighting when their Bond is too high for any roll to sour it, or when they are equals who
    stand off and recover in step.
    """
    support, calm = [war.support(s, faction) for faction in war.everyone], standing(s) > 1
    settled = [war.trade_bonus == "none" or support[faction] >= war.most_strength[faction] for faction in war.everyone]
    for (actor, other), meet in zip(war.board.approaches, neighbours(war, s), strict=True):
        if other == war.neutral:
            calm &= not meet
            continue
        equals = (s.strength[actor] == s.strength[other]) & (support[actor] == support[other]) & settled[actor]
        calm &= (not meet) | (s.bond[war.pair(actor, other)] >= war.safe_bond) | (equals & (war.equal == "standoff"))
    return calm


def never_fighting(war: Any) -> list[str]:
    if war.has_house_rules or not in_stalemate(war, start := State(war.start())):
        return []
    if not any(neighbours(war, start)):
        return ["Nobody can ever fight: no link joins the nodes of two factions."]
    return ["Nobody can ever fight: all neighbours are firm friends, or equals who stand off (see the ruling equal)."]


def _first_rout(s: State) -> int:
    return s.turns if s.first_rout == NEVER and standing(s) < len(s.strength) else s.first_rout


def _entry(field: str, index: int, s: State) -> int:
    return getattr(s, field)[index]


def _field(name: str, s: State) -> int:
    return getattr(s, name)


def measures(war: WarSettings) -> dict[str, Measure]:
    found = {
        "decided": Measure("One faction is left", lambda s: standing(s) == 1, otherwise="The war is undecided"),
        "rounds": Measure("Rounds that the war lasts", lambda s: s.turns, "rounds", duration=True),
        "fights": Measure("Clashes fought", unit="Clashes"),
    }
    by_faction: dict[str, tuple[str, Callable[[int, State], Any], str]] = {
        "wins": ("The winner is {}", lambda faction, s: s.strength[faction] > 0 and standing(s) == 1, ""),
        "survives": ("The survivors include {}", lambda faction, s: s.strength[faction] > 0, ""),
        "strength": ("Strength of {}", partial(_entry, "strength"), "Strength"),
        "nodes": (
            "Nodes held by {}",
            lambda f, s: board.count(board.held_by(s.owner, f)) if war.world.nodes else 0,
            "nodes",
        ),
    }
    for kind, (words, read, unit) in by_faction.items():
        for faction in war.everyone:
            found[f"{kind}.{war.names[faction]}"] = Measure(
                words.format(war.names[faction]), partial(read, faction), unit
            )
    never_again = "could never fight again without the house rules" if war.has_house_rules else "can never fight again"
    found |= {
        "stalemate": Measure(f"The factions left {never_again}", partial(in_stalemate, war)),
        "flights": Measure("Times that a faction flees", unit="flights"),
        "first_rout": Measure("The round of the first rout", _first_rout, "rounds", censored=True),
        "routs": Measure("Factions routed", lambda s: len(s.strength) - standing(s), "factions"),
    }
    for cause, words in ROUTS.items():
        found[f"routs.{cause}"] = Measure(words, partial(_field, f"routs_{cause}"), "factions")
    if war.world.nodes:
        found["split"] = Measure("Some faction's land is split during the war")
        found["changes"] = Measure("Times that any node changes hands", lambda s: sum(s.changes), "times")
    for node, name in enumerate(war.node_names):
        found[f"changes.{name}"] = Measure(
            f"Times that {name} changes hands", partial(_entry, "changes", node), "times"
        )
    return found


def tell_attack(
    war: WarSettings,
    roll: Roll,
    sides: Sequence[int],
    strengths: Sequence[int],
    node: Any,
    resources: Any,
    defence: int,
) -> None:
    told = "{} (Strength {}) attacks {} (Strength {})"
    both = war.names[sides[0]], strengths[0], war.names[sides[1]], strengths[1]
    if node is None:
        roll.note(told, *both)
        return
    values = *both, war.node_names[node], resources
    roll.note(told + " for {} (resources {})", *values, when=defence == 0)
    roll.note(told + " for {} (resources {}, defence {:+})", *values, defence, when=defence != 0)


def position(war: WarSettings, s: State) -> str:
    """Strength and land, then the Bonds of neighbours."""
    said = []
    for faction in war.everyone:
        held = s.owner.count(faction) if war.world.nodes else 0
        land = f" in {held} node{'s' * (held != 1)}" if war.world.nodes else ""
        name, strength = war.names[faction], s.strength[faction]
        said.append(f"{name} {strength}{land}" if strength > 0 else f"{name} routed")
    link, kind = (" toward ", "Stances") if war.stances else (" and ", "Bonds")
    bonds = [
        f"{war.names[actor]}{link}{war.names[other]} {s.bond[war.pair(actor, other)]}"
        for (actor, other), meet in zip(war.board.approaches, neighbours(war, s), strict=True)
        if meet and other != war.neutral and (war.stances or actor < other)
    ]
    return f"Strength: {', '.join(said)}" + (f". {kind}: {', '.join(bonds)}" if bonds else "")


def field_words(war: WarSettings) -> dict[str, Words]:
    """A node that the players hold is out of the war: no faction attacks it, hires it or draws on it."""
    factions, nodes, link = war.names[:-1], war.node_names, " toward " if war.stances else " and "
    pairs = [war.names[actor] + link + war.names[other] for actor, other in war.bonded]
    return {
        "strength": Words(factions, allowed=range(MOST + 1)),
        "bond": Words(pairs, allowed=range(war.scale_low, war.scale_high + 1)),
        "owner": Words(nodes, (*factions, "neutral", "players")),
        "resources": Words(nodes, allowed=range(MOST + 1)),
        **dict.fromkeys(("busy", "routed"), Words(factions)),
        **dict.fromkeys(("empty", "changes"), Words(nodes)),
    }
