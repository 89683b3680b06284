"""What is counted and reported about a lodge."""

from collections import Counter
from typing import Any, Protocol

import numpy as np

from simkit.games.lodges.advances import Standing
from simkit.games.lodges.choices import PROJECTS
from simkit.games.lodges.edges import EDGES
from simkit.games.lodges.names import RANKS
from simkit.model import NEVER, Measure, State

MONTH_TALLIES = {
    "disasters": "Disastrous months",
    "poor_months": "Poor months",
    "standstills": "Months at a standstill",
    "successes": "Successful months with no extra reward",
    "triumphs": "Successful months with extra rewards",
}
RANK_TALLIES = tuple(f"months_to_{name.lower()}" for name in RANKS[1:])
MONTH_COUNTS = (*MONTH_TALLIES, *RANK_TALLIES, "stuck_months", "chapel_months")
AMOUNTS = ("savings", "treasures", "wages_paid", "unpaid", *PROJECTS, "projects")
_PERMISSIONS = {
    "can_build": "workshop",
    "can_forge": "foundry",
    "can_install": "ripper_lab",
    "can_contain": "secure_cells",
    "can_operate": "operating_theater",
    "can_train": "training_room",
}
_PROJECT_MEASURES = {
    "tech.common": ("tech", "Common Rippertech learnt"),
    "tech.uncommon": ("uncommon", "Uncommon Rippertech learnt"),
    "tech.weapons": ("weapon", "Weapons developed"),
    "tech.techniques": ("technique", "Techniques developed"),
    "tech.topics": ("topic", "Topics researched"),
}


class Campaign(Protocol):
    """What the results ask of a lodge."""

    dollars_per_income: int
    holy_water_per_month: int

    def is_doomed(self, s: State) -> Any: ...
    def is_stuck(self, s: State) -> Any: ...
    def has_fallen(self, s: State) -> Any: ...
    def advances_until(self, edge: str) -> int | None: ...
    def standing(self, advances: int) -> Standing: ...


def lodge_measures(lodge: Campaign) -> dict[str, Measure]:
    measures = {
        "rank": Measure("Rank at the end", names=RANKS),
        "xp": Measure("XP at the end", unit="XP"),
        "threat": Measure("The Cabal's Threat Level at the end"),
        "treasury": Measure("Income in the treasury at the end", lambda s: s.purse + s.savings, unit="Income"),
        "advances": Measure("Advances in all"),
        "tech": Measure("Research projects finished", lambda s: s.projects),
        "treasures": Measure("Treasures found on Hearts"),
    }
    for rank in reversed(range(1, len(RANKS))):
        measures[RANKS[rank].lower()] = _reached(rank)
    measures |= {tally: _months_to(rank, tally) for rank, tally in enumerate(RANK_TALLIES, 1)}
    measures |= {
        "doomed": Measure("The lodge is doomed", lodge.is_doomed, warning=True),
        "stuck": Measure("The lodge ends with the XP for its next Rank, but Threat above 0", lodge.is_stuck),
        "stuck_months": Measure("Months in which the Threat gate allowed no XP", unit="months"),
        "overrun": Measure("The Cabal overruns the lodge", lodge.has_fallen),
    }
    measures |= {tally: Measure(words, unit="months") for tally, words in MONTH_TALLIES.items()}
    measures |= {name: _scaled(words, tally, 1) for name, (tally, words) in _PROJECT_MEASURES.items()}
    measures |= {
        "unpaid": Measure("Expenses and wages that the treasury could not cover", unit="Income"),
        "dollars": _scaled("Dollars that each PC drew from the lodge", "wages_paid", lodge.dollars_per_income),
        "holy_water": _scaled("Holy Water made in the Chapel", "chapel_months", lodge.holy_water_per_month),
    }
    return measures | {name: _permitted(lodge, edge) for name, edge in _PERMISSIONS.items()}


def _reached(rank: int) -> Measure:
    name = RANKS[rank]
    return Measure(f"The lodge reaches {name}", lambda s: s.rank >= rank, otherwise=f"The lodge falls short of {name}")


def _months_to(rank: int, tally: str) -> Measure:
    def read(s: State) -> Any:
        return np.where(s.rank >= rank, getattr(s, tally), NEVER)

    return Measure(f"Months until the lodge is {RANKS[rank]}", read, unit="months", censored=True)


def _scaled(words: str, tally: str, each: Any) -> Measure:
    return Measure(words, lambda s: getattr(s, tally) if np.all(each == 1) else getattr(s, tally) * np.int64(each))


def _permitted(lodge: Campaign, edge: str) -> Measure:
    def read(s: State) -> Any:
        needed = lodge.advances_until(edge)
        return False if needed is None else s.advances >= needed

    return Measure(f"With its {EDGES[edge].title} the lodge can {EDGES[edge].permits}", read)


def described(lodge: Campaign, s: State) -> str:
    """One trial's position; the start lists the whole sheet."""
    now = lodge.standing(s.advances)
    words = f"{RANKS[s.rank]}, {s.xp} XP, Threat {s.threat}, DOD {s.dod}, treasury {s.purse + s.savings}"
    if s.turns:
        return words
    edges = [EDGES[name].title + (f" x{count}" if count > 1 else "") for name, count in Counter(now.edges).items()]
    dice = f"Income d{now.income}, Research d{now.research}, Fighting d{now.fighting}"
    return "; ".join(filter(None, [words, dice, ", ".join(edges), ", ".join(map(str, now.hindrances))]))
