"""Dice as exact distributions."""

from simkit.dice.chronicles import pool
from simkit.dice.die import Die
from simkit.dice.family import Recipe, family
from simkit.dice.standard import chance, d, notation, weighted

__all__ = ["Die", "Recipe", "chance", "d", "family", "notation", "pool", "weighted"]
