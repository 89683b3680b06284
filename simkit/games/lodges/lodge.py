"""A lodge's campaign: month after month of rolls, results, Ranks and advances."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from simkit.dice import chance
from simkit.dice.savage import trait
from simkit.errors import InputError
from simkit.games.lodges.advances import MOST_XP
from simkit.games.lodges.choices import STYLES
from simkit.games.lodges.edges import check_owned
from simkit.games.lodges.fighting import ROLLS
from simkit.games.lodges.hindrances import MOST_MODIFIER
from simkit.games.lodges.month import MOST_TREASURY, SCRATCH, Month, month_of, whole_month
from simkit.games.lodges.names import DIE_SIZES, LEGENDARY, RANKS, rank_number
from simkit.games.lodges.outcomes import BANDS, Outcomes, ones, worth_param
from simkit.games.lodges.results import AMOUNTS, MONTH_COUNTS, RANK_TALLIES, described, lodge_measures
from simkit.games.lodges.sheet import Sheet
from simkit.model import Array, Effort, Measure, Phase, Roll, State, Tally, param, ruling
from simkit.model.bundled import PhasedGame

MOST_MONTHS = 12_000
_MOST_TABULATED_WAYS = 5
_MOST_FIGHT_WORK, _MONTHS_TO_MEET_MOST = 64, 8
_AROUND_THE_ROLLS = {"start", "turn", "done", "turn_limit", "measures", "check", "derived"}
_QUICK_TO_SOLVE, _TOO_LONG_TO_SOLVE = 3, 240


def _threat_param(words: str, label: str) -> Any:
    return param(5, words, 0, 1000, usual=(0, 15), origin="text", label=label)


class Lodge(Outcomes, PhasedGame):
    """A lodge of monster hunters earns, researches and fights the Cabal, month by month.

    Good months lower the Cabal's Threat and earn XP, which buys advances. A Rank needs 20 XP and Threat 0, and brings
    a fresh Threat and a higher Degree of Difficulty (DOD). From a mid-campaign start, months count from now.
    """

    turn_name = "month"
    positional = (
        *("months", "income", "research", "fighting", "threat", "dod", "dod_step", "threat_reset", "treasury", "xp"),
        *("rank", "style", "sheet"),
    )

    months: int = param(60, "Months played", 0, MOST_MONTHS, usual=(12, 120), unit="months")
    threat: int = _threat_param("The Cabal's Threat Level at the start", "starting Threat")
    dod: int = param(
        0, "DOD at the start; by default a step for each Rank held", -20, 100, usual=(0, 8), origin="text", label="DOD"
    )
    dod_step: int = param(2, "DOD gained with each Rank", 0, 20, usual=(0, 4), origin="text", label="DOD step")
    threat_reset: int = _threat_param("Threat after a new Rank", "Threat after a new Rank")
    treasury: int = param(0, "Income in the treasury at the start", 0, MOST_TREASURY, usual=(0, 5))
    xp: int = param(0, "XP at the start; by default the least for its Rank", 0, MOST_XP, usual=(0, 19), label="XP")
    highest_xp: int = param(
        0, "The highest XP so far, if above today's; advances count it", 0, MOST_XP, usual=(0, 0), label="highest XP"
    )
    rank: int = param(0, "Rank at the start: 0 Novice to 4 Legendary", 0, LEGENDARY, parse=rank_number, label="Rank")
    style: Literal["fighters", "researchers", "hoarders", "balanced"] = param(
        "fighters", "A preset for reserve, income_to, research_to, reward and build; any of them can still be set"
    )
    sheet: Sheet | None = param(
        None, "A TOML file of parameters, for a lodge in mid-campaign", parse=Sheet.read, is_file=True
    )
    home_chance: float = param(1.0, "The chance that the PCs are in the lodge's city for a month", 0, 1)
    expenses: int = param(0, "Income spent each month on trips and the like", 0, 100, usual=(0, 3), origin="text")
    wages: int = param(0, "Income that the PCs pay themselves each month", 0, 100, usual=(0, 2), origin="text")
    dollars_per_income: int = param(200, "What each PC gets for 1 Income", 0, 10**6, usual=(100, 400), origin="text")
    heart_income: int = param(
        1, "Income from a treasure; 0 if treasures are relics", 0, 20, usual=(0, 2), origin="text"
    )
    holy_water_per_month: int = worth_param("Holy Water made in a Chapel in a month with the PCs at home")
    doomed_at: int = param(
        20, "A lodge that ends below Legendary with this much Threat is doomed", 1, 10_000, usual=(10, 30)
    )

    overrun_at: int | None = ruling(
        "Whether a lodge can be defeated",
        {None: "never: the text has no defeat", 10: "it falls at Threat 10", 15: "it falls at Threat 15"},
        1,
        10_000,
    )

    def derived(self) -> Mapping[str, Any]:
        written = self.sheet.checked(self._declared) if self.sheet else {}
        now = self.settings() | written | self._given
        ranks = {"xp": now["rank"] * now["xp_per_rank"], "dod": now["rank"] * now["dod_step"]}
        settled = self.with_rows(**self.settings() | ranks | written | self._given)
        return STYLES[now["style"]] | ranks | {"advances": settled._advances_so_far()} | written

    def check(self) -> None:
        check_owned(self.edges, self.rank)
        self.check_build()
        if not self.poor_at <= self.standstill_at <= self.success_at:
            raise InputError(
                f"The result bands are out of order: poor_at={self.poor_at}, standstill_at={self.standstill_at}, "
                f"success_at={self.success_at}. Make each at least the one before."
            )
        if self.rank < LEGENDARY and self.rank_of_advance(self.advances) > self.rank:
            raise InputError(
                f"A {RANKS[self.rank]} lodge cannot have {self.advances} advances: those wait for a higher Rank. "
                "Raise rank, or lower advances."
            )

    def start(self) -> Mapping[str, Any]:
        purse = np.minimum(self.treasury, self._purse_size or MOST_TREASURY)
        fields = {"rank": self.rank, "xp": self.xp, "threat": self.threat, "dod": self.dod, "purse": purse}
        fields |= {"advances": np.maximum(self.advances, self._advances_so_far())}
        fields |= {"advances_due": np.maximum(self.advances, self.advances_for(self._highest_xp_so_far()))}
        fields |= {} if self._month else SCRATCH | {"home": True}
        no_months = Tally(np.zeros((), np.min_scalar_type(-self.months - 1)))
        tallies = dict.fromkeys(MONTH_COUNTS, no_months) | dict.fromkeys(AMOUNTS, Tally())
        return fields | tallies | {"savings": Tally(self.treasury - purse)}

    def _steps(self) -> Sequence[Phase]:
        return (self.fight,) if self._month else (self.begin, self.earn, self.study, self.fight)

    def begin(self, s: State, roll: Roll) -> None:
        s.home = self._pcs_at_home(s, roll)

    def fight(self, s: State, roll: Roll) -> None:
        """The Fighting phase and all that follows from it. Where it can, one die stands for all three phases."""
        result, treasures = self._month_as_one_die(s, roll) if self._month else self.fight_rolls(s, roll)
        line = self._next_line(s.rank)
        self._take_treasure(s, treasures, self.apply_result(s, roll, result, line))
        self._pay(s, roll)
        self._gain_rank(s, roll, line)
        self._take_advances(s, roll)

    def _month_as_one_die(self, s: State, roll: Roll) -> tuple[Array, Array]:
        advances, full = s.advances.clip(0, self.ladder[-1].advances), self._least_purse
        purse = full if s.purse.min() >= full else s.purse.clip(0, full)
        rolled = roll(ROLLS, whole_month(self._month, advances, s.dod, purse, self._pcs_at_home(s, roll)))
        if purse is not full:
            self.bank(s, rolled.purse - purse)
        return rolled.result, rolled.treasures

    def _pcs_at_home(self, s: State, roll: Roll) -> Any:
        home = True if self.home_chance == 1 else roll("PCs at home", chance(self.home_chance))
        if (chapel := self.advances_until("chapel")) is not None:
            s.add(chapel_months=ones(s.advances >= chapel if home is True else home & (s.advances >= chapel)))
        return home

    def _take_treasure(self, s: State, treasures: Array, loot: Array | None) -> None:
        s.add(treasures=treasures)
        self.bank(s, treasures * self.heart_income)
        if loot is not None:
            self.bank(s, loot * self.reward_income)

    def _pay(self, s: State, roll: Roll) -> None:
        """Expenses, then the PCs' wages, as far as the treasury goes."""
        for name, bill in (("expenses", self.expenses), ("wages", self.wages)):
            if bill:
                paid = s.purse.clip(0, bill)
                roll.note("pays {} of {} Income in {}", paid, bill, name)
                s.purse -= paid
                s.add(unpaid=bill - paid, wages_paid=paid * (name == "wages"))

    def _gain_rank(self, s: State, roll: Roll, line: Array) -> None:
        s.add(**{tally: ones(s.rank < rank) for rank, tally in enumerate(RANK_TALLIES, 1)})
        promoted = ((s.xp >= line) & (s.threat == 0)).astype(s.rank.dtype)
        s.rank += promoted
        s.threat += promoted * self.threat_reset
        s.dod += promoted * self.dod_step
        if roll.watched and promoted[0]:
            roll.note("the lodge is now {}: Threat returns to {}, DOD is {}", RANKS[s.rank[0]], s.threat, s.dod)

    def _take_advances(self, s: State, roll: Roll) -> None:
        """Advances count the highest XP ever reached, so lost XP takes back none, taken or waiting."""
        s.advances_due = np.maximum(s.advances_due, self.advances_for(s.xp))
        advances = np.maximum(s.advances, np.minimum(s.advances_due, self._most_advances(s.rank)))
        for number in range(s.advances[0] + 1, advances[0] + 1) if roll.watched else ():
            roll.note("advance {} buys {}", number, self.standing(number).bought or "nothing: the build is spent")
        s.advances = advances

    def _most_advances(self, rank: Array) -> Array:
        """An advance at or past a Rank's line waits until that Rank is gained."""
        return self.advances_for(self._next_line(rank) - 1)

    def _highest_xp_so_far(self) -> Array:
        """A lodge once had the XP for its Rank, whatever it has lost since."""
        return np.asarray(np.maximum(np.maximum(self.xp, self.highest_xp), self.rank * self.xp_per_rank))

    def _advances_so_far(self) -> Array:
        return np.minimum(self.advances_for(self._highest_xp_so_far()), self._most_advances(np.asarray(self.rank)))

    def _next_line(self, rank: Array) -> Array:
        """The XP for the next Rank. A Legendary lodge's is out of reach."""
        out_of_reach = (rank // LEGENDARY) * np.iinfo(rank.dtype).max
        return np.maximum((rank + 1) * self.xp_per_rank, out_of_reach)

    def is_stuck(self, s: State) -> Array:
        return (s.xp >= self._next_line(s.rank)) & (s.threat > 0)

    def is_doomed(self, s: State) -> Array:
        return (s.rank < LEGENDARY) & (s.threat >= self.doomed_at) | self.has_fallen(s)

    def has_fallen(self, s: State) -> Any:
        return self.overrun_at is not None and s.threat >= self.overrun_at

    def advances_until(self, edge: str) -> int | None:
        """The advances in all with which the lodge has this Edge, if its build ever gets it."""
        return next((standing.advances for standing in self.ladder if edge in standing.edges), None)

    def bank(self, s: State, amount: Any) -> None:
        """The treasury is the `purse`, which rules read, and the `savings` beyond it, which `solve` need not follow."""
        if not self._purse_size:
            s.purse += amount
        elif s.purse.min() < self._purse_size:
            total = s.purse + amount
            s.purse = total.clip(0, self._purse_size)
            s.add(savings=total - s.purse)
        else:
            s.add(savings=amount)

    @property
    def _least_purse(self) -> int:
        """Above this much, more Income changes no roll."""
        return max(self.reserve, 1)

    @cached_property
    def _purse_size(self) -> int | None:
        all_is_read = self.expenses or self.wages or any(map(callable, (self.income_to, self.research_to, self.reward)))
        return None if all_is_read or self._replaced_rules() - {"measures"} else self._least_purse

    @cached_property
    def _month(self) -> Month | None:
        """The month as one die, unless savings, projects or help would make such dice too costly."""
        uses = (self.income_to,) if isinstance(self.income_to, str) else self.income_to
        all_to_fight = self.research_to == "fighting" and not callable(uses) and "treasury" not in uses
        as_written = self._replaced_rules() <= _AROUND_THE_ROLLS
        ways = self._least_purse * (1 + self.help_cap if self.fighting_helpers else 1)
        small = ways <= _MOST_TABULATED_WAYS and not self._fights_one_by_one()
        return month_of(self) if all_to_fight and as_written and small else None

    def _fights_one_by_one(self) -> bool:
        """Whether it costs too much to work out beforehand each kind of month that the campaign will meet."""
        return min(self.months, _MONTHS_TO_MEET_MOST) * self._fight_rules().work() > _MOST_FIGHT_WORK

    def done(self, s: State) -> Any:
        return self.has_fallen(s)

    def turn_limit(self) -> int:
        return self.months

    def largest(self) -> int:
        best_roll = int(trait(DIE_SIZES[-1], DIE_SIZES[-1]).values[-1]) + self.help_cap + MOST_MODIFIER
        income = best_roll // self.raise_step + 1
        research = (best_roll + income) // self.raise_step + 1
        modifier = income + research + len(RANKS) * self.armory_points + self.joker_bonus - min(self.dod, 0)
        total = self.fights * ((best_roll + modifier) // self.raise_step + 1)
        rewards = total // self.reward_step * max(self.reward_threat, self.reward_xp, self.reward_income)
        bands = max(abs(getattr(self, f"{band}_{what}")) for band in BANDS for what in ("threat", "xp"))
        monthly = max(rewards + bands, rewards + income + self.fights * self.heart_income, research)
        threats = (self.threat, self.threat_reset, self.doomed_at, self.overrun_at or 0)
        fixed = (self.xp, self.highest_xp, self.treasury, self.reserve, *threats)
        room = best_roll + modifier + total + len(RANKS) * self.xp_per_rank + self.ladder[-1].advances + 1000
        return max(fixed) + self.months * max(monthly, self.expenses + self.wages) + room

    def solve_effort(self) -> Effort:
        if self.months >= _TOO_LONG_TO_SOLVE or self._fights_one_by_one():
            return "never"
        return "try" if self.months <= _QUICK_TO_SOLVE else "slow"

    def measures(self) -> Mapping[str, Measure]:
        return lodge_measures(self)

    def remarks(self) -> Sequence[str]:
        remarks = []
        if self.advances and (self.income, self.research, self.fighting, self.edges) == (6, 6, 6, ()):
            remarks.append(
                f"The {self.advances} advances so far count as spent, though the dice and Edges are a new lodge's. "
                "Set advances=0 to have the build spend them."
            )
        if self.rank < LEGENDARY and self.xp >= self.xp_per_rank * (self.rank + 1) + self.xp_per_advance:
            remarks.append(f"The lodge starts {RANKS[self.rank]} with {self.xp} XP. Set rank if it has gained more.")
        if self.overrun_at is not None and self.threat >= self.overrun_at:
            remarks.append(f"At Threat {self.threat} the lodge is overrun before it rolls.")
        return remarks

    def describe(self, s: State) -> str:
        return described(self, s)
