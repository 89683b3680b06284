"""What the headings of a roster mean, a character sheet's among them."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from simkit.errors import InputError, unknown
from simkit.games.territory.members import CLOUT_SOURCES, ROLLED
from simkit.games.territory.roster_cells import Row, is_count, ratings

NUMBERS = (*ROLLED, *CLOUT_SOURCES, "coins")
# Wisdom, Life and Time are left out, as sheets also use those words for things that give no Clout.
_TRAITS = {
    "attribute": "Intelligence, Wits, Resolve, Strength, Dexterity, Stamina, Presence, Manipulation, Composure",
    "skill": "Academics, Computer, Crafts, Investigation, Medicine, Occult, Politics, Science, Athletics, Brawl, "
    "Drive, Firearms, Larceny, Stealth, Survival, Weaponry, Animal Ken, Empathy, Expression, Intimidation, "
    "Persuasion, Socialize, Streetwise, Subterfuge",
    "social_merits": "Allies, Alternate Identity, Contacts, Fame, Herd, Mentor, Resources, Retainer, Staff, Status",
    "mental_merits": "Area of Expertise, Encyclopedic Knowledge, Library, Trained Observer",
    "disciplines": "Animalism, Auspex, Celerity, Dominate, Majesty, Nightmare, Obfuscate, Protean, Resilience, Vigor",
    "renown": "Cunning, Glory, Honor, Purity",
    "arcana": "Death, Fate, Forces, Matter, Mind, Prime, Space, Spirit",
}
_NO_CLOUT = (
    "id, no, number, age, xp, experience, beats, pool, base pool, dice pool, total, health, willpower, size, speed, "
    "defense, defence, initiative, armor, integrity, humanity, harmony, clarity, blood potency, primal urge, gnosis, "
    "wyrd, vitae, essence, mana, glamour"
)
_FREE_TEXT = ("note", "remark", "comment", "description", "player", "concept", "address", "joined", "date")


class Column(NamedTuple):
    """`holds` is "name", "clout" or one of `NUMBERS`. `trait` is set where it holds just one, such as Politics."""

    holds: str
    trait: str = ""

    @property
    def title(self) -> str:
        return self.trait or self.holds


def _key(heading: str) -> str:
    """A heading without its case, punctuation, plural or the word 'dots'."""
    words = [word.removesuffix("s") for word in re.findall(r"[^\W_]+", heading.casefold())]
    return "".join(word for word in words if word != "dot").replace("arcanum", "arcana")


_PLAIN = {_key(column): column for column in NUMBERS} | {"social": "social_merits", "mental": "mental_merits"}
_PLAIN |= dict.fromkeys(("name", "member", "character", "membername", "charactername"), "name")
_PLAIN |= dict.fromkeys(("clout", "cloutdice", "totalclout"), "clout")
_BY_TRAIT = {_key(trait): Column(holds, trait) for holds, traits in _TRAITS.items() for trait in traits.split(", ")}
_IGNORED = set(map(_key, _NO_CLOUT.split(", ")))


def _column(heading: str) -> Column | None:
    if _key(heading) in _PLAIN:
        return Column(_PLAIN[_key(heading)])
    if heading.startswith("#"):
        return None
    kind, _, trait = heading.partition(":")
    if trait.strip() and _PLAIN.get(_key(kind)) in NUMBERS:
        return Column(_PLAIN[_key(kind)], trait.strip())
    return _BY_TRAIT.get(_key(heading))


def is_header(cells: list[str]) -> bool:
    """A member's row may name traits too, such as the ones rolled, but it also has numbers."""
    known = {column for cell in cells if (column := _column(cell.strip()))}
    if sum(not column.trait for column in known) >= 2:
        return True
    return {column.holds for column in known} >= set(ROLLED) and not any(map(is_count, cells))


def columns_of(header: Row, rows: list[Row]) -> list[Column | None]:
    """What each column holds. An unknown one is left out, unless it may be Clout under a wrong heading."""
    columns: list[Column | None] = []
    for index, heading in enumerate(header.cells):
        column, cells = _column(heading), [row.cells[index] for row in rows if index < len(row.cells)]
        is_free_text = _key(heading).endswith(_FREE_TEXT) and not column
        dotted = next((cell for cell in cells if is_count(cell) or (not is_free_text and any(ratings(cell)))), None)
        if column and column.trait and column.holds not in ROLLED and dotted is None:
            column = None  # a Status of "away", or a Mentor's name
        elif column in columns and column:
            raise InputError(f"{header.where}: the column {column.title!r} appears twice. Keep one.")
        elif not (column or heading.startswith("#") or _key(heading) in _IGNORED) and (heading or index):
            _refuse_if_clout(header, index, dotted)
        columns.append(column)
    _check_sources(header.where, [column for column in columns if column])
    return columns


def _refuse_if_clout(header: Row, index: int, dotted: str | None) -> None:
    heading, ignore = header.cells[index], "To have a column ignored, start its heading with #."
    if near := get_close_matches(_key(heading), map(_key, NUMBERS), cutoff=0.8):
        raise InputError(f"{header.where}: {unknown('column', heading, [_PLAIN[near[0]]])} {ignore}")
    if dotted is not None and not heading:
        raise InputError(f"{header.where}: column {index + 1} has no heading. {ignore}")
    if dotted is not None:
        raise InputError(
            f"{header.where}: Unknown column {heading!r}, which holds {dotted!r}. To count it, say what it is in its "
            f"heading, as in 'Other Clout: {heading}' or 'Skill: {heading}'. {ignore}"
        )


def _check_sources(where: str, columns: list[Column]) -> None:
    for rolled in ROLLED:
        if all(column.holds != rolled for column in columns):
            raise InputError(
                f"{where}: there is no {rolled!r} column. Add one: a member's pool is attribute plus skill."
            )
    for column in columns:
        if column.trait and column.holds not in ROLLED and Column(column.holds) in columns:
            raise InputError(
                f"{where}: {column.trait} may already be counted in the column {column.holds!r}. If so, start its "
                "heading with #; if not, add it to that column."
            )
