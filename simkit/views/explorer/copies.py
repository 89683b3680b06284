"""What is on screen as Python, as a command or as an experiment. Each gives the same figures again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.batch.loading import model_name
from simkit.errors import InputError
from simkit.model import Model
from simkit.text import command_line, spelt
from simkit.views.commands import portable_setting, setting_words

_REPEATABLE = ("method", "trials", "precision", "seed")


@dataclass(frozen=True)
class Copies:
    model: Model
    grid: Mapping[str, Sequence[Any]]
    measures: Sequence[str]
    options: Mapping[str, Any]

    @property
    def _options(self) -> dict[str, Any]:
        return {name: self.options[name] for name in _REPEATABLE if self.options.get(name) is not None}

    def python(self) -> str:
        kind, name = type(self.model), model_name(type(self.model)) or ""
        file, is_campaign = name.rpartition(":")[0], hasattr(kind, "_so_far")
        lines = ["import simkit as sk", *(_imports(kind, file) if file and not is_campaign else ()), ""]
        if is_campaign:
            campaign, changes = (
                f"sk.Campaign.open({name!r})" if name else "campaign",
                repr(self.model).partition("(")[2],
            )
            lines.append(f"model = {campaign}.model.replace({changes}")
        else:
            lines.append(f"model = {'sk.' * bool(name and not file)}{self.model!r}")
        arguments = [repr(dict(self.grid))] * bool(self.grid) + [f"measure={list(self.measures)}"] * bool(self.measures)
        call = "views.overview" if arguments else "run"
        arguments += [f"{option}={value!r}" for option, value in self._options.items()]
        return "\n".join([*lines, f"sk.{call}({', '.join(['model', *arguments])})"])

    def _spelt(self) -> tuple[str, list[str]]:
        name, words = model_name(type(self.model)), setting_words(self.model, self.grid)
        if name is None:
            raise InputError("Only Python can reach this model. Save its class in a file such as my_game.py first.")
        if words is None:
            raise InputError("Only Python can spell this setting, as it holds a function or an object made in Python.")
        return name, words

    def command(self) -> str:
        name, words = self._spelt()
        flags = [*(("measure", measure) for measure in self.measures), *self._options.items()]
        return command_line(["simkit", "run", name, *words, *(w for flag, v in flags for w in (f"--{flag}", str(v)))])

    def experiment(self) -> str:
        name, _ = self._spelt()
        fixed = {key: portable_setting(self.model, key) for key in self.model.given() if key not in self.grid}
        swept = " and ".join(self.model.parameters()[key].label for key in self.grid)
        question = f"What changes with {swept}?" if swept else "How does this setting play?"
        tables = {
            "": {"question": question, "model": name, **self._options},
            "[fixed]": fixed,
            "[sweep]": self.grid,
            "[[sections]]": {"view": "overview"} | ({"measure": self.measures} if self.measures else {}),
        }
        return "\n\n".join("\n".join([head, *_lines(table)]).strip() for head, table in tables.items() if table)


def _imports(kind: type[Model], file: str) -> list[str]:
    module = file.removesuffix(".py") if kind.__module__.startswith("simkit_model_") else kind.__module__
    if all(part.isidentifier() for part in module.split(".")):
        return [f"from {module} import {kind.__name__}"]
    return [
        "from simkit.batch.loading import load_model",
        f"{kind.__name__} = load_model({f'{file}:{kind.__name__}'!r})",
    ]


def _lines(table: Mapping[str, Any]) -> list[str]:
    keys = {key: key if key.isascii() and key.isidentifier() else _toml(key) for key in table}
    return [f"{keys[key]} = {_toml(value)}" for key, value in table.items()]


def _toml(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value if type(value) in (bool, int, float) else spelt(value), ensure_ascii=False)
