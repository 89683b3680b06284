"""One roll of any dice."""

from collections.abc import Mapping, Sequence
from typing import Any

from simkit.dice import in_words, notation
from simkit.model import Measure, Model, Roll, State, param


def _checked(text: Any) -> str:
    return notation(str(text) if isinstance(text, int) else text).name


class Dice(Model):
    """One roll of dice written in ordinary notation, such as 4d6dl1."""

    turn_name = "roll"

    text: str = param("2d6", "The dice, such as 4d6dl1, 6d10cs>=7 or (2d6+1)>=8", parse=_checked)

    def start(self) -> Mapping[str, Any]:
        return {"result": False if notation(self.text).yes_no else 0}

    def turn(self, s: State, roll: Roll) -> None:
        s.result = roll("dice", self.text)

    def measures(self) -> Mapping[str, Measure]:
        if notation(self.text).yes_no:
            return {"result": Measure("The comparison holds", otherwise="The comparison fails")}
        return {"result": Measure("The result")}

    def remarks(self) -> Sequence[str]:
        return [f"{self.text} is read as {in_words(self.text)}."]
