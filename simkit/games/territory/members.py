"""One member of a Cadre."""

from dataclasses import dataclass, replace

from simkit.errors import InputError, unknown
from simkit.model import Parameter

ROLLED = ("attribute", "skill")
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
    """One character. The numbers after `skill` count toward Clout.

    `traits` lists a whole sheet's attributes and skills, as in ("skill", "Politics", 2). `attribute` and `skill` are
    then None until those to roll are named.
    """

    name: str
    attribute: int | None
    skill: int | None
    social_merits: int = 0
    mental_merits: int = 0
    disciplines: int = 0
    renown: int = 0
    arcana: int = 0
    contracts: int = 0
    rites: int = 0
    coins: int = 0
    other_clout: int = 0
    traits: tuple[tuple[str, str, int], ...] = ()

    def __post_init__(self) -> None:
        for trait in (*ROLLED, *CLOUT_SOURCES, "coins"):
            if getattr(self, trait) is None and self._choices(trait):
                continue
            dots = Parameter(0, "", 0, MOST_DOTS).declared(f"{self.name}'s {trait}", int)
            object.__setattr__(self, trait, dots.checked(getattr(self, trait)))

    @property
    def clout(self) -> int:
        return sum(getattr(self, source) for source in CLOUT_SOURCES)

    @property
    def pool(self) -> int:
        if self.attribute is None or self.skill is None:
            raise InputError(self.what_to_name())
        return self.attribute + self.skill

    def what_to_name(self, prefix: str = "") -> str:
        """A request for the traits to roll, or nothing if they are known. `prefix` starts the parameters' names."""
        missing = {kind: list(self._choices(kind)) for kind in ROLLED if getattr(self, kind) is None}
        example = " ".join(f"{prefix}{kind}={names[0]}" for kind, names in missing.items())
        listed = "; ".join(f"{kind}s {', '.join(names)}" for kind, names in missing.items())
        return f"Say what the members roll, as in {example}. The roster has the {listed}." if missing else ""

    def rolling(self, attribute: str | None, skill: str | None) -> Member:
        return replace(self, attribute=self._dots("attribute", attribute), skill=self._dots("skill", skill))

    def _choices(self, kind: str) -> dict[str, int]:
        return {name: dots for of, name, dots in self.traits if of == kind}

    def _dots(self, kind: str, named: str | None) -> int | None:
        if named is None:
            return getattr(self, kind)
        for name, dots in self._choices(kind).items():
            if name.casefold() == " ".join(named.replace("_", " ").casefold().split()):
                return dots
        raise unknown(kind, named, self._choices(kind), "among the roster's columns")
