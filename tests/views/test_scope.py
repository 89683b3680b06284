import pytest

from simkit.views.scope import where_it_holds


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
