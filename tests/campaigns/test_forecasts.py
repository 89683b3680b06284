from collections import defaultdict
from itertools import product

import numpy as np
import pytest

import simkit as sk
from simkit import registry
from simkit.campaigns.options import forecasts, standing_at
from simkit.engine.program import Program
from simkit.engine.sampling import Sampler, each_trial
from simkit.model.turns import so_far
from simkit.studies.lodges.stages import as_it_stands
from tests.campaigns.games import Bets
from tests.support import STANDARD_ERRORS, assert_within_error

SHORT = {"Lodge": {"months": 8}, "War": {"rounds": 5}, "City": {"months": 3}, "Takeover": {"lv": 20}}
CAMPAIGNS, GAMES_EACH = 60, 20


def nights(*offers, model=None):
    campaign = sk.Campaign(model or Bets(), seed=1)
    for offer, card in offers:
        campaign.advance(rolls={"offer": offer, "card": card})
    return campaign


@pytest.mark.parametrize("name", registry.models())
def test_forecasts_from_many_positions_average_to_the_first(name, tmp_path):
    model = registry.model(name)(**SHORT.get(name, {}))
    names = [name for name, measure in model.measures().items() if not measure.censored][:8]
    by_turn, means = defaultdict(list), defaultdict(list)
    for seed in range(CAMPAIGNS):
        campaign = sk.Campaign(model, seed)
        campaign.advance(2)
        by_turn[campaign.played].append(campaign)
    opened = sk.Campaign.open(campaign.save(tmp_path / "saved.toml"))
    assert so_far(opened.model) == so_far(campaign.model)
    for played, campaigns in by_turn.items():
        # Side by side, so that the rules are read once, and each position has dice of its own.
        program = Program([standing_at(campaigns[0].model, so_far(each.model)) for each in campaigns])
        point = np.arange(len(campaigns)).repeat(GAMES_EACH)
        ended = Sampler(program, played, names).chosen(np.arange(len(point)), point)
        for measure in names:
            means[measure] += list(sum(np.bincount(it.point, it.values[measure], len(campaigns)) for it in ended))
    alone, together = (each_trial(it, 0, range(20), names) for it in (Program(campaigns[-1].model), program))
    first = sk.simulate(model, trials=2000, workers=1)
    for measure in names:
        assert (alone[measure][0] == together[measure][-1]).all()
        found, wanted = np.array(means[measure]) / GAMES_EACH, first.mean(measure)
        # No forecast varies more than whole games do, whose spread the first forecast's interval gives.
        spread = (wanted.high - wanted.low) / (2 * 1.96) * np.sqrt(2000)
        assert abs(found.mean() - wanted) <= STANDARD_ERRORS * spread * np.sqrt(1 / CAMPAIGNS + 1 / 2000), measure


def test_exact_forecasts_average_exactly():
    ahead = [sk.solve(nights(first).model).mean("won").value for first in product(range(1, 5), (0, 0, 1, 5))]
    assert np.mean(ahead) == pytest.approx(sk.solve(Bets()).mean("won").value)


def test_a_forecast_knows_the_deck_the_turn_and_the_turns_left():
    result = sk.solve(nights((1, 5), (1, 1)).model)
    assert result.mean("won") == pytest.approx(6 + 3 + (2.5 + 0 + 2 + 10))
    assert result.mean("nights") == pytest.approx(3)
    assert result.curve("won")["mean"].to_dict() == pytest.approx({2: 9, 3: 23.5})
    assert "Night 3" in str(sk.narrate(nights((1, 5), (1, 1)).model))


def test_the_rest_of_a_game_is_that_game_and_can_be_swept():
    rest = nights((1, 5), (1, 1), model=Bets(bonus=1)).model
    assert isinstance(rest, Bets) and rest.bonus == 1
    assert list(sk.sweep(rest, {"bonus": [0, 1, 4]}, measures="won")["mean"]) == pytest.approx([25.5, 26.5, 29.5])


def test_a_setting_of_the_start_counts_until_play_changes_that_value():
    campaign = sk.Campaign(sk.Lodge(months=3), seed=7)
    campaign.advance()
    assert sk.narrate(campaign.model.replace(fighting=10)).turns[0].state["fighting"] == 10
    rest = nights((1, 5)).model
    for make in (lambda: rest.replace(purse=9), lambda: type(rest)(purse=4)):
        with pytest.raises(sk.InputError, match="has since made it 10.*simkit set FILE purse="):
            make()


def test_the_store_tells_positions_apart_and_workers_get_them(tmp_path):
    for offer in (1, 4, 1):
        rest = nights((offer, 5), (1, 1)).model
        assert_within_error(sk.simulate(rest, trials=2000, store=tmp_path, workers=1).mean("won"), 22.5 + offer)
    assert sk.simulate(rest, trials=2000, workers=2).mean("won") == sk.simulate(rest, trials=2000).mean("won")


def test_each_option_is_forecast_from_the_middle_of_the_turn():
    found, campaign = [], nights((1, 1))
    campaign.advance(rolls={"offer": 4, "card": 5}, decide=lambda decision: found.extend(forecasts(decision)))
    (take, kept, _, _), (gamble, risked, lead, _) = found
    assert (take, gamble) == ("take", "gamble")
    assert_within_error(kept, 2 + (9 + 1) + (2.5 + 12))
    assert_within_error(risked, 2 + (5.5 + 1) + (2.5 + 12))
    assert_within_error(lead, -3.5)


def test_best_play_goes_on_from_the_position():
    best = sk.best_play(nights((1, 5), (1, 1)).model, "won").model
    assert sk.solve(best).mean("won") == pytest.approx(9 + 5.5 + 12)


def test_luck_places_the_campaign_among_all_games():
    finding = sk.views.luck(nights((4, 5)).model)
    assert "is 9 after night 1, which is unusually high" in finding.verdict and "93.8% lower" in finding.verdict
    assert list(finding.table["campaign"]) == [0, 9] and list(finding.table["mean"]) == pytest.approx([0, 4])
    assert "nothing unusual" in sk.views.luck(nights((3, 1)).model).verdict
    assert "6.2" in sk.views.luck(nights((4, 5)).model, "won >= 9").verdict
    with pytest.raises(sk.InputError, match="needs a campaign"):
        sk.views.luck(Bets())


def test_a_subclass_of_the_rest_keeps_its_settings():
    rest = nights((1, 5), (1, 1), model=Bets(bonus=1)).model
    assert sk.solve(type("More", (type(rest),), {})()).mean("won") == pytest.approx(26.5)


def test_views_of_a_war_go_on_from_its_position():
    campaign = sk.Campaign(sk.War(rounds=12), 1, played=9)
    campaign.set({"owner.Gate": "players", "owner.Well": "neutral", "strength.Bandits": 2})
    odds = sk.views.map_odds(campaign.model, trials=200).table.set_index(["node", "ends"])["mean"]
    assert odds["Gate", "players"] == 1 and 0 < odds["Well", "neutral"] < 1
    assert "Bandits from 2 to" in sk.views.strength_by_round(campaign.model, trials=200).verdict
    timeline = sk.views.war_timeline(campaign.model)
    assert timeline.table["round"].min() == 9


def test_views_of_other_stages_take_the_lodge_as_it_stands():
    campaign = sk.Campaign(sk.Lodge(), 1, played=9)
    campaign.set(rank="Seasoned", xp=20, dod=1, advances=4, fighting=8)
    assert sk.Campaign(as_it_stands(campaign.model)).position == campaign.position | {"advances_earned": 4}
    with pytest.raises(sk.InputError, match="takes no campaign"):
        sk.views.farming(sk.Campaign(sk.Recapture()).model)
