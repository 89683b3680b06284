"""The three phases of a month: Income, Research and Fighting."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from operator import add
from typing import Any, Literal

import numpy as np

from simkit.dice import Die, family
from simkit.dice.savage import Reading, successes
from simkit.games.lodges.advances import Advancement, Standing
from simkit.games.lodges.choices import INCOME_USES, PROJECTS, RESEARCH_USES, Policy, asked, dealt, use_or_split
from simkit.games.lodges.fighting import FightRules, fight_one_by_one, fight_the_month, note_modifiers
from simkit.games.lodges.names import die_size, listed
from simkit.model import Array, Measure, Phase, Roll, State, Tally, param, ruling, subgame

DISASTER, POOR, STANDSTILL, SUCCESS, TRIUMPH = range(5)
"""A month's result. A triumph is a success with an extra reward, and each step past it is one reward more."""
RESULTS = ("a disastrous month", "a poor month", "a standstill", "a success", "a triumph")
MOST_TREASURY = 1_000_000


def _helpers_param(phase: str) -> Any:
    name = f"{phase}_helpers"
    words = f"The dice of the PCs who help with {phase.capitalize()}, such as [8,6]"
    return param((), words, origin="text", parse=lambda dice: tuple(die_size(die, name) for die in listed(dice, name)))


def _text_param(default: int, words: str, low: int, high: int, usual: tuple[int, int]) -> Any:
    return param(default, words, low, high, usual=usual, origin="text")


@family
def _help(dice: tuple[int, ...], modifier: int, reading: Reading, most: int) -> Die:
    """A cooperative roll: +1 for each helper's success and raise, up to `most`."""
    each = [successes(die, modifier, reading).map(lambda earned: np.minimum(earned, most)) for die in dice]
    name = " and ".join(f"d{die}" for die in dice) + (f", {modifier:+} from Edges" if modifier else "")
    return reduce(add, each).map(lambda total: np.minimum(total, most)).named(name)


class MonthRules(Advancement):
    """The rolls of a month. They read `advances`, `dod`, `purse` and `home`, and pass on the `SCRATCH` fields."""

    reserve: int = param(1, "Income is banked until the treasury holds this much", 0, MOST_TREASURY, usual=(0, 5))
    income_to: Literal["fighting", "research", "treasury"] | Policy = param(
        "fighting",
        "Where Income goes once the reserve is met; the uses in a list take turns",
        parse=use_or_split("income_to", INCOME_USES),
    )
    research_to: Literal["fighting", "tech", "uncommon", "weapon", "technique", "topic"] | Policy = param(
        "fighting",
        "Where Research goes (tech is common Rippertech); the uses in a list take turns",
        parse=use_or_split("research_to", RESEARCH_USES),
    )
    project_cost: int = _text_param(1, "Research for a common Rippertech, weapon, technique or topic", 1, 20, (1, 3))
    uncommon_cost: int = _text_param(2, "Research for an uncommon Rippertech", 1, 20, (1, 4))

    income_helpers: tuple[int, ...] = _helpers_param("income")
    research_helpers: tuple[int, ...] = _helpers_param("research")
    fighting_helpers: tuple[int, ...] = _helpers_param("fighting")
    income_help: Literal["plain", "charisma"] = param(
        "plain", "The kind of roll that helps with Income; charisma is Persuasion among Rippers, where Fame counts"
    )
    research_help: Literal["research", "specialty", "arcane", "holy", "charisma", "plain"] = param(
        "research", "The kind of roll that helps with Research, which decides the Edges that count"
    )
    help_cap: int = param(4, "The most that PCs can add to one phase", 0, 20, usual=(2, 6), origin="base")

    fights: int = _text_param(5, "Fights in a month, each with a card and a roll", 1, 8, (4, 6))
    jokers: int = param(2, "Jokers in the deck", 0, 8, usual=(0, 2), origin="base")
    club_penalty: int = _text_param(2, "Taken off a fight whose card is a Club", 0, 20, (0, 4))
    broke_penalty: int = _text_param(2, "Taken off every fight when the lodge is broke", 0, 20, (0, 4))
    armory_points: int = _text_param(3, "Each Armory gives this many points to spread over the fights", 0, 20, (0, 6))
    poor_at: int = _text_param(2, "The least total that escapes a disastrous month", 0, 200, (1, 4))
    standstill_at: int = _text_param(5, "The least total for a standstill", 0, 200, (3, 6))
    success_at: int = _text_param(6, "The least total for a success", 0, 200, (5, 9))
    reward_step: int = _text_param(4, "Each this many points over a success earn an extra reward", 1, 200, (2, 6))

    broke: Literal["treasury", "roll"] = ruling(
        "When a lodge has 0 Income, and fights at a penalty",
        {"treasury": "its treasury is empty when the fighting starts", "roll": "this month's Income roll gave nothing"},
    )
    armory_use: Literal["even", "after_cards"] = ruling(
        "When the Armory points are spread",
        {"even": "evenly, before the cards", "after_cards": "Clubs are offset first, and the rest spread evenly"},
    )
    joker_bonus: int = ruling(
        "What a Joker adds to its fight", {0: "nothing: it is a blank", 2: "+2, as in combat"}, 0, 20
    )

    def earn(self, s: State, roll: Roll) -> None:
        """The Income phase. Only this month's Income can buy a bonus."""
        earned = self._attribute_roll("income", s, roll, {"PC help": self._helped("income", s, roll)})
        if callable(self.income_to):
            shares = asked(self.income_to, "income_to", INCOME_USES, earned, s)
        else:
            reserved = np.minimum(earned, (self.reserve - s.purse).clip(0, self.reserve))
            shares = dealt(earned - reserved, self.income_to, {})
            shares["treasury"] = reserved + shares.get("treasury", 0)
        banked, s.funding = shares.get("treasury", 0), shares.get("research", 0)
        s.bonus = earned - banked - s.funding
        _note_shares(roll, "Income", {"the treasury": banked, "Research": s.funding, "Fighting": s.bonus})
        self.bank(s, banked)
        s.is_broke = (s.purse if self.broke == "treasury" else earned) == 0

    def study(self, s: State, roll: Roll) -> None:
        """The Research phase. Nothing carries over, so points that finish no project go to the fight."""
        causes = {"from Income": s.funding, "PC help": self._helped("research", s, roll)}
        earned = self._attribute_roll("research", s, roll, causes)
        costs = dict.fromkeys(PROJECTS, self.project_cost) | {"uncommon": self.uncommon_cost}
        if callable(self.research_to):
            shares = asked(self.research_to, "research_to", RESEARCH_USES, earned, s)
        else:
            shares = dealt(earned, self.research_to, costs)
        for project in (use for use in shares if use in PROJECTS):
            finished = shares[project] // costs[project]
            roll.note("finishes {} x {}", finished, PROJECTS[project], when=roll.watched and finished > 0)
            s.add(**{project: finished}, projects=finished)
            earned = earned - finished * costs[project]
        _note_shares(roll, "Research", {"Fighting": earned})
        s.bonus, s.funding = s.bonus + earned, 0

    def fight_rolls(self, s: State, roll: Roll) -> tuple[Array, Array]:
        """The Fighting phase: the month's result, and its treasures."""
        causes = {
            "from Income and Research": s.bonus,
            "PC help": self._helped("fighting", s, roll),
            "DOD": -s.dod,
            "broke": -self.broke_penalty * s.is_broke.astype(s.dod.dtype),
            "Hindrances": self.looked_up(s, lambda now: now.hindered("fighting")),
        }
        note_modifiers(roll, "every fight", causes)
        die = self.looked_up(s, lambda now: now.fighting)
        armory = self.looked_up(s, lambda now: now.edges.count("armory") * self.armory_points)
        fight = fight_one_by_one if self._fights_one_by_one() else fight_the_month
        total, treasures = fight(roll, die, reduce(add, causes.values()), armory, self._fight_rules())
        s.bonus, s.is_broke, s.home = 0, False, True
        result = np.maximum(total - self.success_at, 0) // self.reward_step
        for least in (self.poor_at, self.standstill_at, self.success_at):
            result += total >= least
        if roll.watched:
            roll.note("{} successes and raises in all: {}", total, RESULTS[min(result[0], TRIUMPH)])
        return result, treasures

    def bank(self, s: State, amount: Any) -> None:
        s.purse += amount

    def looked_up(self, s: State, read: Callable[[Standing], int]) -> Any:
        """A number from each trial's standing: a plain one when no advance changes it."""
        column = [read(standing) for standing in self.ladder]
        if len(set(column)) == 1:
            return column[0]
        return np.array(column, s.advances.dtype).take(s.advances - self.advances, mode="clip")

    def _fight_rules(self) -> FightRules:
        reading, clubs_first = self.reading(self.wild_die), self.armory_use == "after_cards"
        return FightRules(reading, self.fights, self.jokers, self.club_penalty, self.joker_bonus, clubs_first)

    def _fights_one_by_one(self) -> bool:
        return False

    def _attribute_roll(self, phase: str, s: State, roll: Roll, causes: dict[str, Any]) -> Array:
        causes = causes | {"Hindrances": self.looked_up(s, lambda now: now.hindered(phase))}
        note_modifiers(roll, phase.capitalize(), causes)
        die = self.looked_up(s, lambda now: getattr(now, phase))
        return roll(phase.capitalize(), successes(die, sum(causes.values()), self.reading(self.wild_die)))

    def help_kind(self, phase: str) -> str:
        return getattr(self, f"{phase}_help", "plain")

    def _helped(self, phase: str, s: State, roll: Roll) -> Any:
        if not (helpers := getattr(self, f"{phase}_helpers")):
            return 0
        bonus = self.looked_up(s, lambda now: self.edge_bonus(now.edges, self.help_kind(phase)))
        return roll(f"{phase.capitalize()} help", _help(helpers, bonus, self.reading(True), self.help_cap), when=s.home)


SCRATCH = {"funding": 0, "bonus": 0, "is_broke": False}
"""What one phase hands to the next: Income given to Research, points given to Fighting, and an empty purse."""


def _note_shares(roll: Roll, points: str, shares: dict[str, Any]) -> None:
    for use, share in shares.items() if roll.watched else ():
        roll.note("{} {} to {}", share, points, use, when=share > 0)


class Month(MonthRules):
    """One month's rolls as a game of their own, for a lodge whose points all end up in the reserve or the fight."""

    _opening: dict[str, Any]

    def start(self) -> Mapping[str, Any]:
        return {**self._opening, **SCRATCH, "result": Tally(), "treasures": Tally()}

    def phases(self) -> Sequence[Phase]:
        return self.earn, self.study, self.fight

    def fight(self, s: State, roll: Roll) -> None:
        result, treasures = self.fight_rolls(s, roll)
        s.add(result=result, treasures=treasures)

    def describe(self, s: State) -> str:
        return ""

    def measures(self) -> Mapping[str, Measure]:
        return {name: Measure(name) for name in ("result", "treasures", "purse")}

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash  # asked for every die of every month


@subgame("result", "treasures", "purse")
def whole_month(month: Month, advances: Any, dod: Any, purse: Any, home: Any) -> Month:
    opening = {"advances": advances, "dod": dod, "purse": purse, "home": home}
    return month.with_rows(_opening=opening, ladder=month.ladder)


def month_of(rules: MonthRules) -> Month:
    """The same `Month` for all lodges that roll alike, so that they share its dice."""
    return _month(tuple((name, getattr(rules, name)) for name in Month._declared))


@lru_cache(maxsize=256)
def _month(settings: tuple[tuple[str, Any], ...]) -> Month:
    return Month().with_checked(dict(settings))
