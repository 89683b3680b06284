"""One game in progress."""

import secrets
import tomllib
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any, Self

from simkit.batch.options import Options, checked_model
from simkit.campaigns import document, saved
from simkit.campaigns.log import Entries, Entry, positions
from simkit.campaigns.positions import HERE, Position, Positions, changes, differences, located, value_at, with_value
from simkit.campaigns.resuming import Resumed, followed, resumed
from simkit.campaigns.settings import written
from simkit.campaigns.table import DEFAULT, Answers, Decision, Players, Stop, TableRoll
from simkit.campaigns.values import BadValue
from simkit.engine.program import MOST_TURNS, new_memory
from simkit.engine.trial import DrawnRoll, Referee
from simkit.errors import InputError
from simkit.files import MOST_BYTES, parsed_toml, read_text, write_file
from simkit.model import Model, Parameter
from simkit.model.turns import turns_left
from simkit.text import spelt

_SETTING = "parameters."


class Campaign:
    """One game of any model, played a turn at a time. With no `seed` it draws one, and records it.

    `played` is the number of turns that were played before the position that the model starts from.
    """

    _position: Position

    def __init__(self, model: Model, seed: int | None = None, played: int = 0) -> None:
        if isinstance(checked_model(model), Resumed):
            raise InputError("That is a campaign already. To branch off from it, copy its file.")
        if type(played) is not int or not 0 <= played <= MOST_TURNS:
            raise InputError(f"The {model.turn_name}s played must be a whole number, 0 or more, not {played!r}.")
        self.seed = secrets.randbelow(10**9) if seed is None else Options.of(seed=seed).seed
        self.log = Entries()
        self._memory, self._texts = new_memory(), dict[Path, str]()
        self._stand(model, played, Positions(model).start, Entry("Start", played))

    @property
    def played(self) -> int:
        return self.log[-1].played

    @property
    def position(self) -> Position:
        """The state in the rulebook's words, as the file has it. Change it with `set`."""
        return deepcopy(self._position)

    @property
    def model(self) -> Model:
        """The rest of the game, for any forecast."""
        return self._rest

    @property
    def is_over(self) -> bool:
        referee = Referee(self._rest, self._memory)
        return turns_left(self._rest) == 0 or referee.is_done(referee.start(), 0)

    def advance(
        self,
        turns: int = 1,
        *,
        rolls: Mapping[str, Any] | None = None,
        choices: Mapping[str, Any] | None = None,
        decide: Callable[[Decision], Any] | None = None,
        roll: Callable[..., Any] | None = None,
    ) -> Entries:
        """Play some turns, or as many as are left, and tell them. If anything is refused, none is played.

        `rolls` and `choices` give a result or an option, or a list of them, by label. For other decisions `decide`
        gets a `Decision` and returns an option; without it the model follows its own policy.
        """
        if type(turns) is not int or turns < 1:
            raise InputError(f"Advance by a whole number of {self._game.turn_name}s, 1 or more, not {turns!r}.")
        if self.is_over:
            raise InputError(f"The game is over after {self._when}. Undo, or set a position or length that goes on.")
        players, known = Players(Answers("roll", rolls), Answers("decision", choices), decide, roll), len(self.log)
        with self._all_or_nothing():
            while len(self.log) < known + turns and not self.is_over:
                self._play(players)
            players.rolls.refuse_leftovers()
            players.choices.refuse_leftovers()
        return Entries(self.log[known:])

    def _play(self, players: Players) -> None:
        referee = Referee(self._rest, self._memory)
        dice = TableRoll(self._memory, self.seed, self.played, players, self._rest)
        try:
            state = referee.turn(referee.start(), 0, dice)
        except Stop as stop:
            raise stop.args[0] from None
        rolled = {label: results for label, results in dice.rolled.items() if set(results) != {DEFAULT}}
        told = "".join(f"{line}\n" for event in dice.events for line in event.lines(0))
        title = f"{self._game.turn_name.capitalize()} {self.played + 1}"
        entry = Entry(title, self.played + 1, self.seed, rolled, dice.decided, told)
        self._stand(self._game, entry.played, Positions(self._game).written(state), entry)

    def set(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> Entry:
        """Enter what the players did, by dotted name: set({"strength.Bandits": 1}). It can be undone.

        A name that the position lacks is a parameter, and so is one that starts with "parameters.".
        """
        values, entry = {**(values or {}), **more}, Entry("Edit", self.played)
        settings = {name.removeprefix(_SETTING): values.pop(name) for name in list(values) if self._is_setting(name)}
        game, position = self._game.replace(settings), self._position
        if game != self._game:
            position, _ = followed(position, Positions(self._game).start, Positions(game).start)
            entry.settings_were = {name: written(self._game, name) for name in settings}
            entry.told = "".join(f"{name} is now {spelt(game.setting(name))}\n" for name in settings)
        for name, value in values.items():
            value = "none" if value is None else list(value) if isinstance(value, tuple) else value
            position = with_value(position, located(position, name), value)
        self._edit(game, position, entry)
        return entry

    def get(self, name: str) -> Any:
        """The value that `set` would change."""
        if self._is_setting(name):
            return self._game.setting(name.removeprefix(_SETTING))
        return value_at(self.position, located(self._position, name))

    def parameter(self, name: str) -> Parameter | None:
        """The parameter that `set` would change, if this is no name in the position."""
        return self._game.parameters().get(name.removeprefix(_SETTING)) if self._is_setting(name) else None

    def _is_setting(self, name: str) -> bool:
        head = name.partition(".")[0]
        return name.startswith(_SETTING) or (head not in self._position and head in self._game._declared)

    def _edit(self, game: Model, position: Position, entry: Entry) -> None:
        position = Positions(game).edited(self._position, position)
        edits = list(differences(self._position, position))
        entry.told += "".join(f"{'.'.join(place)}: {spelt(old)} -> {spelt(new)}\n" for place, old, new in edits)
        if not entry.told and entry.played == self.played:
            entry.told = "Nothing changes.\n"
            return
        with self._all_or_nothing():
            try:
                self._stand(game, entry.played, position, entry)
                self._try_out()
            except Exception as error:
                place = (HERE, *edits[0][0]) if edits else ("parameters",)
                names = ", ".join(".".join(place) for place, _, _ in edits[:5]) or "the settings"
                problem = str(error).partition("\n")[0].rstrip(".")
                raise BadValue(place, f"The rules cannot go on from this edit ({problem}). Check {names}.") from None

    def _try_out(self) -> None:
        referee = Referee(self._rest, self._memory)
        if not self.is_over:
            referee.turn(referee.start(), 0, DrawnRoll(self._memory, 0, 0, 0))

    def undo(self) -> Entry:
        """Take back the last turn or edit, and return it. The same turn gets the same dice again."""
        if len(self.log) == 1:
            raise InputError("There is nothing to undo: the campaign stands at its start.")
        with self._all_or_nothing():
            last, game = self.log.pop(), self._game
            game = game if last.settings_were is None else game.replace(last.settings_were)
            self._stand(game, self.played, self._logged())
        return last

    def _logged(self) -> Position:
        return deque(positions(entry.changes for entry in self.log), 1)[0]

    def _stand(self, game: Model, played: int, position: Position, entry: Entry | None = None) -> None:
        before = self._position if self.log and entry else {}
        if entry:
            entry.changes = changes(before, position)
            self.log.append(entry)
        self._game, self._position = game, position
        self._rest = resumed(game, played, position, [(entry.played, entry.changes) for entry in self.log])()
        if entry and (words := self._in_words(before)):
            entry.told += f"=> {words}\n"

    def _in_words(self, before: Position) -> str:
        """The game's own description, or else the fields that differ from `before`."""
        referee = Referee(self._rest, self._memory)
        state: Hashable = referee.start()
        words = referee.ask(self._rest.describe, state, 0)
        news = changes(before, self._position).items()
        return ", ".join(f"{name} {spelt(value)}" for name, value in news) if words is None else words

    @contextmanager
    def _all_or_nothing(self) -> Iterator[None]:
        before, log = dict(vars(self)), list(self.log)
        try:
            yield
        except BaseException:
            vars(self).update(before, log=Entries(log))
            raise

    @property
    def _when(self) -> str:
        return f"{self._game.turn_name} {self.played}"

    def __repr__(self) -> str:
        return f"{type(self._game).__name__} after {self._when}{', and over' * self.is_over}: {self._in_words({})}"

    # The file

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the campaign. A file that is there is replaced only if it is just as this campaign last saw it."""
        file = Path(path).expanduser()
        if file.suffix.casefold() != ".toml":
            raise InputError(f"A campaign's file ends in .toml, as in {file.stem or 'march'}.toml; not {str(path)!r}.")
        tables = saved.tables_of(self._game, self.seed, self._position, self.log, file.resolve().parent)
        with document.locked(file):
            seen = self._texts.get(file.resolve())
            if file.exists() and seen is None:
                raise InputError(f"{path} is there already, and is left as it is. Choose another name.")
            if file.exists() and read_text(file, "campaign") != seen:
                raise InputError(f"{path} has changed meanwhile, and is left as it is. Open it again.")
            old = seen or next(reversed(self._texts.values()), "")
            text = document.updated(old, tables, tomllib.loads(old))
            if len(text) > MOST_BYTES:
                raise InputError(
                    f"{path} would pass the limit of {MOST_BYTES // 10**6} MB, and is left as it is. "
                    "Delete the `told` text of old entries in its log."
                )
            write_file(file, text.encode(), file.read_bytes() if file.exists() else b"")
        self._texts[file.resolve()] = text
        return file

    @classmethod
    def open(cls, path: str | PathLike[str], model: type[Model] | None = None) -> Self:
        """The campaign in a file; edits made by hand join its log. `model` is for a class that has no file."""
        file = Path(path).expanduser()
        text, self = read_text(file, "campaign"), object.__new__(cls)
        self._memory, self._texts = new_memory(), {file.resolve(): text}
        try:
            tables = saved.checked(parsed_toml(text, path, "campaign"))
            game = saved.game_of(tables, file.resolve().parent, model)
            self.seed, self.log = tables["seed"], Entries(saved.log_of(tables))
            self._game, self._position = game, self._logged()
            self._edit(game, tables[HERE], Entry("Edit", tables["played"]))
            self._stand(game, self.played, self._position)
            type(self._rest)._campaign_file = str(file.resolve())  # type: ignore[attr-defined]
        except BadValue as error:
            line = document.line_of(text, error.place) if error.place else 1
            shown = text.split("\n")[line - 1].strip()
            raise InputError(f"{path}, line {line}: {error}" + f"\n    {shown:.200}" * bool(error.place)) from None
        return self

    @classmethod
    @contextmanager
    def editing(cls, path: str | PathLike[str], model: type[Model] | None = None) -> Iterator[Self]:
        """Open, and save at the end of the `with` block. Others who do the same wait their turn."""
        read_text(path, "campaign")  # a misspelt name leaves no lock behind
        with document.locked(Path(path).expanduser()):
            yield (campaign := cls.open(path, model))
            campaign.save(path)
