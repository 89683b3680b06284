"""Dice as exact distributions."""

from simkit.dice.chronicles import pool
from simkit.dice.deck import Deck
from simkit.dice.die import Die
from simkit.dice.expressions import in_words, notation
from simkit.dice.faces import faces
from simkit.dice.family import Recipe, family
from simkit.dice.standard import chance, d, weighted

__all__ = ["Deck", "Die", "Recipe", "chance", "d", "faces", "family", "in_words", "notation", "pool", "weighted"]
