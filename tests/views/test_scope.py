import pytest

import simkit as sk
from simkit.views.scope import where_it_holds, with_setting


@pytest.mark.parametrize(
    ("holds", "words"),
    [
        ({1: True, 2: True, 3: False}, "up to DOD 2"),
        ({1: True, 2: True, 6: False}, "up to DOD 2 at least"),
        ({1: True, 2: None, 3: False}, "up to DOD 1 at least"),
        ({1: True, 2: True}, "at every DOD tried (1 to 2)"),
        ({1: True, 2: False, 3: True}, "at DOD 1 and 3"),
        ({4: True}, "at DOD 4"),
        ({1: False, 2: False}, "at no DOD tried"),
        ({1: None, 2: False}, "not clearly at any DOD tried"),
    ],
)
def test_a_limit_is_claimed_only_where_the_next_value_fails(holds, words):
    assert where_it_holds("DOD", holds) == words


@pytest.mark.parametrize(
    ("verdict", "led"),
    [
        ("With best play, it is 50%.", "With lv=10 and best play, it is 50%."),
        ("When it is taken, 9 days pass.", "With lv=10, when it is taken, 9 days pass."),
        ("Playing Crushing changes nothing.", "With lv=10, playing Crushing changes nothing."),
        ("Bandits win.", "With lv=10, Bandits win."),
    ],
)
def test_a_verdict_led_by_its_setting_is_one_sentence(verdict, led):
    assert with_setting(sk.Claim(lv=10), verdict) == led
