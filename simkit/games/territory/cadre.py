"""A Cadre: its members, and the pool, Clout and Coins that they add up to."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from simkit.errors import InputError, unknown
from simkit.model import Model, Parameter, param

CLOUT_SOURCES = (
    "social_merits",
    "mental_merits",
    "disciplines",
    "renown",
    "arcana",
    "contracts",
    "rites",
    "other_clout",
)
MOST_DOTS = 1000


@dataclass(frozen=True)
class Member:
    """One character. Everything after `skill` counts toward Clout."""

    name: str
    attribute: int
    skill: int
    social_merits: int = 0
    mental_merits: int = 0
    disciplines: int = 0
    renown: int = 0
    arcana: int = 0
    contracts: int = 0
    rites: int = 0
    coins: int = 0
    other_clout: int = 0

    def __post_init__(self) -> None:
        for trait in ("attribute", "skill", *CLOUT_SOURCES, "coins"):
            dots = Parameter(0, "", 0, MOST_DOTS).declared(f"{self.name}'s {trait}", int)
            object.__setattr__(self, trait, dots.checked(getattr(self, trait)))

    @property
    def clout(self) -> int:
        return sum(getattr(self, source) for source in CLOUT_SOURCES)


@dataclass(frozen=True, repr=False)
class Cadre:
    """A pack, coterie, motley or cabal. `Cadre.read(path)` reads one from a roster CSV."""

    members: tuple[Member, ...]
    source: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", tuple(self.members))
        if not self.members or not all(isinstance(member, Member) for member in self.members):
            raise InputError("A Cadre needs a list of at least one sk.Member. To read a roster, use Cadre.read(path).")

    @classmethod
    def read(cls, path: str | PathLike[str] | Cadre) -> Cadre:
        from simkit.games.territory.roster import read_members

        if isinstance(path, Cadre):
            return path
        if not isinstance(path, str | PathLike):
            raise InputError(f"A roster is the path of a CSV file, or a Cadre, not {path!r}.")
        return cls(read_members(path), str(path))

    @property
    def pool(self) -> int:
        """The mean of attribute plus skill, rounded up once."""
        return -(-sum(member.attribute + member.skill for member in self.members) // len(self.members))

    @property
    def clout(self) -> int:
        """Clout dice. Coins are counted apart."""
        return sum(member.clout for member in self.members)

    @property
    def coins(self) -> int:
        return sum(member.coins for member in self.members)

    def without(self, name: str) -> Cadre:
        names = [member.name for member in self.members]
        if name not in names:
            raise unknown("member", name, names)
        index = names.index(name)
        return Cadre(self.members[:index] + self.members[index + 1 :])

    def __str__(self) -> str:
        return self.source or ", ".join(member.name for member in self.members)

    def __repr__(self) -> str:
        return repr(self.source) if self.source else f"Cadre({list(self.members)!r})"


def roster_param(whose: str) -> Any:
    words = f"A CSV of {whose} members, which gives pool, Clout and Coins unless those are set"
    return param(None, words, origin="text", parse=Cadre.read, is_file=True)


def from_roster(model: Model, prefix: str = "") -> dict[str, int]:
    """The pool, Clout and Coins that the model's roster gives, where the user has not set them."""
    cadre, values = model.setting(f"{prefix}roster"), {}
    for total in ("pool", "clout", "coins") if cadre else ():
        if (name := prefix + total) not in model.given():
            try:
                values[name] = model.parameters()[name].checked(getattr(cadre, total))
            except InputError as error:
                raise InputError(f"From the roster {cadre}: {error} Correct the roster, or set {name}.") from None
    return values
