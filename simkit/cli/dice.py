"""The command that gives the odds of dice: `dice`."""

import sys
from typing import Annotated

import typer

import simkit as sk
from simkit.cli.arguments import AllOption, FormatOption, PlotOption
from simkit.cli.printing import WHOLE, Format, show_page, show_table, write_chart
from simkit.dice import notation
from simkit.errors import InputError
from simkit.present.tables import json_text


def dice(
    texts: Annotated[list[str], typer.Argument(metavar="DICE...", help='Each in quotes: "4d6dl1" "3d6+2".')],
    chance: Annotated[
        str, typer.Option(metavar="at-least|at-most|exactly", help="The table that sets several side by side.")
    ] = "at-least",
    form: FormatOption = Format.table,
    plot: PlotOption = None,
    everything: AllOption = False,
) -> None:
    """Give the exact odds of dice, or of several side by side: simkit dice "4d6dl1" "3d6".

    \b
    2d6+1  d%  4dF  d66     sums, percentile, Fudge dice, tens and units
    4d6dl1  2d20kh1         drop or keep the lowest or highest: dl dh kl kh
    4d6r1  2d6ro<=2         reroll until the face is gone, or once
    3d6!  3d6!!             a top face adds a die, or adds to the same die
    6d10cs>=7               count the dice that show 7 or more
    (2d6+1)*2  max(d8,d6)   brackets, * and / (rounded down), max and min
    (2d6+1)>=8              the chance that a total passes
    """
    try:
        odds = sk.dice_odds(*texts, chance=chance)
    except InputError:
        _refuse_if_cut_apart(texts)
        raise
    if form == Format.json:
        print(json_text({"dice": odds.summary(), "table": odds.every_result().records()}))
    elif form == Format.csv:
        show_table(odds.every_result(), form)
        print(*odds.readings(), sep="\n", file=sys.stderr)
    else:
        show_page(odds.page(), WHOLE if everything and form == Format.table else form)
    write_chart(odds.draw, plot)


def _refuse_if_cut_apart(texts: list[str]) -> None:
    """The shell makes several arguments of an expression with spaces and no quotes."""
    if len(texts) > 1 and not all(map(_is_dice, texts)) and _is_dice(whole := " ".join(texts)):
        raise InputError(f'Put dice that have spaces in quotes: simkit dice "{whole}"') from None


def _is_dice(text: str) -> bool:
    try:
        notation(text)
    except InputError:
        return False
    return True


def register(app: typer.Typer) -> None:
    app.command()(dice)
