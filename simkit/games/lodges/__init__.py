"""The monthly turn of a lodge of monster hunters, after Rippertech Lodges (Savage Worlds Deluxe)."""

from simkit.games.lodges.choices import Books, Standing
from simkit.games.lodges.hindrances import Hindrance
from simkit.games.lodges.lodge import Lodge
from simkit.games.lodges.trait import Trait

__all__ = ["Books", "Hindrance", "Lodge", "Standing", "Trait"]
