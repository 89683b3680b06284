import pytest

import simkit as sk
from simkit.engine.program import new_memory
from simkit.engine.trial import Referee
from tests.campaigns.games import Bets


def test_turns_and_campaigns_get_fresh_dice_and_a_seed_repeats_them():
    first = sk.Campaign(Bets(nights=30))
    again = sk.Campaign(Bets(nights=30), first.seed)
    assert [entry.told for entry in first.advance(99)] == [again.advance()[0].told for _ in range(30)]
    assert len({entry.told.splitlines()[0] for entry in first.log[1:]}) > 1
    assert len({sk.Campaign(Bets()).seed for _ in range(3)}) > 1
    with pytest.raises(sk.InputError, match="over after night 30"):
        first.advance()


def test_a_month_is_told_for_the_table():
    told = str(sk.Campaign(sk.Lodge(), 7).advance(rolls={"card": ["heart", "Club"], "Income": 2, "Fighting": 1}))
    assert "card: a Heart" in told and "card: a Club" in told and "Income (d6 and Wild Die): 2\n" in told
    assert "treasure!" in told and "months_to" not in told


def test_the_log_is_enough_to_replay():
    first, second = sk.Campaign(Bets(), 3), sk.Campaign(Bets(), 3)
    first.advance(3, rolls={"offer": ["default", 4], "card": 5}, choices={"bet": ["gamble", "default", "Gamble"]})
    for entry in first.log[1:]:
        second.advance(rolls=entry.rolls, choices=entry.choices)
    assert second.position == first.position
    assert [entry.choices["bet"] for entry in first.log[1:]] == [["gamble"], ["take"], ["gamble"]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"rolls": {"offer": [1, 5]}}, "cannot give 5. Give its result: 1 to 4"),
        ({"rolls": {"ofer": 1}}, "Did you mean 'offer'"),
        ({"rolls": {"offer": [1, 1, 1]}}, "1 too many"),
        ({"rolls": {"card": [5, 5]}}, "Unknown card 5 among those left"),
        ({"choices": {"bet": "fold"}}, "Choose from: take, gamble"),
        ({"choices": {"bets": "take"}}, "Did you mean 'bet'"),
    ],
)
def test_a_refused_die_or_choice_plays_nothing(given, message):
    campaign = sk.Campaign(Bets(), 1)
    with pytest.raises(sk.InputError, match=message) as caught:
        campaign.advance(2, **given)
    assert "line" not in str(caught.value)
    assert (campaign.played, campaign.position["purse"], len(campaign.log)) == (0, 4, 1)


def test_a_total_given_for_successes_is_queried():
    with pytest.warns(UserWarning, match="is a total"):
        sk.Campaign(sk.Lodge(), 1).advance(rolls={"Income": 9})


def test_undo_takes_back_turns_edits_and_settings():
    campaign, seen = sk.Campaign(Bets(), 1), []
    for step in (campaign.advance, lambda: campaign.set(purse=40, nights=9), campaign.advance):
        seen.append((campaign.played, campaign.position, campaign.model.nights))
        step()
    for before in reversed(seen):
        campaign.undo()
        assert (campaign.played, campaign.position, campaign.model.nights) == before
    with pytest.raises(sk.InputError, match="nothing to undo"):
        campaign.undo()


def test_the_players_pick_an_advance():
    campaign = sk.Campaign(sk.Lodge(), 1)
    campaign.set(xp=9, edges=["Chapel"], rank="novice")
    campaign.advance(choices={"advance": "research"})
    assert campaign.position["research"] == 8 and "chapel" in campaign.position["edges"]


def ends(model):
    return [sk.narrate(model, trial=trial).turns[-1].state for trial in range(4)]


@pytest.mark.parametrize("trade", ["none", "border"])
def test_a_war_goes_on_from_what_players_do(trade):
    campaign = sk.Campaign(sk.War(rounds=6, trade_bonus=trade), 1)
    campaign.set({"strength.Skull Clan": 0, "strength.Spear Clan": 1, "owner.Gate": "players", "strength.Bandits": 12})
    gate = campaign.model.node("Gate")
    assert all(end["changes"][gate] == 0 and end["routed"][1] for end in ends(campaign.model))
    result = sk.simulate(campaign.model, trials=200, workers=1)
    assert result.mean("changes.Gate") == 0 and result.mean("survives.Skull Clan") == 0


def test_a_routed_faction_can_be_brought_back():
    campaign = sk.Campaign(sk.War(), 1)
    campaign.set({"strength.Skull Clan": 0})
    campaign.advance(rolls={"action of Bandits": 9, "action of Spear Clan": 9})
    campaign.set({"strength.Skull Clan": 3, "owner.Crypt": "Skull Clan"})
    campaign.advance(rolls={f"action of {name}": 9 for name in ("Bandits", "Skull Clan", "Spear Clan")})
    assert not campaign.position["routed"]["Skull Clan"]


@pytest.mark.parametrize(
    ("model", "edit", "message"),
    [
        (sk.Lodge, {"fighting": 7}, r"one of \[4,6,8,10,12\]"),
        (sk.Lodge, {"xp": 2.5}, "whole number"),
        (sk.Lodge, {"threat": -1}, "from 0"),
        (sk.Lodge, {"rank": "Vetran"}, "Did you mean 'Veteran'"),
        (sk.Lodge, {"edges": ["chaple"]}, "Did you mean 'chapel'"),
        (sk.Lodge, {"treasry": 1}, "Did you mean 'treasury'"),
        (sk.War, {"strength.Bandit": 1}, "Did you mean 'Bandits'"),
        (sk.War, {"strength": 1}, "a table of Bandits"),
        (sk.War, {"strength": [1]}, "a table of Bandits"),
        (sk.War, {"owner.Gate": "Skull"}, "Did you mean 'Skull Clan'"),
        (sk.War, {"bond.Bandits and Skull Clan": 13}, "from 2 to 12"),
        (sk.City, {"holder.Docks": "Rookz"}, "Did you mean 'Rooks'"),
        (Bets, {"deck.5": -1}, "cards that are left"),
        (Bets, {"purse": "lots"}, "needs a number"),
    ],
)
def test_a_bad_edit_changes_nothing(model, edit, message):
    campaign = sk.Campaign(model(), 1)
    before = campaign.position
    with pytest.raises(sk.InputError, match=message):
        campaign.set(edit)
    assert campaign.position == before and len(campaign.log) == 1


def test_a_campaign_can_begin_part_way():
    campaign = sk.Campaign(sk.Lodge(xp=12, months=20), 1, played=17)
    assert campaign.advance()[0].title == "Month 18"
    assert [turn.title for turn in sk.narrate(campaign.model).turns[1:]] == ["Month 19", "Month 20"]
    assert Referee(campaign.model, new_memory()).ask(lambda s: s.turns, campaign.model._so_far.position, 0) == 18
