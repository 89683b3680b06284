"""House rules made by subclassing a bundled game."""

import numpy as np
import pytest

import simkit as sk
from simkit import registry
from tests.support import STANDARD_ERRORS


class Bribes(sk.Claim):
    """Each roll costs 10,000."""

    def start(self):
        return {**super().start(), "dollars": 0}

    def turn(self, s, roll):
        super().turn(s, roll)
        s.dollars += 10_000

    def measures(self):
        return {"dollars": sk.Measure("Bribes paid"), **super().measures()}


class Patron(sk.Lodge):
    def start(self):
        return {**super().start(), "cash": 0}

    def turn(self, s, roll):
        super().turn(s, roll)
        s.cash += 200 * roll("patron", "d6")

    def measures(self):
        return {"cash": sk.Measure("Dollars from the patron")}


class Loot(sk.War):
    def start(self):
        return {**super().start(), "gold": 0}

    def turn(self, s, roll):
        super().turn(s, roll)
        s.gold += 500

    def measures(self):
        return {
            "unpaid": sk.Measure("Gold less what is due", lambda s: s.gold - 500 * s.turns),
            "gold": sk.Measure("Gold"),
        }


class Grudge(sk.War):
    """Every Bond sours by 1 before each round, so firm friends are no stalemate."""

    def turn(self, s, roll):
        s.bond = np.maximum(s.bond - 1, 2)
        super().turn(s, roll)


class Hard(sk.Lodge):
    """A new default for a parameter that the parent works out."""

    dod = 4


class Toll(sk.Takeover):
    """`turn` counts also when nobody defends."""

    def start(self):
        return {**super().start(), "paid": 0}

    def turn(self, s, roll):
        super().turn(s, roll)
        s.paid += 1

    def measures(self):
        return {"paid": sk.Measure("Tolls paid"), **super().measures()}


PAIRS = ("Bandits.bonds.Skull Clan", "Bandits.bonds.Spear Clan", "Skull Clan.bonds.Spear Clan")
FRIENDS = {f"factions.{pair}": 12 for pair in PAIRS}
CASES = [
    (Bribes, {}, {"dollars": 50997.82}),
    (Patron, {"months": 60}, {"cash": (42_000, 0)}),
    (Loot, {"rounds": 1}, {"gold": (500, 0), "unpaid": (0, 0)}),
    (Grudge, FRIENDS, {"decided": (0.9137, 0.0005)}),
    (Hard, {"months": 6}, {"threat": (10.815041, 0)}),
    (Toll, {"lv": 12, "attacker_pool": 6, "defended": False}, {"paid": 5.5909217}),
]

BUNDLED = [kind for kind in registry.models().values() if kind.__module__.startswith("simkit.games.")]
VARIANTS = [
    *((kind, {}) for kind in BUNDLED),
    (sk.Takeover, {"defended": False}),
    (sk.Realm, {"new_character": True}),
    (sk.Lodge, {"months": 4, "research_to": "tech"}),
    (sk.War, FRIENDS),
    (sk.War, {"map": "hex", "rounds": 6, "trade_bonus": "capital", "routed": "destroyed", "stances": True}),
    (sk.War, {"map": "duel", "rounds": 6, "combat": "monsters"}),
]


@pytest.mark.parametrize(("kind", "parameters", "rights"), CASES)
def test_a_house_rule_is_obeyed(kind, parameters, rights):
    """A right mean is exact, or a pair of a sampled mean and its standard error."""
    model = kind(**parameters)
    sampled = sk.simulate(model, trials=4000, workers=1)
    for measure, right in rights.items():
        mean, error = right if isinstance(right, tuple) else (right, 0)
        got = sampled.mean(measure)
        assert abs(got.value - mean) <= STANDARD_ERRORS * np.hypot((got.high - got.low) / 3.92, error) + 1e-9
        if not isinstance(right, tuple):
            assert sk.solve(model).mean(measure).value == pytest.approx(mean, rel=1e-5)


def test_a_point_of_a_sweep_is_the_house_rule_run_alone():
    class Bonus(sk.Claim):
        def turn(self, s, roll):
            s.successes += np.min([self.coins, self.clout])
            super().turn(s, roll)

    table = sk.sweep(Bonus(lv=20), {"coins": range(4), "clout": range(4)}, "exact", measures="claimed")
    assert table.set_index(["coins", "clout"])["mean"][2, 2] == pytest.approx(0.9904, abs=5e-5)


@pytest.mark.parametrize(("kind", "parameters"), VARIANTS)
def test_an_overridden_turn_is_called_once_a_turn(kind, parameters):
    class Counted(kind):
        def start(self):
            return {**super().start(), "fees": 0}

        def turn(self, s, roll):
            super().turn(s, roll)
            s.fees += 100_000

        def measures(self):
            return {"fees": sk.Measure("Fees"), "due": sk.Measure("Fees due", lambda s: s.turns * 100_000)}

    result = sk.simulate(Counted(**parameters), trials=50, workers=1)
    assert result.mean("fees").value == result.mean("due").value >= 100_000


@pytest.mark.parametrize(("kind", "parameters"), VARIANTS)
def test_an_empty_subclass_gives_its_parents_numbers(kind, parameters):
    class Same(kind):
        pass

    parent, child = (sk.simulate(each(**parameters), trials=200, workers=1) for each in (kind, Same))
    for name in parent.measures:
        assert child.mean(name).value == parent.mean(name).value, name


@pytest.mark.parametrize("parameters", [parameters for kind, parameters in VARIANTS if kind is sk.War])
def test_a_war_played_without_its_shortcuts_ends_the_same(parameters):
    class Longhand(sk.War):
        def fight(self, s, roll):
            super().fight(s, roll)

    parent, child = (sk.simulate(each(**parameters), trials=200, workers=1) for each in (sk.War, Longhand))
    for name in parent.measures:
        assert child.mean(name).value == parent.mean(name).value, name


def test_firm_friends_are_no_stalemate_under_a_house_rule():
    assert "Nobody can ever fight" in sk.War(**FRIENDS).remarks()[0]
    assert not Grudge(**FRIENDS).remarks()


def test_a_house_rule_sees_the_whole_treasury():
    class Tithe(sk.Lodge):
        def turn(self, s, roll):
            s.treasury -= s.treasury // 10
            super().turn(s, roll)

    before, after = (sk.solve(kind(1, treasury=50)).mean("treasury").value for kind in (sk.Lodge, Tithe))
    assert before - after == pytest.approx(5)
