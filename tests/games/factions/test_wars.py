"""Whole wars: exact answers, a referee's wars, and what must hold on any map."""

from random import Random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import simkit as sk
from simkit.engine.program import Program
from simkit.engine.sampling import each_trial
from simkit.engine.slow_lines import slow_lines
from tests.games.factions import by_hand
from tests.support import STANDARD_ERRORS, assert_within_error

EVERYTHING = {"routed": "destroyed", "fled": "neutral", "trade_bonus": "capital", "stances": True, "combat": "monsters"}
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "loss": st.just("capped"),
        "equal": st.just("attack"),
        "routed": st.sampled_from(["scattered", "destroyed"]),
        "capture_cost": st.integers(1, 4),
        "bond_drift": st.just(False),
        "fled": st.just("neutral"),
        "trade_bonus": st.sampled_from(["border", "capital"]),
        "stances": st.just(True),
        "combat": st.just("monsters"),
        "exchanges": st.just(1),
    },
)


@st.composite
def maps(draw):
    names = [f"F{n}" for n in range(draw(st.sampled_from([2, 3, 4, 7, 8])))]
    count, nodes = len(names) + draw(st.integers(0, 6)), {}
    for n in range(count):
        links = draw(st.sets(st.integers(0, n - 1), max_size=3)) if n else ()
        nodes[f"N{n}"] = {
            "owner": names[n] if n < len(names) else draw(st.sampled_from([None, *names])),
            "resources": draw(st.integers(2 * (n < len(names)), 7)),
            "links": [f"N{other}" for other in links],
            "defences": {f"N{other}": draw(st.integers(-1, 3)) for other in links},
        }
    factions = {}
    for n, name in enumerate(names):
        land = sum(node["resources"] for node in nodes.values() if node["owner"] == name)
        bonds = {other: draw(st.integers(2, 9)) for other in names[:n]}
        factions[name] = {"strength": draw(st.integers(2, min(12, land))), "bonds": bonds}
    return {"factions": factions, "nodes": nodes}


def trials_of(war, count=100):
    return {name: row[0] for name, row in each_trial(Program(war), 0, range(count), list(war.measures())).items()}


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(maps(), OPTIONS, st.integers(0, 599))
def test_what_holds_after_every_round(tables, options, trial):
    war = sk.War(tables, 8, **options)
    story, first = sk.narrate(war, trial=trial), np.array([node.resources for node in war.world.nodes])
    for turn in story.turns:
        owner, resources, bond = (np.array(turn.state[name]) for name in ("owner", "resources", "bond"))
        assert owner.min() >= 0 and owner.max() < war.neutral + war.board.has_neutral
        assert ((resources >= first) & (resources <= first + war.trade_cap)).all()
        assert bond.min() >= 2 and bond.max() <= 12
        for faction, strength in enumerate(turn.state["strength"]):
            assert 0 <= strength <= min(12, resources[owner == faction].sum())
            assert (faction in owner) == (strength > 0)
    causes = ("routs.defending", "routs.attacking", "routs.fleeing")
    assert sum(story.measures[cause] for cause in causes) == story.measures["routs"]
    alive = np.array([turn.state["strength"] for turn in story.turns]) > 0
    assert not (alive[1:] & ~alive[:-1]).any()
    assert story.measures["first_rout"] == next((n for n, row in enumerate(alive) if not row.all()), np.inf)

    graph = nx.Graph({node.name: node.links for node in war.world.nodes})

    def pieces(turn):
        held = {node.name: owner for node, owner in zip(war.world.nodes, turn.state["owner"], strict=True)}
        lands = (graph.subgraph(node for node in held if held[node] == f) for f in range(alive.shape[1]))
        return np.array([nx.number_connected_components(land) for land in lands])

    going_on = [turn for turn, row in zip(story.turns, alive, strict=True) if row.sum() > 1]
    assert story.measures["split"] == any((pieces(turn) > pieces(story.turns[0])).any() for turn in going_on)


@settings(max_examples=3, derandomize=True, deadline=None, database=None)
@given(maps(), OPTIONS)
def test_a_narration_is_the_batchs_trial(tables, options):
    war = sk.War(tables, 4, **options)
    batch = trials_of(war, 8)
    for trial in range(8):
        assert sk.narrate(war, trial=trial).measures == {name: values[trial] for name, values in batch.items()}


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(maps(), OPTIONS)
def test_the_order_of_a_map_changes_no_trial(tables, options):
    def backwards(value):
        if isinstance(value, dict):
            return {key: backwards(value[key]) for key in reversed(value)}
        return value[::-1] if isinstance(value, list) else value

    first, second = (sk.narrate(sk.War(form, 5, **options)) for form in (tables, backwards(tables)))
    assert first.turns == second.turns


@pytest.mark.parametrize(
    "war",
    [
        sk.War(rounds=25),
        sk.War(rounds=8, loss="capped", equal="attack", capture_cost=2, routed="scattered", trade_bonus="border"),
        sk.War("symmetric", 12, bond_drift=False, routed="destroyed", trade_bonus="border", trade_cap=2),
        sk.War("megadungeon", 8, **EVERYTHING),
    ],
    ids=repr,
)
def test_it_agrees_with_a_referee_who_rolls_every_die(war):
    random, result = Random(0), sk.simulate(war, trials=8000, workers=1)
    wars = [by_hand.play(war, random) for _ in range(800)]
    for name in wars[0]:
        values, ours = np.array([one[name] for one in wars]), result.mean(name)
        error = (ours.high - ours.low) / (2 * 1.96) * (1 + 8000 / 800) ** 0.5
        assert abs(ours - values.mean()) <= STANDARD_ERRORS * error, name


@pytest.mark.parametrize("options", [{}, {**EVERYTHING, "exchanges": 1, "equal": "attack"}], ids=["plain", "options"])
def test_a_symmetric_map_gives_equal_odds(options):
    wars = trials_of(sk.War("symmetric", 25, **options), 12_000)
    for measure in ("wins", "survives", "nodes"):
        for rival in ("Birch", "Cedar"):
            gap = wars[f"{measure}.Ash"].astype(int) - wars[f"{measure}.{rival}"]
            assert gap.std() > 0 and abs(gap.mean()) < STANDARD_ERRORS * gap.std() / len(gap) ** 0.5


def test_two_factions_without_territory_are_solved():
    war = sk.War("duel")
    solved, sampled = sk.solve(war), sk.simulate(war, trials=30_000, workers=1)
    for measure in ("decided", "wins.Guild", "rounds", "fights", "strength.Temple", "first_rout <= 3", "stalemate"):
        assert_within_error(sampled.mean(measure), solved.mean(measure))


def test_one_round_of_a_duel_by_hand():
    # The Guild attacks on a 2, and routs the Temple when it wins by 2.
    war = sk.War("duel", 1, factions={"Guild": {"bonds": {"Temple": 7}, "strength": 12}, "Temple": {"strength": 2}})
    leads = np.subtract.outer(range(20), range(20))
    assert sk.solve(war).mean("wins.Guild") == pytest.approx(np.mean(leads + 10 >= 2) / 36)


def test_a_hopeless_solve_is_refused_at_once():
    with pytest.raises(sk.TooLarge, match="simulate"):
        sk.solve(sk.War())


@pytest.mark.parametrize("changes", [{"factions.Guild.bonds.Temple": 12}, {"factions.Guild.strength": 6}], ids=str)
def test_a_stalemate_ends_at_rounds_undecided(changes):
    war = sk.War("duel", 40).replace(changes)
    result = sk.simulate(war, trials=200)
    assert [result.mean(name) for name in ("decided", "rounds", "stalemate", "unfinished")] == [0, 40, 1, 0]
    assert "Nobody can ever fight" in war.remarks()[0] and len(result.curve("decided")) == 41


def test_the_largest_values_do_not_wrap():
    nodes = {
        f"N{n}": {"owner": "AB"[n % 2], "resources": 100, "defence": -100, "links": [f"N{n - 1}"][:n]}
        for n in range(300)
    }
    world = sk.Map({"A": {"strength": 100}, "B": {"strength": 99}}, nodes)
    options = {"strength_cap": 100, "recovery": 100, "trade_bonus": "capital", "trade_cap": 100, "trade_gain": 100}
    wars = trials_of(sk.War(world, 30, default_bond=2, **options), 50)
    assert wars["decided"].any() and (wars["nodes.A"] + wars["nodes.B"] == 300).all()
    assert wars["strength.A"].min() >= 0 and not wars["routs.attacking"].any()


def test_thirty_factions_without_territory():
    war = sk.War({"factions": {f"F{n}": {"strength": 2 + n % 11} for n in range(30)}}, 1, default_bond=2)
    ending = sk.narrate(war).measures
    assert ending["routs"] == ending["routs.attacking"] + ending["routs.defending"] > 5


@pytest.mark.parametrize(
    "war",
    [
        sk.Clash(loss="capped", capture_cost=3),
        sk.War(rounds=3),
        sk.War(rounds=3, loss="capped", equal="attack", capture_cost=1, routed="scattered", trade_bonus="border"),
        sk.War("megadungeon", 3, bond_drift=False, **EVERYTHING),
        sk.War("duel", 3, combat="monsters"),
    ],
    ids=repr,
)
def test_no_ruling_takes_the_slow_way(war):
    assert slow_lines(war) == []
