"""A campaign as the tables of its file, and back."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from simkit.batch.loading import load_model, model_name
from simkit.campaigns.log import Entry, positions
from simkit.campaigns.positions import HERE, Position
from simkit.campaigns.settings import located, saved_settings
from simkit.campaigns.values import BadValue, entries, wrong
from simkit.errors import InputError
from simkit.model import Model

FORMAT = 1
MOST_SEED = 2**63 - 1
_KEYS = {"campaign_format": int, "model": str, "seed": int, "played": int, "parameters": dict, "rulings": dict}
_KEYS |= {HERE: dict, "log": list}
_ENTRY_KEYS = {"title": str, "played": int, "seed": int, "told": str}
_ENTRY_KEYS |= dict.fromkeys(("rolls", "choices", "changes", "settings_were"), dict)
_WANTED = {int: "a whole number, 0 or more", str: "text in quotes", dict: "a table", list: "[[log]] entries"}


def is_campaign(tables: Mapping[str, Any]) -> bool:
    return "campaign_format" in tables or {HERE, "log"} <= tables.keys()


def tables_of(game: Model, seed: int, position: Position, log: Sequence[Entry], folder: Path) -> dict[str, Any]:
    blank = vars(Entry("", -1))
    entries = [{key: value for key, value in vars(entry).items() if value != blank[key]} for entry in log]
    name = model_name(type(game), folder) or f"{type(game).__name__} (in Python)"
    values = FORMAT, name, seed, log[-1].played, *saved_settings(game, folder), position
    return dict(zip(_KEYS, (*values, entries), strict=True))


def checked(tables: Mapping[str, Any]) -> dict[str, Any]:
    if not is_campaign(tables):
        raise BadValue((), "this is not a campaign. Begin one with: simkit start FILE MODEL")
    if type(number := tables.get("campaign_format")) is int and number > FORMAT:
        raise BadValue(("campaign_format",), f"this campaign has format {number}, from a newer simkit. Upgrade simkit.")
    found = {"parameters": {}, "rulings": {}, **tables}
    for key, value in entries((), found, _KEYS).items():
        if type(value) is not _KEYS[key] or (type(value) is int and not 0 <= value <= MOST_SEED) or value == []:
            raise wrong((key,), value, _WANTED[_KEYS[key]])
    return found


def game_of(tables: Mapping[str, Any], folder: Path, kind: type[Model] | None) -> Model:
    if kind is None and (name := tables["model"].removesuffix(" (in Python)")) != tables["model"]:
        raise BadValue(
            ("model",),
            f'{name} has no file of its own. Save it in one and name that here, as in "my_game.py:{name}"; '
            f"or in Python use sk.Campaign.open(path, {name}).",
        )
    try:
        kind = kind or load_model(tables["model"], folder)
    except InputError as error:
        raise BadValue(("model",), error) from None
    for name in tables["parameters"].keys() & tables["rulings"].keys():
        raise BadValue(("parameters", name), f"{name} is also under [rulings]. Set it there only.")
    given, rulings = located(kind, tables["parameters"], folder), tables["rulings"]
    try:
        game = kind(**given, **rulings)
    except InputError as error:
        raise BadValue(_blamed(tables, str(error)), error) from None
    try:
        usual = kind(**given)
    except InputError:
        return game
    return usual.replace({name: it for name, it in rulings.items() if usual.setting(name) != game.setting(name)})


def _blamed(tables: Mapping[str, Any], message: str) -> tuple[str, ...]:
    """The setting that a message names first, by its name or else by its value."""
    settings = [(table, name, value) for table in ("parameters", "rulings") for name, value in tables[table].items()]
    named = [
        (rank, found.start(), (table, name))
        for table, name, value in settings
        for rank, word in enumerate((name, str(value)))
        if (found := re.search(rf"(?<!\w){re.escape(word)}(?!\w)", message))
    ]
    return min(named)[2] if named else ("parameters",)


def log_of(tables: Mapping[str, Any]) -> list[Entry]:
    log: list[Entry] = []
    course = positions(entry.changes for entry in log)
    for number, entry in enumerate(tables["log"]):
        try:
            if not all(type(value) is _ENTRY_KEYS[key] for key, value in entry.items()):
                raise TypeError
            log.append(Entry(**entry))
            next(course)
        except LookupError, TypeError, AttributeError, BadValue:
            problem = "this entry of the log is damaged. Put it back as it was, and make your edits under [position]."
            raise BadValue(("log", number), problem) from None  # type: ignore[arg-type]
    return log
