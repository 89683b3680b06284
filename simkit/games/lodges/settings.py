"""Every number, ruling and table of a lodge. Its rules are in lodge.py."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from math import comb
from typing import Any, Literal

from simkit.errors import InputError
from simkit.games.lodges import tables
from simkit.games.lodges.choices import (
    INCOME_USES,
    RESEARCH_USES,
    STYLES,
    BuildPolicy,
    Policy,
    build_starting,
    use_or_split,
)
from simkit.games.lodges.edges import Edge, check_owned, check_prerequisites, name_list
from simkit.games.lodges.hindrances import ANY_HINDRANCE, Hindrance, hindrance_list
from simkit.games.lodges.names import ATTRIBUTES, LEGENDARY, NOTHING, RANKS, die_size, listed, one_of, rank_number
from simkit.games.lodges.sheet import Sheet
from simkit.games.lodges.trait import DieSize, TraitDice, die_param
from simkit.model import Parameter, Roll, param, ruling

_MOST_HANDS = 3600
MOST_MONTHS, MOST_XP, MOST_TREASURY = 12_000, 10_000, 1_000_000
_NO_LIMIT = 10**9


def _threat_param(words: str, label: str) -> Any:
    return param(5, words, 0, 1000, usual=(0, 15), origin="text", label=label)


def _xp_param(default: int, words: str, usual: tuple[int, int], label: str) -> Any:
    return param(default, words, 1, 1000, usual=usual, origin="text", unit="XP", label=label)


def _helpers_param(phase: str) -> Any:
    name = f"{phase}_helpers"
    words = f"The dice of the PCs who help with {phase.capitalize()}, such as [8,6]"
    return param((), words, origin="text", parse=lambda dice: tuple(die_size(die, name) for die in listed(dice, name)))


def _text_param(default: int, words: str, low: int, high: int, usual: tuple[int, int]) -> Any:
    return param(default, words, low, high, usual=usual, origin="text")


def _change(default: int, what: str, month: str) -> Any:
    words = f"Change of {what} after {month}"
    return param(default, words, -20, 20, usual=(default - 1, default + 1), origin="text")


class BeforePlay(Roll):
    """Advances still to spend at the start are bought with no dice."""

    def result(self, label: str, die: Any) -> Any:
        raise InputError(
            f"An advance rolls {label!r}, so it cannot be spent before the first month. "
            "Leave out advances, and give the lodge's dice and Edges as they stand."
        )


class LodgeSettings(TraitDice):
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
    holy_water_per_month: int = _text_param(
        1, "Holy Water made in a Chapel in a month with the PCs at home", 0, 20, (0, 3)
    )
    doomed_at: int = param(
        20, "A lodge that ends below Legendary with this much Threat is doomed", 1, 10_000, usual=(10, 30)
    )

    income: DieSize = die_param("income", "Sides of the Income die", "ours", "Income die")
    research: DieSize = die_param("research", "Sides of the Research die", "ours", "Research die")
    fighting: DieSize = die_param("fighting", "Sides of the Fighting die", "ours", "Fighting die")
    hindrances: tuple[Hindrance | str, ...] = param(
        (), 'Hindrances, each like "Debts: income -1"', parse=hindrance_list
    )
    build: tuple[str, ...] | BuildPolicy = param(
        build_starting(),
        "Each advance buys the first legal entry: an attribute, an Edge, or a Hindrance to lose",
        parse=partial(name_list, what="build"),
    )
    advances: int = param(
        0, "Advances already spent on this sheet; by default all that its XP earned", 0, MOST_XP, usual=(0, 0)
    )
    bought_this_rank: tuple[str, ...] = param(
        (),
        "Attributes and starred Edges already bought at the present Rank",
        parse=partial(name_list, what="bought_this_rank"),
    )
    xp_per_advance: int = _xp_param(5, "XP between advances", (3, 10), "XP per advance")
    xp_per_rank: int = _xp_param(20, "XP between Ranks", (10, 40), "XP per Rank")
    legendary_xp_per_advance: int = param(
        10, "XP between advances once Legendary", 1, 1000, usual=(5, 20), origin="base", unit="XP"
    )

    edge_rules: dict[str, Any] = param({}, "Edges of your own, as in edge_rules.night_watch.fighting=1")
    hindrance_rules: dict[str, Any] = param({}, "Hindrances of your own, as in hindrance_rules.debts.income=-1")
    suits: dict[str, Any] = param({}, "What the Cabal's cards do, as in suits.spades.modifier=-1")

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

    disaster_threat: int = _change(2, "Threat", "a disastrous month")
    disaster_xp: int = _change(-2, "XP", "a disastrous month")
    poor_threat: int = _change(1, "Threat", "a poor month")
    poor_xp: int = _change(0, "XP", "a poor month")
    standstill_threat: int = _change(0, "Threat", "a standstill")
    standstill_xp: int = _change(1, "XP", "a standstill")
    success_threat: int = _change(-1, "Threat", "a success")
    success_xp: int = _change(2, "XP", "a success")
    reward_threat: int = param(1, "Threat removed by an extra reward", 1, 20, usual=(1, 3), origin="text")
    reward_xp: int = _text_param(1, "XP from an extra reward", 0, 20, (0, 3))
    reward_income: int = _text_param(1, "Income from an extra reward", 0, 20, (0, 3))
    reward: Literal["auto", "threat", "xp", "treasury"] | Policy = param(
        "auto", "What extra rewards are taken as; auto is Threat while it is above 0, then XP"
    )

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
        lodge = self.unchecked(**self.settings() | ranks | written | self._given)
        style = STYLES[now["style"]]
        build = tuple(dict.fromkeys((*style.get("build", build_starting()), *lodge.edge_table)))
        return style | ranks | {"advances": lodge.advances_due, "build": build} | written

    def check(self) -> None:
        check_owned(self.edge_table, self.edges, self.rank)
        buyable = self.edge_table | self.hindrance_table
        build = () if callable(self.build) else self.build
        for where, names in (("build", build), ("bought_this_rank", self.bought_this_rank)):
            for name in names:
                one_of(name, [*ATTRIBUTES, *buyable, ANY_HINDRANCE], "attribute, Edge or Hindrance", f"in {where}")
        check_prerequisites(buyable, build, (*build, *self.edges), "build or edges")
        _ = self.cards  # reading the table checks it
        if not self.poor_at <= self.standstill_at <= self.success_at:
            raise InputError(
                f"The result bands are out of order: poor_at={self.poor_at}, standstill_at={self.standstill_at}, "
                f"success_at={self.success_at}. Make each at least the one before."
            )
        if self.advances > self.most_advances(self.rank):
            raise InputError(
                f"A {RANKS[self.rank]} lodge cannot have {self.advances} advances: those wait for a higher Rank. "
                "Raise rank, or lower advances."
            )

    def parameters(self) -> dict[str, Parameter]:
        rows: dict[str, Any] = {
            "edge_rules": self.edge_table,
            "hindrance_rules": self.hindrance_table,
            "suits": self.suit_table,
        }
        return super().parameters() | tables.parameters(rows, self.given())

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

    def advances_for(self, xp: int) -> int:
        """One advance for each 5 XP, and for each 10 past the Legendary line."""
        early = min(xp, LEGENDARY * self.xp_per_rank)
        return early // self.xp_per_advance + (xp - early) // self.legendary_xp_per_advance

    def most_advances(self, rank: int) -> int:
        """An advance at or past a Rank's line waits until that Rank is gained."""
        return self.advances_for((rank + 1) * self.xp_per_rank - 1) if rank < LEGENDARY else _NO_LIMIT

    def rank_of_advance(self, number: int) -> int:
        return min(LEGENDARY, number * self.xp_per_advance // self.xp_per_rank)

    @property
    def advances_earned(self) -> int:
        # A lodge once had the XP for its Rank, whatever it has lost since.
        return self.advances_for(max(self.xp, self.highest_xp, self.rank * self.xp_per_rank))

    @property
    def advances_due(self) -> int:
        return min(self.advances_earned, self.most_advances(self.rank))

    @cached_property
    def start_with_none_due(self) -> dict[str, Any]:
        """Gives a house rule its own fields, while advances are spent before the first month."""
        return dict(self.unchecked(advances=self.advances_due).start())

    @cached_property
    def edge_table(self) -> dict[str, Edge]:
        return tables.edges(self._written_in("edge_rules"))

    @cached_property
    def hindrance_table(self) -> dict[str, Edge]:
        return tables.hindrances(self._written_in("hindrance_rules"), self.hindrances, self.edge_table)

    @cached_property
    def suit_table(self) -> dict[str, tables.Suit]:
        return tables.suits(self._written_in("suits"), self.club_penalty, self.joker_bonus)

    @cached_property
    def cards(self) -> tuple[dict[str, int], dict[str, tables.Suit]]:
        return tables.cards(self.suit_table, self.jokers)

    @cached_property
    def has_many_hands(self) -> bool:
        """Whether a month's fights can go too many ways to be worked out beforehand."""
        counts, effects = self.cards
        kinds = [effects[card] for card, count in counts.items() if count]
        in_order = self.armory_use == "after_cards"
        hands = len(kinds) ** self.fights if in_order else comb(self.fights + len(kinds) - 1, self.fights)
        extras = {it for suit in kinds for it in ("income", "xp", "threat", "failure_threat") if getattr(suit, it)}
        modifiers = min(self.months, 12)  # a longer campaign meets more of them, and each is worked out anew
        return hands * 3 ** len(extras) * 4 / self.raise_step * modifiers > _MOST_HANDS

    @cached_property
    def build_order(self) -> tuple[str, ...]:
        """All that an advance can buy: the build's entries, then nothing, then what the build leaves out."""
        build = () if callable(self.build) else self.build
        wanted = [name for entry in build for name in (self.hindrance_table if entry == ANY_HINDRANCE else [entry])]
        return tuple(dict.fromkeys((*wanted, NOTHING, *ATTRIBUTES, *self.edge_table, *self.hindrance_table)))

    def _written_in(self, table: str) -> list[Mapping[str, Any]]:
        """The sheet's table, then what was given beside it."""
        return [self.sheet.values.get(table, {}) if self.sheet else {}, getattr(self, table)]
