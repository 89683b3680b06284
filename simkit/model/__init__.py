"""How a game is declared: parameters, state, rules and measures."""

from simkit.dice.die import Array
from simkit.model.base import UNFINISHED, Game, Model, Phase
from simkit.model.batches import batched
from simkit.model.compound import Compound, compound, series, subgame
from simkit.model.measure import NEVER, Measure
from simkit.model.parameters import Parameter, param, ruling
from simkit.model.roll import Roll
from simkit.model.state import State, Tally
from simkit.model.words import Words

__all__ = [
    "NEVER",
    "UNFINISHED",
    "Array",
    "Compound",
    "Game",
    "Measure",
    "Model",
    "Parameter",
    "Phase",
    "Roll",
    "State",
    "Tally",
    "Words",
    "batched",
    "compound",
    "param",
    "ruling",
    "series",
    "subgame",
]
