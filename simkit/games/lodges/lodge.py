"""The rules of a lodge's month."""

from collections.abc import Mapping
from typing import Any

from simkit.dice import chance
from simkit.dice.deck import Deck
from simkit.dice.savage import successes
from simkit.games.lodges.choices import (
    INCOME_USES,
    PROJECTS,
    RESEARCH_USES,
    REWARDS,
    Standing,
    asked,
    asked_to_buy,
    dealt,
    share_out,
)
from simkit.games.lodges.edges import Held
from simkit.games.lodges.hindrances import name_of
from simkit.games.lodges.names import ATTRIBUTES, DIE_SIZES, LEGENDARY, NOTHING, RANKS
from simkit.games.lodges.results import COUNTS, RANK_TALLIES, described, lodge_measures
from simkit.games.lodges.settings import BeforePlay, LodgeSettings
from simkit.games.lodges.trait import cooperative
from simkit.model import Measure, Roll, State, Words, compound


def added_up(roll: Roll, what: str, modifiers: Mapping[str, int]) -> int:
    for cause, amount in modifiers.items():
        roll.note("{:+} {} on {}", amount, cause, what, when=amount != 0)
    return sum(modifiers.values())


class Lodge(LodgeSettings):
    """A lodge of monster hunters earns, researches and fights the Cabal, month by month.

    Good months lower the Cabal's Threat and earn XP, which buys advances. A Rank needs 20 XP and Threat 0, and brings
    a fresh Threat and a higher Degree of Difficulty (DOD). From a mid-campaign start, months count from now.
    """

    turn_name = "month"

    def start(self) -> Mapping[str, Any]:
        sheet = ("rank", "xp", "threat", "dod", "treasury", *ATTRIBUTES, "advances")
        starred = [name for name, edge in self.edge_table.items() if edge.starred]
        start = {name: getattr(self, name) for name in sheet} | {
            "edges": Held("Edge", self.edge_table, self.edges),
            "hindrances": Held("Hindrance", self.hindrance_table, [name_of(it) for it in self.hindrances]),
            "bought_this_rank": Held("advance", (*ATTRIBUTES, *starred), self.bought_this_rank),
            "advances_earned": max(self.advances, self.advances_earned),
            "projects": dict.fromkeys(PROJECTS, 0),
        }
        start |= {"pcs_at_home": True, "earned": 0, "research_bonus": 0, "fighting_bonus": 0} | dict.fromkeys(COUNTS, 0)
        if self.advances >= self.advances_due:
            return start
        s = State(self.start_with_none_due | start)
        while s.advances < self.advances_due:
            self.advance(s, BeforePlay())
        return {name: getattr(s, name) for name in start}

    def turn(self, s: State, roll: Roll) -> None:
        s.add(**{tally: s.rank < rank for rank, tally in enumerate(RANK_TALLIES, 1)})
        self.see_who_is_home(s, roll)
        self.earn_income(s, roll)
        self.do_research(s, roll)
        fights = self.fight_the_cabal(s, roll)
        self.take_result(s, roll, fights)
        self.pay_expenses(s, roll)
        self.gain_rank(s, roll)
        self.take_advances(s, roll)

    def see_who_is_home(self, s: State, roll: Roll) -> None:
        """The PCs are at home or away together. At home they can help, and make Holy Water in a Chapel."""
        s.pcs_at_home = self.home_chance == 1 or roll("PCs at home", chance(self.home_chance))
        if s.pcs_at_home and "chapel" in s.edges:
            s.holy_water += self.holy_water_per_month

    def bonus(self, s: State, roll: Roll, phase: str) -> int:
        """What helping PCs, Edges and Hindrances add to the rolls of the income, research or fighting phase."""
        helped = 0
        if (helpers := getattr(self, f"{phase}_helpers")) and s.pcs_at_home:
            from_edges = self.edge_bonus(s.edges, self.help_kind(phase))
            helped = roll(
                f"{phase.capitalize()} help", cooperative(helpers, from_edges, self.reading(True), self.help_cap)
            )
        edges = sum(getattr(edge, phase) * s.edges.count(name) for name, edge in self.edge_table.items())
        hindered = sum(getattr(it, phase) * s.hindrances.count(name) for name, it in self.hindrance_table.items())
        return added_up(roll, phase.capitalize(), {"PC help": helped, "Edges": edges, "Hindrances": hindered})

    def help_kind(self, phase: str) -> str:
        return getattr(self, f"{phase}_help", "plain")

    def earn_income(self, s: State, roll: Roll) -> None:
        """Step 1. Roll the Income die: each success and raise is 1 Income, to be spent at once."""
        s.earned = roll("Income", successes(s.income, self.bonus(s, roll, "income"), self.reading(self.wild_die)))
        self.spend_income(s, roll, s.earned)

    def spend_income(self, s: State, roll: Roll, points: int) -> None:
        """Each point goes to the treasury, or buys +1 on this month's Research, or +1 on each of its fights."""
        if callable(self.income_to):
            plan = asked(self.income_to, "income_to", INCOME_USES, points, s)
        else:
            reserved = min(points, max(0, self.reserve - s.treasury))
            plan = dealt(points - reserved, self.income_to, {})
            plan["treasury"] = reserved + plan.get("treasury", 0)
        banked, funding = share_out(roll, "Income", points, plan, {"treasury": 1, "research": 1}).values()
        s.treasury += banked
        s.research_bonus += funding
        s.fighting_bonus += points - banked - funding

    def do_research(self, s: State, roll: Roll) -> None:
        """Step 2. Roll the Research die, with the Income given to it: each success and raise is 1 Research."""
        modifier = self.bonus(s, roll, "research") + added_up(roll, "Research", {"from Income": s.research_bonus})
        s.research_bonus = 0
        self.spend_research(s, roll, roll("Research", successes(s.research, modifier, self.reading(self.wild_die))))

    def spend_research(self, s: State, roll: Roll, points: int) -> None:
        """A project costs 1 point, or 2 for an uncommon Rippertech. Each point left is +1 on this month's fights."""
        costs = dict.fromkeys(PROJECTS, self.project_cost) | {"uncommon": self.uncommon_cost}
        if callable(self.research_to):
            plan = asked(self.research_to, "research_to", RESEARCH_USES, points, s)
        else:
            plan = dealt(points, self.research_to, costs)
        planned = {"projects": sum(plan.get(project, 0) for project in PROJECTS)}
        if set_aside := share_out(roll, "Research", points, planned, {"projects": 1})["projects"]:
            for project, finished in share_out(roll, "Research", set_aside, plan, costs).items():
                roll.note("finishes {} x {}", finished, PROJECTS[project], when=finished > 0)
                s.projects[project] += finished
                points -= finished * costs[project]
        s.fighting_bonus += points

    def is_broke(self, s: State) -> bool:
        """A lodge with 0 Income fights at a penalty."""
        return (s.treasury if self.broke == "treasury" else s.earned) <= 0

    def fight_the_cabal(self, s: State, roll: Roll) -> Any:
        """Step 3. Five fights, each with the points given to Fighting, less the DOD. Treasure goes to the treasury."""
        broke = self.broke_penalty if self.is_broke(s) else 0
        causes = {"from Income and Research": s.fighting_bonus, "DOD": -s.dod, "broke": -broke}
        modifier = self.bonus(s, roll, "fighting") + added_up(roll, "every fight", causes)
        s.fighting_bonus = 0
        die = self.five_fights(s.fighting, modifier, s.edges.count("armory") * self.armory_points)
        fights = roll.one_by_one(die) if self.has_many_hands else roll("rolls", die)
        s.treasures += fights.treasures
        s.treasury += fights.treasures * self.heart_income + fights.income
        return fights

    @compound("total", "treasures", "income", "xp", "threat")
    def five_fights(self, roll: Roll, die: int, modifier: int, armory: int) -> tuple[int, ...]:
        """Each fight draws a card from a fresh deck, whose suit has its effect, and gets its share of the Armory."""
        counts, effects = self.cards
        deck, hand, offsets = Deck(counts), [], []
        if self.armory_use == "after_cards":
            hand = [roll("card", deck) for _ in range(self.fights)]
            for card in hand:
                offsets.append(min(armory, max(0, -effects[card].modifier)))
                armory -= offsets[-1]
        total = treasures = income = xp = threat = 0
        for number in range(self.fights):
            card = hand[number] if hand else roll("card", deck)
            suit = effects[card]
            share = armory // self.fights + (number < armory % self.fights) + (offsets[number] if hand else 0)
            extra = added_up(roll, "this fight", {"Armory": share, "from the card": suit.modifier})
            earned = self.fight(roll, die, modifier + extra)
            total += earned
            if earned:
                roll.note("treasure!", when=suit.treasures > 0)
                treasures, income, xp = treasures + suit.treasures, income + suit.income, xp + suit.xp
            threat += suit.threat if earned else suit.failure_threat
        return total, treasures, income, xp, threat

    def fight(self, roll: Roll, die: int, modifier: int) -> int:
        """One fight: the success and raises of a Fighting roll."""
        return roll("Fighting", successes(die, modifier, self.reading(self.wild_die)))

    def take_result(self, s: State, roll: Roll, fights: Any) -> None:
        """Step 4. The month's result changes Threat, then any extra rewards are claimed, then it changes XP."""
        threat, xp, rewards = self.judge_month(s, roll, fights.total)
        s.threat = max(0, s.threat + threat + fights.threat)
        self.gain_xp(s, roll, xp + fights.xp + self.claim_rewards(s, roll, rewards))

    def judge_month(self, s: State, roll: Roll, total: int) -> tuple[int, int, int]:
        """The change of Threat, the change of XP and the extra rewards that so many successes and raises earn."""
        rewards = max(0, total - self.success_at) // self.reward_step
        if total < self.poor_at:
            month, threat, xp = "a disastrous month", self.disaster_threat, self.disaster_xp
            s.disasters += 1
        elif total < self.standstill_at:
            month, threat, xp = "a poor month", self.poor_threat, self.poor_xp
            s.poor_months += 1
        elif total < self.success_at:
            month, threat, xp = "a standstill", self.standstill_threat, self.standstill_xp
            s.standstills += 1
        else:
            month, threat, xp = "a triumph" if rewards else "a success", self.success_threat, self.success_xp
            s.add(successes=rewards == 0, triumphs=rewards > 0)
        roll.note("{} successes and raises in all: {}", total, month)
        return threat, xp, rewards

    def claim_rewards(self, s: State, roll: Roll, rewards: int) -> int:
        """Each extra reward is 1 Threat less, 1 Income or 1 XP. Returns the XP."""
        if callable(self.reward):
            plan = asked(self.reward, "reward", REWARDS, rewards, s)
        else:
            plan = {} if self.reward == "auto" else {self.reward: rewards}
        to_clear = (s.threat + self.reward_threat - 1) // self.reward_threat
        plan["threat"] = max(
            plan.get("threat", 0), min(to_clear, rewards - plan.get("xp", 0) - plan.get("treasury", 0))
        )
        cuts, loot = share_out(roll, "rewards", rewards, plan, {"threat": 1, "treasury": 1}).values()
        roll.note("{} extra rewards, {} of them as XP", rewards, rewards - cuts - loot, when=rewards > 0)
        s.threat = max(0, s.threat - cuts * self.reward_threat)
        s.treasury += loot * self.reward_income
        return (rewards - cuts - loot) * self.reward_xp

    def gain_xp(self, s: State, roll: Roll, xp: int) -> None:
        """A lodge with the XP for its next Rank earns no more until Threat is 0. Losses still apply, down to 0."""
        if self.is_stuck(s):
            roll.note("earns no XP: the next Rank waits for Threat 0", when=xp > 0)
            s.stuck_months += 1
            xp = min(xp, 0)
        s.xp = max(0, s.xp + xp)

    def pay_expenses(self, s: State, roll: Roll) -> None:
        """Step 5. Expenses and then the PCs' wages are paid, as far as the treasury goes."""
        self.pay(s, roll, self.expenses, "expenses")
        s.dollars += self.pay(s, roll, self.wages, "wages") * self.dollars_per_income

    def pay(self, s: State, roll: Roll, bill: int, what: str) -> int:
        """Pay what the treasury can of a bill, and return that much. The rest counts as unpaid."""
        if not bill:
            return 0
        paid = min(bill, max(0, s.treasury))
        roll.note("pays {} of {} Income in {}", paid, bill, what)
        s.treasury -= paid
        s.unpaid += bill - paid
        return paid

    def has_xp_for_rank(self, s: State) -> bool:
        """Each Rank up to Legendary takes 20 XP more."""
        return s.rank < LEGENDARY and s.xp >= (s.rank + 1) * self.xp_per_rank

    def gain_rank(self, s: State, roll: Roll) -> None:
        """Step 6. With the XP for it and Threat 0, the lodge gains a Rank: Threat returns to 5 and the DOD rises."""
        if self.has_xp_for_rank(s) and s.threat <= 0:
            s.rank += 1
            s.threat = self.threat_reset
            s.dod += self.dod_step
            roll.note("the lodge is now {}: Threat returns to {}, DOD is {}", RANKS[s.rank], s.threat, s.dod)

    def take_advances(self, s: State, roll: Roll) -> None:
        """Step 7. Advances count the highest XP ever reached, so lost XP takes back none, taken or waiting."""
        s.advances_earned = max(s.advances_earned, self.advances_for(s.xp))
        while s.advances < min(s.advances_earned, self.most_advances(s.rank)):
            self.advance(s, roll)

    def advance(self, s: State, roll: Roll) -> None:
        """Take one advance. It counts against the Rank in which its XP falls."""
        if self.rank_of_advance(s.advances + 1) > self.rank_of_advance(s.advances):
            s.bought_this_rank.clear()
        choice = self.choose_advance(s, roll)
        s.advances += 1
        for name in self.build_order:
            if name == choice:
                self.buy(s, roll, name)

    def choose_advance(self, s: State, roll: Roll) -> str:
        """The players pick what the next advance buys: by default, the first legal entry of the build."""
        legal = (name for name in self.build_order if name == NOTHING or self.may_buy(s, name))
        if not callable(self.build):
            return roll.choose("advance", legal)
        options, rank = tuple(name for name in legal if name != NOTHING), self.rank_of_advance(s.advances + 1)
        hindrances = tuple(hindrance for hindrance in self.hindrances if name_of(hindrance) in s.hindrances)
        now = Standing(s.advances, s.income, s.research, s.fighting, s.edges, hindrances, rank, options)
        wanted = asked_to_buy(self.build, now)
        return roll.choose("advance", [wanted, *(name for name in (*options, NOTHING) if name != wanted)])

    def may_buy(self, s: State, name: str) -> bool:
        """An attribute once per Rank (at Legendary, every other advance), up to d12. A starred Edge once per Rank."""
        rank = self.rank_of_advance(s.advances + 1)
        if name in ATTRIBUTES:
            if rank == LEGENDARY:
                return getattr(s, name) < DIE_SIZES[-1] and (s.advances - self.most_advances(LEGENDARY - 1)) % 2 == 0
            return getattr(s, name) < DIE_SIZES[-1] and not any(it in s.bought_this_rank for it in ATTRIBUTES)
        if name in self.hindrance_table:
            entry, is_open = self.hindrance_table[name], name in s.hindrances
        elif (entry := self.edge_table[name]).starred:
            is_open = s.edges.count(name) <= rank and name not in s.bought_this_rank
        else:
            is_open = name not in s.edges
        return is_open and rank >= entry.rank and all(needed in s.edges for needed in entry.needs)

    def buy(self, s: State, roll: Roll, name: str) -> None:
        """An advance raises an attribute by a die size, gains an Edge, or loses a Hindrance."""
        if name in ATTRIBUTES:
            setattr(s, name, getattr(s, name) + 2)
            s.bought_this_rank.append(name)
            roll.note("advance {} buys {} d{}", s.advances, name.capitalize(), getattr(s, name))
        elif name in self.edge_table:
            s.edges.append(name)
            if self.edge_table[name].starred:
                s.bought_this_rank.append(name)
            roll.note("advance {} buys {}", s.advances, self.edge_table[name].title)
        elif name in self.hindrance_table:
            s.hindrances.remove(name)
            roll.note("advance {} buys freedom from {}", s.advances, self.hindrance_table[name].title)
        else:
            roll.note("advance {} buys nothing", s.advances)

    def is_stuck(self, s: State) -> bool:
        return self.has_xp_for_rank(s) and s.threat > 0

    def is_doomed(self, s: State) -> bool:
        return (s.rank < LEGENDARY and s.threat >= self.doomed_at) or self.has_fallen(s)

    def has_fallen(self, s: State) -> bool:
        return self.overrun_at is not None and s.threat >= self.overrun_at

    def done(self, s: State) -> bool:
        return self.has_fallen(s)

    def turn_limit(self) -> int:
        return self.months

    def measures(self) -> Mapping[str, Measure]:
        return lodge_measures(self.is_doomed, self.is_stuck, self.has_fallen)

    def describe(self, s: State) -> str:
        return described(s, self.edge_table | self.hindrance_table)

    def field_words(self) -> Mapping[str, Words]:
        counts = dict.fromkeys(("xp", "threat", "treasury", "advances", "projects"), Words(allowed=range(10**6)))
        return {"rank": Words(values=RANKS)} | counts | dict.fromkeys(ATTRIBUTES, Words(allowed=DIE_SIZES))
