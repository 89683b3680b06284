"""Several Cadres contend for a city's territories, month by month. These rules are ours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal

from simkit.dice import chance
from simkit.games.territory.city_map import BUNDLED, NOBODY, CityMap
from simkit.games.territory.prospects import Prospect, prospects
from simkit.games.territory.settings import ContestSettings
from simkit.games.territory.takeover import Takeover, takeover_for
from simkit.model import NEVER, Measure, Parameter, Roll, State, Words, param
from simkit.model.names import Listing

_TABLES = ("cadres.", "territories.")
_HAIR = 1e-9  # exact chances that are equal can differ in their last digits


class City(ContestSettings):
    """Who holds a city after some months of claims and takeovers. The rule is ours.

    Each month the Cadres act once each, in random order. A Cadre knows its exact chance at every territory that it
    does not hold, and goes for the best prospect that it has the nerve for.
    """

    turn_name = "month"
    positional = ("city", "months")
    takeover_rules: ClassVar[type[Takeover]] = Takeover

    city: CityMap = param(
        CityMap.load("saltmere"), f"A TOML city, or one of: {', '.join(BUNDLED)}", parse=CityMap.load, is_file=True
    )
    months: int = param(12, "Months to follow the city", 0, 240, usual=(1, 36), unit="months")
    nerve: float = param(0.25, "The lowest chance that a Cadre will try", 0, 1)
    aim: Literal["value", "odds"] = param("value", "Whether a Cadre seeks the highest chance times LV, or chance")
    cadres: dict[str, Any] = param({}, "Changes to the city's Cadres, such as cadres.Rooks.clout=10")
    territories: dict[str, Any] = param({}, "Changes to its territories, such as territories.Docks.lv=15")

    def start(self) -> Mapping[str, Any]:
        places = self.world.territories
        return {
            "holder": {place.name: place.holder for place in places},
            "months_held": {place.name: place.months_held for place in places},
            "changes": {place.name: 0 for place in places},
            "takeovers": 0,
            "month": 0,
            "frozen_at": NEVER,
        }

    def turn(self, s: State, roll: Roll) -> None:
        s.month += 1
        moved = [self.act(s, roll, cadre) for cadre in self.order(s, roll)]
        self.add_month(s, roll)
        s.frozen_at = NEVER if any(moved) else s.month if s.frozen_at == NEVER else s.frozen_at

    def order(self, s: State, roll: Roll) -> list[str]:
        """The Cadres act once each, in random order."""
        waiting, order = [1 for _ in self.cadre_names], []
        for _ in self.cadre_names:
            drawn = roll.among("order", waiting)
            waiting[drawn] = 0
            order.append(self.cadre_names[drawn])
        return order

    def act(self, s: State, roll: Roll, cadre: str) -> bool:
        """A Cadre goes for its best prospect, ties at random, or stays home if it has none. Tells whether it went."""
        names = list(self.lv)
        chances = [self.chance(s, cadre, name) * (s.holder[name] != cadre) for name in names]
        worths = [self.worth(s, cadre, name, odds) for name, odds in zip(names, chances, strict=True)]
        best = max(worths)
        if best <= 0:
            roll.note("{}: stays home", cadre)
            return False
        target = roll.among("target", [int(worth >= best * (1 - _HAIR)) for worth in worths])
        if self.attempt(s, roll, cadre, names[target], chances[target]):
            for place, name in enumerate(names):
                if place == target:
                    self.take(s, roll, cadre, name)
        return True

    def chance(self, s: State, cadre: str, territory: str) -> float:
        """The exact chance of a Claim if nobody holds it, or else of a Takeover against the holder's bank."""
        attacker, holder = self._numbers[cadre], self._numbers[s.holder[territory]]
        return self._prospects[territory].chance(attacker, holder, s.months_held[territory])

    def worth(self, s: State, cadre: str, territory: str, chance: float) -> float:
        """A chance under the Cadre's nerve is worth nothing. Any other is weighed by the LV."""
        if chance < self.nerve - _HAIR:
            return 0.0
        return chance * self.lv[territory] if self.aim == "value" else chance

    def attempt(self, s: State, roll: Roll, cadre: str, territory: str, odds: float) -> bool:
        """The whole Claim or Takeover is played within the month, with full Clout and Coins on both sides."""
        roll.note("{}: goes for {}, held by {}", cadre, territory, s.holder[territory])
        return roll("attempt", chance(odds))

    def take(self, s: State, roll: Roll, cadre: str, territory: str) -> None:
        """A territory that changes hands has been held for no months."""
        roll.note("{}: now holds {}", cadre, territory)
        s.takeovers += s.holder[territory] != NOBODY
        s.changes[territory] += 1
        s.holder[territory], s.months_held[territory] = cadre, 0

    def add_month(self, s: State, roll: Roll) -> None:
        """Every held territory adds a month."""
        for territory in self.lv:
            s.months_held[territory] += s.holder[territory] != NOBODY

    def turn_limit(self) -> int:
        return self.months

    def lv_held(self, s: State, cadre: str) -> int:
        return sum(lv * (s.holder[territory] == cadre) for territory, lv in self.lv.items())

    def largest_share(self, s: State) -> float:
        return max(self.lv_held(s, cadre) for cadre in self.cadre_names) / sum(self.lv.values())

    def measures(self) -> Mapping[str, Measure]:
        frozen = "The map has frozen: in the last month every Cadre stays home"
        found = {
            "runaway": Measure(
                "One Cadre ends with over half of the city's LV",
                lambda s: self.largest_share(s) > 0.5,
                otherwise="No Cadre ends with over half of the city's LV",
            ),
            "largest_share": Measure("The leading Cadre's share of the city's LV", self.largest_share),
            "changes": Measure("Changes of hands, claims included", lambda s: sum(s.changes.values()), "changes"),
            "takeovers": Measure("Territories taken from another Cadre", unit="takeovers"),
            "frozen": Measure(frozen, lambda s: s.frozen_at != NEVER, otherwise="Some Cadre is still on the move"),
            "frozen_at": Measure("The month from which every Cadre stays home", unit="months", censored=True),
        }

        def of_cadre(name: str) -> dict[str, Measure]:
            return {
                "territories": Measure(
                    f"Territories held by {name}", lambda s: sum(s.holder[place] == name for place in self.lv)
                ),
                "lv": Measure(f"LV held by {name}", lambda s: self.lv_held(s, name), "LV"),
            }

        def of_territory(name: str) -> dict[str, Measure]:
            return {
                "holder": Measure(
                    f"Who holds {name}", lambda s: self._numbers[s.holder[name]], names=self.holders, ordered=False
                ),
                "changes": Measure(f"Changes of hands of {name}", lambda s: s.changes[name], "changes"),
            }

        for names, kinds, of in (
            (self.cadre_names, ("territories", "lv"), of_cadre),
            (self.lv, ("holder", "changes"), of_territory),
        ):
            found |= {f"{kind}.{name}": of(name)[kind] for kind in kinds for name in names}
        return found

    def remarks(self) -> Sequence[str]:
        said = ["How Cadres choose their targets is our rule, not the text's."]
        if self._rules.defended and self._rules.bank == "literal" and self._rules.victories_per_month:
            said.append("A territory is safe for good once its holder's bank is full. Try bank=capped or bank=buffer.")
        return said

    def describe(self, s: State) -> str:
        held = {holder: [name for name in self.lv if s.holder[name] == holder] for holder in self.holders}
        return "; ".join(f"{holder}: {', '.join(names)}" for holder, names in held.items() if names)

    def field_words(self) -> Mapping[str, Words]:
        return {"holder": Words(allowed=self.holders), "months_held": Words(allowed=range(10**4))}

    @cached_property
    def world(self) -> CityMap:
        return self.city.changed(
            {
                f"{table}.{key}": value
                for table in ("cadres", "territories")
                for key, value in getattr(self, table).items()
            }
        )

    @cached_property
    def lv(self) -> dict[str, int]:
        return {place.name: place.lv for place in self.world.territories}

    @cached_property
    def cadre_names(self) -> tuple[str, ...]:
        return tuple(cadre.name for cadre in self.world.cadres)

    @cached_property
    def holders(self) -> tuple[str, ...]:
        return *self.cadre_names, NOBODY

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {holder: number for number, holder in enumerate(self.holders)}

    @cached_property
    def _rules(self) -> Takeover:
        return takeover_for(self, self.takeover_rules)

    @cached_property
    def _prospects(self) -> dict[str, Prospect]:
        return prospects(self._rules, self.world, self.months)

    def check(self) -> None:
        _ = self.world

    def parameters(self) -> dict[str, Parameter]:
        given = {self.city.slot(path) for path in self.given() if path.startswith(_TABLES)}
        found: dict[bool, dict[str, Parameter]] = {True: {}, False: {}}
        for path, slot in self.city.slots.items():
            parameter = replace(slot.parameter, default=self.city.value(slot))
            if slot.key == "holder":
                parameter = replace(parameter, kind="choice", choices=self.holders)
            found[slot in given or slot.key in ("pool", "clout", "coins", "lv")][path] = parameter
        return Listing(super().parameters() | found[True], found[False])

    def setting(self, name: str) -> Any:
        is_dotted = name.startswith(_TABLES)
        return self.world.value(self.world.slot(name)) if is_dotted else super().setting(name)
