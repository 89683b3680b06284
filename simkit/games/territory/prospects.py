"""Every exact chance that a City's Cadres may need to weigh."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from simkit.engine.chances import exact_chances
from simkit.errors import InputError
from simkit.games.territory.city_map import CityMap, Contender, Holding
from simkit.games.territory.plans import Mix
from simkit.games.territory.takeover import Takeover
from simkit.model.parameters import LARGEST

MOST_CONTESTS = 50_000


@dataclass(frozen=True, eq=False)
class Prospect:
    """The chances at one territory, up to `longest` months held. If it `is_settled`, more months change nothing."""

    name: str
    chances: tuple[float, ...]
    cadres: int
    longest: int
    is_settled: bool

    def chance(self, attacker: int, holder: int, months_held: int) -> float:
        """Cadres count in the city's order, and nobody comes last."""
        if not self.is_settled and months_held > self.longest:
            raise InputError(
                f"The odds for {self.name} are worked out up to {self.longest} months held, not {months_held}. "
                "Raise `months`, or its months_held in the city."
            )
        return self.chances[(min(months_held, self.longest) * self.cadres + attacker) * (self.cadres + 1) + holder]


def prospects(rules: Takeover, city: CityMap, months: int) -> dict[str, Prospect]:
    as_written = type(rules) is Takeover and not any(map(_is_function, rules.plans))
    terms: dict[Hashable, dict[str, Any]] = {}

    def stakes(**values: Any) -> Hashable:
        """The text's rules make the same contest of many LVs and months. A designer's may not."""
        key: Hashable = tuple(values.items())
        if as_written and "months_held" in values:
            contest = rules.unchecked(**values)
            key = contest.victories_needed, contest.attacker_needs, min(contest.banked, contest.victories_needed)
        terms.setdefault(key, values)
        return key

    def contests(place: Holding) -> list[Any]:
        claim = stakes(lv=place.lv, defended=False)
        return [
            None if one is other else (takeover, one.purse, other.purse) if other else (claim, one.purse, ())
            for held in range(place.months_held + months + 1)
            for takeover in [stakes(lv=place.lv, months_held=held)]
            for one in city.cadres
            for other in holders
        ]

    holders: list[Contender | None] = [*city.cadres, None]
    wanted = {place.name: contests(place) for place in city.territories}
    solved = _solved_under(rules) if as_written else {None: 0.0}
    missing = list(dict.fromkeys(case for cases in wanted.values() for case in cases if case not in solved))
    if len(missing) > MOST_CONTESTS:
        raise InputError(
            f"The city {city} needs the odds of {len(missing):,} different contests, and the limit is "
            f"{MOST_CONTESTS:,}. Use fewer Cadres, fewer different LVs or fewer months."
        )
    games = [rules.unchecked(**terms[key], **_sides(*purses)) for key, *purses in missing]
    solved.update(zip(missing, exact_chances(games, "taken"), strict=True))

    def prospect(place: Holding) -> Prospect:
        longest, chances = place.months_held + months, tuple(solved[case] for case in wanted[place.name])
        is_settled = stakes(lv=place.lv, months_held=longest) == stakes(lv=place.lv, months_held=LARGEST)
        return Prospect(place.name, chances, len(city.cadres), longest, is_settled)

    return {place.name: prospect(place) for place in city.territories}


@lru_cache(maxsize=16)
def _solved_under(rules: Takeover) -> dict[Hashable, float]:
    """A sweep or a search meets the same contests at every point."""
    return {None: 0.0}


def _sides(attacker: tuple[int, ...], defender: tuple[int, ...]) -> dict[str, int]:
    names = [f"{side}_{name}" for side in ("attacker", "defender") for name in ("pool", "clout", "coins")]
    return dict(zip(names, attacker + defender, strict=False))


def _is_function(plan: Any) -> bool:
    return any(map(callable, plan.plans)) if isinstance(plan, Mix) else callable(plan)
