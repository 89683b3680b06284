"""A Cadre: its members, and the pool, Clout and Coins that they add up to."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from simkit.errors import InputError, unknown
from simkit.games.territory.members import ROLLED, Member
from simkit.games.territory.roster import read_members
from simkit.model import Model, param


@dataclass(frozen=True, repr=False)
class Cadre:
    """A pack, coterie, motley or cabal. `Cadre.read(path)` reads one from a roster CSV."""

    members: tuple[Member, ...]
    source: str = field(default="", compare=False)
    rolls: tuple[str | None, str | None] = field(default=(None, None), compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "members", tuple(self.members))
        if not self.members or not all(isinstance(member, Member) for member in self.members):
            raise InputError("A Cadre needs a list of at least one sk.Member. To read a roster, use Cadre.read(path).")

    @classmethod
    def read(cls, path: str | PathLike[str] | Cadre, attribute: str | None = None, skill: str | None = None) -> Cadre:
        """For a roster of whole character sheets, `attribute` and `skill` name the columns to roll."""
        if isinstance(path, Cadre):
            return path.rolling(attribute, skill)
        if not isinstance(path, str | PathLike):
            raise InputError(f"A roster is the path of a CSV file, or a Cadre, not {path!r}.")
        return cls(read_members(path), str(path)).rolling(attribute, skill)

    def rolling(self, attribute: str | None = None, skill: str | None = None) -> Cadre:
        """The same Cadre, rolling these traits of its sheets."""
        if attribute is None and skill is None:
            return self
        members = tuple(member.rolling(attribute, skill) for member in self.members)
        return Cadre(members, self.source, (attribute or self.rolls[0], skill or self.rolls[1]))

    @property
    def pool(self) -> int:
        """The mean of attribute plus skill, rounded up once."""
        return -(-sum(member.pool for member in self.members) // len(self.members))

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
        if self.source and any(self.rolls):
            return f"Cadre.read{(self.source, *self.rolls)!r}"
        return repr(self.source) if self.source else f"Cadre({list(self.members)!r})"


def roster_param(whose: str) -> Any:
    words = f"A CSV of {whose} members, which gives pool, Clout and Coins unless those are set"
    return param(None, words, origin="text", parse=Cadre.read, is_file=True)


def rolled_param(whose: str, kind: str) -> Any:
    return param(None, f"The {kind} to roll, where {whose} roster has a column for each", origin="text")


def from_roster(model: Model, prefix: str = "") -> dict[str, int]:
    """The pool, Clout and Coins that the model's roster gives, where the user has not set them."""
    cadre, values = model.setting(f"{prefix}roster"), {}
    rolled = {prefix + kind: model.setting(prefix + kind) for kind in ROLLED}
    if not cadre:
        if named := [name for name, trait in rolled.items() if trait is not None]:
            raise InputError(f"{named[0]} names a column of a roster. Give {prefix}roster too, or set {prefix}pool.")
        return {}
    cadre = cadre.rolling(*rolled.values())
    if f"{prefix}pool" not in model.given() and (request := cadre.members[0].what_to_name(prefix)):
        raise InputError(f"{cadre}: {request}")
    for total in ("pool", "clout", "coins"):
        if (name := prefix + total) not in model.given():
            try:
                values[name] = model.parameters()[name].checked(getattr(cadre, total))
            except InputError as error:
                raise InputError(f"From the roster {cadre}: {error} Correct the roster, or set {name}.") from None
    return values
