import pytest

import simkit as sk


def mean(measure, *ordered, **values):
    return sk.solve(sk.Requisition(*ordered, **values)).mean(measure)


def test_a_sacrifice_against_a_levy_is_worse_60_equal_20_better_20():
    levy, sacrifice = mean("cost", in_town=True, pay="levy"), sk.solve(sk.Requisition(pay="sacrifice"))
    assert levy == 2
    assert [sacrifice.mean(f"cost {sign} {levy}") for sign in (">", "==", "<")] == pytest.approx([0.6, 0.2, 0.2])


@pytest.mark.parametrize(
    ("values", "chance"),
    [
        ({"influence": 35}, 0.35),
        ({"influence": 35, "in_town": True}, 0.45),
        ({"influence": 35, "in_town": True, "local": False}, 0.45),
        ({"influence": 35, "availability": "abundant", "modifier": -5}, 0.6),
        ({"influence": 10, "modifier": 55, "in_town": True}, 0.7),
        ({"influence": 90, "availability": "unique", "modifier": -20}, 0.3),
        ({"influence": 0, "availability": "unique"}, 0.01),
        ({"influence": 100, "availability": "abundant"}, 0.99),
    ],
)
def test_the_check(values, chance):
    assert (mean("obtained", **values), mean("cost", **values)) == pytest.approx((chance, 0))


def test_availability_runs_in_tens():
    names = sk.Requisition().parameters()["availability"].choices
    table = sk.sweep(sk.Requisition(65), {"availability": names}, measures="obtained")
    assert table["mean"].tolist() == pytest.approx([0.95 - step / 10 for step in range(10)])


@pytest.mark.parametrize("name", ["Very Rare", "very-rare", " VERY_RARE "])
def test_availability_as_people_type_it(name):
    assert sk.Requisition(availability=name).availability == "very_rare"


@pytest.mark.parametrize(("rolled", "cost"), [(42, 0), (43, 0), (69, 0), (70, 1), (99, 3), (100, 4)])
def test_degrees_of_failure_past_the_fellowship_bonus_cost_influence(rolled, cost):
    story = sk.replay(sk.Requisition(42, ruled=2, fellowship_bonus=3), {"check": [rolled]})
    assert story.measures == {"obtained": rolled <= 42, "cost": cost, "towns_lost": cost > 2, "loses_town": cost > 2}


def test_a_failure_cannot_cost_more_than_the_character_has():
    assert sk.replay(sk.Requisition(3, fellowship_bonus=0), {"check": [100]}).measures["cost"] == 3


@pytest.mark.parametrize(("influence", "levy", "sacrifice"), [(40, 1, 1), (41, 1, 0.8), (42, 0, 0.6), (45, 0, 0)])
def test_the_chance_that_paying_loses_a_town(influence, levy, sacrifice):
    chances = [mean("loses_town", influence, in_town=True, ruled=2, pay=pay) for pay in ("levy", "sacrifice")]
    assert chances == pytest.approx([levy, sacrifice])


def test_the_least_influence_that_can_pay():
    assert mean("obtained", 2, in_town=True, pay="levy") == mean("obtained", 5, local=False, pay="sacrifice") == 1


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        ({"pay": "levy"}, "A levy needs a town"),
        ({"pay": "levy", "in_town": True, "local": False}, "Only local goods"),
        ({"pay": "levy", "in_town": True, "influence": 1}, "Influence to pay for it: 2"),
        ({"pay": "sacrifice", "influence": 4}, "Influence to pay for it: 5"),
        ({"influence": 39, "ruled": 2}, "bonus less 2.*ruling 2 needs Influence 40"),
        ({"ruled": 1, "imperial": True}, "only a Highborn"),
        ({"availability": "scarse"}, "Did you mean 'scarce'"),
        ({"sacrifice_dice": "1d5-3"}, "stay within 0"),
    ],
)
def test_an_impossible_request_names_the_rule(values, rule):
    with pytest.raises(sk.InputError, match=rule):
        sk.Requisition(**values)
