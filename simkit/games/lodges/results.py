"""What is counted and reported about a lodge."""

from collections.abc import Callable, Mapping

from simkit.games.lodges.edges import EDGES, Edge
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


COUNTS = (*MONTH_TALLIES, *RANK_TALLIES, "stuck_months", "treasures", "unpaid", "dollars", "holy_water")
"""The state fields that only keep count."""

type Question = Callable[[State], bool]


def lodge_measures(is_doomed: Question, is_stuck: Question, has_fallen: Question) -> dict[str, Measure]:
    measures = {
        "rank": Measure("Rank at the end", names=RANKS),
        "xp": Measure("XP at the end", unit="XP"),
        "threat": Measure("The Cabal's Threat Level at the end"),
        "treasury": Measure("Income in the treasury at the end", unit="Income"),
        "advances": Measure("Advances in all"),
        "tech": Measure("Research projects finished", lambda s: sum(s.projects.values())),
        "treasures": Measure("Treasures found on Hearts"),
    }
    for rank in reversed(range(1, len(RANKS))):
        measures[RANKS[rank].lower()] = _reached(rank)
    measures |= {tally: _months_to(rank, tally) for rank, tally in enumerate(RANK_TALLIES, 1)}
    measures |= {
        "doomed": Measure("The lodge is doomed", is_doomed, warning=True),
        "stuck": Measure("The lodge ends with the XP for its next Rank, but Threat above 0", is_stuck),
        "stuck_months": Measure("Months in which the Threat gate allowed no XP", unit="months"),
        "overrun": Measure("The Cabal overruns the lodge", has_fallen),
    }
    measures |= {tally: Measure(words, unit="months") for tally, words in MONTH_TALLIES.items()}
    measures |= {name: _finished(*project) for name, project in _PROJECT_MEASURES.items()}
    measures |= {
        "unpaid": Measure("Expenses and wages that the treasury could not cover", unit="Income"),
        "dollars": Measure("Dollars that each PC drew from the lodge"),
        "holy_water": Measure("Holy Water made in the Chapel"),
    }
    return measures | {name: _permitted(edge) for name, edge in _PERMISSIONS.items()}


def _reached(rank: int) -> Measure:
    name = RANKS[rank]
    return Measure(f"The lodge reaches {name}", lambda s: s.rank >= rank, otherwise=f"The lodge falls short of {name}")


def _months_to(rank: int, tally: str) -> Measure:
    def read(s: State) -> float:
        return getattr(s, tally) if s.rank >= rank else NEVER

    return Measure(f"Months until the lodge is {RANKS[rank]}", read, unit="months", censored=True)


def _finished(project: str, words: str) -> Measure:
    return Measure(words, lambda s: s.projects[project])


def _permitted(edge: str) -> Measure:
    return Measure(f"With its {EDGES[edge].title} the lodge can {EDGES[edge].permits}", lambda s: edge in s.edges)


def described(s: State, table: Mapping[str, Edge]) -> str:
    """One trial's position; the start lists the whole sheet."""
    words = f"{RANKS[s.rank]}, {s.xp} XP, Threat {s.threat}, DOD {s.dod}, treasury {s.treasury}"
    if s.turns:
        return words
    dice = f"Income d{s.income}, Research d{s.research}, Fighting d{s.fighting}"
    held = [
        ", ".join(table[name].title + (f" x{count}" if count > 1 else "") for name, count in of.counts.items() if count)
        for of in (s.edges, s.hindrances)
    ]
    return "; ".join(filter(None, [words, dice, *held]))
