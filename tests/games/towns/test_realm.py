from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simkit as sk
from tests.support import assert_within_error


def played(model, turns=None, **rolls):
    return sk.replay(model, {label.replace("_", " "): results for label, results in rolls.items()}, turns).measures


def part(measures, *names):
    return tuple(measures[name] for name in names)


def influences(measures):
    return [value for name, value in measures.items() if name.startswith("influence.")]


def careers_by_hand(start, offers, urban_share, levies, allies):
    """The chance of each (Influence, hex towns, urban towns, allied, anarchy), die face by die face."""

    def friend(influence):
        return {"always": 1, "none": 0, "check": min(99, max(1, influence)) / 100}[allies]

    def upkeep(after, chance, influence, hexes, urbans, allied, anarchy):
        if hexes + urbans <= max(0, influence // 10 - 2):
            after[influence, hexes, urbans, allied, anarchy] += chance
            return
        kept = (hexes - 1, urbans) if hexes else (0, urbans - 1)
        upkeep(after, chance * friend(influence), influence, *kept, allied + 1, anarchy)
        upkeep(after, chance * (1 - friend(influence)), influence, *kept, allied, anarchy + 1)

    def takings(influence, hexes, urbans, allied, urban):
        direct = hexes + urbans < influence // 10 - 2
        rolls = [sum(faces) for faces in product(range(1, 11 if direct else 6), repeat=1 + urban)]
        for rolled in rolls:
            if direct:
                gain = max(1 + urban, rolled - hexes - urbans) * (influence < (80 if urban else 60))
                yield 1 / len(rolls), influence + gain, hexes + 1 - urban, urbans + urban, allied
            else:
                gain = max(0, rolled - allied) * (influence < 40)
                yield friend(influence) / len(rolls), influence + gain, hexes, urbans, allied + 1
        if not direct:
            yield 1 - friend(influence), influence, hexes, urbans, allied

    now = {(start, 0, 0, 0, 0): 1.0}
    for _ in range(offers):
        after = Counter()
        for ((*before, anarchy), chance), urban in product(now.items(), (0, 1)):
            for share, influence, *towns in takings(*before, urban):
                spent = 2 * min(levies, influence // 2) * any(towns)
                kind = urban_share if urban else 1 - urban_share
                upkeep(after, chance * kind * share, influence - spent, *towns, anarchy)
        now = {career: chance for career, chance in after.items() if chance}
    return now


@pytest.mark.parametrize(
    "values", [(41, 4, 0.5, 3, "check"), (52, 4, 0.25, 6, "none"), (70, 4, 0.75, 0, "always"), (3, 4, 0.1, 2, "check")]
)
def test_a_career_agrees_with_a_count_by_hand(values):
    careers = careers_by_hand(*values)
    influence, hexes, urbans, allied, anarchy = np.array(list(careers.values())) @ np.array(list(careers))
    expected = {"influence": influence, "ruled": hexes + urbans, "allied": allied, "anarchy": anarchy}
    expected |= {"squads": hexes + 6 * urbans, "razed": anarchy / 4, "outsiders": anarchy * 3 / 4}
    solved, sampled = sk.solve(sk.Realm(*values)), sk.simulate(sk.Realm(*values), trials=20_000, workers=1)
    for measure, mean in expected.items():
        assert solved.mean(measure) == pytest.approx(mean, abs=1e-9), measure
        assert_within_error(sampled.mean(measure), mean)


def test_a_career_rules_what_it_can_and_gives_allies_the_rest():
    end = played(sk.Realm(30, offers=5), gain=[7, 2, 3, 1])
    # 37 by ruling, 39 and 41 by allies (the second less 1), 42 by the floor, and then allies give nothing.
    assert part(end, "influence", "ruled", "allied", "stalled", "maxed") == (42, 2, 3, True, False)


@pytest.mark.parametrize(
    ("values", "stalled", "maxed"),
    [
        ({"influence": 39, "ruled": 1, "allied": 4}, False, False),
        ({"influence": 39, "ruled": 1, "allied": 5}, True, False),
        ({"influence": 39, "ruled": 1, "allied": 5, "urban_share": 0.5}, False, False),
        ({"influence": 39, "ruled": 1, "allies": "none"}, True, False),
        ({"influence": 49, "ruled": 1}, False, False),
        ({"influence": 49, "ruled": 2}, True, False),
        ({"influence": 60, "ruled": 4}, False, True),
        ({"influence": 60, "ruled": 4, "urban_share": 0.5}, True, False),
        ({"party": [25, 60], "allies": "none"}, False, False),
    ],
)
def test_stalled_means_that_no_town_can_add_influence(values, stalled, maxed):
    assert part(played(sk.Realm(**values), turns=0), "stalled", "maxed") == (stalled, maxed)


def test_careers_on_hex_towns_stall():
    short, long = (sk.solve(sk.Realm(offers=offers)) for offers in (10, 40))
    assert long.mean("influence") == pytest.approx(short.mean("influence"))
    assert long.mean("stalled and influence < 60") > 0.99


def test_a_handover_gives_no_influence_and_hex_towns_go_first():
    end = played(sk.Realm(40, 1, urban_share=1, levies=2, ruled=1), gain=[3])
    assert part(end, "influence", "ruled", "allied", "handovers", "goods") == (38, 1, 1, 1, 2)
    assert part(end, "squads", "soldiers") == (6, 60)


@pytest.mark.parametrize(
    ("rolls", "fate"),
    [
        ({"check": [28]}, (1, 0, 0, 0)),
        ({"check": [29], "razed": [0]}, (0, 1, 1, 0)),
        ({"check": [29], "razed": [1]}, (0, 1, 0, 1)),
    ],
)
def test_without_an_ally_a_town_falls_to_an_outsider_or_is_razed(rolls, fate):
    end = played(sk.Realm(30, 1, levies=2, allies="check"), gain=[2], **rolls)
    assert part(end, "allied", "anarchy", "outsiders", "razed") == fate
    assert part(end, "influence", "ruled", "squads") == (28, 0, 0)


def test_levies_need_a_town_and_the_influence():
    assert part(played(sk.Realm(20, 2, levies=1, allies="none")), "influence", "goods", "passed_up") == (20, 0, 2)
    assert part(played(sk.Realm(2, 1, levies=9), gain=[3]), "influence", "goods") == (1, 2)


def test_spending_reopens_a_cutoff_unless_the_peak_counts():
    model = sk.Realm(58, 2, levies=2)
    assert played(model, gain=[3, 5])["influence"] == 58 + 3 - 4 + 4 - 4
    assert played(model.replace(cutoff_on="peak"), gain=[3])["influence"] == 58 + 3 - 4 - 4


def test_only_a_highborn_rules_or_commands_the_pdf_inside_the_imperium():
    model = sk.Realm(50, 1, imperial=True, squads_per_town=2)
    assert part(played(model), "ruled", "allied", "squads") == (0, 1, 0)
    assert part(played(model.replace(highborn=True), gain=[1]), "ruled", "allied", "squads") == (1, 0, 2)


def test_a_new_character_rolls_influence_once():
    assert played(sk.Realm(new_character=True, offers=2), Influence=[27], gain=[3, 10])["influence"] == 40
    assert sk.solve(sk.Realm(new_character=True, offers=1)).mean("ruled") == pytest.approx(0.64)


def test_members_are_one_anothers_associates():
    model = sk.Realm(party=[30, 35, 45], offers=3)
    end = played(model, gain=[4, 5, 5], gain_for_member_2=[3, 6, 2])
    assert influences(end) == [30 + 4 + 5 + (5 - 1), 35 + 3 + 6 + (2 - 1), 45]
    assert part(end, "ruled", "ruled.1", "ruled.2", "allied", "lowest", "highest") == (3, 1, 2, 0, 43, 45)


@pytest.mark.parametrize(
    ("values", "ruler"),
    [
        ({"give_to": "poorest"}, 3),
        ({"give_to": "richest"}, 2),
        ({"give_to": "fewest_towns"}, 4),
        ({"give_to": "first"}, 2),
        ({"give_to": lambda influence, ruled: -abs(influence - 51)}, 4),
        ({"next_to": 4}, 4),
        ({"next_to": 1}, 3),
        ({"imperial": True, "party_highborn": [True] * 4}, 3),
    ],
)
def test_who_gets_the_town(values, ruler):
    start = [2, 2, 1, 0]
    result = sk.solve(sk.Realm(party=[40, 59, 45, 50], party_ruled=start, offers=1, **values))
    assert [result.mean(f"ruled.{m}") - start[m - 1] for m in (1, 2, 3, 4)] == pytest.approx(np.eye(4)[ruler - 1])


@pytest.mark.parametrize("score", [None, [1, 2, 3], np.nan])
def test_a_policy_must_score_each_member(score):
    with pytest.raises(sk.InputError, match="score for each member"):
        sk.narrate(sk.Realm(party=2, give_to=lambda influence, ruled: score))


def test_next_to_names_one_town_only():
    result = sk.solve(sk.Realm(party=[60, 70], offers=3, next_to=2))
    assert (result.mean("ruled.1"), result.mean("ruled.2")) == (2, 1)


def test_a_lone_highborn_gets_the_imperial_town():
    result = sk.solve(sk.Realm(party=[30, 50], party_highborn=[False, True], imperial=True, offers=2))
    assert (result.mean("ruled.1"), result.mean("ruled.2")) == pytest.approx((0, 2))


def test_a_story_ally_rewards_all_and_a_backstory_ally_one():
    model = sk.Realm(party=[25, 20], offers=1)
    assert influences(played(model, gain=[2], gain_for_member_2=[4])) == [27, 24]
    backstory = model.replace(ally_from="backstory")
    assert influences(played(backstory, gain_for_member_2=[4])) == [25, 24]
    checked = played(backstory.replace(allies="check", friend_penalty=10), check=[15, 11], gain=[3])
    assert (influences(checked), checked["allied"]) == ([28, 20], 1)


def test_a_member_with_room_takes_over_before_an_ally():
    model = sk.Realm(party=[40, 90], party_ruled=[2, 0], ruled_urban=2, offers=1, levies=1, allies="none")
    end = played(model)
    assert influences(end) == [38, 88]
    assert part(end, "ruled.1", "ruled.2", "handovers", "anarchy", "squads") == (1, 2, 1, 0, 13)


def test_a_party_can_be_a_number():
    assert sk.Realm(33, party="3").starting_influence == [33, 33, 33]
    table = sk.sweep(sk.Realm(offers=1), {"party": [1, 2]}, measures="influence")
    assert table["mean"].tolist() == pytest.approx([35.5, (35.5 + 33) / 2])


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        ({"influence": 45, "ruled": 3}, "bonus less 2: Influence 45 supports 2 towns"),
        ({"party": [50, 29], "party_ruled": [1, 1]}, "Influence 29 supports no town.*party_ruled"),
        ({"ruled": 1, "imperial": True}, "only a Highborn"),
        ({"party": 35}, r"party=\[30,35,42\]"),
        ({"party": [30, 101]}, "out of range"),
        ({"party": [30] * 13}, "limit is 12"),
        ({"party": 2, "party_ruled": [0]}, "one for each"),
        ({"party": 2, "next_to": 3}, "party has 2"),
        ({"ruled": 1, "ruled_urban": 2}, "more than the towns ruled"),
        ({"new_character": True, "ruled": 1}, "rules no town yet"),
    ],
)
def test_an_impossible_start_names_the_rule(values, rule):
    with pytest.raises(sk.InputError, match=rule):
        sk.Realm(**values)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(
    st.builds(
        sk.Realm,
        party=st.lists(st.integers(0, 100), min_size=1, max_size=4),
        offers=st.integers(1, 12),
        urban_share=st.sampled_from([0, 0.3, 1]),
        levies=st.integers(0, 12),
        allies=st.sampled_from(["always", "check", "none"]),
        ally_from=st.sampled_from(["story", "backstory"]),
        give_to=st.sampled_from(["poorest", "richest", "fewest_towns"]),
        cutoff=st.sampled_from(["gate", "ceiling"]),
        cutoff_on=st.sampled_from(["current", "peak"]),
    )
)
def test_every_town_is_accounted_for_and_the_limit_holds(model):
    result = sk.simulate(model, trials=200, workers=1)
    laws = ["passed_up == 0" if model.allies == "always" else "passed_up >= 0", "0 <= razed <= anarchy"]
    laws += ["ruled <= squads <= 6 * ruled", "not (stalled and maxed)"]
    for own in [""] if model.members == 1 else [f".{member + 1}" for member in range(model.members)]:
        laws.append(f"0 <= influence{own} <= 100 and (ruled{own} == 0 or influence{own} >= 10 * (ruled{own} + 2))")
    result.prepare(laws)
    assert [law for law in laws if result.mean(law) != 1] == []


def test_the_largest_values_do_not_wrap():
    endless = {"ally_cutoff": 1000, "hex_cutoff": 1000, "ally_floor": 100, "hex_floor": 100, "allied_penalty": 10}
    for offers in (150, 1000):
        model = sk.Realm(0, offers, levies=100, levy_cost=1, allied=200, **endless)
        result = sk.simulate(model, trials=8, workers=1)
        assert (result.mean("goods"), result.mean("allied")) == (100 * offers, 200 + offers)
    army = sk.Realm(100, 1, 1, ruled=8, ruled_urban=8, squads_per_town=100, neighbourhoods=100, squad_size=1000)
    assert sk.solve(army).mean("soldiers") == 80_000_000


@pytest.mark.parametrize("values", [{"new_character": True}, {"party": [30, 40]}])
def test_an_influence_that_something_else_replaces_is_pointed_out(values):
    assert "influence=50 changes nothing" in sk.Realm(influence=50, **values).remarks()[0]
    assert not sk.Realm(**values).remarks()
