"""The four bonuses of a territory."""

import pytest

import simkit as sk

DOCKS = sk.Territory("The Docks", 15, "Smugglers' gossip", ("Contacts", "Safe Place", "Resources"), "Streetwise")


def test_the_unique_bonus_is_kept_as_text():
    assert DOCKS.unique_bonus == "Smugglers' gossip"


def test_each_listed_merit_refunds_a_beat():
    assert DOCKS.beats_refunded(["contacts", "Allies", "Safe Place"]) == 2
    assert (DOCKS.beats_refunded("Resources"), DOCKS.beats_refunded([])) == (1, 0)


def test_the_specialty_and_superiority_add_dice_where_they_apply():
    assert [DOCKS.dice(5), DOCKS.dice(5, "Brawl"), DOCKS.dice(5, "streetwise")] == [5, 5, 6]
    assert [DOCKS.dice(5, ambushed=True), DOCKS.dice(5, "Streetwise", ambushed=True)] == [7, 8]
    assert sk.Territory("Waste", 5).dice(5) == 5


@pytest.mark.parametrize(("ambusher", "surprised"), [(3, True), (2, False)])
def test_an_ambush_needs_more_successes(ambusher, surprised):
    story = sk.replay(DOCKS.ambush(7, 5, "Streetwise"), {"ambusher": [ambusher], "defender": [2]})
    assert story.measures["surprised"] is surprised
    assert "defender (8d10)" in str(story)


@pytest.mark.parametrize(
    ("settings", "words"), [({"lv": 0}, "out of range"), ({"lv": 5, "merits": ["A", "a", "B"]}, "3 different Merits")]
)
def test_a_bad_territory_is_refused(settings, words):
    with pytest.raises(sk.InputError, match=words):
        sk.Territory("Waste", **settings)
