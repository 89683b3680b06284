"""Axis labels in the game's own units."""

from simkit.model import Measure, Parameter


def _with_unit(words: str, unit: str) -> str:
    words = unit if unit.casefold() == words.casefold() else words  # which has the capitals of "XP"
    words = words[:1].upper() + words[1:]
    return f"{words} ({unit})" if unit and unit.casefold() not in words.casefold() else words


def parameter_label(parameter: Parameter) -> str:
    """Such as "Attacker pool (dice)"."""
    return _with_unit(parameter.label or parameter.name, parameter.unit)


def measure_label(name: str, measure: Measure | None = None) -> str:
    """Such as "Treasury (£)". An expression over measures has no `Measure`, and is its own label."""
    if measure is None:
        return name
    return _with_unit(name.replace("_", " "), measure.unit)
