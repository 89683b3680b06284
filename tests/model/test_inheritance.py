import copy
import enum
from pathlib import Path

import pytest

import simkit as sk
from simkit import registry
from tests.batch.large import cell


class Hard(sk.Lodge):
    dod = 4


class Veterans(sk.Lodge):
    rank = 2


def test_a_new_default_beats_a_derived_value():
    assert (Hard().dod, Hard(rank=1).dod, Hard(dod=2).dod, Hard().replace(months=3).dod) == (4, 4, 2, 4)


def test_a_new_default_counts_for_what_is_derived_from_it():
    assert Veterans().settings() == sk.Lodge(rank=2).settings() != sk.Lodge().settings()


def test_house_rules_combine():
    class Short:
        months = 3

    class All(Short, Hard, Veterans):
        pass

    assert All().settings() == sk.Lodge(dod=4, rank=2, months=3).settings()


def test_a_new_default_is_checked():
    with pytest.raises(sk.InputError, match="lv=-1 is out of range"):
        type("Odd", (sk.Takeover,), {"lv": -1})


def test_copy_replace_makes_a_checked_variant():
    assert copy.replace(sk.Takeover(lv=20), months_held=2) == sk.Takeover(lv=20, months_held=2)
    with pytest.raises(sk.InputError, match="Did you mean 'lv'"):
        copy.replace(sk.Takeover(), lvl=3)


TYPED = """
from typing import TYPE_CHECKING, Annotated, Final, NewType
import simkit as sk
if TYPE_CHECKING:
    from nowhere import Hidden
type N = int
type Maybe[T] = T | None
type Far = Hidden
Count = NewType("Count", int)
class Game(sk.Model):
    size: {} = sk.param(3, "", 1, 6)
"""


@pytest.mark.parametrize(
    "annotation", ["N", "N | None", "Maybe[N]", "Annotated[int, 'x']", "Final[int]", "Count", "Hidden", "Far", "'int'"]
)
def test_bounds_hold_however_the_type_is_written(annotation):
    game = cell(TYPED.format(annotation))["Game"]
    assert game(size="4").size == 4
    with pytest.raises(sk.InputError, match="from 1 to 6"):
        game(size=7)


@pytest.mark.parametrize("typed", ["10.000", "10,000", "10 000"])
def test_a_whole_number_with_grouped_digits_is_not_guessed_at(typed):
    with pytest.raises(sk.InputError, match="write 10000"):
        sk.simulate(sk.Pool(), typed)
    with pytest.raises(sk.InputError, match="write 10000"):
        sk.Lodge(treasury=typed)


class Mood(enum.Enum):
    CALM, WILD = 1, 2


class Scene(sk.Model):
    mood: Mood = Mood.CALM
    notes: Path = Path("a.txt")


def all_in(purse):
    return purse.clout


def variants():
    for kind in registry.models().values():
        model = kind()
        yield model.replace({name: model.setting(name) for name in model.parameters() if "." not in name})
    war = sk.War()
    yield war.replace({name: war.setting(name) for name in war.parameters() if "." in name})
    yield from (Hard(), Hard(dod=1), sk.Claim(spread=all_in), Scene(mood=Mood.WILD, notes="b.txt"))


@pytest.mark.parametrize("model", list(variants()), ids=lambda model: type(model).__name__)
def test_a_repr_runs_as_pasted(model):
    assert eval(repr(model), registry_names() | globals()) == model


def registry_names():
    return {kind.__name__: kind for kind in registry.models().values()}
