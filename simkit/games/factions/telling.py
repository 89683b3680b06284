"""The words of a narrated war. All of this runs for the one watched trial only, which is column 0."""

from bisect import bisect_right
from typing import Any, Protocol

from simkit.games.factions.board import Board
from simkit.games.factions.settings import ACTIONS
from simkit.model import Array, Roll, State


class Action(Protocol):
    """What is told of one faction's action toward another."""

    board: Board
    s: State
    roll: Roll
    actor: Array
    other: Array
    ours: Array
    theirs: Array
    attacks: Array
    flees: Array
    on_neutral: Any
    hires: Any
    walks_in: Any
    node: Any
    resources: Any
    defence: Any


def _nodes(board: Board, marks: Array) -> str:
    return ", ".join(sorted(node.name for node, marked in zip(board.nodes, marks, strict=True) if marked))


def actions(board: Board, s: State, roll: Roll, results: Array, borders: Array) -> None:
    rules, said = board.rules, dict[int, list[str]]()
    read = zip(board.approaches, results.ravel().tolist(), 2 * borders.ravel().tolist(), strict=True)
    for (actor, other), result, border in sorted(read):
        if border:
            result = min(max(result, rules.scale_low), rules.scale_high)
            action = ACTIONS[bisect_right(rules.action_bands, result)]
            said.setdefault(actor, []).append(f"{result} toward {board.names[other]} ({action})")
    for place in s.pending[len(board.approaches) :, 0].nonzero()[0].tolist():
        hires, actor = divmod(place, board.neutral)
        said.setdefault(actor, []).append(f"{ACTIONS[-hires]} toward neutral ground")
    for actor in sorted(said):
        roll.note(f"{board.names[actor]}: {', '.join(said[actor])}")


def trade(board: Board, s: State, roll: Roll, gains: Array) -> None:
    if board.rules.trade_gain and gains.any():
        roll.note(f"trade raises the resources of {_nodes(board, gains[:, 0])}")


def intent(action: Action) -> None:
    board = action.board
    actor, other = board.owner_name(action.actor[0]), board.owner_name(action.other[0])
    ours, theirs = f"{actor} (Strength {action.ours[0]})", f"{other} (Strength {action.theirs[0]})"
    node = _nodes(board, action.node[:, 0]) if board.nodes else ""
    if action.attacks[0]:
        defence = f", defence {action.defence[0]:+}" if node and action.defence[0] else ""
        text = f"{ours} attacks {theirs}" + (f" for {node} (resources {action.resources[0]}{defence})" if node else "")
    elif action.flees[0]:
        text = f"{ours} flees from {theirs}" + (f", abandoning {node}" if node else "")
    elif board.has_neutral and action.walks_in[0]:
        text = f"{actor} {'hires' if action.hires[0] else 'walks into'} {node}"
    elif board.has_neutral and action.on_neutral[0]:
        text = f"{ours} is too weak to attack {node} (Strength {action.theirs[0]})"
    elif action.ours[0] == action.theirs[0] > 0 and board.rules.equal == "standoff":
        text = f"{actor} and {other} stand off at Strength {action.ours[0]}"
    else:
        text = f"the action of {actor} toward {other} lapses"
    action.roll.note(text)


def outcome(action: Action, margin: Array, ours: Array, theirs: Array, captured: Array) -> None:
    board, said = action.board, []
    actor, other = board.owner_name(action.actor[0]), board.owner_name(action.other[0])
    if action.attacks[0]:
        said.append(f"{actor if margin[0] > 0 else other} wins by {abs(margin[0])}" if margin[0] else "a tie")
    if captured[0]:
        said.append(f"{_nodes(board, action.node[:, 0])} falls")
    if theirs[0] < action.theirs[0] and action.other[0] != board.neutral:
        said.append(f"{other} drops to Strength {theirs[0]}")
    if ours[0] < action.ours[0]:
        said.append(f"{actor} drops to Strength {ours[0]}")
    if said:
        action.roll.note("; ".join(said))


def rout(action: Action, loser: Array) -> None:
    board = action.board
    text = f"{board.names[loser[0]]} is routed"
    if land := board.nodes and _nodes(board, action.s.owner[:, 0] == loser[0]):
        winner = board.owner_name(action.actor[0] + action.other[0] - loser[0])
        fates = {"absorbed": f"absorbed by {winner}", "scattered": "left neutral", "destroyed": "left empty"}
        text += f"; {fates[board.rules.routed]}: {land}"
    action.roll.note(text)


def position(board: Board, s: State) -> str:
    """Strength and land, then the Bonds of neighbours. Here the fields are plain lists."""
    said = []
    for faction, name in enumerate(board.names):
        held = s.owner.count(faction) if board.nodes else 0
        land = f" in {held} node{'s' * (held != 1)}" if board.nodes else ""
        said.append(f"{name} {s.strength[faction]}{land}" if s.strength[faction] else f"{name} routed")
    values = [value for direction in s.bond for value in direction]
    link, kind = (" toward ", "stances") if board.rules.stances else (" and ", "Bonds")
    bonds = [
        f"{board.names[actor]}{link}{board.names[other]} {value}"
        for (actor, other), value in zip(board.approaches, values, strict=False)
        if s.neighbours[actor] >> other & 1
    ]
    return f"Strength: {', '.join(said)}" + (f". {kind.capitalize()}: {', '.join(bonds)}" if bonds else "")
