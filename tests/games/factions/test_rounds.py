"""Single rounds on scripted dice. `combat` is the attacker's die less the defender's."""

import pytest

import simkit as sk

CALM = {"factions": {"Skull Clan": {"bonds": {"Spear Clan": 7, "Bandits": 7}}, "Spear Clan": {"bonds": {"Bandits": 7}}}}


def play(war, actions, turns=1, **rolls):
    script = {f"action of {name}": [rolled] if turns == 1 else rolled for name, rolled in actions.items()}
    return sk.replay(war, script | {label.replace("_", " "): results for label, results in rolls.items()}, turns)


def clans(bandits=7, skull=7, spear=7):
    return {"Bandits": bandits, "Skull Clan": skull, "Spear Clan": spear}


def strengths(story):
    return [value for name, value in story.measures.items() if name.startswith("strength.")]


def owners(war, story):
    held = zip(war.world.nodes, story.turns[-1].state["owner"], strict=True)
    return {node.name: war.names[owner] for node, owner in held}


def line(a=6, b=4, middle=None, **settings):
    """A holds Home and Front, B holds Gate and Rear, in a row."""
    nodes = {
        "Home": {"owner": "A", "resources": 5, "links": ["Front"]},
        "Front": {"owner": "A", "resources": 3, "links": ["Wild" if middle else "Gate"]},
        "Gate": {"owner": "B", "resources": 3, "links": ["Rear"]},
        "Rear": {"owner": "B", "resources": 4},
    } | ({"Wild": {"resources": middle, "links": ["Gate"]}} if middle else {})
    return sk.War(sk.Map({"A": {"strength": a}, "B": {"strength": b}}, nodes), **settings)


def test_the_action_example_of_part_one():
    story = play(sk.War(), clans(skull=4, spear=12, bandits=9))
    told = str(story)
    for line in [
        "Skull Clan: 2 toward Bandits (Attack/Flee)",
        "Skull Clan: 4 toward Spear Clan (Threaten)",
        "Spear Clan: 10 toward Bandits (Trade)",
        "Spear Clan: 12 toward Skull Clan (Hire/Ally)",
        "Bandits: 7 toward Skull Clan (Converse)",
        "Bandits: 7 toward Spear Clan (Converse)",
    ]:
        assert line in told
    assert "Bandits and Skull Clan 2, Bandits and Spear Clan 6, Skull Clan and Spear Clan 7" in story.turns[1].position


def test_the_bandits_example_splits_the_spear_clan():
    war = sk.War(**CALM).replace({"factions.Skull Clan.bonds.Bandits": 9})
    story = play(war, clans(bandits=2), combat=[2])
    assert owners(war, story)["Gallery"] == "Bandits"
    assert strengths(story) == [8, 6, 4]
    assert story.measures["split"] and story.measures["changes.Gallery"] == story.measures["changes"] == 1
    short = play(war, clans(bandits=2), combat=[1])
    assert strengths(short) == [8, 6, 5] and not (short.measures["changes"] or short.measures["split"])


@pytest.mark.parametrize(
    ("bond", "roll", "attacks"), [(2, 6, 1), (2, 7, 0), (3, 4, 1), (5, 5, 0), (6, 3, 0), (8, 2, 1), (9, 2, 0)]
)
def test_the_bond_modifies_the_roll(bond, roll, attacks):
    war = line(factions={"A": {"bonds": {"B": bond}}})
    assert play(war, {"A": roll, "B": 12}, **({"combat": [0]} if attacks else {})).measures["fights"] == attacks


@pytest.mark.parametrize(("roll", "bond"), [(3, 6), (5, 6), (6, 7), (8, 7), (9, 8), (11, 8), (12, 9)])
def test_each_action_moves_the_bond(roll, bond):
    assert play(line(), {"A": roll, "B": 7}).turns[1].state["bond"] == [bond]
    assert play(line(bond_drift=False), {"A": roll, "B": 7}).turns[1].state["bond"] == [7]


def test_bonds_stay_on_the_scale_and_move_only_between_neighbours():
    assert play(line(default_bond=11), {"A": 12, "B": 12}).turns[1].state["bond"] == [12]
    assert play(line(middle=2), {"A": 3, "B": 3}).turns[1].state["bond"] == [7]


def test_the_tables_are_parameters():
    war = line(action_dice="1d12", action_bands=[5, 6, 9, 12], bond_changes=[-4, 0, 0, 0, 1])
    story = play(war, {"A": 4, "B": 12}, combat=[-2])
    assert story.measures["fights"] == 1 and story.turns[1].state["bond"] == [4]


def test_a_stance_is_moved_by_the_other_side():
    war = line(stances=True, factions={"A": {"stances": {"B": 4}}})
    story = play(war, {"A": 7, "B": 12})
    assert "A toward B 6, B toward A 6" in story.turns[1].position


def test_flight_gives_up_a_node_and_cuts_strength_and_only_the_other_recovers():
    war = line(7, 6)
    story = play(war, {"A": 7, "B": 2})
    assert owners(war, story)["Gate"] == "A" and strengths(story) == [8, 4]
    war = line(7, 6, fled="neutral")
    assert owners(war, play(war, {"A": 7, "B": 2}))["Gate"] == "neutral ground"


def test_fleeing_the_last_node_is_a_rout():
    story = play(line(), {"A": [7, 7], "B": [2, 2]}, turns=2)
    expected = {"decided": True, "wins.A": True, "rounds": 2, "first_rout": 2, "routs.fleeing": 1, "flights": 2}
    assert expected.items() <= story.measures.items()


def test_a_beaten_attacker_keeps_its_land_unless_routed():
    assert play(line(), {"A": 2, "B": 7}, combat=[-7]).measures["nodes.A"] == 2
    routed = play(line(), {"A": 2, "B": 7}, combat=[-8]).measures
    assert (routed["nodes.B"], routed["routs.attacking"], routed["routs.defending"]) == (4, 1, 0)


def test_equals_stand_off_or_attack():
    assert strengths(play(line(5, 5), {"A": 2, "B": 7})) == [6, 6]
    assert strengths(play(line(5, 5, equal="attack"), {"A": 2, "B": 7}, combat=[1])) == [5, 4]


def test_each_action_meets_the_strengths_that_the_last_one_left():
    script = {"next action": [1], "combat": [-5, 0]}
    story = sk.replay(line(), {"action of A": [2], "action of B": [2]} | script, 1)
    assert strengths(story) == [2, 4] and story.measures["flights"] == 0


def test_an_action_lapses_when_the_border_is_gone_and_the_bond_still_moves():
    story = play(line(fled="neutral"), {"A": 2, "B": 2}, next_action=[2])
    assert "lapses" in str(story) and story.measures["fights"] == 0
    assert story.turns[1].state["bond"] == [3] and strengths(story) == [7, 4]


def test_an_attack_goes_for_the_cheapest_node_by_its_weakest_facing_side():
    war = line(nodes={"Rear": {"links": ["Gate", "Front", "Home"], "defences": {"Front": 9, "Home": 1}}})
    assert "for Gate (resources 3)" in str(play(war, {"A": 2, "B": 7}, combat=[0]))
    walled = play(war.replace({"nodes.Gate.defence": 3}), {"A": 2, "B": 7}, combat=[0])
    assert "for Rear (resources 4, defence +1)" in str(walled) and strengths(walled) == [6, 3]
    tied = war.replace({"nodes.Gate.defence": 2})
    told = {str(play(tied, {"A": 2, "B": 7}, combat=[0], tied_nodes=[pick])).split(" for ")[1][:4] for pick in (1, 2)}
    assert told == {"Gate", "Rear"}


@pytest.mark.parametrize(("routed", "rear"), [("absorbed", "A"), ("scattered", "neutral ground")])
def test_a_routed_factions_land(routed, rear):
    war = line(routed=routed)
    held = owners(war, play(war, {"A": 2, "B": 7}, combat=[9]))
    assert (held["Gate"], held["Rear"]) == ("A", rear)


def test_the_land_of_the_destroyed_is_taken_without_a_fight():
    war = sk.War(**CALM, routed="destroyed").replace({"factions.Skull Clan.bonds.Bandits": 12})
    actions = {"Bandits": [2, 7], "Skull Clan": [7, 2], "Spear Clan": [7]}
    war = war.replace({"factions.Skull Clan.bonds.Spear Clan": 12})
    story = play(war, actions, turns=2, combat=[19])
    assert owners(war, story)["Well"] == "Skull Clan" and story.measures["fights"] == 1


def test_neutral_ground_is_hired_attacked_or_left_alone():
    war = line(middle=5)
    assert owners(war, play(war, {"A": 7, "B": 12}))["Wild"] == "B"
    assert owners(war, play(war, {"A": 2, "B": 7}, combat=[0]))["Wild"] == "A"
    assert strengths(play(war, {"A": 2, "B": 7}, combat=[-3])) == [4, 5]
    too_weak = play(war, {"A": 7, "B": 2})
    assert strengths(too_weak) == [7, 5] and not too_weak.measures["fights"] + too_weak.measures["changes"]


def test_the_last_factions_can_both_fall():
    story = sk.replay(
        line(middle=2),
        {"action of A": [2], "action of B": [2], "next action": [1], "combat": [-19, -19]},
    )
    assert (story.measures["decided"], story.measures["rounds"], story.measures["routs"]) == (False, 1, 2)


@pytest.mark.parametrize(
    ("settings", "gains"),
    [
        ({"trade_bonus": "border"}, {"Front": 1, "Gate": 1}),
        ({"trade_bonus": "border", "trade_cap": 3, "trade_gain": 2}, {"Front": 3, "Gate": 3}),
        ({"trade_bonus": "capital"}, {"Home": 1, "Rear": 1}),
        ({"trade_bonus": "capital", "factions": {"A": {"capital": "Front"}}}, {"Front": 1, "Rear": 1}),
    ],
)
def test_trade_enriches_both_sides_up_to_the_cap(settings, gains):
    war = line(8, 7, **settings)
    story = play(war, {"A": [9, 9], "B": [7, 7]}, turns=2)
    now = zip(war.world.nodes, story.turns[-1].state["resources"], strict=True)
    assert {node.name: value - node.resources for node, value in now if value != node.resources} == gains
    assert story.turns[1].state["strength"] == [9, 8]


def test_monsters_fight_in_exchanges_and_the_fallen_stop_striking():
    war = line(combat="monsters", exchanges=2, factions={"B": {"hit_dice": 2, "exchanges": 1}})
    damage = {"attacker's damage, exchange 1": [15], "defender's damage, exchange 1": [4]}
    story = sk.replay(war, {"action of A": [2], "action of B": [7], "attacker's damage, exchange 2": [10]} | damage, 1)
    assert "6 striking for 1d6, hitting on 11" in str(story) and "5 striking" in str(story)
    assert strengths(story) == [6, 2]


def test_without_territory_flight_only_forfeits_recovery():
    war = sk.War("duel", factions={"Temple": {"max_strength": 9}})
    assert strengths(play(war, {"Guild": 9, "Temple": 2})) == [8, 6]
    assert strengths(play(war, {"Guild": 9, "Temple": 9})) == [8, 7]


def test_recovery_stops_at_the_land_and_at_the_cap():
    assert strengths(play(line(recovery=9), {"A": 7, "B": 7})) == [8, 7]
    assert strengths(play(line(recovery=9, strength_cap=6), {"A": 7, "B": 7})) == [6, 6]


def from_position(**fields):
    class Resumed(sk.War):
        def start(self):
            return {**super().start(), **fields}

    return Resumed(line().map)


def test_a_faction_above_its_resources_keeps_its_strength_and_is_routed_with_its_last_node():
    war = from_position(strength=[12, 11], owner=[0, 1, 0, 0])
    assert strengths(play(war, {"A": 7, "B": 7})) == [12, 11]
    story = play(war, {"A": 2, "B": 7}, combat=[2])
    assert strengths(story) == [12, 0] and story.measures["routs.defending"] == story.measures["wins.A"] == 1


def test_a_faction_that_starts_routed_neither_rolls_nor_keeps_its_land():
    class Resumed(sk.War):
        def start(self):
            return {**super().start(), "strength": [8, 0, 1]}

    story = play(Resumed(), {"Bandits": 9, "Spear Clan": 9})
    assert strengths(story) == [9, 0, 2] and owners(Resumed(), story)["Crypt"] == "neutral ground"
