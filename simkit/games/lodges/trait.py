"""One Trait roll, and the dice settings that a lodge shares with it."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add
from typing import Any, Literal

from simkit.dice import Die, family
from simkit.dice.savage import Reading, successes, trait
from simkit.games.lodges.edges import EDGES, Kind, check_owned, name_list
from simkit.games.lodges.names import LEGENDARY, die_size
from simkit.model import Measure, Model, Parameter, Roll, State, param, ruling
from simkit.model.parameters import Origin

DieSize = Literal[4, 6, 8, 10, 12]


def die_param(name: str, words: str, origin: Origin, label: str) -> Any:
    return param(6, words, origin=origin, label=label, parse=lambda value: die_size(value, name))


def _bonus(default: int, words: str) -> Any:
    return param(default, words, 0, 20, usual=(0, default + 2), origin="text")


@family
def cooperative(dice: tuple[int, ...], modifier: int, reading: Reading, most: int) -> Die:
    """+1 for each helper's success and raise, up to `most`."""
    name = " and ".join(f"d{die}" for die in dice) + (f", {modifier:+} from Edges" if modifier else "")
    each = [successes(die, modifier, reading).map(lambda earned: min(earned, most)) for die in dice]
    return reduce(add, each).map(lambda total: min(total, most)).named(name)


class TraitDice(Model):
    """Settings that hold for every Trait roll of a model."""

    edges: tuple[str, ...] = param(
        (),
        "The lodge's Edges; a starred one is listed once for each time taken",
        origin="text",
        parse=lambda names: name_list(names, "edges"),
    )
    alchemists_lab_bonus: int = _bonus(2, "Each Alchemist's Lab adds this to arcane research")
    church_bonus: int = _bonus(2, "Each Church adds this to Spirit rolls")
    fame_bonus: int = _bonus(2, "Fame adds this to Charisma among Rippers")
    library_bonus: int = _bonus(2, "Each Library adds this to research of any kind")
    specialized_library_bonus: int = _bonus(4, "A Specialized Library adds this to Knowledge rolls in its field")
    medical_center_bonus: int = _bonus(2, "A Medical Center adds this to Healing and to natural healing")
    reliquary_bonus: int = _bonus(2, "A Reliquary adds this to research on holy items")
    wild_die: bool = ruling(
        "Whether the roll has a Wild Die; a helping PC always has one",
        {True: "an acing d6 is rolled too, and the higher total counts", False: "the Trait die is rolled alone"},
    )
    double_ones: Literal["nothing", "fail"] = ruling(
        "What a 1 on both the Trait die and the Wild Die does",
        {"nothing": "it is a total of 1, plus modifiers", "fail": "the roll fails whatever the modifiers"},
    )
    wild_die_size: DieSize = die_param("wild_die_size", "Sides of the Wild Die", "base", "Wild Die")
    target_number: int = param(4, "The total that a roll needs to succeed", 1, 20, usual=(3, 6), origin="text")
    raise_step: int = param(4, "Each this many points over the target is a raise", 3, 20, usual=(3, 6), origin="base")

    def edge_bonus(self, edges: Sequence[str], kind: str) -> int:
        """What the lodge's Edges add to a person's roll of this kind."""
        helping = [name for name, edge in EDGES.items() if kind in edge.helps]
        return sum(edges.count(name) * getattr(self, f"{name}_bonus") for name in helping)

    def reading(self, wild_die: bool) -> Reading:
        return Reading(self.wild_die_size * wild_die, self.target_number, self.raise_step, self.double_ones == "fail")

    def parameters(self) -> dict[str, Parameter]:
        declared = super().parameters()
        return {name: declared[name] for name in self.positional} | declared


class Trait(TraitDice):
    """One Savage Worlds roll: a die that aces, beside an acing Wild Die, with a success at 4 and a raise each 4 on.

    Give a `kind` of roll and a lodge's `edges` to see what its facilities do for a Ripper.
    """

    turn_name = "roll"
    positional = ("die", "modifier", "wild_die", "kind", "edges")

    die: DieSize = die_param("die", "Sides of the Trait die", "base", "Trait die")
    modifier: int = param(0, "Added to the total", -100, 100, usual=(-6, 6), origin="base")
    kind: Kind = param("plain", "What the roll is for, which decides the Edges that help it", origin="text")

    def check(self) -> None:
        check_owned(EDGES, self.edges, LEGENDARY)

    def start(self) -> Mapping[str, Any]:
        return {"total": 0, "successes": 0}

    def turn(self, s: State, roll: Roll) -> None:
        reading, bonus = self.reading(self.wild_die), self.edge_bonus(self.edges, self.kind)
        if bonus:
            roll.note("Edges add {}", bonus)
        rolled = roll("trait", trait(self.die, reading.wild_die))
        s.total = rolled + self.modifier + bonus
        if s.total >= reading.target and not (rolled == 1 and reading.wild_die and reading.double_ones_fail):
            s.successes = 1 + (s.total - reading.target) // reading.raise_step

    def measures(self) -> Mapping[str, Measure]:
        return {
            "successes": Measure("Successes and raises", unit="successes"),
            "succeeded": Measure("The roll succeeds", lambda s: s.successes > 0, otherwise="The roll fails"),
            "raised": Measure("The roll gets a raise", lambda s: s.successes > 1),
            "total": Measure("The total, with modifiers"),
        }
