"""Balance analysis for the domain-level rules of tabletop games. Everything public is `simkit.NAME`."""

from importlib import import_module
from typing import Any

# Names load on first use, so that the command line starts quickly.
_PUBLIC = {
    "errors": ("InputError", "TooLarge"),
    "model": (
        "Model",
        "Measure",
        "State",
        "Roll",
        "Tally",
        "NEVER",
        "param",
        "ruling",
        "compound",
        "series",
        "subgame",
    ),
    "engine.watch": ("replay",),
    "stats.estimate": ("Estimate",),
    "games.territory": ("Pool", "Claim", "Takeover", "Tenure", "Ambush", "Cadre", "Member", "Territory", "Purse"),
    "games.factions": ("Clash", "War", "Map"),
    "games.towns": ("Acquisition", "Requisition", "Patronage", "Realm", "Recapture"),
    "games.lodges": ("Trait", "Lodge", "Hindrance"),
    "batch.result": ("Result",),
    "batch.declaration": ("explain",),
    "batch.single": ("simulate", "solve", "run", "narrate"),
    "batch.sweep": ("sweep",),
    "present.finding": ("Finding",),
    "views.sweeps": ("plot",),
    "views.explorer": ("explore",),
    "analysis.tune": ("tune",),
    "analysis.compare": ("compare",),
    "analysis.rulings": ("rulings",),
    "analysis.sensitivity": ("sensitivity",),
    "analysis.audit": ("audit",),
    "analysis.best_play": ("best_play",),
}
_PACKAGES = ("dice", "charts", "views")
_HOMES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = [*_HOMES, *_PACKAGES]


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"simkit.{_HOMES[name]}"), name)
    if name in _PACKAGES:
        return import_module(f"simkit.{name}")
    if name == "__version__":
        from importlib.metadata import version

        return version("simkit-balance")
    from simkit.errors import unknown

    raise AttributeError(str(unknown("name", name, __all__, "in simkit")))


def __dir__() -> list[str]:
    return __all__
