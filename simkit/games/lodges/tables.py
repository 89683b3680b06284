"""The tables that a designer extends without Python: Edges, Hindrances and the Cabal's cards."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from simkit.errors import InputError
from simkit.games.lodges.edges import EDGES, Edge, name_list, spelt
from simkit.games.lodges.hindrances import ANY_HINDRANCE, FORM, Hindrance, name_of
from simkit.games.lodges.names import ATTRIBUTES, LEGENDARY, MOST_ENTRIES, NOTHING, one_of, rank_number
from simkit.model import Parameter, param

type Written = Sequence[Mapping[str, Any]]
"""Tables as typed, nested or with dotted names. Later ones override earlier ones."""


@dataclass(frozen=True)
class Suit:
    """A card's `modifier` to its fight, what a success on it brings, and the Threat that a failure adds."""

    modifier: int = 0
    treasures: int = 0
    income: int = 0
    xp: int = 0
    threat: int = 0
    failure_threat: int = 0


def _number(words: str, low: int = -20) -> Parameter:
    return param(0, words, low, 20, usual=(max(low, -2), 2)).declared("", int)


_HINDRANCE_KEYS = {phase: _number(f"Added to the lodge's {phase.capitalize()} rolls") for phase in ATTRIBUTES} | {
    "needs": param((), "The Edges that it takes", parse=lambda it: name_list(it, "needs")).declared("", tuple),
    "rank": param(0, "The Rank that it takes", 0, LEGENDARY, parse=rank_number).declared("", int),
}
_KEYS = {
    "hindrance_rules": _HINDRANCE_KEYS,
    "edge_rules": _HINDRANCE_KEYS | {"starred": param(False, "It can be taken once per Rank").declared("", bool)},
    "suits": {
        "modifier": _number("Added to the fight on this card"),
        "treasures": _number("Treasures from a success on this card", 0),
        "income": _number("Income from a success on this card", 0),
        "xp": _number("XP from a success on this card"),
        "threat": _number("Change of Threat after a success on this card"),
        "failure_threat": _number("Change of Threat after a failure on this card"),
    },
}
_CARDS_IN_A_SUIT = 13
_BLANK = "blank"


def edges(written: Written) -> dict[str, Edge]:
    if not any(written):
        return EDGES
    table = _extended(EDGES, "edge_rules", written, {})
    _check_needs(table, table)
    try:
        TopologicalSorter({name: edge.needs for name, edge in table.items()}).prepare()
    except CycleError as error:
        circle = " needs ".join(table[name].title for name in reversed(error.args[1]))
        raise InputError(f"{circle}, so it can never be bought. Take one out of needs.") from None
    return table


def hindrances(written: Written, held: Sequence[Hindrance | str], edges: Mapping[str, Edge]) -> dict[str, Edge]:
    """Those that the lodge starts with come first."""
    spelt_out = {name_of(h): Edge(h.name, **{h.phase: h.modifier}) for h in held if isinstance(h, Hindrance)}  # type: ignore[arg-type]
    table = _extended(spelt_out, "hindrance_rules", written, edges)
    for hindrance in held:
        if name_of(hindrance) not in table:
            raise InputError(f"Cannot read the Hindrance {hindrance!r}: it is not in hindrance_rules. {FORM}")
    _check_needs(table, edges)
    return {name: table[name] for name in map(name_of, held)} | table


def suits(written: Written, club_penalty: int, joker_bonus: int) -> dict[str, Suit]:
    table = {"clubs": Suit(-club_penalty), "hearts": Suit(treasures=1), "spades": Suit(), "diamonds": Suit()}
    table["jokers"] = Suit(joker_bonus)
    for title, column, value in _cells("suits", written):
        name = _suit(title, table)
        table[name] = replace(table[name], **{column: value})
    return table


def cards(table: Mapping[str, Suit], jokers: int) -> tuple[dict[str, int], dict[str, Suit]]:
    """How many there are of each card, and what it does. Those that do nothing are all one kind: blank."""
    counts, effects = {_BLANK: 0}, {_BLANK: Suit()}
    for name, suit in table.items():
        card = name.capitalize().removesuffix("s")
        counts[card], effects[card] = 0, suit
        counts[_BLANK if suit == Suit() else card] += jokers if name == "jokers" else _CARDS_IN_A_SUIT
    return counts, effects


def parameters(tables: Mapping[str, Mapping[str, Any]], given: Mapping[str, Any]) -> dict[str, Parameter]:
    """The cells by dotted name, each with the value in force as its default: every suit's, and those of new rows."""
    found: dict[str, Parameter] = {}
    for table, rows in tables.items():
        for name, row in rows.items():
            if table == "suits" or row != EDGES.get(name):
                found |= {f"{table}.{name}.{c}": replace(p, default=getattr(row, c)) for c, p in _KEYS[table].items()}
    for name, value in given.items():  # under the spelling that they were given in, too
        if (table := name.partition(".")[0]) in tables:
            ((_, column, _),) = _cells(table, [{name.partition(".")[2]: value}])
            found.setdefault(name, _KEYS[table][column])
    return {name: replace(parameter, name=name, label=name.replace(".", " ")) for name, parameter in found.items()}


def _suit(title: str, table: Mapping[str, Suit]) -> str:
    return plural if (plural := f"{spelt(title)}s") in table else one_of(title, table, "suit")


def _extended(rows: Mapping[str, Edge], table: str, written: Written, taken: Mapping[str, Edge]) -> dict[str, Edge]:
    found = dict(rows)
    for title, column, value in _cells(table, written):
        row = found.get(spelt(title), Edge(title.replace("_", " ").title() if title.islower() else title))
        found[spelt(title)] = replace(row, **{column: value})
        if len(found) > MOST_ENTRIES:
            raise InputError(f"{table} is over the limit of {MOST_ENTRIES} entries. Shorten it.")
    for name, row in found.items():
        if name in (*ATTRIBUTES, *taken, ANY_HINDRANCE, NOTHING, ""):
            raise InputError(f"{table} cannot have one called {row.title!r}: a build would misread that. Rename it.")
    return found


def _check_needs(table: Mapping[str, Edge], edges: Mapping[str, Edge]) -> None:
    for row in table.values():
        for needed in row.needs:
            one_of(needed, edges, "Edge", f"in what {row.title} needs")


def _cells(table: str, written: Written, path: str = "") -> Iterator[tuple[str, str, Any]]:
    """Each row's title, with one of its keys and that key's checked value."""
    for name, value in (entry for part in written for entry in part.items()):
        if isinstance(value, Mapping) and value:
            yield from _cells(table, [value], f"{path}{name}.")
            continue
        title, _, column = f"{path}{name}".rpartition(".")
        if not title or isinstance(value, Mapping):
            raise InputError(f"{table}.{path}{name} needs keys of its own. They are: {', '.join(_KEYS[table])}.")
        column = one_of(column, _KEYS[table], "key", f"in {table}.{title}")
        yield title, column, replace(_KEYS[table][column], name=f"{table}.{title}.{column}").checked(value)
