from random import Random

import icepool
import pytest

import simkit as sk
from simkit.dice.savage import acing, trait


@pytest.mark.parametrize("sides", [4, 6, 8, 10, 12])
@pytest.mark.parametrize("wild_die", [True, False])
def test_totals_match_icepool(sides, wild_die):
    theirs = icepool.d(sides).explode(depth=22)
    theirs = icepool.highest(theirs, icepool.d6.explode(depth=22)) if wild_die else theirs
    ours = sk.solve(sk.Trait(sides, 0, wild_die)).distribution("total")
    for total in range(1, 60):
        assert ours.get(total, 0) == pytest.approx(float(theirs.probability(total)), abs=1e-12)


@pytest.mark.parametrize(
    ("model", "measure", "chance", "within"),
    [
        (sk.Trait(4), "raised", 0.1927, 5e-5),
        (sk.Trait(6), "raised", 0.2585, 5e-5),
        (sk.Trait(4, -2), "succeeded", 31 / 96, 1e-12),
        (sk.Trait(8, 10, double_ones="fail"), "succeeded", 47 / 48, 1e-12),
        (sk.Trait(8, 10, wild_die=False, double_ones="fail"), "succeeded", 1, 1e-12),
        (sk.Trait(8, wild_die=False, target_number=6), "succeeded", 3 / 8, 1e-12),
    ],
)
def test_known_chances(model, measure, chance, within):
    assert sk.solve(model).mean(measure) == pytest.approx(chance, abs=within)


@pytest.mark.parametrize(("rolled", "modifier", "earned"), [(3, 0, 0), (4, 0, 1), (7, 0, 1), (8, 0, 2), (1, -9, 0)])
def test_a_success_at_4_and_a_raise_each_4_on(rolled, modifier, earned):
    measures = sk.replay(sk.Trait(10, modifier), {"trait": [rolled]}).measures
    assert (measures["total"], measures["successes"]) == (rolled + modifier, earned)


EVERY_HELP = ["alchemists_lab", "church", "church", "fame", "library", "specialized_library", "medical_center"]


@pytest.mark.parametrize(
    ("kind", "bonus"),
    {"plain": 0, "research": 2, "specialty": 6, "arcane": 4, "holy": 4, "charisma": 2, "spirit": 4, "healing": 2,
     "natural_healing": 2}.items(),
)  # fmt: skip
def test_edges_help_the_rolls_that_they_fit(kind, bonus):
    model = sk.Trait(kind=kind, edges=[*EVERY_HELP, "Reliquary"])
    assert sk.replay(model, {"trait": [1]}).measures["total"] == 1 + bonus


def test_narrated_faces_add_up():
    assert acing(6).faces(15, Random(0)) == "6>6>3"
    for seed in range(20):
        runs = trait(8).faces(9, Random(seed)).split(" or ")
        assert max(sum(map(int, run.split(">"))) for run in runs) == 9
