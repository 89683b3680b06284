"""The commands that carry a campaign on: `start`, `advance`, `undo` and `set`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

import typer

from simkit.batch import spelling
from simkit.cli.arguments import MeasureOption, ModelName, Settings, one_model
from simkit.errors import InputError
from simkit.text import command_line, printable
lazy from simkit.campaigns.campaign import Campaign
lazy from simkit.campaigns.options import options_page
lazy from simkit.campaigns.table import DEFAULT, Decision, is_same_word

File = Annotated[str, typer.Argument(metavar="FILE", help="The campaign's .toml file.")]


def _repeated(flag: str, metavar: str, words: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=f"{words} Repeat for several.")


def _tell(text: object) -> None:
    print(printable(text, lines=True))


def _say(text: object) -> None:
    """For the game master, and not to be read out."""
    print(printable(text, lines=True), file=sys.stderr)


def start(
    file: File,
    model: ModelName,
    settings: Settings = None,
    played: Annotated[int, typer.Option(metavar="N", help="The months, rounds or turns played before now.")] = 0,
    seed: Annotated[str | None, typer.Option(metavar="N", help="The seed of its dice.  [default: a fresh one]")] = None,
) -> None:
    """Begin a campaign in a new file: simkit start march.toml war map=hex"""
    campaign = Campaign(one_model(model, settings), seed and spelling.value(seed), played)  # type: ignore[arg-type]
    campaign.save(file)
    _tell(campaign)
    _say(f"Wrote {file}. Go on with: {command_line(['simkit', 'advance', file])}")


def _by_label(flag: str, words: list[str] | None, read: Callable[[str], Any]) -> dict[str, list[Any]]:
    given: dict[str, list[Any]] = {}
    for word in words or ():
        label, _, text = (part.strip() for part in word.rpartition("="))
        if not label or not text:
            raise InputError(f'Cannot read {flag} {word!r}. Give its label as it is told, as in {flag} "LABEL=VALUE".')
        given.setdefault(label, []).extend(read(text))
    return given


def _asked(prompt: str, check: Callable[[str], Any], way_out: str) -> Any:
    while True:
        print(printable(prompt), end=" ", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            _say("")
            raise InputError(f"No answer came, so nothing was played. {way_out}")
        try:
            return check(line.strip())
        except InputError as error:
            _say(error)


def _decide(campaign: Campaign, only: list[str] | None, measure: str | None, decision: Decision) -> Any:
    if only and not any(is_same_word(decision.label, label) for label in only):
        return DEFAULT
    _say("\n".join([str(campaign), *(line for event in decision.told for line in event.lines()), ""]))
    _say(options_page(decision, measure).text())
    flag = command_line(["--choose", f"{decision.label}={decision.options[0]}"])
    way_out = f"Add a choice, such as {flag}, or --default. The dice will fall the same way."
    return _asked(f"{decision.label}?", decision.option, way_out)


def _roll(label: str, die: str, check: Callable[[Any], Any]) -> Any:
    def result(text: str) -> Any:
        return check(spelling.value(text)) if text else None

    return _asked(f"{label} ({die}), or Enter to have it rolled:", result, 'Give dice with --roll "LABEL=RESULT".')


def advance(
    file: File,
    turns: Annotated[int, typer.Argument(metavar="[TURNS]", help="How many months, rounds or turns.")] = 1,
    choices: Annotated[list[str] | None, _repeated("--choose", "DECISION=OPTION", "What the players decide.")] = None,
    default: Annotated[bool, typer.Option("--default", help="Leave the other decisions to the model.")] = False,
    only: Annotated[
        list[str] | None, _repeated("--ask", "DECISION", "Ask this, and leave the rest to the model.")
    ] = None,
    measure: MeasureOption = None,
    rolls: Annotated[list[str] | None, _repeated("--roll", "LABEL=RESULTS", "Dice rolled at the table.")] = None,
    ask_dice: Annotated[bool, typer.Option("--ask-dice", help="Ask for each die as it comes up.")] = False,
) -> None:
    """Play a campaign's next turn, tell it and save it. Each decision is asked, with a forecast for every option."""
    rolled, chosen = _by_label("--roll", rolls, spelling.values), _by_label("--choose", choices, lambda text: [text])
    with Campaign.editing(file) as campaign:
        decide = None if default and not only else partial(_decide, campaign, only, measure)
        told = campaign.advance(turns, rolls=rolled, choices=chosen, decide=decide, roll=_roll if ask_dice else None)
    _tell(told)
    decided = [label for entry in told for label in entry.choices]
    for label in (label for label in only or () if not any(is_same_word(label, it) for it in decided)):
        _say(f"No decision called {label!r} came up. These did: {', '.join(dict.fromkeys(decided)) or 'none'}.")
    if campaign.is_over:
        _tell("The game is over.")


def undo(file: File) -> None:
    """Take back a campaign's last turn or edit."""
    with Campaign.editing(file) as campaign:
        last = campaign.undo()
    _tell(f"Taken back: {last.title if last.seed is not None else last}\n{campaign}")


def _new_value(campaign: Campaign, name: str, text: str) -> Any:
    old, parameter = campaign.get(name), campaign.parameter(name)
    if not spelling.is_shift(text):
        if isinstance(old, bool) and text.casefold() in ("yes", "no"):
            return text.casefold() == "yes"
        if text.startswith("+") and type(old) in (int, float):
            raise InputError(
                f"{name}={text} could be a value or a change. Write {name}={text[1:]}, or {name}+={text[1:]}."
            )
        return spelling.value(text, parameter)
    adds, amount = text.startswith("+"), spelling.value(text[2:])
    if type(old) in (int, float) and type(amount) in (int, float):
        return old + amount if adds else old - amount
    if not isinstance(old, list | tuple):
        raise InputError(f"{text[:2]} changes a number by a number, or a list, and {name} is {old}. Give its value.")
    if adds:
        return [*old, amount]
    for place in (place for place, item in enumerate(old) if is_same_word(item, amount)):
        return [*old[:place], *old[place + 1 :]]
    raise InputError(f"{name} holds no {amount!r} to take away. It is now {list(old)}.")


def set_values(
    file: File,
    values: Annotated[
        list[str], typer.Argument(metavar="NAME=VALUE", help="As the file has them: xp+=2, strength.Bandits=1.")
    ],
) -> None:
    """Enter what the players did, or change a campaign's parameters: simkit set march.toml strength.Bandits=1"""
    with Campaign.editing(file) as campaign:
        entry = campaign.set({name: _new_value(campaign, name, text) for name, text in spelling.named(values).items()})
    _tell(entry)


def register(app: typer.Typer) -> None:
    app.command()(start)
    app.command()(advance)
    app.command()(undo)
    app.command("set")(set_values)
