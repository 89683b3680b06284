"""What the players seek."""

from dataclasses import dataclass
from typing import Any

from simkit import registry
from simkit.analysis.best_play.advice import Goal
from simkit.analysis.common.quantities import Quantity, quantity
from simkit.engine.deciding.aims import Objective
from simkit.model import UNFINISHED, Model
from simkit.stats.question import Question


@dataclass(frozen=True)
class Aim:
    """By default the first measure, high unless it is a duration or a warning."""

    measure: str | None = None
    goal: Goal | None = None

    def about(self, model: Model) -> Quantity:
        return quantity(model, self.measure)

    def sign(self, model: Model) -> int:
        if self.goal:
            return 1 if self.goal == "max" else -1
        declared = model.measures().get(self.about(model).name)
        return -1 if declared and (declared.warning or declared.duration) else 1

    def typed(self, model: Model) -> str:
        """As the option `play` takes it."""
        if self == Aim():
            return "best"
        return f"{'max' if self.sign(model) > 0 else 'min'} {self.measure or next(iter(model.measures()))}"

    def words(self, model: Model) -> str:
        return f"{self.about(model).words} as {'high' if self.sign(model) > 0 else 'low'} as they can"

    def objectives(self, model: Model) -> list[Objective]:
        """The aim, and then the measure that the game's study would keep low among equally good choices."""
        measures, text = model.measures(), self.about(model).asked.measure
        then: Any = getattr(registry.study(type(model)), "TIE_BREAK", None)
        found = []
        for asked, sign in [(text, self.sign(model)), *[(then, -1)] * (then in measures and then != text)]:
            question = Question(asked, [*measures, UNFINISHED])
            names = [name for name in question.names if name != UNFINISHED]
            found.append(Objective(names, question, sign, asked in measures))
        return found
