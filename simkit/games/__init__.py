"""The bundled games. They hold rules only."""

from importlib import import_module

from simkit.errors import unknown
from simkit.model import Model

GAMES = {
    "territory": ("Pool", "Claim", "Takeover", "Tenure", "Ambush"),
    "factions": ("Clash", "War"),
    "towns": ("Acquisition", "Requisition", "Patronage", "Realm", "Recapture"),
    "lodges": ("Trait", "Lodge"),
}
"""Each game's package and its models, which are imported when first used."""

MODEL_NAMES = {name: game for game, names in GAMES.items() for name in names}


def model_class(name: str) -> type[Model]:
    """The bundled model of this name, in any letter case."""
    for known, game in MODEL_NAMES.items():
        if known.casefold() == name.casefold():
            return getattr(import_module(f"simkit.games.{game}"), known)
    raise unknown("model", name, map(str.lower, MODEL_NAMES))
