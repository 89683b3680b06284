"""Which controls come first, and the named groups of the rest. All of it follows from the model's declaration."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from simkit.model import Model, Parameter
from simkit.present.wording import capital

_MOST_FIRST = 6
_FEW = 10
"""So many controls need no groups."""


def arranged(
    model: Model, known: Mapping[str, Parameter], given: Collection[str]
) -> tuple[list[str], dict[str, list[str]]]:
    """The controls that come first, and the others by the title of their group."""
    if len(known) <= _FEW:
        return sorted(known, key=lambda name: (name not in model.positional, known[name].is_ruling)), {}
    plain = [name for name in known if "." not in name and not known[name].is_ruling]
    leading = [name for name in model.positional or plain[:_MOST_FIRST] if name in known]
    added = [name for name in known if "." not in name and _is_house_rule(type(model), name)]
    tables = _by(_table, [name for name in known if "." in name])
    foremost = next(iter(tables.values()), [])
    first = [
        *added[:_MOST_FIRST],
        *leading[:_MOST_FIRST],
        *(foremost if len(foremost) <= _FEW and len(leading) < _MOST_FIRST else ()),
        *[name for name in given if name in known][:_FEW],
    ]
    groups: dict[str, list[str]] = defaultdict(list)
    left = [name for name in known if name not in first]

    def gather(title: Callable[[str], str], least: int = 1, most: int = len(known)) -> None:
        for words, names in _by(title, left).items():
            if words and least <= len(names) <= most:
                groups[capital(words)] += names
                left[:] = [name for name in left if name not in names]

    gather(lambda name: "more main settings" * (name in leading or name in added))
    gather(lambda name: "rulings: gaps in the text" * known[name].is_ruling)
    gather(lambda name: _table(name) if "." in name else "")
    gather(lambda name: match[1] if (match := re.match(r"(\w+): ", known[name].help)) else "", 3)
    gather(lambda name: _word(known[name], 0), 6)
    gather(lambda name: _part(type(model), name), 2, 12)
    gather(lambda name: _word(known[name], 0), 2)
    gather(lambda name: _word(known[name], -1), 3)
    gather(lambda name: _part(type(model), name), 6)
    gather(lambda name: "other settings")
    return list(dict.fromkeys(first)), dict(groups)


def _by(title: Callable[[str], str], names: list[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in names:
        found[title(name)].append(name)
    return found


def _table(name: str) -> str:
    """Such as "factions: strength" for factions.Bandits.strength."""
    table, _, *keys = name.replace("_", " ").split(".")
    return ": ".join([table, *keys[:1]])


def _word(parameter: Parameter, place: int) -> str:
    word = parameter.label.split()[place]
    return word if len(word) > 2 or word.isupper() else ""


def _declarer(kind: type[Model], name: str) -> type:
    return next((base for base in reversed(kind.__mro__) if name in vars(base)), kind)


def _is_house_rule(kind: type[Model], name: str) -> bool:
    """Whether a subclass added the parameter to a whole game. It is then what the designer came to try."""
    parents = _declarer(kind, name).__mro__[1:]
    return any(getattr(parent, "measures", Model.measures) is not Model.measures for parent in parents) and not (
        _declarer(kind, name).__module__.startswith("simkit.")
    )


def _part(kind: type[Model], name: str) -> str:
    """The parent class that declares the parameter, in words: "edge bonuses" for EdgeBonuses."""
    declarer = _declarer(kind, name)
    return "" if declarer is kind else re.sub("(?<=[a-z])(?=[A-Z])", " ", declarer.__name__).lower()
