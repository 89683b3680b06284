from dataclasses import fields

import pytest

import simkit as sk
from simkit.batch.options import Options, RunOptions


def test_the_typed_options_are_the_checked_ones():
    assert RunOptions.__optional_keys__ == {field.name for field in fields(Options)} | {"client"}


@pytest.mark.parametrize(("wrong", "meant"), [("trails", "trials"), ("mesures", "measures")])
def test_a_misspelt_keyword_gets_a_suggestion(wrong, meant):
    with pytest.raises(sk.InputError, match=f"Did you mean '{meant}'"):
        sk.sweep(sk.Takeover(), {"lv": [5]}, **{wrong: 1})
