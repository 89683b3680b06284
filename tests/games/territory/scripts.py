"""Writing scripted rounds, and reading the pools back from a story."""

import re

ROUNDS = {"W": (2, 1), "L": (1, 2), "T": (1, 1), "0": (0, 0)}


def script(rounds):
    """Rounds as the attacker sees them: won, lost, tied, both without a success, or a pair of results."""
    pairs = [ROUNDS.get(one, one) for one in rounds]
    return {"attacker": [pair[0] for pair in pairs], "defender": [pair[1] for pair in pairs]}


def pools(story, label="successes"):
    """The dice in each roll with this label."""
    return [int(dice) for dice in re.findall(rf"{label} \((\d+)d10\)", str(story))]
